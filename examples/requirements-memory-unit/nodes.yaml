# This minimum shuts out the 8 GiB types that it was meant to admit.
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  name: nodes
  labels:
    kops.k8s.io/cluster: requirements-memory-unit.example.com
spec:
  role: Node
  image: 099720109477/ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-amd64-server-20260410
  subnets: [us-east-2a]
  machineType: m5.large
  minSize: 2
  maxSize: 10
  mixedInstancesPolicy:
    onDemandAllocationStrategy: lowest-price
    instanceRequirements:
      cpu: {min: "2", max: "4"}
      memory: {min: 8Gi, max: 16384M}
