"""Values, counts and lists inside sentences for people."""

import json
import re
from collections.abc import Sequence
from typing import Any

_LONGEST_VALUE = 100


def printable(text: str) -> str:
    """Escapes a user's text, so that it cannot start a new line or send a terminal control codes."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(items: Sequence[str], most: int = 3, separator: str = ", ") -> str:
    return separator.join(items[:most]) + (f" and {len(items) - most} more" if items[most:] else "")


def shown(value: Any) -> str:
    """A value on one line, in quotes unless it is plainly one word."""
    is_word = isinstance(value, str) and re.fullmatch(r"[\w./:@%+=<>-]+", value)
    text = value if is_word else json.dumps(value, ensure_ascii=False, default=str)
    text = printable(text)
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 1]}…"
