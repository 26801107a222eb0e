"""Makes a workload of a user's files: timed lines or a `jsonl` export, plain or packed with gzip or zstd."""

import json
import logging
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

from bench.failure import Failure
from bench.fleet.objects import CAPI, Json, compact
from bench.workload import BUFFER, Workload, rfc3339, survey


def source_of(body: Json) -> str:
    """As poolbook decides for a line that names none."""
    if body["kind"] != "Node":
        return "management"
    annotations = body["metadata"]["annotations"]
    return f"{annotations[f'{CAPI}/cluster-namespace']}/{annotations[f'{CAPI}/cluster-name']}"


def timed_line(text: bytes) -> Json | None:
    """In the one form that PostgreSQL's columns and the survey read. None for any other line."""
    try:
        line = json.loads(text)
        time = rfc3339(datetime.fromisoformat(line["time"]))
        if "AutoScalingGroups" in line:
            return {**line, "time": time}
        if line["type"].startswith("object."):
            line |= {"type": line["type"].removeprefix("object.").upper(), "object": line["data"]}
        body = {"kind": line["object"]["kind"], **line["object"]}
        return {"time": time, "source": line.get("source") or source_of(body), "type": line["type"], "object": body}
    except (ValueError, KeyError, TypeError, AttributeError):
        return None


def timed_lines(path: Path) -> Iterator[Json]:
    if path.is_dir():
        for each in sorted(path.iterdir()):
            yield from timed_lines(each)
        return
    others = 0
    with path.open("rb") as file, subprocess.Popen(["zstd", "-dcf"], stdin=file, stdout=subprocess.PIPE) as unpack:
        assert unpack.stdout
        for text in unpack.stdout:
            if line := timed_line(text):
                yield line
            else:
                others += 1
    if unpack.returncode:
        raise Failure(f"{path} cannot be unpacked")
    if others:
        logging.warning("%s: %d lines are no timed lines, and are left out", path, others)


def recorded(paths: Sequence[Path], file: Path) -> Workload:
    """Writes the timed lines of `paths` to `file`, in the order of time."""
    places: list[tuple[str, int]] = []
    with tempfile.TemporaryFile(dir=file.parent) as spool, file.open("wb", BUFFER) as out:
        for path in paths:
            for line in timed_lines(path):
                places.append((line["time"], spool.tell()))
                spool.write(compact(line) + b"\n")
        if not places:
            raise Failure("the recording holds no timed lines")
        for _, offset in sorted(places):
            spool.seek(offset)
            out.write(spool.readline())
    return survey(file)
