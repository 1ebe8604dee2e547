"""No text and no list can grow past a limit of Cluster API's or CAPO's CRDs and still render."""

import pytest

from nodemill.common.errors import InputError
from nodemill.common.trees import format_key, lookup
from nodemill.rendering.objects import objects
from tests.support.plans import fleet_of
from tests.support.samples import EVERY_KEY, edited, for_versions, paths
from tools.upstream_crds import cluster_api_crds, openstack_crd


def limited(value, schema, path=()):
    """Each text or list that has a limit, with its path and that limit."""
    if limit := schema.get("maxLength") or schema.get("maxItems") or schema.get("maxProperties"):
        yield path, (value, limit)
    if isinstance(value, dict):
        for name, item in value.items():
            rule = schema.get("properties", {}).get(name) or schema.get("additionalProperties")
            yield from limited(item, rule if isinstance(rule, dict) else {}, (*path, name))
    for index, item in enumerate(value if isinstance(value, list) else ()):
        yield from limited(item, schema.get("items", {}), (*path, index))


def grown(value, by):
    if isinstance(value, str):
        middle = next((index for index, character in enumerate(value) if character.isalnum()), 0)
        return value[:middle] + value[middle : middle + 1] * by + value[middle:]
    if isinstance(value, dict):
        return value | {f"k{number}": next(iter(value.values())) for number in range(by)}
    return value + [distinct(value[-1], number) for number in range(by)]


def distinct(entry, number):
    if isinstance(entry, dict):
        return entry | {key: f"{entry[key]}{number}" for key in ("key", "name", "path") if key in entry}
    return f"{entry}{number}" if isinstance(entry, str) else entry


@pytest.mark.parametrize("versions", [("v1beta1", "v1beta1"), ("v1beta2", "v1beta2")], ids="-".join)
def test_no_limit_can_be_passed(versions):
    crds = [*cluster_api_crds(versions[0]), openstack_crd(versions[1])]
    schemas = {crd["spec"]["names"]["kind"]: crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"] for crd in crds}

    def limits(values):
        try:
            manifests = list(objects(fleet_of(values)))
        except InputError:
            return {}
        found = (limited(item, schemas.get(item["kind"], {}), (item["kind"],)) for item in manifests)
        return {path: entry for entries in found for path, entry in entries}

    passed, tried = [], 0
    sample = for_versions(EVERY_KEY[0], *versions)
    for name, group in sample["nodeGroups"].items():
        values = {**sample, "nodeGroups": {name: group}}
        before = limits(values)
        assert before, name
        for path in (
            path for path in paths(values) if isinstance(value := lookup(values, path), str | list | dict) and value
        ):
            value = lookup(values, path)
            after = limits(edited(values, path, grown(value, 1)))
            room = [
                limit - len(item)
                for at, (item, limit) in after.items()
                if len(item) == len(before.get(at, [item])[0]) + 1
            ]
            if room:
                tried += 1
                outcome = limits(edited(values, path, grown(value, min(room) + 2)))
                passed += [(format_key(path), at, limit) for at, (item, limit) in outcome.items() if len(item) > limit][
                    :1
                ]
    assert (passed, tried > 80) == ([], True), "\n".join(map(str, passed))
