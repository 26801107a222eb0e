"""A store whose clock is in the future, and its way back.

The release with format 1 wrote slipped.tar.gz, which cannot be made again. It watched a real API server, where the pool
team-1/workers had 2 replicas and then 3. Then it imported a Node with a condition dated 2126, and went on watching: the
pool got 5 replicas and 7. It also took the late deletion of remade-node.jsonl, before all that.
"""

import json
import pathlib
import tarfile

import pytest

from bucket.site import Site
from clock.lines import clock_of, fleet_at, jsonl, now
from monitoring.prometheus import Scrape
from proofs.logs import poolbook, refusal, saved, verify
from support.doctor import Checkup
from support.faketime import SystemClock
from support.poolbook import Server, moment, run

POOL = "/v1/pools/team-1/workers"


@pytest.fixture
def data(tmp_path):
    with tarfile.open(pathlib.Path(__file__).with_name("slipped.tar.gz")) as archive:
        archive.extractall(tmp_path)
    return tmp_path / "store"


def reset(data, *flags):
    return json.loads(poolbook("reset-clock", "--data", data, *flags))


def lines_of(data):
    return poolbook("export", "--data", data).splitlines()


def test_answers_metrics_wait_and_doctor_say_that_the_clock_is_in_the_future(data):
    with Server(data) as server:
        assert not server.get(POOL)["covered"] and not server.get(POOL, at="now")["covered"]
        with server.open("/v1/findings") as reply:
            assert "the log's clock is in the future, at 2126" in reply.headers["Poolbook-Stale"]
        for source in server.items("/v1/coverage"):
            assert not source["covered"] and "reset-clock" in source["spans"][-1]["reason"]
        assert Scrape(server).sum("poolbook_clock_ahead_seconds") > 0
    assert "in the future" in refusal("wait", "--data", data, "--pool", "team-1/workers", "--timeout", "0s")
    assert "reset-clock" in run("poolbook", "pools", "--data", data).stderr
    assert "2126" in Checkup(data, status=1).detail("store", "clock")


def test_a_reset_keeps_every_line_and_proof_and_gives_events_their_true_times(data, tmp_path):
    before, trust = lines_of(data), ["--key", (tmp_path / "key").read_text().strip()]
    plan = reset(data, "--dry-run")
    assert reset(data) == plan | {"dryRun": False} and plan["from"].startswith("2126") and moment(plan["to"]) < now()
    assert "nothing to reset" in refusal("reset-clock", "--data", data)

    for _ in ["as reset", "as rebuilt"]:
        with Server(data) as server:
            versions = server.items("/v1/events", type="object.*", pool="team-1/workers")
            versions = [each for each in versions if each["data"]["kind"] == "MachinePool"]
            assert [each["time"][:4] == "2126" for each in versions] == [False, False, True, True]
            assert [server.get(POOL, at=each["occurredAt"])["replicas"]["desired"] for each in versions] == [2, 3, 5, 7]
            assert server.get(POOL, at=versions[2]["occurredAt"])["covered"]
            assert all(moment(each["openedAt"]) < now() for each in server.items("/v1/findings"))
            assert Scrape(server).sum("poolbook_stale") == 0
            assert server.post("/v1/events", fleet_at(0).write("pool", "new"))["late"] == 0
            assert clock_of(server) <= now()
            with server.open("/kube/now/clusters/a/c/api/v1/nodes/ip-10-0-0-1") as reply:
                assert json.load(reply)["metadata"]["uid"] == "new"
            bundle = saved(tmp_path / "bundle", server.get("/v1/export", format="bundle", to=versions[3]["occurredAt"]))
        poolbook("rebuild", "--data", data)

    after = lines_of(data)
    assert after[: len(before)] == before and sum('"type":"clock.reset"' in line for line in after) == 1
    verify("--data", data, *trust, "--checkpoint", tmp_path / "checkpoint")
    newest = saved(tmp_path / "newest", poolbook("checkpoint", "--data", data))
    export = saved(tmp_path / "export", poolbook("export", "--data", data))
    for checkpoint in (tmp_path / "checkpoint", newest):
        verify(export, *trust, "--checkpoint", checkpoint)
    verify(bundle, *trust)
    replayed = run("poolbook-replay", bundle, "--pool", "team-1/workers", status=1).stdout
    assert f"{versions[2]['occurredAt'][11:23]}  ReplicasChanged" in replayed
    assert "removed  NeverJoined" in replayed  # Only the slip had opened it.
    assert Checkup(data)["store", "clock"]["status"] == "ok"


def test_a_bundle_verifies_once_the_log_is_pruned_into_the_slip(data, tmp_path):
    reset(data)
    poolbook("import", "--data", data, "-", stdin=jsonl([fleet_at(0).write("pool", "new")]))
    poolbook("prune", "--data", data, "--retain", "1s")
    poolbook("export", "--data", data, "--format", "bundle", "-o", tmp_path / "bundle")
    assert "new times" in " ".join(verify(tmp_path / "bundle", "--key", tmp_path / "key")["notes"])


def test_findings_open_again_after_a_reset(data):
    reset(data)
    clock = SystemClock(data.parent, "+1d")
    stuck = fleet_at(0)
    lines = [stuck.write("node", "a"), stuck.write("pool", "web", replicas=2, ids="a,b")]
    stuck.seconds += 7200
    poolbook("import", "--data", data, "-", stdin=jsonl([*lines, stuck.write("pool", "other")]), env=clock.env)
    with Server(data, env=clock.env) as server:
        assert "NeverJoined" in [each["type"] for each in server.items("/v1/findings", pool="team/web")]


def test_a_machine_that_is_behind_resets_nothing(data):
    reset(data)
    behind = SystemClock(data.parent, "-20y")
    assert "is probably behind" in run("poolbook", "reset-clock", "--data", data, env=behind.env, status=1).stderr


def test_an_export_of_it_is_imported_with_the_true_times(data, tmp_path):
    poolbook("import", "--data", tmp_path / "new", saved(tmp_path / "export", poolbook("export", "--data", data)))
    with Server(tmp_path / "new") as server:
        assert clock_of(server) < now() and server.get(POOL)["replicas"]["desired"] == 7


def test_a_store_that_was_reset_moves_into_a_bucket_and_is_followed(data, seaweed, tmp_path):
    reset(data)
    with Site(seaweed, tmp_path) as site:
        writer = site.serve("store", signs=False)
        reader = site.reader("reader", "--bucket-history", "all")
        assert reader.items(POOL + "/history") == writer.items(POOL + "/history")
        writer.stop()
        assert site.run("verify", "--key", (tmp_path / "key").read_text().strip()).returncode == 0
