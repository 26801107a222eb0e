"""The benchmark's inputs and its own checks. Nothing here looks at a time."""

import collections
import io
import json
import os
import pathlib
import shutil
import tempfile
from dataclasses import replace

import pytest

from bench import answers, duckdb, forms, load, postgres, product
from bench.failure import Failure
from bench.fleet import Shape, write_history
from bench.recording import recorded
from bench.report import Figure, Row
from bench.workload import Pool, Question, generated
from support.objects import Fleet
from support.poolbook import RECORDINGS, import_files, run

SMALL = Shape(nodes=20, pool_size=2, hours=2, rollout_hours=4)


def need(program):
    if not shutil.which(program):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{program} is not installed")


@pytest.fixture(scope="module")
def baseline():
    need(postgres.PROGRAMS / "postgres")
    with tempfile.TemporaryDirectory() as folder:  # No other user can reach pytest's own folders.
        pathlib.Path(folder).chmod(0o711)
        with postgres.running(pathlib.Path(folder, "postgres")) as server:
            yield server


def history(shape):
    out = io.BytesIO()
    write_history(shape, out)
    return out.getvalue()


def test_the_history_depends_on_the_arguments_alone():
    assert history(SMALL) == history(SMALL) != history(replace(SMALL, seed=2))
    assert history(SMALL).startswith(history(replace(SMALL, hours=1)))


def test_every_generated_line_is_a_new_event_and_in_time(tmp_path):
    workload = generated(SMALL, tmp_path)
    summary = import_files(tmp_path / "store", workload.file)
    assert (summary["accepted"], summary["late"]) == (workload.events, 0)
    kinds = collections.Counter(life.pool.kind for life in workload.lives)
    assert kinds == {"MachineDeployment": 8, "KubeadmControlPlane": 2, "MachinePool": 1, "NodePool": 1}
    with product.serving(tmp_path / "store") as server:
        assert collections.Counter(pool["kind"] for pool in server.request("/v1/pools")["items"]) == kinds
        operations = server.request("/v1/operations?limit=1000")["items"]
    assert ("rollout", "converged") in {(each["type"], each["state"]) for each in operations}


def test_each_form_is_another_text_of_the_same_history(tmp_path):
    workload, file = generated(replace(SMALL, hours=0.25), tmp_path), tmp_path / "form"
    import_files(tmp_path / "store", workload.file)
    texts = {workload.file.read_text()}

    def history_in(store):
        with product.serving(store) as server:
            return [(pool["name"], pool["replicas"], pool["at"]) for pool in server.request("/v1/pools")["items"]]

    expected = history_in(tmp_path / "store")
    for name in forms.other_forms(workload.file, tmp_path / "store", file):
        texts.add(file.read_text())
        assert import_files(tmp_path / name, file)["accepted"] >= workload.events
        assert history_in(tmp_path / name) == expected
    assert len(texts) == 4


def test_duckdb_stores_every_line(tmp_path):
    need("duckdb")
    workload = generated(replace(SMALL, hours=0.25), tmp_path)
    assert 0 < duckdb.load(workload, tmp_path / "duckdb").disk
    with pytest.raises(Failure, match="DuckDB stored"):
        duckdb.load(replace(workload, events=workload.events + 1), tmp_path / "duckdb")


def test_a_recording_is_put_in_order_and_needs_timed_lines(tmp_path):
    folder = RECORDINGS / "aws-drift"
    workload = recorded([folder / "watch.jsonl.gz", folder / "asg.jsonl.gz"], tmp_path / "merged")
    assert import_files(tmp_path / "store", workload.file)["late"] == 0
    with pytest.raises(Failure, match="no timed lines"):
        recorded([folder / "audit.jsonl.gz"], tmp_path / "none")


