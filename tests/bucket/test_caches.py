"""Moving into a bucket, starting from one, and working on one without a server."""

import gzip
import json
import shutil

from bucket.site import agreed_checkpoint, zstd
from proofs.logs import grow, poolbook, recorded_store, saved, size_of, verify
from retention.answers import answers
from support.objects import Fleet, stamp
from support.poolbook import RECORDINGS, Server, eventually, moment, run


def test_a_reader_answers_as_the_writer_does(site):
    writer, reader = site.serve("a"), site.reader()
    folder = RECORDINGS / "aws-drift"
    times = [quiet["at"] for quiet in json.loads((folder / "expected.json").read_text())["moments"]]
    for name in ("watch", "audit"):
        lines = gzip.decompress((folder / f"{name}.jsonl.gz").read_bytes()).splitlines(keepends=True)
        for start in range(0, len(lines), 40):
            writer.post("/v1/events", b"".join(lines[start : start + 40]))
    agreed_checkpoint(writer, reader)
    expected = answers(writer, times[::4])
    assert expected["actions"] and answers(reader, times[::4]) == expected
    assert reader.get("/v1/key") == writer.get("/v1/key") and reader.status()["lag"] >= 0


def test_a_store_moves_in_with_its_proofs_and_the_commands_work_there(site):
    data = site.folder / "a"
    recorded_store(data, "v1beta2-health")
    before = saved(site.folder / "checkpoint", poolbook("checkpoint", "--data", data, "--signing-key", site.key_file))
    export, replay = poolbook("export", "--data", data), run("poolbook-replay", "--data", data).stdout
    site.serve("a").stop()
    shutil.rmtree(data)

    assert site.verify("--checkpoint", before)["verdict"] == "verified"
    assert site.run("export").stdout.startswith(export)
    assert site.run(program="poolbook-replay").stdout.splitlines()[1:-1] == replay.splitlines()[1:-1]
    assert site.run("key").stdout.strip() == site.key
    assert size_of(site.run("checkpoint").stdout) >= size_of(before.read_text())
    bundle = site.run("export", "--format", "bundle", "--signing-key", site.key_file).stdout
    assert verify("-", "--key", site.key, stdin=bundle)["verdict"] == "verified"

    secret = site.key_file.read_bytes().strip().split(b"+", 4)[-1]
    for url in site.seaweed.under(site.url):
        content = site.seaweed.get(url)
        assert secret not in (zstd(content, "-d") if "/segments/" in url else content)


def test_a_pruned_store_moves_in_and_another_is_refused(site):
    data = site.folder / "a"
    times = recorded_store(data, "v1beta2-scale")
    poolbook("checkpoint", "--data", data, "--signing-key", site.key_file)
    kept = (moment(times[-1]) - moment(times[2])).total_seconds()
    poolbook("prune", "--data", data, "--retain", f"{kept}s", "--signing-key", site.key_file)
    writer, reader = site.serve("a"), site.reader()
    agreed_checkpoint(writer, reader)
    assert reader.status()["firstSeq"] > 1 and answers(reader, times[3::4]) == answers(writer, times[3::4])
    assert site.verify()["verdict"] == "verified"

    grow(site.folder / "b", "other")
    assert "holds a log of its own, and so does" in site.refusal("b", "--signing-key", site.key_file)
    with Server(site.folder / "b") as untouched:
        assert untouched.get("/v1/key").decode().strip() != site.key
        assert [pool["name"] for pool in untouched.items("/v1/pools")] == ["other"]


def test_a_move_that_was_cut_short_is_finished(site):
    grow(site.folder / "a", "one")
    gateway = site.gateway()
    gateway.answer = lambda request: (403, b"") if request.path.endswith("02") else gateway.forward(request)
    assert "403" in site.refusal("a", "--signing-key", site.key_file, through=gateway)
    standby = site.serve("b")
    assert standby.role() == "standby" and "has not finished moving" in site.run("verify", status=1).stderr
    assert "has not finished moving" in standby.log()
    writer = site.serve("a")
    writer.add("two")
    agreed_checkpoint(writer, standby)
    assert standby.names() == ["one", "two"]


def scale_hourly(member, fleet, hours):
    for hour in hours:
        fleet.seconds = hour * 3600
        member.post("/v1/events", fleet.write("pool", "busy", replicas=hour))


