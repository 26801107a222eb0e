"""Karpenter's NodePools. No recording has any, so these objects are written after its API."""

from dataclasses import dataclass

from bench.fleet.objects import Json
from bench.fleet.pools import Member, Pool
from bench.fleet.simulation import Host, Process

KARPENTER = "karpenter.sh"
TEMPLATE = {
    "expireAfter": "720h",
    "nodeClassRef": {"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": "default"},
    "requirements": [{"key": f"{KARPENTER}/capacity-type", "operator": "In", "values": ["on-demand"]}],
}


@dataclass(eq=False)
class Claim(Member):
    body: Json


class NodePool(Pool[Claim]):
    _body: Json

    def create(self) -> None:
        disruption = {"consolidationPolicy": "WhenEmptyOrUnderutilized", "budgets": [{"nodes": "10%"}]}
        self._labels = {f"{KARPENTER}/nodepool": self.name, f"{KARPENTER}/capacity-type": "on-demand"}
        self._body = self._make("NodePool", self.name, {"template": {"spec": TEMPLATE}, "disruption": disruption})
        self._advance(self._body, "ValidationSucceeded", "NodeClassReady", "Ready", change="ADDED")

    def report(self) -> None:
        """Karpenter counts Nodes whether they are Ready or not."""
        nodes = sum(each.node is not None for each in self.members)
        if nodes != self._body["status"].get("nodes"):
            self._body["status"].update(nodes=nodes, resources={"cpu": str(4 * nodes), "nodes": str(nodes)})
            self._advance(self._body)

    def launch(self, host: Host) -> Process:
        claim = Claim(host, self._make("NodeClaim", f"{self.name}-{host.number:x}", TEMPLATE))
        owner = {"apiVersion": f"{KARPENTER}/v1", "kind": "NodePool", "name": self.name}
        owner["uid"] = self._body["metadata"]["uid"]
        claim.body["metadata"].update(labels=self._labels, ownerReferences=[owner])
        self.members.append(claim)
        self._advance(claim.body, change="ADDED")
        yield 2
        claim.body["status"]["providerID"] = host.provider_id
        self._advance(claim.body, "Launched")
        yield self.boot_seconds()
        claim.node = self.world.register(self.cluster, host, self._labels, {})
        claim.body["status"]["nodeName"] = host.name
        self._advance(claim.body, "Registered")
        self.report()
        yield 10
        self._advance(claim.body, "Initialized", "Ready")

    def remove(self, member: Claim) -> Process:
        assert member.node
        member.is_leaving = True
        self.world.edit_spec(member.node, taints=[{"key": f"{KARPENTER}/disrupted", "effect": "NoSchedule"}])
        self._advance(member.body, "Consolidatable", "DisruptionReason")
        yield 1
        member.body["metadata"]["deletionTimestamp"] = self.world.stamp()
        self._advance(member.body)
        yield 20
        self._advance(member.body, "Drained", "VolumesDetached", "InstanceTerminating")
        yield 30
        self.world.delete(member.node)
        self._advance(member.body, change="DELETED")
        self.members.remove(member)
        self.report()

    def _make(self, kind: str, name: str, spec: object) -> Json:
        manager = {"manager": "karpenter", "operation": "Update", "apiVersion": f"{KARPENTER}/v1"}
        metadata = {"name": name, "uid": self.world.uid(), "creationTimestamp": self.world.stamp(), "generation": 1}
        made: Json = {
            "apiVersion": f"{KARPENTER}/v1",
            "kind": kind,
            "metadata": {**metadata, "managedFields": [manager]},
        }
        return {**made, "spec": spec, "status": {"conditions": []}}

    def _advance(self, body: Json, *conditions: str, change: str = "MODIFIED") -> None:
        """Writes the object with these further conditions true."""
        for kind in conditions:
            reason = "Underutilized" if kind == "DisruptionReason" else kind
            entry = {"type": kind, "status": "True", "reason": reason, "lastTransitionTime": self.world.stamp()}
            body["status"]["conditions"].append(entry)
        self.world.write(body, change, self.cluster)
