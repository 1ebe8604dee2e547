"""The warnings about a plan's values, and which of them the change brings."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from nodemill.common.codes import Finding
from nodemill.groups.model import Fleet
from nodemill.plan.model import Plan, PlannedFinding
from nodemill.rendering.releases import warnings_of


def with_findings(plan: Plan, fleets: Sequence[Fleet], base_fleets: Sequence[Fleet] | None = None) -> Plan:
    """The new ones come first. Without the base's values, nobody can tell which those are."""
    before = Counter(_identity(fleet, found) for fleet in base_fleets or () for found in fleet.warnings)
    planned: dict[Finding, bool | None] = {}
    for fleet in fleets:
        for found in (found for found in warnings_of(fleet) if not found.is_note):
            is_new = None if base_fleets is None else before[_identity(fleet, found)] < 1
            before[_identity(fleet, found)] -= 1
            planned[found] = planned.get(found) or is_new  # releases share files
    ordered = sorted(planned, key=lambda found: not planned[found])
    return replace(plan, findings=tuple(PlannedFinding(found.code, *found, planned[found]) for found in ordered))


def _identity(fleet: Fleet, found: Finding) -> tuple[str, ...]:
    """Without its line and its places in lists, which an edit above it moves."""
    return fleet.release.namespace, fleet.release.name, found.code, re.sub(r"\[\d+]", "", found.key)
