"""poolbook's side: importing, and a server seen from outside."""

import contextlib
import http.client
import json
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from bench.failure import Failure
from bench.measure import Cost, cost_of, disk_use
from support.poolbook import BIN, environment

POOLBOOK: Path = BIN / "poolbook"
IDLE_SECONDS = 0.25


def import_anew(file: Path, store: Path) -> Cost:
    shutil.rmtree(store, ignore_errors=True)
    os.sync()  # Else the first commit would wait for what others wrote.
    cost = cost_of(POOLBOOK, "import", "--data", store, file)
    return replace(cost, disk=disk_use(store))


def object_events_in(store: Path) -> int:
    command = [str(POOLBOOK), "export", "--data", str(store), "--type", "object.*"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment()) as export:
        assert export.stdout
        count = sum(1 for _ in export.stdout)
    if export.returncode:
        raise Failure(f"cannot export {store}")
    return count


class Server:
    """Unlike the tests' server it checks no reply against the schema, which would take longer than the request."""

    def __init__(self, pid: int, url: str) -> None:
        self.pid, self.url = pid, url
        self._proc = Path(f"/proc/{pid}")

    def request(self, path: str, body: object = None) -> Any:
        """The reply's JSON, or None for a 404. A body makes it a POST."""
        with contextlib.closing(http.client.HTTPConnection(self.url.removeprefix("http://"), timeout=300)) as link:
            link.request("GET" if body is None else "POST", path, None if body is None else json.dumps(body))
            reply = link.getresponse()
            text = reply.read()
        if reply.status not in (200, 404):
            raise Failure(f"{path} gave {reply.status}: {text.decode()}")
        return json.loads(text) if reply.status == 200 else None

    def log_length(self) -> int:
        return int(self.request("/v1/events?order=desc&limit=1")["items"][0]["seq"])

    def peak_memory(self) -> int:
        return self._status("VmHWM") * 1024

    def anonymous_memory(self) -> int:
        return self._status("RssAnon") * 1024

    def metric_lines(self) -> int:
        """Counts the series that are about a cluster."""
        return self._metrics().count("cluster_name=")

    def accepted_inputs(self) -> int:
        return int(self._metrics().partition('\npoolbook_inputs_total{outcome="accepted"}')[2].split()[0])

    def threads(self) -> int:
        return self._status("Threads")

    def sockets(self) -> int:
        return sum("socket:" in os.path.realpath(each) for each in (self._proc / "fd").iterdir())

    def cpu_seconds(self) -> float:
        user, system = (self._proc / "stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def wait_until_idle(self) -> None:
        """A server first finishes what an import has left, such as compactions, and that is no request's cost."""
        before = None
        while (now := self.cpu_seconds()) != before:
            before = now
            time.sleep(IDLE_SECONDS)

    def _metrics(self) -> str:
        with contextlib.closing(http.client.HTTPConnection(self.url.removeprefix("http://"), timeout=300)) as link:
            link.request("GET", "/metrics")
            return link.getresponse().read().decode()

    def _status(self, name: str) -> int:
        return int((self._proc / "status").read_text().partition(f"\n{name}:")[2].split()[0])


def serving(store: Path, *flags: object, program: Path = POOLBOOK) -> contextlib.AbstractContextManager[Server]:
    return listening(store.with_suffix(".log"), "serve", "--data", store, *flags, program=program)


@contextlib.contextmanager
def listening(log_file: Path, name: str, *flags: object, program: Path = POOLBOOK) -> Iterator[Server]:
    command = list(map(str, (program, name, "--listen", "127.0.0.1:0", *flags)))
    with (
        log_file.open("w") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True, env=environment()) as process,
    ):
        try:
            assert process.stdout
            first_line = process.stdout.readline()
            if not first_line.startswith("listening on "):
                raise Failure(f"poolbook {name} did not start: {log_file.read_text()}")
            yield Server(process.pid, first_line.split()[2])
        finally:
            process.terminate()
    if process.returncode:
        raise Failure(f"poolbook {name} exited with {process.returncode}: {log_file.read_text()[-2000:]}")


def start_up_seconds(store: Path) -> float:
    """Until the first answer about the present."""
    start = time.perf_counter()
    with serving(store) as server:
        server.request("/v1/pools?limit=1")
        return time.perf_counter() - start
