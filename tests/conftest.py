import pytest

pytest.register_assert_rewrite("support")


def pytest_addoption(parser):
    parser.addoption("--update", action="store_true", help="rewrite the scenarios' transcripts; review the diff")
