"""Pools that no lab here runs. The expected effects are from each project's source, at the version in docs/reference/pools.md."""

import sys

import pytest

from nodemill.objects.writer import to_stream
from nodemill.reports.data import to_json
from nodemill.reports.markdown import to_markdown
from nodemill.reports.text import to_text
from nodemill.values.layers import overlay
from tests.support.engines import run_program
from tests.support.pools import control_plane, deployment, link, plan_of, template, typed
from tests.support.repository import effects, planned
from tests.support.samples import edited

ACTIONS = {"inPlace": "update", "newMachinesOnly": "update", "rollout": "replace", "unknown": "replace"}


def with_field(manifest, path, value):
    for step in reversed(path.split(".")):
        value = {step: value}
    return overlay(manifest, {"spec": value})


def assert_effect(before, after, effect):
    plan = plan_of(before, after)
    (group,) = plan.groups
    assert group.effect == effect
    assert bool(plan.errors) == (effect == "refused")
    if effect != "refused":
        assert (group.action, bool(group.machines.replace)) == (ACTIONS[effect], ACTIONS[effect] == "replace")
        assert any("only new machines" in warning for warning in plan.warnings) == (effect == "newMachinesOnly")


@pytest.mark.parametrize(
    ("provider", "path", "value", "effect"),
    [
        *((name, "version", "v1.33.2", "rollout") for name in ("RKE2", "KThrees", "Talos")),
        *(
            (name, "machineTemplate.infrastructureRef.name", "two", "rollout")
            for name in ("RKE2", "KThrees", "Talos", "K0s")
        ),
        ("RKE2", "serverConfig.cni", "cilium", "rollout"),
        ("RKE2", "agentConfig.nodeLabels", ["a=b"], "rollout"),
        ("RKE2", "registrationAddress", "10.0.0.1", "newMachinesOnly"),
        ("RKE2", "machineTemplate.nodeDrainTimeout", "1m", "inPlace"),
        ("RKE2", "replicas", 0, "refused"),
        ("KThrees", "kthreesConfigSpec.serverConfig.clusterDomain", "a", "rollout"),
        ("KThrees", "kthreesConfigSpec.version", "v1.33.2", "inPlace"),
        ("Talos", "controlPlaneConfig.controlplane.talosVersion", "v1.9", "rollout"),
        ("Talos", "controlPlaneConfig.init.talosVersion", "v1.9", "inPlace"),
        ("K0s", "version", "v1.33.2+k0s.0", "inPlace"),
        ("K0s", "version", "v1.35.0+k0s.0", "refused"),
        ("K0s", "k0sConfigSpec.args", ["--debug"], "rollout"),
        ("K0s", "k0sConfigSpec.k0s.spec.network.provider", "calico", "inPlace"),
        ("K0s", "k0sConfigSpec.k0s.spec.api.port", 6444, "unknown"),
        ("Unheard", "version", "v1.33.2", "unknown"),
        ("Unheard", "anything", 1, "unknown"),
    ],
)
def test_other_control_planes(provider, path, value, effect):
    required = {"KThrees": {"kthreesConfigSpec": {}}, "Talos": {"controlPlaneConfig": {"controlplane": {}}}}
    before = control_plane(kind=f"{provider}ControlPlane", **required.get(provider, {}))
    assert_effect([before], [with_field(before, path, value)], effect)


def test_k0s_can_be_told_to_replace_machines_for_a_version():
    before = control_plane(kind="K0sControlPlane", updateStrategy="Recreate")
    assert_effect([before], [with_field(before, "version", "v1.33.2")], "rollout")


def test_a_hosted_control_plane_has_no_machines():
    before = control_plane(kind="KamajiControlPlane")
    plan = plan_of([before], [with_field(before, "version", "v1.33.2")])
    assert (plan.groups, [item.action for item in plan.objects]) == ((), ["update"])


@pytest.mark.parametrize(
    ("kind", "effect"),
    [
        *(
            (f"{name}MachineTemplate", "refused")
            for name in ("AWS", "Azure", "VSphere", "HCloud", "Proxmox", "Kubevirt")
        ),
        ("Metal3MachineTemplate", "newMachinesOnly"),
        ("RKE2ConfigTemplate", "newMachinesOnly"),
        ("TalosConfigTemplate", "refused"),
        ("UnheardMachineTemplate", "unknown"),
    ],
)
def test_a_template_that_is_edited_or_renamed(kind, effect):
    def objects(name, size):
        part = template(kind, name, size=size)
        return [part, deployment(**{"bootstrap" if "Config" in kind else "machines": part})]

    assert_effect(objects("one", 1), objects("one", 2), effect)
    assert_effect(objects("one", 1), objects("two", 2), "rollout")
    (cause,) = plan_of(objects("one", 1), objects("two", 2)).groups[0].causes
    assert (cause.field.endswith("Template.size"), cause.before, cause.after) == (True, 1, 2)


