"""Collects a release's problems and warnings, and traces each to the key and line that caused it."""

from collections.abc import Iterable
from typing import NamedTuple

from nodemill.common.assets import FACTS, KEYS
from nodemill.common.codes import Finding, finding
from nodemill.common.errors import Problem
from nodemill.common.trees import KeyPath, Map, format_key, lookup, parse_key
from nodemill.groups.model import ReleaseSettings
from nodemill.values.layers import Values

# A required key, and the key that can stand in for it. If that is rejected, the first is not called missing.
_ALTERNATIVES = {"machineCount": "autoscale", "machineImage": "machineImageId", "machineFlavor": "machineSpec"}


def message(message_id: str, *arguments: object) -> str:
    """An error from `chart/files/messages.yaml`, which the chart raises too."""
    return str(FACTS["messages"][message_id] % arguments)


class Findings:
    def __init__(self, values: Values, rejected: set[KeyPath]) -> None:
        """`rejected` has the keys that the schema refused. Errors that only follow from those are not reported."""
        self.values = values
        self.rejected = rejected
        # By key and kind, so that a fault in the defaults is reported once and not for each group.
        self.problems: dict[tuple[KeyPath, str], Problem] = {}
        self.warnings: dict[tuple[object, ...], Finding] = {}

    def refuse(self, message_id: str, path: KeyPath, *arguments: object) -> None:
        if (path, message_id) not in self.problems:
            self.problems[path, message_id] = self.values.problem(path, message(message_id, *arguments))

    def warn(self, code: str, path: KeyPath, group_path: KeyPath | None = None, /, **words: object) -> None:
        """`group_path` is that of the group that it is about, which may have it from the defaults."""
        identity = (code, path, *words.values())
        if identity not in self.warnings and not self._is_acknowledged(code, group_path or path):
            self.warnings[identity] = finding(code, self.values.source(path), format_key(path), **words)

    def unacknowledged(self, found: Iterable[Finding]) -> list[Finding]:
        return [item for item in found if not self._is_acknowledged(item.code, parse_key(item.key))]

    def _is_acknowledged(self, code: str, path: KeyPath) -> bool:
        """By the group that `path` lies in, or at a level above it."""
        levels = levels_of(path[:2] if path[:1] == ("nodeGroups",) else path[:1])
        lists = (lookup(self.values.data, (*level, "acknowledge")) for level in levels)
        return any(isinstance(codes, list) and code in codes for codes in lists)


def levels_of(group_path: KeyPath) -> tuple[KeyPath, ...]:
    """Where a group's keys may be, the most specific place first."""
    return (group_path, ("nodeGroupDefaults",), ()) if group_path[:1] == ("nodeGroups",) else (group_path, ())


def origin(values: Values, group_path: KeyPath, key: KeyPath) -> KeyPath | None:
    """Where the values set `key` for a group. None if it is unset, or is one of our defaults."""
    levels = [level for level in levels_of(group_path) if level or key[0] in KEYS["inheritedKeys"]]
    return next((level + key for level in levels if lookup(values.data, level + key) is not None), None)


class Draft(NamedTuple):
    """A group whose keys are merged, and not yet checked."""

    name: str
    path: KeyPath
    settings: Map
    release: ReleaseSettings
    findings: Findings

    def refuse(self, message_id: str, key: KeyPath, *arguments: object) -> None:
        self.findings.refuse(message_id, self.origin(key), self.name, *arguments)

    def refuse_missing(self, message_id: str, key: KeyPath, *arguments: object) -> None:
        """As `refuse`, unless `key` may only be missing because the schema rejected it."""
        suspects = {key[0], _ALTERNATIVES.get(str(key[0]), key[0])}
        levels = levels_of(self.path)
        causes = {(*level, name) for level in levels for name in suspects}
        if self.findings.rejected.isdisjoint({*causes, *(level for level in levels if len(level) == 1)}):
            self.refuse(message_id, key, *arguments)

    def warn(self, code: str, key: KeyPath, /, **words: object) -> None:
        self.findings.warn(code, self.origin(key), self.path, **words)

    def origin(self, key: KeyPath) -> KeyPath:
        is_top_level = key[0] in KEYS["clusterLevelKeys"]
        return key if is_top_level else origin(self.findings.values, self.path, key) or self.path + key

    def is_given(self, key: KeyPath) -> bool:
        """Whether the values set `key` at any level, as opposed to our defaults."""
        return origin(self.findings.values, self.path, key) is not None

    def sets(self, *key: str) -> bool:
        """Whether the group itself sets `key`, as opposed to inheriting it."""
        return lookup(self.findings.values.data, self.path + key) is not None
