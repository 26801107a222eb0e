"""The rules against real controllers, whose own verdicts are removed so that state can only be derived."""

import collections
import gzip
import itertools
import json

import pytest

from support.objects import owner_annotations
from support.poolbook import RECORDINGS, Server, import_files, moment, run

FOLDERS = sorted(path.parent for path in RECORDINGS.glob("*/expected.json"))
VERDICTS = ("HealthCheckSucceeded", "OwnerRemediated")
UNINITIALIZED = "node.cluster.x-k8s.io/uninitialized"
each_recording = pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)


def lines_of(folder):
    with gzip.open(folder / "watch.jsonl.gz", "rt") as lines:
        return [json.loads(line) for line in lines]


def quiet_moments(folder):
    return json.loads((folder / "expected.json").read_text())["moments"]


def without_verdicts(line):
    obj = line["object"]
    status = obj.get("status", {})
    if obj["kind"] in ("MachinePool", "MachineHealthCheck"):
        status.clear()
    if obj["kind"] == "Machine":
        status.pop("deprecated", None)
        status["conditions"] = [each for each in status.get("conditions", []) if each["type"] not in VERDICTS]
    return line


def pool_summary(pool):
    counts = {key: pool["replicas"][key] for key in ("desired", "instances", "ready")}
    nodes = [ref["name"] for ref in pool["nodeRefs"]]
    return {"uid": pool["uid"], **counts, "nodes": nodes, "versions": pool["version"]["nodes"]}


def check_summary(check):
    return {
        "targets": sorted(target["machine"] for target in check["targets"]),
        "healthy": check["healthy"],
        "remediationAllowed": check["remediationAllowed"],
        "unhealthy": {t["machine"]: t["reason"] for t in check["targets"] if t["verdict"] == "unhealthy"},
    }


@each_recording
def test_state_is_derived_for_every_quiet_moment(folder, tmp_path):
    with Server(tmp_path) as server:
        server.post("/v1/events", [without_verdicts(line) for line in lines_of(folder)])
        for quiet in quiet_moments(folder):
            pools = server.items("/v1/pools", at=quiet["at"])
            assert {f"{pool['namespace']}/{pool['name']}": pool_summary(pool) for pool in pools} == quiet["pools"]
            for name, expected in quiet.get("healthChecks", {}).items():
                assert check_summary(server.get(f"/v1/healthchecks/{name}", at=quiet["at"])) == expected


def objects_at(lines, at):
    """The objects that exist at that time, by kind and then by name."""
    objects = collections.defaultdict(dict)
    for line in itertools.takewhile(lambda each: moment(each["time"]) <= at, lines):
        kind, name = line["object"]["kind"], line["object"]["metadata"]["name"]
        objects[kind][name] = line["object"]
        if line["type"] == "DELETED":
            del objects[kind][name]
    return objects


def needs_patch(node):
    annotations = node["metadata"].get("annotations", {})
    taints = [taint["key"] for taint in node["spec"].get("taints", [])]
    return UNINITIALIZED in taints or any(key not in annotations for key in owner_annotations(""))


def actions_due(objects, quiet):
    """Works them out from the raw objects and from the real controller's verdicts."""
    nodes = [name for pool in quiet["pools"].values() for name in pool["nodes"]]
    due = [f"PatchNode {name}" for name in nodes if needs_patch(objects["Node"][name])]
    for check in quiet.get("healthChecks", {}).values():
        for name in check["unhealthy"]:
            conditions = {each["type"]: each["status"] for each in objects["Machine"][name]["status"]["conditions"]}
            due += [f"MarkUnhealthy {name}"] if conditions.get("HealthCheckSucceeded") != "False" else []
            due += [f"RemediateMachine {name}"] if check["remediationAllowed"] else []
    return sorted(due)


@each_recording
def test_the_actions_due_are_open_and_replay_alike(folder, tmp_path):
    import_files(tmp_path, folder / "watch.jsonl.gz")
    replay = json.loads(run("poolbook-replay", "--data", tmp_path, "--output", "json").stdout)
    assert replay["identical"]
    actions = [a for a in replay["actions"] if a["type"] in ("PatchNode", "MarkUnhealthy", "RemediateMachine")]
    lines = lines_of(folder)
    for quiet in quiet_moments(folder):
        at = moment(quiet["at"])
        opened = [a for a in actions if moment(a["openedAt"]) <= at]
        standing = [a for a in opened if not a["closedAt"] or moment(a["closedAt"]) > at]
        found = sorted(f"{a['type']} {a['target']['name']}" for a in standing)
        due = quiet["openActions"] if "openActions" in quiet else actions_due(objects_at(lines, at), quiet)
        assert found == due, quiet["at"]


def test_actions_due_agrees_with_the_moments_that_list_their_open_actions():
    """While the controller is down it gives no verdicts, so those moments are left out."""
    listed = 0
    for folder in FOLDERS:
        lines = lines_of(folder)
        for quiet in (each for each in quiet_moments(folder) if {"openActions", "healthChecks"} <= each.keys()):
            assert actions_due(objects_at(lines, moment(quiet["at"])), quiet) == quiet["openActions"], quiet["at"]
            listed += len(quiet["openActions"])
    assert listed > 0
