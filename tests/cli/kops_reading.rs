//! Which files count as kOps manifests, how they are decoded, and how groups find their Cluster.

use crate::support::{BASE, Project};

const NONE: [&str; 0] = [];

fn cluster() -> String {
    BASE.split_inclusive("---\n").take(2).collect::<String>().trim_end_matches("---\n").to_owned()
}

/// Ten lines, then `extra`.
fn group(name: &str, extra: &str) -> String {
    format!(
        "apiVersion: kops.k8s.io/v1alpha2\nkind: InstanceGroup\nmetadata:\n  name: {name}\n  labels:\n    \
         kops.k8s.io/cluster: demo.example.com\nspec:\n  role: Node\n  machineType: m6i.large\n  \
         subnets: [private-a]\n{extra}"
    )
}

fn check_bytes(content: impl AsRef<[u8]>) -> Vec<String> {
    let project = Project::new();
    project.write("f", content);
    project.check(&[])
}

fn help(extra: &str) -> String {
    Project::with(&[("f", &group("nodes", extra))]).findings(&[])[0]["help"].as_str().unwrap().to_owned()
}

#[test]
fn any_ending_and_the_old_api_group_are_read() {
    let text = group("nodes", "  minSize: two\n").replace("kops.k8s.io/v1", "kops/v1");
    for name in ["nodes", "nodes.spec", "→ nodes.yml"] {
        assert_eq!(Project::with(&[(name, &text)]).check(&[]), [format!("error kops/wrong-type {name}:11")]);
    }
}

#[test]
fn json_is_read_strictly() {
    let json = r#"{"apiVersion": "kops.k8s.io/v1alpha2", "kind": "InstanceGroup",
        "metadata": {"name": "a", "labels": {"kops.k8s.io/cluster": "b.c"}},
        "spec": {"role": "Node", "minSize": 1}}"#;
    assert_eq!(check_bytes(json), NONE);
    assert_eq!(check_bytes(json.replace("1}}", "\"1\"}}")), ["error kops/wrong-type f:3"]);
    assert_eq!(check_bytes(json.replace("1}}", "1,}}")), ["error kops/syntax f:3"]);
}

#[test]
fn other_files_pass_without_a_word() {
    let indented = group("a", "  typo: 1\n").replace('\n', "\n    ");
    let project = Project::with(&[
        ("capi.yaml", "apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nspec: {typo: 1}\n"),
        ("chart.yaml", "apiVersion: v1\nkind: {{ .Values.kind }\n\t- ["),
        ("configmap.yaml", &format!("apiVersion: v1\nkind: ConfigMap\ndata:\n  group: |\n    {indented}")),
        ("create", &format!("#!/bin/sh\ncat <<EOF\n{}EOF\n", group("a", ""))),
        ("notes.txt", &format!("Apply this one, then wait.\n\n{}", group("a", ""))),
        ("README.md", &group("a", "  typo: 1\n")),
    ]);
    project.write("cipher.yml", b"\0GITCRYPT\0\xff\xfe");
    assert_eq!(project.run(&["check"]).stdout, "No manifests found.\n");
}

#[test]
fn line_ends_marks_and_wide_text_leave_spans_exact() {
    let text = group("nodes", "  nodeLabels: {équipe: \"日本\", tier: 1}\n");
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.clone().into(), text.replace('\n', "\r\n").into(), format!("\u{feff}{text}").into(), utf16] {
        let project = Project::new();
        project.write("f", bytes);
        let findings = project.findings(&["--select", "kops/wrong-type"]);
        assert_eq!(findings.len(), 1);
        assert_eq!(findings[0]["start"], serde_json::json!({"line": 11, "column": 36}));
        assert_eq!(findings[0]["end"]["column"], 37);
    }
}

#[test]
fn invalid_utf8_is_named() {
    assert_eq!(check_bytes([group("a", "").as_bytes(), b"# caf\xe9\n"].concat()), ["error kops/syntax f:11"]);
}

