"""Importing a file skips the parsing of heartbeats, and writes several commits at once. Neither may show."""

import io
import json

import pytest

from bench.fleet import Shape, write_history
from support.poolbook import import_files, run


@pytest.fixture(scope="module")
def lines():
    out = io.BytesIO()
    write_history(Shape(nodes=20, pool_size=5, hours=3), out)
    return [json.loads(line) for line in out.getvalue().splitlines()]


def stored(folder, *files, separators=(",", ":")):
    """The log after one import of these files. With spaces in it, no line passes for a heartbeat."""
    folder.mkdir()
    for number, file in enumerate(files):
        (folder / f"{number}.jsonl").write_text(
            "".join(json.dumps(line, separators=separators) + "\n" for line in file)
        )
    import_files(folder / "store", "--memory", "16MiB", *sorted(folder.glob("*.jsonl")))
    run("poolbook", "verify", "--data", folder / "store")
    command = ["poolbook", "export", "--data", folder / "store", "--format", "jsonl"]
    export, placed = run(*command).stdout, run(*command, "--pool", "fleet-0/pool-1").stdout
    return [json.loads(line) | {"recordedAt": None} for line in (export + placed).splitlines()]


def test_heartbeats_give_the_log_that_parsing_gives(lines, tmp_path):
    # Another file changes a Node between two heartbeats, and the second changes it back. Two lines come twice.
    nodes = [line for line in lines if line["object"]["kind"] == "Node" and line["type"] == "MODIFIED"]
    other = [json.loads(json.dumps(line).replace('"True"', '"False"')) for line in nodes[100:400:60]]
    for line in other:
        line["object"]["metadata"]["resourceVersion"] += "0"
    files = [lines + nodes[50:52], other]
    quick = stored(tmp_path / "quick", *files)
    assert quick == stored(tmp_path / "parsed", *files, separators=(", ", ": "))
    assert len(quick) > len(lines)


def test_too_little_memory_is_refused(tmp_path):
    assert "at least 16MiB" in run("poolbook", "serve", "--data", tmp_path, "--memory", "1MB", status=2).stderr
