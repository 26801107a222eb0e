"""What the parts of one run share. Each thing is made or measured when a part first needs it."""

import contextlib
import logging
import statistics
import time
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from pathlib import Path

from bench import load, postgres
from bench.failure import Failure
from bench.fleet import Shape
from bench.measure import Cost, median_of, typical
from bench.product import Server, import_anew, serving, start_up_seconds
from bench.recording import recorded
from bench.workload import Question, Workload, generated, rfc3339

QUESTIONS = 50_000
QUERY_CLIENTS = 4
REPLAYS = 21
HOUR = timedelta(hours=1)


@dataclass(frozen=True)
class Service:
    """How a server answers queries."""

    query_rate: float
    memory: int


class Subject:
    """A workload in a store of poolbook's."""

    def __init__(self, workload: Workload, store: Path, seconds: int) -> None:
        self.workload = workload
        self.store = store
        self._seconds = seconds
        logging.info("importing %s", workload.describe())
        workload.warm()
        self.imported = typical(lambda: import_anew(workload.file, store))
        with serving(store) as server:
            server.wait_until_idle()

    @property
    def import_rate(self) -> float:
        return self.workload.events / self.imported.seconds

    @cached_property
    def start_up_seconds(self) -> float:
        return median_of(5, lambda: start_up_seconds(self.store))

    @cached_property
    def service(self) -> Service:
        questions = self.workload.questions(QUESTIONS)
        with serving(self.store) as server:
            rate = median_of(3, lambda: load.ask(server, questions, QUERY_CLIENTS, self._seconds).rate)
            return Service(rate, server.peak_memory())

    @cached_property
    def replay_seconds(self) -> float:
        with serving(self.store) as server:
            return statistics.median(replay_hour(server, each) for each in self.workload.questions(REPLAYS, HOUR))


def replay_hour(server: Server, start: Question) -> float:
    """Returns the seconds that it took."""
    began = time.perf_counter()
    window = {**start.pool.choice, "pool": start.pool.path, "from": rfc3339(start.at), "to": rfc3339(start.at + HOUR)}
    if server.request("/v1/replays", window) is None:
        raise Failure(f"poolbook found nothing to replay for {window}")
    return time.perf_counter() - began


@dataclass
class Session:
    shape: Shape
    recording: list[Path]  # If there is one, it is the main workload.
    seconds: int  # Of each run of wrk or pgbench.
    cache: Path
    scratch: Path
    running: contextlib.ExitStack
    notes: list[str]
    largest_pool: int  # In the shapes, and on the page.
    kinds: list[str]  # Of pool, in the shapes.

    @cached_property
    def main(self) -> Subject:
        if not self.recording:
            return self.generated_base
        return self._subject("The recording", recorded(self.recording, self.scratch / "recording.jsonl"))

    @cached_property
    def generated_base(self) -> Subject:
        """What the larger fleets are held against."""
        return self.generated(self.shape)

    def generated(self, shape: Shape) -> Subject:
        title = f"{shape.nodes:,} Nodes in {shape.only_kind or 'pool'}s of {shape.pool_size:,}, {shape.hours:g} hours"
        return self._subject(title, generated(shape, self.cache))

    @cached_property
    def baseline(self) -> tuple[postgres.Postgres, Cost]:
        """PostgreSQL with the main workload, and what loading that cost."""
        workload = self.main.workload
        server = self.running.enter_context(postgres.running(self.scratch / "postgres"))
        settings = ", ".join(f"{name}={value}" for name, value in postgres.SETTINGS.items())
        self.notes.append(f"PostgreSQL {server.version()}: {settings}")
        logging.info("loading PostgreSQL")
        workload.warm()
        return server, typical(lambda: server.load(workload))

    def _subject(self, title: str, workload: Workload) -> Subject:
        self.notes.append(f"{title}: {workload.describe()}")
        return Subject(workload, self.scratch / f"store-{workload.file.stem}.db", self.seconds)
