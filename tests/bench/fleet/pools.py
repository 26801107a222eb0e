"""What happens to a pool of any kind. A subclass writes what that kind's controllers would."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from bench.fleet.objects import CAPI, OF_MACHINE_POOLS, Json
from bench.fleet.simulation import ZONES, Host, Node, Process, Simulation

UNHEALTHY_SECONDS = 300
CHURN_SECONDS = 1800


@dataclass(eq=False)
class Member:
    host: Host
    node: Node | None = field(default=None, kw_only=True)
    is_leaving: bool = field(default=False, kw_only=True)

    @property
    def is_ready(self) -> bool:
        return self.node is not None and self.node.ready and not self.is_leaving


M = TypeVar("M", bound=Member)


class Pool(ABC, Generic[M]):
    def __init__(self, world: Simulation, cluster: str, name: str, size: int) -> None:
        self.world = world
        self.cluster = cluster
        self.name = name
        self.desired = size
        self.members: list[M] = []
        self._usual_size = size

    def start(self) -> None:
        self.create()
        self.world.spawn(self._life())

    @abstractmethod
    def create(self) -> None:
        """Writes the objects that stand for the pool."""

    @abstractmethod
    def report(self) -> None:
        """Writes the pool's size and counts."""

    @abstractmethod
    def launch(self, host: Host) -> Process:
        """Adds a member, and ends when that is Ready."""

    @abstractmethod
    def remove(self, member: M) -> Process:
        """Ends when the member and its Node are gone."""

    def show_readiness(self, member: M) -> None:
        """Called when the member's Node has stopped reporting, or has come back."""

    def show_verdict(self, member: M, is_healthy: bool) -> None:
        """Called when a health check changes its mind about the member."""

    def changes(self) -> Sequence[Callable[[], Process]]:
        """Those of which one is drawn every half hour or so."""
        return self._scale, self.replace_one, self.fail_one

    def add_health_check(self, labels: dict[str, str]) -> None:
        check = self.world.make(OF_MACHINE_POOLS, "MachineHealthCheck", self.name, self.cluster)
        check["spec"]["selector"] = {"matchLabels": labels}
        check["spec"]["checks"]["nodeStartupTimeoutSeconds"] = 600
        for entry in check["spec"]["checks"]["unhealthyNodeConditions"]:
            entry["timeoutSeconds"] = UNHEALTHY_SECONDS
        self.world.write({**check, "status": {}}, "ADDED")

    def node_annotations(self, machine: str, owner: Json) -> dict[str, str]:
        names = {"cluster-name": self.cluster, "cluster-namespace": self.cluster, "machine": machine}
        names |= {"owner-kind": owner["kind"], "owner-name": owner["metadata"]["name"]}
        return {f"{CAPI}/{key}": name for key, name in names.items()}

    def new_host(self) -> Host:
        return self.world.new_host(self.world.random.choice(ZONES))

    def boot_seconds(self) -> float:
        return self.world.random.uniform(40, 120)

    def replace_one(self) -> Process:
        yield from self.remove(self.world.random.choice(self.members))
        yield from self.launch(self.new_host())

    def fail_one(self) -> Process:
        member, seconds = self.world.random.choice(self.members), self.world.random.uniform(60, 600)
        self._set_ready(member, False)
        yield min(seconds, UNHEALTHY_SECONDS + 1)
        if is_judged := seconds > UNHEALTHY_SECONDS + 1:
            self.show_verdict(member, False)
            yield seconds - UNHEALTHY_SECONDS - 1
        self._set_ready(member, True)
        if is_judged:
            self.show_verdict(member, True)

    def _set_ready(self, member: M, ready: bool) -> None:
        assert member.node
        self.world.set_ready(member.node, ready)
        self.show_readiness(member)
        self.report()

    def _scale(self) -> Process:
        self.desired = max(1, self._usual_size + self.world.random.randint(-3, 3))
        self.report()
        return self._converge()

    def _converge(self) -> Process:
        for _ in range(self.desired - len(self.members)):
            self.world.spawn(self.launch(self.new_host()))
        for member in self.world.random.sample(self.members, len(self.members) - self.desired):
            self.world.spawn(self.remove(member))
        while len(self.members) != self.desired or not all(member.is_ready for member in self.members):
            yield 60

    def _life(self) -> Process:
        """One change ends before the next begins, so each finds every member Ready."""
        yield from self._converge()
        while True:
            yield 60 + self.world.random.expovariate(1 / CHURN_SECONDS)
            yield from self.world.random.choice(self.changes())()
