"""One unit's rollout, which never ends: it is checked, advanced, halted, and after a while tried again."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from nodemill.common.wording import some
from nodemill.controller.disks import DiskRemoval
from nodemill.rollout.backends import Backends
from nodemill.rollout.engine import assess, blocking_doubts
from nodemill.rollout.events import Report
from nodemill.rollout.executor import GroupRollout, Outcome
from nodemill.rollout.gate import Group
from nodemill.rollout.machine import Machine, RetainedDisk
from nodemill.rollout.states import Phase, Turn
from nodemill.rollout.target import Target

_FIRST_RETRY_SECONDS, _LAST_RETRY_SECONDS = 5, 300


class Reason(StrEnum):
    SETTLED = "Settled"
    ROLLING = "RollingOut"
    PAUSED = "Paused"
    SCHEDULED = "Scheduled"  # by rollout, until its turn
    HELD = "Held"  # all is done but for machines that a person holds
    WAITING = "Waiting"  # for an object, a lock or a backend
    REFUSED = "Refused"
    HALTED = "Halted"


class Verdict(NamedTuple):
    reason: Reason
    message: str = ""

    @property
    def is_stalled(self) -> bool:
        return self.reason in (Reason.REFUSED, Reason.HALTED)


class Run:
    def __init__(self, name: str, backends: Backends, workers: Executor, report: Report) -> None:
        self.outcome = Outcome()
        self.rollout = GroupRollout(Target(name), backends, workers, report, self.outcome)
        self.verdict = Verdict(Reason.WAITING)
        self._in_place_of_verdict: Verdict | None = None
        self._disks = DiskRemoval(backends, workers, report)
        self._clock = backends.clock
        self._attempted: object = None  # what the running attempt is for
        self._retry_at, self._retry_seconds = 0.0, _FIRST_RETRY_SECONDS

    @property
    def shown(self) -> Verdict:
        return self._in_place_of_verdict or self.verdict

    @property
    def needs_the_lock(self) -> bool:
        return self.verdict.reason == Reason.ROLLING or bool(self.rollout.busy_with) or self._disks.is_under_way

    @property
    def has_steps_under_way(self) -> bool:
        return self.rollout.has_steps_under_way or self._disks.is_under_way

    def collect(self) -> None:
        self.rollout.collect()
        self._disks.collect()

    def give_up(self, verdict: Verdict) -> None:
        """The next attempt starts with its checks."""
        self.verdict, self._attempted, self._in_place_of_verdict = verdict, None, None

    def stand_still(self, verdict: Verdict, machines: Sequence[Machine]) -> None:
        """Steps under way finish, and no other begins."""
        self.give_up(verdict)
        self._only_watch(machines)

    def advance(
        self, target: Target, machines: Sequence[Machine], check: Callable[[], list[str]], lock: Callable[[], bool]
    ) -> None:
        """Only if there is something to do, `check` is asked for reasons not to, and `lock` whether steps may begin."""
        self._in_place_of_verdict = None
        target = replace(target, retiring=frozenset(self.rollout.unfinished).union(target.retiring or ()))
        assessment = assess(target, machines)
        if assessment.is_settled and not self.rollout.busy_with:
            self._retry_seconds = _FIRST_RETRY_SECONDS
            self.rollout.target = target
            self.stand_still(Verdict(Reason.SETTLED), machines)
            if holds := [f"{machine.name} is {machine.hold}" for machine in assessment.held]:
                self._in_place_of_verdict = Verdict(Reason.HELD, some(holds, separator=". "))
        elif target.paused:
            self.stand_still(Verdict(Reason.PAUSED), machines)
        elif not self.rollout.busy_with and (doubts := blocking_doubts(target, machines, assessment)):
            self.stand_still(Verdict(Reason.REFUSED, some(doubts, separator=". ")), machines)
        elif not self._may_go_on(target, check):
            self._only_watch(machines)
        else:
            self.rollout.target = target
            if lock():
                self.rollout.advance(list(machines))
            if why := self.outcome.halted.get(target.name):
                self._stall(Verdict(Reason.HALTED, why))
            else:
                self.verdict = Verdict(Reason.ROLLING, next(iter(self.rollout.held_up.values()), ""))

    def delete_disks(
        self, target: Target, machines: Sequence[Machine], disks: Sequence[RetainedDisk], lock: Callable[[], bool]
    ) -> None:
        """Follows `advance`. A group is not settled while a disk that was approved for deletion is there."""
        approved = [disk for disk in disks if disk.place in target.approved_disks]
        if approved and self.verdict.reason == Reason.SETTLED and not target.paused:
            stuck = self._disks.advance(approved, Group(target, machines), lock)
            self.verdict = Verdict(Reason.REFUSED, some(stuck, separator=". ")) if stuck else Verdict(Reason.ROLLING)

    def note_turn(self, turn: Turn, defers_machines: bool) -> None:
        """Follows `advance`, which takes a group for settled if all that it may do now is done."""
        if turn.phase == Phase.HALTED and not self.verdict.is_stalled:
            self._in_place_of_verdict = Verdict(Reason.HALTED, turn.reason)
        elif self.verdict.reason == Reason.SETTLED and (defers_machines or turn.due):
            self._in_place_of_verdict = Verdict(Reason.SCHEDULED, turn.message)

    def _only_watch(self, machines: Sequence[Machine]) -> None:
        self.rollout.target = replace(self.rollout.target, paused=True)
        self.rollout.advance(list(machines))

    def _may_go_on(self, target: Target, check: Callable[[], list[str]]) -> bool:
        # A removal is checked anew for each VNode that is deleted meanwhile.
        goal = [desired.key for desired in target.desired], target.is_removal and target.rebuild
        if goal != self._attempted:
            self._retry_seconds = _FIRST_RETRY_SECONDS
        elif not self.verdict.is_stalled:
            return True
        elif self._clock.now() < self._retry_at:
            return False
        self._attempted = goal
        if problems := check():
            self._stall(Verdict(Reason.REFUSED, "; ".join(problems[:3])))
            return False
        self.rollout.resume()
        return True

    def _stall(self, verdict: Verdict) -> None:
        self.verdict, self._retry_at = verdict, self._clock.now() + self._retry_seconds
        # A check costs little, and what it waits for is usually someone's work. A halt may have cost a machine.
        limit = _LAST_RETRY_SECONDS if verdict.reason == Reason.HALTED else _FIRST_RETRY_SECONDS * 6
        self._retry_seconds = min(self._retry_seconds * 2, limit)
