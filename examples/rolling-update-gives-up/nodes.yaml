# On kOps 1.17, one reclaimed spot instance can end a rolling update.
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  name: nodes
  labels:
    kops.k8s.io/cluster: rolling-update-gives-up.example.com
spec:
  role: Node
  image: kope.io/k8s-1.17-debian-stretch-amd64-hvm-ebs-2021-02-05
  subnets: [us-east-2a]
  machineType: m5.large
  minSize: 2
  maxSize: 10
  mixedInstancesPolicy:
    instances: [m5.large, m5a.large]
    onDemandAboveBase: 0
