"""Who is named for a change, and who is not."""

import gzip
import json

import pytest

from support.audit import CONTROLLER, cloudtrail, entry, resize, terminate
from support.objects import WORKLOAD, Fleet, export_line, stamp
from support.poolbook import RECORDINGS, Server, import_files, run

HISTORY = "/v1/pools/team/workers/history"
SCALE = "machinepools/workers/scale"
GROUP = {"spec.template.spec.infrastructureRef": "{kind: AWSMachinePool, name: workers-asg}"}


class Story:
    """The pool `workers`, made at second 0 with three replicas, and a server that is told what happens to it."""

    def __init__(self, server):
        self.server, self.fleet = server, Fleet()

    def write(self, seconds, kind="pool", name="workers", **words):
        self.fleet.seconds = seconds
        line = self.fleet.write(kind, name, **words)
        self.server.post("/v1/events", line)
        return line["object"]

    def delete(self, seconds, kind="pool", name="workers"):
        self.fleet.seconds = seconds
        self.server.post("/v1/events", self.fleet.delete(kind, name))

    def resume(self, gap, seconds, **words):
        """A version that a watch delivers at `seconds`, as it catches up with a gap that began at `gap`."""
        pool = self.fleet.write("pool", "workers", **words)["object"]
        line = export_line(stamp(seconds), "object.modified", "management", pool)
        self.server.post("/v1/events", line | {"foundAfter": stamp(gap), "resumed": True})
        return pool

    def describe(self, seconds, **group):
        groups = [{"AutoScalingGroupName": "workers-asg", **group}] if group else []
        place = {"account": "111122223333", "region": "eu-west-1"}
        self.server.post("/v1/events", {"time": stamp(seconds), **place, "AutoScalingGroups": groups})

    def closers(self, action_type):
        actors = [action["closedBy"] for action in self.server.items("/v1/actions", type=action_type)]
        return [actor["name"] or actor["candidates"] or None for actor in actors]

    def tell(self, *evidence, **query):
        assert self.server.post("/v1/events", list(evidence), **query)["accepted"] == len(evidence)

    def actors(self, item_type):
        return [item["actor"] for item in self.server.items(HISTORY) if item["type"] == item_type]

    def names(self, item_type="ReplicasChanged"):
        return [actor["name"] or actor["candidates"] or None for actor in self.actors(item_type)]


@pytest.fixture
def story(tmp_path):
    with Server(tmp_path / "store") as server:
        told = Story(server)
        told.write(0, replicas=3, **GROUP)
        yield told


def managed(*entries):
    """Each entry is (manager, its second or None, a field of the spec)."""
    fields = [
        {"manager": manager, "operation": "Update", "fieldsV1": {"f:spec": {f"f:{field}": {}}}}
        | ({"subresource": "scale"} if second is None else {"time": stamp(second)})
        for manager, second, field in entries
    ]
    return {"metadata.managedFields": json.dumps(fields)}


def test_the_write_that_returned_the_version_is_credited_with_its_impersonation(story):
    pool = story.write(100, replicas=5)
    alice = entry(60, "alice", target=SCALE, responseObject=pool, impersonatedUser={"username": "admin"})
    story.tell(entry(99.9, "bob"), alice)
    [actor] = story.actors("ReplicasChanged")
    assert story.server.get(f"/v1/events/{actor.pop('seq')}")["data"] == alice
    assert actor == {
        "status": "known",
        "name": "alice",
        "via": "audit",
        "authenticated": True,
        "impersonated": "admin",
        "candidates": [],
    }


def test_writes_that_did_not_make_the_change_are_never_credited(story):
    before = story.write(50, version="v1.34.0")
    pool = story.write(100, replicas=5)
    story.tell(
        entry(99.9, "dry-run", query="?dryRun=All"),
        entry(99.9, "refused", code=403),
        entry(99.9, "conflict", "update", code=409),
        entry(99.9, "status", target="machinepools/workers/status"),
        entry(99.9, "other-pool", target="machinepools/others"),
        entry(99.9, "other-field", requestObject={"metadata": {"labels": {"a": "b"}}}),
        entry(99.9, "other-path", requestObject=[{"op": "remove", "path": "/spec/replicasX"}]),
        entry(99.9, "other-value", requestObject={"spec": {"replicas": 3}}),
        entry(99.9, "changed-nothing", responseObject=before),
        entry(80, "long-before"),
        entry(200, "said-it-again", responseObject=pool),
    )
    assert [actor["status"] for actor in story.actors("ReplicasChanged")] == ["unknown"]


