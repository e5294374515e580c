//! Another release of kOps or Kubernetes for a kOps cluster, in `diff` and in `upgrade`.

use serde_json::Value;

use crate::support::{BASE, Project};

const BASTION: &str = "---\napiVersion: kops.k8s.io/v1alpha2\nkind: InstanceGroup\n\
    metadata: {name: bastion, labels: {kops.k8s.io/cluster: demo.example.com}}\nspec: {role: Bastion}\n";
const ALL_ROLL: [&str; 3] = ["roll control-plane-a", "roll nodes", "roll spot"];

/// The healthy cluster on `kubernetes`, with `extra` lines in its spec.
fn cluster(kubernetes: &str, extra: &str) -> String {
    BASE.replace("1.34.3\n", &format!("{kubernetes}\n{extra}"))
}

#[test]
fn a_raised_pin_rolls_every_group_but_the_bastion() {
    for (file, text) in [(".tool-versions", "helm 3.1.0\nkops 1.34.1\n"), (".iglint.yaml", "kops-version: 1.34.1\n")] {
        let project = Project::committed(&[("prod/c.yaml", &format!("{BASE}{BASTION}")), (file, text)]);
        project.write(file, format!("# Tools\n{text}"));
        assert!(project.effects(&[]).is_empty());
        project.edit(file, "1.34.1", "1.34.3");
        assert_eq!(project.effects(&[]), ALL_ROLL);
        assert_eq!(project.effects(&["prod"]), ALL_ROLL);
        assert!(project.effects(&["--kops-version", "1.34.3"]).is_empty());
        let report = project.json("diff", &[]);
        let cause = &report["groups"][0]["causes"][0];
        assert_eq!([&cause["before"], &cause["after"]], ["1.34.1", "1.34.3"]);
    }
}

#[test]
fn a_first_pin_and_another_spelling_of_it_change_nothing() {
    let project = Project::committed(&[("c.yaml", BASE)]);
    project.write(".kops-version", "1.35\n");
    assert!(project.effects(&[]).is_empty());
    project.commit();
    project.write(".kops-version", "v1.35.2\n");
    assert!(project.effects(&[]).is_empty());
}

#[test]
fn a_raised_pin_rolls_nothing_where_kops_marks_no_machine() {
    let manifest = BASE.replace("cloudProvider: aws", "cloudProvider: openstack");
    let project = Project::committed(&[("c.yaml", &manifest), (".kops-version", "1.34.3")]);
    project.write(".kops-version", "1.35.2");
    assert_eq!(project.effects(&[]), ALL_ROLL.map(|group| group.replace("roll", "in-place")));
}

#[test]
fn a_raised_pin_is_not_passed_when_the_groups_are_elsewhere() {
    let project = Project::committed(&[("c.yaml", BASE.split("---").next().unwrap()), (".kops-version", "1.34.3")]);
    project.write(".kops-version", "1.35.2");
    assert_eq!(project.json("diff", &[])["summary"]["worst_effect"], "unknown");
}

fn steps(project: &Project, args: &[&str]) -> Vec<Value> {
    let report = project.json("upgrade", args);
    report["clusters"][0]["steps"].as_array().unwrap().clone()
}

/// Each blocker and warning as `TO rule`.
fn news(steps: &[Value]) -> Vec<String> {
    let of_step = |step: &Value| -> Vec<String> {
        let findings = ["blockers", "warnings"].into_iter().flat_map(|key| step[key].as_array().unwrap());
        findings.map(|it| format!("{} {}", &step["to"].as_str().unwrap()[..4], it["rule"].as_str().unwrap())).collect()
    };
    steps.iter().flat_map(of_step).collect()
}

#[test]
fn steps_roll_the_groups_and_name_their_commands() {
    let steps = steps(&Project::with(&[("c.yaml", &format!("{BASE}{BASTION}"))]), &[]);
    assert_eq!(Vec::from_iter(steps.iter().map(|step| &step["tool"])), ["kops", "kubernetes"]);
    assert!(steps[0]["from"].is_null() && news(&steps).is_empty(), "{steps:#?}");
    for (step, command) in steps.iter().zip(["rolling-update", "reconcile"]) {
        assert_eq!(step["groups"].as_array().unwrap().len(), 3);
        let last = step["commands"].as_array().unwrap().last().unwrap();
        assert_eq!(*last, format!("kops {command} cluster --name demo.example.com --yes"));
    }
}

#[test]
fn steps_bring_what_each_kops_refuses_drops_or_changes() {
    let extra = "  karpenter: {enabled: true}\n  nodeTerminationHandler: {enabled: true}\n  \
        hooks: [{name: a.service, manifest: 'ExecStart=/usr/sbin/conntrack -F'}]\n  \
        containerd: {configAdditions: {'plugins.\"io.containerd.grpc.v1.cri\".enable_cdi': true}}\n";
    let manifest = cluster("1.33.5", extra).replace("  authorization:\n    rbac: {}\n", "");
    let mut found =
        news(&steps(&Project::with(&[("c.yaml", &manifest), (".kops-version", "1.33.2")]), &["--kops", "1.36"]));
    found.sort();
    let expected = [
        "1.34 kops/field-conflict",
        "1.34 kops/release-changes-default",
        "1.35 kops/release-drops-program",
        "1.36 kops/containerd-setting-moved",
        "1.36 kops/release-changes-default",
    ];
    assert_eq!(found, expected);
}

#[test]
fn steps_raise_a_version_that_comes_from_values() {
    let template = cluster("{{ .kubernetes }}", "  masterKubelet: {registerSchedulable: true}\n");
    let config = "kops-version: 1.34.3\nvalues: values.yaml\n";
    let files = [("c.tmpl.yaml", &*template), ("values.yaml", "kubernetes: 1.33.6\n"), (".iglint.yaml", config)];
    let steps = steps(&Project::with(&files), &[]);
    assert_eq!(steps[0]["from"], "1.33.6");
    assert_eq!(news(&steps), ["1.34 kops/component-flag-unknown"]);
}
