"""For another tool's release: which edit in the repository made each cause."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from nodemill.common.errors import InputError
from nodemill.common.text import as_text
from nodemill.common.trees import KeyPath, format_key, leaves, lookup
from nodemill.plan.model import Cause, GroupPlan
from nodemill.values.documents import Document, decode, parse_documents
from nodemill.values.releases import Release

_SHORTEST_PART = 3  # a shorter value must match as a whole
_INLINE_VALUES: tuple[KeyPath, ...] = (("spec", "values"), ("spec", "source", "helm", "valuesObject"))


class Edit(NamedTuple):
    """One value that was set, changed or removed. The values may be secrets, and are only ever compared."""

    key: KeyPath
    names: tuple[str, ...]  # the same path, with the names of list entries in place of their positions
    before: str | None
    after: str | None
    source: str


class ChartChange(NamedTuple):
    clusters: frozenset[str]  # that it renders
    name: str
    before: str | None = None  # the versions, which a folder has none of
    after: str | None = None

    def __str__(self) -> str:
        return (
            f"{self.name} {self.before} to {self.after}" if self.before else f"{self.name} {self.after or ''}".strip()
        )


@dataclass(frozen=True)
class Edits:
    values: tuple[Edit, ...] = ()
    charts: tuple[ChartChange, ...] = ()
    entry: str | None = None  # the release's line in nodemill.yaml

    def traced(self, group: GroupPlan) -> GroupPlan:
        return replace(group, causes=tuple(self._traced(cause, group) for cause in group.causes))

    def _traced(self, cause: Cause, group: GroupPlan) -> Cause:
        sides = (cause.before, cause.after) if cause.unredacted == (None, None) else cause.unredacted
        was, now = ([as_text(leaf) for leaf in leaves(side) if isinstance(leaf, str | int | float)] for side in sides)
        charts = [chart for chart in self.charts if group.cluster in chart.clusters] or list(self.charts)
        pins = [edit for edit in self.values if edit.after and edit.after in (chart.after for chart in charts)]
        suspects = [edit for edit in self.values if edit not in pins and _has_brought(edit.after, was, now)]
        suspects = suspects or [edit for edit in self.values if not edit.after and _has_brought(edit.before, now, was)]
        if not suspects and charts:
            source = pins[0].source if pins else self.entry if charts[0].after else None
            return replace(cause, chart=", ".join(map(str, charts)), source=source)
        if not suspects and len({edit.source for edit in self.values}) == 1:
            suspects = list(self.values)
        best = max(suspects, key=lambda edit: _likelihood(edit, cause, group, was), default=None)
        return replace(cause, key=format_key(best.key), source=best.source) if best else cause


def edits_between(
    before: Mapping[str, bytes], after: Mapping[str, bytes], was: Release | None, now: Release | None, ref: str
) -> Edits:
    changed = [path for path in {**after, **before} if before.get(path) != after.get(path) and _may_hold_values(path)]
    # A chart that only one side uses has not changed, and any name may turn up among its many files.
    charts = tuple(
        path.removesuffix("Chart.yaml") for path in before.keys() ^ after.keys() if path.endswith("/Chart.yaml")
    )
    changed = [path for path in changed if not path.startswith(charts)]
    edits = [edit for path in changed for edit in _file_edits(path, before.get(path), after.get(path), ref)]
    for flag, text in now.flags if now else ():
        if now and was and (flag, text) not in was.flags:
            key, _, value = text.partition("=")
            edits.append(Edit(tuple(key.split(".")), tuple(key.split(".")), None, value, now.line or flag))
    return Edits(tuple(edits), entry=now.line if now else None)


def _may_hold_values(path: str) -> bool:
    return path.endswith((".yaml", ".yml", ".json", "Chart.lock")) and "templates" not in path.split("/")[:-1]


def _file_edits(path: str, before: bytes | None, after: bytes | None, ref: str) -> Iterator[Edit]:
    old, new = _values_in(path, before), _values_in(path, after)
    for names in new | old:
        was, now = old.get(names), new.get(names)
        if now and (not was or was.after != now.after):
            yield now._replace(before=was.after if was else None)
        elif was and not now:
            yield was._replace(before=was.after, after=None, source=f"{ref}:{was.source}")


def _values_in(path: str, content: bytes | None) -> dict[tuple[str, ...], Edit]:
    """Each value in a file as if it were new. A file that only Helm can read has none."""
    try:
        documents = parse_documents(decode(content or b"", path), path)
    except InputError:
        return {}
    return {edit.names: edit for document in documents for edit in _walk(path, document, document.data, (), ())}


def _walk(path: str, document: Document, tree: Any, key: KeyPath, names: tuple[str, ...]) -> Iterator[Edit]:
    if not key:
        names += tuple(str(name) for field in (("kind",), ("metadata", "name")) if (name := lookup(tree, field)))
    for step, line in document.lines.get(id(tree), {}).items():
        value = tree[step]
        name = lookup(value, ("name",)) if isinstance(step, int) else None
        inner = () if (*key, step) in _INLINE_VALUES else (*key, step), (*names, str(name or step))
        if isinstance(value, dict | list):
            yield from _walk(path, document, value, *inner)
        elif embedded := _embedded(path, value, line):
            yield from _walk(path, embedded, embedded.data, (), inner[1])
        else:
            yield Edit(*inner, None, as_text(value), f"{path}:{line}")


def _embedded(path: str, value: Any, line: int) -> Document | None:
    """The YAML in a block of text, as a ConfigMap of values or a patch has it."""
    try:
        documents = parse_documents(value, path, line + 1) if isinstance(value, str) and "\n" in value else []
    except InputError:
        return None
    return next((document for document in documents if isinstance(document.data, dict | list)), None)


def _holds(texts: list[str], value: str | None) -> bool:
    value = (value or "").removeprefix("v")
    is_part = len(value) >= _SHORTEST_PART and value not in ("true", "false")
    return bool(value) and any(value in text if is_part else value == text for text in texts)


def _has_brought(value: str | None, without: list[str], within: list[str]) -> bool:
    return _holds(within, value) and (value in within or not _holds(without, value))


def _likelihood(edit: Edit, cause: Cause, group: GroupPlan, was: list[str]) -> tuple[bool, ...]:
    """Several lines may have the same new value, such as one for the control plane and one for each group."""
    words = [name.lower() for name in edit.names]
    return (
        any(group.name.endswith(f"-{word}") or group.name == word for word in words),
        any("controlplane" in word.replace("-", "") for word in words) == group.is_control_plane,
        cause.field.rpartition(".")[2].lower() in words[-1],
        _holds(was, edit.before),
    )