def test_a_repeat_that_returns_the_same_version_changed_nothing(story):
    pool = story.write(100, replicas=5)
    story.tell(entry(99.9, "bob", responseObject=pool), entry(99.8, "alice", responseObject=pool))
    assert story.names() == ["alice"]


def test_without_bodies_one_fit_is_named_and_two_are_both_shown(story):
    story.write(100, replicas=5)
    story.write(101, replicas=6)
    story.write(200, replicas=7)
    story.tell(*(entry(*each, target=SCALE) for each in [(99.9, "al"), (100.9, "bo"), (199.8, "cy"), (199.9, "di")]))
    assert story.names() == ["al", "bo", ["cy", "di"]]
    assert story.actors("ReplicasChanged")[2]["status"] == "ambiguous"


def test_a_write_is_not_credited_again_for_a_change_whose_entry_is_missing(story):
    story.write(100, replicas=5)
    story.write(101, replicas=6)
    story.tell(entry(99.9, "alice", target=SCALE))
    assert story.names() == ["alice", None]


def test_the_field_manager_is_named_only_when_its_entry_shows_the_change(story):
    story.write(50, **managed(("flux", 50, "replicas")))
    story.write(100, replicas=4, **managed(("flux", 50, "replicas"), ("other", 100, "template")))
    story.write(200, replicas=5, **managed(("flux", 200, "replicas")))
    story.write(300, replicas=6, **managed(("flux", 200, "template"), ("kubectl", None, "replicas")))
    story.write(400, replicas=0, **managed(("flux", 200, "template")))
    assert story.names() == [None, "flux", "kubectl", None]
    assert {(a["via"], a["authenticated"]) for a in story.actors("ReplicasChanged")[1:3]} == {("fieldManager", False)}


def test_the_field_manager_tells_two_programs_apart(story):
    story.write(100, replicas=5, **managed(("kubectl-edit", 100, "replicas")))
    story.tell(entry(99.8, CONTROLLER, userAgent="manager/v0"))
    assert story.names() == ["kubectl-edit"]
    story.tell(entry(99.9, "alice", userAgent="kubectl/v1.34.3", query="?fieldManager=kubectl-edit"))
    assert story.names() == ["alice"]


def test_across_missed_versions_each_field_has_its_own_writer(story):
    story.write(10, **{"metadata.generation": 1})
    pool = story.write(1000, replicas=7, version="v1.34.0", **{"metadata.generation": 4})
    story.tell(
        entry(100, "undone", target=SCALE, requestObject={"spec": {"replicas": 7}}),
        entry(200, "undoes", target=SCALE, requestObject={"spec": {"replicas": 5}}),
        entry(300, "alice", target=SCALE, requestObject={"spec": {"replicas": 7}}),
        entry(400, "bob", requestObject={"spec": {"template": pool["spec"]["template"]}}, responseObject=pool),
    )
    assert (story.names(), story.names("VersionChanged")) == (["alice"], ["bob"])


@pytest.mark.parametrize("bodies", [[], ["requestObject"], ["requestObject", "responseObject"]], ids=len)
def test_each_version_of_a_backlog_has_its_own_writer(story, bodies):
    pools = [story.resume(50, 1000 + turn / 100, replicas=size) for turn, size in enumerate([5, 7, 5])]

    def scale(seconds, user, pool):
        known = {"requestObject": {"spec": {"replicas": pool["spec"]["replicas"]}}, "responseObject": pool}
        return entry(seconds, user, target=SCALE, **{body: known[body] for body in bodies})

    story.tell(scale(100, "alice", pools[0]), scale(200, "bob", pools[1]), scale(300, "carol", pools[2]))
    assert story.names() == ["alice", "bob", "carol"]
    story.tell(scale(999, "no-op", pools[2]))
    unsure = [["alice", "bob"], ["bob", "carol"], ["carol", "no-op"]]
    assert story.names() == (["alice", "bob", "carol"] if bodies else unsure)


def test_a_backlog_with_an_entry_missing_credits_nobody_by_guess(story):
    story.resume(50, 1000, replicas=5)
    story.resume(50, 1000, replicas=7)
    story.tell(entry(200, "bob", target=SCALE))
    assert story.names() == [None, None]


def test_managed_fields_date_a_version_of_a_backlog(story):
    story.write(10, **managed(("flux", 10, "replicas")))
    pool = story.resume(50, 1000, replicas=5, **managed(("flux", 100, "replicas")))
    story.tell(entry(999, "no-op", userAgent="flux/v2", responseObject=pool))
    assert story.names() == ["flux"]
    story.tell(entry(100.5, "alice", userAgent="flux/v2"))
    assert story.names() == ["alice"]


