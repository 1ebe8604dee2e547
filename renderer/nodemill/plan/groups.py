"""What a change does to one group."""

from collections.abc import Iterator
from dataclasses import replace

from nodemill.builders.clusterapi.describe import is_kept
from nodemill.builders.kubeadm import build as kubeadm
from nodemill.builders.openstack import build as openstack
from nodemill.common.trees import Map, format_key, lookup
from nodemill.groups.model import NodeGroup
from nodemill.objects.clusterapi import BOOTSTRAP_TEMPLATE_NAME, MACHINE_TEMPLATE_NAME, implied_labels
from nodemill.objects.metadata import release_of
from nodemill.objects.normalize import are_same
from nodemill.objects.reference import Identity
from nodemill.plan.budget import budget, fewest_available
from nodemill.plan.inventory import GroupObjects
from nodemill.plan.model import Action, Cause, GroupPlan, Machines
from nodemill.trace.causes import Origin, cause
from nodemill.trace.differences import differences
from nodemill.trace.sections import Section, describe

_SLOT_FIELDS = {"staticIP": "staticIPs", "host": "hosts"}


def plan_group(before: GroupObjects, after: GroupObjects, old: Origin | None, new: Origin) -> GroupPlan:
    before, after = _without_pinned(before, after, new.group)
    unchanged = _plan(after, Action.NONE, Machines(), after.least_count, after.count)
    if are_same(before.objects, after.objects):
        return unchanged

    was, now = describe(before), describe(after)
    machines, rolls = _machines(before, after, was, now)
    causes = [*_causes(was, now, rolls, old, new), *_slot_causes(before, after, old, new)]
    if release_of(before.root) != release_of(after.root):
        causes.append(Cause("release", release_of(before.root) or None, release_of(after.root)))
    unavailable, surge = budget(after, after.count) if machines.replace else (0, 0)
    return replace(
        unchanged,
        action=Action.REPLACE if rolls else Action.SCALE if machines.create or machines.delete else Action.UPDATE,
        machines=machines,
        min_available=fewest_available(before, after, machines),
        max_existing=max(before.count, after.count + min(surge, machines.replace)),
        at_a_time=min(unavailable + surge, machines.replace),
        autoscaled=before.is_autoscaled or after.is_autoscaled,
        causes=tuple(sorted(causes, key=lambda found: not found.replaces)),
        destroyed_disks=_data_disks(was, now) if machines.disrupted else (),
        notes=tuple(_notes(before, after, was, now, rolls)),
        before=before.objects,
        after=after.objects,
    )


def plan_creation(after: GroupObjects, new: Origin) -> GroupPlan:
    added = Cause("group", None, after.name, *new.place(0, ()))
    plan = _plan(after, Action.CREATE, Machines(create=after.count), 0, after.count)
    return replace(plan, causes=(added,), after=after.objects)


def plan_deletion(before: GroupObjects, release: str, removal: tuple[str, str | None] | None) -> GroupPlan:
    """`removal` is the key and line that took the group out, or that it used to have."""
    key, source = removal or (format_key(("nodeGroups", before.name)), None)
    note = "Helm, Argo CD and Flux delete it with the next sync."
    if is_kept(before):
        note = (
            "It is protected, so Helm, Argo CD and Flux leave its machines running. "
            "To have them removed, first deploy it with machineCount: 0 or deletionProtection: false."
        )
    return replace(
        _plan(before, Action.DELETE, Machines(delete=before.count), 0, before.count),
        release=release,
        causes=(Cause("group", before.name, None, key, source),),
        destroyed_disks=_data_disks(describe(before), {}) if before.count else (),
        notes=(note,),
        before=before.objects,
    )


def _without_pinned(before: GroupObjects, after: GroupObjects, group: NodeGroup) -> tuple[GroupObjects, GroupObjects]:
    """A pinned template that both sides use stays as it is, however we would have written it."""
    templates = (
        (openstack.KIND, MACHINE_TEMPLATE_NAME, group.machine),
        (kubeadm.KIND, BOOTSTRAP_TEMPLATE_NAME, group.bootstrap),
    )
    staying = [kind for kind, path, ours in templates if ours.is_pinned and lookup(before.root, path) == ours.name]
    return (before.without(staying), after.without(staying)) if staying else (before, after)


