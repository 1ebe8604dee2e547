"""What follows from a group's GPUs and roles, in both engines."""

import base64
import json

import pytest

import nodemill
from tests.support.engines import BASE, one_group
from tests.support.samples import EVERY_KEY

CARD = {"count": 2, "pciSelector": "10DE:20b5"}
TAINT = {"key": "nvidia.com/gpu", "value": "present", "effect": "NoSchedule"}
ENABLED = {"virtualization": {"enabled": True}}
WORKLOADS = "node-role.kubernetes.io/virt-workloads"


def spec(**fields):
    return {"virtualization": {"enabled": True, "spec": fields}}


def hyperconverged(engine, *layers):
    return engine.render(*layers).one("HyperConverged")["spec"]


def test_a_card_is_stated_once(engine):
    gpus = {**CARD, "taint": True}
    groups = {
        "cloud": {"gpus": gpus, "autoscale": True, "machineCountMin": 0, "machineCountMax": 2},
        "metal": {"gpus": gpus, "driver": "libvirt"},
        "simulated": {"gpus": gpus, "driver": "kwok"},
    }
    rendered = engine.render({"nodeGroups": groups})
    hints = {key.rpartition("/")[2]: value for key, value in rendered.deployment()["metadata"]["annotations"].items()}
    assert (hints["gpu-count"], hints["taints"]) == ("2", "nvidia.com/gpu=present:NoSchedule")
    assert "node.cluster.x-k8s.io/gpu=nvidia.com.gpu" in hints["labels"]
    assert rendered.kubeadm()["joinConfiguration"]["nodeRegistration"]["taints"] == [TAINT]
    assert rendered.vnodes("metal")[0]["spec"]["devices"]["hostDevices"] == [{"count": 2, "pciSelector": "10de:20b5"}]
    node = rendered.vnodes("simulated")[0]["spec"]["kwok"]
    assert (node["capacity"], node["taints"]) == ({"nvidia.com/gpu": "2"}, [TAINT])
    assert rendered.one("VNodeGroup", "metal")["spec"]["nodeLabels"] == {"node.cluster.x-k8s.io/gpu": "nvidia.com.gpu"}
    assert not rendered.all("HyperConverged") + rendered.all("Deployment")


def test_stating_a_card_or_a_role_replaces_no_cloud_machine(engine):
    stated = one_group(gpus=CARD, virtualizationRoles=["workloads"])
    assert engine.render(one_group()).names() == engine.render(stated).names()


def test_a_groups_kind_of_card_wins_over_the_defaults(engine):
    values = {"nodeGroupDefaults": {"gpus": CARD}, **one_group(driver="libvirt", gpus={"mediatedType": "nvidia-222"})}
    assert engine.render(values).vnodes()[0]["spec"]["devices"]["hostDevices"] == [
        {"count": 2, "mediatedType": "nvidia-222"}
    ]


def test_only_what_is_set_or_derived_is_written(engine):
    assert hyperconverged(engine, one_group(gpus=CARD), ENABLED) == {}
    given = {"workloadUpdateStrategy": {"workloadUpdateMethods": []}, "featureGates": {"nonRoot": False}}
    assert hyperconverged(engine, one_group(), spec(**given, vddkInitImage=None)) == given


@pytest.mark.parametrize("field", ["mediatedDevicesTypes", "mediatedDeviceTypes"])
def test_what_groups_add_to_the_users_spec(engine, field):
    mediated = {
        "count": 1,
        "resourceName": "nvidia.com/t4-1b",
        "mediatedType": "nvidia-222",
        "mediatedName": "GRID T4-1B",
    }
    groups = {
        "a": {"virtualizationRoles": ["workloads"], "gpus": {**CARD, "taint": True}},
        "b": {"virtualizationRoles": ["workloads"], "gpus": mediated, "nodeTaints": [TAINT]},
        "c": {"virtualizationRoles": ["infra"], "gpus": {"count": 1, "pciSelector": "1002:740f"}},
    }
    own = {"pciDeviceSelector": "15b3:101b", "resourceName": "mellanox.com/ib"}
    given = spec(
        workloads={"nodePlacement": {"nodeSelector": {"zone": "a"}}}, permittedHostDevices={"pciHostDevices": [own]}
    )
    rendered = engine.render({"nodeGroups": groups}, given, {"virtualization": {"mediatedTypesField": field}})
    assert rendered.one("HyperConverged")["spec"] == {
        "infra": {"nodePlacement": {"nodeSelector": {"node-role.kubernetes.io/virt-infra": ""}}},
        "workloads": {
            "nodePlacement": {
                "nodeSelector": {"zone": "a", WORKLOADS: ""},
                "tolerations": [{**TAINT, "operator": "Equal"}],
            }
        },
        "permittedHostDevices": {
            "pciHostDevices": [{"pciDeviceSelector": "10de:20b5", "resourceName": "nvidia.com/gpu"}, own],
            "mediatedDevices": [{"mdevNameSelector": "GRID T4-1B", "resourceName": "nvidia.com/t4-1b"}],
        },
        "mediatedDevicesConfiguration": {
            field: ["nvidia-222"],
            "nodeMediatedDeviceTypes": [{"nodeSelector": {"capi.stackhpc.com/node-group": "b"}, field: ["nvidia-222"]}],
        },
    }
    assert [WORKLOADS in rendered.deployment(name)["spec"]["template"]["metadata"]["labels"] for name in "abc"] == [
        True,
        True,
        False,
    ]


