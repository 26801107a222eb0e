"""Whether what a pool costs depends on its size, for each kind of pool in each of the shapes."""

import contextlib
import http.client
import statistics
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench import kinds, shapes
from bench.failure import Failure
from bench.measure import Cost, typical
from bench.product import Server, import_anew, serving
from bench.report import Figure, Row, megabytes, milliseconds
from bench.session import Session

SMALL = 50
# A shape's cost is the difference of two imports, and can be smaller than their noise, so they are repeated.
MOST_RUNS, CPU_SECONDS_TO_SAMPLE = 41, 2
OUTAGE_MIDDLE = kinds.stamp(2000)


@dataclass(frozen=True)
class Imported:
    """One shape at one size, in a store."""

    size: int
    store: Path
    input_bytes: int
    whole: Cost
    seconds_for_event: float  # Of CPU, for the shape's own events.


def imported(kind: str, shape: str, size: int, folder: Path) -> Imported:
    history = shapes.history_of(shape, size, kind)
    before, whole, store = folder / "before.jsonl", folder / "whole.jsonl", folder / f"{size}.db"
    before.write_text("".join(history.before))
    whole.write_text("".join(history.before + history.after))
    runs: list[Cost] = []
    differences: list[float] = []
    while len(runs) < MOST_RUNS and sum(differences) < CPU_SECONDS_TO_SAMPLE:
        start = import_anew(before, store)
        runs.append(import_anew(whole, store))
        differences.append(runs[-1].cpu - start.cpu)
    own_seconds = statistics.median(differences)
    middle = sorted(runs, key=lambda cost: cost.cpu)[len(runs) // 2]
    return Imported(size, store, whole.stat().st_size, middle, own_seconds / len(history.after))


def server_cpu(server: Server, path: str, body: bytes | None = None) -> float:
    """The server's CPU seconds for one request. The kernel counts in ticks, so it is repeated for half a second."""
    with contextlib.closing(http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=600)) as link:
        count, before, until = 0, server.cpu_seconds(), time.monotonic() + 0.5
        while count == 0 or time.monotonic() < until:
            link.request("GET" if body is None else "POST", path, body)
            reply = link.getresponse()
            text = reply.read()
            if reply.status != 200:
                raise Failure(f"{path} gave {reply.status}: {text.decode()}")
            count += 1
        return (server.cpu_seconds() - before) / count


def microseconds(seconds: float, size: int | None = None) -> Figure:
    return Figure(seconds * 1e6, "µs", f"a pool of {size:,}" if size else "")


def replays(title: str, large: Imported, middling: Imported) -> Iterator[Row]:
    """A replay is linear if it costs the same for each event of the log at both sizes."""

    def costs(each: Imported) -> list[tuple[float, int]]:
        with serving(each.store) as server:
            server.wait_until_idle()
            events = server.log_length()
            return [(server_cpu(server, "/v1/replays", body), events) for body in (b"{}", b'{"steps":true}')]

    for how, (seconds, events), (other_seconds, other_events) in zip(
        ("", " with steps"), costs(large), costs(middling)
    ):
        against = microseconds(other_seconds / other_events, middling.size)
        what = f"{title}: replay{how} ({seconds:.2g} s), CPU for an event"
        yield Row(what, microseconds(seconds / events), against, at_most=2)


def first_pages(title: str, large: Imported, small: Imported) -> Iterator[Row]:
    def seconds(each: Imported, query: str) -> float:
        with serving(each.store) as server:
            server.wait_until_idle()
            return typical(lambda: Cost(server_cpu(server, f"/v1/pools/{kinds.POOL}?limit={SMALL}{query}"))).seconds

    for when, query in (("afterwards", ""), ("in its middle", f"&at={OUTAGE_MIDDLE}")):
        figures = milliseconds(seconds(large, query)), milliseconds(seconds(small, query), f"a pool of {small.size}")
        yield Row(f"{title}: CPU for the counts and first page, {when}", *figures, at_most=3)


def one_shape(kind: str, shape: str, size: int, folder: Path) -> Iterator[Row]:
    title = f"{kind}, {shape} of {size:,}"
    small, large = (imported(kind, shape, each, folder) for each in (SMALL, size))
    figures = microseconds(large.seconds_for_event), microseconds(small.seconds_for_event, SMALL)
    yield Row(f"{title}: CPU for an event", *figures, at_most=2)
    if shape == "outage":
        yield Row(f"{title}: CPU in all", Figure(large.whole.cpu, "s"), at_most=10)
        yield Row(f"{title}: memory", megabytes(large.whole.memory), at_most=400)
        yield from first_pages(title, large, small)
    if shape == "grow":
        yield Row(f"{title}: disk", megabytes(large.whole.disk), megabytes(large.input_bytes, "the input"), at_most=1)
    if shape in ("outage", "rollout"):
        yield from replays(title, large, imported(kind, shape, size // 5, folder))


def all_shapes(session: Session) -> Iterator[Row]:
    for kind in session.kinds:
        for shape in shapes.shapes_of(kind):
            with tempfile.TemporaryDirectory(dir=session.scratch) as folder:
                yield from one_shape(kind, shape, session.largest_pool, Path(folder))
