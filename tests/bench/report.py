"""The table of figures and targets."""

import os
import platform
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.measure import output_of


@dataclass(frozen=True)
class Figure:
    value: float
    unit: str
    of: str = ""  # Whose figure it is, if not poolbook's on the main workload.

    def __str__(self) -> str:
        return f"{self.of}{': ' if self.of else ''}{number(self.value)} {self.unit}".strip()


@dataclass(frozen=True)
class Row:
    """A target bounds the ratio of the two figures, or the one figure if there is no other."""

    what: str
    ours: Figure
    against: Figure | None = None
    at_least: float | None = None
    at_most: float | None = None

    @property
    def ratio(self) -> float | None:
        return self.ours.value / self.against.value if self.against else None

    @property
    def met(self) -> bool | None:
        value = self.ours.value if self.ratio is None else self.ratio
        if self.at_least is not None:
            return value >= self.at_least
        return None if self.at_most is None else value <= self.at_most

    def __str__(self) -> str:
        word, bound = ("at most", self.at_most) if self.at_least is None else ("at least", self.at_least)
        target = "" if bound is None else f"{word} {times(bound) if self.against else Figure(bound, self.ours.unit)}"
        ratio = "" if self.ratio is None else times(self.ratio)
        result = {True: "met", False: "**missed**", None: ""}[self.met]
        return f"| {self.what} | {self.ours} | {self.against or ''} | {ratio} | {target} | {result} |"


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def times(ratio: float) -> str:
    return f"1/{number(1 / ratio)}" if 0 < ratio < 0.1 else f"{number(ratio)}×"


def megabytes(size: float, of: str = "") -> Figure:
    return Figure(size / 1e6, "MB", of)


def milliseconds(seconds: float, of: str = "") -> Figure:
    return Figure(seconds * 1e3, "ms", of)


def table(rows: Sequence[Row]) -> str:
    return "\n".join(("| what | poolbook | against | ratio | target | |", "|---|---|---|---|---|---|", *map(str, rows)))


def hardware(work: Path) -> str:
    names = [line for line in Path("/proc/cpuinfo").read_text().splitlines() if line.startswith("model name")]
    processor = names[0].partition(": ")[2] if names else platform.machine()
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    file_system = output_of("df", "--output=fstype", work).split()[-1]
    return f"{len(os.sched_getaffinity(0))} cores of {processor}, {memory:.0f} GiB, {system}, {file_system}"
