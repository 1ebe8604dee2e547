"""With the same kubeconfig and environment, nodemill and kubectl are the same user by the same route, or both fail."""

import json
import os
import pty
import subprocess
import sys
from base64 import b64encode
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from nodemill.common.errors import NodemillError
from nodemill.kube import kubeconfig, plugins, transport
from nodemill.kube.credentials import Login
from nodemill.kube.kubeconfig import Access
from tests.support.certificates import self_signed
from tests.support.engines import run_program
from tests.support.oidc import running_issuer
from tests.support.proxy import running_proxy
from tools.binaries import binary
from tools.control_plane import ControlPlane

pytestmark = [pytest.mark.server, pytest.mark.xdist_group("kubeconfigs")]

REVIEWS = "/apis/authentication.k8s.io/v1/selfsubjectreviews"
REVIEW = {"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}
V1 = "client.authentication.k8s.io/v1"
PLUGIN = """#!/bin/sh
echo $KUBERNETES_EXEC_INFO >> runs
[ -z "$ASK" ] || { printf 'Password: ' >&2; read -r typed && [ "$typed" = sesame ]; } || exit 1
printf '{"apiVersion": "%s", "kind": "ExecCredential", "status": %s}' "$1" "$STATUS"
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder, (certificate, key) = tmp_path_factory.mktemp("kubeconfigs"), self_signed("holder")
    (folder / "clients.crt").write_text(certificate)
    control_plane = ControlPlane(folder, {"kube-apiserver": {"client-ca-file": folder / "clients.crt"}})
    try:
        control_plane.start()
        config = json.loads(control_plane.kubeconfig.read_text())
        cluster = config["clusters"][0]["cluster"]
        port, token = int(cluster["server"].rpartition(":")[2]), config["users"][0]["user"]["token"]
        with running_proxy(port) as proxy:
            files = {"ca": Path(cluster["certificate-authority"]).read_text(), "crt": certificate, "key": key}
            yield SimpleNamespace(port=port, token=token, proxy=proxy, files=files)
    finally:
        control_plane.kill()


@pytest.fixture
def write(server, tmp_path, monkeypatch):
    """Writes `kube/config`, with files beside it. Blanks such as <token> are filled in everywhere."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(transport, "_ATTEMPTS", 1)
    plugins._plugin.cache_clear()
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    Path("kube").mkdir()
    files = {
        **server.files,
        "token": f"{server.token}\n",
        "crlf": f" {server.token}\r\n",
        "empty": "",
        "plugin": PLUGIN,
    }
    for name, text in files.items():
        Path("kube", name).write_bytes(text.encode())
    Path("kube/plugin").chmod(0o755)
    blanks = {"token": server.token, "port": str(server.port), "proxy": "{}:{}".format(*server.proxy.server_address)}
    for name, text in server.files.items():
        blanks |= {f"{name}64": b64encode(text.encode()).decode(), name: text.replace("\n", r"\\n")}

    def filled(text):
        for name, value in blanks.items():
            text = text.replace(f"<{name}>", value)
        return text

    def write(cluster=(), user=None, environment=(), top=(), other=()):
        cluster = {"server": "https://127.0.0.1:<port>", "certificate-authority": "ca", **dict(cluster)}
        config = {
            "clusters": [{"name": "c", "cluster": cluster}],
            "users": [{"name": "u", "user": {"token": "<token>"} if user is None else user}],
            "contexts": [{"name": "x", "context": {"cluster": "c", "user": "u"}}],
            "current-context": "x",
        }
        Path("kube/config").write_text(filled(json.dumps(config | dict(top))))
        Path("other").write_text(filled(json.dumps(dict(other))))
        for name, value in {"KUBECONFIG": "kube/config", **dict(environment)}.items():
            monkeypatch.setenv(name, filled(value))

    return write


def plugin(status=(("token", "<token>"),), prints=V1, **settings):
    environment = [{"name": "STATUS", "value": json.dumps(dict(status))}]
    usual = {"apiVersion": V1, "command": "./plugin", "args": [prints], "env": environment}
    return {"exec": {**usual, "interactiveMode": "IfAvailable", **settings}}


def remote(host="api.cluster.invalid", **environment):
    """Only the proxy knows that name. 0.0.0.0 leads to loopback too, but does not count as loopback."""
    return {
        "cluster": {"server": f"https://{host}:<port>", "tls-server-name": "kubernetes"},
        "environment": environment,
    }


ADMIN, FAILS = "admin", None
NO_CA = {"certificate-authority": ""}
OTHER_USER = {"users": [{"name": "u", "user": {"token": "<token>", "as": "other"}}]}
CASES = {
    "a token": ({}, ADMIN),
    "a wrong token": ({"user": {"token": "hunter2"}}, FAILS),
    "a token with a line break": ({"user": {"token": "hunter2\n"}}, FAILS),
    "a token and a password": ({"user": {"token": "<token>", "username": "a", "password": "hunter2"}}, FAILS),
    "a token file with a newline": ({"user": {"tokenFile": "token"}}, ADMIN),
    "a token file from Windows": ({"user": {"tokenFile": "crlf"}}, ADMIN),
    "a token file before a token": ({"user": {"token": "hunter2", "tokenFile": "token"}}, ADMIN),
    "a token for want of its file": ({"user": {"token": "<token>", "tokenFile": "missing"}}, ADMIN),
    "a missing token file": ({"user": {"tokenFile": "missing"}}, FAILS),
    "an empty token file": ({"user": {"tokenFile": "empty"}}, FAILS),
    "a key for a token file": ({"user": {"tokenFile": "key"}}, FAILS),
    "a certificate": ({"user": {"client-certificate": "crt", "client-key": "key"}}, "holder"),
    "a certificate as data": ({"user": {"client-certificate-data": "<crt64>", "client-key-data": "<key64>"}}, "holder"),
    "a certificate without its key": ({"user": {"client-certificate": "crt"}}, FAILS),
    "a key of another certificate": ({"user": {"client-certificate": "ca", "client-key": "key"}}, FAILS),
    "as a user": ({"user": {"token": "<token>", "as": "jürgen"}}, "jürgen"),
    "as a user in full": (
        {"user": {"token": "<token>", "as": "a", "as-uid": "7", "as-groups": ["b,c", "d"], "as-user-extra": {"e.org/f": ["g", "h"]}}},
        "a",
    ),
    "as a group alone": ({"user": {"token": "<token>", "as-groups": ["b"]}}, FAILS),
    "as nobody": ({"user": {"token": "<token>", "as": ""}}, ADMIN),
    "as a user, without the right": ({"user": {"client-certificate": "crt", "client-key": "key", "as": "a"}}, FAILS),
    "an authority as data": ({"cluster": {**NO_CA, "certificate-authority-data": "<ca64>"}}, ADMIN),
    "an authority twice": ({"cluster": {"certificate-authority-data": "<ca64>"}}, FAILS),
    "another authority": ({"cluster": {"certificate-authority": "crt"}}, FAILS),
    "no certificate for an authority": ({"cluster": {"certificate-authority": "token"}}, FAILS),
    "no authority": ({"cluster": NO_CA}, FAILS),
    "insecure": ({"cluster": {**NO_CA, "insecure-skip-tls-verify": True}}, ADMIN),
    "insecure with an authority": ({"cluster": {"insecure-skip-tls-verify": True}}, FAILS),
    "another server name": ({"cluster": {"tls-server-name": "other.invalid"}}, FAILS),
    "a slash after the server": ({"cluster": {"server": "https://127.0.0.1:<port>/"}}, ADMIN),
    "no scheme": ({"cluster": {"server": "127.0.0.1:<port>"}}, FAILS),
    "a proxy": ({"cluster": {"proxy-url": "http://<proxy>"}}, ADMIN),
    "a proxy with a login": ({"cluster": {"proxy-url": "http://a:hunter2%40%C3%A4@<proxy>"}}, ADMIN),
    "a SOCKS proxy": ({"cluster": {**remote()["cluster"], "proxy-url": "socks5://<proxy>"}}, ADMIN),
    "a SOCKS proxy with a login": ({"cluster": {"proxy-url": "socks5://a:hunter2%40@<proxy>"}}, ADMIN),
    "a proxy of no known kind": ({"cluster": {"proxy-url": "ftp://a:hunter2@<proxy>"}}, FAILS),
    "a proxy that is down": ({"cluster": {"proxy-url": "http://a:hunter2@127.0.0.1:1"}}, FAILS),
    "a proxy despite NO_PROXY": ({"cluster": {"proxy-url": "http://<proxy>"}, "environment": {"NO_PROXY": "*"}}, ADMIN),
    "HTTPS_PROXY": (remote(HTTPS_PROXY="http://a:hunter2@<proxy>"), ADMIN),
    "https_proxy without a scheme": (remote(https_proxy="<proxy>"), ADMIN),
    "HTTPS_PROXY in both cases": (remote(HTTPS_PROXY="<proxy>", https_proxy="127.0.0.1:1"), ADMIN),
    "HTTPS_PROXY and loopback": (remote("127.0.0.1", HTTPS_PROXY="<proxy>"), ADMIN),
    "HTTPS_PROXY and localhost": (remote("localhost", HTTPS_PROXY="<proxy>"), ADMIN),
    "proxies for other schemes": (remote("0.0.0.0", HTTP_PROXY="<proxy>", ALL_PROXY="<proxy>"), ADMIN),
    **{
        f"NO_PROXY={entry}": (remote("0.0.0.0", HTTPS_PROXY="<proxy>", NO_PROXY=entry), ADMIN)
        for entry in ("*", "0.0.0.0", "a, 0.0.0.0/8", "10.0.0.0/8", "0.0.0.0:<port>", "0.0.0.0:1", ".0")
    },
    **{
        f"no_proxy={entry}": (remote(HTTPS_PROXY="<proxy>", no_proxy=entry), outcome)
        for outcome, entries in (
            (FAILS, ("Cluster.invalid", ".cluster.invalid", "*.cluster.invalid", "api.cluster.invalid:<port>")),
            (ADMIN, ("luster.invalid", ".api.cluster.invalid", "cluster.invalid:1")),
        )
        for entry in entries
    },
    "empty and missing files": ({"environment": {"KUBECONFIG": "kube/empty::missing:kube/config"}}, ADMIN),
    "a folder": ({"environment": {"KUBECONFIG": "kube:kube/config"}}, FAILS),
    "a user in the first file": ({"environment": {"KUBECONFIG": "other:kube/config"}, "other": OTHER_USER}, "other"),
    "a user in the second file": ({"environment": {"KUBECONFIG": "kube/config:other"}, "other": OTHER_USER}, ADMIN),
    "an empty context first": ({"environment": {"KUBECONFIG": "other:kube/config"}, "other": {"current-context": ""}}, ADMIN),
    "a user twice": ({"top": {"users": OTHER_USER["users"] * 2}}, FAILS),
    "an unknown context": ({"top": {"current-context": "y"}}, FAILS),
    "a plugin": ({"user": plugin()}, ADMIN),
    "a plugin of v1beta1": ({"user": plugin(prints=f"{V1}beta1", apiVersion=f"{V1}beta1")}, ADMIN),
    "a plugin with the cluster": ({"user": plugin(provideClusterInfo=True)}, ADMIN),
    "a plugin with a certificate": ({"user": plugin({"clientCertificateData": "<crt>", "clientKeyData": "<key>"})}, "holder"),
    "a plugin and as": ({"user": {**plugin(), "as": "a"}}, "a"),
    "a token before a plugin": ({"user": {**plugin(), "token": "<token>"}}, ADMIN),
    "a plugin of another version": ({"user": plugin(prints=f"{V1}beta1")}, FAILS),
    "a plugin without a token": ({"user": plugin({"password": "hunter2"})}, FAILS),
    "a plugin that needs a terminal": ({"user": plugin(interactiveMode="Always")}, FAILS),
    "a missing plugin": ({"user": plugin(command="./missing")}, FAILS),
    "a plugin with an empty variable": ({"user": plugin(env=[*plugin()["exec"]["env"], {"name": "ASK", "value": None}])}, ADMIN),
    "an unknown auth provider": ({"user": {"auth-provider": {"name": "other"}}}, FAILS),
    "an OIDC token": ({"user": {"auth-provider": {"name": "oidc", "config": {"id-token": "hunter2"}}}}, FAILS),
}  # fmt: skip


def ask(connection=None):
    return (connection or transport.Transport(Access())).request("POST", REVIEWS, REVIEW)["status"]["userInfo"]


def ask_kubectl():
    return run_program(binary("kubectl"), "create", "--raw", REVIEWS, "-f", "-", stdin=json.dumps(REVIEW))


def plugin_runs():
    return [json.loads(line) for line in Path("runs").read_text().splitlines()] if Path("runs").exists() else []


@pytest.mark.parametrize(("given", "username"), CASES.values(), ids=CASES)
def test_the_outcome_is_that_of_kubectl(server, write, given, username):
    write(**given)

    def traces():
        """The tunnels, and what a plugin was first told."""
        found = (set(server.proxy.seen), plugin_runs()[:1])
        server.proxy.seen.clear()
        Path("runs").unlink(missing_ok=True)
        return found

    result = ask_kubectl()
    expected = (None if result.status else json.loads(result.out)["status"]["userInfo"], traces())
    assert (expected[0] and expected[0]["username"]) == username, result.err
    try:
        user, message = ask(), ""
    except NodemillError as error:
        user, message = None, str(error)
    assert (user, traces()) == expected, message
    assert not any(secret in message for secret in ("hunter2", server.token, server.files["key"].split("\n")[1]))


@pytest.mark.parametrize(
    "respell",
    [
        lambda config: json.dumps(config, indent="\t"),
        lambda config: yaml.safe_dump(config).replace("\n", "\t\n") + "---\n",
        lambda config: yaml.safe_dump(config).replace("'", ""),
    ],
)
def test_a_kubeconfig_as_people_save_it(write, respell):
    write(user={"token": "<token>", "as": "2026-01-01"})
    Path("kube/config").write_text(respell(json.loads(Path("kube/config").read_text())))
    assert ask() == json.loads(ask_kubectl().out)["status"]["userInfo"]


@pytest.mark.parametrize("secret", ["", "hunter2+"])
def test_kubectl_and_nodemill_take_turns_to_refresh_an_oidc_token(write, secret):
    with running_issuer(secret) as issuer:
        config = {"idp-issuer-url": issuer.url, "client-id": "a", "client-secret": secret, "refresh-token": "hunter0"}
        # The server knows no issuer, and so goes by the certificate.
        write(
            user={"auth-provider": {"name": "oidc", "config": config}, "client-certificate": "crt", "client-key": "key"}
        )
        assert (ask()["username"], ask_kubectl().status, ask()["username"]) == ("holder", 0, "holder")
        saved = yaml.safe_load(Path("kube/config").read_text())["users"][0]["user"]["auth-provider"]["config"]
        assert saved["refresh-token"] == issuer.refresh_token != "hunter0"
        assert Login(kubeconfig.load_context(Access())).credentials().authorization == f"Bearer {issuer.id_token}"
        issuer.refresh_token = "revoked"
        with pytest.raises(NodemillError, match="answered 400 to a refresh; log in again"):
            ask()


@pytest.mark.parametrize(("seconds", "runs"), [(240, 1), (-1, 4)])
def test_a_plugin_runs_again_only_when_its_token_has_expired(write, seconds, runs):
    expiry = (datetime.now(UTC) + timedelta(seconds=seconds)).strftime("%Y-%m-%dT%H:%M:%SZ")
    write(user=plugin({"token": "<token>", "expirationTimestamp": expiry}))
    assert [ask()["username"], ask()["username"]] == [ADMIN, ADMIN]
    assert len(plugin_runs()) == runs


def test_a_plugin_runs_again_when_its_token_is_refused(server, write):
    write(user=plugin())
    Path("kube/plugin").write_text(PLUGIN.replace("\n", """\n[ -e runs ] || STATUS='{"token": "revoked"}'\n""", 1))
    assert (ask()["username"], len(plugin_runs())) == (ADMIN, 2)


def test_a_plugin_prompts_on_the_terminal_while_the_output_is_a_file(write):
    write(user=plugin(), environment={"ASK": "yes"})
    program = (
        f"from nodemill.kube.transport import *; print(Transport(Access()).request('POST', {REVIEWS!r}, {REVIEW}))"
    )
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"sesame\n")
    result = subprocess.run([sys.executable, "-c", program], stdin=terminal, capture_output=True, text=True)
    os.close(keyboard), os.close(terminal)
    assert (result.stderr, "'username': 'admin'" in result.stdout) == ("Password: ", True)
    assert [run["spec"] for run in plugin_runs()] == [{"interactive": True}]


def test_in_a_pod_the_token_is_read_again_and_outlasts_its_file(server, write, monkeypatch):
    write(environment={"KUBECONFIG": "kube/empty", "KUBERNETES_SERVICE_HOST": "127.0.0.1"})
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", str(server.port))
    monkeypatch.setattr(kubeconfig, "SERVICE_ACCOUNT", Path("kube"))
    Path("kube/ca").rename("kube/ca.crt")
    Path("kube/token").write_text("outdated")
    connection = transport.Transport(Access())
    Path("kube/token").write_text(server.token)
    assert ask(connection)["username"] == ADMIN
    Path("kube/token").unlink()
    assert (ask(connection)["username"], connection.sent["POST"]) == (ADMIN, 2)
