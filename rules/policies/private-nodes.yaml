id: policy/private-nodes
severity: warning
message: Nodes must have no public address
help: move the group to private subnets
why: A node with a public address is one security-group mistake away from the internet.
checks:
- kinds: [kops/InstanceGroup]
  select: spec.subnets[*]
  when: object.?spec.role.orValue('') != 'Bastion' && object.?spec.associatePublicIp.orValue(true)
  assert: "!cluster.?spec.subnets.orValue([]).exists(s, s.?name.orValue('') == self && s.?type.orValue('') in ['Public', 'Utility'])"
  examples:
    bad: [{object: {spec: {subnets: [a]}}, cluster: {spec: {subnets: [{name: a, type: Public}]}}}]
    good: [{object: {spec: {subnets: [a]}}, cluster: {spec: {subnets: [{name: a, type: Private}]}}}]
- kinds: [terraform/aws_launch_template]
  select: network_interfaces[*].associate_public_ip_address
  assert: "!(self in [true, 'true'])"
  help: set it to false
  examples:
    bad: [{network_interfaces: [{associate_public_ip_address: true}]}]
    good: [{network_interfaces: [{associate_public_ip_address: false}]}]
# A group that names its subnets may be in private ones.
- kinds: [eksctl/NodeGroup, eksctl/ManagedNodeGroup]
  select: privateNetworking
  when: "!has(object.subnets)"
  required: true
  assert: self
  help: "write `privateNetworking: true`"
  examples:
    bad: [{name: a}, {privateNetworking: false}]
    good: [{privateNetworking: true}, {subnets: [subnet-1]}]
- kinds: [karpenter/EC2NodeClass]
  select: spec.associatePublicIPAddress
  assert: "!self"
  help: set it to false
  examples:
    bad: [{spec: {associatePublicIPAddress: true}}]
    good: [{spec: {associatePublicIPAddress: false}}]
