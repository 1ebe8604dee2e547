"""YAML text to data, by Helm's rules, with the line of every entry."""

import base64
import binascii
import codecs
import math
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

import yaml
from yaml.events import (
    AliasEvent,
    DocumentStartEvent,
    Event,
    MappingEndEvent,
    MappingStartEvent,
    ScalarEvent,
    SequenceEndEvent,
)

from nodemill.common.codes import Finding, finding
from nodemill.common.errors import InputError, Problem
from nodemill.common.text import Scalar, as_text
from nodemill.common.trees import KeyPath, Map, format_key
from nodemill.values.scalars import as_helm_number, as_key, read_plain

MAX_DEPTH = 100
MAX_VALUES = 2_000_000
TOO_MANY_VALUES = f"with its aliases expanded the file has over {MAX_VALUES:,} values, the limit"
_CHARACTERS_PER_VALUE = 64  # so that aliases of one long string count for their size

_PASTED = frozenset("\u00a0\u200b\ufeff\u2018\u2019\u201c\u201d")
_CORE_TAG = "tag:yaml.org,2002:"
_TAGGED_TYPES = {"int": (int,), "float": (int, float), "bool": (bool,), "null": (type(None),)}


class Respelling(NamedTuple):
    """An unquoted scalar or key whose meaning, as text, is not what was typed: `1.10`, `0644`, `yes`."""

    path: KeyPath
    typed: str
    read: str
    is_key: bool


class Document:
    def __init__(self, first_line: int = 1) -> None:
        self.data: Any = None
        self.first_line = first_line
        self.lines: dict[int, dict[str | int, int]] = {}  # by the id of the map or list
        self.respellings: list[Respelling] = []
        self.warnings: list[Finding] = []
        self.size = 0  # in values, with its aliases expanded


def decode(content: bytes, name: str) -> str:
    """A file's text, from UTF-8 or, behind a byte-order mark, UTF-16."""
    encoding = "utf-16" if is_utf16(content) else "utf-8-sig"
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        if b"\0" in content:
            raise InputError(Problem("this is not a text file", name)) from None
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(Problem("this line is not UTF-8; save the file as UTF-8", f"{name}:{line}")) from None
    if "\0" in text:
        raise InputError(Problem("this is a binary file, or UTF-16 with no byte-order mark; save it as UTF-8", name))
    return text


def is_utf16(content: bytes) -> bool:
    return content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def parse_documents(text: str, name: str, first_line: int = 1) -> list[Document]:
    """Every document in `text`, which starts on `first_line` of the file `name`."""
    try:
        return _Reader(text, name, first_line).documents()
    except yaml.MarkedYAMLError as error:
        raise InputError(_syntax_problem(error, text, name, first_line)) from None
    except UnicodeDecodeError:
        raise InputError(Problem("a tag here is not UTF-8; put text that starts with ! in quotes", name)) from None
    except yaml.reader.ReaderError as error:
        line = first_line + text.encode().count(b"\n", 0, error.position)
        raise InputError(Problem("YAML allows no control character here; remove it", f"{name}:{line}")) from None


def _syntax_problem(error: yaml.MarkedYAMLError, text: str, name: str, first_line: int) -> Problem:
    lines = text.split("\n")
    index = min(error.problem_mark.line if error.problem_mark else 0, len(lines) - 1)
    line = lines[index]
    if conflicts := [number for number, text in enumerate(lines) if text.startswith("<<<<<<< ")]:
        index, message = conflicts[0], "a merge conflict starts here; resolve it"
    elif "\t" in line[: len(line) - len(line.lstrip(" \t-"))]:
        message = "this line is indented with a tab, which YAML forbids; use spaces"
    elif line.startswith("```"):
        message = "this is a Markdown fence, not YAML; remove it"
    elif pasted := [number for number in (index - 1, index) if number >= 0 and "\u00a0" in lines[number]]:
        index, message = pasted[0], "this line has a no-break space, which YAML takes for text; type a plain space"
    else:
        message = f"not valid YAML: {error.problem}"
        if error.context_mark and error.context_mark.line != index:
            message += f" ({error.context} from line {first_line + error.context_mark.line})"
    return Problem(message, f"{name}:{first_line + index}")


