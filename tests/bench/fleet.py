"""Makes up a fleet's history as timed lines. The same arguments give the same bytes.

The objects are cut from a real recording. A Node reports every five minutes, one time in twenty with another image.
About every half hour a pool is scaled, has a Node replaced, or loses one for a while. Five pools make a cluster, which
also has three control-plane Nodes.
"""

import argparse
import functools
import gzip
import heapq
import itertools
import json
import random
import sys
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

Json = dict[str, Any]

RECORDING = Path(__file__).parents[1] / "recordings/v1beta2-health/watch.jsonl.gz"
START = 1767225600  # 2026-01-01
CAPI = "cluster.x-k8s.io"
ZONES = ("us-east-1a", "us-east-1b", "us-east-1c")
POOLS_IN_CLUSTER = 5
HEARTBEAT_SECONDS = 300
UNHEALTHY_SECONDS = 300
CHURN_SECONDS = 1800

# A Node's text is kept with these in place of what every report changes, so a heartbeat serialises nothing.
VERSION, WRITTEN, HEARD = "%(version)d", "%(written)s", "%(heard)s"


@dataclass(frozen=True)
class Shape:
    nodes: int = 1000
    pool_size: int = 20
    hours: float = 8
    seed: int = 1


@dataclass(eq=False)
class Node:
    cluster: str
    body: Json
    heard: bytes = b""
    pattern: bytes = b""  # The body's text. Whoever changes the body empties this.
    ready: bool = True
    gone: bool = False
    flips: int = 0


@dataclass(eq=False)
class Instance:
    provider_id: str
    machine: Json
    node: Node | None = None
    retired: bool = False


@dataclass(eq=False)
class Pool:
    cluster: str
    name: str
    body: Json
    instances: list[Instance] = field(default_factory=list)


def compact(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":"), check_circular=False).encode()


@functools.lru_cache(maxsize=1)
def stamp(second: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(second))


def condition(body: Json, kind: str) -> Json:
    return next((each for each in body.get("status", {}).get("conditions", []) if each["type"] == kind), {})


def cut_templates() -> tuple[dict[str, bytes], list[Json]]:
    """The last healthy version of each kind in the recording, and every image that its Nodes hold."""
    templates, images = {}, {}
    with gzip.open(RECORDING) as lines:
        for body in (json.loads(line)["object"] for line in lines):
            if body["kind"] == "Node":
                images.update({image["names"][0]: image for image in body["status"].get("images", [])})
            else:
                body["metadata"].pop("annotations", None)
            body["metadata"].pop("ownerReferences", None)
            is_well = body["kind"] not in ("Node", "Machine") or condition(body, "Ready").get("status") == "True"
            if is_well and "deletionTimestamp" not in body["metadata"]:
                templates[body["kind"]] = body
    return {kind: compact(body) for kind, body in templates.items()}, list(images.values())


