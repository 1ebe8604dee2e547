"""The engine and the executor, on a backend in memory that fails at random."""

import contextlib
import itertools
import random
import sys
from dataclasses import replace
from unittest.mock import Mock

import pytest

from nodemill.applying.machines.forecast import forecast
from nodemill.applying.machines.outcome import result_of
from nodemill.common.errors import BackendError, TransientError
from nodemill.rollout.backends import MAX_ATTEMPTS, Backends
from nodemill.rollout.executor import Outcome, done, roll_out
from nodemill.rollout.machine import Hold, Owner, State
from nodemill.rollout.target import Target
from tests.support.engines import ROOT
from tools.bench.simulation import MemoryDriver, SimulatedTime, generation


class KilledError(Exception):
    pass


def never_started(machine):
    return replace(machine, state=State.FAILED, has_run=False)


class FaultyDriver(MemoryDriver):
    """Checks the budget at every change, and fails before a call takes effect, halfway, or after."""

    def __init__(self, time, dice):
        super().__init__(time)
        self.dice, self.fault_rate, self.target = dice, 0, None
        self.bad_checksum, self.most = None, 0

    def fault(self):
        if self.dice.random() < self.fault_rate:
            raise self.dice.choice([TransientError, TransientError, BackendError, KilledError])("injected")

    def create(self, desired):
        self.fault()
        super().create(desired)
        size = len(self.target.desired)
        set_aside = sum(bool(item.hold) and item.key.slot >= size for item in self.machines.values())
        assert len(self.machines) <= max(self.most, size + self.target.max_surge + set_aside)
        slots = [machine.key.slot for machine in self.machines.values()]
        assert self.target.max_surge or slots.count(desired.slot) == 1
        assert [machine.key for machine in self.machines.values()].count(desired.key) == 1
        (new,) = [machine for machine in self.machines.values() if machine.key == desired.key]
        self.machines[new.id] = replace(new, state=State.INCOMPLETE)
        self.fault()
        is_bad = desired.checksum == self.bad_checksum
        self.machines[new.id] = self.dice.choice([never_started(new), new]) if is_bad else new
        self.ready_at[new.id] = float("inf") if is_bad else self.time.now() + self.dice.uniform(0, 8)
        self.fault()

    def delete(self, machine, keep):
        self.fault()
        was_ready = machine.state == State.READY  # as last seen: one that came up since is no fault of the engine
        self.machines[machine.id] = replace(machine, state=State.DELETING)
        ready = sum(item.state == State.READY for item in self.machines.values())
        assert not was_ready or ready >= len(self.target.desired) - self.target.max_unavailable
        self.fault()
        super().delete(machine, keep)
        self.fault()

    def roll_out(self, target):
        self.target, self.most = target, len(self.machines)
        try:
            return roll_out([target], Backends({"memory": self}, self.time), self.time, lambda event: None)
        finally:
            self.time.pending.clear()


def random_target(dice, name):
    unavailable, surge = dice.choice([(1, 0), (0, 1), (1, 1), (3, 0), (2, 3), (0, 9)])
    options = {"delete_policy": dice.choice(["Oldest", "Newest"]), "pause_seconds": dice.choice([0, 0, 5])}
    return Target("web", generation("web", name, dice.randrange(8)), unavailable, surge, ready_seconds=30, **options)


@pytest.mark.parametrize("batch", range(10))
@pytest.mark.slow
def test_a_thousand_rollouts_with_random_faults_keep_the_budget(batch):
    for seed in range(batch * 100, batch * 100 + 100):
        dice = random.Random(seed)
        driver = FaultyDriver(SimulatedTime(dice), dice)
        driver.bad_checksum = generation("web", "bad", 1)[0].checksum
        driver.roll_out(random_target(dice, "first"))
        for machine in driver.machines.values():
            if dice.random() < 0.15:
                driver.machines[machine.id] = dice.choice(
                    [replace(machine, state=State.STOPPED), never_started(machine)]
                )

        driver.fault_rate = dice.choice([0, 0.05, 0.2])
        for name in dice.choices(["first", "second", "bad"], k=3):
            with contextlib.suppress(KilledError):
                driver.roll_out(random_target(dice, name))

        driver.fault_rate, last = 0, random_target(dice, dice.choice(["first", "second", "third"]))
        predicted = (
            forecast(Owner("default", "prod"), last, driver.observe({}).machines, None) if driver.machines else None
        )
        outcome = driver.roll_out(last)
        assert not outcome.halted, seed
        assert sorted((item.key, item.state) for item in driver.machines.values()) == [
            (item.key, State.READY) for item in last.desired
        ], seed
        assert predicted is None or done(outcome) == predicted.machines, seed


@pytest.fixture
def driver():
    dice = random.Random(0)
    driver = FaultyDriver(SimulatedTime(dice), dice)
    driver.roll_out(Target("web", generation("web", "old", 6)))
    return driver


