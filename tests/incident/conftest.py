import pytest

from support.poolbook import RECORDINGS, import_files


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    """The directory of a store that holds the named recording, made once."""
    stores = {}

    def store_of(name):
        if name not in stores:
            stores[name] = tmp_path_factory.mktemp(name)
            files = [path for path in (RECORDINGS / name).glob("*.jsonl.gz") if path.name != "calls.jsonl.gz"]
            import_files(stores[name], *files)
        return stores[name]

    return store_of
