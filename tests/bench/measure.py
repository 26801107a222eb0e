"""Runs programs, and says what they cost."""

import dataclasses
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from bench.failure import Failure
from support.poolbook import environment

SHORT_SECONDS = 15


@dataclass(frozen=True)
class Cost:
    seconds: float
    memory: float = 0  # Peak resident bytes.
    disk: float = 0
    cpu: float = 0  # Seconds, of all threads.


def output_of(*command: object, stdin: IO[bytes] | None = None, env: Mapping[str, str] | None = None) -> str:
    words = list(map(str, command))
    done = subprocess.run(words, stdin=stdin, capture_output=True, text=True, env=environment(env))
    if done.returncode:
        raise Failure(f"{' '.join(words)[:300]} exited with {done.returncode}: {done.stderr}{done.stdout[-2000:]}")
    return done.stdout


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost_of(*command: object) -> Cost:
    """Discards the output. GNU time gives the memory, since a child of ours would start with our own peak."""
    with tempfile.NamedTemporaryFile("r") as peak:
        words = ["/usr/bin/time", "-f", "%M", "-o", peak.name, *map(str, command)]
        start, cpu_before = time.perf_counter(), children_cpu()
        done = subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, env=environment())
        seconds = time.perf_counter() - start
        if done.returncode:
            raise Failure(f"{' '.join(map(str, command))} exited with {done.returncode}: {done.stderr}")
        return Cost(seconds, int(peak.read()) * 1024, cpu=children_cpu() - cpu_before)


def typical(run: Callable[[], Cost]) -> Cost:
    """Each figure's median of three runs, or the one run if it is long."""
    first = run()
    if first.seconds > SHORT_SECONDS:
        return first
    return Cost(*medians(map(dataclasses.astuple, (first, run(), run()))))


def medians(runs: Iterable[Sequence[float]]) -> list[float]:
    return [statistics.median(figures) for figures in zip(*runs)]


def median_of(count: int, run: Callable[[], float]) -> float:
    return statistics.median(run() for _ in range(count))


def disk_use(folder: Path) -> int:
    """Allocated blocks, as du counts them."""
    return sum(each.stat().st_blocks * 512 for each in folder.rglob("*"))
