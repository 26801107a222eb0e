"""Cuts the fleet's objects from recordings of the real controllers."""

import functools
import gzip
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

Json = dict[str, Any]

RECORDINGS = Path(__file__).parents[2] / "recordings"
OF_MACHINE_POOLS, OF_DEPLOYMENTS = "v1beta2-health", "v1beta2-kcp"
CAPI = "cluster.x-k8s.io"
VERSION = "v1.33.4"
TIME = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ"


def compact(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":"), check_circular=False).encode()


def condition(body: Json, kind: str) -> Json:
    return next((each for each in body.get("status", {}).get("conditions", []) if each["type"] == kind), {})


def lines_of(recording: str) -> Iterator[Json]:
    with gzip.open(RECORDINGS / recording / "watch.jsonl.gz") as lines:
        yield from map(json.loads, lines)


@functools.cache
def templates(recording: str) -> dict[str, bytes]:
    """The last healthy version of each kind."""
    found = {}
    for body in (line["object"] for line in lines_of(recording)):
        if body["kind"] != "Node":
            body["metadata"].pop("annotations", None)
        body["metadata"].pop("ownerReferences", None)
        is_well = body["kind"] not in ("Node", "Machine") or condition(body, "Ready").get("status") == "True"
        if is_well and "deletionTimestamp" not in body["metadata"]:
            found[body["kind"]] = body
    return {kind: compact(body) for kind, body in found.items()}


@functools.cache
def images() -> list[Json]:
    nodes = (line["object"] for line in lines_of(OF_MACHINE_POOLS) if line["object"]["kind"] == "Node")
    return list({image["names"][0]: image for node in nodes for image in node["status"].get("images", [])}.values())


@dataclass(frozen=True)
class Version:
    """One version of a recorded Machine, as a pattern for the operator %."""

    seconds: float  # Since the version before.
    pattern: bytes
    times: frozenset[bytes]  # The recorded times in it, each of which is a key of the pattern.
    has_node: bool
    is_ready: bool
    is_draining: bool


@dataclass(frozen=True)
class Script:
    """Every version of a Machine from its creation until it is Ready, and from its deletion until it is gone."""

    coming: list[Version]
    going: list[Version]


def identity_of(machine: Json) -> dict[str, str]:
    """The strings that tell this Machine from another, each with its key in the pattern."""
    metadata, spec, status = machine["metadata"], machine["spec"], machine["status"]
    [owner] = metadata["ownerReferences"]
    keys = {
        "name": metadata["name"],
        "uid": metadata["uid"],
        "owner": owner["name"],
        "owner_uid": owner["uid"],
        "pool": metadata["labels"].get(f"{CAPI}/deployment-name"),
        "hash": metadata["labels"].get("machine-template-hash"),
        "zone": spec.get("failureDomain"),
        "provider_id": spec["providerID"],
        "node": status["nodeRef"]["name"],
        "address": status["addresses"][0]["address"],
        **{key: status["nodeInfo"][key] for key in ("machineID", "systemUUID", "bootID")},
    }
    return {metadata["namespace"]: "cluster", spec["clusterName"]: "cluster"} | {
        text: key for key, text in keys.items() if text
    }


def version_of(machine: Json, seconds: float, identity: dict[str, str]) -> Version:
    """The recorded Machine was upgraded away, and may have had no health check. This one is current and has one."""
    status = machine.get("status", {})
    if up_to_date := condition(machine, "UpToDate"):
        up_to_date.update(status="True", reason="UpToDate", message="")
        up_to_date["lastTransitionTime"] = machine["metadata"]["creationTimestamp"]
    if "nodeRef" in status and not condition(machine, "HealthCheckSucceeded"):
        verdict = {"type": "HealthCheckSucceeded", "status": "True", "reason": "HealthCheckSucceeded", "message": ""}
        status["conditions"].append({**up_to_date, **verdict})
    machine["metadata"]["resourceVersion"] = "<version>"

    text = compact(machine).decode().replace("%", "%%").replace("<version>", "%(version)d")
    text = re.sub(r'"([^"]*)"', lambda it: f'"%({identity[it[1]]})s"' if it[1] in identity else it[0], text)
    times = frozenset(each.encode() for each in re.findall(TIME, text))
    pattern = re.sub(TIME, r"%(\g<0>)s", text).encode()
    is_ready = condition(machine, "Ready").get("status") == "True"
    return Version(seconds, pattern, times, "nodeRef" in status, is_ready, status.get("phase") == "Deleting")


@functools.cache
def script_of(owner_kind: str) -> Script:
    """Of the first Machine with such an owner that the recording sees go."""
    lines = [
        line
        for line in lines_of(OF_DEPLOYMENTS)
        if line["object"]["kind"] == "Machine"
        and line["object"]["metadata"]["ownerReferences"][0]["kind"] == owner_kind
    ]
    last = next(line["object"] for line in lines if line["type"] == "DELETED")
    lines = [line for line in lines if line["object"]["metadata"]["uid"] == last["metadata"]["uid"]]
    identity, times = identity_of(last), [datetime.fromisoformat(line["time"]) for line in lines]
    versions = [
        version_of(line["object"], (time - before).total_seconds(), identity)
        for line, time, before in zip(lines, times, times[:1] + times)
    ]
    ready = next(index for index, each in enumerate(versions) if each.is_ready)
    deleted = next(index for index, line in enumerate(lines) if "deletionTimestamp" in line["object"]["metadata"])
    return Script(versions[: ready + 1], versions[deleted:])
