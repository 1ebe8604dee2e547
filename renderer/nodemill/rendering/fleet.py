"""A release's values to its Fleet, or to all of their problems at once."""

import re
from collections.abc import Iterator

from nodemill.builders.clusterapi import resolve as clusterapi
from nodemill.builders.virtualization.gpu_jobs import job_types
from nodemill.builders.virtualization.resolve import hyperconverged_spec
from nodemill.builders.vnodes import resolve as vnodes
from nodemill.common.assets import TABLES
from nodemill.common.errors import InputError, Problem
from nodemill.common.names import MAX_NAME
from nodemill.common.trees import KeyPath, Map, lookup
from nodemill.groups.addresses import check_addresses
from nodemill.groups.findings import Draft, Findings
from nodemill.groups.layering import Layering, refuse_unusable
from nodemill.groups.model import Fleet, NodeGroup, ReleaseSettings
from nodemill.groups.release import resolve_release
from nodemill.groups.schema_check import check_schema
from nodemill.objects.vnodes import device_kind
from nodemill.values.layers import Values, as_if_loaded
from nodemill.values.releases import name_problems

_GROUP_NAME = re.compile(TABLES["patterns"]["groupName"])


def resolve(values: Values, release_name: str, namespace: str) -> Fleet:
    values = as_if_loaded(values)
    checked = check_schema(values)
    findings = Findings(values, checked.rejected)
    release = resolve_release(checked.data, release_name, namespace, findings)
    groups = _resolve_groups(list(_drafts(checked.data, release, findings)), release, findings)
    is_whole = release.settings["enabled"] and not checked.problems  # or a rejected group would look missing
    hyperconverged = hyperconverged_spec(release, groups, findings) if release.settings["enabled"] else None
    types = job_types(release, groups, findings) if is_whole else {}
    problems = [*name_problems(release_name, namespace), *checked.problems, *findings.problems.values()]
    if problems:
        raise InputError(sorted(problems, key=_reading_order))
    _advise(release, groups, findings)
    warnings = (*values.warnings, *checked.warnings, *findings.warnings.values())
    if release.settings["side"] == "management":
        hyperconverged, types = None, {}
    groups = groups if release.manages_machines else ()
    return Fleet(release, groups, values, warnings, hyperconverged, types, _host_devices(groups))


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
        elif name == "control-plane":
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
    _check_object_names(groups, findings)
    check_addresses(release, groups, findings)
    return groups


def _check_object_names(groups: tuple[NodeGroup, ...], findings: Findings) -> None:
    holders: dict[str, str] = {}
    for group in groups:
        for name in filter(None, (group.object_name, group.pins.get("machineHealthCheck"))):
            if (holder := holders.setdefault(name, group.name)) != group.name:
                findings.refuse("sharedObjectName", group.path, holder, group.name, name)


def _advise(release: ReleaseSettings, groups: tuple[NodeGroup, ...], findings: Findings) -> None:
    if not release.settings["enabled"]:
        findings.warn(("enabled",), "nothing is rendered")
    elif not findings.values.data.get("nodeGroups") and not (
        release.reserved or any(release.settings[key]["enabled"] for key in ("controller", "virtualization"))
    ):
        findings.warn(("nodeGroups",), "there are no node groups")
    secrets = {group.machine.content["identityRef"]["name"] for group in groups if not group.has_vnodes}
    if (
        release.credentials_secret in secrets
        and not release.cloud
        and not release.settings.get("cloudCredentialsSecretName")
    ):
        fix = "create it, or set clouds or cloudCredentialsSecretName"
        findings.warn((), f"no credentials are given, so machines need the Secret {release.credentials_secret}; {fix}")


def _reading_order(problem: Problem) -> tuple[str, int]:
    file, _, line = problem.source.rpartition(":")
    return (file, int(line)) if line.isdigit() else (problem.source, 0)
