//! What edits and upgrades do to the groups of the EKS module, beyond the recorded plans. `«old|new»` is the edit.

use crate::terraform_effects::project;

const MANAGED: &str = "eks_managed_node_groups";
const SELF_MANAGED: &str = "self_managed_node_groups";

/// A call with `inputs`, and with the names that releases before 21 require.
fn call(version: &str, inputs: &str) -> String {
    bare_call(version, &format!("cluster_name = \"shop\"\n{inputs}"))
}

fn bare_call(version: &str, inputs: &str) -> String {
    format!("module \"eks\" {{\nsource = \"terraform-aws-modules/eks/aws\"\nversion = \"{version}\"\n{inputs}\n}}\n")
}

fn one(input: &str, keys: &str) -> String {
    if input.starts_with("worker") {
        format!("{input} = [{{\n{keys}\n}}]")
    } else {
        format!("{input} = {{ web = {{\n{keys}\n}} }}")
    }
}

fn diff(text: &str) -> serde_json::Value {
    project(text).run(&["diff", "after", "--base", "before", "--format", "json"]).json()
}

#[track_caller]
fn assert_effects(text: &str, expected: &str) {
    let diff = diff(text);
    let effects: Vec<_> =
        diff["groups"].as_array().unwrap().iter().map(|group| group["effect"].as_str().unwrap()).collect();
    assert_eq!(effects.join(" "), expected, "{text}\n{diff:#}");
}

/// Each row is a version, the keys of one group, and the effect.
#[track_caller]
fn assert_rows(input: &str, rows: &[[&str; 3]]) {
    rows.iter().for_each(|[version, keys, effect]| assert_effects(&call(version, &one(input, keys)), effect));
}

