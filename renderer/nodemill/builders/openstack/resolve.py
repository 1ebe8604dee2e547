"""The OpenStack machine spec in v1beta1 form: all that a machine template's checksum covers."""

from nodemill.builders.openstack.ports import checked_id, machine_ports, selectors, tag_list
from nodemill.common.merging import compact, prune, sorted_set, text_map
from nodemill.common.text import as_text
from nodemill.common.trees import Map, lookup
from nodemill.groups.findings import Draft
from nodemill.groups.images import image_name
from nodemill.groups.inheritance import reads_only

CLOUD_NAME = "openstack"  # what our Secret, like the openstack-cluster chart's, calls its one cloud


def machine_spec(draft: Draft, version: str) -> Map:
    return compact({"flavor": _flavor(draft)}) | _apart_from_the_flavor(draft, version)


@reads_only(
    *("additionalBlockDevices", "machineConfigDrive", "machineImage", "machineImageId", "machineMetadata"),
    *("machineNetworking", "machineRootVolume", "machineSSHKeyName", "machineSpec", "serverGroupId"),
)
def _apart_from_the_flavor(draft: Draft, version: str) -> Map:
    settings = draft.settings
    extra = prune(settings.get("machineSpec", {}))
    root_volume = _root_volume(draft)
    devices = _block_devices(draft, has_root_volume=bool(root_volume))
    metadata = text_map(settings.get("machineMetadata"))
    derived = {
        "identityRef": {"name": draft.release.credentials_secret, "cloudName": CLOUD_NAME}
        | extra.get("identityRef", {}),
        "image": _image(draft, extra, version),
        "sshKeyName": as_text(settings.get("machineSSHKeyName")),
        # Only the config drive tells a machine which disk is which.
        "configDrive": True if settings["machineConfigDrive"] or devices else None,
        "rootVolume": root_volume,
        "additionalBlockDevices": devices,
        "ports": machine_ports(draft),
        "securityGroups": selectors(draft, ("machineSpec", "securityGroups"), extra.get("securityGroups")),
        "serverGroup": _server_group(draft, extra),
        "serverMetadata": [{"key": key, "value": value} for key, value in metadata.items()],
        "tags": tag_list(extra.get("tags")),
        "trunk": extra.get("trunk") or None,
    }
    return compact(extra | derived)


def _flavor(draft: Draft) -> str:
    flavor, has_id = as_text(draft.settings.get("machineFlavor")), lookup(draft.settings, ("machineSpec", "flavorID"))
    if flavor and has_id:
        draft.refuse("bothSet", ("machineFlavor",), "machineFlavor", "machineSpec.flavorID")
    elif not flavor and not has_id:
        draft.refuse_missing("noFlavor", ("machineFlavor",))
    return flavor


def _image(draft: Draft, extra: Map, version: str) -> Map:
    image: Map = {}
    if image_id := _id(draft, "machineImageId"):
        image = {"id": image_id}
    elif name := image_name(draft, version):
        image = {"filter": {"name": name}}
    own = extra.get("image", {})
    if image and own:
        draft.refuse("bothSet", ("machineSpec", "image"), "machineImage or machineImageId", "machineSpec.image")
    elif len(own) > 1:
        draft.refuse("bothSet", ("machineSpec", "image"), "machineSpec.image.filter", "machineSpec.image.imageRef")
    elif not image and not own:
        draft.refuse_missing("noImage", ("machineImage",))
    if "filter" in own:
        return {"filter": compact({**own["filter"], "tags": sorted_set(own["filter"].get("tags"))})}
    return image or own


def _server_group(draft: Draft, extra: Map) -> Map | None:
    if not (group_id := _id(draft, "serverGroupId")):
        return extra.get("serverGroup")
    if "serverGroup" in extra:
        draft.refuse("bothSet", ("serverGroupId",), "serverGroupId", "machineSpec.serverGroup")
    return {"id": group_id}


def _id(draft: Draft, key: str) -> str:
    return checked_id(draft, (key,), as_text(draft.settings.get(key)))


def _root_volume(draft: Draft) -> Map:
    given = draft.settings.get("machineRootVolume", {})
    if given.get("diskSize"):
        return {"sizeGiB": given["diskSize"], **_volume(given)}
    if "diskSize" not in given and compact(given):
        draft.warn("unused-key", ("machineRootVolume",), when="without diskSize, as there is no root volume")
    return {}


def _block_devices(draft: Draft, has_root_volume: bool) -> list[Map]:
    devices = []
    for name, given in sorted(draft.settings.get("additionalBlockDevices", {}).items()):
        key = ("additionalBlockDevices", name)
        storage = {"type": given.get("type", "Volume")}
        if not given.get("size"):
            draft.refuse_missing("noDiskSize", key, name)
        if name == "root" and has_root_volume:
            draft.refuse("rootDevice", key)
        if storage["type"] == "Volume":
            storage = compact({**storage, "volume": _volume(given)})
        elif _volume(given) not in ({}, _volume({})) or given.get("retain"):
            draft.refuse("localVolume", key, name)
        devices.append(
            compact(
                {"name": name, "sizeGiB": given.get("size"), "storage": storage, "retain": given.get("retain") or None}
            )
        )
    return devices


def _volume(given: Map) -> Map:
    zone = as_text(given.get("availabilityZone"))
    chosen = {"from": "Name", "name": zone} if zone else {"from": "Machine"}
    is_left_to_cinder = given.get("availabilityZone") is False
    return compact(
        {"type": as_text(given.get("volumeType")), "availabilityZone": None if is_left_to_cinder else chosen}
    )