def test_a_deletion_is_credited_to_who_asked_for_it(story):
    story.write(100.5, deleting=True)
    story.delete(500)
    story.tell(
        entry(100.1, "dry-run", "delete", requestObject={"dryRun": ["All"]}),
        entry(100.4, "alice", "delete"),
        entry(100.6, "repeats", "delete"),
        entry(499.8, CONTROLLER, "delete"),
        entry(499.9, CONTROLLER),
    )
    assert story.names("PoolDeleting") == story.names("PoolDeleted") == ["alice"]


def test_a_collections_deletion_is_credited_if_it_took_the_pool(story):
    pool = story.write(50, replicas=4)
    story.delete(100)
    story.tell(
        entry(99.8, "eve", "deletecollection", "machinepools", responseObject={"items": []}),
        entry(99.9, "alice", "deletecollection", "machinepools", responseObject={"items": [pool]}),
    )
    assert story.names("PoolDeleted") == ["alice"]


def test_a_pool_made_again_unseen_has_its_own_deleter_and_maker(story):
    story.fleet.delete("pool", "workers")
    story.fleet.seconds = 200
    story.fleet.write("pool", "workers")
    story.write(1000, ids="a")
    story.tell(entry(100, "alice", "delete"), entry(200.5, "bob", "create", code=201))
    assert [story.names(step) for step in ("PoolDeleted", "PoolCreated", "InstanceAdded")] == [
        ["alice"],
        [None, "bob"],
        [None],
    ]


def test_a_workload_clusters_log_names_who_cordoned_and_who_closed_an_action(story):
    story.write(1, "cluster", "prod")
    story.write(2, "node", "a")
    story.write(3, ids="a")
    story.write(50, "node", "a", **{"spec.unschedulable": "true"})
    story.write(60, ids="", replicas=0)
    [action] = story.server.items("/v1/actions", type="DeleteRetiredNode")
    assert action["closedBy"] is None
    story.delete(70, "node", "a")
    story.tell(
        entry(1.9, "system:node:a", "create", "nodes/a", code=201),
        entry(49.9, "alice", target="nodes/a"),
        entry(49.95, "system:node:a", target="nodes/a/status"),
        entry(69.9, "bob", "delete", "nodes/a"),
        cluster=WORKLOAD,
    )
    named = [story.names(item_type) for item_type in ("NodeJoined", "NodeCordoned", "NodeDeleted")]
    assert named == [["system:node:a"], ["alice"], ["bob"]]
    [action] = story.server.items("/v1/actions", type="DeleteRetiredNode")
    assert (action["state"], action["closedBy"]["name"]) == ("done", "bob")
    assert "NodeCordoned        team/workers: Node a was cordoned (by alice)" in (
        run("poolbook-replay", "--server", story.server.url).stdout
    )


def test_nobody_is_named_for_a_timeout(story):
    story.write(1, "cluster", "prod")
    story.write(2, "check", "workers", **{"spec.checks.nodeStartupTimeoutSeconds": 60})
    machine = story.write(3, "machine", "m", pool="workers")
    story.write(100, replicas=4)
    story.tell(entry(2.9, "alice", "create", "machines/m", code=201, responseObject=machine))
    assert (story.names("MachineCreated"), story.names("MachineUnhealthy")) == (["alice"], [None])


def test_the_cloud_names_who_terminated_an_instance_unless_a_person_deleted_its_node(story):
    for name in "ab":
        story.write(1, "node", name)
    story.write(2, ids="a,b")
    story.delete(200, "node", "a")
    story.delete(200, "node", "b")
    story.write(300, ids="")
    story.tell(terminate(90, "eve", "a", errorCode="AccessDenied"), terminate(100, "carol", "a", "b"))
    deletions = entry(199.9, CONTROLLER, "delete", "nodes/a"), entry(199.9, "bob", "delete", "nodes/b")
    story.tell(*deletions, cluster=WORKLOAD)
    assert (story.names("NodeDeleted"), story.names("InstanceRemoved")) == (["carol", "bob"], ["carol", "carol"])
    actor = story.actors("NodeDeleted")[0]
    assert (actor["via"], actor["authenticated"], actor["relayedBy"]) == ("cloud", True, CONTROLLER)


@pytest.mark.parametrize("state", ["shutting-down", "terminated"])
def test_terminating_an_instance_that_has_ended_causes_nothing(story, state):
    story.write(2, ids="a,b")
    story.write(300, ids="")
    found = [{"instanceId": "i-a", "previousState": {"name": state}}]
    found += [{"instanceId": "i-b", "previousState": {"name": "running"}}]
    story.tell(terminate(100, "late", "a", "b", responseElements={"instancesSet": {"items": found}}))
    assert story.names("InstanceRemoved") == [None, "late"]
    story.tell(terminate(90, "carol", "a"))
    assert story.names("InstanceRemoved") == ["carol", "late"]


