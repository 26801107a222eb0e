import base64
import gzip
import hashlib
import json
import shutil
import types

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from proofs.logs import grow, hash_text, poolbook, pools, recorded_store, refusal, saved, size_of, verify
from support import audit
from support.objects import Fleet, stamp
from support.poolbook import ROOT, Server, moment

PARTS = {"bundle": "header", "scope": "base", "kept": "base", "coverage": "coverage", "register": "register"}


def kind_of(line):
    return line.split('"')[1]


def events_in(lines):
    return [json.loads(line) for line in lines if kind_of(line) == "data"]


def register_in(lines):
    return "".join(json.loads(line)["register"] for line in lines if kind_of(line) == "register")


def bundle(data, *flags):
    return poolbook("export", "--data", data, "--format", "bundle", *flags).splitlines()


def check(lines, *flags, status=0):
    return verify("-", *flags, stdin="".join(line + "\n" for line in lines), status=status)


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    data = tmp_path_factory.mktemp("log") / "data"
    times = recorded_store(data, "v1beta2-scale", "--set", "changes.allowedActors=nobody")
    log = types.SimpleNamespace(data=data, window=["--from", times[1], "--to", times[-2]], times=times)
    log.trusted = ["--key", poolbook("key", "--data", data).strip()]
    log.export = poolbook("export", "--data", data).splitlines()
    log.period = bundle(data, *log.window)
    return log


def resealed(log, lines):
    """What the key's holder could make of a bundle."""
    _, _, name, key_id, secret = (log.data / "signing.key").read_text().strip().split("+", 4)
    head, seal = lines[:-1], json.loads(lines[-1])["seal"]
    text = "".join(line + "\n" for line in seal.split("\n")[:2])
    for part in ["header", "base", "events", "coverage", "register"]:
        own = "".join(line + "\n" for line in head if PARTS.get(kind_of(line), "events") == part)
        text += f"{part} {base64.b64encode(hashlib.sha256(own.encode()).digest()).decode()}\n"
    signature = Ed25519PrivateKey.from_private_bytes(base64.b64decode(secret)[1:]).sign(text.encode())
    return [
        *head,
        json.dumps({"seal": f"{text}\n— {name} {base64.b64encode(bytes.fromhex(key_id) + signature).decode()}\n"}),
    ]


def test_a_period_is_proved_complete(log, tmp_path):
    start, end = moment(log.times[1]), moment(log.times[-2])
    inside = [line for line in log.export if start <= moment(json.loads(line)["time"]) < end]
    assert set(inside) < set(log.period) and not set(log.export) <= set(log.period)
    report = check(log.period, *log.trusted)
    assert (report["verdict"], report["complete"]) == ("verified", True)
    assert f"all {len(inside)} events" in report["holds"]
    assert json.loads(log.period[0])["checkpoint"].splitlines()[2] == hash_text([e.encode() for e in log.export])
    assert {"scope", "coverage"} < set(map(kind_of, log.period))
    assert "NOT authenticated" in check(log.period)["summary"]
    as_windows_saves = b"\xef\xbb\xbf" + "".join(line + "\r\n" for line in log.period).encode()
    assert verify(saved(tmp_path / "b.gz", gzip.compress(as_windows_saves)), *log.trusted) == report


