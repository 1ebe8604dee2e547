"""Cluster API's real controllers and webhooks, and CAPO's webhooks, around a real API server. No machine ever boots.

The webhook servers listen on every address, so the lab and the tests that use it run in a network namespace.
"""

import base64
import contextlib
import itertools
import os
import shutil

import pytest
import urllib3

from tests.labs.cluster_api.api import Api
from tests.labs.cluster_api.managers import MANAGERS
from tests.labs.cluster_api.namespace import DeploymentsOnlyNamespace, Namespace
from tests.labs.cluster_api.network import private_network
from tests.support.cluster import running_cluster
from tools.binaries import install_all
from tools.control_plane import wait_until

# The network namespace is ours alone, so these are free. Each manager adds its index.
_WEBHOOK_PORT, _HEALTH_PORT = 9440, 9450
_COSTLY_KINDS = ("Cluster", "MachineHealthCheck", "MachineSet")


class ClusterApiLab:
    def __init__(self, cluster, api, namespace_type):
        self.kubeconfig, self.kubectl, self.helm = cluster.kubeconfig, cluster.kubectl, cluster.helm
        self.kubeconfig_for = cluster.kubeconfig_for
        self._api, self._namespace_type, self._numbers = api, namespace_type, itertools.count()

    def new_namespace(self):
        """Threads may call this, and use their namespaces, side by side."""
        return self._namespace_type(self._api, f"case-{next(self._numbers)}")


def skip_unless_possible():
    if os.geteuid() != 0:
        pytest.skip("the Cluster API tests need root, for a network namespace")
    if not shutil.which("ip"):
        pytest.skip("the Cluster API tests need iproute2; make test installs it as root")


@contextlib.contextmanager
def running_cluster_api(folder, deployments_only=False):
    """Until it ends, the calling thread reaches the lab and nothing else. The logs are in `folder`.

    With `deployments_only`, all webhooks run but only MachineDeployments are reconciled, which is much cheaper.
    """
    install_all()
    for manager in MANAGERS:
        manager.build()
    with private_network(), running_cluster(folder) as cluster, contextlib.closing(Api(cluster.kubeconfig)) as api:
        # The API server's own certificate is for 127.0.0.1, so the webhooks use it too.
        certificates = folder / "certs"
        for suffix in ("crt", "key"):
            (certificates / f"tls.{suffix}").symlink_to(f"apiserver.{suffix}")
        _install_definitions(
            cluster, (certificates / "tls.crt").read_bytes(), _COSTLY_KINDS if deployments_only else ()
        )
        _start_managers(cluster.control_plane, certificates)
        yield ClusterApiLab(cluster, api, DeploymentsOnlyNamespace if deployments_only else Namespace)


def _install_definitions(cluster, authority, stalled_kinds):
    definitions = []
    for port, manager in enumerate(MANAGERS, _WEBHOOK_PORT):
        for manifest in manager.manifests():
            if manifest["kind"] == "CustomResourceDefinition":
                if manifest["spec"]["names"]["kind"] in stalled_kinds:
                    # No flag turns a controller off, but each stops short if it cannot write its Paused condition.
                    for version in manifest["spec"]["versions"]:
                        del version["subresources"]["status"]
                hooks = filter(None, [manifest["spec"].get("conversion", {}).get("webhook")])
            elif hooks := manifest.get("webhooks"):
                for hook in hooks:
                    hook["timeoutSeconds"] = 30  # the most there is, for a busy machine
            else:
                continue
            for hook in hooks:
                url = f"https://127.0.0.1:{port}{hook['clientConfig']['service']['path']}"
                hook["clientConfig"] = {"url": url, "caBundle": base64.b64encode(authority).decode()}
            definitions.append(manifest)
    cluster.kubectl("create", "--validate=false", "-f", "-", stdin=definitions)
    cluster.kubectl("wait", "--for=condition=Established", "crd", "--all", "--timeout=240s")


def _start_managers(control_plane, certificates):
    for index, manager in enumerate(MANAGERS):
        flags = {
            "kubeconfig": control_plane.kubeconfig,
            "kube-api-qps": 1000,
            "webhook-port": _WEBHOOK_PORT + index,
            "webhook-cert-dir": certificates,
            "health-addr": f"127.0.0.1:{_HEALTH_PORT + index}",
            "diagnostics-address": 0,
        }
        control_plane.run(manager.name, flags | manager.flags, manager.program)
    controllers = "garbage-collector-controller,namespace-controller"
    flags = {"kubeconfig": control_plane.kubeconfig, "leader-elect": "false", "secure-port": 0}
    control_plane.run("kube-controller-manager", {**flags, "controllers": controllers})

    def are_ready():
        control_plane.assert_running()
        return all(_is_ready(_HEALTH_PORT + index) for index in range(len(MANAGERS)))

    wait_until(are_ready, "the managers serve their webhooks", seconds=300)


def _is_ready(port):
    try:
        return urllib3.request("GET", f"http://127.0.0.1:{port}/readyz", retries=False).status == 200
    except urllib3.exceptions.HTTPError:
        return False
