"""A whole guest runs cloud-init and kubeadm, and becomes a Ready Node. It takes minutes: make test-join."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from nodemill.objects.writer import to_stream
from tests.labs.libvirt.full_guest import full_guest_image
from tests.support.engines import run_program
from tools.binaries import binary
from tools.control_plane import wait_until

pytestmark = [pytest.mark.full_guest, pytest.mark.parametrize("site", ["libvirt"], indirect=True)]


class KubeadmCluster:
    """Set up by kubeadm's own phases, on the guests' bridge. Its processes end with the network namespace."""

    def __init__(self, site):
        self.prefix = ["ip", "netns", "exec", site.host.namespace]
        self.kubeconfig, pki, address = Path("super-admin.conf").resolve(), Path("pki").resolve(), site.address(1)
        head = {"apiVersion": "kubeadm.k8s.io/v1beta4"}
        configuration = [
            {
                **head,
                "kind": "InitConfiguration",
                "localAPIEndpoint": {"advertiseAddress": address},
                "bootstrapTokens": [],
            },
            {**head, "kind": "ClusterConfiguration", "kubernetesVersion": "1.34.3", "certificatesDir": str(pki)},
            {
                "apiVersion": "kubelet.config.k8s.io/v1beta1",
                "kind": "KubeletConfiguration",
                # Or guests would look for it where this test keeps its certificates.
                "authentication": {"x509": {"clientCAFile": "/etc/kubernetes/pki/ca.crt"}},
            },
        ]
        Path("kubeadm.yaml").write_text(to_stream(configuration))
        self.phase("certs", "all")
        self.phase("kubeconfig", "all", "--kubeconfig-dir", Path.cwd())
        self.start("etcd", "--data-dir=etcd")
        self.start(
            "kube-apiserver",
            *("--etcd-servers=http://127.0.0.1:2379", f"--bind-address={address}", f"--advertise-address={address}"),
            *(f"--tls-cert-file={pki}/apiserver.crt", f"--tls-private-key-file={pki}/apiserver.key"),
            *(f"--client-ca-file={pki}/ca.crt", "--authorization-mode=Node,RBAC", "--enable-bootstrap-token-auth"),
            *(f"--service-account-key-file={pki}/sa.pub", f"--service-account-signing-key-file={pki}/sa.key"),
            *("--service-account-issuer=https://kubernetes.default.svc", "--service-cluster-ip-range=10.96.0.0/12"),
            "--enable-admission-plugins=NodeRestriction",
        )
        wait_until(lambda: self.kubectl("get", "--raw", "/readyz").status == 0, "the API server is ready")
        self.start(
            "kube-controller-manager",
            *(f"--kubeconfig={self.kubeconfig}", "--secure-port=0", "--leader-elect=false"),
            *(f"--cluster-signing-cert-file={pki}/ca.crt", f"--cluster-signing-key-file={pki}/ca.key"),
        )
        self.phase("upload-config", "all", "--kubeconfig", self.kubeconfig)
        self.phase("bootstrap-token", "--skip-token-print", "--kubeconfig", self.kubeconfig)

    def phase(self, *arguments):
        result = run_program(*self.prefix, binary("kubeadm"), "init", "phase", *arguments, "--config", "kubeadm.yaml")
        assert result.status == 0, result.err

    def start(self, program, *flags):
        with open(f"{program}.log", "w") as log:
            subprocess.Popen([*self.prefix, binary(program), *flags], stdout=log, stderr=log)

    def kubectl(self, *arguments):
        return run_program(*self.prefix, binary("kubectl"), "--kubeconfig", self.kubeconfig, *arguments)

    def nodes(self):
        return json.loads(self.kubectl("get", "nodes", "-o", "json").out)["items"]


def test_it_joins_and_leaves(site):
    site.drivers["libvirt"]["images"]["debian"] = str(full_guest_image())
    cluster = KubeadmCluster(site)
    site.write(
        {"kubernetesVersion": "1.34.3", "join": {"enabled": True, "kubeconfig": str(cluster.kubeconfig)}},
        machineCount=1,
        machineImage="debian",
        cpu={"cores": 2, "model": "Nehalem"},
        memory={"guest": "2Gi"},
        nodeLabels={"team": "data", "node-role.kubernetes.io/web": ""},
        nodeTaints=[{"key": "dedicated", "value": "web", "effect": "NoSchedule"}],
        kubeadmConfigSpec={
            "preKubeadmCommands": [
                "sysctl -w net.ipv4.ip_forward=1",
                "ip route add default dev $(ls /sys/class/net | grep -v lo)",
            ],
            "joinConfiguration": {"nodeRegistration": {"kubeletExtraArgs": {"max-pods": 9}}},
        },
    )

    def nodemill(*arguments):
        return subprocess.run(
            [*cluster.prefix, sys.executable, "-m", "nodemill", *site.arguments(*arguments)]
        ).returncode

    try:
        status = nodemill("apply", "--yes", "--timeout", "6m")
        assert status == 0, next(site.host.pool_path.glob("*serial.log")).read_text()[-6000:]
        (node,) = cluster.nodes()
        assert [node["metadata"]["name"]] == site.resources()["machines"]
        assert {"team": "data", "node-role.kubernetes.io/web": ""}.items() <= node["metadata"]["labels"].items()
        assert {"key": "dedicated", "value": "web", "effect": "NoSchedule"} in node["spec"]["taints"]
        assert (node["status"]["capacity"]["pods"], node["status"]["addresses"][0]["address"]) == (
            "9",
            site.address(10),
        )
    finally:
        status = nodemill("destroy", "--yes")
    assert (status, cluster.nodes()) == (0, [])
