"""Promise 3: what each key renames, what renames nothing, and the checksums that users have stored."""

import hashlib
import json

import pytest

import nodemill
from nodemill.common.assets import DEFAULTS, KEYS
from nodemill.common.trees import format_key, parse_key
from nodemill.values.schema import VALUES_SCHEMA, inherited, rules_at
from tests.compatibility.record import RELEASES, stored_sample
from tests.support.effects import (
    BOOTSTRAP,
    EFFECT_OF,
    FIELD,
    MACHINE,
    PAIRED_EDITS,
    SINGLE_EDITS,
    before_and_after,
    expected_effect,
    expected_effect_in,
)
from tests.support.engines import BASE, ROOT, group_of, one_group
from tests.support.samples import (
    API_VERSIONS,
    EVERY_ACKNOWLEDGEMENT,
    EVERY_CLUSTER_KEY,
    EVERY_HOST_KEY,
    EVERY_KEY,
    EVERY_ROLLOUT_KEY,
    for_versions,
    leaves,
    paths,
)
from tools.reference import tables


def identities(objects):
    """For each group in turn, all that has its machines replaced."""
    found = {}
    for item in objects:
        if item["kind"] == "MachineDeployment":
            machine = item["spec"]["template"]["spec"]
            found[group_of(item)] = {
                MACHINE: machine["infrastructureRef"]["name"],
                BOOTSTRAP: machine["bootstrap"]["configRef"]["name"],
                FIELD: (machine["version"], machine.get("failureDomain")),
            }
        elif item["kind"] == "VNode" and item["metadata"]["labels"]["virt.dev/slot"] == "0":
            name = item["metadata"]["name"]
            found[group_of(item)] = {MACHINE: name, BOOTSTRAP: item["spec"]["cloudInit"]["configMap"]}
    return found


def changes(before, after):
    before, after = identities(before), identities(after)
    if len(before) == len(after):  # a renamed group is compared with what it was
        after = dict(zip(before, after.values(), strict=True))
    found = set()
    for group in before.keys() & after.keys():
        changed = {kind for kind in before[group] if before[group][kind] != after[group].get(kind, before[group][kind])}
        if FIELD not in before[group] and BOOTSTRAP in changed:
            changed.remove(MACHINE)  # fails unless new cloud-init data renames the VNode too
        found |= changed
    return found


def render(values):
    return nodemill.render(nodemill.Values(values), "prod")


@pytest.mark.parametrize(("sample", "path"), SINGLE_EDITS)
def test_what_a_change_renames(sample, path):
    assert changes(*map(render, before_and_after(sample, path))) == expected_effect_in(sample, path)


@pytest.mark.parametrize("key", PAIRED_EDITS)
def test_what_a_paired_change_renames(renderer, key):
    before, after = PAIRED_EDITS[key]
    effect = changes(renderer.render(one_group(), before).objects, renderer.render(one_group(), before, after).objects)
    assert effect == EFFECT_OF[parse_key(key)[0]]


def test_the_samples_set_every_key_of_the_schema():
    samples = [*EVERY_KEY, *EVERY_CLUSTER_KEY, *EVERY_ROLLOUT_KEY, EVERY_HOST_KEY, EVERY_ACKNOWLEDGEMENT]
    covered = {id(rule) for sample in samples for path in paths(sample) for rule in rules_at(VALUES_SCHEMA, path)}
    assert [key.name for keys, _ in tables().values() for key in keys if id(key.node) not in covered] == []


def test_the_schema_tells_the_truth_about_replacing():
    for sample in EVERY_KEY:
        for path in leaves(sample):
            if path[-1] not in {"x-notes", "node-role.kubernetes.io/gpu"}:
                assert inherited(VALUES_SCHEMA, path, "x-replaces") == bool(expected_effect(path)), format_key(path)


def test_the_first_registry_login_renames_the_bootstrap_template(renderer):
    login = {"registryAuth": {"ghcr.io": {"username": "a", "password": "b"}}}
    assert changes(renderer.render(one_group()).objects, renderer.render(one_group(), login).objects) == {BOOTSTRAP}


def test_api_versions_rename_nothing():
    sample = for_versions(EVERY_KEY[0], "v1beta2", "v1alpha6")
    assert all(not changes(render(sample), render(for_versions(sample, *versions))) for versions in API_VERSIONS)


def test_key_order_and_the_list_form_change_nothing(engine):
    def reversed_keys(tree):
        if isinstance(tree, dict):
            return {key: reversed_keys(tree[key]) for key in reversed(tree)}
        return [reversed_keys(item) for item in tree] if isinstance(tree, list) else tree

    sample = reversed_keys(EVERY_KEY[0])
    sample["nodeGroups"] = [{"name": name, **group} for name, group in sample["nodeGroups"].items()]
    assert engine.render(base=sample).text == engine.render(base=EVERY_KEY[0]).text


