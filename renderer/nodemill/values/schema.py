"""Looking keys up in a JSON schema: what is allowed at a path, and what the schema says about it."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from nodemill.common.assets import chart_data
from nodemill.common.trees import KeyPath, Map, lookup, parse_key

VALUES_SCHEMA = chart_data("values.schema.json")

_GROUP_KEYS: Map = VALUES_SCHEMA["definitions"]["group"]["properties"]


def parts(schema: Map, node: Map) -> Iterator[Map]:
    """`node`, and all that it includes through `$ref`, `allOf` and `then`."""
    yield node
    if "$ref" in node:
        yield from parts(schema, lookup(schema, node["$ref"].split("/")[1:]))
    for included in node.get("allOf", ()):
        yield from parts(schema, included)
    if "then" in node:
        yield from parts(schema, node["then"])


def rules_at(schema: Map, path: KeyPath) -> list[Map]:
    """Every part of the schema that applies to the value at `path`."""
    rules = list(parts(schema, schema))
    for step in path:
        children = [_child(rule, step) for rule in rules]
        rules = [part for child in children if isinstance(child, dict) for part in parts(schema, child)]
    return rules


def _child(rule: Map, step: str | int) -> Any:
    if isinstance(step, int):
        return rule.get("items")
    return rule.get("properties", {}).get(step, rule.get("additionalProperties"))


def known_keys(schema: Map, path: KeyPath) -> list[str]:
    return [key for rule in rules_at(schema, path) for key in rule.get("properties", ())]


def schema_path(key: KeyPath, of_control_plane: bool = False) -> KeyPath:
    """Where the schema has a key that applies to a group, whether it is the group's own or a top-level one."""
    if of_control_plane:
        return ("controlPlane", *key) if key[0] in VALUES_SCHEMA["definitions"]["controlPlane"]["properties"] else key
    return ("nodeGroupDefaults", *key) if key[0] in _GROUP_KEYS else key


@cache
def annotation(key: KeyPath, keyword: str, default: Any = None) -> Any:
    """An annotation on that very key."""
    return next((rule[keyword] for rule in rules_at(VALUES_SCHEMA, schema_path(key)) if keyword in rule), default)


@cache
def copied_keys(kind: str) -> dict[str, list[KeyPath]]:
    """The keys of a group that an object of this kind holds unchanged, each with its path in every API version."""
    places = ((key, lookup(rule, ("x-copiedTo", kind))) for key, rule in _GROUP_KEYS.items())
    return {key: list(map(parse_key, paths)) for key, paths in places if paths}


def inherited(schema: Map, path: KeyPath, keyword: str) -> Any:
    """An annotation such as `x-secret` for `path`, from the nearest key at or above it that has one."""
    for length in range(len(path), 0, -1):
        for rule in rules_at(schema, path[:length]):
            if keyword in rule:
                return rule[keyword]
    return None


def may_be_cut_secret(before: KeyPath, after: KeyPath) -> bool:
    """Whether `after`, which follows the value of `before` and a comma, is rather the rest of a secret than a key."""
    is_key = after[0] in VALUES_SCHEMA["properties"] or str(after[0]).startswith("x-")
    return not is_key and bool(inherited(VALUES_SCHEMA, before, "x-secret"))
