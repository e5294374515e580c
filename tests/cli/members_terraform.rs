//! The effective values of Terraform's groups, as `list`, `diff` and policies see them.

use serde_json::{Value, json};

use crate::support::Project;

const CLUSTER: &str = r#"
variable "open" {}
variable "secret" {
  default   = "m6i.large"
  sensitive = true
}
resource "aws_eks_cluster" "main" {
  name    = "oak"
  version = "1.35"
}
"#;

fn block(name: &str, settings: &[&str]) -> String {
    format!("{name} {{\n{}\n}}\n", settings.join("\n"))
}

fn managed(name: &str, settings: &str) -> String {
    let sizes = block("scaling_config", &["min_size = 1", "desired_size = 1", "max_size = 4"]);
    let header = format!("resource \"aws_eks_node_group\" \"{name}\"");
    block(&header, &["cluster_name = aws_eks_cluster.main.name", &sizes, settings])
}

/// A group with a template of its own.
fn launched(name: &str, settings: &str) -> String {
    let reference =
        block("launch_template", &[&format!("id = aws_launch_template.{name}.id"), "version = \"$Latest\""]);
    block(&format!("resource \"aws_launch_template\" \"{name}\""), &[settings]) + &managed(name, &reference)
}

/// The values at `keys` of each group, in the order of their names.
fn listed(project: &Project, args: &[&str], keys: &[&str]) -> Value {
    let output = project.json("list", args);
    let mut groups = output["groups"].as_array().unwrap().clone();
    groups.sort_by_key(|group| (group["name"].to_string(), group["environment"].to_string()));
    let values = |group: &Value| -> Value {
        keys.iter().map(|key| group.pointer(&format!("/{key}")).cloned().unwrap_or_default()).collect()
    };
    groups.iter().map(values).collect()
}

fn listed_in(source: &str, keys: &[&str]) -> Value {
    listed(&Project::with(&[("main.tf", source), ("cluster.tf", CLUSTER)]), &[], keys)
}

#[test]
fn a_managed_group_takes_the_defaults_of_eks_and_its_template() {
    let own = "version = \"1.34\"\ncapacity_type = \"SPOT\"\ninstance_types = [\"c6i.large\"]";
    let source =
        [managed("a", ""), launched("b", "instance_type = \"r6i.large\"\nimage_id = \"ami-1\""), managed("c", own)];
    assert_eq!(
        listed_in(&source.concat(), &["kubernetes", "image", "machine_types", "spot"]),
        json!([
            ["1.35", "AL2023_x86_64_STANDARD", ["t3.medium"], false],
            ["1.35", "ami-1", ["r6i.large"], false],
            ["1.34", "AL2023_x86_64_STANDARD", ["c6i.large"], true]
        ])
    );
}

#[test]
fn what_is_unresolved_elsewhere_or_sensitive_gets_no_default() {
    let source = [
        managed("a", "instance_types = [\"m6i.large\", var.open]\nversion = var.open\ncapacity_type = var.open"),
        managed("b", &block("launch_template", &["id = \"lt-1\"", "version = 3"])),
        managed("c", "instance_types = [var.secret]"),
    ];
    assert_eq!(
        listed_in(&source.concat(), &["kubernetes", "machine_types/0", "spot"]),
        json!([[null, null, null], ["1.35", null, false], ["1.35", null, false]])
    );
}

#[test]
fn the_eks_module_gives_its_defaults_to_both_kinds_of_group() {
    let source = r#"module "eks" {
      source          = "terraform-aws-modules/eks/aws"
      version         = "20.37.2"
      cluster_name    = "elm"
      cluster_version = "1.33"
      eks_managed_node_groups = { jobs = { instance_types = ["c6i.large"] } }
      self_managed_node_groups = {
        mixed = {
          max_size                   = 7
          use_mixed_instances_policy = true
          mixed_instances_policy = {
            instances_distribution = { on_demand_percentage_above_base_capacity = 20 }
            override               = [{ instance_type = "m5.large" }, { instance_type = "m6i.large" }]
          }
        }
        plain = { instance_type = "m5.xlarge", max_size = 2 }
      }
    }"#;
    assert_eq!(
        listed_in(source, &["cluster", "kubernetes", "machine_types", "spot", "nodes/max"]),
        json!([
            ["elm", "1.33", ["c6i.large"], false, 3],
            ["elm", "1.33", ["m5.large", "m6i.large"], true, 7],
            ["elm", "1.33", ["m5.xlarge"], false, 2]
        ])
    );
}

#[test]
fn a_gke_pool_is_counted_over_all_its_zones() {
    let call = |zones: &str, regional: bool| {
        let source = format!(
            r#"module "gke" {{
              source     = "terraform-google-modules/kubernetes-engine/google"
              version    = "36.0.0"
              name       = "ash"
              region     = "europe-west1"
              regional   = {regional}
              zones      = {zones}
              node_pools = [{{ name = "web", min_count = 1, max_count = 5, spot = true }}]
            }}"#
        );
        listed_in(&source, &["machine_types", "spot", "nodes/max"])
    };
    let two = r#"["europe-west1-b", "europe-west1-c"]"#;
    assert_eq!(call(two, true), json!([[["e2-medium"], true, 10]]));
    assert_eq!(call(two, false), json!([[["e2-medium"], true, 10]]));
    assert_eq!(call("[]", true), json!([[["e2-medium"], true, 15]]));
    assert_eq!(call("var.open", true), json!([[["e2-medium"], true, null]]));
}

