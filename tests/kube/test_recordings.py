"""kubectl against two moments of a recording in each API version, held against the recording's own lines."""

import gzip
import json
import re

import pytest
import yaml

from support.poolbook import RECORDINGS, Server, import_files

POOL_COLUMNS = {
    "v1beta1": "NAMESPACE NAME CLUSTER REPLICAS PHASE AGE VERSION",
    "v1beta2": "NAMESPACE NAME CLUSTER DESIRED CURRENT READY AVAILABLE UP-TO-DATE PHASE AGE VERSION",
}


def condition(obj, kind):
    return next(each["status"] for each in obj["status"]["conditions"] if each["type"] == kind)


class Recording:
    def __init__(self, version):
        self.version, self.file = version, RECORDINGS / f"{version}-health/watch.jsonl.gz"
        self.lines = [json.loads(line) for line in gzip.decompress(self.file.read_bytes()).splitlines()]
        nodes = [line for line in self.lines if line["object"]["kind"] == "Node"]
        self.cluster = nodes[0]["source"]
        self.namespace = self.cluster.split("/")[0]
        # As the first Node falls silent, and once the last has gone.
        silent = next(line for line in nodes if condition(line["object"], "Ready") == "Unknown")
        self.moments = silent["time"], [line for line in nodes if line["type"] == "DELETED"][-1]["time"]

    def objects(self, kind, time):
        last, source = {}, self.cluster if kind == "Node" else "management"
        for line in self.lines:
            if line["time"] <= time and (line["source"], line["object"]["kind"]) == (source, kind):
                last[line["object"]["metadata"].get("namespace"), line["object"]["metadata"]["name"]] = line
        return [line["object"] for _, line in sorted(last.items()) if line["type"] != "DELETED"]


@pytest.fixture(scope="module", params=POOL_COLUMNS)
def recording(request, tmp_path_factory):
    made, data = Recording(request.param), tmp_path_factory.mktemp("store")
    import_files(data, made.file)
    with Server(data) as made.server:
        yield made


def test_objects_come_back_as_they_were_recorded(recording, kubectl):
    kinds = ["Cluster", "MachinePool", "Machine", "MachineHealthCheck", "DockerMachinePool", "Event"]
    seen = []
    for time in recording.moments:
        done = kubectl.at(recording.server, time).run(
            "get cl,mp,ma,mhc,dockermachinepools,ev -A -o yaml --show-managed-fields --chunk-size 4"
        )
        assert done.stderr == ""
        seen.append(yaml.load(done.stdout, yaml.CSafeLoader)["items"])
        assert seen[-1] == [obj for kind in kinds for obj in recording.objects(kind, time)]
        assert {obj["kind"] for obj in seen[-1]} == set(kinds)
        assert kubectl.at(recording.server, time, recording.cluster).items("get no") == recording.objects("Node", time)
    assert seen[0] != seen[1]


def test_one_object_has_its_very_bytes(recording):
    time = recording.moments[0]
    [pool] = recording.objects("MachinePool", time)
    path = f"/apis/{pool['apiVersion']}/namespaces/{recording.namespace}/machinepools/{pool['metadata']['name']}"
    with recording.server.open(f"/kube/{time}{path}") as reply:
        assert reply.read().strip() in gzip.decompress(recording.file.read_bytes())


def test_pools_have_the_columns_of_their_version(recording, kubectl):
    for time in recording.moments:
        header, row = kubectl.at(recording.server, time).rows("get machinepools -A")
        assert header == POOL_COLUMNS[recording.version].split()
        [pool] = recording.objects("MachinePool", time)
        assert row[:3] == [recording.namespace, pool["metadata"]["name"], pool["spec"]["clusterName"]]
        assert row[3] == str(pool["status" if recording.version == "v1beta1" else "spec"]["replicas"])
        assert (row[-3], row[-1]) == (pool["status"]["phase"], pool["spec"]["template"]["spec"]["version"])


def test_nodes_by_label_and_wide(recording, kubectl):
    role, states = "node-role.kubernetes.io/control-plane", set()
    for time in recording.moments:
        header, *rows = kubectl.at(recording.server, time, recording.cluster).rows(f"get nodes -l !{role} -o wide")
        assert header[:7] == "NAME STATUS ROLES AGE VERSION INTERNAL-IP EXTERNAL-IP".split()
        nodes = recording.objects("Node", time)
        workers = [node for node in nodes if role not in node["metadata"]["labels"]]
        assert 0 < len(rows) == len(workers) < len(nodes)
        for row, node in zip(rows, workers):
            info, state = node["status"]["nodeInfo"], row[1].split(",")[0]
            assert (row[0], state == "Ready") == (node["metadata"]["name"], condition(node, "Ready") == "True")
            assert row[4:6] == [info["kubeletVersion"], node["status"]["addresses"][0]["address"]]
            assert row[-2:] == [info["kernelVersion"], info["containerRuntimeVersion"]]
            states.add(state)
    assert states == {"Ready", "NotReady"}


def test_describe_shows_the_object_and_its_events(recording, kubectl):
    for time in recording.moments:
        management = kubectl.at(recording.server, time).using("-n", recording.namespace)
        for kind in ("MachinePool", "Machine"):
            metadata = recording.objects(kind, time)[-1]["metadata"]
            text, events = management.run(f"describe {kind} {metadata['name']}").stdout.split("\nEvents:")
            assert re.search(rf"Resource Version: +{metadata['resourceVersion']}\n", text)
            own = [
                each for each in recording.objects("Event", time) if each["involvedObject"]["uid"] == metadata["uid"]
            ]
            assert own or kind == "Machine"
            assert sorted(re.findall(r"(?m)^  (?:Normal|Warning) +(\w+)", events)) == sorted(e["reason"] for e in own)

        node = min(recording.objects("Node", time), key=lambda node: condition(node, "Ready") == "True")
        done = kubectl.at(recording.server, time, recording.cluster).run(f"describe node {node['metadata']['name']}")
        assert re.search(rf"\n  Ready +{condition(node, 'Ready')} ", done.stdout)
        assert node["spec"]["providerID"] in done.stdout and "the log holds no leases" in done.stdout
        assert done.stderr == "Warning: Pods are not recorded, so none are shown\n"


def test_discovery_has_short_names_and_prefers_the_recorded_version(recording, kubectl):
    for time in recording.moments:
        rows = kubectl.at(recording.server, time).rows("api-resources")
        assert ["machinepools", "mp", f"cluster.x-k8s.io/{recording.version}", "true", "MachinePool"] in rows
        infrastructure = f"infrastructure.cluster.x-k8s.io/{recording.version}"
        assert ["dockermachinepools", infrastructure, "true", "DockerMachinePool"] in rows
    workload = kubectl.at(recording.server, time, recording.cluster)
    assert workload.names("api-resources") == ["events", "namespaces", "nodes"]
    assert workload.rows("api-versions") == [["v1"]]
    assert "Server Version: v1.34.0+poolbook" in workload.run("version").stdout
