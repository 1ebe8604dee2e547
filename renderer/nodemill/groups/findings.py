"""Collects a release's problems and warnings, and traces each to the key and line that caused it."""

from typing import NamedTuple

from nodemill.common.assets import KEYS, chart_data
from nodemill.common.errors import Problem
from nodemill.common.trees import KeyPath, Map, lookup
from nodemill.groups.model import ReleaseSettings
from nodemill.values.layers import Values

# A required key, and the key that can stand in for it. If that is rejected, the first is not called missing.
_ALTERNATIVES = {"machineCount": "autoscale", "machineImage": "machineImageId", "machineFlavor": "machineSpec"}


def message(message_id: str, *arguments: object) -> str:
    """An error from `chart/files/messages.yaml`, which the chart raises too."""
    return str(chart_data("files/messages.yaml")[message_id] % arguments)


class Findings:
    def __init__(self, values: Values, rejected: set[KeyPath]) -> None:
        """`rejected` has the keys that the schema refused. Errors that only follow from those are not reported."""
        self.values = values
        self.rejected = rejected
        # By key and kind, so that a fault in the defaults is reported once and not for each group.
        self.problems: dict[tuple[KeyPath, str], Problem] = {}
        self.warnings: dict[tuple[KeyPath, str], Problem] = {}

    def refuse(self, message_id: str, path: KeyPath, *arguments: object) -> None:
        if (path, message_id) not in self.problems:
            self.problems[path, message_id] = self.values.problem(path, message(message_id, *arguments))

    def warn(self, path: KeyPath, text: str) -> None:
        if (path, text) not in self.warnings:
            self.warnings[path, text] = self.values.problem(path, text)


def origin(values: Values, group_path: KeyPath, key: KeyPath) -> KeyPath | None:
    """Where the values set `key` for a group. None if it is unset, or is one of our defaults."""
    levels = [group_path, ("nodeGroupDefaults",), *([()] if key[0] in KEYS["inheritedKeys"] else [])]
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
        causes = {(*level, name) for level in (self.path, ("nodeGroupDefaults",), ()) for name in suspects}
        if self.findings.rejected.isdisjoint({*causes, ("nodeGroupDefaults",)}):
            self.refuse(message_id, key, *arguments)

    def warn(self, key: KeyPath, text: str) -> None:
        self.findings.warn(self.origin(key), text)

    def origin(self, key: KeyPath) -> KeyPath:
        return origin(self.findings.values, self.path, key) or self.path + key

    def sets(self, *key: str) -> bool:
        """Whether the group itself sets `key`, as opposed to inheriting it."""
        return lookup(self.findings.values.data, self.path + key) is not None
