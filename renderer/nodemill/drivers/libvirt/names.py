"""The names of volumes. libvirt has no metadata for a volume, so its name says whose it is. A stored format.

A flag is an empty volume whose name records a fact about another volume.
"""

import re
from typing import NamedTuple
from urllib.parse import quote, unquote

from nodemill.rollout.machine import Key, Owner

# A machine's volumes besides its disks, by their keys in Marks.volumes. No disk's name starts with a dot.
SEED, SERIAL_LOG, COPY_OF_MARKS = ".seed", ".serial", ".marks"
FILES = {SEED: "seed.iso", SERIAL_LOG: "serial.log", COPY_OF_MARKS: "marks.json"}

_RETAINED = re.compile(r"([^_]+)_([0-9]+)_(.+)\.retained(?:\.unfinished|@(.*))?")
_MACHINE_FLAG = re.compile(r"([^_]+)_([0-9]+)_([0-9a-f]+)\.machine@([^@]*)@(.*)")


class Retained(NamedTuple):
    """What the name of a retained disk, or of one of its flags, says."""

    group: str
    slot: int
    disk: str
    home: str | None  # the host that a home flag names


class Flagged(NamedTuple):
    """What a machine's flag says."""

    key: Key
    host: str
    static_ip: str


def prefix(owner: Owner) -> str:
    # No namespace, release or machine has an underscore in its name.
    return f"{owner.namespace}_{owner.release}_"


def volume_name(owner: Owner, machine: str, file: str) -> str:
    return f"{prefix(owner)}{machine}_{file}"


def copy_of_hold(owner: Owner, machine: str) -> str:
    return volume_name(owner, machine, "hold.txt")


def retained_name(owner: Owner, group: str, slot: int, disk: str) -> str:
    return volume_name(owner, f"{group}_{slot}", f"{disk}.retained")


def parse_retained(owner: Owner, name: str) -> Retained | None:
    match = _RETAINED.fullmatch(name, len(prefix(owner))) if name.startswith(prefix(owner)) else None
    return Retained(match[1], int(match[2]), match[3], match[4] and unquote(match[4])) if match else None


def home_flag(retained: str, host: str) -> str:
    """Says that the retained disk has been made, and on which host."""
    return f"{retained}@{quote(host, safe='')}"


def machine_flag(owner: Owner, flagged: Flagged) -> str:
    """Says that another host has the machine."""
    key, place = flagged.key, "@".join(quote(part, safe="") for part in (flagged.host, flagged.static_ip))
    return volume_name(owner, f"{key.group}_{key.slot}", f"{key.digits}.machine@{place}")


def parse_machine_flag(owner: Owner, name: str) -> Flagged | None:
    match = _MACHINE_FLAG.fullmatch(name, len(prefix(owner))) if name.startswith(prefix(owner)) else None
    return Flagged(Key(match[1], int(match[2]), match[3]), unquote(match[4]), unquote(match[5])) if match else None


def unfinished_flag(copy: str) -> str:
    """Says that the volume may be cut short. It is there from before a copy starts until after it has ended."""
    return f"{copy}.unfinished"


def copied_flag(source: str) -> str:
    """Says that the retained disk was copied from this data disk, and so may be overwritten with it."""
    return f"{source}.copied"
