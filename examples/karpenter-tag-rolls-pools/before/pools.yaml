apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: web
spec:
  disruption:
    consolidateAfter: 5m
    budgets:
      - nodes: "2"
      - {nodes: "0", schedule: 0 8 * * mon-fri, duration: 10h}
  template:
    spec:
      expireAfter: Never
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements:
        - {key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: batch
spec:
  template:
    spec:
      expireAfter: Never
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements:
        - {key: karpenter.sh/capacity-type, operator: In, values: [spot]}
