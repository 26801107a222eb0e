"""What one request, and all requests together, may take of the server's memory."""

import contextlib
import gzip
import json
import socket
import urllib.parse

import pytest

from support.audit import entry, event_list, terminate
from support.poolbook import Server, eventually

MIB = 1 << 20
AUDIT = "/v1/hooks/kubernetes-audit"
ROUTES = ["/v1/events", "/v1/hooks/aws", AUDIT]


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "store") as running:
        yield running


def test_too_many_items_or_values_are_refused_and_nothing_is_stored(server):
    empty = b",".join([b"{}"] * 300_000)
    for route, body, cause in [
        ("/v1/hooks/aws", b"[%s]" % empty, "200000 events"),
        ("/v1/events", b'{"AutoScalingGroups": [%s]}' % empty, "200000 events"),
        *((route, b'{"a": "%s"}' % (b"," * 8_000_001), "8000000 comma") for route in ROUTES),
    ]:
        status, problem = server.request(route, gzip.compress(body, 1))
        assert status == 413 and cause in problem["detail"], route
    assert server.items("/v1/events", type="cloud.*,kubernetes.*") == []


@pytest.mark.parametrize("wrap", [list, lambda items: {"Records": items}], ids=["array", "records"])
def test_past_a_hundred_unreadable_parts_one_record_stands_for_the_rest(server, wrap):
    good = terminate(1, "carol", "a")
    message = json.dumps(wrap([{"n": number} for number in range(250)] + [good]))
    reply = server.post("/v1/hooks/aws", message.encode())
    assert (reply["accepted"], reply["unreadable"][100:]) == (102, ["150 more of its parts cannot be read"])
    *_, last_event, rest = server.items("/v1/events", type="cloud.event")
    assert (last_event["data"], rest["data"]["message"]) == (good, message)


def test_the_audit_hook_notes_a_hundred_unreadable_entries(server):
    batch = event_list(*({"n": number} for number in range(250)), entry(1, "alice"))
    assert server.post(AUDIT, batch)["accepted"] == 102
    *_, last_entry, rest = server.items("/v1/events", type="kubernetes.audit")
    assert (last_entry["user"], rest["data"]["unreadable"]) == ("alice", "150 more of its parts cannot be read")


def test_a_body_counts_as_it_is_unpacked_and_is_refused_with_429_while_memory_is_short(server):
    address = urllib.parse.urlsplit(server.url)
    head = f"POST /v1/events HTTP/1.1\r\nHost: {address.netloc}\r\nContent-Length: {64 * MIB}\r\n\r\n".encode()
    with contextlib.ExitStack() as unfinished:
        for _ in range(8):  # They leave 8 MiB of the 512.
            sender = unfinished.enter_context(socket.create_connection((address.hostname, address.port)))
            sender.sendall(head + b" " * (63 * MIB))
        assert server.post(AUDIT, entry(1, "alice"))["accepted"] == 1
        packed = gzip.compress(b'{"auditID": "%s"}' % (b"a" * (60 * MIB)), 1)
        assert len(packed) < MIB
        for route in ROUTES:
            with server.open(route, packed) as reply:
                assert (reply.status, reply.headers["Retry-After"]) == (429, "5"), route
        assert server.request("/v1/events", b'{"type": "BOOKMARK", "object": {}}\n' * 30_000)[0] == 429
        assert server.request("/v1/hooks/aws", b'{"a": [%s1]}' % (b"1," * MIB))[0] == 429
    eventually(lambda: server.request("/v1/hooks/aws", gzip.compress(b" " * (9 * MIB), 1))[0] == 200)
    assert len(server.items("/v1/events", type="kubernetes.audit")) == 1
