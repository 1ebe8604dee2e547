"""Upstream CRDs: from the folder in NODEMILL_TEST_CRDS, or else downloaded from their release tags."""

import os
import urllib.request
from pathlib import Path
from unittest import SkipTest

import yaml

from nodemill.common.trees import Map
from tools.binaries import CACHE

_CLUSTER_API = "kubernetes-sigs/cluster-api/v1.14.0"
_CAPO_RELEASES = {"v1alpha6": "v0.8.0", "v1beta1": "v0.14.7", "v1beta2": "v0.15.0-beta.0"}


def cluster_api_crds(version: str) -> list[Map]:
    core = ["clusters", "machinedeployments", "machinehealthchecks", "machines", "machinesets"]
    files = [("core", f"cluster.x-k8s.io_{plural}.yaml") for plural in core]
    files.append(("bootstrap/kubeadm", "bootstrap.cluster.x-k8s.io_kubeadmconfigtemplates.yaml"))
    return [_crd("cluster-api-v1.14.0", f"{_CLUSTER_API}/{part}/config", name, version) for part, name in files]


def openstack_crd(version: str) -> Map:
    tag = _CAPO_RELEASES[version]
    name = "infrastructure.cluster.x-k8s.io_openstackmachinetemplates.yaml"
    return _crd(f"capo-{tag}", f"kubernetes-sigs/cluster-api-provider-openstack/{tag}/config", name, version)


def kwok_crd() -> Map:
    return _crd("kwok-v0.8.0", "kubernetes-sigs/kwok/v0.8.0/kustomize", "kwok.x-k8s.io_stages.yaml", "v1alpha1")


def hyperconverged_crd(tag: str) -> Map:
    upstream = f"kubevirt/hyperconverged-cluster-operator/{tag}/config"
    return _crd(f"hco-{tag}", upstream, "hco.kubevirt.io_hyperconvergeds.yaml", "v1beta1")


def _crd(folder: str, upstream: str, name: str, version: str) -> Map:
    """The CRD with one version only: with no conversion webhook, the API server would drop the others' fields."""
    crd: Map = yaml.load(_content(folder, upstream, name), yaml.CSafeLoader)
    (served,) = [entry for entry in crd["spec"]["versions"] if entry["name"] == version]
    crd["spec"]["versions"] = [
        {**served, "served": True, "storage": True, "deprecated": False, "deprecationWarning": None}
    ]
    crd["spec"].pop("conversion", None)
    return crd


def _content(folder: str, upstream: str, name: str) -> bytes:
    if given := os.environ.get("NODEMILL_TEST_CRDS"):
        return Path(given, folder, name).read_bytes()
    path = CACHE / "crds" / folder / name
    if not path.exists():
        url = f"https://raw.githubusercontent.com/{upstream}/crd/bases/{name}"
        try:
            with urllib.request.urlopen(url, timeout=30) as response:
                content = response.read()
        except OSError as error:
            raise SkipTest(f"NODEMILL_TEST_CRDS is unset, and {url} cannot be downloaded: {error}") from None
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return path.read_bytes()
