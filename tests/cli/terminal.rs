//! What a person sees in a terminal of 80 columns.

#![cfg(unix)]

use std::io::Read;

use insta::assert_snapshot;
use rustix::termios::{Winsize, tcsetwinsize};

use crate::samples::{WRONG_TYPE, cluster, faulty_group, group, node_group};
use crate::support::{Project, terminal};

fn screen(project: &Project, columns: u16, args: &[&str]) -> String {
    let (mut terminal, screen) = terminal();
    tcsetwinsize(&screen, Winsize { ws_row: 24, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
    let mut child = project.iglint().args(args).arg("--color=never").stdout(screen).spawn().unwrap();
    let mut shown = Vec::new();
    // Linux ends a closed terminal with an error.
    let _ = terminal.read_to_end(&mut shown);
    child.wait().unwrap();
    String::from_utf8(shown).unwrap().replace('\r', "")
}

#[test]
fn repeats_are_folded_and_labels_share_an_excerpt() {
    let sizes = group("sizes", "").replace("minSize: 1", "minSize: 9");
    let project = Project::with(&[("cluster.yaml", &cluster()), ("sizes.yaml", &sizes)]);
    ["a", "b", "c"].iter().for_each(|name| project.write(&format!("{name}.yaml"), group(name, WRONG_TYPE)));
    assert_snapshot!(screen(&project, 80, &["check"]));
}

#[test]
fn an_edit_fits_and_its_accept_comment_stays_whole() {
    let project = Project::committed(&[("main.tf", &node_group("\"m6i.large\""))]);
    project.write("main.tf", node_group("\"m7i.large\""));
    assert_snapshot!(screen(&project, 80, &["check"]) + &screen(&project, 80, &["diff"]));
}

#[test]
fn rules_fit_and_are_filtered_by_prefix() {
    let project = Project::new();
    for columns in [80, 120] {
        let shown = screen(&project, columns, &["rules", "kops/"]);
        assert!(shown.contains("kops/wrong-type") && !shown.contains("terraform/"));
        assert!(shown.lines().all(|line| line.chars().count() <= columns.into()), "{shown}");
    }
    project.run(&["rules", "nonsense"]).assert_refused("no rule's id starts with `nonsense`");
}

#[test]
fn a_page_is_rendered() {
    let shown = screen(&Project::new(), 80, &["explain", "kops/max-price-invalid"]);
    assert!(shown.starts_with("kops/max-price-invalid\n") && shown.contains("\n      maxPrice: 0.10\n"), "{shown}");
    assert!(!shown.contains("```") && shown.lines().all(|line| line.chars().count() <= 80), "{shown}");
}

#[test]
fn statistics_count_each_rule() {
    let project = Project::with(&[("a.yaml", &faulty_group("a")), ("b.yaml", &group("b", WRONG_TYPE))]);
    let run = project.run(&["check", "--statistics"]);
    assert_eq!(run.code, Some(1));
    assert!(run.stdout.starts_with("2  error    kops/wrong-type\n1  warning  kops/unknown-field\nChecked"), "{run:?}");
}

#[test]
fn a_misspelt_value_has_a_suggested_fix() {
    let project = Project::with(&[("main.tf", &node_group("\"m6i.larg\""))]);
    let findings = project.findings(&[]);
    assert_eq!(findings[0]["fix"]["edits"][0]["text"], "\"m6i.large\"");
    assert_eq!(findings[0]["fix"]["safe"], false);
}

#[test]
fn an_accept_that_names_no_group_is_reported() {
    let project = Project::committed(&[("main.tf", &node_group("\"m6i.large\""))]);
    project.write("main.tf", node_group("\"m7i.large\""));
    let run = project.run(&["check", "--accept", "nonsense"]);
    assert!(run.code == Some(1) && run.stderr.contains("`nonsense`"), "{run:?}");
}

#[test]
fn the_command_to_apply_keeps_a_given_file_of_variables() {
    let project = Project::committed(&[("main.tf", &node_group("\"m6i.large\"")), ("prod.tfvars", "")]);
    project.write("main.tf", node_group("\"m7i.large\""));
    assert!(project.run(&["diff", "--var-file", "prod.tfvars"]).stdout.contains("apply -var-file=prod.tfvars"));
}

#[test]
fn a_named_file_of_values_checks_its_template_and_a_broken_one_gives_one_finding() {
    let project = Project::committed(&[
        (".iglint.yaml", "overrides:\n- paths: [t.yaml]\n  environments: {prod: {values: values/prod.yaml}}\n"),
        ("t.yaml", &group("a", "  favouriteColour: red\n  maxPrice: {{ .price }}\n")),
        ("values/prod.yaml", "price: \"0.30\"\n"),
    ]);
    let help = "add quotes in the template: `maxPrice: \"{{ .price }}\"`";
    assert!(project.findings(&["values/prod.yaml"]).iter().any(|finding| finding["help"] == help));
    project.write("values/prod.yaml", "price: 1\n b: 2\n");
    assert_eq!(project.check(&[]), ["error kops/template-error values/prod.yaml:2"]);
}
