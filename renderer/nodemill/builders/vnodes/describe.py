"""A VNodeGroup and its cloud-init data as values."""

import json
import re

import yaml

from nodemill.builders.describe import copied_values, describe_health_check, duration_in
from nodemill.builders.kubeadm.describe import describe_kubeadm, split_labels, split_taints
from nodemill.builders.kubeadm.resolve import GENERATED
from nodemill.builders.openstack.describe import describe_machine
from nodemill.common.assets import TABLES
from nodemill.common.merging import compact
from nodemill.common.trees import Map, lookup
from nodemill.objects.cloud_config import JOIN_KEY, USER_DATA_KEY
from nodemill.objects.manifest import Manifest

_KUBEADM_NAMES = {theirs: ours for ours, theirs in TABLES["cloudInitNames"].items()}


def describe_cloud_init(data: Map) -> Map:
    config = yaml.load(data.get(USER_DATA_KEY, ""), yaml.CSafeLoader) or {}
    commands = config.get("runcmd", [])
    join_at = next((index for index, line in enumerate(commands) if line.startswith(GENERATED["join"])), len(commands))
    verbosity = "".join(commands[join_at : join_at + 1]).partition(" --v=")[2]
    files = config.get("write_files", [])
    flags_file: Map = next((file for file in files if file["path"] == GENERATED["kubeletFlags"]["path"]), {})
    flags = dict(re.findall(r"--([a-z-]+)=(\S*)", flags_file.get("content", "")))
    spec = {
        "bootCommands": config.get("bootcmd"),
        "preKubeadmCommands": commands[:join_at],
        "postKubeadmCommands": commands[join_at + 1 :],
        "verbosity": int(verbosity) if verbosity else None,
        "files": [file for file in files if file is not flags_file],
        "users": [_respelled(user) for user in config.get("users", ()) if isinstance(user, dict)],
        "mounts": config.get("mounts"),
        "ntp": config.get("ntp"),
        "diskSetup": {
            "partitions": [{"device": name, **_respelled(rest)} for name, rest in config.get("disk_setup", {}).items()],
            "filesystems": [_respelled(entry) for entry in config.get("fs_setup", ())],
        },
        "joinConfiguration": json.loads(data.get(JOIN_KEY, "{}")),
    }
    described = describe_kubeadm(spec)
    own = {
        "join": {"enabled": JOIN_KEY in data},
        "nodeLabels": split_labels(flags.get("node-labels")) | described.get("nodeLabels", {}),
        "nodeTaints": split_taints(flags.get("register-with-taints")),
        "sshAuthorizedKeys": config.get("ssh_authorized_keys", []) + described.get("sshAuthorizedKeys", []),
    }
    return compact(described | own)


def _respelled(entry: Map) -> Map:
    return {_KUBEADM_NAMES.get(field, field): value for field, value in entry.items()}


def describe_hardware(template: Map) -> Map:
    """Machines store this, so that a later plan can say what changed. A stored format."""
    described = {"driver": template.get("driver"), "kubernetesVersion": template.get("kubernetesVersion")}
    image = {"machineImage": lookup(template, ("image", "name")), "machineImageId": lookup(template, ("image", "id"))}
    if server := template.get("openstack"):
        spec = {**server, "availabilityZone": None}
        return compact(describe_machine(spec) | described | image | {"failureDomain": server.get("availabilityZone")})

    disks = lookup(template, ("devices", "disks")) or [{}]
    capacity, names = lookup(template, ("kwok", "capacity"), {}), TABLES["vnodes"]["resourceNames"]
    host_devices = lookup(template, ("devices", "hostDevices"), [])
    gpus = [{"resourceName": name, "count": count} for name, count in capacity.items() if name not in names.values()]
    gpus += [device for device in host_devices if "name" not in device]
    described |= {
        "cpu": template.get("cpu"),
        "memory": template.get("memory"),
        **{key: template.get(key) for key in TABLES["vnodes"]["platform"]},
        "machineRootVolume": compact({"diskSize": disks[0].get("sizeGiB")}),
        "additionalBlockDevices": {
            disk["name"]: compact({"size": disk.get("sizeGiB"), "retain": disk.get("retain")}) for disk in disks[1:]
        },
        "devices": {
            "disks": [
                compact({**disk, "sizeGiB": None, "retain": None})
                for disk in disks
                if disk is disks[0] or _has_own_bus(disk)
            ],
            "interfaces": lookup(template, ("devices", "interfaces")),
            **compact({"hostDevices": [device for device in host_devices if "name" in device]}),
        },
        "capacity": compact({key: capacity.get(name) for key, name in names.items()}),
        "gpus": next(iter(gpus), None),
    }
    return compact(described | image)


def _has_own_bus(disk: Map) -> bool:
    return bool(lookup(disk, ("disk", "bus")) != TABLES["vnodes"]["bus"])


def describe_vnode_group(group: Manifest) -> Map:
    spec = group["spec"]
    budget, pause = dict(spec["rollout"]), duration_in(spec, "pauseBetweenBatches")
    described = {
        "machineCount": spec.get("replicas", 1),
        **copied_values(group),
        "deletionProtection": spec.get("deletionProtection"),
        "nodeLabels": spec.get("nodeLabels"),
        # Other drivers have their GPUs in the machine's own spec.
        "gpus": compact({"count": spec.get("gpus")}) if spec["template"].get("driver") == "openstack" else None,
        "nodeDrainTimeout": duration_in(spec, "nodeDrainTimeout"),
        "rolloutStrategy": compact({"type": budget.pop("type"), "rollingUpdate": budget, "pauseBetweenBatches": pause}),
        "healthCheck": {"enabled": "healthCheck" in spec, "spec": describe_health_check(spec.get("healthCheck", {}))},
    }
    return compact(described)
