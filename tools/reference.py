"""Generates the values reference and chart/values.yaml from the schema and the defaults."""

import json
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

from nodemill.common.assets import DEFAULTS, TABLES
from nodemill.common.trees import Map, lookup
from nodemill.objects.writer import to_yaml
from nodemill.values.schema import VALUES_SCHEMA, parts

ROOT = Path(__file__).resolve().parents[1]

# Definitions that several keys use, or that hold themselves, get a table of their own.
_OWN_TABLE = {"selector": "selector", "subnet selector": "subnetSelector"}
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
        if (title := self.said("title")) in _OWN_TABLE:
            return f"[{title}](#{title.replace(' ', '-')})"
        types = self.said("type") or []
        names = [_TYPE_NAMES[name] for name in _TYPE_NAMES if name in ([types] if isinstance(types, str) else types)]
        if names == ["list"] and (entry := Key((), self.said("items"), None).type) != "map":
            return f"list of {entry}"
        return title or " or ".join(names) or "any"


def drivers_of(key: Key) -> str:
    """The drivers that use a group's key, if not all do."""
    for length in range(len(key.path), 0, -1):
        if drivers := TABLES["usedBy"].get(".".join(key.path[:length]).replace("<name>", "*")):
            return ", ".join(drivers)
    return "all"


def keys_of(node: Map, path: tuple[str, ...] = (), replaces: bool | None = None) -> Iterator[Key]:
    for rule in parts(VALUES_SCHEMA, node):
        if path and (rule.get("title") in _OWN_TABLE or rule is VALUES_SCHEMA["definitions"]["group"]):
            continue
        for name, child in rule.get("properties", {}).items():
            if "not" not in child:
                key = Key((*path, name), child, child.get("x-replaces", replaces))
                yield key
                yield from keys_of(child, key.path, key.replaces)
        for keyword, step in (("items", "[]"), ("additionalProperties", "<name>")):
            if isinstance(rule.get(keyword), dict):
                yield from keys_of(rule[keyword], (*path, step), replaces)


def tables() -> dict[str, tuple[list[Key], Map]]:
    """Every key of the schema, by the title of its table, with that table's defaults."""
    definitions = VALUES_SCHEMA["definitions"]
    top = [key for key in keys_of(VALUES_SCHEMA) if key.path[0] not in TABLES["clusterLevelKeys"]]
    kubevirt = [key for key in top if key.path[:2] == ("virtualization", "spec") and key.path[2:]]
    group = list(keys_of(definitions["group"]))
    nested = ("machineNetworking", "machineSpec", "kubeadmConfigSpec")
    group_defaults = DEFAULTS["nodeGroupDefaults"]
    return {
        "Top level": ([key for key in top if key not in kubevirt], {**DEFAULTS, "nodeGroupDefaults": None}),
        "Group": ([key for key in group if key.path[0] not in nested], group_defaults),
        **{f"Group: {name}": ([key for key in group if key.path[0] == name], group_defaults) for name in nested},
        "Virtualization": (kubevirt, {}),
        **{title.capitalize(): (list(keys_of(definitions[name], (), True)), {}) for title, name in _OWN_TABLE.items()},
    }


def _default(key: Key, defaults: Map) -> str:
    value = lookup(defaults, key.path)
    if value is None or (isinstance(value, dict) and key.said("properties")):
        return ""
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


def _commented(key: Key, defaults: Map) -> str:
    """The key's description, and the key with its default, as lines of a values file."""
    value = defaults.get(key.name)
    entry = f"{key.name}:\n" if value is None else to_yaml({key.name: value})
    return textwrap.indent(textwrap.fill(key.said("description"), 110), "# ") + "\n" + entry


def generated_files() -> dict[Path, str]:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    context = {
        "tables": tables(),
        "group_keys": list(keys_of(VALUES_SCHEMA["definitions"]["group"])),
        "cluster_level_keys": TABLES["clusterLevelKeys"],
        "default": _default,
        "drivers_of": drivers_of,
        "commented": _commented,
    }
    targets = {"values.md.j2": ROOT / "docs/values-reference.md", "values.yaml.j2": ROOT / "chart/values.yaml"}
    return {path: environment.get_template(name).render(context) for name, path in targets.items()}


if __name__ == "__main__":
    for target, text in generated_files().items():
        target.write_text(text)
