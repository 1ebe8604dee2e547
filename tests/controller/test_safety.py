"""Bad days on simulated Nodes: what is replaced without a person, and what is not."""

import json

import pytest

from nodemill.drivers.kwok import KwokDriver
from nodemill.objects import kinds
from tests.support.controller import KWOK, is_available
from tests.support.locks import lose_while_asleep
from tools.control_plane import wait_until

pytestmark = [pytest.mark.server, pytest.mark.xdist_group("controller")]

SILENT_FOR_A_SECOND = {"unhealthyConditions": [{"type": "Ready", "status": "Unknown", "timeout": "1s"}]}
CHECKED = {**KWOK, "healthCheck": {"spec": SILENT_FOR_A_SECOND}}


def fall_silent(release, name):
    """As the controller manager marks a Node that it no longer hears."""
    status = {"status": {"conditions": [{"type": "Ready", "status": "Unknown"}]}}
    release.kubectl("patch", "node", name, "--subresource=status", "-p", json.dumps(status))


def test_a_dead_machine_is_replaced_and_the_event_says_why(controlled):
    controlled.run_groups({"web": CHECKED})
    old = controlled.uids()
    dead = min(old)
    controlled.kubectl("annotate", "node", dead, "kwok.x-k8s.io/node-")
    fall_silent(controlled, dead)
    wait_until(lambda: controlled.uids().get(dead) not in (None, old[dead]), "it is made again")
    controlled.wait_for("web")
    assert {name for name, uid in controlled.uids().items() if uid != old[name]} == {dead}
    why = f"{dead}: deleted, because it is unhealthy: its Node has Ready=Unknown"
    wait_until(lambda: any(why in event["message"] for event in controlled.all("Event")), "the Event comes")
    assert why in controlled.stop_controllers()


def test_a_partition_costs_no_machine_or_without_a_fuse_one(controlled):
    no_fuse = {**KWOK, "healthCheck": {"spec": {**SILENT_FOR_A_SECOND, "maxUnhealthy": "100%"}}}
    controlled.run_groups({"web": CHECKED, "bold": no_fuse})
    old, control_plane = controlled.uids(), controlled.cluster.control_plane

    def changed():
        now = controlled.uids()
        return {name: now.get(name) for name in old if now.get(name) != old[name]}

    controlled.stop_controllers()
    control_plane.kill("kwok")
    try:
        for name in old:
            fall_silent(controlled, name)
        controlled.start_controller()
        controlled.wait_for("web", "Refused", "3 of 3 machines are unhealthy")
        wait_until(lambda: any(changed().values()), "one is replaced")
        ((victim, successor),) = changed().items()
        fall_silent(controlled, victim)
        wait_until(lambda: changed()[victim] not in (None, successor), "the failed replacement is replaced")
        assert (list(changed()), "bold" in victim) == ([victim], True)
        controlled.stop_controllers()
    finally:
        control_plane.start_kwok()
    wait_until(lambda: all(map(is_available, controlled.nodes().values())), "the partition is over")
    controlled.start_controller()
    for group in ("web", "bold"):
        controlled.wait_for(group)
    assert list(changed()) == [victim]


def test_a_second_manager_is_refused_until_it_takes_over(controlled):
    without_the_controller = ["--set", "controller.enabled=false"]
    controlled.write({"web": KWOK})
    controlled.apply(*without_the_controller)
    old = controlled.uids()

    def managers():
        return {
            node["metadata"]["annotations"]["virt.dev/manager"].split("/")[0] for node in controlled.nodes().values()
        }

    for flags, replaced in (([], 0), (["--set", "nodeGroups.web.rebuild=again"], 3)):
        assert controlled.plan(*flags)["totals"] == {"create": 0, "replace": replaced, "delete": 0}
    assert "adopts the group, with 3 machines, and replaces none" in controlled.apply().out  # with no flag
    controlled.start_controller()
    controlled.wait_for("web")
    assert managers() == {"controller"}
    for command in ("apply", "destroy"):
        result = controlled.run(command, "--yes", *without_the_controller, "--set", "nodeGroups.web.rebuild=again")
        assert (result.status, "is run by a controller" in result.out, "--take-over" in result.out) == (1, True, True)

    controlled.stop_controllers()
    assert "WARNING: Takes over, although" in controlled.apply("--take-over", *without_the_controller).out
    assert managers() == {"apply"}

    # As the controller of another cluster leaves them.
    controlled.kubectl("annotate", "node", *old, "--overwrite", "virt.dev/manager=controller/another")
    controlled.start_controller()
    controlled.wait_for("web", "Refused", "is run by the controller of another cluster")
    controlled.apply("--take-over")
    controlled.wait_for("web")
    wait_until(
        lambda: "take-over" not in str(controlled.all("VNodeGroup")[0]["metadata"]["annotations"]), "it is used up"
    )
    assert controlled.uids() == old


def test_a_run_that_loses_its_lock_changes_nothing_more(controlled, monkeypatch):
    controlled.write({"web": KWOK}, controller={"enabled": False})
    controlled.apply()
    old, delete = controlled.uids(), KwokDriver.delete

    def delete_and_sleep(*arguments):
        delete(*arguments)
        leases = controlled.client.api(kinds.LEASE, "kube-node-lease")
        lose_while_asleep(leases, f"nodemill.{controlled.namespace}.{controlled.name}", monkeypatch)

    monkeypatch.setattr(KwokDriver, "delete", delete_and_sleep)
    result = controlled.run("apply", "--yes", "--set", "nodeGroups.web.rebuild=again")
    assert (result.status, "the lock on this release was lost" in result.err) == (3, True), result.err
    assert controlled.uids().items() <= old.items()
    assert len(controlled.uids()) >= 2


def test_the_live_plan_counts_the_rollout_that_was_held_back(controlled):
    controlled.run_groups({"web": KWOK})
    for rebuild, replaced in (("", 0), ("1", 3)):
        controlled.write({"web": {**KWOK, "rebuild": rebuild, "paused": True}})
        controlled.apply("--force-conflicts")
        (group,) = controlled.plan("--set", "nodeGroups.web.paused=false")["groups"]
        assert group["machines"] == {"create": 0, "replace": replaced, "delete": 0}
        assert {item["name"] for item in group["deletions"]} == (set(controlled.nodes()) if replaced else set())
    controlled.write({"web": {**KWOK, "rebuild": "1", "rolloutStrategy": {"type": "OnDelete"}}})
    controlled.apply("--force-conflicts")
    assert "Leaves 3 outdated machines running until you replace each" in controlled.run("plan", "--live").out
