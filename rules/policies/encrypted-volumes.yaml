id: policy/encrypted-volumes
severity: warning
message: Volumes must be encrypted
help: turn encryption on; a volume that exists is not encrypted afterwards
why: Disks hold secrets, logs and images, and their snapshots outlive the node.
checks:
- kinds: [kops/InstanceGroup]
  select: spec.rootVolumeEncryption
  assert: self
  examples:
    bad: [{spec: {rootVolumeEncryption: false}}]
    good: [{spec: {rootVolumeEncryption: true}}, {spec: {}}]
- kinds: [kops/InstanceGroup]
  select: spec.volumes[*].encrypted
  assert: self
  examples:
    bad: [{spec: {volumes: [{encrypted: false}]}}]
    good: [{spec: {volumes: [{encrypted: true}]}}]
- kinds: [kops/Cluster]
  select: spec.etcdClusters[*].etcdMembers[*].encryptedVolume
  when: object.?spec.cloudProvider.orValue('') == 'aws'
  required: true
  assert: self
  examples:
    bad: [{spec: {cloudProvider: aws, etcdClusters: [{etcdMembers: [{name: a}]}]}}]
    good: [{spec: {cloudProvider: aws, etcdClusters: [{etcdMembers: [{encryptedVolume: true}]}]}}]
- kinds: [terraform/aws_launch_template]
  select: block_device_mappings[*].ebs[*].encrypted
  required: true
  assert: self in [true, 'true']
  examples:
    bad: [{block_device_mappings: [{ebs: [{volume_size: 80}]}]}]
    good: [{block_device_mappings: [{ebs: [{encrypted: true}]}]}]
- kinds: [eksctl/NodeGroup, eksctl/ManagedNodeGroup]
  select: volumeEncrypted
  when: "!('launchTemplate' in object)"
  required: true
  assert: self
  examples:
    bad: [{name: a}, {volumeEncrypted: false}]
    good: [{volumeEncrypted: true}, {launchTemplate: {id: lt-1}}]
- kinds: [eksctl/NodeGroup, eksctl/ManagedNodeGroup]
  select: additionalVolumes[*].volumeEncrypted
  required: true
  assert: self
  examples:
    bad: [{additionalVolumes: [{volumeSize: 80}]}]
    good: [{additionalVolumes: [{volumeEncrypted: true}]}]
# Karpenter's own mappings are encrypted, but a list replaces them.
- kinds: [karpenter/EC2NodeClass]
  select: spec.blockDeviceMappings[*].ebs
  assert: self.?encrypted.orValue(false)
  examples:
    bad: [{spec: {blockDeviceMappings: [{ebs: {volumeSize: 80Gi}}]}}]
    good: [{spec: {}}, {spec: {blockDeviceMappings: [{ebs: {encrypted: true}}]}}]
