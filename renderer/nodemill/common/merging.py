"""Merging values over defaults, and giving free-form values one spelling."""

from typing import Any

from nodemill.common.assets import KEYS
from nodemill.common.text import as_text
from nodemill.common.trees import Map

_NULL_REMOVES_INSIDE = frozenset(KEYS["nullRemovesInside"])
_IMPLIED = KEYS["impliedFields"]


def merge(base: Map, override: Map, null_removes: bool | None = None) -> Map:
    """Maps merge, and all else replaces. A null inherits, or removes inside the keys of `nullRemovesInside`."""
    merged = dict(base)
    for key, value in override.items():
        if isinstance(value, dict):
            inherited = base[key] if isinstance(base.get(key), dict) else {}
            merged[key] = merge(inherited, value, key in _NULL_REMOVES_INSIDE if null_removes is None else null_removes)
        elif value is not None:
            merged[key] = value
        elif null_removes:
            merged.pop(key, None)
    return merged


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
