"""An upgrade records at once, and rebuilds the past meanwhile. `rebuild --later` stops where such a `serve` starts."""

import contextlib
import json
import pathlib
import re
import shutil

import pytest

from compare.build import Client
from compare.difference import first_difference
from compare.questions import Survey, questions_about
from formats.make import lasting_answers
from monitoring.prometheus import Scrape
from proofs.logs import poolbook, recorded_store, refusal, saved, size_of, verify
from support.disk import fill, small_disk
from support.objects import Fleet
from support.poolbook import Server, eventually, run

RELEASE = pathlib.Path(__file__).parent / "1"
NOT_YET = r"the log up to \S+ is not indexed yet: the rebuild of its indexes is \d+% done"
SHOWN = ("pool", "poolKind", "cluster", "status", "version", "wanted", "openFindings")


def pending(server):
    return Scrape(server).sum("poolbook_rebuild_pending_events")


def wait_until_rebuilt(server):
    eventually(lambda: server.request("/readyz") == (200, b"ok\n"), timeout=600, pause=0.1)


def assert_answers_as_if_rebuilt_offline(data, tmp_path):
    shutil.copytree(data, tmp_path / "offline")
    poolbook("rebuild", "--data", tmp_path / "offline")
    with Server(data) as online, Server(tmp_path / "offline") as offline:
        wait_until_rebuilt(online)
        got, expected = Client(online.url), Client(offline.url)
        # An export is logged, and the log must stay as it is.
        asked = [each for each in questions_about(Survey(expected), False, 3) if "/export" not in each.path]
        assert len(asked) > 10
        for question in asked:
            assert first_difference(expected.ask(question), got.ask(question)) is None, question


def items_of(*arguments):
    return json.loads(poolbook(*arguments, "-o", "json"))["items"]


@pytest.fixture
def upgrading(tmp_path):
    """The release's store, which is pruned, signed and held."""
    shutil.unpack_archive(RELEASE / "store.tar.gz", tmp_path / "data")
    poolbook("rebuild", "--later", "--data", tmp_path / "data")
    return tmp_path / "data"


def test_the_releases_store_shows_its_present_before_anything_is_rebuilt(upgrading):
    def present():
        return {
            "pools": [[pool[key] for key in SHOWN] for pool in items_of("pools", "--data", upgrading)],
            "findings": [each["id"] for each in items_of("findings", "--data", upgrading)],
        }

    before = present()
    assert before["pools"]
    assert re.search(NOT_YET, run("poolbook", "pools", "--data", upgrading).stderr)
    poolbook("rebuild", "--data", upgrading)
    assert before == present()
    assert run("poolbook", "pools", "--data", upgrading).stderr == ""


def test_what_needs_the_past_says_that_it_is_not_indexed(upgrading):
    at = json.loads((RELEASE / "answers.json").read_text())["at"]
    for command in (
        ["pools", "--at", at],
        ["findings", "--all"],
        ["operations", "--from", at],
        ["operations", "--from", "1970-01-01T00:00:00Z"],
        ["nodes"],
        ["export"],
        ["export", "--format", "bundle"],
        ["prune", "--dry-run", "--retain", "1h"],
        ["reset-clock", "--dry-run"],
    ):
        assert re.search(NOT_YET, refusal(*command, "--data", upgrading)), command


def test_a_pool_that_was_deleted_before_the_upgrade_is_not_said_to_be_missing_from_the_log(upgrading):
    assert "the log that is indexed so far holds no" in refusal("history", "team-a/workers", "--data", upgrading)
    poolbook("rebuild", "--data", upgrading)
    poolbook("history", "team-a/workers", "--data", upgrading)


def test_the_releases_store_is_proved_backed_up_and_served_through_its_rebuild(upgrading, tmp_path):
    anchors = ["--key", RELEASE / "key", "--checkpoint", RELEASE / "checkpoint"]
    assert verify("--data", upgrading, *anchors)["verdict"] == "verified"
    assert poolbook("checkpoint", "--data", upgrading) == (RELEASE / "checkpoint").read_text()
    assert "fixture" in poolbook("hold", "list", "--data", upgrading)
    poolbook("backup", "--data", upgrading, tmp_path / "backup")
    poolbook("restore", tmp_path / "backup", "--data", tmp_path / "restored")
    expected = json.loads((RELEASE / "answers.json").read_text())
    for data in (upgrading, tmp_path / "restored"):
        with Server(data) as server:
            wait_until_rebuilt(server)
            assert {"at": expected["at"], **lasting_answers(server, expected["at"])} == expected
    assert verify("--data", upgrading, *anchors)["verdict"] == "verified"
    assert_answers_as_if_rebuilt_offline(upgrading, tmp_path)


def test_what_the_release_stored_is_a_duplicate_from_the_first_moment(upgrading, tmp_path):
    shutil.copytree(upgrading, tmp_path / "offline")
    poolbook("rebuild", "--data", tmp_path / "offline")
    logged = map(
        json.loads, poolbook("export", "--data", tmp_path / "offline", "--type", "object.modified").splitlines()
    )
    lines = [
        {"time": each["time"], "source": each["source"], "type": "MODIFIED", "object": each["data"]} for each in logged
    ]
    assert len({line["object"]["metadata"]["uid"] for line in lines}) < len(lines)  # Some are not the last version.
    with Server(upgrading) as server:
        receipt = server.post("/v1/events", lines)
    assert (receipt["accepted"], receipt["duplicates"]) == (0, len(lines))


