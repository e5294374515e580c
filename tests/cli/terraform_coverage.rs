//! Which roots and files are read, and what is said of the groups that are not evaluated.

use crate::samples::eks_module;
use crate::support::Project;
use crate::terraform_effects::project;

pub fn group(label: &str, body: &str) -> String {
    format!("resource \"aws_eks_node_group\" \"{label}\" {{\n  cluster_name = \"shop\"\n  {body}\n}}\n")
}

pub fn eks(inputs: &str) -> String {
    eks_module("eks", "20.37.2", inputs)
}

/// The group `web`, and a launch template for it that holds `body`.
pub fn with_template(body: &str) -> String {
    let block = "launch_template {\nid = aws_launch_template.t.id\nversion = aws_launch_template.t.latest_version\n}";
    format!("resource \"aws_launch_template\" \"t\" {{\n{body}\n}}\n{}", group("web", block))
}

fn web() -> String {
    group("web", r#"instance_types = ["m5.large"]"#)
}

fn backend(key: &str) -> String {
    format!("terraform {{\n  backend \"s3\" {{\n    bucket = \"state\"\n    key = \"{key}\"\n  }}\n}}\n")
}

fn unchecked(project: &Project, flags: &[&str]) -> String {
    let report = project.json("check", flags);
    report["unchecked"].as_array().unwrap().iter().map(|item| item["reason"].as_str().unwrap()).collect()
}

fn is_noticed(text: &str) -> bool {
    project(text).check(&["after", "--base", "before"]).iter().any(|found| found.contains("iglint/edit-not-checked"))
}

const FLAG: &str = "variable \"on\" {\n  default = false\n}\n";
const POOLS: &str = "variable \"pools\" {\n  default = {}\n}\n";
const EDITED_TYPE: &str = r#"instance_types = ["«m5|m6i».large"]"#;

#[test]
fn a_group_that_a_default_keeps_off_is_listed_until_it_is_turned_on() {
    let project = Project::with(&[("main.tf", &format!("{FLAG}{}", group("arm", "count = var.on ? 1 : 0")))]);
    assert!(unchecked(&project, &[]).starts_with("aws_eks_node_group.arm makes no group with the default of var.on"));
    assert_eq!(unchecked(&project, &["--var", "on=true"]), "");
    assert_eq!(unchecked(&project, &["--var", "on=false"]), "");
}

#[test]
fn a_group_that_no_caller_turns_on_is_listed() {
    let module = format!("{FLAG}{}", group("arm", "count = var.on ? 1 : 0"));
    let project = Project::with(&[("m/main.tf", &module), ("a/main.tf", "module \"m\" {\n  source = \"../m\"\n}\n")]);
    assert!(unchecked(&project, &[]).contains("with the inputs that its module is given"));
    project.write("b/main.tf", "module \"m\" {\n  source = \"../m\"\n  on = true\n}\n");
    assert_eq!(unchecked(&project, &[]), "");
}

#[test]
fn an_edit_to_a_group_that_a_default_keeps_off_has_its_effect_if_the_group_exists() {
    let template = "resource \"aws_launch_template\" \"t\" {\ncount = var.on ? 1 : 0\nimage_id = \"ami-«1|2»\"\n}\n";
    let launched = "count = var.on ? 1 : 0\nlaunch_template {\nversion = aws_launch_template.t[0].latest_version\n}";
    let merged = format!("merge({{ a = {{}} }}, var.on ? {{ b = {{ {EDITED_TYPE} }} }} : {{}}, var.pools)");
    for text in [
        group("arm", &format!("count = var.on ? 1 : 0\n{EDITED_TYPE}")),
        group("all", &format!("for_each = var.pools\n{EDITED_TYPE}")),
        group("arm", launched) + template,
        eks(&format!("eks_managed_node_groups = {merged}")),
        eks(&format!("create = var.on\neks_managed_node_groups = {{ a = {{ {EDITED_TYPE} }} }}")),
        group("arm", &format!("for_each = toset(var.on ? [\"a\"] : [])\n{EDITED_TYPE}")),
        group("arm", "count = var.on ? 1 : 0\nami_type = var.ami")
            + "variable \"ami\" {\ndefault = \"AL2023_«x86|ARM»_64_STANDARD\"\n}\n",
    ] {
        let project = project(&format!("{FLAG}{POOLS}{text}"));
        let effects = project.effects(&["after", "--base", "before"]);
        assert!(
            matches!(&effects[..], [one] if one.starts_with("replace") || one.starts_with("roll")),
            "{text}: {effects:?}"
        );
        assert!(project.run(&["diff", "after", "--base", "before"]).stdout.contains("if the group exists"), "{text}");
    }
    let defaults =
        format!("eks_managed_node_groups = var.pools\neks_managed_node_group_defaults = {{ {EDITED_TYPE} }}");
    assert!(is_noticed(&format!("{POOLS}{}", eks(&defaults))));
}

#[test]
fn the_rules_judge_such_a_group_but_not_by_the_defaults() {
    let check = |max: &str| {
        let body = format!("count = var.on ? 1 : 0\nscaling_config {{\nmin_size = 2\nmax_size = {max}\n}}");
        let text = format!("{}{FLAG}variable \"max\" {{\ndefault = 0\n}}\n", group("arm", &body));
        Project::with(&[("main.tf", &text)]).check(&[])
    };
    assert_eq!(check("1"), ["warning terraform/size-order main.tf:5"]);
    assert!(check("var.max").is_empty());
}

#[test]
fn a_group_that_an_environment_turns_on_is_judged_there_alone() {
    let text = format!("{FLAG}{POOLS}{}", group("arm", "count = var.on ? 1 : 0\ninstance_types = [\"m5.large\"]"));
    let project = Project::committed(&[
        ("main.tf", &text),
        ("dev.tfvars", "pools = {}"),
        ("prod.tfvars", "pools = {}\non = true"),
    ]);
    project.edit("main.tf", "m5", "m6i");
    assert_eq!(project.effects(&[]).len(), 1);
    assert_eq!(project.check(&[]), ["error terraform/group-replaced main.tf:10"]);
}

#[test]
fn unknown_values_do_not_swell_past_the_limit() {
    let doubling: String =
        (0..40).map(|n| format!("s{} = [max(local.s{n}...), min(local.s{n}...)]\n", n + 1)).collect();
    let text = format!("locals {{\ns0 = [var.a, «1|2»]\n{doubling}}}\n{}", group("web", "disk_size = local.s40[0]"));
    assert_eq!(project(&text).effects(&["after", "--base", "before"]), ["unknown aws_eks_node_group.web"]);
}

#[test]
fn an_edit_inside_a_module_whose_call_has_no_instance_is_noticed() {
    for (count, found) in
        [("var.on ? 1 : 0", "warning terraform/group-replaced"), ("0", "advice iglint/edit-not-checked")]
    {
        let call = format!("{FLAG}module \"m\" {{\n  source = \"./m\"\n  count = {count}\n}}\n");
        let project = Project::committed(&[("main.tf", &call), ("m/main.tf", &web())]);
        assert!(project.check(&[]).is_empty() && !unchecked(&project, &[]).is_empty());
        project.edit("m/main.tf", "m5", "m6i");
        assert_eq!(project.check(&[]), [format!("{found} m/main.tf:3")]);
    }
}

#[test]
fn an_edit_beside_such_a_group_is_not_noticed() {
    let off = group("arm", "count = var.on ? 1 : 0");
    for text in [
        off.clone() + &group("web", EDITED_TYPE),
        off + "resource \"aws_s3_bucket\" \"b\" {\nbucket = \"«a|b»\"\n}\n",
        group("web", &format!("count = var.on ? 0 : 1\n{EDITED_TYPE}")),
        group("arm", "count = «|!»var.on ? 1 : 0"),
    ] {
        assert!(!is_noticed(&format!("{FLAG}{text}")), "{text}");
    }
}

#[test]
fn an_edit_that_reaches_groups_which_cannot_be_listed_is_noticed() {
    let remote = "module \"p\" {\nsource = \"acme/platform/aws\"\nnodegroups = local.groups\n}\n";
    assert!(is_noticed(&format!("{remote}locals {{\ngroups = {{ a = \"«x|y»\" }}\n}}\n")));
    assert!(!is_noticed(&format!("{remote}locals {{\ngroups = {{}}\nother = \"«x|y»\"\n}}\n")));
    assert!(is_noticed(&group("all", &format!("for_each = data.a.b.«c|d»\n{EDITED_TYPE}"))));
    assert!(is_noticed(&format!("«{{|»\n{}", web())));
    let defaults = |kind: &str| {
        eks(&format!("eks_managed_node_groups = data.a.b.c\n{kind}_managed_node_group_defaults = {{ {EDITED_TYPE} }}"))
    };
    assert!(is_noticed(&defaults("eks")) && !is_noticed(&defaults("self")));
}

#[test]
fn an_edit_to_encrypted_values_is_noticed() {
    let project = Project::committed(&[("main.tf", &web()), ("terraform.tfvars", "\0one")]);
    assert!(project.check(&[]).is_empty());
    project.write("terraform.tfvars", "\0two");
    assert_eq!(project.check(&[]), ["advice iglint/edit-not-checked terraform.tfvars:1"]);
}

#[test]
fn a_group_that_moves_to_or_from_a_remote_module_is_only_out_of_sight() {
    let (own, inside) = ("aws_eks_node_group.web", "module.p.aws_eks_node_group.this");
    let moved = |from, to| format!("moved {{\nfrom = {from}\nto = {to}\n}}\n");
    let remote = "module \"p\" {\nsource = \"acme/platform/aws\"\n}\n";
    for text in
        [format!("«{}|{remote}{}»", web(), moved(own, inside)), format!("«{remote}|{}{}»", web(), moved(inside, own))]
    {
        assert_eq!(project(&text).effects(&["after", "--base", "before"]), [format!("unknown {own}")]);
    }
}

#[test]
fn the_shards_of_a_cache_are_not_node_groups() {
    let cache = "module \"c\" {\nsource = \"acme/sessions/aws\"\nnum_node_groups = 3\nreplicas_per_node_group = 1\n}\n";
    assert_eq!(unchecked(&Project::with(&[("main.tf", cache)]), &[]), "");
}

#[test]
fn a_local_module_out_of_reach_is_listed() {
    let project = Project::with(&[("main.tf", "module \"m\" {\n  source = \"../pools\"\n}\n")]);
    assert!(unchecked(&project, &[]).contains("outside the working directory"));
}

#[test]
fn an_undeclared_variable_takes_the_value_that_is_given() {
    let project = Project::with(&[("main.tf", &group("web", "count = var.on ? 1 : 0"))]);
    assert!(unchecked(&project, &[]).contains("--var"));
    assert_eq!(unchecked(&project, &["--var", "on=true"]), "");
}

#[test]
fn a_root_that_moves_with_its_state_is_the_same_root() {
    for settings in [backend("prod"), String::new()] {
        let project = Project::committed(&[("infra/main.tf", &(web() + &settings))]);
        project.git(&["mv", "infra", "prod"]);
        assert!(project.effects(&[]).is_empty());
        project.edit("prod/main.tf", "m5", "m6i");
        assert_eq!(project.effects(&[]), ["replace aws_eks_node_group.web"]);
    }
}

#[test]
fn a_root_with_another_state_or_cluster_is_another_root() {
    for (settings, old, new) in [(backend("old"), "old", "new"), (String::new(), "shop", "mart")] {
        let project = Project::committed(&[("a/main.tf", &(web() + &settings))]);
        project.git(&["mv", "a", "b"]);
        project.edit("b/main.tf", old, new);
        let mut effects = project.effects(&[]);
        effects.sort();
        assert_eq!(effects, ["create aws_eks_node_group.web", "destroy aws_eks_node_group.web"]);
    }
}

#[test]
fn a_root_that_a_fixture_calls_is_still_a_root() {
    let fixture = "module \"m\" {\n  source = \"..\\\\..\"\n}\n";
    let project = Project::committed(&[("main.tf", &(web() + &backend("prod"))), ("test/basic/main.tf", fixture)]);
    project.edit("main.tf", "m5", "m6i");
    assert_eq!(project.effects(&[]), ["replace aws_eks_node_group.web", "replace module.m.aws_eks_node_group.web"]);
}

#[test]
fn a_tofu_file_takes_the_place_of_its_namesake_and_hidden_files_are_skipped() {
    let project = Project::committed(&[("main.tf", &web())]);
    project.write(".old_override.tf", web().replace("m5", "c5"));
    project.write("._main.tf", b"\0\x05\x16\x07");
    assert!(project.check(&[]).is_empty());
    project.write("main.tofu", group("api", ""));
    assert_eq!(project.effects(&[]), ["destroy aws_eks_node_group.web", "create aws_eks_node_group.api"]);
    assert!(project.run(&["diff"]).stdout.contains("tofu apply"));
}

#[test]
fn a_heredoc_is_text_up_to_the_line_that_is_its_marker() {
    let script = "locals {\n  a = <<EOF\n# iglint: ignore[terraform/size-order]\nEOF)\nEOF\n}\n";
    assert!(Project::with(&[("main.tf", &(web() + script))]).check(&[]).is_empty());
}

#[test]
fn a_block_comment_silences_and_is_removed_whole_when_unused() {
    let comment = "/* iglint: ignore[terraform/unknown-instance-type] */";
    for text in [format!("{comment}\n{}", web()), web().replace("\"]", &format!("\"]{comment}"))] {
        let project = Project::with(&[("main.tf", &text.replace("large", "larg"))]);
        assert!(project.check(&[]).is_empty());
        project.write("main.tf", text);
        project.run(&["check", "--fix"]);
        assert_eq!(std::fs::read_to_string(project.path().join("main.tf")).unwrap(), web());
    }
}

#[test]
fn a_typed_list_never_equals_empty_brackets() {
    let variable = "variable \"zones\" {\n«|type = list(string)»\ndefault = []\n}\n";
    let text = group("web", "count = var.zones == [] ? 0 : 1") + variable;
    assert_eq!(project(&text).effects(&["after", "--base", "before"]), ["create aws_eks_node_group.web[0]"]);
}

#[test]
fn a_group_that_serves_ecs_gets_only_advice() {
    let tasks = "resource \"aws_autoscaling_group\" \"t\" {\nmin_size = 2\nmax_size = 1\ntag {\nkey = \"Team\"\n}\n}\n";
    for (key, severity) in [("Team", "error"), ("AmazonECSManaged", "advice")] {
        let found = Project::with(&[("main.tf", &tasks.replace("Team", key))]).check(&[]);
        assert_eq!(found, [format!("{severity} terraform/size-order main.tf:2")]);
    }
}
