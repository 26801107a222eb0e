"""Small Kubernetes objects for tests, changed by short words. tests/scenarios/README.md lists them."""

import copy
import datetime
import re

import yaml

START = datetime.datetime(2026, 1, 1, tzinfo=datetime.timezone.utc)
NAMESPACE, CLUSTER = "team", "prod"
WORKLOAD = f"{NAMESPACE}/{CLUSTER}"
CAPI = "cluster.x-k8s.io"
FINALIZERS = {"aws": f"awsmachinepool.infrastructure.{CAPI}"}


def stamp(seconds):
    return (START + datetime.timedelta(seconds=seconds)).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def provider_id(name):
    return name if ":" in name or not name else f"aws:///zone-a/i-{name}"


def names(text):
    return text.split(",") if text else []


def put(obj, path, value):
    """Sets `a.b[c.d/e]`; None removes it."""
    *parents, last = [plain or bracketed for plain, bracketed in re.findall(r"([^.\[\]]+)|\[([^\]]+)\]", path)]
    for key in parents:
        obj = obj.setdefault(key, {})
    if value is None:
        obj.pop(last, None)
    else:
        obj[last] = value


def set_condition(obj, kind, text, now):
    """The text is a status, or a status and a reason as in `True/Drifted`."""
    wanted = {"type": kind, **dict(zip(("status", "reason"), text.split("/")))}
    conditions = obj.setdefault("status", {}).setdefault("conditions", [])
    if not any(wanted.items() <= c.items() for c in conditions):
        conditions[:] = [c for c in conditions if c["type"] != kind]
        conditions.append({**wanted, "lastTransitionTime": now})


def owner_annotations(pool):
    values = {"cluster-name": CLUSTER, "cluster-namespace": NAMESPACE, "owner-kind": "MachinePool", "owner-name": pool}
    return {f"{CAPI}/{key}": value for key, value in values.items()}


def owned_by(text):
    kind, name = text.split("/")
    return [{"kind": kind, "name": name, "controller": True}]


def same(text):
    return text


# word: (path, how to read its value)
WORDS = {
    "api": ("apiVersion", lambda text: f"{CAPI}/{text}"),
    "cluster": ("spec.clusterName", same),
    "replicas": ("spec.replicas", yaml.safe_load),
    "version": ("spec.template.spec.version", same),
    "ids": ("spec.providerIDList", lambda text: [provider_id(name) for name in names(text)]),
    "refs": ("status.nodeRefs", lambda text: [{"name": name} for name in names(text)]),
    "id": ("spec.providerID", provider_id),
    "kubelet": ("status.nodeInfo.kubeletVersion", same),
    "zone": ("metadata.labels[topology.kubernetes.io/zone]", same),
    "region": ("metadata.labels[topology.kubernetes.io/region]", same),
    "control-plane": ("metadata.labels[node-role.kubernetes.io/control-plane]", same),
    "owner": ("metadata.annotations", owner_annotations),
    "taints": ("spec.taints", lambda text: [{"key": key, "effect": "NoSchedule"} for key in names(text)]),
    "node": ("status.nodeRef.name", same),
    "infra": ("spec.template.spec.infrastructureRef", lambda name: {"kind": "AWSMachinePool", "name": name}),
    "secret": ("spec.template.spec.bootstrap.dataSecretName", same),
    "finalizers": ("metadata.finalizers", lambda text: [FINALIZERS.get(name, name) for name in names(text)]),
    "pool": (f"metadata.labels[{CAPI}/pool-name]", same),
    "of": ("metadata.ownerReferences", owned_by),
    "template": ("spec.template.spec.infrastructureRef", lambda name: {"kind": "AWSMachineTemplate", "name": name}),
    "nodepool": ("metadata.labels[karpenter.sh/nodepool]", same),
    "about": ("involvedObject", lambda text: dict(zip(("kind", "name"), text.split("/")))),
    "reason": ("reason", same),
    "message": ("message", same),
    "instance": ("status.providerID", provider_id),
}

