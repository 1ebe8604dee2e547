"""Random values, valid and invalid, cut from the samples that set every key."""

import copy
import json
import os

from nodemill.common.errors import InputError
from nodemill.common.trees import format_key, lookup
from nodemill.rendering.fleet import resolve
from nodemill.values.layers import Values
from tests.support.samples import API_VERSIONS, EVERY_KEY, another_value, for_versions, leaves, paths

SEEDS = range(int(os.environ.get("NODEMILL_TEST_SEEDS", 200)))
AWKWARD_TEXT = [
    *["", " ", "0", "08", "1e3", "1234e56", "y", "no", "null", "~", "2026-01-02", "52:54:00:12:34:56", "=", "<<", "-"],
    *["a: b", "a #b", "- a", "'", '"', "\\", "%s", "<&>", "<no value>", "{{ x }}", "${HOME}", "`id`", "é😀", "a, b,,"],
    *["a\nb", "a\n", "a\n\n", "\na", " a\nb", "a \nb", "a\n\tb\n", "a\r\nb", "\x1b[0m", "a\u2028b\n", "a\u00a0", "\t"],
    *["---\nkind: Pod\n", "a\n...\n", "a\n# b", "word " * 40, "a\n\u3000", "a\n\u2029", " {{ a }}\n\n b\n\n", "{{\r"],
]
AWKWARD_VALUES = [
    None,
    True,
    False,
    0,
    1,
    -1,
    1.5,
    2.0,
    1e-7,
    0.00001,
    10**7,
    2**53 + 1,
    [],
    {},
    [{}],
    [None],
    "0%",
    "29s",
]
_MOSTLY_LARGE = [EVERY_KEY[0], EVERY_KEY[2], EVERY_KEY[6]] * 3 + EVERY_KEY[1:]


def random_case(random, samples=_MOSTLY_LARGE, versions=API_VERSIONS):
    """Layers of values, and further arguments for them."""
    values = copy.deepcopy(for_versions(random.choice(samples), *random.choice(versions)))
    edits = [_lend_key] * random.choice([0, 2, 6]) + [_unset] * random.choice([0, 3, 20])
    edits += [_set_awkward_text] * random.choice([0, 2, 5]) + [_set_awkward_value] * random.choice([0, 3])
    edits += [_switch_driver, _misspell, _use_old_openstack, _use_list_form][: random.randrange(5)]
    # Most edits spoil the values, so few of those stay: a case with one fault tests more than one with many.
    tolerance = random.choice([0, 0.25])
    for edit in edits:
        candidate = copy.deepcopy(values)
        edit(candidate, random)
        if is_valid(candidate) or random.random() < tolerance:
            values = candidate
    return [values, _overlay(values, random)], _flags(values, random)


def random_edit(values, random):
    """Valid values that differ from these valid ones in a few places, or sometimes in none."""
    for edit in random.choices([_unset, _set_awkward_text, _set_awkward_value, _bump], k=random.choice([1, 3, 8])):
        candidate = copy.deepcopy(values)
        edit(candidate, random)
        values = candidate if is_valid(candidate) else values
    return values


def _bump(values, random):
    *parent, key = path = random.choice(leaves(values))
    if isinstance(value := lookup(values, path), str | int):
        lookup(values, parent)[key] = another_value(path, value)


def is_valid(values):
    try:
        resolve(Values(values), "prod", "north")
    except InputError:
        return False
    return True


def _switch_driver(values, random):
    """A group with no keys of its own, which has to make do with whatever the defaults hold."""
    if isinstance(values["nodeGroups"], dict):
        values["nodeGroups"]["plain"] = {"driver": random.choice(["libvirt", "openstack", "kwok"])}


def _misspell(values, random):
    random.choice([values, values.get("nodeGroupDefaults") or {}])["machineFlavour"] = "big"


def _use_old_openstack(values, _):
    values["apiVersions"] = {"openstack": "v1alpha6"}


def _use_list_form(values, _):
    if isinstance(groups := values["nodeGroups"], dict):
        values["nodeGroups"] = [{"name": name, **group} for name, group in groups.items() if isinstance(group, dict)]


def _set_awkward_text(values, random):
    _set_awkwardly(values, random, AWKWARD_TEXT)


def _set_awkward_value(values, random):
    _set_awkwardly(values, random, AWKWARD_VALUES)


def _lend_key(values, random):
    """Gives a key of one group to the defaults, or to another group."""
    if isinstance(values["nodeGroups"], dict):
        groups = list(values["nodeGroups"].values())
        key, value = random.choice(list(random.choice(groups).items()))
        random.choice([values["nodeGroupDefaults"], random.choice(groups)])[key] = copy.deepcopy(value)


def _unset(values, random):
    """Removes an optional key, or leaves it bare."""
    *parent, key = random.choice([path for path in paths(values) if path[0] != "nodeGroups" or len(path) > 2])
    container = lookup(values, parent)
    if random.random() < 0.5:
        del container[key]
    else:
        container[key] = None


def _set_awkwardly(values, random, choices):
    free_text = ("content", "rebuild", "description", "gecos", "team", "owner", "password", "machineSSHKeyName", "tags")
    candidates = leaves(values)
    texts = [path for path in candidates if path[-1] in free_text or str(path[-2:-1]).endswith("Commands',)")]
    *parent, key = random.choice(texts if texts and random.random() < 0.5 else candidates)
    lookup(values, parent)[key] = copy.deepcopy(random.choice(choices))


def _overlay(values, random):
    """A second file that sets, or erases, one value outside any list."""
    path = random.choice([path for path in paths(values) if all(isinstance(step, str) for step in path)])
    overlay = random.choice([lookup(values, path)] * 9 + [None])
    for step in reversed(path):
        overlay = {step: overlay}
    return overlay


def _flags(values, random):
    arguments = []
    for path in random.sample(leaves(values), random.choice([0, 1, 3])):
        key, value = format_key(path), lookup(values, path)
        text = value if isinstance(value, str) else json.dumps(value)
        if random.random() < 0.3:
            arguments += ["--set-json", f"{key}={json.dumps(value)}"]
        elif text:
            flag = random.choice(["--set", "--set-string"]) if isinstance(value, str) else "--set"
            arguments += [flag, key + "=" + "".join(f"\\{c}" if c in ",\\{" else c for c in text)]
    return arguments
