"""The marks of machines whose domain is gone, as after `virsh undefine`, read from the volumes that are left."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from nodemill.common.names import MAX_NAME, SUFFIX_DIGITS, shorten
from nodemill.drivers.libvirt import networks
from nodemill.drivers.libvirt.host import found
from nodemill.drivers.libvirt.inventory import Inventory
from nodemill.drivers.libvirt.marks import Marks, parse_marks
from nodemill.drivers.libvirt.names import COPY_OF_MARKS, FILES, SERIAL_LOG, parse_retained, prefix, volume_name
from nodemill.drivers.libvirt.storage import Pool

_MOST_BYTES = 2**20
_DIGITS = f"[0-9a-f]{{{SUFFIX_DIGITS}}}"


def remains(inventory: Inventory, whole: Collection[Marks]) -> Iterator[tuple[Marks, Pool]]:
    """A machine comes once for each pool that shows it. `whole` are the machines that have a domain."""
    owner, names = inventory.owner, {marks.name for marks in whole}
    # These two are deleted last. Without them, a volume with such a name is someone's backup.
    last = re.compile(f"{re.escape(prefix(owner))}([^_]+)_(?:{FILES[COPY_OF_MARKS]}|{FILES[SERIAL_LOG]})")
    for pool in inventory.listed_pools:
        for name in sorted({match[1] for match in map(last.fullmatch, inventory.volumes[pool]) if match} - names):
            copy, log = (volume_name(owner, name, FILES[key]) for key in (COPY_OF_MARKS, SERIAL_LOG))
            marks = parse_marks(found(pool.read, copy, _MOST_BYTES) or "") if pool.has(copy) else None
            if marks and (marks.owner, marks.name) == (owner, name) and _names_only_its_own(marks):
                yield marks, pool
            elif pool.has(log) or pool.has(copy):
                yield _from_names(inventory, pool, name, whole), pool


def _names_only_its_own(marks: Marks) -> bool:
    return all(name.startswith(volume_name(marks.owner, marks.name, "")) for name in marks.volumes.values())


def _from_names(inventory: Inventory, pool: Pool, name: str, whole: Collection[Marks]) -> Marks:
    """The first release kept no copy of the marks."""
    owner, start = inventory.owner, volume_name(inventory.owner, name, "")
    files = sorted(volume.removeprefix(start) for volume in inventory.volumes[pool] if volume.startswith(start))
    disks = {file.removesuffix(".qcow2"): start + file for file in files if file.endswith(".qcow2")}
    retained = (parse_retained(owner, volume) for volumes in inventory.volumes.values() for volume in volumes)
    groups = {marks.group for marks in whole} | {item.group for item in retained if item}
    match = re.fullmatch(f"(.+)-([0-9]+)-({_DIGITS})", name)
    stem, slot, digits = match.groups() if match else (name, "0", "")
    limit = MAX_NAME - len(name) + len(stem)
    marks = Marks(
        namespace=owner.namespace,
        release=owner.release,
        group=next((group for group in sorted(groups) if _is_shortened_to(group, stem, limit)), stem),
        slot=int(slot),
        checksum=digits,
        name=name,
        host=pool.host.name,
        pool=pool.name,
        created="",
        facts="",
        volumes=disks | {key: start + file for key, file in FILES.items()},
        data_disks=[disk for disk in disks if disk != "root"],
    )
    if all(domain.name != name for domain in inventory.domains):  # or the reservation may be that domain's
        for network in pool.host.connection.listAllNetworks():
            for entry in (entry for entry in networks.reservations(network) if entry.get("name") == name):
                address, mac = entry.get("ip", ""), entry.get("mac", "")
                return replace(marks, static_ip=address, mac=mac, dhcp_network=network.name())
    return marks


def _is_shortened_to(group: str, stem: str, limit: int) -> bool:
    """A group's name may be shortened itself, and then ends in the same hash as the names of its machines."""
    start, _, digest = stem.rpartition("-")
    has_same_hash = bool(re.fullmatch(_DIGITS, digest)) and group.startswith(start) and group.endswith(f"-{digest}")
    return shorten(group, limit) == stem or (len(group) > limit and has_same_hash)