def users_of_cloud_events(story):
    users = story.names("CloudEvent")
    assert sorted(users) == sorted(
        e["user"] for e in story.server.items("/v1/events", pool="team/workers") if "user" in e
    )
    return users


def test_a_group_of_the_same_name_elsewhere_is_not_the_pools(story):
    story.tell(
        resize(100, "carol", 1),
        resize(101, "other-account", 2, recipientAccountId="999999999999"),
        resize(102, "other-region", 3, awsRegion="us-east-1"),
    )
    assert users_of_cloud_events(story) == ["carol", "other-account", "other-region"]
    story.write(110, ids="aws:///eu-west-1-lis-1a/i-a")
    assert users_of_cloud_events(story) == ["carol", "other-account"]
    arn = "arn:aws:autoscaling:eu-west-1:111122223333:autoScalingGroup:1:autoScalingGroupName/workers-asg"
    story.write(120, "infra", "workers-asg", id=arn)
    assert (users_of_cloud_events(story), story.names("InstanceAdded")) == (["carol"], ["carol"])


def test_a_group_of_the_same_name_in_another_project_or_cloud_is_not_the_pools(story):
    def gcp_resize(project):
        payload = {
            "methodName": "v1.compute.instanceGroupManagers.resize",
            "resourceName": f"projects/{project}/zones/z/instanceGroupManagers/workers-asg",
            "authenticationInfo": {"principalEmail": f"of-{project}"},
        }
        return {"timestamp": stamp(100), "protoPayload": payload}

    story.write(10, ids="gce://shop/z/a")
    story.tell(gcp_resize("shop"), gcp_resize("lab"), resize(100, "of-aws", 2))
    assert users_of_cloud_events(story) == ["of-shop"]


def test_the_cloud_names_who_closed_an_action_on_a_group(story):
    def call(seconds, user, verb, parameters=None, **members):
        parameters = {"autoScalingGroupName": "workers-asg", **(parameters or {})}
        return cloudtrail(seconds, user, "autoscaling", f"{verb}AutoScalingGroup", parameters, **members)

    story.write(1, "cluster", "prod")
    story.write(2, secret="bootstrap")
    story.write(3, "infra", "workers-asg", **{"spec.maxSize": 5})
    story.describe(10)
    for seconds, size, most in [(60, 3, 5), (120, 4, 5), (180, 3, 5), (240, 3, 9), (300, 3, 5)]:
        story.describe(seconds, DesiredCapacity=size, MaxSize=most)
    story.write(400, "infra", "workers-asg", deleting=True)
    story.describe(420, DesiredCapacity=0, MaxSize=0, Status="Delete in progress")
    story.delete(470, "infra", "workers-asg")  # Before a poll has missed the group.
    types = ["CreateGroup", "UpdateGroup", "DeleteGroup"]
    assert [story.closers(each) for each in types] == [[None], [None, None], [None]]
    story.tell(
        call(20, "maker", "Create", {"desiredCapacity": 3}),
        call(21, "elsewhere", "Create", awsRegion="us-east-1"),
        resize(100, "drifter", 4),
        resize(130, "undone", 3),
        resize(135, "undoes", 6),
        resize(140, "refused", 3, errorCode="AccessDenied"),
        call(150, "mender", "Update", {"desiredCapacity": 3, "maxSize": 5}),
        resize(160, "repeats", 3),
        call(250, "one", "Update", {"maxSize": 5}),
        call(250, "another", "Update", {"maxSize": 5}),
        resize(260, "other-field", 3),
        call(401, "deleter", "Delete"),
    )
    assert [story.closers(each) for each in types] == [["maker"], ["mender", ["another", "one"]], ["deleter"]]
    [created] = story.server.items("/v1/actions", type="CreateGroup")
    assert created["closedBy"]["via"] == "cloud"


def test_a_resize_explains_instances_until_the_pool_has_caught_up(story):
    story.write(1, "node", "a")
    for seconds, ids in [(2, "a"), (110, "a,b"), (120, "a,b,c"), (200, "a,b"), (210, "a,b,d"), (310, "b,d")]:
        story.write(seconds, ids=ids)
    story.delete(320, "node", "a")
    story.tell(resize(100, "carol", 3), resize(105, "eve", 9, "others"), resize(300, "dave", 2))
    story.tell(terminate(305, "autoscaling.amazonaws.com", "a"))
    assert story.names("InstanceAdded") == [None, "carol", "carol", None]
    assert (story.names("InstanceRemoved"), story.names("NodeDeleted")) == ([None, "dave"], ["dave"])


