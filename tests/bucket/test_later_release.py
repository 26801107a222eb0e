"""A follower meets what a writer of a later release has logged."""

import hashlib
import json
import subprocess

from bucket.site import agreed_checkpoint, zstd
from support.poolbook import ROOT, eventually, moment, run

TYPE_IS_NAMED = 65535


def packed(schema, struct, members):
    command = ["capnp", "convert", "json:packed", ROOT / "schema" / schema, struct]
    return subprocess.run(command, input=json.dumps(members).encode(), capture_output=True, check=True).stdout


def append_event_of_later_release(site, last):
    """Returns its line."""
    time, seq, data = last["time"], last["seq"] + 1, '{"nodePool":"spot"}'
    times = f'"time":"{time}","occurredAt":"{time}","recordedAt":"{time}"'
    line = f'{{"data":{data},"v":1,"seq":{seq},{times},"type":"later.thing","source":"poolbook","namespace":null}}'
    microseconds = round(moment(time).timestamp() * 1e6)
    record = {"time": microseconds, "recordedAt": microseconds, "type": TYPE_IS_NAMED, "typeName": "later.thing"}
    record |= {
        "source": "poolbook",
        "leaf": list(hashlib.sha256(b"\0" + line.encode()).digest()),
        "data": list(data.encode()),
    }
    segments = site.objects("segments")
    segment = {"format": 2, "number": len(segments) + 1, "lastSeq": seq, "resigns": True}
    segment["previous"] = list(hashlib.sha256(site.seaweed.get(segments[-1])).digest())
    segment["records"] = [list(packed("log.capnp", "Record", record))]
    content = packed("bucket.capnp", "Segment", segment)
    site.seaweed.put(f"{site.url}/segments/{len(segments) + 1:020}", zstd(content, f"--stream-size={len(content)}"))
    return line


def test_a_follower_carries_a_type_that_it_does_not_know_and_can_take_over(site):
    with site.serve("old") as writer:
        writer.add("one")
    reader = site.reader()
    line = append_event_of_later_release(site, reader.items("/v1/events")[-1])
    eventually(lambda: line.encode() in reader.get("/v1/export").splitlines())
    writer = site.serve("old")
    writer.add("two")
    agreed_checkpoint(writer, reader)
    assert reader.names() == ["one", "two"] and site.verify()["verdict"] == "verified"
    assert '"event_code":"later.thing"' in site.run("export", "--format", "ocsf").stdout
    (site.folder / "bundle").write_bytes(writer.get("/v1/export", format="bundle"))
    assert line in (site.folder / "bundle").read_text()
    assert run("poolbook", "verify", site.folder / "bundle", "--key", site.key).stdout.startswith("verified")
