"""`--bucket-retain`, and holds."""

import json
import shutil

import pytest

from bucket.site import agreed_checkpoint
from bucket.test_caches import scale_hourly
from bucket.upkeep import (
    DENIED,
    MERGING,
    QUICK,
    Held,
    first_in,
    is_upload_to,
    lock_on,
    use_locking_bucket,
    use_versioned_bucket,
    wait_until_merged,
)
from erasure.logs import SECRET, erase, story
from erasure.test_bucket import holding
from proofs.logs import grow, poolbook, saved, verify
from support.doctor import Checkup
from support.objects import Fleet, stamp
from support.poolbook import eventually, frozen

PRUNING = (*MERGING, "--bucket-retain", "2h")


def start_of(site):
    """The last event that the bucket has pruned."""
    return max((int(url.split("/")[-1].split("-")[0]) for url in site.objects("starts")), default=0)


def replicas_in(site):
    lines = site.run("export", "--type", "object.*").stdout.splitlines()
    return [json.loads(line)["data"]["spec"]["replicas"] for line in lines]


def wait_for_pruning(site, kept):
    eventually(lambda: replicas_in(site) == list(kept), pause=0.5)


@pytest.mark.parametrize("cache", [(), ("--retain", "2h")], ids=["whole cache", "same limit"])
def test_old_events_go_and_proofs_and_readers_still_work(site, cache):
    writer, reader, asleep, fleet = site.serve("a", *PRUNING, *cache), site.reader(), site.reader("asleep"), Fleet()
    writer.post("/v1/events", fleet.write("pool", "still", replicas=0))
    agreed_checkpoint(writer, asleep)
    asleep.stop()
    poolbook("hold", "place", "audit", "--reason", "r", "--server", writer.url)
    for hours in (range(3), range(3, 6), range(6, 12)):
        scale_hourly(writer, fleet, hours)
        wait_until_merged(site, writer)
    assert start_of(site) == 0 and len(replicas_in(site)) == 13
    old = saved(site.folder / "old", agreed_checkpoint(writer, reader))

    poolbook("hold", "release", "audit", "--server", writer.url)
    wait_for_pruning(site, [9, 10, 11])
    eventually(lambda: min(map(first_in, site.objects("merged"))) > 1 and len(site.objects("bases")) == 1)
    (pruning,) = [event["data"] for event in reader.items("/v1/events", type="retention.pruned")]
    assert (pruning["firstSeq"], pruning["lastSeq"], pruning["retain"]) == (1, start_of(site), "2h")
    report = site.verify("--checkpoint", old)
    assert report["verdict"] == "verified" and f"pruned events 1 to {start_of(site)}" in str(report["notes"])
    bundle = site.run("export", "--format", "bundle", "--signing-key", site.key_file).stdout
    assert verify("-", "--key", site.key, stdin=bundle)["verdict"] == "verified"

    checkup = Checkup(asleep.data, "--bucket", site.url, "--read-only", env=site.seaweed.env)
    assert checkup.trouble("bucket") == {("bucket", "log"): "warning"}
    late = [site.reader("asleep"), site.reader("whole", "--bucket-history", "all")]
    writer.post("/v1/events", fleet.write("pool", "still", replicas=1))
    agreed_checkpoint(writer, reader, *late)
    for member in late:
        assert member.status()["firstSeq"] == start_of(site) + 1 and member.request("/readyz")[0] == 200
        assert member.items("/v1/pools") == reader.items("/v1/pools")
        assert member.request("/v1/pools", at=stamp(3600))[0] == 410
    assert reader.status()["firstSeq"] == 1

    scale_hourly(writer, fleet, range(20, 24))
    wait_for_pruning(site, [21, 22, 23])
    assert site.verify()["verdict"] == "verified"


