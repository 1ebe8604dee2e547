"""Objects to block YAML with sorted keys.

PyYAML's writer is ten times slower, and leaves strings such as `1234e56` unquoted, which Kubernetes reads as numbers.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from nodemill.common.text import as_text

# Text that every YAML reader takes for a string: it starts like no number, and holds no indicator.
_PLAIN = re.compile(r"[A-Za-z_/][A-Za-z0-9_./=,@%+()-]*(?:(?: |:(?! ))+[A-Za-z0-9_./=,@%+()-]+)*")
_KEYWORDS = frozenset(["y", "n", "yes", "no", "on", "off", "true", "false", "null"])
_UNPRINTABLE = r"\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff"
# Editors and Helm trim white space at the end of a line or a document, so such text is quoted instead.
_UNFIT_FOR_BLOCK = rf"[{_UNPRINTABLE}]|\A\s|[^\S\n](?:\n|\Z)|\n\n\Z"
_LONGEST_SIMPLE_KEY = 128
_as_json = json.JSONEncoder(ensure_ascii=False).encode


# By the line of its key, the map or list that was last written there, and its text. Groups share many.
_Written = dict[str, tuple[object, str]]


def to_yaml(document: Mapping[str, Any]) -> str:
    return f"{_map(document, '', {}) or '{}'}\n"


def to_stream(manifests: Iterable[Mapping[str, Any]]) -> str:
    return "".join(f"---\n{to_yaml(manifest)}" for manifest in manifests)


def to_texts(manifests: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    """`to_yaml` of each, which writes a part that they share only once. So nobody may change one meanwhile."""
    written: _Written = {}
    return (f"{_map(manifest, '', written) or '{}'}\n" for manifest in manifests)


def _map(entries: Mapping[str, Any], lead: str, written: _Written) -> str:
    """`lead` starts the first line, and holds the dash when the map is an entry of a list."""
    heads, indent, inner = _layout(lead, tuple(entries))
    lines = []
    for key, head in heads:
        value = entries[key]
        kind = type(value)
        if kind is str and "\n" not in value:
            lines.append(f"{head} {_quoted(value)}")
        elif (kind is dict or kind is list) and value:
            last = written.get(head)
            if last is None or last[0] is not value:
                text = _map(value, inner, written) if kind is dict else _list(value, indent, written)
                last = written[head] = value, f"{head}\n{text}"
            lines.append(last[1])
        else:
            lines.append(f"{head} {_leaf(value, indent)}")
    return "\n".join(lines)


@lru_cache(maxsize=4096)  # a fleet's maps have the same keys from group to group
def _layout(lead: str, keys: tuple[str, ...]) -> tuple[list[tuple[str, str]], str, str]:
    """Each key with its line up to the colon, in order. Then the indentation of the keys, and of the maps inside."""
    indent = " " * len(lead)
    heads = []
    for key in sorted(keys):
        is_simple = len(key) < _LONGEST_SIMPLE_KEY
        heads.append((key, f"{lead}{_quoted(key)}:" if is_simple else f"{lead}? {_quoted(key)}\n{indent}:"))
        lead = indent
    return heads, indent, indent + "  "


def _list(items: list[Any], lead: str, written: _Written) -> str:
    indent, lines = " " * len(lead), []
    for item in items:
        if item and isinstance(item, dict):
            lines.append(_map(item, lead + "- ", written))
        elif item and isinstance(item, list):
            lines.append(_list(item, lead + "- ", written))
        else:
            lines.append(f"{lead}- {_leaf(item, indent)}")
        lead = indent
    return "\n".join(lines)


def _leaf(value: Any, indent: str) -> str:
    if not isinstance(value, str):
        return as_text(value) if isinstance(value, int) else json.dumps(value)
    if "\n" not in value or re.search(_UNFIT_FOR_BLOCK, value):
        return _quoted(value)
    rows = [f"{indent}  {row}" if row else "" for row in value.removesuffix("\n").split("\n")]
    return "\n".join(["|" if value.endswith("\n") else "|-", *rows])


@lru_cache(maxsize=4096)
def _quoted(text: str) -> str:
    if _PLAIN.fullmatch(text) and text.lower() not in _KEYWORDS:
        return text
    if text.isprintable():
        return _as_json(text)
    return re.sub(f"[{_UNPRINTABLE}]", lambda match: rf"\u{ord(match[0]):04x}", _as_json(text))
