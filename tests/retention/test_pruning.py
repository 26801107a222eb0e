import concurrent.futures
import itertools
import json
import random
import shutil

import pytest

from proofs.logs import hash_text, poolbook, recorded_store, refusal, saved, size_of, verify
from retention.answers import answers
from support.objects import Fleet, stamp
from support.poolbook import RECORDINGS, Server, eventually, moment, run


def feed(data, lines):
    return json.loads(poolbook("import", "--data", data, "-", stdin="".join(json.dumps(line) + "\n" for line in lines)))


def hourly(hours, **words):
    """A pool that is scaled every hour, beside one that never changes."""
    fleet = Fleet()
    lines = [fleet.write("pool", "still", replicas=0)]
    for hour in range(hours):
        fleet.seconds = hour * 3600
        lines.append(fleet.write("pool", "busy", replicas=hour, **{word: make() for word, make in words.items()}))
    return lines


def prune(data, *flags):
    return json.loads(poolbook("prune", "--data", data, *flags))


@pytest.mark.parametrize("recording", ["v1beta2-health", "v1beta1-upgrade", "v1beta2-control-plane", "aws-drift"])
def test_later_answers_are_unaffected(recording, tmp_path):
    times = recorded_store(tmp_path, recording)
    later = times[len(times) // 2 :]
    with Server(tmp_path) as server:
        before = answers(server, later)
        clock = moment(server.get("/v1/events", order="desc", limit=1)["items"][0]["time"])
    kept = prune(tmp_path, "--retain", f"{(clock - moment(later[0])).total_seconds()}s")
    assert kept["firstSeq"] > 20
    for _ in ["as pruned", "as rebuilt"]:
        with Server(tmp_path) as server:
            assert answers(server, later) == before
            assert server.post("/v1/replays", {})["identical"]
        assert verify("--data", tmp_path)["verdict"] == "consistent"
        poolbook("rebuild", "--data", tmp_path)


def test_what_was_logged_before_the_clock_was_set_is_not_taken_for_old(tmp_path):
    for name in ("audit", "watch"):
        poolbook("import", "--data", tmp_path, RECORDINGS / f"v1beta2-scale/{name}.jsonl.gz")
    assert prune(tmp_path, "--retain", "1d")["firstSeq"] == 1


def test_a_question_about_pruned_time_says_so(tmp_path):
    feed(tmp_path, hourly(10))
    with Server(tmp_path, "--retain", "3h") as server:
        until = eventually(lambda: server.get("/v1/retention")["prunedUntil"])
        [pruning] = server.items("/v1/events", type="retention.pruned")
        assert (pruning["data"]["lastTime"], pruning["data"]["retain"]) == (until, "3h")
        assert stamp(5 * 3600) <= until < stamp(6 * 3600)
        old = stamp(3600)
        for path, query in [
            ("/v1/pools", {"at": old}),
            ("/v1/pools/team/busy", {"seq": 3}),
            ("/v1/pools/team/busy/history", {"from_": old}),
            ("/v1/pools/team/busy/diff", {"from_": old}),
            ("/v1/operations", {"to": old}),
            ("/v1/findings", {"at": old}),
            ("/v1/coverage", {"from_": old}),
            ("/v1/events/1", {}),
            ("/v1/events", {"after": 0}),
            ("/v1/events", {"follow": "true", "headers": {"Last-Event-ID": "2"}}),
            ("/v1/export", {"after": 2}),
            ("/v1/export", {"format": "bundle", "from_": old}),
            ("/v1/proofs/inclusion", {"seq": 1, "size": pruning["seq"]}),
            ("/v1/replays", {"body": json.dumps({"from": old}).encode()}),
        ]:
            status, problem = server.request(path, **query)
            assert status == 410 and until in problem["detail"], path
        with server.open("/v1/events") as reply:
            assert reply.headers["Poolbook-Pruned-Until"] == until
            assert json.load(reply)["items"][0]["seq"] == pruning["data"]["lastSeq"] + 1
        assert [pool["name"] for pool in server.items("/v1/pools")] == ["busy", "still"]
        assert server.post("/v1/events", hourly(11))["accepted"] == 1


def test_what_remains_can_be_proved(tmp_path):
    data, lines = tmp_path / "data", hourly(40)
    feed(data, lines[:30])
    key = ["--key", poolbook("key", "--data", data).strip()]
    poolbook("key", "rotate", "--data", data)
    newer_key = ["--key", poolbook("key", "--data", data).strip()]
    kept = saved(tmp_path / "kept", poolbook("checkpoint", "--data", data))
    whole = poolbook("export", "--data", data).encode().splitlines()
    first = prune(data, "--retain", "7h")["firstSeq"]
    assert verify("--data", data, *key, "--checkpoint", kept)["verdict"] == "verified"
    export = poolbook("export", "--data", data).splitlines(keepends=True)
    newest = saved(tmp_path / "newest", poolbook("checkpoint", "--data", data))
    assert newest.read_text().splitlines()[2] == hash_text(whole[: first - 1] + [e.strip().encode() for e in export])

    def verify_export(lines, checkpoint, status):
        return verify("-", *key, "--checkpoint", checkpoint, stdin="".join(lines), status=status)

    assert f"events {first} to {size_of(newest.read_text())}" in verify_export(export, newest, 0)["summary"]
    assert "no event says that they were pruned" in verify_export(export[1:], newest, 1)["causes"][0]
    assert "no checkpoint covers that pruning" in verify_export(export, kept, 1)["causes"][0]
    assert verify_export([export[0].replace("team", "tean"), *export[1:]], newest, 1)["verdict"] == "failed"

    feed(data, lines[30:])
    until = prune(data, "--retain", "2h")["prunedUntil"]
    assert verify("--data", data, *key)["verdict"] == "verified"
    assert "before the log begins" in verify("--data", data, *newer_key, "--checkpoint", kept, status=1)["causes"][0]
    for window in [[], ["--from", until[:-2] + "1Z"]]:
        bundle = poolbook("export", "--data", data, "--format", "bundle", *window)
        assert verify("-", *key, stdin=bundle)["complete"] and '{"kept":' in bundle


def test_a_legal_hold_blocks_pruning(tmp_path):
    feed(tmp_path, hourly(10))
    poolbook("hold", "place", "case-17", "--reason", "an audit", "--data", tmp_path)
    assert "legal hold 'case-17'" in refusal("prune", "--data", tmp_path, "--retain", "1h")
    assert "already" in refusal("hold", "place", "case-17", "--data", tmp_path)
    with Server(tmp_path, "--retain", "1h") as server:
        assert server.request("/v1/holds", b'{"name": "../x"}')[0] == 400
        assert "no hold 'other'" in refusal("hold", "release", "other", "--server", server.url)
        server.post("/v1/holds", {"name": "second"})
        left = json.loads(poolbook("hold", "release", "case-17", "--server", server.url))
        assert [hold["name"] for hold in left["holds"]] == ["second"]
    assert json.loads(poolbook("hold", "release", "second", "--data", tmp_path))["firstSeq"] == 1
    assert prune(tmp_path, "--retain", "1h")["firstSeq"] > 1
    logged = poolbook("export", "--data", tmp_path, "--type", "retention.*").splitlines()
    assert [json.loads(line)["type"].split(".")[1] for line in logged] == [*["held"] * 2, *["released"] * 2, "pruned"]


def test_max_size_gives_the_disk_back_and_keeps_what_fits(tmp_path):
    noise = random.Random(1)
    feed(tmp_path, hourly(200, **{"@noise": lambda: noise.randbytes(10_000).hex()}))
    before = sum(file.stat().st_size for file in tmp_path.rglob("*"))
    kept = prune(tmp_path, "--max-size", "1MB")
    assert before > 2_000_000 and 500_000 < kept["size"] <= kept["maxSize"] == 1_000_000
    assert verify("--data", tmp_path)["verdict"] == "consistent"


@pytest.mark.parametrize(
    "flags", [["--retain", "0s"], ["--retain", "400"], ["--max-size", "50"], ["--max-size", "x"], []]
)
def test_a_policy_that_would_drop_all_by_mistake_is_refused(flags, tmp_path):
    assert (flags or ["--retain"])[0] in refusal("prune", "--data", tmp_path, *flags, status=2)


def test_a_backup_of_a_live_store_restores(tmp_path):
    data, copy = tmp_path / "data", tmp_path / "copy"
    times = recorded_store(data, "aws-lifecycle")
    poolbook("key", "generate", "--origin", "example.com/next", "-o", data / "mine.key")
    with Server(data) as server:
        expected = answers(server, times)
        key, kept = server.get("/v1/key").decode().strip(), saved(tmp_path / "kept", server.get("/v1/checkpoint"))
        last = json.loads(poolbook("backup", "--data", data, "-o", copy))["lastSeq"]
        assert "never overwrites" in refusal("backup", "--data", data, copy)
    assert not list(copy.glob("*.key")) and last >= size_of(kept.read_text())
    shutil.rmtree(data)
    assert verify("--data", copy, "--key", key, "--checkpoint", kept)["verdict"] == "verified"
    assert "it is a backup" in run("poolbook", "export", "--data", copy, "--format", "bundle", status=1).stderr
    with Server(copy) as server:
        assert answers(server, times) == expected
        new_key = server.get("/v1/key").decode().strip()
        with server.open("/v1/export", after=last) as reply:
            assert reply.headers["Poolbook-Origin"] == new_key.split("+")[0]
    # The lost store may have signed more than the backup holds, so this one must not sign in its name.
    assert new_key.split("+")[0] != key.split("+")[0]
    assert verify("--data", copy, "--key", key, "--key", new_key, "--checkpoint", kept)["verdict"] == "verified"


def test_what_is_read_beside_a_server_that_writes_and_prunes_verifies(tmp_path):
    data, noise = tmp_path / "data", random.Random(1)
    lines = hourly(90, **{"@noise": lambda: noise.randbytes(10_000).hex()})
    with Server(data, "--max-size", "400kB") as server, concurrent.futures.ThreadPoolExecutor(1) as thread:
        server.post("/v1/events", lines[0])
        key = ["--key", server.get("/v1/key").decode().strip()]

        def send_until_pruned():
            for line in lines:
                server.post("/v1/events", line)
            eventually(lambda: server.get("/v1/retention")["firstSeq"] > 1)

        sending = thread.submit(send_until_pruned)
        for number in itertools.count():
            is_last = sending.done()
            poolbook("backup", "--data", data, tmp_path / str(number))
            assert verify("--data", tmp_path / str(number), *key)["verdict"] == "verified"
            assert verify("--data", data, *key)["verdict"] == "verified"
            if is_last:
                break
        sending.result()
