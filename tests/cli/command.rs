//! Commands, flags, exit codes and which files are read.

use std::io::{Seek, Write};

use crate::samples::{UNKNOWN_FIELD, WRONG_TYPE, cluster, faulty_group, group};
use crate::support::{BASE, Project, Run};

const ERROR: &str = "error kops/wrong-type nodes.yaml:13";
const WARNING: &str = "warning kops/unknown-field nodes.yaml:14";

fn faulty() -> Project {
    Project::with(&[("nodes.yaml", &faulty_group("nodes"))])
}

fn run_with_input(project: &Project, input: &str, args: &[&str]) -> Run {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_bytes()).unwrap();
    file.rewind().unwrap();
    project.iglint().args(args).stdin(file).output().unwrap().into()
}

#[test]
fn a_healthy_cluster_passes() {
    let run = Project::with(&[("cluster.yaml", BASE)]).run(&["check"]);
    assert_eq!(run.code, Some(0));
    assert_eq!((&*run.stdout, &*run.stderr), ("Checked 1 file with 3 node groups: no findings.\n", ""));
}

#[test]
fn fail_on_sets_the_lowest_severity_that_fails() {
    let project = Project::with(&[("nodes.yaml", &group("nodes", WRONG_TYPE))]);
    for (severity, expected) in [("error", [1, 1, 1, 1, 0]), ("warning", [1, 0, 1, 1, 0]), ("advice", [0, 0, 0, 1, 0])]
    {
        project.write(".iglint.yaml", format!("severity: {{kops/wrong-type: {severity}}}"));
        let flags = ["error", "warning", "advice", "never"].map(|level| vec!["--fail-on", level]);
        let codes: Vec<i32> = [vec![]]
            .into_iter()
            .chain(flags)
            .map(|flags| project.run(&[vec!["check"], flags].concat()).code.unwrap())
            .collect();
        assert_eq!(codes, expected, "for a finding of severity {severity}");
    }
}

#[test]
fn a_job_that_cannot_be_done_exits_2_and_says_why() {
    let project = faulty();
    for (args, expected) in [
        (&["check", "nodes.yaml", "missing"][..], "`missing` does not exist"),
        (&["check", "--config", "missing.yaml"], "`missing.yaml` does not exist"),
        (&["check", "--selct", "kops"], "--select"),
        (&["check", "--fail-on", "warn"], "warning"),
        (&["check", "--kops-version", "latest"], "such as 1.34.2"),
        (&["check", "--select", "kops/wrong-typo"], "did you mean `kops/wrong-type`?"),
        (&["check", "--ignore", "wrong-type"], "`karpenter/wrong-type` or `kops/wrong-type`?"),
        (&["check", "--stdin-filename", "nodes.yaml"], "add `-`"),
        (&["explain", "kops/sintax"], "did you mean `kops/syntax`?"),
        (&["explain", "nothing-like-it"], "`iglint rules` lists them"),
    ] {
        project.run(args).assert_refused(expected);
    }
}

#[test]
fn a_malformed_manifest_is_a_finding_and_the_rest_is_checked() {
    let project = faulty();
    project.write("broken.yaml", group("broken", "  image: a: b\n"));
    assert_eq!(project.check(&[]), ["error kops/syntax broken.yaml:13", ERROR, WARNING]);
    assert_eq!(project.run(&["check"]).code, Some(1));
}

#[test]
fn select_and_ignore_take_ids_and_prefixes() {
    let project = faulty();
    for (flags, expected) in [
        (&[][..], &[ERROR, WARNING][..]),
        (&["--select", "kops/wrong-type"], &[ERROR]),
        (&["--select", "kops/unknown"], &[WARNING]),
        (&["--select", "kops/wrong-type,kops/unknown-field"], &[ERROR, WARNING]),
        (&["--ignore", "kops/wrong-type"], &[WARNING]),
        (&["--ignore", "kops/wrong-type", "--ignore", "kops/unknown"], &[]),
        (&["--select", "kops", "--ignore", "kops/wrong-type"], &[WARNING]),
        (&["--select", "kops/wrong-type", "--ignore", "kops"], &[ERROR]),
        (&["--select", "kops/wrong-type", "--ignore", "kops/wrong-type"], &[]),
    ] {
        assert_eq!(project.check(flags), expected, "{flags:?}");
    }
    assert_eq!(project.run(&["check", "--ignore", "kops"]).code, Some(0));
}

#[test]
fn a_walk_skips_ignored_and_downloaded_files_unless_they_are_named() {
    let project = Project::with(&[(".gitignore", "rendered/\n")]);
    for path in ["rendered/a.yaml", ".terraform/modules/a.yaml", "node_modules/a.yaml", "a.md"] {
        project.write(path, group("nodes", WRONG_TYPE));
        assert_eq!(project.check(&[]), [""; 0], "{path}");
        assert_eq!(project.check(&[path]), [format!("error kops/wrong-type {path}:13")]);
    }
}

