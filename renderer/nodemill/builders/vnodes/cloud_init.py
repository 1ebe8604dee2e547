"""The ConfigMap with a VNode group's cloud-init data. It refers to secrets, which are filled in at creation."""

from nodemill.builders.kubeadm.node_setup import NodeSetup
from nodemill.builders.kubeadm.resolve import GENERATED
from nodemill.builders.metadata import template_metadata
from nodemill.common.assets import TABLES
from nodemill.common.checksums import canonical_json
from nodemill.common.merging import compact
from nodemill.common.trees import Map
from nodemill.groups.kubelet_flags import all_taints
from nodemill.groups.labels import joined_labels
from nodemill.groups.model import NodeGroup, ReleaseSettings
from nodemill.objects.cloud_config import JOIN_KEY, USER_DATA_KEY, user_data
from nodemill.objects.manifest import Manifest


def cloud_init_config_map(release: ReleaseSettings, group: NodeGroup, setup: NodeSetup) -> Manifest:
    inputs = group.bootstrap.content
    data = {USER_DATA_KEY: user_data(cloud_config(inputs, setup))}
    if "join" in inputs:
        data[JOIN_KEY] = canonical_json(inputs.get("kubeadmConfigSpec", {}).get("joinConfiguration", {}))
    metadata = template_metadata(release, group, group.bootstrap)
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}


def cloud_config(inputs: Map, setup: NodeSetup) -> Map:
    given = inputs.get("kubeadmConfigSpec", {})
    disks = given.get("diskSetup", {})
    join = [GENERATED["join"] + (f" --v={given['verbosity']}" if given.get("verbosity") else "")]
    users = [_respelled(user) for user in given.get("users", ())]
    config = {
        "bootcmd": given.get("bootCommands"),
        "disk_setup": {entry["device"]: _respelled({**entry, "device": None}) for entry in disks.get("partitions", ())},
        "fs_setup": [_respelled(entry) for entry in disks.get("filesystems", ())],
        "mounts": given.get("mounts"),
        "ntp": given.get("ntp"),
        "runcmd": [
            *setup.commands,
            *given.get("preKubeadmCommands", ()),
            *(join if "join" in inputs else ()),
            *given.get("postKubeadmCommands", ()),
        ],
        "ssh_authorized_keys": inputs.get("sshAuthorizedKeys"),
        # Without "default" in the list, cloud-init drops the image's own user, who has the SSH keys.
        "users": ["default", *users] if users else None,
        "write_files": [*setup.files, _kubelet_flags(inputs), *given.get("files", ())],
    }
    return compact(config)


def _respelled(entry: Map) -> Map:
    return compact({TABLES["cloudInitNames"].get(field, field): value for field, value in entry.items()})


def _kubelet_flags(inputs: Map) -> Map:
    flags = f"--node-labels={joined_labels(inputs['nodeLabels'])}"
    if "nodeTaints" in inputs:
        flags += f" --register-with-taints={all_taints(inputs)}"
    file = GENERATED["kubeletFlags"]
    return {**GENERATED["file"], "path": file["path"], "content": file["content"] % flags}
