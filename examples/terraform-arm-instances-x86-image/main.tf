# The instance type moved to Graviton and the image did not. The plan succeeds, and EKS refuses the group.
variable "instance_type" {
  default = "m7g.large"
}

resource "aws_eks_node_group" "web" {
  cluster_name           = "demo"
  node_group_name_prefix = "web-"
  node_role_arn          = "arn:aws:iam::123456789012:role/demo-node"
  subnet_ids             = ["subnet-0123456789abcdef0", "subnet-0123456789abcdef1"]
  ami_type               = "AL2023_x86_64_STANDARD"
  instance_types         = [var.instance_type]

  scaling_config {
    min_size     = 3
    desired_size = 3
    max_size     = 9
  }

  lifecycle {
    create_before_destroy = true
  }
}
