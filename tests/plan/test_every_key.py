"""The plan for a change of each key, and for random changes."""

import random
from dataclasses import replace

import pytest

import nodemill
from nodemill.applying.machines.targets import target_from
from nodemill.common.trees import format_key, parse_key
from nodemill.plan.model import Machines
from nodemill.rendering.objects import objects
from nodemill.rollout.engine import assess
from nodemill.rollout.machine import Machine, State
from nodemill.rollout.target import Target
from nodemill.trace.explain import explain
from tests.support.effects import PAIRED_EDITS, SINGLE_EDITS, before_and_after, expected_effect_in, setting
from tests.support.engines import BASE, one_group
from tests.support.generator import is_valid, random_case, random_edit
from tests.support.plans import fleet_of, plan_between
from tests.support.samples import API_VERSIONS, EVERY_KEY, for_versions

# Keys whose change is neither a replacement nor an update of a group, with the actions that it gives.
OTHER_ACTIONS = {
    ("create", "delete"): "clusterName name",
    ("delete",): "enabled",
    ("scale",): "autoscale machineCount machineCountMax",
    (): "cloudCACert cloudName clouds controller uninstallStrategy drivers global join.kubeconfig join.kubeconfigSecret registryAuth reservedIPs x-notes",
}
CHANGES_ANOTHER_OBJECT = {
    "cloudCACert": "Secret",
    "cloudName": "Secret",
    "clouds": "Secret",
    "registryAuth": "Secret",
    "reservedIPs": "StaticIPAllocation",
}
# The description merges or sorts these, so the cause is their whole list or entry.
TRACED_TO = ("nodeTaints", "taints", "securityGroups", "sshAuthorizedKeys", "networks", "disks", "partitions", "hosts")


def expected_actions(key, replaces):
    listed = (
        set(found)
        for found, keys in OTHER_ACTIONS.items()
        if any(f"{key}.".replace("[", ".").startswith(f"{name}.") for name in keys.split())
    )
    return next(listed, {"replace" if replaces else "update"})


@pytest.mark.parametrize(("sample", "path"), SINGLE_EDITS)
def test_the_action_the_counts_and_the_cause(sample, path):
    before, after = before_and_after(sample, path)
    old, new = fleet_of(before), fleet_of(after)
    plan = plan_between(old, new)
    key = format_key(setting(path))
    is_ignored_count = path == ("nodeGroups", "booted", "machineCount")
    if key == "paused":  # without the cluster, nobody knows what the pause has held back
        (group,) = plan.changed_groups
        assert (group.effect, group.machines) == ("unknown", Machines(replace=group.existing))
        return

    assert {group.action for group in plan.changed_groups} == (
        set() if is_ignored_count else expected_actions(key, expected_effect_in(sample, path))
    )
    if "controller" in sample and path[0] in ("controller", "drivers", "uninstallStrategy"):
        assert "Deployment" in [item.kind for item in plan.objects]
    elif not plan.changed_groups:
        assert [item.kind for item in plan.objects] == [
            kind for name, kind in CHANGES_ANOTHER_OBJECT.items() if name == path[0]
        ]
    sizes = [{group.name: group.size.maximum for group in fleet.groups} for fleet in (old, new)]
    paused = {group.name for group in new.groups if group.settings["paused"]}
    for group in plan.changed_groups:
        was, now = (size.get(group.name, 0) for size in sizes)
        counts = {
            "create": Machines(create=0 if group.name in paused else now),
            "delete": Machines(delete=was),
            "replace": Machines(replace=was),
            "scale": Machines(create=max(now - was, 0), delete=max(was - now, 0)),
            "update": Machines(),
        }
        assert group.machines == counts[group.action]
        if key in ("clusterName", "name"):
            assert plan.warnings
            continue
        traced = next((path[: depth + 1] for depth, step in enumerate(path) if step in TRACED_TO), path)
        lines = {new.values.source(path[:length]) for length in range(len(traced), len(path) + 1)}
        blamed = [
            cause
            for cause in group.causes
            if cause.source in lines
            or (parse_key(cause.key) == path[: len(parse_key(cause.key))] and isinstance(path[-1], int))
        ]
        assert blamed, group.causes
        # A GPU's resource name is also in a label, which changes in place.
        every = any if key == "gpus.resourceName" else all
        assert every(cause.replaces == (group.action == "replace") for cause in blamed)
        assert all(cause.source for cause in group.causes)


