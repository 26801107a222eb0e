"""The clock, the API servers and the kubelets of a generated fleet."""

import functools
import heapq
import itertools
import json
import random
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

from bench.fleet.objects import CAPI, OF_MACHINE_POOLS, VERSION, Json, compact, condition, images, templates

Process = Iterator[float]  # Yields the seconds that it waits between its steps.

START = 1767225600  # 2026-01-01
ZONES = ("us-east-1a", "us-east-1b", "us-east-1c")
HEARTBEAT_SECONDS = 300

# A Node's text is kept with these in place of what every report changes, so a heartbeat serialises nothing.
RESOURCE_VERSION, WRITTEN, HEARD = "%(version)d", "%(written)s", "%(heard)s"


@dataclass(frozen=True)
class Host:
    """A cloud's instance."""

    number: int
    zone: str
    provider_id: str
    ids: dict[str, str]  # As in a Node's nodeInfo.

    @property
    def address(self) -> str:
        return ".".join(map(str, (10, *self.number.to_bytes(3, "big"))))

    @property
    def name(self) -> str:
        return f"ip-{self.address.replace('.', '-')}.ec2.internal"


@dataclass(eq=False)
class Node:
    cluster: str
    body: Json
    heard: bytes = b""
    pattern: bytes = b""  # The body's text. Whoever changes the body empties this.
    ready: bool = True
    gone: bool = False


@functools.lru_cache(maxsize=1)
def stamp(second: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(second))


class Simulation:
    def __init__(self, seed: int, out: BinaryIO) -> None:
        self.random = random.Random(seed)
        self.versions = itertools.count(1000)
        self._out = out
        self._now = float(START)
        self._agenda: list[tuple[float, int, Process]] = []
        self._turns = itertools.count()
        self._hosts = itertools.count(10)

    def run(self, seconds: float) -> None:
        while self._agenda[0][0] <= START + seconds:
            self._now, _, process = heapq.heappop(self._agenda)
            self.spawn(process)

    def spawn(self, process: Process) -> None:
        """Takes the first step at once."""
        if (seconds := next(process, None)) is not None:
            heapq.heappush(self._agenda, (self._now + seconds, next(self._turns), process))

    def stamp(self) -> str:
        return stamp(int(self._now))

    def uid(self) -> str:
        return str(uuid.UUID(int=self.random.getrandbits(128), version=4))

    def new_host(self, zone: str) -> Host:
        ids = {"machineID": self.uid().replace("-", ""), "systemUUID": self.uid(), "bootID": self.uid()}
        return Host(next(self._hosts), zone, f"aws:///{zone}/i-0{self.random.getrandbits(64):016x}", ids)

    def make(self, recording: str, kind: str, name: str, cluster: str) -> Json:
        body: Json = json.loads(templates(recording)[kind])
        body["metadata"].update(name=name, uid=self.uid(), creationTimestamp=self.stamp())
        for entry in body["metadata"]["managedFields"]:
            entry["time"] = self.stamp()
        for entry in body["status"].get("conditions", []):
            entry["lastTransitionTime"] = self.stamp()
        if kind != "Node":
            body["metadata"].update(namespace=cluster, labels={f"{CAPI}/cluster-name": cluster})
        if "clusterName" in body["spec"]:
            body["spec"]["clusterName"] = cluster
        return body

    def write_text(self, text: bytes, change: str, cluster: str = "") -> None:
        """With a cluster, the object is one of that workload cluster's."""
        moment = f"{self.stamp()[:-1]}.{int(self._now % 1 * 1e6):06d}Z"
        source = f"{cluster}/{cluster}" if cluster else "management"
        self._out.write(f'{{"time":"{moment}","source":"{source}","type":"{change}","object":'.encode())
        self._out.write(text)
        self._out.write(b"}\n")

    def write(self, body: Json, change: str = "MODIFIED", cluster: str = "") -> None:
        body["metadata"]["resourceVersion"] = str(next(self.versions))
        body["metadata"]["managedFields"][-1]["time"] = self.stamp()
        self.write_text(compact(body), change, cluster)

    def register(self, cluster: str, host: Host, labels: dict[str, str], annotations: dict[str, str]) -> Node:
        body = self.make(OF_MACHINE_POOLS, "Node", host.name, cluster)
        metadata, status = body["metadata"], body["status"]
        metadata["labels"] |= {"topology.kubernetes.io/zone": host.zone, "kubernetes.io/hostname": host.name, **labels}
        kubelets = {key: text for key, text in metadata["annotations"].items() if not key.startswith(CAPI)}
        metadata.update(annotations=kubelets | annotations, resourceVersion=RESOURCE_VERSION)
        metadata["managedFields"][-1]["time"] = WRITTEN
        body["spec"] = {"providerID": host.provider_id}
        for entry in status["conditions"]:
            entry["lastHeartbeatTime"] = HEARD
        status["addresses"] = [
            {"type": "InternalIP", "address": host.address},
            {"type": "Hostname", "address": host.name},
        ]
        status["nodeInfo"].update(host.ids, kubeletVersion=VERSION)
        held = self.random.sample(images(), self.random.randint(20, min(40, len(images()))))
        status["images"] = sorted(held, key=lambda image: -int(image["sizeBytes"]))
        node = Node(cluster, body, heard=self.stamp().encode())
        self._write_node(node, "ADDED")
        self.spawn(self._kubelet(node))
        return node

    def edit_spec(self, node: Node, **fields: object) -> None:
        node.body["spec"].update(fields)
        node.pattern = b""
        self._write_node(node)

    def set_ready(self, node: Node, ready: bool) -> None:
        status, reason = ("True", "KubeletReady") if ready else ("Unknown", "NodeStatusUnknown")
        condition(node.body, "Ready").update(status=status, reason=reason, lastTransitionTime=self.stamp())
        node.ready, node.pattern = ready, b""
        self._write_node(node)

    def delete(self, node: Node) -> None:
        node.gone = True
        self._write_node(node, "DELETED")

    def _write_node(self, node: Node, change: str = "MODIFIED") -> None:
        node.pattern = node.pattern or compact(node.body)
        values = {b"version": next(self.versions), b"written": self.stamp().encode(), b"heard": node.heard}
        self.write_text(node.pattern % values, change, node.cluster)

    def _kubelet(self, node: Node) -> Process:
        yield self.random.uniform(0, HEARTBEAT_SECONDS)
        while not node.gone:
            if node.ready:
                if self.random.random() < 0.05:
                    held = node.body["status"]["images"]
                    held[self.random.randrange(len(held))] = self.random.choice(images())
                    node.pattern = b""
                node.heard = self.stamp().encode()
                self._write_node(node)
            yield HEARTBEAT_SECONDS + self.random.uniform(0, 10)
