"""The change register: which changes it lists, and what it says of each."""

import csv
import io
import json

import pytest

from proofs.logs import verify
from support import audit
from support.objects import CAPI, Fleet, export_line, stamp
from support.poolbook import RECORDINGS, Server, import_files

COLUMNS = "time,cluster,pool,change,before,after,actor,how known,allowed,reference,seq,poolKind,kind,name".split(",")
TICKET = "metadata.annotations[example.com/ticket]"
SETTINGS = ("--set", "changes.allowedActors=ci , system:*", "--set", "changes.referenceAnnotation=example.com/ticket")


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path, *SETTINGS) as running:
        yield running


def register(server, **query):
    text = server.get("/v1/export", format="csv", **query).decode()
    reader = csv.DictReader(io.StringIO(text, newline=""), strict=True)
    assert reader.fieldnames == COLUMNS and text.endswith("\r\n")
    return list(reader)


def cells(rows, *columns):
    return [tuple(row[column] for column in columns) for row in rows]


def steps(fleet, *changes, apart=60):
    """Each change is the words for the pool `workers`, or a kind, a name and words."""
    lines = []
    for change in changes:
        fleet.seconds += apart
        kind, name, words = change if isinstance(change, tuple) else ("pool", "workers", change)
        lines.append(fleet.write(kind, name, **words))
    return lines


def written_by(line, user, target="machinepools/workers", **members):
    seconds = (int(line["time"][11:13]) * 60 + int(line["time"][14:16])) * 60
    return audit.entry(seconds - 0.1, user, target=target, responseObject=line["object"], **members)


def as_kind(line, group, kind):
    line["object"].update(apiVersion=f"{group}/v1beta2", kind=kind)
    return line


def test_it_lists_what_people_change_and_not_what_controllers_report(server):
    fleet = Fleet()
    config = {"spec.template.spec.bootstrap.configRef": "{kind: KubeadmConfig, name: one}"}
    lines = steps(
        fleet,
        ("infra", "asg", {"spec.maxSize": 5}),
        {"replicas": 2, "infra": "asg", **config},
        {"ids": "a,b", "secret": "made", "refs": "a", "finalizers": "capi"},
        ("infra", "asg", {"ids": "a,b", "status.replicas": 2}),
        ("node", "a", {}),
        {"replicas": 3, "version": "v1.34.0"},
        {"spec.template.spec.bootstrap.configRef.name": "two"},
        ("infra", "asg", {"spec.maxSize": 9}),
        {"@paused": ""},
        {"@paused": "null"},
        {"api": "v1beta3", "spec.moved": 1},
        {"deleting": ""},
    )
    server.post("/v1/events", [*lines, fleet.delete("infra", "asg"), fleet.delete("pool", "workers")])
    rows = register(server)
    assert cells(rows, "change", "before", "after") == [
        ("created", "", "replicas 2, version v1.33.0"),
        ("replicas", "2", "3"),
        ("version", "v1.33.0", "v1.34.0"),
        ("spec.template.spec.bootstrap.configRef.name", "one", "two"),
        ("AWSMachinePool spec.maxSize", "5", "9"),
        ("paused", "no", "yes"),
        ("paused", "yes", "no"),
        ("deleted", "replicas 3, version v1.34.0", ""),
    ]
    assert set(cells(rows, "cluster", "pool")) == {("team/prod", "team/workers")}
    for row in rows:
        assert server.get(f"/v1/events/{row['seq']}")["time"] == row["time"]
    assert register(server, pool="team/workers") == rows == register(server, cluster="team/prod")
    assert register(server, type="object.added") == rows[:1]
    assert register(server, from_=rows[1]["time"], to=rows[4]["time"]) == rows[1:4]
    for row in rows:
        assert register(server, after=row["seq"]) == [each for each in rows if int(each["seq"]) > int(row["seq"])]


