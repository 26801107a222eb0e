"""Bounds on connections, headers, slow clients and the time of a query."""

import contextlib
import gzip
import itertools
import json
import select
import socket
import urllib.parse

import pytest

from access.tenants import body_of, story, token_of
from support.objects import Fleet
from support.poolbook import Server, eventually, run

START = b" HTTP/1.1\r\nHost: 127.0.0.1\r\n"


def connect(server, sent=b"", source="127.0.0.1"):
    url = urllib.parse.urlsplit(server.url)
    connection = socket.create_connection((url.hostname, url.port), timeout=60, source_address=(source, 0))
    connection.sendall(sent)
    return connection


def all_from(connection):
    with connection, connection.makefile("rb") as reply:
        return reply.read()


def test_a_query_ends_at_its_time_limit_and_streams_waits_and_writes_do_not(tmp_path):
    with Server(tmp_path, "--query-timeout", "1us") as server:
        assert server.post("/v1/events", story(with_rival=False))["accepted"] > 0
        for path in ("pools", "pools/team/prod/history", "events", "actions", "replays"):
            status, problem = server.request(f"/v1/{path}", b"{}" if path == "replays" else None)
            assert status == 503 and "--query-timeout" in problem["detail"], path
        assert server.request("/v1/pools/team/prod/wait", timeout="200ms")[0] == 412
        assert b"team/prod" in server.get("/v1/export", format="csv")
        with server.open("/v1/events", follow="true") as stream:
            assert stream.readline() == b"id: 1\n"


@pytest.mark.parametrize("sent", [b"", b"GET /v1/pools" + START], ids=["nothing", "half a request"])
def test_a_flood_of_connections_closes_only_its_own(tmp_path, sent):
    flags = ["--max-connections", "8", "--header-timeout", "1h"]
    with Server(tmp_path, *flags) as server, contextlib.ExitStack() as stack:
        neighbour = stack.enter_context(connect(server, source="127.0.0.2"))
        flood = [stack.enter_context(connect(server, sent)) for _ in range(200)]
        assert server.get("/healthz") == b"ok\n" and server.items("/v1/pools") == []
        eventually(lambda: sum(bool(select.select([each], [], [], 0)[0]) for each in flood) >= 200 - 8 - 64)
        neighbour.sendall(b"GET /v1/pools" + START + b"\r\n")
        assert neighbour.recv(12) == b"HTTP/1.1 200"


def hold_all_it_can(server, stack, request, **options):
    """Returns how many such requests are being answered when one is refused."""
    for count in itertools.count():
        connection = stack.enter_context(connect(server, request, **options))
        if (reply := connection.recv(4096)).startswith(b"HTTP/1.1 503"):
            assert b"Retry-After" in reply
            return count


def lasting(headers=b""):
    return b"GET /v1/events?follow=true" + START + headers + b"\r\n"


def stalled_post(headers=b""):
    return b"POST /v1/events" + START + headers + b"Expect: 100-continue\r\nContent-Length: 9\r\n\r\n"


def test_one_address_gets_a_share_of_the_connections_and_healthz_needs_none(tmp_path):
    with Server(tmp_path, "--max-connections", "8") as server:
        with contextlib.ExitStack() as stack:
            assert hold_all_it_can(server, stack, lasting()) == 4
            assert hold_all_it_can(server, stack, stalled_post()) == 2
            assert hold_all_it_can(server, stack, lasting(), source="127.0.0.2") == 1
            assert hold_all_it_can(server, stack, lasting(), source="127.0.0.3") == 1
            status, problem = server.request("/v1/pools")
            assert status == 503 and "connections" in problem["detail"]
            assert server.get("/healthz") == b"ok\n" and server.request("/readyz")[0] == 200
        eventually(lambda: server.request("/v1/pools")[0] == 200)


def test_one_caller_gets_one_share_from_any_number_of_addresses(tmp_path, tokens):
    bearer = b"Authorization: Bearer %s\r\n" % token_of("team-admin").encode()
    with Server(tmp_path / "store", "--tokens", tokens, "--max-connections", "16", token=token_of("root")) as server:
        with contextlib.ExitStack() as stack:
            assert hold_all_it_can(server, stack, lasting(bearer)) == 8
            assert hold_all_it_can(server, stack, stalled_post(bearer)) == 4
            assert hold_all_it_can(server, stack, lasting(bearer), source="127.0.0.2") == 0
            assert server.post("/v1/events", Fleet().write("pool", "web"))["accepted"] == 1


