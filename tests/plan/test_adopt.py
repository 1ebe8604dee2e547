"""Values from manifests, and the pinned names that keep their machines."""

import copy
import random
from pathlib import Path

import pytest

import nodemill as api
from nodemill.common.merging import merge
from nodemill.common.trees import lookup
from nodemill.objects.writer import to_stream
from tests.support.engines import ENGINES, parse_objects, run_nodemill
from tests.support.generator import is_valid, random_case
from tests.support.samples import API_VERSIONS, EVERY_KEY, for_versions, leaves

MIRROR = 'server = "https://ghcr.io"\n[host."https://mirror.example.org"]\n  capabilities = ["pull"]\n'


def by_hand(name, machine=None, bootstrap=None, deployment=None):
    """As clusterctl writes a group: no selector, no strategy, and the cluster's credentials."""

    def template(group, kind, spec):
        return {
            "apiVersion": f"{group}.cluster.x-k8s.io/v1beta1",
            "kind": kind,
            "metadata": {"name": name},
            "spec": {"template": {"spec": spec}},
        }

    references = {
        "bootstrap": {"configRef": {"kind": "KubeadmConfigTemplate", "name": name}},
        "infrastructureRef": {"kind": "OpenStackMachineTemplate", "name": name},
    }
    spec = {
        "clusterName": "prod",
        "replicas": 2,
        "selector": {"matchLabels": None},
        "template": {"spec": {"version": "v1.34.3", **references}},
    }
    root = {
        "apiVersion": "cluster.x-k8s.io/v1beta1",
        "kind": "MachineDeployment",
        "metadata": {"name": name},
        "spec": spec,
    }
    return [
        template(
            "infrastructure",
            "OpenStackMachineTemplate",
            {"flavor": "small", "image": {"filter": {"name": "ubuntu"}}, **(machine or {})},
        ),
        template("bootstrap", "KubeadmConfigTemplate", bootstrap or {}),
        merge(root, deployment or {}),
    ]


def with_kubelet_args(*flags):
    args = [{"name": flag, "value": f"k{index}=v"} for index, flag in enumerate(flags)]
    return {"joinConfiguration": {"nodeRegistration": {"kubeletExtraArgs": args}}}


CLUSTER = [
    {
        "apiVersion": "infrastructure.cluster.x-k8s.io/v1beta1",
        "kind": "OpenStackCluster",
        "metadata": {"name": "prod"},
        "spec": {"identityRef": {"name": "prod-cloud", "cloudName": "north"}},
    },
    {
        "apiVersion": "controlplane.cluster.x-k8s.io/v1beta1",
        "kind": "KubeadmControlPlane",
        "metadata": {"name": "plane"},
    },
]


def adopted(manifests, *flags):
    Path("old.yaml").write_text(to_stream(manifests))
    result = run_nodemill("adopt", "nodes", "--from", "old.yaml", *flags)
    assert result.status == 0, result.err
    return parse_objects(result.out)[0], result.err


def templates(values):
    """What the next machines will be made from."""
    values = copy.deepcopy(values)
    for group in values["nodeGroups"].values():
        group.pop("pinnedNames", None)
    rendered = api.render(api.Values(values), "nodes")
    return {
        (item["kind"], item["metadata"]["name"][:-9]): item["spec"]
        for item in rendered
        if item["kind"].endswith("Template")
    }


