"""What a sender's dates can and cannot do."""

import json
import pathlib

import pytest

from clock.lines import DAY, clock_of, fleet_at, jsonl, now
from proofs.logs import poolbook, verify
from support.objects import Fleet, stamp
from support.poolbook import Server, import_files, moment, run

HERE = pathlib.Path(__file__).parent


def ready(server):
    return server.get("/v1/pools/team/web")["replicas"]["ready"]


def test_a_line_dated_ahead_fires_no_deadline_of_another_tenant(tmp_path):
    fleet = fleet_at(-8)
    conditions = '[{type: Ready, status: "False", timeoutSeconds: 300}]'
    failing = [
        fleet.write("cluster", "prod"),
        fleet.write("node", "a", Ready=False),
        fleet.write("machine", "a", id="a", node="a"),
        fleet.write("check", "all", **{"spec.checks.unhealthyNodeConditions": conditions}),
    ]
    rivals = fleet_at(295).write("pool", "rival")
    rivals["object"]["metadata"]["namespace"] = "rival"
    groups = {"time": rivals["time"], "account": "111122223333", "region": "eu-west-1", "AutoScalingGroups": []}
    with Server(tmp_path) as server:
        server.post("/v1/events", failing)
        assert server.post("/v1/events", [rivals, groups])["accepted"] == 1
        assert clock_of(server) <= now()
        assert server.items("/v1/actions", type="RemediateMachine") == []
        assert server.items("/v1/events", type="object.*")[-1]["occurredAt"] == rivals["time"]
        then = server.get("/v1/healthchecks/team/all", at=rivals["time"])
        assert then["healthy"] == 0  # So the deadline did lie before the time that was claimed.


def test_one_wrong_date_in_a_dump_does_not_date_it(tmp_path):
    dump = json.loads((HERE / "node-from-the-future.json").read_text())
    dump["metadata"]["creationTimestamp"] = stamp(0)
    dump["status"]["conditions"][0]["lastTransitionTime"] = f"{now().year + 10}-12-26T17:25:00Z"
    for name, line in {"dump": dump, "watch": {"type": "ADDED", "object": dump}}.items():
        run("poolbook", "import", "--data", tmp_path / name, "-", stdin=json.dumps(line))
        with Server(tmp_path / name) as server:
            assert clock_of(server) == moment(stamp(0))
            assert len(server.items("/v1/events", type="object.*")) == 1


def test_a_timed_line_from_the_future_stops_an_import_which_then_can_be_finished(tmp_path):
    fleet = Fleet()
    lines = [fleet.write("pool", name) for name in "abc"]
    slipped = [lines[0], {**lines[1], "time": "2126-01-01T00:00:00Z"}, lines[2]]
    refusal = run("poolbook", "import", "--data", tmp_path, "-", stdin=jsonl(slipped), status=1).stderr
    assert "line 2: it is dated 2126-01-01T00:00:00.000000Z, which is in the future" in refusal
    receipt = json.loads(poolbook("import", "--data", tmp_path, "-", stdin=jsonl(lines)))
    assert (receipt["accepted"], receipt["duplicates"], receipt["late"]) == (2, 1, 0)


@pytest.mark.parametrize("last_word", ["deleted", "not ready", "made again", "made again and deleted"])
def test_an_older_version_with_a_later_time_changes_nothing(last_word, tmp_path):
    fleet = Fleet()
    lines = [fleet.write("pool", "web", replicas=1, ids="a"), fleet.write("node", "a")]
    delayed = fleet.write("node", "a", kubelet="v1.33.1")
    fleet.seconds = 10
    lines.append(fleet.write("node", "a", Ready=False) if last_word == "not ready" else fleet.delete("node", "a"))
    if last_word.startswith("made again"):
        lines.append(fleet.write("node", "a", Ready=False))
    if last_word.endswith("and deleted"):
        lines.append(fleet.delete("node", "a"))
    with Server(tmp_path) as server:
        server.post("/v1/events", lines)
        before = server.get("/v1/pools/team/web")["nodeRefs"]
        assert server.post("/v1/events", {**delayed, "time": stamp(60)})["accepted"] == 1
        assert server.get("/v1/pools/team/web")["nodeRefs"] == before and ready(server) == 0
        assert server.items("/v1/events", type="object.*")[-1]["superseded"]


