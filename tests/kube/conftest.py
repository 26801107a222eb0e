import json
import os
import subprocess

import pytest

from live.kube import find_program
from support.poolbook import environment


class Kubectl:
    """The real kubectl, with a home, and so a discovery cache, of its own."""

    def __init__(self, home, flags=()):
        self.home, self.flags = home, flags

    def using(self, *flags):
        return Kubectl(self.home, (*self.flags, *flags))

    def at(self, server, time, cluster=None):
        return self.using("--server", f"{server.url}/kube/{time}" + (f"/clusters/{cluster}" if cluster else ""))

    def run(self, words, status=0, stdin=""):
        """`words` is a list, or a text that is cut at its spaces."""
        words = words.split() if isinstance(words, str) else words
        env = environment({"HOME": str(self.home), "KUBECONFIG": os.devnull, "KUBERNETES_SERVICE_HOST": ""})
        command = [find_program("kubectl"), *words, *map(str, self.flags)]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=120, env=env)
        assert done.returncode == status, f"{command} exited with {done.returncode}: {done.stderr}{done.stdout}"
        return done

    def refusal(self, words, stdin=""):
        return self.run(words, status=1, stdin=stdin).stderr

    def rows(self, words):
        return [line.split() for line in self.run(words).stdout.splitlines()]

    def names(self, words):
        return [row[0] for row in self.rows(words)[1:]]

    def items(self, words):
        return json.loads(self.run(f"{words} -o json --show-managed-fields").stdout)["items"]


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    if not find_program("kubectl"):
        missing = "kubectl is neither in KUBEBUILDER_ASSETS nor on the PATH"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(missing)
    return Kubectl(tmp_path_factory.mktemp("home"))
