import concurrent.futures
import json
import shutil
import subprocess

import pytest

from proofs.logs import grow, hash_text, origin_of, poolbook, pools, refusal, size_of
from support.poolbook import Server


@pytest.fixture
def data(tmp_path):
    return grow(tmp_path / "store", "a")


def serve_refusal(data, *flags):
    return refusal("serve", "--data", data, "--listen", "127.0.0.1:0", *flags)


def key_events(data):
    lines = poolbook("export", "--data", data, "--type", "settings.key").splitlines()
    return [json.loads(line)["data"] for line in lines]


def pem_key(path):
    subprocess.run(["openssl", "genpkey", "-algorithm", "ed25519", "-out", path], check=True)
    return path


def backup_of(data, path):
    shutil.copytree(data, path, ignore=shutil.ignore_patterns("signing.key*"))
    (path / "BACKUP").touch()
    return path


def test_the_routes_give_the_tree_of_the_exported_lines(tmp_path):
    with Server(tmp_path) as server:
        key = server.get("/v1/key").decode()
        assert server.get("/v1/checkpoint").decode().splitlines()[:4] == [origin_of(key), "0", hash_text([]), ""]
        assert (tmp_path / "signing.key").stat().st_mode & 0o777 == 0o600
        assert server.items("/v1/events") == []

        server.post("/v1/events", pools(*(f"p{number}" for number in range(40))))
        checkpoint = server.get("/v1/checkpoint").decode()
        lines = server.get("/v1/export").splitlines()[: size_of(checkpoint)]
        assert len(lines) > 40 and checkpoint.splitlines()[2] == hash_text(lines)
        assert poolbook("key", "--server", server.url) == poolbook("key", "--data", tmp_path) == key
        assert size_of(poolbook("checkpoint", "--server", server.url)) >= len(lines)

        def subtrees(*ranges):
            return {"hashes": [hash_text(lines[begin:end]) for begin, end in ranges]}

        assert server.get("/v1/proofs/inclusion", seq=34, size=37) == subtrees((32, 33), (34, 36), (36, 37), (0, 32))
        assert server.get("/v1/proofs/consistency", oldSize=16, newSize=37) == subtrees((16, 32), (32, 37))
        assert server.get("/v1/proofs/consistency", oldSize=0, newSize=37) == subtrees()
        for query, cause in [
            ("inclusion?seq=1", "'size' is required"),
            ("inclusion?seq=0&size=1", "starts at 1"),
            ("inclusion?seq=3&size=2", "'seq' is 3"),
            ("inclusion?seq=1&size=9999", "the log's size"),
            ("consistency?oldSize=3&newSize=2", "'oldSize' is 3"),
            ("consistency?oldSize=-1&newSize=2", "whole number"),
        ]:
            status, problem = server.request("/v1/proofs/" + query)
            assert status == 400 and cause in problem["detail"], query


def test_commands_sign_beside_a_busy_server_with_one_key(data):
    with Server(data) as server, concurrent.futures.ThreadPoolExecutor(3) as threads:
        commands = [threads.submit(poolbook, "checkpoint", "--data", data) for _ in range(6)]
        checkpoints = []
        while not checkpoints or not all(command.done() for command in commands):
            server.post("/v1/events", pools(f"p{len(checkpoints)}"))
            checkpoints.append(server.get("/v1/checkpoint").decode())
        checkpoints += [command.result() for command in commands]
        lines = server.get("/v1/export").splitlines()
        origin = origin_of(server.get("/v1/key").decode())
    for checkpoint in checkpoints[-12:]:
        assert checkpoint.splitlines()[:3:2] == [origin, hash_text(lines[: size_of(checkpoint)])]
    assert size_of((data / "SIGNED").read_text().split("\n", 1)[1]) >= max(map(size_of, checkpoints))


