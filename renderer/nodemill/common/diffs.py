"""Unified diffs, in time that grows only with the length of the text."""

import re
from collections.abc import Iterator, Sequence
from difflib import unified_diff
from itertools import islice

_PIECE = 400  # lines. difflib is quadratic, so a longer text is compared piece by piece.


def diff_lines(before: Sequence[str], after: Sequence[str], names: tuple[str, str], context: int = 3) -> Iterator[str]:
    """In a long text that has gained or lost lines, it may show more lines than the fewest."""
    if before != after:
        yield from (f"--- {names[0]}", f"+++ {names[1]}")
    for start in range(0, max(len(before), len(after)), _PIECE):
        old, new = before[start : start + _PIECE], after[start : start + _PIECE]
        for line in islice(unified_diff(old, new, n=context, lineterm=""), 2, None):
            yield _moved(line, min(start, len(before)), min(start, len(after))) if line.startswith("@@") else line


def _moved(header: str, old: int, new: int) -> str:
    return re.sub(r"([-+])(\d+)", lambda at: f"{at[1]}{int(at[2]) + (old if at[1] == '-' else new)}", header)