@pytest.mark.parametrize("resource_version", ["150", "200"])
def test_an_older_version_without_a_uid_revives_nothing(resource_version, tmp_path):
    fleet = Fleet()
    lines = [fleet.write("pool", "web", replicas=1, ids="a"), fleet.write("node", "a")]
    delayed = fleet.write("node", "a") | {"time": stamp(60)}
    del delayed["object"]["metadata"]["uid"]
    fleet.seconds, fleet.counter = 10, 199
    with Server(tmp_path) as server:
        server.post("/v1/events", [*lines, fleet.delete("node", "a")])
        for version, expected in [(resource_version, 0), ("250", 1)]:
            delayed["object"]["metadata"]["resourceVersion"] = version
            assert server.post("/v1/events", delayed)["accepted"] == 1
            assert ready(server) == expected


@pytest.mark.parametrize("is_deleted", [True, False])
def test_a_creation_time_in_the_future_does_not_keep_the_real_node_out(is_deleted, tmp_path):
    fleet = Fleet()
    lines = [fleet.write("pool", "web", replicas=1, ids="a"), fleet.write("node", "a", Ready=False)]
    deletion = fleet.delete("node", "a")
    for line in (lines[1], deletion):
        line["object"]["metadata"]["creationTimestamp"] = stamp(3650 * DAY)
    fleet.seconds = 60
    with Server(tmp_path) as server:
        server.post("/v1/events", [*lines, deletion] if is_deleted else lines)
        server.post("/v1/events", fleet.write("node", "a"))
        assert ready(server) == 1
        lines[1]["object"]["metadata"]["resourceVersion"] = "1"
        assert server.post("/v1/events", lines[1] | {"time": stamp(90)})["accepted"] == 1
        assert ready(server) == 1


def pools_of(server):
    return {pool["name"]: pool["covered"] for pool in server.items("/v1/pools")}


def cluster_lines(fleet, cluster, pool):
    lines = [fleet.write("cluster", cluster), fleet.write("node", pool) | {"source": f"team/{cluster}"}]
    return [*lines, fleet.write("pool", pool, cluster=cluster, replicas=1, ids=pool)]


def test_week_old_state_is_not_present_in_a_cluster_that_has_been_recorded_since(tmp_path):
    old = fleet_at(-7 * DAY)
    gone = [old.write("pool", "gone"), old.write("node", "b")]
    with Server(tmp_path) as server:
        current = fleet_at(-100)
        server.post("/v1/events", [current.write("node", "a"), current.write("pool", "web", replicas=2, ids="a,b")])
        assert server.post("/v1/events", [*gone, fleet_at(-600).write("pool", "delayed")])["late"] == 3
        assert pools_of(server) == {"web": True, "delayed": True} and ready(server) == 1
        assert server.post("/v1/events", gone)["duplicates"] == 2
        # They do exist after all, and have not changed.
        again = [line | {"time": stamp(fleet_at(0).seconds)} for line in gone]
        assert server.post("/v1/events", again)["accepted"] == 2
        assert "gone" in pools_of(server) and ready(server) == 2
        assert server.post("/v1/events", again)["duplicates"] == 2


def test_an_older_recording_of_another_cluster_is_covered_once_it_nears_the_present(tmp_path):
    old = fleet_at(-7 * DAY)
    with Server(tmp_path) as server:
        server.post("/v1/events", cluster_lines(fleet_at(-100), "prod", "web"))
        server.post("/v1/events", cluster_lines(old, "other", "batch"))
        assert pools_of(server) == {"web": True, "batch": False}
        old.seconds += 7 * DAY - 600
        server.post("/v1/events", old.write("node", "batch", zone="z") | {"source": "team/other"})
        assert pools_of(server) == {"web": True, "batch": True}


