"""Refuses text and lists that are longer than Cluster API's CRDs allow. VNodes have no such limits."""

from collections.abc import Iterator
from typing import Any

from nodemill.common.assets import FACTS
from nodemill.common.trees import KeyPath, Map, format_key
from nodemill.groups.findings import Draft
from nodemill.groups.inheritance import reads_only

_LIMITS = FACTS["limits"]


@reads_only(*_LIMITS)
def check_limits(draft: Draft) -> None:
    for message_id, key, limit in _exceeded(draft.settings, _LIMITS, ()):
        draft.refuse(message_id, key, limit, format_key(key))


def check_totals(draft: Draft, spec: Map, taints: list[Map] | None) -> None:
    """`spec` has the lists of a kubeadmConfigSpec, with what we add to them."""
    lists = {**spec, "taints": taints}
    for name, most in _LIMITS["totals"].items():
        if len(lists.get(name) or ()) > most:
            draft.refuse("tooManyInAll", ("kubeadmConfigSpec", name), most, name)


def _exceeded(value: Any, rule: Any, key: KeyPath) -> Iterator[tuple[str, KeyPath, int]]:
    if isinstance(rule, dict):
        for name in sorted(rule.keys() & (value or {}).keys()):
            yield from _exceeded(value[name], rule[name], (*key, name))
    elif isinstance(rule, int):
        if isinstance(value, str) and len(value) > rule:
            yield "tooLong", key, rule
    elif value:
        most, *of_entries = rule
        if most and len(value) > most:
            yield "tooMany", key, most
        for index, entry in enumerate(value if of_entries else ()):
            yield from _exceeded(entry, of_entries[0], (*key, index))
