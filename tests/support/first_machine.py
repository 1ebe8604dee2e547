"""A control plane's first machine, as a folder. This plays Cluster API, cloud-init and the kubelet around the real kubeadm.

kubeadm takes the folder as its root, which only root may ask for. Its ports are fixed, so use `private_network`.
"""

import contextlib
import re
import shutil
import ssl
import subprocess
from base64 import b64decode, b64encode

import urllib3
import yaml

from tests.support.engines import run_program
from tools.binaries import binary
from tools.control_plane import ControlPlane, wait_until

ETCD_KEY = "0123456789abcdef>>>???|&\\ ABCDEF"  # has what sed treats specially, also once it is in base64

_CONFIG = "/run/kubeadm/kubeadm.yaml"
_ETCD = "http://127.0.0.1:2379"
_CLUSTER = {
    "kind": "ClusterConfiguration",
    "kubernetesVersion": "v1.34.3",
    "controlPlaneEndpoint": "127.0.0.1:6443",
    "encryptionAlgorithm": "ECDSA-P256",  # RSA keys take seconds
}
_INIT = {"kind": "InitConfiguration", "localAPIEndpoint": {"advertiseAddress": "192.0.2.10"}}


class FirstMachine:
    def __init__(self, root):
        """It has its certificates at once, so that a test's webhook can use them too."""
        self._root, self._spec = root, {}
        self._write_config(_CONFIG, {}, {"nodeRegistration": {"name": "first"}})
        self.kubeadm("init", "phase", "certs", "all")
        self.kubeadm("init", "phase", "kubeconfig", "super-admin")

    def path(self, path):
        return self._root / path.removeprefix("/")

    def write(self, path, text):
        self.path(path).parent.mkdir(parents=True, exist_ok=True)
        self.path(path).write_text(text)

    def prepare(self, spec, config=_CONFIG):
        """All that a kubeadmConfigSpec of v1beta2 does before kubeadm runs."""
        self._spec = spec
        for file in spec["files"]:
            # Cluster API puts each file in a YAML block, which ends in a newline.
            self.write(file["path"], file.get("content", ETCD_KEY).removesuffix("\n") + "\n")
        init = spec["initConfiguration"]
        init = {**init, "nodeRegistration": {**init["nodeRegistration"], "name": "first"}}
        self._write_config(config, spec["clusterConfiguration"], init)
        self._run(spec["preKubeadmCommands"])

    def finish(self):
        self._run(self._spec["postKubeadmCommands"])

    def try_kubeadm(self, *arguments, config=_CONFIG):
        return run_program(binary("kubeadm"), *arguments, f"--config={config}", f"--rootfs={self._root}", env={})

    def kubeadm(self, *arguments, config=_CONFIG):
        result = self.try_kubeadm(*arguments, config=config)
        assert result.status == 0, result.err
        return result

    def api_server_pod(self):
        return yaml.safe_load(self.path("/etc/kubernetes/manifests/kube-apiserver.yaml").read_text())

    @contextlib.contextmanager
    def running(self):
        """etcd, and the API server as its manifest has it. That finds only the files that its pod mounts."""
        programs = ControlPlane(self._root)
        etcd = {"data-dir": self._root / "etcd", "unsafe-no-fsync": "true"}
        try:
            programs.run("etcd", {**etcd, "listen-client-urls": _ETCD, "advertise-client-urls": _ETCD})
            programs.run("kube-apiserver", self._api_server_flags())

            def is_ready():
                programs.assert_running()
                with contextlib.suppress(urllib3.exceptions.HTTPError):
                    return self.request("GET", "/readyz").status == 200

            wait_until(is_ready, "the API server is ready")
            wait_until(lambda: self.request("GET", "/api/v1/namespaces/default").status == 200, "it has a namespace")
            yield
        finally:
            programs.kill()

    def request(self, method, path, body=None, token=None):
        """As kubeadm's super-admin, unless there is a token."""
        context = ssl.create_default_context(cafile=self.path("/etc/kubernetes/pki/ca.crt"))
        if not token:
            context.load_cert_chain(self._super_admin())
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        with urllib3.HTTPSConnectionPool("127.0.0.1", 6443, ssl_context=context, retries=False, timeout=120) as pool:
            return pool.request(method, path, json=body, headers=headers)

    def stored(self, key):
        """The bytes that etcd has."""
        answer = urllib3.request("POST", f"{_ETCD}/v3/kv/range", json={"key": b64encode(key.encode()).decode()})
        return b64decode(answer.json()["kvs"][0]["value"])

    def _super_admin(self):
        user = yaml.safe_load(self.path("/etc/kubernetes/super-admin.conf").read_text())["users"][0]["user"]
        self.write("/super-admin.pem", "".join(b64decode(part).decode() for part in user.values()))
        return self.path("/super-admin.pem")

    def _write_config(self, path, cluster, init):
        documents = [{"apiVersion": "kubeadm.k8s.io/v1beta4", **part} for part in (_CLUSTER | cluster, _INIT | init)]
        self.write(path, yaml.safe_dump_all(documents, explicit_start=True))

    def _run(self, commands):
        for command in commands:
            # A path after an equals sign is a flag for the API server, and has to stay.
            subprocess.run(["sh", "-ec", re.sub(r"(?<!=)/(?=etc/|run/)", f"{self._root}/", command)], check=True)

    def _api_server_flags(self):
        pod, view = self.api_server_pod()["spec"], self._root / "pod"
        (container,) = pod["containers"]
        sources = {volume["name"]: volume["hostPath"]["path"] for volume in pod["volumes"]}

        def moved(text):
            return text.replace("/etc/kubernetes/", f"{view}/etc/kubernetes/")

        for mount in container["volumeMounts"]:
            if mount["mountPath"].startswith("/etc/kubernetes/"):
                shutil.copytree(self.path(sources[mount["name"]]), moved(mount["mountPath"]))
        for file in view.rglob("*.yaml"):
            file.write_text(moved(file.read_text()))
        flags = dict(moved(flag).removeprefix("--").split("=", 1) for flag in container["command"][1:])
        ours = {"etcd-servers": _ETCD, "bind-address": "127.0.0.1"}
        return {name: value for name, value in flags.items() if not name.startswith("etcd-")} | ours
