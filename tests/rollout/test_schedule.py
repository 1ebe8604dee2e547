"""Whole rollouts in simulated time. The rules are checked as the docs state them, on what really happens."""

import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from nodemill.objects import kinds
from nodemill.objects.policy import DAYS, GroupPolicy, Window
from nodemill.plan.budget import Strategy
from nodemill.rollout.schedule import decide
from nodemill.rollout.scheduler import Scheduler
from nodemill.rollout.states import GroupState, Member, Phase
from tests.support.generator import SEEDS
from tests.support.simulated_fleet import Deployments, VNodes

HOUR, DAY = 3600, 86400
# Each comes shortly before the clocks change in its time zone.
STARTS = [
    ("Europe/London", "2027-03-26"),
    ("Europe/London", "2027-10-29"),
    ("America/New_York", "2027-03-12"),
    ("Australia/Lord_Howe", "2027-04-02"),
]
BUDGETS = [(1, 0), (2, 0), (0, 1), (0, 2), (1, 1), ("25%", "25%"), ("50%", 0)]
NEVER = (Window((), "00:00", 1, "UTC"),)


def is_open(windows, now):
    """By looking for the moment at which the wall clock showed a window's start."""
    moment = datetime.fromtimestamp(now, UTC)
    for window in windows:
        zone, (hour, minute) = ZoneInfo(window.time_zone), map(int, window.start.split(":"))
        for day in (moment.astimezone(zone) - timedelta(days=back) for back in range(3)):
            start = day.replace(hour=hour, minute=minute, second=0, microsecond=0, fold=0).astimezone(UTC)
            if f"{day:%a}" in window.days and start <= moment < start + timedelta(seconds=window.seconds):
                return True
    return not windows


class Simulation:
    def __init__(self, seed):
        self.random = rng = random.Random(seed)
        zone, day = rng.choice(STARTS)
        self.now = datetime.fromisoformat(f"{day}T00:00Z").timestamp() + rng.randrange(2 * DAY)
        self.groups = [self._group(f"g{number}", zone) for number in range(rng.randint(2, 4))]
        self.scheduler, self.turns = Scheduler(), {}

    def _group(self, name, zone):
        rng = self.random
        days = tuple(rng.sample(DAYS, rng.choice([2, 7])))
        window = Window(days, rng.choice(["22:00", "23:45", "01:30", "02:15"]), rng.choice([1, 3, 26]) * HOUR, zone)
        canaries = rng.choice([0, 1, 1, 2])
        soak, windows = canaries and rng.choice([0, 900]), rng.choice([(), (window,), (window,)])
        policy = GroupPolicy(name, kinds.VNODE_GROUP, {}, rng.randint(1, 3), canaries, soak, windows, 0, 1800)
        strategy = Strategy(*rng.choice(BUDGETS), prefers_no_surge=True)
        group = rng.choice([Deployments, VNodes])(policy, rng.randint(1, 6), rng.randint(1, 3), strategy, rng)
        group.fill(self.now - 30 * DAY)
        return group

    def set_policies(self, **fields):
        for group in self.groups:
            group.policy = group.policy._replace(**fields)

    def run(self, check=lambda group, server, before: None, until=None, meanwhile=lambda: None):
        """Until every group is done, or `until` holds. The controller restarts now and then."""
        for _ in range(3000):
            meanwhile()
            for group in self.groups:
                group.pass_time(self.now)
            self.scheduler = Scheduler() if self.random.random() < 0.05 else self.scheduler
            self.turns = self.scheduler.turns([group.state(self.now) for group in self.groups], self.now)
            before = {group: self._snapshot(group) for group in self.groups}
            for group in self.groups:
                group.act(self.turns[group.policy.name], self.now)
                self._check_budget(group, before[group])
                for server in group.begun:
                    check(group, server, before)
                group.begun.clear()
            phases = {turn.phase for turn in self.turns.values()}
            if until() if until else phases == {Phase.DONE}:
                return
            is_idle = phases <= {Phase.WINDOW, Phase.QUEUED, Phase.DONE}
            waits = [turn.until for turn in self.turns.values() if turn.until and is_idle]
            self.now = min(waits, default=self.now) + self.random.uniform(1, 150)
        pytest.fail(f"it does not end: {self.turns}")

    def _snapshot(self, group):
        return [(item, item.is_ready(self.now), item.is_leaving) for item in group.servers]

    def _check_budget(self, group, before):
        for servers, wanted, (unavailable, surge) in group.budgets():
            was = [(item, is_ready) for item, is_ready, _ in before if item in servers]
            in_place = [item for item in servers if isinstance(group, Deployments) or item.slot < wanted]
            lost = [item for item, is_ready in was if is_ready and not item.is_ready(self.now) and item in in_place]
            if lost:
                assert sum(item.is_ready(self.now) for item in servers) >= wanted - unavailable
            if len(servers) > len(was):
                assert len(servers) <= wanted + surge

    def check_rules(self, group, server, before):
        policy = group.policy
        assert is_open(policy.windows, self.now)
        for other in (other for other in self.groups if other.policy.wave < policy.wave):
            own = [entry for entry in before[other] if isinstance(other, Deployments) or entry[0].slot < other.count]
            assert all(is_ready and item.revision == other.revision for item, is_ready, _ in own)
            assert self._soaked(other) >= min(other.policy.canaries, other.count)
        own = [entry for entry in before[group] if isinstance(group, Deployments) or entry[0].slot < group.count]
        assert all(item.zone == server.zone for item, _, is_leaving in own if is_leaving)
        if self._soaked(group) < min(policy.canaries, group.count):
            untouched = [item for item, _, _ in own if item in group.outdated()]
            assert group.count - len(untouched) <= policy.canaries

    def _soaked(self, group):
        since = self.now - group.policy.soak_seconds
        return sum(item.revision == group.revision and item.ready_at <= since for item in group.servers)


