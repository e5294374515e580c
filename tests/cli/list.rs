//! `iglint list`, and capacity in `iglint diff` and in the job summary.

use serde_json::{Value, json};

use crate::samples::{NODES, cluster, group, node_group, repository, resize};
use crate::support::Project;

fn printed(project: &Project, args: &[&str]) -> String {
    let run = project.run(args);
    assert_eq!(run.code, Some(0), "{run:#?}");
    run.stdout
}

fn named(project: &Project, command: &str, name: &str) -> Value {
    let document = project.json(command, &[]);
    document["groups"].as_array().unwrap().iter().find(|group| group["name"] == name).unwrap().clone()
}

#[track_caller]
fn assert_says(text: &str, words: &str) {
    assert!(text.contains(words), "expected {words:?} in:\n{text}");
}

#[test]
fn json_has_each_group_with_whole_numbers_as_integers() {
    let group = named(&repository(), "list", "nodes");
    assert_eq!((&group["file"], &group["line"], &group["environment"]), (&json!(NODES), &json!(4), &Value::Null));
    assert_eq!(group["machine_types"], json!(["m6i.large"]));
    assert_eq!(group["vcpus"], json!({"min": 2, "max": 4}));
    assert_eq!(group["memory_gib"], json!({"min": 8, "max": 16}));
}

#[test]
fn the_base_is_not_read() {
    let project = repository();
    project.remove("groups/spot.yaml");
    assert_says(&printed(&project, &["list", "--base", "no-such-branch"]), "2 node groups in 1 cluster");
}

#[test]
fn a_total_says_when_it_leaves_out_an_unknown() {
    let project = repository();
    assert!(!printed(&project, &["list"]).contains("leave out"));
    project.edit(NODES, "m6i.large", "m99i.large");
    assert_eq!(named(&project, "list", "nodes")["vcpus"], json!({"min": null, "max": null}));
    for format in ["pretty", "markdown"] {
        let text = printed(&project, &["list", "--format", format]);
        assert_says(&text, "The totals leave out what is not known or has no limit (?) in 1 group");
        assert_says(&text, "Costs are estimates");
    }
}

#[test]
fn long_names_fit_the_width() {
    let name = "long-".repeat(15);
    let project = Project::with(&[("cluster.yaml", &cluster()), (&format!("{name}/{name}.yaml"), &group(&name, ""))]);
    let text = printed(&project, &["list"]);
    assert!(text.contains("long-") && text.lines().all(|line| line.chars().count() <= 120), "{text}");
}

#[test]
fn it_ends_with_a_file_that_cannot_be_read() {
    let project = repository();
    project.edit(NODES, "[private-a]", "[private-a");
    assert_says(printed(&project, &["list"]).split_once("\nunchecked: ").unwrap().1, NODES);
    assert_eq!(project.json("list", &[])["unchecked"][0]["file"], NODES);
    assert_says(&project.run(&["list", "--format", "csv"]).stderr, NODES);
}

#[test]
fn a_name_stays_text() {
    let project = Project::with(&[("nodes.yaml", &group(r#""=A1;@b|<i>\e""#, ""))]);
    assert_says(&printed(&project, &["list", "--format", "csv"]), ",'=A1;'@b|<i>␛,");
    assert_says(&printed(&project, &["list", "--format", "markdown"]), r"b\|&lt;i&gt;␛");
    assert_says(&printed(&project, &["list"]), "=A1;@b|<i>␛");
}

#[test]
fn a_rendered_group_points_at_its_template() {
    let template = format!("{{{{ range .pools }}}}\n---\n{}{{{{ end }}}}\n", group("{{ . }}", ""));
    let project = Project::with(&[("groups.yaml", &template), ("values.yaml", "pools: [a, b]\n")]);
    let document = project.json("list", &["--values", "values.yaml"]);
    let last = &document["groups"][1];
    assert_eq!((&last["name"], &last["file"], &last["line"]), (&json!("b"), &json!("groups.yaml"), &json!(6)));
}

#[test]
fn a_sensitive_variable_is_not_printed() {
    let source = node_group("var.size") + "variable \"size\" {\n  sensitive = true\n  default = \"hunter1\"\n}\n";
    let project = Project::with(&[("main.tf", &source)]);
    let assert_hidden = |flags: &[&str]| {
        let text = printed(&project, &[&["list", "--format", "json"], flags].concat());
        assert!(text.contains("aws_eks_node_group.web") && !text.contains("hunter"), "{text}");
    };
    assert_hidden(&[]);
    assert_hidden(&["--var", "size=hunter2"]);
    project.write("terraform.tfvars", "size = \"hunter3\"\n");
    assert_hidden(&[]);
}

#[test]
fn diff_gives_capacity_before_and_after() {
    let project = repository();
    resize(&project, NODES);
    project.remove("groups/spot.yaml");
    let capacity = &named(&project, "diff", "nodes")["capacity"];
    assert_eq!((&capacity["before"]["vcpus"]["max"], &capacity["after"]["vcpus"]["max"]), (&json!(4), &json!(8)));
    assert_eq!(named(&project, "diff", "spot")["capacity"]["after"], Value::Null);
    assert_says(&printed(&project, &["diff"]), "the cluster in total: -2 nodes at maximum size");
}

#[test]
fn an_edit_of_the_size_alone_shows_in_diff_and_in_the_job_summary() {
    let project = repository();
    project.edit(NODES, "minSize: 1", "minSize: 2");
    assert_says(&printed(&project, &["diff"]), "nodes: +1 node, +2 vCPU, +8 GiB, about +$70 a month at minimum size");
    project.edit(NODES, "maxSize: 2", "maxSize: 34");
    assert_says(&printed(&project, &["diff"]), "+64 vCPU, +256 GiB, about +$2,200 a month at maximum size");
    printed(&project, &["check", "--fail-on=never", "--report=markdown=summary.md"]);
    assert_says(&std::fs::read_to_string(project.path().join("summary.md")).unwrap(), "+64 vCPU, +256 GiB");
}

#[test]
fn the_cost_of_spot_is_an_upper_bound() {
    let project = repository();
    project.write("groups/cheap.yaml", group("cheap", "  maxPrice: \"0.09\"\n"));
    assert_says(&printed(&project, &["diff"]), "an upper bound");
    assert_says(&printed(&project, &["list"]), "an upper bound");
}

#[test]
fn a_long_address_is_shown_whole() {
    let name = format!("{}_blue", "workers".repeat(12));
    let project = Project::with(&[("main.tf", &format!("resource \"aws_eks_node_group\" \"{name}\" {{}}\n"))]);
    let table = project.run(&["list"]).stdout;
    assert!(table.contains("blue") && !table.contains('…'), "{table}");
}
