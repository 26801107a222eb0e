"""Processes that share one prefix of a bucket and one signing key."""

import contextlib
import itertools
import json
import subprocess
import sys
import threading
import time

from cloud.aws import Mock, send
from proofs.logs import pools, size_of
from support.poolbook import Server, eventually, run


def zstd(content, *flags):
    return subprocess.run(["zstd", "-c", *flags], input=content, capture_output=True, check=True).stdout


class Member(Server):
    def __init__(self, data, *flags, env):
        self.data = data
        self.log_file = data.with_suffix(".log")
        with open(self.log_file, "ab") as log:
            super().__init__(data, *flags, stderr=log, env=env)

    def __exit__(self, *_):
        try:
            self.stop()
        finally:
            print(f"--- {self.data.name}\n{self.log()}", file=sys.stderr)  # Shown if the test fails.

    def log(self):
        return self.log_file.read_text()

    def status(self):
        return self.get("/v1/bucket")

    def role(self):
        return self.status()["role"]

    def offer(self, name):
        """Sends a pool of that name, and returns the reply's status."""
        return self.request("/v1/events", json.dumps(pools(name)[0]).encode())[0]

    def add(self, *names):
        for name in names:
            eventually(lambda: self.offer(name) == 200)

    def names(self):
        return [event["data"]["metadata"]["name"] for event in self.items("/v1/events", type="object.*", limit=1000)]

    def checkpoint(self):
        return self.get("/v1/checkpoint").decode()


class Site(contextlib.ExitStack):
    def __init__(self, seaweed, folder):
        super().__init__()
        self.seaweed, self.folder = seaweed, folder
        self.url = seaweed.new_url()
        self.key_file = folder / "signing.key"
        self.key = run("poolbook", "key", "generate", "--origin", "example.com/log", "-o", self.key_file).stdout.strip()

    def env(self, through):
        return self.seaweed.env | ({"AWS_ENDPOINT_URL_S3": through.url} if through else {})

    def serve(self, name, *flags, signs=True, through=None, env=None):
        key = ["--signing-key", self.key_file] if signs else []
        env = {"POOLBOOK_BUCKET_INTERVAL": "50ms", **self.env(through), **(env or {})}
        return self.enter_context(Member(self.folder / name, "--bucket", self.url, *key, *flags, env=env))

    def reader(self, name="reader", *flags, **options):
        return self.serve(name, "--read-only", *flags, signs=False, **options)

    def run(self, *arguments, program="poolbook", through=None, **options):
        return run(program, *arguments, "--bucket", self.url, env=self.env(through), **options)

    def refusal(self, name, *flags, status=1, **options):
        """What `serve` says as it refuses to start."""
        flags = ["--data", self.folder / name, "--listen", "127.0.0.1:0", *flags]
        return self.run("serve", *flags, status=status, **options).stderr

    def verify(self, *flags, status=0):
        return json.loads(self.run("verify", "-o", "json", "--key", self.key, *flags, status=status).stdout)

    def wait_for_checkpoint(self, writer):
        """A checkpoint follows its events in a segment of its own. After that, an idle writer adds none."""
        eventually(lambda: size_of(self.run("checkpoint").stdout) == writer.status()["lastSeq"], pause=0.3)

    def objects(self, folder):
        return self.seaweed.under(f"{self.url}/{folder}")

    def gateway(self):
        """Passes each request on to the store, until a test gives it another `answer`."""
        gateway = self.enter_context(Mock())
        self.callback(gateway.shutdown)
        gateway.forward = gateway.answer = lambda request: send(
            self.seaweed.url + request.path, request.body or None, dict(request.headers), request.method
        )
        return gateway


def agreed_checkpoint(*members):
    """Waits until all have the same events and the same checkpoint of them all.

    A member with the key signs its own, so the bucket need not have that checkpoint yet.
    """

    def agreed():
        replies = [member.request("/v1/checkpoint") for member in members]
        if any(reply != (200, replies[0][1]) for reply in replies):
            return None
        checkpoint = replies[0][1].decode()
        return all(member.status()["lastSeq"] == size_of(checkpoint) for member in members) and checkpoint

    return eventually(agreed, pause=0.1)


class Load:
    """Senders that each offer new pools to the members in turn, as a load balancer would."""

    def __init__(self, members, prefix="pool", senders=3):
        self.members = members
        self.acknowledged = []
        self._names = (f"{prefix}-{number}" for number in itertools.count())
        self._lock = threading.Lock()
        self._is_over = False
        self._threads = [threading.Thread(target=self._send, daemon=True) for _ in range(senders)]
        for thread in self._threads:
            thread.start()

    def _send(self):
        while not self._is_over:
            with self._lock:
                name = next(self._names)
            for member in list(self.members):  # A name that none takes is given up, and may be stored or not.
                with contextlib.suppress(OSError):
                    if member.offer(name) == 200:
                        self.acknowledged.append(name)
                        break
            time.sleep(0.05)

    def wait_for_more(self):
        enough = len(self.acknowledged) + 10
        eventually(lambda: len(self.acknowledged) >= enough)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._is_over = True
        for thread in self._threads:
            thread.join(30)
