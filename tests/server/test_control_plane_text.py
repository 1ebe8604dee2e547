"""The real kubeadm and API server judge the files, flags and commands that we write for a control plane."""

import contextlib
import json
import os
import re
import shutil
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from tests.labs.cluster_api.network import private_network
from tests.support.clusters import CLUSTER
from tests.support.engines import RENDERER, one_group, parse_objects
from tests.support.first_machine import ETCD_KEY, FirstMachine
from tests.support.markers import MARKER
from tools.control_plane import wait_until

pytestmark = [
    pytest.mark.server,
    pytest.mark.skipif(
        os.geteuid() != 0 or not shutil.which("ip"), reason="needs root and iproute2, to shut kubeadm in"
    ),
]

WEBHOOK_PORT = 8443  # where we expect Keystone's
BASELINE = {
    "apiVersion": "pod-security.admission.config.k8s.io/v1",
    "kind": "PodSecurityConfiguration",
    "defaults": {"enforce": "baseline"},
}


@pytest.fixture
def machine(tmp_path):
    with private_network():
        yield FirstMachine(tmp_path)


def spec_for(**values):
    return RENDERER.render(CLUSTER, one_group(), values).one("KubeadmControlPlane")["spec"]["kubeadmConfigSpec"]


@contextlib.contextmanager
def webhook(machine, status_for):
    """Answers each review with the status for its spec. It borrows the API server's certificate."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({**review, "status": status_for(review["spec"])}).encode())

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*(machine.path(f"/etc/kubernetes/pki/apiserver.{suffix}") for suffix in ("crt", "key")))
    with ThreadingHTTPServer(("127.0.0.1", WEBHOOK_PORT), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever).start()
        try:
            yield
        finally:
            server.shutdown()


def create(machine, path, name, **body):
    answer = machine.request("POST", path, {"metadata": {"name": name}, **body})
    assert answer.status == 201, answer.data


def assert_secrets_are_encrypted_with_the_key(machine):
    create(machine, "/api/v1/namespaces/default/secrets", "login", stringData={"password": MARKER})
    stored, prefix = machine.stored("/registry/secrets/default/login"), b"k8s:enc:aescbc:v1:key1:"
    assert stored.startswith(prefix)
    assert MARKER.encode() not in stored
    vector, text = stored.removeprefix(prefix)[:16], stored.removeprefix(prefix)[16:]
    assert MARKER.encode() in Cipher(algorithms.AES(ETCD_KEY.encode()), modes.CBC(vector)).decryptor().update(text)


def assert_baseline_is_enforced(machine):
    pods, pod = "/api/v1/namespaces/default/pods", {"containers": [{"name": "main", "image": "pause"}]}
    create(machine, "/api/v1/namespaces/default/serviceaccounts", "default")
    create(machine, pods, "plain", spec=pod)
    refused = machine.request("POST", pods, {"metadata": {"name": "nosy"}, "spec": {**pod, "hostPID": True}})
    assert 'violates PodSecurity "baseline:latest"' in refused.json()["message"]


def assert_the_webhook_guards_only_its_namespaces(machine):
    """RBAC lets this user do anything, and the webhook nothing."""
    rbac = "rbac.authorization.k8s.io"
    binding = {
        "roleRef": {"apiGroup": rbac, "kind": "ClusterRole", "name": "cluster-admin"},
        "subjects": [{"kind": "User", "name": "tenant"}],
    }
    create(machine, f"/apis/{rbac}/v1/clusterrolebindings", "tenant", **binding)

    def decision(**where):
        review = {"spec": {"user": "tenant", "resourceAttributes": {"verb": "list", "resource": "pods", **where}}}
        return machine.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", review).json()["status"]

    wait_until(lambda: decision(namespace="default")["allowed"], "RBAC knows the binding")
    assert decision(namespace="kube-system") == decision() == {"allowed": False, "denied": True, "reason": "guarded"}


def test_the_api_server_encrypts_admits_and_authorizes_as_configured(machine):
    """One test, as an API server is costly to start."""
    authority = machine.path("/etc/kubernetes/pki/ca.crt").read_text()
    spec = spec_for(
        etcd={"encryption": {"enabled": True, "provider": "aescbc"}},
        apiServer={"admissionConfiguration": {"PodSecurity": BASELINE}},
        authWebhook="azimuth-authorization-webhook",
        azimuthAuthorizationWebhook={
            "server": f"https://127.0.0.1:{WEBHOOK_PORT}/authorize",
            "tls": {"cert": authority},
        },
    )
    machine.prepare(spec)
    machine.kubeadm("init", "phase", "control-plane", "apiserver")
    with webhook(machine, lambda _: {"allowed": False, "denied": True, "reason": "guarded"}), machine.running():
        assert_secrets_are_encrypted_with_the_key(machine)
        assert_baseline_is_enforced(machine)
        assert_the_webhook_guards_only_its_namespaces(machine)


def test_keystone_authorizes_once_our_command_has_edited_the_manifest(machine):
    def keystone(review):
        if "token" in review:
            return {"authenticated": True, "user": {"username": review["token"]}}
        return {"allowed": review["user"] == "member"}

    machine.prepare(spec_for(authWebhook="k8s-keystone-auth"))
    machine.kubeadm("init", "phase", "control-plane", "apiserver")
    before = machine.api_server_pod()
    machine.finish()
    after = machine.api_server_pod()

    old, new = (set(pod["spec"]["containers"][0].pop("command")) for pod in (before, after))
    assert after == before
    assert old - new == {"--authorization-mode=Node,RBAC"}
    assert new - old == {
        "--authorization-mode=Node,RBAC,Webhook",
        "--authorization-webhook-config-file=/etc/kubernetes/webhooks/keystone_webhook_config.yaml",
    }
    with webhook(machine, keystone), machine.running():
        assert [machine.request("GET", "/api/v1/pods", token=user).status for user in ("member", "guest")] == [200, 403]


@pytest.mark.parametrize(
    ("data_format", "config"), [("cloud-config", "/run/kubeadm/kubeadm.yaml"), ("ignition", "/etc/kubeadm.yml")]
)
def test_kubeadm_gives_kube_proxy_the_document_that_we_append(machine, data_format, config):
    given = {"format": data_format, "kubeProxyConfiguration": {"mode": "nftables"}}
    machine.prepare(spec_for(controlPlane={"kubeadmConfigSpec": given}), config)
    machine.kubeadm("config", "validate", config=config)
    printed = machine.kubeadm("init", "phase", "addon", "kube-proxy", "--print-manifest", config=config).out
    (config_map,) = (item for item in parse_objects(printed) if item["kind"] == "ConfigMap")
    proxy = yaml.safe_load(config_map["data"]["config.conf"])
    assert (proxy["mode"], proxy["metricsBindAddress"]) == ("nftables", "0.0.0.0:10249")


@pytest.mark.parametrize(("disk", "level"), [({"blockDevice": {"size": 10}}, "WARNING"), ({}, "ERROR")])
def test_kubeadm_knows_the_check_that_we_waive_for_an_etcd_disk(machine, disk, level):
    machine.prepare(spec_for(etcd={"dataDir": "/srv/Etcd_data", **disk}))
    machine.path("/srv/Etcd_data/lost+found").mkdir(parents=True)
    # Other checks fail, as this is no real machine.
    report = machine.try_kubeadm("init", "phase", "preflight").err
    assert re.findall(r"\[(\w+) DirAvailable\S+\]: /srv/Etcd_data is not empty", report) == [level], report