@pytest.mark.parametrize(
    "recording", ["v1beta2-upgrade", "v1beta1-delete-recreate", "aws-external-autoscaler", "v1beta2-kcp"]
)
def test_any_part_of_a_recording_verifies_with_its_register(recording, tmp_path):
    times = recorded_store(tmp_path, recording)
    rows = [row.split(",") for row in poolbook("export", "--data", tmp_path, "--format", "csv").splitlines()]
    cluster, pool = [row[1:3] for row in rows if row[2]][-1]
    for window in [[], ["--from", times[len(times) // 2]]]:
        for part in [[], ["--pool", pool], ["--cluster", cluster], ["--type", "object.modified"]]:
            lines = bundle(tmp_path, *window, *part)
            report = check(lines)
            assert report["complete"] is (not part) and ("selection" in report["holds"]) is bool(part)
            csv = poolbook("export", "--data", tmp_path, "--format", "csv", *window, *part)
            assert register_in(lines).replace("\r", "") == csv and csv.count("\n") > 1


def test_evidence_that_came_later_is_in_it(tmp_path):
    fleet = Fleet()
    lines = [fleet.write("pool", "workers", replicas=1)]
    for fleet.seconds, replicas in [(600, 2), (7200, 3)]:
        lines.append(fleet.write("pool", "workers", replicas=replicas))
    with Server(tmp_path) as server:
        server.post("/v1/events", lines)
        scale = audit.entry(599.9, "maria", requestObject={"spec": {"replicas": 2}})
        server.post("/v1/events", [scale, audit.entry(7199.9, "other"), audit.entry(700, "refused", code=403)])
        for part in [{}, {"pool": "team/workers"}]:
            found = server.get("/v1/export", format="bundle", from_=stamp(60), to=stamp(3600), **part).decode()
            lines = found.splitlines()
            assert sorted(e["user"] for e in events_in(lines) if "user" in e) == ["maria", "refused"]
            assert ",1,2,maria,audit," in register_in(lines)
            assert check(lines, "--key", server.get("/v1/key").decode().strip())["verdict"] == "verified"


def test_tampering_fails_and_is_placed(log):
    lines = log.period
    at = next(i for i in range(len(lines) // 2, len(lines)) if {*map(kind_of, lines[i : i + 2])} == {"data"})
    seq = json.loads(lines[at])["seq"]
    forgeries = [
        ([*lines[:at], lines[at].replace('{"data":{', '{"data":{"a":1,'), *lines[at + 1 :]], seq),
        (lines[:at] + lines[at + 1 :], seq),
        (lines[: at + 1] + lines[at:], seq + 1),
        ([*lines[:at], lines[at + 1], lines[at], *lines[at + 2 :]], seq),
    ]
    for forged, place in forgeries:
        for version in [forged, resealed(log, forged)]:
            assert check(version, *log.trusted, status=1)["damage"][0]["firstSeq"] == place
    for end in [at, -1]:
        assert "ends too soon" in check(lines[:end], *log.trusted, status=1)["damage"][0]["message"]
    assert "follows the seal" in check(lines + lines[-2:-1], *log.trusted, status=1)["damage"][0]["message"]
    for kind in ["scope", "coverage", "register"]:
        at = max(i for i, line in enumerate(lines) if kind_of(line) == kind)
        report = check(lines[:at] + lines[at + 1 :], *log.trusted, status=1)
        assert [damage["message"] for damage in report["damage"]] == [
            f"its part '{PARTS[kind]}' is not what was sealed"
        ]


def test_another_key_is_not_trusted(log, tmp_path):
    other = bundle(grow(tmp_path, "a"))
    assert check(other)["verdict"] == "consistent"
    assert "not given to trust" in check(other, *log.trusted, status=1)["damage"][0]["message"]
    assert "not both signed" in check([*log.period[:-1], other[-1]], status=1)["damage"][0]["message"]


def test_even_the_keys_holder_cannot_hide_a_change_or_overstate_the_period(log):
    def fault(lines):
        return check(resealed(log, lines), *log.trusted, status=1)["damage"][0]["message"]

    def restated(lines, **members):
        return [json.dumps(json.loads(lines[0]) | members, separators=(",", ":")), *lines[1:]]

    lines = log.period
    assert check(resealed(log, lines), *log.trusted)["verdict"] == "verified"
    assert "register does not follow" in fault(lines[:-2] + lines[-1:])
    assert "register does not follow" in fault([*lines[:-2], lines[-2].replace(",no,", ",yes,"), lines[-1]])
    assert "no event before it" in fault(restated(lines, **{"from": log.times[0]}))
    assert "no event after it" in fault(restated(lines, to=log.times[-1]))
    assert "leaves events out" in fault(restated(bundle(log.data, "--type", "object.*"), types=[]))


def test_the_register_of_the_first_release_is_worked_out_again_by_its_rules(tmp_path):
    shutil.unpack_archive(ROOT / "tests/formats/1/store.tar.gz", tmp_path)
    released = types.SimpleNamespace(data=tmp_path)
    lines = gzip.decompress((ROOT / "tests/formats/1/bundle.gz").read_bytes()).decode().splitlines()
    assert register_in(lines).count("\n") > 1 and "worked out again" not in str(check(lines)["notes"])
    report = check(resealed(released, lines[:-2] + lines[-1:]), status=1)
    assert "register does not follow" in report["damage"][0]["message"]
    later = [lines[0].replace('"registerVersion":1', '"registerVersion":1000'), *lines[1:]]
    assert "was not worked out again" in str(check(resealed(released, later))["notes"])


def test_it_is_held_against_a_checkpoint_kept_elsewhere(tmp_path):
    data = tmp_path / "data"
    with Server(data) as server:
        kept = []
        for name in "abcd":
            server.post("/v1/events", pools(*(name * length for length in range(1, 8))))
            kept.append(saved(tmp_path / name, server.get("/v1/checkpoint")))
        key = ["--key", server.get("/v1/key").decode().strip()]
        flags = ["export", "--server", server.url, "--format", "bundle", "--pool", "team/a"]
        lines = poolbook(*flags).splitlines()
        assert check(lines, *key, "--checkpoint", kept[3])["verdict"] == "verified"
        size = size_of(kept[1].read_text())
        assert f"--checkpoint-size {size}" in check(lines, *key, "--checkpoint", kept[1], status=1)["causes"][0]
        lines = poolbook(*flags, "--checkpoint-size", size).splitlines()
        assert check(lines, *key, "--checkpoint", kept[1])["verdict"] == "verified"
        assert "the log's size" in refusal(*flags, "--checkpoint-size", 10**6)
    foreign = saved(tmp_path / "foreign", poolbook("checkpoint", "--data", grow(tmp_path / "other", "z")))
    assert check(bundle(data), "--checkpoint", foreign, status=1)["verdict"] == "failed"
    poolbook("key", "rotate", "--data", data)
    assert check(bundle(data, "--pool", "team/a"), *key, "--checkpoint", kept[3], status=1)["verdict"] == "unprovable"
    assert check(bundle(data, "--pool", "team/a"), *key)["verdict"] == "verified"


def test_empty_periods_verify(log):
    last = size_of(poolbook("checkpoint", "--data", log.data))
    for window in [["--from", "2001-01-01", "--to", "2001-01-01"], ["--from", "2101-01-01"], ["--after", last]]:
        assert "all 0 events" in check(bundle(log.data, *window), *log.trusted)["holds"]
