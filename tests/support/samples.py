"""Values that set every key, and ways to change them."""

import copy
import re

from nodemill.common.trees import lookup
from nodemill.values.schema import VALUES_SCHEMA, rules_at
from tests.support.engines import ROOT, parse_objects

*EVERY_KEY, KEYS_BY_EFFECT = parse_objects((ROOT / "tests/data/every_key.yaml").read_text())
*EVERY_CLUSTER_KEY, CLUSTER_KEYS_BY_EFFECT = parse_objects((ROOT / "tests/data/every_cluster_key.yaml").read_text())
EVERY_ROLLOUT_KEY = parse_objects((ROOT / "tests/data/every_rollout_key.yaml").read_text())
(EVERY_HOST_KEY,) = parse_objects((ROOT / "tests/data/every_host_key.yaml").read_text())
_CODES = {"acknowledge": ["capacity-unit"]}
EVERY_ACKNOWLEDGEMENT = {**_CODES, "nodeGroups": {"web": _CODES}, "controlPlane": _CODES}
API_VERSIONS = [(capi, capo) for capi in ("v1beta1", "v1beta2") for capo in ("v1alpha6", "v1beta1", "v1beta2")]
CLUSTER_VERSIONS = [versions for versions in API_VERSIONS if "v1alpha6" not in versions]

_NOT_FOR = {"v1alpha6": ("modern", "referenced")}


def for_versions(values, cluster_api, openstack):
    """The sample for these API versions, without the groups that they cannot express."""
    left_out = {*_NOT_FOR.get(openstack, ()), *(["retrying"] if cluster_api == "v1beta2" else [])}
    groups = values["nodeGroups"]
    if isinstance(groups, dict):
        groups = {name: group for name, group in groups.items() if name not in left_out}
    return {**values, "apiVersions": {"clusterAPI": cluster_api, "openstack": openstack}, "nodeGroups": groups}


def paths(tree, path=()):
    """The path of every value in the tree, containers first."""
    children = tree.items() if isinstance(tree, dict) else enumerate(tree) if isinstance(tree, list) else ()
    for step, child in children:
        yield (*path, step)
        yield from paths(child, (*path, step))


def leaves(tree):
    return [path for path in paths(tree) if not isinstance(lookup(tree, path), dict | list)]


def edited(tree, path, value):
    tree = copy.deepcopy(tree)
    lookup(tree, path[:-1])[path[-1]] = value
    return tree


def another_value(path, value):
    """A different value that the schema allows at `path`; None if it allows no other."""
    options = next((rule["enum"] for rule in rules_at(VALUES_SCHEMA, path) if "enum" in rule), None)
    if options:
        return next((option for option in options if option not in (value, None)), None)
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return value + 1
    changed, count = re.subn(r"[0-9](?=[^0-9]*$)", lambda digit: str(int(digit[0]) % 9 + 1), value)
    return changed if count else value + "x"
