"""What the gate answers, and whose a machine is."""

from dataclasses import replace

import pytest

from nodemill.applying.machines.forecast import forecast
from nodemill.reports.wording import headline
from nodemill.rollout.custody import APPLY, compared_with, controller_of
from nodemill.rollout.engine import Mark, assess, next_steps
from nodemill.rollout.gate import Doubt, Group, Reason, judge
from nodemill.rollout.machine import Custody, Key, Machine, Owner, RetainedDisk, State
from nodemill.rollout.target import Target
from tools.bench.simulation import generation

SICK = {"state": State.STARTING, "fault": "it is silent", "is_unhealthy": True, "node": {"spec": {}}}
GONE = {"state": State.INCOMPLETE, "data_disks": ("data",)}


def running(count, name="old"):
    return [
        Machine(f"{name}{desired.slot}", desired.name, desired.key, "memory", State.READY, created=f"{desired.slot:03}")
        for desired in generation("web", name, count)
    ]


def wanting(count, name="old", **options):
    return Target("web", generation("web", name, count), **options)


def verdict_on_the_first(target, machines, **fields):
    first = replace(machines[0], **fields)
    return judge(first, Group(target, [first, *machines[1:]]))


@pytest.mark.parametrize(
    ("target", "fields", "kind", "text"),
    [
        (wanting(3, "new"), {}, Reason, "its values have changed"),
        (wanting(0), {}, Reason, "its slot is scaled away"),
        (wanting(0, is_removal=True), {"busy": "being rescued"}, Reason, "its group is removed"),
        (wanting(3, rebuild=frozenset(["old0"])), {"state": State.FAILED}, Reason, "its replacement was asked for"),
        (wanting(3), {"state": State.FAILED, "has_run": False}, Reason, "it never started"),
        (wanting(3), SICK, Reason, "it is unhealthy: it is silent"),
        (
            wanting(3),
            {"state": State.FAILED},
            Doubt,
            "may hold data; repair it on the backend, or run nodemill replace",
        ),
        (wanting(3, "new", approved=frozenset()), {}, Doubt, "the plan did not name it"),
        (wanting(3, approved=frozenset()), {"state": State.INCOMPLETE}, Doubt, "the plan did not name it"),
        (wanting(3, retiring=frozenset()), GONE, Doubt, "is gone, but its disks (data) may hold data"),
        (wanting(3, "new", retiring=frozenset()), GONE, Doubt, "is gone, but its disks (data) may hold data"),
        (wanting(3, retiring=frozenset(), retained_disks=frozenset(["data"])), GONE, Reason, "remains"),
        (wanting(3, retiring=frozenset(), rebuild=frozenset(["old0"])), GONE, Reason, "remains"),
        (wanting(3, "new"), {"busy": "being rescued"}, Doubt, "is left alone while it is being rescued"),
        (wanting(0, is_removal=True), {"doubt": "its host is down"}, Doubt, "because its host is down"),
        (wanting(0, is_removal=True), {"foreign": "is another's"}, Doubt, "is another's"),
        (wanting(0, is_removal=True, take_over=True), {"foreign": "is another's"}, Reason, "its group is removed"),
    ],
)
def test_a_machine_goes_for_a_reason_or_not_at_all(target, fields, kind, text):
    verdict = verdict_on_the_first(target, running(3), **fields)
    assert (type(verdict), text in verdict.text) == (kind, True), verdict


@pytest.mark.parametrize("target", [wanting(1), wanting(1, "new"), wanting(0, is_removal=True)])
@pytest.mark.parametrize("state", [State.READY, State.STOPPED])
def test_nothing_happens_to_two_machines_that_claim_one_place(target, state):
    original = replace(running(1)[0], state=state, needs_marks=True)
    twins = [original, replace(original, id="copy")]
    assessment = assess(target, twins)
    assert "two machines claim slot 0" in assessment.doubts[0]
    assert next_steps(target, twins, assessment) == []


@pytest.mark.parametrize(
    ("check", "count", "most"),
    [
        ({}, 1, 1),
        ({}, 3, 1),
        ({}, 5, 2),
        ({}, 10, 4),
        ({"maxUnhealthy": 0}, 5, 0),
        ({"maxUnhealthy": 3}, 5, 3),
        ({"maxUnhealthy": "100%"}, 5, 5),
        ({"maxUnhealthy": "100%", "unhealthyRange": "[1-2]"}, 5, 2),
    ],
)
def test_too_many_unhealthy_machines_stop_repair(check, count, most):
    for unhealthy in range(1, count + 1):
        machines = [replace(item, **SICK) if item.key.slot < unhealthy else item for item in running(count)]
        assert len(assess(wanting(count, health_check=check), machines).deletions) == (unhealthy <= most)