#[test]
fn the_nearest_pattern_decides_and_a_linked_work_tree_shares_the_excludes() {
    let project = Project::committed(&[(".gitignore", "*.yml\n"), ("kept/.gitignore", "!a.yml\n")]);
    project.write(".git/info/exclude", "draft.yaml\n");
    project.git(&["worktree", "add", "../linked"]);
    for top in [".", "../linked"] {
        for name in ["a.yml", "kept/a.yml", "kept/b.yml", "kept/draft.yaml"] {
            project.write(&format!("{top}/{name}"), group("nodes", WRONG_TYPE));
        }
        let kept = format!("{top}/kept/a.yml").replace("./kept", "kept");
        assert_eq!(project.check(&[top, "--no-base"]), [format!("error kops/wrong-type {kept}:13")]);
    }
}

#[test]
fn a_gitignore_above_the_repository_does_not_apply() {
    let project = faulty();
    project.write("../.gitignore", "*\n");
    project.write(".git/HEAD", "ref: refs/heads/main\n");
    assert_eq!(project.check(&["--no-base"]), [ERROR, WARNING]);
}

#[test]
fn a_file_that_is_named_twice_is_reported_once() {
    assert_eq!(faulty().check(&[".", "nodes.yaml", "../project/nodes.yaml"]), [ERROR, WARNING]);
}

#[test]
fn standard_input_is_checked_alone() {
    let run = run_with_input(&faulty(), &group("piped", WRONG_TYPE), &["check", "-", "--format=json"]);
    assert_eq!(run.code, Some(1));
    assert_eq!(run.json()["findings"].as_array().unwrap().len(), 1);
    assert_eq!(run.json()["findings"][0]["file"], "<stdin>");
}

#[test]
fn standard_input_stands_in_for_the_named_file() {
    let project = Project::with(&[
        ("prod/cluster.yaml", &cluster()),
        ("prod/nodes.yaml", &group("nodes", WRONG_TYPE)),
        ("prod/.iglint.yaml", "severity: {kops/unknown-field: advice}"),
    ]);
    let args = ["check", "-", "--stdin-filename", "prod/nodes.yaml", "--format=concise"];
    let run = run_with_input(&project, &group("nodes", UNKNOWN_FIELD), &args);
    assert!(run.stdout.starts_with("prod/nodes.yaml:13:3: advice[kops/unknown-field]"), "{run:?}");
    assert!(run.stdout.ends_with("Checked 1 file with 1 node group: 1 advice.\n"), "{run:?}");
}

#[test]
fn finding_no_manifest_is_said_aloud() {
    let project = Project::with(&[("pod.yaml", "apiVersion: v1\nkind: Pod\n")]);
    let run = project.run(&["check"]);
    assert_eq!((run.code, &*run.stdout), (Some(0), "No manifests found.\n"));
    let run = project.run(&["check", "--format", "json"]);
    assert_eq!(run.stderr, "No manifests found.\n");
    assert_eq!(run.json()["summary"]["files"], 0);
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_exit_code() {
    let project = faulty();
    for (args, code) in [
        (&["check"][..], 1),
        (&["check", "--format", "json"], 1),
        (&["rules"], 0),
        (&["explain", "kops/wrong-type"], 0),
        (&["completions", "bash"], 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::from(project.iglint().args(args).stdout(writer).output().unwrap());
        assert_eq!((run.code, &*run.stderr), (Some(code), ""), "{args:?}");
    }
}

#[test]
fn explain_prints_the_page() {
    let run = Project::new().run(&["explain", "kops/wrong-type"]);
    assert_eq!((run.code, &*run.stdout), (Some(0), include_str!("../../rules/kops/wrong-type.md")));
}

#[test]
fn rules_lists_the_same_in_both_formats() {
    let project = Project::new();
    let listing = project.json("rules", &[]);
    let (rules, table) = (listing["rules"].as_array().unwrap(), project.run(&["rules"]).stdout);
    assert!(rules.iter().any(|rule| rule["id"] == "kops/wrong-type" && rule["severity"] == "error"));
    assert_eq!(table.lines().count(), rules.len());
    for (line, rule) in table.lines().zip(rules) {
        let cells = ["id", "severity", "summary"].map(|key| rule[key].as_str().unwrap()).join(" ");
        assert!(line.trim_end_matches("(opt-in)").split_whitespace().eq(cells.split_whitespace()), "{line}");
    }
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let run = Project::new().run(&["completions", shell]);
        assert!(run.code == Some(0) && run.stdout.contains("kops-version"), "{shell}: {run:?}");
    }
}
