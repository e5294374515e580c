apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  name: control-plane
  labels:
    kops.k8s.io/cluster: clean.example.com
spec:
  role: Master
  image: 099720109477/ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-amd64-server-20260410
  subnets: [us-east-2a]
  machineType: m5.large
  minSize: 1
  maxSize: 1
