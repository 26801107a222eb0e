"""A writer, a standby and a reader on SeaweedFS, each with the default flags."""

import contextlib
import re
import shutil
import signal
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from bench.failure import Failure
from bench.report import Figure, Row, milliseconds
from bench.session import Session
from bucket.site import Site
from support.poolbook import eventually
from support.seaweed import Seaweed

Member = Any  # The tests' helpers have no annotations.

SENDERS = 32
WINDOW_SECONDS = 30
MONTH_SECONDS = 30 * 86400
DEFAULTS = {"POOLBOOK_BUCKET_INTERVAL": "1s"}


def seconds_to_add(member: Member, name: str) -> float:
    start = time.perf_counter()
    member.add(name)
    return time.perf_counter() - start


def requests_of(member: Member) -> Counter[str]:
    found = re.findall(r'^poolbook_bucket_requests_total\{\w+="(\w+)"\} (\d+)', member.get("/metrics").decode(), re.M)
    return Counter({method: int(count) for method, count in found})


def monthly_requests(title: str, members: list[Member]) -> Iterator[Row]:
    before = [requests_of(member) for member in members]
    time.sleep(WINDOW_SECONDS)
    for member, earlier in zip(members, before):
        for method, count in (requests_of(member) - earlier).items():
            monthly = Figure(count * MONTH_SECONDS / WINDOW_SECONDS / 1e6, "million")
            yield Row(f"bucket, {title}: the {member.role()}'s {method}s a month", monthly)


def when_quiet(writer: Member, standby: Member, reader: Member) -> Iterator[Row]:
    stored, seen = [], []
    for turn in range(21):
        time.sleep(turn / 20)  # So that the reader is met at every point of its round.
        stored.append(seconds_to_add(writer, f"quiet-{turn}"))
        start, last = time.perf_counter(), writer.status()["lastSeq"]
        eventually(lambda: reader.status()["lastSeq"] >= last)
        seen.append(time.perf_counter() - start)
    yield Row("bucket, quiet: until a write is acknowledged, median", milliseconds(statistics.median(stored)))
    yield Row("bucket, quiet: from then until a reader has it, worst", milliseconds(max(seen)))
    time.sleep(3)
    yield from monthly_requests("idle", [writer, standby, reader])


def when_busy(writer: Member, standby: Member, reader: Member) -> Iterator[Row]:
    waits: list[float] = []
    is_over = False

    def send(sender: int) -> None:
        while not is_over:
            waits.append(seconds_to_add(writer, f"busy-{sender}-{len(waits)}"))

    with ThreadPoolExecutor(SENDERS) as senders:
        sending = [senders.submit(send, sender) for sender in range(SENDERS)]
        try:
            eventually(lambda: waits and waits[-1] > 0.9 and requests_of(writer)["PUT"] > 330, 300)  # Past the burst.
            first = len(waits)
            yield from monthly_requests("busy", [writer, standby, reader])
        finally:
            is_over = True
        for each in sending:
            each.result()
    yield Row("bucket, busy: until a write is acknowledged, median", milliseconds(statistics.median(waits[first:])))


def takeovers(site: Any, writer: Member, standby: Member) -> Iterator[Row]:
    for ending in (signal.SIGTERM, signal.SIGKILL, signal.SIGSTOP):
        writer.add(f"before-{ending.name}".lower())
        writer.process.send_signal(ending)
        waited = seconds_to_add(standby, f"after-{ending.name}".lower())
        yield Row(f"bucket: from the writer's {ending.name} until the standby stores", Figure(waited, "s"), at_most=30)
        writer.kill()
        writer, standby = standby, site.serve(writer.data.name, env=DEFAULTS)


def bucket(session: Session) -> Iterator[Row]:
    if not shutil.which("weed"):
        raise Failure("SeaweedFS's weed is not on the PATH")
    session.notes.append(f"Bucket: SeaweedFS on loopback. Busy is {SENDERS} senders of single events")
    (session.scratch / "seaweed").mkdir()
    seaweed = Seaweed(session.scratch / "seaweed")
    with contextlib.ExitStack() as running:
        running.callback(seaweed.stop)
        seaweed.start()
        site = running.enter_context(Site(seaweed, session.scratch))
        writer, standby = (site.serve(name, env=DEFAULTS) for name in ("first", "second"))
        reader = site.reader(env=DEFAULTS)
        yield from when_quiet(writer, standby, reader)
        yield from when_busy(writer, standby, reader)
        yield from takeovers(site, writer, standby)
