//! The output formats. After a deliberate change, `INSTA_UPDATE=always cargo test` rewrites the snapshots.

use insta::assert_snapshot;
use serde_json::json;

use crate::samples::{WRONG_TYPE, cluster, faulty_group, group};
use crate::support::{Project, Run};

/// Naming the rules keeps a new one from changing the snapshots.
const RULES: &str = "--select=kops/wrong-type,kops/unknown-field,kops/cluster-label";

fn output(project: &Project, format: &str) -> String {
    let run = project.run(&["check", RULES, "--format", format]);
    assert_eq!((run.code, &*run.stderr), (Some(1), ""));
    run.stdout
}

/// An error, a warning, a finding that involves two files, and a file that goes unchecked.
fn mixed() -> Project {
    Project::with(&[
        ("cluster.yaml", &cluster()),
        ("groups/next.yaml", &group("next", "").replace("v1alpha2", "v1alpha1")),
        ("groups/nodes.yaml", &faulty_group("nodes")),
        ("groups/spot.yaml", &group("spot", "").replace("example.com", "exmple.com")),
    ])
}

#[test]
fn pretty() {
    assert_snapshot!(output(&mixed(), "pretty"));
}

#[test]
fn concise() {
    assert_snapshot!(output(&mixed(), "concise"));
}

#[test]
fn json() {
    assert_snapshot!(output(&mixed(), "json"));
}

/// Unlike the snapshot, this must never need a change within version 1.
#[test]
fn json_keeps_its_contract() {
    let project = mixed();
    project.write("groups/nodes.yaml", group("nodes", "  cloudLabels: {région: é, b: 10}\n"));
    let report = project.json("check", &[RULES]);
    for (pointer, expected) in [
        ("/version", json!(1)),
        ("/findings/0/rule", json!("kops/wrong-type")),
        ("/findings/0/severity", json!("error")),
        ("/findings/0/file", json!("groups/nodes.yaml")),
        ("/findings/0/start", json!({"line": 13, "column": 31})),
        ("/findings/0/end", json!({"line": 13, "column": 33})),
        ("/findings/0/related", json!([])),
        ("/findings/1/related/0/file", json!("cluster.yaml")),
        ("/findings/1/related/0/start", json!({"line": 4, "column": 9})),
        ("/findings/1/related/0/end", json!({"line": 4, "column": 25})),
        ("/unchecked/0/file", json!("groups/next.yaml")),
        ("/summary/files", json!(4)),
        ("/summary/errors", json!(1)),
        ("/summary/warnings", json!(1)),
        ("/summary/advice", json!(0)),
    ] {
        assert_eq!(report.pointer(pointer), Some(&expected), "{pointer}");
    }
    for pointer in ["/findings/0/message", "/findings/0/help", "/findings/1/related/0/label", "/unchecked/0/reason"] {
        assert!(report.pointer(pointer).is_some_and(|text| text.is_string()), "{pointer}");
    }
}

#[test]
fn paths_are_relative_to_the_working_directory() {
    let project = Project::with(&[("../other/nodes.yaml", &group("nodes", WRONG_TYPE))]);
    let absolute = project.path().with_file_name("other");
    assert_eq!(project.check(&[absolute.to_str().unwrap()]), ["error kops/wrong-type ../other/nodes.yaml:13"]);
}

#[test]
fn a_very_long_line_is_clipped() {
    let padding = "é".repeat(100_000);
    let labels = format!("  cloudLabels: {{a: {padding}, b: 10, c: {padding}}}\n");
    let project = Project::with(&[("nodes.yaml", &group("nodes", &labels))]);
    assert_snapshot!(output(&project, "pretty"));
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let spec = "  \"\\e[2J\\nkey\": 1 # \u{202e}reversed\n  rootVolumeSize: \"\\a\\r\"\n";
    let project = Project::with(&[("nodes.yaml", &group("\"\\e[31m\"", spec))]);
    project.write("raw.yaml", group("raw", "  rootVolumeSize: \"\x1b[2J\"\n"));
    let print = |format| project.run(&["check", RULES, "--select=kops/syntax", format]).stdout;
    let printed = print("--format=pretty") + &print("--format=concise");
    assert!(!printed.contains(|c: char| c == '\u{202e}' || (c.is_control() && c != '\n')));
    assert_snapshot!(printed);
}

#[test]
fn the_lines_around_a_finding_are_not_shown() {
    let secret = "  additionalUserData: [{name: a, type: text/x-shellscript, content: hunter2}]\n";
    let project = Project::with(&[("nodes.yaml", &group("nodes", &[secret, WRONG_TYPE].concat()))]);
    assert!(!output(&project, "pretty").contains("hunter2"));
}

#[test]
fn the_order_depends_on_neither_the_arguments_nor_the_threads() {
    let project = Project::new();
    let names: Vec<String> = (10..40).map(|number| format!("g{number}")).collect();
    names.iter().for_each(|name| project.write(name, faulty_group(name)));
    let expected = names
        .iter()
        .flat_map(|name| [format!("error kops/wrong-type {name}:13"), format!("warning kops/unknown-field {name}:14")]);
    let backwards: Vec<&str> = names.iter().rev().map(String::as_str).collect();
    assert_eq!(project.check(&backwards), expected.collect::<Vec<_>>());
    let with_threads =
        |threads| project.iglint().arg("check").env("RAYON_NUM_THREADS", threads).output().unwrap().stdout;
    assert_eq!(with_threads("1"), with_threads("8"));
}

#[test]
fn colour_follows_the_flag_and_then_the_environment() {
    let project = mixed();
    // CLICOLOR_FORCE stands in for a terminal.
    for (variables, args, is_coloured) in [
        (&[][..], &[][..], false),
        (&["CLICOLOR_FORCE"], &[], true),
        (&["CLICOLOR_FORCE", "NO_COLOR"], &[], false),
        (&["CLICOLOR_FORCE"], &["--color=never"], false),
        (&["NO_COLOR"], &["--color=always"], true),
        (&[], &["--color=always", "--format=concise"], true),
        (&[], &["--color=always", "--format=json"], false),
    ] {
        let mut command = project.iglint();
        command.arg("check").args(args).envs(variables.iter().map(|name| (name, "1")));
        let run = Run::from(command.output().unwrap());
        assert_eq!(run.code, Some(1));
        assert_eq!(run.stdout.contains('\x1b'), is_coloured, "{variables:?} {args:?}");
    }
}
