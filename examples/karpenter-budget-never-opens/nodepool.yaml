# Meant to replace nodes only on Saturday nights. The smallest active budget holds, so it never replaces any.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: web
spec:
  disruption:
    consolidateAfter: 5m
    budgets:
      - nodes: "0"
      - nodes: 20%
        schedule: 0 22 * * sat
        duration: 4h
  template:
    spec:
      expireAfter: Never
      nodeClassRef:
        group: karpenter.k8s.aws
        kind: EC2NodeClass
        name: default
      requirements:
        - key: karpenter.sh/capacity-type
          operator: In
          values: [on-demand]
