"""Each shape makes a pool of the kind that it is said to measure, and does to it what its name says."""

from pathlib import Path

import pytest

from bench import product, shapes
from bench.kinds import KINDS, POOL, stamp
from support.poolbook import import_files

SIZE = 7


@pytest.mark.parametrize("kind, shape", [(kind, shape) for kind in KINDS for shape in shapes.shapes_of(kind)])
def test_a_shape_changes_one_pool_of_its_kind(kind: str, shape: str, tmp_path: Path) -> None:
    history = shapes.history_of(shape, SIZE, kind)
    lines = history.before + (history.after[: 2 * SIZE] if shape == "cordons" else history.after)
    (tmp_path / "lines").write_text("".join(lines))
    summary = import_files(tmp_path / "store", tmp_path / "lines")
    assert (summary["accepted"], summary["late"]) == (len(lines), 0)

    with product.serving(tmp_path / "store") as server:
        [listed] = server.request("/v1/pools")["items"]
        pool, earlier = (server.request(f"/v1/pools/{POOL}{query}") for query in ("", f"?at={stamp(1005)}"))
        in_outage = server.request(f"/v1/pools/{POOL}?at={stamp(2000)}") if shape == "outage" else None
    size = 1 if shape == "shrink" else SIZE
    assert (listed["kind"], pool["replicas"]["instances"], pool["replicas"]["ready"]) == (kind, size, size)
    if in_outage:
        assert in_outage["replicas"]["ready"] == 0
    if shape == "rollout":
        assert {node["name"] for node in pool["nodeRefs"]} == {f"n{SIZE + number}" for number in range(SIZE)}
        up_to_date = [each["replicas"]["upToDate"] for each in (earlier, pool)]
        assert up_to_date == ([None, None] if kind == "NodeGroup" else [0, SIZE])
