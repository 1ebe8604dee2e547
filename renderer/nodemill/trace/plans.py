"""The plan for releases whose values we have."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace

from nodemill.common.errors import InputError, Problem
from nodemill.groups.model import Fleet
from nodemill.objects.reference import Reference
from nodemill.plan.compare import Base, Head, PlannedRelease, make_plan
from nodemill.plan.model import Action, GroupPlan, Plan
from nodemill.rendering.objects import objects, pinned_references, pool_reference
from nodemill.trace.adoptions import presumed_objects, with_trust_noted
from nodemill.trace.blind_spots import with_blind_spots
from nodemill.trace.causes import Origin
from nodemill.trace.groups import trace_change, trace_creation, trace_deletion


def traced_plan(base: Base, fleets: Sequence[Fleet], base_fleets: Sequence[Fleet] = ()) -> Plan:
    """The plan from `base` to the fleets' objects. `base_fleets` are the values behind the base, if we have them."""
    head = head_of(fleets)
    with nullcontext() if base_fleets or not base.objects else distrusting(base.label):
        presumed = presumed_objects(base, fleets, base_fleets)
        plan = with_trust_noted(make_plan(replace(base, objects=[*base.objects, *presumed]), head), presumed)
        plan = replace(plan, groups=tuple(_traced(plan.groups, _origins(base_fleets, base.label), fleets)))
        return with_blind_spots(plan, base, fleets, base_fleets)


def manifests_plan(base: Base, head: Head) -> Plan:
    """The plan between objects that another tool has made."""
    with distrusting():
        return make_plan(base, head)


def head_of(fleets: Sequence[Fleet]) -> Head:
    return Head(
        objects=[manifest for fleet in fleets for manifest in objects(fleet, with_pinned=True)],
        releases=[
            PlannedRelease(fleet.release.name, fleet.release.namespace, fleet.release.cluster) for fleet in fleets
        ],
        pinned=frozenset(reference for fleet in fleets for reference in pinned_references(fleet)),
    )


@contextmanager
def distrusting(source: str = "") -> Iterator[None]:
    """Anyone may have written the objects, and reading a field of the wrong type fails in one of these ways."""
    try:
        yield
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        message = (
            "a node group's objects do not fit their CRD, as when a ${variable} stands for a number; "
            "check them with kubectl apply --dry-run=server"
        )
        raise InputError(Problem(message, source)) from error


def _traced(groups: Sequence[GroupPlan], old: dict[Reference, Origin], fleets: Sequence[Fleet]) -> Iterator[GroupPlan]:
    new = _origins(fleets)
    for plan in groups:
        if plan.action == Action.NONE:
            yield plan
            continue
        pool = Reference.of((plan.after or plan.before)[-1])
        if plan.action == Action.CREATE:
            yield trace_creation(plan, new[pool])
        elif plan.action == Action.DELETE:
            yield trace_deletion(plan, old.get(pool), fleets)
        else:
            yield trace_change(plan, old.get(pool), new[pool])


def _origins(fleets: Sequence[Fleet], label: str = "") -> dict[Reference, Origin]:
    return {
        pool_reference(fleet.release, group): Origin(fleet.values, group, label)
        for fleet in fleets
        for group in fleet.groups
    }
