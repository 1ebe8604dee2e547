"""The machines that do not match the values, and that a live plan leaves as they are."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from nodemill.applying.cluster.live_objects import LiveObjects
from nodemill.objects import kinds
from nodemill.objects.kinds import kind_of
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import GROUP_LABEL, SLOT_LABEL, labels_of, node_group_of
from nodemill.objects.reference import Reference
from nodemill.plan.model import Action, GroupPlan, Machines
from nodemill.plan.notes import drift_note, hold_note, outdated_note
from nodemill.plan.pools import POOL_TYPES
from nodemill.plan.pools.pool import Progress
from nodemill.rollout.machine import Hold


def with_leftovers(
    plans: Sequence[GroupPlan], rendered: Sequence[Manifest], progress: Mapping[Reference, Progress], seen: LiveObjects
) -> Iterator[GroupPlan]:
    """`progress` has the pools that hold their rollouts back."""
    pools = {node_group_of(item): item for item in rendered if kind_of(item) in POOL_TYPES}
    vnodes = defaultdict(list)
    for item in (live for reference, live in seen.ours.items() if reference.kind == kinds.VNODE):
        vnodes[labels_of(item).get(GROUP_LABEL)].append(item)
    for plan in plans:
        pool = pools.get(plan.name) if plan.action != Action.DELETE else None
        yield _noted(plan, pool, progress.get(Reference.of(pool)), vnodes[pool["metadata"]["name"]]) if pool else plan


def _noted(plan: GroupPlan, wanted: Manifest, progress: Progress | None, vnodes: Sequence[Manifest]) -> GroupPlan:
    listed = {member["name"] for member in wanted["spec"].get("members", ())}
    statuses = {item["metadata"]["name"]: item.get("status", {}) for item in vnodes}
    held = {name: Hold(**own["hold"]) for name, own in statuses.items() if own.get("hold") and name not in listed}
    drifted = {name: own["drift"] for name, own in statuses.items() if own.get("drift")}
    unknown = [name for name, own in statuses.items() if own.get("phase") == "Unknown"]
    waiting = max(progress.outdated - len(held), 0) if progress and not plan.machines.disrupted else 0
    notes = [
        *(hold_note(name, str(hold)) for name, hold in held.items()),
        *(drift_note(name, text) for name, found in drifted.items() for text in found),
        *(f"{name} cannot be seen, as its host does not answer." for name in unknown),
        *([outdated_note(waiting, POOL_TYPES[kind_of(wanted)](wanted).strategy.on_delete)] if waiting else ()),
    ]
    spared = {item.name for item in plan.deletions if item.name in held}
    slots = [int(labels_of(item).get(SLOT_LABEL, 0)) for item in vnodes if item["metadata"]["name"] in spared]
    unreplaced = sum(slot < len(listed) for slot in slots)
    machines = plan.machines + Machines(0, -unreplaced, unreplaced - len(slots))
    action = Action.UPDATE if spared and machines == Machines() else plan.action
    return replace(
        plan,
        action=action,
        verdict=plan.verdict if action == plan.action else None,
        machines=machines,
        deletions=tuple(item for item in plan.deletions if item.name not in spared),
        notes=(*plan.notes, *notes),
        unmatched=waiting + len(held.keys() | drifted.keys()),
        in_doubt=len(unknown),
    )
