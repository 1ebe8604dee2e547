"""An edit of each key, and what it is expected to rename."""

import pytest

from nodemill.common.trees import format_key, lookup
from tests.support.engines import one_group
from tests.support.samples import EVERY_KEY, KEYS_BY_EFFECT, another_value, edited, for_versions, leaves

MACHINE, BOOTSTRAP = "OpenStackMachineTemplate", "KubeadmConfigTemplate"  # or a VNode and its ConfigMap
FIELD = "a field of the MachineDeployment on which Cluster API replaces machines"

_EFFECTS = {
    "both templates": {MACHINE, BOOTSTRAP},
    "the machine template": {MACHINE},
    "the bootstrap template": {BOOTSTRAP},
    "a field that rolls": {FIELD},
    "nothing": set(),
}
EFFECT_OF = {key: _EFFECTS[effect] for effect, keys in KEYS_BY_EFFECT.items() for key in keys.split()}

# Changes that need more than one value edited, as an overlay on the smallest values before and after.
PAIRED_EDITS = {
    "cloudName": (
        {"cloudCredentialsSecretName": "", "clouds": {"openstack": {"a": 1}, "b": {"a": 2}}},
        {"cloudName": "b"},
    ),
    "driver": ({}, one_group(driver="openstack")),
    "staticIPs[0]": (one_group(driver="kwok", staticIPs=["10.0.0.1"]), one_group(staticIPs=["10.0.0.2"])),
    "osDistro": ({}, {"osDistro": "flatcar"}),
    "machineImage": ({}, one_group(machineImage="other")),
    "kubernetesVersion": ({}, {"kubernetesVersion": "1.34.4"}),
    "kubeadmConfigSpec.format": ({}, one_group(kubeadmConfigSpec={"format": "ignition"})),
    "additionalBlockDevices.scratch.type": (
        one_group(additionalBlockDevices={"a": {"size": 1}}),
        one_group(additionalBlockDevices={"a": {"type": "Local"}}),
    ),
    **{
        f"machineSpec.schedulerHintAdditionalProperties[{index}].value.type": (
            one_group(
                machineSpec={
                    "schedulerHintAdditionalProperties": [{"name": "a", "value": {"type": "Number", "number": 1}}]
                }
            ),
            one_group(machineSpec={"schedulerHintAdditionalProperties": [{"name": "a", "value": value}]}),
        )
        for index, value in enumerate(
            [{"type": "Bool", "bool": True}, {"type": "Number", "number": 2}, {"type": "String", "string": "1"}]
        )
    },
}


def setting(path):
    """The path below its group, if it is in one."""
    return path[{"nodeGroups": 2, "nodeGroupDefaults": 1}.get(path[0], 0) :]


def expected_effect(path):
    keys = (format_key(setting(path)[:length]) for length in range(len(path), 0, -1))
    return next(EFFECT_OF[key] for key in keys if key in EFFECT_OF)


def expected_effect_in(sample, path):
    driver = lookup(sample, (*path[:2], "driver"), "clusterapi") if path[0] == "nodeGroups" else None
    if (driver, setting(path)[0]) in (("openstack", "failureDomain"), ("kwok", "capacity"), ("kwok", "gpus")):
        return {MACHINE}
    if driver == "libvirt" and setting(path)[0] == "gpus" and path[-1] != "taint":
        return {BOOTSTRAP if path[-1] == "resourceName" else MACHINE}  # which is the key of its taint
    return expected_effect(path)


_TESTED_APART = {"gpuJobs", "mediatedName", "mediatedType", "pinnedNames", "side", "staticIPs", "virtualization"}
SINGLE_EDITS = [
    pytest.param(sample, path, id=format_key(path))
    for sample in EVERY_KEY
    for path in leaves(sample)
    if format_key(setting(path)) not in PAIRED_EDITS and not _TESTED_APART & set(path)
]


def before_and_after(sample, path):
    if path[0] == "apiVersions":
        sample = for_versions(sample, "v1beta2", "v1alpha6")
    return sample, edited(sample, path, another_value(path, lookup(sample, path)))
