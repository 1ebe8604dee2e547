"""Changes that do more, less or later than a glance suggests, against the plan's account of them."""

import json

import pytest

from nodemill.objects.writer import to_stream
from tests.cluster_api.edits import Edit
from tests.cluster_api.fields import cases
from tests.cluster_api.outcomes import plan_for, render
from tests.cluster_api.release import web
from tests.labs.cluster_api.api import RefusedError
from tests.support.repository import effects, planned

pytestmark = [pytest.mark.server, pytest.mark.xdist_group("cluster-api")]

AUTOSCALED = {"autoscale": True, "machineCountMin": 2, "machineCountMax": 4}
UUID = "0f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51"


def test_a_paused_group_rolls_only_once_resumed(deploy):
    edit = Edit("", web(paused=True), web(paused=True, machineFlavor="large"))
    (group,) = plan_for(edit).groups
    assert group.action == "replace"
    assert any("resumed" in note for note in group.notes)

    running = deploy("server-side", web())
    assert deploy("server-side", edit.before) == running
    assert deploy("server-side", edit.after) == running
    assert deploy("server-side", web(machineFlavor="large")).machine_sets.keys() - running.machine_sets.keys()


def test_a_group_that_starts_paused_creates_nothing(deploy):
    (group,) = plan_for(Edit("", {**web(), "nodeGroups": {}}, web(paused=True))).groups
    assert (group.action, group.machines.create) == ("create", 0)
    assert deploy("server-side", web(paused=True)).machine_sets == {}


@pytest.mark.parametrize("tool", ["apply", "helm3", "helm4"])
def test_every_tool_leaves_scales_and_rolls_as_the_live_plan_says(deploy, live_plan, tool):
    before = deploy(tool, web())
    for values in (web(nodeDrainTimeout="7m"), web(machineCount=3), web(machineCount=3, machineFlavor="large")):
        action = live_plan(values)["action"]
        after = deploy(tool, values)
        rolled = bool(after.machine_sets.keys() - before.machine_sets.keys())
        assert action == ("replace" if rolled else "scale" if after.machines != before.machines else "update")
        before = after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param(web(machineCount=3, pinnedNames={"selector": {"pool": "a"}}), web(machineCount=3), id="unpinned"),
        pytest.param(web(machineCount=3), {**web(machineCount=3), "projectPrefix": "example.org"}, id="projectPrefix"),
    ],
)
@pytest.mark.parametrize("machines", ["created"])
def test_the_plan_refuses_a_selector_that_abandons_the_machines(release, deploy, before, after):
    deploy("server-side", before)
    release.wait_for_machines(3)
    release.deploy(render(after, release.namespace.name))
    release.wait_for_machines(6)
    (error,) = plan_for(Edit("", before, after)).errors
    assert "abandon" in error


@pytest.mark.parametrize("key", ["machineImageId", "serverGroupId"])
def test_the_plan_refuses_a_malformed_id(release, deploy, key):
    deploy("server-side", web(**{key: UUID}))
    # Made from good values, and under new names, as the renderer need not render the bad ones.
    other = UUID.replace("0", "1")
    text = json.dumps(render(web(**{key: other}), release.namespace.name))
    with pytest.raises(RefusedError, match="uuid"):
        release.deploy(json.loads(text.replace(other, "abc")))
    (group,) = plan_for(Edit("", web(**{key: UUID}), web(**{key: "abc"}))).groups
    assert group.effect == "refused"


@pytest.mark.parametrize("tool", ["apply", "helm3", "helm4"])
@pytest.mark.parametrize(("count", "bounded"), [(10, 4), (0, 2)])
def test_the_live_plan_has_the_size_of_a_group_that_becomes_autoscaled(deploy, live_plan, tool, count, bounded):
    before = deploy(tool, web(machineCount=count))
    machines = live_plan(web(**AUTOSCALED))["machines"]
    after = deploy(tool, web(**AUTOSCALED))
    assert (before.machines, after.machines) == (count, bounded)
    assert machines["create"] - machines["delete"] == bounded - count


def test_the_live_plan_notes_that_a_higher_minimum_adds_no_machine(deploy, live_plan):
    before = deploy("apply", web(**AUTOSCALED))
    higher = web(**{**AUTOSCALED, "machineCountMin": 3})
    group = live_plan(higher)
    assert deploy("apply", higher) == before
    assert (before.machines, group["machines"]["create"]) == (2, 0)
    assert any("--enforce-node-group-min-size" in note for note in group["notes"])


