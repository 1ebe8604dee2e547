"""A group's effective settings: its own keys, merged over the defaults that its driver uses."""

from functools import cache, reduce
from typing import Any

from nodemill.common.assets import DEFAULTS, KEYS
from nodemill.common.merging import merge
from nodemill.common.trees import KeyPath, Map, lookup, without
from nodemill.groups.findings import Draft

_SUPERSEDES = [(key.split("."), others) for key, others in KEYS["supersedes"].items()]


class Layering:
    def __init__(self, data: Map) -> None:
        self._inherited = {key: data[key] for key in KEYS["inheritedKeys"] if key in data}
        self._given_defaults = data.get("nodeGroupDefaults") or {}
        self._defaults_by_driver: dict[str, Map] = {}

    def settings(self, overrides: Map) -> tuple[Map, list[KeyPath]]:
        """The group's settings, and the keys that it sets although its driver does not use them."""
        driver = (
            overrides.get("driver") or self._given_defaults.get("driver") or DEFAULTS["nodeGroupDefaults"]["driver"]
        )
        if driver not in self._defaults_by_driver:
            self._defaults_by_driver[driver] = self._defaults(driver)
        usable, unusable = _usable(overrides, driver)
        return merge_group(self._defaults_by_driver[driver], usable), unusable

    def control_plane_settings(self, defaults: Map, overrides: Map) -> tuple[Map, list[KeyPath]]:
        """As `settings`, but nodeGroupDefaults have no part in it."""
        usable, unusable = _usable(overrides, "clusterapi")
        return reduce(merge_group, (defaults, self._inherited, usable, {"driver": "clusterapi"})), unusable

    def _defaults(self, driver: str) -> Map:
        levels = (built_in_defaults(driver), self._inherited, self._given_defaults)
        return reduce(merge_group, (_usable(level, driver)[0] for level in levels))


def built_in_defaults(driver: str) -> Map:
    ours: Map = DEFAULTS["nodeGroupDefaults"]
    if driver == "clusterapi":
        return ours
    # A VNodeGroup without maxUnhealthy has a limit that no number spells: 40 %, and at least one machine.
    return {**without(ours, ("healthCheck", "spec", "maxUnhealthy")), "kubeadmConfigSpec": {}}


def mentioned(data: Map) -> set[str]:
    """Every driver that the values name. One with no group may still run the machines of a removed group."""
    groups, default = data.get("nodeGroups", {}), lookup(data, ("nodeGroupDefaults", "driver"))
    of_groups = {
        group.get("driver") or default or DEFAULTS["nodeGroupDefaults"]["driver"]
        for group in (groups.values() if isinstance(groups, dict) else groups)
    }
    configured = (name for name, given in (data.get("drivers") or {}).items() if given is not None)
    of_cluster = ["clusterapi"] if lookup(data, ("cluster", "enabled")) else []
    return {
        *of_groups,
        *of_cluster,
        *configured,
        *filter(None, [default, lookup(data, ("controller", "defaultDriver"))]),
    }


def refuse_unusable(draft: Draft, keys: list[KeyPath]) -> None:
    for key in keys:
        if key == ("autoscale",):
            draft.refuse("autoscaledVNodes", key)
        else:
            draft.refuse("notForDriver", key, ".".join(map(str, key)), draft.settings["driver"])


@cache
def _unusable_paths(driver: str) -> list[list[str]]:
    return [key.split(".") for key, drivers in sorted(KEYS["usedBy"].items()) if driver not in drivers]


def _usable(keys: Map, driver: str) -> tuple[Map, list[KeyPath]]:
    found: list[KeyPath] = []
    for path in _unusable_paths(driver):
        if path[0] in keys:
            keys = _strip(keys, path, (), found)
    return keys, found


def _strip(tree: Any, path: list[str], trail: KeyPath, found: list[KeyPath]) -> Any:
    """`tree` without `path`. The path is added to `found` if it held a value that is not empty."""
    if not isinstance(tree, dict):
        return tree
    step, *rest = path
    stripped = dict(tree)
    for key in sorted(tree) if step == "*" else tree.keys() & {step}:
        if rest:
            stripped[key] = _strip(tree[key], rest, (*trail, key), found)
        elif stripped.pop(key):
            found.append((*trail, key))
    return stripped


def merge_group(base: Map, override: Map) -> Map:
    """As `merge`, but a key also drops the inherited keys that it supersedes: machineImage drops machineImageId."""
    for key, others in _SUPERSEDES:
        if lookup(override, key):
            for other in others:
                base = without(base, other)
    return merge(base, override)
