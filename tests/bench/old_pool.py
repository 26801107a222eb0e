"""Whether a page of a pool's lists costs more once the pool has had many Nodes."""

import contextlib
import http.client
import json
import logging
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from bench import shapes
from bench.failure import Failure
from bench.kinds import KINDS, POOL, Kind, Member, Status, stamp
from bench.measure import medians
from bench.product import Server, import_anew, serving
from bench.report import Figure, Row, milliseconds
from bench.session import Session
from support import audit

POOL_KINDS = ("MachinePool", "MachineDeployment")
SIZE = 20
NEW = 200  # Few past Nodes, but enough to fill every page that is asked for.
PAST_FOR_LARGEST_POOL = 4
SECONDS_FOR_NODE = 365 * 86400 // 20_000
TROUBLE_EVERY = 5
SHORT_PAGE = "15"
REQUESTS = 11

POOL_PATH = f"/v1/pools/{POOL}"
OF_POOL = {"pool": POOL}
LISTS: dict[str, tuple[str, dict[str, str]]] = {
    "history": (f"{POOL_PATH}/history", {}),
    "history of one rare type": (f"{POOL_PATH}/history", {"type": "ReplicasChanged", "limit": SHORT_PAGE}),
    "history of a type that it never had": (f"{POOL_PATH}/history", {"type": "TemplateChanged"}),
    "its cloud's events": (f"{POOL_PATH}/history", {"type": "CloudEvent", "limit": SHORT_PAGE}),
    "events": ("/v1/events", OF_POOL),
    "events of one rare type": ("/v1/events", {**OF_POOL, "type": "finding.opened", "limit": SHORT_PAGE}),
    "events of a type that it never had": ("/v1/events", {**OF_POOL, "type": "note.added"}),
    "actions": ("/v1/actions", {**OF_POOL, "limit": SHORT_PAGE}),
    "open actions": ("/v1/actions", {**OF_POOL, "state": "open"}),
    "actions of a type that it never had": ("/v1/actions", {**OF_POOL, "type": "CreateGroup"}),
    "the fleet's open actions": ("/v1/actions", {"state": "open"}),
    "findings": ("/v1/findings", {**OF_POOL, "shared": "true", "limit": SHORT_PAGE}),
    "open findings": ("/v1/findings", {**OF_POOL, "state": "open"}),
    "incidents": ("/v1/incidents", {**OF_POOL, "limit": SHORT_PAGE}),
    "operations": ("/v1/operations", {**OF_POOL, "limit": SHORT_PAGE}),
    "running operations": ("/v1/operations", {**OF_POOL, "state": "running"}),
}
# It sorts and counts all the lives that match, so it has no target.
LIVES = ("/v1/nodes", OF_POOL)


def member(number: int) -> Member:
    return Member(number, created=(number + 1 - SIZE) * SECONDS_FOR_NODE + 900 if number >= SIZE else 0)


def replacement(kind: Kind, number: int) -> Iterator[shapes.Change]:
    """The oldest member is replaced. Now and then it has failed first, and the pool is scaled up for a while."""
    start = (number + 1) * SECONDS_FOR_NODE
    old, new = member(number), member(number + SIZE)
    is_trouble = number % TROUBLE_EVERY == 0
    node = kind.node(old, "Unknown", start) if is_trouble else kind.node(old, is_leaving=True)
    yield start, "MODIFIED", [node]
    yield start + 900, "MODIFIED", kind.pool(Status(SIZE + is_trouble, range(number, new.number + 1), SIZE))
    yield start + 900, "ADDED", kind.machines(new, joined=False)
    yield start + 960, "ADDED", [kind.node(new)]
    yield start + 960, "MODIFIED", kind.machines(new)
    yield start + 1000, "MODIFIED", kind.pool(Status(SIZE, range(number + 1, new.number + 1), SIZE))
    yield start + 1010, "DELETED", [node, *shapes.deleting(start + 1000, kind.machines(old))]


def evidence(number: int) -> Iterator[str]:
    """Who deleted the Machine and terminated its instance, and the same for a member of no pool of ours."""
    when = stamp((number + 1) * SECONDS_FOR_NODE + 1000)
    for machine, instance in ((f"m{number}", f"0{number:016x}"), (f"other-{number}", f"1{number:016x}")):
        entry = audit.entry(0, audit.CONTROLLER, "delete", f"machines/{machine}", auditID=machine)
        entry["objectRef"]["namespace"] = "a"
        yield json.dumps(entry | {"requestReceivedTimestamp": when, "stageTimestamp": when}) + "\n"
        yield json.dumps(audit.terminate(0, "capa", instance, eventID=instance, eventTime=when)) + "\n"


