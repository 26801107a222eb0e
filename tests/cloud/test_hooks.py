"""The clouds' webhooks, and their formats through import, against the real programs."""

import base64
import gzip
import json

import pytest

from cloud.events import spot_warning
from support.poolbook import Server, import_files, run

HOOKS = ["aws", "gcp", "azure", "cloudevents"]
PREEMPTION = {
    "insertId": "x1",
    "timestamp": "2026-01-31T03:12:00Z",
    "protoPayload": {
        "methodName": "compute.instances.preempted",
        "resourceName": "projects/shop/zones/europe-west1-b/instances/web-x7",
        "authenticationInfo": {"principalEmail": "system@google.com"},
    },
}
CLOUDEVENT = {"specversion": "1.0", "id": "a b%", "source": "/drain", "type": "com.example.drained"}
BINARY = {"ce-specversion": "1.0", "ce-id": '"a%20b%25"', "CE-Source": "/drain", "ce-type": "com.example.drained"}


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "store") as running:
        yield running


def deliver(server, hook, message, headers=None):
    body = message if isinstance(message, bytes) else json.dumps(message).encode()
    return server.get(f"/v1/hooks/{hook}", body=body, headers=headers)


def stored(server):
    return server.items("/v1/events", type="cloud.event")


def pushed(data):
    return {"subscription": "s", "message": {"messageId": "7", "data": base64.b64encode(data).decode()}}


def test_sns_delivers_as_plain_text_and_a_repeat_is_a_duplicate(server):
    event = spot_warning("i-0abc")
    notification = {"Type": "Notification", "MessageId": "m", "TopicArn": "t", "Message": json.dumps(event)}
    assert deliver(server, "aws", notification, {"Content-Type": "text/plain"})["accepted"] == 1
    assert deliver(server, "aws", event)["duplicates"] == 1
    [line] = stored(server)
    assert (line["data"], line["provider"], line["instances"]) == (event, "aws", ["i-0abc"])
    assert line["occurredAt"] == "2026-01-31T03:12:00.000000Z"
    assert line["time"].startswith("1970"), "evidence does not move the clock"


def test_a_subscription_is_left_for_the_operator_to_confirm(tmp_path, capfd, mock):
    url = f"{mock.url}/?Action=ConfirmSubscription"
    with Server(tmp_path) as server:
        deliver(server, "aws", {"Type": "SubscriptionConfirmation", "TopicArn": "t", "SubscribeURL": url})
        assert stored(server)[0]["data"]["SubscribeURL"] == url
    assert url in capfd.readouterr().err
    assert mock.requests == []


def test_pubsub_and_eventarc_deliver_one_event(server):
    assert deliver(server, "gcp", pushed(json.dumps(PREEMPTION).encode()))["accepted"] == 1
    assert deliver(server, "gcp", PREEMPTION)["duplicates"] == 1
    assert deliver(server, "gcp", PREEMPTION, {**BINARY, "Content-Type": "application/json"})["duplicates"] == 1
    [line] = stored(server)
    assert (line["instances"], line["user"]) == (["shop/europe-west1-b/web-x7"], "system@google.com")


def test_event_grid_gets_its_code_back(server, mock):
    data = {"validationCode": 'a"b', "validationUrl": mock.url}
    handshake = [{"eventType": "Microsoft.EventGrid.SubscriptionValidationEvent", "data": data}]
    reply = deliver(server, "azure", handshake, {"aeg-event-type": "SubscriptionValidation"})
    assert reply == {"validationResponse": 'a"b'}
    assert stored(server) == mock.requests == []


@pytest.mark.parametrize("hook", ["azure", "cloudevents"])
def test_a_sender_of_cloudevents_is_allowed(server, hook):
    path, headers = f"/v1/hooks/{hook}", {"WebHook-Request-Origin": "sender.example"}
    assert server.request(path, headers=headers, method="OPTIONS")[0] == 200
    with server.open(path, headers=headers, method="OPTIONS") as reply:
        assert reply.headers["WebHook-Allowed-Origin"] == "sender.example"
        assert reply.headers["WebHook-Allowed-Rate"] == "*"


@pytest.mark.parametrize(
    "content_type, body, data",
    [
        ("application/json", b'{"n": 1}', {"data": {"n": 1}}),
        ("application/json", b'{"items": []}', {"data": {"items": []}}),
        ("text/plain", b"drained", {"data": "drained"}),
        ("application/octet-stream", b"\xff\x00", {"data_base64": "/wA="}),
    ],
)
def test_the_three_modes_of_cloudevents_give_one_event(server, content_type, body, data):
    event = {**CLOUDEVENT, "datacontenttype": content_type, **data}
    assert deliver(server, "cloudevents", body, {**BINARY, "Content-Type": content_type})["accepted"] == 1
    assert deliver(server, "cloudevents", event, {"Content-Type": "Application/CloudEvents+json"})["duplicates"] == 1
    assert deliver(server, "cloudevents", [event], {"Content-Type": "application/cloudevents-batch+json"})["duplicates"]
    assert deliver(server, "cloudevents", [])["accepted"] == 0
    assert [(line["data"], line["provider"]) for line in stored(server)] == [(event, "cloudevents")]


