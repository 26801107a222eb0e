"""The cause of every Node's end in recordings of real controllers, against what their scripts did."""

import gzip
import json
import re

import pytest

from support.poolbook import RECORDINGS, Server
from support.recordings import OF_MACHINES, each_of, expected

VERSIONS = ["v1beta1", "v1beta2"]


def ends(store, name):
    """For each deleted Node: its line, and the life that ended with it."""
    lines = map(json.loads, gzip.open(RECORDINGS / name / "watch.jsonl.gz"))
    deletions = [line for line in lines if line["type"] == "DELETED" and line["object"]["kind"] == "Node"]
    with Server(store) as server:
        route = "/v1/clusters/{source}/nodes/{object[metadata][name]}"
        return [(line, server.get(route.format(**line), at=line["time"])) for line in deletions]


def last_step(name, pattern, before):
    steps = json.loads((RECORDINGS / name / "steps.json").read_text())
    return [step for step in steps if re.search(pattern, step["what"]) and step["time"] <= before][-1]


@pytest.mark.parametrize("version", VERSIONS)
def test_a_scale_down_names_its_actor(recorded, version):
    found = ends(recorded(name := f"{version}-scale"), name)
    assert len(found) == 5
    for line, life in found:
        step = last_step(name, r"pool1/scale replicas=", line["time"])
        assert (life["end"]["cause"], life["end"]["actor"]["name"]) == ("scale-down", step["actor"])
        assert life["end"]["evidence"][0]["summary"].endswith(f"to {step['what'][-1]}")
        assert (life["state"], life["end"]["time"], life["end"]["cordonedFirst"]) == ("gone", line["time"], False)


@pytest.mark.parametrize("version", VERSIONS)
def test_an_upgrade_names_who_started_it(recorded, version):
    found = ends(recorded(name := f"{version}-upgrade"), name)
    assert len(found) == 5
    for line, life in found:
        step = last_step(name, f"patch machinepool {life['pool'].split('/')[1]} .*version", line["time"])
        assert (life["end"]["cause"], life["end"]["actor"]["name"]) == ("upgrade", step["actor"])
        assert life["end"]["cordonedFirst"] == line["object"]["spec"].get("unschedulable", False)


@pytest.mark.parametrize("version", VERSIONS)
def test_a_remediation_by_hand_and_a_deletion_that_nobody_logged(recorded, version):
    (_, remediated), (_, unexplained) = ends(recorded(name := f"{version}-health"), name)
    assert (remediated["end"]["cause"], remediated["end"]["actor"]["name"]) == ("remediation", "bob@example.com")
    assert f"Machine {remediated['machine']} was deleted by bob@example.com while" in remediated["end"]["summary"]
    steps = [step["step"] for step in remediated["steps"] if "durationSeconds" not in step]
    assert steps[2:9] == ["joined", "ready", "notReady", "unhealthy", "machineDeleting", "cordoned", "removed"]

    assert (unexplained["end"]["cause"], unexplained["end"]["actor"]["status"]) == ("unknown", "unknown")
    assert "The log does not show who" in unexplained["end"]["summary"]
    assert [step["step"] for step in unexplained["steps"]][3:6] == ["ready", "removed", "unhealthy"]


def test_what_was_done_in_the_cloud_is_told_by_the_groups_descriptions(recorded):
    found = [life["end"] for _, life in ends(recorded("aws-drift"), "aws-drift")]
    told = [(end["cause"], end["summary"].split(".")[0]) for end in found]
    assert told == [
        *[("scale-down", "Its group was scaled down from 6 to 3 in the cloud")] * 3,
        *[("scale-down", "Its group was scaled down from 3 to 1 in the cloud")] * 2,
        ("cloud", "Its instance left its group in the cloud"),
        *[("cloud", "Its group was deleted in the cloud")] * 3,
    ]
    assert all(end["actor"]["status"] == "unknown" for end in found)


def test_a_provider_that_copies_the_clouds_size_is_not_blamed(recorded):
    (_, life), *_ = ends(recorded("aws-external-autoscaler"), "aws-external-autoscaler")
    assert life["end"]["summary"] == "Its group was scaled down from 5 to 3 in the cloud. The log does not show who."


def test_a_pool_that_is_deleted_takes_its_nodes(recorded):
    found = ends(recorded(name := "v1beta2-delete-recreate"), name)
    told = [(life["end"]["cause"], life["end"]["actor"]["name"]) for _, life in found]
    by_bob, by_alice = ("pool-deleted", "bob@example.com"), ("pool-deleted", "alice@example.com")
    assert told == [by_bob] * 3 + [("unknown", None)] * 2 + [by_alice] * 2


@each_of(OF_MACHINES)
def test_each_node_of_a_deployment_or_a_control_plane_ends_as_it_was_staged(recorded, folder):
    lives = {life["uid"]: life for _, life in ends(recorded(folder.name), folder.name)}
    for gone in expected(folder)["nodesGone"]:
        life = lives[gone["uid"]]
        # No input says who deleted a Node by hand.
        cause = gone["cause"] if "machineDeletedBy" in gone else "unknown"
        assert (life["poolKind"], life["pool"], life["end"]["cause"]) == (gone["kind"], gone["group"], cause)
        if gone["user"] and cause != "unknown":
            assert life["end"]["actor"]["name"] == gone["user"], gone["node"]


@pytest.mark.parametrize("version", VERSIONS)
def test_a_removal_that_is_held_up_shows_at_which_stage_and_for_how_long(recorded, version):
    stages = {"drain-": "drain", "pre-drain": "preDrainHook", "pre-terminate": "preTerminateHook"}
    name = f"{version}-md-stuck"
    lives = {life["machine"]: life for _, life in ends(recorded(name), name)}
    held = [
        (spell, stage)
        for spell in expected(RECORDINGS / name)["stuck"]
        for cause, stage in stages.items()
        if spell["cause"].startswith(cause)
    ]
    assert len(held) == 3
    for spell, stage in held:
        (step,) = [each for each in lives[spell["machines"][0]]["steps"] if each["step"] == stage]
        assert spell["seconds"] - 1 <= step["durationSeconds"] <= spell["seconds"] + 45