@pytest.mark.parametrize(
    "hold", [{"paused": True}, {"rolloutStrategy": {"type": "OnDelete"}}], ids=["paused", "OnDelete"]
)
@pytest.mark.parametrize(("flavor", "replaced"), [("small", 0), ("large", 3)])
@pytest.mark.parametrize("machines", ["created"])  # OnDelete counts Machines
def test_the_live_plan_counts_the_rollout_that_was_held_back(release, deploy, live_plan, hold, flavor, replaced):
    (first,) = deploy("apply", web(machineCount=3)).machine_sets
    release.wait_for_machines(3)
    deploy("apply", held := web(machineCount=3, machineFlavor=flavor, **hold))
    assert any("Leaves 3 outdated machines running" in note for note in live_plan(held)["notes"]) == bool(replaced)
    resumed = web(machineCount=3, machineFlavor=flavor)
    assert live_plan(resumed)["machines"] == {"create": 0, "replace": replaced, "delete": 0}
    assert bool(deploy("apply", resumed).machine_sets.keys() - {first}) == bool(replaced)


@pytest.mark.parametrize("version", cases.VERSIONS)
def test_the_manifests_of_another_tool_against_the_cluster(release, tmp_path, version):
    """The server fills in defaults, and those are no change."""
    plane = cases.edited(cases.control_plane(version), {"kubeadmConfigSpec.preKubeadmCommands": ["true"]})
    workers = {**cases.deployment(version), "metadata": {"name": "web", "labels": {"app.kubernetes.io/instance": "a"}}}
    others = {**workers, "metadata": {**workers["metadata"], "name": "db"}}
    templates = [cases.machine_template(), cases.config_template()]
    for manifest in (*templates, plane, workers, others):
        release.namespace.apply(manifest)

    def plan(*objects):
        (tmp_path / "head.yaml").write_text(to_stream([*templates, *objects]))
        return planned("--live", "--head", tmp_path / "head.yaml", "-n", release.namespace.name)

    same = plan(plane, workers, others)
    assert (len(same["groups"]), effects(same), same["objects"], same["warnings"]) == (3, {}, [], [])
    for changes in ({"version": "v1.33.2"}, {"kubeadmConfigSpec.preKubeadmCommands": cases.ABSENT}):
        changed = plan(cases.edited(plane, changes), workers, others)
        assert (effects(changed), len(changed["groups"][0]["causes"])) == ({"pool": ("rollout", 3)}, 1)
    assert plan(plane, workers)["totals"] == {"create": 0, "replace": 0, "delete": 3}


@pytest.mark.parametrize("version", cases.VERSIONS)
def test_a_live_plan_names_a_field_that_a_template_has_lost(release, tmp_path, version):
    template, rest = cases.machine_template(), [cases.config_template(), cases.deployment(version)]
    for manifest in (cases.edited(template, {"template.spec.sshKeyName": "ops"}), *rest):
        release.namespace.apply(manifest)
    (tmp_path / "head.yaml").write_text(to_stream([template, *rest]))
    plan = planned("--live", "--head", tmp_path / "head.yaml", "-n", release.namespace.name)
    (warning,) = plan["warnings"]
    assert (plan["partial"], warning.rpartition(": ")[2]) == (True, "spec.template.spec.sshKeyName.")


def test_the_live_plan_of_manifests_counts_the_rollout_that_was_held_back(release, tmp_path):
    running = cases.deployment(cases.NEW)
    for manifest in (cases.machine_template(), cases.config_template(), running):
        release.namespace.apply(manifest)
    for version, expected in (("v1.33.1", ("inPlace", 0)), ("v1.33.2", ("rollout", 3))):
        release.namespace.reconciled("MachineDeployment", "pool")
        resumed = cases.edited(running, {"template.spec.version": version})
        release.namespace.apply(cases.edited(resumed, {"paused": True}))
        (tmp_path / "head.yaml").write_text(to_stream([cases.machine_template(), cases.config_template(), resumed]))
        plan = planned("--live", "--head", tmp_path / "head.yaml", "-n", release.namespace.name)
        assert effects(plan) == {"pool": expected}
