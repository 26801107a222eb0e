"""The live path: poolbook watching real API servers."""

import contextlib
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from bench.failure import Failure
from bench.product import Server, serving
from bench.report import Figure, Row, megabytes, milliseconds
from bench.session import Session
from live.fleet import Fleet, install_crd
from live.kube import ApiServer, find_program
from support.poolbook import eventually

WRITES = 500
CLUSTERS = 200
NODES = 10
PATIENCE_SECONDS = 300


@contextlib.contextmanager
def real_fleet(folder: Path) -> Iterator[Fleet]:
    if not (find_program("kube-apiserver") and find_program("etcd")):
        raise Failure("kube-apiserver and etcd are neither in KUBEBUILDER_ASSETS nor on the PATH")
    with contextlib.ExitStack() as running:
        servers = []
        for name in ("management", "workload"):
            (folder / name).mkdir()
            servers.append(ApiServer(folder / name))
            running.callback(servers[-1].stop)
            servers[-1].start()
        for server in servers:
            server.wait_ready()
        for kind in ("Cluster", "MachinePool", "Machine", "MachineHealthCheck"):
            install_crd(servers[0], kind)
        yield Fleet(*servers, "bench")


def wait_covered(server: Server, clusters: int) -> None:
    def covered() -> int:
        sources = server.request("/v1/coverage?limit=1000")["items"]
        return sum(span["covered"] for source in sources for span in source["spans"][-1:])

    eventually(lambda: covered() == clusters + 1, PATIENCE_SECONDS)  # The one more is the management cluster.


def delay(server: Server, write: Callable[[], object], count: str, expected: int) -> float:
    """From before the write is sent, so the API server's own work is included, until the pool shows it."""
    start = time.perf_counter()
    write()
    while server.request("/v1/pools/bench/workers")["replicas"][count] != expected:
        if time.perf_counter() > start + PATIENCE_SECONDS:
            raise Failure(f"the pool's {count} never became {expected}")
        time.sleep(0.0002)
    return time.perf_counter() - start


def delays(server: Server, fleet: Fleet) -> Iterator[Row]:
    wait_covered(server, 1)
    seen = []
    for turn in range(WRITES // 2):
        seen.append(delay(server, lambda: fleet.scale(3 + turn), "desired", 3 + turn))
        seen.append(delay(server, lambda: fleet.set_ready("a", str(turn % 2 == 1)), "ready", turn % 2))
    p99 = statistics.quantiles(seen, n=100, method="inclusive")[-1]
    for name, seconds in (("median", statistics.median(seen)), ("p99", p99), (f"worst of {WRITES}", max(seen))):
        yield Row(f"from a write until it is visible: {name}", milliseconds(seconds))


def footprint(server: Server, quiet_seconds: int) -> Iterator[Row]:
    title = f"watching {CLUSTERS} clusters"
    start = time.perf_counter()
    wait_covered(server, CLUSTERS)
    yield Row(f"{title}: until all are covered", Figure(time.perf_counter() - start, "s"))
    before = server.cpu_seconds()
    time.sleep(quiet_seconds)
    yield Row(f"{title}: CPU when quiet", Figure((server.cpu_seconds() - before) / quiet_seconds * 100, "% of a core"))
    yield Row(f"{title}: threads", Figure(server.threads(), ""))
    yield Row(f"{title}: sockets", Figure(server.sockets(), ""))
    yield Row(f"{title}: memory", megabytes(server.peak_memory()))


def live(session: Session) -> Iterator[Row]:
    session.notes.append(
        f"Live: two real API servers. All {CLUSTERS} Clusters name the same one, which has {NODES} Nodes"
    )
    with real_fleet(session.scratch) as fleet:
        kubeconfig = session.scratch / "kubeconfig"
        kubeconfig.write_text(fleet.management.kubeconfig())
        with serving(session.scratch / "one-cluster", "--kubeconfig", kubeconfig) as server:
            yield from delays(server, fleet)
        for index in range(1, NODES):
            fleet.join(f"node-{index}")
        for index in range(1, CLUSTERS):
            fleet.add_cluster(f"cluster-{index}", fleet.workload.kubeconfig(fleet.workload.client_certificate()))
        with serving(session.scratch / "many-clusters", "--kubeconfig", kubeconfig) as server:
            yield from footprint(server, 4 * session.seconds)
