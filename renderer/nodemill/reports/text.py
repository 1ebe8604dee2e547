"""The plan for a terminal."""

from nodemill.common.wording import printable
from nodemill.plan.model import Action, Plan
from nodemill.reports.wording import consequences, deletions, headline, reasons, summary, timetable

_RED, _GREEN, _YELLOW, _CYAN, _BOLD = "1;31", "32", "1;33", "36", "1"
_MARKS = {
    Action.UPDATE: ("~", _CYAN),
    Action.CREATE: ("+", _GREEN),
    Action.SCALE: ("~", _CYAN),
    Action.REPLACE: ("!", _YELLOW),
    Action.DELETE: ("-", _RED),
}


def to_text(plan: Plan, colour: bool = False) -> str:
    def line(text: str, style: str = "") -> str:
        text = printable(text)
        return f"\x1b[{style}m{text}\x1b[0m\n" if colour and style else f"{text}\n"

    blocks = []
    for group in plan.changed_groups:
        mark, style = _MARKS[Action.REPLACE if group.action == Action.SCALE and group.machines.delete else group.action]
        details = [*reasons(group, str), *consequences(group, str), *deletions(group, str), *group.notes]
        title = line(f"{mark} {group.title}: {headline(group)}", style)
        blocks.append(title + "".join(line(f"    {detail}") for detail in details))
    others = [(*_MARKS[item.action], item) for item in plan.objects]
    blocks.append(
        "".join(
            line(f"{mark} {item.release or item.namespace}: {item.action}s the {item.kind} {item.name}", style)
            for mark, style, item in others
        )
    )
    for heading, *waves in (timetable(schedule, str) for schedule in plan.schedules):
        blocks.append(line(heading) + "".join(line(f"    {wave}") for wave in waves))
    blocks.append("".join(line(f"WARNING: {warning}", _YELLOW) for warning in plan.warnings))
    blocks.append("".join(line(f"FAILED: {error}", _RED) for error in plan.errors))
    blocks.append(line(summary(plan), _BOLD))
    return "\n".join(filter(None, blocks))
