"""The recordings of real controllers, and what held in them."""

import json

import pytest

from support.poolbook import RECORDINGS


def expected(folder):
    return json.loads((folder / "expected.json").read_text())


ALL = sorted(path.parent for path in RECORDINGS.glob("*/expected.json"))
# Those of MachineDeployments and control planes say what became of each Node.
OF_MACHINES = [folder for folder in ALL if "nodesGone" in expected(folder)]
OF_MACHINE_POOLS = [folder for folder in ALL if folder not in OF_MACHINES]


def each_of(folders):
    return pytest.mark.parametrize("folder", folders, ids=lambda folder: folder.name)
