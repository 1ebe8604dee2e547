"""Plans for releases that have the cluster itself."""

import pytest

import nodemill
from nodemill.common.trees import format_key, parse_key
from nodemill.plan.model import Machines
from nodemill.trace.explain import explain
from tests.support.clusters import CLUSTER, CLUSTER_EDITS, expected_effect, with_edit
from tests.support.engines import BASE, one_group
from tests.support.plans import fleet_of, plan_between
from tests.support.samples import CLUSTER_VERSIONS, EVERY_CLUSTER_KEY, for_versions

ENCRYPTED = {"etcd": {"encryption": {"enabled": True}}}


def plan_for(change, start=None):
    layers = [BASE, CLUSTER, one_group(), start or {}]
    return plan_between(fleet_of(*layers), fleet_of(*layers, change))


def control_plane_in(plan):
    (group,) = (group for group in plan.groups if group.is_control_plane)
    return group


@pytest.mark.parametrize(("sample", "path"), CLUSTER_EDITS)
@pytest.mark.slow
def test_the_effect_and_the_cause_of_each_key(sample, path):
    old, new = fleet_of(sample), fleet_of(with_edit(sample, path))
    plan, effect = plan_between(old, new), expected_effect(path)
    group = control_plane_in(plan)
    decrypts = path[:2] == ("etcd", "encryption") and path[2] != "provider"
    assert bool(plan.errors) == (effect == "refused" or decrypts)
    if effect == "refused":
        return
    assert (group.action == "replace") == (effect == "replaces")
    assert plan.changed_groups or plan.objects
    if group.action != "none":
        blamed = [cause for cause in group.causes if (key := parse_key(cause.key or "?")) == path[: len(key)]]
        assert blamed, group.causes
        assert all(cause.source and cause.replaces == (effect == "replaces") for cause in blamed)
    if all(isinstance(step, str) for step in path):
        (explained,) = explain(old, "control-plane", format_key(path))
        assert explained.replaces == (effect == "replaces")
        assert explained.effective.key == format_key(path)


def test_a_new_version_replaces_the_control_plane_and_the_workers():
    plan = plan_for({"kubernetesVersion": "1.35.0"})
    assert [(group.name, group.kind, group.machines) for group in plan.groups] == [
        ("control-plane", "KubeadmControlPlane", Machines(replace=3)),
        ("web", "MachineDeployment", Machines(replace=1)),
    ]
    assert [(cause.key, cause.source) for cause in plan.groups[0].causes] == [("kubernetesVersion", "4.yaml:1")]
    assert (plan.warnings, plan.errors, plan.is_partial) == ((), (), False)


def test_a_skipped_minor_is_refused():
    assert "skips a minor version, from 1.34.3 to 1.36.0" in plan_for({"kubernetesVersion": "1.36.0"}).errors[0]


def test_workers_that_would_get_no_machine_are_warned_of():
    plan = plan_for({"controlPlane": {"kubernetesVersion": "1.35.0"}, **one_group(machineCount=2)})
    assert "creates no machine of 1.34.3 beside a control plane of 1.35.0" in plan.warnings[0]


def test_a_flag_in_the_raw_spec_is_blamed_in_place_of_the_key_that_it_overrides():
    flags = {"clusterConfiguration": {"apiServer": {"extraArgs": {"v": 5}}}}
    (cause,) = control_plane_in(plan_for({"controlPlane": {"kubeadmConfigSpec": flags}})).causes
    assert (cause.key, cause.before, cause.after) == (
        "controlPlane.kubeadmConfigSpec.clusterConfiguration.apiServer.extraArgs.v",
        "2",
        "5",
    )


def test_switching_the_cluster_off_leaves_it_running():
    old = fleet_of(BASE, CLUSTER, one_group())
    group = control_plane_in(plan_between(old, fleet_of(BASE, {"cluster": {"enabled": False}}, one_group())))
    assert (group.action, group.is_left_running, group.causes[0].key) == ("delete", True, "cluster.enabled")
    assert "Only nodemill destroy removes it" in group.notes[0]


