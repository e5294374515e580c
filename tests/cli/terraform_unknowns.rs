//! Groups and values behind a workspace or a condition, and what the EKS module does to its cluster.

use crate::samples::eks_module;
use crate::terraform_effects::project;

/// A line for each group: its name, its effect and the reason for its first cause.
fn effects(text: &str, flags: &[&str]) -> String {
    let diff = project(text).json("diff", &[&["after", "--base", "before"], flags].concat());
    let line = |group: &serde_json::Value| {
        [&group["name"], &group["effect"], &group["causes"][0]["reason"]]
            .map(|word| word.as_str().unwrap_or("-"))
            .join(" ")
    };
    diff["groups"].as_array().unwrap().iter().map(line).collect::<Vec<_>>().join("\n")
}

#[track_caller]
fn assert_one(text: &str, expected: &str) {
    let found = effects(text, &[]);
    assert!(found.contains(expected) && found.lines().count() == 1, "{text}\n{found}");
}

fn group(body: &str) -> String {
    format!("variable \"more\" {{}}\nresource \"aws_eks_node_group\" \"g\" {{\n{body}\n}}\n")
}

fn each(map: &str) -> String {
    group(&format!("for_each = {map}\ninstance_types = [each.value]"))
}

#[test]
fn a_merge_keeps_the_groups_that_can_be_listed() {
    assert_one(&each(r#"merge({a = "«x|y»"}, var.more ? {b = "z"} : {})"#), r#"g["a"] replace -"#);
    assert_one(&each(r#"merge(var.more, {a = "«x|y»"})"#), r#"g["a"] replace -"#);
    assert_one(&each(r#"merge({a = "«x|y»"}, var.more)"#), r#"g[*] unknown"#);
    assert_one(&each(r#"{for k, v in {a = "«x|y»"} : k => v if var.more}"#), "replace if the group exists");
    assert_one(&each(r#"«|!»var.more ? {b = "z"} : {}"#), "unknown the edit may create or destroy");
}

#[test]
fn a_group_that_may_exist_has_its_effect_if_it_does() {
    let edited = |head: &str| group(&format!("{head}\ninstance_types = [\"«x|y»\"]"));
    assert_one(&edited("count = var.more ? 1 : 0"), "g[0] replace if the group exists");
    assert_one(&edited("count = var.more ? 0 : var.other ? 1 : 0"), "g[0] replace if the group exists");
    assert_one(&edited("for_each = var.more"), "g[*] replace if the group exists");
    assert_one(&group("count = «|!»var.more ? 1 : 0"), "unknown the edit may create or destroy");
}

#[test]
fn a_key_made_from_the_workspace_picks_from_a_table() {
    let types = r#"instance_types = [{a = "x", b = "«x|y»"}[trimprefix(terraform.workspace, "shop-")]]"#;
    assert_one(&group(types), "replace only where the key made from");
}

#[test]
fn a_workspace_settles_which_groups_exist() {
    let groups = r#"merge({a = {}}, terraform.workspace == "live" ? {b = {instance_types = ["«x|y»"]}} : {})"#;
    let text = eks_module("eks", "20.37.2", &format!("eks_managed_node_groups = {groups}"));
    assert_one(&text, r#"["b"] replace -"#);
    assert!(effects(&text, &["--var", "terraform.workspace=live"]).ends_with(r#"["b"] replace -"#));
    assert_eq!(effects(&text, &["--var", "terraform.workspace=test"]), "");
}

#[test]
fn a_group_that_may_be_overridden_is_not_said_to_be_replaced() {
    let groups = r#"merge({a = {create_iam_role = false, iam_role_arn = "r"}}«|, var.more»)"#;
    assert_one(&eks_module("eks", "20.37.2", &format!("eks_managed_node_groups = {groups}")), r#"["a"] unknown"#);
}

#[test]
fn an_edit_to_a_table_counts_for_its_key() {
    let picked = r#"instance_types = [lookup({live = "«x|y»", test = "x"}, var.more, "x")]"#;
    assert_one(&group(picked), "replace only where `var.more` is `live`");
    assert_one(&group(r#"instance_types = {live = ["«x|y»"]}[data.a.b.c]"#), "unknown");
    assert_eq!(effects(&group(r#"subnet_ids = {live = [«"a", "b"|"b", "a"»]}[var.more]"#), &[]), "");
}

#[test]
fn the_remedy_fits_the_unknown() {
    for (map, remedy) in
        [("var.more", "--var-file"), ("data.a.b.c", "--plan"), ("f(terraform.workspace)", "TF_WORKSPACE")]
    {
        let report = project(&each(map)).json("check", &["after"]);
        assert!(report["unchecked"][0]["reason"].as_str().unwrap().contains(remedy), "{report:#}");
    }
}

#[test]
fn settings_that_replace_the_cluster_replace_its_groups() {
    let with = |input| {
        eks_module(
            "eks",
            "20.37.2",
            &format!("cluster_name = \"c\"\n«|{input}»\neks_managed_node_groups = {{a = {{}}}}"),
        )
    };
    assert_one(&with("cluster_encryption_config = {}"), "replace");
    assert_one(&with("bootstrap_self_managed_addons = false"), "replace");
    assert_eq!(effects(&with("authentication_mode = \"API\""), &[]), "");
}

#[test]
fn interfaces_gain_the_primary_security_group_at_21_1_4() {
    let with = |keys| {
        eks_module(
            "eks",
            "«21.1.3|21.1.4»",
            &format!("eks_managed_node_groups = {{a = {{network_interfaces = [{{}}]{keys}}}}}"),
        )
    };
    assert_one(&with(", attach_cluster_primary_security_group = true"), "roll release 21.1.4");
    assert_eq!(effects(&with(""), &[]), "");
}

#[test]
fn a_lone_cluster_is_read_and_a_user_data_module_is_no_wrapper() {
    let text = r#"resource "aws_eks_cluster" "c" { version = "1.«29|31»" }
module "data" {
  source                    = "terraform-aws-modules/eks/aws//modules/_user_data"
  is_eks_managed_node_group = true
}
"#;
    let report = project(text).json("check", &["after", "--base", "before"]);
    assert_eq!(report["findings"][0]["rule"], "terraform/version-jump");
    assert_eq!(report["unchecked"], serde_json::json!([]));
}
