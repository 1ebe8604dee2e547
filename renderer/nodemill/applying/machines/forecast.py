"""What the engine will do to the machines that run now: the live plan, and what it asks of the backends."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

from nodemill.applying.machines.facts import changed_facts
from nodemill.common.wording import some
from nodemill.plan.model import MACHINES, MISSING, Action, Cause, Deletion, GroupPlan, Machines
from nodemill.plan.notes import drift_note, hold_note, outdated_note
from nodemill.rollout.demand import predecessors_by_slot
from nodemill.rollout.engine import Assessment, assess, has_no_budget_left
from nodemill.rollout.machine import REMAINS, Machine, Owner, State
from nodemill.rollout.target import Desired, Target
from nodemill.trace.causes import Origin, cause


def forecast(owner: Owner, target: Target, machines: Sequence[Machine], origin: Origin | None) -> GroupPlan:
    """`origin` is None for a group that is to go."""
    assessment = assess(target, machines)
    predecessors = predecessors_by_slot(assessment)
    going = [step.machine for step in assessment.deletions if step.machine.state != State.INCOMPLETE]
    counts = Machines(len(assessment.missing) - len(predecessors), len(predecessors), len(going) - len(predecessors))
    ready = sum(machine.state == State.READY for machine in machines)
    untouched = sum(machine.state == State.READY for machine in assessment.kept.values())
    size, deletions = len(target.desired), tuple(_deletions(assessment, target))
    plan = GroupPlan(
        release=owner.release,
        namespace=owner.namespace,
        name=origin.group.name if origin else target.name,
        driver=origin.group.driver if origin else machines[0].driver,
        action=_action(assessment, counts, bool(machines), origin is not None),
        machines=counts,
        min_available=max(untouched, min(ready, size - target.max_unavailable)),
        max_existing=max(len(machines), size + min(target.max_surge, counts.replace)),
        at_a_time=min(target.max_unavailable + target.max_surge, counts.replace),
        most_down=min(target.max_unavailable, counts.replace),
        causes=tuple(_causes(target, assessment, counts, origin)),
        destroyed_disks=tuple(sorted({disk for deletion in deletions for disk in deletion.disks})),
        notes=(*_notes(assessment), *_leftovers(target, assessment)),
        unmatched=len(_unmatched(target, assessment)),
        deletions=deletions,
        in_doubt=len(assessment.spared),
        existing=len(machines),
        adopts=origin is not None and target.take_over and any(machine.foreign for machine in machines),
    )
    if target.paused and plan.action != Action.NONE:
        note = "The group is paused, so its machines are left alone, although they do not match."
        return replace(
            plan,
            action=Action.NONE,
            machines=Machines(),
            min_available=ready,
            max_existing=len(machines),
            at_a_time=0,
            causes=(),
            destroyed_disks=(),
            notes=(note,),
            unmatched=plan.unmatched + counts.create + counts.disrupted,
            deletions=(),
            adopts=False,
        )
    return plan


def _deletions(assessment: Assessment, target: Target) -> Iterator[Deletion]:
    """Remains are named only if they may hold data."""
    for step in sorted(assessment.deletions, key=lambda step: step.machine.key):
        machine = step.machine
        disks = tuple(name for name in machine.data_disks if machine.has_run and name not in target.retained_disks)
        if machine.has_run or machine.state != State.INCOMPLETE:
            yield Deletion(machine.name, step.reason.text, disks)


def _action(assessment: Assessment, counts: Machines, exists: bool, stays: bool) -> Action:
    if not stays:
        return Action.DELETE
    if counts.replace:
        return Action.REPLACE
    if counts.create or counts.delete:
        return Action.SCALE if exists else Action.CREATE
    return Action.NONE if assessment.is_settled else Action.UPDATE


def _causes(target: Target, assessment: Assessment, counts: Machines, origin: Origin | None) -> Iterator[Cause]:
    if origin is None:
        return
    predecessors = predecessors_by_slot(assessment)
    found: dict[str, Cause] = {}
    for slot, machine in sorted(predecessors.items()):
        if (
            machine.id in target.rebuild
            or machine.is_unhealthy
            or machine.state == State.DELETING
            or not machine.has_run
        ):
            state = f"unhealthy: {machine.fault}" if machine.is_unhealthy else str(machine.state)
            state = "to be rebuilt" if machine.id in target.rebuild else state
            found[machine.id] = Cause(machine.name, None, state, replaces=True)
        elif machine.id in target.expired and machine.key == target.desired[slot].key:
            found[machine.id] = Cause(machine.name, None, "older than rollout.maxMachineAge", replaces=True)
        if machine.key != target.desired[slot].key:
            found |= {
                item.field: item for item in _changes(machine, target.desired[slot], origin) if item.field not in found
            }
    yield from found.values()
    # A group grows at its end, so no count explains a gap below a slot that has a machine.
    taken = (*assessment.kept.values(), *assessment.left_alone, *(step.machine for step in assessment.deletions))
    last = max((machine.key.slot for machine in taken if machine.state != State.INCOMPLETE), default=-1)
    gaps = [item for item in assessment.missing if item.slot < last and item.slot not in predecessors]
    yield from (Cause(item.name, None, MISSING) for item in gaps)
    if growth := counts.create - len(gaps) - counts.delete:
        size = len(target.desired)
        beyond = {machine.key.slot for machine in assessment.left_alone if machine.key.slot >= size and growth < 0}
        count = cause(("machineCount",), size - growth + len(beyond), size, False, None, origin)
        # Machines do not store the count, so a higher one looks the same as the loss of the last machines.
        yield replace(count, field=MACHINES, before=count.before - len(gaps)) if growth > 0 else count


def _changes(machine: Machine, desired: Desired, origin: Origin) -> Iterator[Cause]:
    try:
        before = dict(json.loads(machine.facts))
    except (TypeError, ValueError):
        return
    before |= {"staticIPs": machine.static_ip or None, "hosts": machine.host or None}
    after = json.loads(desired.facts) | {"staticIPs": desired.spec.get("staticIP"), "hosts": desired.spec.get("host")}
    yield from (cause(*change, True, None, origin) for change in changed_facts(before, after))


def _notes(assessment: Assessment) -> Iterator[str]:
    for state, note in ((State.STOPPED, "Starts the stopped"), (State.STARTING, "Waits for")):
        if names := [machine.name for machine in assessment.kept.values() if machine.state == state]:
            yield f"{note} {some(names)}."
    if any(machine.needs_sync for machine in assessment.kept.values()):
        yield "Updates its Nodes' labels, and takes back any cordon of an interrupted drain."
    if any(machine.needs_marks for machine in assessment.kept.values()):
        yield "Updates the marks that say who runs its machines. None is restarted."
    for machine in (machine for machine in assessment.kept.values() if machine.fault):
        yield f"Watches {machine.name}, and may replace it as unhealthy: {machine.fault}."
    if any(step.machine.state in REMAINS for step in assessment.broken):
        yield "Removes what an interrupted run has left."


def _outdated_and_kept(target: Target, assessment: Assessment) -> list[Machine]:
    return [machine for slot, machine in assessment.kept.items() if machine.key != target.desired[slot].key]


def _unmatched(target: Target, assessment: Assessment) -> set[str]:
    """The IDs of the machines that will not match the values once the plan is carried out."""
    drifted = (item for item in assessment.kept.values() if item.drift and not item.needs_repair)
    return {machine.id for machine in (*assessment.held, *drifted, *_outdated_and_kept(target, assessment))}


def _leftovers(target: Target, assessment: Assessment) -> Iterator[str]:
    yield from (hold_note(machine.name, str(machine.hold)) for machine in assessment.held)
    if (outdated := _outdated_and_kept(target, assessment)) and not target.rebuild:
        yield outdated_note(len(outdated), is_on_delete=True)
    for machine in (*assessment.kept.values(), *assessment.left_alone):
        for text, is_repairable in machine.drift:
            yield (
                f"Repairs {machine.name}: {text}."
                if is_repairable and machine.needs_repair
                else drift_note(machine.name, text)
            )
    for machine in (step.machine for step in assessment.outdated if step.machine.id in target.rebuild):
        yield from (f"That ends its drift: {item.text}." for item in machine.drift)
    if has_no_budget_left(target, assessment):
        yield "The machines that are down and left alone use up its budget, so the others wait; raise maxUnavailable."
