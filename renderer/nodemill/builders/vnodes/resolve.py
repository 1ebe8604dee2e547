"""A group that nodemill runs itself: what its VNodes share, and each slot's own spec, checksum and name."""

from nodemill.builders.kubeadm.resolve import GENERATED, bootstrap_inputs
from nodemill.builders.openstack.resolve import machine_spec
from nodemill.builders.vnodes.hardware import hardware
from nodemill.common.assets import TABLES
from nodemill.common.checksums import checksum
from nodemill.common.merging import compact, text_map
from nodemill.common.names import shorten
from nodemill.common.text import as_text
from nodemill.common.trees import Map, lookup
from nodemill.groups import lifecycle, names
from nodemill.groups.addresses import first_addresses, mac_address, read_static_ips
from nodemill.groups.findings import Draft, Findings
from nodemill.groups.hosts import slot_hosts
from nodemill.groups.images import image_name
from nodemill.groups.labels import NODE_REGISTRATION, node_labels
from nodemill.groups.model import AddressRange, Labels, NodeGroup, Slot
from nodemill.groups.zones import check_zones, failure_domains
from nodemill.objects.vnodes import slot_spec

_RULES = TABLES["vnodes"]
_SPEC = ("kubeadmConfigSpec",)


def are_within_limits(drafts: list[Draft], findings: Findings) -> bool:
    """Refuses too many VNodes before any is made, as each costs time and memory."""
    too_large = [draft for draft in drafts if draft.settings.get("machineCount", 0) > _RULES["mostInGroup"]]
    for draft in too_large:
        draft.refuse("tooManyInGroup", ("machineCount",), _RULES["mostInGroup"])
    if too_large:
        return False
    if sum(draft.settings.get("machineCount", 0) for draft in drafts) > _RULES["mostInRelease"]:
        findings.refuse("tooManyVNodes", ("nodeGroups",), _RULES["mostInRelease"])
        return False
    return True


def resolve(draft: Draft) -> NodeGroup:
    joins = draft.release.settings["join"]["enabled"]
    names_version = ".Values.kubernetesVersion" in as_text(draft.settings.get("machineImage"))
    version = lifecycle.version(draft, is_needed=joins or names_version)
    size = lifecycle.size(draft)
    lifecycle.check_budgets(draft)
    check_zones(draft)
    labels = node_labels(draft)
    inputs = _cloud_init_inputs(draft, labels, joins)
    bootstrap = names.template(draft.release, draft.name, inputs, covered=inputs)

    driver = draft.settings["driver"]
    shared = {
        "driver": driver,
        "cloudInit": {"configMap": bootstrap.name},
        # A machine that joins no cluster does not depend on the Kubernetes version.
        "kubernetesVersion": version if joins or driver == "kwok" else None,
        **(_openstack(draft, version) if driver == "openstack" else _domain(draft, version)),
        "kwok": _simulated_node(draft, inputs) if driver == "kwok" else None,
    }
    shared = compact(shared)
    addresses = read_static_ips(draft, size.maximum)
    if is_replaced_in_place(draft.settings):
        _check_in_place(draft)
    return NodeGroup(
        name=draft.name,
        path=draft.path,
        settings=draft.settings,
        object_name=shorten(f"{draft.release.cluster}-{draft.name}"),
        version=version,
        size=size,
        labels=labels,
        machine=names.template(draft.release, draft.name, shared, covered=shared),
        bootstrap=bootstrap,
        slots=_slots(draft, shared, size.maximum, addresses),
        addresses=addresses,
    )


def is_replaced_in_place(settings: Map) -> bool:
    """Only one machine can hold an address or a retained disk, so the old machine has to go first."""
    retains = any(device.get("retain") for device in settings.get("additionalBlockDevices", {}).values())
    return bool(settings.get("staticIPs")) or retains


