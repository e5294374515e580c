//! The formats for a GitHub job, and `--report`.

use std::fs;

use insta::assert_snapshot;

use crate::samples::{NODES, UNKNOWN_FIELD, WRONG_TYPE, faulty_group, group, repository, resize};
use crate::support::{Project, Run};

const RULES: &str = "--select=kops/wrong-type,kops/unknown-field";

fn output(project: &Project, args: &[&str]) -> String {
    let run = project.run(&[&["check"], args].concat());
    assert!(matches!(run.code, Some(0 | 1)), "{run:#?}");
    run.stdout
}

/// A warning before an error, a group that rolls, and a file that goes unchecked.
fn mixed() -> Project {
    let project = repository();
    project.write(NODES, group("nodes", &[UNKNOWN_FIELD, WRONG_TYPE].concat()));
    project.commit();
    project.write("groups/next.yaml", group("next", "").replace("v1alpha2", "v1alpha1"));
    resize(&project, "groups/spot.yaml");
    project
}

#[test]
fn annotations() {
    assert_snapshot!(output(&mixed(), &[RULES, "--format=github"]));
}

#[test]
fn markdown() {
    assert_snapshot!(output(&mixed(), &[RULES, "--format=markdown"]));
}

#[test]
fn outputs_give_the_counts_and_the_worst_effect() {
    let (project, args) = (mixed(), [RULES, "--format=github-output"]);
    assert_eq!(output(&project, &args), "errors=1\nwarnings=1\nadvice=0\nworst-effect=roll\n");
    project.commit();
    assert!(output(&project, &args).ends_with("\nworst-effect=none\n"));
}

#[test]
fn paths_start_at_the_workspace() {
    let project = mixed();
    for (format, expected) in [("github", "file=groups/nodes.yaml,"), ("sarif", r#""uri": "groups/nodes.yaml""#)] {
        let mut command = project.iglint();
        command.current_dir(project.path().join("groups")).env("GITHUB_WORKSPACE", project.path());
        let run: Run = command.args(["check", "--format", format]).output().unwrap().into();
        assert!(run.stdout.contains(expected), "{run:#?}");
    }
}

#[test]
fn an_annotation_in_the_base_has_no_line() {
    let project = repository();
    project.remove("groups/spot.yaml");
    let printed = output(&project, &["--format=github"]);
    assert!(printed.contains(",file=groups/spot.yaml::groups/spot.yaml:4 in the base: "), "{printed}");
}

#[test]
fn names_stay_text() {
    let name = r#""a\n::error::b|`c`<b>%0A[d](1){0}""#;
    let project = Project::with(&[("nodes.yaml", &faulty_group(name))]);
    let annotations = output(&project, &[RULES, "--format=github"]);
    let starts: Vec<_> = annotations.lines().map(|line| line.split(' ').next().unwrap()).collect();
    assert_eq!(starts, ["::error", "::warning", "Checked"]);
    for (format, expected) in [
        ("github", "a␊::error::b|`c`<b>%250A[d](1){0}"),
        ("markdown", r"a␊::error::b\|\`c\`&lt;b&gt;%0A\[d\](1){0}"),
        ("sarif", r"a␊::error::b|`c`<b>%0A\\[d\\](1){{0}}"),
    ] {
        let printed = output(&project, &[RULES, "--format", format]);
        assert!(printed.contains(expected), "{format}: {printed}");
    }
}

#[cfg(unix)]
#[test]
fn file_names_stay_text() {
    let project = Project::with(&[("a\r\n::b,c %é|<i>.yaml", &faulty_group("nodes"))]);
    for (format, expected) in [
        ("github", ",file=a%0D%0A%3A%3Ab%2Cc %25é|<i>.yaml,line=13,"),
        ("markdown", r"at a␍␊::b,c %é\|&lt;i&gt;.yaml:13: "),
        ("sarif", r#""uri": "a%0D%0A%3A%3Ab%2Cc%20%25%C3%A9%7C%3Ci%3E.yaml""#),
    ] {
        let printed = output(&project, &[RULES, "--format", format]);
        assert!(printed.contains(expected) && !printed.contains("\n::b"), "{format}: {printed}");
    }
}

#[test]
fn a_job_summary_stays_under_a_mebibyte_and_keeps_what_matters() {
    let project = mixed();
    let labels: String = (0..4000).map(|number| format!("    label-{number}: {number}\n")).collect();
    project.write("groups/wide.yaml", group("wide", &format!("  cloudLabels:\n{labels}")));
    let summary = output(&project, &[RULES, "--format=markdown"]);
    assert!(summary.len() < 1 << 20 && !summary.contains("**warning**"));
    for expected in ["The rest does not fit", "| spot | roll |", "## Unchecked", "4001 errors and 1 warning"] {
        assert!(summary.contains(expected), "{expected}");
    }
}

#[test]
fn a_report_holds_what_its_format_prints() {
    let project = mixed();
    let formats = ["pretty", "concise", "json", "sarif", "github", "github-output", "markdown"];
    let reports = formats.map(|format| format!("--report={format}=../a={format}"));
    project.write("../a=github-output", "stale\n".repeat(100));
    let args: Vec<&str> = ["check", "--color=always"].into_iter().chain(reports.iter().map(String::as_str)).collect();
    let run = project.run(&args);
    assert_eq!((run.code, run.stdout), (Some(1), output(&project, &["--color=always"])));
    for format in formats {
        let written = fs::read_to_string(project.path().join(format!("../a={format}"))).unwrap();
        assert_eq!(written, output(&project, &["--format", format]));
    }
}

#[test]
fn a_report_that_cannot_be_made_gives_exit_code_2() {
    let project = repository();
    project.run(&["check", "--report=sarif"]).assert_refused("expected FORMAT=FILE");
    project.run(&["check", "--report=serif=out"]).assert_refused("did you mean `sarif`?");
    let run = project.run(&["check", "--report=sarif=missing/out"]);
    assert!(run.code == Some(2) && run.stderr.contains("`missing/out` cannot be written"), "{run:#?}");
}
