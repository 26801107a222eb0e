"""Secrets stay out with no flag given. The watch and the API server's own audit log are in tests/live."""

import base64
import copy
import gzip
import hashlib
import json
import re

import pytest
import yaml

from access.tenants import body_of
from proofs.logs import poolbook, saved
from redaction import places
from redaction.disk import contents_of_object, contents_of_store
from redaction.places import KEPT, MARKER, leaks, watch_line
from support import audit
from support.objects import Fleet, export_line, stamp
from support.poolbook import Server, import_files

FINGERPRINT = r"\[redacted\]:[0-9a-f]{6}:[0-9a-f]{16}"


def all_lines():
    return [*map(watch_line, places.objects()), *places.audit_entries(), *places.cloud_records()]


def assert_clean(data, sent):
    """No marker is anywhere, and every ordinary value is in the export."""
    export = poolbook("export", "--data", data)
    assert not leaks(export) and export.count(KEPT) == json.dumps(sent).count(KEPT)
    for form in ("ocsf", "csv", "bundle"):
        assert not leaks(poolbook("export", "--data", data, "--format", form))
    on_disk = contents_of_store(data)
    assert KEPT.encode() in on_disk and not leaks(on_disk)


def as_list(objects):
    return {"apiVersion": "v1", "kind": "List", "items": objects}


FILES = {
    "lines": lambda: (all_lines(), body_of(*all_lines())),
    "gzip": lambda: (all_lines(), gzip.compress(body_of(*all_lines()))),
    "list": lambda: (places.objects(), json.dumps(as_list(places.objects()), indent=2)),
    "yaml": lambda: (places.objects(), yaml.safe_dump_all(json.loads(json.dumps(places.objects())))),
    "export": lambda: (
        places.objects(),
        body_of(*(export_line(stamp(0), "object.added", "management", obj) for obj in places.objects())),
    ),
}


@pytest.mark.parametrize("form", FILES)
def test_an_import_keeps_no_secret_and_every_ordinary_value(tmp_path, form):
    sent, content = FILES[form]()
    import_files(tmp_path / "store", "--at", stamp(0), saved(tmp_path / "file", content))
    assert_clean(tmp_path / "store", sent)


def test_nor_does_a_post_an_import_through_a_server_or_a_hook(tmp_path):
    posted, imported, entries = all_lines(), places.objects("imported"), places.audit_entries()
    call, _ = places.cloud_records()
    sns = {"Type": "Notification", "MessageId": "m", "TopicArn": "t", "Message": json.dumps(call)}
    cloudevent = {"specversion": "1.0", "id": "1", "source": "/s", "type": "t", "data": places.INFRASTRUCTURE}
    with Server(tmp_path / "store") as server:
        server.post("/v1/events", posted)
        poolbook("import", "--server", server.url, saved(tmp_path / "file", body_of(*map(watch_line, imported))))
        server.post("/v1/hooks/kubernetes-audit", audit.event_list(*entries))
        server.post("/v1/hooks/aws", sns)
        server.post("/v1/hooks/cloudevents", cloudevent)
        cut_short = json.dumps(places.objects()[0]["spec"]).encode()[:-9]
        server.post("/v1/hooks/azure", cut_short)
        server.post("/v1/hooks/gcp", {"subscription": "s", "message": {"data": base64.b64encode(cut_short).decode()}})
    assert_clean(tmp_path / "store", [posted, imported, entries, call, cloudevent])


def test_nor_does_a_bucket(seaweed, tmp_path):
    url = seaweed.new_url()
    with Server(tmp_path / "store", "--bucket", url, env=seaweed.env) as server:
        server.post("/v1/events", all_lines())
    stored = b"\n".join(contents_of_object(seaweed.get(each)) for each in seaweed.under(url))
    assert KEPT.encode() in stored and not leaks(stored)


def control_plane(version, content, name="planted", generation=None):
    spec = {"kubeadmConfigSpec": {"files": [{"path": "/a", "content": content}]}}
    obj = places.applied(places.CONTROL_PLANE, "KubeadmControlPlane", spec, name)
    obj["metadata"] |= {"resourceVersion": str(version), "generation": generation or version}
    return watch_line(obj, version)


def contents_in(server):
    events = server.items("/v1/events", type="object.*")
    return [event["data"]["spec"]["kubeadmConfigSpec"]["files"][0]["content"] for event in events]


def changed_fields(server):
    last = server.items("/v1/events", type="object.*")[-1]["seq"]
    return [change["path"] for change in server.get(f"/v1/events/{last}/diff")["changes"]]


def test_a_change_of_a_secret_shows_as_one_and_no_other_does(tmp_path):
    with Server(tmp_path) as server:
        server.post("/v1/events", [control_plane(1, "one"), control_plane(2, "two")])
        assert changed_fields(server) == ["spec.kubeadmConfigSpec.files"]
    with Server(tmp_path) as server:
        server.post("/v1/events", control_plane(3, "two"))
        first, second, third = contents_in(server)
        assert first != second == third and re.fullmatch(FINGERPRINT, first) and changed_fields(server) == []
    assert (tmp_path / "redaction.key").stat().st_mode & 0o777 == 0o600
    (tmp_path / "redaction.key").unlink()
    with Server(tmp_path) as server:
        server.post("/v1/events", control_plane(4, "two", generation=3))
        assert contents_in(server)[-1] != third
        assert not [field for field in changed_fields(server) if field.startswith("spec")]


