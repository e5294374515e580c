//! What edits and upgrades do to the groups of the EKS module, beyond the recorded plans. `«old|new»` is the edit.

use crate::samples::eks_module;
use crate::support::Project;
use crate::terraform_effects::project;

const MANAGED: &str = "eks_managed_node_groups";
const SELF_MANAGED: &str = "self_managed_node_groups";

/// A call with `inputs`, and with the names that releases before 21 require.
fn call(version: &str, inputs: &str) -> String {
    eks_module("eks", version, &format!("cluster_name = \"shop\"\n{inputs}"))
}

fn one(input: &str, keys: &str) -> String {
    if input.starts_with("worker") {
        format!("{input} = [{{\n{keys}\n}}]")
    } else {
        format!("{input} = {{ web = {{\n{keys}\n}} }}")
    }
}

fn diff(text: &str) -> serde_json::Value {
    project(text).json("diff", &["after", "--base", "before"])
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
        eks_module(
            "eks",
            version,
            &format!("«cluster_|»name = \"shop\"\n«cluster|kubernetes»_version = \"1.29\"\n{}", one(MANAGED, keys)),
        )
    };
    assert_effects(&on_1_29("«20.37.2|21.19.0»", ""), "replace");
    let quiet = "«|ami_type = \"AL2_x86_64\"\nuse_latest_ami_release_version = false\nenable_monitoring = true\n\
                 metadata_options = { http_put_response_hop_limit = 2 }»";
    assert_effects(&on_1_29("«20.37.2|21.19.0»", quiet), "");
    let within_21 = format!("name = \"shop\"\nkubernetes_version = \"1.29\"\n{}", one(MANAGED, ""));
    assert_effects(&eks_module("eks", "«21.0.2|21.0.3»", &within_21), "replace");
    assert_effects(&eks_module("eks", "«21.0.3|21.19.0»", &within_21), "");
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
        let report = project(&text).json("check", &["after", "--no-base"]);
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
fn a_release_is_explained_once_however_many_fields_it_changes() {
    let text = call("«13.2.1|14.0.0»", &one("node_groups", "instance_type = \"m5.large\""));
    let report = project(&text).run(&["diff", "after", "--base", "before"]).stdout;
    let report = report.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(report.contains("[m5.large] → [m4.large]") && report.matches("release 14.0.0").count() == 1, "{report}");
}

#[test]
fn a_removed_key_is_not_blamed_on_the_version() {
    let diff = diff(&call("17.24.0", &one("node_groups", "«disk_size = 50|»")));
    assert_eq!(diff["groups"][0]["causes"][0]["line"], 5, "{diff:#}");
}

