"""A recorder that cannot store: what it answers meanwhile, and what it logs afterwards."""

import random
import threading

import pytest

from bucket.site import Site
from clock.lines import now
from live.fleet import NODES
from live.recorder import Recorder
from monitoring.prometheus import Scrape
from support.disk import fill, small_disk
from support.poolbook import eventually, moment, run

NEVER = "9999-01-01T00:00:00Z"


class Pool:
    """The fleet's pool, with both its Nodes Ready."""

    def __init__(self, fleet):
        fleet.join("b")
        self.fleet, self.name = fleet, f"{fleet.namespace}/workers"

    def on(self, server):
        return server.request(f"/v1/pools/{self.name}")[1]

    def wait(self, *location, timeout, status):
        return run("poolbook", "wait", *location, "--pool", self.name, "--timeout", timeout, status=status).stderr

    def check_blind(self, server):
        eventually(lambda: not self.on(server)["covered"])
        assert self.on(server)["replicas"]["ready"] == 2
        assert not any(each["covered"] for each in server.items("/v1/coverage"))
        scrape = Scrape(server)
        assert (scrape.sum("poolbook_source_covered"), scrape.sum("poolbook_stale")) == (0, 1)
        self.wait("--server", server.url, timeout="0s", status=1)

    def check_gap_is_logged(self, server, last_stored, failed_at):
        eventually(lambda: (pool := self.on(server))["covered"] and pool["replicas"]["ready"] == 1)
        for source in server.items("/v1/coverage"):
            [gap] = [
                span for span in source["spans"] if moment(span["from"]) <= failed_at < moment(span["to"] or NEVER)
            ]
            assert not gap["covered"] and gap["from"] == last_stored, source
        assert not server.get(f"/v1/pools/{self.name}", at=failed_at.isoformat())["covered"]
        history = server.items(f"/v1/pools/{self.name}/history")
        assert [item.get("foundAfter") for item in history if item["type"] == "NodeNotReady"] == [last_stored]


def test_a_full_disk(fleet, kubeconfig_flags, tmp_path):
    pool = Pool(fleet)
    with small_disk(tmp_path / "disk", "32m") as disk:
        (tmp_path / "store").symlink_to(disk)
        with Recorder(fleet, tmp_path, *kubeconfig_flags(True), "--namespace", fleet.namespace) as recorder:
            pool.wait("--server", recorder.url, timeout="1m", status=0)

            def has_failed():
                fill(disk)  # RocksDB sets room aside, so that the first writes to a full disk succeed.
                noise = {"metadata": {"annotations": {"noise": random.randbytes(100_000).hex()}}}
                fleet.workload.call("PATCH", f"{NODES}/b", noise)
                return Scrape(recorder).sum("poolbook_commit_failures_total")

            eventually(has_failed, timeout=300)
            assert not pool.on(recorder)["covered"]  # At once.
            fleet.set_ready("a", "False")
            failed_at, last_stored = now(), pool.on(recorder)["at"]
            pool.check_blind(recorder)
            assert "cannot store" in pool.wait("--data", tmp_path / "store", timeout="0s", status=1)
            (disk / "filler").unlink()
            pool.check_gap_is_logged(recorder, last_stored, failed_at)


@pytest.mark.parametrize("fault", ["refuses", "hangs"])
def test_a_bucket_that_only_the_writer_has_lost(fault, fleet, seaweed, kubeconfig_flags, tmp_path):
    pool, is_over = Pool(fleet), threading.Event()
    with Site(seaweed, tmp_path) as site:
        gateway = site.gateway()
        flags = [*kubeconfig_flags(True), "--namespace", fleet.namespace, "--lease", f"{fleet.namespace}/writer"]
        writer = site.serve("writer", *flags, "--takeover-after", "6s", through=gateway)
        reader = site.reader()
        site.callback(is_over.set)
        for server in (writer, reader):
            pool.wait("--server", server.url, timeout="1m", status=0)

        def answer(request):
            if fault == "hangs":
                is_over.wait()
            return None

        gateway.answer = answer
        fleet.set_ready("a", "False")
        failed_at, last_stored = now(), pool.on(writer)["at"]
        for server in (writer, reader):  # Before either can know, and so without `eventually`.
            pool.wait("--server", server.url, timeout="0s", status=1)
        for server in (writer, reader):
            pool.check_blind(server)
        if fault == "hangs":
            eventually(lambda: Scrape(writer).sum("poolbook_writer_busy_seconds") > 11 or writer.role() != "writer")
        blind_at = now()
        gateway.answer = gateway.forward
        is_over.set()
        eventually(lambda: (state := pool.on(reader))["covered"] and state["replicas"]["ready"] == 1)
        if fault == "refuses":
            pool.check_gap_is_logged(reader, last_stored, failed_at)
        else:  # The upload that hung is tried again, and holds the change at its true time.
            eventually(lambda: moment(pool.on(reader)["at"]) > blind_at)
            assert not reader.get(f"/v1/pools/{pool.name}", at=blind_at.isoformat())["covered"]


def test_a_reader_that_has_lost_the_bucket(fleet, seaweed, kubeconfig_flags, tmp_path):
    pool = Pool(fleet)
    with Site(seaweed, tmp_path) as site:
        site.serve("writer", *kubeconfig_flags(True), "--namespace", fleet.namespace, "--takeover-after", "6s")
        gateway = site.gateway()
        reader = site.reader(through=gateway)
        pool.wait("--server", reader.url, timeout="1m", status=0)
        gateway.answer = lambda request: None
        pool.check_blind(reader)
        gateway.answer = gateway.forward
        eventually(lambda: pool.on(reader)["covered"])