def test_no_original_goes_while_the_last_replacement_is_not_ready():
    first, second, newest = running(3)
    target = wanting(3, health_check={"maxUnhealthy": "100%"})
    booting = verdict_on_the_first(target, [first, second, replace(newest, state=State.STARTING)], **SICK)
    assert f"the newest machine of its group, {newest.name}, is not ready" in booting.text
    failed = assess(target, [replace(machine, **SICK) for machine in (first, second, newest)])
    assert [step.machine.name for step in failed.deletions] == [newest.name]


def test_a_rollback_is_not_held_up_by_machines_that_never_joined():
    dead, *others = running(3)
    failed = [replace(machine, **SICK | {"node": None}) for machine in running(5, "bad")[3:]]
    machines = [replace(dead, **SICK), *others, *failed]
    assert [step.machine for step in next_steps(wanting(5), machines, assess(wanting(5), machines))] == failed[:1]


def test_machines_that_have_lost_their_nodes_still_go_one_at_a_time():
    target, lost = wanting(5, "new"), [replace(machine, **SICK | {"node": None}) for machine in running(5)]
    assert len(next_steps(target, lost, assess(target, lost))) == 1
    for successor in ({"state": State.STARTING}, SICK | {"node": None}):
        machines = [replace(running(1, "new")[0], **successor), *lost[1:]]
        assert next_steps(target, machines, assess(target, machines)) == []


def test_a_retained_disk_goes_only_when_asked_for_and_unused():
    disk = RetainedDisk("id", "memory", "web", 0, "data")
    asked = wanting(0, approved_disks=frozenset([disk.place]))
    assert "--delete-retained removes it" in judge(disk, Group(wanting(0), [])).text
    assert "may use it" in judge(disk, Group(asked, running(1))).text
    assert isinstance(judge(disk, Group(asked, [])), Reason)


OURS, THEIRS = controller_of("ours"), controller_of("theirs")


@pytest.mark.parametrize(
    ("marks", "has_node", "manager", "refusal"),
    [
        (Custody(APPLY, "here"), False, OURS, ""),
        (Custody(), True, APPLY, ""),
        (Custody(), False, APPLY, "is no Node of this cluster"),
        (Custody(APPLY, "there"), True, APPLY, "has joined another cluster"),
        (
            Custody(OURS, "there"),
            False,
            APPLY,
            "has joined another cluster (check the kubeconfig and its context), and is run",
        ),
        (Custody(OURS, "here"), True, APPLY, "is run by a controller"),
        (Custody(THEIRS, "here"), True, OURS, "is run by the controller of another cluster"),
    ],
)
def test_marks_are_completed_unless_they_are_anothers(marks, has_node, manager, refusal):
    machine = replace(running(1)[0], facts='{"join":true}', custody=marks, node={"spec": {}} if has_node else None)
    seen = compared_with([machine], Custody(manager, "here"))
    assert seen[0].foreign.startswith(refusal)
    assert next_steps(wanting(1), seen, assess(wanting(1), seen)) == ([] if refusal else [Mark(seen[0])])
    taking = wanting(1, take_over=True)
    assert next_steps(taking, seen, assess(taking, seen)) == [Mark(seen[0])]


def test_a_simulated_node_does_not_vouch_for_the_first_releases_machines():
    real, simulated = running(2)
    machines = [replace(real, facts='{"join":true}'), replace(simulated, driver="kwok", node={"spec": {}})]
    assert "is no Node of this cluster" in compared_with(machines, Custody(APPLY, "here"))[0].foreign


def test_unmarked_disks_are_not_ours_beside_anothers_machine():
    theirs = replace(running(1)[0], custody=Custody(THEIRS))
    remains = Machine("disks", "db-0", Key("db", 0, "0" * 8), "memory", State.INCOMPLETE)
    assert compared_with([remains], Custody(OURS)) == [remains]
    assert "may be another's" in compared_with([remains, theirs], Custody(OURS))[0].foreign


def test_a_dead_machine_is_repaired_although_an_empty_slot_waits_for_its_room():
    _, dead, surplus = running(3)
    assessment = assess(wanting(2), [replace(dead, **SICK), surplus])
    assert [step.machine.name for step in assessment.broken] == [dead.name]


def test_a_plans_headline_tells_of_a_doubt():
    sound, other = running(2)
    machines, removal = [sound, replace(other, doubt="its host is down")], wanting(0, is_removal=True)
    headlines = [headline(forecast(Owner("default", "prod"), removal, seen, None)) for seen in (machines, machines[1:])]
    assert headlines == [
        "deletes the group, with 1 machine, and stops at 1 machine in doubt",
        "stops at 1 machine in doubt",
    ]
