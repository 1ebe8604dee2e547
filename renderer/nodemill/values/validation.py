"""Checking values against a schema, and saying each fault with its line and its fix."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import jsonschema_rs

from nodemill.common.codes import Finding, finding
from nodemill.common.errors import Problem
from nodemill.common.trees import KeyPath, Map, format_key, holds, lookup
from nodemill.values.files import FileLayer
from nodemill.values.layers import Values
from nodemill.values.schema import inherited, known_keys, rules_at

_TYPE_NAMES = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "a map",
}
_LIMITS = {
    "minimum": "must be at least {limit}",
    "maximum": "must be at most {limit}",
    "minLength": "must not be empty",
    "maxLength": "must have at most {limit} characters",
    "minItems": "must not be empty",
    "maxItems": "must have at most {limit} entries",
    "maxProperties": "must have at most {limit} entries",
    "uniqueItems": "holds an entry twice",
}
_LONGEST_QUOTE = 60


class Fault(NamedTuple):
    problem: Problem
    path: KeyPath
    meant: str | None = None  # the key that a typo stands for


class Validator:
    def __init__(self, schema: Map) -> None:
        self._schema = schema
        self._compiled = jsonschema_rs.Draft7Validator(schema)

    def faults(self, values: Values) -> list[Fault]:
        if self._compiled.is_valid(values.data):
            return []
        by_path: dict[KeyPath, Fault] = {}
        for error in self._compiled.iter_errors(values.data):
            for fault in self._explain(error, values):
                by_path.setdefault(fault.path, fault)
        return list(by_path.values())

    def respellings(self, values: Values) -> Iterator[Finding]:
        """Warnings for unquoted text that YAML turns into other text, such as `1.10` into `1.1`."""
        for layer in values.layers:
            if not isinstance(layer, FileLayer) or layer.mount:
                continue
            for full_path, typed, read, is_key in layer.document.respellings:
                path = full_path[len(layer.root) :]
                if full_path[: len(layer.root)] != layer.root or not self._is_text(path, read, is_key):
                    continue
                change = "this as other text" if self._is_secret(path) else f"{typed} as {read}"
                source, _ = layer.find(path) or (layer.name, None)
                yield finding("retyped-text", source, format_key(path), change=change)

    def _is_text(self, path: KeyPath, read: str, is_key: bool) -> bool:
        if path[:1] == ("clouds",):  # free-form, so any number there may be a password
            return not is_key and read not in ("true", "false")
        rules = rules_at(self._schema, path)
        return bool(rules) if is_key else any(rule.get("title") == "text" for rule in rules)

    def _is_secret(self, path: KeyPath) -> bool:
        return bool(inherited(self._schema, path, "x-secret"))

    def _explain(self, error: jsonschema_rs.ValidationError, values: Values) -> Iterator[Fault]:
        path = next(_real_paths(values.data, error.instance_path, error.instance), tuple(error.instance_path))
        keyword, details = error.kind.name, error.kind.as_dict()
        rule = lookup(self._schema, error.schema_path[:-1], {})
        if keyword == "additionalProperties":
            for key in details["unexpected"]:
                yield self._unknown_key(values, path, key)
        elif keyword == "required":
            key = details["property"]
            yield Fault(values.problem((*path, key), "this key is required; add it"), (*path, key))
        elif keyword == "propertyNames":
            path = (*path, details["error"].instance)
            problem = values.problem(path, f"this key is not allowed; {rule['errorMessage']}")
            has_login = "@" in str(path[-1])
            yield Fault(problem._replace(key=format_key(path[:-1])) if has_login else problem, path)
        else:
            value = lookup(values.data, path)
            cause, fix = self._cause_and_fix(keyword, details, rule, value, self._shown(path, value))
            fix = rule.get("errorMessage", fix)
            yield Fault(values.problem(path, f"{cause}; {fix}" if fix else cause), path)

    def _unknown_key(self, values: Values, parent: KeyPath, key: str) -> Fault:
        from difflib import get_close_matches

        # In `{password:a,b}`, both halves of the password are keys.
        if ":" in key or self._is_secret(parent) or self._follows_a_secret(values, parent, key):
            message = "unknown key; check its spelling, put a space after each colon, and quote text with commas"
            problem = values.problem((*parent, key), message)
            return Fault(problem._replace(key=format_key(parent)), (*parent, key))
        known = {name.lower(): name for name in known_keys(self._schema, parent)}
        close = get_close_matches(key.lower(), known, n=1, cutoff=0.75)
        meant = known[close[0]] if close else None
        if not parent and key in known_keys(self._schema, ("nodeGroupDefaults",)):
            meant, fix = key, "move it under nodeGroupDefaults or a group"
        elif parent[-1:] == ("kubeadmConfigSpec",) and key in ("clusterConfiguration", "initConfiguration"):
            fix = "remove it, as only control planes read it"
        elif key.strip() != key:
            fix = "it starts or ends with a no-break space; type plain spaces"
        elif meant:
            fix = f"did you mean {meant}?"
        elif parent and key in known_keys(self._schema, ()):
            fix = "move it to the top level"
        else:
            fix = f"the keys here are {', '.join(known.values())}" if len(known) <= 12 else "remove it"
        path = (*parent, key)
        return Fault(values.problem(path, f"unknown key; {fix}"), path, meant)

    def _follows_a_secret(self, values: Values, parent: KeyPath, key: str) -> bool:
        """As `cd` does in `{passwd: ab,cd}`: it has no value, or is on the secret's line."""
        siblings = (
            (*parent, name) for name, value in lookup(values.data, parent).items() if not isinstance(value, dict)
        )
        source, is_bare = values.source((*parent, key)), lookup(values.data, (*parent, key)) is None
        return any(self._is_secret(path) and (is_bare or values.source(path) == source) for path in siblings)

    @staticmethod
    def _cause_and_fix(keyword: str, details: Map, rule: Map, value: Any, shown: str) -> tuple[str, str]:
        if keyword == "type":
            types = [name for name in _TYPE_NAMES if name in details["types"]]
            expected = "text" if rule.get("title") == "text" else " or ".join(_TYPE_NAMES[name] for name in types)
            fix = ""
            if "string" in types and isinstance(value, int | float):
                fix = "put it in quotes"
            elif isinstance(value, str) and (value.isdigit() or value in ("true", "false")):
                fix = "write it without quotes"
            elif isinstance(value, str) and "\u00a0" in value:
                fix = "it has a no-break space, which YAML takes for text; type a plain space"
            return f"expected {expected}, not {shown}", fix
        if keyword == "enum":
            options = ", ".join(option for option in details["options"] if isinstance(option, str))
            return f"{shown} is not allowed", f"use one of {options or json.dumps(details['options'])}"
        if keyword in _LIMITS and "errorMessage" not in rule:
            return _LIMITS[keyword].format(**details), ""
        return f"{shown} is not allowed", ""

    def _shown(self, path: KeyPath, value: Any) -> str:
        if isinstance(value, dict | list):
            return "a map" if isinstance(value, dict) else "a list"
        # A whole map or list given as one string, by a slip of indentation, may have secrets inside.
        holds_keys = any(
            rule.keys() & {"items", "properties", "additionalProperties"} for rule in rules_at(self._schema, path)
        )
        quoted = json.dumps(value, ensure_ascii=not str(value).isprintable())
        if value is not None and (holds_keys or self._is_secret(path) or len(quoted) > _LONGEST_QUOTE):
            return "this text" if isinstance(value, str) else "this value"
        return quoted


def _real_paths(data: Any, reported: list[str | int], value: Any) -> Iterator[KeyPath]:
    """The paths to `value` that `reported` may stand for: the validator gives the keys "1" and "01" as the index 1."""
    if not reported:
        yield from [()] if data == value else []
        return
    step, *rest = reported
    steps = [step]
    if isinstance(data, dict) and isinstance(step, int):
        steps = [key for key in data if re.fullmatch(rf"\+?0*{step}", key)]
    for real in steps:
        if holds(data, real):
            yield from ((real, *path) for path in _real_paths(data[real], rest, value))
