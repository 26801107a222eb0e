"""A file of timed lines in the order of time, which both sides load, and what one can ask about it."""

import dataclasses
import gzip
import hashlib
import json
import logging
import random
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from pathlib import Path

from bench import fleet
from bench.failure import Failure
from bench.fleet import Json

BUFFER = 1 << 20


@dataclass(frozen=True)
class Life:
    """The time in which a pool existed."""

    pool: str
    start: datetime
    end: datetime


@dataclass(frozen=True)
class Question:
    pool: str
    at: datetime

    @property
    def path(self) -> str:
        return f"/v1/pools/{self.pool}?at={rfc3339(self.at)}"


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
            raise Failure("the recording has no MachinePool to ask about")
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


def survey(file: Path) -> Workload:
    """Each line must be compact, and begin with its time, source and type: then a heartbeat need not be parsed."""
    events = node_changes = 0
    born: dict[str, datetime] = {}
    lives: list[Life] = []
    added: dict[tuple[str, str], str] = {}
    reuses_provider_ids = False
    with file.open("rb", BUFFER) as lines:
        start = datetime.fromisoformat(json.loads(lines.readline())["time"])
        lines.seek(0)
        for events, text in enumerate(lines, 1):
            is_node_change = b'"type":"MODIFIED"' in text[:400] and b'"kind":"Node"' in text[:400]
            node_changes += is_node_change
            if is_node_change or b'"kind":"Machine"' in text[:400]:
                continue
            line = json.loads(text)
            body, moment = line.get("object", {}), datetime.fromisoformat(line["time"])
            if body.get("kind") == "MachinePool":
                pool = f"{body['metadata'].get('namespace', 'default')}/{body['metadata']['name']}"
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
    generator = hashlib.sha256(Path(fleet.__file__).read_bytes()).hexdigest()[:8]
    name = "fleet-" + "-".join(f"{value:g}" for value in dataclasses.astuple(shape))
    file = folder / f"{name}-{generator}.jsonl"
    if not file.exists():
        logging.info("generating %s", shape)
        for stale in folder.glob(f"{name}-*"):
            stale.unlink()
        with file.with_suffix(".part").open("wb", BUFFER) as out:
            fleet.write_history(shape, out)
        file.with_suffix(".part").rename(file)
    return survey(file)


def timed_lines(path: Path) -> Iterator[Json]:
    """Those of a plain or gzipped file, or of the files under a folder. Other lines are passed over."""
    if path.is_dir():
        for each in sorted(path.iterdir()):
            yield from timed_lines(each)
        return
    with path.open("rb") as raw:
        for text in gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw:
            try:
                line = json.loads(text)
            except ValueError:
                continue
            if isinstance(line, dict) and "time" in line and ("object" in line or "AutoScalingGroups" in line):
                yield line


def recorded(paths: Sequence[Path], file: Path) -> Workload:
    """Writes the timed lines of `paths` to `file`, in the order of time."""
    places: list[tuple[datetime, int]] = []
    with tempfile.TemporaryFile(dir=file.parent) as spool, file.open("wb", BUFFER) as out:
        for path in paths:
            before = len(places)
            for line in timed_lines(path):
                moment = datetime.fromisoformat(line.pop("time"))
                places.append((moment, spool.tell()))
                if body := line.pop("object", None):
                    line = {"source": "management", **line, "object": {"kind": body.get("kind"), **body}}
                spool.write(fleet.compact({"time": rfc3339(moment), **line}) + b"\n")
            if len(places) == before:
                logging.warning("%s is left out: it holds no timed lines, plain or gzipped", path)
        if not places:
            raise Failure("the recording holds no timed lines")
        for _, offset in sorted(places):
            spool.seek(offset)
            out.write(spool.readline())
    return survey(file)
