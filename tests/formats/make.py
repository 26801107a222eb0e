"""Writes the fixtures of a new format version. From tests/: python3 -m formats.make FOLDER

Never run it over an existing folder: those stand for what users have stored.
"""

import gzip
import json
import pathlib
import shutil
import sys
import tempfile
import zipfile

from proofs.logs import poolbook, recorded_store
from support.objects import START, Fleet
from support.poolbook import Server, eventually, moment
from support.seaweed import Seaweed


def lasting_answers(server, at):
    """What no later release may tell differently."""
    return {
        "pools": [[pool["uid"], pool["replicas"]["desired"]] for pool in server.items("/v1/pools", at=at)],
        "actions": [[action["id"], action["state"]] for action in server.items("/v1/actions")],
        "findings": [[finding["id"], finding["state"]] for finding in server.items("/v1/findings")],
        "holds": [hold["name"] for hold in server.get("/v1/retention")["holds"]],
    }


def make_bucket(folder, data, seaweed):
    """That store moved into a bucket, and then more segments and a base."""
    url = seaweed.new_url()
    with Server(
        data, "--bucket", url, "--bucket-interval", "10ms", "--bucket-base-every", 1, env=seaweed.env
    ) as server:
        fleet = Fleet()
        for step in (1, 2):
            fleet.seconds = (moment(server.items("/v1/events")[-1]["time"]) - START).total_seconds() + step
            server.post("/v1/events", fleet.write("pool", "in-the-bucket", replicas=step))
        eventually(lambda: len(seaweed.under(f"{url}/bases")) > 1)
    with zipfile.ZipFile(folder / "bucket.zip", "w") as archive:
        for each in seaweed.under(url):
            archive.writestr(each.removeprefix(f"{url}/"), seaweed.get(each))
    (folder / "bucket-checkpoint").write_text(poolbook("checkpoint", "--bucket", url, env=seaweed.env))


def make(folder, data):
    """A store with every kind of input, a rotated key, a base and a hold. Its key guards nothing."""
    times = recorded_store(data, "aws-lifecycle") + recorded_store(data, "v1beta2-health")
    (folder / "key").write_text(poolbook("key", "--data", data))
    poolbook("key", "rotate", "--data", data)
    kept = moment(times[-1]) - moment(times[2])
    poolbook("prune", "--data", data, "--retain", f"{kept.total_seconds()}s")
    poolbook("hold", "place", "fixture", "--data", data)
    bundle = poolbook("export", "--data", data, "--format", "bundle", "--from", times[4], "--to", times[8])
    (folder / "bundle.gz").write_bytes(gzip.compress(bundle.encode(), mtime=0))
    with Server(data) as server:
        (folder / "answers.json").write_text(json.dumps({"at": times[6], **lasting_answers(server, times[6])}) + "\n")
    (folder / "checkpoint").write_text(poolbook("checkpoint", "--data", data))
    shutil.make_archive(folder / "store", "gztar", data)


if __name__ == "__main__":
    target = pathlib.Path(sys.argv[1])
    target.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        make(target, pathlib.Path(scratch, "store"))
        store = Seaweed(pathlib.Path(scratch))
        try:
            store.start()
            make_bucket(target, pathlib.Path(scratch, "store"), store)
        finally:
            store.stop()
