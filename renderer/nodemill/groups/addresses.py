"""Static addresses: reading them, handing them to slots, and finding those that are given twice.

Ranges stay pairs of numbers, so that their size costs nothing.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from ipaddress import IPv4Address, IPv6Address
from itertools import islice

from nodemill.common.assets import TABLES
from nodemill.common.merging import compact
from nodemill.common.trees import KeyPath, Map
from nodemill.groups.findings import Draft, Findings
from nodemill.groups.model import AddressRange, NodeGroup, ReleaseSettings


def read_static_ips(draft: Draft, count: int) -> tuple[AddressRange, ...]:
    entries = draft.settings.get("staticIPs", ())
    ranges = []
    for index, text in enumerate(entries):
        key = ("staticIPs", index)
        if found := _read_range(text, f"'{text}' of node group '{draft.name}'", draft.origin(key)):
            ranges.append(found)
        else:
            draft.refuse("badAddress", key, text)
    available = sum(entry.last - entry.first + 1 for entry in ranges)
    if entries and len(ranges) == len(entries) and available < count:
        draft.refuse("tooFewAddresses", ("staticIPs",), count, ", ".join(entries), available)
    return tuple(ranges)


def read_reservations(settings: Map, findings: Findings) -> tuple[list[Map], list[AddressRange]]:
    reservations, ranges = [], []
    for index, entry in enumerate(settings.get("reservedIPs", ())):
        text, path = entry["ipAddress"], ("reservedIPs", index, "ipAddress")
        if "-" not in text and (found := _read_range(text, f"'{text}' of reservedIPs", path)):
            ranges.append(found)
            mac = (entry.get("hwAddress") or "").lower()
            reservations.append(compact({"ipAddress": first_addresses([found], 1)[0], "hwAddress": mac}))
        else:
            findings.refuse("badReservation", path, text)
    return reservations, ranges


def _read_range(text: str, holder: str, path: KeyPath) -> AddressRange | None:
    ends = [end.strip(" ") for end in text.split("-")]
    if len(ends) <= 2 and all(re.fullmatch(TABLES["patterns"]["ipv4"], end) for end in ends):
        first, last = int(IPv4Address(ends[0])), int(IPv4Address(ends[-1]))
        return AddressRange(4, first, last, holder, path) if first <= last else None
    if len(ends) > 1 or not re.fullmatch("[0-9A-Fa-f:]+", ends[0]):
        return None
    try:
        address = IPv6Address(ends[0])
    except ValueError:
        return None
    # Kubernetes refuses an IPv4-mapped address, and it could hide a duplicate.
    return None if address.ipv4_mapped else AddressRange(6, int(address), int(address), holder, path)


def is_address(text: str) -> bool:
    return _read_range(text, "", ()) is not None


def first_addresses(ranges: Iterable[AddressRange], count: int) -> list[str]:
    every = (
        (IPv4Address if entry.ip_version == 4 else IPv6Address)(number)
        for entry in ranges
        for number in range(entry.first, entry.last + 1)
    )
    return [str(address) for address in islice(every, count)]


def mac_address(release: ReleaseSettings, group: str, slot: int) -> str:
    """A MAC that never changes for a slot, so that a new machine gets the old DHCP lease. A stored format."""
    digest = hashlib.sha256(f"{release.namespace}/{release.cluster}/{group}/{slot}".encode()).digest()
    return f"02:{digest[:5].hex(':')}"


def overlaps(ranges: Iterable[AddressRange]) -> Iterator[tuple[AddressRange, AddressRange]]:
    """Pairs of ranges that overlap, with the one that starts earlier first."""
    furthest = None
    for entry in sorted(ranges, key=lambda entry: entry[:4]):
        if furthest and furthest.ip_version == entry.ip_version and entry.first <= furthest.last:
            yield furthest, entry
        if not furthest or (entry.ip_version, entry.last) > (furthest.ip_version, furthest.last):
            furthest = entry


def check_addresses(release: ReleaseSettings, groups: Sequence[NodeGroup], findings: Findings) -> None:
    for earlier, later in overlaps([*release.reserved, *(entry for group in groups for entry in group.addresses)]):
        findings.refuse("overlap", later.path, later.holder, earlier.holder)
    holders = {entry["hwAddress"]: "reservedIPs" for entry in release.reservations if "hwAddress" in entry}
    for group in groups:
        for slot in group.slots:
            if mac := slot.own.get("macAddress"):
                holder = f"slot {slot.number} of node group '{group.name}'"
                if holders.setdefault(mac, holder) != holder:
                    findings.refuse("repeatedMAC", group.path, mac, holders[mac], holder)
