"""A user's own rules, by each way into the log but the watch, which is in tests/live."""

import base64
import json
import re

import pytest

from access.tenants import body_of
from support import audit
from support.objects import Fleet, export_line, stamp
from support.poolbook import Server, import_files, run

RULES = ["--redact-field", "spec.ownerData", "--redact-field", "Tags.Value", "--redact-annotation", "vault.example/*"]
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
HIDDEN = "[redacted]"


def pool(secret):
    line = Fleet().write("pool", "web", replicas=2)
    line["object"]["spec"]["ownerData"] = secret
    annotations = line["object"]["metadata"]["annotations"] = {"vault.example/key": secret, "plain": 'k\u00e9pt "<so>"'}
    annotations[LAST_APPLIED] = json.dumps(line["object"], separators=(",", ":"))
    return line


def json_patch(secret):
    return [
        {"op": "add", "path": "/metadata/annotations/vault.example~1key", "value": secret},
        {"op": "replace", "path": "/spec", "value": {"ownerData": secret, "replicas": 3}},
        {"op": "add", "path": "/spec/ownerData/0/content", "value": secret},
        {"op": "add", "path": "/spec/replicas", "value": 4},
    ]


def inputs(secret):
    """Lines of each format, with the data that each is logged as."""
    obj = pool(secret)["object"]
    other = {**obj, "metadata": {**obj["metadata"], "resourceVersion": "7"}}
    group = {"AutoScalingGroupName": "web", "Tags": [{"Key": "k", "Value": secret}]}
    evidence = [
        audit.entry(0, "ann", "update", requestObject=obj, responseObject=obj, auditID="a"),
        audit.entry(0, "ann", requestObject=json_patch(secret), auditID="b"),
        audit.entry(0, "ann", requestObject={"spec": {"ownerData": None}}, auditID="c"),
        audit.resize(0, "ann", 2, eventID="d", responseElements=group),
    ]
    return [
        (pool(secret), obj),
        (export_line(stamp(0), "object.modified", "management", other), other),
        ({"time": stamp(0), "AutoScalingGroups": [group]}, group),
        *zip(evidence, evidence),
    ]


def data_in(export):
    """Without the fingerprints."""
    export = re.sub(r"(?<=\[redacted\])(:[0-9a-f]+){2}", "", export if isinstance(export, str) else export.decode())
    events = [json.loads(line) for line in export.splitlines()]
    return [event["data"] for event in events if event["type"].split(".")[0] in ("object", "cloud", "kubernetes")]


def parsed(value):
    """With the JSON in its strings parsed, since that may be spelt in several ways."""
    return json.loads(
        json.dumps(value),
        object_hook=lambda obj: obj | {key: json.loads(obj[key]) for key in obj.keys() & {LAST_APPLIED}},
    )


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "store", *RULES) as running:
        yield running


def test_a_post_is_logged_without_those_values_and_with_all_others(server):
    lines = [line for line, _ in inputs("hush")]
    server.post("/v1/events", lines)
    export = server.get("/v1/export").decode()
    assert "hush" not in export and parsed(data_in(export)) == parsed([data for _, data in inputs(HIDDEN)])
    assert server.get("/v1/pools/team/web")["replicas"]["desired"] == 2
    assert server.post("/v1/events", lines)["accepted"] == 0


def test_an_import_is_too_and_its_store_verifies(tmp_path):
    (tmp_path / "lines").write_bytes(body_of(*[line for line, _ in inputs("hush")]))
    import_files(tmp_path / "store", *RULES, tmp_path / "lines")
    export = run("poolbook", "export", "--data", tmp_path / "store").stdout
    assert "hush" not in export and parsed(data_in(export)) == parsed([data for _, data in inputs(HIDDEN)])
    run("poolbook", "checkpoint", "--data", tmp_path / "store")
    key = run("poolbook", "key", "--data", tmp_path / "store").stdout.strip()
    run("poolbook", "verify", "--data", tmp_path / "store", "--key", key)


