"""A group that is spread over `failureDomains`. The names of its zones' objects are a stored format."""

import hashlib
import re
from collections.abc import Iterator

from nodemill.common.merging import compact
from nodemill.common.names import SUFFIX_DIGITS, shorten
from nodemill.common.text import as_text
from nodemill.common.trees import Map
from nodemill.groups.findings import Draft
from nodemill.groups.model import NodeGroup, ReleaseSettings, Size

_LONGEST_NAME = 53  # so that the names of its zones start with all of it


def failure_domains(settings: Map) -> list[str]:
    return list(map(as_text, settings.get("failureDomains", ())))


def check_zones(draft: Draft) -> None:
    zones = failure_domains(draft.settings)
    if zones and as_text(draft.settings.get("failureDomain")):
        draft.refuse("bothSet", ("failureDomains",), "failureDomain", "failureDomains")
    if zones[1:] and len(draft.name) > _LONGEST_NAME:
        draft.refuse("longZonedName", ("failureDomains",))
    for index, zone in enumerate(zones):
        if zone in zones[:index]:
            draft.refuse("repeatedZone", ("failureDomains", index), zone)


def shares(count: int, zones: int) -> list[int]:
    """The first zones get what is left over."""
    return [(count + zones - 1 - index) // zones for index in range(zones)]


def by_zone(release: ReleaseSettings, group: NodeGroup) -> Iterator[NodeGroup]:
    """A MachineDeployment has one zone, so such a group becomes several. All use the first one's templates."""
    zones = [] if group.has_vnodes or group.is_control_plane else failure_domains(group.settings)
    if not zones:
        yield group
    for index, zone in enumerate(zones):
        least, most = (shares(count, len(zones))[index] for count in group.size[:2])
        own = group._replace(size=Size(least, most, group.size.autoscaled), zone=index)
        yield _under_own_name(release, own, _slug(zone)) if index else own


def _under_own_name(release: ReleaseSettings, group: NodeGroup, slug: str) -> NodeGroup:
    templates = {key: group.pins.get(key) for key in ("machineTemplate", "bootstrapTemplate")}
    return group._replace(
        name=shorten(f"{group.name}.{slug}"),  # no group of the values has a dot
        object_name=shorten(f"{release.cluster}-{group.name}-{slug}"),
        settings={**group.settings, "pinnedNames": compact(templates)},
    )


def _slug(zone: str) -> str:
    slug = re.sub("[^A-Za-z0-9]+", "-", zone).lower().strip("-")
    return slug if slug == zone else f"{slug}-{hashlib.sha256(zone.encode()).hexdigest()[:SUFFIX_DIGITS]}".lstrip("-")