@pytest.mark.parametrize("seed", SEEDS)
def test_no_order_budget_or_window_is_broken_and_every_rollout_ends(seed):
    simulation = Simulation(seed)
    rng, groups = simulation.random, simulation.groups
    for group in rng.sample(groups, rng.randint(len(groups) - 1, len(groups))):
        group.revision = "new"

    def scale():
        if rng.random() < 0.03:
            rng.choice(groups).count = rng.randint(0, 7)

    simulation.run(simulation.check_rules, meanwhile=scale)
    for group in groups:
        assert [item.revision for item in group.servers if not item.gone_at] == [group.revision] * group.count


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_a_bad_change_stops_in_its_first_wave_and_rolls_back_without_a_window(seed):
    simulation = Simulation(seed)
    groups, touched = simulation.groups, set()
    for group in groups:
        group.revision, group.bad_revisions = "new", {"new"}
    deadline = simulation.now + 9 * DAY

    def note(group, server, before):
        touched.add(group.policy.wave)
        simulation.check_rules(group, server, before)

    simulation.run(note, until=lambda: any(turn.phase == Phase.HALTED for turn in simulation.turns.values()))
    simulation.now, running = deadline, [list(group.outdated()) for group in groups]
    simulation.run(note, until=lambda: True)
    assert touched == {min(group.policy.wave for group in groups)}
    assert [group.outdated() for group in groups] == running

    simulation.set_policies(windows=NEVER)
    for group in groups:
        group.revision = "old"
    simulation.run()
    assert [[item.revision for item in group.servers] for group in groups] == [
        ["old"] * group.count for group in groups
    ]


@pytest.mark.parametrize("seed", SEEDS[::4])
def test_old_machines_are_replaced_in_order_and_only_once(seed):
    simulation = Simulation(seed)
    simulation.set_policies(max_age_seconds=400 * DAY)
    originals, replaced = [], []
    for group in simulation.groups:
        group.fill(simulation.now - 400 * DAY)
        group.strategy = Strategy(1, 1, prefers_no_surge=True) if isinstance(group, VNodes) else group.strategy
        originals += group.servers

    def note(group, server, _):
        assert is_open(group.policy.windows, simulation.now)
        earlier = (other for other in simulation.groups if other.policy.wave < group.policy.wave)
        for other in (other for other in earlier if not other.policy.windows):
            assert not set(other.servers) & set(originals)
        replaced.append(server)

    simulation.run(note)
    assert sorted(server.name for server in replaced) == sorted(server.name for server in originals)


