id: policy/network-load-balancer
severity: warning
message: The API's load balancer must be of the class Network
help: "write `class: Network`; the API's address changes when that is applied"
why: kOps is retiring Classic load balancers, and a cluster that has one must move before it can be upgraded further.
kinds: [kops/Cluster]
select: spec.api.loadBalancer
when: object.?spec.cloudProvider.orValue('') == 'aws'
assert: self.?class.orValue('Classic') == 'Network'
examples:
  bad: [{spec: {cloudProvider: aws, api: {loadBalancer: {type: Public}}}}]
  good: [{spec: {cloudProvider: aws, api: {loadBalancer: {class: Network}}}}]
