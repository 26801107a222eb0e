"""What one request, and all requests together, may take of the server's memory."""

import concurrent.futures
import contextlib
import gzip
import json
import pathlib
import re
import socket
import urllib.parse

import pytest

from support.audit import entry, event_list, terminate
from support.objects import Fleet
from support.poolbook import BIN, Server, eventually, run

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


def lines_of(pools, ids):
    """The names are as long as they may be, so that the limit is reached with less work."""
    fleet, lines = Fleet(), []
    for pool in range(pools):
        line = fleet.write("pool", f"p{pool:0252}", cluster=f"c{pool:0252}")
        line["object"]["spec"]["providerIDList"] = [f"aws:///us-east-1a/i-{pool:08}{n:09}" for n in range(ids)]
        lines.append(json.dumps(line) + "\n")
    return "".join(lines).encode()


def peak_of(server):
    status = pathlib.Path(f"/proc/{server.process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024


@pytest.mark.parametrize("megabytes", [20, 55])
def test_what_the_writer_builds_counts_and_harms_no_other_sender(server, megabytes):
    body, fleet, before = lines_of(megabytes * 25, 1000), Fleet(), peak_of(server)
    assert megabytes * 1_000_000 < len(body) < 64 * MIB
    with concurrent.futures.ThreadPoolExecutor(1) as thread:
        large = thread.submit(server.request, "/v1/events", body)
        while not large.done():
            assert server.post("/v1/events", fleet.write("pool", "web", replicas=fleet.counter))["accepted"] == 1
    status, problem = large.result()
    assert status == 413 and "448 MiB of memory" in problem["detail"]
    assert [pool["name"] for pool in server.items("/v1/pools")] == ["web"]
    assert len(server.items("/v1/events", type="object.*")) == fleet.counter
    assert server.request("/readyz")[0] == 200
    if not re.search(b"__[at]san_init", (BIN / "poolbook").read_bytes()):  # Those have memory of their own.
        assert peak_of(server) - before < 512 * MIB


def test_a_pool_that_is_too_large_by_itself_is_refused_before_it_is_built(server):
    status, problem = server.request("/v1/events", lines_of(1, 150_000))
    assert status == 413 and "448 MiB of memory" in problem["detail"]
    assert server.items("/v1/events", type="object.*") == []


def test_import_sends_in_parts_what_is_too_much_at_once(server, tmp_path):
    """Each version of this small object makes the writer store its cluster's very long name many times."""
    fleet = Fleet()
    lines = [fleet.write("pool", f"p{n}", cluster="c" * 20_000, ids=",".join(map(str, range(40)))) for n in range(60)]
    body = "".join(json.dumps(line) + "\n" for line in lines)
    assert server.request("/v1/events", body.encode())[0] == 413
    assert json.loads(run("poolbook", "import", "--server", server.url, "-", stdin=body).stdout)["accepted"] == 60


def checks_and_machines(fleet, count, cluster="prod"):
    """Every check selects every Machine, and none of those has a Node when its timeout ends."""
    ready = fleet.write("cluster", cluster)
    machines = [fleet.write("machine", f"m{n}", cluster=cluster) for n in range(count)]
    timeout = {"spec.checks.nodeStartupTimeoutSeconds": 30}
    checks = [fleet.write("check", f"h{n}", cluster=cluster, **timeout) for n in range(count)]
    return [ready, *machines, *checks]


def test_what_falls_due_is_not_charged_to_the_request_that_moves_the_clock(server):
    """The cluster's long name makes each timeout costly, so that few are needed."""
    crowded, other = Fleet(), Fleet()
    for line in checks_and_machines(crowded, 12, cluster="c" * 200_000):
        server.post("/v1/events", line)
    assert server.items("/v1/events", type="action.*") == []
    other.seconds = 60
    line = other.write("cluster", "quiet", **{"metadata.namespace": "other"})
    assert server.post("/v1/events", line)["accepted"] == 1
    assert server.get("/v1/events", type="action.*", limit=1)["items"]


def test_the_targets_of_health_checks_count_when_they_are_posted(server):
    body = "".join(json.dumps(line) + "\n" for line in checks_and_machines(Fleet(), 340))
    status, problem = server.request("/v1/events", body.encode())
    assert status == 413 and "448 MiB of memory" in problem["detail"]
    assert server.items("/v1/events", type="object.*") == []
