//! A manifest is recognised however it is spelt or damaged, and its groups are never taken for gone.

use crate::support::{BASE, Project};

const GROUP: &str = "apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  name: web
  labels: {kops.k8s.io/cluster: demo.example.com}
spec:
  role: Node
  machineType: m6i.large
  subnets: [eu-west-1a]
";

const CONFIG: &str = "apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: demo, region: eu-west-1}
managedNodeGroups:
- name: web
  instanceType: m6i.large
  availabilityZones: [eu-west-1a]
";

const POOL: &str = "apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: web
spec:
  weight: 10
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements:
      - {key: karpenter.sh/capacity-type, operator: In, values: [spot]}
";

const MANIFESTS: [(&str, &str); 3] = [("kops", GROUP), ("eksctl", CONFIG), ("karpenter", POOL)];

fn is_listed(project: &Project, file: &str) -> bool {
    project.json("check", &[])["unchecked"].as_array().unwrap().iter().any(|item| item["file"] == file)
}

fn has(project: &Project, args: &[&str], start: &str) -> bool {
    project.check(args).iter().any(|finding| finding.starts_with(start))
}

fn indented(text: &str) -> String {
    text.lines().map(|line| format!("  {line}\n")).collect()
}

fn broken(text: &str) -> [String; 6] {
    [
        format!("<<<<<<< HEAD\n# a\n=======\n# b\n>>>>>>> topic\n{text}"),
        format!("<<<<<<< HEAD\n---\n{text}---\n=======\n---\n{text}---\n>>>>>>> topic\n"),
        format!("{text}<<<<<<< HEAD\na: {{{{ .a }}}}\n=======\n>>>>>>> topic\n"),
        format!("=======\n{text}"),
        indented(&text.replace(']', "")),
        format!("---\n{}", indented(&text.replace(']', ""))),
    ]
}

fn unrecognised(text: &str) -> [String; 6] {
    let body = text.split_once('\n').unwrap().1;
    [
        body.to_owned(),
        format!("apiVersion: v1\n{body}"),
        format!("apiVersion: {{{{ .api }}}}\n{body}"),
        format!("Saved from the terminal\n{text}"),
        body.split_once('\n').unwrap().1.to_owned(),
        "encrypted 0a1b2c\n".to_owned(),
    ]
}

#[test]
fn an_api_version_is_found_in_any_spelling() {
    for (dialect, text) in MANIFESTS {
        for prelude in ["&api ", "!!str ", "# the API\n  ", ">-\n  "] {
            let text = text.replacen(": ", &format!(": {prelude}"), 1);
            let project = Project::with(&[("a.yaml", &indented(&text))]);
            assert_eq!(project.json("check", &[])["summary"]["files"], 1, "{dialect} {prelude}");
        }
    }
    let json = r#"{"apiVersion": "karpenter.sh\/v1", "kind": "NodePool", "metadata": {"name": "A"}}"#;
    assert!(has(&Project::with(&[("a.json", json)]), &[], "error karpenter/name-invalid"));
}

#[test]
fn a_broken_manifest_is_an_error_and_no_removal() {
    for (dialect, text) in MANIFESTS {
        let project = Project::committed(&[("a.yaml", text)]);
        for broken in broken(text) {
            project.write("a.yaml", &broken);
            assert!(has(&project, &["--no-base"], &format!("error {dialect}/syntax a.yaml")), "{broken}");
            assert_eq!(project.effects(&[]), ["unknown web"], "{broken}");
        }
    }
}

#[test]
fn a_manifest_that_is_no_longer_recognised_is_listed_and_no_removal() {
    for (_, text) in MANIFESTS {
        let project = Project::committed(&[("a.yaml", text)]);
        for damaged in unrecognised(text) {
            project.write("a.yaml", &damaged);
            assert!(is_listed(&project, "a.yaml"), "{damaged}");
            assert_eq!(project.effects(&[]), ["unknown web"], "{damaged}");
        }
        project.write("a.yaml", text.replacen("kind: ", "kind: X", 1));
        assert_eq!(project.effects(&[]), ["unknown web"], "{text}");
    }
}

