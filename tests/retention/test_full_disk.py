"""Getting out of a full disk, on a small file system."""

import json
import random
import shutil

import pytest

from access.tenants import body_of
from proofs.logs import poolbook, refusal, saved, verify
from support.disk import fill, small_disk
from support.objects import Fleet
from support.poolbook import Server, eventually


class Noise:
    """Changes one pool every hour, in a way that cannot be compressed."""

    def __init__(self):
        self.fleet, self.chance, self.stored = Fleet(), random.Random(1), None

    def send(self, server, size=50_000):
        self.fleet.seconds += 3600
        hour = self.fleet.seconds // 3600
        line = self.fleet.write("pool", "busy", replicas=hour, **{"@noise": self.chance.randbytes(size).hex()})
        status, reply = server.request("/v1/events", body_of(line))
        assert status in (200, 503), reply
        self.stored = hour if status == 200 else self.stored
        return status == 200

    def is_shown_by(self, server):
        return server.get("/v1/pools/team/busy")["replicas"]["desired"] == self.stored


@pytest.fixture
def disk(tmp_path):
    with small_disk(tmp_path / "disk", "16m") as mounted:
        yield mounted


def record_until_full(disk, tmp_path, end):
    """Returns the sender, and the flags that verify the store against a checkpoint from before."""
    noise = Noise()
    for _ in range(2):  # Tables from the first run, and a write-ahead log from the second.
        with Server(disk / "store") as server:
            assert all(noise.send(server) for _ in range(30))
            key = server.get("/v1/key").decode().strip()
    with Server(disk / "store") as server:
        for _ in range(10):
            assert noise.send(server)
        kept = server.get("/v1/checkpoint")
        fill(disk)
        assert not noise.send(server)
        getattr(server, end)()
    fill(disk)
    return noise, ["--data", disk / "store", "--key", key, "--checkpoint", saved(tmp_path / "kept", kept)]


@pytest.mark.parametrize("end", ["stop", "kill"])
@pytest.mark.parametrize("policy", [["--max-size", "2MB"], ["--retain", "10h"]], ids=["max-size", "retain"])
def test_serve_starts_answers_prunes_and_records_again(disk, tmp_path, end, policy):
    noise, as_before = record_until_full(disk, tmp_path, end)
    with Server(disk / "store") as server:
        assert noise.is_shown_by(server)
    fill(disk)
    with Server(disk / "store", *policy) as server:
        assert noise.is_shown_by(server)
        eventually(lambda: server.get("/v1/retention")["prunedUntil"] and shutil.disk_usage(disk).free > 1_500_000)
        eventually(lambda: noise.send(server, 10))
        eventually(lambda: (disk / "store/RESERVE").stat().st_size > 1_000_000)
        assert noise.is_shown_by(server) and server.request("/readyz")[0] == 200
    assert verify(*as_before)["verdict"] == "verified"


def test_prune_works_once_a_hold_is_released(disk, tmp_path):
    with Server(disk / "store") as server:
        server.post("/v1/holds", {"name": "case"})
    noise, as_before = record_until_full(disk, tmp_path, "kill")
    assert "legal hold" in refusal("prune", "--data", disk / "store", "--max-size", "2MB")
    fill(disk)
    poolbook("hold", "release", "case", "--data", disk / "store")
    fill(disk)
    assert json.loads(poolbook("prune", "--data", disk / "store", "--max-size", "2MB"))["size"] <= 2_000_000
    with Server(disk / "store") as server:
        assert noise.is_shown_by(server) and noise.send(server)
    assert verify(*as_before)["verdict"] == "verified"


def test_a_store_that_filled_its_own_disk_is_pruned_while_a_sender_goes_on(disk):
    noise = Noise()
    for _ in range(3):  # Each start makes room, by trading the write-ahead log for tables.
        with Server(disk / "store") as server:
            while noise.send(server):
                pass
    with Server(disk / "store", "--max-size", "6MB") as server:
        for _ in range(60):
            eventually(lambda: noise.send(server))
        assert noise.is_shown_by(server) and server.get("/v1/retention")["prunedUntil"]
    assert verify("--data", disk / "store")["verdict"] == "consistent"


def test_without_a_reserve_serve_answers_and_records_once_there_is_room(disk, tmp_path):
    noise, as_before = record_until_full(disk, tmp_path, "kill")
    (disk / "store/RESERVE").unlink()
    fill(disk)
    with Server(disk / "store") as server:
        assert not noise.send(server) and noise.is_shown_by(server)
        assert server.request("/healthz")[0] == 200 and server.request("/readyz")[0] == 503
        (disk / "filler").unlink()
        eventually(lambda: noise.send(server))
        assert noise.is_shown_by(server)
        eventually(lambda: noise.send(server, 10) and (disk / "store/RESERVE").exists())
    assert verify(*as_before)["verdict"] == "verified"


def test_a_backup_takes_no_reserve_along(disk):
    with Server(disk / "store") as server:
        assert Noise().send(server)
    poolbook("backup", "--data", disk / "store", "-o", disk / "copy")
    assert (disk / "store/RESERVE").exists() and not (disk / "copy/RESERVE").exists()