def test_an_empty_disk_starts_from_the_newest_base_and_can_take_over(site):
    writer, fleet = site.serve("a", "--bucket-base-every", 50), Fleet()
    writer.post("/v1/events", [fleet.write("pool", "still", replicas=0), fleet.write("node", "a")])
    for count in (1, 2):
        scale_hourly(writer, fleet, range(count * 10, count * 10 + 6))
        eventually(lambda: len(site.objects("bases")) >= count, pause=0.2)
    scale_hourly(writer, fleet, [30])

    fresh, whole = site.serve("b"), site.reader("c", "--bucket-history", "all")
    agreed_checkpoint(writer, fresh, whole)
    assert fresh.status()["firstSeq"] > 10 and whole.status()["firstSeq"] == 1
    assert fresh.items("/v1/pools") == writer.items("/v1/pools")
    assert fresh.request("/v1/pools", at=stamp(11 * 3600))[0] == 410

    writer.stop()
    fresh.add("new")
    fleet.seconds += 60
    fresh.post("/v1/events", [fleet.write("pool", "still", replicas=1), fleet.write("node", "a", Ready="False")])
    agreed_checkpoint(fresh, whole)
    assert whole.items("/v1/pools") == fresh.items("/v1/pools")
    assert site.verify()["verdict"] == "verified"

    base = site.objects("bases")[-1]
    site.seaweed.put(base, site.seaweed.get(site.objects("bases")[0]))
    assert "cannot be used" in site.refusal("d", "--read-only") and site.verify(status=1)["verdict"] == "failed"


def test_a_disk_keeps_little_while_the_bucket_keeps_all(site):
    short = ("--retain", "2h")
    writer, reader, fleet = site.serve("a", *short), site.reader("b", *short), Fleet()
    writer.post("/v1/events", fleet.write("pool", "still", replicas=0))
    scale_hourly(writer, fleet, range(12))
    for member in (writer, reader):
        eventually(lambda: member.status()["firstSeq"] > 5)
    writer.post("/v1/events", fleet.write("pool", "still", replicas=1))
    agreed_checkpoint(writer, reader)
    assert [pool["replicas"]["desired"] for pool in reader.items("/v1/pools")] == [11, 1]
    assert len(site.run("export", "--type", "object.*").stdout.splitlines()) == 14
    assert site.verify()["verdict"] == "verified"


def test_who_read_from_a_reader_or_from_the_bucket_is_logged(site):
    writer, reader = site.serve("a"), site.reader()
    writer.add("one")
    agreed_checkpoint(writer, reader)
    reader.get("/v1/export")
    site.run("export")
    eventually(lambda: len(writer.items("/v1/events", type="access.export")) == 2)
    eventually(lambda: not site.objects("notes"))


def test_the_key_of_a_bucket_is_rotated(site):
    with site.serve("a") as writer:
        writer.add("one")
    reader, next_file = site.reader(), site.folder / "next.key"
    next_key = poolbook("key", "generate", "--origin", "example.com/log", "-o", next_file)
    assert site.run("key", "rotate", "--signing-key", site.key_file, "--new-key", next_file).stdout == next_key
    assert "key" in site.refusal("a", "--signing-key", site.key_file)
    site.key_file = next_file
    writer = site.serve("a")
    writer.add("two")
    agreed_checkpoint(writer, reader)
    assert reader.get("/v1/key").decode() == next_key and site.verify()["proved"] == writer.status()["lastSeq"]


def test_segments_are_locked_on_request(site):
    assert site.seaweed.ask("PUT", "locked", headers=["x-amz-bucket-object-lock-enabled: true"])[0] == 200
    site.url = "s3://locked/log"
    lock, next_file = ("--bucket-lock", "30d", "--bucket-lock-mode", "compliance"), site.folder / "next.key"
    with site.serve("a", *lock) as writer:
        writer.add("one")
    poolbook("key", "generate", "--origin", "example.com/log", "-o", next_file)
    site.run("key", "rotate", "--signing-key", site.key_file, "--new-key", next_file, *lock)
    for url in site.objects("segments"):
        assert b"<Mode>COMPLIANCE</Mode>" in site.seaweed.ask("GET", f"{url.removeprefix('s3://')}?retention=")[1]
    assert site.verify()["verdict"] == "verified"
