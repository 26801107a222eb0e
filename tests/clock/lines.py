"""Timed lines that are dated from the present."""

import datetime
import json

from support.objects import START, Fleet
from support.poolbook import moment

DAY = 86400


def now():
    return datetime.datetime.now(datetime.timezone.utc)


def fleet_at(seconds_from_now):
    fleet = Fleet()
    fleet.seconds = (now() - START).total_seconds() + seconds_from_now
    return fleet


def jsonl(lines):
    return "".join(json.dumps(line) + "\n" for line in lines)


def clock_of(server):
    return moment(server.get("/v1/events", order="desc", limit=1)["items"][0]["time"])
