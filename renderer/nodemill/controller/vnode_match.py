"""Matches VNodes to machines by name, or else by slot and checksum, as someone may rename a server."""

from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import SLOT_LABEL, labels_of
from nodemill.rollout.machine import Machine


def keys_of_vnode(vnode: Manifest) -> set[object]:
    name = vnode["metadata"]["name"]
    return {name, (labels_of(vnode).get(SLOT_LABEL), name.rpartition("-")[2])}


def keys_of_machine(machine: Machine) -> set[object]:
    return {machine.name, (str(machine.key.slot), machine.key.digits)}


def is_machine_of(vnode: Manifest, machine: Machine) -> bool:
    return not keys_of_vnode(vnode).isdisjoint(keys_of_machine(machine))
