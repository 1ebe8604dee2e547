"""Health checks that repair nothing, or replace machines that are well."""

import re

from nodemill.checks.machines import zone_sizes
from nodemill.common.durations import seconds
from nodemill.common.memo import shared
from nodemill.common.text import as_text
from nodemill.common.trees import Map
from nodemill.common.wording import counted
from nodemill.groups.findings import Draft
from nodemill.groups.model import NodeGroup

_SPEC = ("healthCheck", "spec")
_OF_A_HEALTHY_NODE = {
    "Ready": "True",
    **dict.fromkeys(("DiskPressure", "MemoryPressure", "NetworkUnavailable", "PIDPressure"), "False"),
}
_SHORTEST_START_SECONDS = 30


def check(draft: Draft, group: NodeGroup) -> None:
    key = ("nodeDrainTimeout",)
    if "workloads" in draft.settings.get("virtualizationRoles", ()) and not draft.is_given(key):
        draft.warn("short-drain", ("virtualizationRoles",), timeout=draft.settings[key[0]])
    health = draft.settings["healthCheck"]
    if health["enabled"]:
        _check_limit(draft, group, health["spec"])
        for code, index, words in _faulty_conditions(health["spec"]["unhealthyConditions"], group.has_vnodes):
            draft.warn(code, (*_SPEC, "unhealthyConditions", index), **words)


def _check_limit(draft: Draft, group: NodeGroup, spec: Map) -> None:
    """A range comes before maxUnhealthy. A limit of 0 is left alone, as it is how people pause repairs."""
    limit = spec.get("maxUnhealthy")
    if bounds := spec.get("unhealthyRange"):
        least, most = map(int, re.findall("[0-9]+", bounds))
        if least > min(most, 1):
            draft.warn("range-above-one", (*_SPEC, "unhealthyRange"))
    elif isinstance(limit, str) and 0 < (percent := int(limit.removesuffix("%"))) < 100 and group.size.maximum:
        fewest = min(filter(None, zone_sizes(group, group.size.minimum)), default=1)
        if percent * fewest < 100:
            draft.warn("never-repaired", (*_SPEC, "maxUnhealthy"), machines=counted(fewest, "machine"))


@shared
def _faulty_conditions(conditions: list[Map], waits_for_boot: bool) -> list[tuple[str, int, Map]]:
    found: list[tuple[str, int, Map]] = []
    for index, condition in enumerate(conditions):
        name, status = condition["type"], as_text(condition["status"]).capitalize()
        if _OF_A_HEALTHY_NODE.get(name) == status:
            found.append(("healthy-condition", index, {"condition": f"{name}={status}"}))
        elif name != "Ready" and name.lower() in ("ready", "notready", "nodeready"):
            found.append(("unknown-condition", index, {"name": name}))
        elif (name, status) == ("Ready", "False") and seconds(condition["timeout"]) < _SHORTEST_START_SECONDS:
            found += [] if waits_for_boot else [("hasty-condition", index, {})]
    return found
