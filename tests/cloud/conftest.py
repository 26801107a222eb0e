import contextlib
import os
import re
import shutil
import subprocess

import pytest

from cloud.aws import REGION, Mock, Moto, send
from support.poolbook import Server, environment, eventually


@pytest.fixture(autouse=True)
def no_real_aws(monkeypatch, tmp_path):
    """Keeps the caller's own AWS settings and credentials from every program that a test starts."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "credentials"))
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))


@pytest.fixture(autouse=True)
def mock(no_real_aws, monkeypatch):
    """Every endpoint that poolbook could call is this mock."""
    with Mock() as server:
        monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
        monkeypatch.setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", server.url)
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def moto_url(tmp_path_factory):
    if not shutil.which("moto_server"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("moto_server is not on the PATH")
    log = tmp_path_factory.mktemp("moto") / "log"
    env = {name: value for name, value in environment().items() if not name.startswith("AWS_")}
    env.update(AWS_EC2_METADATA_DISABLED="true", MOTO_EC2_LOAD_DEFAULT_AMIS="false")
    with log.open("w") as output:
        process = subprocess.Popen(["moto_server", "-H", "127.0.0.1", "-p", "0"], stdout=output, stderr=output, env=env)
    try:
        yield eventually(lambda: re.search(r"Running on (http://127\.0\.0\.1:\d+)\s", log.read_text())).group(1)
    finally:
        process.terminate()
        process.wait()


@pytest.fixture
def moto(moto_url, mock):
    """An empty AWS, to which the mock passes every request until a test gives it another answer."""
    aws = Moto(moto_url)
    aws.control("reset-auth", b"inf")
    aws.control("reset")
    aws.forward = mock.answer = lambda request: send(moto_url + request.path, request.body, dict(request.headers))
    return aws


@pytest.fixture
def serve(mock, tmp_path):
    """Starts poolbook on the test's one store. Keyword arguments are variables; without any, it has a key."""
    with contextlib.ExitStack() as running:

        def start(*flags, **variables):
            variables = variables or {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test"}
            return running.enter_context(Server(tmp_path / "store", *flags, env={"AWS_REGION": REGION, **variables}))

        yield start
