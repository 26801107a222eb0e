"""A short, seeded run of each fuzz target. README.md beside this file says what that shows."""

import re

import pytest

from support.poolbook import run

RUNS = {
    **dict.fromkeys(["time", "duration", "selector", "setting", "base64", "cell", "key"], 5000),
    **dict.fromkeys(["note", "key_change", "line", "record", "difference", "entry", "history", "redaction"], 2000),
    **dict.fromkeys(["documents", "delivery", "watch", "page", "scope", "tokens", "kubeconfig", "verify"], 1000),
    "file": 5000,
}


@pytest.fixture(scope="module")
def seeds(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seeds")
    run("fuzz", f"--seeds={folder}")
    assert {path.name for path in folder.iterdir()} == set(RUNS)
    return folder


@pytest.mark.parametrize("target", RUNS)
def test_mutated_seeds_break_no_promise(seeds, target, tmp_path):
    # Without coverage to tell them apart, libFuzzer would drop every seed and start from nothing.
    flags = ["-keep_seed=1", "-seed=1", f"-runs={RUNS[target]}", "-mutate_depth=3", f"-artifact_prefix={tmp_path}/"]
    done = run("fuzz", f"--target={target}", *flags, tmp_path, seeds / target)
    understood, refused = map(int, re.fullmatch(r"(\d+) understood, (\d+) refused\n", done.stdout).groups())
    assert understood > len(list((seeds / target).iterdir())) and refused > 1, "the mutants do not reach both outcomes"
