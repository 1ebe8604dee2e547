"""Health checks and durations as values, which Cluster API's objects and VNodeGroups spell alike."""

from typing import Any

from nodemill.common.durations import spelled
from nodemill.common.merging import compact
from nodemill.common.trees import Map, lookup


def _health_check(spec: Map) -> Map:
    checks = spec | spec.get("checks", {})
    trigger = lookup(spec, ("remediation", "triggerIf"), {})
    described = {
        "maxUnhealthy": trigger.get("unhealthyLessThanOrEqualTo", spec.get("maxUnhealthy")),
        "unhealthyRange": trigger.get("unhealthyInRange", spec.get("unhealthyRange")),
        "nodeStartupTimeout": _duration(checks, "nodeStartupTimeout"),
        "unhealthyConditions": _conditions(
            checks.get("unhealthyNodeConditions", checks.get("unhealthyConditions", ()))
        ),
        "unhealthyMachineConditions": _conditions(checks.get("unhealthyMachineConditions", ())),
        "remediationTemplate": lookup(spec, ("remediation", "templateRef"), spec.get("remediationTemplate")),
    }
    return compact(described)


def _conditions(given: Any) -> list[Map]:
    return [{"type": item["type"], "status": item["status"], "timeout": _duration(item, "timeout")} for item in given]


def _duration(fields: Map, key: str) -> str | None:
    """A duration that one API version spells out, and another gives in seconds."""
    if f"{key}Seconds" in fields:
        return spelled(f"{fields[f'{key}Seconds']}s")
    return spelled(fields[key]) if key in fields else None