def test_groups_from_clusterctl(nodemill):
    old = [*CLUSTER, *by_hand("prod-md-0"), *by_hand("prod-md-1"), *by_hand("2.gpu", {"flavor": "gpu"})]
    values, notes = adopted(old)
    assert (values["cloudCredentialsSecretName"], values["machineImage"]) == ("prod-cloud", "ubuntu")
    assert values["nodeGroupDefaults"]["machineFlavor"] == "small"
    assert values["nodeGroupDefaults"]["rolloutStrategy"] == {"rollingUpdate": {"maxUnavailable": 0, "maxSurge": 1}}
    assert {name: group.keys() - {"pinnedNames", "machineCount"} for name, group in values["nodeGroups"].items()} == {
        "md-0": set(),
        "md-1": set(),
        "group-2-gpu": {"machineFlavor"},
    }
    assert "KubeadmControlPlane plane is left alone" in notes
    assert "a machine of md-0 sets nodeLabels." in notes

    for engine in ENGINES:
        rendered = engine.render(base=values, release="nodes")
        assert {item["kind"] for item in rendered.objects} == {"MachineDeployment"}
        assert (
            rendered.deployment("md-0")["spec"]["selector"]["matchLabels"]["cluster.x-k8s.io/deployment-name"]
            == "prod-md-0"
        )
        changed = engine.render({"nodeGroups": {"md-0": {"machineFlavor": "large"}}}, base=values, release="nodes")
        assert changed.machine()["identityRef"] == {"name": "prod-cloud", "cloudName": "north"}
        assert changed.deployment("md-0")["spec"]["template"]["spec"]["bootstrap"]["configRef"]["name"] == "prod-md-0"
    next_bootstrap = templates(values)["KubeadmConfigTemplate", "prod-md-0"]["template"]["spec"]
    assert list(next_bootstrap["joinConfiguration"]["nodeRegistration"]) == ["kubeletExtraArgs"]
    assert next_bootstrap["joinConfiguration"]["nodeRegistration"]["kubeletExtraArgs"]["cloud-provider"] == ""
    assert None not in [lookup(values, path) for path in leaves(values)]  # which Helm 3 or kubectl would drop


def test_only_what_all_groups_share_and_keys_can_say_is_turned_back(nodemill):
    def hosts(registry, content):
        return {"path": f"/etc/containerd/certs.d/{registry}/hosts.toml", "content": content}

    private = hosts("private.io", MIRROR + '  ca = "/etc/ca.crt"\n')
    shared = [hosts("ghcr.io", MIRROR), private]
    commands = ["add-apt-repository ppa:x", "apt update -y", "apt install -y x", "systemctl restart containerd"]
    web = {"files": [*shared, hosts("quay.io", MIRROR)], "preKubeadmCommands": commands}
    values, _ = adopted([*by_hand("web", bootstrap=web), *by_hand("batch", bootstrap={**web, "files": shared})])
    assert values["registryMirrors"] == {
        "ghcr.io": [{"url": "https://mirror.example.org", "capabilities": ["pull"], "overridePath": False}]
    }
    assert values["nodeGroups"]["web"]["kubeadmConfigSpec"]["files"] == web["files"][1:]
    assert values["nodeGroupDefaults"]["kubeadmConfigSpec"]["preKubeadmCommands"] == commands
    assert "additionalPackages" not in values


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"deployment": {"metadata": {"labels": {"topology.cluster.x-k8s.io/owned": ""}}}}, "topology manages it"),
        (
            {"deployment": {"spec": {"template": {"spec": {"infrastructureRef": {"kind": "AWSMachineTemplate"}}}}}},
            "no OpenStackMachineTemplate",
        ),
        ({"deployment": {"spec": {"template": {"spec": {"infrastructureRef": {"name": "gone"}}}}}}, "gone is missing"),
        ({"machine": {"newField": 1}}, "newField unknown key"),
        ({"machine": {"image": {"filter": {"name": "{{ .Release.Name }}"}}}}, "would change machineImage"),
        ({"deployment": {"metadata": {"labels": {"virt.dev/release": "other"}}}}, "the release other has it"),
        ({"bootstrap": with_kubelet_args("v", "v")}, "--v twice"),
        ({"bootstrap": {"files": "nonsense"}}, "do not fit their CRDs"),
    ],
)
def test_a_group_that_values_cannot_describe_is_left_alone(nodemill, keys, reason):
    values, notes = adopted([*by_hand("web"), *by_hand("odd", **keys)])
    assert (list(values["nodeGroups"]), "odd is left alone" in notes, reason in notes) == (["web"], True, True), notes


def test_a_shared_health_check_and_several_clusters(nodemill):
    selector = {"matchLabels": {"cluster.x-k8s.io/cluster-name": "prod"}}
    check = {
        "apiVersion": "v1",
        "kind": "MachineHealthCheck",
        "metadata": {"name": "all"},
        "spec": {"selector": selector},
    }
    old = [check, *by_hand("web"), *by_hand("test", deployment={"spec": {"clusterName": "test"}})]
    values, notes = adopted(old, "--cluster", "prod")
    assert (values["nodeGroups"]["web"]["healthCheck"], "all is left alone" in notes) == ({"enabled": False}, True)
    assert "has groups of prod, test" in nodemill("adopt", "nodes", "--from", "old.yaml").err


