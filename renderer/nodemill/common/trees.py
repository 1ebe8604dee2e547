"""Paths into nested maps and lists."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

Map = dict[str, Any]
KeyPath = tuple[str | int, ...]


def lookup(tree: Any, path: Sequence[str | int], default: Any = None) -> Any:
    for step in path:
        if not (step in tree if type(tree) is dict else holds(tree, step)):  # the usual case, without a call
            return default
        tree = tree[step]
    return tree


def holds(container: Any, step: str | int) -> bool:
    if isinstance(container, dict):
        return step in container
    return isinstance(container, list) and isinstance(step, int) and step < len(container)


def without(tree: Any, path: Sequence[str | int]) -> Any:
    """A copy of `tree` that lacks `path`. Only the containers along the path are copied."""
    step, *rest = path
    if not holds(tree, step):
        return tree
    copy = tree.copy()
    if rest:
        copy[step] = without(tree[step], rest)
    else:
        del copy[step]
    return copy


def replaced(tree: Any, path: Sequence[str | int], value: Any) -> Any:
    """A copy of `tree` with `value` at `path`, which exists. Only the containers along the path are copied."""
    step, *rest = path
    copy = tree.copy()
    copy[step] = replaced(tree[step], rest, value) if rest else value
    return copy


def nested(path: KeyPath, value: Any) -> Map:
    """A map with nothing but `value` at `path`."""
    for step in reversed(path):
        value = {step: value}
    return dict(value)


def matching_paths(tree: Any, patterns: Iterable[KeyPath]) -> list[KeyPath]:
    """The paths at which `tree` has a value, for patterns in which * stands for every key or index."""
    found: list[KeyPath] = []
    for pattern in patterns:
        if "*" not in pattern:
            found += [] if lookup(tree, pattern) is None else [pattern]
            continue
        start, rest = pattern[: pattern.index("*")], pattern[pattern.index("*") + 1 :]
        inner = lookup(tree, start)
        steps = inner if isinstance(inner, dict) else range(len(inner)) if isinstance(inner, list) else ()
        found += [(*start, step, *path) for step in steps for path in matching_paths(inner[step], [rest])]
    return found


def leaves(tree: Any) -> Iterator[Any]:
    """Every value in it that is neither a map nor a list."""
    if isinstance(tree, dict | list):
        for item in tree.values() if isinstance(tree, dict) else tree:
            yield from leaves(item)
    else:
        yield tree


def texts(tree: Any) -> Iterator[str]:
    return (leaf for leaf in leaves(tree) if isinstance(leaf, str))


def format_key(path: KeyPath) -> str:
    """The path as `--set` spells it, such as `nodeGroups[0].nodeLabels.example\\.org/team`."""
    steps = (f"[{step}]" if isinstance(step, int) else "." + re.sub(r"[.\[,=\\]", r"\\\g<0>", step) for step in path)
    return "".join(steps).removeprefix(".")


def parse_key(key: str) -> KeyPath:
    """The inverse of `format_key`."""
    steps = re.findall(r"\[([0-9]+)\]|((?:\\.|[^.\[\\])+)", key, re.DOTALL)
    return tuple(int(index) if index else re.sub(r"\\(.)", r"\1", name, flags=re.DOTALL) for index, name in steps)