def test_a_log_put_back_from_an_older_copy_signs_only_as_a_new_log(data, tmp_path):
    shutil.copytree(data / "db", tmp_path / "older")
    acknowledged = (data / "ACKNOWLEDGED").read_text()
    lost = poolbook("checkpoint", "--data", grow(data, "b"))
    shutil.rmtree(data / "db")
    shutil.move(tmp_path / "older", data / "db")
    assert "were acknowledged" in refusal("checkpoint", "--data", data)
    (data / "ACKNOWLEDGED").write_text(acknowledged)  # Now only the signer can tell.
    assert "has only" in refusal("checkpoint", "--data", data)
    grow(data, "c", "d")
    for message in [
        serve_refusal(data),
        refusal("checkpoint", "--data", data),
        refusal("key", "rotate", "--data", data),
    ]:
        assert f"does not extend the checkpoint of {size_of(lost)} events" in message and "--new-log" in message

    key = poolbook("key", "rotate", "--new-log", "--data", data)
    assert poolbook("checkpoint", "--data", data).splitlines()[0] == origin_of(key) != lost.splitlines()[0]
    [event] = key_events(data)
    assert (event["key"], event["newLog"], event["abandonedCheckpoint"]) == (key.strip(), True, lost)


@pytest.mark.parametrize(
    "file, text, cause",
    [("SIGNED", None, "SIGNED is missing"), ("SIGNED", "x", "SIGNED is damaged"), ("signing.key", None, "its key, ")],
)
def test_losing_a_file_does_not_start_over_quietly(data, file, text, cause):
    old = poolbook("key", "--data", data)
    (data / file).write_text(text) if text else (data / file).unlink()
    assert cause in serve_refusal(data)
    assert origin_of(poolbook("key", "rotate", "--new-log", "--data", data)) != origin_of(old)


def test_a_checkpoint_that_cannot_be_kept_is_not_handed_out(data):
    kept = poolbook("checkpoint", "--data", data)
    (data / "SIGNED.new").mkdir()  # Unlike a mode, this stops root too.
    assert poolbook("checkpoint", "--data", data) == kept
    assert "cannot be written" in refusal("checkpoint", "--data", grow(data, "b"))


def test_a_backup_signs_nothing_new_until_a_writer_gives_it_a_new_origin(data, tmp_path):
    key = poolbook("key", "generate", "--origin", "log.example/a", "-o", tmp_path / "key")
    given = ["--signing-key", tmp_path / "key"]
    kept = poolbook("checkpoint", "--data", data, *given)
    backup = backup_of(grow(data, "b"), tmp_path / "backup")
    assert poolbook("checkpoint", "--data", backup, *given) == kept
    assert poolbook("key", "--data", backup) == key
    assert "is a backup" in refusal("key", "rotate", "--data", backup, *given)
    assert "has signed with log.example/a+" in serve_refusal(backup, *given)
    with Server(backup) as server:
        assert origin_of(server.get("/v1/key").decode()) != "log.example/a"
    assert not (backup / "BACKUP").exists()
    assert [(event["previousKey"], event["newLog"]) for event in key_events(backup)] == [(key.strip(), True)]


def test_keys_are_given_and_rotated_under_one_origin(data, tmp_path):
    first = poolbook("key", "--data", data)
    poolbook("key", "generate", "-o", tmp_path / "foreign")
    assert "File exists" in refusal("key", "generate", "-o", tmp_path / "foreign")
    assert "the log's origin is" in serve_refusal(data, "--signing-key", tmp_path / "foreign")
    assert "as a signing key" in serve_refusal(data, "--signing-key", data / "FORMAT")

    pem = pem_key(tmp_path / "key.pem")
    with Server(data, "--signing-key", pem) as server:
        second = server.get("/v1/key").decode()
    assert not (data / "signing.key").exists()
    assert "--signing-key" in refusal("checkpoint", "--data", grow(data, "b"))

    third = poolbook("key", "rotate", "--data", data, "--signing-key", pem)
    assert "has signed with" in serve_refusal(data, "--signing-key", pem)
    assert origin_of(first) == origin_of(second) == origin_of(third)
    changes = [(event["previousKey"] + "\n", event["key"] + "\n") for event in key_events(data)]
    assert changes == [(first, second), (second, third)]


def test_a_rotation_that_was_logged_and_then_cut_short_is_finished(data):
    poolbook("key", "--data", data)
    before = {name: (data / name).read_bytes() for name in ["SIGNED", "signing.key"]}
    key = poolbook("key", "rotate", "--data", data)
    (data / "signing.key").rename(data / "signing.key.next")
    for name, content in before.items():
        (data / name).write_bytes(content)
    assert "cut short" in refusal("checkpoint", "--data", data)
    with Server(data) as server:
        assert server.get("/v1/key").decode() == key
    assert len(key_events(data)) == 1 and not (data / "signing.key.next").exists()
    assert poolbook("checkpoint", "--data", grow(data, "b"))
