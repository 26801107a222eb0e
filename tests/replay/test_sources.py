"""A store, a live store, a server, bundles and exports."""

import gzip
import hashlib
import shutil

import pytest

from replay.stories import POOL, refusal, replay, result, told
from support.poolbook import Server, run

FROM, TO = "2026-12-25T15:19:30Z", "2026-12-25T15:20:15Z"
WHAT_IF = ("--set", "healthcheck.timeout=10m")


def hashes(folder):
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def data(store, tmp_path):
    return shutil.copytree(store, tmp_path / "data")


def exported(data, form, *flags):
    path = data.parent / f"export.{form}"
    run("poolbook", "export", "--data", data, "--format", form, *flags, "-o", path)
    return path


def test_a_replay_changes_no_file_of_the_store(store):
    before = hashes(store)
    assert not result("--data", store, "--pool", POOL, "--from", FROM, *WHAT_IF)["identical"]
    assert len(before) > 3 and hashes(store) == before


def test_a_live_store_and_its_server_agree(data):
    question = ("--pool", POOL, "--from", FROM, "--to", TO, *WHAT_IF)
    with Server(data) as server:
        last = server.get("/v1/events", order="desc", limit=1)["items"]
        assert result("--data", data, *question) == result("--server", server.url, *question)
        assert server.get("/v1/events", order="desc", limit=1)["items"] == last


@pytest.mark.parametrize("selection", [(), ("--cluster", "team-search/search"), ("--pool", POOL)], ids=str)
def test_a_bundle_replays_as_its_store_does(data, selection):
    bundle = exported(data, "bundle", "--from", FROM, "--to", TO, *selection)
    for settings in ((), WHAT_IF):
        expected = result("--data", data, "--pool", POOL, "--from", FROM, "--to", TO, *settings)
        replayed = result(bundle, *(() if POOL in selection else ("--pool", POOL)), *settings)
        assert replayed["identical"] == (not settings)
        assert told(replayed["removed"]) == told(expected["removed"])
        assert bool(replayed["notes"]) == bool(selection and settings)
        assert told(replayed["actions"]) == told(expected["actions"])
    assert "bob@example.com" in replay(bundle, "-o", "markdown")


def test_the_bundle_of_a_pool_holds_what_its_rules_look_at(data):
    replayed = result(exported(data, "bundle", "--pool", POOL))
    assert told(replayed["actions"]) == told(result("--data", data, "--pool", POOL)["actions"])


def test_a_bundle_that_cannot_answer_says_why(data):
    bundle = exported(data, "bundle", "--from", FROM, "--to", TO, "--pool", POOL)
    assert "it starts at 2026-12-25T15:19:30" in refusal(bundle, "--from", "2026-12-25")
    assert "it ends at 2026-12-25T15:20:15" in refusal(bundle, "--from", TO)
    assert f"only the pool {POOL}" in refusal(bundle, "--pool", "team-search/other")
    assert "alone" in refusal(bundle, bundle)
    bundle.write_text(bundle.read_text().replace("bob@example.com", "eve@example.com"))
    assert "it is damaged" in refusal(bundle)
    assert "without --type" in refusal(exported(data, "bundle", "--type", "action.*"))


def test_a_pruned_store_replays_from_a_bundle_and_not_from_an_export(data):
    run("poolbook", "prune", "--data", data, "--retain", "120s")
    assert "--format bundle" in refusal(exported(data, "jsonl"))
    bundle = exported(data, "bundle")
    bundle.write_bytes(gzip.compress(bundle.read_bytes(), 1))
    replayed = result(bundle)
    assert replayed["actions"] and told(replayed["actions"]) == told(result("--data", data)["actions"])
