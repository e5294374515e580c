id: policy/current-generation
severity: warning
message: Instance types must be of a current generation
help: replace `{{ self }}` with a newer family
why: Older families cost more for the same work, and are the first to run out in a zone.
checks:
- kinds: [kops/InstanceGroup]
  select: spec.machineType
  assert: instanceType(self).currentGeneration
  examples:
    bad: [{spec: {machineType: m3.large}}]
    good: [{spec: {machineType: m7i.large}}, {spec: {machineType: e2-standard-4}}]
- kinds: [kops/InstanceGroup]
  select: spec.mixedInstancesPolicy.instances[*]
  assert: instanceType(self).currentGeneration
  examples:
    bad: [{spec: {mixedInstancesPolicy: {instances: [m7i.large, c3.large]}}}]
    good: [{spec: {mixedInstancesPolicy: {instances: [m7i.large]}}}]
- kinds: [terraform/aws_eks_node_group]
  select: instance_types[*]
  assert: instanceType(self).currentGeneration
  examples:
    bad: [{instance_types: [m3.large]}]
    good: [{instance_types: [m7i.large]}]
- kinds: [terraform/aws_launch_template, terraform/aws_launch_configuration]
  select: instance_type
  assert: instanceType(self).currentGeneration
  examples:
    bad: [{instance_type: m3.large}]
    good: [{instance_type: m7i.large}]