def test_deployments_and_control_planes_are_in_it_and_among_their_clusters_events(server):
    fleet = Fleet()
    deployment = steps(fleet, {"replicas": 1}, {"replicas": 4, "spec.minReadySeconds": 5}, {"version": "v1.34.0"})
    first = {"cluster": "", "spec.clusterName": "null", f"metadata.labels[{CAPI}/cluster-name]": "prod"}
    words = [{**first, "spec.template": "null", "spec.version": "v1.33.0"}, {"spec.version": "v1.34.0", "replicas": 3}]
    plane = steps(fleet, *[("pool", "cp", each) for each in words])
    lines = [as_kind(line, CAPI, "MachineDeployment") for line in deployment]
    lines += [as_kind(line, f"controlplane.{CAPI}", "KubeadmControlPlane") for line in plane]
    entries = [written_by(lines[1], "ann", "machinedeployments/workers"), written_by(lines[4], "ci", "x/cp")]
    entries[1]["objectRef"].update(resource="kubeadmcontrolplanes", apiGroup=f"controlplane.{CAPI}")
    server.post("/v1/events", lines + entries)
    rows = register(server, cluster="team/prod")
    assert cells(rows, "pool", "change", "before", "after", "actor") == [
        ("team/workers", "MachineDeployment created", "", "replicas 1, version v1.33.0", ""),
        ("team/workers", "MachineDeployment spec.minReadySeconds", "", "5", "ann"),
        ("team/workers", "MachineDeployment replicas", "1", "4", "ann"),
        ("team/workers", "MachineDeployment version", "v1.33.0", "v1.34.0", ""),
        ("team/cp", "KubeadmControlPlane created", "", "version v1.33.0", ""),
        ("team/cp", "KubeadmControlPlane replicas", "", "3", "ci"),
        ("team/cp", "KubeadmControlPlane version", "v1.33.0", "v1.34.0", "ci"),
    ]
    assert len(server.items("/v1/events", cluster="team/prod", type="object.*")) == len(lines)
    assert register(server, cluster="team/other") == []


def test_a_cluster_has_rows_for_its_pausing_and_for_each_entry_of_its_topology(server):
    def workers(*entries):
        return {"spec.topology.workers.machineDeployments": json.dumps(entries)}

    a, b, bigger = {"name": "a", "replicas": 1}, {"name": "b"}, {"name": "a", "replicas": 3}
    password = {"spec.topology.variables": "[{name: registry, value: {password: hunter2-is-secret}}]"}
    changes = [
        {"spec.topology.version": "v1.33.0", **workers(a)},
        {"spec.controlPlaneEndpoint.host": "api", "spec.infrastructureRef.name": "made", "spec.paused": "false"},
        {"spec.topology.version": "v1.34.0"},
        workers(a, b),
        workers(bigger, b),
        workers(b, bigger),
        workers(bigger),
        {"spec.paused": "true"},
        {"spec.paused": "null", "@paused": ""},
        {"deleting": ""},
        password,
    ]
    fleet = Fleet()
    lines = steps(fleet, *[("cluster", "prod", words) for words in changes])
    server.post("/v1/events", [*lines, fleet.delete("cluster", "prod"), written_by(lines[4], "ann", "clusters/prod")])
    *rows, secret = register(server, cluster="team/prod")
    listed = "Cluster spec.topology.workers.machineDeployments"
    assert cells(rows, "change", "before", "after", "actor") == [
        ("Cluster created", "", "spec.topology.version v1.33.0", ""),
        ("Cluster spec.topology.version", "v1.33.0", "v1.34.0", ""),
        (f"{listed}[b]", "", '{"name":"b"}', ""),
        (f"{listed}[a].replicas", "1", "3", "ann"),
        (f"{listed} order", '["a","b"]', '["b","a"]', ""),
        (f"{listed}[b]", '{"name":"b"}', "", ""),
        ("Cluster spec.paused", "no", "yes", ""),
        ("Cluster paused", "no", "yes", ""),
        ("Cluster spec.paused", "yes", "no", ""),
        ("Cluster deleted", "spec.topology.version v1.34.0", "", ""),
    ]
    assert set(cells(rows, "cluster", "pool", "poolKind", "kind", "name")) == {("team/prod", "", "", "Cluster", "prod")}
    assert secret["change"] == "Cluster spec.topology.variables[registry]"
    assert "[redacted]" in secret["after"] and "hunter2" not in secret["after"]


