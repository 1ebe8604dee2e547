"""The plan as a pull-request comment: the summary first, and then as much detail as fits."""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import unified_diff
from itertools import islice

from nodemill.common.wording import counted, printable
from nodemill.objects.file_names import file_name
from nodemill.objects.manifest import Manifest
from nodemill.objects.redaction import REDACTED, redact
from nodemill.objects.writer import to_yaml
from nodemill.plan.model import GroupPlan, ObjectPlan, Plan
from nodemill.reports.wording import consequences, deletions, headline, reasons, summary

# GitHub takes 65,536 characters. Bytes are never fewer, and the rest is for what a pipeline adds.
MAX_BYTES = 64_000

_TABLE_HEAD = """
| Group | Action | Create | Replace | Delete | Fewest available | Most existing |
|---|---|--:|--:|--:|--:|--:|
"""
# In the containerd files of a base from another tool.
_LOGIN = re.compile(r"(://(?=[^/\s]*@)|authorization\W*=)(?:(?<=/)[^/\s]*(?=@)|.*)", re.IGNORECASE)
_MOST_CAUSES = 12
_MOST_DELETIONS = 12
_MOST_DIFF_LINES = 120
_LONGEST_LINE = 300
_LEFT_OUT_BYTES = 200


def to_markdown(plan: Plan) -> str:
    groups, others = plan.changed_groups, plan.objects
    text = f"### nodemill plan\n\n**{summary(plan)}**\n"
    if groups:
        text += _TABLE_HEAD
        text += _as_many_as_fit(map(_row, groups), len(groups), "group", MAX_BYTES // 4)
    alerts = [("CAUTION", error) for error in plan.errors] + [("WARNING", warning) for warning in plan.warnings]
    text += _as_many_as_fit(
        (f"\n> [!{kind}]\n> {_prose(alert)}\n" for kind, alert in alerts), len(alerts), "warning", MAX_BYTES // 8
    )
    if others:
        text += "\nOutside the groups:\n\n"
        text += _as_many_as_fit(map(_other, others), len(others), "object", MAX_BYTES // 16)
    text += _as_many_as_fit(
        map(_details, groups), len(groups), "explanation", (MAX_BYTES - len(text.encode())) * 2 // 3
    )
    changes: list[GroupPlan | ObjectPlan] = [*groups, *others]
    return text + _as_many_as_fit(map(_folded_diff, changes), len(changes), "diff", MAX_BYTES - len(text.encode()))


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
    cells = (
        _title(group).replace("|", r"\|"),
        action,
        machines.create,
        machines.replace,
        machines.delete,
        group.min_available,
        group.max_existing,
    )
    return f"| {' | '.join(map(str, cells))} |\n"


def _title(change: GroupPlan | ObjectPlan) -> str:
    return _code(f"{change.release}/{change.name}")


def _other(change: ObjectPlan) -> str:
    return f"- {change.action} the {_prose(change.kind)} {_title(change)}\n"


def _details(group: GroupPlan) -> str:
    lines = list(islice(reasons(group, _code), _MOST_CAUSES))
    if more := len(group.causes) - len(lines):
        lines.append(f"and {counted(more, 'more cause')}")
    lines += [*consequences(group, _code), *islice(deletions(group, _code), _MOST_DELETIONS)]
    if group.deletions[_MOST_DELETIONS:]:
        lines.append(f"and {counted(len(group.deletions) - _MOST_DELETIONS, 'more machine')}")
    lines += map(_prose, group.notes)
    return f"\n{_title(group)} {headline(group)}\n\n" + "".join(f"- {line}\n" for line in lines)


def _folded_diff(change: GroupPlan | ObjectPlan) -> str:
    lines = [
        _one_line(_LOGIN.sub(rf"\1{REDACTED}", line))
        for line in islice(_diff(change.before, change.after), _MOST_DIFF_LINES + 1)
    ]
    if len(lines) > _MOST_DIFF_LINES:
        lines[-1] = "…"
    body = "\n".join(lines) or "Only secret values differ."
    fence = _backticks(body, 3)
    title = re.sub(r"[^\w./-]", "?", _one_line(f"{change.release}/{change.name}"))
    return f"\n<details><summary>Diff of {title}</summary>\n\n{fence}diff\n{body}\n{fence}\n\n</details>\n"


def _diff(before: Sequence[Manifest], after: Sequence[Manifest]) -> Iterator[str]:
    old, new = ({file_name(item): item for item in side} for side in (before, after))
    for name in new | old:
        if old.get(name) != new.get(name):
            lines = (to_yaml(redact(side[name])).splitlines() if name in side else [] for side in (old, new))
            yield from unified_diff(next(lines), next(lines), name, name, n=2, lineterm="")


def _code(text: str) -> str:
    """A code span, in which nothing is markup, a link or a mention."""
    text = _one_line(text)
    ticks = _backticks(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"{ticks}{text}{ticks}"


def _prose(text: str) -> str:
    """A sentence of ours that names things from the values or the base."""
    return re.sub(r"[\\`*_\[\]<>|~&#$]", r"\\\g<0>", printable(text)).replace("@", "@<!---->")


def _one_line(text: str) -> str:
    text = printable(text[: _LONGEST_LINE + 1])
    return text if len(text) <= _LONGEST_LINE else f"{text[:_LONGEST_LINE]}…"


def _backticks(text: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", text))])
