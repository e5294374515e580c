id: policy/api-not-public
severity: warning
message: The Kubernetes API must not be open to the whole internet
help: list the ranges that need it, or make the endpoint private
why: A limit on addresses still holds when a credential leaks or the API server has a flaw.
checks:
- kinds: [kops/Cluster]
  select: spec.kubernetesApiAccess[*]
  when: object.?spec.api.loadBalancer.type.orValue('') != 'Internal'
  assert: "!self.endsWith('/0')"
  examples:
    bad: [{spec: {kubernetesApiAccess: [0.0.0.0/0]}}]
    good:
    - {spec: {kubernetesApiAccess: [203.0.113.0/24]}}
    - {spec: {kubernetesApiAccess: [0.0.0.0/0], api: {loadBalancer: {type: Internal}}}}
- kinds: [terraform/aws_eks_cluster]
  select: vpc_config[*].public_access_cidrs
  when: object.vpc_config.exists(vpc, vpc.?endpoint_public_access.orValue(true) != false)
  required: true
  assert: "!self.exists(range, range.endsWith('/0'))"
  examples:
    bad: [{vpc_config: [{subnet_ids: [a]}]}, {vpc_config: [{public_access_cidrs: [0.0.0.0/0]}]}]
    good: [{vpc_config: [{endpoint_public_access: false}]}, {vpc_config: [{public_access_cidrs: [203.0.113.0/24]}]}]
- kinds: [eksctl/ClusterConfig]
  select: vpc.publicAccessCIDRs
  when: >-
    object.?vpc.clusterEndpoints.publicAccess.orValue(true) && !object.?privateCluster.enabled.orValue(false)
    && !object.?outpost.controlPlaneOutpostARN.hasValue()
  required: true
  assert: "size(self) > 0 && !self.exists(range, range.endsWith('/0'))"
  examples:
    bad: [{metadata: {name: a}}, {vpc: {publicAccessCIDRs: [0.0.0.0/0]}}]
    good:
    - {vpc: {publicAccessCIDRs: [203.0.113.0/24]}}
    - {vpc: {clusterEndpoints: {publicAccess: false}}}
    - {privateCluster: {enabled: true}}
