"""A live watch on a machine whose clock is wrong."""

import pytest

from clock.lines import DAY, clock_of, fleet_at, jsonl, now
from live.recorder import Recorder
from monitoring.prometheus import Scrape
from proofs.logs import poolbook
from support.faketime import SystemClock
from support.poolbook import eventually, moment


@pytest.fixture
def history(tmp_path):
    lines = [fleet_at(-days * DAY).write("pool", f"p{days}") for days in (90, 30, 2)]
    poolbook("import", "--data", tmp_path / "store", "-", stdin=jsonl(lines))


def check_records_on_time(recorder, fleet, replicas):
    before = now()
    fleet.scale(replicas)
    eventually(lambda: recorder.replicas()["desired"] == replicas)
    logged = moment(recorder.versions("MachinePool")[-1]["time"])
    assert (logged - before).total_seconds() > -5 and (clock_of(recorder) - now()).total_seconds() < 5
    assert recorder.get("/v1/retention/plan")["firstSeq"] == 1


def days_of_error(recorder):
    return round(Scrape(recorder).sum("poolbook_system_clock_error_seconds") / DAY)


@pytest.mark.parametrize("days", [500, -500])
def test_a_step_of_the_clock_prunes_nothing_and_moves_nothing(days, history, fleet, watch, tmp_path):
    clock = SystemClock(tmp_path)
    recorder = watch("--retain", "400d", env=clock.env)
    clock.step_to(f"{days:+}d")
    check_records_on_time(recorder, fleet, 5)
    assert days_of_error(recorder) == days and recorder.pool()["covered"]
    assert "this machine's clock seems to be" in recorder.log()
    clock.step_to("+0")
    check_records_on_time(recorder, fleet, 7)
    assert days_of_error(recorder) == 0


@pytest.mark.parametrize("days", [500, -500])
def test_a_clock_that_is_wrong_from_the_start_yields_to_the_clusters(days, history, fleet, watch, tmp_path):
    unchecked = fleet.management.kubeconfig(certificate_authority_data="", insecure_skip_tls_verify=True)
    clock = SystemClock(tmp_path, f"{days:+}d")
    recorder = watch("--retain", "400d", kubeconfig=unchecked, env=clock.env, wait_for=["management"])
    # The imported history already covers the management cluster, so that wait can end before the first list.
    eventually(lambda: recorder.request(f"/v1/pools/{fleet.namespace}/workers")[0] == 200)
    check_records_on_time(recorder, fleet, 5)
    assert days_of_error(recorder) == days
    clock.step_to("+0")
    check_records_on_time(recorder, fleet, 7)


def test_a_clock_so_wrong_that_certificates_fail_moves_nothing(history, fleet, kubeconfig_flags, tmp_path):
    clock = SystemClock(tmp_path, "+5000d")
    flags = [*kubeconfig_flags(True), "--namespace", fleet.namespace, "--retain", "400d"]
    with Recorder(fleet, tmp_path, *flags, env=clock.env) as recorder:
        eventually(lambda: "certificate has expired" in recorder.reason("management"))
        assert clock_of(recorder) < now()
        clock.step_to("+0")
        recorder.wait_covered("management")
        check_records_on_time(recorder, fleet, 5)


def test_a_week_old_pool_is_not_taken_for_present_where_a_watch_knows_better(fleet, watch):
    recorder, lines = watch(), []
    for namespace in (fleet.namespace, "unwatched"):
        lines.append(fleet_at(-7 * DAY).write("pool", "long-gone"))
        lines[-1]["object"]["metadata"]["namespace"] = namespace
    assert recorder.post("/v1/events", lines)["accepted"] == 2
    pools = {(pool["namespace"], pool["name"]) for pool in recorder.items("/v1/pools", kind="MachinePool")}
    assert pools == {(fleet.namespace, "workers"), ("unwatched", "long-gone")}


def test_a_watch_of_long_standing_knows_that_a_pool_it_never_saw_does_not_exist(fleet, watch, tmp_path):
    unchecked = fleet.management.kubeconfig(certificate_authority_data="", insecure_skip_tls_verify=True)
    clock = SystemClock(tmp_path, "-30d")
    recorder = watch(kubeconfig=unchecked, env=clock.env, wait_for=["management"])
    clock.step_to("+0")
    check_records_on_time(recorder, fleet, 5)
    starts = recorder.items("/v1/events", type="coverage.started")
    since = [event["time"] for event in starts if event["source"] == "management"][-1]
    assert (now() - moment(since)).days > 7
    lines = [fleet_at(-age).write("pool", name, cluster=name) for name, age in [("gone", 7 * DAY), ("new", 300)]]
    for line in lines:
        line["object"]["metadata"]["namespace"] = fleet.namespace
    assert recorder.post("/v1/events", lines)["accepted"] == 2
    assert {pool["name"] for pool in recorder.items("/v1/pools", kind="MachinePool")} == {"workers", "new"}