def _slots(draft: Draft, shared: Map, count: int, ranges: tuple[AddressRange, ...]) -> tuple[Slot, ...]:
    release, hosts = draft.release, slot_hosts(draft, count)
    addresses, zones = first_addresses(ranges, count), failure_domains(draft.settings)
    slots = []
    for number in range(count):
        own = {"host": hosts[number]} if hosts else {}
        if zones:
            own["failureDomain"] = zones[number % len(zones)]
        if number < len(addresses):
            own |= {"staticIP": addresses[number], "macAddress": mac_address(release, draft.name, number)}
        spec = slot_spec(shared, own)
        digest = checksum(spec, release.settings["checksum"]["algorithm"])
        slots.append(Slot(number, names.vnode_name(release, draft.name, number, digest), digest, spec, own))
    return tuple(slots)


def _check_in_place(draft: Draft) -> None:
    """Such a group cannot surge. An inherited maxSurge is ignored, and one set on the group is an error."""
    key = ("rolloutStrategy", "rollingUpdate")
    budget = lookup(draft.settings, key)
    surges = budget["maxSurge"] not in (0, "0%") and draft.settings["rolloutStrategy"]["type"] == "RollingUpdate"
    if surges and (draft.sets(*key, "maxSurge") or budget["maxUnavailable"] in (0, "0%")):
        draft.refuse("staticSurge", (*key, "maxSurge"))
    if draft.settings.get("staticIPs") and lookup(draft.settings, ("devices", "interfaces")) == []:
        draft.refuse("noInterface", ("devices", "interfaces"))


def _cloud_init_inputs(draft: Draft, labels: Labels, joins: bool) -> Map:
    if draft.release.settings["osDistro"] == "flatcar":
        draft.refuse("needsCloudInit", ("driver",))
    inputs = bootstrap_inputs(draft, labels)
    spec = inputs.get("kubeadmConfigSpec", {})
    for index, user in enumerate(spec.get("users", ())):
        if "passwd" in user:
            draft.refuse("inlineSecret", (*_SPEC, "users", index, "passwd"))
    for index, file in enumerate(spec.get("files", ())):
        if "contentFormat" in file:
            draft.refuse("notForDriver", (*_SPEC, "files", index), "contentFormat", draft.settings["driver"])
        elif file["path"] == GENERATED["kubeletFlags"]["path"]:
            draft.refuse("kubeletFlagsFile", (*_SPEC, "files", index), file["path"])
    if joins:
        return {**inputs, "join": True}
    if "joinConfiguration" in spec and draft.sets(*NODE_REGISTRATION[:2]):
        draft.warn("unused-key", NODE_REGISTRATION[:2], when="without join.enabled")
    return compact({**inputs, "kubeadmConfigSpec": compact({**spec, "joinConfiguration": None, "verbosity": None})})


def _openstack(draft: Draft, version: str) -> Map:
    server = machine_spec(draft, version)
    for port in server.get("ports", ()):
        if "macAddress" in port or any("ipAddress" in address for address in port.get("fixedIPs", ())):
            draft.refuse("portAddress", ("machineNetworking",))
    image = server.pop("image", {})
    server |= {"identityRef": None, "availabilityZone": as_text(draft.settings.get("failureDomain"))}
    return {"image": image.get("filter", image), "openstack": compact(server)}


def _domain(draft: Draft, version: str) -> Map:
    image = image_name(draft, version)
    if not image and draft.settings["driver"] == "libvirt":
        draft.refuse_missing("noImageName", ("machineImage",))
    elif "/" in image and draft.settings["driver"] == "libvirt":
        draft.refuse("imagePath", ("machineImage",))
    return {"image": compact({"name": image}), **hardware(draft)}


def _simulated_node(draft: Draft, inputs: Map) -> Map:
    capacity = {_RULES["resourceNames"][key]: value for key, value in draft.settings.get("capacity", {}).items()}
    if (gpus := draft.settings["gpus"]).get("count"):
        capacity[gpus["resourceName"]] = gpus["count"]
    node = {"capacity": compact(text_map(capacity)), "labels": inputs["nodeLabels"], "taints": inputs.get("nodeTaints")}
    return compact(node)
