"""Kubernetes audit entries coming in: their formats, what is kept of them, and the webhook."""

import base64
import gzip
import json

import pytest

from support.audit import entry, event_list, terminate
from support.objects import WORKLOAD, Fleet, export_line, stamp
from support.poolbook import Server, import_files, run

HOOK = "/v1/hooks/kubernetes-audit"
SCALE = entry(9.9, "alice", target="machinepools/workers/scale")
SECRET = {"kind": "Secret", "data": {"value": "aHVudGVyMg=="}}


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "store") as running:
        yield running


def counts(receipt):
    return receipt["accepted"], receipt["duplicates"], receipt["ignored"]


def kept(server, **query):
    return server.items("/v1/events", type="kubernetes.audit", **query)


def scale_pool(server):
    fleet = Fleet()
    lines = [fleet.write("pool", "workers", replicas=3)]
    fleet.seconds = 10
    server.post("/v1/events", [*lines, fleet.write("pool", "workers", replicas=5)])


def scaled_by(server):
    return server.items("/v1/pools/team/workers/history")[-1]["actor"]["name"]


def log_events(*messages):
    return [{"id": "1", "timestamp": 1767225609950, "message": message} for message in messages]


def subscription(*messages):
    return gzip.compress(json.dumps({"messageType": "DATA_MESSAGE", "logEvents": log_events(*messages)}).encode())


def aks_record(category, text):
    return {"category": category, "time": stamp(9.95), "operationName": "Read", "properties": {"log": text}}


GKE = {
    "insertId": "1",
    "timestamp": stamp(9.9),
    "logName": "projects/p/logs/cloudaudit.googleapis.com%2Factivity",
    "protoPayload": {
        "serviceName": "k8s.io",
        "methodName": "io.x-k8s.cluster.v1beta2.machinepools.scale.patch",
        "resourceName": "cluster.x-k8s.io/v1beta2/namespaces/team/machinepools/workers/scale",
        "authenticationInfo": {"principalEmail": "alice"},
        "request": {"@type": "k8s.io/Patch", "spec": {"replicas": 5}},
    },
}
AKS_ROW = {
    "AuditId": "1",
    "Stage": "ResponseComplete",
    "Verb": "patch",
    "User": json.dumps(SCALE["user"]),
    "ObjectRef": SCALE["objectRef"],
    "ResponseStatus": json.dumps(SCALE["responseStatus"]),
    "RequestObject": "skipped-too-big-size-object",
    "RequestReceivedTime": stamp(9.9),
    "StageReceivedTime": stamp(9.91),
}
PUBSUB = {"message": {"data": base64.b64encode(json.dumps(GKE).encode()).decode()}, "subscription": "s"}
# name: (the body, how many of its entries are of no concern)
FORMATS = {
    "log": ([{**SCALE, "stage": "RequestReceived"}, SCALE], 1),
    "event-list": (event_list(SCALE), 0),
    "eks-subscription": (subscription("I0101 a line of the scheduler", json.dumps(SCALE)), 1),
    "eks-lambda": ({"awslogs": {"data": base64.b64encode(subscription(json.dumps(SCALE))).decode()}}, 0),
    "eks-filter": ({"events": log_events(json.dumps(SCALE)), "searchedLogStreams": []}, 0),
    "gke": (GKE, 0),
    "gke-pubsub": (PUBSUB, 0),
    "aks": ({"records": [aks_record("kube-scheduler", "text"), aks_record("kube-audit", json.dumps(SCALE))]}, 1),
    "aks-table": (AKS_ROW, 0),
}


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_names_the_user_of_a_scale(server, name):
    body, ignored = FORMATS[name]
    scale_pool(server)
    assert counts(server.post("/v1/events", body)) == (1, 0, ignored)
    assert counts(server.post("/v1/events", body)) == (0, 1, ignored)
    [event] = kept(server, pool="team/workers")
    assert (event["user"], event["namespace"], event["occurredAt"]) == ("alice", "team", stamp(9.9))
    assert scaled_by(server) == "alice"


def test_a_refused_gke_write_is_kept_and_not_credited(server):
    scale_pool(server)
    refused = {**GKE, "protoPayload": {**GKE["protoPayload"], "status": {"code": 7}}}
    assert counts(server.post("/v1/events", refused)) == (1, 0, 0)
    assert scaled_by(server) is None


def test_an_entry_is_one_by_whichever_route_and_a_reused_id_is_another(server):
    assert counts(server.post(HOOK, event_list(SCALE), timeout="30s")) == (1, 0, 0)
    assert counts(server.post("/v1/events", SCALE)) == (0, 1, 0)
    assert counts(server.post(HOOK, event_list({**SCALE, "requestObject": {"spec": {}}}))) == (1, 0, 0)


