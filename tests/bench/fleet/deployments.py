"""MachineDeployments and control planes. Each Machine goes through every version that a recorded one did."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from bench.fleet.objects import CAPI, OF_DEPLOYMENTS, VERSION, Json, Version, compact, condition, script_of
from bench.fleet.pools import CHURN_SECONDS, Member, Pool
from bench.fleet.simulation import ZONES, Host, Process, Simulation

REVISION = "machinedeployment.clusters.x-k8s.io/revision"
GROUP_LABEL = f"node.{CAPI}/group"


@dataclass(eq=False)
class Machine(Member):
    name: str
    owner: Json
    values: dict[bytes, bytes | int]  # For the patterns of its script.
    conditions: dict[str, Json] = field(default_factory=dict)  # Where it differs from its script.


def own(body: Json, owner: Json) -> None:
    reference = {"apiVersion": owner["apiVersion"], "kind": owner["kind"], "controller": True}
    body["metadata"]["ownerReferences"] = [reference | {key: owner["metadata"][key] for key in ("name", "uid")}]


class MachineOwner(Pool[Machine]):
    owner: Json  # Of new Machines.
    node_labels: dict[str, str]

    def __init__(self, world: Simulation, cluster: str, name: str, size: int, owner_kind: str) -> None:
        super().__init__(world, cluster, name, size)
        self._script = script_of(owner_kind)
        self._written: dict[str, object] = {}

    def launch(self, host: Host) -> Process:
        owner = self.owner["metadata"]
        name = f"{owner['name']}-{host.number:05x}"
        texts = {"name": name, "uid": self.world.uid(), "owner": owner["name"], "owner_uid": owner["uid"]}
        texts |= {"cluster": self.cluster, "pool": self.name, "hash": owner["labels"].get("machine-template-hash", "")}
        texts |= {"zone": host.zone, "provider_id": host.provider_id, "node": host.name, "address": host.address}
        values: dict[bytes, bytes | int] = {key.encode(): text.encode() for key, text in (texts | host.ids).items()}
        machine = Machine(host, name, self.owner, values)
        self.members.append(machine)
        first, *later = self._script.coming
        self._write(machine, first, "ADDED")
        self.report()
        for version in later:
            yield version.seconds
            if version.has_node and not machine.node:
                yield self.boot_seconds()
                annotations = self.node_annotations(name, machine.owner)
                machine.node = self.world.register(self.cluster, host, self.node_labels, annotations)
            self._write(machine, version)
        self.report()

    def remove(self, member: Machine) -> Process:
        assert member.node
        member.is_leaving = True
        first, *between, last = self._script.going
        self._write(member, first)
        self.report()
        for version in between:
            yield version.seconds
            if version.is_draining and not member.node.body["spec"].get("unschedulable"):
                self.world.edit_spec(member.node, unschedulable=True)
            self._write(member, version)
        self.world.delete(member.node)
        self._write(member, last, "DELETED")
        self.members.remove(member)
        self.report()

    def show_readiness(self, member: Machine) -> None:
        failed = {"Ready": "ReadyUnknown", "NodeReady": "NodeReadyUnknown", "NodeHealthy": "NodeHealthyUnknown"}
        if member.is_ready:
            for kind in failed:
                del member.conditions[kind]
            self._write(member, self._script.coming[-1])
        else:
            self.set_conditions(member, "Unknown", failed)

    def show_verdict(self, member: Machine, is_healthy: bool) -> None:
        reason = "HealthCheckSucceeded" if is_healthy else "UnhealthyNode"
        self.set_conditions(member, str(is_healthy), {"HealthCheckSucceeded": reason})

    def set_conditions(self, machine: Machine, status: str, reasons: dict[str, str]) -> None:
        for kind, reason in reasons.items():
            machine.conditions[kind] = {"status": status, "reason": reason, "lastTransitionTime": self.world.stamp()}
        self._write(machine, self._script.coming[-1])

    def write_counts(self, body: Json, desired: int, machines: Sequence[Machine]) -> None:
        """Writes an owner of these Machines, unless nothing in it would change."""
        metadata, status = body["metadata"], body["status"]
        ready, current = sum(each.is_ready for each in machines), sum(each.owner is self.owner for each in machines)
        state = (desired, len(machines), ready, current, metadata["generation"])
        if self._written.get(metadata["uid"]) == state:
            return
        metadata["generation"] += body["spec"]["replicas"] != desired
        body["spec"]["replicas"] = desired
        status.update(replicas=len(machines), readyReplicas=ready, availableReplicas=ready, upToDateReplicas=current)
        status["observedGeneration"] = metadata["generation"]
        self.world.write(body, "MODIFIED" if metadata["uid"] in self._written else "ADDED")
        self._written[metadata["uid"]] = (*state[:-1], metadata["generation"])

    def _write(self, machine: Machine, version: Version, change: str = "MODIFIED") -> None:
        # A recorded time stands for the moment at which it first appears.
        machine.values.update(dict.fromkeys(version.times - machine.values.keys(), self.world.stamp().encode()))
        machine.values[b"version"] = next(self.world.versions)
        text = version.pattern % machine.values
        if machine.conditions:
            body = json.loads(text)
            for kind, fields in machine.conditions.items():
                condition(body, kind).update(fields)
            text = compact(body)
        self.world.write_text(text, change)


class ControlPlane(MachineOwner):
    """It writes its Cluster too, and nothing happens to it once it is up."""

    node_labels = {"node-role.kubernetes.io/control-plane": ""}

    def __init__(self, world: Simulation, cluster: str) -> None:
        super().__init__(world, cluster, "control-plane", len(ZONES), "KubeadmControlPlane")

    def start(self) -> None:
        self.create()
        for zone in ZONES:
            self.world.spawn(self.launch(self.world.new_host(zone)))

    def create(self) -> None:
        cluster = self.world.make(OF_DEPLOYMENTS, "Cluster", self.cluster, self.cluster)
        cluster["spec"]["controlPlaneRef"]["name"] = self.name
        self.world.write(cluster, "ADDED")
        self.owner = self.world.make(OF_DEPLOYMENTS, "KubeadmControlPlane", self.name, self.cluster)
        self.owner["spec"]["version"] = self.owner["status"]["version"] = VERSION
        del self.owner["status"]["lastRemediation"]
        own(self.owner, cluster)
        self.report()
        self.add_health_check({f"{CAPI}/control-plane": ""})

    def report(self) -> None:
        self.write_counts(self.owner, self.desired, self.members)


class MachineDeployment(MachineOwner):
    def __init__(self, world: Simulation, cluster: str, name: str, size: int, rollout_seconds: float) -> None:
        super().__init__(world, cluster, name, size, "MachineSet")
        self.node_labels = {GROUP_LABEL: name}
        self._rollout_seconds = rollout_seconds
        self._revision = 0
        self._old_set: Json | None = None

    def create(self) -> None:
        self._body = self._make("MachineDeployment", self.name, {})
        self._revise()
        self.add_health_check({f"{CAPI}/deployment-name": self.name})

    def report(self) -> None:
        self.write_counts(self._body, self.desired, self.members)
        current = [each for each in self.members if each.owner is self.owner]
        if self._old_set is None:
            return self.write_counts(self.owner, self.desired, current)
        old = [each for each in self.members if each.owner is self._old_set]
        self.write_counts(self.owner, len(current), current)
        self.write_counts(self._old_set, sum(not each.is_leaving for each in old), old)

    def changes(self) -> Sequence[Callable[[], Process]]:
        is_due = self.world.random.random() < CHURN_SECONDS / self._rollout_seconds
        return (self._roll_out,) if is_due else super().changes()

    def _roll_out(self) -> Process:
        """To a new machine template, with a surge of one and none unavailable."""
        old, self._old_set = list(self.members), self.owner
        self._revise()
        for machine in old:
            self.set_conditions(machine, "False", {"UpToDate": "NotUpToDate"})
        for machine in old:
            yield from self.launch(self.new_host())
            yield from self.remove(machine)
        self.world.write(self._old_set, "DELETED")
        self._old_set = None

    def _revise(self) -> None:
        self._revision += 1
        suffix = f"{self.world.random.getrandbits(20):05x}"
        template_hash = {"machine-template-hash": f"{self.world.random.getrandbits(32)}-{suffix}"}
        self.owner = self._make("MachineSet", f"{self.name}-{suffix}", template_hash)
        self.owner["metadata"]["labels"] |= {f"{CAPI}/deployment-name": self.name, **template_hash}
        own(self.owner, self._body)
        for body in (self._body, self.owner):
            body["metadata"]["annotations"] = {REVISION: str(self._revision)}
            body["metadata"]["generation"] += 1
            body["spec"]["template"]["spec"]["infrastructureRef"]["name"] = f"{self.name}-{self._revision}"
        self.report()

    def _make(self, kind: str, name: str, labels: dict[str, str]) -> Json:
        body = self.world.make(OF_DEPLOYMENTS, kind, name, self.cluster)
        labels = {f"{CAPI}/cluster-name": self.cluster, GROUP_LABEL: self.name, **labels}
        body["spec"]["selector"] = {"matchLabels": labels}
        body["spec"]["template"]["metadata"] = {"labels": labels}
        body["spec"]["template"]["spec"].update(clusterName=self.cluster, version=VERSION)
        body["status"]["selector"] = ",".join(f"{key}={text}" for key, text in labels.items())
        return body
