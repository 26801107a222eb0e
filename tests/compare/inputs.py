"""The histories that both builds are given."""

import json
import shlex
import subprocess
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from bench import shapes
from support.poolbook import ROOT
from support.story import Story

# The larger size is past 200 Nodes, where a store may keep a pool in another way.
SHAPE_SIZES = (7, 210)
SHAPE_LINES = 700  # The cordons only repeat themselves.
RECORDED_FILES = ("watch.jsonl.gz", "audit.jsonl.gz", "asg.jsonl.gz")


@dataclass(frozen=True)
class Input:
    name: str
    files: Callable[[Path], list[Path]]  # Returns what to import. It may write that into the folder that it is given.


def write_lines(lines: Iterable[str], folder: Path) -> list[Path]:
    (folder / "input.jsonl").write_text("".join(lines))
    return [folder / "input.jsonl"]


def recordings(folders: Iterable[Path]) -> Iterator[Input]:
    """Of two recordings with one name, the first is taken."""

    def files(recording: Path, _: Path) -> list[Path]:
        return [recording / name for name in RECORDED_FILES if (recording / name).exists()]

    found: dict[str, Path] = {}
    for folder in folders:
        for watch in sorted(folder.glob(f"*/{RECORDED_FILES[0]}")):
            found.setdefault(watch.parent.name, watch.parent)
    return (Input(f"recording/{name}", partial(files, path)) for name, path in found.items())


class Transcriber:
    """Stands in for a scenario's server, and keeps the lines that it is sent."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def post(self, _: str, body: Any) -> None:
        self.lines += [json.dumps(line) + "\n" for line in (body if isinstance(body, list) else [body])]

    def items(self, *_: object, **__: object) -> list[object]:
        return []


def scenarios() -> Iterator[Input]:
    def files(path: Path, folder: Path) -> list[Path]:
        transcriber = Transcriber()
        story = Story(transcriber)
        for line in path.read_text().splitlines():
            words = [] if line.startswith(">") else shlex.split(line, comments=True)
            if words and words[0] != "show":
                story.tell(*words)
        return write_lines(transcriber.lines, folder)

    root = ROOT / "tests/scenarios"
    for path in sorted(root.rglob("*.txt")):
        yield Input(f"scenario/{path.relative_to(root).with_suffix('')}", partial(files, path))


def small_shapes() -> Iterator[Input]:
    def files(shape: str, size: int, folder: Path) -> list[Path]:
        history = shapes.history_of(shape, size)
        return write_lines(history.before + history.after[:SHAPE_LINES], folder)

    for size in SHAPE_SIZES:
        for shape in shapes.SHAPES:
            yield Input(f"shape/{shape}-{size}", partial(files, shape, size))


def random_histories(generator: Path, seeds: int, changes: int) -> Iterator[Input]:
    def files(seed: int, folder: Path) -> list[Path]:
        return write_lines([subprocess.check_output([generator, str(seed), str(changes)], text=True)], folder)

    return (Input(f"seed/{seed}", partial(files, seed)) for seed in range(1, seeds + 1))