def test_a_cloudevent_can_name_an_instance(server):
    deliver(server, "cloudevents", {**CLOUDEVENT, "subject": "aws:///eu-west-1a/i-0abc", "kind": "an extension"})
    assert stored(server)[0]["instances"] == ["i-0abc"]


@pytest.mark.parametrize("hook", HOOKS)
def test_a_hopeless_message_is_kept_with_the_reason_and_acknowledged(server, hook):
    deep = b'{"a":' * 300 + b"1" + b"}" * 300
    bodies = [b"", b"hello", b'{"a": 1}', b'{"id": ', b"\xff\xfe", b"\x1f\x8b broken", deep]
    for body in bodies:
        reply = deliver(server, hook, body)
        assert reply["accepted"] == 1 and len(reply["unreadable"]) == 1, body
        assert deliver(server, hook, body)["duplicates"] == 1
    kept = [line["data"] for line in stored(server)]
    assert [
        base64.b64decode(k["messageBase64"]) if "messageBase64" in k else k["message"].encode() for k in kept
    ] == bodies
    assert "not a format" in kept[2]["unreadable"] and "nested" in kept[-1]["unreadable"]


def test_a_broken_event_takes_no_other_with_it(server):
    batch = [{**CLOUDEVENT, "id": "1"}, {**CLOUDEVENT, "id": None}, {**CLOUDEVENT, "id": "3"}]
    reply = deliver(server, "cloudevents", batch)
    assert reply["accepted"] == 3 and "has no 'id'" in reply["unreadable"][0]
    reply = deliver(server, "aws", {"Records": [7, spot_warning("i-1")]})
    assert reply["accepted"] == 2 and stored(server)[-1]["instances"] == ["i-1"]


def test_a_hook_takes_no_state_and_keeps_no_secret(server):
    machine = {"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Machine", "metadata": {"name": "m"}}
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "data": {"key": "aHVudGVyMg=="}}
    assert deliver(server, "aws", {"time": "2026-01-01T00:00:00Z", "type": "ADDED", "object": machine})["ignored"] == 1
    assert deliver(server, "cloudevents", {**CLOUDEVENT, "data": secret})["ignored"] == 1
    assert deliver(server, "gcp", pushed(json.dumps(secret).encode()[:-1]))["accepted"] == 1
    [line] = stored(server)
    assert line["data"]["withheld"] and "aHVudGVyMg" not in json.dumps(server.items("/v1/events"))


def test_limits(server):
    status, problem = server.request("/v1/hooks/azure", gzip.compress(b" " * (65 << 20), 1))
    assert status == 413 and "64 MiB" in problem["detail"]
    large = spot_warning("i-1") | {"padding": "x" * (8 << 20)}
    assert "8 MiB" in deliver(server, "aws", large)["unreadable"][0]
    assert len(stored(server)[0]["data"]["message"]) == 1 << 20


def test_import_gives_the_same_events_directly_through_a_server_and_from_an_export(tmp_path, server):
    undated = {"protoPayload": PREEMPTION["protoPayload"]}
    (tmp_path / "events.json").write_text(json.dumps([spot_warning("i-1"), pushed(b"\x01"), undated], indent=1))
    arguments = ["--at", "2026-02-01T00:00:00Z", tmp_path / "events.json"]
    assert import_files(tmp_path / "direct", *arguments)["accepted"] == 3
    run("poolbook", "import", "--server", server.url, *arguments)
    exported = run("poolbook", "export", "--data", tmp_path / "direct", "--format", "jsonl").stdout
    direct = [line for line in map(json.loads, exported.splitlines()) if line["type"] == "cloud.event"]
    assert [{**line, "recordedAt": 0} for line in stored(server)] == [{**line, "recordedAt": 0} for line in direct]
    assert server.post("/v1/events", direct)["duplicates"] == 3


def test_audit_entries_are_read_inside_a_clouds_wrapper(server):
    entry = {
        "apiVersion": "audit.k8s.io/v1",
        "kind": "Event",
        "auditID": "1",
        "stage": "ResponseComplete",
        "verb": "delete",
        "user": {"username": "oncall"},
        "objectRef": {"resource": "nodes", "name": "web-1", "apiVersion": "v1"},
        "responseStatus": {"code": 200},
        "requestReceivedTimestamp": "2026-01-31T03:12:00Z",
        "stageTimestamp": "2026-01-31T03:12:00Z",
    }
    server.post("/v1/hooks/gcp", pushed(json.dumps(entry).encode()), cluster="team-a/prod")
    [line] = server.items("/v1/events", type="kubernetes.audit")
    assert (line["source"], line["user"]) == ("team-a/prod", "oncall")
