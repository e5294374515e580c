id: policy/no-zone-rebalance
severity: warning
message: A group that scales across zones must suspend AZRebalance
help: "add `suspendProcesses: [AZRebalance]`, or have one group in each zone"
why: After the autoscaler shrinks a group, AWS evens out its zones by terminating nodes that are in use.
kinds: [kops/InstanceGroup]
select: spec.subnets
when: >-
  object.?spec.role.orValue('') == 'Node' && object.?spec.manager.orValue('') != 'Karpenter'
  && object.?spec.minSize.orValue(2) < object.?spec.maxSize.orValue(2)
assert: size(self) < 2 || 'AZRebalance' in object.?spec.suspendProcesses.orValue([])
examples:
  bad: [{spec: {role: Node, maxSize: 9, subnets: [a, b]}}]
  good:
  - {spec: {role: Node, maxSize: 9, subnets: [a, b], suspendProcesses: [AZRebalance]}}
  - {spec: {role: Node, maxSize: 9, subnets: [a]}}
