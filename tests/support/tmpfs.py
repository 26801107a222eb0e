"""A small file system of its own, which can really be full."""

import contextlib
import os
import pathlib
import subprocess

import pytest


class Tmpfs:
    """It is mounted in the namespace of a process that only waits, and reached through that process's root."""

    def __init__(self, folder, size="64m"):
        folder.mkdir()
        mount = ["sh", "-c", 'mount -t tmpfs -o "size=$1" none "$0" && echo mounted && exec cat', folder, size]
        self.holder = subprocess.Popen(["unshare", "-rm", *mount], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        if not self.holder.stdout.readline():
            self.__exit__()
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("cannot mount a tmpfs in a namespace")
        self.path = pathlib.Path(f"/proc/{self.holder.pid}/root{folder}")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.holder.communicate()

    def fill(self):
        with open(self.path / "filler", "ab", buffering=0) as filler, contextlib.suppress(OSError):
            while True:
                filler.write(bytes(65536))

    def make_room(self):
        (self.path / "filler").unlink()
