"""`rollout`, checked and spelled out for each group. None of it reaches a checksum."""

from collections.abc import Collection, Sequence
from functools import cache

from nodemill.common.assets import CHART
from nodemill.common.checksums import checksum
from nodemill.common.durations import seconds
from nodemill.common.names import SUFFIX_DIGITS
from nodemill.common.trees import Map, lookup
from nodemill.groups.findings import Draft, Findings
from nodemill.groups.lifecycle import must_surge
from nodemill.groups.model import NodeGroup, ReleaseSettings
from nodemill.objects.metadata import whole_group
from nodemill.objects.policy import DAYS

_WEEK_SECONDS = 7 * 24 * 3600


def revision(group: NodeGroup) -> str:
    """It changes with all that replaces the pool's machines."""
    if group.has_vnodes:
        covered: list[object] = [slot.checksum for slot in group.slots]
    elif group.is_control_plane:
        covered = [group.machine.name, group.bootstrap.content, group.version]
    else:
        covered = [group.machine.name, group.bootstrap.name, group.version, group.failure_domain]
    return checksum(covered, "sha256")[:SUFFIX_DIGITS]


def resolve_policy(
    release: ReleaseSettings, groups: Sequence[NodeGroup], known: Collection[str], findings: Findings
) -> dict[str, Map]:
    """`known` has the names of disabled groups too, so that switching one off takes no second edit."""
    order = lookup(release.settings, ("rollout", "order"), [])
    waves = _waves(order, known, findings)
    entries: dict[str, Map] = {}
    for group in (group for group in groups if group.is_scheduled):
        if not group.zone:
            wave = 0 if group.is_control_plane else waves.get(group.name, len(order) + 1)
            entries[group.name] = {"wave": wave, "pools": [], **_entry(group, release, findings)}
        entries[whole_group(group.name)]["pools"].append([group.object_name, revision(group)])
    return entries


def may_detach(group: NodeGroup) -> bool:
    is_deployment = group.is_scheduled and not (group.has_vnodes or group.is_control_plane)
    return is_deployment and group.settings["rolloutStrategy"]["rollingUpdate"]["maxSurge"] not in (0, "0%")


def _waves(order: list[list[str]], known: Collection[str], findings: Findings) -> dict[str, int]:
    waves: dict[str, int] = {}
    for index, names in enumerate(order):
        for position, name in enumerate(names):
            if name in waves or name not in known:
                path = ("rollout", "order", index, position)
                findings.refuse("repeatedInOrder" if name in waves else "unknownInOrder", path, name)
            waves[name] = index + 1
    return waves


def _entry(group: NodeGroup, release: ReleaseSettings, findings: Findings) -> Map:
    draft, given = Draft(group.name, group.path, group.settings, release, findings), group.settings["rollout"]
    # Cluster API replaces a control plane's machines itself, so only a window can hold it, before it is written.
    own = {} if group.is_control_plane else given
    canaries = own["canary"].get("machines", 1) if "canary" in own else 0
    soak = seconds(own["canary"].get("soak", 0)) if canaries else 0
    windows = [_window(draft, index, window) for index, window in enumerate(given.get("windows", ()))]
    if 0 < max((window["seconds"] for window in windows), default=0) <= soak:
        draft.refuse("longSoak", ("rollout", "canary", "soak"))
    if (age := seconds(own.get("maxMachineAge", 0))) and group.has_vnodes and must_surge(group):
        draft.refuse("agedWithoutRoom", ("rollout", "maxMachineAge"))
    return {
        "kind": group.kind.name,
        "canaries": canaries,
        "soakSeconds": soak,
        "windows": windows,
        "maxAgeSeconds": age,
        "startupSeconds": seconds(group.settings["healthCheck"]["spec"]["nodeStartupTimeout"]),
    }


def _window(draft: Draft, index: int, given: Map) -> Map:
    path = draft.origin(("rollout", "windows", index))
    days = [day for day in DAYS if given.get("days") is None or day in given["days"]]
    start, duration, zone = given["start"].zfill(5), seconds(given["duration"]), given.get("timeZone") or "UTC"
    if not (days and 0 < duration <= _WEEK_SECONDS):
        draft.findings.refuse("emptyWindow", (*path, "duration" if days else "days"), start)
    if zone not in _time_zones():
        draft.findings.refuse("unknownTimeZone", (*path, "timeZone"), zone)
    return {"days": days, "start": start, "seconds": duration, "timeZone": zone}


@cache
def _time_zones() -> frozenset[str]:
    return frozenset((CHART / "files/time-zones.txt").read_text().split())
