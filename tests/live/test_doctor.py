"""`poolbook doctor` against real API servers."""

import os
import subprocess

import pytest

from live.fleet import GROUP, make_token
from live.kube import ADMIN_TOKEN, find_program
from live.network import Relay
from support.doctor import Checkup

CLUSTERS = {"apiGroups": [GROUP], "resources": ["clusters"], "verbs": ["list"]}


@pytest.fixture
def examine(fleet, kubeconfig_flags, tmp_path):
    def run_doctor(*flags, kubeconfig=True, **options):
        scope = ["--namespace", fleet.namespace]
        return Checkup(tmp_path / "store", *kubeconfig_flags(kubeconfig), *scope, *flags, **options)

    return run_doctor


def follow_advice(checkup, area, server, folder):
    """Runs the commands that it gives, as the cluster's admin."""
    (folder / "admin").write_text(server.kubeconfig())
    env = {"PATH": os.path.dirname(find_program("kubectl")), "KUBECONFIG": folder / "admin", "HOME": folder}
    commands = [command for key in checkup.trouble(area) for command in checkup[key]["commands"]]
    subprocess.run(["/bin/sh", "-ec", "\n".join(commands)], env=env, check=True)


def test_a_whole_setup_passes_and_another_cluster_does_not(fleet, watch, examine):
    watch().stop()
    checkup = examine("--kubernetes-auth")
    assert checkup.trouble("management", fleet.source) == {} and ADMIN_TOKEN not in checkup.output
    assert checkup.detail("management", "Cluster API") == "Clusters found: 1"
    assert checkup.detail("management", "identity") == "it is the cluster that the store records"
    assert checkup.detail(fleet.source, "connection") == f"127.0.0.1:{fleet.workload.port} knows it as admin"
    assert {(fleet.source, "watch nodes"), ("management", "create tokenreviews.authentication.k8s.io")} <= set(checkup)

    other = examine(kubeconfig=fleet.workload.kubeconfig(), status=1)
    assert other.trouble("default/test") == {("default/test", name): "failed" for name in ("identity", "Cluster API")}


def test_missing_verbs_are_named_and_its_commands_grant_them(fleet, examine, watch, tmp_path):
    kinds = ["machinepools", "machines", "machinehealthchecks"]
    rules = [CLUSTERS, {"apiGroups": [GROUP], "resources": kinds, "verbs": ["list", "watch"]}]
    rules += [{"apiGroups": [""], "resources": ["events"], "verbs": ["list"]}]
    kubeconfig = fleet.management.kubeconfig({"token": make_token(fleet.management, fleet.namespace, rules)})
    fleet.workload.call("POST", "/api/v1/namespaces", {"metadata": {"name": fleet.namespace}})
    nodes = [{"apiGroups": [""], "resources": ["nodes"], "verbs": ["list"]}]
    token = make_token(fleet.workload, fleet.namespace, nodes, cluster_wide=True)
    fleet.set_kubeconfig(fleet.workload.kubeconfig({"token": token}))

    first = examine(kubeconfig=kubeconfig, status=1)
    expected = {
        "get namespaces/kube-system": "warning",
        f"watch clusters.{GROUP} in {fleet.namespace}": "failed",
        f"watch events in {fleet.namespace}": "warning",
        f"get secrets/prod-kubeconfig in {fleet.namespace}": "failed",
    }
    found = {name: status for (_, name), status in first.trouble("management").items()}
    assert {name: found[name] for name in found if ".infrastructure." not in name} == expected  # Other tests add those.
    follow_advice(first, "management", fleet.management, tmp_path)

    second = examine(kubeconfig=kubeconfig, status=1)
    assert second.trouble("management") == {} and second.trouble(fleet.source)[fleet.source, "watch nodes"] == "failed"
    follow_advice(second, fleet.source, fleet.workload, tmp_path)
    watch(kubeconfig=kubeconfig)


def test_bad_credentials_and_each_workload_cluster_that_is_out_of_reach(fleet, examine):
    refused = examine(kubeconfig=fleet.management.kubeconfig({"token": "not-a-token"}), status=1)
    assert "401" in refused.detail("management", "connection") and "not-a-token" not in refused.output
    nobody = examine(kubeconfig=fleet.management.kubeconfig({"token": ""}), status=1)
    assert nobody.detail("management", "connection").endswith("takes it for anonymous")

    with Relay(fleet.workload) as relay:
        relay.state = "down"
        fleet.add_cluster("down", fleet.workload.kubeconfig(server=relay.url))
        fleet.add_cluster("expired", fleet.workload.kubeconfig({"token": "not-a-token"}))
        fleet.add_cluster("garbled", "{")
        fleet.create(
            "Cluster", "new", spec={}, status={"conditions": [{"type": "ControlPlaneInitialized", "status": "False"}]}
        )
        checkup = examine(status=1)
    found = {area.split("/")[1]: status for (area, _), status in checkup.trouble().items() if "/" in area}
    assert found == {"down": "failed", "expired": "failed", "garbled": "failed", "new": "warning"}
    assert str(relay.port) in checkup.detail(f"{fleet.namespace}/down", "connection")


def test_the_lease_is_tried_and_left_as_it_is(fleet, examine, seaweed):
    leases = f"/apis/coordination.k8s.io/v1/namespaces/{fleet.namespace}/leases"
    flags = ["--bucket", seaweed.new_url(), "--lease", f"{fleet.namespace}/writer"]
    rule = {"apiGroups": ["coordination.k8s.io"], "resources": ["leases"], "verbs": ["get", "update"]}
    limited = fleet.management.kubeconfig({"token": make_token(fleet.management, fleet.namespace, [rule])})

    def verbs(*more, **options):
        checkup = examine(*flags, *more, env=seaweed.env, **options)
        return {name.split()[0]: check["status"] for (_, name), check in checkup.items() if " leases." in name}

    assert verbs() == {"get": "ok", "update": "ok", "create": "ok"}
    assert verbs(kubeconfig=limited, status=1) == {"get": "ok", "update": "ok", "create": "warning"}
    lease = fleet.management.call("POST", leases, {"metadata": {"name": "writer"}, "spec": {"holderIdentity": "other"}})
    assert verbs() == {"get": "ok", "update": "ok"}
    assert fleet.management.call("GET", f"{leases}/writer") == lease

    flags[-1] = "default/writer"
    assert verbs(kubeconfig=limited, status=1) == {"get": "warning", "update": "warning"}
    assert verbs("--read-only", kubeconfig=limited) == {}  # Nor does a reader need the rest that it lacks.
