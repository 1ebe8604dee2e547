"""The conditions of a health check, which MachineHealthChecks and VNodeGroups spell alike."""

from nodemill.common.durations import seconds
from nodemill.common.trees import Map


def conditions_in_seconds(given: list[Map]) -> list[Map]:
    return [{**_condition(item), "timeoutSeconds": seconds(item["timeout"])} for item in given]


def _condition(given: Map) -> Map:
    # YAML reads an unquoted False as a boolean, which Python happens to spell as Kubernetes does.
    return {"type": given["type"], "status": str(given["status"])}
