"""Loads a poolbook server with wrk, on one thread. The scripts are in lua/."""

import copy
import signal
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from bench.failure import Failure
from bench.fleet.objects import Json, compact
from bench.product import Server
from bench.workload import Question, rfc3339
from support.poolbook import eventually

LUA = Path(__file__).parent / "lua"
VERSION, HEARD, ERA = "<<<<version>>>>", "<<<<<<<heard>>>>>>>>", "<<<<era>>>>"  # As in post.lua.
FIRST_VERSION = 10 ** (len(VERSION) - 1)
DAY = 86400


@dataclass(frozen=True)
class Load:
    requests: int
    rate: float
    p99_seconds: float


def wrk(
    server: Server,
    script: str,
    lines: Iterable[str],
    *arguments: str,
    clients: int,
    duration: int | Callable[[], object],
) -> Load:
    """Runs for `duration` seconds, or for as long as that function takes. Every reply must be a success."""
    with tempfile.TemporaryDirectory() as folder:
        program, data = Path(folder, script), Path(folder, "lines")
        program.write_text((LUA / script).read_text() + (LUA / "summary.lua").read_text())
        data.write_text("".join(f"{line}\n" for line in lines))
        flags = ["-t1", f"-c{clients}", f"-d{DAY if callable(duration) else duration}", "--timeout=60"]
        command = ["wrk", *flags, "-s", str(program), server.url, "--", str(data), *arguments]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout
            if callable(duration):
                try:
                    wait_until_sending(process)
                    duration()
                finally:
                    process.send_signal(signal.SIGINT)
            report = process.stdout.read()
    if process.returncode:
        raise Failure(f"wrk exited with {process.returncode}: {report}")
    requests, failed, microseconds, p99 = map(int, report.splitlines()[-1].split())
    if failed or not requests:
        raise Failure(f"{failed} of {requests} requests failed:\n{report}")
    return Load(requests, requests / microseconds * 1e6, p99 / 1e6)


def wait_until_sending(process: "subprocess.Popen[str]") -> None:
    """wrk starts its second thread once its script is ready."""
    eventually(lambda: process.poll() is not None or len(list(Path(f"/proc/{process.pid}/task").iterdir())) > 1)


def ask(server: Server, questions: Sequence[Question], clients: int, duration: int | Callable[[], object]) -> Load:
    return wrk(server, "ask.lua", (each.path for each in questions), clients=clients, duration=duration)


def heartbeat_template(line: Json, at: datetime) -> str:
    node = copy.deepcopy(line["object"])
    node["metadata"].setdefault("uid", node["metadata"]["name"])
    node["metadata"]["resourceVersion"] = VERSION
    node["metadata"].setdefault("labels", {})["node.kubernetes.io/instance-type"] = ERA
    for condition in node.get("status", {}).get("conditions", []):
        condition["lastHeartbeatTime"] = HEARD
    return compact({**line, "time": rfc3339(at), "type": "MODIFIED", "object": node}).decode()


def post_heartbeats(server: Server, nodes: Sequence[Json], at: datetime, clients: int, seconds: int) -> Load:
    """One in ten changes a fact too. All are dated `at`, so that none is late when senders overtake each other."""
    before = server.accepted_inputs()
    first_version = FIRST_VERSION + server.log_length() * 1000  # Beyond any that an earlier run has sent.
    templates = (heartbeat_template(line, at) for line in nodes)
    load = wrk(server, "post.lua", templates, str(first_version), clients=clients, duration=seconds)
    if (stored := server.accepted_inputs() - before) < load.requests:
        raise Failure(f"{load.requests} events were acknowledged, but only {stored} were new")
    return load
