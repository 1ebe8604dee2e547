"""The edits of Cluster API groups that the plan is held to."""

import itertools
import os
import random
import tempfile
from dataclasses import dataclass

import nodemill
from tests.support.effects import PAIRED_EDITS, SINGLE_EDITS, before_and_after, expected_effect, setting
from tests.support.engines import BASE, group_of, one_group, write_layers
from tests.support.generator import SEEDS, is_valid, random_case, random_edit
from tests.support.samples import EVERY_KEY, for_versions, leaves

_OPENSTACK = "v1beta1"  # the only version that the lab's CAPO serves
_ONE_IN = 1 if os.environ.get("NODEMILL_TEST_ALL_FIELDS") else 8
_UNALIKE = ("pinnedNames", "rolloutStrategy")  # Cluster API treats each key below these in a way of its own


@dataclass(frozen=True)
class Edit:
    name: str
    before: dict
    after: dict
    group: str | None = None  # the one whose key is edited
    asks_every_group: bool = False


def merged(*layers):
    with tempfile.TemporaryDirectory() as folder:
        return nodemill.load_values(*write_layers(folder, layers)[1::2]).data


def all_edits():
    return [*_share(_single_edits()), *_paired_edits(), *_version_switches(), *_random_edits()]


def _share(edits_and_kinds):
    """The first edit of each kind, and a share of those that repeat one."""
    seen, repeats = set(), itertools.count()
    for edit, kind in edits_and_kinds:
        if kind not in seen or next(repeats) % _ONE_IN == 0:
            yield edit
        seen.add(kind)


def _groups(values):
    """Those of Cluster API."""
    objects = nodemill.render(nodemill.Values(values), "prod")
    return [group_of(item) for item in objects if item["kind"] == "MachineDeployment"]


def _on(version, name, before, after, group=None):
    before, after = (for_versions(values, version, _OPENSTACK) for values in (before, after))
    return Edit(f"{version}-{name}", before, after, group)


def _single_edits():
    """Every key on v1beta2. On v1beta1, what only it can express, and each effect of each top-level or group key.

    Each comes with its kind, which it shares with the edits that ask the same of Cluster API.
    """
    seen = set()
    for number, sample in enumerate(EVERY_KEY):
        groups, newer_groups = _groups(sample), _groups(for_versions(sample, "v1beta2", _OPENSTACK))
        paths = [case.values[1] for case in SINGLE_EDITS if case.values[0] is sample]
        paths += [path for path in leaves(sample) if "pinnedNames" in path and path not in paths]
        for path in paths:
            group = _group_at(sample, path)
            if not groups or group not in (None, *groups) or path[0] == "apiVersions":
                continue
            edit = (f"{number}-{'.'.join(map(str, path))}", *before_and_after(sample, path), group)
            is_on_both = group in (None, *newer_groups)
            kind = (setting(path)[0], frozenset(expected_effect(path)))
            own_kind = path if kind[0] in _UNALIKE or not is_on_both else kind
            if is_on_both:
                yield _on("v1beta2", *edit), own_kind
            if kind not in seen or not is_on_both:
                yield _on("v1beta1", *edit), own_kind
            seen.add(kind)


def _group_at(sample, path):
    if path[0] != "nodeGroups":
        return None
    return sample["nodeGroups"][path[1]].get("name", path[1])


def _paired_edits():
    for key, (before, after) in PAIRED_EDITS.items():
        sides = merged(BASE, one_group(), before), merged(BASE, one_group(), before, after)
        if any(map(_groups, sides)):
            yield from (_on(version, f"paired-{key}", *sides) for version in ("v1beta1", "v1beta2"))


def _version_switches():
    for number, sample in enumerate(EVERY_KEY):
        newer = for_versions(sample, "v1beta2", _OPENSTACK)
        older = for_versions(newer, "v1beta1", _OPENSTACK)
        if _groups(newer):
            yield Edit(f"to-v1beta2-{number}", older, newer, asks_every_group=True)
            yield Edit(f"to-v1beta1-{number}", newer, older, asks_every_group=True)


def _random_edits():
    for seed in range(len(SEEDS) // 20):
        generator = random.Random(seed)
        before = after = None
        while not (_is_served(before) and _is_served(after) and before != after):
            before = random_case(generator)[0][0]
            after = random_edit(before, generator) if _is_served(before) else None
        yield Edit(f"random-{seed}", before, after, asks_every_group=True)


def _is_served(values):
    if not values or not is_valid(values):
        return False
    return (values.get("apiVersions") or {}).get("openstack") == _OPENSTACK and bool(_groups(values))
