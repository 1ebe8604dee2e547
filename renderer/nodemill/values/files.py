"""Values files: their bytes, and the layers that they hold."""

import os
import stat
import sys
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

from nodemill.common.codes import Finding, finding
from nodemill.common.errors import InputError, Problem
from nodemill.common.trees import KeyPath, format_key, holds, lookup, parse_key
from nodemill.values.documents import MAX_VALUES, TOO_MANY_VALUES, Document, decode, is_utf16, parse_documents

MAX_FILE_BYTES = 32 * 2**20
MAX_DOCUMENTS = 1000

ReadFile = Callable[[str], bytes]


class ValuesFile(NamedTuple):
    """A file of values, or `-` for standard input. `key` leads to values nested in it, also inside a string."""

    path: str
    key: str | None = None


class FileLayer(NamedTuple):
    """The values that one YAML document holds under `root`."""

    name: str
    document: Document
    root: KeyPath = ()
    mount: KeyPath = ()  # where they land in the merged values

    @property
    def data(self) -> Any:
        data = lookup(self.document.data, self.root)
        for key in reversed(self.mount):
            data = {key: data}
        return data

    def find(self, path: KeyPath) -> tuple[str, Any] | None:
        """The file and line that set `path`, and the value there."""
        if path[: len(self.mount)] != self.mount:
            return None
        line, value = self.document.first_line, self.document.data
        for step in self.root + path[len(self.mount) :]:
            if not holds(value, step):
                return None
            line, value = self.document.lines[id(value)][step], value[step]
        return f"{self.name}:{line}", value


class ParsedFile(NamedTuple):
    layers: tuple[FileLayer, ...]
    warnings: tuple[Finding, ...]


def read_file(path: str, limit: int = MAX_FILE_BYTES) -> bytes:
    """At most one byte more than `limit`, which is enough to tell that it is passed."""
    if path == "-":
        return _standard_input(limit)
    try:
        status = os.stat(path)
        return _pipe(path, limit, status.st_ino) if stat.S_ISFIFO(status.st_mode) else _read(path, limit)
    except (OSError, ValueError) as error:
        hint = "; nodemill reads no URL, so download it first" if "://" in path else ""
        raise InputError(Problem(f"cannot read this file: {getattr(error, 'strerror', error)}{hint}", path)) from None


def check_size(content: bytes, name: str) -> None:
    if len(content) > MAX_FILE_BYTES:
        raise InputError(Problem(f"this file is larger than {MAX_FILE_BYTES // 2**20} MiB, which is the limit", name))


def _read(path: str, limit: int) -> bytes:
    with open(path, "rb") as file:
        return file.read(limit + 1)


# These two give their bytes only once, and a plan reads the values for each of its sides.
@cache
def _pipe(path: str, limit: int, _inode: int) -> bytes:
    return _read(path, limit)


@cache
def _standard_input(limit: int) -> bytes:
    if sys.stdin is None:
        raise InputError(Problem("standard input is closed"))
    return sys.stdin.buffer.read(limit + 1)


@lru_cache(maxsize=64)  # a repository's releases share their base files
def parse_file(file: ValuesFile, content: bytes) -> ParsedFile:
    """The file's layers, a document each. There are none if it is empty or lacks its `key`."""
    name = "<stdin>" if file.path == "-" else file.path
    check_size(content, name)
    key = parse_key(file.key or "")
    layers = [layer for document in parse_documents(decode(content, name), name) for layer in _at(name, document, key)]

    own = [layer for layer in layers if not layer.mount]
    if len(own) > MAX_DOCUMENTS:
        raise InputError(Problem(f"this file has over {MAX_DOCUMENTS:,} documents of values, which is the limit", name))
    if sum(layer.document.size for layer in own) > MAX_VALUES:  # those inside strings are each read alone
        raise InputError(Problem(TOO_MANY_VALUES, name))
    warnings = [warning for layer in own for warning in layer.document.warnings]
    if is_utf16(content):
        warnings.append(finding("utf-16", name))
    if len(own) > 1 and not key:
        warnings.append(finding("further-document", f"{name}:{own[1].document.first_line}"))
    return ParsedFile(tuple(layer for layer in layers if layer.data is not None), tuple(warnings)) if own else _NOTHING


_NOTHING = ParsedFile((), ())


def _at(name: str, document: Document, key: KeyPath) -> Iterator[FileLayer]:
    """The layers that `key` leads to, through maps and through strings of YAML."""
    for depth in range(len(key) + 1):
        layer = FileLayer(name, document, key[:depth])
        if (found := layer.find(())) is None:
            return
        source, value = found
        if depth and isinstance(value, str):
            line_below_key = int(source.rpartition(":")[2]) + 1
            for inner in parse_documents(value, name, line_below_key):
                yield from _at(name, inner, key[depth:])
            return
    if value is None and not key:
        return
    if not isinstance(value, dict | None):
        raise InputError(Problem("values must be a map, with a `key: value` on each line", source, format_key(key)))
    yield layer
    if key and isinstance(lookup(document.data, ("global",)), dict):
        # Helm hands a parent chart's globals down to its subcharts.
        yield layer._replace(root=("global",), mount=("global",))
