# kOps 1.12 never applies this price, and never sees these nodes as up to date.
apiVersion: kops/v1alpha2
kind: InstanceGroup
metadata:
  name: nodes
  labels:
    kops.k8s.io/cluster: max-price-with-mixed-policy.example.com
spec:
  role: Node
  image: kope.io/k8s-1.12-debian-stretch-amd64-hvm-ebs-2021-02-05
  subnets: [us-east-2a]
  machineType: m5.large
  minSize: 2
  maxSize: 10
  maxPrice: "0.10"
  mixedInstancesPolicy:
    instances: [m5.large, m5a.large]
    onDemandAboveBase: 0
