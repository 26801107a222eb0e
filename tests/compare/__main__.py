"""Gives two builds the same histories, and shows where their answers differ. Exits with 1 if any do.

Each input is compared three times: imported by each build; in the old build's store, opened by both; and in that
store once the old build has pruned its first half.
"""

import argparse
import fnmatch
import shutil
import signal
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from pathlib import Path

from bench.failure import Failure
from compare import inputs
from compare.build import Build
from compare.difference import ALWAYS_IGNORED, first_difference, in_any_order, without
from compare.questions import Survey, questions_about
from support.poolbook import RECORDINGS, moment

STORES = ("imported", "opened", "pruned")


def words(text: str) -> list[str]:
    return text.split(",")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="ops/compare", description=__doc__)
    add = parser.add_argument
    add("old", type=Path, metavar="OLD_BIN_DIR")
    add("new", type=Path, metavar="NEW_BIN_DIR")
    add("--only", type=words, default=["*"], metavar="NAME,...", help="inputs, such as seed/3 or 'scenario/aws/*'")
    add("--cheap", action="store_true", help="compare only derived events, histories, operations, actions and findings")
    add("--stores", type=words, metavar="KIND,...", help=f"of {','.join(STORES)} (all; with --cheap, imported)")
    add("--recordings", type=Path, nargs="+", default=[], metavar="DIR", help="more folders of recordings")
    add("--seeds", type=int, default=16, help="how many random histories (%(default)s)")
    add("--changes", type=int, default=400, help="the lines of each, after its start (%(default)s)")
    add("--generator", type=Path, metavar="FILE", help="the program that writes them (NEW_BIN_DIR/write_history)")
    add("--moments", type=int, default=9, help="at how many the state is compared (%(default)s)")
    add("--ignore", type=words, default=[], metavar="KEY,...", help="members that may differ, or Type.member")
    add("--any-order", action="store_true", help="let the items of a list, such as one moment's findings, be reordered")
    add("--show", type=int, default=2, metavar="N", help="leave a store after this many differences (%(default)s)")
    add("--keep", type=Path, metavar="DIR", help="leave the inputs and stores that differ here")
    arguments = parser.parse_args()
    arguments.stores = arguments.stores or (STORES[:1] if arguments.cheap else STORES)
    if not set(arguments.stores) <= set(STORES):
        parser.error(f"--stores takes {','.join(STORES)}")
    return arguments


class Comparison:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self._arguments = arguments
        self._old, self._new = Build(arguments.old), Build(arguments.new)
        self.replies = 0

    def differences(self, files: list[Path], work: Path) -> Iterator[str]:
        original = work / "original"
        self._old.run("import", "--data", original, *files)
        for kind in self._arguments.stores:
            old_store = shutil.copytree(original, work / f"{kind}-old")
            new_store = work / f"{kind}-new"
            if kind == "pruned":
                self._prune_first_half(old_store)
            if kind == "imported":
                self._new.run("import", "--data", new_store, *files)
            else:
                shutil.copytree(old_store, new_store)
            yield from (f"{kind}: {each}" for each in self._differing_replies(old_store, new_store))
            if kind != "imported":
                self._new.run("verify", "--data", new_store)

    def _prune_first_half(self, store: Path) -> None:
        with self._old.serve(store) as client:
            times = Survey(client).times
        seconds = (moment(times[-1]) - moment(times[len(times) // 2])).total_seconds()
        self._old.run("prune", "--data", store, "--retain", f"{max(1, round(seconds))}s")

    def _differing_replies(self, old_store: Path, new_store: Path) -> Iterator[str]:
        ignored = {*ALWAYS_IGNORED, *self._arguments.ignore}
        left = self._arguments.show
        with self._old.serve(old_store) as old, self._new.serve(new_store) as new:
            for question in questions_about(Survey(old), self._arguments.cheap, self._arguments.moments):
                self.replies += 1
                replies = [without(build.ask(question), ignored) for build in (old, new)]
                difference = first_difference(*(map(in_any_order, replies) if self._arguments.any_order else replies))
                if difference:
                    yield f"{question}\n{difference}"
                    if (left := left - 1) <= 0:
                        return


def chosen_inputs(arguments: argparse.Namespace) -> list[inputs.Input]:
    generator = arguments.generator or arguments.new / "write_history"
    every = [
        *inputs.scenarios(),
        *inputs.recordings([RECORDINGS, *arguments.recordings]),
        *inputs.small_shapes(),
        *inputs.random_histories(generator, arguments.seeds, arguments.changes),
    ]
    chosen = [each for each in every if any(fnmatch.fnmatch(each.name, pattern) for pattern in arguments.only)]
    if not chosen:
        sys.exit("ops/compare: --only names no input; names start with scenario/, recording/, shape/ or seed/")
    return chosen


def main(arguments: argparse.Namespace) -> int:
    comparison, chosen, differing = Comparison(arguments), chosen_inputs(arguments), []
    for each in chosen:
        with tempfile.TemporaryDirectory(prefix="poolbook-compare-") as folder:
            found: list[str] = []
            try:
                for difference in comparison.differences(each.files(Path(folder)), Path(folder)):
                    found.append(difference)
            except Failure as failure:
                found.append(str(failure))
            if not found:
                continue
            differing.append(each.name)
            print(each.name, *(textwrap.indent(text, "  ") for text in found), sep="\n", flush=True)
            if arguments.keep:
                shutil.rmtree(arguments.keep / each.name, ignore_errors=True)
                shutil.copytree(folder, arguments.keep / each.name)
    print(f"{len(differing)} of {len(chosen)} inputs differ, in {comparison.replies} replies.", ",".join(differing))
    return 1 if differing else 0


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the servers are stopped too.
    try:
        sys.exit(main(parse_arguments()))
    except OSError as error:
        sys.exit(f"ops/compare: {error}")
    except KeyboardInterrupt:
        sys.exit("ops/compare: interrupted")
