"""The smallest objects that make a pool of each kind, for the shapes."""

import datetime
from dataclasses import dataclass
from typing import Any

Object = dict[str, Any]

START = datetime.datetime(2025, 6, 1, tzinfo=datetime.timezone.utc)
CAPI = "cluster.x-k8s.io/"
KARPENTER = "karpenter.sh/"
POOL = "a/p"
VERSION, NEXT_VERSION = "v1.33.4", "v1.34.1"


@dataclass(frozen=True)
class Member:
    number: int
    created: float = 0  # Seconds from the start, as every time here is.
    revision: int = 1

    @property
    def provider_id(self) -> str:
        return f"aws:///us-east-1a/i-0{self.number:016x}"


@dataclass(frozen=True)
class Status:
    """A pool at one moment. Its members' numbers are consecutive, and the outdated ones come first."""

    desired: int
    members: range
    ready: int
    revision: int = 1
    revised: float = 0
    outdated: int = 0

    @property
    def counts(self) -> Object:
        members = len(self.members)
        return {"replicas": members, "readyReplicas": self.ready, "upToDateReplicas": members - self.outdated}


def stamp(seconds: float) -> str:
    return (START + datetime.timedelta(seconds=seconds)).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def condition(kind: str, status: str = "True", since: float = 0) -> Object:
    return {"type": kind, "status": status, "lastTransitionTime": stamp(since)}


def new_object(api: str, kind: str, name: str, spec: Object, status: Object, created: float = 0) -> Object:
    metadata = {"name": name, "uid": f"{kind}-{name}", "creationTimestamp": stamp(created), "labels": {}}
    return {"apiVersion": api, "kind": kind, "metadata": metadata, "spec": spec, "status": status}


def capi_object(kind: str, name: str, spec: Object, status: Object, created: float = 0) -> Object:
    made = new_object(CAPI + "v1beta2", kind, name, spec, status, created)
    made["metadata"].update(namespace="a", labels={CAPI + "cluster-name": "c"})
    return made


def owned_by(kind: str, name: str, made: Object, group: str = CAPI) -> Object:
    owner = {"apiVersion": group + "v1beta2", "kind": kind, "name": name, "uid": f"{kind}-{name}", "controller": True}
    made["metadata"]["ownerReferences"] = [owner]
    return made


def labelled(labels: dict[str, str], made: Object) -> Object:
    made["metadata"]["labels"] |= labels
    return made


def machine_template(revision: int) -> Object:
    infrastructure = {"apiGroup": "infrastructure.cluster.x-k8s.io", "kind": "AWSMachineTemplate"}
    spec = {"clusterName": "c", "version": VERSION, "bootstrap": {"dataSecretName": "b"}}
    return {"spec": {**spec, "infrastructureRef": {**infrastructure, "name": f"image-{revision}"}}}


class Kind:
    name: str
    rolls_out = True

    def node(self, member: Member, ready: str = "True", since: float = 0, is_leaving: bool = False) -> Object:
        spec = {"providerID": member.provider_id, "unschedulable": is_leaving}
        conditions = [condition("Ready", ready, max(since, member.created))]
        status = {"conditions": conditions, "nodeInfo": {"kubeletVersion": VERSION}}
        return new_object("v1", "Node", f"n{member.number}", spec, status, member.created)

    def machines(self, member: Member, joined: bool = True, outdated: bool = False) -> list[Object]:
        """The Machine or NodeClaim behind the Node, if this kind has any."""
        return []

    def pool(self, status: Status) -> list[Object]:
        """The objects that stand for the pool."""
        return []

    def report(self, status: Status) -> list[Object]:
        """What the pool's controller writes each time that one member has changed."""
        return self.pool(status)

    def wave(self, size: int) -> int:
        """How many members a rollout replaces at a time."""
        return 1


class MachineOwner(Kind):
    def machines(self, member: Member, joined: bool = True, outdated: bool = False) -> list[Object]:
        spec = {"clusterName": "c", "providerID": member.provider_id, "version": VERSION}
        status: Object = {"conditions": [condition("UpToDate", str(not outdated))]}
        if joined:
            status["nodeRef"] = {"name": f"n{member.number}"}
        return [self.adopt(member, capi_object("Machine", f"m{member.number}", spec, status, member.created))]

    def adopt(self, member: Member, machine: Object) -> Object:
        return owned_by(self.name, "p", machine)

    def spec(self, desired: int, revision: int) -> Object:
        return {"clusterName": "c", "replicas": desired, "template": machine_template(revision)}

    def pool(self, status: Status) -> list[Object]:
        return [capi_object(self.name, "p", self.spec(status.desired, status.revision), status.counts)]


