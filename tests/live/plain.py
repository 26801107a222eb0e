"""A cluster that has no CRDs until a test installs some, and the objects that Karpenter would write there."""

from live.fleet import CRDS, NODES, install_crd, now
from support.poolbook import eventually

KARPENTER = "karpenter.sh"
EVENTS = "/api/v1/namespaces/default/events"


def ready(status="True"):
    return {"conditions": [{"type": "Ready", "status": status, "lastTransitionTime": now()}]}


class PlainCluster:
    def __init__(self, server):
        self.server = server
        self.karpenter = f"{KARPENTER}/v1"

    def clear(self):
        self.server.call("DELETE", NODES)
        self.server.call("DELETE", EVENTS)
        self.remove_crds()

    def remove_crds(self):
        crds = self.server.call("GET", CRDS)["items"]
        groups = {crd["spec"]["group"] for crd in crds}
        for crd in crds:  # Deleting them as a collection would leave their objects in etcd.
            self.server.call("DELETE", f"{CRDS}/{crd['metadata']['name']}")
        eventually(lambda: not self.server.call("GET", CRDS)["items"])
        eventually(lambda: not groups & {group["name"] for group in self.server.call("GET", "/apis")["groups"]})

    def install(self, group, version, *kinds, scope="Namespaced"):
        """Returns once discovery has the kinds."""
        for kind in kinds:
            install_crd(self.server, kind, group, version, scope)
        eventually(lambda: group in {each["name"] for each in self.server.call("GET", "/apis")["groups"]})
        path = f"/apis/{group}/{version}"
        eventually(lambda: self.server.status_of(path) == 200)
        eventually(lambda: {each["kind"] for each in self.server.call("GET", path)["resources"]} >= set(kinds))

    def install_karpenter(self, version="v1"):
        self.karpenter = f"{KARPENTER}/{version}"
        self.install(KARPENTER, version, "NodePool", "NodeClaim", scope="Cluster")

    def create(self, api_version, kind, name, namespace=None, labels=None, **fields):
        scope = f"/namespaces/{namespace}" if namespace else ""
        body = {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "labels": labels}, **fields}
        return self.server.call("POST", f"/apis/{api_version}{scope}/{kind.lower()}s", body)

    def add_node(self, name, labels=None):
        node = {"metadata": {"name": name, "labels": labels}, "spec": {"providerID": f"test:///{name}"}}
        self.server.call("POST", NODES, node | {"status": ready()})

    def set_ready(self, name, status):
        self.server.call("PATCH", f"{NODES}/{name}/status", {"status": ready(status)})

    def add_node_pool(self, name):
        self.create(self.karpenter, "NodePool", name, spec={"limits": {"cpu": "100"}})

    def add_node_claim(self, name, pool):
        self.create(self.karpenter, "NodeClaim", name, labels={f"{KARPENTER}/nodepool": pool}, spec={})

    def add_event(self, name, kind, api_version, **subject):
        about = {"apiVersion": api_version, "kind": kind, "name": "a", **subject}
        self.server.call("POST", EVENTS, {"metadata": {"name": name}, "involvedObject": about})