#[test]
fn node_groups_before_18() {
    let own = |keys: &str| format!("create_launch_template = true\n{keys}");
    assert_rows(
        "node_groups",
        &[
            ["15.1.0", r#"subnets = «["a", "b"]|["b", "a"]»"#, "replace"],
            ["15.1.0", "name = \"web\"\nsubnets = «[\"a\", \"b\"]|[\"b\", \"a\"]»", ""],
            ["17.24.0", r#"subnets = «["a", "b"]|["b", "a"]»"#, ""],
            ["17.24.0", "desired_capacity = «1|2»", ""],
            ["17.24.0", "max_capacity = «3|4»", "in-place"],
            ["17.24.0", r#"version = "«1.20|1.21»""#, "roll"],
            ["17.24.0", r#"«|key_name = "ops"»"#, "replace"],
            ["17.24.0", "«|create_launch_template = true»", "replace"],
            ["17.24.0", "«create_launch_template = true|»", "replace"],
            ["17.24.0", r#"kubelet_extra_args = "«a|b»""#, ""],
            ["17.24.0", &own(r#"kubelet_extra_args = "«a|b»""#), "roll"],
            ["17.24.0", &own(r#"k8s_labels = { a = "«a|b»" }"#), "in-place"],
            ["17.24.0", &own("ami_id = \"ami-1\"\nk8s_labels = { a = \"«a|b»\" }"), "roll"],
            ["17.24.0", "launch_template_id = \"lt-1\"\nlaunch_template_version = «1|2»", "roll"],
            ["16.2.0", &own("disk_size = «50|60»"), "replace"],
            ["16.2.0", &own("name = \"web\"\ndisk_size = «50|60»"), "roll"],
            ["«17.0.3|17.24.0»", "", ""],
            ["«17.16.0|17.17.0»", &own(""), "roll"],
            ["«17.18.0|17.20.0»", &own(""), ""],
            ["«17.0.0|17.1.0»", r#"taints = [{ key = "a", value = "b", effect = "NO_SCHEDULE" }]"#, "in-place"],
        ],
    );
}

#[test]
fn worker_groups_before_18() {
    let resized = |keys: &str| format!("instance_type = \"«m5|m6i».large\"\n{keys}");
    for input in ["worker_groups", "worker_groups_launch_template"] {
        assert_rows(
            input,
            &[
                ["17.24.0", &resized(""), "in-place"],
                ["17.24.0", &resized("instance_refresh_enabled = true"), "roll"],
                ["15.2.0", &resized("asg_recreate_on_change = true"), "replace"],
                ["«15.2.0|16.0.0»", "asg_recreate_on_change = true", "replace"],
                ["17.24.0", r#"name = "«a|b»""#, "replace"],
                ["17.24.0", "asg_desired_capacity = «1|2»", ""],
                ["17.24.0", r#"kubelet_extra_args = "«a|b»""#, "in-place"],
            ],
        );
    }
    let shifted = r#"worker_groups = [{ name = "a" }, «{ name = "b" }, |»{ name = "c" }]"#;
    assert_effects(&call("17.24.0", shifted), "destroy replace");
    assert_effects(
        &call("17.24.0", "cluster_version = \"«1.20|1.21»\"\nworker_groups = [{}]\nnode_groups = { a = {} }"),
        "in-place",
    );
}

#[test]
fn managed_groups_from_18() {
    assert_rows(
        MANAGED,
        &[
            ["20.37.2", r#"labels = { a = "«a|b»" }"#, "in-place"],
            ["20.37.2", r#"«|taints = { a = { key = "a", effect = "NO_SCHEDULE" } }»"#, "in-place"],
            ["20.37.2", "«|use_name_prefix = false»", "replace"],
            ["20.37.2", r#"«|iam_role_name = "web"»"#, "replace"],
            ["20.37.2", r#"«|launch_template_name = "other"»"#, "replace"],
            ["20.37.2", r#"«|launch_template_name = "web"»"#, ""],
            ["20.37.2", r#"«|capacity_type = "ON_DEMAND"»"#, ""],
            ["20.37.2", "«use_custom_launch_template = false|»", "replace"],
            ["20.37.2", "launch_template_version = 3\nkey_name = \"«a|b»\"", ""],
            ["20.37.2", "update_launch_template_default_version = false\nkey_name = \"«a|b»\"", ""],
            ["20.37.2", "use_custom_launch_template = false\ntags = { a = \"«a|b»\" }", "in-place"],
            ["20.37.2", r#"ami_id = "ami-«1|2»""#, "roll"],
            ["20.37.2", r#"«|vpc_security_group_ids = ["sg-1"]»"#, "roll"],
            ["20.37.2", r#"pre_bootstrap_user_data = "«a|b»""#, "roll"],
            ["20.37.2", r#"bootstrap_extra_args = "«a|b»""#, ""],
            ["20.37.2", "ami_type = \"AL2023_x86_64_STANDARD\"\npre_bootstrap_user_data = \"«a|b»\"", ""],
            ["20.37.2", "«|create = false»", "destroy"],
            ["«18.0.6|18.31.2»", "", ""],
            ["«18.31.2|19.21.0»", "create_security_group = false", "in-place"],
            ["«19.1.1|19.2.0»", "", "roll"],
            ["«19.1.1|19.4.2»", "", ""],
            ["«20.8.2|20.8.3»", "enable_bootstrap_user_data = true", "roll"],
            ["«20.8.5|20.9.0»", "ami_type = \"AL2023_x86_64_STANDARD\"\npre_bootstrap_user_data = \"a\"", "roll"],
        ],
    );
    let defaults =
        "eks_managed_node_group_defaults = { launch_template_name = \"all\" }\neks_managed_node_groups = { web = {} }";
    assert_effects(&call("«18.10.2|18.11.0»", defaults), "replace");
}

#[test]
fn self_managed_groups_from_18() {
    assert_rows(
        SELF_MANAGED,
        &[
            ["18.31.2", r#"instance_type = "«m5|m6i».large""#, "in-place"],
            ["19.21.0", "instance_refresh = {}\ninstance_type = \"«m5|m6i».large\"", "in-place"],
            ["19.21.0", r#"instance_types = ["«m5|m6i».large"]"#, ""],
            ["19.21.0", r#"bootstrap_extra_args = "«a|b»""#, "roll"],
            ["19.21.0", r#"name = "«a|b»""#, "replace"],
            ["19.21.0", "max_size = «3|4»", "in-place"],
            [
                "19.21.0",
                "use_mixed_instances_policy = true\nmixed_instances_policy = { override = [{ instance_type = \"«m5|m6i».large\" }] }",
                "roll",
            ],
            ["«18.31.2|19.21.0»", "", "roll"],
            ["«20.8.2|20.8.3»", "", "roll"],
            ["«20.20.0|20.37.2»", "", ""],
        ],
    );
}

#[test]
fn groups_follow_the_clusters_version_unless_pinned() {
    let upgraded = |input, keys| call("20.37.2", &format!("cluster_version = \"«1.30|1.31»\"\n{}", one(input, keys)));
    assert_effects(&upgraded(MANAGED, ""), "roll");
    assert_effects(&upgraded(MANAGED, "cluster_version = \"1.30\""), "");
    assert_effects(&upgraded(MANAGED, "ami_id = \"ami-1\""), "");
    assert_effects(&upgraded(SELF_MANAGED, ""), "roll");
    assert_effects(&upgraded(SELF_MANAGED, "ami_id = \"ami-1\""), "");
}

#[test]
fn release_21_replaces_groups_that_run_amazon_linux_2() {
    let on_1_29 = |version, keys| {
        bare_call(
            version,
            &format!("«cluster_|»name = \"shop\"\n«cluster|kubernetes»_version = \"1.29\"\n{}", one(MANAGED, keys)),
        )
    };
    assert_effects(&on_1_29("«20.37.2|21.19.0»", ""), "replace");
    let quiet = "«|ami_type = \"AL2_x86_64\"\nuse_latest_ami_release_version = false\nenable_monitoring = true\n\
                 metadata_options = { http_put_response_hop_limit = 2 }»";
    assert_effects(&on_1_29("«20.37.2|21.19.0»", quiet), "");
    let within_21 = format!("name = \"shop\"\nkubernetes_version = \"1.29\"\n{}", one(MANAGED, ""));
    assert_effects(&bare_call("«21.0.2|21.0.3»", &within_21), "replace");
    assert_effects(&bare_call("«21.0.3|21.19.0»", &within_21), "");
}

#[test]
fn a_new_version_of_the_users_template_rolls_without_renewing_the_pet() {
    let template = "resource \"aws_launch_template\" \"t\" {\nkey_name = \"«a|b»\"\n}\n";
    let keys =
        "launch_template_id = aws_launch_template.t.id\nlaunch_template_version = aws_launch_template.t.latest_version";
    assert_effects(&(call("15.2.0", &one("node_groups", keys)) + template), "roll");
}

#[test]
fn unknown_values_never_give_way_to_defaults() {
    let with_variable = |inputs: &str| call("20.37.2", inputs) + "variable \"x\" {}\n";
    assert_effects(&with_variable("eks_managed_node_groups = { web = «{}|var.x» }"), "unknown");
    assert_effects(&with_variable("eks_managed_node_groups = { web = var.x }\nenable_irsa = «true|false»"), "");
    let beside = one(MANAGED, r#"instance_types = ["«m5|m6i».large"]"#);
    assert_effects(&with_variable(&format!("eks_managed_node_group_defaults = var.x\n{beside}")), "replace");
    for text in [with_variable("eks_managed_node_groups = var.x"), call("11.1.0", "node_groups = { web = {} }")] {
        let report = project(&text).run(&["check", "after", "--no-base", "--format", "json"]).json();
        assert_eq!(report["unchecked"].as_array().unwrap().len(), 1, "{report:#}");
    }
}

#[test]
fn outputs_change_only_with_what_they_stand_for() {
    let group = "resource \"aws_eks_node_group\" \"g\" {\ncluster_name = module.eks.cluster_id\n\
                 node_role_arn = module.eks.worker_iam_role_arn\nversion = module.eks.cluster_version\n}\n";
    assert_effects(&(call("«15.2.0|17.24.0»", "tags = { a = \"«a|b»\" }") + group), "");
    assert_effects(&(call("17.24.0", "cluster_version = \"«1.20|1.21»\"") + group), "roll");
    assert_effects(&(call("17.24.0", "«|workers_role_name = \"nodes\"»") + group), "replace");
}

#[test]
fn an_upgrade_names_the_release_the_way_across_and_what_was_assumed() {
    let text = call("«13.2.1|~> 15.1.0»", &one("node_groups", ""));
    let report = project(&text).run(&["diff", "after", "--base", "before"]).stdout;
    let report = report.split_whitespace().collect::<Vec<_>>().join(" ");
    for expected in ["after/main.tf:3", "release 14.0.0", "terraform state show", "15.1.0 is assumed"] {
        assert!(report.contains(expected), "{expected}\n{report}");
    }
    assert!(!report.contains("13.1.0"), "{report}");
}

#[test]
fn a_removed_key_is_not_blamed_on_the_version() {
    let diff = diff(&call("17.24.0", &one("node_groups", "«disk_size = 50|»")));
    assert_eq!(diff["groups"][0]["causes"][0]["line"], 5, "{diff:#}");
}
