"""Histories of one pool, in shapes whose cost must not grow with the pool's size."""

import datetime
import itertools
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

Object = dict[str, Any]
Change = tuple[float, str, Object]  # Seconds from the start, the watch event's type, and the object.

START = datetime.datetime(2025, 6, 1, tzinfo=datetime.timezone.utc)
CAPI = "cluster.x-k8s.io/"
POOL = "a/p"
VERSION = "v1.33.4"
CORDONS = 4000


def stamp(seconds: float) -> str:
    return (START + datetime.timedelta(seconds=seconds)).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def condition(kind: str, status: str = "True", since: float = 0) -> Object:
    return {"type": kind, "status": status, "lastTransitionTime": stamp(since)}


def provider_id(number: int) -> str:
    return f"aws:///us-east-1a/i-0{number:016x}"


def capi_object(kind: str, name: str, spec: Object, status: Object, created: float = 0) -> Object:
    metadata = {"name": name, "namespace": "a", "uid": f"{kind}-{name}", "creationTimestamp": stamp(created)}
    return {"apiVersion": CAPI + "v1beta2", "kind": kind, "metadata": metadata, "spec": spec, "status": status}


def node(number: int, ready: str = "True", since: float = 0, created: float = 0, **spec: object) -> Object:
    owner = {"cluster-name": "c", "cluster-namespace": "a", "owner-kind": "MachinePool", "owner-name": "p"}
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {
            "name": f"n{number}",
            "uid": f"Node-{number}",
            "creationTimestamp": stamp(created),
            "annotations": {CAPI + key: value for key, value in owner.items()},
        },
        "spec": {"providerID": provider_id(number), **spec},
        "status": {
            "conditions": [condition("Ready", ready, max(since, created))],
            "nodeInfo": {"kubeletVersion": VERSION},
        },
    }


def machine(number: int, created: float = 0, joined: bool = True) -> Object:
    spec = {"clusterName": "c", "providerID": provider_id(number)}
    made = capi_object("Machine", f"m{number}", spec, {"nodeRef": {"name": f"n{number}"}} if joined else {}, created)
    made["metadata"]["labels"] = {CAPI + "cluster-name": "c", CAPI + "pool-name": "p"}
    return made


def pool(size: int, joined: int) -> Object:
    refs = [{"apiVersion": "v1", "kind": "Node", "name": f"n{i}", "uid": f"Node-{i}"} for i in range(joined)]
    spec = {
        "clusterName": "c",
        "replicas": size,
        "providerIDList": [provider_id(i) for i in range(size)],
        "template": {"spec": {"clusterName": "c", "version": VERSION, "bootstrap": {"dataSecretName": "b"}}},
    }
    return capi_object("MachinePool", "p", spec, {"replicas": size, "readyReplicas": joined, "nodeRefs": refs})


def quiet_cluster(size: int) -> Iterator[Change]:
    """One pool with all of its Nodes, and one health check over all of its Machines."""
    ready = [condition("InfrastructureReady"), condition("ControlPlaneInitialized")]
    yield 0, "ADDED", capi_object("Cluster", "c", {}, {"conditions": ready})
    for i in range(size):
        yield 0, "ADDED", node(i)
        yield 0, "ADDED", machine(i)
    yield 0, "ADDED", pool(size, size)
    unhealthy = [{"type": "Ready", "status": status, "timeoutSeconds": 300} for status in ("Unknown", "False")]
    spec = {
        "clusterName": "c",
        "selector": {"matchLabels": {CAPI + "cluster-name": "c"}},
        "checks": {"unhealthyNodeConditions": unhealthy},
    }
    yield 0, "ADDED", capi_object("MachineHealthCheck", "all", spec, {})


def outage(size: int) -> Iterator[Change]:
    """All Nodes fall silent within two minutes, pass their timeout, and come back."""
    for began, ready in ((1000, "Unknown"), (3000, "True")):
        for i in range(size):
            time = began + i * 120 / size
            yield time, "MODIFIED", node(i, ready, since=time)


def shrink(size: int) -> Iterator[Change]:
    """The pool is scaled down to one."""
    yield 1000, "MODIFIED", pool(1, 1)
    for i in range(1, size):
        yield 1010 + i * 300 / size, "DELETED", node(i)
    for i in range(1, size):
        yield 1400 + i * 300 / size, "DELETED", machine(i)


def cordons(size: int) -> Iterator[Change]:
    """One Node after another is cordoned and uncordoned."""
    for count in range(CORDONS):
        yield 100 + count, "MODIFIED", node(count // 2 % size, unschedulable=count % 2 == 0)


def grow(size: int) -> Iterator[Change]:
    """A pool of one is scaled up."""
    yield 10, "MODIFIED", pool(size, 1)
    for i in range(1, size):
        yield 11 + i * 10 / size, "ADDED", machine(i, created=11, joined=False)
    for i in range(1, size):
        time = 60 + i * 120 / size
        yield time, "ADDED", node(i, created=time)
        yield time, "MODIFIED", machine(i, created=11)
    yield 200, "MODIFIED", pool(size, size)


SHAPES: dict[str, Callable[[int], Iterator[Change]]] = {each.__name__: each for each in (outage, shrink, cordons, grow)}


@dataclass(frozen=True)
class History:
    """Timed lines: those that set up the quiet cluster, and those of the shape itself."""

    before: list[str]
    after: list[str]


def history_of(shape: str, size: int) -> History:
    versions = itertools.count(100)

    def lines(changes: Iterable[Change]) -> Iterator[str]:
        for seconds, change, obj in changes:
            obj["metadata"]["resourceVersion"] = str(next(versions))
            source = "a/c" if obj["kind"] == "Node" else "management"
            line = {"time": stamp(seconds), "source": source, "type": change, "object": obj}
            yield json.dumps(line, separators=(",", ":")) + "\n"

    return History([*lines(quiet_cluster(1 if shape == "grow" else size))], [*lines(SHAPES[shape](size))])