NOW = 1_800_000_000
OLD = Member("old", NOW - DAY, True, is_outdated=True)
UP, FAILED_CANARY = OLD._replace(name="up"), OLD._replace(created=NOW - 900, is_ready=False, since=NOW - 300)


def group(name, wave, *members, **state):
    policy = GroupPolicy(name, kinds.VNODE_GROUP, {}, wave, 1, 600, state.pop("windows", ()), 0, 1800)
    return GroupState(policy, (len(members),), members, **state)


@pytest.mark.parametrize(
    ("first", "message"),
    [
        (group("a", 1, OLD, is_paused=True), "waits for a"),
        (group("a", 1, is_stale=True), "waits for a"),
        (group("a", 0, pending="its upgrade"), "waits for a"),
        (group("a", 3, OLD, stall="no quota"), "waits for a, which has halted"),
        (group("a", 3, Member("new", NOW - 1800, False)), "waits for a, which has halted"),
        (group("a", 3, Member("new", NOW - 1799, False)), "replaces 1 machine first"),
        (group("a", 1, Member("new", NOW - 1800, False), is_paused=True), "replaces 1 machine first"),
    ],
)
def test_what_holds_a_group_up(first, message):
    assert decide([first, group("b", 2, OLD._replace(name="b-0"))], NOW)["b"].message == message


def test_a_canary_that_does_not_stay_ready_halts_at_once_and_its_successor_has_to_get_ready():
    scheduler, canary = Scheduler(), Member("new", NOW - 60, True, NOW)

    def phase(member, seconds):
        return scheduler.turns([group("a", 1, member, OLD)], NOW + seconds)["a"].phase

    assert phase(canary, 0) == Phase.SOAKING
    assert phase(canary._replace(is_ready=False), 10) == Phase.HALTED
    assert phase(Member("another", NOW + 20, False), 20) == Phase.HALTED
    assert [phase(Member("another", NOW + 20, True), seconds) for seconds in (30, 629, 630)] == [
        Phase.SOAKING,
        Phase.SOAKING,
        Phase.ROLLING,
    ]


@pytest.mark.parametrize(
    ("members", "released"),
    [
        ([FAILED_CANARY._replace(since=NOW - 299), UP], set()),
        ([FAILED_CANARY, UP], {"old"}),
        ([FAILED_CANARY, UP._replace(since=NOW - 10)], set()),  # an outage is ending
        ([FAILED_CANARY, UP._replace(is_ready=False, since=NOW)], set()),  # the network may be down
        ([OLD._replace(is_ready=False, since=NOW - HOUR, has_failed=True), UP], set()),  # it has served for long
        ([OLD._replace(is_ready=False), UP], set()),  # and nothing says since when it is down
        ([OLD._replace(is_ready=False, never_came_up=True), UP], {"old"}),
        ([OLD._replace(is_misplaced=True), Member("kept", NOW - 2 * DAY, True)], set()),
        ([OLD, Member("kept", NOW - 2 * DAY, True)], {"old"}),
    ],
)
def test_what_goes_without_a_window(members, released):
    assert Scheduler().turns([group("a", 1, *members, windows=NEVER)], NOW)["a"].released == released


def test_of_two_stalled_groups_the_first_goes_on_trying():
    turns = decide([group(name, 1, OLD._replace(name=name), stall="no image") for name in "ab"], NOW)
    assert [turn.released for turn in turns.values()] == [{"a"}, set()]


def test_old_age_holds_up_no_other_group_while_its_own_window_is_closed():
    aged = [
        group(name, wave, Member(name, NOW - DAY, True), windows=windows)
        for name, wave, windows in (("a", 1, NEVER), ("b", 2, ()))
    ]
    turns = decide([replace(item, policy=item.policy._replace(max_age_seconds=HOUR)) for item in aged], NOW)
    assert [turn.released for turn in turns.values()] == [set(), {"b"}]
