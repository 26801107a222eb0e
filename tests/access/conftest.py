import pytest

from access.tenants import token_of, write_tokens
from support.poolbook import Server


@pytest.fixture
def tokens(tmp_path):
    return write_tokens(tmp_path / "tokens.yaml")


@pytest.fixture
def guarded(tmp_path, tokens):
    """An empty server with tokens, asked by its admin."""
    with Server(tmp_path / "store", "--tokens", tokens, token=token_of("root")) as running:
        yield running
