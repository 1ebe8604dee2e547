"""A whole cluster as values, which have to give its control plane exactly."""

from pathlib import Path

import pytest

import nodemill as api
from nodemill.common.merging import merge
from nodemill.common.trees import without
from nodemill.objects.writer import to_stream
from tests.support.engines import ROOT, parse_objects, run_helm, run_nodemill
from tests.support.samples import CLUSTER_VERSIONS, EVERY_CLUSTER_KEY, for_versions

pytestmark = pytest.mark.usefixtures("nodemill")

KEY = "c2VjcmV0LWtleS1vZi10aGlydHktdHdvLWJ5dGVzISE="
ENCRYPTION = (
    f"kind: EncryptionConfiguration\nresources: [{{providers: [{{secretbox: {{keys: [{{secret: {KEY}}}]}}}}]}}]"
)
ENCODED = {
    "clusterConfiguration": {"apiServer": {"extraArgs": {"encryption-provider-config": "/etc/enc.yaml"}}},
    "files": [{"path": "/etc/enc.yaml", "content": KEY, "encoding": "base64"}],
}
TOKENS = {"bootstrapTokens": [{"token": KEY}]}


@pytest.fixture(scope="module")
def theirs():
    return parse_objects(run_helm("helm3", "template", "prod", ROOT / "tests/data/old-cluster-chart").out)


def adopt(manifests, *flags):
    Path("old.yaml").write_text(to_stream(manifests))
    return run_nodemill("adopt", "prod", "--from", "old.yaml", "--with-cluster", *flags)


def adopted(manifests):
    result = adopt(manifests)
    assert result.status == 0, result.err
    return parse_objects(result.out)[0], result.err


def with_spec(manifests, kind, spec):
    return [merge(item, {"spec": spec}) if item["kind"] == kind else item for item in manifests]


def specs(manifests):
    kinds = ("Cluster", "OpenStackCluster", "KubeadmControlPlane", "Deployment")
    return {item["kind"]: item["spec"] for item in manifests if item["kind"] in kinds}


@pytest.mark.parametrize("versions", CLUSTER_VERSIONS, ids="-".join)
@pytest.mark.parametrize("sample", EVERY_CLUSTER_KEY)
def test_what_we_render_is_adopted_exactly(sample, versions):
    sample = without(sample, ("controlPlane", "pinnedNames"))  # a pinned template is not rendered
    rendered = api.render(api.Values(for_versions(sample, *versions)), "prod")
    values, _ = adopted(rendered)
    assert specs(api.render(api.Values(values), "prod")) == specs(rendered)


def test_the_cluster_of_another_chart(theirs):
    values, notes = adopted(theirs)
    assert (values["cloudCredentialsSecretName"], values["autoscaler"]) == ("prod-cloud", {"enabled": False})
    assert values["apiServer"] == {"allowedCIDRs": ["192.0.2.0/24"]}
    assert values["controlPlane"]["pinnedNames"]["machineTemplate"]["name"] == "prod-machine"
    assert "no key for spec.tags of its OpenStackCluster, which stays as it is" in notes
    plan = api.make_plan(api.Values(values), "prod", base=theirs)
    assert [(group.name, group.machines.disrupted) for group in plan.groups] == [("control-plane", 0), ("web", 0)]


def test_a_cluster_moves_from_another_release_with_its_groups():
    values, notes = adopted(api.render(api.Values({**EVERY_CLUSTER_KEY[0], "clusterName": "prod"}), "former"))
    assert (list(values["nodeGroups"]), "moves from the release former" in notes) == (["web"], True)


def test_a_cluster_with_no_workers(theirs):
    values, _ = adopted([item for item in theirs if item["metadata"]["name"] != "prod-web"])
    assert [item["kind"] for item in api.render(api.Values(values), "prod")].count("MachineDeployment") == 0


@pytest.mark.parametrize(
    ("kind", "spec", "cause"),
    [
        ("KubeadmControlPlane", {"kubeadmConfigSpec": {"initConfiguration": TOKENS}}, "bootstrapTokens"),
        ("KubeadmControlPlane", {"kubeadmConfigSpec": {"users": [{"name": "a", "passwd": KEY}]}}, "users[0].passwd"),
        (
            "KubeadmControlPlane",
            {"kubeadmConfigSpec": {"files": [{"path": "/etc/enc.yaml", "content": ENCRYPTION}]}},
            "files[0].content of its KubeadmControlPlane holds etcd's key",
        ),
        ("KubeadmControlPlane", {"kubeadmConfigSpec": ENCODED}, "holds etcd's key"),
        ("OpenStackCluster", {"managedSubnets": [{"cidr": "10.6.0.0/24"}, {"cidr": "10.7.0.0/24"}]}, "managedSubnets"),
        ("OpenStackCluster", {"identityRef": {"cloudName": "north"}}, "identityRef.cloudName"),
        ("Cluster", {"topology": {"class": "standard"}}, "a ClusterClass manages it"),
        ("Cluster", {"controlPlaneRef": {"name": "other"}}, "there is no KubeadmControlPlane other"),
        ("MachineDeployment", {"template": {"spec": {"infrastructureRef": {"name": "gone"}}}}, "without its Machine"),
    ],
)
def test_it_stops_and_names_what_values_cannot_give(theirs, kind, spec, cause):
    result = adopt(with_spec(theirs, kind, spec))
    assert (result.status, result.out) == (2, "")
    assert cause in result.err
    assert KEY not in result.err


def test_a_cluster_is_not_adopted_in_part(theirs):
    result = adopt(theirs, "--group=web")
    assert (result.status, "leave out --group" in result.err) == (2, True)
