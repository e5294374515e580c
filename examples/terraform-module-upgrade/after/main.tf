# The only edit between before/ and after/ is the module's version, and it re-creates the node group.
module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "15.1.0"

  cluster_name    = "demo"
  cluster_version = "1.19"
  vpc_id          = "vpc-0123456789abcdef0"
  subnets         = ["subnet-0123456789abcdef0", "subnet-0123456789abcdef1"]

  node_groups = {
    web = {
      instance_type    = "m5.large"
      min_capacity     = 3
      desired_capacity = 3
      max_capacity     = 9
    }
  }
}
