"""Two API servers for the whole suite, and a namespace of its own for each test."""

import contextlib
import itertools
import os

import pytest

from live.fleet import Fleet, install_crd
from live.kube import ApiServer, find_program
from live.recorder import Recorder
from support.poolbook import run

NAMESPACES = (f"team-{number}" for number in itertools.count(1))


@pytest.fixture(scope="package")
def start_api_server(tmp_path_factory):
    """Starts an API server, with any further flags, that lasts to the end of the suite. Call its `wait_ready`."""
    if not (find_program("kube-apiserver") and find_program("etcd")):
        missing = "kube-apiserver and etcd are neither in KUBEBUILDER_ASSETS nor on the PATH"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(missing)
    with contextlib.ExitStack() as running:

        def start(name, flags=()):
            server = ApiServer(tmp_path_factory.mktemp(name), flags)
            running.callback(server.stop)
            server.start()
            return server

        yield start


@pytest.fixture(scope="package")
def api_servers(start_api_server):
    management, workload = start_api_server("management"), start_api_server("workload")
    management.wait_ready()
    for kind in ("Cluster", "MachinePool", "Machine", "MachineHealthCheck"):
        install_crd(management, kind)
    workload.wait_ready()
    return management, workload


@pytest.fixture
def fleet(api_servers):
    made = Fleet(*api_servers, next(NAMESPACES))
    yield made
    made.delete("Cluster", "")


@pytest.fixture
def kubeconfig_flags(fleet, tmp_path):
    """The flags for the text of a kubeconfig. True is the management cluster's, and False is none."""

    def flags(kubeconfig):
        if not kubeconfig:
            return []
        (tmp_path / "kubeconfig").write_text(fleet.management.kubeconfig() if kubeconfig is True else kubeconfig)
        return ["--kubeconfig", tmp_path / "kubeconfig"]

    return flags


@pytest.fixture
def watch(fleet, kubeconfig_flags, tmp_path):
    """Starts poolbook on the test's one store, and waits until the fleet's sources, or those named, are covered."""
    with contextlib.ExitStack() as running:

        def start(*flags, kubeconfig=True, all_namespaces=False, wait_for=None, env=None):
            scope = [] if all_namespaces else ["--namespace", fleet.namespace]
            recorder = Recorder(fleet, tmp_path, *kubeconfig_flags(kubeconfig), *scope, *flags, env=env)
            running.enter_context(recorder)
            for source in wait_for or ["management", fleet.source]:
                recorder.wait_covered(source)
            return recorder

        yield start


@pytest.fixture
def refusal_of(kubeconfig_flags, tmp_path):
    """What `serve` says as it refuses to start on that store."""

    def refusal(*flags, kubeconfig=True, status=2):
        flags = ["--data", tmp_path / "store", "--listen", "127.0.0.1:0", *kubeconfig_flags(kubeconfig), *flags]
        return run("poolbook", "serve", *flags, status=status).stderr

    return refusal
