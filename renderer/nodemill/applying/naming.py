"""The machine that a person means."""

import re
from collections.abc import Sequence

from nodemill.applying.model import MISSING, MachineStatus
from nodemill.common.errors import InputError, Problem
from nodemill.common.names import SUFFIX_DIGITS
from nodemill.common.wording import some


def short_name(machine: MachineStatus) -> str:
    """Without its checksum, so that it stays the same when the slot gets another machine."""
    return machine.name if machine.slot is None else re.sub(f"-[0-9a-f]{{{SUFFIX_DIGITS}}}$", "", machine.name)


def find_machine(machines: Sequence[MachineStatus], given: str) -> MachineStatus:
    """By its name, its short name, its group and slot, one of its addresses or its ID."""
    existing = [machine for machine in machines if machine.state != MISSING]
    found = [item for item in existing if given in (item.name, item.id or None)] or [
        item for item in existing if given.lower() in (short_name(item), f"{item.group}-{item.slot}", *item.addresses)
    ]
    if not found:
        raise InputError(Problem(f"the release has no machine {given}; nodemill status lists them"))
    if found[1:]:
        are_twins = len({item.name for item in found}) < len(found)
        choices = some([item.id if are_twins else item.name for item in found], separator=" or ")
        raise InputError(Problem(f"{given} may be {choices}; name one of those"))
    return found[0]
