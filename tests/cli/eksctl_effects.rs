//! What an edit of an eksctl ClusterConfig does, and which command applies it.

use crate::eksctl::HEAD;
use crate::support::Project;

const WEB: &str = "--cluster demo --region eu-west-1 --name web";

fn managed(settings: &str) -> String {
    format!("{HEAD}managedNodeGroups:\n- {{name: web, {settings}}}\n")
}

fn edited(before: &str, after: &str) -> Project {
    let project = Project::committed(&[("c.yaml", before)]);
    project.write("c.yaml", after);
    project
}

/// Each group as `effect name`, followed by its commands.
fn plan(project: &Project) -> Vec<String> {
    let output = project.json("diff", &[]);
    let lines = output["groups"].as_array().unwrap().iter().flat_map(|group| {
        let commands = group["commands"].as_array().unwrap().iter().map(|c| c.as_str().unwrap().to_owned());
        [["effect", "name"].map(|key| group[key].as_str().unwrap()).join(" ")].into_iter().chain(commands)
    });
    lines.collect()
}

fn plan_of(before: &str, after: &str) -> Vec<String> {
    plan(&edited(&managed(before), &managed(after)))
}

#[test]
fn a_new_instance_type_is_ignored_until_the_group_has_a_new_name() {
    let project = edited(&managed("instanceType: m5.large"), &managed("instanceType: m6i.large"));
    assert_eq!(plan(&project), ["ignored web"]);
    assert_eq!(project.check(&[]), ["warning eksctl/edit-ignored c.yaml:7"]);
    assert!(project.check(&["--accept", "web"]).is_empty());

    project.edit("c.yaml", "web", "web-2");
    let (create, delete) =
        ("eksctl create nodegroup -f c.yaml --include web-2", format!("eksctl delete nodegroup {WEB}"));
    assert_eq!(plan(&project), ["destroy web", create, &delete, "create web-2", create]);
    assert_eq!(project.check(&[]), ["advice eksctl/group-removed c.yaml:7"]);
}

#[test]
fn an_accept_comment_counts_once() {
    let project =
        edited(&managed("volumeSize: 50"), &(managed("volumeSize: 60") + "# iglint: accept[web] not created yet\n"));
    assert!(project.check(&[]).is_empty());
    project.commit();
    project.edit("c.yaml", "60", "70");
    assert_eq!(project.check(&[]), ["warning eksctl/edit-ignored c.yaml:7"]);
}

#[test]
fn defaults_and_other_spellings_are_no_change() {
    let defaults = "instanceTypes: [m5.large], amiFamily: amazonlinux2023, volumeSize: 80, disableIMDSv1: true, \
                    privateNetworking: false, minSize: 2, ssh: {allow: false}, tags: {}, volumesize: 9, subnets: [b, a]";
    assert!(plan_of("subnets: [a, b]", defaults).is_empty());
    assert!(plan_of("labels: {a: true}", "labels: {a: \"true\"}").is_empty());
    assert_eq!(plan_of("", "disableIMDSv1: false"), ["ignored web"]);
    assert_eq!(plan_of("privatenetworking: true", "privateNetworking: true"), ["ignored web"]);
    let unmanaged = |taints| managed(taints).replace("managedN", "n");
    let [map, list] =
        ["taints: {a: \"b:NoExecute\"}", "taints: [{key: a, value: b, effect: NoExecute}]"].map(unmanaged);
    assert!(plan(&edited(&map, &list)).is_empty());
}

#[test]
fn each_edit_names_its_command() {
    let labels = "labels --cluster demo --region eu-west-1 --nodegroup web --labels";
    for (before, after, effect, command) in [
        ("maxSize: 4", "maxSize: 6", "in-place", format!("scale nodegroup {WEB} --nodes-max 6")),
        (
            "minSize: 1, maxSize: 4",
            "minSize: 1, maxSize: 4, desiredCapacity: 3",
            "in-place",
            "scale nodegroup -f c.yaml --name web".into(),
        ),
        ("", "labels: {a: b}", "in-place", "set labels -f c.yaml".into()),
        ("labels: {a: b}", "labels: {a: c}", "in-place", format!("set {labels} a=c")),
        ("labels: {a: b}", "", "in-place", format!("unset {labels} a")),
        ("", "updateConfig: {maxUnavailable: 2}", "in-place", "update nodegroup -f c.yaml".into()),
        (
            "",
            "releaseVersion: 1.35.0-20260101",
            "roll",
            format!("upgrade nodegroup {WEB} --release-version 1.35.0-20260101"),
        ),
    ] {
        assert_eq!(plan_of(before, after), [format!("{effect} web"), format!("eksctl {command}")]);
    }
}

#[test]
fn an_upgrade_rolls_managed_groups_and_leaves_the_others_behind() {
    let after = managed("") + "nodeGroups: [{name: old}]\n";
    let upgrade = "eksctl upgrade cluster -f c.yaml --approve";
    let roll = format!("eksctl upgrade nodegroup {WEB} --kubernetes-version 1.35");
    let expected = ["roll web", upgrade, &roll, "ignored old", "in-place (cluster)", upgrade];
    assert_eq!(plan(&edited(&after.replace("1.35", "1.34"), &after)), expected);
}

