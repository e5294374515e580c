id: policy/ssh-not-public
severity: warning
message: SSH must not be open to the whole internet
help: list the ranges of your offices or your VPN
why: Open ports are scanned within minutes, and one leaked key is then enough.
checks:
- kinds: [kops/Cluster]
  select: spec.sshAccess[*]
  assert: "!self.endsWith('/0')"
  examples:
    bad: [{spec: {sshAccess: [0.0.0.0/0]}}, {spec: {sshAccess: ["::/0"]}}]
    good: [{spec: {sshAccess: [203.0.113.0/24]}}]
- kinds: [terraform/aws_eks_node_group]
  select: remote_access[*].source_security_group_ids
  when: has(object.remote_access[0].ec2_ssh_key)
  required: true
  assert: size(self) > 0
  help: list the security groups that may connect
  examples:
    bad: [{remote_access: [{ec2_ssh_key: ops}]}]
    good: [{remote_access: [{ec2_ssh_key: ops, source_security_group_ids: [sg-1]}]}]
- kinds: [eksctl/NodeGroup, eksctl/ManagedNodeGroup]
  select: ssh
  when: >-
    self.?allow.orValue(has(self.publicKey) || has(self.publicKeyName) || has(self.publicKeyPath))
    && !object.?privateNetworking.orValue(false)
  assert: size(self.?sourceSecurityGroupIds.orValue([])) > 0
  help: "list the security groups that may connect in `sourceSecurityGroupIds`, or write `privateNetworking: true`"
  examples:
    bad: [{ssh: {allow: true}}, {ssh: {publicKeyName: ops}}]
    good:
    - {ssh: {allow: false, publicKeyName: ops}}
    - {ssh: {allow: true, sourceSecurityGroupIds: [sg-1]}}
    - {ssh: {allow: true}, privateNetworking: true}