TAINTS = [{"key": "a", "effect": "NoSchedule"}, {"key": "b", "effect": "NoExecute"}]
MIRROR = {
    "url": "https://m.example.org",
    "capabilities": ["resolve", "pull"],
    "skipVerify": False,
    "overridePath": True,
}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({}, DEFAULTS),
        ({}, {"clusterName": "prod", "trustedCAs": {}, "additionalPackages": [], "registryMirrors": {"ghcr.io": []}}),
        ({}, one_group(rebuild="", machineRootVolume={"diskSize": 0}, machineSpec={"trunk": False, "tags": []})),
        ({}, one_group(machineSpec={"identityRef": {"type": "Secret", "name": "cloud", "cloudName": "openstack"}})),
        ({}, one_group(kubeadmConfigSpec={"format": "cloud-config", "files": [], "ntp": {"servers": None}})),
        (
            {},
            one_group(
                kubeadmConfigSpec={"joinConfiguration": {"nodeRegistration": {"imagePullPolicy": "IfNotPresent"}}}
            ),
        ),
        (
            one_group(machineNetworking={"ports": [{}]}),
            one_group(machineNetworking={"ports": [{"vnicType": "normal", "adminStateUp": True}]}),
        ),
        tuple(one_group(machineSpec={"securityGroups": [{"name": name} for name in names]}) for names in ("ab", "bab")),
        (one_group(nodeTaints=TAINTS), one_group(nodeTaints=TAINTS[::-1])),
        ({"additionalPackages": ["a", "b"]}, {"additionalPackages": ["b", "a", "a"]}),
        ({"trustedCAs": {"a": "one\ntwo"}}, {"trustedCAs": {"a": "one\r\ntwo\r\n"}}),
        ({"machineSSHKeyName": "a"}, one_group(machineSSHKeyName="a")),
        (
            {"registryMirrors": {"ghcr.io": [MIRROR["url"]]}},
            {"registryMirrors": {"ghcr.io": {"upstream": "https://ghcr.io", "mirrors": [MIRROR]}}},
        ),
        (
            one_group(machineNetworking={"networks": [{"filter": {"tags": "b, a", "projectId": "p"}}]}),
            one_group(machineNetworking={"ports": [{"network": {"filter": {"tags": ["a", "b"], "projectID": "p"}}}]}),
        ),
    ],
)
def test_another_spelling_changes_nothing(engine, one, other):
    assert engine.render(one_group(), one).objects == engine.render(one_group(), other).objects


def test_an_implied_field_stands_for_the_keys_that_it_was_meant_for():
    names = [key.name for title, (keys, _) in tables().items() if title.startswith("Group: ") for key in keys]
    namesakes = {field: [name for name in names if name.endswith(f".{field}")] for field in KEYS["impliedFields"]}
    assert {field: len(found) for field, found in namesakes.items() if len(found) != 1} == {"overwrite": 2, "type": 2}


def checksums(rendered):
    return {
        f"{item['kind']} {item['metadata']['name']}": value
        for item in rendered.objects
        for key, value in item["metadata"].get("annotations", {}).items()
        if key.endswith("/template-checksum")
    }


def test_checksums_cover_the_documented_json(engine):
    machine = (
        '{"template":{"spec":{"flavor":"<é\\u2028>","identityRef":{"cloudName":"openstack","name":"cloud"},'
        '"image":{"filter":{"name":"ubuntu"}},"ports":[{}]}}}'
    )
    bootstrap = (
        '{"kubeadmConfigSpec":{"joinConfiguration":{"nodeRegistration":{"kubeletExtraArgs":{"cloud-provider":"external"},'
        '"name":"{{ local_hostname }}"}}},"nodeLabels":{"capi.stackhpc.com/node-group":"web"},"osDistro":"ubuntu"}'
    )
    digests = {
        kind: hashlib.sha256(text.encode()).hexdigest() for kind, text in ((MACHINE, machine), (BOOTSTRAP, bootstrap))
    }
    rendered = engine.render('nodeGroups: {web: {machineFlavor: "<é\\u2028>", machineNetworking: {ports: [{}]}}}\n')
    assert checksums(rendered) == {f"{kind} prod-web-{digest[:8]}": digest for kind, digest in digests.items()}


FROZEN_CASES = {
    "smallest": ({**BASE, **one_group()}, "prod"),
    "long names": ({**BASE, "nodeGroups": {"workers-large-a": {}}}, "r" * 53),
    "xxh3": ({**BASE, **one_group(), "checksum": {"algorithm": "xxh3"}}, "prod"),
    **{f"every key {index}": (stored_sample(RELEASES[0], index), "prod") for index in range(7)},
}


@pytest.mark.parametrize("case", FROZEN_CASES)
def test_frozen_checksums(engine, case):
    """Users' machines carry these names. If this fails, the change is wrong: never edit an entry of the file."""
    values, release = FROZEN_CASES[case]
    if case == "xxh3" and not engine.is_renderer:
        assert "which Helm templates cannot compute" in engine.refusal(base=values)
    else:
        frozen = json.loads((ROOT / "tests/data/frozen_checksums.json").read_text())[case]
        assert checksums(engine.render(base=values, release=release)) == frozen