class _Anchor(NamedTuple):
    value: Any
    size: int
    height: int


class _Reader:
    """Builds data from the C parser's events, since PyYAML's own constructor reads scalars and `<<` differently."""

    def __init__(self, text: str, name: str, first_line: int) -> None:
        self._ends_in_newline = text.endswith("\n")
        self._text = text
        self._next_event: Callable[[], Any] = yaml.CBaseLoader(text if self._ends_in_newline else text + "\n").get_event
        self._name = name
        self._first_line = first_line
        self._size = 0
        self._aliased = 0  # in all documents, or many small ones would add up
        self._deepest = 0
        self._flow_depth = 0
        self._anchors: dict[str, _Anchor] = {}
        self._document = Document()

    def documents(self) -> list[Document]:
        documents = []
        while (event := self._next_event()) is not None:
            if type(event) is DocumentStartEvent:
                self._anchors, self._size = {}, 0
                self._document = Document(first_line=self._line(event))
                self._document.data = self._node(self._next_event(), ())
                self._document.size = self._size
                documents.append(self._document)
        return documents

    def _node(self, event: Any, path: KeyPath) -> Any:
        if type(event) is AliasEvent:
            return self._alias(event, path)
        if event.anchor is None:
            return self._content(event, path)
        if type(event) is ScalarEvent and not (event.value or event.style):
            self._warn(event, "dropped-word", path, character="&")
        size, deepest, self._deepest = self._size, self._deepest, len(path)
        self._anchors.pop(event.anchor, None)
        value = self._content(event, path)
        self._anchors[event.anchor] = _Anchor(value, self._size - size, self._deepest - len(path))
        self._deepest = max(deepest, self._deepest)
        return value

    def _alias(self, event: AliasEvent, path: KeyPath) -> Any:
        anchor = self._anchors.get(event.anchor or "")
        if anchor is None:
            self._refuse(event, "no anchor above has this alias's name; put text that starts with * in quotes", path)
        self._aliased += anchor.size
        self._grow(event, anchor.size, len(path) + anchor.height)
        return anchor.value

    def _content(self, event: Any, path: KeyPath) -> Any:
        if type(event) is ScalarEvent:
            self._size += 1 + len(event.value) // _CHARACTERS_PER_VALUE
            return self._scalar_value(event, path)
        self._grow(event, 1, len(path))
        self._flow_depth += event.flow_style
        value = self._mapping(path) if type(event) is MappingStartEvent else self._sequence(path)
        self._flow_depth -= event.flow_style
        return value

    def _grow(self, event: Event, size: int, depth: int) -> None:
        self._size += size
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            self._refuse(event, f"the values nest more than {MAX_DEPTH} levels deep, which is the limit")
        if self._size > MAX_VALUES or self._aliased > MAX_VALUES:
            self._refuse(event, TOO_MANY_VALUES)

    def _sequence(self, path: KeyPath) -> list[Any]:
        items: list[Any] = []
        lines = self._document.lines[id(items)] = {}
        while type(event := self._next_event()) is not SequenceEndEvent:
            lines[len(items)] = self._line(event)
            items.append(self._node(event, (*path, len(items))))
        return items

    def _mapping(self, path: KeyPath) -> Map:
        entries: Map = {}
        lines = self._document.lines[id(entries)] = {}
        written: set[str] = set()
        while type(event := self._next_event()) is not MappingEndEvent:
            if type(event) is ScalarEvent and event.value == "<<" and not event.style:
                for key, value, line in self._merged_entries(event, path):
                    if key in written:
                        self._warn(event, "late-merge", (*path, key), line=lines[key])
                    entries[key], lines[key] = value, line
                continue
            key = self._key(event, path)
            if key in written:
                self._warn(event, "repeated-key", (*path, key), line=lines[key])
            written.add(key)
            lines[key] = self._line(event)
            entries[key] = self._node(self._next_event(), (*path, key))
        return entries

    def _merged_entries(self, event: Event, path: KeyPath) -> list[tuple[str, Any, int]]:
        merged = self._node(self._next_event(), (*path, "<<"))
        maps = merged if isinstance(merged, list) else [merged]
        if not all(isinstance(source, dict) for source in maps):
            self._refuse(event, "<< takes a map, or a list of maps", path)
        lines = self._document.lines
        return [(key, value, lines[id(source)][key]) for source in reversed(maps) for key, value in source.items()]

    def _key(self, event: Any, path: KeyPath) -> str:
        is_typed_here = type(event) is ScalarEvent and event.anchor is None
        value = self._scalar(event, path) if is_typed_here else self._node(event, (*path, "?"))
        if isinstance(value, str):
            return value
        if value is None or isinstance(value, dict | list):
            self._refuse(event, "a key must be text; put a value that starts with {{ in quotes", path)
        key = as_key(value)
        if is_typed_here and key != event.value:
            self._document.respellings.append(Respelling((*path, key), event.value, key, is_key=True))
        return key

    def _scalar_value(self, event: ScalarEvent, path: KeyPath) -> Scalar:
        value = self._scalar(event, path)
        if value is None or isinstance(value, str):
            return value
        if not isinstance(value, bool):
            if not math.isfinite(value):
                self._refuse(event, "Helm cannot hold infinity or NaN; put it in quotes if it is text", path)
            value = as_helm_number(value)
        if (text := as_text(value)) != event.value:
            self._document.respellings.append(Respelling(path, event.value, text, is_key=False))
        return value

    def _scalar(self, event: Any, path: KeyPath) -> Scalar:
        if event.tag is not None:
            return self._tagged(event, event.tag.removeprefix(_CORE_TAG), path)
        if not event.style:
            if not event.value.isascii() and not _PASTED.isdisjoint((event.value[0], event.value[-1])):
                self._warn(event, "invisible-character", path)
            if self._flow_depth and "?" in event.value:
                self._warn(event, "question-mark", path)
            return read_plain(event.value)
        start, end = event.start_mark.index, event.end_mark.index
        if event.style == '"' and "/" in event.value and "\\/" in self._text[start:end].replace("\\\\", ""):
            self._refuse(event, r"Helm does not know the escape \/; write a plain slash", path)
        if not self._ends_in_newline and end > len(self._text):
            self._warn(event, "no-final-newline", path)
        return str(event.value)

    def _tagged(self, event: ScalarEvent, tag: str, path: KeyPath) -> Scalar:
        if tag == "binary":
            try:
                return base64.b64decode(event.value.replace("\n", ""), validate=True).decode(errors="replace")
            except (binascii.Error, ValueError):
                self._refuse(event, "this !!binary value is not base64", path)
        if tag == event.tag:  # not one of YAML's own, and maybe a password
            self._warn(event, "dropped-word", path, character="!")
        if tag not in _TAGGED_TYPES:
            return event.value
        value = read_plain(event.value)
        if type(value) not in _TAGGED_TYPES[tag]:
            self._refuse(event, f"this value is no !!{tag}; remove the tag", path)
        return value

    def _line(self, event: Any) -> int:
        line: int = self._first_line + event.start_mark.line
        return line

    def _warn(self, event: Event, code: str, path: KeyPath, **words: object) -> None:
        self._document.warnings.append(finding(code, f"{self._name}:{self._line(event)}", format_key(path), **words))

    def _refuse(self, event: Event, message: str, path: KeyPath = ()) -> NoReturn:
        raise InputError(Problem(message, f"{self._name}:{self._line(event)}", format_key(path)))
