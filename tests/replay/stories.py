"""What the tests of poolbook-replay share."""

import json

from proofs.logs import recorded_store
from support.poolbook import run

POOL = "team-search/workers"


def recorded(data, recording):
    recorded_store(data, recording)
    return data


def written(path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def replay(*arguments, **options):
    return run("poolbook-replay", *arguments, **options).stdout


def result(*arguments, **options):
    return json.loads(replay(*arguments, "-o", "json", **options))


def refusal(*arguments, status=1):
    return run("poolbook-replay", *arguments, status=status).stderr


def told(items):
    """Actions or findings without the seqs, which differ from log to log."""
    return [(item["id"], item["openedAt"], item["closedAt"], item["state"]) for item in items]