def history_of(kind: Kind, past: int) -> Iterator[str]:
    """At its end two more Nodes have failed and it is being scaled, so that some of everything is open."""
    lines = shapes.line_writer()
    yield from lines(shapes.quiet_cluster(kind, SIZE))
    for number in range(past):
        yield from lines(replacement(kind, number))
        yield from evidence(number)
    end = (past + 1) * SECONDS_FOR_NODE
    failed = [(end + 500 * i, "MODIFIED", [kind.node(member(past + i), "Unknown", end + 500 * i)]) for i in range(2)]
    yield from lines([*failed, (end + 900, "MODIFIED", kind.pool(Status(SIZE + 1, range(past, past + SIZE), SIZE)))])


@dataclass(frozen=True)
class Served:
    server: Server
    past: int

    def pages(self, path: str, query: dict[str, str]) -> Iterator[tuple[str, str]]:
        """The first page in each order, and one from the middle of the list if it has more."""
        middle = stamp(self.past // 2 * SECONDS_FOR_NODE)
        for order, end in (("asc", "from"), ("desc", "to")):
            asked = {**query, "order": order}
            yield f"first page, {order}", f"{path}?{urlencode(asked)}"
            if self.ask(f"{path}?{urlencode(asked)}")["next"]:
                cursor = self.ask(f"{path}?{urlencode({**asked, end: middle, 'limit': '1'})}")["next"]
                yield f"later page, {order}", f"{path}?{urlencode({**asked, 'cursor': cursor})}"

    def ask(self, path: str) -> Any:
        if (reply := self.server.request(path)) is None:
            raise Failure(f"{path} was not found")
        return reply

    def cpu_seconds(self, link: http.client.HTTPConnection, path: str) -> float:
        """The server's, for one request."""
        clock = (~self.server.pid << 3) | 2  # As clock_getcpuclockid gives it. Unlike /proc, it counts nanoseconds.
        before = time.clock_gettime(clock)
        link.request("GET", path)
        link.getresponse().read()
        return time.clock_gettime(clock) - before

    def connect(self) -> contextlib.closing[http.client.HTTPConnection]:
        return contextlib.closing(http.client.HTTPConnection(self.server.url.removeprefix("http://")))


def compared(old: Served, of_old: str, new: Served, of_new: str) -> tuple[Figure, Figure]:
    """The two take turns, so that both meet the same load."""
    with old.connect() as to_old, new.connect() as to_new:
        ours, against = medians(
            (old.cpu_seconds(to_old, of_old), new.cpu_seconds(to_new, of_new)) for _ in range(REQUESTS)
        )
    return milliseconds(ours), milliseconds(against, f"{new.past:,} past Nodes")


def worst_page(old: Served, new: Served, path: str, query: dict[str, str]) -> tuple[str, Figure, Figure]:
    """The page on which the old pool does worst against the new one."""
    pages = []
    for (which, of_old), (_, of_new) in zip(old.pages(path, query), new.pages(path, query), strict=True):
        if len(old.ask(of_old)["items"]) > len(new.ask(of_new)["items"]):
            raise Failure(f"the new pool does not fill the page {of_new}")
        pages.append((which, *compared(old, of_old, new, of_new)))
    return max(pages, key=lambda page: page[1].value / page[2].value)


def imported(kind: str, past: int, folder: Path) -> Path:
    logging.info("importing a %s with %s past Nodes", kind, f"{past:,}")
    file, store = folder / "old-pool.jsonl", folder / f"{kind}-{past}.db"
    with file.open("w") as out:
        out.writelines(history_of(KINDS[kind], past))
    import_anew(file, store)
    return store


def measure(kind: str, past: int, old_store: Path, new_store: Path) -> Iterator[Row]:
    with serving(old_store) as old_server, serving(new_store) as new_server:
        old, new = Served(old_server, past), Served(new_server, NEW)
        for server in (old_server, new_server):
            server.wait_until_idle()
        title = f"{kind} with {past:,} past Nodes, CPU"
        for what, question in LISTS.items():
            which, ours, against = worst_page(old, new, *question)
            yield Row(f"{title}: {what} ({which})", ours, against, at_most=2)
        yield Row(f"{title}: its present Nodes", *compared(old, POOL_PATH, new, POOL_PATH), at_most=2)
        which, ours, against = worst_page(old, new, *LIVES)
        yield Row(f"{title}: the table of its lives ({which})", ours, against)


def pages(session: Session) -> Iterator[Row]:
    past = PAST_FOR_LARGEST_POOL * session.largest_pool
    for kind in POOL_KINDS:
        if kind in session.kinds:
            old, new = (imported(kind, each, session.scratch) for each in (past, NEW))
            yield from measure(kind, past, old, new)
