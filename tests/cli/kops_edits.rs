//! Edits to kOps manifests: one cause gives one finding, of the right severity.

use crate::support::{BASE, Project};

/// The findings for an edit, as `severity rule`.
fn check(before: &str, after: &str, flags: &[&str]) -> Vec<String> {
    let project = Project::with(&[("old/cluster.yaml", before), ("new/cluster.yaml", after)]);
    let findings = project.check(&[&["new", "--base", "old"], flags].concat());
    findings.iter().map(|finding| finding.rsplit_once(' ').unwrap().0.to_owned()).collect()
}

fn without(manifest: &str, group: &str) -> String {
    let name = format!("\n  name: {group}\n");
    manifest.split("---\n").filter(|object| !object.contains(&name)).collect::<Vec<_>>().join("---\n")
}

#[test]
fn a_renamed_cluster_is_one_finding() {
    assert_eq!(check(BASE, &BASE.replace("demo.example", "shop.example"), &[]), ["error kops/cluster-renamed"]);
}

#[test]
fn a_cluster_that_is_gone_is_one_finding() {
    assert_eq!(check(BASE, "", &[]), ["advice kops/group-removed"]);
}

#[test]
fn a_renamed_control_plane_group_speaks_for_its_etcd_members() {
    let renamed = BASE.replace("control-plane-a", "master-a");
    for after in [renamed.replace("- name: a\n", "- name: one\n"), renamed] {
        assert_eq!(check(BASE, &after, &[]), ["error kops/group-renamed"]);
    }
}

#[test]
fn a_rename_is_accepted_by_its_old_name() {
    let after = BASE.replace("name: nodes", "name: workers");
    assert_eq!(check(BASE, &after, &[]), ["warning kops/group-renamed"]);
    assert!(check(BASE, &after, &["--accept", "nodes"]).is_empty());
}

#[test]
fn an_unlike_group_is_no_rename() {
    assert_eq!(check(&without(BASE, "spot"), &without(BASE, "nodes"), &[]), ["advice kops/group-removed"]);
}

#[test]
fn a_file_that_cannot_be_read_removes_nothing() {
    assert_eq!(
        check(BASE, &format!("{BASE}  taints: [\n"), &["--ignore", "kops/effect-unknown"]),
        ["error kops/syntax"]
    );
}

#[test]
fn an_edit_to_main_and_events_is_one_finding() {
    let after = BASE.replace("encryptedVolume: true", "encryptedVolume: false");
    assert_eq!(check(BASE, &after, &["--select", "kops/etcd"]), ["error kops/etcd-immutable-field"]);
}

#[test]
fn stopping_the_control_plane_is_an_error_only_when_a_minority_is_left() {
    let member = "    - name: a\n";
    let second = BASE.split("---\n").nth(1).unwrap().replace("control-plane-a", "control-plane-b");
    let members = format!("    - name: b\n      instanceGroup: control-plane-b\n{member}");
    let pair = format!("{}---\n{second}", BASE.replace(member, &members));
    let stop = |manifest: &str| manifest.replacen("minSize: 1\n  maxSize: 1\n", "minSize: 0\n  maxSize: 0\n", 1);
    let flags = ["--select", "kops/group-shrunk"];
    assert_eq!(check(&pair, &stop(&pair), &flags), ["error kops/group-shrunk"]);
    assert_eq!(check(BASE, &stop(BASE), &flags), ["warning kops/group-shrunk"]);
    let smaller = BASE.replace("minSize: 2\n  maxSize: 6", "minSize: 1\n  maxSize: 1");
    assert_eq!(check(BASE, &smaller, &flags), ["warning kops/group-shrunk"]);
}
