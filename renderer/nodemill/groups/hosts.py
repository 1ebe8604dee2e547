"""Which libvirt host each slot is on. A stored format, as a slot's checksum covers its host.

Each rule looks only at the slots before, so scaling a group moves none.
"""

from collections import Counter
from collections.abc import Collection

from nodemill.common.trees import lookup
from nodemill.groups.findings import Draft


def slot_hosts(draft: Draft, count: int) -> list[str]:
    """Empty for a group on the default host."""
    first, added = draft.settings.get("hosts", []), draft.settings.get("addedHosts", [])
    offered = draft.release.settings["drivers"]["libvirt"].get("hosts", {})
    for key, names in (("hosts", first), ("addedHosts", added)):
        for index, host in enumerate(names):
            if host not in offered:
                draft.refuse("unknownHost", (key, index), host)
            elif key == "addedHosts" and (not first or host in (*first, *added[:index])):
                draft.refuse("notAddedHost", (key, index), host)
    if not (first and count):
        return []
    placed = [first[slot % len(first)] for slot in range(count)]
    for host in added:
        placed = _with_added(placed, host)
    hosts = list(dict.fromkeys([*first, *added]))
    active = [host for host in hosts if lookup(offered, (host, "state"), "active") == "active"]
    if not active:
        draft.refuse("noActiveHost", ("hosts",))
        return placed
    return _on_active(placed, hosts, active)


def _with_added(placed: list[str], new: str) -> list[str]:
    """The new host takes each slot whose own host has more so far than it does."""
    counts, result = Counter[str](), []
    for own in placed:
        result.append(new if counts[own] > counts[new] else own)
        counts[result[-1]] += 1
    return result


def _on_active(placed: list[str], hosts: list[str], active: Collection[str]) -> list[str]:
    """The other hosts take a host's slots in turn. If one of them goes too, only its own slots move again."""
    counts, result = Counter[str](), []
    for own in placed:
        others = [] if own in active else [host for host in hosts if host != own]
        in_turn = (others[(counts[own] + step) % len(others)] for step in range(len(others)))
        result.append(next((host for host in in_turn if host in active), own))
        counts[own] += 1
    return result
