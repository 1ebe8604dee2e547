"""Helm's `--set` family: the text of a flag to assignments, and an assignment to new values."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, NoReturn

from nodemill.common.errors import InputError, Problem
from nodemill.common.text import Scalar
from nodemill.common.trees import KeyPath, Map, format_key, holds, lookup
from nodemill.values.scalars import HELM_JSON

# In the order in which Helm applies them, wherever they stand on the command line.
SET_FLAGS = ("--set-json", "--set", "--set-string", "--set-file", "--set-literal")

_MAX_INDEX = 65536
_MAX_NAMES = 31
_NO_PAIR = "the text after this key's value is not key=value"


class Assignment(NamedTuple):
    """One `key=value` of a flag. An empty path merges a whole map, as `--set-json '{...}'` does."""

    flag: str
    path: KeyPath
    value: Any
    needs_entries: bool = False  # whether Helm drops it, unless the list entries on its path exist

    def find(self, path: KeyPath) -> tuple[str, Any] | None:
        """The flag and its value, if it sets `path` or something below it."""
        shared = min(len(path), len(self.path))
        if path[:shared] != self.path[:shared]:
            return None
        value = lookup(self.value, path[shared:], default=self)
        return None if value is self else (self.flag, value)

    def apply(self, values: Map) -> Map:
        """A copy of `values` with the assignment made."""
        assigned: Map = self._assign(values, 0)
        return assigned

    def _assign(self, container: Any, depth: int) -> Any:
        step = self.path[depth]
        copy = container.copy()
        if isinstance(step, int):
            if self.needs_entries and not isinstance(lookup(container, (step,)), dict | list):
                message = "Helm drops an empty last value in a new list entry; put a comma after the ="
                raise InputError(Problem(message, self.flag, format_key(self.path)))
            copy += [None] * (step + 1 - len(copy))
        if depth + 1 == len(self.path):
            copy[step] = self.value
            return copy
        wanted = list if isinstance(self.path[depth + 1], int) else dict
        inner = copy[step] if holds(copy, step) else wanted()
        if not isinstance(inner, wanted):
            # Helm starts afresh only inside a list.
            if isinstance(step, str) or (wanted is list and inner is not None):
                self._refuse_conflict(depth, inner, wanted)
            inner = wanted()
        copy[step] = self._assign(inner, depth + 1)
        return copy

    def _refuse_conflict(self, depth: int, found: Any, wanted: type) -> NoReturn:
        parent = format_key(self.path[: depth + 1])
        kind, empty = ("list", "[]") if wanted is list else ("map", "{}")
        fix = f"write {empty} after its bare key" if found is None else "address it as the values have it"
        raise InputError(Problem(f"{parent} is not a {kind}; {fix}", self.flag, format_key(self.path)))


def parse_flag(
    flag: str, text: str, read_text: Callable[[str], str], is_no_key: Callable[[KeyPath, KeyPath], bool] | None = None
) -> list[Assignment]:
    """The assignments in one use of `flag`. No error repeats a value, as it may be a secret."""
    if re.search("[\ud800-\udfff]", text):
        raise InputError(Problem("the argument is not UTF-8", flag))
    assignments: list[Assignment] = []
    for assignment in _Parser(flag, text, read_text).assignments():
        if is_no_key and assignments and is_no_key(assignments[-1].path, assignment.path):
            raise InputError(Problem(rf"{_NO_PAIR}; write \, for a comma", flag, format_key(assignments[-1].path)))
        assignments.append(assignment)
    return assignments


def _typed(text: str) -> Scalar:
    words: dict[str, Scalar] = {"true": True, "false": False, "null": None, "0": 0}
    if text.lower() in words:
        return words[text.lower()]
    if re.fullmatch(r"[-+]0*[0-9]{1,19}|[1-9][0-9]{0,18}", text) and -(2**63) <= int(text) < 2**63:
        return int(text)
    return text


class _Parser:
    def __init__(self, flag: str, text: str, read_text: Callable[[str], str]) -> None:
        self._flag = flag
        self._text = text
        self._at = 0
        self._is_literal = flag == "--set-literal"
        self._convert = {"--set": _typed, "--set-file": read_text}.get(flag, str)
        self._last_key = ""

    def assignments(self) -> Iterator[Assignment]:
        if self._flag == "--set-json" and self._text.lstrip().startswith("{"):
            yield Assignment(self._flag, (), self._json_value())
            if not self._is_done():
                self._refuse("more text follows the JSON object; remove it")
        while not self._is_done():
            path = self._path()
            self._last_key = format_key(path)
            ends_in_a_name = self._is_done() and isinstance(path[-1], str)
            needs_entries = ends_in_a_name and self._flag not in ("--set-json", "--set-literal")
            yield Assignment(self._flag, path, self._value(), needs_entries)

    def _path(self) -> KeyPath:
        path: list[str | int] = []
        stop = "."
        while stop == ".":
            name, stop = self._until("=[." if self._is_literal else "=[.,")
            path.append(name)
            while stop == "[":
                path.append(self._index())
                leftover, stop = self._until("=[.")
                if leftover:
                    self._refuse("an index must be followed by a dot, another index or =")
        if stop != "=" or "" in path:
            where = _NO_PAIR if self._last_key else "expected key=value"
            self._refuse(rf"{where}; write \, for a comma and \. for a dot")
        if sum(isinstance(step, str) for step in path) > _MAX_NAMES or len(path) > 2 * _MAX_NAMES:
            self._refuse(f"a key may have {_MAX_NAMES} parts at most")
        return tuple(path)

    def _index(self) -> int:
        digits, stop = self._until("]")
        if not stop or not re.fullmatch(r"\+?[0-9]{1,9}", digits) or int(digits) > _MAX_INDEX:
            self._refuse(f"an index is a number from 0 to {_MAX_INDEX} in square brackets")
        return int(digits)

    def _value(self) -> Any:
        if self._flag == "--set-json":
            return self._json_value()
        if self._is_literal:
            return self._until("")[0]
        if self._is_done():
            return ""
        if not self._skip(r"\{"):
            return self._convert(self._until(",")[0])
        items = []
        stop = ","
        while stop == ",":
            item, stop = self._until(",}")
            if not stop:
                self._refuse("a list must end with }")
            items.append(self._convert(item))
        self._skip(",")
        return items

    def _json_value(self) -> Any:
        if self._skip(r"\s*(,|\Z)"):
            return None
        self._skip(r"\s*")
        try:
            value, self._at = HELM_JSON.raw_decode(self._text, self._at)
            json.dumps(value, ensure_ascii=False).encode()  # refuses half a surrogate pair
        except (ValueError, RecursionError):
            self._refuse("the value is not valid JSON; text needs double quotes")
        self._skip(r"\s*,?")
        return value

    def _until(self, stops: str) -> tuple[str, str]:
        """The text up to the next unescaped stop, and that stop, which is empty at the end."""
        characters: list[str] = []
        while not self._is_done():
            character = self._text[self._at]
            self._at += 1
            if character in stops:
                return "".join(characters), character
            if character == "\\" and not self._is_literal:
                character = self._text[self._at : self._at + 1]
                self._at += 1
            characters.append(character)
        return "".join(characters), ""

    def _skip(self, pattern: str) -> bool:
        match = re.compile(pattern).match(self._text, self._at)
        self._at = match.end() if match else self._at
        return match is not None

    def _is_done(self) -> bool:
        return self._at >= len(self._text)

    def _refuse(self, message: str) -> NoReturn:
        raise InputError(Problem(message, self._flag, self._last_key))
