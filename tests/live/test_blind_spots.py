"""Objects that poolbook can no longer see or read, in a cluster that it can otherwise watch."""

from live.fleet import GROUP, make_token
from support.poolbook import eventually

READ = ["list", "watch"]


def test_a_kind_that_was_recorded_and_is_now_forbidden_is_a_gap(fleet, watch):
    kinds = ["clusters", "machinepools", "machines", "machinehealthchecks"]
    least = [
        {"apiGroups": [GROUP], "resources": kinds, "verbs": READ},
        {"apiGroups": [""], "resources": ["secrets"], "verbs": ["get"]},
    ]
    token = make_token(fleet.management, fleet.namespace, least)
    kubeconfig = fleet.management.kubeconfig({"token": token})

    def allow_events(verbs):
        role = f"/apis/rbac.authorization.k8s.io/v1/namespaces/{fleet.namespace}/roles/{fleet.namespace}"
        rules = [*least, {"apiGroups": [""], "resources": ["events"], "verbs": verbs}]
        fleet.management.call("PATCH", role, {"rules": rules})

    about = {"apiVersion": f"{GROUP}/v1beta2", "kind": "MachinePool", "namespace": fleet.namespace, "name": "workers"}
    fleet.create("Event", "scaled", "v1", involvedObject=about)
    recorder = watch("--watch-timeout=1s", kubeconfig=kubeconfig)
    assert recorder.pool()["covered"] and not recorder.versions("Event")
    allow_events(READ)
    eventually(lambda: recorder.versions("Event") and recorder.pool()["covered"])

    allow_events(["get"])
    eventually(lambda: "events is forbidden" in recorder.reason("management"))
    assert not recorder.pool()["covered"]
    recorder.stop()

    recorder = watch("--watch-timeout=1s", kubeconfig=kubeconfig, wait_for=[fleet.source])
    eventually(lambda: "events is forbidden" in recorder.reason("management").partition("catching up")[2])
    assert not recorder.pool()["covered"]
    allow_events(READ)
    recorder.wait_covered("management")


def test_kubectl_is_warned_of_a_namespace_that_is_no_longer_watched(fleet, watch):
    def warning(recorder, path, at="now"):
        with recorder.open(f"/kube/{at}/apis/{GROUP}/v1beta2/{path}") as reply:
            assert reply.status == 200
            return reply.headers.get("Warning", "")

    own = f"namespaces/{fleet.namespace}/machinepools"
    recorder = watch()
    watched_at = recorder.pool()["at"]
    recorder.stop()

    recorder = watch("--namespace=default", all_namespaces=True, wait_for=["management"])
    assert not recorder.pool()["covered"]
    assert recorder.reason(fleet.source).endswith("its namespace is no longer watched")
    for path in (own, f"{own}/workers", "machinepools"):
        assert f"as last seen: {fleet.namespace}" in warning(recorder, path)
    assert "last seen" not in warning(recorder, "namespaces/default/machinepools")
    assert warning(recorder, own, watched_at) == ""
    recorder.stop()

    assert "last seen" not in warning(watch(), own)


def nested(depth):
    return {"in": nested(depth - 1)} if depth else "end"


def test_an_unreadable_object_is_a_gap_of_its_own_cluster_alone(fleet, watch):
    def change(**spec):
        fleet.management.call("PATCH", fleet.path("MachinePool", "workers"), {"spec": spec})

    other = f"{fleet.namespace}/other"
    fleet.add_cluster("other", fleet.workload.kubeconfig())
    recorder = watch(wait_for=["management", fleet.source, other])
    change(replicas=5, extra=nested(150))
    eventually(lambda: "no rule can read MachinePool workers" in recorder.reason(fleet.source))
    assert not recorder.pool()["covered"] and recorder.replicas()["desired"] == 2
    assert "nested more than 128" in recorder.versions("MachinePool")[-1]["data"]["poolbookNotRecorded"]
    assert recorder.get(f"/v1/clusters/{other}")["covered"]
    assert recorder.gaps("management") == recorder.gaps(other) == []
    recorder.stop()

    # The resumed watch does not deliver the pool again.
    recorder = watch(wait_for=["management", other])
    eventually(lambda: "no rule can read" in recorder.coverage_records(fleet.source)[-1]["data"]["reason"])
    assert not recorder.pool()["covered"]
    change(extra=None)
    eventually(lambda: recorder.pool()["covered"])
    assert recorder.replicas()["desired"] == 5

    change(providerIDList="none")
    eventually(lambda: "providerIDList is not a list" in recorder.reason(fleet.source))
    change(extra=nested(150))
    fleet.delete("MachinePool", "workers")
    recorder.wait_covered(fleet.source)
    assert recorder.items("/v1/pools", kind="MachinePool") == []
