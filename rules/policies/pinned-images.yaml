id: policy/pinned-images
severity: warning
message: A node image must be pinned
help: name one image, and raise it in an edit of its own
why: An image that floats changes with no edit to review, and rolls the nodes at the next unrelated apply.
checks:
- kinds: [kops/InstanceGroup]
  select: spec.image
  required: true
  assert: "!self.matches('[*]|:latest$|^(resolve:)?ssm:.*/(current|latest|recommended)/|/family/')"
  examples:
    bad:
    - {spec: {role: Node}}
    - {spec: {image: "099720109477/ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-amd64-server-*"}}
    - {spec: {image: "ssm:/aws/service/canonical/ubuntu/server/24.04/stable/current/amd64/hvm/ebs-gp3/ami-id"}}
    good: [{spec: {image: ami-0123456789abcdef0}}]
- kinds: [terraform/aws_eks_node_group]
  select: release_version
  when: "!has(object.launch_template) && object.?ami_type.orValue('') != 'CUSTOM'"
  required: true
  examples:
    bad: [{ami_type: AL2023_x86_64_STANDARD}]
    good: [{release_version: 1.33.5-20251103}]
- kinds: [karpenter/EC2NodeClass]
  select: spec.amiSelectorTerms[*]
  assert: >-
    !self.?alias.orValue('').matches('^(al2|al2023|bottlerocket)@latest$') && !self.?name.orValue('').contains('*')
    && !self.?ssmParameter.orValue('').matches('/(current|latest|recommended)/')
  examples:
    bad: [{spec: {amiSelectorTerms: [{alias: al2023@latest}]}}, {spec: {amiSelectorTerms: [{name: "node-*"}]}}]
    # A Windows alias has no other version.
    good: [{spec: {amiSelectorTerms: [{alias: al2023@v20251103}, {alias: windows2022@latest}]}}]
