"""What a sender's token may write, and the forms in which hooks take it."""

import base64
import json

import pytest

from access.tenants import as_rival, body_of, story, token_of, write_tokens
from cloud.events import spot_warning
from support import audit
from support.objects import Fleet, export_line, stamp
from support.poolbook import Server, run

POOL, NODE = Fleet().write("pool", "web"), Fleet().write("node", "a")
GROUPS = {"time": stamp(0), "AutoScalingGroups": [{"AutoScalingGroupName": "web"}]}
INPUTS = "object.*,cloud.*,kubernetes.audit"


def exported(line, **claims):
    return export_line(line["time"], "object.added", line["source"], line["object"]) | claims


def kubernetes_event(source, namespace, about):
    metadata = {"name": "e", "namespace": namespace}
    event = {"apiVersion": "v1", "kind": "Event", "metadata": metadata, "involvedObject": about}
    return {"time": stamp(0), "source": source, "type": "ADDED", "object": event}


RIVALS_POOL = {"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "MachinePool", "namespace": "rival", "name": "web"}
FOREIGN = {
    "pool": as_rival(POOL),
    "node": as_rival(NODE),
    "node of the management cluster": NODE | {"source": "management"},
    "pool by way of its own cluster": as_rival(POOL) | {"source": "team/prod"},
    "line that claims its namespace": exported(as_rival(POOL), namespace="team"),
    "event about a pool": kubernetes_event("management", "team", RIVALS_POOL),
    "audit entry": as_rival(audit.entry(0, "eve")),
    "cloud event": spot_warning("i-a"),
    "cloud event that claims a namespace": export_line(stamp(0), "cloud.event", "team/prod", spot_warning("i-a")),
    "cloud state": GROUPS,
    "end of all cloud groups": GROUPS | {"AutoScalingGroups": []},
}


def test_a_request_with_anything_of_another_namespace_is_refused_whole(guarded):
    sender = guarded.asked_by(token_of("team-ingest"))
    for what, line in FOREIGN.items():
        assert sender.request("/v1/events", body_of(POOL, line))[0] == 403, what
    assert sender.request("/v1/hooks/aws", body_of(spot_warning("i-a")))[0] == 403
    assert sender.request("/v1/hooks/kubernetes-audit", body_of(audit.event_list(FOREIGN["audit entry"])))[0] == 403
    assert guarded.items("/v1/events", type=INPUTS) == []
    assert sender.post("/v1/events", [POOL, NODE, audit.entry(0, "ann")])["accepted"] == 3


def test_a_sender_cannot_have_anothers_version_taken_for_a_duplicate(guarded):
    guarded.asked_by(token_of("team-ingest")).post("/v1/events", POOL)
    assert guarded.post("/v1/events", as_rival(POOL))["accepted"] == 1


def test_a_workload_clusters_event_is_not_filed_under_anothers_pool(guarded):
    guarded.post("/v1/events", as_rival(Fleet().write("pool", "web", infra="web")))
    line = kubernetes_event("team/prod", "default", RIVALS_POOL | {"kind": "AWSMachinePool"})
    assert guarded.asked_by(token_of("team-ingest")).post("/v1/events", line)["accepted"] == 1
    assert {event["namespace"] for event in guarded.items("/v1/events", pool="rival/web")} == {"rival"}


def test_all_that_a_sender_sends_is_marked_with_its_name(guarded):
    sender = guarded.asked_by(token_of("ingest"))
    sender.post("/v1/events", [POOL, exported(NODE, sender="root", user="root"), GROUPS, audit.entry(0, "ann")])
    sender.post("/v1/events", {"time": stamp(1), "AutoScalingGroups": []})
    sender.post("/v1/hooks/kubernetes-audit/team/prod", audit.event_list(audit.entry(0, "ann", target="nodes/a")))
    sender.post("/v1/hooks/aws", spot_warning("i-a"))
    sender.post("/v1/hooks/gcp", b"unreadable")
    events = guarded.items("/v1/events", type=INPUTS)
    assert [event.get("sender") for event in events] == ["ingest"] * 8
    assert "user" not in events[1]


@pytest.mark.parametrize("holder, taken", [("ingest", set()), ("root", {"coverage", "settings", "clock"})])
def test_no_sender_writes_derived_events_and_only_an_admin_coverage_and_settings(guarded, tmp_path, holder, taken):
    with Server(tmp_path / "other") as other:
        other.post("/v1/events", story(with_rival=False))
        lines = [json.loads(line) for line in other.get("/v1/export").splitlines()]
    own = [line for line in lines if line["type"].split(".")[0] not in ("object", "cloud", "kubernetes")]
    own += [export_line(stamp(7200), kind, "poolbook", {}) for kind in ("clock.tick", "retention.held", "settings.key")]
    assert {"action.opened", "finding.opened", "access.export", "coverage.started"} <= {line["type"] for line in own}
    guarded.asked_by(token_of(holder)).post("/v1/events", own)
    sent = [event["type"] for event in guarded.items("/v1/events") if "sender" in event]
    assert {kind.split(".")[0] for kind in sent} == taken and "settings.key" not in sent
    assert guarded.items("/v1/events", type="action.*,finding.*,access.*,retention.*") == []


def test_a_hook_takes_the_token_in_each_form_and_no_other_route_does(tmp_path):
    token = "a+b/c=="
    tokens = write_tokens(tmp_path / "tokens", {"cloud": {"token": token, "roles": ["ingest"]}})

    def forms(token):
        yield "", {"Authorization": "Basic " + base64.b64encode(f"sns:{token}".encode()).decode()}
        yield "", {"X-API-Key": token}
        yield f"?access_token={token}", {}
        yield f"?token={token}", {"Authorization": "Bearer a-token-of-google"}

    with Server(tmp_path / "store", "--tokens", tokens) as server:
        hooks = [path for path in server.description["paths"] if path.startswith("/v1/hooks/") and "{" not in path]
        for hook in hooks:
            for given, status in ((token, 200), ("wrong", 401)):
                for query, headers in [*forms(given), ("", {"Authorization": f"bearer {given}"})]:
                    assert server.request(hook + query, b"{}", headers)[0] == status, (hook, query, headers)
        for query, headers in forms(token):
            assert server.request("/v1/events" + query, body_of(POOL), headers)[0] == 401
        # SNS sends its password only once it has been challenged.
        for path, scheme in (("/v1/hooks/aws", "Basic"), ("/v1/events", "Bearer")):
            with server.open(path, b"{}") as refusal:
                assert refusal.headers["WWW-Authenticate"].split()[0] == scheme


def test_the_import_command_sends_its_token(guarded):
    def send(holder, status):
        variables = {"POOLBOOK_TOKEN": token_of(holder)}
        return run(
            "poolbook", "import", "--server", guarded.url, "-", stdin=json.dumps(POOL), env=variables, status=status
        )

    assert "role ingest" in send("read", 1).stderr
    assert json.loads(send("team-ingest", 0).stdout)["accepted"] == 1