def test_a_release_of_workers_does_not_claim_the_control_plane_of_another_tool():
    base = nodemill.render(fleet_of(BASE, CLUSTER, one_group()).values, "prod")
    for item in base:
        del item["metadata"]["labels"]["virt.dev/release"]
    plan = nodemill.make_plan(fleet_of(BASE, one_group()).values, "prod", base=base)
    assert [group.name for group in plan.groups] == ["web"]


def test_encryption_cannot_be_switched_off_but_its_provider_can_change():
    (error,) = plan_for({"etcd": {"encryption": {"enabled": False}}}, ENCRYPTED).errors
    assert "could not read what they have encrypted" in error
    assert not plan_for({"etcd": {"encryption": {"provider": "aesgcm"}}}, ENCRYPTED).errors


@pytest.mark.parametrize(
    ("was", "now", "lost"),
    [
        (["secrets", "configmaps"], ["secrets"], "configmaps"),
        (["secrets", "deployments.apps"], ["*."], "deployments.apps"),
        (["*.*"], ["secrets"], "*.*"),
        (["secrets", "deployments.apps"], ["*.", "*.apps"], None),
    ],
)
def test_no_resource_may_lose_its_encryption(was, now, lost):
    change, start = ({"etcd": {"encryption": {"enabled": True, "resources": listed}}} for listed in (now, was))
    assert [f"encrypted ({lost})" in error for error in plan_for(change, start).errors] == ([True] if lost else [])


def test_a_release_gets_no_second_cluster():
    plan = plan_for({"clusterName": "typo"})
    assert "has the cluster prod, and would get a second, typo" in plan.errors[0]
    assert not [item for item in plan.objects if item.action == "delete" and item.kind.endswith("Cluster")]


def test_an_earlier_renewal_of_certificates_is_noted():
    (note,) = control_plane_in(plan_for({"controlPlane": {"certificatesExpiryDays": 30}})).notes
    assert "expire within 30 days is replaced at once" in note


def test_a_file_of_the_users_at_one_of_our_paths_is_compared_as_text():
    file = {"path": "/etc/kubernetes/admission/configuration.yaml", "content": '{"plugins":[{"name":"Some"}]}\n'}
    (cause,) = control_plane_in(plan_for({"controlPlane": {"kubeadmConfigSpec": {"files": [file]}}})).causes
    assert cause.key == "controlPlane.kubeadmConfigSpec.files"


def test_encrypting_a_running_cluster_is_noted():
    assert "cannot read what the new ones have encrypted" in control_plane_in(plan_for(ENCRYPTED)).notes[0]


def test_a_new_pod_network_is_warned_of():
    (warning,) = plan_for({"kubeNetwork": {"pods": {"cidrBlocks": ["10.0.0.0/16"]}}}).warnings
    assert "which its Pods and Services keep" in warning


@pytest.mark.parametrize("sample", EVERY_CLUSTER_KEY)
def test_another_api_version_replaces_nothing(sample):
    fleets = [fleet_of(for_versions(sample, *versions)) for versions in CLUSTER_VERSIONS]
    for plan in (plan_between(old, new) for old in fleets for new in fleets if old is not new):
        assert not plan.errors
        assert {cause.key.partition(".")[0] for cause in control_plane_in(plan).causes} <= {"apiVersions"}
        assert plan.totals == Machines()


def test_explain_shows_the_control_plane_with_the_keys_of_its_cluster():
    fleet = fleet_of(BASE, CLUSTER, {"nodeGroupDefaults": {"nodeDrainTimeout": "1h"}})
    found = {item.name: item.effective for item in explain(fleet, "control-plane")}
    assert (found["machineFlavor"].key, found["machineFlavor"].source) == ("controlPlane.machineFlavor", "1.yaml:4")
    assert (found["nodeDrainTimeout"].value, found["nodeDrainTimeout"].source) == ("5m0s", "built-in default")
    assert (found["apiServer.port"].value, found["machineImage"].key) == (6443, "machineImage")
    assert "driver" not in found
