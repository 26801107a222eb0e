"""A small file system that a test can fill."""

import contextlib
import errno
import os
import pathlib
import shutil
import subprocess

import pytest


@contextlib.contextmanager
def small_disk(folder, size):
    """Yields the path of a tmpfs of `size`, such as 16m. It is mounted only for a child, and reached through /proc."""
    folder.mkdir()
    script = 'mount -t tmpfs -o size="$1" tmpfs "$0" && echo mounted && exec cat'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, folder, size]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder:
        if holder.stdout.readline() != "mounted\n":
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("unshare cannot mount a tmpfs here")
        yield pathlib.Path(f"/proc/{holder.pid}/root{folder}")


def fill(disk):
    """Takes all the room that is left, and returns the file that has it."""
    filler = disk / "filler"
    with open(filler, "ab", buffering=0) as file, pytest.raises(OSError) as full:
        while True:
            file.write(bytes(1 << 16))
    assert full.value.errno == errno.ENOSPC and shutil.disk_usage(disk).free == 0
    return filler
