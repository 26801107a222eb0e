"""Stands in for Cluster API: its CRDs, and the objects that users and controllers would write."""

from datetime import datetime, timezone

from live.kube import encoded
from support.poolbook import eventually

GROUP = "cluster.x-k8s.io"
CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
NODES = "/api/v1/nodes"


def now():
    return datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def install_crd(server, kind, group=GROUP, version="v1beta2", scope="Namespaced"):
    plural = kind.lower() + "s"
    scale = {"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"}
    served = {
        "name": version,
        "served": True,
        "storage": True,
        "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}},
        "subresources": {"status": {}, "scale": scale},
    }
    spec = {"group": group, "scope": scope, "names": {"kind": kind, "plural": plural}, "versions": [served]}
    server.call("POST", CRDS, {"metadata": {"name": f"{plural}.{group}"}, "spec": spec})
    eventually(lambda: server.status_of(f"/apis/{group}/{version}/{plural}") == 200)


def make_token(server, namespace, rules, cluster_wide=False):
    """Makes the service account `poolbook` anew, which ends its earlier tokens, and returns a token of it."""
    accounts = f"/api/v1/namespaces/{namespace}/serviceaccounts"
    if server.status_of(f"{accounts}/poolbook") == 200:
        server.call("DELETE", f"{accounts}/poolbook")
    else:
        rbac = "/apis/rbac.authorization.k8s.io/v1/" + ("cluster" if cluster_wide else f"namespaces/{namespace}/")
        role = server.call("POST", f"{rbac}roles", {"metadata": {"name": namespace}, "rules": rules})
        binding = {
            "metadata": {"name": namespace},
            "roleRef": {"kind": role["kind"], "name": namespace},
            "subjects": [{"kind": "ServiceAccount", "name": "poolbook", "namespace": namespace}],
        }
        server.call("POST", f"{rbac}rolebindings", binding)
    server.call("POST", accounts, {"metadata": {"name": "poolbook"}})
    return server.call("POST", f"{accounts}/poolbook/token", {"spec": {}})["status"]["token"]


class Fleet:
    """A namespace with the Cluster `prod`, whose pool `workers` lists the instances a and b. Only a has joined."""

    def __init__(self, management, workload, namespace):
        self.management, self.workload, self.namespace = management, workload, namespace
        self.source = f"{namespace}/prod"
        management.call("POST", "/api/v1/namespaces", {"metadata": {"name": namespace}})
        workload.call("DELETE", NODES)
        self.add_cluster("prod", workload.kubeconfig(workload.client_certificate()))
        self.add_pool("workers", providerIDList=["test:///a", "test:///b"])
        self.join("a")

    def path(self, kind, name="", api_version=f"{GROUP}/v1beta2"):
        root = "api" if api_version == "v1" else "apis"
        return f"/{root}/{api_version}/namespaces/{self.namespace}/{kind.lower()}s/{name}".rstrip("/")

    def create(self, kind, name, api_version=f"{GROUP}/v1beta2", labels=None, status=None, **fields):
        body = {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "labels": labels}, **fields}
        made = self.management.call("POST", self.path(kind, api_version=api_version), body)
        if status:
            made = self.management.call("PATCH", self.path(kind, f"{name}/status", api_version), {"status": status})
        return made

    def delete(self, kind, name):
        self.management.call("DELETE", self.path(kind, name))

    def add_cluster(self, name, kubeconfig):
        self.create("Secret", f"{name}-kubeconfig", "v1", data={"value": encoded(kubeconfig)})
        kinds = ("InfrastructureReady", "ControlPlaneInitialized")
        conditions = [{"type": kind, "status": "True", "lastTransitionTime": now()} for kind in kinds]
        self.create("Cluster", name, spec={}, status={"conditions": conditions})

    def set_kubeconfig(self, text):
        self.management.call("PATCH", self.path("Secret", "prod-kubeconfig", "v1"), {"data": {"value": encoded(text)}})

    def add_pool(self, name, **spec):
        return self.create("MachinePool", name, spec={"clusterName": "prod", "replicas": 2, **spec})

    def scale(self, replicas):
        self.management.call("PATCH", self.path("MachinePool", "workers/scale"), {"spec": {"replicas": replicas}})

    def join(self, name):
        status = {"conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": now()}]}
        node = {"metadata": {"name": name}, "spec": {"providerID": f"test:///{name}"}, "status": status}
        return self.workload.call("POST", NODES, node)

    def set_ready(self, name, status):
        """Returns the time of the transition."""
        condition = {"type": "Ready", "status": status, "lastTransitionTime": now()}
        self.workload.call("PATCH", f"{NODES}/{name}/status", {"status": {"conditions": [condition]}})
        return datetime.fromisoformat(condition["lastTransitionTime"])

    def touch(self, name, value):
        """Makes a new version of a Node, and returns its resourceVersion."""
        node = self.workload.call("PATCH", f"{NODES}/{name}", {"metadata": {"labels": {"touched": str(value)}}})
        return node["metadata"]["resourceVersion"]
