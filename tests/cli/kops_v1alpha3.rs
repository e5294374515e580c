//! v1alpha3 objects get the same rules and effects as v1alpha2 ones.

use crate::support::{BASE, Project};

/// The healthy cluster in the v1alpha3 layout.
fn v1alpha3() -> String {
    let (head, rest) = BASE.split_once("  kubernetesApiAccess:").unwrap();
    let (network, groups) = rest[rest.find("  networkCIDR").unwrap()..].split_once("---\n").unwrap();
    let network =
        network.replace("  networking:\n    calico", "  calico").replace("dns:\n      type: Public", "dns: Public");
    let network: String = network.lines().map(|line| format!("  {line}\n")).collect();
    format!("{head}  sshAccess: [203.0.113.0/24]\n  networking:\n{network}---\n{groups}")
        .replace("v1alpha2", "v1alpha3")
        .replace("cloudProvider: aws", "cloudProvider:\n    aws: {}")
        .replace("configBase:", "configStore:\n    base:")
        .replace("  api:\n", "  api:\n    access: [203.0.113.0/24]\n")
        .replace("role: Master", "role: ControlPlane")
        .replace("  iam:\n    legacy: false\n", "  iam: {}\n")
}

/// Each finding's rule, and the line that it points at.
fn findings(text: &str) -> Vec<String> {
    let found = Project::with(&[("c.yaml", text)]).findings(&[]);
    let line = |finding: &serde_json::Value| text.lines().nth(finding["start"]["line"].as_u64().unwrap() as usize - 1);
    found
        .iter()
        .map(|finding| format!("{} {}", finding["rule"].as_str().unwrap(), line(finding).unwrap().trim()))
        .collect()
}

#[test]
fn a_healthy_cluster_is_checked_and_clean() {
    assert_eq!(
        Project::with(&[("c.yaml", &v1alpha3())]).run(&["check"]).stdout,
        "Checked 1 file with 3 node groups: no findings.\n"
    );
}

#[test]
fn moved_fields_are_judged_where_they_are_written() {
    let bad_access = v1alpha3().replace("access: [203.0.113.0/24]", "access: [203.0.113.7]");
    assert_eq!(findings(&bad_access), ["kops/access-entry-invalid access: [203.0.113.7]"]);
    let bad_volume = findings(&(v1alpha3() + "  rootVolume:\n    type: st1\n"));
    assert!(bad_volume.len() == 1 && bad_volume[0].ends_with(" type: st1"), "{bad_volume:?}");
    assert_eq!(findings(&(v1alpha3() + "  rootVolume: {size: big}\n")), ["kops/wrong-type rootVolume: {size: big}"]);
}

#[test]
fn a_v1alpha2_name_gets_its_v1alpha3_place() {
    let found = Project::with(&[("c.yaml", &(v1alpha3() + "  rootVolumeSize: 200\n"))]).findings(&[]);
    assert_eq!(found[0]["help"], "that is v1alpha2's name; did you mean `spec.rootVolume.size`?");
}

#[test]
fn converting_the_layout_is_no_edit() {
    let effects = |after: &str| {
        let project = Project::with(&[("old/c.yaml", BASE), ("new/c.yaml", after)]);
        let report = project.json("diff", &["new", "--base", "old"]);
        report["groups"]
            .as_array()
            .unwrap()
            .iter()
            .map(|g| format!("{} {}", g["name"], g["effect"]))
            .collect::<Vec<_>>()
    };
    assert_eq!(effects(&v1alpha3()), [""; 0]);
    assert_eq!(effects(&(v1alpha3() + "  rootVolume: {size: 200}\n")), ["\"spot\" \"roll\""]);
}
