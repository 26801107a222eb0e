"""The configuration file. `doctor` takes it as `serve` does, and says what it took."""

import json

import pytest

from access.tenants import token_of, write_tokens
from proofs.logs import poolbook, refusal
from support.poolbook import Server


@pytest.fixture
def config(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "poolbook.yaml").write_bytes(text.replace("STORE", str(tmp_path / "store")).encode(encoding))
        return tmp_path / "poolbook.yaml"

    return write


def details(*flags, **options):
    checks = json.loads(poolbook("doctor", "-o", "json", *flags, **options))["checks"]
    return {check["name"]: check["detail"] for check in checks}


def test_serve_takes_every_shape_of_value(config, tmp_path):
    text = f"""
tokens: {write_tokens(tmp_path / "tokens")}
max-size: 2Gi
max-connections: 50
kubernetes-auth: false
redact-annotation: [one, two]
set:
  actions.overdueAfter: 7m
  changes.allowedActors: alice,bob
"""
    with Server(tmp_path / "store", env={"POOLBOOK_CONFIG": str(config(text))}, token=token_of("root")) as server:
        assert server.asked_by(None).request("/v1/pools")[0] == 401
        assert b"\npoolbook_store_max_size_bytes 2147483648\n" in server.get("/metrics")
        annotations = {"one": "hidden", "two": "hidden", "three": "shown"}
        metadata = {"name": "a", "namespace": "team", "uid": "a", "resourceVersion": "1", "annotations": annotations}
        cluster = {"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Cluster", "metadata": metadata}
        server.post("/v1/events", {"time": "2026-01-01T00:00:00Z", "type": "ADDED", "object": cluster})
        log = json.dumps(server.items("/v1/events"))
    assert "shown" in log and "hidden" not in log
    assert '"7m"' in log and '"alice,bob"' in log


def test_a_flag_beats_a_variable_which_beats_the_file(config):
    file = config(
        "data: STORE\nlisten: 127.0.0.1:1\nmemory: 100Mi\nset: [actions.overdueAfter=1m, changes.allowedActors=a]"
    )
    for env, port in [({}, 1), ({"POOLBOOK_LISTEN": "127.0.0.1:2"}, 2)]:
        found = details("--config", file, env=env)
        assert f"127.0.0.1:{port}," in found["listening"] and found["settings"].startswith("2 given")
    found = details("--listen", "127.0.0.1:3", "--config", file, "--set", "actions.overdueAfter=2m", env=env)
    assert "127.0.0.1:3," in found["listening"] and found["memory"].startswith("100 MiB")
    assert found["settings"].startswith("1 given")  # A list is replaced, not added to.


def test_a_toggle_of_the_file_can_be_turned_off(config, tmp_path):
    file = config("data: STORE\nin-cluster: true\nread-only: true")
    kubeconfig = tmp_path / "absent"
    flags = ["--config", file, "--in-cluster=false", "--kubeconfig", kubeconfig]
    assert str(kubeconfig) in details(*flags, env={"POOLBOOK_READ_ONLY": "false"}, status=1)["connection"]


@pytest.mark.parametrize(
    "text, encoding",
    [
        ("# poolbook\r\n---\r\ndata: 'STORE'  # here\r\nmemory: 100Mi\r\n\r\n", "utf-8-sig"),
        ("data: STORE\nmemory: 100Mi\n", "utf-16"),
        ('{\n\t"data": "STORE",\n\t"memory": "100Mi"\n}', "utf-8"),
    ],
)
def test_a_file_is_read_as_it_was_saved(config, text, encoding):
    assert details("--config", config(text, encoding))["memory"].startswith("100 MiB")


def test_a_file_of_comments_sets_nothing(config, tmp_path):
    assert details("--config", config("#set: [a=b]\n"), "--data", tmp_path / "store")["settings"] == "none is changed"


@pytest.mark.parametrize(
    "text, cause",
    [
        ("retian: 1d", "unknown key 'retian'"),
        ("config: other.yaml", "unknown key 'config'"),
        ("retain: 1d\nretain: 2d", 'two values for "retain"'),
        ('{"retain": "1d", "retain": "2d"}', "'retain' is given twice"),
        ("retain:", "'retain' has no value"),
        ("retain: [1d]", "'retain' does not take a list"),
        ("namespace: {a: b}", "'namespace' does not take a mapping"),
        ("namespace: [no]", "YAML reads a value of 'namespace' as false: put it in quotes"),
        ("in-cluster: maybe", "'in-cluster' takes true or false"),
        ("log-format: xml", "--log-format: xml not in"),
        ("max-size: much", "--max-size"),
        ("retain: 1d\n---\nmemory: 1Gi", "it must be one document"),
        ("retain: 1d\n  memory: 1Gi", "line 2"),
        ("- retain", "lines of 'key: value'"),
        ("retain:1d", "lines of 'key: value'"),
        ("set:\n\tactions.overdueAfter: 1m", "has a tab"),
        ("retain:\xa01d\nmemory: 1Gi", "has a no-break space"),
    ],
)
def test_a_mistake_is_named_with_its_file(config, tmp_path, text, cause):
    file = config(text)
    said = refusal("doctor", "--data", tmp_path / "store", "--config", file, status=2)
    assert f"{file}: " in said and cause in said


def test_a_missing_file_stops_serve_before_it_makes_a_store(tmp_path):
    flags = ["--data", tmp_path / "store", "--listen", "127.0.0.1:0", "--config", tmp_path / "absent"]
    assert "absent" in refusal("serve", *flags, status=2) and not list(tmp_path.iterdir())