@pytest.mark.parametrize("key", PAIRED_EDITS)
def test_paired_edits(key):
    before, after = PAIRED_EDITS[key]
    plan = plan_between(fleet_of(BASE, one_group(), before), fleet_of(BASE, one_group(), before, after))
    expected = {"driver": {"create", "delete"}, "cloudName": set()}.get(key, {"replace"})
    assert {group.action for group in plan.changed_groups} == expected
    if expected == {"replace"}:
        assert plan.totals == Machines(replace=1)
        assert any(cause.source.startswith("3.yaml:") for cause in plan.groups[0].causes), plan.groups[0].causes


def test_explain_agrees_with_the_plan_on_what_replaces():
    for case in SINGLE_EDITS:
        sample, path = case.values
        if path[0] == "nodeGroups" and all(isinstance(step, str) for step in path) and path[-1] != "enabled":
            (explained,) = explain(fleet_of(sample), path[1], format_key(path[2:]))
            assert explained.replaces == bool(expected_effect_in(sample, path)), path


def engine_targets(fleet):
    """By group, what the rollout engine would be asked to run."""
    groups = (item for item in objects(fleet) if item["kind"] == "VNodeGroup")
    return {item["metadata"]["name"]: target_from(item["metadata"]["name"], item["spec"], {}, None) for item in groups}


@pytest.mark.parametrize("seed", range(150))
@pytest.mark.slow
def test_a_random_edit_has_a_cause_and_disrupts_the_vnodes_that_the_engine_would(seed):
    generator = random.Random(seed)
    before = next(values for values in iter(lambda: random_case(generator)[0][0], None) if is_valid(values))
    old, new = fleet_of(before), fleet_of(random_edit(before, generator))
    was, now = engine_targets(old), engine_targets(new)
    outdated = 0
    for name, target in was.items():
        running = [Machine(item.name, item.name, item.key, item.driver, State.READY) for item in target.desired]
        outdated += len(assess(replace(now.get(name, Target(name)), on_delete=False), running).outdated)

    for knows_values in (True, False):
        groups = plan_between(old, new, knows_values).groups
        assert sum(group.machines.disrupted for group in groups if group.driver != "clusterapi") == outdated
        assert all(group.causes[0].replaces for group in groups if group.action == "replace")
    unchanged = nodemill.make_plan(new.values, "prod", base=nodemill.render(new.values, "prod"))
    assert (unchanged.changed_groups, unchanged.objects, len(unchanged.groups)) == ([], (), len(new.groups))


@pytest.mark.parametrize("versions", API_VERSIONS, ids="-".join)
def test_another_api_version_is_the_only_cause(versions):
    sample = for_versions(EVERY_KEY[0], "v1beta2", "v1alpha6")
    for other in API_VERSIONS:
        plan = plan_between(fleet_of(for_versions(sample, *versions)), fleet_of(for_versions(sample, *other)))
        assert {group.action for group in plan.groups} == {"none" if other == versions else "update"}
        assert all(cause.key.startswith("apiVersions.") for group in plan.groups for cause in group.causes)


@pytest.mark.parametrize("sample", [0, 2])
def test_the_list_form_is_no_change(sample):
    as_map = EVERY_KEY[sample]
    as_list = {**as_map, "nodeGroups": [{"name": name, **group} for name, group in as_map["nodeGroups"].items()]}
    assert plan_between(fleet_of(as_map), fleet_of(as_list)).changed_groups == []
