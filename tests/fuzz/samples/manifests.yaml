apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineHealthCheck
metadata: {name: workers, namespace: team}
spec:
  clusterName: prod
  maxUnhealthy: 40%
  unhealthyRange: "[1-3]"
  nodeStartupTimeout: 10m
  selector:
    matchExpressions: [{key: role, operator: In, values: [worker]}]
  unhealthyConditions:
    - &ready {type: Ready, status: "False", timeout: 300s}
    - {<<: *ready, status: Unknown}
---
apiVersion: v1
kind: Event
metadata: {name: e, namespace: team}
involvedObject: {apiVersion: cluster.x-k8s.io/v1beta1, kind: Machine, name: m, namespace: team}
type: Warning
message: |
  It failed.
