//! Each Terragrunt unit is an environment of its module.

use crate::support::Project;

const MODULE: &str = r#"variable "types" { default = ["t3.large"] }
variable "subnets" { default = ["subnet-1"] }
resource "aws_eks_node_group" "web" {
  cluster_name   = "shop"
  instance_types = var.types
  subnet_ids     = var.subnets
}
"#;
const ROOT: &str = "inputs = {\n  types = [\"m6i.large\"]\n}\n";
const UNIT: &str = "live/prod/terragrunt.hcl";
const SOURCE: &str = "terraform {\n  source = \"../../modules//nodes\"\n}\n";

fn project(unit: &str, others: &[(&str, &str)]) -> Project {
    Project::committed(&[&[("modules/nodes/main.tf", MODULE), ("live/root.hcl", ROOT), (UNIT, unit)], others].concat())
}

#[test]
fn an_included_input_reaches_a_unit_by_the_merge_strategy() {
    for (strategy, own, is_reached) in [
        ("shallow", "", true),
        ("shallow", "types = [\"c6i.large\"]", false),
        ("deep", "types = [\"c6i.large\"]", true),
        ("no_merge", "", false),
    ] {
        let include = format!("path = find_in_parent_folders(\"root.hcl\")\nmerge_strategy = \"{strategy}\"");
        let project = project(&format!("include \"root\" {{\n{include}\n}}\n{SOURCE}inputs = {{ {own} }}\n"), &[]);
        project.edit("live/root.hcl", "m6i", "m7i");
        for paths in [&[][..], &["live/root.hcl"], &[UNIT], &["modules"]] {
            let expected = Vec::from_iter(is_reached.then_some("replace live/prod"));
            assert_eq!(project.effects_by_environment(paths), expected, "{strategy} {own} {paths:?}");
        }
    }
}

#[test]
fn values_arrive_by_every_road() {
    let arguments = "extra_arguments \"a\" {\ncommands = [\"apply\"]\narguments = [\"-var-file=../a.tfvars\"]\n}\n}";
    let generate =
        "generate \"v\" {\npath = \"v.tf\"\ncontents = <<EOF\nvariable \"types\" { default = [\"m6i.large\"] }\nEOF\n}";
    for (unit, edited) in [
        (format!("{SOURCE}inputs = read_terragrunt_config(\"../root.hcl\").inputs"), "live/root.hcl"),
        (format!("{SOURCE}inputs = jsondecode(read_tfvars_file(\"../a.tfvars\"))"), "live/a.tfvars"),
        (SOURCE.replace('}', arguments), "live/a.tfvars"),
        (format!("{SOURCE}{generate}\n"), UNIT),
        (format!("{SOURCE}inputs = merge(yamldecode(run_cmd(\"x\")), {{ types = [\"m6i.large\"] }})"), UNIT),
    ] {
        let project = project(&unit, &[("live/a.tfvars", "types = [\"m6i.large\"]\n")]);
        project.edit(edited, "m6i", "m7i");
        assert_eq!(project.effects_by_environment(&[]), ["replace live/prod"], "{unit}");
    }
}

#[test]
fn a_dependency_gives_its_real_outputs_and_not_its_mocks() {
    let unit = format!(
        "{SOURCE}dependency \"net\" {{\nconfig_path = \"../net\"\nmock_outputs = {{ ids = [\"mock\"] }}\n}}\n\
         inputs = {{ subnets = dependency.net.outputs.ids }}\n"
    );
    let network = "variable \"cidr\" {}\nresource \"aws_subnet\" \"a\" {\ncount = length(var.cidr)\n}\n\
                   output \"ids\" { value = aws_subnet.a[*].id }\n";
    let project =
        project(&unit, &[("live/net/main.tf", network), ("live/net/terragrunt.hcl", "inputs = { cidr = [1] }\n")]);
    project.edit(UNIT, "[\"mock\"]", "[\"other\"]");
    assert_eq!(project.effects_by_environment(&[]), [""; 0]);
    project.edit("live/net/terragrunt.hcl", "[1]", "[1, 2]");
    assert_eq!(project.effects_by_environment(&[]), ["replace live/prod"]);
}