def test_a_health_check_has_rows_for_its_edits_and_none_for_its_conversion(server):
    def conditions(field, **timeout):
        return {field: json.dumps([{"type": "Ready", "status": status, **timeout} for status in ("False", "Unknown")])}

    old = "spec.unhealthyConditions"
    changes = [
        {"api": "v1beta1", "spec.maxUnhealthy": "40%", **conditions(old, timeout="5m")},
        conditions(old, timeout="5m0s"),
        {"spec.maxUnhealthy": "100%", **conditions(old, timeout="1m")},
        {"api": "v1beta2", "spec.maxUnhealthy": "null", old: "null"}
        | conditions("spec.checks.unhealthyNodeConditions", timeoutSeconds=60),
    ]
    server.post("/v1/events", steps(Fleet(), *[("check", "health", words) for words in changes]))
    assert cells(register(server, cluster="team/prod"), "change", "before", "after") == [
        ("MachineHealthCheck created", "", ""),
        ("MachineHealthCheck spec.maxUnhealthy", "40%", "100%"),
        (f"MachineHealthCheck {old}[Ready=False].timeout", "5m0s", "1m"),
        (f"MachineHealthCheck {old}[Ready=Unknown].timeout", "5m0s", "1m"),
    ]


def test_a_default_is_nobodys_change_unless_a_person_wrote_it(server):
    def holding(**fields_by_manager):
        entries = [{"manager": "capa", "subresource": "status"}]
        for manager, fields in fields_by_manager.items():
            held = {"f:spec": {f"f:{field}": {} for field in fields}}
            entries.append({"manager": manager, "apiVersion": f"controlplane.{CAPI}/v1beta2", "fieldsV1": held})
        return {"metadata.managedFields": json.dumps(entries)}

    changes = [
        {"metadata.generation": 1, "spec.region": "a"},
        {"spec.byNewCRD": 1},
        {"metadata.generation": 2, "spec.controlPlaneEndpoint.host": "api"},
        {"metadata.generation": 3, "spec.byWebhook": 1, **holding(flux=["region"])},
        {"metadata.generation": 4, "spec.vpc": "made", **holding(flux=["region"], capa=["vpc"])},
        {"metadata.generation": 5, "spec.logging": "all", **holding(flux=["region", "logging"], capa=["vpc"])},
        {"metadata.generation": 6, "spec.sly": 1, **holding(flux=["region", "logging"], capa=["vpc", "sly"])},
    ]
    lines = steps(Fleet(), *[("pool", "eks", words) for words in changes])
    lines = [as_kind(line, f"controlplane.{CAPI}", "AWSManagedControlPlane") for line in lines]
    server.post("/v1/events", [*lines, written_by(lines[-1], "mallory", "awsmanagedcontrolplanes/eks")])
    assert cells(register(server)[1:], "change", "actor") == [
        ("AWSManagedControlPlane spec.logging", "flux"),
        ("AWSManagedControlPlane spec.sly", "mallory"),
    ]


def of_karpenter(line, kind, source="team/prod"):
    line["object"].update(apiVersion="karpenter.sh/v1", kind=kind)
    del line["object"]["metadata"]["namespace"]
    return line | {"source": source}


