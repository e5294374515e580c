//! Which Terraform files are read, and where their values come from.

use serde_json::{Value, json};

use crate::support::{Project, Run};

const REPLACED: [&str; 1] = ["replace aws_eks_node_group.web"];
const NOTHING: [&str; 0] = [];

/// A healthy group, whose instance type is the expression on line 6.
fn group(instance_type: &str) -> String {
    format!(
        r#"resource "aws_eks_node_group" "web" {{
  cluster_name           = "demo"
  node_group_name_prefix = "web-"
  node_role_arn          = "arn:aws:iam::123456789012:role/node"
  subnet_ids             = ["subnet-1", "subnet-2"]
  instance_types         = [{instance_type}]
  scaling_config {{
    min_size     = 1
    desired_size = 2
    max_size     = 4
  }}
  lifecycle {{
    create_before_destroy = true
  }}
}}
"#
    )
}

fn literal_group() -> String {
    group("\"m5.large\"")
}

fn variable_group() -> String {
    group("var.type") + "variable \"type\" {\n  default = \"m5.xlarge\"\n}\n"
}

/// The edit from a literal `m5.large` to `var.type`.
fn edited_to_variable() -> Project {
    let project = Project::committed(&[("main.tf", &literal_group())]);
    project.write("main.tf", variable_group());
    project
}

#[track_caller]
fn assert_becomes(project: &Project, args: &[&str], expected: &str) {
    let mut command = project.iglint();
    command.args(["diff", "--format", "json"]).args(args).env("TF_VAR_type", "c5.large");
    let report = Run::from(command.output().unwrap()).json();
    assert!(report["groups"][0]["causes"][0]["after"].to_string().contains(expected), "{report:#}");
}

fn unchecked(project: &Project, args: &[&str]) -> String {
    let report: Value = project.json("check", args);
    assert_eq!(report["findings"], json!([]));
    report["unchecked"].to_string()
}

