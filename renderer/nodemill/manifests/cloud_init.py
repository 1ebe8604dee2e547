"""The ConfigMap with a VNode group's cloud-init data. It refers to secrets, which are filled in at creation."""

import re

from nodemill.common.assets import TABLES
from nodemill.common.checksums import canonical_json
from nodemill.common.merging import compact
from nodemill.common.trees import Map
from nodemill.groups.bootstrap import GENERATED
from nodemill.groups.labels import joined_labels, joined_taints
from nodemill.groups.model import NodeGroup, Site
from nodemill.manifests.metadata import template_metadata
from nodemill.manifests.node_setup import NodeSetup

USER_DATA_KEY = "user-data"
JOIN_KEY = "join-configuration"


def cloud_init_config_map(site: Site, group: NodeGroup, setup: NodeSetup) -> Map:
    inputs = group.bootstrap.content
    data = {USER_DATA_KEY: user_data(cloud_config(inputs, setup))}
    if "join" in inputs:
        data[JOIN_KEY] = canonical_json(inputs.get("kubeadmConfigSpec", {}).get("joinConfiguration", {}))
    metadata = template_metadata(site, group, group.bootstrap)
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
        # A list of users replaces the image's own, who has the SSH keys, unless it names "default".
        "users": ["default", *users] if users else None,
        "write_files": [*setup.files, _kubelet_flags(inputs), *given.get("files", ())],
    }
    return compact(config)


def _respelled(entry: Map) -> Map:
    return compact({TABLES["cloudInitNames"].get(field, field): value for field, value in entry.items()})


def _kubelet_flags(inputs: Map) -> Map:
    flags = f"--node-labels={joined_labels(inputs['nodeLabels'])}"
    if "nodeTaints" in inputs:
        flags += f" --register-with-taints={joined_taints(inputs['nodeTaints'])}"
    file = GENERATED["kubeletFlags"]
    return {**GENERATED["file"], "path": file["path"], "content": file["content"] % flags}


def user_data(config: Map) -> str:
    """YAML with a line of JSON for each entry: both engines write it to the byte, and it diffs well."""
    lines = ["#cloud-config"]
    for key, value in sorted(config.items()):
        if isinstance(value, list):
            lines += [f"{key}:", *map(_list_entry, value)]
        else:
            lines.append(f"{key}: {canonical_json(value)}")
    text = "\n".join(lines) + "\n"
    # As under Cluster API, {{ local_hostname }} and the like are for cloud-init to fill in.
    return f"## template: jinja\n{text}" if "{{" in text else text


def _list_entry(item: object) -> str:
    if isinstance(item, dict) and "{{" in canonical_json(item):
        return "- " + "\n  ".join(f"{field}: {_scalar(value, '    ')}" for field, value in sorted(item.items()))
    return f"- {_scalar(item, '  ')}"


def _scalar(value: object, indent: str) -> str:
    """cloud-init expands a template before it parses the YAML, so text with one must not be escaped."""
    if not isinstance(value, str) or "{{" not in value or re.search("[\r\x1b\u2028\u2029]", value):
        return canonical_json(value)
    header = "|2+" if value.endswith("\n") else "|2-"
    return (f"{header}\n" + value.removesuffix("\n")).replace("\n", f"\n{indent}")