def _plan(group: GroupObjects, action: Action, machines: Machines, fewest: int, most: int) -> GroupPlan:
    namespace = Identity.of(group.root).namespace
    return GroupPlan(
        release_of(group.root),
        namespace,
        group.name,
        group.driver,
        action,
        machines,
        fewest,
        most,
        autoscaled=group.is_autoscaled,
        has_live_count=group.running is not None,
    )


def _machines(
    before: GroupObjects, after: GroupObjects, was: dict[str, Section], now: dict[str, Section]
) -> tuple[Machines, bool]:
    """The counts, and whether the group rolls."""
    if after.has_vnodes:
        replaced = sum(one["name"] != other["name"] for one, other in zip(before.members, after.members, strict=False))
        rolls = replaced > 0
    else:
        rolls = any(was[part].identity != now[part].identity for part in now)
        replaced = min(before.count, after.count) if rolls else 0
    growth = after.count - before.count
    return Machines(create=max(growth, 0), replace=replaced, delete=max(-growth, 0)), rolls


def _causes(
    was: dict[str, Section], now: dict[str, Section], rolls: bool, old: Origin | None, new: Origin
) -> Iterator[Cause]:
    explained = False
    renamed = []
    for name, after in now.items():
        before = was[name]
        replaces = rolls and before.identity != after.identity
        found = [] if before.values is None else list(differences(before.values, after.values))
        # A base that lacks the machine template does not tell its version.
        found = [item for item in found if item[:2] != (("apiVersions", "openstack"), None)]
        causes = [cause(*difference, replaces, old, new) for difference in found]
        explained = explained or any(key[0] == "checksum" for key, _, _ in found)
        if replaces and not any(item.replaces for item in causes):
            is_pinned = any(name in side.group.pins for side in (old, new) if side)
            traced = cause(("pinnedNames", name), before.identity, after.identity, True, old, new)
            renamed.append(
                replace(traced, field=name)
                if is_pinned
                else Cause(name, before.identity, after.identity, replaces=True)
            )
        yield from causes
    if not explained:  # as when another tool named the template
        yield from renamed


def _slot_causes(before: GroupObjects, after: GroupObjects, old: Origin | None, new: Origin) -> Iterator[Cause]:
    for field, key in _SLOT_FIELDS.items():
        pairs = [(one.get(field), other.get(field)) for one, other in zip(before.members, after.members, strict=False)]
        if changed := [pair for pair in pairs if pair[0] != pair[1]]:
            was, now = (list(filter(None, side)) or None for side in zip(*changed, strict=True))
            yield cause((key,), was, now, True, old, new)


def _values(parts: dict[str, Section]) -> Map:
    return {key: value for part in parts.values() for key, value in (part.values or {}).items()}


def _data_disks(was: dict[str, Section], now: dict[str, Section]) -> tuple[str, ...]:
    """Those that go with their machines. Either side may ask to retain one."""
    before, after = (_values(parts).get("additionalBlockDevices", {}) for parts in (was, now))
    return tuple(name for name, disk in before.items() if "retain" not in disk | after.get(name, {}))


def _notes(
    before: GroupObjects, after: GroupObjects, was: dict[str, Section], now: dict[str, Section], rolls: bool
) -> Iterator[str]:
    old, new = _values(was), _values(now)
    if rolls and new["paused"]:
        yield "The group is paused, so this starts only when it is resumed."
    if old["paused"] and not new["paused"]:
        yield "The group is resumed, so any rollout that was held back starts now."
    if rolls and new["rolloutStrategy"]["type"] == "OnDelete":
        yield "With the OnDelete strategy, each machine is replaced only when you delete it."
    secret = old.get("cloudCredentialsSecretName")
    if secret and secret != new.get("cloudCredentialsSecretName"):
        yield f"Keep the Secret {secret} until the rollout ends: the old machines cannot be deleted without it."
    selectors = [_selector(group) for group in (before, after)]
    if selectors[0] != selectors[1]:
        yield "Its selector changes, so Cluster API loses track of the old machines. Delete their MachineSet yourself."


def _selector(group: GroupObjects) -> Map:
    return implied_labels(group.root) | (lookup(group.root, ("spec", "selector", "matchLabels")) or {})
