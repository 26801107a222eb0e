"""`poolbook doctor` on the flags, the store and the bucket. tests/live and tests/cloud have its other checks."""

import functools

import pytest

from cloud.aws import Mock
from live.kube import make_certificate
from proofs.logs import grow, poolbook, pools
from support.doctor import Checkup
from support.poolbook import Server

NO_CLUSTER = {("management", "connection"): "warning"}


def make_key(file):
    poolbook("key", "generate", "--origin", "example.com/log", "-o", file)
    return file


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture
def url(seaweed):
    return seaweed.new_url()


@pytest.fixture
def on_bucket(seaweed, url):
    def examine(data, *flags, status=0, **env):
        return Checkup(data, "--bucket", url, *flags, status=status, env=seaweed.env | env)

    return examine


def test_it_reads_as_text_and_makes_no_store(tmp_path):
    lines = poolbook("doctor", "--data", tmp_path / "store").splitlines()
    assert f"  ok       directory: {tmp_path}/store can be made" == lines[lines.index("store") + 1]
    assert "           To watch one, give --kubeconfig or --in-cluster" in lines
    assert lines[-1].endswith(" with a warning, 0 failed") and not list(tmp_path.iterdir())


def test_one_run_finds_every_mistake(tmp_path):
    (tmp_path / "junk").write_text("junk")
    make_certificate(tmp_path / "tls", "/CN=poolbook", "-days", "3")
    flags = ["--set", "no.such=1", "--bucket", "gs://logs", "--tokens", tmp_path / "junk", "--retain", "0"]
    flags += ["--tls-cert", tmp_path / "tls.crt", "--tls-key", tmp_path / "tls.key", "--listen", "0.0.0.0:8080"]
    checkup = Checkup(tmp_path, *flags, status=1)
    failed = [("flags", "settings"), ("flags", "bucket"), ("store", "log"), ("store", "room"), ("access", "tokens")]
    assert checkup.trouble() == dict.fromkeys(failed, "failed") | NO_CLUSTER | {("access", "certificate"): "warning"}
    assert "is not a poolbook store" in checkup.detail("store", "log")


def test_a_store_and_its_key_are_tried_and_left_as_they_are(tmp_path):
    data, key = grow(tmp_path / "store", "a"), make_key(tmp_path / "key")
    with Server(data, "--signing-key", key):
        assert Checkup(data, "--signing-key", key).detail("store", "signing key").startswith("signs as example.com/log")
    before = contents(data)
    assert "not in its directory" in Checkup(data, status=1).detail("store", "signing key")
    other = Checkup(data, "--signing-key", make_key(tmp_path / "other"), status=1)
    assert "not the one given" in other.detail("store", "signing key")
    assert contents(data) == before


def test_an_empty_bucket_gets_only_the_probe_and_from_a_reader_nothing(on_bucket, seaweed, url, tmp_path):
    reader = on_bucket(tmp_path, "--read-only")
    assert reader.trouble("bucket", "management") == {("bucket", "log"): "warning"} and seaweed.under(url) == []
    writer = on_bucket(tmp_path)
    assert writer.trouble("bucket") == {("bucket", "signing key"): "warning"}
    assert "standby" in writer.detail("bucket", "signing key") and seaweed.under(url) == [f"{url}/probe"]


def test_a_bucket_that_cannot_be_used_is_told_with_the_remedy(on_bucket, seaweed, tmp_path):
    refused = on_bucket(tmp_path, status=1, AWS_SECRET_ACCESS_KEY="wrong")["bucket", "reading"]
    assert "SignatureDoesNotMatch" in refused["detail"] and refused["remedy"] == "Check the credentials"
    absent = Checkup(tmp_path, "--bucket", "s3://absent/log", status=1, env=seaweed.env)["bucket", "reading"]
    assert absent["remedy"].startswith("Make the bucket")

    def remedies(put):
        empty = {True: (200, b"<ListBucketResult/>"), False: (404, b"<Error><Code>NoSuchKey</Code></Error>")}
        mock.answer = lambda request: put if request.method == "PUT" else empty["list-type" in request.path]
        return examine()["bucket", "conditional writes"]

    with Mock() as mock:
        examine = functools.partial(on_bucket, tmp_path, status=1, AWS_ENDPOINT_URL_S3=mock.url)
        assert "ignores 'If-None-Match: *'" in remedies((200, b""))["detail"]
        assert "s3:PutObject" in remedies((403, b"<Error><Code>AccessDenied</Code></Error>"))["remedy"]
        mock.answer = lambda request: None
        assert "unreachable" in examine().detail("bucket", "reading")
        mock.shutdown()


def test_the_buckets_log_is_held_against_the_directory_and_the_key(on_bucket, seaweed, url, tmp_path):
    cache, own, empty = grow(tmp_path / "cache", "a"), grow(tmp_path / "own", "b"), tmp_path / "empty"
    key = ["--signing-key", make_key(tmp_path / "key")]
    assert "serve will move" in on_bucket(cache, *key).detail("bucket", "log")
    with Server(cache, "--bucket", url, *key, env=seaweed.env) as server:
        for name in "cdefg":
            server.post("/v1/events", pools(name))
        assert on_bucket(cache, *key).trouble("bucket") == {}
    events = len(poolbook("export", "--data", cache).splitlines())
    segments = seaweed.under(f"{url}/segments")

    fresh = on_bucket(empty, *key)
    assert fresh.detail("bucket", "log").startswith(f"{events} events in {len(segments)} segments")
    assert fresh.detail("bucket", "signing key").startswith("signs as example.com/log")
    wrong_key = on_bucket(empty, "--signing-key", make_key(tmp_path / "other"), status=1)
    assert wrong_key.trouble("bucket") == {("bucket", "signing key"): "failed"}
    assert on_bucket(own, status=1).detail("bucket", "log") == "it holds one log, and --data another"
    assert Checkup(cache, status=1)["store", "log"]["remedy"] == f"Give --bucket {url}"

    seaweed.delete(segments[-1])
    assert "has lost its end" in on_bucket(cache, *key, status=1).detail("bucket", "log")
    seaweed.delete(segments[2])
    assert "segment 3 is missing" in on_bucket(empty, *key, status=1).detail("bucket", "reading")
