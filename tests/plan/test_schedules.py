"""What a plan says of `rollout` and `failureDomains`."""

import json
from datetime import datetime

import pytest

from nodemill.plan.model import Machines
from nodemill.reports.data import to_json
from nodemill.reports.markdown import to_markdown
from nodemill.reports.text import to_text
from nodemill.rollout.windows import with_next_windows
from tests.support.engines import BASE, one_group
from tests.support.plans import fleet_of, plan_between
from tests.support.samples import EVERY_ROLLOUT_KEY

WEDNESDAY = datetime.fromisoformat("2027-01-06T12:00Z").timestamp()
NEW_IMAGE = {"machineImage": "newer"}
DRIVERS = pytest.mark.parametrize("driver", ["clusterapi", "kwok"])


def plan_for(start, change):
    return with_next_windows(plan_between(fleet_of(BASE, start), fleet_of(BASE, start, change)), WEDNESDAY)


def test_the_schedule():
    plan = plan_for(EVERY_ROLLOUT_KEY[0], NEW_IMAGE)
    weekend = "2 machines first, ready for 10m0s; the next window opens at 2027-01-09T22:00:00+00:00"
    expected = [
        "prod rolls in order, with at most 2 machines down at once:",
        f"    1. canary; simulated ({weekend})",
        "    2. general (1 machine first, ready for 1h0m0s; the next window opens at 2027-01-11T09:00:00+05:30)",
        f"    3. batch, servers ({weekend})",
    ]
    assert "\n".join(expected) in to_text(plan)
    assert "\n2. `general` (1 machine first" in to_markdown(plan)
    (schedule,) = json.loads(to_json(plan))["schedules"]
    assert [[(group["name"], group["mostDown"]) for group in wave] for wave in schedule["waves"]] == [
        [("canary", 1), ("simulated", 1)],
        [("general", 0)],
        [("batch", 1), ("servers", 1)],
    ]


def test_a_group_without_windows_may_always_begin():
    (schedule,) = json.loads(to_json(plan_for({**one_group(), "rollout": {}}, NEW_IMAGE)))["schedules"]
    assert [(group["nextWindow"], group["windowOpen"]) for (group,) in schedule["waves"]] == [(None, True)]


def test_the_control_plane_is_first_and_helm_does_not_hold_it():
    text = to_text(plan_for(EVERY_ROLLOUT_KEY[1], NEW_IMAGE))
    assert "1. control-plane (the next window opens at 2027-01-06T22:00:00+00:00; only nodemill apply waits" in text


@DRIVERS
def test_adding_it_replaces_nothing(driver):
    plan = plan_for(one_group(driver=driver), {"rollout": {"canary": {}}})
    assert (plan.totals, plan.schedules) == (Machines(), ())
    assert [(cause.key, cause.source) for cause in plan.groups[0].causes] == [("rollout", "2.yaml:1")]
    assert ["Under Helm, Argo CD or Flux nothing does" in text for text in plan.warnings] == [True] * (driver != "kwok")


@DRIVERS
def test_removing_it_may_release_a_rollout_that_only_a_live_plan_can_count(driver):
    (group,) = plan_for({**one_group(driver=driver, machineCount=3), "rollout": {}}, {"rollout": None}).groups
    assert (group.effect, group.machines.replace, group.causes[0].field) == ("unknown", 3, "rollout")


@DRIVERS
@pytest.mark.parametrize(("was", "now", "replaced"), [(None, "1h", 3), ("2h", "1h", 3), ("1h", "2h", 0), ("1h", 0, 0)])
def test_a_lower_maximum_age_may_replace_every_machine(driver, was, now, replaced):
    start = {**one_group(driver=driver, machineCount=3), "rollout": {"maxMachineAge": was}}
    (group,) = plan_for(start, {"rollout": {"maxMachineAge": now}}).groups
    assert (group.machines.replace, group.effect == "unknown") == (replaced, bool(replaced))


def test_groups_without_rollout_count_among_those_that_are_down():
    groups = {"web": {"rollout": {}}, "other": {"machineFlavor": "small", "machineCount": 2}}
    assert [item.most_down for item in plan_for({"nodeGroups": groups}, NEW_IMAGE).schedules] == [2]


def test_reordering_zones_is_no_renaming():
    assert (
        plan_for(one_group(machineCount=2, failureDomains=["a", "b"]), one_group(failureDomains=["b", "a"])).warnings
        == ()
    )


def test_a_new_window_is_a_change_and_replaces_nothing():
    plan = plan_for({**one_group(), "rollout": {}}, {"rollout": {"windows": [{"start": "22:00", "duration": "1h"}]}})
    assert ([item.name for item in plan.objects], plan.changed_groups) == (["prod.rollout"], [])


def test_widening_a_zone():
    narrow, wide = (
        one_group(machineCount=7, **keys) for keys in ({"failureDomain": "a"}, {"failureDomains": list("abc")})
    )
    plan = plan_between(fleet_of(BASE, narrow), fleet_of(BASE, wide))
    assert [(group.name, group.machines, group.causes[0].key) for group in plan.groups] == [
        ("web", Machines(delete=4), "nodeGroups.web.failureDomains"),
        ("web.b", Machines(create=2), "nodeGroups.web.failureDomains"),
        ("web.c", Machines(create=2), "nodeGroups.web.failureDomains"),
    ]
    assert "loses 4 machines at once" in plan.warnings[0]


def test_widening_the_zone_of_vnodes_replaces_only_the_slots_that_move():
    narrow, wide = (
        one_group(driver="openstack", machineCount=4, **keys)
        for keys in ({"failureDomain": "a"}, {"failureDomains": list("abc")})
    )
    (group,) = plan_between(fleet_of(BASE, narrow), fleet_of(BASE, wide)).groups
    assert [item.name.split("-")[2] for item in group.deletions] == ["1", "2"]
    assert "nodeGroups.web.failureDomains" in [cause.key for cause in group.causes]
