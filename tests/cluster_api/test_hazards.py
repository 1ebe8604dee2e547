"""Changes that do more, less or later than a glance suggests, against the plan's account of them."""

import json

import pytest

import nodemill
from tests.cluster_api.edits import Edit, merged
from tests.cluster_api.known_faults import expect, known_fault
from tests.cluster_api.outcomes import plan_for, render
from tests.cluster_api.release import Release
from tests.labs.cluster_api.api import RefusedError
from tests.support.engines import BASE, ROOT, one_group, run_nodemill, write_layers

pytestmark = [pytest.mark.server, pytest.mark.xdist_group("cluster-api")]

AUTOSCALED = {"autoscale": True, "machineCountMin": 2, "machineCountMax": 4}
UUID = "0f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51"


@pytest.fixture
def release(lab, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", str(lab.kubeconfig))
    release = Release(lab.new_namespace())
    release.add_cluster("prod")
    return release


@pytest.fixture
def arguments(release, tmp_path):
    """Of Helm or nodemill, for these values."""
    return lambda values: ["-n", release.namespace.name, *write_layers(tmp_path, [values])]


@pytest.fixture
def deploy(lab, release, arguments):
    """With a tool. Gives the group's state."""

    def deploy(tool, values):
        if tool == "apply":
            result = run_nodemill("apply", "prod", "--yes", *arguments(values))
            assert result.status == 0, result.out + result.err
        elif tool == "server-side":
            release.deploy(render(values, release.namespace.name))
        else:
            lab.helm(tool, "upgrade", "--install", "prod", ROOT / "chart", *arguments(values))
        return release.state()["prod-web"]

    return deploy


@pytest.fixture
def live_plan(arguments):
    def live_plan(values):
        result = run_nodemill("plan", "prod", "--live", "--format", "json", *arguments(values))
        (group,) = json.loads(result.out)["groups"]
        return group

    return live_plan


def web(**keys):
    return merged(BASE, one_group(**keys))


def is_refused_by_the_plan(before, after):
    try:
        plan = plan_for(Edit("", before, after))
    except nodemill.InputError:
        return True
    return bool(plan.errors) or any(group.action == "refused" for group in plan.groups)


def test_a_paused_group_rolls_only_once_resumed(deploy):
    edit = Edit("", web(paused=True), web(paused=True, machineFlavor="large"))
    (planned,) = plan_for(edit).groups
    assert planned.action == "replace"
    assert any("resumed" in note for note in planned.notes)

    running = deploy("server-side", web())
    assert deploy("server-side", edit.before) == running
    assert deploy("server-side", edit.after) == running
    assert deploy("server-side", web(machineFlavor="large")).machine_sets.keys() - running.machine_sets.keys()


@pytest.mark.parametrize("tool", ["apply", "helm3", "helm4"])
def test_every_tool_leaves_scales_and_rolls_as_the_live_plan_says(deploy, live_plan, tool):
    before = deploy(tool, web())
    for values in (web(nodeDrainTimeout="7m"), web(machineCount=3), web(machineCount=3, machineFlavor="large")):
        action = live_plan(values)["action"]
        after = deploy(tool, values)
        rolled = bool(after.machine_sets.keys() - before.machine_sets.keys())
        assert action == ("replace" if rolled else "scale" if after.machines != before.machines else "update")
        before = after


@known_fault("the plan allows a new selector, which doubles the group at once")
@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param(web(machineCount=3, pinnedNames={"selector": {"pool": "a"}}), web(machineCount=3), id="unpinned"),
        pytest.param(web(machineCount=3), {**web(machineCount=3), "projectPrefix": "example.org"}, id="projectPrefix"),
    ],
)
def test_the_plan_refuses_a_selector_that_abandons_the_machines(lab, before, after):
    namespace = lab.new_namespace()
    release = Release(namespace)
    release.add_cluster("prod", creates_machines=True)

    def wait_for_machines(count):
        def staying():
            return [live for live in namespace.all("Machine") if "deletionTimestamp" not in live["metadata"]]

        namespace.wait_until(lambda: len(staying()) == count, f"there are {count} Machines")

    release.deploy(render(before, namespace.name))
    wait_for_machines(3)
    release.deploy(render(after, namespace.name))
    wait_for_machines(6)
    expect(is_refused_by_the_plan(before, after), "it has no error")


@known_fault("the plan says replace for an ID that is no UUID, but the template is refused")
@pytest.mark.parametrize("key", ["machineImageId", "serverGroupId"])
def test_the_plan_refuses_a_malformed_id(release, deploy, key):
    deploy("server-side", web(**{key: UUID}))
    # Made from good values, and under new names, as the renderer need not render the bad ones.
    other = UUID.replace("0", "1")
    text = json.dumps(render(web(**{key: other}), release.namespace.name))
    with pytest.raises(RefusedError, match="uuid"):
        release.deploy(json.loads(text.replace(other, "abc")))
    expect(is_refused_by_the_plan(web(**{key: UUID}), web(**{key: "abc"})), "it has no error")


@pytest.mark.parametrize(
    ("tool", "count"),
    [
        pytest.param("helm3", 10, marks=known_fault("the live plan keeps the count, but Helm cuts it to the maximum")),
        pytest.param("helm4", 10, marks=known_fault("the live plan keeps the count, but Helm cuts it to the maximum")),
        pytest.param("helm3", 0, marks=known_fault("the live plan keeps the count, but Helm raises it to the minimum")),
        pytest.param("helm4", 0, marks=known_fault("the live plan keeps the count, but Helm raises it to the minimum")),
        ("apply", 10),
        ("apply", 0),
    ],
)
def test_the_live_plan_has_the_size_of_a_group_that_becomes_autoscaled(deploy, live_plan, tool, count):
    before = deploy(tool, web(machineCount=count))
    planned = live_plan(web(**AUTOSCALED))["machines"]
    after = deploy(tool, web(**AUTOSCALED))
    assert before.machines == count
    expect(after.machines == count + planned["create"] - planned["delete"], f"{planned}, but {after.machines} are left")


@known_fault("the plan does not say that a higher minimum adds no machine")
def test_the_live_plan_notes_that_a_higher_minimum_adds_no_machine(deploy, live_plan):
    before = deploy("apply", web(**AUTOSCALED))
    higher = web(**{**AUTOSCALED, "machineCountMin": 3})
    planned = live_plan(higher)
    assert deploy("apply", higher) == before
    assert (before.machines, planned["machines"]["create"]) == (2, 0)
    expect(any("minimum" in note for note in planned["notes"]), "it has no note")
