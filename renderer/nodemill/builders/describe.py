"""The parts of a description that MachineDeployments and VNodeGroups share."""

from collections.abc import Iterable

from nodemill.common.assets import DEFAULTS
from nodemill.common.durations import spelled
from nodemill.common.merging import compact
from nodemill.common.trees import Map, lookup, matching_paths
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import NODE_GROUP, group_name_of, prefix_of
from nodemill.values.schema import copied_keys


def user_labels(pool: Manifest, labels: dict[str, str]) -> dict[str, str]:
    """A Node's labels without the one that names its group, which no key sets."""
    own = (f"{prefix_of(pool)}{NODE_GROUP}", group_name_of(pool))
    return dict(item for item in labels.items() if item != own)


def copied_values(manifest: Manifest) -> Map:
    """The keys that the schema says this kind of object holds unchanged. A missing field stands for the default."""
    values = {}
    for key, paths in copied_keys(manifest["kind"]).items():
        found = [lookup(manifest, path) for path in matching_paths(manifest, paths)]
        values[key] = found[0] if found else DEFAULTS["nodeGroupDefaults"].get(key)
    return values


def describe_health_check(spec: Map) -> Map:
    checks = spec | spec.get("checks", {})
    trigger = lookup(spec, ("remediation", "triggerIf"), {})
    described = {
        "maxUnhealthy": trigger.get("unhealthyLessThanOrEqualTo", spec.get("maxUnhealthy")),
        "unhealthyRange": trigger.get("unhealthyInRange", spec.get("unhealthyRange")),
        "nodeStartupTimeout": duration_in(checks, "nodeStartupTimeout"),
        "unhealthyConditions": _conditions(
            checks.get("unhealthyNodeConditions", checks.get("unhealthyConditions", ()))
        ),
        "unhealthyMachineConditions": _conditions(checks.get("unhealthyMachineConditions", ())),
        "remediationTemplate": lookup(spec, ("remediation", "templateRef"), spec.get("remediationTemplate")),
    }
    return compact(described)


def duration_in(fields: Map, key: str) -> str | None:
    """A duration that one API version spells out, and another gives in seconds."""
    if f"{key}Seconds" in fields:
        return spelled(f"{fields[f'{key}Seconds']}s")
    return spelled(fields[key]) if key in fields else None


def _conditions(given: Iterable[Map]) -> list[Map]:
    return [{"type": item["type"], "status": item["status"], "timeout": duration_in(item, "timeout")} for item in given]
