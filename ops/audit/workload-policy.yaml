# The audit policy of a cluster whose Nodes are recorded: who made, changed or deleted a Node, or one of Karpenter's
# NodePools and NodeClaims.
# To add it to a policy of your own, put its rules first and leave out the last.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
omitManagedFields: true
rules:
  # Kubelets' heartbeats.
  - level: None
    userGroups: ["system:nodes"]
    resources: [{group: "", resources: [nodes/status]}]
  # See policy.yaml. From Kubernetes 1.37 on, make this RequestResponse.
  - level: Metadata
    verbs: [patch]
    resources:
      - {group: "", resources: [nodes, nodes/status]}
      - {group: karpenter.sh, resources: [nodepools, nodepools/scale, nodeclaims]}
  - level: RequestResponse
    verbs: [create, update, delete, deletecollection]
    resources:
      - {group: "", resources: [nodes, nodes/status]}
      - {group: karpenter.sh, resources: [nodepools, nodepools/scale, nodeclaims]}
  - level: None
