"""How a group's next machines, made from our templates, will differ from those that it has."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from nodemill.adoption.groups import CONTROL_PLANE_SECTIONS
from nodemill.builders.kubeadm.describe import kubeadm_values
from nodemill.builders.openstack.describe import describe_machine
from nodemill.common.trees import KeyPath, Map, format_key, lookup
from nodemill.common.wording import shown
from nodemill.objects import kinds
from nodemill.objects.clusterapi import MACHINE_LABELS
from nodemill.objects.kinds import TEMPLATE_SPEC
from nodemill.objects.redaction import without_known_secrets
from nodemill.plan.pools import Pool
from nodemill.trace.differences import differences


class Difference(NamedTuple):
    text: str
    is_loss: bool = False  # the values would not mean the same machines


def next_replacement(theirs: Pool, ours: Pool) -> Iterator[Difference]:
    was, now = (lookup(side.part(kinds.OPENSTACK_MACHINE_TEMPLATE), TEMPLATE_SPEC) for side in (theirs, ours))
    yield from _fields(describe_machine(was), describe_machine(now))
    yield from _disks(was, now)
    if ours.is_control_plane:
        return  # its bootstrap is the same to the byte
    was, now = map(_bootstrap_values, (theirs, ours))
    old, new = was["kubeadmConfigSpec"], now["kubeadmConfigSpec"]
    yield from _files(old.pop("files", []), new.pop("files", []))
    yield from _commands(old.pop("preKubeadmCommands", []), new.pop("preKubeadmCommands", []))
    for section in CONTROL_PLANE_SECTIONS:
        if old.pop(section, None):
            yield Difference(f"leaves out {section}, which workers do not read")
    for label in lookup(ours.root, MACHINE_LABELS, {}).keys() & was["nodeLabels"].keys():
        if label not in now["nodeLabels"]:
            del was["nodeLabels"][label]
            yield Difference(f"takes the label {label} from its Machine, not from a kubelet flag")
    yield from _fields(was, now)


def unmanaged_fields(theirs: Any, ours: Any, path: KeyPath = ()) -> Iterator[str]:
    """What an object has, and the values have no key for."""
    for key, value in theirs.items() if isinstance(theirs, dict) and isinstance(ours, dict) else ():
        if key in ours:
            yield from unmanaged_fields(value, ours[key], (*path, key))
        elif value and key != "namespace":
            yield format_key((*path, key))


def _bootstrap_values(pool: Pool) -> Map:
    template = pool.part(kinds.KUBEADM_CONFIG_TEMPLATE)
    return kubeadm_values(lookup(template and without_known_secrets(template), TEMPLATE_SPEC) or {})


def _fields(was: Map, now: Map) -> Iterator[Difference]:
    for path, before, after in differences(was, now):
        if before is None and after != "":
            yield Difference(f"sets {format_key(path)} to {shown(after)}")
        elif before or after:
            yield Difference(f"would change {format_key(path)} from {shown(before)} to {shown(after)}", is_loss=True)


def _disks(was: Map, now: Map) -> Iterator[Difference]:
    """Differences in disks that the values cannot avoid."""
    names = [[device["name"] for device in spec.get("additionalBlockDevices", ())] for spec in (was, now)]
    if names[0] != names[1]:
        yield Difference(f"attaches its disks in the order {', '.join(names[1])}")


def _files(was: list[Map], now: list[Map]) -> Iterator[Difference]:
    new = {file["path"]: file for file in now}
    old = [file for file in was if file not in now]
    yield from (Difference(f"would lose the file {file['path']}", True) for file in old if file["path"] not in new)
    if old:
        yield Difference(f"writes these from their keys, in our layout: {', '.join(file['path'] for file in old)}")
    for path in sorted(new.keys() - {file["path"] for file in was}):
        yield Difference(f"adds the file {path}")


def _commands(was: list[str], now: list[str]) -> Iterator[Difference]:
    """No change of commands is a loss, as one is dropped only where a key generates its equal."""
    yield from (Difference(f"runs {shown(command)}") for command in now if command not in was)
    yield from (Difference(f"no longer runs {shown(command)}") for command in was if command not in now)
