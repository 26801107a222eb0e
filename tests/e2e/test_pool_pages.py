"""The lists of a large pool, page by page."""

import pytest

from support.objects import Fleet, provider_id
from support.poolbook import Server

POOL = "/v1/pools/team/workers"
LISTED = [f"n{number * 37 % 230}" for number in range(230)]
JOINED = [name for name in LISTED if not name.endswith("7")]
REPORTED = sorted(LISTED[:150])


@pytest.fixture
def fleet():
    return Fleet()


@pytest.fixture
def server(tmp_path, fleet):
    with Server(tmp_path) as running:
        lines = [fleet.write("node", name) for name in sorted(JOINED)]
        lines.append(fleet.write("pool", "workers", replicas=230, ids=",".join(LISTED), refs=",".join(REPORTED)))
        running.post("/v1/events", lines)
        yield running


def lists_of(*pages):
    return (
        [node["name"] for page in pages for node in page["nodeRefs"]],
        [missing for page in pages for missing in page["missingProviderIDs"]],
        [name for page in pages for name in page["reported"]["nodeRefs"]],
    )


def test_pages_add_up_to_the_whole_lists_at_the_moment_of_the_first(server, fleet):
    whole = server.get(POOL)
    assert lists_of(whole) == (JOINED, [provider_id(name) for name in LISTED if name not in JOINED], REPORTED)
    assert "next" not in whole

    pages = [server.get(POOL, limit=46)]
    fleet.seconds += 1
    server.post("/v1/events", [fleet.delete("node", JOINED[-1]), fleet.write("pool", "workers", ids="n0", refs="n0")])
    while pages[-1]["next"]:
        pages.append(server.get(POOL, limit=46, cursor=pages[-1]["next"]))
    assert lists_of(*pages) == lists_of(whole)
    assert [len(page["nodeRefs"] + page["missingProviderIDs"]) for page in pages] == [46] * 5
    assert [len(page["reported"]["nodeRefs"]) for page in pages] == [46, 46, 46, 12, 0]
    assert all((page["replicas"], page["seq"]) == (whole["replicas"], whole["seq"]) for page in pages)


@pytest.mark.parametrize("bound", [0, 3])
def test_the_list_of_pools_bounds_each_and_says_where_to_go_on(server, bound):
    whole = server.get(POOL)
    (item,) = server.items("/v1/pools", nodeLimit=bound)
    assert item["replicas"] == whole["replicas"]
    assert len(item["nodeRefs"] + item["missingProviderIDs"]) == len(item["reported"]["nodeRefs"]) == bound
    assert lists_of(item, server.get(POOL, limit=1000, cursor=item["next"])) == lists_of(whole)


def test_a_bad_bound_or_cursor_is_refused(server):
    moment = server.get(POOL, limit=1)["next"][:32]
    for query in [{"limit": 0}, {"cursor": "00"}, {"cursor": moment}, {"cursor": moment + "ff" * 8}]:
        assert server.request(POOL, **query)[0] == 400, query
    assert server.request("/v1/pools", nodeLimit=1001)[0] == 400