#[test]
fn settings_outside_the_groups_have_a_row_and_scripts_stay_hidden() {
    let before = managed("preBootstrapCommands: [one]") + "addons: [{name: coredns}, {name: adot}]\n";
    let after = managed("preBootstrapCommands: [secret]") + "addons: [{name: coredns, configurationValues: secret}]\n";
    let project = edited(&before, &after);
    let delete = "eksctl delete addon --cluster demo --region eu-west-1 --name adot";
    assert_eq!(plan(&project), ["ignored web", "in-place (cluster)", "eksctl update addon -f c.yaml", delete]);
    assert!(!project.run(&["diff"]).stdout.contains("secret") && !project.run(&["check"]).stdout.contains("secret"));
    let project = edited(HEAD, &format!("{HEAD}vpc: {{cidr: 10.0.0.0/16}}\n"));
    assert_eq!(project.check(&[]), ["warning eksctl/edit-ignored c.yaml:6"]);
    assert!(project.run(&["diff"]).stdout.contains("1 cluster "));
    assert!(project.check(&["--accept", "(cluster)"]).is_empty());
    project.edit("c.yaml", "16}", "16} # iglint: accept[(cluster)] not created yet");
    assert!(project.check(&[]).is_empty());
    let [on, off] = [true, false].map(|state| format!("{HEAD}iam: {{withOIDC: {state}}}\n"));
    assert_eq!(edited(&off, &on).effects(&[]), ["in-place (cluster)"]);
    assert_eq!(plan(&edited(&on, &off)), ["unknown (cluster)"]);
}

#[test]
fn variants_of_one_cluster_are_not_compared_with_each_other() {
    let (small, big) = (managed("volumeSize: 50"), managed("volumeSize: 500"));
    let project = Project::committed(&[("small.yaml", &small), ("big.yaml", &big)]);
    project.remove("big.yaml");
    assert!(plan(&project).is_empty());
    project.write("envs/big.yaml", big.replace("500", "500, maxSize: 3"));
    project.write("copy.yaml", &small);
    assert_eq!(project.effects(&[]), ["in-place web"]);
    project.commit();
    project.write("huge.yaml", managed("volumeSize: 900"));
    assert_eq!(project.effects(&[]), ["unknown web"]);
}

#[test]
fn a_group_may_move_between_files() {
    let project = edited(&(managed("") + "- {name: batch}\n"), &managed(""));
    assert_eq!(project.effects(&[]), ["destroy batch"]);
    project.write("batch.yaml", managed("").replace("web", "batch"));
    assert!(project.effects(&[]).is_empty());
    project.edit("batch.yaml", "batch,", "batch, spot: true");
    assert_eq!(project.effects(&[]), ["ignored batch"]);
}

#[test]
fn a_renamed_cluster_is_one_finding() {
    let project = edited(&managed(""), &managed("").replace("demo", "shop"));
    assert_eq!(project.check(&[]), ["warning eksctl/cluster-renamed c.yaml:4"]);
    assert_eq!(project.effects(&[]), ["destroy web", "create web"]);
}

#[test]
fn what_cannot_be_read_is_unknown() {
    let (good, broken) = (managed(""), managed("tags: ["));
    assert_eq!(plan(&edited(&broken, &good)), ["unknown web"]);
    assert_eq!(plan(&edited(&good, &broken)), ["unknown web"]);
    let unnamed = plan(&edited(&good, &good.replace("web", "\"${NAME}\"")));
    assert!(unnamed.len() == 2 && unnamed.iter().all(|line| line.starts_with("unknown")), "{unnamed:?}");
    let template =
        format!("{HEAD}managedNodeGroups:\n{{{{- if .web }}}}\n- name: web\n  volumeSize: 50\n{{{{- end }}}}\n");
    assert_eq!(plan(&edited(&template, &template.replace("50", "60"))), ["ignored web"]);
}

#[test]
fn commands_have_placeholders_for_metadata_that_a_pipeline_fills_in() {
    let file = |name: &str, size: u32| {
        format!(
            "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata:\nmanagedNodeGroups:\n- {{name: {name}, maxSize: {size}}}\n"
        )
    };
    let resized = plan(&edited(&file("web", 3), &file("web", 4)));
    assert!(resized[1].contains("--cluster CLUSTER --region REGION --name web"), "{resized:?}");
    assert_eq!(edited(&file("a", 3), &file("b", 3)).effects(&[]), ["destroy a", "create b"]);
}

#[test]
fn a_label_without_a_value_is_set_to_the_empty_string() {
    let added = plan_of("labels: {}", "labels: {worker: }");
    assert!(!added.is_empty() && added == plan_of("labels: {}", "labels: {worker: ''}"), "{added:?}");
    assert_eq!(plan_of("labels: {worker: ''}", "labels: {worker: }"), [""; 0]);
}
