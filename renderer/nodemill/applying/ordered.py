"""A release with `rollout`. Its objects are written first, and then all of its groups take their turns in one loop."""

import time
from contextlib import nullcontext
from dataclasses import replace

from nodemill.applying.cluster.release import ClusterRelease
from nodemill.applying.cluster.turns import ClusterTurns
from nodemill.applying.foreground import Foreground
from nodemill.applying.machines.outcome import result_of
from nodemill.applying.machines.release import DirectRelease
from nodemill.applying.model import Applier, GroupStatus, Intent, Result, Survey
from nodemill.groups.model import CONTROL_PLANE, Fleet
from nodemill.objects.policy import policy_from
from nodemill.plan.model import Plan, combined
from nodemill.plan.schedule import schedule_of
from nodemill.rollout.events import Event, Report
from nodemill.rollout.scheduler import Scheduler
from nodemill.rollout.states import Phase, Turn, with_unseen
from nodemill.rollout.windows import next_opening, spelled_time, with_next_windows

_RUN_AGAIN = "run apply again then, or pass --wait or --now"


class OrderedRelease:
    def __init__(
        self, fleet: Fleet, intent: Intent, cluster: ClusterRelease | None, direct: DirectRelease | None
    ) -> None:
        self.fleet, self._intent, self._cluster, self._direct = fleet, intent, cluster, direct
        self._parts: list[Applier] = [part for part in (cluster, direct) if part]
        self._policy, self._plan = policy_from(fleet.policy), Plan(())
        self._turns = ClusterTurns(fleet, cluster.client, cluster.with_vnodes) if cluster else None

    def propose(self) -> Plan:
        plan = combined(part.propose() for part in self._parts)
        plan = replace(plan, schedules=tuple(schedule_of(self._policy, plan.groups)))
        if self._intent.now and plan.schedules:
            plan = replace(plan, warnings=(*plan.warnings, "With --now, this rollout waits for no window."))
        if self._intent.groups and plan.schedules:
            caveat = "Even with --group, a group waits until the earlier waves have these values and are rolled out."
            plan = replace(plan, warnings=(*plan.warnings, caveat))
        self._plan = with_next_windows(plan, time.time())
        return self._plan

    @property
    def has_work(self) -> bool:
        return any(part.has_work for part in self._parts) or bool(self._plan.schedules and self._gives_turns)

    @property
    def only_waits(self) -> bool:
        return not self._gives_turns and all(part.only_waits for part in self._parts)

    @property
    def group_names(self) -> set[str]:
        return set().union(*(part.group_names for part in self._parts))

    def problems(self) -> list[str]:
        return [problem for part in self._parts if part.has_work for problem in part.problems()]

    def survey(self) -> Survey:
        return sum((part.survey() for part in self._parts), Survey())

    def waits(self) -> list[GroupStatus]:
        now = time.time()
        groups = [*(self._turns.look(now) if self._turns else ()), *(self._direct.states(now) if self._direct else ())]
        is_hurried = self._turns is not None and self._turns.is_hurried()
        turns = Scheduler().turns(with_unseen(groups, self._policy), now, is_hurried)
        return [
            GroupStatus(self.fleet.release.name, name, turn.phase, turn.message, self._until(name, turn), turn.due)
            for name, turn in turns.items()
            if name in self._policy and self._intent.chooses(name)
        ]

    def carry_out(self, report: Report) -> Result:
        if waiting := self._wait_for_the_control_planes_window(report):
            return Result(f"nothing was written, as {waiting}; {_RUN_AGAIN}")
        written = self._cluster.write(report) if self._cluster else None
        if written and written.halted:
            return written
        if self._cluster and self._turns and self._cluster.with_vnodes:  # so the controller takes the turns
            if self._intent.now:
                self._turns.hurry()
            return self._cluster.finish(report)
        planned = {group.policy.name for schedule in self._plan.schedules for wave in schedule.waves for group in wave}
        with self._direct.rolling(report) if self._direct else nullcontext() as machines:
            left = Foreground(self._policy, self._intent, self._turns, machines, report).run(planned)
        halted = {name: turn.reason for name, turn in left.items() if turn.phase == Phase.HALTED}
        results = [result_of(machines.outcome, ())] if machines else []
        if self._cluster and written:
            results.insert(0, written if left else self._cluster.finish(report))
        waiting_groups = [f"{name} {turn.message}" for name, turn in left.items() if name not in halted]
        if any(turn.phase == Phase.WINDOW for turn in left.values()):
            waiting_groups.append(_RUN_AGAIN)
        own = {group: why for result in results for group, why in result.halted.items()}
        return Result("; ".join([*(result.summary for result in results), *waiting_groups]), own or halted)

    @property
    def _gives_turns(self) -> bool:
        """Or else the controller does, unhurried."""
        return self._intent.now or not (self._cluster and self._cluster.with_vnodes)

    def _wait_for_the_control_planes_window(self, report: Report) -> str:
        """Cluster API replaces its machines as soon as it is written. Gives why that must not be yet."""
        policy = self._policy.get(CONTROL_PLANE)
        replaces = any(group.is_control_plane and group.machines.replace for group in self._plan.groups)
        if not (policy and replaces and self._turns) or self._intent.now or self._turns.is_control_plane_rolling():
            return ""
        opening = next_opening(policy.windows, time.time())
        waiting = f"the control plane waits for its window at {spelled_time(opening, policy)}"
        if opening > time.time() and self._intent.wait:
            report(Event(CONTROL_PLANE, waiting))
            time.sleep(max(opening - time.time(), 0))
        return waiting if opening > time.time() else ""

    def _until(self, name: str, turn: Turn) -> str | None:
        return spelled_time(turn.until, self._policy[name]) if turn.until else None
