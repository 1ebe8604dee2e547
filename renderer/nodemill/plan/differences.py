"""Where two objects differ, field by field, in a form that a report may show."""

import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from nodemill.common.trees import KeyPath, lookup
from nodemill.objects.redaction import hide, is_hidden
from nodemill.objects.reference import Reference
from nodemill.plan.model import Cause, Effect

_NO_ENTRY = sys.maxsize  # the position of an entry in the list that lacks it


class Change(NamedTuple):
    cause: Cause
    effect: Effect


class Difference(NamedTuple):
    path: KeyPath  # an entry of a list is given by its name or path, if all have one
    before: Any
    after: Any
    shown: tuple[Any, Any]  # the same two, without secrets

    def as_change(self, effect: Effect) -> Change:
        replaces = effect in (Effect.ROLLOUT, Effect.UNKNOWN)
        cause = Cause(dotted(self.path), *self.shown, replaces=replaces, unredacted=(self.before, self.after))
        return Change(cause, effect)


def differences(before: Any, after: Any, path: KeyPath = ()) -> Iterator[Difference]:
    if before != after:
        yield from _narrowed(Difference(path, before, after, (hide(before), hide(after))))


def dotted(path: KeyPath) -> str:
    steps = (f".{step}" if isinstance(step, str) and step.isidentifier() else f"[{step}]" for step in path)
    return "".join(steps).removeprefix(".")


def _narrowed(whole: Difference) -> Iterator[Difference]:
    path, before, after, (shown_before, shown_after) = whole
    if before == after or (is_hidden(before) and before == shown_after):  # as when the base is a golden file
        return
    if steps := _steps(before, after, shown_before, shown_after):
        for name, old, new in steps:
            shown = lookup(shown_before, (old,)), lookup(shown_after, (new,))
            part = Difference((*path, name), lookup(before, (old,)), lookup(after, (new,)), shown)
            yield from [part] if _NO_ENTRY in (old, new) else _narrowed(part)
    elif isinstance(before, Reference) or isinstance(after, Reference):
        yield whole._replace(shown=_shown_references(before, after))
    else:
        yield whole


def _steps(*sides: Any) -> list[tuple[str | int, str | int, str | int]]:
    """The parts to compare, each with its name and its key on either side. A single value has none."""
    before, after = sides[:2]
    if all(isinstance(side, dict | None) for side in sides):
        return [(key, key, key) for key in {**(after or {}), **(before or {})}]
    if not all(isinstance(side, list | None) for side in sides):
        return []
    old, new = _positions(before or []), _positions(after or [])
    if old is not None and new is not None:
        is_reordered = [name for name in old if name in new] != [name for name in new if name in old]
        return (
            [] if is_reordered else [(name, old.get(name, _NO_ENTRY), new.get(name, _NO_ENTRY)) for name in new | old]
        )
    are_alike = before and after and len(before) == len(after) and isinstance(after[0], dict)
    return [(index, index, index) for index in range(len(after))] if are_alike else []


def _positions(entries: list[Any]) -> dict[str, int] | None:
    """By name or path, if that tells the entries apart."""
    names = [lookup(entry, ("name",)) or lookup(entry, ("path",)) for entry in entries]
    positions = {name: index for index, name in enumerate(names) if isinstance(name, str)}
    return positions if len(positions) == len(entries) else None


def _shown_references(before: Any, after: Any) -> tuple[Any, Any]:
    """A reference is shown by its name, and in full where its kind changes too."""
    is_one_kind = len({side.kind for side in (before, after) if isinstance(side, Reference)}) == 1

    def shown(side: object) -> object:
        if not isinstance(side, Reference):
            return side
        return side.name if is_one_kind else f"{side.kind}.{side.kind.group}/{side.name}"

    return shown(before), shown(after)
