"""Stores that answer badly or not at all, and buckets that were tampered with."""

import itertools
import subprocess
import threading

import pytest

from bucket.site import zstd
from proofs.logs import grow
from support.poolbook import BIN, environment, eventually


def is_segment_upload(request):
    return request.method == "PUT" and "/segments/" in request.path


@pytest.mark.parametrize("is_stored", [False, True])
def test_an_upload_without_a_verdict_is_settled_by_reading_it_back(site, is_stored):
    gateway = site.gateway()
    writer = site.serve("a", through=gateway)
    faults = []

    def answer(request):
        if not (is_segment_upload(request) and faults):
            return gateway.forward(request)
        if is_stored:
            gateway.forward(request)
        return faults.pop()

    gateway.answer = answer
    replies = {"hung-up": None, "conflict": (409, b""), "error": (500, b""), "slow-down": (503, b"")}
    for name, reply in (replies | ({"own-copy": (412, b"")} if is_stored else {})).items():
        site.wait_for_checkpoint(writer)  # Else a checkpoint's segment may meet the fault, and not the event's.
        faults.append(reply)
        assert writer.offer(name) == 200 and not faults
        assert writer.names()[-1] == name
    assert "no longer the writer" not in writer.log()
    assert site.reader().names() == writer.names()


def test_what_was_stored_though_refused_is_stored_once_when_sent_again(site):
    gateway = site.gateway()
    writer = site.serve("a", through=gateway)
    writer.add("one")
    site.wait_for_checkpoint(writer)

    def store_and_fail(request):
        if is_segment_upload(request):
            gateway.forward(request)
        return 403, b"<Error><Code>AccessDenied</Code></Error>"

    gateway.answer = store_and_fail
    assert writer.offer("two") == 503 and writer.names() == ["one"]
    eventually(lambda: "AccessDenied" in (writer.status()["fault"] or ""))
    gateway.answer = gateway.forward
    writer.add("two", "three")
    assert writer.names() == ["one", "two", "three"]


def test_a_store_that_often_fails_a_read_is_verified_and_taken_over(site):
    writer, gateway, turns = site.serve("a", "--takeover-after", "2s"), site.gateway(), itertools.count()
    writer.add("one")
    gateway.answer = lambda request: (503, b"") if next(turns) % 3 == 0 else gateway.forward(request)
    standby = site.serve("b", through=gateway)
    writer.kill()
    standby.add("two")
    standby.stop()
    assert "consistent" in site.run("verify", through=gateway).stdout


def test_a_start_that_waits_for_the_store_can_be_stopped(site):
    gateway, over = site.gateway(), threading.Event()
    site.callback(over.set)
    gateway.answer = lambda request: over.wait() and None
    command = [BIN / "poolbook", "serve", "--data", site.folder / "a", "--bucket", site.url, "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, env=environment(site.env(gateway))) as starting:
        eventually(lambda: gateway.requests)
        starting.terminate()
        assert starting.wait() == 0


@pytest.mark.parametrize("lost", [slice(0, 1), slice(1, None)])
def test_a_writer_tells_when_the_bucket_loses_the_start_or_the_end_of_its_log(site, lost):
    writer = site.serve("a")
    writer.add("one")
    site.wait_for_checkpoint(writer)  # Else the end may be a segment that comes after the listing.
    for url in site.objects("segments")[lost]:
        site.seaweed.delete(url)
    eventually(lambda: "is missing from" in writer.log())


def test_a_store_that_ignores_the_condition_is_refused(site):
    gateway = site.gateway()
    gateway.answer = lambda request: (200, b"") if request.method == "PUT" else gateway.forward(request)
    assert "ignores 'If-None-Match: *'" in site.refusal("a", through=gateway)
    assert not any(map(is_segment_upload, gateway.requests))


def test_a_bucket_that_is_missing_misnamed_or_empty_is_named(site):
    assert "holds no log of poolbook's" in site.run("verify", status=1).stderr
    assert "holds no log yet" in site.reader().log()
    assert "was for Object Lock" in site.refusal("a", "--bucket-lock", "1d")
    site.url = "s3://no-such-bucket/log"
    assert "NoSuchBucket" in site.refusal("a", "--read-only")
    site.url = "https://logs/log"
    assert "is not of the form s3://BUCKET/PREFIX" in site.refusal("a", status=2)


def test_a_cache_starts_and_answers_while_the_bucket_is_down(site):
    with site.serve("a") as writer:
        writer.add("one")
    gateway = site.gateway()
    gateway.answer = lambda request: None
    reader = site.reader("a", through=gateway)
    assert reader.names() == ["one"] and not reader.status()["reachable"]
    gateway.answer = gateway.forward
    eventually(lambda: reader.request("/readyz")[0] == 200)


def test_a_cache_serves_no_other_log_and_takes_no_writes_alone(site):
    with site.serve("a") as writer:
        writer.add("one")
    with pytest.raises(AssertionError, match=f"a cache of {site.url}"):
        grow(writer.data, "two")
    site.url = site.seaweed.new_url()
    assert "it is another log, or has lost its end" in site.refusal("a")
    assert not site.objects("segments")


def test_a_segment_that_is_changed_cut_or_removed_is_found(site):
    with site.serve("a") as writer:
        writer.add("one", "two", "three")
    segments = {url: site.seaweed.get(url) for url in site.objects("segments")}
    url = next(url for url in segments if b"mana" in zstd(segments[url], "-d"))
    number = int(url.split("/")[-1])
    plain = zstd(segments[url], "-d")
    forged = zstd(plain.replace(b"mana", b"MANA"), f"--stream-size={len(plain)}")
    for content, cause in [
        (forged, f"segment {number + 1} follows another"),
        (segments[url][:-5], f"segment {number} of"),
        (None, "missing"),
    ]:
        site.seaweed.put(url, content) if content else site.seaweed.delete(url)
        report = site.verify(status=1)
        assert report["verdict"] == "failed" and cause in str(report["damage"])
    assert f"segment {number} is missing" in site.refusal("b")
    assert url not in site.objects("segments")  # To fill the hole would have forked the log.

    # With no segment after it to show it up, its events' own hashes do.
    for later in list(segments)[list(segments).index(url) + 1 :]:
        site.seaweed.delete(later)
    site.seaweed.put(url, forged)
    assert "does not have the hash" in str(site.verify(status=1)["damage"])