#[test]
fn an_edit_that_replaces_the_cluster_reaches_its_groups() {
    let effect = |version: &str, inputs: &str, expected| {
        let group = one(if version < "18" { "node_groups" } else { MANAGED }, "");
        let name = if version < "21" { "cluster_name" } else { "name" };
        assert_effects(&eks_module("eks", version, &format!("{name} = \"shop\"\n{inputs}\n{group}")), expected);
    };
    for version in ["17.23.0", "18.31.2", "19.21.0", "20.8.5", "20.37.2"] {
        effect(version, r#"«|cluster_service_ipv4_cidr = "10.200.0.0/16"»"#, "replace");
        effect(version, r#"cluster_service_ipv4_cidr = "10.«1|2».0.0/16""#, "replace");
        effect(version, r#"«|cluster_service_ipv4_cidr = "172.20.0.0/16"»"#, "unknown");
        effect(version, r#"«cluster_service_ipv4_cidr = "10.200.0.0/16"|»"#, "");
    }
    let auto = |pools: &str| format!("compute_config = {{ enabled = true, node_pools = {pools} }}");
    let renamed_role = auto(r#"["system"]"#) + "\n«|node_iam_role_name = \"auto\"»";
    let hybrid = r#"remote_network_config = { remote_node_networks = { cidrs = ["10.9.0.0/16"] } }"#;
    for [version, inputs, expected] in [
        ["21.19.0", r#"«|service_ipv4_cidr = "10.200.0.0/16"»"#, "replace"],
        ["21.19.0", r#"«|ip_family = "ipv6"»"#, "replace"],
        ["21.19.0", r#"«|ip_family = "ipv4"»"#, ""],
        ["21.19.0", r#"region = "eu-west-«1|2»""#, "replace"],
        ["21.19.0", "«|encryption_config = null»", "replace"],
        ["21.19.0", &renamed_role, "replace"],
        ["21.19.0", "«|node_iam_role_name = \"auto\"»", ""],
        ["21.19.0", &format!("«|{}»", auto(r#"["system"]"#)), ""],
        ["21.19.0", &auto(r#"«["system"]|[]»"#), ""],
        ["21.19.0", &format!("«|{hybrid}»"), ""],
        ["20.37.2", &format!("«|cluster_{hybrid}»"), "replace"],
        ["20.37.2", &format!("cluster_{renamed_role}"), "replace"],
        ["20.37.2", r#"«|outpost_config = { control_plane_instance_type = "m5.large" }»"#, "destroy"],
        ["19.21.0", r#"«|iam_role_name = "control"»"#, "replace"],
        ["19.21.0", "create_iam_role = false\niam_role_arn = data.aws_iam_role.«a|b».arn", "unknown"],
    ] {
        effect(version, inputs, expected);
    }
    let unmanaged = format!("«|cluster_ip_family = \"ipv6\"»\n{}", one(SELF_MANAGED, ""));
    assert_effects(&call("18.31.2", &unmanaged), "unknown");
}

#[test]
fn an_edited_input_that_is_not_modelled_is_unknown() {
    let on_21 = |version, inputs, keys| {
        eks_module("eks", version, &format!("name = \"shop\"\n{inputs}\n{}", one(MANAGED, keys)))
    };
    assert_effects(&on_21("~> 21.0", "spare_planes = «1|2»", ""), "unknown");
    assert_effects(&on_21("21.99.0", "«spare_planes = 1|»", ""), "unknown");
    assert_effects(&on_21("21.99.0", "spare_planes = 1\nenable_irsa = «true|false»", ""), "");
    assert_effects(&on_21("21.99.0", "", "warm_spares = «1|2»\nmax_size = «3|4»"), "unknown");
    assert_effects(&on_21("21.3.0", "", "warm_spares = «1|2»"), "");
    assert_effects(&on_21("«21.19.0|21.99.0»", "", ""), "unknown");
    assert_rows(MANAGED, &[["20.37.2", r#"«|placement_group_strategy = "spread"»"#, "unknown"]]);
    assert_rows("worker_groups", &[["17.24.0", r#"«|snapshot_id = "snap-1"»"#, "unknown"]]);
    let direct = |keys: &str| {
        call("20.37.2", &format!("name = \"web\"\ncluster_service_cidr = \"10.«1|2».0.0/16\"\n{keys}"))
            .replace("eks/aws", "eks/aws//modules/eks-managed-node-group")
    };
    assert_effects(&direct("enable_bootstrap_user_data = true"), "unknown");
    assert_effects(&direct(""), "");
}

#[test]
fn a_refused_argument_is_reported_on_its_line_with_the_remedy() {
    for [version, argument, severity, help] in [
        ["21.3.0", "cluster_version", "error", "use `kubernetes_version`"],
        ["21.3.0", "create_cluster_security_group", "error", "use `create_security_group`"],
        ["21.3.0", "cluster_create_security_group", "error", "use `create_security_group`"],
        ["21.3.0", "eks_managed_node_group_defaults", "error", "into each group"],
        ["21.3.0", "subnet_idz", "error", "use `subnet_ids`"],
        ["~> 20.0", "kubernetes_version", "error", "use `cluster_version`"],
        ["20.37.2", "aws_auth_roles", "error", "`access_entries`"],
        ["19.21.0", "access_entries", "error", "upgrade the module to 20.0.0"],
        ["18.31.2", "subnets", "error", "use `subnet_ids`"],
        ["21.99.0", "cluster_version", "warning", "use `kubernetes_version`"],
        ["21.99.0", "spare_planes", "", ""],
        ["21.3.0", "cluster_tags", "", ""],
        [">= 20.0", "cluster_version", "", ""],
    ] {
        let text = eks_module("eks", version, &format!("{argument} = null"));
        let report = project(&text).json("check", &["after", "--no-base"]);
        let findings = report["findings"].as_array().unwrap();
        assert_eq!(findings.len(), usize::from(!severity.is_empty()), "{text}{report:#}");
        for finding in findings {
            assert_eq!((finding["severity"].as_str(), &finding["start"]["line"]), (Some(severity), &4.into()));
            assert!(finding["help"].as_str().unwrap().contains(help), "{finding:#}");
        }
    }
}

#[test]
fn no_group_is_replaced_or_removed_where_no_plan_succeeds() {
    let defaults = "eks_managed_node_group_defaults = { ami_type = \"BOTTLEROCKET_x86_64\" }";
    for text in [
        call("«20.37.2|21.3.0»", &format!("{defaults}\n{}", one(MANAGED, ""))),
        call("«17.24.0|18.31.2»", &one("node_groups", "")),
        call("20.37.2", &format!("«|subnets = []»\n{}", one(MANAGED, ""))),
    ] {
        assert_effects(&text, "unknown");
        let report = project(&text).json("check", &["after", "--base", "before"]);
        let mut errors = report["findings"].as_array().unwrap().iter().filter(|found| found["severity"] == "error");
        assert!(errors.clone().count() > 0, "{report:#}");
        assert!(errors.all(|error| error["rule"] == "terraform/module-argument-refused"), "{report:#}");
    }
}

#[test]
fn a_cause_shows_only_values_that_feed_its_field() {
    let cause = |text: &str| diff(text)["groups"][0]["causes"][0].clone();
    let table = "locals {\ntable = { prod = {\naddon = \"v«1|2».0.0\"\nk8s = \"1.«30|31»\"\n} }\n}\n";
    let picked = "cluster_version = local.table[lower(terraform.workspace)].k8s";
    let found = cause(&(table.to_owned() + &call("20.37.2", &format!("{picked}\n{}", one(MANAGED, "")))));
    assert_eq!(found["line"], 4, "{found:#}");
    assert!(!found.to_string().contains(".0.0"), "{found:#}");

    let network = "module \"net\" {\nsource = \"acme/net/aws\"\n«|enable_dns = true»\n}\n";
    let found = cause(&(call("20.37.2", &one(MANAGED, "subnet_ids = module.net.ids")) + network));
    assert!(found["field"] == "subnet_ids" && found["after"] == "(may differ)", "{found:#}");

    let found = cause(&call("20.37.2", &one(MANAGED, r#"iam_role_name = "«a|b»""#)));
    assert!(found["field"] == "node_role_arn" && found["after"] == "b", "{found:#}");
    assert_eq!(found["setting"], "iam_role_name");
}

#[test]
fn a_finding_about_a_key_names_its_group_and_the_cluster() {
    let project = Project::with(&[(
        "live/main.tf",
        r#"module "eks" {
  source       = "terraform-aws-modules/eks/aws"
  version      = "15.1.0"
  cluster_name = "orchard"
  node_groups  = { web = { instance_type = "m5.large" } }
}
"#,
    )]);
    let found = project.findings(&["--select", "terraform/module-key-ignored"]);
    assert_eq!([&found[0]["object"], &found[0]["cluster"]], [r#"module.eks.node_groups["web"]"#, "orchard"]);
}
