import os
import shutil

import pytest

pytest.register_assert_rewrite("support")


def pytest_addoption(parser):
    parser.addoption("--update", action="store_true", help="rewrite the scenarios' transcripts; review the diff")


@pytest.fixture(scope="session")
def seaweed(tmp_path_factory):
    from support.seaweed import Seaweed  # Only now are its assertions rewritten.

    if not shutil.which("weed"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("SeaweedFS's weed is not on the PATH")
    store = Seaweed(tmp_path_factory.mktemp("seaweed"))
    try:
        store.start()
        yield store
    finally:
        store.stop()