#[test]
fn files_are_cut_as_kops_cuts_them() {
    let (a, b) = (group("a", ""), group("b", ""));
    for fine in [format!("---\n{a}---\n---\n{b}---"), format!("{a}...\n---\n{b}").replace('\n', "\r\n")] {
        assert_eq!(check_bytes(fine), NONE);
    }
    assert_eq!(check_bytes(format!("# note\n---\n{a}")), ["error kops/empty-document f:2"]);
    assert_eq!(check_bytes(format!("{a}---\n")), ["error kops/empty-document f:11"]);
    assert_eq!(check_bytes(format!("{a}--- \n{b}")), ["error kops/separator-not-exact f:11"]);
    assert_eq!(check_bytes(format!("{a}{b}")), ["error kops/duplicate-key f:11"]);
}

#[test]
fn a_broken_object_does_not_hide_the_next() {
    let text = format!("{}---\n{}", group("a", "\tminSize: 1\n"), group("b", "  minSize: two\n"));
    assert_eq!(check_bytes(text), ["error kops/syntax f:11", "error kops/wrong-type f:23"]);
}

#[test]
fn a_mistake_used_through_an_alias_is_reported_once() {
    assert_eq!(check_bytes(group("a", "  nodeLabels: &l {a: 1}\n  cloudLabels: *l\n")), ["error kops/wrong-type f:11"]);
}

#[test]
fn other_layouts_are_not_judged_by_v1alpha2() {
    assert_eq!(check_bytes(group("a", "  rootVolume: {size: 200}\n").replace("v1alpha2", "v1alpha3")), NONE);
}

#[test]
fn template_syntax_in_a_script_is_only_text() {
    let script = "  minSize: two\n  fileAssets:\n  - name: a\n    path: /a\n    content: |\n      echo ${A} {{ b }}\n";
    assert_eq!(check_bytes(group("a", script)), ["error kops/wrong-type f:11"]);
}

#[test]
fn unknown_keys_get_the_right_name() {
    assert_eq!(help("  maxprice: \"1\"\n"), "did you mean `maxPrice`?");
    assert_eq!(help("  onDemandBase: 1\n"), "did you mean `spec.mixedInstancesPolicy.onDemandBase`?");
    assert_eq!(help("  instanceType: m5.large\n"), "did you mean `machineType`?");
    assert!(help("  rootVolume: {size: 9}\n").ends_with("did you mean `spec.rootVolumeSize`?"));
    assert!(help("taints: []\n").contains("`spec.taints`"));
}

#[test]
fn a_group_file_is_checked_with_the_cluster_above_it() {
    let old_cluster = cluster().replace("1.34.3", "1.15.9").replace("  kubelet:", "  typo: 1\n  kubelet:");
    let project = Project::with(&[
        ("cluster.yaml", &old_cluster),
        ("groups/nodes.yaml", &group("nodes", "").replace("demo.example", "demo.exmaple")),
        ("groups/other.yaml", &group("other", "  minSize: two\n")),
    ]);
    let findings = project.findings(&["groups/nodes.yaml"]);
    assert_eq!(findings.len(), 1, "only the file asked for is reported: {findings:?}");
    assert_eq!(findings[0]["related"][0]["file"], "cluster.yaml");
}

#[test]
fn clusters_side_by_side_keep_their_own_groups() {
    let project = Project::with(&[
        ("a.yaml", BASE),
        ("same-name.yaml", BASE),
        ("b.yaml", &BASE.replace("demo.example.com", "other.example.com")),
        ("elsewhere.yaml", &group("nodes", "").replace("demo.example.com", "third.example.com")),
    ]);
    assert_eq!(project.check(&[]), NONE);
}

#[test]
fn a_group_defined_in_two_files_is_reported_in_the_one_asked_for() {
    let project = Project::with(&[("c.yaml", &cluster()), ("a", &group("web", "")), ("b", &group("web", ""))]);
    assert_eq!(project.check(&["b"]), ["warning kops/duplicate-group b:4"]);
}