#[test]
fn one_document_of_several_may_lose_its_api_version() {
    for text in [GROUP, POOL] {
        let other = text.replace("web", "batch");
        let project = Project::committed(&[("a.yaml", &format!("{other}---\n{text}"))]);
        project.write("a.yaml", format!("{other}---\n{}", text.split_once('\n').unwrap().1));
        assert_eq!(project.effects(&[]), ["unknown web"], "{text}");
    }
}

#[test]
fn a_group_that_moves_into_a_broken_file_is_not_gone() {
    for (_, text) in MANIFESTS {
        let project = Project::committed(&[("a.yaml", text)]);
        project.remove("a.yaml");
        project.write("b.yaml", text.replace(']', ""));
        assert_eq!(project.effects(&[]), ["unknown web"], "{text}");
    }
}

#[test]
fn a_file_that_is_emptied_or_left_to_other_objects_removes_its_group() {
    for (_, text) in MANIFESTS {
        let project = Project::committed(&[("a.yaml", text)]);
        let commented: String = text.lines().map(|line| format!("# {line}\n")).collect();
        for rest in ["", &commented, "apiVersion: v1\nkind: ConfigMap\n"] {
            project.write("a.yaml", rest);
            assert_eq!(project.effects(&[]), ["destroy web"], "{text} {rest}");
        }
    }
}

#[test]
fn an_unreadable_base_is_listed_and_creates_nothing() {
    for (_, text) in MANIFESTS {
        for old in [text.replace(']', ""), "encrypted 0a1b2c\n".to_owned()] {
            let project = Project::committed(&[("a.yaml", &old)]);
            project.write("a.yaml", text);
            assert!(is_listed(&project, "a.yaml"), "{old}");
            assert_eq!(project.effects(&[]), ["unknown web"], "{old}");
        }
    }
}

#[test]
fn other_tools_kinds_of_the_same_name_are_left_alone() {
    let others = "apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\n---\nkind: ClusterConfig\n---\nkind: NodePool\n";
    let reasons = Project::with(&[("a.yaml", others)]).json("check", &[])["unchecked"].to_string();
    assert!(!reasons.contains("looks like"), "{reasons}");
}

#[test]
fn what_go_refuses_is_an_error_that_hides_no_edit() {
    for (dialect, text) in MANIFESTS {
        let project = Project::committed(&[("a.yaml", text)]);
        project.write("a.yaml", format!("{text}\t\n"));
        assert!(has(&project, &[], &format!("error {dialect}/syntax a.yaml")), "{dialect}");
        assert!(!project.effects(&[]).contains(&"destroy web".to_owned()));
    }
    // eksctl never reaches a second document.
    assert!(!has(&Project::with(&[("a.yaml", &format!("{CONFIG}---\na: [::]\n"))]), &[], "error"));
}

#[test]
fn a_template_with_more_branches_than_are_read_is_listed() {
    for (_, text) in MANIFESTS {
        let branches: String = (0..201).map(|n| format!("{{{{ if .a }}}}\nb{n}: c\n{{{{ end }}}}\n")).collect();
        assert!(is_listed(&Project::with(&[("a.yaml", &format!("{text}{branches}"))]), "a.yaml"), "{text}");
    }
}

#[test]
fn an_old_accept_comment_in_a_branch_accepts_no_later_edit() {
    for text in [GROUP, CONFIG] {
        let branch = "{{ if .a }}\n  # iglint: accept[web] last year\n  maxSize: 9\n{{ end }}\n";
        let project = Project::committed(&[("a.yaml", &format!("{text}{branch}"))]);
        project.edit("a.yaml", "m6i", "m7i");
        assert_eq!(project.json("diff", &[])["groups"][0]["accepted"], false);
        project.edit("a.yaml", "last year", "today");
        assert_eq!(project.json("diff", &[])["groups"][0]["accepted"], true);
    }
}

