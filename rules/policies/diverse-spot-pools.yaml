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
- kinds: [eksctl/ManagedNodeGroup]
  select: spot
  when: self && !has(object.instanceSelector) && (has(object.instanceTypes) || !has(object.launchTemplate))
  assert: size(object.?instanceTypes.orValue([])) >= 3
  examples:
    bad: [{spot: true}, {spot: true, instanceTypes: [m6i.large, m6a.large]}]
    good: [{spot: false}, {spot: true, instanceSelector: {vCPUs: 2}}, {spot: true, instanceTypes: [a, b, c]}]
- kinds: [eksctl/NodeGroup]
  select: instancesDistribution.instanceTypes
  when: object.instancesDistribution.?onDemandPercentageAboveBaseCapacity.orValue(100) < 100
  assert: size(self) >= 3
  examples:
    bad: [{instancesDistribution: {onDemandPercentageAboveBaseCapacity: 0, instanceTypes: [m6i.large]}}]
    good: [{instancesDistribution: {instanceTypes: [m6i.large]}}]
- kinds: [karpenter/NodePool]
  select: spec.template.spec.requirements[*]
  when: >-
    self.?key.orValue('') == 'node.kubernetes.io/instance-type' && self.?operator.orValue('') == 'In'
    && object.spec.template.spec.requirements.exists(other, other.?key.orValue('') == 'karpenter.sh/capacity-type'
    && other.?operator.orValue('') == 'In' && 'spot' in other.?values.orValue([]))
  assert: size(self.?values.orValue([])) >= 3
  examples:
    bad:
    - spec:
        template:
          spec:
            requirements:
            - {key: karpenter.sh/capacity-type, operator: In, values: [spot]}
            - {key: node.kubernetes.io/instance-type, operator: In, values: [m6i.large]}
    good:
    - spec: {template: {spec: {requirements: [{key: karpenter.sh/capacity-type, operator: In, values: [spot]}]}}}
