"""The rules against real controllers, whose own verdicts are removed so that state can only be derived."""

import gzip
import json

import pytest

from support.poolbook import RECORDINGS, Server, import_files, moment, run

FOLDERS = sorted(path.parent for path in RECORDINGS.glob("*/expected.json"))
VERDICTS = ("HealthCheckSucceeded", "OwnerRemediated")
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


@each_recording
def test_the_actions_due_are_open_and_replay_alike(folder, tmp_path):
    import_files(tmp_path, folder / "watch.jsonl.gz")
    replay = json.loads(run("poolbook-replay", "--data", tmp_path, "--output", "json").stdout)
    assert replay["identical"]
    actions = [a for a in replay["actions"] if a["type"] in ("PatchNode", "MarkUnhealthy", "RemediateMachine")]
    for quiet in quiet_moments(folder):
        at = moment(quiet["at"])
        opened = [a for a in actions if moment(a["openedAt"]) <= at]
        standing = [a for a in opened if not a["closedAt"] or moment(a["closedAt"]) > at]
        found = sorted(f"{a['type']} {a['target']['name']}" for a in standing)
        assert found == quiet.get("openActions", found)
