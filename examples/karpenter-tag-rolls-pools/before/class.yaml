# Karpenter does not retag instances: a new tag replaces every node of both pools.
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: default
spec:
  role: demo-nodes
  amiSelectorTerms:
    - alias: al2023@v20260101
  subnetSelectorTerms:
    - tags: {karpenter.sh/discovery: demo}
  securityGroupSelectorTerms:
    - tags: {karpenter.sh/discovery: demo}
  tags:
    environment: production
