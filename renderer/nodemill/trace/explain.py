"""A group's effective values: where each was set, what it overrode, and whether changing it replaces machines."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from nodemill.common.assets import DEFAULTS, KEYS
from nodemill.common.errors import InputError, Problem
from nodemill.common.text import as_text
from nodemill.common.trees import KeyPath, Map, format_key, lookup, parse_key
from nodemill.groups.findings import levels_of
from nodemill.groups.layering import built_in_defaults
from nodemill.groups.model import Fleet, NodeGroup
from nodemill.groups.release import cluster_defaults
from nodemill.objects.redaction import REDACTED
from nodemill.values.schema import VALUES_SCHEMA, inherited, known_keys, rules_at, schema_path

BUILT_IN = "built-in default"

_GROUP = ("nodeGroupDefaults",)
_CLUSTER_KEYS = [key for key in KEYS["clusterLevelKeys"] if key not in ("addons", "controlPlane")]


@dataclass(frozen=True)
class Setting:
    """A value, without its secrets, and where it stands."""

    value: Any
    key: str
    source: str


@dataclass(frozen=True)
class Explanation:
    name: str
    effective: Setting | None
    overrode: tuple[Setting, ...]
    replaces: bool


def explain(fleet: Fleet, group_name: str, key: str = "") -> list[Explanation]:
    group = next((group for group in fleet.groups if group.name == group_name), None)
    if group is None:
        names = ", ".join(group.name for group in fleet.groups) or "none"
        raise InputError(Problem(f"the release has no enabled node group {group_name!r}; it has {names}"))
    top_level = [*_top_level_keys(group.driver), *(_CLUSTER_KEYS if group.is_control_plane else ())]
    effective = {
        name: fleet.release.settings[name] for name in top_level if name in fleet.release.settings
    } | group.settings
    wanted = parse_key(key)
    for level in levels_of(group.path):  # as a plan spells it
        wanted = wanted[len(level) :] if wanted[: len(level)] == level else wanted
    if wanted[:1] in (("nodeGroups",), _GROUP):
        raise InputError(Problem(f"this is no key of the group {group_name}", key=key))
    if wanted and not rules_at(VALUES_SCHEMA, schema_path(wanted, group.is_control_plane)):
        raise InputError(Problem("there is no such key; leave it out to see them all", key=key))
    if wanted and wanted[0] not in (*effective, *known_keys(VALUES_SCHEMA, _GROUP)):
        effective |= {str(wanted[0]): fleet.release.settings.get(str(wanted[0]))}
    unsettable = ("driver",) if group.is_control_plane else ("name",)
    paths = [path for path in _leaves(lookup(effective, wanted), wanted) if path != unsettable]
    return [_explain(fleet, group, path, lookup(effective, path)) for path in paths]


def _top_level_keys(driver: str) -> Iterator[str]:
    """The keys outside a group that shape it: those meant for its driver, and those that replace any machine."""
    for key, rule in VALUES_SCHEMA["properties"].items():
        if (
            driver in rule["x-drivers"]
            if "x-drivers" in rule
            else rule.get("x-replaces") and not rule.get("x-inherited")
        ):
            yield key


def _leaves(value: Any, path: KeyPath) -> Iterator[KeyPath]:
    """A list is set as a whole, so it counts as one value."""
    if isinstance(value, dict) and value:
        for key in sorted(value):
            yield from _leaves(value[key], (*path, key))
    else:
        yield path


def _explain(fleet: Fleet, group: NodeGroup, path: KeyPath, value: Any) -> Explanation:
    in_schema = schema_path(path, group.is_control_plane)
    is_group_key = in_schema != path
    levels = [
        *(levels_of(group.path)[:-1] if is_group_key else []),
        *([()] if not is_group_key or path[0] in KEYS["inheritedKeys"] else []),
    ]
    settings = []
    for level in levels:
        history = fleet.values.history(level + path)
        # A later layer that leaves the key bare, or replaces a list around it, has erased this level's value.
        is_erased = lookup(fleet.values.data, level + path) is None
        settings += [
            (is_erased, Setting(_public(given, in_schema), format_key(level + path), source))
            for source, given in history
            if given is not None
        ]
    if (default := lookup(_defaults(fleet, group), in_schema)) is not None:
        settings.append((False, Setting(default, format_key(in_schema), BUILT_IN)))

    winner = None if value is None else next((setting for is_erased, setting in settings if not is_erased), None)
    place = winner or Setting(None, format_key(in_schema), BUILT_IN)
    effective = None if value is None else replace(place, value=_public(value, in_schema))
    overrode = tuple(setting for _, setting in settings if setting is not winner)
    return Explanation(format_key(path), effective, overrode, _replaces(fleet, group, path))


def _defaults(fleet: Fleet, group: NodeGroup) -> Map:
    of_cluster = cluster_defaults(fleet.values.data) if fleet.release.has_cluster else {}
    return {**DEFAULTS, **of_cluster, _GROUP[0]: built_in_defaults(group.driver)}


def _public(value: Any, in_schema: KeyPath) -> Any:
    if isinstance(value, dict):
        return {key: _public(item, (*in_schema, key)) for key, item in value.items()}
    if isinstance(value, list):
        return [_public(item, (*in_schema, index)) for index, item in enumerate(value)]
    # A mirror's URL is secret only while it is invalid, and so may hold a login.
    is_secret = in_schema[0] != "registryMirrors" and inherited(VALUES_SCHEMA, in_schema, "x-secret")
    return REDACTED if is_secret else value


def _replaces(fleet: Fleet, group: NodeGroup, path: KeyPath) -> bool:
    """Whether changing the key replaces machines: `x-replaces`, except where it depends on the group."""
    settings = group.settings
    is_plain_machine = group.has_vnodes and not fleet.release.settings["join"]["enabled"]
    match path:
        case ("nodeLabels", str(label)) if label in group.labels.synced:
            return False
        case (key, *_) if key in KEYS["clusterLevelKeys"] and not group.is_control_plane:
            return False
        case ("enabled",):
            return True  # it deletes them
        case ("registryAuth", *_):
            return not fleet.release.registry_secret  # the first login does
        case ("capacity", *_):
            return group.driver == "kwok"
        case ("gpus", "resourceName"):
            return group.driver == "kwok" or bool(settings["gpus"].get("taint"))
        case ("gpus", "count" | "pciSelector" | "mediatedType" as key):
            return group.driver == "libvirt" or (group.driver, key) == ("kwok", "count")
        case ("machineImage",) if settings.get("machineImageId"):
            return False
        case ("kubernetesVersion",) if is_plain_machine and group.driver != "kwok":
            is_in_the_name = ".Values.kubernetesVersion" in as_text(settings.get("machineImage"))
            return is_in_the_name and not settings.get("machineImageId")
        case ("kubeadmConfigSpec", "joinConfiguration" | "verbosity", *rest) if is_plain_machine:
            return "taints" in rest
    return bool(inherited(VALUES_SCHEMA, schema_path(path, group.is_control_plane), "x-replaces"))
