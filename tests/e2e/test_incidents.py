"""Drift, cloud actions and findings against recordings of real controllers."""

import datetime
import gzip
import json

import pytest

from support.poolbook import RECORDINGS, Server, import_files, moment

AWS = sorted(folder.name for folder in RECORDINGS.glob("aws-*"))
CALLS = {f"{verb}AutoScalingGroup": f"{verb}Group" for verb in ("Create", "Update", "Delete")}
SLACK = datetime.timedelta(seconds=1)
VERSIONS = ["v1beta1", "v1beta2"]


def serve(name, tmp_path, *flags):
    files = [path for file in ("watch", "asg") if (path := RECORDINGS / name / f"{file}.jsonl.gz").exists()]
    import_files(tmp_path, *flags, *files)
    return Server(tmp_path)


@pytest.mark.parametrize("name", AWS)
def test_drift_is_as_it_was_staged(name, tmp_path):
    moments = json.loads((RECORDINGS / name / "expected.json").read_text())["moments"]
    with serve(name, tmp_path) as server:
        for quiet in moments:
            for pool, fields in quiet.get("drift", {}).items():
                drift = server.get(f"/v1/pools/{pool}", at=quiet["at"])["infrastructure"]["drift"]
                assert (drift and sorted(each["field"] for each in drift)) == fields


@pytest.mark.parametrize("name", AWS)
def test_each_call_of_the_provider_has_its_action(name, tmp_path):
    with gzip.open(RECORDINGS / name / "calls.jsonl.gz", "rt") as lines:
        calls = [call for call in map(json.loads, lines) if call["caller"] == "capa" and call["action"] in CALLS]
    with serve(name, tmp_path) as server:
        actions = server.items("/v1/actions")
    assert calls
    for call in calls:
        # The provider acts at once, and the poll or the watch shows the need up to a moment later.
        at = moment(call["time"])
        assert any(
            action["type"] == CALLS[call["action"]]
            and moment(action["openedAt"]) - SLACK <= at <= moment(action["closedAt"] or call["time"]) + SLACK
            for action in actions
        ), call


@pytest.mark.parametrize("version", VERSIONS)
def test_a_stopped_controller_is_found_and_cleared(version, tmp_path):
    with serve(f"{version}-controller-down", tmp_path, "--set", "actions.overdueAfter=25s") as server:
        assert any(action["overdueAt"] for action in server.items("/v1/actions", type="MarkUnhealthy"))
        stalls = server.items("/v1/findings", type="ControllerStalled")
        assert stalls and all(finding["state"] == "closed" for finding in stalls)


def test_a_deleted_group_loses_capacity(tmp_path):
    with serve("aws-drift", tmp_path) as server:
        (finding,) = server.items("/v1/findings", type="CapacityLost")
        assert (finding["severity"], finding["state"]) == ("critical", "closed")


@pytest.mark.parametrize("name", [f"{version}-{story}" for version in VERSIONS for story in ("upgrade", "scale")])
def test_ordinary_work_raises_no_alarm(name, tmp_path):
    with serve(name, tmp_path) as server:
        assert [finding for finding in server.items("/v1/findings") if finding["severity"] != "info"] == []
