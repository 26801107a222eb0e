"""A bucket that wants checksums, and one that loses objects."""

import base64
import hashlib
import threading

import pytest

from bucket.site import agreed_checkpoint
from bucket.upkeep import (
    DENIED,
    IMPATIENT,
    MERGING,
    Held,
    first_in,
    is_upload_to,
    lock_on,
    number_of,
    use_locking_bucket,
    wait_until_merged,
)
from support.doctor import Checkup
from support.poolbook import eventually, frozen


def test_every_upload_has_a_checksum_so_that_a_default_retention_takes_it(site):
    use_locking_bucket(site, "by-default", default_days=1)
    gateway = site.gateway()
    writer = site.serve("a", *MERGING, "--bucket-base-every", 1, "--takeover-after", "1s", through=gateway)
    writer.add("one", "two")
    site.run("export", through=gateway)

    def uploads():
        return [request for request in gateway.requests if request.method == "PUT"]

    kinds = {"probe", "segments", "merged", "change-token", "heartbeat", "notes"}
    eventually(lambda: {request.path.split("/")[3] for request in uploads()} >= kinds)
    for request in uploads():
        assert base64.b64decode(request.headers["x-amz-checksum-sha256"]) == hashlib.sha256(request.body).digest()
    assert all(lock_on(site, url)[0] == "GOVERNANCE" for url in site.objects("merged"))
    assert site.verify()["verdict"] == "verified"


def assert_loss_is_named(site, members, url, segments):
    content = site.seaweed.get(url)
    site.seaweed.delete(url)
    causes = [f"the bucket has lost segment {number}" for number in segments]
    for member in members:
        eventually(lambda: member.request("/readyz")[0] == 503)
        assert member.request("/readyz")[1]["reasons"][0] in causes
        assert member.request("/readyz", **{"for": "queries"})[0] == 200
        assert {b"poolbook_bucket_damaged 1", b"poolbook_ready 0"} <= set(member.get("/metrics").splitlines())
    checkup = Checkup(site.folder / "empty", "--bucket", site.url, "--read-only", status=1, env=site.seaweed.env)
    assert any(text in checkup.output for n in segments for text in (f"lost segment {n}", f"{n} is missing"))
    assert "is missing" in str(site.verify(status=1)["damage"])

    site.seaweed.put(url, content)
    for member in members:
        eventually(lambda: member.request("/readyz")[0] == 200)
        assert b"poolbook_bucket_damaged 0" in member.get("/metrics").splitlines()


def test_a_bucket_that_has_lost_a_segment_is_not_ready_until_it_is_back(site):
    writer, reader = site.serve("a", "--bucket-interval", "10ms"), site.reader("b", "--bucket-interval", "10ms")
    writer.add("one", "two", "three", "four")
    site.wait_for_checkpoint(writer)
    eventually(lambda: reader.status()["segment"] == writer.status()["segment"])
    url = site.objects("segments")[4]
    assert_loss_is_named(site, [writer, reader], url, [number_of(url)])


@pytest.mark.parametrize("age", [0, 1, -1], ids=["newest", "middle", "oldest"])
def test_so_is_one_that_has_lost_a_merged_object(site, age):
    writer = site.serve("a", *MERGING)
    for name in ("one", "two", "three"):
        writer.add(name)
        wait_until_merged(site, writer)
    merged = site.objects("merged")
    ends = [writer.status()["segment"], *map(first_in, merged)]
    assert_loss_is_named(site, [writer], merged[age], range(first_in(merged[age]), ends[age % len(merged)]))


def take_over_and_lose_the_claim(site, old_segment):
    """Returns the new writer, and the lost segment's URL and content."""
    new = site.serve("new")
    new.add("two")
    [url] = [url for url in site.objects("segments") if number_of(url) == old_segment + 1]
    content = site.seaweed.get(url)
    site.seaweed.delete(url)
    return new, url, content


@pytest.mark.parametrize("may_delete", [True, False])
def test_a_frozen_writer_that_fills_the_hole_acknowledges_nothing_and_misleads_nobody(site, may_delete):
    gateway = site.gateway()
    old, reader = site.serve("old", *IMPATIENT, through=gateway), site.reader()
    old.add("one")
    site.wait_for_checkpoint(old)
    last = old.status()["segment"]
    eventually(lambda: reader.status()["segment"] == last)
    upload, replies = Held(site, gateway, lambda request: is_upload_to("segments", request)), []
    sender = threading.Thread(target=lambda: replies.append(old.offer("forked")))
    with frozen(reader):
        sender.start()
        assert upload.arrived.wait(60)
        with frozen(old):
            new, url, content = take_over_and_lose_the_claim(site, last)
            assert upload.release() == 200
            if not may_delete:
                gateway.answer = lambda request: DENIED if request.method == "DELETE" else gateway.forward(request)
        sender.join()
    assert replies == [503] and f"segment {last + 1} is missing" in old.log()
    assert (url not in site.objects("segments")) == may_delete
    eventually(lambda: reader.request("/readyz")[0] == 503)
    assert old.names() == reader.names() == ["one"]

    site.seaweed.put(url, content)
    agreed_checkpoint(new, old, reader)
    assert old.names() == reader.names() == ["one", "two"] and site.verify()["verdict"] == "verified"


def test_an_idle_writer_that_wakes_before_a_hole_knows_that_it_is_deposed(site):
    old = site.serve("old", *IMPATIENT)
    old.add("one")
    site.wait_for_checkpoint(old)
    last = old.status()["segment"]
    with frozen(old):
        _, url, _ = take_over_and_lose_the_claim(site, last)
    eventually(lambda: old.role() == "standby")
    assert url not in site.objects("segments")
