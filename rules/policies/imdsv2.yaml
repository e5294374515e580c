id: policy/imdsv2
severity: warning
message: Nodes must require IMDSv2 tokens
why: Without tokens, any request that a workload can be tricked into making can read the node's credentials.
checks:
- kinds: [kops/InstanceGroup]
  select: spec.instanceMetadata.httpTokens
  assert: self == 'required'
  help: "write `httpTokens: required`"
  examples:
    bad: [{spec: {instanceMetadata: {httpTokens: optional}}}]
    good: [{spec: {instanceMetadata: {httpTokens: required}}}, {spec: {}}]
- kinds: [kops/InstanceGroup]
  select: spec.instanceMetadata.httpTokens
  when: cluster.?spec.cloudProvider.orValue('') == 'aws' && version(cluster.?spec.kubernetesVersion.orValue('1.27')) < version('1.27')
  required: true
  message: Nodes must require IMDSv2 tokens, which below Kubernetes 1.27 is the default only from kOps 1.28
  help: "add `instanceMetadata: {httpTokens: required}`"
  examples:
    bad: [{object: {spec: {}}, cluster: {spec: {cloudProvider: aws, kubernetesVersion: 1.26.3}}}]
    good: [{object: {spec: {}}, cluster: {spec: {cloudProvider: aws, kubernetesVersion: 1.27.0}}}]
- kinds: [terraform/aws_launch_template, terraform/aws_launch_configuration]
  select: metadata_options[0].http_tokens
  required: true
  assert: self == 'required'
  help: set `http_tokens = "required"` in `metadata_options`
  examples:
    bad: [{name: a}, {metadata_options: [{http_tokens: optional}]}]
    good: [{metadata_options: [{http_tokens: required}]}]
- kinds: [eksctl/NodeGroup, eksctl/ManagedNodeGroup]
  select: disableIMDSv1
  assert: self || object.?disablePodIMDS.orValue(false)
  help: "write `disableIMDSv1: true`"
  examples:
    bad: [{disableIMDSv1: false}]
    good: [{name: a}, {disableIMDSv1: false, disablePodIMDS: true}]
- kinds: [karpenter/EC2NodeClass]
  select: spec.metadataOptions.httpTokens
  assert: self == 'required'
  help: "write `httpTokens: required`"
  examples:
    bad: [{spec: {metadataOptions: {httpTokens: optional}}}]
    good: [{spec: {}}, {spec: {metadataOptions: {httpTokens: required}}}]
