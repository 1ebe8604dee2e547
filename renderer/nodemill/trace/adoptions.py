"""Groups whose pinned names say that they run already, though an offline base does not show them so."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from nodemill.builders.clusterapi.deployment import machine_deployment
from nodemill.builders.clusterapi.health_check import health_check
from nodemill.groups.model import Fleet, NodeGroup, ReleaseSettings
from nodemill.objects import kinds
from nodemill.objects.kinds import kind_of
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import RELEASE_LABEL, labels_of, node_group_of, release_of
from nodemill.objects.reference import Reference
from nodemill.plan.compare import Base
from nodemill.plan.model import Plan
from nodemill.rendering.objects import pool_reference

_TEMPLATES = ("machineTemplate", "bootstrapTemplate")
_ON_TRUST = "This plan trusts pinnedNames. To compare the values with the group that runs, use plan --live."


def presumed_objects(base: Base, fleets: Sequence[Fleet], base_fleets: Sequence[Fleet]) -> list[Manifest]:
    """What another tool must have deployed, if the pins are true. These go over the base's own objects."""
    pinned = [(fleet.release, group) for fleet in fleets for group in fleet.groups if "machineDeployment" in group.pins]
    if base.running is not None or not pinned:
        return []
    old = {pool_reference(fleet.release, group): group for fleet in base_fleets for group in fleet.groups}
    deployments = [item for item in base.objects if kind_of(item) == kinds.MACHINE_DEPLOYMENT]
    names = {item["metadata"]["name"] for item in deployments}
    groups = {(release_of(item), node_group_of(item)) for item in deployments}
    found: list[Manifest] = []
    for release, group in pinned:
        former, pins_a_template = old.get(pool_reference(release, group)), any(key in group.pins for key in _TEMPLATES)
        if former and not former.pins and not former.has_vnodes and pins_a_template:
            # The old values described the group while another chart deployed it, under other template names.
            found += _as_pinned(release, former, group)
        elif group.object_name not in names and (release.name, group.name) not in groups:
            # A new group may pin a name too, but has no reason to pin more.
            found += _as_pinned(release, group, group) if pins_a_template or "selector" in group.pins else ()
    return found


def with_trust_noted(plan: Plan, presumed: Sequence[Manifest]) -> Plan:
    references = set(map(Reference.of, presumed))
    groups = (
        replace(group, notes=(*group.notes, _ON_TRUST))
        if references and group.before and Reference.of(group.before[-1]) in references
        else group
        for group in plan.groups
    )
    return replace(plan, groups=tuple(groups))


def _as_pinned(release: ReleaseSettings, described: NodeGroup, pinning: NodeGroup) -> Iterator[Manifest]:
    machine, bootstrap = (
        template._replace(name=pinning.pins[key]["name"]) if key in pinning.pins else template
        for key, template in zip(_TEMPLATES, (described.machine, described.bootstrap), strict=True)
    )
    settings = {**described.settings, "pinnedNames": pinning.pins}
    group = described._replace(settings=settings, machine=machine, bootstrap=bootstrap)
    checks = [health_check(release, group)] if settings["healthCheck"]["enabled"] else []
    for item in (machine_deployment(release, group), *checks):
        labels = {key: value for key, value in labels_of(item).items() if key != RELEASE_LABEL}
        yield {**item, "metadata": {**item["metadata"], "labels": labels}}
