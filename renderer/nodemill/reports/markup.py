"""Text from values and manifests, made safe for Markdown."""

import re

from nodemill.common.wording import printable

_LONGEST_LINE = 300


def code(text: str) -> str:
    """A code span, in which nothing is markup, a link or a mention."""
    text = one_line(text)
    ticks = backticks(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"{ticks}{text}{ticks}"


def prose(text: str) -> str:
    """A sentence of ours that names things from the values or the base."""
    return re.sub(r"[\\`*_\[\]<>|~&#$]", r"\\\g<0>", printable(text)).replace("@", "@<!---->")


def table_row(*cells: object) -> str:
    return "| " + " | ".join(str(cell).replace("|", r"\|") for cell in cells) + " |\n"


def one_line(text: str, longest: int = _LONGEST_LINE) -> str:
    text = printable(text[: longest + 1])
    return text if len(text) <= longest else f"{text[:longest]}…"


def backticks(text: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", text))])
