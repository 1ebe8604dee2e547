"""Tidy values from the full settings of each group: nothing that is a default, and what groups share said once."""

from collections import Counter
from typing import Any

from nodemill.common.assets import DEFAULTS, KEYS
from nodemill.common.checksums import canonical_json
from nodemill.common.merging import merge, text_map
from nodemill.common.trees import Map, replaced
from nodemill.groups.labels import KUBELET_ARGS, NODE_REGISTRATION
from nodemill.groups.release import cluster_defaults

_ALWAYS_OWN = ("autoscale", "machineCount", "machineCountMax", "machineCountMin", "paused", "pinnedNames")
_AT_THE_TOP = ("kubernetesVersion", "machineImage", "machineImageId", "machineSSHKeyName")
_BUILT_IN = ((*NODE_REGISTRATION, "name"), (*KUBELET_ARGS, "cloud-provider"))


def factored(top_level: Map, groups: dict[str, Map]) -> Map:
    """`top_level` has the keys of the cluster too, if that is adopted."""
    own = {name: _beyond(_without_built_ins(keys), DEFAULTS["nodeGroupDefaults"]) for name, keys in groups.items()}
    shareable = [{key: value for key, value in keys.items() if key not in _ALWAYS_OWN} for keys in own.values()]
    first = shareable[0] if groups else top_level["controlPlane"]
    shared = _shared(shareable) if len(groups) > 1 else {key: first[key] for key in _AT_THE_TOP if key in first}
    inherited = {key: shared[key] for key in _AT_THE_TOP if key in shared}
    defaults = {key: value for key, value in shared.items() if key not in _AT_THE_TOP}
    return {
        **_beyond({key: value for key, value in top_level.items() if key not in KEYS["clusterLevelKeys"]}, DEFAULTS),
        **inherited,
        **(_cluster_keys(top_level, inherited) if "cluster" in top_level else {}),
        **({"nodeGroupDefaults": defaults} if defaults else {}),
        "nodeGroups": {name: _beyond(keys, shared) for name, keys in own.items()},
    }


def _cluster_keys(top_level: Map, inherited: Map) -> Map:
    keys = {key: value for key, value in top_level.items() if key in KEYS["clusterLevelKeys"]}
    defaults = cluster_defaults(keys)
    if "machineSSHKeyName" in inherited:
        keys["controlPlane"] = {"machineSSHKeyName": "", **keys["controlPlane"]}
    if "image" in keys["autoscaler"]:
        usual = text_map(defaults["autoscaler"]["extraArgs"])
        flags = dict.fromkeys(usual) | keys["autoscaler"].get("extraArgs", {})
        keys["autoscaler"] = {**keys["autoscaler"], "extraArgs": flags}
        defaults = replaced(defaults, ("autoscaler", "extraArgs"), usual)
    own = _beyond(keys, merge(defaults, {"controlPlane": inherited}))
    return {key: own[key] for key in sorted(own, key=lambda key: key == "controlPlane")}


def _without_built_ins(keys: Map) -> Map:
    """Sets our kubeadm defaults to "" where the group lacks them. A null would not do: Helm may drop it."""
    for path in _BUILT_IN:
        keys = _with_default(keys, path)
    return keys


def _with_default(tree: Map, path: tuple[str, ...]) -> Map:
    step, *rest = path
    return {**tree, step: _with_default(tree.get(step, {}), tuple(rest)) if rest else tree.get(step, "")}


def _beyond(given: Map, inherited: Map) -> Map:
    """What has to be written over `inherited` to get `given`."""
    remaining = {}
    for key, value in given.items():
        if isinstance(value, dict) and isinstance(inherited.get(key), dict):
            if rest := _beyond(value, inherited[key]):
                remaining[key] = rest
        elif key not in inherited or canonical_json(value) != canonical_json(inherited[key]):
            remaining[key] = value
    return remaining


def _shared(maps: list[Map]) -> Map:
    """For each key that all the maps have, its most common value."""
    shared: Map = {}
    for key in (key for key in maps[0] if all(key in other for other in maps)):
        values: list[Any] = [entries[key] for entries in maps]
        if all(isinstance(value, dict) for value in values):
            if inner := _shared(values):
                shared[key] = inner
            continue
        texts = [canonical_json(value) for value in values]
        ((text, uses),) = Counter(texts).most_common(1)
        if uses > 1:
            shared[key] = values[texts.index(text)]
    return shared