#[test]
fn remote_sources_are_modelled_or_unknown() {
    for (source, effect) in [
        ("tfr:///terraform-aws-modules/eks/aws?version=20.37.2", "replace"),
        ("github.com/terraform-aws-modules/terraform-aws-eks?ref=v20.37.2", "replace"),
        ("git::https://example.com/platform/modules.git//cluster?ref=v1", "unknown"),
    ] {
        let inputs = "cluster_name = \"a\"\nunused = 1\neks_managed_node_groups = { web = { instance_types = [\"m6i.large\"] } }";
        let project = project(&format!("terraform {{\nsource = \"{source}\"\n}}\ninputs = {{\n{inputs}\n}}\n"), &[]);
        project.edit(UNIT, "m6i", "m7i");
        assert_eq!(project.effects_by_environment(&[]), [format!("{effect} live/prod")], "{source}");
        let report = project.json("diff", &[]).to_string();
        assert!(!report.contains("aws-eks."), "{report}");
        assert!(report.contains("terragrunt --working-dir=live/prod apply"), "{report}");
    }
}

#[test]
fn an_edit_that_cannot_be_followed_is_unknown() {
    for (unit, edited, from, to) in [
        (format!("{SOURCE}inputs = yamldecode(sops_decrypt_file(\"s.yaml\"))"), "live/prod/s.yaml", "1", "2"),
        (format!("{SOURCE}inputs = {{}}"), UNIT, "{}", "{"),
        (format!("{SOURCE}include {{\npath = \"../root.hcl\"\n}}"), UNIT, "root", "lost"),
    ] {
        let project = project(&unit, &[("live/prod/s.yaml", "a: 1\n")]);
        project.edit(edited, from, to);
        assert_eq!(project.effects_by_environment(&[]), ["unknown live/prod"], "{unit}");
    }
}

#[test]
fn files_and_units_that_refer_to_themselves_end() {
    let unit = format!(
        "{SOURCE}locals {{\na = read_terragrunt_config(\"terragrunt.hcl\")\n}}\ndependency \"me\" {{\nconfig_path = \".\"\n}}\n\
         inputs = {{ subnets = [local.a.inputs.subnets, dependency.me.outputs.a], types = [\"m6i.large\"] }}\n"
    );
    let project = project(&unit, &[]);
    project.edit(UNIT, "m6i", "m7i");
    assert_eq!(project.effects_by_environment(&[]), ["replace live/prod"]);
}

#[test]
fn generated_variables_beat_the_inputs() {
    let generated = "generate \"v\" {\n  path = \"v.auto.tfvars\"\n  contents = <<E\ntypes = [\"c5.large\"]\nE\n}\n";
    let project = project(&[SOURCE, ROOT, generated].concat(), &[]);
    project.edit(UNIT, "m6i", "m7i");
    assert_eq!(project.effects_by_environment(&[]), [""; 0]);
    project.edit(UNIT, "c5.", "c6i.");
    assert_eq!(project.effects_by_environment(&[]), ["replace live/prod"]);
}

#[test]
fn an_edit_to_a_stack_is_named() {
    let stack = ("live/terragrunt.stack.hcl", "unit \"a\" {\n  values = { size = 1 }\n}\n");
    let project = project(SOURCE, &[stack]);
    project.edit(stack.0, "1", "2");
    assert_eq!(project.check(&[]), ["advice iglint/edit-not-checked live/terragrunt.stack.hcl:2"]);
}

/// What `check` lists as unchecked, each as `file: reason`.
fn unchecked(project: &Project, path: &str) -> Vec<String> {
    let report = project.json("check", &[path]);
    let items = report["unchecked"].as_array().unwrap().iter();
    items.map(|item| ["file", "reason"].map(|key| item[key].as_str().unwrap()).join(": ")).collect()
}

fn repeated(count: usize, text: &str) -> String {
    (0..count).map(|index| text.replace('#', &index.to_string())).collect()
}

#[test]
fn a_unit_past_a_limit_is_named() {
    let arguments = "extra_arguments \"a\" {\ncommands = [\"apply\"]\narguments = range(1001)\n}\n}";
    let generate = "generate \"#\" {\npath = \"a\"\ncontents = indent(600000, \"\\n\")\n}\n";
    let reads = "inputs = { types = [for n in range(200) : read_terragrunt_config(\"../${n}.hcl\")] }";
    let remote = "terraform {\nsource = \"tfr:///terraform-aws-modules/eks/aws?version=20.37.2\"\n}\n";
    let swollen = "inputs = { a = [for n in range(99) : local.a] }\nlocals {\na = indent(600000, \"\\n\")\n}\n";
    let project = Project::with(&[("modules/nodes/main.tf", MODULE), ("live/root.hcl", ROOT)]);
    (0..200).for_each(|index| project.write(&format!("live/{index}.hcl"), ""));
    for (unit, limit) in [
        (SOURCE.to_owned() + &repeated(33, "include \"#\" {\npath = \"../root.hcl\"\n}\n"), "`include` blocks"),
        (SOURCE.to_owned() + reads, "files of configuration"),
        (SOURCE.to_owned() + &repeated(2, generate), "the text that `generate` writes"),
        (SOURCE.replace('}', arguments), "`extra_arguments`"),
        (remote.to_owned() + swollen, "the size of a value"),
    ] {
        project.write(UNIT, unit);
        let expected = format!("{UNIT}: its module is not checked: it is past the limit on {limit}");
        assert!(unchecked(&project, UNIT).contains(&expected), "{limit}: {:?}", unchecked(&project, UNIT));
    }
}

