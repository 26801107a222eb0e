"""ops/compare finds a difference if there is one, and only then."""

import subprocess

from compare.difference import in_any_order
from support.poolbook import BIN, ROOT


def compare(old, *options):
    return subprocess.run([ROOT / "ops/compare", old, BIN, *options], capture_output=True, text=True)


def test_a_build_agrees_with_itself():
    done = compare(BIN, "--only", "seed/1", "--changes", "20", "--moments", "3")
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.startswith("0 of 1 inputs differ")


def test_a_build_whose_rule_waits_longer_is_caught(tmp_path):
    other = tmp_path / "poolbook"
    other.write_text(
        f'#!/bin/sh\n[ "$1" = import ] && set -- "$@" --set findings.TaintStuck.after=330s\nexec {BIN}/poolbook "$@"\n'
    )
    other.chmod(0o755)
    done = compare(tmp_path, "--only", "scenario/findings/taint_stuck,scenario/aws/deletion", "--cheap")
    assert done.returncode == 1, done.stdout + done.stderr
    assert "1 of 2 inputs differ" in done.stdout
    assert "TaintStuck" in done.stdout and "00:05:30" in done.stdout


def test_any_order_passes_over_the_order_and_nothing_else():
    one, other = ({"source": "poolbook", "time": "1", "data": name} for name in "ab")
    logged = in_any_order([{**one, "seq": 1}, {**other, "seq": 2}])
    assert logged == in_any_order([{**other, "seq": 1}, {**one, "seq": 2}])
    assert logged != in_any_order([{**one, "seq": 1}, {**other, "seq": 2, "time": "2"}])