@pytest.mark.parametrize(
    ("provider", "path", "value", "effect"),
    [
        ("AWS", "awsLaunchTemplate.instanceType", "large", "rollout"),
        ("AWS", "awsLaunchTemplate.rootVolume.size", 50, "newMachinesOnly"),
        ("AWS", "maxSize", 9, "inPlace"),
        ("AWS", "unheard", 1, "unknown"),
        ("AWSManaged", "amiVersion", "2", "rollout"),
        ("AWSManaged", "labels.a", "b", "inPlace"),
        ("AWSManaged", "diskSize", 50, "refused"),
        ("Azure", "template.image.id", "two", "rollout"),
        ("Azure", "template.osDisk.diskSizeGB", 50, "newMachinesOnly"),
        ("AzureManaged", "sku", "large", "refused"),
        ("Unheard", "size", 2, "unknown"),
    ],
)
def test_machine_pools(provider, path, value, effect):
    machines = typed("infrastructure.", f"{provider}MachinePool", "one")
    pool = deployment(kind="MachinePool", machines=machines)
    assert_effect([machines, pool], [with_field(machines, path, value), pool], effect)


@pytest.mark.parametrize(
    ("provider", "spec", "effect"),
    [
        ("AWS", {}, "rollout"),
        ("AWS", {"awsLaunchTemplate": {"ami": {"id": "ami-1"}}}, "newMachinesOnly"),
        ("AWS", {"refreshPreferences": {"disable": True}}, "newMachinesOnly"),
        ("Azure", {}, "rollout"),
        ("Unheard", {}, "unknown"),
    ],
)
def test_a_new_version_of_a_machine_pool(provider, spec, effect):
    machines = typed("infrastructure.", f"{provider}MachinePool", "one", **spec)
    sides = (
        [machines, deployment("prod", version, machines, kind="MachinePool")] for version in ("v1.33.1", "v1.33.2")
    )
    assert_effect(*sides, effect)


def topology():
    workers = [{"name": name, "class": name, "replicas": 2} for name in ("web", "db")]
    given = {
        "classRef": {"name": "usual"},
        "version": "v1.33.1",
        "controlPlane": {"replicas": 3},
        "workers": {"machineDeployments": workers},
        "variables": [{"name": "webType", "value": "small"}],
    }
    return typed("", "Cluster", "prod", topology=given)


def cluster_class():
    classes = [{"class": name, "infrastructure": {"templateRef": link(template(name=name))}} for name in ("web", "db")]
    definition = {
        "selector": {"matchResources": {"machineDeploymentClass": {"names": ["web"]}}},
        "jsonPatches": [{"op": "add", "path": "/spec/template/spec/size", "valueFrom": {"variable": "webType"}}],
    }
    patches = [{"name": "size", "definitions": [definition]}]
    return typed("", "ClusterClass", "usual", workers={"machineDeployments": classes}, patches=patches)


WORKERS = ("workers", "machineDeployments")
EVERY_MEMBER = ["prod-control-plane", "prod-web", "prod-db"]


def changed(plan):
    return {group.name: group.effect for group in plan.groups if group.action != "none"}


@pytest.mark.parametrize(
    ("path", "value", "expected"),
    [
        (("version",), "v1.34.0", dict.fromkeys(EVERY_MEMBER, "rollout")),
        (("version",), "v1.35.0", {**dict.fromkeys(EVERY_MEMBER, "rollout"), "prod-control-plane": "refused"}),
        ((*WORKERS, 1, "class"), "web", {"prod-db": "rollout"}),
        ((*WORKERS, 1, "failureDomain"), "a", {"prod-db": "rollout"}),
        ((*WORKERS, 1, "replicas"), 5, {"prod-db": "inPlace"}),
        (("variables", 0, "value"), "large", {"prod-web": "unknown"}),
    ],
)
def test_a_topology(path, value, expected):
    after = edited(topology(), ("spec", "topology", *path), value)
    assert changed(plan_of([cluster_class(), topology()], [cluster_class(), after])) == expected


