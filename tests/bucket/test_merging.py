"""Merging old segments, and what may go wrong meanwhile."""

import json
import shutil
import threading
import zipfile

import pytest

from bucket.site import Load, agreed_checkpoint
from bucket.upkeep import (
    DENIED,
    IMPATIENT,
    MERGING,
    QUICK,
    Held,
    first_in,
    is_upload_to,
    lock_on,
    number_of,
    use_locking_bucket,
    use_versioned_bucket,
    wait_until_merged,
)
from erasure.logs import SECRET, erase, story
from erasure.test_bucket import holding
from proofs.logs import grow, poolbook, saved, verify
from support.poolbook import ROOT, eventually, frozen, moment

RELEASED = ROOT / "tests/formats/1"


def test_a_busy_log_is_merged_into_few_objects_that_are_read_with_few_requests(site):
    writer, reader = site.serve("a", *QUICK), site.reader()
    names = []
    while writer.status()["segment"] < 600:
        names += [f"pool-{len(names) + number}" for number in range(20)]
        writer.add(*names[-20:])
    eventually(lambda: number_of(site.objects("segments")[0]) == 513, pause=0.3)
    assert list(map(first_in, site.objects("merged"))) == [1]
    site.wait_for_checkpoint(writer)
    gateway = site.gateway()
    assert "consistent" in site.run("verify", through=gateway).stdout and len(gateway.requests) < 200
    agreed_checkpoint(writer, reader)
    assert reader.names() == names


def test_the_releases_bucket_is_merged_and_its_proofs_still_verify(site):
    with zipfile.ZipFile(RELEASED / "bucket.zip") as archive:
        for name in archive.namelist():
            site.seaweed.put(f"{site.url}/{name}", archive.read(name))
    shutil.unpack_archive(RELEASED / "store.tar.gz", site.folder / "released")
    site.key_file = site.folder / "released/signing.key"
    before = site.run("export").stdout
    writer = site.serve("a", *MERGING, "--bucket-history", "all")
    wait_until_merged(site, writer)
    anchors = ["--key", RELEASED / "key", "--checkpoint", RELEASED / "bucket-checkpoint"]
    assert verify("--bucket", site.url, *anchors, env=site.seaweed.env)["verdict"] == "verified"
    assert site.run("export").stdout.startswith(before)
    recent = site.reader()
    agreed_checkpoint(writer, recent)
    assert recent.status()["firstSeq"] > writer.status()["firstSeq"]


def test_servers_and_commands_work_while_it_merges(site):
    grow(site.folder / "a", "moved")
    writer, reader = site.serve("a", *MERGING, "--bucket-base-every", 200), site.reader()
    with Load([writer], senders=1) as load:
        eventually(lambda: len(site.objects("merged")) > 1, pause=0.2)
        old = saved(site.folder / "old", writer.checkpoint())
        assert site.verify("--checkpoint", old)["verdict"] == "verified"
        acknowledged = list(load.acknowledged)
        exported = site.run("export").stdout
        assert all(f'"{name}"' in exported for name in acknowledged)
        whole = site.reader("whole", "--bucket-history", "all")
    agreed_checkpoint(writer, reader, whole)
    assert reader.names() == whole.names() == ["moved", *load.acknowledged]

    writer.stop()
    grow(site.folder / "other", "other")
    assert "holds a log of its own, and so does" in site.refusal("other", "--signing-key", site.key_file)
    next_file = site.folder / "next.key"
    poolbook("key", "generate", "--origin", "example.com/log", "-o", next_file)
    site.run("key", "rotate", "--signing-key", site.key_file, "--new-key", next_file)
    assert site.verify("--checkpoint", old)["verdict"] == "verified"


def test_a_frozen_writer_that_creates_a_merged_number_again_acknowledges_nothing_and_misleads_nobody(site):
    gateway = site.gateway()
    old, reader = site.serve("old", *IMPATIENT, through=gateway), site.reader()
    old.add("one")
    site.wait_for_checkpoint(old)
    eventually(lambda: reader.status()["segment"] == old.status()["segment"])
    upload, replies = Held(site, gateway, lambda request: is_upload_to("segments", request)), []
    sender = threading.Thread(target=lambda: replies.append(old.offer("forked")))
    with frozen(reader):
        sender.start()
        assert upload.arrived.wait(60)
        with frozen(old):
            with site.serve("new", *MERGING) as new:
                new.add("two")
                wait_until_merged(site, new)
            assert upload.release() == 200
            assert number_of(site.objects("segments")[0]) == number_of(upload.request.path)
            gateway.answer = lambda request: DENIED if request.method == "DELETE" else gateway.forward(request)
        sender.join()
    assert replies == [503]
    old.add("three")
    agreed_checkpoint(old, reader)
    assert old.names() == reader.names() == ["one", "two", "three"]
    assert number_of(site.objects("segments")[0]) == number_of(upload.request.path)  # It was there to be read.
    assert site.verify()["verdict"] == "verified"


