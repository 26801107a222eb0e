"""A health check's targets and a life's steps, page by page."""

import pytest

from support.objects import Fleet
from support.poolbook import Server

CHECK = "/v1/healthchecks/team/health"
LIFE = "/v1/clusters/team/prod/nodes/n0"
NAMES = [f"n{number}" for number in range(12)]


@pytest.fixture
def fleet():
    return Fleet()


@pytest.fixture
def server(tmp_path, fleet):
    lines = [fleet.write("cluster", "prod"), fleet.write("check", "health")]
    lines.append(fleet.write("pool", "workers", replicas=12, ids=",".join(NAMES)))
    for name in NAMES:
        lines += [fleet.write("node", name), fleet.write("machine", name, id=name, node=name)]
    for status in ("False", "True", "False"):
        fleet.seconds += 10
        lines.append(fleet.write("node", "n0", Ready=status))
    lines.append(fleet.delete("node", "n0"))
    with Server(tmp_path) as running:
        running.post("/v1/events", lines)
        yield running


def pages_from(server, path, first, limit):
    pages = [first]
    while pages[-1]["next"]:
        pages.append(server.get(path, limit=limit, cursor=pages[-1]["next"]))
    return pages


def check_pages(pages, whole, name, limit):
    assert len(whole[name]) > limit and "next" not in whole
    assert [page[name] for page in pages] == [whole[name][at : at + limit] for at in range(0, len(whole[name]), limit)]
    assert all(page | {name: [], "next": None} == whole | {name: [], "next": None} for page in pages)


def test_pages_of_targets_add_up_at_the_moment_of_the_first(server, fleet):
    whole, first = server.get(CHECK), server.get(CHECK, limit=5)
    fleet.seconds += 1
    server.post("/v1/events", [fleet.delete("machine", "n9")])
    check_pages(pages_from(server, CHECK, first, 5), whole, "targets", 5)
    assert whole["expected"] == 12 and server.get(CHECK, limit=5)["expected"] == 11


@pytest.mark.parametrize("limit", [1, 3])
def test_pages_of_steps_add_up_and_each_has_the_end(server, limit):
    whole = server.get(LIFE)
    assert whole["end"] and 0 in [step["delaySeconds"] for step in whole["steps"]]
    check_pages(pages_from(server, LIFE, server.get(LIFE, limit=limit), limit), whole, "steps", limit)


def test_a_bad_bound_or_cursor_is_refused(server):
    for path in (CHECK, LIFE):
        for query in [{"limit": 0}, {"limit": 1001}, {"cursor": "00"}, {"cursor": "z" * 32}]:
            assert server.request(path, **query)[0] == 400, (path, query)
