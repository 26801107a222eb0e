"""/readyz, and the log on standard error."""

import json
import resource
import subprocess

from monitoring.prometheus import Scrape
from proofs.logs import pools, refusal
from support.poolbook import Server, eventually, moment


def test_a_server_that_cannot_write_is_not_ready_and_recovers_with_nothing_sent(tmp_path):
    with Server(tmp_path, "--log-format", "json", "--log-level", "error", stderr=subprocess.PIPE) as server:
        assert server.get("/readyz") == b"ok\n" and Scrape(server).sum("poolbook_ready") == 1
        limits = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (0, limits[1]))
        assert server.request("/v1/events", json.dumps(pools("refused")[0]).encode())[0] == 503

        status, problem = server.request("/readyz")
        assert (status, problem["reasons"]) == (503, ["the last commit failed; the server's log says why"])
        assert server.get("/healthz") == b"ok\n"
        scrape = Scrape(server)
        assert (scrape.sum("poolbook_ready"), scrape.sum("poolbook_writer_failing")) == (0, 1)
        assert scrape.sum("poolbook_commit_failures_total") >= 1
        assert scrape.sum("poolbook_logged_problems_total", level="error") >= 1

        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)
        eventually(lambda: server.request("/readyz")[0] == 200)
    with server.process.stderr as log:
        lines = [json.loads(line) for line in log]
    assert {line["level"] for line in lines} == {"error"} and "too large" in lines[0]["message"]


def test_a_line_has_a_time_a_level_and_a_message_in_either_format(tmp_path, capfd):
    Server(tmp_path, "--log-format", "json").stop()
    last = [json.loads(line) for line in capfd.readouterr().err.splitlines()][-1]
    assert moment(last.pop("time")).utcoffset().seconds == 0 and last == {"level": "info", "message": "stopping"}
    Server(tmp_path).stop()
    time, rest = capfd.readouterr().err.splitlines()[-1].split(" ", 1)
    assert moment(time).utcoffset().seconds == 0 and rest == "info stopping"


def test_the_last_words_are_json_too_whatever_they_quote(tmp_path):
    file = tmp_path / 'a"b\n\x1b\udcffé'
    flags = ["--listen", "127.0.0.1:0", "--log-format", "json", "--signing-key", file]
    line = json.loads(refusal("serve", "--data", tmp_path / "store", *flags))
    assert line["level"] == "critical" and 'a"b' in line["message"] and "é" in line["message"]
    assert line["message"].isprintable()
