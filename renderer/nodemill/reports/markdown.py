"""The plan as a pull-request comment: the overview first, and then as much folded detail as fits."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from nodemill.common.diffs import diff_lines
from nodemill.common.wording import counted
from nodemill.objects.file_names import file_name
from nodemill.objects.manifest import Manifest
from nodemill.objects.redaction import REDACTED, redact
from nodemill.objects.writer import to_yaml
from nodemill.plan.model import GroupPlan, ObjectPlan, Plan, Schedule
from nodemill.reports.markup import backticks, code, one_line, prose, table_row
from nodemill.reports.overview import MOST_ALERTS, finding_line, overview
from nodemill.reports.wording import consequences, deletions, headline, reasons, timetable

# GitHub takes 65,536 characters. Bytes are never fewer, and the rest is for what a pipeline adds.
MAX_BYTES = 64_000

_TABLE_HEAD = """\
| Group | Action | Create | Replace | Delete | Fewest available | Most existing |
|---|---|--:|--:|--:|--:|--:|
"""
# In the containerd files of a base that someone has edited.
_LOGIN = re.compile(r"(://(?=[^/\s]*@)|authorization\W*=)(?:(?<=/)[^/\s]*(?=@)|.*)", re.IGNORECASE)
_MOST_CAUSES = 12
_MOST_DELETIONS = 12
_MOST_DIFF_LINES = 120
_LEFT_OUT_BYTES = 200
_SCHEDULE_BYTES = 1200


def to_markdown(plan: Plan) -> str:
    groups, others, text = plan.changed_groups, plan.objects, overview(plan)
    if schedules := plan.schedules:
        text += _as_many_as_fit(map(_schedule, schedules), len(schedules), "schedule", _SCHEDULE_BYTES)
    if alerts := (*plan.errors[MOST_ALERTS:], *plan.warnings[MOST_ALERTS:]):
        lines = _as_many_as_fit((f"- {prose(alert)}\n" for alert in alerts), len(alerts), "warning", MAX_BYTES // 8)
        text += _folded("The other errors and warnings", lines)
    shown = sum(item.is_new is not False for item in plan.findings[:MOST_ALERTS])
    if findings := plan.findings[shown:]:
        lines = _as_many_as_fit(map(finding_line, findings), len(findings), "warning", MAX_BYTES // 8)
        kind = "older warning" if findings[0].is_new is False else "more warning"
        text += _folded(f"{counted(len(findings), kind)} about the values", lines)
    if groups:
        table = _TABLE_HEAD + _as_many_as_fit(map(_row, groups), len(groups), "group", MAX_BYTES // 5)
        explanations = _as_many_as_fit(map(_details, groups), len(groups), "explanation", MAX_BYTES // 4)
        text += _folded(f"{counted(len(groups), 'changed group')} in detail", table + explanations)
    if others:
        lines = _as_many_as_fit(map(_other, others), len(others), "object", MAX_BYTES // 16)
        text += _folded(f"{counted(len(others), 'changed object')} outside the groups", lines)
    if changes := list[GroupPlan | ObjectPlan]((*groups, *others)):
        room = MAX_BYTES - len(text.encode())
        text += _folded("Diffs", _as_many_as_fit(map(_folded_diff, changes), len(changes), "diff", room))
    return text


def _folded(title: str, body: str) -> str:
    return f"\n<details><summary>{title}</summary>\n\n{body}\n</details>\n"


def _as_many_as_fit(pieces: Iterable[str], total: int, noun: str, room: int) -> str:
    """`pieces` is lazy, so that those which do not fit are never made."""
    taken = []
    room -= _LEFT_OUT_BYTES
    for piece in pieces:
        room -= len(piece.encode())
        if room < 0:
            break
        taken.append(piece)
    if left_out := total - len(taken):
        taken.append(f"\n_{counted(left_out, f'more {noun}')} did not fit. Run `nodemill plan` to see all._\n")
    return "".join(taken)


def _row(group: GroupPlan) -> str:
    machines = group.machines
    action = f"**{group.action}**" if machines.disrupted else group.action
    counts = (machines.create, machines.replace, machines.delete, group.min_available, group.max_existing)
    return table_row(code(group.title), action, *counts)


def _schedule(schedule: Schedule) -> str:
    heading, *waves = timetable(schedule, code)
    return f"\n{heading}\n\n" + "".join(f"{wave}\n" for wave in waves)


def _other(change: ObjectPlan) -> str:
    return f"- {change.action} the {prose(change.kind)} {code(change.title)}\n"


def _details(group: GroupPlan) -> str:
    lines = list(islice(reasons(group, code), _MOST_CAUSES))
    if more := len(group.causes) - len(lines):
        lines.append(f"and {counted(more, 'more cause')}")
    lines += [*consequences(group, code), *islice(deletions(group, code), _MOST_DELETIONS)]
    if group.deletions[_MOST_DELETIONS:]:
        lines.append(f"and {counted(len(group.deletions) - _MOST_DELETIONS, 'more machine')}")
    lines += map(prose, group.notes)
    return f"\n{code(group.title)} {headline(group)}\n\n" + "".join(f"- {line}\n" for line in lines)


def _folded_diff(change: GroupPlan | ObjectPlan) -> str:
    lines = [
        one_line(_LOGIN.sub(rf"\1{REDACTED}", line))
        for line in islice(_diff(change.before, change.after), _MOST_DIFF_LINES + 1)
    ]
    if len(lines) > _MOST_DIFF_LINES:
        lines[-1] = "…"
    body = "\n".join(lines) or "Only secret values differ."
    fence = backticks(body, 3)
    title = re.sub(r"[^\w./-]", "?", one_line(change.title))
    return _folded(title, f"{fence}diff\n{body}\n{fence}\n")


def _diff(before: Sequence[Manifest], after: Sequence[Manifest]) -> Iterator[str]:
    old, new = ({file_name(item): item for item in side} for side in (before, after))
    for name in new | old:
        if old.get(name) != new.get(name):
            lines = (to_yaml(redact(side[name])).splitlines() if name in side else [] for side in (old, new))
            yield from diff_lines(next(lines), next(lines), (name, name), context=2)