def bundled_register(server, **query):
    """The rows of a bundle, which must verify."""
    bundle = server.get("/v1/export", format="bundle", **query).decode()
    report = verify("-", stdin=bundle)
    assert report["verdict"] == "consistent" and "worked out again" not in str(report["notes"])
    text = "".join(json.loads(line).get("register", "") for line in bundle.splitlines())
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_pools_of_one_name_are_told_apart(server):
    fleet = Fleet()
    sized = [{"replicas": 1}, {"replicas": 2}]
    lines = steps(fleet, *sized)
    for kind in ("MachineDeployment", "MachineSet"):
        fleet.objects.clear()
        lines += [as_kind(line, CAPI, kind) for line in steps(fleet, *sized)]
    owned = {"metadata.ownerReferences": "[{kind: MachineDeployment, name: workers}]"}
    revision = steps(fleet, *[("pool", "workers-x", words | owned) for words in sized])
    lines += [as_kind(line, CAPI, "MachineSet") for line in [*revision, fleet.delete("pool", "workers-x")]]
    zones = "spec.template.spec.requirements"
    for cluster in ("prod", "test"):
        fleet.objects.clear()
        words = [{zones: f"[{{key: zone, operator: In, values: [{values}]}}]"} for values in ("a", f"a, {cluster}")]
        made = steps(fleet, *[("canary", "workers", each) for each in words])
        lines += [of_karpenter(line, "NodePool", f"team/{cluster}") for line in made]
    server.post("/v1/events", lines)

    rows = register(server)
    assert set(cells(rows, "pool", "name")) == {("team/workers", "workers")}
    assert cells(rows[1::2], "cluster", "poolKind", "change", "after") == [
        ("team/prod", "MachinePool", "replicas", "2"),
        ("team/prod", "MachineDeployment", "MachineDeployment replicas", "2"),
        ("team/prod", "MachineSet", "MachineSet replicas", "2"),
        ("team/prod", "NodePool", f"NodePool {zones}[zone].values", '["a","prod"]'),
        ("team/test", "NodePool", f"NodePool {zones}[zone].values", '["a","test"]'),
    ]
    for first in range(0, len(rows), 2):
        query = {"pool": "team/workers", "kind": rows[first]["kind"], "cluster": rows[first]["cluster"]}
        assert register(server, **query) == rows[first : first + 2] == bundled_register(server, **query)
    assert register(server, cluster="team/test") == rows[-2:]


def test_a_machine_or_a_node_has_a_row_only_if_a_person_deleted_it(server):
    def delete(kind, name, *users, waits=False):
        fleet.seconds += 60
        for user in users:
            entry = audit.entry(fleet.seconds - 0.1, user, "delete", f"{kind}s/{name}")
            (of_workload if kind == "node" else lines).append(entry)
        if waits:
            lines.extend(steps(fleet, (kind, name, {"deleting": ""}), apart=0))
            lines.extend(steps(fleet, (kind, name, {"Ready": "False"})))
        lines.append(fleet.delete(kind, name))

    fleet, of_workload = Fleet(), []
    deployment = {f"metadata.labels[{CAPI}/deployment-name]": "web"}
    lines = [as_kind(fleet.write("pool", "web", replicas=2), CAPI, "MachineDeployment")]
    lines += [as_kind(fleet.write("pool", "web-x", **deployment), CAPI, "MachineSet")]
    lines += [fleet.write("pool", "workers", replicas=1, ids="listed")]
    lines += [fleet.write("machine", name, **deployment) for name in ("by-ann", "routine", "unknown", "either")]
    nodes = {
        "owned": {"@owner-kind": "MachineSet", "@owner-name": "web-x"},
        "listed": {},
        "claimed": {"metadata.labels[karpenter.sh/nodepool]": "spot"},
        "grouped": {"metadata.labels[eks.amazonaws.com/nodegroup]": "blue"},
        "routine": {},
    }
    for beat in range(3):
        lines += steps(fleet, *[("node", name, words | {"status.beat": beat}) for name, words in nodes.items()])
    start = fleet.seconds + 1
    delete("machine", "by-ann", "ann", waits=True)
    delete("machine", "routine", audit.CONTROLLER, waits=True)
    delete("machine", "unknown")
    delete("machine", "either", "ann", audit.CONTROLLER)
    for name in nodes:
        delete("node", name, audit.CONTROLLER if name == "routine" else "bob", waits=name == "claimed")
    lines.append(fleet.write("node", "owned"))  # It registers again.
    server.post("/v1/events", lines)
    server.post("/v1/hooks/kubernetes-audit/team/prod", audit.event_list(*of_workload))

    rows = register(server, from_=stamp(start))
    assert cells(rows, "change", "name", "pool", "poolKind", "actor") == [
        ("Machine deleted", "by-ann", "team/web", "MachineDeployment", "ann"),
        ("Machine deleted", "either", "team/web", "MachineDeployment", f"ann or {audit.CONTROLLER}"),
        ("Node deleted", "owned", "team/web", "MachineDeployment", "bob"),
        ("Node deleted", "listed", "team/workers", "MachinePool", "bob"),
        ("Node deleted", "claimed", "team/spot", "NodePool", "bob"),
        ("Node deleted", "grouped", "team/blue", "NodeGroup", "bob"),
    ]
    assert register(server, from_=stamp(start), pool="team/web") == rows[:3]
    # The last of these starts while the first Machine is being deleted.
    for since in (0, start, start + 90):
        for part in (
            {},
            {"pool": "team/web"},
            {"pool": "team/blue"},
            {"cluster": "team/prod"},
            {"type": "object.deleted"},
        ):
            query = {"from_": stamp(since), **part}
            assert bundled_register(server, **query) == register(server, **query)


