id: policy/diverse-spot-pools
severity: warning
message: A spot group needs at least three instance types
help: add types of the same size from other families or generations
why: AWS reclaims spot capacity a type at a time, so a group of one type can lose all its nodes at once.
checks:
- kinds: [kops/InstanceGroup]
  select: spec.mixedInstancesPolicy
  when: self.?onDemandAboveBase.orValue(100) < 100 && !has(self.instanceRequirements)
  assert: size(self.?instances.orValue([])) >= 3
  examples:
    bad: [{spec: {mixedInstancesPolicy: {onDemandAboveBase: 0, instances: [m6i.large]}}}]
    good:
    - {spec: {mixedInstancesPolicy: {onDemandAboveBase: 0, instances: [m5.large, m6a.large, m6i.large]}}}
    - {spec: {mixedInstancesPolicy: {instances: [m6i.large]}}}
- kinds: [kops/InstanceGroup]
  select: spec.maxPrice
  assert: has(object.spec.mixedInstancesPolicy)
  help: add a `mixedInstancesPolicy` with several types
  examples:
    bad: [{spec: {maxPrice: "0.10"}}]
    good: [{spec: {maxPrice: "0.10", mixedInstancesPolicy: {}}}]
- kinds: [terraform/aws_eks_node_group]
  select: instance_types
  when: object.?capacity_type.orValue('') == 'SPOT'
  assert: size(self) >= 3
  examples:
    bad: [{capacity_type: SPOT, instance_types: [m6i.large]}]
    good: [{instance_types: [m6i.large]}]
