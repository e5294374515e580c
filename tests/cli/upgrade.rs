//! `iglint upgrade`: the steps, which findings each gets, and the reports.

use serde_json::Value;

use crate::support::{Project, repository_root};

const OLD_IMAGE: &str = "    amiFamily: AmazonLinux2\n";

/// What follows the last line belongs to the group.
fn eksctl(name: &str, version: &str) -> String {
    format!(
        "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\n\
         metadata: {{name: {name}, region: eu-west-1, version: \"{version}\"}}\n\
         managedNodeGroups:\n  - name: web\n    instanceType: m6i.large\n"
    )
}

fn kops(version: &str) -> String {
    format!(
        "apiVersion: kops.k8s.io/v1alpha2\nkind: Cluster\nmetadata: {{name: demo.example.com}}\n\
         spec: {{cloudProvider: aws, kubernetesVersion: {version}}}\n"
    )
}

fn plan(project: &Project, args: &[&str]) -> Value {
    project.json("upgrade", args)
}

/// Each step as `cluster tool from to`, without the patch of `to`, and then the places of its blockers.
fn steps(project: &Project, args: &[&str]) -> Vec<String> {
    let mut lines = Vec::new();
    for cluster in plan(project, args)["clusters"].as_array().unwrap() {
        for step in cluster["steps"].as_array().unwrap() {
            let minor = Vec::from_iter(step["to"].as_str().unwrap().split('.').take(2)).join(".");
            let mut line = format!("{} {} {} {minor}", cluster["cluster"], step["tool"], step["from"]);
            for blocker in step["blockers"].as_array().unwrap() {
                line += &format!(" {}:{}", blocker["file"], blocker["start"]["line"]);
            }
            lines.push(line.replace('"', ""));
        }
    }
    lines
}

#[test]
fn each_cluster_goes_to_its_next_minor_and_gets_only_its_own_blockers() {
    let project = Project::with(&[("a.yaml", &(eksctl("a", "1.32") + OLD_IMAGE)), ("b.yaml", &eksctl("b", "1.34"))]);
    assert_eq!(steps(&project, &[]), ["a kubernetes 1.32 1.33 a.yaml:7", "b kubernetes 1.34 1.35"]);
    assert_eq!(project.run(&["upgrade"]).code, Some(1));
    assert_eq!(steps(&project, &["b.yaml"]), ["b kubernetes 1.34 1.35"]);
    assert_eq!(project.run(&["upgrade", "b.yaml"]).code, Some(0));
}

#[test]
fn clusters_of_one_name_in_two_directories_are_kept_apart() {
    let project =
        Project::with(&[("a/c.yaml", &(eksctl("x", "1.32") + OLD_IMAGE)), ("b/c.yaml", &eksctl("x", "1.33"))]);
    assert_eq!(steps(&project, &[]), ["x kubernetes 1.32 1.33 a/c.yaml:7", "x kubernetes 1.33 1.34"]);
}

#[test]
fn a_blocker_is_listed_once_at_its_first_step() {
    let project = Project::with(&[("a.yaml", &(eksctl("a", "1.31") + OLD_IMAGE))]);
    let expected = ["a kubernetes 1.31 1.32", "a kubernetes 1.32 1.33 a.yaml:7", "a kubernetes 1.33 1.34"];
    assert_eq!(steps(&project, &["--kubernetes", "1.34"]), expected);
}

#[test]
fn an_old_fault_and_an_ignored_one_do_not_block() {
    let faults = "    minSize: 5\n    maxSize: 2\n";
    let project = Project::with(&[("a.yaml", &(eksctl("a", "1.32") + OLD_IMAGE + faults))]);
    assert!(project.check(&[]).iter().any(|finding| finding.starts_with("error")));
    assert_eq!(steps(&project, &[]), ["a kubernetes 1.32 1.33 a.yaml:7"]);
    let rule = &plan(&project, &[])["clusters"][0]["steps"][0]["blockers"][0]["rule"];
    project.edit("a.yaml", "AmazonLinux2", &format!("AmazonLinux2 # iglint: ignore[{}]", rule.as_str().unwrap()));
    assert_eq!(steps(&project, &[]), ["a kubernetes 1.32 1.33"]);
}