IN_CLUSTER = {"cluster": CLUSTER}
RECONCILED = {
    "metadata.ownerReferences": "[{kind: MachinePool}]",
    "finalizers": "aws",
    "status.launchTemplateID": "lt-1",
    "status.ready": "true",
}
TEMPLATED = {**IN_CLUSTER, "version": "v1.33.0", "template": "one"}
# short kind: (apiVersion, kind, the words that a new one starts with; * is its name)
KINDS = {
    "cluster": (f"{CAPI}/v1beta2", "Cluster", {"InfrastructureReady": "True", "ControlPlaneInitialized": "True"}),
    "pool": (f"{CAPI}/v1beta2", "MachinePool", {**IN_CLUSTER, "version": "v1.33.0"}),
    "deployment": (f"{CAPI}/v1beta2", "MachineDeployment", TEMPLATED),
    "machineset": (f"{CAPI}/v1beta2", "MachineSet", TEMPLATED),
    "plane": (f"controlplane.{CAPI}/v1beta2", "KubeadmControlPlane", {"of": f"Cluster/{CLUSTER}"}),
    "nodepool": ("karpenter.sh/v1", "NodePool", {"spec.template.spec.nodeClassRef.name": "one"}),
    "claim": ("karpenter.sh/v1", "NodeClaim", {"instance": "*"}),
    "managed": (f"infrastructure.{CAPI}/v1beta2", "AWSManagedMachinePool", {"of": "MachinePool/*"}),
    "event": ("v1", "Event", {}),
    "machine": (f"{CAPI}/v1beta2", "Machine", {**IN_CLUSTER, "metadata.labels.role": "worker"}),
    "check": (f"{CAPI}/v1beta2", "MachineHealthCheck", {**IN_CLUSTER, "spec.selector.matchLabels.role": "worker"}),
    "infra": (f"infrastructure.{CAPI}/v1beta2", "AWSMachinePool", RECONCILED),
    "node": ("v1", "Node", {"id": "*", "kubelet": "v1.33.0", "Ready": "True"}),
    "canary": ("apps/v1", "Deployment", {}),
    "controller": ("v1", "ReplicationController", {}),
}


def change(obj, word, text, now):
    if word in WORDS:
        path, read = WORDS[word]
        put(obj, path, read(text))
    elif word == "deleting":
        put(obj, "metadata.deletionTimestamp", now)
    elif word.startswith("@"):
        put(obj, f"metadata.annotations[{CAPI}/{word[1:]}]", None if text == "null" else text)
    elif word[0].isupper():
        set_condition(obj, word, text, now)
    else:
        assert "." in word, f"unknown word {word}"
        put(obj, word, yaml.safe_load(text) if text else "")


class Fleet:
    """Keeps objects as an API server would, and gives the timed line of each change."""

    def __init__(self):
        self.seconds = 0
        self.objects = {}
        self.counter = 0

    def write(self, kind, name, **words):
        now = stamp(self.seconds)
        is_new = (kind, name) not in self.objects
        if is_new:
            api_version, full_kind, defaults = KINDS[kind]
            metadata = {"name": name, "uid": f"{name}-{self.counter}", "creationTimestamp": now}
            if kind not in ("node", "nodepool", "claim"):
                metadata["namespace"] = NAMESPACE
            self.objects[kind, name] = {"apiVersion": api_version, "kind": full_kind, "metadata": metadata}
            words = {**{word: text.replace("*", name) for word, text in defaults.items()}, **words}
        for word, text in words.items():
            change(self.objects[kind, name], word, str(text), now)
        return self._line("ADDED" if is_new else "MODIFIED", self.objects[kind, name])

    def delete(self, kind, name):
        return self._line("DELETED", self.objects.pop((kind, name)))

    def _line(self, change_type, obj):
        self.counter += 1
        obj["metadata"]["resourceVersion"] = str(self.counter)
        source = WORKLOAD if CAPI not in obj["apiVersion"] else "management"
        return {"time": stamp(self.seconds), "source": source, "type": change_type, "object": copy.deepcopy(obj)}


def export_line(time, event_type, source, data):
    times = {"time": time, "occurredAt": time, "recordedAt": time}
    return {"data": data, "v": 1, "seq": 1, **times, "type": event_type, "source": source}