class Simulation:
    def __init__(self, shape: Shape, out: BinaryIO) -> None:
        self._shape = shape
        self._out = out
        self._random = random.Random(shape.seed)
        self._templates, self._images = cut_templates()
        self._now = float(START)
        self._agenda: list[tuple[float, int, Callable[[], None]]] = []
        self._turns = itertools.count()
        self._versions = itertools.count(1000)
        self._addresses = itertools.count(10)

    def run(self) -> None:
        for index in range(max(1, self._shape.nodes // self._shape.pool_size)):
            cluster, place = divmod(index, POOLS_IN_CLUSTER)
            if place == 0:
                self._add_cluster(f"fleet-{cluster}")
            self._add_pool(f"fleet-{cluster}", f"pool-{place}")
        while self._agenda[0][0] <= START + self._shape.hours * 3600:
            self._now, _, step = heapq.heappop(self._agenda)
            step()

    def _after(self, seconds: float, step: Callable[[], None]) -> None:
        heapq.heappush(self._agenda, (self._now + seconds, next(self._turns), step))

    def _stamp(self) -> str:
        return stamp(int(self._now))

    def _uuid(self) -> uuid.UUID:
        return uuid.UUID(int=self._random.getrandbits(128), version=4)

    def _provider_id(self, zone: str) -> str:
        return f"aws:///{zone}/i-0{self._random.getrandbits(64):016x}"

    def _make(self, kind: str, name: str, cluster: str) -> Json:
        body: Json = json.loads(self._templates[kind])
        body["metadata"].update(name=name, uid=str(self._uuid()), creationTimestamp=self._stamp())
        for entry in body["metadata"]["managedFields"]:
            entry["time"] = self._stamp()
        for entry in body["status"].get("conditions", []):
            entry["lastTransitionTime"] = self._stamp()
        if kind != "Node":
            body["metadata"].update(namespace=cluster, labels={f"{CAPI}/cluster-name": cluster})
        if "clusterName" in body["spec"]:
            body["spec"]["clusterName"] = cluster
        return body

    def _make_node(self, name: str, cluster: str, zone: str) -> Node:
        body = self._make("Node", name, cluster)
        body["metadata"]["labels"]["topology.kubernetes.io/zone"] = zone
        body["metadata"]["resourceVersion"] = VERSION
        body["metadata"]["managedFields"][-1]["time"] = WRITTEN
        for entry in body["status"]["conditions"]:
            entry["lastHeartbeatTime"] = HEARD
        return Node(cluster, body, heard=self._stamp().encode())

    def _write_line(self, source: str, change: str, text: bytes) -> None:
        moment = f"{self._stamp()[:-1]}.{int(self._now % 1 * 1e6):06d}Z"
        self._out.write(f'{{"time":"{moment}","source":"{source}","type":"{change}","object":'.encode())
        self._out.write(text)
        self._out.write(b"}\n")

    def _write(self, body: Json, change: str = "MODIFIED") -> None:
        body["metadata"]["resourceVersion"] = str(next(self._versions))
        body["metadata"]["managedFields"][-1]["time"] = self._stamp()
        self._write_line("management", change, compact(body))

    def _write_node(self, node: Node, change: str = "MODIFIED") -> None:
        node.pattern = node.pattern or compact(node.body)
        values = {b"version": next(self._versions), b"written": self._stamp().encode(), b"heard": node.heard}
        self._write_line(f"{node.cluster}/{node.cluster}", change, node.pattern % values)

    def _write_pool(self, pool: Pool, change: str = "MODIFIED") -> None:
        nodes = [each.node for each in pool.instances if each.node]
        ready = sum(node.ready for node in nodes)
        pool.body["spec"]["providerIDList"] = [each.provider_id for each in pool.instances]
        pool.body["status"].update(replicas=len(pool.instances), readyReplicas=ready, availableReplicas=ready)
        pool.body["status"]["nodeRefs"] = [
            {"apiVersion": "v1", "kind": "Node", "name": metadata["name"], "uid": metadata["uid"]}
            for metadata in (node.body["metadata"] for node in nodes)
        ]
        self._write(pool.body, change)

    def _add_cluster(self, cluster: str) -> None:
        self._write(self._make("Cluster", cluster, cluster), "ADDED")
        for zone in ZONES:
            node = self._make_node(f"{cluster}-control-plane-{zone}", cluster, zone)
            node.body["metadata"]["annotations"] = {}
            node.body["metadata"]["labels"]["node-role.kubernetes.io/control-plane"] = ""
            node.body["spec"] = {"providerID": self._provider_id(zone)}
            self._register(node)

    def _add_pool(self, cluster: str, name: str) -> None:
        pool = Pool(cluster, name, self._make("MachinePool", name, cluster))
        pool.body["spec"]["replicas"] = self._shape.pool_size
        pool.body["spec"]["template"]["spec"]["clusterName"] = cluster
        pool.body["spec"]["template"]["spec"]["infrastructureRef"]["name"] = name
        self._write_pool(pool, "ADDED")
        check = self._make("MachineHealthCheck", name, cluster)
        check["spec"]["selector"] = {"matchLabels": {f"{CAPI}/pool-name": name}}
        check["spec"]["checks"]["nodeStartupTimeoutSeconds"] = 600
        for entry in check["spec"]["checks"]["unhealthyNodeConditions"]:
            entry["timeoutSeconds"] = UNHEALTHY_SECONDS
        self._write({**check, "status": {}}, "ADDED")
        for _ in range(self._shape.pool_size):
            self._launch(pool)
        self._write_pool(pool)
        self._after(300 + self._random.expovariate(1 / CHURN_SECONDS), lambda: self._churn(pool))

    def _launch(self, pool: Pool) -> None:
        number, zone = next(self._addresses), self._random.choice(ZONES)
        instance = Instance(self._provider_id(zone), self._make("Machine", f"{pool.name}-{number:x}", pool.cluster))
        instance.machine["metadata"]["labels"][f"{CAPI}/pool-name"] = pool.name
        instance.machine["spec"]["providerID"] = instance.provider_id
        del instance.machine["status"]["nodeRef"]
        pool.instances.append(instance)
        self._write(instance.machine, "ADDED")
        address = ".".join(map(str, (10, *number.to_bytes(3, "big"))))
        self._after(self._random.uniform(40, 120), lambda: self._join(pool, instance, address, zone))

    def _join(self, pool: Pool, instance: Instance, address: str, zone: str) -> None:
        if instance.retired:
            return
        name = f"ip-{address.replace('.', '-')}.ec2.internal"
        node = instance.node = self._make_node(name, pool.cluster, zone)
        metadata, status = node.body["metadata"], node.body["status"]
        metadata["labels"]["kubernetes.io/hostname"] = name
        metadata["annotations"] |= {
            f"{CAPI}/cluster-name": pool.cluster,
            f"{CAPI}/cluster-namespace": pool.cluster,
            f"{CAPI}/machine": instance.machine["metadata"]["name"],
            f"{CAPI}/owner-kind": "MachinePool",
            f"{CAPI}/owner-name": pool.name,
        }
        node.body["spec"] = {"providerID": instance.provider_id}
        status["addresses"] = [{"type": "InternalIP", "address": address}, {"type": "Hostname", "address": name}]
        status["nodeInfo"].update(machineID=self._uuid().hex, systemUUID=str(self._uuid()), bootID=str(self._uuid()))
        images = self._random.sample(self._images, self._random.randint(20, min(40, len(self._images))))
        status["images"] = sorted(images, key=lambda image: -int(image["sizeBytes"]))
        self._register(node)
        instance.machine["status"]["nodeRef"] = {"name": name}
        self._write(instance.machine)
        self._write_pool(pool)

    def _register(self, node: Node) -> None:
        self._write_node(node, "ADDED")
        self._after(self._random.uniform(0, HEARTBEAT_SECONDS), lambda: self._heartbeat(node))

    def _heartbeat(self, node: Node) -> None:
        if node.gone:
            return
        if node.ready:
            if self._random.random() < 0.05:
                images = node.body["status"]["images"]
                images[self._random.randrange(len(images))] = self._random.choice(self._images)
                node.pattern = b""
            node.heard = self._stamp().encode()
            self._write_node(node)
        self._after(HEARTBEAT_SECONDS + self._random.uniform(0, 10), lambda: self._heartbeat(node))

    def _churn(self, pool: Pool) -> None:
        self._random.choice((self._scale, self._retire_one, self._fail_one))(pool)
        while len(pool.instances) < pool.body["spec"]["replicas"]:
            self._launch(pool)
            self._write_pool(pool)
        self._after(self._random.expovariate(1 / CHURN_SECONDS), lambda: self._churn(pool))

    def _scale(self, pool: Pool) -> None:
        replicas = pool.body["spec"]["replicas"] = max(1, self._shape.pool_size + self._random.randint(-3, 3))
        self._write_pool(pool)
        while len(pool.instances) > replicas:
            self._retire_one(pool)

    def _retire_one(self, pool: Pool) -> None:
        instance = pool.instances.pop(self._random.randrange(len(pool.instances)))
        instance.retired = True
        if node := instance.node:
            node.body["spec"]["unschedulable"] = True
            node.pattern = b""
            self._write_node(node)
        self._write_pool(pool)
        self._write(instance.machine, "DELETED")
        if node:
            node.gone = True
            self._write_node(node, "DELETED")

    def _fail_one(self, pool: Pool) -> None:
        instance = self._random.choice(pool.instances)
        self._set_ready(pool, instance, False)
        self._after(self._random.uniform(60, 600), lambda: self._set_ready(pool, instance, True))

    def _set_ready(self, pool: Pool, instance: Instance, ready: bool) -> None:
        node = instance.node
        if not node or node.gone or node.ready == ready:
            return
        status, reason = ("True", "KubeletReady") if ready else ("Unknown", "NodeStatusUnknown")
        condition(node.body, "Ready").update(status=status, reason=reason, lastTransitionTime=self._stamp())
        node.ready, node.pattern = ready, b""
        node.flips += 1
        self._write_node(node)
        self._write_pool(pool)
        judge = functools.partial(self._judge, instance.machine, node, node.flips)
        self._after(1 if ready else UNHEALTHY_SECONDS + 1, judge)

    def _judge(self, machine: Json, node: Node, flips: int) -> None:
        """Writes the health check's verdict on the Machine, unless the Node has changed again."""
        verdict = condition(machine, "HealthCheckSucceeded")
        if not node.gone and node.flips == flips and verdict["status"] != str(node.ready):
            reason = "HealthCheckSucceeded" if node.ready else "UnhealthyNode"
            verdict.update(status=str(node.ready), reason=reason, lastTransitionTime=self._stamp())
            self._write(machine)


def write_history(shape: Shape, out: BinaryIO) -> None:
    Simulation(shape, out).run()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=Shape.nodes)
    parser.add_argument("--pool-size", type=int, default=Shape.pool_size)
    parser.add_argument("--hours", type=float, default=Shape.hours)
    parser.add_argument("--seed", type=int, default=Shape.seed)
    with open(sys.stdout.fileno(), "wb", buffering=1 << 20) as output:
        write_history(Shape(**vars(parser.parse_args())), output)
