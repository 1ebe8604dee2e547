"""A group that a change may reach in a way that its objects do not show."""

from dataclasses import replace

from nodemill.plan.model import Action, Effect, GroupPlan, Machines


def in_doubt(group: GroupPlan, why: str) -> GroupPlan:
    """It counts as replaced, so that a gate fails closed."""
    if group.action in (Action.CREATE, Action.REPLACE, Action.DELETE):
        return group
    return replace(
        group,
        action=Action.REPLACE,
        verdict=Effect.REFUSED if group.effect == Effect.REFUSED else Effect.UNKNOWN,
        machines=Machines(replace=group.existing - group.machines.delete, delete=group.machines.delete),
        min_available=0,
        notes=(*group.notes, f"This is unknown, because {why}."),
    )