#[test]
fn a_chain_of_dependencies_is_limited() {
    let link = |next: usize| {
        format!(
            "dependency \"d\" {{\nconfig_path = \"../{next}\"\n}}\ninputs = {{ subnets = dependency.d.outputs.a }}\n"
        )
    };
    let project = Project::with(&[("modules/nodes/main.tf", MODULE)]);
    (1..=33).for_each(|index| project.write(&format!("live/{index}/terragrunt.hcl"), link(index + 1)));
    project.write(UNIT, SOURCE.to_owned() + &link(2));
    assert_eq!(unchecked(&project, "."), [""; 0]);
    project.write(UNIT, SOURCE.to_owned() + &link(1));
    let reason = "its module is not checked: it is past the limit on the length of a chain of dependencies";
    assert!(unchecked(&project, ".").contains(&format!("{UNIT}: {reason}")));
}

#[test]
fn an_included_file_may_include_no_other() {
    let unit = format!("{SOURCE}include {{\npath = \"../a.hcl\"\n}}\n");
    let project = project(&unit, &[("live/a.hcl", "include {\npath = \"root.hcl\"\n}\n")]);
    let found = unchecked(&project, ".");
    assert!(found.iter().any(|it| it.starts_with("live/a.hcl: ") && it.contains("only one level")), "{found:?}");
}

#[cfg(unix)]
#[test]
fn nothing_outside_the_repository_is_read_or_taken_as_missing() {
    let outside = Project::with(&[("a.hcl", ROOT), ("a.tfvars", "types = [\"m6i.large\"]\n"), ("a.txt", "m6i.large")]);
    let project = project(SOURCE, &[]);
    let absolute = outside.path().display().to_string();
    project.link("live/out", &absolute);
    let machines = || project.json("list", &[])["groups"][0]["machine_types"].to_string();
    assert!(machines().contains("t3.large"));
    let arguments = "extra_arguments \"a\" {\ncommands = [\"apply\"]\noptional_var_files = [\"@/a.tfvars\"]\n}\n}";
    for unit in [
        format!("{SOURCE}include {{\npath = \"@/a.hcl\"\n}}\n"),
        format!("{SOURCE}inputs = read_terragrunt_config(\"@/a.hcl\", {{ inputs = {{}} }}).inputs"),
        format!("{SOURCE}inputs = jsondecode(read_tfvars_file(\"@/a.tfvars\"))"),
        format!("{SOURCE}inputs = {{ types = [file(\"@/a.txt\")] }}"),
        SOURCE.replace('}', arguments),
    ] {
        for way in [&absolute, "../out", &format!("{}{absolute}", "../".repeat(20))] {
            project.write(UNIT, unit.replace('@', way));
            assert_eq!(machines(), "null", "{unit} {way}");
        }
    }
    project.remove(UNIT);
    project.link(UNIT, &format!("{absolute}/a.hcl"));
    let expected = format!("{UNIT}: its module is not checked: it is a link out of the repository");
    assert!(unchecked(&project, ".").contains(&expected), "{:?}", unchecked(&project, "."));
}

#[test]
fn a_unit_that_does_not_parse_is_reported_if_its_module_has_groups() {
    let project =
        Project::with(&[("modules/nodes/main.tf", MODULE), (UNIT, &format!("# a\n{SOURCE}").replace('\n', "\r"))]);
    assert_eq!(project.check(&[]), [format!("error terraform/syntax {UNIT}:1")]);
    assert!(project.run(&["check"]).stdout.contains("carriage return"));
    project.edit(UNIT, "nodes", "network");
    assert_eq!(project.check(&[]), [""; 0]);
}

#[test]
fn a_unit_whose_source_lacks_its_closing_quote_is_reported() {
    let unit = "terraform {\n  source = \"../nodes\n}\n";
    let project = Project::with(&[("nodes/main.tf", MODULE), ("live/terragrunt.hcl", unit)]);
    let output = project.run(&["check", "--format=concise"]).stdout;
    assert!(output.contains("live/terragrunt.hcl:") && output.contains("Terragrunt cannot read this file"), "{output}");
}
