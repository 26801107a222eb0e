"""What both builds are asked. The names and the moments come from the old build's answers."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from compare.build import Client, Question, get

T = TypeVar("T")

PAGE = 1000
DERIVED = "action.*,finding.*,coverage.*"
INPUTS = "object.*,cloud.*,kubernetes.*,clock.*"
WHAT_IF = {"healthcheck.timeout": "20s", "healthcheck.maxUnhealthy": "50%", "actions.overdueAfter": "45s"}
ROUTES = {"MachinePool": "pools", "MachineHealthCheck": "healthchecks", "Cluster": "clusters"}


def spread(items: Sequence[T], count: int) -> list[T]:
    """Returns at most `count` items at even distances, the last among them."""
    places = {len(items) - 1 - i * len(items) // count for i in range(count if items else 0)}
    return [items[place] for place in sorted(places)]


def replay(**request: object) -> Question:
    return Question("/v1/replays", json.dumps({name.rstrip("_"): value for name, value in request.items()}))


class Survey:
    """What a store holds: the moments of its events, and the names of its objects."""

    def __init__(self, client: Client) -> None:
        events = client.items(get("/v1/events", type=f"{INPUTS},{DERIVED}", limit=PAGE))
        self.seqs: list[int] = [event["seq"] for event in events]
        self.times: list[str] = sorted({event["time"] for event in events})
        self.derived = sorted({self._path_of(event) for event in events if event["type"].endswith(".opened")})
        paths: set[str] = set()
        nodes: set[tuple[str, str]] = set()
        for event in (each for each in events if each["type"].startswith("object.")):
            kind, metadata = event["data"]["kind"], event["data"]["metadata"]
            if event["source"] != "management":
                paths.add(f"/v1/clusters/{event['source']}")
            if kind == "Node":
                nodes.add((event["source"], metadata["name"]))
            elif kind in ROUTES:
                paths.add(f"/v1/{ROUTES[kind]}/{metadata.get('namespace', 'default')}/{metadata['name']}")
        self.paths = sorted(paths)
        self.nodes = sorted(nodes)

    def names(self, route: str) -> list[str]:
        return [path.removeprefix(f"/v1/{route}/") for path in self.paths if path.startswith(f"/v1/{route}/")]

    @staticmethod
    def _path_of(event: Any) -> str:
        return f"/v1/{event['type'].partition('.')[0]}s/{event['data']['id']}"


def about_the_record(survey: Survey) -> Iterator[Question]:
    """The cheap questions: what the rules wrote."""
    yield get("/v1/events", type=DERIVED, limit=PAGE)
    for path in survey.paths:
        yield get(f"{path}/history", limit=PAGE)
    for route in ("operations", "actions", "findings"):
        yield get(f"/v1/{route}", limit=PAGE)


def about_moments(survey: Survey, count: int) -> Iterator[Question]:
    moments: list[dict[str, object]] = [{"at": time} for time in spread(survey.times, count)]
    moments += [{"seq": seq} for seq in spread(survey.seqs, count // 2)]
    for moment in moments:
        yield get("/v1/pools", includeDeleted="true", **moment)
        yield get("/v1/healthchecks", **moment)
        yield get("/v1/clusters", **moment)
        for path in survey.paths:
            yield get(path, **moment)
    for time in spread(survey.times, count // 3):
        yield from (get(f"/v1/{route}", at=time, limit=PAGE) for route in ("actions", "findings", "fleet"))
        yield from (get(f"/v1/pools/{pool}/machines", at=time) for pool in survey.names("pools"))


def about_windows(survey: Survey) -> Iterator[Question]:
    third, two_thirds = (survey.times[len(survey.times) * share // 3] for share in (1, 2))
    yield get("/v1/coverage", limit=PAGE)
    yield get("/v1/fleet", from_=survey.times[0], to=survey.times[-1])
    yield get("/v1/export", format="csv")
    yield replay(steps=True)
    yield replay(from_=third, to=two_thirds, set=WHAT_IF)
    for pool in survey.names("pools"):
        yield get(f"/v1/pools/{pool}/timeline", from_=survey.times[0], to=survey.times[-1])
        yield get(f"/v1/pools/{pool}/diff", from_=third, to=two_thirds)
        yield get(f"/v1/pools/{pool}/wait", recorded="true", timeout="0s")
    for pool in spread(survey.names("pools"), 2):
        yield get("/v1/events", pool=pool, from_=third, to=two_thirds, limit=PAGE)
        yield replay(pool=pool, from_=third, to=two_thirds, steps=True)
    for cluster in survey.names("clusters"):
        yield get(f"/v1/clusters/{cluster}/wait", recorded="true", timeout="0s")


def about_single_things(survey: Survey, count: int) -> Iterator[Question]:
    yield from map(get, spread(survey.derived, count))
    for cluster, node in spread(survey.nodes, count):
        yield get(f"/v1/clusters/{cluster}/nodes/{node}")
    for _, node in spread(survey.nodes, 2):
        yield get("/v1/lives", q=node)
        yield get("/v1/search", q=node[:-1] or node, limit=PAGE)


def questions_about(survey: Survey, cheap: bool, moments: int) -> Iterator[Question]:
    yield from about_the_record(survey)
    if not cheap and survey.times:
        yield from about_moments(survey, moments)
        yield from about_single_things(survey, moments)
        yield from about_windows(survey)