class MachinePool(MachineOwner):
    """Each of its versions lists every instance, so it is written for a tenth of the pool at a time or less often."""

    name = "MachinePool"

    def node(self, member: Member, ready: str = "True", since: float = 0, is_leaving: bool = False) -> Object:
        made = super().node(member, ready, since, is_leaving)
        owner = {"cluster-name": "c", "cluster-namespace": "a", "owner-kind": self.name, "owner-name": "p"}
        made["metadata"]["annotations"] = {CAPI + key: value for key, value in owner.items()}
        return made

    def adopt(self, member: Member, machine: Object) -> Object:
        return labelled({CAPI + "pool-name": "p"}, super().adopt(member, machine))

    def pool(self, status: Status) -> list[Object]:
        [made] = super().pool(status)
        made["spec"]["providerIDList"] = [Member(number).provider_id for number in status.members]
        made["status"]["nodeRefs"] = [
            {"apiVersion": "v1", "kind": "Node", "name": f"n{number}", "uid": f"Node-n{number}"}
            for number in status.members[: status.ready]
        ]
        return [made]

    def report(self, status: Status) -> list[Object]:
        return []

    def wave(self, size: int) -> int:
        return max(1, size // 10)


class MachineDeployment(MachineOwner):
    name = "MachineDeployment"

    def adopt(self, member: Member, machine: Object) -> Object:
        labels = {CAPI + "deployment-name": "p", CAPI + "set-name": f"p-{member.revision}"}
        return labelled(labels, owned_by("MachineSet", f"p-{member.revision}", machine))

    def pool(self, status: Status) -> list[Object]:
        current = len(status.members) - status.outdated
        sets = [self._set(status.revision, status.revised, current, status.ready - status.outdated)]
        if status.revision > 1:
            sets.append(self._set(1, 0, status.outdated, status.outdated))
        return super().pool(status) + sets

    def _set(self, revision: int, created: float, size: int, ready: int) -> Object:
        status = {"replicas": size, "readyReplicas": ready}
        made = capi_object("MachineSet", f"p-{revision}", self.spec(size, revision), status, created)
        return labelled({CAPI + "deployment-name": "p"}, owned_by(self.name, "p", made))


class MachineSet(MachineOwner):
    name = "MachineSet"
    rolls_out = False


class ControlPlane(MachineOwner):
    name = "KubeadmControlPlane"
    GROUP = "controlplane." + CAPI

    def node(self, member: Member, ready: str = "True", since: float = 0, is_leaving: bool = False) -> Object:
        return labelled({"node-role.kubernetes.io/control-plane": ""}, super().node(member, ready, since, is_leaving))

    def adopt(self, member: Member, machine: Object) -> Object:
        labels = {CAPI + "control-plane": "", CAPI + "control-plane-name": "p"}
        return labelled(labels, owned_by(self.name, "p", machine, self.GROUP))

    def spec(self, desired: int, revision: int) -> Object:
        template = {"infrastructureRef": machine_template(revision)["spec"]["infrastructureRef"]}
        return {"replicas": desired, "version": VERSION, "machineTemplate": {"spec": template}}

    def pool(self, status: Status) -> list[Object]:
        [made] = super().pool(status)
        made["status"]["conditions"] = [condition("MachinesUpToDate", str(status.outdated == 0))]
        return [owned_by("Cluster", "c", {**made, "apiVersion": self.GROUP + "v1beta2"})]


class NodePool(Kind):
    name = "NodePool"
    LABELS = {KARPENTER + "nodepool": "p"}

    def node(self, member: Member, ready: str = "True", since: float = 0, is_leaving: bool = False) -> Object:
        made = labelled(self.LABELS, super().node(member, ready, since))
        if is_leaving:  # Karpenter never cordons.
            made["spec"]["taints"] = [{"key": KARPENTER + "disrupted", "effect": "NoSchedule"}]
        return made

    def machines(self, member: Member, joined: bool = True, outdated: bool = False) -> list[Object]:
        status: Object = {"providerID": member.provider_id, "conditions": [condition("Launched")]}
        if joined:
            status["nodeName"] = f"n{member.number}"
            status["conditions"] += [condition("Registered"), condition("Initialized")]
        if outdated:
            status["conditions"].append({**condition("Drifted"), "reason": "NodePoolDrifted"})
        claim = new_object(KARPENTER + "v1", "NodeClaim", f"m{member.number}", {}, status, member.created)
        return [labelled(self.LABELS, claim)]

    def pool(self, status: Status) -> list[Object]:
        node_class = {"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": f"image-{status.revision}"}
        spec = {"template": {"spec": {"nodeClassRef": node_class}}}
        return [new_object(KARPENTER + "v1", self.name, "p", spec, {"nodes": len(status.members)})]


class NodeGroup(Kind):
    """It has no template, so its rollout shows only in the Nodes' version."""

    name = "NodeGroup"

    def node(self, member: Member, ready: str = "True", since: float = 0, is_leaving: bool = False) -> Object:
        made = labelled({"eks.amazonaws.com/nodegroup": "p"}, super().node(member, ready, since, is_leaving))
        made["status"]["nodeInfo"]["kubeletVersion"] = VERSION if member.revision == 1 else NEXT_VERSION
        return made


KINDS = {
    kind.name: kind
    for kind in (MachinePool(), MachineDeployment(), MachineSet(), ControlPlane(), NodePool(), NodeGroup())
}