@contextlib.contextmanager
def stalled_rebuild(tmp_path):
    """Yields a server whose rebuild has met a full disk, and the file to remove so that it goes on."""
    with small_disk(tmp_path / "disk", "32m") as disk:
        shutil.unpack_archive(RELEASE / "store.tar.gz", disk / "data")
        poolbook("rebuild", "--later", "--data", disk / "data")
        filler = fill(disk)
        with open(tmp_path / "log", "a") as log, Server(disk / "data", stderr=log) as server:
            eventually(lambda: "cannot rebuild the indexes" in (tmp_path / "log").read_text())
            yield server, filler


def test_a_full_disk_holds_up_the_rebuild_until_there_is_room(tmp_path):
    expected = json.loads((RELEASE / "answers.json").read_text())
    line = Fleet().write("pool", "later", replicas=3) | {"time": "2026-12-31T00:00:00Z"}
    with stalled_rebuild(tmp_path) as (server, filler):
        assert server.request("/v1/events", json.dumps(line).encode())[0] == 503
        assert server.items("/v1/pools") and server.request("/readyz")[0] == 503
        for path, query in [("pools", {"at": expected["at"]}), ("findings", {}), ("findings", {"state": "closed"})]:
            status, problem = server.request(f"/v1/{path}", **query)
            assert status == 503 and re.search(NOT_YET, problem["detail"])
        for path, query in [("findings", {"state": "open"}), ("fleet", {}), ("search", {"q": "a", "kind": "Pool"})]:
            with server.open(f"/v1/{path}", **query) as reply:
                assert reply.status == 200 and re.search(NOT_YET, reply.headers["Poolbook-Rebuilding"])
        filler.unlink()
        wait_until_rebuilt(server)
        assert {"at": expected["at"], **lasting_answers(server, expected["at"])} == expected
        assert server.post("/v1/events", line)["accepted"] == 1
        server.stop()
        shutil.copytree(filler.parent / "data", tmp_path / "data")
    anchors = ["--key", RELEASE / "key", "--checkpoint", RELEASE / "checkpoint"]
    assert verify("--data", tmp_path / "data", *anchors)["verdict"] == "verified"
    assert_answers_as_if_rebuilt_offline(tmp_path / "data", tmp_path)


def test_each_operation_says_in_known_words_what_it_answers_during_a_rebuild(tmp_path):
    with Server(tmp_path) as server:
        description = server.description
    shared = description["components"]["parameters"]
    for operation in (each for path in description["paths"].values() for each in path.values()):
        listed = operation.get("parameters", [])
        names = {(shared[each["$ref"].split("/")[-1]] if "$ref" in each else each)["name"] for each in listed}
        way = operation.get("x-during-rebuild", [])
        assert set(way) <= names if isinstance(way, list) else way in ("unchanged", "present", "exact"), operation


def test_a_command_that_writes_finishes_the_rebuild_first(upgrading):
    assert "finishing the rebuild" in run("poolbook", "hold", "release", "fixture", "--data", upgrading).stderr
    assert "object.added" in poolbook("export", "--data", upgrading)


@pytest.mark.parametrize("recording", ["aws-drift", "v1beta2-md-stuck"])
def test_a_recording_is_answered_as_after_an_offline_rebuild(recording, tmp_path):
    recorded_store(tmp_path / "data", recording)
    poolbook("rebuild", "--later", "--data", tmp_path / "data")
    assert_answers_as_if_rebuilt_offline(tmp_path / "data", tmp_path)


def test_a_server_that_is_killed_keeps_what_it_acknowledged_and_its_progress(tmp_path):
    data, fleet, lines = tmp_path / "data", Fleet(), []
    for step in range(12_000):
        fleet.seconds = step
        lines.append(json.dumps(fleet.write("node", f"n{step % 3}", kernel=step // 2000)) + "\n")
    poolbook("import", "--data", data, saved(tmp_path / "first.jsonl", "".join(lines[:-7])))
    # The next checkpoint must be proved to extend this one, which ends before the interim indexes start.
    first = saved(tmp_path / "checkpoint", poolbook("checkpoint", "--data", data))
    poolbook("import", "--data", data, saved(tmp_path / "rest.jsonl", "".join(lines[-7:])))
    poolbook("rebuild", "--later", "--data", data)
    assert size_of(poolbook("checkpoint", "--data", data)) > size_of(first.read_text())

    indexed = 0
    for replicas in range(1, 5):
        with open(tmp_path / "log", "a") as log, Server(data, stderr=log) as server:
            left = pending(server)
            assert size_of(server.get("/v1/checkpoint").decode()) - left >= indexed
            fleet.seconds += 1
            receipt = server.post("/v1/events", [json.loads(lines[5]), fleet.write("pool", "web", replicas=replicas)])
            assert (receipt["accepted"], receipt["duplicates"]) == (1, 1)
            assert server.get("/v1/pools/team/web")["replicas"]["desired"] == replicas
            status, past = server.request("/v1/events", limit=1)
            assert past["items"][0]["seq"] == 1 if status == 200 else re.search(NOT_YET, past["detail"])
            assert status in (200, 503)
            eventually(lambda: pending(server) <= max(0, left - 1000))
            indexed = receipt["lastSeq"] - pending(server)
            server.kill()
    assert "rebuilding the indexes while recording" in (tmp_path / "log").read_text()

    with Server(data) as server:
        wait_until_rebuilt(server)
        logged = server.items("/v1/events", pool="team/web", type="object.*")
        assert [event["data"]["spec"]["replicas"] for event in logged] == [1, 2, 3, 4]
    key = saved(tmp_path / "key", poolbook("key", "--data", data))
    assert verify("--data", data, "--key", key, "--checkpoint", first)["verdict"] == "verified"
    assert_answers_as_if_rebuilt_offline(data, tmp_path)
