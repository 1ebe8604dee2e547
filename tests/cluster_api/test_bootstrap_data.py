"""The user data that Cluster API makes of our templates, judged by cloud-init and kubeadm, and measured."""

import base64
from pathlib import Path

import pytest

from nodemill.checks.nova import user_data_size
from nodemill.common.merging import merge
from tests.checks.places import CA, flags, spec
from tests.cluster_api.release import web
from tests.labs.cluster_api.booting import prepare_control_plane
from tests.support.cloud_init import cloud_config
from tests.support.clusters import CLUSTER
from tests.support.debian import unpacked
from tests.support.engines import BASE, run_program, write_layers
from tests.support.plans import fleet_of
from tools.binaries import binary

pytestmark = [pytest.mark.server, pytest.mark.xdist_group("cluster-api")]

KEYS = merge(
    flags({"max-pods": 9, "register-with-taints": "a=b:NoExecute"}),
    spec(users=[{"name": "metrics"}], preKubeadmCommands=["echo {% raw %}{{ .status }}{% endraw %}"]),
)
SETUP = {"trustedCAs": {f"ca{n}": CA for n in range(10)}, "registryMirrors": {"a.org": ["https://b.org/v2"]}}


@pytest.fixture(scope="module", autouse=True)
def cloud_init():
    """Downloaded before the lab starts, as its network leads nowhere."""
    unpacked("cloud-init")


def user_data_of_each(namespace, count):
    def made():
        secrets = [item["data"] for item in namespace.all("Secret") if "format" in item["data"]]
        return len(secrets) == count and [base64.b64decode(data["value"]).decode() for data in secrets]

    return namespace.wait_until(made, "the machines have their data")


def judged(text, fleet, group):
    """What cloud-init makes of it, once kubeadm has accepted its file and our estimate has proved near."""
    config = cloud_config(text)
    (file,) = (file for file in config["write_files"] if file["path"].startswith("/run/kubeadm/kubeadm"))
    Path("kubeadm.yaml").write_text(file["content"])
    verdict = run_program(binary("kubeadm"), "config", "validate", "--config", "kubeadm.yaml")
    assert (verdict.status, "name: host-1" in file["content"].replace("'", "")) == (0, True), verdict.err
    assert user_data_size(fleet.release.node_setup, group) == pytest.approx(len(text), rel=0.03)
    return config


@pytest.mark.parametrize("machines", ["bootable"])
def test_of_a_worker(nodemill, lab, release, deploy):
    values = web(**KEYS, nodeTaints=[{"key": "gpu", "effect": "NoSchedule"}]) | SETUP | {"machineSSHKeyName": "ops"}
    prepare_control_plane(lab, release.namespace, "prod")  # for its CA
    deploy("apply", values)
    (text,), fleet = user_data_of_each(release.namespace, 1), fleet_of(values)
    config = judged(text, fleet, fleet.groups[0])
    assert ("echo {{ .status }}" in config["runcmd"], config["users"][0]["name"]) == (True, "default")


def test_of_a_first_control_plane_machine(nodemill, lab, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", str(lab.kubeconfig))
    namespace, values = lab.new_namespace(), merge(BASE | CLUSTER | SETUP, {"controlPlane": KEYS, "nodeGroups": {}})
    assert nodemill("apply", "prod", "--yes", "-n", namespace.name, *write_layers(".", [values])).status == 0
    namespace.provision("prod")
    (text,), fleet = user_data_of_each(namespace, 1), fleet_of(values)
    judged(text, fleet, fleet.groups[0])
