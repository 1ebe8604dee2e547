"""Merging values over defaults, and giving free-form values one spelling."""

from typing import Any

from deepmerge.merger import Merger

from nodemill.common.assets import KEYS
from nodemill.common.text import as_text
from nodemill.common.trees import Map

_NULL_REMOVES_INSIDE = frozenset(KEYS["nullRemovesInside"])
_IMPLIED = KEYS["impliedFields"]


def _merge_maps(merger: Merger, path: list[str], base: Map, override: Map) -> Map:
    merged = dict(base)
    for key, value in override.items():
        if isinstance(value, dict):
            merged[key] = merger.value_strategy([*path, key], base.get(key, {}), value)
        elif value is not None:
            merged[key] = value
        elif path and path[0] in _NULL_REMOVES_INSIDE:
            merged.pop(key, None)
    return merged


_MERGER = Merger([(dict, _merge_maps)], fallback_strategies=["override"], type_conflict_strategies=["override"])


def merge(base: Map, override: Map) -> Map:
    """Maps merge, and all else replaces. A null inherits, or removes where `nullRemovesInside` says so."""
    return _MERGER.merge(base, override)


def compact(fields: Map) -> Map:
    """Drops the fields that are null or empty. `false` and `0` stay."""
    return {key: value for key, value in fields.items() if value or value == 0}


def prune(value: Any) -> Any:
    """A deep copy without unset and implied fields. Lists keep their entries, since `ports: [{}]` is a port."""
    if isinstance(value, dict):
        return compact({key: prune(item) for key, item in value.items() if item != _IMPLIED.get(key)})
    return [prune(item) for item in value] if isinstance(value, list) else value


def text_map(entries: Map | None) -> dict[str, str]:
    return {key: as_text(entries[key]) for key in sorted(entries)} if entries else {}


def sorted_set(items: list[str] | None) -> list[str]:
    return sorted(set(items or ()))
