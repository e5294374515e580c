//! The benchmark's Terraform and Terragrunt.

use std::fmt::Write;

use anyhow::Result;

use super::tree::Tree;

const GROUP_FOR_EACH_KEY: &str = r#"
variable "teams" {}
variable "cluster" {}
resource "aws_eks_node_group" "team" {
  for_each = var.teams
  cluster_name = var.cluster
  node_group_name_prefix = each.key
  instance_types = [each.value]
  scaling_config {
    min_size = 1
    max_size = 5
    desired_size = 1
  }
}
"#;

fn variables(cluster: usize, teams: usize) -> String {
    let teams = String::from_iter((0..teams).map(|team| format!("  team-{team} = \"m6i.large\"\n")));
    format!("cluster = \"c{cluster}\"\nteams = {{\n{teams}}}\n")
}

pub fn for_each_keys(count: usize) -> Result<Tree> {
    let mut tree = Tree::of_groups(count);
    tree.add("main.tf", GROUP_FOR_EACH_KEY);
    tree.add("terraform.tfvars", variables(0, count));
    Ok(tree)
}

/// Each has ten groups.
pub fn environments(count: usize) -> Result<Tree> {
    let mut tree = Tree::of_groups(count * 10);
    tree.add("main.tf", GROUP_FOR_EACH_KEY);
    (0..count).for_each(|number| tree.add(format!("environments/e{number}.tfvars"), variables(number, 10)));
    Ok(tree)
}

pub fn terragrunt_units(count: usize) -> Result<Tree> {
    let mut tree = Tree::of_groups(count * 3);
    tree.add("modules/nodes/main.tf", GROUP_FOR_EACH_KEY);
    for number in 0..count {
        let unit =
            format!("terraform {{\n  source = \"../../modules/nodes\"\n}}\ninputs = {{\n{}}}\n", variables(number, 3));
        tree.add(format!("live/e{number}/terragrunt.hcl"), unit);
    }
    Ok(tree)
}

/// Half are in the EKS module, and half are resources.
pub fn groups(count: usize) -> Result<Tree> {
    let mut text = String::from(
        "module \"eks\" {\n  source = \"terraform-aws-modules/eks/aws\"\n  version = \"20.8.0\"\n  \
         cluster_name = \"demo\"\n  cluster_version = \"1.31\"\n  eks_managed_node_groups = {\n",
    );
    for number in 0..count / 2 {
        writeln!(text, "    team-{number} = {{ instance_types = [\"m6i.large\"], min_size = 1, max_size = 5 }}")?;
    }
    text += "  }\n}\n";
    for number in 0..count / 2 {
        writeln!(
            text,
            "resource \"aws_eks_node_group\" \"team_{number}\" {{\n  cluster_name = \"demo\"\n  \
             node_group_name_prefix = \"team-{number}\"\n  instance_types = [\"m6i.large\"]\n  \
             scaling_config {{\n    min_size = 1\n    max_size = 5\n    desired_size = 1\n  }}\n}}"
        )?;
    }
    let mut tree = Tree::of_groups(count);
    tree.add("main.tf", text);
    Ok(tree)
}
