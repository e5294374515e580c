apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata:
  name: demo
  region: eu-west-1
  version: "1.35"
managedNodeGroups:
- name: web
  instanceType: m6i.large
  minSize: 2
  maxSize: 6
- name: batch
  instanceTypes: [c6i.xlarge, c6a.xlarge]
  spot: true
  minSize: 1
  maxSize: 20
