"""Files and flags, layered in Helm's order into one set of values."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from nodemill.common.codes import Finding, finding
from nodemill.common.errors import InputError, Problem
from nodemill.common.trees import KeyPath, Map, format_key
from nodemill.values.files import FileLayer, ReadFile, ValuesFile, check_size, parse_file, read_file
from nodemill.values.flags import SET_FLAGS, Assignment, parse_flag
from nodemill.values.scalars import HELM_JSON
from nodemill.values.schema import may_be_cut_secret


class Values(NamedTuple):
    """Merged values that remember their layers. `data` shares parts with those, so never change it."""

    data: Map
    layers: tuple[FileLayer | Assignment, ...] = ()
    warnings: tuple[Finding, ...] = ()

    def history(self, path: KeyPath) -> list[tuple[str, Any]]:
        """The source and value of `path` in each layer that sets it, the one that holds first."""
        return [found for layer in reversed(self.layers) if (found := layer.find(path))]

    def source(self, path: KeyPath) -> str:
        """Where `path` was last set, or else its nearest parent."""
        for length in range(len(path), 0, -1):
            if history := self.history(path[:length]):
                return history[0][0]
        return ""

    def problem(self, path: KeyPath, message: str) -> Problem:
        return Problem(message, self.source(path), format_key(path))


def load(files: Sequence[ValuesFile], flags: Sequence[tuple[str, str]] = (), read: ReadFile = read_file) -> Values:
    """Layer `files`, then `flags`, each a pair such as `("--set", "clusterName=prod")`."""
    layers, warnings = _read_layers(files, flags, read)
    data: Map = {}
    for index, layer in enumerate(layers):
        if isinstance(layer, FileLayer):
            merged = overlay(data, layer.data)
            erased = list(_erased(data, layer.data, ())) if data else []
        else:
            merged = layer.apply(data) if layer.path else overlay(data, layer.value)
            erased = []
        if data:
            before, after = Values(data, tuple(layers[:index])), Values(merged, (layer,))
            warnings += _losses(before, after, erased)
        data = merged
    return Values(data, tuple(layers), tuple(warnings))


def as_if_loaded(values: Values) -> Values:
    """Data built in Python, as a file would give it, so that `2.0` and `2` name the same machines."""
    if values.layers:
        return values
    try:
        text = json.dumps(values.data, ensure_ascii=False)
        text.encode()  # refuses half a surrogate pair
        return values._replace(data=HELM_JSON.decode(text))
    except (RecursionError, TypeError, ValueError) as error:
        raise InputError(Problem(f"the values hold what no values file can: {error}")) from None


def _read_layers(
    files: Sequence[ValuesFile], flags: Sequence[tuple[str, str]], read: ReadFile
) -> tuple[list[FileLayer | Assignment], list[Finding]]:
    layers: list[FileLayer | Assignment] = []
    warnings: list[Finding] = []
    problems: list[Problem] = []
    found_keys = set()
    without_key = []
    for file in files:
        try:
            parsed = parse_file(file, read(file.path))
        except InputError as error:
            problems += error.problems
            continue
        layers += parsed.layers
        warnings += parsed.warnings
        if parsed.layers:
            found_keys.add(file.key)
        elif file.key:
            without_key.append(file)
    for file in without_key:
        # An overlay of a parent chart may well say nothing about this subchart, but some file has to.
        lacking = finding("no-values-under-key", file.path, file.key or "")
        if file.key in found_keys:
            warnings.append(lacking)
        else:
            problems.append(Problem(*lacking))

    def read_text(path: str) -> str:
        check_size(content := read(path), path)
        try:
            return content.decode()
        except UnicodeDecodeError:
            raise InputError(Problem("--set-file needs a text file in UTF-8", path)) from None

    for flag, text in sorted(flags, key=lambda use: SET_FLAGS.index(use[0])):
        try:
            layers += parse_flag(flag, text, read_text, may_be_cut_secret)
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(problems)
    return layers, warnings


def overlay(base: Map, layer: Map) -> Map:
    """Helm's rule between files: maps merge, and all else replaces, a null too."""
    merged = dict(base)
    for key, value in layer.items():
        is_nested = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = overlay(base[key], value) if is_nested else value
    return merged


def _erased(base: Map, layer: Map, path: KeyPath) -> Iterator[KeyPath]:
    for key, value in layer.items():
        earlier = base.get(key)
        if value is None and earlier not in (None, {}, []):
            yield (*path, key)
        elif isinstance(value, dict) and isinstance(earlier, dict):
            yield from _erased(earlier, value, (*path, key))


def _losses(before: Values, after: Values, erased: list[KeyPath]) -> Iterator[Finding]:
    """Warnings for what one layer takes away from those before it."""
    for path in erased:
        yield finding("erasing-null", after.source(path), format_key(path), source=before.source(path))
    if before.data.get("nodeGroups") is not after.data.get("nodeGroups"):
        remaining = set(_group_names(after.data))
        if dropped := [name for name in _group_names(before.data) if name not in remaining]:
            yield finding("dropped-groups", after.source(("nodeGroups",)), "nodeGroups", names=", ".join(dropped))


def _group_names(data: Map) -> list[str]:
    groups = data.get("nodeGroups")
    if isinstance(groups, list):
        return [str(group["name"]) for group in groups if isinstance(group, dict) and "name" in group]
    return list(groups) if isinstance(groups, dict) else []
