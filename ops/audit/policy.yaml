# The audit policy of a management cluster: every write to Cluster API's objects, and nothing else.
# To add it to a policy of your own, put its rules first and leave out the last.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
omitManagedFields: true
rules:
  # The response names the version that a write made.
  - level: RequestResponse
    verbs: [update, patch]
    resources:
      - {group: cluster.x-k8s.io, resources: ["*/scale"]}
      - {group: controlplane.cluster.x-k8s.io, resources: ["*/scale"]}
  # Before Kubernetes 1.37, logging the body of one server-side apply that is written in YAML loses the webhook's whole
  # batch. From 1.37 on, make this RequestResponse.
  - level: Metadata
    verbs: [patch]
    resources:
      - {group: cluster.x-k8s.io}
      - {group: controlplane.cluster.x-k8s.io}
      - {group: infrastructure.cluster.x-k8s.io}
  # Only its request shows whether a deletion was a dry run.
  - level: RequestResponse
    verbs: [create, update, delete, deletecollection]
    resources:
      - {group: cluster.x-k8s.io}
      - {group: controlplane.cluster.x-k8s.io}
      - {group: infrastructure.cluster.x-k8s.io}
  - level: None
