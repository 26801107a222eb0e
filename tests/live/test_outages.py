"""Clusters that restart, vanish, hang and go back in time."""

from datetime import datetime, timezone

from live.fleet import NODES
from live.network import Gateway, Relay
from support.audit import entry
from support.poolbook import eventually


def now_exactly():
    return datetime.now(timezone.utc).isoformat()


def test_a_restart_of_the_management_cluster_is_a_gap_and_delays_no_workload_cluster(fleet, watch):
    recorder = watch("--watch-timeout=2s")
    fleet.management.stop()
    try:
        eventually(lambda: recorder.reason("management"))
        fleet.join("b")
        eventually(lambda: recorder.replicas()["joined"] == 2)
        assert not recorder.pool()["covered"]
    finally:
        fleet.management.restart()
    fleet.scale(3)
    recorder.wait_covered("management")
    eventually(lambda: recorder.replicas()["desired"] == 3)
    assert recorder.gaps("management") and not recorder.gaps(fleet.source)
    assert recorder.types("MachinePool", "workers") == ["added", "modified"]


def test_an_open_window_counts_a_gap_of_every_watch_up_to_the_present(fleet, watch):
    with Relay(fleet.management) as management, Relay(fleet.workload) as workload:
        fleet.set_kubeconfig(fleet.workload.kubeconfig(server=workload.url))
        recorder = watch(kubeconfig=fleet.management.kubeconfig(server=management.url))
        management.state = workload.state = "down"
        eventually(lambda: recorder.reason("management") and recorder.reason(fleet.source))
        began = datetime.fromisoformat(recorder.gaps("management")[-1]["from"])

        def is_counted_for_long():
            least = (datetime.now(timezone.utc) - began).total_seconds()
            assert recorder.get("/v1/findings")["unrecordedSeconds"] >= least - 0.001
            return least > 2

        eventually(is_counted_for_long)


def test_what_a_resumed_watch_delivers_is_dated_to_its_gap_and_keeps_its_writers(fleet, watch):
    watch().stop()
    writes = []
    for user, replicas in [("alice", 5), ("bob", 7), ("carol", 5), ("no-op", 5)]:
        asked_at = now_exactly()
        fleet.scale(replicas)
        write = entry(0, user, target="machinepools/workers/scale", requestObject={"spec": {"replicas": replicas}})
        write["objectRef"]["namespace"] = fleet.namespace
        writes.append(write | {"requestReceivedTimestamp": asked_at, "stageTimestamp": now_exactly()})
    recorder = watch()
    fleet.scale(9)
    eventually(lambda: recorder.replicas()["desired"] == 9)
    recorder.post("/v1/events", writes)
    [gap] = recorder.gaps("management")
    history = recorder.items(f"/v1/pools/{fleet.namespace}/workers/history")
    changes = [item for item in history if item["type"] == "ReplicasChanged"]
    assert [item.get("foundAfter") for item in changes] == [gap["from"]] * 3 + [None]
    assert [item["actor"]["name"] for item in changes[:3]] == ["alice", "bob", "carol"]


def test_an_expired_watch_lists_again_and_finds_what_was_deleted_or_made_again(fleet, watch):
    for name in ("b", "c"):
        fleet.join(name)
    recorder = watch()
    recorder.stop()
    for name in ("b", "c"):
        fleet.workload.call("DELETE", f"{NODES}/{name}")
    fleet.join("b")
    fleet.workload.restart()  # Its watch cache starts empty.

    recorder = watch()
    assert "the watch expired" in recorder.log()
    assert recorder.types("Node", "a") == ["added"]
    assert recorder.types("Node", "b") == ["added", "deleted", "added"]
    assert recorder.types("Node", "c") == ["added", "deleted"]
    [gap] = recorder.gaps(fleet.source)
    assert recorder.versions("Node", "c")[-1]["foundAfter"] == gap["from"]


def test_a_restore_of_etcd_is_noticed(fleet, watch):
    fleet.workload.back_up()
    fleet.join("b")
    for number in range(200):  # More than the API server writes as it starts.
        fleet.touch("a", number)
    recorder = watch()
    recorder.stop()
    fleet.workload.restart(from_backup=True)

    recorder = watch()
    assert "resourceVersion went back" in recorder.log()
    assert recorder.types("Node", "b") == ["added", "deleted"]
    assert recorder.versions("Node", "a")[-1]["data"] == fleet.workload.call("GET", f"{NODES}/a")


def test_a_workload_cluster_that_goes_away_and_returns_loses_no_node(fleet, watch):
    fleet.join("b")
    with Relay(fleet.workload) as relay:
        fleet.set_kubeconfig(fleet.workload.kubeconfig(server=relay.url))
        recorder = watch()
        relay.state = "down"
        eventually(lambda: recorder.reason(fleet.source))
        written = [fleet.touch("a", number) for number in range(3)]
        fleet.scale(3)
        eventually(lambda: recorder.replicas()["desired"] == 3)
        assert (recorder.pool()["covered"], recorder.pool()["missingProviderIDs"]) == (False, [])

        relay.state = "up"
        recorder.wait_covered(fleet.source)
        assert [each["data"]["metadata"]["resourceVersion"] for each in recorder.versions("Node", "a")][1:] == written
        assert (recorder.pool()["covered"], recorder.pool()["missingProviderIDs"]) == (True, [])
        assert len(recorder.gaps(fleet.source)) == 1 and not recorder.gaps("management")


def test_a_hung_cluster_is_a_gap_from_when_it_was_last_heard(fleet, watch):
    with Relay(fleet.workload) as relay:
        fleet.set_kubeconfig(fleet.workload.kubeconfig(server=relay.url))
        recorder = watch("--watch-timeout=3s")
        fleet.touch("a", 1)
        eventually(lambda: len(recorder.versions("Node", "a")) == 2)
        relay.state = "hung"
        assert "no answer" in eventually(lambda: recorder.reason(fleet.source))
        noticed = recorder.coverage_records(fleet.source)[-1]
        assert noticed["data"]["since"] < noticed["time"]
        relay.state = "up"
        recorder.wait_covered(fleet.source)


def test_a_throttling_gateway_with_a_path_prefix(fleet, watch):
    with Gateway(fleet.workload) as gateway:
        fleet.set_kubeconfig(fleet.workload.kubeconfig(server=gateway.url))
        recorder = watch()
        fleet.join("b")
        eventually(lambda: recorder.replicas()["joined"] == 2)
        assert "answered 429" in recorder.log()
