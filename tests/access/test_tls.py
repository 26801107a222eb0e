import json
import socket
import ssl
import urllib.error
import urllib.parse

import pytest

from access.tenants import token_of
from live.kube import make_certificate
from support.objects import Fleet
from support.poolbook import Server, run


def issue(folder, name):
    """Makes a certificate in a folder of its own, and turns the link `live` to it, as Kubernetes renews a Secret."""
    (folder / name).mkdir()
    make_certificate(folder / name / "tls", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1")
    (folder / "link").symlink_to(name)
    (folder / "link").replace(folder / "live")
    return folder / name / "tls.crt"


@pytest.fixture
def secure(tmp_path, tokens):
    ca = issue(tmp_path, "first")
    flags = ["--tls-cert", tmp_path / "live/tls.crt", "--tls-key", tmp_path / "live/tls.key", "--header-timeout", "3s"]
    with Server(tmp_path / "store", "--tokens", tokens, *flags, ca=ca, token=token_of("root")) as running:
        yield running


def address_of(server):
    url = urllib.parse.urlsplit(server.url)
    return url.hostname, url.port


def test_the_commands_reach_it_with_a_ca_file_and_a_token(secure, tmp_path):
    where = ["--server", secure.url, "--ca-file", tmp_path / "first/tls.crt"]
    root = {"POOLBOOK_TOKEN": token_of("root")}
    line = Fleet().write("node", "a", **{"metadata.annotations.padding": "x" * 300_000})
    run("poolbook", "import", *where, "-", stdin=json.dumps(line), env=root)
    export = run("poolbook", "export", *where, "--type", "object.*", env=root).stdout
    assert secure.url.startswith("https://") and json.loads(export)["data"] == line["object"]

    (tmp_path / "token").write_bytes(f"\ufeff{token_of('read')}\r\n".encode())
    variables = {"POOLBOOK_SERVER": secure.url, "POOLBOOK_CA_FILE": str(where[3])}
    run("poolbook-replay", "--token-file", tmp_path / "token", env=variables)
    assert "POOLBOOK_TOKEN" in run("poolbook", "export", *where, status=1).stderr
    assert "certificate" in run("poolbook", "export", *where[:2], env=root, status=1).stderr


def test_a_renewed_certificate_is_used_at_once_and_a_broken_one_never(secure, tmp_path):
    with secure.open("/v1/export", follow="true", type="object.*") as follower:
        second = issue(tmp_path, "second").read_text()
        assert ssl.get_server_certificate(address_of(secure)) == second
        with pytest.raises(urllib.error.URLError, match="CERTIFICATE_VERIFY_FAILED"):
            secure.get("/healthz")

        (tmp_path / "live/tls.crt").write_text((tmp_path / "first/tls.crt").read_text())
        assert ssl.get_server_certificate(address_of(secure)) == second, "the key is not yet the certificate's"
        (tmp_path / "live/tls.key").write_text((tmp_path / "first/tls.key").read_text())
        secure.post("/v1/events", Fleet().write("pool", "web"))
        assert b'"web"' in follower.readline()


def test_plain_http_is_told_so_and_a_silent_client_is_dropped(secure):
    with socket.create_connection(address_of(secure), timeout=60) as silent:
        plain = secure.url.replace("https", "http")
        assert "use https://" in run("poolbook", "export", "--server", plain, status=1).stderr
        assert silent.recv(1) == b""


def test_unusable_files_are_refused_at_the_start(tmp_path):
    first, second = issue(tmp_path, "first"), issue(tmp_path, "second")

    def complaint(*flags):
        return run(
            "poolbook", "serve", "--data", tmp_path / "store", "--listen", "127.0.0.1:0", *flags, status=2
        ).stderr

    assert "--tls-key" in complaint("--tls-cert", first)
    assert "mismatch" in complaint("--tls-cert", first, "--tls-key", second.with_suffix(".key"))
    assert "No such file" in complaint("--tls-cert", tmp_path / "absent", "--tls-key", first.with_suffix(".key"))
    assert not (tmp_path / "store").exists()
