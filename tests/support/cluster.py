"""A real etcd and Kubernetes API server on loopback."""

import contextlib
import itertools
import json
import os
import shutil

from nodemill.common.trees import lookup
from nodemill.kube.client import Client
from nodemill.kube.kubeconfig import Access
from nodemill.objects import kinds
from tests.support.engines import run_program
from tests.support.samples import leaves
from tools.binaries import binary
from tools.control_plane import ControlPlane, wait_until
from tools.upstream_crds import cluster_api_crds, kwok_crd, openstack_crd

POLICY_NOT_READY = "failed to find resource referenced by paramKind"
# A test's data need not survive a power cut, and its clients need no fair queues.
_CHEAPER = {"etcd": {"unsafe-no-fsync": "true"}, "kube-apiserver": {"enable-priority-and-fairness": "false"}}


def without_control_planes(objects):
    """Only the Cluster API lab serves these kinds, and it judges the examples that have them."""
    return [item for item in objects if item["kind"] not in ("KubeadmControlPlane", "OpenStackCluster")]


class Cluster:
    def __init__(self, folder):
        self.control_plane = ControlPlane(folder, _CHEAPER)
        self.kubeconfig = self.control_plane.kubeconfig
        self._discovery_cache = folder / "cache"
        self._environment = {
            **os.environ,
            "KUBECONFIG": str(self.kubeconfig),
            "KUBECACHEDIR": str(self._discovery_cache),
        }
        self._namespaces = itertools.count()
        self._api_versions = None

    def try_kubectl(self, *arguments, stdin=None):
        text = stdin if stdin is None or isinstance(stdin, str) else "\n".join(map(json.dumps, stdin))
        return run_program(binary("kubectl"), *arguments, stdin=text, env=self._environment)

    def kubectl(self, *arguments, stdin=None):
        result = self.try_kubectl(*arguments, stdin=stdin)
        assert result.status == 0, result.err
        return result.out

    def apply(self, manifests, *flags):
        """Applies strictly, waiting out the half minute in which a new policy may not know its new parameter kind."""

        def attempt():
            result = self.try_kubectl("apply", "--validate=strict", *flags, "-f", "-", stdin=manifests)
            assert result.status == 0 or POLICY_NOT_READY in result.err, result.err
            return result.status == 0

        wait_until(attempt, "the address policy is ready")

    def try_helm(self, name, *arguments):
        return run_program(binary(name), *arguments, env=self._environment)

    def helm(self, name, *arguments):
        result = self.try_helm(name, *arguments)
        assert result.status == 0, result.err
        return result

    def get(self, resource, namespace):
        """The objects of a resource, by name."""
        return {name: item for (_, name), item in self.get_all(resource, namespace).items()}

    def get_all(self, resources, namespace):
        """By kind and name."""
        items = json.loads(self.kubectl("get", resources, "-n", namespace, "-o", "json"))["items"]
        return {(item["kind"], item["metadata"]["name"]): item for item in items}

    def assert_stored(self, namespace, objects):
        """The server holds every value that we wrote, unchanged in type and text."""
        stored = self.get_all(",".join({item["kind"] for item in objects}), namespace)
        for item in objects:
            live = stored[item["kind"], item["metadata"]["name"]]
            for path in leaves(item):
                assert repr(lookup(live, path)) == repr(lookup(item, path)), path

    def kubeconfig_for(self, namespace, account):
        """With a ServiceAccount's token."""
        config = json.loads(self.kubeconfig.read_text())
        config["users"][0]["user"] = {"token": self.kubectl("create", "token", account, "-n", namespace).strip()}
        path = self.kubeconfig.with_name(f"{namespace}-{account}.kubeconfig")
        path.write_text(json.dumps(config))
        return path

    def new_namespace(self):
        name = f"test-{next(self._namespaces)}"
        self.kubectl("create", "namespace", name)
        return name

    def serve(self, cluster_api="v1beta2", openstack="v1beta1"):
        """Have the CRDs of these API versions, and no others."""
        if self._api_versions != (cluster_api, openstack):
            crds = [*cluster_api_crds(cluster_api), openstack_crd(openstack)]
            self.kubectl("delete", "--ignore-not-found", "-f", "-", stdin=crds)
            self.install_crds([*crds, kwok_crd()])
            self._api_versions = (cluster_api, openstack)

    def serve_nothing(self):
        self.kubectl("delete", "-f", "-", stdin=[*cluster_api_crds("v1beta2"), openstack_crd("v1beta1")])
        wait_until(lambda: self.try_kubectl("get", "--raw", "/apis/cluster.x-k8s.io").status, "its API is gone")
        self._api_versions = None

    def install_crds(self, crds):
        self.kubectl("apply", "--server-side", "--force-conflicts", "-f", "-", stdin=crds)
        wait_until(lambda: self._serves(crds), "the CRDs are served")
        shutil.rmtree(self._discovery_cache, ignore_errors=True)

    def _serves(self, crds):
        client = Client(Access(str(self.kubeconfig)))
        return all(
            client.find_api(
                kinds.find(spec["names"]["kind"], spec["group"]),
                api_version=f"{spec['group']}/{spec['versions'][0]['name']}",
            )
            for spec in (crd["spec"] for crd in crds)
        )


@contextlib.contextmanager
def running_cluster(folder):
    cluster = Cluster(folder)
    try:
        cluster.control_plane.start()
        yield cluster
    finally:
        cluster.control_plane.kill()
