"""The rules against real controllers, whose own verdicts are removed so that state can only be derived."""

import collections
import gzip
import itertools
import json

from support.objects import owner_annotations
from support.poolbook import Server, import_files, moment, run
from support.recordings import ALL, OF_MACHINE_POOLS, OF_MACHINES, each_of, expected

VERDICTS = ("HealthCheckSucceeded", "OwnerRemediated")
UNINITIALIZED = "node.cluster.x-k8s.io/uninitialized"


def lines_of(folder):
    with gzip.open(folder / "watch.jsonl.gz", "rt") as lines:
        return [json.loads(line) for line in lines]


def quiet_moments(folder):
    return expected(folder)["moments"]


def without_verdicts(line):
    obj = line["object"]
    status = obj.get("status", {})
    if obj["kind"] in ("MachinePool", "MachineDeployment", "MachineSet", "MachineHealthCheck"):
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


@each_of(OF_MACHINE_POOLS)
def test_state_is_derived_for_every_quiet_moment(folder, tmp_path):
    with Server(tmp_path) as server:
        server.post("/v1/events", [without_verdicts(line) for line in lines_of(folder)])
        for quiet in quiet_moments(folder):
            pools = server.items("/v1/pools", at=quiet["at"], kind="MachinePool")
            assert {f"{pool['namespace']}/{pool['name']}": pool_summary(pool) for pool in pools} == quiet["pools"]
            for name, check in quiet.get("healthChecks", {}).items():
                assert check_summary(server.get(f"/v1/healthchecks/{name}", at=quiet["at"])) == check


def group_summary(pool):
    counts = pool["replicas"]
    return {
        **{key: pool[key] for key in ("kind", "uid", "cluster")},
        **{key: counts[key] for key in ("desired", "joined", "ready")},
        "machines": counts["instances"],
        "current": counts["upToDate"],
        "nodes": sorted(ref["name"] for ref in pool["nodeRefs"]),
        "versions": pool["version"]["nodes"],
    }


@each_of(OF_MACHINES)
def test_deployments_and_control_planes_are_derived_for_every_quiet_moment(folder, tmp_path):
    gone = expected(folder)["nodesGone"] + expected(folder)["machinesGoneWithoutNode"]
    with Server(tmp_path) as server:
        server.post("/v1/events", [without_verdicts(line) for line in lines_of(folder)])
        for quiet in quiet_moments(folder):
            at = quiet["at"]
            for name, group in quiet["groups"].items():
                found = group_summary(server.get(f"/v1/pools/{name}", at=at, kind=group["kind"]))
                assert found == {key: group[key] for key in found}, at
            # The controller leaves its last mark on a Machine that is being deleted.
            deleting = {each["machine"] for each in gone if "deletionSeenAt" in each and each["deletionSeenAt"] <= at}
            for name, check in quiet["healthChecks"].items():
                unhealthy = {machine: why for machine, why in check["unhealthy"].items() if machine not in deleting}
                assert check_summary(server.get(f"/v1/healthchecks/{name}", at=at)) == {**check, "unhealthy": unhealthy}


@each_of(ALL)
def test_every_node_is_in_one_pool_at_every_quiet_moment(folder, tmp_path):
    import_files(tmp_path, folder / "watch.jsonl.gz")
    lines = lines_of(folder)
    with Server(tmp_path) as server:
        for quiet in quiet_moments(folder):
            pools = server.items("/v1/pools", at=quiet["at"])
            members = sorted(ref["name"] for pool in pools for ref in pool["nodeRefs"])
            assert members == sorted(objects_at(lines, moment(quiet["at"]))["Node"]), quiet["at"]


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


@each_of(OF_MACHINE_POOLS)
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
    for folder in OF_MACHINE_POOLS:
        lines = lines_of(folder)
        for quiet in (each for each in quiet_moments(folder) if {"openActions", "healthChecks"} <= each.keys()):
            assert actions_due(objects_at(lines, moment(quiet["at"])), quiet) == quiet["openActions"], quiet["at"]
            listed += len(quiet["openActions"])
    assert listed > 0