def test_hooks_redact_what_they_unwrap_and_withhold_what_they_cannot_read(server):
    *_, (entry, _), _, _, (call, _) = inputs("hush")
    sns = {"Type": "Notification", "MessageId": "m", "TopicArn": "t", "Message": json.dumps(call)}
    cloudevent = {"specversion": "1.0", "id": "1", "source": "/s", "type": "t", "data": pool("hush")["object"]["spec"]}
    cloudevent["data"] = {"spec": cloudevent["data"]}
    pushed = {"subscription": "s", "message": {"messageId": "7", "data": base64.b64encode(b'{"spec": hush').decode()}}
    for hook, message in [
        ("kubernetes-audit", audit.event_list(entry)),
        ("aws", sns),
        ("cloudevents", cloudevent),
        ("gcp", pushed),
        ("azure", b"\xff ownerData: hush"),
    ]:
        assert server.post(f"/v1/hooks/{hook}", message)["accepted"] == 1, hook
    export = server.get("/v1/export").decode()
    assert "hush" not in export
    assert [HIDDEN in json.dumps(data) for data in data_in(export)[:3]] == [True] * 3
    assert [data.keys() & {"withheld", "message", "messageBase64"} for data in data_in(export)[3:]] == [
        {"withheld"}
    ] * 2


def test_no_spelling_of_a_key_and_no_cut_copy_gets_past(server):
    line = pool({"deep": ["hush"]})
    line["object"]["metadata"]["annotations"]["cut"] = '{"spec":{"ownerData":"hush'
    server.post("/v1/events", body_of(line).replace(b'"ownerData"', b'"owner\\u0044ata"').replace(b"e/k", b"e\\/k"))
    [data] = data_in(server.get("/v1/export"))
    assert "hush" not in json.dumps(data) and data["spec"]["ownerData"] == HIDDEN


@pytest.mark.parametrize(
    "flags, cause",
    [
        (["--redact-field", "spec.files[0].content"], "no index"),
        (["--redact-field", "$.spec"], "not a path"),
        (["--redact-field", "metadata"], "metadata.name"),
        (["--redact-annotation", ""], "annotation"),
    ],
)
def test_a_rule_that_cannot_work_is_refused(tmp_path, flags, cause):
    assert cause in run("poolbook", "import", "--data", tmp_path / "store", *flags, "-", stdin="", status=2).stderr


def test_rules_are_not_silently_dropped_on_the_way_to_a_server(server):
    assert "--data" in run("poolbook", "import", "--server", server.url, *RULES, "-", stdin="", status=2).stderr


def test_the_log_keeps_the_rules_until_one_is_taken_back(tmp_path):
    def logged(*flags, name):
        line = pool("hush")
        line["object"]["metadata"] |= {"name": name, "uid": name}
        with Server(tmp_path, *flags) as server:
            server.post("/v1/events", line)
            return json.dumps(server.items("/v1/events", type="object.*")[-1])

    with Server(tmp_path, *RULES):
        pass
    assert "hush" not in logged(name="a") and "hush" not in logged("--redact-field", "more", name="b")
    run("poolbook", "import", "--data", tmp_path, "-", stdin=json.dumps(pool("hush")))
    assert "hush" not in run("poolbook", "export", "--data", tmp_path).stdout
    assert '"ownerData": "hush"' in logged("--stop-redacting", "spec.ownerData", name="c")
    with Server(tmp_path) as server:
        assert [event["data"] for event in server.items("/v1/events", type="settings.redaction")] == [
            {"fields": fields, "annotations": ["vault.example/*"]}
            for fields in (
                ["Tags.Value", "spec.ownerData"],
                ["Tags.Value", "more", "spec.ownerData"],
                ["Tags.Value", "more"],
            )
        ]


def test_an_export_brings_its_rules(tmp_path):
    run("poolbook", "import", "--data", tmp_path / "old", *RULES, "-", stdin=json.dumps(Fleet().write("pool", "first")))
    run(
        "poolbook",
        "import",
        "--data",
        tmp_path / "new",
        "-",
        stdin=run("poolbook", "export", "--data", tmp_path / "old").stdout,
    )
    line = pool("hush")
    line["object"]["metadata"]["uid"] = "another"
    assert json.loads(run("poolbook", "import", "--data", tmp_path / "new", "-", stdin=json.dumps(line)).stdout)[
        "accepted"
    ]
    assert "hush" not in run("poolbook", "export", "--data", tmp_path / "new").stdout
