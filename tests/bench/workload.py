"""A file of timed lines in the order of time, which both sides load, and what one can ask about it."""

import dataclasses
import hashlib
import json
import logging
import random
import re
import subprocess
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from pathlib import Path
from urllib.parse import urlencode

from bench import fleet
from bench.failure import Failure
from bench.fleet.objects import CAPI, Json

BUFFER = 1 << 20
POOL_KINDS = ("MachineDeployment", "KubeadmControlPlane", "MachinePool", "NodePool")  # Those that sql/pool.sql knows.
KIND = re.compile(rb'"kind":"(\w+)"')


@dataclass(frozen=True)
class Pool:
    kind: str
    namespace: str
    cluster: str
    name: str

    @property
    def path(self) -> str:
        return f"{self.namespace}/{self.name}"

    @property
    def choice(self) -> dict[str, str]:
        """What tells it from other pools of its name."""
        return {"kind": self.kind, "cluster": f"{self.namespace}/{self.cluster}"}


@dataclass(frozen=True)
class Life:
    """The time in which a pool existed."""

    pool: Pool
    start: datetime
    end: datetime


@dataclass(frozen=True)
class Question:
    pool: Pool
    at: datetime

    @property
    def path(self) -> str:
        return f"/v1/pools/{self.pool.path}?{urlencode(self.pool.choice, safe='/')}&at={rfc3339(self.at)}"


@dataclass(frozen=True)
class Workload:
    file: Path
    events: int
    node_changes: int  # Nearly all of them heartbeats.
    start: datetime
    end: datetime
    lives: list[Life]
    reuses_provider_ids: bool

    @property
    def size(self) -> int:
        return self.file.stat().st_size

    def describe(self) -> str:
        share = self.node_changes / self.events
        return f"{self.events:,} events ({share:.0%} of them a Node's update), {self.size / 1e6:,.0f} MB"

    def questions(self, count: int, margin: timedelta = timedelta()) -> list[Question]:
        """Pools at random times of their lives, with `margin` still to live if they last that long."""
        if not self.lives:
            raise Failure("the recording has no pool to ask about")
        chance = random.Random(count)
        return [
            Question(life.pool, life.start + max(life.end - margin - life.start, timedelta()) * chance.random())
            for life in chance.choices(self.lives, k=count)
        ]

    def last_nodes(self, count: int) -> list[Json]:
        """The last lines about Nodes, one for each, from the file's last 64 MB."""
        with self.file.open("rb") as lines:
            if lines.seek(max(0, self.size - 64 * BUFFER)):
                lines.readline()
            nodes = {
                (line["source"], line["object"]["metadata"]["name"]): line
                for line in map(json.loads, lines)
                if line.get("object", {}).get("kind") == "Node"
            }
        if not nodes:
            raise Failure("the recording's end has no Node whose heartbeats could be sent")
        return ([line for line in nodes.values() if line["type"] != "DELETED"] or list(nodes.values()))[:count]

    def warm(self) -> None:
        """Brings the file into the page cache, so that no side pays for the disk."""
        subprocess.run(["cat", self.file], stdout=subprocess.DEVNULL, check=True)

    def halve(self, earlier: Path, later: Path) -> None:
        with self.file.open("rb", BUFFER) as lines, earlier.open("wb") as first, later.open("wb") as second:
            for index, line in enumerate(lines):
                (first if index < self.events // 2 else second).write(line)


def rfc3339(moment: datetime) -> str:
    return moment.astimezone(timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def pool_of(line: Json) -> Pool | None:
    """None for a control plane that no Cluster has claimed yet."""
    body = line["object"]
    metadata = body["metadata"]
    if body["kind"] == "NodePool":
        namespace, cluster = line["source"].split("/")
    else:
        namespace = metadata.get("namespace", "default")
        cluster = body["spec"].get("clusterName") or metadata.get("labels", {}).get(f"{CAPI}/cluster-name")
    return Pool(body["kind"], namespace, cluster, metadata["name"]) if cluster else None


def survey(file: Path, skim: bool = False) -> Workload:
    """Lines must be compact, with the kind near their start. To `skim` is to trust that updates keep provider IDs."""
    events = node_changes = 0
    born: dict[Pool, datetime] = {}
    lives: list[Life] = []
    added: dict[tuple[str, str], str] = {}
    reuses_provider_ids = False
    with file.open("rb", BUFFER) as lines:
        start = datetime.fromisoformat(json.loads(lines.readline())["time"])
        lines.seek(0)
        for events, text in enumerate(lines, 1):
            kind = found[1].decode() if (found := KIND.search(text, 0, 400)) else ""
            is_node_change = kind == "Node" and b'"type":"MODIFIED"' in text[:400]
            node_changes += is_node_change
            if kind not in ("Node", *POOL_KINDS) or (is_node_change and skim):
                continue
            line = json.loads(text)
            body, moment = line.get("object", {}), datetime.fromisoformat(line["time"])
            if body.get("kind") in POOL_KINDS and (pool := pool_of(line)):
                born.setdefault(pool, moment)
                if line["type"] == "DELETED":
                    lives.append(Life(pool, born.pop(pool), moment - timedelta(microseconds=1)))
            elif body.get("kind") == "Node" and (provider_id := body.get("spec", {}).get("providerID")):
                name = body["metadata"]["name"]
                reuses_provider_ids |= added.setdefault((line["source"], provider_id), name) != name
    end = datetime.fromisoformat(json.loads(text)["time"])
    lives += [Life(pool, moment, end) for pool, moment in born.items()]
    lives = [life for life in lives if life.start <= life.end]
    return Workload(file, events, node_changes, start, end, lives, reuses_provider_ids)


def generated(shape: fleet.Shape, folder: Path) -> Workload:
    """Kept in `folder` by its shape and the generator's text."""
    sources = sorted(Path(fleet.__file__).parent.glob("*.py"))
    generator = hashlib.sha256(b"".join(each.read_bytes() for each in sources)).hexdigest()[:8]
    *numbers, kind = dataclasses.astuple(shape)
    name = "-".join((kind or "fleet", *(f"{number:g}" for number in numbers)))
    file = folder / f"{name}-{generator}.jsonl"
    if not file.exists():
        logging.info("generating %s", shape)
        for stale in folder.glob(f"{name}-*"):
            stale.unlink()
        with file.with_suffix(".part").open("wb", BUFFER) as out:
            fleet.write_history(shape, out)
        file.with_suffix(".part").rename(file)
    return survey(file, skim=True)
