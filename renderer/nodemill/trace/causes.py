"""A difference between two descriptions of a group, traced to the key and line that made it."""

import re
from dataclasses import dataclass
from typing import Any

from nodemill.builders.control_plane.describe import raw_spellings
from nodemill.builders.kubeadm.describe import Hidden
from nodemill.builders.openstack.ports import count_network_ports
from nodemill.common.assets import DEFAULTS, TABLES
from nodemill.common.text import as_text
from nodemill.common.trees import KeyPath, format_key, holds, lookup, parse_key
from nodemill.groups.findings import levels_of
from nodemill.groups.model import NodeGroup
from nodemill.plan.model import Cause
from nodemill.values.layers import Values
from nodemill.values.schema import annotation, schema_path


@dataclass(frozen=True)
class Origin:
    """The values that a group came from. `label` names the git ref, for those of the base."""

    values: Values
    group: NodeGroup
    label: str = ""

    @property
    def levels(self) -> range:
        return range(len(levels_of(self.group.path)))

    def at(self, level: int, key: KeyPath) -> KeyPath:
        return levels_of(self.group.path)[level] + key

    def value(self, level: int, key: KeyPath) -> Any:
        return lookup(self.values.data, self.at(level, key))

    def has(self, level: int, name: str | int) -> bool:
        return self.value(level, (name,)) is not None

    def place(self, level: int, key: KeyPath) -> tuple[str, str | None]:
        path = self.at(level, key)
        source = self.values.source(path)
        return format_key(path), (f"{self.label}:{source}" if self.label and source else source) or None


def cause(key: KeyPath, before: Any, after: Any, replaces: bool, old: Origin | None, new: Origin) -> Cause:
    field = ".".join(filter(None, [annotation(key[:1], "x-field", key[0]), _dotted(key[1:])])).replace(".[", "[")
    # No checksum covers a secret, so a new one replaces nothing.
    replaces = replaces and not (isinstance(before, Hidden) or isinstance(after, Hidden))
    return Cause(field, _shown(before), _shown(after), *_trace(key, old, new, _is_reset(key, before, after)), replaces)


def _is_reset(key: KeyPath, before: Any, after: Any) -> bool:
    """Whether a switch is back at its default. Taking the key out explains that, and no other key does."""
    return isinstance(before, bool) and after is lookup(DEFAULTS["nodeGroupDefaults"], key)


def _dotted(path: KeyPath) -> str:
    return ".".join(f"[{step}]" if isinstance(step, int) else step for step in path)


def _shown(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _shown(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_shown(item) for item in value]
    return repr(value) if isinstance(value, Hidden) else value


def _trace(key: KeyPath, old: Origin | None, new: Origin, is_reset: bool) -> tuple[str, str | None]:
    """The key to blame, and its line. If we have the base's values, it is the key that changed or was removed."""
    candidates = [key, *_image_inputs(key, new), *map(parse_key, annotation(key[:1], "x-alsoFrom", ()))]
    if new.group.is_control_plane:
        candidates = [*raw_spellings(key), *candidates]
    edits = (_edit(candidate, old, new) for candidate in (*candidates, ("kubeadmDefaults",))) if old else ()
    if place := next(filter(None, edits), None):
        return place
    for candidate in candidates[:1] if is_reset else candidates:
        for level in new.levels:
            if new.value(level, written := _as_written(new, level, candidate)) is not None:
                return new.place(level, written)
    return format_key(new.at(-1 if schema_path(key, new.group.is_control_plane) == key else 0, key)), None


def _edit(key: KeyPath, old: Origin, new: Origin) -> tuple[str, str | None] | None:
    for level in (level for level in new.levels if old.has(level, key[0]) or new.has(level, key[0])):
        was, now = _as_written(old, level, key), _as_written(new, level, key)
        before, after = old.value(level, was), new.value(level, now)
        if before != after:
            # A removal: the file whose value won in the base no longer sets the key.
            files = [
                [source.rpartition(":")[0] for source, _ in side.values.history(side.at(level, path))]
                for side, path in ((old, was), (new, now))
            ]
            is_removed = before is not None and (
                not files[1] or (files[0][0] not in files[1] and files[1][0] in files[0])
            )
            return old.place(level, was) if is_removed else new.place(level, now)
        if after is not None:
            break  # it hides the levels below
    return None


def _image_inputs(key: KeyPath, origin: Origin) -> list[KeyPath]:
    template = as_text(origin.group.settings.get("machineImage")) if key == ("machineImage",) else ""
    return [tuple(path.split(".")) for path in re.findall(r"\.Values\.([\w.-]+)", template)]


def _as_written(origin: Origin, level: int, key: KeyPath) -> KeyPath:
    """`key` as this level spells it. Descriptions have one spelling, where values may have several."""
    if key[:2] == ("machineNetworking", "ports"):
        from_networks = count_network_ports(origin.group.settings)
        index = key[2] if len(key) > 2 and isinstance(key[2], int) else None
        if from_networks and (index is None or index < from_networks):
            return key[:1] if index is None else (key[0], "networks")
        key = key if index is None else (*key[:2], index - from_networks, *key[3:])

    written: KeyPath = ()
    for position, step in enumerate(key):
        container = origin.value(level, written)
        older = TABLES["selectors"]["olderSpellings"].get(step, step)
        ways = [(step,), (older,), ("filter", step), ("filter", older)]
        if way := next((way for way in ways if holds(lookup(container, way[:-1]), way[-1])), None):
            written += way
        elif step != "mirrors" or not isinstance(container, list):  # a registry may be its list of mirrors
            is_shorthand = isinstance(container, str) and position > 1  # and a mirror its URL
            return written if is_shorthand else written + key[position:]
    return written
