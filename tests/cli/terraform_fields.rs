//! The field that a finding names, and the provider's default tags.

use crate::terraform_coverage::{eks, group, with_template};
use crate::terraform_effects::project;

/// The field of each finding of `rule`.
fn fields(rule: &str, text: &str) -> Vec<String> {
    let project = project(text);
    project.write(".iglint.yaml", format!("select: [terraform/{rule}]\n"));
    let found = project.findings(&["after", "--no-base"]);
    found.iter().map(|finding| finding["field"].as_str().unwrap_or_default().to_owned()).collect()
}

fn provider(alias: &str, tags: &str) -> String {
    format!("provider \"aws\" {{\n{alias}\ndefault_tags {{\ntags = {tags}\n}}\n}}\n")
}

#[test]
fn a_finding_names_the_key_that_was_written() {
    let local = |text: String| format!("locals {{\nkind = \"spot\"\ntags = {{ \"aws:x\" = 1 }}\n}}\n{text}");
    let tokens = with_template("metadata_options {\nhttp_tokens = \"require\"\n}");
    let misspelt = with_template("metadata_options {\nhttp_token = \"required\"\n}");
    let iops = with_template("block_device_mappings {\nebs {\nvolume_type = \"gp2\"\niops = 3000\n}\n}");
    let tags = eks("self_managed_node_groups = { a = { autoscaling_group_tags = local.tags } }");
    let taints =
        eks(r#"eks_managed_node_groups = { a = { taints = { t = { key = "a b", effect = "NO_SCHEDULE" } } } }"#);
    for (rule, text, field) in [
        ("value-not-allowed", tokens, "metadata_options[0].http_tokens"),
        ("unknown-argument", misspelt, "metadata_options[0].http_token"),
        ("volume-limits", iops, "block_device_mappings[0].ebs[0].iops"),
        ("value-not-allowed", local(group("web", "capacity_type = local.kind")), "capacity_type"),
        ("tag-invalid", local(tags), "autoscaling_group_tags.aws:x"),
        ("taint-invalid", taints, "taints.t.key"),
    ] {
        assert_eq!(fields(rule, &text), [field], "{text}");
    }
}

#[test]
fn a_fault_in_default_tags_is_one_finding() {
    let groups = with_template("") + &group("api", "tags = { a = 1 }");
    let with = |tags| fields("tag-invalid", &(provider("", tags) + &groups));
    assert_eq!(with(r#"{ "aws:x" = 1 }"#), ["default_tags.tags.aws:x"]);
    assert_eq!(with("{ for i in range(60) : i => i }"), ["default_tags.tags"]);
    assert_eq!(with("{ for i in range(50) : i => i }"), ["tags"]);
}

#[test]
fn default_tags_change_the_groups_of_their_provider_in_place() {
    let changed = |text: String| {
        let text = provider("", "{ a = 1 }") + &provider("alias = \"b\"", "{ a = «1|2» }") + &text;
        let effects = project(&text).run(&["diff", "after", "--base", "before", "--format", "json"]).effects();
        assert!(effects.iter().all(|it| it.contains("in-place") || it.contains("none")), "{effects:?}");
        effects.iter().filter(|effect| effect.contains("in-place")).count()
    };
    assert_eq!(changed(group("web", "provider = aws.b")), 1);
    assert_eq!(changed(group("web", "")), 0);
    assert_eq!(changed(group("web", "provider = aws.b\ntags = { a = 3 }")), 0);
    assert_eq!(changed(eks("providers = { aws = aws.b }\neks_managed_node_groups = { web = {} }")), 1);
    assert_eq!(changed(eks("eks_managed_node_groups = { web = {} }")), 0);
}
