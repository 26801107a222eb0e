import pytest

from replay.stories import POOL, recorded, replay
from support.objects import Fleet, stamp
from support.poolbook import Server


def remediations(items, reason="UnhealthyNode"):
    return [item for item in items if item["type"] == "RemediateMachine" and item["reason"] == reason]


@pytest.mark.parametrize("recording", ["v1beta1-health", "v1beta2-health"])
def test_other_health_settings_on_a_real_incident(recording, tmp_path):
    with Server(recorded(tmp_path, recording)) as server:
        record = server.items("/v1/actions")
        pool = next(action["pool"] for action in remediations(record) if action["pool"])

        def what_if(key, value):
            return server.post("/v1/replays", {"set": {f"healthcheck.{key}": value}})

        patient = what_if("timeout", "10m")
        assert remediations(patient["removed"]) == remediations(record) and not remediations(patient["actions"])

        history = server.items(f"/v1/pools/{pool}/history")
        blip = next(item for item in history if item["type"] == "NodeNotReady")
        recovery = next(i for i in history if i["type"] == "NodeReady" and i["time"] > blip["time"])
        assert recovery["subject"] == blip["subject"]
        hasty = what_if("timeout", "5s")
        (added,) = [
            item
            for item in remediations(hasty["added"])
            if item["pool"] == pool and item["openedAt"] < recovery["time"]
        ]
        machine = server.get(f"/v1/events/{added['causeSeq']}")["data"]["metadata"]["name"]
        assert (machine, added["state"], added["closedAt"]) == (blip["subject"]["name"], "lapsed", recovery["time"])
        assert any(item["openedAt"] < item["recorded"]["openedAt"] for item in remediations(hasty["moved"]))

        slow_starts = remediations(record, "NodeStartupTimeout")
        assert slow_starts and remediations(what_if("nodeStartupTimeout", "0")["removed"], "NodeStartupTimeout")
        assert not remediations(what_if("maxUnhealthy", "0")["actions"])
        assert remediations(what_if("maxUnhealthy", "100%")["added"])


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    """Node a fails at 100s with a timeout of 60s, and instance b never joins. The log ends at 30m."""
    fleet = Fleet()
    conditions = "[{type: Ready, status: 'False', timeoutSeconds: 60}]"
    lines = [
        fleet.write("node", "a"),
        fleet.write("pool", "web", replicas=2, ids="a,b"),
        fleet.write("machine", "m", node="a", pool="web"),
        fleet.write("check", "c", **{"spec.checks.unhealthyNodeConditions": conditions}),
    ]
    fleet.seconds = 100
    lines.append(fleet.write("node", "a", Ready="False"))
    fleet.seconds = 1800
    lines.append(fleet.write("node", "other"))
    with Server(tmp_path_factory.mktemp("carried")) as server:
        server.post("/v1/events", lines)

        def differences(start, kind, key, value):
            reply = server.post("/v1/replays", {"pool": "team/web", "from": stamp(start), "set": {key: value}})
            assert "MachineRecovered" not in str(reply["timeline"])
            changes = [(change, item) for change in ("added", "removed", "moved") for item in reply[change]]
            return [(c, i["openedAt"], i.get("overdueAt")) for c, i in changes if i["type"] == kind]

        yield differences


@pytest.mark.parametrize("start", [130, 160, 200], ids=["deadline ahead", "deadline at the start", "already open"])
def test_what_the_recorded_timeout_left_at_the_start_is_judged_again(ask, start):
    def with_timeout(timeout):
        return ask(start, "RemediateMachine", "healthcheck.timeout", timeout)

    assert with_timeout("1h") == [("removed", stamp(160), stamp(760))]
    assert with_timeout("5m") == [("moved", stamp(400), stamp(1000))]
    assert with_timeout("60s") == []


def test_a_shorter_timeout_acts_no_earlier_than_the_start(ask):
    assert ask(130, "RemediateMachine", "healthcheck.timeout", "5s") == [("moved", stamp(130), stamp(730))]


def test_an_action_that_is_overdue_at_the_start_gets_the_new_grace(ask):
    assert ask(900, "RemediateMachine", "actions.overdueAfter", "20m") == [("moved", stamp(160), stamp(1360))]
    assert ask(900, "RemediateMachine", "actions.overdueAfter", "10m") == []


@pytest.mark.parametrize("start", [300, 900], ids=["suspected", "already open"])
def test_a_finding_gets_the_new_threshold(ask, start):
    def with_wait(wait):
        return [
            change[:2] for change in ask(start, "UnhealthyNotRemediated", "findings.UnhealthyNotRemediated.after", wait)
        ]

    ((change, opened),) = with_wait("1h")
    assert change == "removed" and stamp(300) < opened < stamp(900)
    assert with_wait("20m") == [("moved", stamp(1360))]
    assert with_wait("") == []


@pytest.mark.parametrize("form", [["-o", "text"], ["-o", "json"], ["-o", "markdown"], ["--step"]], ids=" ".join)
def test_every_form_says_that_the_world_does_not_react(store, form):
    text = replay("--data", store, "--pool", POOL, "--set", "healthcheck.timeout=5s", *form, stdin="")
    assert "the recorded world does not react" in text
    moved = "opening from 2026-12-25T15:19:46.000000Z to 2026-12-25T15:19:11.000000Z (35s earlier)"
    assert "json" in form or moved in text