def test_one_caller_cannot_hold_all_the_memory_for_requests(guarded):
    head = b"POST /v1/events" + START + b"Authorization: Bearer %s\r\n" % token_of("team-ingest").encode()
    large = body_of(Fleet().write("pool", "web")) + b" " * (20 << 20)
    with contextlib.ExitStack() as stack:
        for _ in range(7):
            stack.enter_context(connect(guarded, head + b"Content-Length: %d\r\n\r\n" % (64 << 20) + b" " * (63 << 20)))
        packed = gzip.compress(large, 1)
        eventually(lambda: guarded.asked_by(token_of("team-ingest")).request("/v1/events", packed)[0] == 429)
        assert guarded.request("/v1/events", packed)[0] == 200


@pytest.mark.parametrize(
    "sent",
    [
        b"GET /healthz" + START + b"Long: " + b"x" * 40_000 + b"\r\n\r\n",
        b"GET /healthz" + START + b"Many: x\r\n" * 5000 + b"\r\n",
        b"GET /healthz?" + b"x" * 40_000 + START + b"\r\n",
        b"POST /v1/events" + START + b"Transfer-Encoding: chunked\r\n\r\n1;" + b"x" * 200_000,
    ],
    ids=["long header", "many headers", "long target", "long chunk header"],
)
def test_headers_past_the_limit_are_refused(tmp_path, sent):
    with Server(tmp_path) as server:
        assert all_from(connect(server, sent)).startswith(b"HTTP/1.1 431")
        assert server.request("/healthz", headers={"Long": "x" * 30_000})[0] == 200


@pytest.mark.parametrize(
    "flag, sent",
    [
        ("--header-timeout", b"GET /healthz" + START + b"Slow: "),
        ("--body-timeout", b"POST /v1/events" + START + b"Content-Length: 1000000\r\n\r\n"),
    ],
)
def test_a_client_that_trickles_is_cut_off(tmp_path, flag, sent):
    with Server(tmp_path, flag, "1s") as server:
        connection = connect(server, sent)
        eventually(lambda: select.select([connection], [], [], 0)[0] or connection.sendall(b"x"))
        assert all_from(connection).startswith(b"HTTP/1.1 408")


def test_an_idle_connection_and_one_that_stops_reading_give_up_their_place(tmp_path):
    fleet = Fleet()
    lines = [fleet.write("node", "a") for _ in range(200)]
    for line in lines:
        line["object"]["metadata"]["annotations"] = {"padding": "x" * 100_000}
    run("poolbook", "import", "--data", tmp_path, "-", stdin=body_of(*lines).decode())

    def has_room():
        with connect(server, b"GET /v1/retention" + START + b"\r\n") as connection:
            return connection.recv(4096).startswith(b"HTTP/1.1 200")

    def start_export():
        connection = connect(server, b"GET /v1/export" + START + b"\r\n")
        return connection if connection.recv(12) == b"HTTP/1.1 200" else connection.close()

    with Server(tmp_path, "--idle-timeout", "1s") as server:
        assert all_from(connect(server, b"GET /healthz" + START + b"\r\n")).endswith(b"ok\n")
    with Server(tmp_path, "--idle-timeout", "1s", "--max-connections", "1") as server:
        stalled = eventually(start_export)
        eventually(has_room)
        assert not all_from(stalled).endswith(b"0\r\n\r\n")


def test_bodies_that_are_announced_and_never_sent_keep_no_sender_out(tmp_path):
    announcement = b"POST /v1/replays" + START + b"Expect: 100-continue\r\nContent-Length: %d\r\n\r\n" % (64 << 20)
    with Server(tmp_path) as server, contextlib.ExitStack() as stalled:
        for _ in range(10):
            assert stalled.enter_context(connect(server, announcement)).recv(4096).startswith(b"HTTP/1.1 100")
        with server.open("/v1/events", iter([body_of(Fleet().write("pool", "web"))])) as chunked:
            assert json.load(chunked)["accepted"] == 1


@pytest.mark.parametrize(
    "flag, value", [("--query-timeout", "0s"), ("--idle-timeout", "5"), ("--max-connections", "0")]
)
def test_a_limit_that_makes_no_sense_is_refused(tmp_path, flag, value):
    assert flag in run("poolbook", "serve", "--data", tmp_path, "--listen", "127.0.0.1:0", flag, value, status=2).stderr
