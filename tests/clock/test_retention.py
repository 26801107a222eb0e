"""Slips that would prune too much."""

import json

import pytest

from clock.lines import DAY, clock_of, fleet_at, jsonl, now
from monitoring.prometheus import Scrape
from proofs.logs import poolbook, refusal
from support.faketime import SystemClock
from support.poolbook import Server, run


def store_of_days(data, *days_ago):
    lines = [fleet_at(-days * DAY).write("pool", f"p{days}") for days in days_ago]
    poolbook("import", "--data", data, "-", stdin=jsonl(lines))
    return data


def prune(*flags, **options):
    return json.loads(poolbook("prune", *flags, **options))


@pytest.mark.parametrize("months", ["400m", "1.5m", "6m15d"])
def test_a_bare_m_is_refused_wherever_it_says_how_long_data_is_kept(months, tmp_path):
    data = store_of_days(tmp_path / "store", 3, 2, 1)
    serve = ["serve", "--data", data, "--listen", "127.0.0.1:0"]
    bucket = [*serve, "--bucket", "s3://unused/prefix"]
    (tmp_path / "config.yaml").write_text(f"retain: {months}\n")
    for command in (
        [*serve, "--retain", months],
        [*serve, "--config", tmp_path / "config.yaml"],
        ["prune", "--data", data, "--retain", months],
        [*bucket, "--bucket-lock", months],
        [*bucket, "--bucket-history", months],
    ):
        env = {"AWS_ENDPOINT_URL_S3": "unusable:"}
        assert f"'{months}' is ambiguous" in run("poolbook", *command, status=2, env=env).stderr
    assert prune("--data", data, "--retain", "1h30m", "--dry-run")["firstSeq"] > 1
    assert prune("--data", data, "--retain", "400d")["firstSeq"] == 1


def test_a_dry_run_says_what_pruning_then_does(tmp_path):
    data = store_of_days(tmp_path, 30, 20, 10, 0)
    exported = poolbook("export", "--data", data, "--type", "object.*")
    plan = prune("--data", data, "--retain", "15d", "--dry-run")
    assert plan["droppedEvents"] == plan["firstSeq"] - 1 > 0
    with Server(data, "--retain", "400d") as server:
        asked = prune("--server", server.url, "--retain", "15d", "--dry-run")
        assert (asked["firstSeq"], asked["prunedUntil"]) == (plan["firstSeq"], plan["prunedUntil"])
        own = server.get("/v1/retention/plan")
        assert (own["retain"], own["droppedEvents"]) == ("9600h", 0)
        assert "--dry-run" in refusal("prune", "--server", server.url, "--retain", "15d", status=2)

        server.post("/v1/holds", {"name": "case-17"})
        held = prune("--data", data, "--retain", "15d", "--dry-run")
        assert (held["droppedEvents"], held["holds"][0]["name"]) == (0, "case-17")
        server.request("/v1/holds/case-17", method="DELETE")
    assert poolbook("export", "--data", data, "--type", "object.*") == exported
    done = prune("--data", data, "--retain", "15d")
    assert (done["firstSeq"], done["prunedUntil"]) == (plan["firstSeq"], plan["prunedUntil"])


def test_a_leap_that_nothing_contradicts_ages_nothing_until_a_day_is_recorded_after_it(tmp_path):
    data, clock = store_of_days(tmp_path / "store", 300, 200, 0), SystemClock(tmp_path, "+502d")
    for days, dropped in [(500, False), (502, True)]:
        poolbook(
            "import", "--data", data, "-", stdin=jsonl([fleet_at(days * DAY).write("pool", f"x{days}")]), env=clock.env
        )
        assert (prune("--data", data, "--retain", "400d", env=clock.env)["firstSeq"] > 1) == dropped


@pytest.mark.parametrize("offset", ["+500d", "-500d"])
def test_a_server_that_watches_nothing_goes_by_its_own_count_after_a_step(offset, tmp_path):
    data, clock = store_of_days(tmp_path / "store", 300, 1), SystemClock(tmp_path)
    undated = {"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Cluster", "metadata": {"name": "a", "namespace": "b"}}
    with Server(data, "--retain", "400d", env=clock.env) as server:
        clock.step_to(offset)
        before = now()
        assert server.post("/v1/events", undated)["late"] == 0
        assert abs((clock_of(server) - before).total_seconds()) < 3600
        assert round(Scrape(server).sum("poolbook_system_clock_error_seconds") / DAY) == int(offset[:-1])
        assert server.get("/v1/retention/plan")["droppedEvents"] == 0
        clock.step_to("+0")
        assert Scrape(server).sum("poolbook_system_clock_error_seconds") == 0
