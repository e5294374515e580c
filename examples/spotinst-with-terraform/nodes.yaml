# kOps 1.18.0 writes Terraform for this group that does not plan.
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  name: nodes
  labels:
    kops.k8s.io/cluster: spotinst-with-terraform.example.com
    spotinst.io/spot-percentage: "80"
spec:
  role: Node
  image: kope.io/k8s-1.17-debian-stretch-amd64-hvm-ebs-2021-02-05
  subnets: [us-east-2a]
  machineType: m5.large,m5a.large
  minSize: 2
  maxSize: 10