def test_a_guess_cannot_be_tested_by_another_store_object_or_sender(tmp_path):
    tokens = [{"name": name, "token": name * 16, "roles": ["admin"]} for name in ("ann", "bob")]
    with Server(tmp_path / "other") as other:
        other.post("/v1/events", control_plane(1, "one"))
        elsewhere = contents_in(other)
    token_file = saved(tmp_path / "tokens", json.dumps(tokens))
    with Server(tmp_path / "store", "--tokens", token_file, token="ann" * 16) as server:
        server.post("/v1/events", [control_plane(1, "one"), control_plane(2, "one", name="guess")])
        server.asked_by("bob" * 16).post("/v1/events", control_plane(3, "one"))
        fingerprints = {text.split(":")[2] for text in contents_in(server) + elsewhere}
        assert len(fingerprints) == 4 and hashlib.sha256(b"one").hexdigest()[:16] not in fingerprints
    key = (tmp_path / "store/redaction.key").read_text().strip()
    poolbook("backup", "--data", tmp_path / "store", tmp_path / "backup")
    assert key.encode() not in contents_of_store(tmp_path / "backup")


def test_an_export_is_imported_as_it_is(tmp_path):
    import_files(tmp_path / "first", saved(tmp_path / "lines", body_of(*all_lines())))
    export = poolbook("export", "--data", tmp_path / "first")
    import_files(tmp_path / "second", saved(tmp_path / "export", export))
    again = poolbook("export", "--data", tmp_path / "second")
    assert [json.loads(line)["data"] for line in again.splitlines()] == [
        json.loads(line)["data"] for line in export.splitlines()
    ]


def test_the_heartbeats_of_a_node_with_a_secret_are_redacted_too(tmp_path):
    first = Fleet().write("node", "a")
    first["object"]["metadata"]["annotations"] = {"rke2.io/node-args": json.dumps(["agent", "--token", MARKER])}
    lines = [copy.deepcopy(first) for _ in range(50)]
    for version, line in enumerate(lines, 100):
        line["object"]["metadata"]["resourceVersion"] = str(version)
    compact = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
    assert import_files(tmp_path / "store", saved(tmp_path / "lines", compact))["accepted"] == 50
    assert not leaks(poolbook("export", "--data", tmp_path / "store"))


def test_the_clusters_own_words_stay(tmp_path):
    messages = [
        'failed to retrieve kubeconfig secret: secrets "prod-kubeconfig" not found',
        "failed to refresh token: context deadline exceeded\nretrying",
        'spec.replicas: Invalid value: -1: must be at least 0, spec.version: Invalid value: "1": is no version',
        "pulled docker-pullable://registry.example:5000/pause@sha256:7031c1b283388d2c2e09b57badb803c0",
        "cloned ssh://git@example.com/fleet with --token-file /run/token and --enable-bootstrap-token-auth=true",
        '[Machine "token-api-x7k" is not up to date, Secret "workers-token" not found]',
        "ExpiredToken: The security token included in the request is expired\n\tstatus code: 403",
        'spec.selector: Invalid value: v1.LabelSelector{MatchLabels:map[string]string{"a":"b"}}: field is immutable',
    ]
    line = Fleet().write("pool", "web")
    line["object"]["status"] = {"conditions": [{"type": "DataSecretAvailable", "message": text} for text in messages]}
    line["object"]["metadata"]["labels"] = {"vault.example.com/secret-role": "workers"}
    machine = {"bootstrap": {"dataSecretName": "web-bootstrap"}, "taints": [{"key": "a/secrets", "value": "vault"}]}
    line["object"]["spec"]["template"] = {"spec": machine}
    with Server(tmp_path) as server:
        server.post("/v1/events", line)
        assert server.items("/v1/events", type="object.*")[0]["data"] == line["object"]
    assert not (tmp_path / "redaction.key").exists()


def test_a_new_key_makes_nobody_the_author_of_a_change(tmp_path):
    fleet, infrastructure = Fleet(), []
    with Server(tmp_path, "--set", "changes.allowedActors=nobody") as server:
        server.post("/v1/events", [fleet.write("cluster", "prod"), fleet.write("pool", "workers", infra="asg")])
    for seconds, generation, token in [(10, 1, "one"), (20, 1, "one"), (30, 2, "two")]:
        fleet.seconds = seconds
        line = fleet.write("infra", "asg", **{"metadata.generation": generation, "spec.additionalTags.token": token})
        write = audit.entry(seconds, "ann", target="awsmachinepools/asg")
        write["objectRef"]["apiGroup"] = "infrastructure.cluster.x-k8s.io"
        (tmp_path / "redaction.key").unlink(missing_ok=True)
        with Server(tmp_path) as server:
            server.post("/v1/events", [line, write])
            infrastructure.append(sum(each["type"] == "OutOfBandChange" for each in server.items("/v1/findings")))
    assert infrastructure == [0, 0, 1]
