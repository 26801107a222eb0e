"""No way of wrapping a Secret gets it into the log, and a sender's own data is kept as it came."""

import base64
import gzip
import json

import pytest
import yaml

from cloud.events import spot_warning
from cloud.test_hooks import BINARY, CLOUDEVENT, deliver, pushed, stored
from support.poolbook import Server

SECRET = {"apiVersion": "v1", "data": {"key": "aHVudGVyMg=="}, "kind": "Secret", "metadata": {"name": "s"}}
TEXT = json.dumps(SECRET)


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "store") as running:
        yield running


def encoded(text):
    return base64.b64encode(text if isinstance(text, bytes) else text.encode()).decode()


def test_a_cloudevent_is_kept_without_data_that_shows_a_secret(server):
    kindless = {"metadata": {"name": "s"}, "data": SECRET["data"], "type": "Opaque"}
    forms = [
        {"data": [SECRET, 7]},
        {"data": [[{"was": SECRET}]]},
        {"data": {"old": {"object": SECRET}}},
        {"data": {"old": kindless}},
        {"data": {"quoted": json.dumps({"twice": TEXT})}},
        {"data": {"packed": encoded(TEXT)}},
        {"data": {"credentials": {"sessionToken": "aHVudGVyMg"}}},
        {"data": yaml.safe_dump(SECRET)},
        {"data": TEXT[:-30]},
        {"data": {"subscription": "s", "message": {"data": encoded(TEXT)[:-3]}}},
        {"data_base64": encoded(yaml.safe_dump(SECRET))},
        {"data_base64": encoded(TEXT)[:-3]},
        {"data_base64": encoded(TEXT.encode("utf-16"))},
        {"data_base64": encoded(gzip.compress(TEXT.encode()))},
    ]
    for form in forms:
        assert deliver(server, "cloudevents", CLOUDEVENT | form)["accepted"] == 1, form
        assert server.post("/v1/events", CLOUDEVENT | form)["duplicates"] == 1, form
        event = stored(server)[-1]["data"]
        assert event == CLOUDEVENT | {"data": {"withheld": True, "sha256": event["data"].get("sha256")}}, form
    as_yaml = BINARY | {"Content-Type": "application/yaml"}
    assert deliver(server, "cloudevents", yaml.safe_dump(SECRET).encode(), as_yaml)["duplicates"] == 1
    assert deliver(server, "cloudevents", CLOUDEVENT | {"data": [SECRET]})["ignored"] == 1


def test_an_unreadable_message_that_could_be_part_of_a_secret_is_withheld(server):
    packed = encoded(TEXT)
    broken = [
        packed[:-1],
        packed[:-2],
        packed[:-3],
        packed[1:],
        packed[:63],
        base64.encodebytes(TEXT.encode()).decode(),
    ]
    messages = [
        *({"subscription": "s", "message": {"data": data}} for data in broken),
        json.dumps(pushed(TEXT.encode())).encode()[:-9],
        pushed(gzip.compress(TEXT.encode())),
        gzip.compress(TEXT.encode())[:-4],
        TEXT.partition('"kind"')[0].encode(),
        CLOUDEVENT | {"id": None, "data_base64": packed},
    ]
    for message in messages:
        assert deliver(server, "gcp", message)["accepted"] == 1, message
        assert stored(server)[-1]["data"].keys() & {"withheld", "message", "messageBase64"} == {"withheld"}, message


def test_a_senders_own_data_is_kept_whatever_it_resembles(server):
    forms = [
        {"kind": "drain"},
        {"apiVersion": "example.com/v1", "kind": "Ticket"},
        {"items": 3},
        {"items": [{"a": 1}]},
        {"value": [1, 2]},
        {"value": [{"a": 1}] * 500},
        {"Records": ["a"]},
        {"object": "node", "type": "ERROR"},
        {"time": "noon", "type": "drain"},
        {"data": 1, "v": 2},
        {"events": [{"message": "drained"}]},
        {"logName": "drains"},
        {"auditID": 1},
        {"specversion": "2"},
        {"subscription": "s", "message": {"data": 1}},
        {"note": "rotated the secret", "secretName": "prod-kubeconfig"},
        [1, {"a": 1}],
        [],
        "{not JSON",
    ]
    events = [CLOUDEVENT | {"data": data} for data in forms] + [CLOUDEVENT | {"id": "2", "items": "a", "awslogs": "b"}]
    for event in events:
        reply = deliver(server, "cloudevents", event)
        assert (reply["accepted"], reply["ignored"], reply.get("unreadable")) == (1, 0, None), event
    assert [line["data"] for line in stored(server)] == events
    assert server.post("/v1/events", events)["duplicates"] == len(events)


def test_an_array_of_events_is_unwrapped(server):
    first, second, third, fourth = (spot_warning(f"i-{number}") for number in range(4))
    assert deliver(server, "cloudevents", CLOUDEVENT | {"data": [first, second]})["accepted"] == 2
    assert deliver(server, "gcp", pushed(json.dumps([second, third]).encode()))["accepted"] == 1
    mixed = CLOUDEVENT | {"data": [{"ticket": 1}, fourth]}
    assert deliver(server, "cloudevents", mixed)["accepted"] == 2
    assert [line["data"] for line in stored(server)] == [first, second, third, fourth, mixed]
    other_service = first | {"source": "aws.s3"}
    assert deliver(server, "cloudevents", CLOUDEVENT | {"data": [other_service]})["ignored"] == 1