def test_retain_alone_deletes_nothing_from_the_bucket(site):
    writer = site.serve("a", *MERGING, "--retain", "2h")
    scale_hourly(writer, Fleet(), range(8))
    eventually(lambda: writer.status()["firstSeq"] > 5)
    wait_until_merged(site, writer)
    assert replicas_in(site) == list(range(8))


def test_a_cache_that_keeps_less_than_the_bucket_prunes_at_bases(site):
    writer, fleet = site.serve("a", *MERGING, "--retain", "1h", "--bucket-retain", "5h"), Fleet()
    scale_hourly(writer, fleet, range(4))
    eventually(lambda: site.objects("bases"))
    for hour in range(4, 11):
        scale_hourly(writer, fleet, [hour])
        eventually(lambda: writer.get("/v1/retention")["prunedUntil"] == stamp((hour - 2) * 3600), pause=0.1)
    eventually(lambda: start_of(site))
    kept = replicas_in(site)
    assert 0 < kept[0] <= 5 and kept == list(range(kept[0], 11)) and site.verify()["verdict"] == "verified"


def test_a_frozen_writer_acknowledges_nothing_at_a_pruned_number(site):
    old, fleet = site.serve("old", "--takeover-after", "2s"), Fleet()
    scale_hourly(old, fleet, [0])
    site.wait_for_checkpoint(old)
    with frozen(old):
        new = site.serve("new", *PRUNING)
        eventually(lambda: new.role() == "writer")
        for hours in (range(1, 3), range(3, 8)):
            scale_hourly(new, fleet, hours)
            wait_until_merged(site, new)
        wait_for_pruning(site, [5, 6, 7])
        eventually(lambda: min(map(first_in, site.objects("merged"))) > 4)
    assert old.offer("forked") == 503
    eventually(lambda: old.status()["lastSeq"] == new.status()["lastSeq"])
    assert "forked" not in old.names() and old.role() == "standby"


def test_a_pruning_that_is_cut_short_verifies_and_another_writer_finishes_it(site):
    gateway = site.gateway()
    gateway.answer = lambda request: DENIED if "/starts/" in request.path else gateway.forward(request)
    with site.serve("a", *PRUNING, through=gateway) as writer:
        fleet = Fleet()
        lines = []
        for hour in range(8):
            fleet.seconds = hour * 3600
            lines.append(fleet.write("pool", "busy", replicas=hour))
        writer.post("/v1/events", lines)
        eventually(lambda: "cannot prune the bucket" in writer.log())
    assert site.verify()["verdict"] == "verified" and replicas_in(site) == list(range(8))
    writer = site.serve("b", *PRUNING)
    wait_for_pruning(site, [5, 6, 7])
    assert len(writer.items("/v1/events", type="retention.pruned")) == 1 and site.verify()["verdict"] == "verified"

    grow(site.folder / "other", "other")
    assert "holds a log of its own, and so does" in site.refusal("other", "--signing-key", site.key_file)
    site.seaweed.delete(site.objects("bases")[0])
    eventually(lambda: "the bucket has lost the base at event" in str(writer.request("/readyz")[1]))


def test_the_cache_of_another_log_is_not_emptied_by_a_pruned_bucket(site):
    with site.serve("elsewhere") as writer:
        writer.add("one")
    site.url = site.seaweed.new_url()
    writer, fleet = site.serve("a", *PRUNING), Fleet()
    for hours in (range(5), range(5, 12)):
        scale_hourly(writer, fleet, hours)
        wait_until_merged(site, writer)
    eventually(lambda: min(map(first_in, site.objects("merged"))) > 5)
    assert "may be of another log" in site.refusal("elsewhere", "--read-only")
    assert '"one"' in poolbook("export", "--data", site.folder / "elsewhere")


