import pytest

from replay.stories import recorded


@pytest.fixture(scope="package")
def store(tmp_path_factory):
    """A store of the v1beta2 health recording, for tests that leave it as it is."""
    return recorded(tmp_path_factory.mktemp("health"), "v1beta2-health")