#[test]
fn a_policy_sees_the_raised_version() {
    let policy = "id: acme/approved\nseverity: error\nmessage: Not approved yet\nkinds: [NodeGroup]\n\
                  select: kubernetes\nassert: \"!self.startsWith('1.35')\"\n";
    let project = Project::with(&[("a.yaml", &eksctl("a", "1.33")), ("policy.yaml", policy)]);
    let plan = plan(&project, &["--kubernetes", "1.35", "--policy", "policy.yaml"]);
    let steps = &plan["clusters"][0]["steps"];
    assert_eq!(steps[0]["blockers"], serde_json::json!([]));
    assert_eq!(steps[1]["blockers"][0]["rule"], "acme/approved");
}

#[test]
fn a_roll_is_no_finding_even_where_the_config_makes_it_an_error() {
    let config = "severity:\n  eksctl/nodes-roll: error\n";
    let project = Project::with(&[("a.yaml", &eksctl("a", "1.34")), (".iglint.yaml", config)]);
    assert_eq!(steps(&project, &[]), ["a kubernetes 1.34 1.35"]);
    assert_eq!(plan(&project, &[])["clusters"][0]["steps"][0]["groups"][0]["effect"], "roll");
}

#[test]
fn kops_goes_before_each_kubernetes_that_needs_it() {
    let project = Project::with(&[("cluster.yaml", &kops("1.33.4")), (".kops-version", "1.34.1\n")]);
    let order = |args: &[&str]| {
        let tool_and_target = |line: &String| line.split(' ').skip(1).step_by(2).take(2).collect::<Vec<_>>().join(" ");
        steps(&project, args).iter().map(tool_and_target).collect::<Vec<_>>().join(", ")
    };
    assert_eq!(order(&["--kubernetes", "1.35"]), "kubernetes 1.34, kops 1.35, kubernetes 1.35");
    assert_eq!(order(&["--kubernetes", "1.34", "--kops", "1.36"]), "kubernetes 1.34, kops 1.35, kops 1.36");
    assert_eq!(order(&["--kops", "1.34"]), "");
    project.remove(".kops-version");
    assert!(steps(&project, &[])[0].starts_with("demo.example.com kops null 1.34"));
}

#[test]
fn a_target_never_goes_back_and_is_not_passed_beyond_the_tables() {
    let project = Project::with(&[("a.yaml", &eksctl("a", "1.35"))]);
    assert!(steps(&project, &["--kubernetes", "1.33"]).is_empty());
    assert!(project.run(&["upgrade", "--kubernetes", "1.35"]).stdout.contains("a (eksctl): nothing to upgrade."));
    for target in ["1.4000000000", "2.0"] {
        let plan = plan(&project, &["--kubernetes", target]);
        assert_eq!(plan["clusters"][0]["steps"][0]["to"], "1.36");
        assert!(plan["unchecked"][0]["reason"].as_str().unwrap().contains(target), "{plan}");
    }
}

#[test]
fn a_cluster_whose_version_is_unknown_is_unchecked() {
    let main = "variable \"v\" {}\nresource \"aws_eks_cluster\" \"main\" {\n  name = \"a\"\n  version = var.v\n}\n";
    let run = Project::with(&[("main.tf", main)]).run(&["upgrade"]);
    assert!(run.stdout.contains("unchecked: main.tf: the Kubernetes version of"), "{run:#?}");
    assert!(run.stdout.contains(": not checked."), "{run:#?}");
}

#[test]
fn bad_targets_and_flags_about_edits_are_refused() {
    let project = Project::new();
    for flag in ["--kubernetes", "--kops", "--eks-module", "--karpenter"] {
        project.run(&["upgrade", flag, "soon"]).assert_refused("write a version such as");
    }
    project.run(&["upgrade", "--staged"]).assert_refused("leave out --plan and --staged");
    assert!(project.run(&["upgrade"]).stdout.contains("No cluster was found."));
}

#[test]
fn the_example_is_reported_for_a_terminal_and_as_a_checklist() {
    let example = repository_root().join("examples/upgrade-two-minors");
    let says = |format: &str, parts: &[&str]| {
        let args = ["upgrade", example.to_str().unwrap(), "--kubernetes", "1.34", "--format", format];
        let text = Project::new().run(&args).stdout;
        let shared = ["Step 1 of 4: Karpenter 1.2.1 → 1.5", "1 blocker, at Kubernetes 1.33", "Not looked at"];
        parts.iter().chain(&shared).for_each(|part| assert!(text.contains(part), "expected {part:?} in:\n{text}"));
    };
    says("pretty", &["error[eksctl/", "3-12", "eksctl upgrade cluster"]);
    says("markdown", &["- [ ] **blocker** eksctl/", "- [ ] Move to Kubernetes 1.34", "| web | roll | 3-12 |"]);
}
