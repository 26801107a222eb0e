"""tests/recorder/deleted_clusters_test.cc counts the keys, and has the races."""

import json

import pytest

from proofs.logs import poolbook, verify
from retention.answers import answers
from retention.test_pruning import feed, prune
from support.objects import Fleet, export_line, stamp
from support.passing import PassingCluster, fleet_series, mentions
from support.poolbook import Server, eventually

HOUR = 3600


def history(fleet, passing):
    """The passing clusters last ten minutes. Three hours later the lasting one changes."""
    lasting = PassingCluster(fleet, "lasting")
    lines = [line for cluster in (lasting, *passing) for line in cluster.create()]
    fleet.seconds = 600
    lines += [line for cluster in passing for line in cluster.delete()]
    fleet.seconds = 3 * HOUR
    return [*lines, lasting.node("lasting-0", kubelet="v1.33.1")]


def check_agreement(data, times):
    with Server(data) as server:
        live = answers(server, times)
        assert server.post("/v1/replays", {})["identical"]
    assert verify("--data", data)["verdict"] == "consistent"
    bundle = poolbook("export", "--data", data, "--format", "bundle")
    assert verify("-", "--key", poolbook("key", "--data", data).strip(), stdin=bundle)["verdict"] == "verified"
    poolbook("rebuild", "--data", data)
    with Server(data) as server:
        assert answers(server, times) == live


@pytest.mark.parametrize("by", ["prune", "serve"])
def test_a_pruned_cluster_is_in_no_answer_and_its_name_can_be_used_again(by, tmp_path):
    fleet = Fleet()
    lines = history(fleet, [PassingCluster(fleet, f"passing{number}") for number in range(3)])
    # A commit ends with copies of the scopes that it has changed much. These are at the floor, or after it.
    for part in [lines[:-1], lines[-1:]] if by == "prune" else [lines]:
        feed(tmp_path, part)
    if by == "prune":
        prune(tmp_path, "--retain", "1h")
    with Server(tmp_path, "--retain", "1h") as server:
        eventually(lambda: server.get("/v1/retention")["firstSeq"] > 1 and not mentions(server, "passing"))
        assert b"passing" not in server.get("/v1/export", format="bundle")
        fleet.seconds += 60
        server.post("/v1/events", PassingCluster(fleet, "passing1", nodes=1).create())
        pools = {(pool["name"], pool["replicas"]["ready"]) for pool in server.items("/v1/pools")}
        assert pools == {("lasting", 3), ("passing1", 1)}
    check_agreement(tmp_path, [stamp(3 * HOUR), stamp(3 * HOUR + 60)])


def test_until_it_is_pruned_a_deleted_cluster_has_its_history_but_no_series(tmp_path):
    series = []
    for name, count in (("with", 2), ("without", 0)):
        fleet = Fleet()
        feed(tmp_path / name, history(fleet, [PassingCluster(fleet, f"passing{number}") for number in range(count)]))
        poolbook("hold", "place", "audit", "--data", tmp_path / name)
        with Server(tmp_path / name, "--retain", "1h") as server:
            series.append(fleet_series(server))
            assert len(server.items("/v1/nodes", from_=stamp(0))) == 3 + 3 * count
    assert series[0] == series[1] and series[0]


def test_a_cluster_that_was_moved_away_keeps_its_series_through_a_gap(tmp_path):
    fleet = Fleet()
    lines = history(fleet, [PassingCluster(fleet, "moved")])
    gap = {"source": "team/moved", "via": "watch", "reason": "connection refused"}
    feed(tmp_path, [*lines, export_line(stamp(fleet.seconds), "coverage.lost", "team/moved", gap)])
    with Server(tmp_path) as server:
        assert b'cluster_name="moved"' in server.get("/metrics")


def test_a_deleted_cluster_that_has_to_stay_does_not_become_a_plain_one(tmp_path):
    fleet = Fleet()
    moved = PassingCluster(fleet, "moved")
    feed(tmp_path, [*history(fleet, [moved]), moved.node("moved-0")])
    with Server(tmp_path) as server:
        before = answers(server, [stamp(3 * HOUR)])
        assert "moved" in json.dumps(before["pools", stamp(3 * HOUR)])
    assert prune(tmp_path, "--retain", "1h")["firstSeq"] > 1
    with Server(tmp_path) as server:
        assert answers(server, [stamp(3 * HOUR)]) == before
    check_agreement(tmp_path, [stamp(3 * HOUR)])


def test_an_export_of_a_bucket_can_forget_only_a_deleted_cluster(tmp_path):
    fleet = Fleet()
    fleet.counter = 1000  # A heartbeat is recognised only if its resourceVersion keeps its length.
    moved = PassingCluster(fleet, "moved")
    lines = [*history(fleet, [moved]), moved.node("moved-0"), PassingCluster(fleet, "plain").node("plain-0")]
    for source in ("team/lasting", "team/moved", "team/plain"):
        gap = {"source": source, "via": "timedLines", "reason": "the deleted cluster was forgotten"}
        lines.append(export_line(stamp(fleet.seconds), "coverage.lost", source, gap))
    feed(tmp_path, [*lines, moved.node("moved-0")])
    with Server(tmp_path) as server:
        pools = {(pool["cluster"], pool["replicas"]["joined"]) for pool in server.items("/v1/pools")}
        assert pools == {("lasting", 3), ("moved", 1), ("plain", 1)}
