"""A dump of a cluster that has Karpenter and no Cluster API."""

import pytest
import yaml

from support.audit import entry
from support.objects import stamp
from support.poolbook import Server, import_files, run


def dumped(api_version, kind, name, labels=None, **fields):
    metadata = {"name": name, "labels": labels or {}, "creationTimestamp": stamp(0)}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("karpenter")
    labels = {"karpenter.sh/nodepool": "default", "karpenter.sh/capacity-type": "spot"}
    items = [
        dumped("v1", "Node", "a", labels),
        dumped("karpenter.sh/v1", "NodePool", "default", status={"resources": {"nodes": "1"}}),
        dumped("karpenter.sh/v1", "NodeClaim", "default-a", labels, status={"nodeName": "a"}),
    ]
    (folder / "dump.yaml").write_text(yaml.safe_dump({"apiVersion": "v1", "kind": "List", "items": items}))
    assert import_files(folder / "store", "--cluster=shop/prod", folder / "dump.yaml")["accepted"] == 3
    with Server(folder / "store") as running:
        yield running


def test_it_is_covered_under_its_own_name_alone(server):
    assert [(each["source"], each["covered"]) for each in server.items("/v1/coverage")] == [("shop/prod", True)]


def test_kubectl_starts_in_it_and_gets_karpenters_kinds(server, kubectl, tmp_path):
    (tmp_path / "config").write_text(run("poolbook", "kubeconfig", "--server", server.url).stdout)
    past = kubectl.using("--kubeconfig", tmp_path / "config")
    assert past.rows("get nodepools")[1] == ["default", "1", "0s"]
    assert past.rows("get nodeclaim default-a")[1] == ["default-a", "spot", "a", "0s"]
    assert [item["kind"] for item in past.items("get karpenter -n other")] == ["NodeClaim", "NodePool"]


def test_audit_entries_about_karpenters_kinds_are_kept(server):
    for resource, accepted in [("nodepools", 1), ("nodeclaims", 1), ("nodeoverlays", 0)]:
        write = entry(0, "alice", target=f"{resource}/default") | {"auditID": resource}
        write["objectRef"] = {"apiGroup": "karpenter.sh", "apiVersion": "v1", "resource": resource, "name": "default"}
        assert server.post("/v1/events", [write], cluster="shop/prod")["accepted"] == accepted
