"""promtool, and the text that Prometheus scrapes."""

import json
import os
import re
import shutil
import subprocess

import pytest


def promtool(*arguments, stdin=None):
    if not shutil.which("promtool"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("promtool is not on the PATH")
    done = subprocess.run(["promtool", *arguments], input=stdin, capture_output=True)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()


def matchers_in(text):
    """Each label's name, operator and value."""
    found = re.findall(r'(\w+)(=~|!~|!=|=)("(?:[^"\\]|\\.)*")', text)
    return [(name, operator, json.loads(value)) for name, operator, value in found]


class Scrape:
    def __init__(self, server):
        self.text = server.get("/metrics")
        self.samples = []
        for line in self.text.decode().splitlines():
            if not line.startswith("#"):
                series, value = line.rsplit(" ", 1)
                labels = {name: text for name, _, text in matchers_in(series)}
                self.samples.append((series.split("{")[0], labels, float(value)))

    def series(self, metric, **labels):
        """The labels and the value of each that has these labels."""
        return [(has, value) for name, has, value in self.samples if name == metric and labels.items() <= has.items()]

    def sum(self, metric, **labels):
        found = self.series(metric, **labels)
        assert found, f"no {metric} has {labels}"
        return sum(value for _, value in found)