def test_an_actor_is_allowed_by_the_settings_of_the_changes_moment(server):
    fleet = Fleet()
    managed = "[{manager: ci, operation: Update, subresource: scale, fieldsV1: {'f:spec': {'f:replicas': {}}}}]"
    lines = steps(fleet, *[{"replicas": n} for n in range(5)], {"replicas": 5, "metadata.managedFields": managed})
    entries = [written_by(lines[1], "ci"), written_by(lines[2], "ann", impersonatedUser={"username": "ci"})]
    entries += [audit.entry(239.9, user) for user in ("ann", "ci")] + [audit.entry(299.9, user) for user in "ab"]
    server.post("/v1/events", lines + entries)
    widened = {"rulesVersion": 2, "set": {"changes.allowedActors": "ann"}}
    server.post("/v1/events", export_line(stamp(fleet.seconds), "settings.changed", "poolbook", widened))
    (later,) = steps(fleet, {"replicas": 6, "metadata.managedFields": "null"})
    server.post("/v1/events", [later, written_by(later, "ann")])
    assert cells(register(server), "actor", "how known", "allowed") == [
        ("", "unknown", "unknown"),
        ("ci", "audit", "yes"),
        ("ann", "audit, acting as ci", "no"),
        ("ann or ci", "audit, ambiguous", "unknown"),
        ("a or b", "audit, ambiguous", "no"),
        ("ci", "fieldManager", "yes (unverified)"),
        ("ann", "audit", "yes"),
    ]


def test_a_resize_in_the_cloud_is_its_callers(server):
    lines = steps(Fleet(), {"replicas": 1, "infra": "workers-asg", "@replicas-managed-by": "it"}, {"replicas": 4})
    server.post("/v1/events", [*lines, written_by(lines[1], audit.CONTROLLER), audit.resize(90, "arn:bob", 4)])
    relayed = f"cloud, relayed by {audit.CONTROLLER}"
    assert cells(register(server), "actor", "how known", "allowed")[1] == ("arn:bob", relayed, "no")


def test_a_reference_vouches_for_one_change(server):
    fleet = Fleet()
    lines = steps(
        fleet,
        {"replicas": 0, TICKET: "CHG-1"},
        {"replicas": 1},
        {"replicas": 2, TICKET: "CHG-2"},
        {TICKET: "CHG-3"},
        {"ids": "a"},
        {"replicas": 3},
        {"replicas": 4},
        {"replicas": 5, TICKET: "null"},
        {TICKET: "CHG-4"},
    )
    server.post("/v1/events", lines + steps(fleet, {"replicas": 6}, apart=7200))
    expected = ["CHG-1", "stale: CHG-1", "CHG-2", "CHG-3", "stale: CHG-3", "", "stale: CHG-4"]
    rows = register(server)
    assert [row["reference"] for row in rows] == expected
    assert register(server, from_=rows[3]["time"]) == rows[3:]


def test_what_was_not_seen_to_happen_says_so(server):
    fleet = Fleet()
    (old,) = steps(fleet, {"replicas": 1, "metadata.creationTimestamp": "'2025-01-01T00:00:00Z'", TICKET: "CHG-0"})
    late_end = fleet.delete("pool", "workers")
    (again,) = steps(fleet, {"replicas": 2})
    server.post("/v1/events", [old, again, {**late_end, "time": again["time"]}, *steps(fleet, {"replicas": 3})])
    assert cells(register(server), "change", "reference") == [
        ("first seen", ""),
        ("deleted", ""),
        ("created", ""),
        ("replicas", ""),
    ]


