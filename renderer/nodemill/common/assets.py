"""The chart's data files. Every fact that both engines need is stored there, once."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import yaml

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the chart inside the package, and a checkout has it at its root.
CHART = _PACKAGE / "chart" if (_PACKAGE / "chart").is_dir() else _PACKAGE.parents[1] / "chart"


@cache
def chart_data(name: str) -> dict[str, Any]:
    """A JSON or YAML file of the chart. The result is shared, so never change it."""
    content = (CHART / name).read_bytes()
    data: dict[str, Any] = json.loads(content) if name.endswith(".json") else yaml.load(content, yaml.CSafeLoader)
    return data


DEFAULTS = chart_data("defaults.yaml")
FACTS = chart_data("files/facts.json")
KEYS: dict[str, Any] = FACTS["keys"]  # the lists of keys that the schema's annotations give
TABLES: dict[str, Any] = FACTS["tables"]
