"""The part of a comment that is never folded. The limits here keep it within 40 lines, for any size of fleet."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from nodemill.common.wording import counted, some
from nodemill.plan.model import Cause, Effect, GroupPlan, Plan, PlannedFinding
from nodemill.reports.markup import code, one_line, prose, table_row
from nodemill.reports.wording import change, origin_of, summary, totals_of

_MOST_CLUSTERS = 8
_MOST_CAUSES = 6
MOST_ALERTS = 3
_LONGEST_ALERT = 600
_TABLE_HEAD = """\
| Cluster | Control plane | Worker groups | Create | Replace | Delete | Extra at peak |
|---|---|---|--:|--:|--:|--:|
"""
_SEVERE = {Effect.REFUSED: "refused", Effect.ROLLOUT: "replaced", Effect.UNKNOWN: "unknown"}

_GroupCause = tuple[GroupPlan, Cause]


def overview(plan: Plan) -> str:
    groups = plan.changed_groups
    blocks = (
        f"### nodemill plan\n\n**{summary(plan)}**\n",
        _clusters(groups),
        _causes(groups),
        _disks(groups),
        _alerts("CAUTION", plan.errors, "error") + _way_to_approve(plan),
        _alerts("WARNING", plan.warnings, "warning"),
        _new_findings([item for item in plan.findings if item.is_new is not False]),
    )
    return "\n".join(filter(None, blocks))


def _clusters(groups: Sequence[GroupPlan]) -> str:
    """`groups` come with the control planes first, and so do their clusters."""
    clusters: dict[tuple[str, str], list[GroupPlan]] = defaultdict(list)
    for group in groups:
        clusters[group.namespace, group.cluster or group.release].append(group)
    uses = Counter(name for _, name in clusters)
    rows = [
        (code(f"{namespace}/{name}" if uses[name] > 1 else name), own) for (namespace, name), own in clusters.items()
    ]
    if rest := rows[_MOST_CLUSTERS:]:
        rows[_MOST_CLUSTERS:] = [(counted(len(rest), "more cluster"), [group for _, own in rest for group in own])]
    return _TABLE_HEAD + "".join(_cluster_row(*row) for row in rows) if rows else ""


def _cluster_row(title: str, groups: Sequence[GroupPlan]) -> str:
    totals = totals_of(groups)
    return table_row(
        title,
        _fates([group for group in groups if group.is_control_plane], numbered=False),
        _fates([group for group in groups if not group.is_control_plane], numbered=True),
        *(f"{count:,}" for count in (totals.create, totals.replace, totals.delete)),
        f"{sum(group.extra_machines for group in groups):,}",
    )


def _fates(groups: Sequence[GroupPlan], numbered: bool) -> str:
    counts = Counter(map(_fate, groups))
    return ", ".join(f"{count:,} {fate}" if numbered or groups[1:] else fate for fate, count in counts.items())


def _fate(group: GroupPlan) -> str:
    if group.is_left_running:
        return "left running"
    if group.effect in _SEVERE:
        return f"**{_SEVERE[group.effect]}**"
    fate = "adopted" if group.adopts else f"{group.action}d"
    return f"**{fate}**" if group.machines.disrupted else fate


def _causes(groups: Sequence[GroupPlan]) -> str:
    """Each once, however many groups and files have it. All that one chart's new version changes is one cause."""
    alike: dict[str, list[_GroupCause]] = defaultdict(list)
    for group in groups:
        for cause in group.causes:
            alike[cause.chart or change(cause, str)].append((group, cause))
    ranked = sorted(alike.values(), key=lambda causes: not any(cause.replaces for _, cause in causes))
    lines = [_cause_line(causes) for causes in ranked[:_MOST_CAUSES]]
    if rest := ranked[_MOST_CAUSES:]:
        lines.append(f"and {counted(len(rest), 'more cause')}")
    return "".join(f"- {line}\n" for line in lines)


def _cause_line(causes: Sequence[_GroupCause]) -> str:
    causes = [(group, cause) for group, cause in causes if cause.replaces] or causes
    first = causes[0][1]
    titles = some(list(dict.fromkeys(code(group.title) for group, _ in causes)), 2)
    places = len({cause.source for _, cause in causes})
    origin = origin_of(first, code) + (f" and {counted(places - 1, 'more place')}" if places > 1 else "")
    if first.chart:
        fields = dict.fromkeys(code(_last_steps(cause.field)) for _, cause in causes)
        return f"{titles}: {origin} changes {some(list(fields))}"
    return f"{titles}: {change(first, code)}" + (f" ({origin})" if first.key else "")


def _last_steps(field: str) -> str:
    return ".".join(re.findall(r"(?:\[[^]]*]|[^.])+", field)[-2:])


def _disks(groups: Sequence[GroupPlan]) -> str:
    losing = [code(group.title) for group in groups if group.destroyed_disks and not group.is_left_running]
    return f"**This destroys data disks** in {some(losing)}.\n" if losing else ""


def _alerts(kind: str, messages: Sequence[str], noun: str) -> str:
    lines = [prose(one_line(message, _LONGEST_ALERT)) for message in messages[:MOST_ALERTS]]
    if rest := messages[MOST_ALERTS:]:
        lines.append(f"and {counted(len(rest), f'more {noun}')}")
    return f"> [!{kind}]\n" + "".join(f"> - {line}\n" for line in lines) if lines else ""


def _new_findings(findings: Sequence[PlannedFinding]) -> str:
    if not findings:
        return ""
    title = counted(len(findings), "new warning" if findings[0].is_new else "warning")
    return f"**{title} about the values**\n" + "".join(map(finding_line, findings[:MOST_ALERTS]))


def finding_line(finding: PlannedFinding) -> str:
    place = " ".join(code(part) for part in (finding.source, finding.key) if part)
    return f"- {place}: {prose(one_line(finding.message, _LONGEST_ALERT))} ({code(finding.code)})\n"


def _way_to_approve(plan: Plan) -> str:
    count = plan.totals.disrupted
    ways = f"add the label `nodemill-approve-{count}`, or pass `--approve {count}`"
    return f"> - To approve this many machines, {ways}.\n" if plan.is_over_limit else ""