def test_a_frozen_standby_does_not_take_over_at_a_merged_number(site):
    gateway = site.gateway()
    first, late = site.serve("a"), site.serve("late", through=gateway)
    first.add("one")
    upload = Held(site, gateway, lambda request: is_upload_to("segments", request))
    first.stop()
    assert upload.arrived.wait(60)
    with frozen(late):
        with site.serve("b", *MERGING) as second:
            second.add("two")
            wait_until_merged(site, second)
        assert upload.release() == 200
    late.add("three")
    assert late.names() == ["one", "two", "three"] == site.reader().names()


def test_two_merges_of_the_same_segments_do_no_harm(site):
    gateway = site.gateway()
    upload = Held(site, gateway, lambda request: is_upload_to("merged", request))
    first = site.serve("a", *MERGING, *IMPATIENT, through=gateway)
    first.add("one")
    assert upload.arrived.wait(60)
    with frozen(first):
        second = site.serve("b", *MERGING)
        second.add("two")
        wait_until_merged(site, second)
        assert upload.release() == 412
    second.add("three")
    agreed_checkpoint(first, second)
    assert first.names() == ["one", "two", "three"] and site.verify()["verdict"] == "verified"


@pytest.mark.parametrize("method, part", [("PUT", "/merged/"), ("PUT", "/change-token"), ("DELETE", "/segments/")])
def test_a_merge_that_loses_a_reply_and_then_crashes_loses_nothing(site, method, part):
    gateway, lost = site.gateway(), threading.Event()

    def answer(request):
        if lost.is_set():
            return None
        reply = gateway.forward(request)
        return lost.set() if request.method == method and part in request.path else reply

    with site.serve("a") as writer:
        writer.add("one", "two")
    gateway.answer = answer
    writer = site.serve("a", *MERGING, through=gateway)
    assert lost.wait(60)
    writer.kill()
    assert site.verify()["verdict"] == "verified"
    writer = site.serve("a", *MERGING)
    writer.add("three")
    wait_until_merged(site, writer)
    assert site.reader().names() == ["one", "two", "three"]


def test_without_permission_to_delete_it_records_and_does_not_store_the_log_twice(site):
    gateway = site.gateway()
    gateway.answer = lambda request: DENIED if request.method == "DELETE" else gateway.forward(request)
    writer = site.serve("a", *MERGING, through=gateway)
    writer.add("one")
    eventually(lambda: "cannot merge old segments" in writer.log() and "AccessDenied" in writer.log())
    writer.add("two")
    gateway.requests.clear()
    eventually(lambda: any(request.method == "DELETE" for request in gateway.requests))
    assert len(site.objects("merged")) == 1 and writer.request("/readyz")[0] == 200
    gateway.answer = gateway.forward
    wait_until_merged(site, writer)
    assert site.reader().names() == ["one", "two"]


def test_a_merged_object_has_the_lock_of_its_parts(site):
    use_locking_bucket(site, "inherited")
    for days, mode in [("30d", "compliance"), ("20d", "compliance"), ("90d", "governance")]:
        with site.serve("a", "--bucket-lock", days, "--bucket-lock-mode", mode) as writer:
            writer.add(f"pool-{days}")
    locks = {number_of(url): lock_on(site, url) for url in site.objects("segments")}
    wait_until_merged(site, site.serve("a", *MERGING))
    firsts = {first_in(url): lock_on(site, url) for url in site.objects("merged")}
    for number, (mode, until) in locks.items():
        merged = firsts[max(first for first in firsts if first <= number)]
        assert merged[0] == mode and moment(merged[1]) >= moment(until)
    assert set(firsts.values()) <= {None, *locks.values()}
    assert site.verify()["verdict"] == "verified"


@pytest.mark.parametrize("versioned", [False, True])
def test_an_erasure_reaches_merged_objects_and_what_merging_left(site, versioned):
    if versioned:
        use_versioned_bucket(site, "merged-versions")
    writer = site.serve("a", *MERGING)
    for line in story():
        writer.post("/v1/events", line)
    wait_until_merged(site, writer)
    old = saved(site.folder / "old", writer.checkpoint())
    assert {url.split("/")[-2] for url, _ in holding(site)} == ({"merged", "segments"} if versioned else {"merged"})
    result = erase("--server", writer.url, text=SECRET)
    assert result["events"] == 5 and not holding(site)
    writer.add("after")
    assert site.verify("--checkpoint", old)["erasures"][0]["events"] == result["seqs"]


def test_a_frozen_merge_does_not_undo_an_erasure(site):
    with site.serve("a") as writer:
        writer.post("/v1/events", list(story()))
    gateway = site.gateway()
    upload = Held(site, gateway, lambda request: is_upload_to("merged", request))
    first = site.serve("a", *MERGING, *IMPATIENT, through=gateway)
    assert upload.arrived.wait(60)
    with frozen(first):
        second = site.serve("b")
        second.add("one")
        assert erase("--server", second.url, text=SECRET)["events"] == 5
        assert upload.release() == 412
    second.add("two")
    assert not holding(site) and json.dumps(SECRET)[1:-1] not in site.run("export").stdout