@pytest.mark.parametrize("batch", range(3))
def test_a_held_machine_stays_as_it_is_and_a_rollout_around_it_ends(batch):
    for seed in range(batch * 100, batch * 100 + 100):
        dice = random.Random(seed)
        driver = FaultyDriver(SimulatedTime(dice), dice)
        driver.roll_out(random_target(dice, "first"))
        held = [
            replace(machine, hold=Hold("why", "when"), state=dice.choice([State.READY, State.STOPPED, State.FAILED]))
            for machine in driver.machines.values()
            if dice.random() < 0.3
        ]
        driver.machines |= {machine.id: machine for machine in held}
        target = random_target(dice, dice.choice(["first", "second"]))
        outcome = driver.roll_out(target)
        assert [driver.machines.get(machine.id) for machine in held] == held, seed

        slots = {machine.key.slot for machine in driver.machines.values()}
        assert slots >= {desired.slot for desired in target.desired}, seed
        others = {machine.key for machine in driver.machines.values() if not machine.hold}
        is_done = others <= {desired.key for desired in target.desired}
        down = [item for item in held if item.state != State.READY and item.key.slot < len(target.desired)]
        assert is_done or len(down) >= min(target.max_unavailable, 1), seed
        assert is_done != ("run nodemill unhold" in outcome.halted.get("web", "")), seed


def test_progress_counts_the_machines_and_names_each_phase(driver):
    events = []
    target = Target("web", generation("web", "new", 6), ready_seconds=600)
    driver.target = target
    roll_out([target], Backends({"memory": driver}, driver.time), driver.time, events.append)
    told = [(event.what.partition(",")[0], event.position, bool(event.deadline)) for event in events]
    phases = [("deleting", False), ("deleted", False), ("creating", False), ("booting", True), ("ready", False)]
    assert told == [(what, f"{number} of 6", until) for number in range(1, 7) for what, until in phases]


def test_a_pause_separates_the_batches(driver):
    deleted_at, delete = [], driver.delete
    driver.delete = lambda *arguments: (deleted_at.append(driver.time.now()), delete(*arguments))
    driver.roll_out(Target("web", generation("web", "new", 6), max_unavailable=2, pause_seconds=600))
    assert [later - earlier > 600 for earlier, later in itertools.pairwise(deleted_at)] == [
        False,
        True,
        False,
        True,
        False,
    ]


@pytest.mark.parametrize(("listing_seconds", "rest"), [(1, 2), (60, 5)])
def test_a_slow_backend_gets_a_rest_between_listings(driver, listing_seconds, rest):
    asked_at, observe = [], driver.observe
    driver.observe = lambda wanted: (
        asked_at.append(driver.time.now()),
        driver.time.sleep(listing_seconds),
        observe(wanted),
    )[-1]
    driver.roll_out(Target("web", generation("web", "new", 6)))
    first, *others = (later - earlier - listing_seconds for earlier, later in itertools.pairwise(asked_at))
    assert (first, min(others)) == pytest.approx((0.2, rest))


def test_a_step_whose_answer_was_lost_still_counts(driver):
    def unanswered(method):
        def call(*arguments):
            method(*arguments)
            raise TransientError("timed out")

        return call

    driver.create, driver.delete = unanswered(driver.create), unanswered(driver.delete)
    counts = done(driver.roll_out(Target("web", generation("web", "new", 6))))
    assert (counts.create, counts.replace, counts.delete) == (0, 6, 0)


def test_on_delete_fills_only_empty_slots(driver):
    del driver.machines[next(iter(driver.machines))]
    outcome = driver.roll_out(Target("web", generation("web", "new", 6), on_delete=True))
    assert (len(outcome.created), outcome.deleted) == (1, [])


@pytest.mark.parametrize(("error", "attempts"), [(TransientError, MAX_ATTEMPTS), (BackendError, 1)])
def test_only_transient_errors_are_retried_and_each_time_later(driver, error, attempts):
    tried_at = []

    def refuse(desired):
        tried_at.append(driver.time.now())
        raise error("no")

    driver.create = refuse
    assert "failed while creating: no" in driver.roll_out(Target("web", generation("web", "old", 7))).halted["web"]
    assert len(tried_at) == attempts
    assert all(later - earlier >= 2**index for index, (earlier, later) in enumerate(itertools.pairwise(tried_at)))


def test_a_halt_gives_its_own_groups_counts_and_names_those_that_went_on():
    targets = [Target(name, generation(name, "new", 2)) for name in ("web", "db")]
    (web, _), db = ([desired.key for desired in target.desired] for target in targets)
    result = result_of(Outcome(created=[web, *db], halted={"web": "no"}), targets)
    assert "stopped with 1 created, 0 replaced, 0 deleted" in result.halted["web"]
    assert ("The rollout of db went on" in result.halted["web"], result.summary.startswith("3 created")) == (True, True)


@pytest.mark.parametrize(
    ("method", "look"),
    [("observe", lambda backends: backends.observe([])), ("has_stale_lock", Backends.has_stale_lock)],
)
def test_a_look_outlasts_transient_errors(driver, method, look):
    answer = look(Backends({"memory": driver}, driver.time))
    setattr(driver, method, Mock(side_effect=[*[TransientError("busy")] * (MAX_ATTEMPTS - 1), answer]))
    assert look(Backends({"memory": driver}, driver.time)) == answer


def test_without_the_libvirt_extra_the_error_says_how_to_install_it(nodemill, monkeypatch):
    for name in [name for name in sys.modules if name.startswith("nodemill.drivers.libvirt")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "libvirt", None)
    result = nodemill("status", "lab", "-f", ROOT / "values/lab.yaml", "--group", "metal")
    assert (result.status, "pip install '.[libvirt]'" in result.err) == (2, True)
