"""The edits of Cluster API groups that the plan is held to."""

import random
import tempfile
from dataclasses import dataclass

import nodemill
from tests.support.effects import PAIRED_EDITS, SINGLE_EDITS, before_and_after, expected_effect, setting
from tests.support.engines import BASE, group_of, one_group, write_layers
from tests.support.generator import SEEDS, is_valid, random_case, random_edit
from tests.support.samples import EVERY_KEY, for_versions, leaves

_OPENSTACK = "v1beta1"  # the only version that the lab's CAPO serves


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
    return [*_single_edits(), *_paired_edits(), *_version_switches(), *_random_edits()]


def _groups(values):
    """Those of Cluster API."""
    objects = nodemill.render(nodemill.Values(values), "prod")
    return [group_of(item) for item in objects if item["kind"] == "MachineDeployment"]


def _on(version, name, before, after, group=None):
    before, after = (for_versions(values, version, _OPENSTACK) for values in (before, after))
    return Edit(f"{version}-{name}", before, after, group)


def _single_edits():
    """Every key on v1beta2. On v1beta1, what only it can express, and each effect of each top-level or group key."""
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
            if is_on_both:
                yield _on("v1beta2", *edit)
            kind = (setting(path)[0], frozenset(expected_effect(path)))
            if kind not in seen or not is_on_both:
                yield _on("v1beta1", *edit)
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
