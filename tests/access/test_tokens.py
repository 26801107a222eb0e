"""The file of tokens, and a server without one."""

import hashlib
import http.client

import pytest

from access.tenants import HOLDERS, token_of, write_tokens
from support.objects import Fleet
from support.poolbook import Server, run


def refusal_of_serve(folder, *flags, listen="127.0.0.1:0", status=2):
    """Its store cannot be opened, so it never listens, whatever the flags."""
    (folder / "a-file").touch()
    return run("poolbook", "serve", "--data", folder / "a-file", "--listen", listen, *flags, status=status).stderr


def test_a_file_as_an_editor_saves_it_with_a_digest_and_a_number(tmp_path):
    digest = hashlib.sha256(b"hashed").hexdigest().upper()
    text = f"\ufeff# Ours\n- name: Zoë\n  sha256: {digest}\n  roles: [read]\n"
    text += "- name: b\n  token: 0123\n  roles:\n  - read\n"
    (tmp_path / "tokens").write_bytes(text.replace("\n", "\r\n").encode())
    with Server(tmp_path / "store", "--tokens", tmp_path / "tokens") as server:
        statuses = [server.asked_by(token).request("/v1/pools")[0] for token in ("hashed", "0123", digest, "123")]
    assert statuses == [200, 200, 401, 401]


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "one YAML list"),
        ("[],", "one YAML list"),
        ("- {name: a, token: hush, roles: [read], namespace: [team]}", "line 1: a field is none of"),
        ("- {name: a, token: hush, roles: [read], namespaces: []}", "not empty"),
        ("- {name: a, token: hush, roles: [read], namespaces: }", "must be a list"),
        ("- {name: a, token: hush, roles: [read], namespaces: ['*']}", "names of namespaces"),
        ("- {name: a, token: hush, roles: [write]}", "a role must be"),
        ("- {name: a, token: '', roles: [read]}", "'token' must be"),
        ("- {name: a, token: hush hush, roles: [read]}", "no spaces"),
        ("- {name: a, sha256: hush, roles: [read]}", "64 hexadecimal"),
        ("- {name: a, roles: [read]}", "'token' or 'sha256'"),
        ("- {name: a, token: hush, roles: [read]}\n- {name: b, token: hush, roles: [read]}", "line 2: an earlier"),
        ("- {name: a, token: *hush, roles: [read]}", "line 1"),
    ],
)
def test_a_bad_file_is_refused_without_being_quoted(tmp_path, text, cause):
    (tmp_path / "tokens").write_text(text)
    complaint = refusal_of_serve(tmp_path, "--tokens", tmp_path / "tokens")
    assert cause in complaint and "hush" not in complaint


def test_a_missing_file_is_refused(tmp_path):
    assert "No such file" in refusal_of_serve(tmp_path, "--tokens", tmp_path / "absent")


def test_a_changed_file_counts_at_once_and_a_broken_one_changes_nothing(guarded, tokens):
    def statuses():
        return [guarded.asked_by(token_of(name)).request("/v1/pools")[0] for name in ("read", "new")]

    assert statuses() == [200, 401]
    write_tokens(tokens, {"new": {"roles": ["read"]}})
    assert statuses() == [401, 200]
    tokens.write_text("- oops")
    assert statuses() == [401, 200]
    tokens.write_text("[]")
    assert statuses() == [401, 401]


@pytest.mark.parametrize("role, path", [("read", "/v1/events"), ("export", "/v1/export")])
@pytest.mark.parametrize("left", [None, {"namespaces": ["rival"]}])
def test_a_follower_that_loses_its_right_gets_nothing_more(guarded, tokens, role, path, left):
    with guarded.asked_by(token_of(role)).open(path, follow="true", type="object.*") as stream:
        write_tokens(tokens, {"root": HOLDERS["root"]} | ({role: HOLDERS[role] | left} if left else {}))
        guarded.post("/v1/events", Fleet().write("pool", "web"))
        with pytest.raises(http.client.IncompleteRead) as broken:
            stream.read()
    assert b"web" not in broken.value.partial


def test_beyond_loopback_needs_authentication_or_the_flag(tmp_path, tokens):
    for everywhere in ("0.0.0.0:0", "[::]:0", ":0"):
        assert "--allow-unauthenticated" in refusal_of_serve(tmp_path, listen=everywhere)
    for flags, warning in ((["--allow-unauthenticated"], "holds every role"), (["--tokens", tokens], "in the clear")):
        complaint = refusal_of_serve(tmp_path, *flags, listen="0.0.0.0:0", status=1)
        assert warning in complaint and "a-file" in complaint
    assert "cannot go with" in refusal_of_serve(tmp_path, "--allow-unauthenticated", "--tokens", tokens)
    assert "--kubeconfig" in refusal_of_serve(tmp_path, "--kubernetes-auth")


def test_without_authentication_a_foreign_host_or_origin_is_refused(tmp_path):
    with Server(tmp_path, "--allowed-host", "*.corp.example") as server:

        def status(path="/v1/pools", body=None, **headers):
            return server.request(path, body, headers)[0]

        for host in ("localhost:1", "LOCALHOST", "127.0.0.1", "[::1]:80", "poolbook.corp.example:443"):
            assert status(Host=host) == status(Host=host, Origin=f"http://{host}") == 200, host
        for host in ("other.example", "localhost.example", "127.0.0.1.example", "192.0.2.1", "a@localhost"):
            assert status(Host=host) == status("/healthz", Host=host) == 403, host
        for origin in ("http://other.example", "null", "http://127.0.0.1:1", server.url + ".example"):
            assert status(Origin=origin) == status("/v1/hooks/aws", b"{}", Origin=origin) == 403, origin
        assert server.items("/v1/events") == []
        assert status("/v1/hooks/azure", b"[]", Origin="eventgrid.azure.net") == 200


def test_with_a_token_any_host_will_do(guarded):
    assert guarded.request("/v1/pools", headers={"Host": "poolbook.example"})[0] == 200
