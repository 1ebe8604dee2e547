"""Generates the values reference and chart/values.yaml from the schema and the defaults."""

import json
import textwrap
from pathlib import Path

import jinja2

from nodemill.common.assets import DEFAULTS, KEYS
from nodemill.common.trees import Map
from nodemill.objects.writer import to_yaml
from nodemill.values.schema import VALUES_SCHEMA
from tools.schema_keys import OWN_TABLE, Key, keys_of

ROOT = Path(__file__).resolve().parents[1]


def drivers_of(key: Key) -> str:
    """The drivers that use a group's key, if not all do."""
    for length in range(len(key.path), 0, -1):
        if drivers := KEYS["usedBy"].get(".".join(key.path[:length]).replace("<name>", "*")):
            return ", ".join(drivers)
    return "all"


def tables() -> dict[str, tuple[list[Key], Map]]:
    """Every key of the schema, by the title of its table, with that table's defaults."""
    definitions = VALUES_SCHEMA["definitions"]
    top = [key for key in keys_of(VALUES_SCHEMA) if key.path[0] not in KEYS["clusterLevelKeys"]]
    kubevirt = [key for key in top if key.path[:2] == ("virtualization", "spec") and key.path[2:]]
    group = list(keys_of(definitions["group"]))
    nested = ("machineNetworking", "machineSpec", "kubeadmConfigSpec")
    group_defaults = DEFAULTS["nodeGroupDefaults"]
    return {
        "Top level": ([key for key in top if key not in kubevirt], {**DEFAULTS, "nodeGroupDefaults": None}),
        "Group": ([key for key in group if key.path[0] not in nested], group_defaults),
        **{f"Group: {name}": ([key for key in group if key.path[0] == name], group_defaults) for name in nested},
        "Virtualization": (kubevirt, {}),
        **{title.capitalize(): (list(keys_of(definitions[name], (), True)), {}) for title, name in OWN_TABLE.items()},
    }


def _default(key: Key) -> str:
    if (value := key.node.get("default")) is None:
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
        "cluster_level_keys": KEYS["clusterLevelKeys"],
        "default": _default,
        "drivers_of": drivers_of,
        "commented": _commented,
    }
    targets = {"values.md.j2": ROOT / "docs/values-reference.md", "values.yaml.j2": ROOT / "chart/values.yaml"}
    return {path: environment.get_template(name).render(context) for name, path in targets.items()}


if __name__ == "__main__":
    for target, text in generated_files().items():
        target.write_text(text)
