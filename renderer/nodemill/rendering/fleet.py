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
from nodemill.groups.model import Fleet, NodeGroup, Site
from nodemill.groups.screening import screen
from nodemill.groups.site import resolve_site
from nodemill.objects.vnodes import device_kind
from nodemill.values.layers import Values, as_if_loaded
from nodemill.values.releases import name_problems

_GROUP_NAME = re.compile(TABLES["patterns"]["groupName"])


def resolve(values: Values, release: str, namespace: str) -> Fleet:
    values = as_if_loaded(values)
    screened = screen(values)
    findings = Findings(values, screened.rejected)
    site = resolve_site(screened.data, release, namespace, findings)
    groups = _resolve_groups(list(_drafts(screened.data, site, findings)), site, findings)
    is_whole = site.settings["enabled"] and not screened.problems  # or a group may only seem to be missing
    hyperconverged = hyperconverged_spec(site, groups, findings) if site.settings["enabled"] else None
    types = job_types(site, groups, findings) if is_whole else {}
    problems = [*name_problems(release, namespace), *screened.problems, *findings.problems.values()]
    if problems:
        raise InputError(sorted(problems, key=_reading_order))
    _advise(site, groups, findings)
    warnings = (*values.warnings, *screened.warnings, *findings.warnings.values())
    if site.settings["side"] == "management":
        hyperconverged, types = None, {}
    groups = groups if site.manages_machines else ()
    return Fleet(site, groups, values, warnings, hyperconverged, types, _host_devices(groups))


def _host_devices(groups: tuple[NodeGroup, ...]) -> list[str]:
    devices = (item for group in groups for item in lookup(group.machine.content, ("devices", "hostDevices"), ()))
    return sorted(set(map(device_kind, devices)))


def _drafts(data: Map, site: Site, findings: Findings) -> Iterator[Draft]:
    if not site.settings["enabled"]:
        return
    layering = Layering(data)
    for name, path, overrides in sorted(_named_groups(data.get("nodeGroups", {}), findings), key=lambda item: item[0]):
        settings, unusable = layering.settings(overrides)
        # With another driver than was meant, all else about the group would seem wrong.
        levels = [path] if overrides.get("driver") else [path, ("nodeGroupDefaults",)]
        if settings["enabled"] and findings.rejected.isdisjoint((*level, "driver") for level in levels):
            draft = Draft(name, path, settings, site, findings)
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


def _resolve_groups(drafts: list[Draft], site: Site, findings: Findings) -> tuple[NodeGroup, ...]:
    with_vnodes = [draft for draft in drafts if draft.settings["driver"] != "clusterapi"]
    if not vnodes.are_within_limits(with_vnodes, findings):
        return ()
    groups = tuple(
        (clusterapi if draft.settings["driver"] == "clusterapi" else vnodes).resolve(draft) for draft in drafts
    )
    _check_object_names(groups, findings)
    check_addresses(site, groups, findings)
    return groups


def _check_object_names(groups: tuple[NodeGroup, ...], findings: Findings) -> None:
    holders: dict[str, str] = {}
    for group in groups:
        for name in filter(None, (group.object_name, group.pins.get("machineHealthCheck"))):
            if (holder := holders.setdefault(name, group.name)) != group.name:
                findings.refuse("sharedObjectName", group.path, holder, group.name, name)


def _advise(site: Site, groups: tuple[NodeGroup, ...], findings: Findings) -> None:
    if not site.settings["enabled"]:
        findings.warn(("enabled",), "nothing is rendered")
    elif not findings.values.data.get("nodeGroups") and not (
        site.reserved or any(site.settings[key]["enabled"] for key in ("controller", "virtualization"))
    ):
        findings.warn(("nodeGroups",), "there are no node groups")
    secrets = {group.machine.content["identityRef"]["name"] for group in groups if not group.has_vnodes}
    if site.credentials_secret in secrets and not site.cloud and not site.settings.get("cloudCredentialsSecretName"):
        fix = "create it, or set clouds or cloudCredentialsSecretName"
        findings.warn((), f"no credentials are given, so machines need the Secret {site.credentials_secret}; {fix}")


def _reading_order(problem: Problem) -> tuple[str, int]:
    file, _, line = problem.source.rpartition(":")
    return (file, int(line)) if line.isdigit() else (problem.source, 0)
