"""Several groups roll while all goes wrong. Nothing is deleted without a reason, and in the end all is well."""

import os
import random
from collections import Counter

import pytest

from nodemill.rollout import gate, health
from nodemill.rollout.custody import APPLY, controller_of
from tests.rollout.bad_day import faults
from tests.rollout.bad_day.managers import Manager, random_groups, wanted_names
from tests.rollout.bad_day.world import HOME, World, forget_custody

SEEDS = range(int(os.environ.get("NODEMILL_TEST_BAD_DAYS", 200)))
BATCHES = 4
# By broken part of the gate, a seed that has caught it. It is tried first, only to save the search.
TELLING_SEEDS = {"_is_within_limits": 16, "_unforeseen_disks": 44, "has_twin": 13, "next_repair": 12, "lose_sight": 13}


def bad_day(seed, tally):
    dice = random.Random(seed)
    world, ours = World(dice), Manager(dice.choice([APPLY, controller_of("ours")]), HOME)
    groups = random_groups(dice, ["first"])
    ours.run(world, groups, Counter())
    # Until ours has marked them, any controller of this cluster may have machines that `apply` made.
    intruders = [Manager(APPLY, "another-cluster"), Manager(controller_of("theirs"), "another-cluster")]
    if dice.random() < 0.3:
        forget_custody(world)
    elif ours.name != APPLY:
        intruders += [Manager(APPLY, HOME), Manager(controller_of("theirs"), HOME)]

    world.fault_rate, by_intruders = dice.choice([0, 0.03, 0.15]), Counter()
    for _ in range(3):
        faults.schedule(world, dice.randint(0, 3), within=dice.choice([0, 60]))
        world.killed_at = None
        world.sleep(dice.choice([0, 10, 100]))
        world.killed_at = world.now() + dice.choice([10, 50, 150])
        others = random_groups(dice, ["first", "second", "broken"])
        if dice.random() < 0.2:
            dice.choice(intruders).run(world, others, by_intruders)
        else:
            groups = dice.choice([groups, others])
            ours.run(world, groups, tally, delete_retained=dice.random() < 0.3)

    end_the_faults(world)
    groups = {name: {**group, "image": group["image"].replace("broken", "third")} for name, group in groups.items()}
    world.killed_at = world.now() + 3000
    # An intruder may fill a group that has no machine. Those are then its own, and a person has to decide.
    ours.run(world, groups, tally, take_over=bool(by_intruders["created"]), delete_retained=dice.random() < 0.5)
    running = [(server.machine.name, server.phase, server.sick_since) for server in world.servers.values()]
    assert sorted(running) == [(name, "up", None) for name in sorted(wanted_names(groups))]
    assert world.nodes.keys() == wanted_names(groups)


def end_the_faults(world):
    """A person removes what was made for another cluster, and gives up the disks of machines that are gone.

    One machine of each group may stay dead, for nodemill.
    """
    world.fault_rate, world.killed_at = 0, None
    while world.agenda:
        world.sleep(100)
    dead = {}
    for server in list(world.servers.values()):
        if server.machine.custody.cluster not in ("", HOME):
            del world.servers[server.machine.id]
        elif server.is_silent and "broken" not in server.machine.facts:
            server.is_silent = dead.setdefault(server.machine.key.group, server) is server
    world.sleep(100)
    world.given_up = {serial for serial, server in world.servers.items() if not server.is_whole}


def bad_days(seeds):
    tally = Counter()
    for seed in seeds:
        try:
            bad_day(seed, tally)
        except AssertionError as error:
            error.add_note(f"seed {seed}")
            raise
    return tally


@pytest.mark.parametrize("batch", range(BATCHES))
def test_nothing_goes_without_a_reason_and_all_converges(batch):
    tally = bad_days(SEEDS[batch::BATCHES])
    print(tally)
    assert all(tally[reason] for reason in ("values", "health", "remains", "disk"))


@pytest.mark.parametrize(
    ("owner", "name", "broken"),
    [
        (gate, "_is_within_limits", lambda *_: True),
        (gate, "_judge_disk", lambda *_: gate.Reason("a guess")),
        (gate, "_why_the_values_want_it_gone", lambda *_: "a guess"),
        (gate, "_unforeseen_disks", lambda *_: []),
        (gate.Group, "foreign", ""),
        (gate.Group, "has_twin", lambda *_: False),
        (gate.Group, "next_repair", property(lambda group: next(item for item in group.machines if item.is_unhealthy))),
        (health.HealthWatch, "lose_sight", lambda _: None),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_gate_is_caught(monkeypatch, owner, name, broken):
    monkeypatch.setattr(owner, name, broken)
    with pytest.raises(AssertionError, match=r"for no reason|is still wanted|is in use|was taken over"):
        bad_days([TELLING_SEEDS.get(name, 0), *range(500)])
