"""Makes up a fleet's history as timed lines. The same arguments give the same bytes.

A cluster has a control plane of three, four MachineDeployments, and either a MachinePool or a NodePool. A Node reports
every five minutes, one time in twenty with another image. About every half hour a pool is scaled, has a Node replaced,
or loses one for a while.
"""

from dataclasses import dataclass
from typing import Any, BinaryIO

from bench.fleet.deployments import ControlPlane, MachineDeployment
from bench.fleet.machine_pools import MachinePool
from bench.fleet.node_pools import NodePool
from bench.fleet.pools import Pool
from bench.fleet.simulation import Simulation

POOLS_IN_CLUSTER = 5
KINDS_IN_TURN = (*4 * ["MachineDeployment"], "MachinePool", *4 * ["MachineDeployment"], "NodePool")


@dataclass(frozen=True)
class Shape:
    nodes: int = 1000
    pool_size: int = 20
    hours: float = 8
    seed: int = 1
    rollout_hours: float = 48  # From one rollout of a MachineDeployment to its next, on average.
    only_kind: str = ""  # Of every pool but the control planes.


def write_history(shape: Shape, out: BinaryIO) -> None:
    world = Simulation(shape.seed, out)
    for index in range(max(1, shape.nodes // shape.pool_size)):
        cluster, name = f"fleet-{index // POOLS_IN_CLUSTER}", f"pool-{index % POOLS_IN_CLUSTER}"
        if index % POOLS_IN_CLUSTER == 0:
            ControlPlane(world, cluster).start()
        pool: Pool[Any]
        match shape.only_kind or KINDS_IN_TURN[index % len(KINDS_IN_TURN)]:
            case "MachineDeployment":
                pool = MachineDeployment(world, cluster, name, shape.pool_size, shape.rollout_hours * 3600)
            case "MachinePool":
                pool = MachinePool(world, cluster, name, shape.pool_size)
            case "NodePool":
                pool = NodePool(world, cluster, name, shape.pool_size)
            case other:
                raise ValueError(f"the fleet has no pools of the kind {other}")
        pool.start()
    world.run(shape.hours * 3600)