#[test]
fn only_new_keeps_namesake_pools_apart() {
    let project = Project::committed(&[("staging/a.yaml", &POOL.replace("10", "500")), ("prod/a.yaml", POOL)]);
    project.edit("staging/a.yaml", "500", "10");
    project.edit("prod/a.yaml", "10", "500");
    assert!(project.check(&["--only-new"]).iter().any(|f| f.starts_with("error") && f.ends_with("prod/a.yaml:6")));
}

#[test]
fn a_rule_that_is_off_hides_no_other() {
    let class = "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata: {name: default}\n";
    let project = Project::committed(&[("pool.yaml", POOL), ("class.yaml", class)]);
    project.edit("class.yaml", "default", "defaults");
    let dangling = "warning karpenter/class-ref-dangling";
    assert!(!has(&project, &[], dangling) && has(&project, &["--ignore", "karpenter/class-removed"], dangling));
}

#[test]
fn an_old_api_is_right_in_a_branch_for_old_releases() {
    let old = POOL.replace("/v1", "/v1beta1");
    let warns = |text: String| has(&Project::with(&[("a.yaml", &text)]), &[], "warning karpenter/api-version");
    assert!(!warns(format!("{{{{ if .new }}}}\n{POOL}{{{{ else }}}}\n{old}{{{{ end }}}}\n")));
    assert!(warns(format!("{{{{ if .enabled }}}}\n{old}{{{{ end }}}}\n")));
}

#[test]
fn a_name_that_starts_with_a_dash_is_no_flag() {
    for (text, argument) in [(GROUP, " -- -x"), (CONFIG, " --name=-x")] {
        let project = Project::committed(&[("a.yaml", &text.replace("web", "-x"))]);
        project.remove("a.yaml");
        let command = project.json("diff", &[])["groups"][0]["commands"][0].clone();
        assert!(command.as_str().unwrap().ends_with(argument), "{command}");
    }
}

#[test]
fn a_word_that_a_script_replaces_is_no_wrong_value() {
    let refuses = |old, new| has(&Project::with(&[("a.yaml", &GROUP.replace(old, new))]), &[], "error");
    assert!(!refuses("role: Node", "role: Node\n  minSize: MIN_SIZE") && refuses("Node", "CONTROL_PLANE"));
}

#[test]
fn a_state_stores_completed_spec_is_no_second_cluster() {
    let (cluster, groups) = BASE.split_once("\n---\n").unwrap();
    let project = Project::with(&[
        ("config", cluster),
        ("instancegroup/all", &groups.replace("subnets:", "subnets:\n  - nowhere")),
    ]);
    let found = project.check(&[]);
    project.write("cluster-completed.spec", cluster);
    assert!(!found.is_empty() && project.check(&[]) == found, "{found:?}");
}

#[test]
fn a_first_mixed_policy_rolls_only_a_launch_configuration() {
    let project = Project::committed(&[("a.yaml", GROUP)]);
    project.write("a.yaml", format!("{GROUP}  mixedInstancesPolicy:\n    instances: [m6i.large, m6a.large]\n"));
    assert_eq!(project.effects(&["--kops-version", "1.17.2"]), ["roll web"]);
    assert_eq!(project.effects(&["--kops-version", "1.30.2"]), ["in-place web"]);
}

#[test]
fn a_group_that_two_branches_print_counts_once() {
    for text in [GROUP, POOL] {
        let template = format!("{{{{ if .a }}}}\n{text}{{{{ else }}}}\n{text}{{{{ end }}}}\n");
        assert_eq!(Project::with(&[("a.yaml", &template)]).json("check", &[])["summary"]["groups"], 1, "{text}");
    }
}
