"""Derives the defaults and the lists of keys from the schema, which Helm does not let a template read."""

import json
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml

from nodemill.common.assets import CHART
from nodemill.common.trees import Map
from nodemill.values.schema import VALUES_SCHEMA
from tools.schema_keys import Key, keys_of

_ORIGIN = "Generated from values.schema.json by `make generate`."
_TOP_LEVEL = list(keys_of({"properties": VALUES_SCHEMA["properties"]}))
_CLUSTER = list(keys_of(VALUES_SCHEMA["then"]))
_GROUP = list(keys_of(VALUES_SCHEMA["definitions"]["group"]))


def _annotated(keys: list[Key], keyword: str) -> dict[str, Any]:
    """The annotation's value for each key that has it. In a key, * stands for any entry of a map."""
    found = {key.name.replace("<name>", "*"): key.node[keyword] for key in keys if keyword in key.node}
    return dict(sorted(found.items()))


def _defaults(keys: list[Key]) -> Map:
    defaults: Map = {}
    for key in (key for key in keys if "default" in key.node):
        parent = defaults
        for step in key.path[:-1]:
            parent = parent.setdefault(step, {})
        parent.setdefault(key.path[-1], key.node["default"])  # a key's own default comes before one that it includes
    return defaults


def _lists_of_keys() -> Map:
    top_level = VALUES_SCHEMA["properties"]
    secrets = [name for name, rule in top_level.items() if rule.get("x-secret")]
    return {
        "clusterLevelKeys": [
            name for name, rule in top_level.items() if rule.get("$ref") == "#/definitions/clusterLevel"
        ],
        "inheritedKeys": list(_annotated(_TOP_LEVEL, "x-inherited")),
        "notInImageNames": [*secrets, "nodeGroupDefaults", "nodeGroups"],  # a group may hold secrets too
        "nullRemovesInside": sorted(
            {name.rpartition(".")[2] for name in _annotated(_TOP_LEVEL + _CLUSTER + _GROUP, "x-nullRemoves")}
        ),
        "supersedes": {
            name: [other.split(".") for other in others] for name, others in _annotated(_GROUP, "x-supersedes").items()
        },
        "usedBy": _annotated(_GROUP, "x-drivers"),
        "impliedFields": {name.rpartition(".")[2]: value for name, value in _annotated(_GROUP, "x-implied").items()},
        "missingInV1alpha6": {name: field.split(".") for name, field in _annotated(_GROUP, "x-notInV1alpha6").items()},
    }


def _to_yaml(defaults: Map) -> str:
    unshared = json.loads(json.dumps(defaults))  # or it would be written with anchors
    return yaml.safe_dump(unshared, sort_keys=False, default_flow_style=None, width=120)


def derived_files() -> dict[Path, str]:
    defaults = {**_defaults(_TOP_LEVEL), "nodeGroupDefaults": _defaults(_GROUP)}
    comments = f"# {_ORIGIN}\n# The defaults are not in values.yaml, where a user's bare key would delete them.\n"
    return {
        CHART / "defaults.yaml": comments + _to_yaml(defaults),
        CHART / "files/cluster-defaults.yaml": f"# {_ORIGIN}\n# They apply with cluster.enabled.\n"
        + _to_yaml(_defaults(_CLUSTER)),
        # Helm cannot tell a time zone from a typo.
        CHART / "files/time-zones.txt": "".join(sorted(files("tzdata").joinpath("zones").read_text().splitlines(True))),
        # As JSON, because every command reads it when it starts.
        CHART / "files/keys.json": json.dumps({"$comment": _ORIGIN, **_lists_of_keys()}, indent=1) + "\n",
    }


if __name__ == "__main__":
    for target, text in derived_files().items():
        target.write_text(text)
