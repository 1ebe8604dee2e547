"""The conditions of a health check, which MachineHealthChecks and VNodeGroups spell alike."""

from nodemill.common.durations import seconds, spelled
from nodemill.common.trees import Map
from nodemill.objects.vnodes import Condition


def conditions_in_seconds(given: list[Map]) -> list[Condition]:
    return [
        {"type": item["type"], "status": _status(item), "timeoutSeconds": seconds(item["timeout"])} for item in given
    ]


def conditions_as_durations(given: list[Map]) -> list[Map]:
    return [{"type": item["type"], "status": _status(item), "timeout": spelled(item["timeout"])} for item in given]


def _status(condition: Map) -> str:
    # YAML reads an unquoted False as a boolean, which Python happens to spell as Kubernetes does.
    return str(condition["status"])