def test_locked_versions_outlast_a_pruning(site):
    use_locking_bucket(site, "pruned-locked")
    assert "shorter than --bucket-lock" in site.refusal("a", *PRUNING, "--bucket-lock", "3h", status=2)
    writer = site.serve("a", *PRUNING, "--bucket-lock", "2h", "--bucket-lock-mode", "compliance")
    writer.post("/v1/events", list(story()))
    wait_until_merged(site, writer)
    versions = holding(site)
    scale_hourly(writer, Fleet(), range(10, 14))
    wait_for_pruning(site, [11, 12, 13])
    assert versions <= holding(site) and site.verify()["verdict"] == "verified"
    assert lock_on(site, site.objects("bases")[-1])[0] == "COMPLIANCE"


@pytest.mark.parametrize("versioned", [False, True])
def test_an_erasure_reaches_pruned_events_that_share_an_object_with_later_ones(site, versioned):
    if versioned:
        use_versioned_bucket(site, "pruned-versions")
    with site.serve("a") as writer:
        writer.post("/v1/events", list(story()))
        scale_hourly(writer, Fleet(), range(40, 44))
    shutil.rmtree(writer.data)
    writer = site.serve("a", *PRUNING)
    wait_for_pruning(site, [41, 42, 43])
    wait_until_merged(site, writer)
    assert holding(site)
    erase("--server", writer.url, text=SECRET)
    assert not holding(site)
    writer.add("after")
    assert site.verify()["verdict"] == "verified"


def test_proofs_bundles_and_backups_of_a_bucket_whose_next_pruning_is_logged(site):
    gateway, fleet = site.gateway(), Fleet()
    writer = site.serve("a", *PRUNING, through=gateway)
    scale_hourly(writer, fleet, range(6))
    wait_for_pruning(site, [3, 4, 5])
    gateway.answer = lambda request: DENIED if is_upload_to("starts", request) else gateway.forward(request)
    scale_hourly(writer, fleet, [9])
    eventually(lambda: "cannot prune the bucket" in writer.log())

    # The period starts between the last event that was pruned and the first that was kept.
    export = ["export", "--format", "bundle", "--signing-key", site.key_file, "--from", stamp(3 * 3600 - 1)]
    report = verify("-", "--key", site.key, stdin=site.run(*export, "--to", stamp(4 * 3600 + 1)).stdout)
    assert (report["verdict"], report["complete"]) == ("verified", True)

    reader = site.reader("b", "--bucket-history", "all")
    agreed_checkpoint(writer, reader)
    first, size = reader.status()["firstSeq"], reader.status()["lastSeq"]
    assert first == start_of(site) + 1
    for path, query in [
        ("inclusion", {"seq": first, "size": size}),
        ("consistency", {"oldSize": first, "newSize": size}),
    ]:
        assert reader.get(f"/v1/proofs/{path}", **query) == writer.get(f"/v1/proofs/{path}", **query)
    for member in (writer, reader):
        poolbook("backup", "--data", member.data, member.data.with_suffix(".copy"))
        assert verify("--data", member.data.with_suffix(".copy"), "--key", site.key)["verdict"] == "verified"


def test_a_merge_that_lands_after_its_key_was_pruned_misleads_nobody(site):
    with site.serve("a") as writer:
        writer.post("/v1/events", list(story()))
        scale_hourly(writer, Fleet(), range(40, 44))
    gateway = site.gateway()
    upload = Held(site, gateway, lambda request: is_upload_to("merged", request))
    late = site.serve("a", *MERGING, "--takeover-after", "2s", through=gateway)
    assert upload.arrived.wait(60)
    with frozen(late):
        # Each erasure merges a single segment, so the log is merged less far than the late object would say.
        writer = site.serve("b", *QUICK, "--bucket-retain", "2h")
        wait_for_pruning(site, [41, 42, 43])
        for text in ("nowhere-1", "nowhere-2", "nowhere-3"):
            erase("--server", writer.url, text=text)
        eventually(lambda: min(map(first_in, site.objects("merged"))) > 1)
        assert upload.release() == 200
        writer.stop()
    eventually(lambda: late.offer("after") == 200)
    wait_until_merged(site, late)
    assert "is missing" not in late.log() and site.verify()["verdict"] == "verified"
