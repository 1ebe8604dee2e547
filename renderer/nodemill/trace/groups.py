"""The planner has decided whether a group's machines are replaced. This says why, by key and line."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from nodemill.common.trees import KeyPath, format_key, lookup
from nodemill.groups.findings import origin
from nodemill.groups.model import CONTROL_PLANE, Fleet
from nodemill.objects.kinds import kind_of
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import release_of, whole_group
from nodemill.objects.policy import is_scheduled
from nodemill.objects.vnodes import members_of
from nodemill.plan.holds import OUTDATED, RELEASING_FIELDS
from nodemill.plan.model import Cause, GroupPlan
from nodemill.plan.pools import POOL_TYPES, Pool
from nodemill.trace.causes import Origin, cause
from nodemill.trace.differences import differences
from nodemill.trace.sections import SECTIONS_OF, Section

_SLOT_FIELDS = {"staticIP": "staticIPs", "host": "hosts", "failureDomain": "failureDomains"}
# A base may lack the machine template, and an empty group is never protected.
_MAY_BE_UNTOLD = {("apiVersions", "openstack"), ("deletionProtection",)}


def trace_change(plan: GroupPlan, old: Origin | None, new: Origin) -> GroupPlan:
    before, after = _pool(plan.before), _pool(plan.after)
    sections = zip(SECTIONS_OF[before.kind](before), SECTIONS_OF[after.kind](after), strict=True)
    triggers = {found.field: found for found in plan.causes if found.replaces}
    by_section = {field.partition(".")[0]: found for field, found in triggers.items()}
    described = list(_section_causes(list(sections), by_section, old, new))
    lifted = {field: triggers[field] for field in RELEASING_FIELDS if field in triggers}
    causes = [
        *(replace(found, replaces=True) if found.field in lifted else found for found in described),
        *(found for field, found in lifted.items() if all(item.field != field for item in described)),
        *_slot_causes(before, after, old, new),
        *(found for found in plan.causes if found.field == "release" or found == OUTDATED),
        *_policy_causes(before, after, old, new),
    ]
    return replace(plan, causes=tuple(sorted(causes, key=lambda found: not found.replaces)))


def trace_creation(plan: GroupPlan, new: Origin) -> GroupPlan:
    zones = origin(new.values, new.group.path, ("failureDomains",)) if new.group.zone else None
    return _blaming(plan, format_key(zones), new.values.source(zones)) if zones else _blaming(plan, *new.place(0, ()))


def trace_deletion(plan: GroupPlan, old: Origin | None, fleets: Sequence[Fleet]) -> GroupPlan:
    """Blames the key that switches the group off, or else the line that it used to have."""
    for fleet in (fleet for fleet in fleets if fleet.release.name == release_of(plan.before[-1])):
        for switch in _switches(fleet, whole_group(plan.name)):
            if lookup(fleet.values.data, switch) is False:
                return _blaming(plan, format_key(switch), fleet.values.source(switch))
    key = ("cluster", "enabled") if plan.is_control_plane else ("nodeGroups", whole_group(plan.name))
    return _blaming(plan, *old.place(0, ())) if old else _blaming(plan, format_key(key), None)


def _pool(objects: Sequence[Manifest]) -> Pool:
    *parts, root = objects
    return POOL_TYPES[kind_of(root)](root, parts)


def _blaming(plan: GroupPlan, key: str, source: str | None) -> GroupPlan:
    return replace(plan, causes=tuple(replace(found, key=key, source=source) for found in plan.causes))


def _switches(fleet: Fleet, group: str) -> list[KeyPath]:
    given = fleet.values.data.get("nodeGroups", {})
    names = given if isinstance(given, dict) else [entry["name"] for entry in given]
    if group not in names:
        return [("enabled",), *([("cluster", "enabled")] if group == CONTROL_PLANE else [])]
    position = group if isinstance(names, dict) else names.index(group)
    return [("enabled",), ("nodeGroups", position, "enabled"), ("nodeGroupDefaults", "enabled")]


def _section_causes(
    sections: list[tuple[Section, Section]], triggers: dict[str, Cause], old: Origin | None, new: Origin
) -> Iterator[Cause]:
    has_new_algorithm, renamed_templates = False, []
    for before, after in sections:
        found = _differences(before, after)
        causes = [cause(*difference, after.trigger in triggers, old, new) for difference in found]
        yield from causes
        has_new_algorithm |= any(key[0] == "checksum" for key, _, _ in found)
        if after.is_template and after.trigger in triggers and not any(item.replaces for item in causes):
            renamed_templates.append(_renamed(triggers[after.trigger], old, new))
    if not has_new_algorithm:  # which explains every new name
        yield from renamed_templates


def _differences(before: Section, after: Section) -> list[tuple[KeyPath, Any, Any]]:
    if before.source in (None, after.source):
        return []
    found = differences(before.describe(), after.describe())
    return [item for item in found if not (item[0] in _MAY_BE_UNTOLD and None in item[1:])]


def _renamed(trigger: Cause, old: Origin | None, new: Origin) -> Cause:
    """A template has a new name and the same values, because a pin changed or another tool had named it."""
    if any(trigger.field in side.group.pins for side in (old, new) if side):
        pin = cause(("pinnedNames", trigger.field), trigger.before, trigger.after, True, old, new)
        return replace(pin, field=trigger.field)
    return trigger


def _policy_causes(before: Pool, after: Pool, old: Origin | None, new: Origin) -> Iterator[Cause]:
    if is_scheduled(after.root) and not is_scheduled(before.root):
        yield cause(("rollout",), "unset", "set", False, old, new)


def _slot_causes(before: Pool, after: Pool, old: Origin | None, new: Origin) -> Iterator[Cause]:
    slots = list(zip(members_of(before.root), members_of(after.root), strict=False))
    for field, key in _SLOT_FIELDS.items():
        if changed := [
            (one.get(field), other.get(field)) for one, other in slots if one.get(field) != other.get(field)
        ]:
            was, now = (list(filter(None, side)) or None for side in zip(*changed, strict=True))
            yield cause((key,), was, now, True, old, new)
