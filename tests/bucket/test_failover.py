"""A writer, a standby and a reader, and what befalls them."""

import itertools
import json
import shutil
import signal

from bucket.site import Load, agreed_checkpoint
from proofs.logs import hash_text, pools, saved, size_of
from support.objects import stamp
from support.poolbook import eventually

IMPATIENT = ("--takeover-after", "3s")


def writer_among(*members):
    return eventually(lambda: next((member for member in members if member.role() == "writer"), None), pause=0.1)


def test_no_fault_under_load_loses_an_acknowledged_event_or_forks_the_log(site):
    first, second, reader = site.serve("a", *IMPATIENT), site.serve("b", *IMPATIENT), site.reader()
    checkpoints = []

    def goes_on():
        load.members = [reader, first, second]
        load.wait_for_more()
        checkpoints.extend([writer_among(first, second).checkpoint(), reader.checkpoint()])

    with Load([reader, first, second]) as load:
        goes_on()

        killed = writer_among(first, second)
        first = second if killed is first else first
        killed.kill()
        load.wait_for_more()
        second = site.serve(killed.data.name, *IMPATIENT)
        goes_on()

        frozen = writer_among(first, second)
        other = second if frozen is first else first
        frozen.process.send_signal(signal.SIGSTOP)
        try:
            with Load([other], prefix="meanwhile") as meanwhile:  # The others hang on the frozen one.
                meanwhile.wait_for_more()
        finally:
            frozen.process.send_signal(signal.SIGCONT)
        eventually(lambda: "another process has become the writer" in frozen.log())
        goes_on()

        wiped = writer_among(first, second)
        first = second if wiped is first else first
        wiped.kill()
        shutil.rmtree(wiped.data)
        second = site.serve(wiped.data.name, *IMPATIENT)
        goes_on()

        site.seaweed.stop()
        try:
            for member in (first, second, reader):
                eventually(lambda: not member.status()["reachable"], pause=0.1)
                assert member.offer("refused") == 503 and member.names()
                assert [member.request("/readyz", **query)[0] for query in ({}, {"for": "queries"})] == [503, 200]
        finally:
            site.seaweed.start()
        goes_on()

    last = agreed_checkpoint(first, second, reader)
    names = reader.names()
    assert len(names) == len(set(names)) and "refused" not in names
    assert set(load.acknowledged + meanwhile.acknowledged) <= set(names)
    lines = site.run("export").stdout.encode().splitlines()
    for checkpoint in [*checkpoints, last]:
        assert checkpoint.splitlines()[2] == hash_text(lines[: size_of(checkpoint)])
    assert site.verify("--checkpoint", saved(site.folder / "checkpoint", last))["verdict"] == "verified"


def test_a_writer_that_stops_hands_over_without_a_wait(site):
    writer, standby = site.serve("a", "--takeover-after", "1h"), site.serve("b")
    writer.add("one")
    assert standby.role() == "standby"
    writer.stop()
    standby.add("two")
    assert standby.names() == ["one", "two"]


def test_a_write_to_another_is_told_where_the_writer_is(site):
    site.serve("a", "--advertise", "https://a.example.com", "--takeover-after", "1h")
    for member in (site.serve("b"), site.reader()):
        with member.open("/v1/events", json.dumps(pools("one")[0]).encode()) as reply:
            told = [reply.status, *(reply.headers[name] for name in ("Poolbook-Writer", "Retry-After", "Connection"))]
            assert told == [503, "https://a.example.com", "1", "close"]
            assert "to the writer at https://a.example.com" in json.load(reply)["detail"]
        assert member.request("/v1/holds", b'{"name": "case"}')[0] == 503


def test_an_idle_writer_is_heard_without_adding_to_the_log(site):
    def keepalives():
        return sum(request.method == "PUT" and request.path.endswith("/heartbeat") for request in gateway.requests)

    gateway = site.gateway()
    writer, standby = site.serve("a", *IMPATIENT, through=gateway), site.serve("b")
    writer.add("one")
    site.wait_for_checkpoint(writer)
    agreed_checkpoint(writer, standby)
    segments, before = site.objects("segments"), keepalives()
    eventually(lambda: keepalives() > before + 6)  # Twice the standby's timeout.
    assert (writer.role(), standby.role(), site.objects("segments")) == ("writer", "standby", segments)


def test_a_standby_without_the_key_records_but_does_not_sign(site):
    writer = site.serve("a", "--takeover-after", "1h")
    writer.add("one")
    keyless = site.serve("b", signs=False)
    agreed_checkpoint(writer, keyless)
    writer.stop()
    keyless.add("two")
    signed = site.run("checkpoint").stdout
    assert size_of(signed) < keyless.status()["lastSeq"]
    assert keyless.checkpoint() == signed and b"\npoolbook_bucket_signing_fails 1\n" in keyless.get("/metrics")
    keyless.stop()
    assert size_of(site.serve("a").checkpoint()) > size_of(signed)
    assert site.verify()["verdict"] == "verified"


def test_a_deposed_writer_takes_nothing_for_a_duplicate(site):
    def scale(member, replicas):
        [line] = pools("one")
        line["object"] |= {"metadata": {"name": "one", "namespace": "team"}, "spec": {"replicas": replicas}}
        line["time"] = stamp(next(seconds))
        return member.request("/v1/events", json.dumps(line).encode())[0]

    seconds = itertools.count()
    deposed = site.serve("a", "--takeover-after", "1h")  # So it will not look for itself.
    assert scale(deposed, 1) == 200
    site.wait_for_checkpoint(deposed)
    shutil.copytree(deposed.data, site.folder / "copy")
    writer = site.serve("copy", "--takeover-after", "1h")
    assert [scale(writer, 2), scale(deposed, 1), scale(writer, 1)] == [200, 503, 200]

    agreed_checkpoint(writer, deposed)  # Nor does it take the copy's segments for its own.
    assert (writer.role(), deposed.role()) == ("writer", "standby")
    assert [event["data"]["spec"]["replicas"] for event in deposed.items("/v1/events", type="object.*")] == [1, 2, 1]
