"""A release's values to its Fleet, or to all of their problems at once."""

import re
from collections.abc import Iterator

from nodemill.builders.clusterapi import resolve as clusterapi
from nodemill.builders.clusterapi.deployment import machine_labels
from nodemill.builders.metadata import machine_selector
from nodemill.builders.virtualization.gpu_jobs import job_types
from nodemill.builders.virtualization.resolve import hyperconverged_spec
from nodemill.builders.vnodes import resolve as vnodes
from nodemill.checks import check
from nodemill.common.assets import TABLES
from nodemill.common.errors import InputError, Problem
from nodemill.common.names import MAX_NAME
from nodemill.common.trees import KeyPath, Map, lookup
from nodemill.groups.addresses import check_addresses
from nodemill.groups.findings import Draft, Findings
from nodemill.groups.layering import Layering, refuse_unusable
from nodemill.groups.model import CONTROL_PLANE, CONTROL_PLANE_PATH, Fleet, NodeGroup, ReleaseSettings
from nodemill.groups.policy import may_detach, resolve_policy
from nodemill.groups.release import cluster_defaults, resolve_release
from nodemill.groups.schema_check import check_schema
from nodemill.groups.zones import by_zone
from nodemill.objects.vnodes import device_kind
from nodemill.values.layers import Values, as_if_loaded
from nodemill.values.releases import name_problems

_GROUP_NAME = re.compile(TABLES["patterns"]["groupName"])


def resolve(values: Values, release_name: str, namespace: str) -> Fleet:
    values = as_if_loaded(values)
    checked = check_schema(values)
    findings = Findings(values, checked.rejected)
    release = resolve_release(checked.data, release_name, namespace, findings)
    drafts = list(_drafts(checked.data, release, findings))
    groups = _resolve_groups(drafts, release, findings)
    is_whole = release.settings["enabled"] and not checked.problems  # or a rejected group would look missing
    hyperconverged = hyperconverged_spec(release, groups, findings) if release.settings["enabled"] else None
    types = job_types(release, groups, findings) if is_whole else {}
    infrastructure: Map = {}
    if release.has_cluster and release.settings["enabled"]:
        drafts.insert(0, _control_plane_draft(checked.data, release, findings))
        control_plane, infrastructure = _resolve_cluster(drafts[0])
        groups = (control_plane, *groups)
    pools = tuple(pool for group in groups for pool in _zones(release, group, findings))
    _check_object_names(pools, findings)
    known = [name for name, _, _ in _named_groups(checked.data.get("nodeGroups", {}), findings)]
    policy = resolve_policy(release, pools, known, findings) if release.settings["enabled"] else {}
    problems = [*name_problems(release_name, namespace), *checked.problems, *findings.problems.values()]
    if problems:
        # The second use of a key hides the first, which may well be why something is missing.
        problems += (Problem(*found) for found in values.warnings if found.code == "repeated-key")
        raise InputError(sorted(problems, key=_reading_order))
    check(release, list(zip(drafts, groups, strict=True)), findings)
    warnings = (*findings.unacknowledged([*values.warnings, *checked.warnings]), *findings.warnings.values())
    if release.settings["side"] == "management":
        hyperconverged, types = None, {}
    if not release.manages_machines:
        pools, policy = (), {}
    devices, detaches = _host_devices(pools), any(map(may_detach, pools))
    return Fleet(release, pools, values, warnings, hyperconverged, types, devices, infrastructure, policy, detaches)


def _zones(release: ReleaseSettings, group: NodeGroup, findings: Findings) -> list[NodeGroup]:
    first, *others = by_zone(release, group)
    if any(machine_selector(release, first).items() <= machine_labels(release, other).items() for other in others):
        findings.refuse("sharedSelector", (*group.path, "pinnedNames", "selector"), group.name)
    return [first, *others]


def _control_plane_draft(data: Map, release: ReleaseSettings, findings: Findings) -> Draft:
    defaults, overrides = cluster_defaults(data)["controlPlane"], data.get("controlPlane") or {}
    settings, unusable = Layering(data).control_plane_settings(defaults, overrides)
    draft = Draft(CONTROL_PLANE, CONTROL_PLANE_PATH, settings, release, findings)
    refuse_unusable(draft, unusable)
    return draft


def _resolve_cluster(draft: Draft) -> tuple[NodeGroup, Map]:
    """Its control plane, and the spec of its OpenStackCluster."""
    from nodemill.builders.cluster.resolve import infrastructure
    from nodemill.builders.control_plane import resolve as control_plane

    group = control_plane.resolve(draft)
    return group, infrastructure(draft.release, group, draft.findings)


def _host_devices(groups: tuple[NodeGroup, ...]) -> list[str]:
    devices = (item for group in groups for item in lookup(group.machine.content, ("devices", "hostDevices"), ()))
    return sorted(set(map(device_kind, devices)))


def _drafts(data: Map, release: ReleaseSettings, findings: Findings) -> Iterator[Draft]:
    if not release.settings["enabled"]:
        return
    layering = Layering(data)
    for name, path, overrides in sorted(_named_groups(data.get("nodeGroups", {}), findings), key=lambda item: item[0]):
        settings, unusable = layering.settings(overrides)
        # If its driver is rejected, the group is skipped: its other keys would all seem wrong.
        levels = [path] if overrides.get("driver") else [path, ("nodeGroupDefaults",)]
        if settings["enabled"] and findings.rejected.isdisjoint((*level, "driver") for level in levels):
            draft = Draft(name, path, settings, release, findings)
            refuse_unusable(draft, unusable)
            yield draft


def _named_groups(groups: Map | list[Map], findings: Findings) -> Iterator[tuple[str, KeyPath, Map]]:
    seen = set()
    for position, overrides in groups.items() if isinstance(groups, dict) else enumerate(groups):
        path = ("nodeGroups", position)
        name, name_path = (position, path) if isinstance(position, str) else (overrides["name"], (*path, "name"))
        if len(name) > MAX_NAME or not _GROUP_NAME.fullmatch(name):
            findings.refuse("groupName", name_path, name)
        elif name == CONTROL_PLANE:
            findings.refuse("reservedName", name_path)
        elif name in seen:
            findings.refuse("repeatedName", name_path, name)
        seen.add(name)
        yield name, path, overrides


def _resolve_groups(drafts: list[Draft], release: ReleaseSettings, findings: Findings) -> tuple[NodeGroup, ...]:
    with_vnodes = [draft for draft in drafts if draft.settings["driver"] != "clusterapi"]
    if not vnodes.are_within_limits(with_vnodes, findings):
        return ()
    groups = tuple(
        (clusterapi if draft.settings["driver"] == "clusterapi" else vnodes).resolve(draft) for draft in drafts
    )
    check_addresses(release, groups, findings)
    return groups


def _check_object_names(groups: tuple[NodeGroup, ...], findings: Findings) -> None:
    holders: dict[str, str] = {}
    for group in groups:
        for name in filter(None, (group.object_name, group.pins.get("machineHealthCheck"))):
            if (holder := holders.setdefault(name, group.name)) != group.name:
                findings.refuse("sharedObjectName", group.path, holder, group.name, name)


def _reading_order(problem: Problem) -> tuple[str, int]:
    file, _, line = problem.source.rpartition(":")
    return (file, int(line)) if line.isdigit() else (problem.source, 0)
