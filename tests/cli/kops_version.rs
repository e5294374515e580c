//! How the kOps version is found, and what becomes of a finding when it is only assumed.

use crate::support::{BASE, Project};

/// A cluster on `kubernetes` whose last group has `extra` fields.
fn manifest(kubernetes: &str, extra: &str) -> String {
    BASE.replace("1.34.3", kubernetes) + extra
}

fn too_new(project: &Project, args: &[&str]) -> Vec<String> {
    let findings = project.findings(&[args, &["--select", "kops/field-not-in-release"]].concat());
    findings.iter().map(|finding| finding["message"].as_str().unwrap().split(" does").next().unwrap().into()).collect()
}

#[test]
fn the_assumed_version_knows_every_field_used() {
    let project = Project::with(&[("c.yaml", &manifest("1.25.16", "  autoscalePriority: 1\n"))]);
    assert!(too_new(&project, &[]).is_empty());
    assert_eq!(too_new(&project, &["--kops-version", "1.25"]), ["kOps 1.25.4"]);
}

#[test]
fn a_flag_beats_the_config_which_beats_a_version_manager() {
    let project = Project::with(&[
        ("kops/c.yaml", &manifest("1.23.5", "  autoscalePriority: 1\n")),
        (".tool-versions", "kops 1.23.2\n"),
    ]);
    for path in [".", "kops", "kops/c.yaml"] {
        assert_eq!(too_new(&project, &[path]), ["kOps 1.23.2"]);
    }
    project.write(".iglint.yaml", "kops-version: 1.24.1\n");
    assert_eq!(too_new(&project, &[]), ["kOps 1.24.1"]);
    assert_eq!(too_new(&project, &["--kops-version", "v1.25.0"]), ["kOps 1.25.0"]);
}

#[test]
fn a_finding_that_depends_on_the_assumption_is_a_warning_and_says_so() {
    let v1alpha3 = |kubernetes| {
        let text = format!(
            "apiVersion: kops.k8s.io/v1alpha3\nkind: Cluster\nmetadata: {{name: a.b}}\nspec: {{kubernetesVersion: {kubernetes}}}"
        );
        Project::with(&[("c.yaml", &text)]).findings(&["--select", "kops/api-version"]).remove(0)
    };
    // kOps 1.29 could also run Kubernetes 1.27, and reads v1alpha3.
    let uncertain = v1alpha3("1.27.1");
    assert_eq!(uncertain["severity"], "warning");
    assert!(uncertain["notes"][0].as_str().unwrap().starts_with("kOps 1.27.3 is assumed; set --kops-version"));
    assert_eq!(uncertain["related"][0]["start"]["line"], 4);
    // No release that can run Kubernetes 1.16 reads it.
    assert_eq!(v1alpha3("1.16.1")["severity"], "error");
}