def test_a_cell_is_never_a_formula(server):
    texts = {
        "=1+1": "'=1+1",
        "+1": "'+1",
        "-1": "'-1",
        "@SUM(A1)": "'@SUM(A1)",
        "   =1": "'   =1",
        "＝1": "'＝1",
        "\tx": "'\tx",
        "\rx": "'\rx",
        "a;=1": "a;'=1",
        "a\n=1": "a\n'=1",
        'Zoë said "a, b"\nand left': 'Zoë said "a, b"\nand left',
        "a-b=c\x1b[2J": "a-b=c\\x1b[2J",
        "é" * 20000: "é" * 16000 + " [cut]",
    }
    lines = steps(Fleet(), *[{"version": text, TICKET: json.dumps(text)} for text in ["v1", *texts]])
    server.post("/v1/events", [*lines, written_by(lines[1], "=cmd|' /C calc'!A0")])
    rows = register(server)[1:]
    assert cells(rows, "after", "reference") == [(safe, safe) for safe in texts.values()]
    assert rows[0]["actor"] == "'=cmd|' /C calc'!A0"
    plain = server.get("/v1/export", format="csv")
    assert server.get("/v1/export", format="csv", bom="true") == b"\xef\xbb\xbf" + plain


@pytest.mark.parametrize("name", ["v1beta2-kubectl", "v1beta1-delete-recreate", "aws-external-autoscaler"])
def test_it_agrees_with_the_history_of_real_controllers(tmp_path, name):
    import_files(tmp_path, RECORDINGS / name / "watch.jsonl.gz", RECORDINGS / name / "audit.jsonl.gz")
    words = {"PoolCreated": "created", "PoolDeleting": "deleted", "ReplicasChanged": "replicas"}
    words["VersionChanged"] = "version"
    with Server(tmp_path) as server:
        rows = [row for row in register(server) if row["change"] in words.values()]
        pools = {f"{pool['namespace']}/{pool['name']}" for pool in server.items("/v1/pools", includeDeleted="true")}
        items = [item for pool in pools for item in server.items(f"/v1/pools/{pool}/history") if item["type"] in words]
    told = [(str(item["seq"]), item["pool"], words[item["type"]], item["actor"]["name"]) for item in items]
    assert len(told) > 3 and sorted(cells(rows, "seq", "pool", "change", "actor")) == sorted(told)
    assert {row["allowed"] for row in rows} == {""}


@pytest.mark.parametrize("name", ["v1beta1-md-rollout", "v1beta2-md-stuck", "v1beta2-kcp"])
def test_it_has_what_was_staged_for_real_deployments_and_control_planes(tmp_path, name):
    import_files(tmp_path, RECORDINGS / name / "watch.jsonl.gz", RECORDINGS / name / "audit.jsonl.gz")
    expected = json.loads((RECORDINGS / name / "expected.json").read_text())
    with Server(tmp_path) as server:
        rows = register(server)
        assert register(server, cluster=rows[0]["cluster"]) == rows
    paths = {"template": "spec.template.spec.infrastructureRef.name", "paused": "spec.paused"}
    staged = [
        (each["group"], f"{each['kind']} {paths.get(each['field'], each['field'])}", each["actor"])
        for each in expected["changes"]
    ]
    assert [row for row in cells(rows, "pool", "change", "actor") if row in staged] == staged
    gone = expected["nodesGone"] + expected["machinesGoneWithoutNode"]
    by_people = {(each["group"], each["machine"], each["machineDeletedBy"]) for each in gone}
    by_people = {each for each in by_people if "@" in (each[2] or "")}
    assert (
        by_people
        and set(cells([row for row in rows if row["kind"] == "Machine"], "pool", "name", "actor")) == by_people
    )
    assert all("@" in row["actor"] or row["actor"].endswith(":cluster-autoscaler") for row in rows)
