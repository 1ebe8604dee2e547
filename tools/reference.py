"""Generates the references of values and warnings, and chart/values.yaml, from the chart's data files."""

import json
import re
import textwrap
from pathlib import Path

import jinja2

from nodemill.common.assets import DEFAULTS, KEYS, chart_data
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


def _cluster_keys() -> list[Key]:
    """Without the inner keys that are those of a group."""
    of_groups = {id(key.node) for key in keys_of(VALUES_SCHEMA["definitions"]["group"])}
    return [key for key in keys_of(VALUES_SCHEMA["then"]) if id(key.node) not in of_groups]


def tables() -> dict[str, tuple[list[Key], Map]]:
    """Every key of the schema, by the title of its table, with that table's defaults."""
    definitions = VALUES_SCHEMA["definitions"]
    top = [key for key in keys_of(VALUES_SCHEMA) if key.path[0] not in KEYS["clusterLevelKeys"]]
    whole = _cluster_keys()
    kubevirt = [key for key in top if key.path[:2] == ("virtualization", "spec") and key.path[2:]]
    group = list(keys_of(definitions["group"]))
    nested = ("machineNetworking", "machineSpec", "kubeadmConfigSpec")
    group_defaults = DEFAULTS["nodeGroupDefaults"]
    return {
        "Top level": ([key for key in top if key not in kubevirt], {**DEFAULTS, "nodeGroupDefaults": None}),
        "Group": ([key for key in group if key.path[0] not in nested], group_defaults),
        **{f"Group: {name}": ([key for key in group if key.path[0] == name], group_defaults) for name in nested},
        "Cluster": ([key for key in whole if key.path[0] != "controlPlane"], {}),
        "Control plane": ([key for key in whole if key.path[0] == "controlPlane"], {}),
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


def _sentence(text: str) -> str:
    """Part of a warning as Markdown, with its blanks in italics."""
    text = re.sub(r"<([a-z]+)>", r"*\1*", text).replace("<", "&lt;")
    is_name = re.match("cloud-init|containerd|systemd", text)
    return f"{text if is_name else text[0].upper() + text[1:]}."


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
        "default": _default,
        "drivers_of": drivers_of,
        "commented": _commented,
        "findings": chart_data("files/findings.yaml"),
        "sentence": _sentence,
        **chart_data("files/kubelet-flags.yaml"),
    }
    targets = {
        "findings.md.j2": ROOT / "docs/reference/warnings.md",
        "values.md.j2": ROOT / "docs/reference/keys.md",
        "values.yaml.j2": ROOT / "chart/values.yaml",
    }
    return {path: environment.get_template(name).render(context) for name, path in targets.items()}


if __name__ == "__main__":
    for target, text in generated_files().items():
        target.write_text(text)