def test_another_clusters_lines_do_not_cover_a_silent_one(tmp_path):
    fleet, other = Fleet(), Fleet()
    lines = cluster_lines(fleet, "prod", "web") + cluster_lines(other, "other", "batch")
    for other.seconds in range(5 * DAY, 61 * DAY, 5 * DAY):
        lines.append(other.write("node", "batch") | {"source": "team/other"})
    month = {"from": stamp(20 * DAY), "to": stamp(50 * DAY)}

    def check_the_month(server, *spans):
        rows = server.get("/v1/fleet", **month)["items"]
        verdicts = {row["pool"]: (row["covered"], row["unrecordedSeconds"]) for row in rows}
        assert verdicts == {"team/web": (False, 30 * DAY), "team/batch": (True, 0)}
        assert not server.get("/v1/pools/team/web", at=month["from"])["covered"]
        [source] = server.items("/v1/coverage", source="team/prod")
        assert [span["covered"] for span in source["spans"]] == list(spans)

    with Server(tmp_path) as server:
        server.post("/v1/events", lines)
        fleet.seconds = 30 * DAY  # Too late to say anything of the present.
        assert server.post("/v1/events", fleet.write("node", "web"))["late"] == 1
        check_the_month(server, True, False)
        assert pools_of(server) == {"web": False, "batch": True}
        fleet.seconds = 61 * DAY
        server.post("/v1/events", fleet.write("node", "web"))
        check_the_month(server, True, False, True)
        assert pools_of(server) == {"web": True, "batch": True}


def test_a_newer_version_counts_whatever_its_time_and_so_does_a_moved_object(tmp_path):
    fleet = Fleet()
    fleet.seconds, fleet.counter = 100, 500
    with Server(tmp_path) as server:
        server.post("/v1/events", [fleet.write("pool", "web", replicas=1, ids="a"), fleet.write("node", "a")])
        fleet.seconds = 90  # Another sender, whose clock is behind.
        server.post("/v1/events", fleet.write("node", "a", Ready=False))
        assert ready(server) == 0

        moved = Fleet()  # As by `clusterctl move`: a new uid, and the resourceVersions of a younger cluster.
        moved.seconds = 200
        server.post("/v1/events", moved.write("pool", "web", replicas=4))
        assert server.get("/v1/pools/team/web")["replicas"]["desired"] == 4


def test_the_late_deletion_of_an_earlier_node_leaves_the_present_one(tmp_path):
    data, bundle = tmp_path / "store", tmp_path / "bundle"
    import_files(data, HERE / "remade-node.jsonl")
    poolbook("import", "--data", data, "-", stdin=jsonl([fleet_at(-DAY).write("pool", "later")]))
    for _ in ["as imported", "as rebuilt"]:
        with Server(data) as server:
            with server.open("/kube/now/clusters/a/c/api/v1/nodes") as reply:
                assert [node["metadata"]["uid"] for node in json.load(reply)["items"]] == ["new", "n-2"]
            bundle.write_bytes(server.get("/v1/export", format="bundle", from_="2025-06-01T00:09:00Z"))
        verify(bundle, "--key", poolbook("key", "--data", data).strip())
        poolbook("rebuild", "--data", data)


def test_the_deletion_of_a_later_node_ends_the_one_whose_own_was_missed(tmp_path):
    fleet = Fleet()
    lines = [fleet.write("pool", "web", replicas=1, ids="a"), fleet.write("node", "a")]
    fleet.seconds = 60
    fleet.delete("node", "a")
    fleet.write("node", "a")
    with Server(tmp_path) as server:
        server.post("/v1/events", [*lines, fleet.delete("node", "a")])
        assert server.get("/v1/pools/team/web")["replicas"]["joined"] == 0
