"""Erasing from a log in a bucket, and from every cache of it."""

import datetime
import json
import re
import shutil
import zipfile

import pytest

from bucket.site import Site, agreed_checkpoint
from erasure.logs import SECRET, TELLTALE, answers, erase, story
from proofs.logs import saved, verify
from redaction.disk import contents_of_object, contents_of_store, holds
from support.poolbook import ROOT, Server, eventually, moment, run

RELEASED = ROOT / "tests/formats/1"


@pytest.fixture
def site(seaweed, tmp_path):
    with Site(seaweed, tmp_path) as made:
        yield made


def versions_in(seaweed, url):
    """What every version of every object holds, by its key and its ID."""
    bucket, prefix = url.removeprefix("s3://").split("/", 1)
    listing = seaweed.ask("GET", f"{bucket}?prefix={prefix}%2F&versions=")[1].decode()
    found = re.findall("<Version>.*?<Key>(.*?)</Key>.*?<VersionId>(.*?)</VersionId>", listing, re.DOTALL)
    assert found
    return {
        (f"s3://{bucket}/{key}", version): contents_of_object(
            seaweed.ask("GET", f"{bucket}/{key}?versionId={version}")[1]
        )
        for key, version in found
    }


def holding(site, text=TELLTALE):
    return {name for name, content in versions_in(site.seaweed, site.url).items() if holds(content, text)}


def writer_with_secret(site, *flags, **options):
    """Each version is in a segment of its own, and a base holds the secret too."""
    writer = site.serve("writer", "--bucket-base-every", 1, "--bucket-interval", "10ms", *flags, **options)
    for number, line in enumerate(story()):
        writer.post("/v1/events", line)
        if number == 8:
            eventually(lambda: any("/bases/" in url for url, _ in holding(site)), pause=0.3)
    return writer


def is_clean(member, erasure):
    retention = member.get("/v1/retention")
    return retention["lastSeq"] >= erasure and not retention["erasing"]


@pytest.mark.parametrize("versioned", [False, True])
def test_the_text_is_gone_from_the_bucket_and_from_every_reader(site, versioned):
    if versioned:
        assert site.seaweed.ask("PUT", "versioned")[0] == 200
        enabled = b"<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>"
        assert site.seaweed.ask("PUT", "versioned?versioning=", enabled)[0] == 200
        site.url = "s3://versioned/log"
    writer = writer_with_secret(site)
    reader, asleep = (site.reader(name, "--bucket-history", "all") for name in ("reader", "asleep"))
    old = saved(site.folder / "old", agreed_checkpoint(writer, reader, asleep))
    asleep.stop()
    before = answers(reader)
    assert all(holds(contents_of_store(member.data), TELLTALE) for member in (reader, asleep))
    assert erase("--server", reader.url, "--dry-run", text=SECRET)["events"] == 5
    assert "writer" in run("poolbook", "erase", "--server", reader.url, "--reason", "r", "--redacted", status=1).stderr

    result = erase("--server", writer.url, text=SECRET)
    assert result["events"] == 5 and not holding(site) and not holds(contents_of_store(writer.data), TELLTALE)
    for member in (writer, reader, site.reader("asleep"), site.reader("new", "--bucket-history", "all")):
        eventually(lambda: is_clean(member, result["erasures"][-1]))
        assert not holds(contents_of_store(member.data), TELLTALE)
        eventually(lambda: answers(member) == before)
    writer.add("after")
    agreed_checkpoint(writer, reader, site.reader("recent"))
    assert site.verify("--checkpoint", old)["erasures"][0]["events"] == result["seqs"]


def test_object_lock_keeps_the_old_versions_and_poolbook_says_which_and_until_when(site):
    assert site.seaweed.ask("PUT", "kept", headers=["x-amz-bucket-object-lock-enabled: true"])[0] == 200
    site.url = "s3://kept/log"
    writer = writer_with_secret(site, "--bucket-lock", "30d", "--bucket-lock-mode", "governance")
    done = run("poolbook", "erase", "--server", writer.url, "--reason", "r", "--text-file", "-", stdin=SECRET, status=1)
    locked = json.loads(done.stdout)["locked"]
    assert holding(site) and holding(site) <= {(each["url"], each["versionId"]) for each in locked}
    in_29_days = datetime.datetime.now(datetime.timezone.utc) + datetime.timedelta(days=29)
    assert all(moment(each["until"]) > in_29_days and each["until"] in done.stderr for each in locked)
    assert TELLTALE not in site.run("export").stdout and site.verify()["verdict"] == "verified"


def test_one_that_is_cut_short_leaves_a_log_that_verifies_and_is_finished_by_the_next(site):
    gateway = site.gateway()
    writer = writer_with_secret(site, through=gateway)
    overwrites = []

    def refuse_the_third_overwrite(request):
        is_new = "if-none-match" in map(str.lower, request.headers)
        if request.method == "PUT" and "/segments/" in request.path and not is_new:
            overwrites.append(request.path)
            if len(overwrites) >= 3:
                return 403, b"<Error><Code>AccessDenied</Code></Error>"
        return gateway.forward(request)

    gateway.answer = refuse_the_third_overwrite
    flags = ["--server", writer.url, "--reason", "r", "--text-file", "-"]
    assert "AccessDenied" in run("poolbook", "erase", *flags, stdin=SECRET, status=1).stderr
    site.wait_for_checkpoint(writer)
    assert any("cut short" in note for note in site.verify()["notes"]) and writer.get("/v1/retention")["erasing"]
    gateway.answer = gateway.forward
    assert erase("--server", writer.url, "--redacted")["unfinished"]
    eventually(lambda: writer.role() == "writer")
    again = erase("--server", writer.url, text=SECRET)
    assert 0 < again["events"] < 5 and again["unfinished"] is None
    assert not holding(site) and not any("cut short" in note for note in site.verify()["notes"])


def test_the_bucket_of_format_1_is_erased_from_and_its_checkpoint_verifies(site, tmp_path):
    with zipfile.ZipFile(RELEASED / "bucket.zip") as archive:
        for name in archive.namelist():
            site.seaweed.put(f"{site.url}/{name}", archive.read(name))
    shutil.unpack_archive(RELEASED / "store.tar.gz", tmp_path / "released")
    text, key = "Ubuntu 24.04.2 LTS", tmp_path / "released/signing.key"
    assert {url.split("/")[-2] for url, _ in holding(site, text)} == {"bases", "segments"}
    with Server(
        tmp_path / "cache", "--bucket", site.url, "--signing-key", key, "--bucket-history", "all", env=site.seaweed.env
    ) as writer:
        before = answers(writer)
        run("poolbook", "hold", "release", "fixture", "--server", writer.url)
        assert erase("--server", writer.url, text=text)["events"] > 10
        eventually(lambda: answers(writer) == before)
    assert not any(text.encode() in content for content in versions_in(site.seaweed, site.url).values())
    anchors = ["--key", RELEASED / "key", "--checkpoint", RELEASED / "bucket-checkpoint"]
    report = verify("--bucket", site.url, *anchors, env=site.seaweed.env)
    assert report["verdict"] == "verified" and report["erasures"]


def test_a_reader_refuses_a_mark_without_its_erasure_at_every_start(site):
    with site.serve("writer") as writer:
        writer.post("/v1/events", list(story()))
        before = site.objects("segments")
        erase("--server", writer.url, text=SECRET)
    for url in set(site.objects("segments")) - set(before):
        site.seaweed.delete(url)
    for _ in range(2):
        assert "no erasure left it so" in site.refusal("reader", "--read-only")
