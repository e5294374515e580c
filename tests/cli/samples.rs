//! Small manifests with known faults, for tests of the tool rather than of a rule.

use crate::support::{BASE, Project};

/// An error, `kops/wrong-type`.
pub const WRONG_TYPE: &str = "  rootVolumeSize: \"200\"\n";

/// A warning, `kops/unknown-field`.
pub const UNKNOWN_FIELD: &str = "  favouriteColour: true\n";

/// A healthy group whose `spec` ends with `extra`, from line 13.
pub fn group(name: &str, extra: &str) -> String {
    format!(
        "\
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  name: {name}
  labels:
    kops.k8s.io/cluster: demo.example.com
spec:
  role: Node
  machineType: m6i.large
  minSize: 1
  maxSize: 2
  subnets: [private-a]
{extra}"
    )
}

/// A group with an error on line 13 and a warning on line 14.
pub fn faulty_group(name: &str) -> String {
    group(name, &[WRONG_TYPE, UNKNOWN_FIELD].concat())
}

/// The healthy Cluster with its control plane.
pub fn cluster() -> String {
    BASE.split("---\n").take(2).collect::<Vec<_>>().join("---\n")
}

pub const NODES: &str = "groups/nodes.yaml";

/// A repository with `cluster.yaml`, and the groups `nodes` and `spot` in `groups/`.
pub fn repository() -> Project {
    let (nodes, spot) = (group("nodes", ""), group("spot", ""));
    Project::committed(&[("cluster.yaml", &cluster()), (NODES, &nodes), ("groups/spot.yaml", &spot)])
}

/// Changes the machine type of the first group in a file, which rolls it.
pub fn resize(project: &Project, file: &str) {
    project.edit(file, "m6i.large", "m6i.xlarge");
}

/// A Terraform group, `web`, of the given instance type.
pub fn node_group(instance_type: &str) -> String {
    format!(
        r#"resource "aws_eks_node_group" "web" {{
  cluster_name    = "demo"
  node_group_name = "web"
  node_role_arn   = "arn:aws:iam::111122223333:role/nodes"
  subnet_ids      = ["subnet-0a1b2c3d"]
  instance_types  = [{instance_type}]
  scaling_config {{
    min_size     = 1
    desired_size = 1
    max_size     = 2
  }}
}}
"#
    )
}

/// That group, with its type in the variable `size`.
pub fn sized_group() -> String {
    node_group("var.size") + "variable \"size\" {\n  default = \"m6i.large\"\n}\n"
}

/// A call of the community's EKS module.
pub fn eks_module(name: &str, version: &str, inputs: &str) -> String {
    format!("module \"{name}\" {{\nsource = \"terraform-aws-modules/eks/aws\"\nversion = \"{version}\"\n{inputs}\n}}\n")
}
