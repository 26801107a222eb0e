"""The timeline of every recorded pool, held against the routes that give the state and the lists."""

import json
import random

import pytest

from proofs.logs import recorded_store
from support.poolbook import RECORDINGS, Server

NAMES = sorted(path.parent.name for path in RECORDINGS.glob("*/expected.json"))
FINEST = 10000


def quickly(server, path, **query):
    """Spares the check against the description, which takes longer than the answer."""
    with server.open(path, **query) as reply:
        return json.load(reply)


def counts_at(timeline, time):
    step = [step for step in timeline["counts"] if step["time"] <= time][-1]
    return step["desired"], step["ready"]


def lanes_at(timeline, time):
    return {
        lane["providerID"]: segment["state"]
        for lane in timeline["lanes"]
        for segment in lane["segments"]
        if segment["from"] <= time < segment["to"] and segment["listed"]
    }


def extremes_of(timeline):
    steps = [step for step in timeline["counts"] if step["minReady"] is not None]
    return steps and (min(step["minReady"] for step in steps), max(step["maxReady"] for step in steps))


def check_lanes(server, path, whole, time):
    drawn = lanes_at(whole, time)
    assert drawn == lanes_at(quickly(server, f"{path}/timeline", from_=time, buckets=FINEST), time), time
    checks = quickly(server, "/v1/healthchecks", at=time)["items"]
    unhealthy = {each["node"] for check in checks for each in check["targets"] if each["verdict"] == "unhealthy"}
    for node in quickly(server, path, at=time).get("nodeRefs", []):
        state = "notReady" if not node["ready"] else "cordoned" if node["cordoned"] else "ready"
        assert drawn.pop(node["providerID"]) == ("unhealthy" if node["name"] in unhealthy else state), time
    assert set(drawn.values()) <= {"launching", "unhealthy"}, time


def check_window(server, path, whole, times, start, end):
    fine, coarse = (quickly(server, f"{path}/timeline", from_=start, to=end, buckets=n) for n in (FINEST, 2))
    assert fine["counts"][0]["time"] == coarse["counts"][0]["time"] == start
    assert all(counts_at(fine, time) == counts_at(whole, time) for time in times if start <= time < end)
    assert all(counts_at(whole, step["time"]) == (step["desired"], step["ready"]) for step in coarse["counts"])
    assert len(coarse["counts"]) <= 3 and extremes_of(coarse) == extremes_of(fine)
    for kind in ["action", "finding", "operation"]:
        listed = quickly(server, f"/v1/{kind}s", pool=path.removeprefix("/v1/pools/"), from_=start, to=end, limit=1000)
        assert sum(mark["count"] for mark in coarse["marks"] if mark["kind"] == kind) == len(listed["items"]), kind


@pytest.mark.parametrize("recording", NAMES)
def test_a_timeline_agrees_with_the_state_and_the_lists(recording, tmp_path):
    quiet_times = recorded_store(tmp_path, recording)
    chance = random.Random(recording)
    with Server(tmp_path) as server:
        for name in sorted({f"{p['namespace']}/{p['name']}" for p in server.items("/v1/pools", includeDeleted="true")}):
            path = f"/v1/pools/{name}"
            whole = server.get(f"{path}/timeline", buckets=FINEST)
            times = sorted({item["time"] for item in quickly(server, f"{path}/history", limit=1000)["items"]})
            assert (whole["from"], whole["first"], whole["to"]) == (times[0], times[0], whole["clock"])
            for time in times:
                replicas = quickly(server, path, at=time).get("replicas", {})
                assert counts_at(whole, time) == (replicas.get("desired"), replicas.get("ready")), time
            for time in (time for time in quiet_times if times[0] <= time < whole["clock"]):
                check_lanes(server, path, whole, time)
            for _ in range(3 * (len(times) > 2)):
                check_window(server, path, whole, times, *sorted(chance.sample(times[:-1], 2)))
        for finding in server.items("/v1/findings"):
            alone = server.get(f"/v1/findings/{finding['id']}")
            assert [item["seq"] for item in alone.pop("evidenceItems")] == finding["evidence"] and alone == finding