#[test]
fn an_aks_pool_takes_the_version_of_its_cluster() {
    let pool = block("default_node_pool", &["name = \"system\"", "vm_size = \"Standard_D4s_v5\"", "node_count = 2"]);
    let source = block(
        "resource \"azurerm_kubernetes_cluster\" \"main\"",
        &["name = \"yew\"", "kubernetes_version = \"1.34\"", &pool],
    );
    assert_eq!(
        listed_in(&source, &["cluster", "kubernetes", "machine_types", "spot", "nodes/min", "nodes/max"]),
        json!([["yew", "1.34", ["Standard_D4s_v5"], false, 2, 2]])
    );
}

#[test]
fn a_saved_plan_gives_the_values_that_the_source_lacks() {
    let values = json!({"cluster_name": "oak", "instance_types": ["m6i.xlarge"], "launch_template": [],
        "version": "1.35", "scaling_config": [{"min_size": 1, "desired_size": 1, "max_size": 4}]});
    let change = json!({"actions": ["no-op"], "before": values, "after": values, "after_unknown": {},
        "before_sensitive": {}, "after_sensitive": {}});
    let plan = json!({"format_version": "1.2", "terraform_version": "1.9.0", "planned_values": {},
        "resource_changes": [{"address": "aws_eks_node_group.a", "mode": "managed", "type": "aws_eks_node_group",
            "name": "a", "change": change}]});
    let source = managed("a", "instance_types = [var.open]");
    let project = Project::with(&[("main.tf", &source), ("cluster.tf", CLUSTER), ("plan.json", &plan.to_string())]);
    assert_eq!(
        listed(&project, &["--plan", "plan.json"], &["cluster", "machine_types"]),
        json!([["oak", ["m6i.xlarge"]]])
    );
}

/// The files of the groups that fail `assertion`.
fn failing(files: &[(&str, &str)], assertion: &str) -> Vec<String> {
    let policy = format!("id: acme/rule\nmessage: It holds\nkinds: [NodeGroup]\nassert: \"{assertion}\"\n");
    let shared = [(".iglint.yaml", "policies: [policies]\n"), ("policies/rule.yaml", &policy), ("cluster.tf", CLUSTER)];
    let findings = Project::with(&[files, &shared].concat()).findings(&[]);
    let failed = findings.iter().filter(|finding| finding["rule"] == "acme/rule" && finding["severity"] == "error");
    failed.map(|finding| finding["file"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn tags_are_on_the_group_or_on_its_instances() {
    let team = "tags = { team = \"data\" }";
    let on_instances = launched("b", &block("tag_specifications", &["resource_type = \"instance\"", team]));
    let on_volumes = launched("c", &block("tag_specifications", &["resource_type = \"volume\"", team]));
    let open = managed("d", "tags = merge(var.open, { site = \"x\" })");
    let files = [("a.tf", &*managed("a", team)), ("b.tf", &on_instances), ("c.tf", &on_volumes), ("d.tf", &open)];
    assert_eq!(failing(&files, "'team' in object.tags"), ["c.tf"]);
    assert_eq!(failing(&files, "'team' in object.instance_tags"), ["a.tf", "c.tf", "d.tf"]);
}

#[test]
fn what_the_account_or_the_subnet_decides_fails_no_policy() {
    let template = |name, tokens: &str, is_safe: bool| {
        let ebs = block("ebs", &[&format!("encrypted = {is_safe}")]);
        let blocks = [
            block("metadata_options", &[&format!("http_tokens = \"{tokens}\"")]),
            block("network_interfaces", &[&format!("associate_public_ip_address = {}", !is_safe)]),
            block("block_device_mappings", &["device_name = \"/dev/xvda\"", &ebs]),
        ];
        launched(name, &blocks.concat())
    };
    let (safe, exposed) = (template("a", "required", true), template("b", "optional", false));
    let files = [("a.tf", &*safe), ("b.tf", &exposed), ("c.tf", &launched("c", "")), ("d.tf", &managed("d", ""))];
    for assertion in ["object.imdsv2", "!object.public_ip", "object.volumes.all(disk, disk.encrypted)"] {
        assert_eq!(failing(&files, assertion), ["b.tf"], "{assertion}");
    }
}

#[test]
fn a_moved_group_keeps_its_size_from_the_base_and_a_removed_one_has_one() {
    let project =
        Project::committed(&[("main.tf", &(managed("a", "") + &managed("gone", ""))), ("cluster.tf", CLUSTER)]);
    let moved = block("moved", &["from = aws_eks_node_group.a", "to = aws_eks_node_group.b"]);
    project.write("main.tf", managed("b", "").replace("max_size = 4", "max_size = 6") + &moved);
    let output = project.json("diff", &[]);
    let sizes = |name: &str| {
        let group = output["groups"].as_array().unwrap().iter().find(|group| group["name"] == name).unwrap();
        ["before", "after"].map(|side| group["capacity"][side]["nodes"]["max"].as_f64())
    };
    assert_eq!(sizes("aws_eks_node_group.b"), [Some(4.0), Some(6.0)]);
    assert_eq!(sizes("aws_eks_node_group.gone"), [Some(4.0), None]);
}