def test_replicas_follow_a_resize_only_where_the_provider_copies_them_back(story):
    story.write(110, replicas=4)
    story.write(150, **{"@replicas-managed-by": "external-autoscaler"})
    for seconds, replicas in [(210, 5), (220, 6), (230, 5)]:
        story.write(seconds, replicas=replicas)
    story.tell(resize(100, "carol", 4), resize(200, "dave", 5))
    story.tell(*(entry(seconds, CONTROLLER) for seconds in (109.9, 209.9, 229.9)), entry(219.9, "alice"))
    assert story.names() == [CONTROLLER, "dave", "alice", CONTROLLER]


def test_cloud_events_join_their_pool_whenever_they_came(story):
    story.tell(terminate(30, "carol", "a", "b"), terminate(31, "eve", "z"))
    story.write(10, ids="a,b")
    story.write(40, ids="b")
    story.tell(resize(20, "dave", 2), resize(21, "eve", 2, "others"))
    history = story.server.items(HISTORY)
    assert [(item["type"], item["actor"]["name"]) for item in history[3:]] == [
        ("CloudEvent", "dave"),
        ("CloudEvent", "carol"),
        ("InstanceRemoved", "carol"),
    ]
    assert history[3]["summary"] == "SetDesiredCapacity for group workers-asg, with size 2"
    assert story.server.items(HISTORY, limit=1) == story.server.items(HISTORY, limit=2, order="desc")[::-1] == history
    assert story.server.items(HISTORY, from_=stamp(20), to=stamp(30)) == [history[3]]
    assert story.server.post("/v1/replays", {})["timeline"] == history
    of_pool = [event["seq"] for event in story.server.items("/v1/events", pool="team/workers", limit=1)]
    assert of_pool == sorted(set(of_pool))
    backwards = story.server.items("/v1/events", pool="team/workers", cluster=WORKLOAD, order="desc")
    assert [event["seq"] for event in backwards] == of_pool[::-1]
    for order, users in [("asc", ["carol", "dave"]), ("desc", ["dave", "carol"])]:
        events = story.server.items("/v1/events", pool="team/workers", type="cloud.event", limit=1, order=order)
        assert [event["user"] for event in events] == users


def all_actors(data):
    """Of every pool's history and every action. A seq depends on the order in which the files came."""
    with Server(data) as server:
        replay = server.post("/v1/replays", {})
        actors = [item["actor"] for item in replay["timeline"]] + [a["closedBy"] or {} for a in replay["actions"]]
        assert [a["closedBy"] for a in server.items("/v1/actions")] == [a["closedBy"] for a in replay["actions"]]
        return replay["timeline"], [{**actor, "seq": None} for actor in actors]


@pytest.mark.parametrize("name", ["v1beta2-scale", "v1beta1-delete-recreate", "aws-external-autoscaler"])
def test_a_recording_names_its_users_however_its_audit_log_came(tmp_path, name):
    watch, audit = RECORDINGS / name / "watch.jsonl.gz", RECORDINGS / name / "audit.jsonl.gz"
    import_files(tmp_path / "together", watch, audit)
    timeline, actors = all_actors(tmp_path / "together")
    changes = [
        {"pool": item["pool"], "old": item["old"], "new": item["new"], "actor": item["actor"]["name"]}
        for item in timeline
        if item["type"] == "ReplicasChanged"
    ]
    assert changes == json.loads((RECORDINGS / name / "expected.json").read_text())["replicaChanges"]

    for store, files in {"before": (audit, watch), "after": (watch, audit)}.items():
        assert [import_files(tmp_path / store, file)["late"] for file in files] == [0, 0]
    run("poolbook", "rebuild", "--data", tmp_path / "after")
    run("poolbook", "export", "--data", tmp_path / "before", "--format", "jsonl", "-o", tmp_path / "export.jsonl")
    import_files(tmp_path / "exported", tmp_path / "export.jsonl")
    for store in ("before", "after", "exported"):
        assert all_actors(tmp_path / store)[1] == actors, store

    # As EKS logs custom resources.
    entries = [json.loads(line) for line in gzip.open(audit)]
    bare = [{key: value for key, value in each.items() if not key.endswith("Object")} for each in entries]
    (tmp_path / "bare.jsonl").write_text("\n".join(map(json.dumps, bare)))
    import_files(tmp_path / "bare", watch, tmp_path / "bare.jsonl")
    assert all_actors(tmp_path / "bare")[1] == actors