def test_repeated_labels_and_the_autoscalers_hints_are_kept(nodemill):
    hints = {"labels": "k0=v,topology.kubernetes.io/zone=z1", "taints": "gpu:NoSchedule"}
    annotations = {f"capacity.cluster-autoscaler.kubernetes.io/{key}": value for key, value in hints.items()}
    annotations |= {f"cluster.x-k8s.io/cluster-api-autoscaler-node-group-{bound}-size": "0" for bound in ("min", "max")}
    old = by_hand(
        "web", None, with_kubelet_args("node-labels", "node-labels"), {"metadata": {"annotations": annotations}}
    )
    check = {"metadata": {"name": "web"}, "spec": {"selector": {"matchLabels": {"cluster.x-k8s.io/control-plane": ""}}}}
    values, notes = adopted(
        [*old, *by_hand("other"), {"apiVersion": "v1", "kind": "MachineHealthCheck", **check}], "--group", "web"
    )
    (group,) = values["nodeGroups"].values()
    assert (group["nodeLabels"], group["healthCheck"]) == ({"k0": "v", "k1": "v"}, {"enabled": False})
    assert group["capacity"] == {
        "labels": {"topology.kubernetes.io/zone": "z1"},
        "taints": [{"key": "gpu", "effect": "NoSchedule"}],
    }
    assert "MachineHealthCheck web is left alone" in notes


def assert_round_trip(sample):
    old = api.render(api.Values(sample), "nodes")
    groups = [item for item in old if item["kind"] == "MachineDeployment"]
    values, notes = adopted(old)
    assert len(values["nodeGroups"]) == len(groups), notes
    assert templates(values) == {
        (item["kind"], item["metadata"]["name"][:-9]): item["spec"] for item in old if item["kind"].endswith("Template")
    }
    plan = api.make_plan(api.Values(values), "nodes", base=old)
    assert not any(group.machines.disrupted for group in plan.groups if group.driver == "clusterapi")


@pytest.mark.parametrize(
    "versions", [versions for versions in API_VERSIONS if "v1alpha6" not in versions], ids="-".join
)
@pytest.mark.parametrize("sample", range(3))
def test_our_own_objects_give_values_for_the_same_templates(nodemill, sample, versions):
    assert_round_trip(for_versions(EVERY_KEY[sample], *versions))


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.slow
def test_random_groups_survive_adoption(nodemill, seed):
    dice = random.Random(seed)
    samples = (random_case(dice)[0][0] for _ in iter(int, 1))
    assert_round_trip(next(values for values in samples if is_valid(values) and is_adoptable(values)))


def is_adoptable(values):
    rendered = api.render(api.Values(values), "prod")
    kinds = [item["kind"] for item in rendered]
    if any("cloud-provider" not in str(item) for item in rendered if item["kind"] == "KubeadmConfigTemplate"):
        return False  # adoption spells its absence as an empty flag
    is_current = (values.get("apiVersions") or {}).get("openstack") != "v1alpha6"
    return is_current and 0 < kinds.count("MachineDeployment") == kinds.count("OpenStackMachineTemplate")


def test_two_groups_cannot_pin_one_name(engine):
    groups = {"nodeGroups": {"a": {"pinnedNames": {"machineDeployment": "prod-b"}}, "b": {}}}
    assert "'a' and 'b' would both have the object prod-b" in engine.refusal(groups)


def test_the_plan_traces_changes_to_pinned_groups(repository):
    repository.commit({"values.yaml": EVERY_KEY[4]})

    def causes(**keys):
        repository.write({"values.yaml": merge(EVERY_KEY[4], {"nodeGroups": {"adopted": keys}})})
        group, _ = repository.plan("prod", "-f", "values.yaml")["groups"]
        return group["action"], [cause["key"].removeprefix("nodeGroups.adopted.") for cause in group["causes"]]

    assert causes() == ("none", [])
    assert causes(machineFlavor="large") == ("replace", ["machineFlavor"])
    assert causes(pinnedNames={"machineTemplate": {"name": "a"}}) == ("replace", ["pinnedNames.machineTemplate"])
    assert causes(pinnedNames={"templateLabels": {"tier": False}})[0] == "update"
    assert causes(pinnedNames={"selector": {"pool": 1}})[0] == "update"


def test_a_command_that_stays_is_not_noted_as_a_change(nodemill):
    values, notes = adopted(by_hand("prod-md-0", bootstrap={"preKubeadmCommands": ["echo own"]}))
    assert "echo own" in str(values)
    assert "runs" not in notes