#[test]
fn each_source_of_a_variable_beats_those_before_it() {
    let project = edited_to_variable();
    assert!(project.run(&["diff"]).stdout.contains("m5.xlarge"));
    assert_becomes(&project, &[], "c5.large");
    let layers = [
        ("terraform.tfvars", "type = \"c5.xlarge\"", "c5.xlarge"),
        ("terraform.tfvars.json", r#"{"type": "c5.2xlarge"}"#, "c5.2xlarge"),
        ("a.auto.tfvars.json", r#"{"type": "c5.4xlarge"}"#, "c5.4xlarge"),
        ("b.auto.tfvars", "type = \"c5.9xlarge\"", "c5.9xlarge"),
        (".iglint.yaml", "var-file: other.tfvars", "r5.large"),
        (".iglint.yaml", "var: {type: r5.xlarge}\nvar-file: other.tfvars", "r5.xlarge"),
        (".iglint.yaml", "var: {type: r5.xlarge}\noverrides: [{paths: '*.tf', var: {type: r5.2xlarge}}]", "r5.2xlarge"),
    ];
    for (file, text, expected) in layers {
        if text.contains("other.tfvars") {
            project.write("other.tfvars", "type = \"r5.large\"");
        }
        project.write(file, text);
        assert_becomes(&project, &[], expected);
    }
    assert_becomes(&project, &["--var", "type=t3.large", "--var-file", "other.tfvars"], "r5.large");
    assert_becomes(&project, &["--var-file", "other.tfvars", "--var", "type=t3.large"], "t3.large");
}

#[test]
fn an_override_gives_one_root_its_variables() {
    let config = "var: {type: m5.large}\noverrides: [{paths: [prod/], var: {type: c5.large}}]";
    let old = literal_group();
    let project = Project::committed(&[("prod/main.tf", &old), ("test/main.tf", &old), (".iglint.yaml", config)]);
    ["prod/main.tf", "test/main.tf"].iter().for_each(|file| project.write(file, variable_group()));
    assert_eq!(project.effects(&["prod"]), REPLACED);
    assert_eq!(project.effects(&["test"]), NOTHING);
}

#[test]
fn a_bad_source_of_variables_is_refused() {
    let project = edited_to_variable();
    project.run(&["check", "--var", "type"]).assert_refused("NAME=VALUE");
    project.run(&["check", "--var-file", "absent.tfvars"]).assert_refused("does not exist");
    project.run(&["check", "--var-file", "."]).assert_refused("is a directory");
    project.write(".iglint.yaml", "var-file: absent.tfvars");
    project.run(&["check"]).assert_refused("there is no file");
}

#[test]
fn json_configuration_equals_native() {
    let project = Project::committed(&[("main.tf", &literal_group())]);
    let configuration = json!({
        "variable": {"type": {}},
        "resource": {"aws_eks_node_group": {"web": {
            "cluster_name": "demo",
            "node_group_name_prefix": "web-",
            "node_role_arn": "arn:aws:iam::123456789012:role/node",
            "subnet_ids": ["subnet-1", "subnet-2"],
            "instance_types": ["${var.type}"],
            "scaling_config": {"min_size": 1, "desired_size": 2, "max_size": 4},
            "lifecycle": {"create_before_destroy": true},
        }}},
    });
    project.remove("main.tf");
    project.write("main.tf.json", configuration.to_string());
    project.write("terraform.tfvars.json", r#"{"type": "m5.large"}"#);
    assert_eq!(project.effects(&[]), NOTHING);
    project.edit("terraform.tfvars.json", "m5", "m6i");
    assert_eq!(project.effects(&[]), REPLACED);
}

#[test]
fn an_override_file_is_merged_last() {
    let project = Project::committed(&[("main.tf", &literal_group())]);
    project.write("a_override.tf", "resource \"aws_eks_node_group\" \"web\" {\n  instance_types = [\"c5.large\"]\n}\n");
    assert_eq!(project.check(&[]), ["error terraform/group-replaced a_override.tf:2"]);
}

#[test]
fn ignored_values_belong_to_both_revisions() {
    let values = ("terraform.tfvars", "type = \"c5.large\"");
    let project = Project::committed(&[("main.tf", &variable_group()), (".gitignore", "*.tfvars"), values]);
    assert_eq!(project.effects(&[]), NOTHING);
    project.edit("main.tf", "var.type", "\"c5.large\"");
    assert_eq!(project.effects(&[]), NOTHING);
}

#[test]
fn plain_check_sees_an_uncommitted_edit() {
    let project = Project::committed(&[("main.tf", &literal_group())]);
    assert_eq!(project.check(&["."]), NOTHING);
    project.edit("main.tf", "m5", "m6i");
    assert_eq!(project.check(&["."]), ["error terraform/group-replaced main.tf:6"]);
}

#[test]
fn one_named_file_sees_its_whole_module() {
    let locals = "locals {\n  type = \"m5.large\"\n}\n";
    let project = Project::committed(&[("main.tf", &group("local.type")), ("locals.tf", locals)]);
    project.edit("locals.tf", "m5", "m6i");
    assert_eq!(project.check(&["locals.tf"]), ["error terraform/group-replaced locals.tf:2"]);
    assert_eq!(project.effects(&["main.tf"]), REPLACED);
}

#[test]
fn a_deleted_module_loses_its_groups() {
    let call = "module \"nodes\" {\n  source = \"./nodes\"\n}\n";
    let group = literal_group();
    let project = Project::committed(&[("a/main.tf", call), ("a/nodes/main.tf", &group), ("b/main.tf", &group)]);
    project.remove("a/nodes");
    project.write("a/main.tf", "");
    project.remove("b");
    assert_eq!(project.effects(&[]), ["destroy aws_eks_node_group.web", "destroy module.nodes.aws_eks_node_group.web"]);
}

#[test]
fn a_remote_wrapper_is_unchecked() {
    let call = "module \"cluster\" {\n  source = \"example/platform/aws\"\n  node_groups = { web = {} }\n}\n";
    assert!(unchecked(&Project::with(&[("main.tf", call)]), &[]).contains("module.cluster"));
}

#[test]
fn an_unresolved_for_each_is_unchecked_until_its_variable_is_set() {
    let text = group("each.value").replacen('\n', "\n  for_each = var.groups\n", 1);
    let project = Project::with(&[("main.tf", &(text + "variable \"groups\" {\n  type = map(string)\n}\n"))]);
    assert!(unchecked(&project, &[]).contains("var.groups"));
    assert_eq!(unchecked(&project, &["--var", r#"groups={a = "m5.large"}"#]), "[]");
}

#[test]
fn a_broken_module_is_reported_only_if_it_concerns_node_groups() {
    let project = Project::with(&[("dns/main.tf", "resource \"aws_route53_zone\" \"main\" {\n  name = = \n")]);
    assert_eq!(unchecked(&project, &[]), "[]");
    project.write("dns/nodes.tf", literal_group());
    assert_eq!(project.check(&[]), ["error terraform/syntax dns/main.tf:2"]);
}

#[test]
fn a_module_that_includes_itself_is_read_once() {
    let text = literal_group() + "module \"again\" {\n  source = \"./\"\n}\n";
    let project = Project::committed(&[("main.tf", &text)]);
    project.edit("main.tf", "m5", "m6i");
    assert_eq!(project.effects(&[]), REPLACED);
}

#[test]
fn file_reads_nothing_outside_the_repository() {
    let project = Project::committed(&[("main.tf", &literal_group())]);
    project.write("inside.txt", "m5.large");
    project.write("../outside.txt", "m5.large");
    let effects_of = |name: &str| {
        project.write("main.tf", group(&format!("file(\"{name}\")")));
        project.effects(&[])
    };
    assert_eq!(effects_of("inside.txt"), NOTHING);
    assert_eq!(effects_of("../outside.txt"), ["unknown aws_eks_node_group.web"]);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../outside.txt", project.path().join("link.txt")).unwrap();
        assert_eq!(effects_of("link.txt"), ["unknown aws_eks_node_group.web"]);
    }
}

#[test]
fn a_byte_order_mark_and_windows_line_ends_change_nothing() {
    let project = Project::committed(&[("main.tf", &literal_group())]);
    project.write("main.tf", format!("\u{feff}{}", literal_group().replace('\n', "\r\n")));
    assert_eq!(project.check(&[]), NOTHING);
    project.edit("main.tf", "m5", "m6i");
    assert_eq!(project.check(&[]), ["error terraform/group-replaced main.tf:6"]);
}

#[test]
fn an_ignore_comment_silences_its_attribute() {
    for marker in ["#", "//"] {
        let project = Project::committed(&[("main.tf", &literal_group())]);
        let commented = format!("  {marker} iglint: ignore[terraform/group-replaced] planned\n  instance_types");
        project.edit("main.tf", "  instance_types", &commented);
        project.edit("main.tf", "m5", "m6i");
        assert_eq!(project.check(&[]), NOTHING);
    }
}

#[test]
fn an_accept_comment_counts_only_in_the_edit_that_adds_it() {
    let project = Project::committed(&[("main.tf", &literal_group())]);
    project.write("main.tf", format!("# iglint: accept[aws_eks_node_group.web] drained\n{}", group("\"m6i.large\"")));
    assert_eq!(project.check(&[]), NOTHING);
    project.commit();
    project.edit("main.tf", "m6i", "m7i");
    assert_eq!(project.check(&[]), ["error terraform/group-replaced main.tf:7"]);
}

#[test]
fn a_root_is_reported_on_with_its_modules_outside_the_path() {
    let call = "module \"nodes\" {\n  source = \"../nodes\"\n}\n";
    let project =
        Project::committed(&[("prod/main.tf", call), ("nodes/main.tf", &crate::samples::node_group("\"m5.large\""))]);
    project.edit("nodes/main.tf", "m5.large", "m6i.large");
    assert_eq!(project.effects(&[]).len(), 1);
    assert_eq!(project.effects(&["prod"]), project.effects(&[]));
}