def job_type(group="web"):
    return {"gpuJobs": {"types": {"train": {"nodeGroup": group, "image": "trainer"}}}}


OFFERED = one_group(gpus=CARD, virtualizationRoles=["workloads"])
ENTRY = {"pciDeviceSelector": "10DE:20B5", "resourceName": "nvidia.com/a100"}


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        ([one_group(driver="libvirt", gpus={"count": 1})], "does not say which"),
        ([one_group(gpus={**CARD, "mediatedType": "a"})], "has both gpus.pciSelector and gpus.mediatedType"),
        (
            [one_group(driver="libvirt", memory={"guest": "1536Mi", "hugepages": {"pageSize": "1Gi"}})],
            "no whole number of its 1Gi pages",
        ),
        ([one_group(driver="kwok", cpu={"dedicatedCpuPlacement": True})], "the driver kwok has no use for"),
        ([spec(certConfig={"ca": {"duration": "24h"}})], "ca.renewBefore that is not below its duration"),
        ([spec(certConfig={"server": {"renewBefore": "9m"}})], "server.renewBefore below 10m"),
        ([spec(certConfig={"server": {"duration": "49h"}})], "ca.duration below the server's"),
        ([spec(tlsSecurityProfile={"type": "Custom"})], "give both or neither"),
        (
            [OFFERED, spec(permittedHostDevices={"pciHostDevices": [ENTRY]})],
            "both as nvidia.com/a100 and as nvidia.com/gpu",
        ),
        ([spec(permittedHostDevices={"pciHostDevices": [ENTRY, ENTRY]})], "lists '10de:20b5' twice"),
        ([spec(mediatedDevicesConfiguration={"nodeMediatedDeviceTypes": [{"nodeSelector": {}}]})], "has no types"),
        ([spec(liveMigrationConfig={"progressTimeuot": 1})], "progressTimeuot"),
        ([job_type("wbe")], "names the node group 'wbe'"),
        ([job_type()], "whose size is not known"),
    ],
)
def test_contradictions(engine, layers, message):
    assert message in engine.refusal(one_group(), *layers)


@pytest.mark.parametrize(
    ("keys", "most"),
    [
        ({"capacity": {"cpu": "7500m", "memory": "32G"}, "gpus": CARD}, {"cpu": 7, "memory": 29, "gpu": 2}),
        ({"capacity": {"cpu": 1.5, "memory": 2**31}}, {"cpu": 1, "memory": 2, "gpu": 0}),
        (
            {"driver": "kwok", "cpu": {"cores": 4, "threads": 2}, "capacity": {"memory": "1Ti"}},
            {"cpu": 8, "memory": 1024, "gpu": 0},
        ),
    ],
)
def test_the_largest_job(engine, keys, most):
    rendered = engine.render(one_group(**keys), job_type(), {"controller": {"enabled": True, "image": "nodemill"}})
    assert (
        json.loads(base64.b64decode(rendered.one("Secret")["data"]["values.json"]))["gpuJobTypes"]["train"]["most"]
        == most
    )


def test_one_file_renders_either_side(engine):
    both, management, workload = (
        engine.render({"side": side}, base=EVERY_KEY[6]) for side in ("both", "management", "workload")
    )
    assert workload.one("HyperConverged") == both.one("HyperConverged")
    assert [item["metadata"]["name"] for item in workload.all("ValidatingAdmissionPolicy")] == ["gpujobs.default.prod"]
    assert not any(workload.all(kind) for kind in ("MachineDeployment", "VNode", "StaticIPAllocation", "ClusterRole"))
    assert not any(word in management.text for word in ("HyperConverged", "gpujobs"))
    assert management.names("hpc") + management.names("shared") == both.names("hpc") + both.names("shared")


@pytest.mark.parametrize(
    ("group", "defaults", "warns"),
    [
        ({"virtualizationRoles": ["workloads"]}, {}, True),
        ({"virtualizationRoles": ["workloads"], "nodeDrainTimeout": "5m"}, {}, False),
        ({"virtualizationRoles": ["workloads"]}, {"nodeDrainTimeout": "0"}, False),
        ({"virtualizationRoles": ["infra"]}, {}, False),
    ],
)
def test_the_default_drain_limit_is_too_short_for_migrating_vms(renderer, group, defaults, warns):
    warnings = renderer.render({**one_group(**group), **ENABLED, "nodeGroupDefaults": defaults}).warnings
    assert ("still migrating after 5m0s die with their machine" in warnings) == warns


def test_the_plan_warns_of_moving_workloads():
    def warnings(groups):
        values = [
            nodemill.Values({**BASE, **ENABLED, "nodeGroups": {**OFFERED["nodeGroups"], **more}})
            for more in ({}, groups)
        ]
        return nodemill.make_plan(values[1], "prod", base=nodemill.render(values[0], "prod")).warnings

    assert warnings({"more": {"virtualizationRoles": ["workloads", "infra"]}}) == ()
    (warning,) = warnings({"more": {"virtualizationRoles": ["workloads"], "nodeTaints": [TAINT]}})
    assert "only while no VM runs" in warning
