"""Every key of the values, from a walk through the schema."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from nodemill.common.trees import Map
from nodemill.values.schema import VALUES_SCHEMA, parts

# Definitions that several keys use, or that hold themselves, get a table of their own.
OWN_TABLE = {"selector": "selector", "subnet selector": "subnetSelector"}
_TYPE_NAMES = {"string": "text", "integer": "count", "boolean": "boolean", "array": "list", "object": "map"}


@dataclass(frozen=True)
class Key:
    path: tuple[str, ...]  # with [] for a list's entries and <name> for a map's
    node: Map
    replaces: bool | None

    @property
    def name(self) -> str:
        return ".".join(self.path).replace(".[]", "[]")

    def said(self, keyword: str) -> Any:
        return next((rule[keyword] for rule in parts(VALUES_SCHEMA, self.node) if keyword in rule), None)

    @property
    def type(self) -> str:
        if options := self.said("enum"):
            return ", ".join(f"`{option}`" for option in options if isinstance(option, str) or type(option) is int)
        if (title := self.said("title")) in OWN_TABLE:
            return f"[{title}](#{title.replace(' ', '-')})"
        types = self.said("type") or []
        names = [_TYPE_NAMES[name] for name in _TYPE_NAMES if name in ([types] if isinstance(types, str) else types)]
        if names == ["list"] and (entry := Key((), self.said("items"), None).type) != "map":
            return f"list of {entry}"
        return title or " or ".join(names) or "any"


def keys_of(node: Map, path: tuple[str, ...] = (), replaces: bool | None = None) -> Iterator[Key]:
    for rule in parts(VALUES_SCHEMA, node):
        if path and (rule.get("title") in (*OWN_TABLE, "any") or rule is VALUES_SCHEMA["definitions"]["group"]):
            continue
        for name, child in rule.get("properties", {}).items():
            if "not" not in child or "description" in child:  # or else it only forbids something
                key = Key((*path, name), child, child.get("x-replaces", replaces))
                yield key
                yield from keys_of(child, key.path, key.replaces)
        for keyword, step in (("items", "[]"), ("additionalProperties", "<name>")):
            if isinstance(rule.get(keyword), dict):
                yield from keys_of(rule[keyword], (*path, step), replaces)
