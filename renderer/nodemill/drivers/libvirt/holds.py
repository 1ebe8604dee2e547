"""A hold is a note on the domain, with a copy in the pool. Undefining or restoring a domain loses the note alone."""

from nodemill.drivers.libvirt.host import found
from nodemill.drivers.libvirt.inventory import Inventory
from nodemill.drivers.libvirt.machines import Located
from nodemill.drivers.libvirt.marks import read_note
from nodemill.drivers.libvirt.names import copy_of_hold
from nodemill.rollout.machine import Hold, Note

_MOST_BYTES = 2**16


def hold_of(inventory: Inventory, machine: Located) -> Hold | None:
    text = read_note(machine.domain.description, Note.HOLD) if machine.domain else ""
    pool, copy = machine.pool, copy_of_hold(inventory.owner, machine.marks.name)
    if not text and pool and copy in inventory.volumes[pool] and pool.has(copy):
        text = (found(pool.read, copy, _MOST_BYTES) or b"").decode(errors="replace")
    return Hold.from_note(text)


def copy_hold(inventory: Inventory, machine: Located, text: str) -> None:
    """Empty text removes the copy, also from a host that the machine has left."""
    copy = copy_of_hold(inventory.owner, machine.marks.name)
    for pool in inventory.listed_pools:
        pool.delete(copy)
    if text and machine.pool:
        machine.pool.write(copy, text.encode())
