"""`apply` on simulated Nodes, with no controller."""

import re

import pytest

from nodemill.objects import kinds
from tests.compatibility.machines import each_release, upgraded
from tests.support.controller import KWOK, is_available

pytestmark = [pytest.mark.server, pytest.mark.xdist_group("controller")]

DIRECT = {"controller": {"enabled": False}}


def test_a_rollout_a_drain_and_a_removal(controlled):
    def stages():
        return [name for name in controlled.get("stages") if name.endswith(f".{controlled.name}")]

    controlled.write({"web": KWOK}, **DIRECT)
    assert "3 created" in controlled.apply().out
    old = controlled.uids()
    assert (sum(map(is_available, controlled.nodes().values())), len(stages()), controlled.all("VNode")) == (3, 2, [])
    assert "No changes" in controlled.apply().out

    controlled.run_pod("database", min(old))
    controlled.write({"web": {**KWOK, "rebuild": "1", "nodeDrainTimeout": "2s"}}, **DIRECT)
    result = controlled.apply()
    assert ("3 replaced" in result.out, "database cannot be evicted: The disruption budget" in result.err) == (
        True,
        True,
    )
    assert re.search(rf"{min(old)}: draining \(\d of 3, until \d\d:\d\d:\d\d\)", result.err), result.err

    controlled.run_pod("cache", min(controlled.uids()))
    result = controlled.run("destroy", "--yes")
    assert (result.status, f"run {controlled.namespace}/cache" in result.out, len(controlled.nodes())) == (1, True, 3)
    controlled.kubectl("delete", "pdb", "cache")
    assert controlled.run("destroy", "--yes", "--set", "uninstallStrategy=RemoveWorkloads").status == 0
    assert (controlled.nodes(), stages()) == ({}, [])
    assert all(
        "deletionTimestamp" in pod["metadata"] for pod in controlled.all("Pod") if pod["metadata"]["name"] == "cache"
    )


@pytest.mark.parametrize(("slot", "reason"), [(0, "{} is missing"), (2, "it has 2 machines, and the values ask for 3")])
def test_a_machine_that_was_deleted_by_hand_is_not_blamed_on_the_count(controlled, slot, reason):
    controlled.write({"web": KWOK}, **DIRECT)
    controlled.apply()
    name = sorted(controlled.nodes())[slot]
    controlled.kubectl("delete", "node", name)
    assert f"adds 1 machine\n    because {reason.format(name)}" in controlled.run("plan", "--live").out


def test_nodes_that_nothing_makes_ready_point_to_kwok_and_stay_until_it_runs(controlled):
    control_plane = controlled.cluster.control_plane
    controlled.write({"web": {**KWOK, "machineCount": 1}}, **DIRECT)
    control_plane.kill("kwok")
    try:
        result = controlled.run("apply", "--yes", "--timeout", "1s")
    finally:
        control_plane.start_kwok()
    assert (result.status, "check that kwok is running" in result.err) == (3, True), result.err
    made = controlled.uids()
    controlled.apply()
    assert (controlled.uids(), sum(map(is_available, controlled.nodes().values()))) == (made, 1)


def test_other_nodes_are_left_alone(controlled):
    controlled.write({"web": {**KWOK, "machineCount": 1}}, **DIRECT)
    name = controlled.run("status").out.splitlines()[1].split()[3]
    nodes = controlled.client.api(kinds.NODE)
    nodes.create({"metadata": {"name": name, "annotations": {"kwok.x-k8s.io/node": "fake"}}})
    assert f"a Node {name} exists, and is no machine of this release" in controlled.run("apply", "--yes").err
    controlled.write({"other": KWOK}, **DIRECT)
    controlled.apply()
    assert controlled.run("destroy", "--yes").status == 0
    assert "phase" not in nodes.get(name)["status"]  # our Stages did not select it
    nodes.delete(nodes.get(name))


@each_release
def test_nodes_that_an_earlier_release_made_are_left_alone(controlled, record):
    controlled.namespace, controlled.name = "default", f"stored-{record.name}"
    controlled.write({"web": {**KWOK, "nodeLabels": {"node-role.kubernetes.io/web": ""}}}, **DIRECT)
    upgraded(record, "kwok", controlled)
    before = controlled.uids()
    controlled.apply()  # which waits for kwok to make them Ready
    assert (controlled.uids(), len(before), "No changes" in controlled.apply().out) == (before, 3, True)
    assert (controlled.run("destroy", "--yes").status, controlled.nodes()) == (0, {})
