"""An API server whose watch cache of Nodes stalls. Its watches stay open and silent, and it lists from etcd."""

from datetime import datetime, timezone

import pytest

from live.fleet import NODES
from live.network import EtcdRelay
from support.poolbook import eventually, moment


@pytest.fixture(scope="module")
def relayed(start_api_server):
    with EtcdRelay() as relay:
        server = start_api_server("stalling", [f"--etcd-servers-overrides=/nodes#http://127.0.0.1:{relay.port}"])
        relay.etcd_port = server.etcd_port
        server.wait_ready()
        yield server, relay
        server.stop()


@pytest.fixture
def relay(relayed, fleet):
    fleet.workload, relay = relayed
    fleet.workload.call("DELETE", NODES)
    fleet.set_kubeconfig(fleet.workload.kubeconfig())
    fleet.join("a")
    yield relay
    relay.stalled = False


def test_a_stall_is_a_gap_from_before_the_first_change_and_loses_no_version(fleet, relay, watch):
    recorder = watch("--watch-timeout=1s")
    relay.stalled = True
    fleet.set_ready("a", "False")
    changed_by = datetime.now(timezone.utc)
    fleet.join("b")
    fleet.workload.call("DELETE", f"{NODES}/b")
    eventually(lambda: "watch cache may have stalled" in recorder.reason(fleet.source))
    assert recorder.replicas()["ready"] == 1 and not recorder.pool()["covered"]

    relay.stalled = False
    recorder.wait_covered(fleet.source)
    [gap] = recorder.gaps(fleet.source)
    assert moment(gap["from"]) < changed_by
    assert recorder.replicas()["ready"] == 0 and recorder.types("Node", "b") == ["added", "deleted"]
    assert recorder.versions("Node", "a")[-1]["foundAfter"] == gap["from"]


def test_a_stall_that_hides_only_a_deletion_is_a_gap_too(fleet, relay, watch):
    recorder = watch("--watch-timeout=1s")
    fleet.join("b")
    eventually(lambda: recorder.replicas()["joined"] == 2)
    relay.stalled = True
    fleet.workload.call("DELETE", f"{NODES}/a")
    eventually(lambda: "watch cache may have stalled" in recorder.reason(fleet.source))
    relay.stalled = False
    recorder.wait_covered(fleet.source)
    assert recorder.types("Node", "a") == ["added", "deleted"]
