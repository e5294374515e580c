id: policy/highly-available-control-plane
severity: warning
message: etcd needs at least three members
help: add control-plane groups in other zones, each with a member of every etcd cluster
why: With fewer, the loss of one machine or one zone takes the API away, and so does every rolling update.
kinds: [kops/Cluster]
select: spec.etcdClusters[*].etcdMembers
assert: size(self) >= 3
examples:
  bad: [{spec: {etcdClusters: [{etcdMembers: [{name: a}]}]}}]
  good: [{spec: {etcdClusters: [{etcdMembers: [{name: a}, {name: b}, {name: c}]}]}}]
