import pytest

from bucket.site import Site


@pytest.fixture
def site(seaweed, tmp_path):
    with Site(seaweed, tmp_path) as made:
        yield made