def test_only_writes_to_what_is_watched_are_kept(server):
    node = entry(1, "bob", "delete", "nodes/a")
    batch = event_list(
        SCALE, entry(1, "eve", code=403), node, entry(1, "bob", "get"), entry(1, "bob", "create", "nodes/a/proxy")
    )
    assert counts(server.post(HOOK, batch)) == (2, 0, 3)
    assert counts(server.post(f"{HOOK}/{WORKLOAD}", batch)) == (1, 0, 4)
    assert counts(server.post("/v1/events", batch, cluster=WORKLOAD)) == (0, 1, 4)
    assert [(e["source"], e["user"]) for e in kept(server)] == [
        ("management", "alice"),
        ("management", "eve"),
        (WORKLOAD, "bob"),
    ]
    assert [e["user"] for e in kept(server, cluster=WORKLOAD)] == ["bob"]


def test_no_secret_is_stored_by_any_route(server):
    token = {"kind": "TokenRequest", "status": {"token": "aHVudGVyMg=="}}
    bootstrap = entry(1, "bob", "create", "kubeadmconfigs/a", requestObject={"spec": SECRET["data"]})
    bootstrap["objectRef"]["apiGroup"] = "bootstrap.cluster.x-k8s.io"
    entries = [
        entry(1, "bob", "create", "secrets/a", requestObject=SECRET, responseObject=SECRET),
        entry(1, "bob", "patch", "secrets/a", requestObject={"data": SECRET["data"]}, unreadable="so it says"),
        entry(1, "bob", "create", "serviceaccounts/a/token", responseObject=token),
        entry(1, "bob", "create", code=400, requestObject=SECRET),
        bootstrap,
    ]
    for each in entries:
        assert counts(server.post(HOOK, event_list(each))) == (0, 0, 1)
        assert counts(server.post("/v1/events", export_line(stamp(1), "kubernetes.audit", "management", each)))[0] == 0
        cut = json.dumps(each, separators=(",", ":")).partition("Mg==")[0]
        server.post("/v1/events", subscription(cut))
        server.post(HOOK, cut.encode())
    assert b"aHVudGVy" not in server.get("/v1/export")


def test_an_entry_that_cloudwatch_cut_short_still_names_its_user(server):
    scale_pool(server)
    whole = entry(9.9, "alice", requestObject={"spec": {"replicas": 5}}, responseObject={"padding": "x" * 1000})
    assert counts(server.post("/v1/events", subscription(json.dumps(whole, separators=(",", ":"))[:-500])))[0] == 1
    assert kept(server)[0]["data"]["annotations"] == {"audit.k8s.io/truncated": "true"}
    assert scaled_by(server) == "alice"


def test_cloudtrail_is_read_out_of_cloudwatch_logs(server):
    body = subscription(json.dumps(terminate(1, "carol", "a")))
    assert counts(server.post(HOOK, body)) == (0, 0, 1)
    server.post("/v1/events", body)
    assert [event["user"] for event in server.items("/v1/events", type="cloud.event")] == ["carol"]


def test_the_hook_notes_what_it_cannot_read_and_keeps_the_rest_of_the_batch(server):
    undated = {**SCALE, "requestReceivedTimestamp": "soon"}
    assert counts(server.post(HOOK, event_list(undated, SCALE))) == (2, 0, 0)
    assert counts(server.post(HOOK, b"{not json")) == (1, 0, 0)
    assert counts(server.post(HOOK, Fleet().write("pool", "workers"))) == (1, 0, 0)
    reasons = [event["data"].get("unreadable") for event in kept(server)]
    assert reasons[:2] == ["the audit entry has no RFC 3339 time", None]
    assert "not valid JSON" in reasons[2] and reasons[3] == "not an audit entry"
    assert server.items("/v1/pools") == []


def test_import_refuses_a_malformed_entry_by_its_place(tmp_path):
    body = json.dumps(event_list(SCALE, {**SCALE, "verb": None}))
    refusal = run("poolbook", "import", "--data", tmp_path / "store", "-", stdin=body, status=1)
    assert "line 1: item 2: the audit entry has no verb" in refusal.stderr


def test_import_to_a_server_keeps_the_cluster(server):
    body = json.dumps(entry(1, "bob", "delete", "nodes/a"))
    run("poolbook", "import", "--server", server.url, "--cluster", WORKLOAD, "-", stdin=body)
    assert [(e["source"], e["user"], e["occurredAt"]) for e in kept(server)] == [(WORKLOAD, "bob", stamp(1))]


def test_evidence_does_not_move_the_clock_even_from_an_export(tmp_path):
    later = entry(5000, "bob")
    lines = [later, export_line(stamp(6000), "kubernetes.audit", "management", entry(6000, "eve"))]
    (tmp_path / "audit.jsonl").write_text("\n".join(map(json.dumps, lines)))
    (tmp_path / "watch.jsonl").write_text(json.dumps(Fleet().write("pool", "workers")))
    assert counts(import_files(tmp_path / "store", tmp_path / "audit.jsonl")) == (2, 0, 0)
    assert import_files(tmp_path / "store", tmp_path / "watch.jsonl")["late"] == 0
