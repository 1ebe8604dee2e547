"""Our Cluster API objects on a real API server."""

import pytest

from nodemill.common.assets import CHART
from nodemill.objects.crds import crds
from tests.support.cluster import without_control_planes
from tests.support.engines import BASE, ROOT, one_group, parse_objects, write_layers
from tests.support.generator import AWKWARD_TEXT
from tests.support.samples import API_VERSIONS, EVERY_KEY, for_versions
from tools.upstream_crds import hyperconverged_crd

pytestmark = pytest.mark.server


@pytest.mark.parametrize("versions", API_VERSIONS, ids="-".join)
def test_every_api_version_passes_strict_validation(cluster, renderer, versions):
    cluster.serve(*versions)
    for sample in EVERY_KEY[:2]:
        namespace = cluster.new_namespace()
        rendered = renderer.render(base=for_versions(sample, *versions), args=["-n", namespace])
        cluster.kubectl("apply", "--validate=strict", "-f", "-", stdin=rendered.text)
        cluster.assert_stored(namespace, rendered.objects)


def test_strict_validation_does_refuse_a_field_of_another_version(cluster, renderer):
    cluster.serve()
    text = renderer.render(one_group(), {"apiVersions": {"clusterAPI": "v1beta1"}}).text
    result = cluster.try_kubectl(
        "apply",
        "--validate=strict",
        "--dry-run=server",
        "-f",
        "-",
        stdin=text.replace("cluster.x-k8s.io/v1beta1", "cluster.x-k8s.io/v1beta2"),
    )
    assert 'unknown field "spec.strategy"' in result.err


def test_the_examples_apply(cluster, nodemill):
    cluster.serve()
    cluster.install_crds([*crds(), hyperconverged_crd("v1.18.1")])
    for namespace in ("clusters", "lab", "kubevirt-hyperconverged"):
        cluster.try_kubectl("create", "namespace", namespace)  # another test may have
    manifests = nodemill("render", "--all", "--config", ROOT / "nodemill.yaml").out
    cluster.apply(without_control_planes(parse_objects(manifests)), "--server-side")
    assert "prod-general" in cluster.get("machinedeployments", "clusters")


@pytest.mark.parametrize("tool", ["kubectl", "helm3", "helm4"])
def test_awkward_text_reaches_the_server_unchanged(cluster, renderer, tmp_path, tool):
    cluster.serve()
    namespace = cluster.new_namespace()
    texts = [text for text in AWKWARD_TEXT if text]
    groups = {f"g{index}": {"kubeadmConfigSpec": {"preKubeadmCommands": [text]}} for index, text in enumerate(texts)}
    values = {"nodeGroups": groups, "nodeGroupDefaults": {"healthCheck": {"enabled": False}}}
    rendered = renderer.render(values, args=["-n", namespace])
    if tool == "kubectl":
        cluster.kubectl("create", "-f", "-", stdin=rendered.text)
    else:
        cluster.helm(tool, "install", "prod", CHART, "-n", namespace, *write_layers(tmp_path, [BASE, values]))
    cluster.assert_stored(namespace, rendered.objects)


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
def test_helm_upgrades_keep_what_machines_need(cluster, tmp_path, helm):
    cluster.serve()
    namespace = cluster.new_namespace()
    credentials = {"cloudCredentialsSecretName": "", "clouds": {"openstack": {"region_name": "north"}}}

    def deploy(command, **groups):
        cluster.helm(
            helm,
            command,
            "prod",
            CHART,
            "-n",
            namespace,
            *write_layers(tmp_path, [BASE, credentials, {"nodeGroups": groups}]),
        )

    def template_of(group):
        return cluster.get("machinedeployments", namespace)[f"prod-{group}"]["spec"]["template"]["spec"][
            "infrastructureRef"
        ]["name"]

    deploy("install", web={}, batch={}, empty={"machineCount": 0}, loose={"deletionProtection": False})
    old_template = template_of("web")

    deploy("upgrade", web={"machineFlavor": "large", "healthCheck": {"enabled": False}})
    templates = cluster.get("openstackmachinetemplates", namespace)
    assert [templates[name]["spec"]["template"]["spec"]["flavor"] for name in (old_template, template_of("web"))] == [
        "small",
        "large",
    ]
    assert set(cluster.get("machinedeployments", namespace)) == {"prod-web", "prod-batch"}
    assert cluster.get("machinehealthchecks", namespace) == {}

    deploy("upgrade", web={}, batch={})
    assert template_of("web") == old_template

    cluster.helm(helm, "uninstall", "prod", "-n", namespace)
    assert set(cluster.get("machinedeployments", namespace)) == {"prod-web", "prod-batch"}
    assert set(cluster.get("secrets", namespace)) == {"prod-cloud-credentials"}
