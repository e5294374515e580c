apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata:
  name: rolling-update-gives-up.example.com
spec:
  kubernetesVersion: 1.17.17
  cloudProvider: aws
  configBase: s3://example-kops-state/rolling-update-gives-up.example.com
  api:
    loadBalancer:
      type: Public
  authorization:
    rbac: {}
  etcdClusters:
  - name: main
    etcdMembers:
    - {name: a, instanceGroup: control-plane}
  - name: events
    etcdMembers:
    - {name: a, instanceGroup: control-plane}
  iam:
    legacy: false
  kubelet:
    anonymousAuth: false
  kubernetesApiAccess: [198.51.100.0/24]
  sshAccess: [198.51.100.0/24]
  networkCIDR: 10.20.0.0/16
  nonMasqueradeCIDR: 100.64.0.0/10
  networking:
    calico: {}
  subnets:
  - {name: us-east-2a, type: Public, zone: us-east-2a, cidr: 10.20.0.0/20}
  topology:
    masters: public
    nodes: public
    dns:
      type: Public
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  name: control-plane
  labels:
    kops.k8s.io/cluster: rolling-update-gives-up.example.com
spec:
  role: Master
  image: kope.io/k8s-1.17-debian-stretch-amd64-hvm-ebs-2021-02-05
  subnets: [us-east-2a]
  machineType: m5.large
  minSize: 1
  maxSize: 1