def test_an_export_is_the_same_workload_as_its_input(tmp_path):
    workload = generated(replace(SMALL, hours=1), tmp_path)
    import_files(tmp_path / "store", workload.file)
    run("poolbook", "export", "--data", tmp_path / "store", "--format", "jsonl", "-o", tmp_path / "export")
    assert replace(recorded([tmp_path / "export"], tmp_path / "merged"), file=workload.file) == workload


def test_posted_heartbeats_count_only_if_they_are_new(tmp_path, monkeypatch):
    need("wrk")
    workload = generated(replace(SMALL, hours=1), tmp_path)
    import_files(tmp_path / "store", workload.file)
    nodes = workload.last_nodes(9)
    with product.serving(tmp_path / "store") as server:
        load.post_heartbeats(server, nodes, workload.end, clients=1, seconds=1)
        [last] = server.request("/v1/events?order=desc&limit=1")["items"]
        assert last["type"] == "object.modified" and not {"late", "superseded"} & last.keys()
        monkeypatch.setattr(load, "VERSION", last["data"]["metadata"]["resourceVersion"])
        with pytest.raises(Failure, match="but only 0 were new"):
            load.post_heartbeats(
                server, [{"source": last["source"], "object": last["data"]}], workload.end, clients=1, seconds=1
            )


def test_the_answers_agree_until_one_side_misses_the_outages(baseline, tmp_path):
    workload = generated(SMALL, tmp_path)
    questions = answers.questions_about(workload, 200)
    damaged = tmp_path / "damaged.jsonl"
    damaged.write_bytes(workload.file.read_bytes().replace(b'"status":"Unknown"', b'"status":"True"'))
    import_files(tmp_path / "store", workload.file)
    with product.serving(tmp_path / "store") as server:
        baseline.load(workload)
        assert answers.differences(server, baseline, questions) == []
        baseline.load(replace(workload, file=damaged))
        assert answers.differences(server, baseline, questions)


@pytest.mark.parametrize("name", ["v1beta1-md-rollout", "v1beta2-md-stuck", "v1beta2-kcp"])
def test_the_answers_agree_on_real_deployments_and_control_planes(baseline, name, tmp_path):
    workload = recorded([RECORDINGS / name / "watch.jsonl.gz"], tmp_path / "merged")
    import_files(tmp_path / "store", workload.file)
    baseline.load(workload)
    with product.serving(tmp_path / "store") as server:
        assert answers.differences(server, baseline, answers.questions_about(workload, 100)) == []


def test_the_answers_agree_when_two_nodes_share_a_provider_id(baseline, tmp_path):
    fleet = Fleet()
    lines = [fleet.write("pool", "workers", ids="a"), fleet.write("node", "old", id="a", Ready="False")]
    fleet.seconds = 10
    lines.append(fleet.write("node", "new", id="a"))
    fleet.seconds = 20
    lines.append(fleet.delete("node", "old"))
    (tmp_path / "lines").write_text("".join(json.dumps(line) + "\n" for line in lines))
    workload = recorded([tmp_path / "lines"], tmp_path / "merged")
    import_files(tmp_path / "store", workload.file)
    baseline.load(workload)
    pool = Pool("MachinePool", "team", "prod", "workers")
    questions = [Question(pool, workload.start), Question(pool, workload.end)]
    assert baseline.answers(questions) == [{"old": False}, {"new": True}]
    with product.serving(tmp_path / "store") as server:
        assert answers.differences(server, baseline, answers.questions_about(workload, 30)) == []


def test_a_row_is_judged_by_its_ratio_or_by_its_one_figure():
    ours, theirs = Figure(30, "MB"), Figure(600, "MB", "PostgreSQL")
    row = "| disk | 30 MB | PostgreSQL: 600 MB | 1/20 | at most 1/30 | **missed** |"
    assert str(Row("disk", ours, theirs, at_most=1 / 30)) == row
    assert [Row("", theirs, ours, at_least=bound).met for bound in (20, 21)] == [True, False]
    assert [Row("", ours, at_most=bound).met for bound in (30, 29, None)] == [True, False, None]