def test_without_its_class_a_variable_may_reach_every_pool():
    after = edited(topology(), ("spec", "topology", "variables", 0, "value"), "large")
    assert changed(plan_of([topology()], [after])) == dict.fromkeys(EVERY_MEMBER, "unknown")


def test_a_changed_class_is_unknown_for_the_pools_that_it_reaches():
    after = edited(cluster_class(), ("spec", *WORKERS, 1, "infrastructure", "templateRef", "name"), "other")
    assert changed(plan_of([cluster_class(), topology()], [after, topology()])) == {"prod-db": "unknown"}
    assert plan_of([cluster_class()], [after]).is_partial
    assert plan_of(*([cluster_class(), template(name="db", size=size)] for size in (1, 2))).is_partial


@pytest.mark.parametrize(
    "make",
    [
        lambda text: control_plane(kubeadmConfigSpec={"files": [{"path": "/a", "content": text}]}),
        lambda text: control_plane(kubeadmConfigSpec={"users": [{"name": "a", "passwd": text}]}),
        lambda text: control_plane(kubeadmConfigSpec={"initConfiguration": {"bootstrapTokens": [{"token": text}]}}),
        lambda text: control_plane(kubeadmConfigSpec={"preKubeadmCommands": [f"login {text}"]}),
        lambda text: control_plane(
            kubeadmConfigSpec={
                "clusterConfiguration": {"apiServer": {"extraArgs": [{"name": "a-secret", "value": text}]}}
            }
        ),
        lambda text: control_plane(kind="TalosControlPlane", controlPlaneConfig={"controlplane": {"data": text}}),
        lambda text: control_plane(kind="RKE2ControlPlane", serverConfig={"etcd": {"url": f"https://a:{text}@b"}}),
        lambda text: control_plane(kind="UnheardControlPlane", adminPassword=text),
        *(
            lambda text, name=name: typed("a.", "B", "c", env=[{"name": name, "value": text}])
            for name in ("A_SECRET_KEY", "DB_PASS")
        ),
        lambda text: typed("a.", "B", "c", variables=[{"name": "password", "value": {"inner": text}}]),
        lambda text: typed("a.", "B", "c", args=["--client-secret", text]),
        lambda text: typed("addons.", "HelmChartProxy", "cni", valuesTemplate=f"a: 1\nb: {text}\n"),
    ],
)
def test_no_report_shows_a_secret_of_any_kind(make):
    for plan in (plan_of([make("hunter2")], [make("hunter3")]), plan_of([], [make("hunter3")])):
        assert plan.changed_groups or plan.objects
        assert not any("hunter" in report(plan) for report in (to_text, to_markdown, to_json))


def test_manifests_come_from_a_file_a_folder_or_a_pipe(repository):
    new = to_stream([control_plane(version="v1.33.2"), deployment()])
    repository.write({"old/a.yaml": control_plane(), "old/b/c.yaml": deployment(), "new.yaml": new})
    plan = planned("--base", "old", "--head", "new.yaml")
    assert effects(plan) == {"prod-control-plane": ("rollout", 3)}
    assert [(group["cluster"], group["kind"]) for group in plan["groups"]] == [
        ("prod", "KubeadmControlPlane"),
        ("prod", "MachineDeployment"),
    ]
    command = [sys.executable, "-m", "nodemill", "plan", "--base=old", "--head=-", "--max-disrupted=2"]
    assert [run_program(*command, stdin=text).status for text in (new, "")] == [1, 2]


def test_manifests_that_do_not_fit_their_crd_are_an_error(repository, nodemill):
    repository.write({"old.yaml": deployment(), "new.yaml": deployment(template="typo", replicas="many")})
    result = nodemill("plan", "--base=old.yaml", "--head=new.yaml")
    assert (result.status, "do not fit their CRD" in result.err) == (2, True)


def test_a_template_that_a_pool_starts_or_stops_using_is_not_made_or_deleted_by_that():
    one, two = template(), template(name="two")
    plan = plan_of([one, two, deployment(machines=one)], [one, two, deployment(machines=two)])
    assert (plan.objects, plan.warnings, plan.groups[0].effect) == ((), (), "rollout")


@pytest.mark.parametrize("was_seen", [True, False])
def test_a_mistyped_template_is_named_where_templates_are_seen(was_seen):
    seen = [template()] if was_seen else []
    plan = plan_of([*seen, deployment()], [*seen, deployment(machines=template(name="oen"))])
    assert any("AWSMachineTemplate oen, which is not among" in warning for warning in plan.warnings) == was_seen
