"""One release's machines on the backends, driven with no management cluster."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property

from nodemill.applying.machines.forecast import forecast
from nodemill.applying.machines.outcome import result_of
from nodemill.applying.machines.status import machine_statuses, survey
from nodemill.applying.machines.targets import target_of
from nodemill.applying.machines.turns import DirectTurns
from nodemill.applying.model import (
    REMOVED_GROUP_NOTE,
    RETAINED_DISK,
    Intent,
    Result,
    Survey,
    retained_disks_note,
)
from nodemill.applying.naming import find_machine
from nodemill.builders.vnodes.build import vnode_group
from nodemill.common.checksums import fingerprint
from nodemill.common.durations import seconds
from nodemill.common.errors import BackendError, InputError, Problem
from nodemill.groups.model import Fleet
from nodemill.objects.policy import GroupPolicy, policy_from
from nodemill.objects.vnodes import retained_disks
from nodemill.plan.model import Action, GroupPlan, ObjectPlan, Plan
from nodemill.rollout.backends import Backends
from nodemill.rollout.checks import objections, problems
from nodemill.rollout.engine import assess
from nodemill.rollout.events import Event, Report
from nodemill.rollout.executor import STEPS_AT_ONCE, GroupRollout, Outcome, roll_out
from nodemill.rollout.gate import TAKE_OVER_HINT, Doubt, Group, Reason, judge
from nodemill.rollout.machine import REMAINS, Machine, Observation, Owner, RetainedDisk, State, grouped
from nodemill.rollout.states import GroupState
from nodemill.rollout.target import Target
from nodemill.rollout.turns import with_expired
from nodemill.trace.causes import Origin


@dataclass(frozen=True)
class _Proposal:
    targets: tuple[Target, ...] = ()  # those with something to do
    disks: tuple[RetainedDisk, ...] = ()  # to delete
    seen: Observation = field(default_factory=Observation)
    fingerprint: str = ""
    clears_a_lock: bool = False


class DirectRelease:
    def __init__(self, fleet: Fleet, backends: Backends, intent: Intent) -> None:
        self.fleet, self._backends, self._intent = fleet, backends, intent
        self._owner = Owner(fleet.release.namespace, fleet.release.name)
        self._groups = {group.object_name: group for group in fleet.groups if group.has_vnodes}
        chosen = [name for name in self._groups if self._is_chosen(name) and not intent.destroy]
        self._wanted = {name: target_of(fleet, self._groups[name]) for name in chosen}
        self._policies = {name: own for own in policy_from(fleet.policy).values() for name in own.pools}
        self._shown = _Proposal()

    def propose(self) -> Plan:
        seen = self._backends.observe(list(self._wanted.values()))
        by_group = grouped(seen.machines)
        plans, targets = [], []
        for target in self._targets(by_group):
            group_plan, acts = self._plan_group(target, by_group[target.name])
            plans.append(group_plan)
            targets += [target] if acts else []
        targets = [_approved(target, by_group[target.name]) for target in targets]
        disks = self._unwanted_disks(seen, targets, by_group)
        doomed = disks if self._intent.delete_retained else []
        others = [f"{machine.name} {machine.foreign}" for machine in seen.machines if machine.foreign][:1]
        foreign = [] if self._intent.take_over else others
        warnings = [f"{plan.name}: {note}" for plan in plans if plan.action == Action.NONE for note in plan.notes]
        warnings += (
            [] if foreign else [*(f"Takes over, although {why}." for why in others), *_doubts(targets, by_group)]
        )
        warnings += [*self._backends.warnings(targets), *seen.warnings]
        warnings += (f"This plan cannot see {why}." for why in seen.silent_hosts.values())
        if disks and not doomed:
            warnings.append(retained_disks_note(disks))
        if clears_a_lock := not (targets or doomed) and self._backends.has_stale_lock():
            warnings.append("An interrupted run has left its lock, which apply removes.")
        digest = _fingerprint(targets, by_group, doomed)
        self._shown = _Proposal(tuple(targets), tuple(doomed), seen, digest, clears_a_lock)
        return Plan(
            groups=tuple(replace(plan, cluster=self.fleet.release.cluster) for plan in plans),
            objects=tuple(
                ObjectPlan(self._owner.release, self._owner.namespace, RETAINED_DISK, str(disk), Action.DELETE)
                for disk in doomed
            ),
            warnings=tuple(warnings),
            is_partial=bool(seen.silent_hosts),
            errors=(
                *(f"{why}; {TAKE_OVER_HINT}." for why in foreign),
                *(() if foreign else objections(targets, seen.machines, self._backends)),
                *(f"{disk} cannot be deleted, because {disk.doubt}." for disk in doomed if disk.doubt),
            ),
        )

    @property
    def has_work(self) -> bool:
        shown = self._shown
        return bool(shown.targets or shown.disks or shown.clears_a_lock or self._cannot_be_finished)

    @property
    def only_waits(self) -> bool:
        return not self.has_work

    @property
    def group_names(self) -> set[str]:
        seen = self._shown.seen
        names = {machine.key.group for machine in seen.machines} | {disk.group for disk in seen.disks}
        return names | set(map(self._short_name, names))

    def problems(self) -> list[str]:
        return problems(self._shown.targets, self._shown.seen, self._backends)

    def carry_out(self, report: Report) -> Result:
        shown = self._shown
        with ExitStack() as lock, self._working(lock) as workers:
            outcome = roll_out(shown.targets, self._backends, workers, report)
            if shown.disks and not outcome.halted:
                self._delete_disks(shown.disks, report)
        result = result_of(outcome, shown.targets)
        if self._cannot_be_finished and not result.halted:
            return replace(result, halted={self._owner.release: f"machines may be left on {self._cannot_be_finished}"})
        return result

    @contextmanager
    def rolling(self, report: Report) -> Iterator[DirectTurns]:
        """As `carry_out`, for a caller that gives the groups their turns."""
        shown, outcome = self._shown, Outcome()
        with ExitStack() as lock, self._working(lock) as workers:
            acting = (target for target in shown.targets if not target.paused)
            rollouts = [GroupRollout(target, self._backends, workers, report, outcome) for target in acting]
            yield DirectTurns(rollouts, self._scheduled, self._backends, outcome, lock)
            if shown.disks and not outcome.halted:
                self._delete_disks(shown.disks, report)

    def states(self, now: float) -> list[GroupState]:
        return DirectTurns([], self._scheduled, self._backends, Outcome(), ExitStack()).look(now)

    @property
    def _cannot_be_finished(self) -> str:
        """Why nobody can tell that `destroy` has left nothing."""
        return next(iter(self._shown.seen.silent_hosts.values()), "") if self._intent.destroy else ""

    @cached_property
    def _scheduled(self) -> list[tuple[GroupPolicy, Target]]:
        return [
            (self._policies[name], self._wanted.get(name) or target_of(self.fleet, group))
            for name, group in self._groups.items()
            if name in self._policies
        ]

    @contextmanager
    def _working(self, lock: ExitStack) -> Iterator[Executor]:
        shown = self._shown
        lock.enter_context(self._backends.lock())
        with ThreadPoolExecutor(STEPS_AT_ONCE) as workers:
            self.propose()
            if self._shown.fingerprint != shown.fingerprint:
                raise BackendError(
                    "the machines have changed since the plan was made, so nothing was done; run it again"
                )
            try:
                yield workers
            except BaseException:
                self._backends.clock.stop()
                workers.shutdown(cancel_futures=True)
                raise

    def survey(self) -> Survey:
        targets = list(self._wanted.values())
        seen = self._backends.observe(targets)
        self._shown = _Proposal(seen=seen)
        machines = tuple(machine for machine in seen.machines if self._is_chosen(machine.key.group))
        disks = tuple(disk for disk in seen.disks if self._is_chosen(disk.group))
        return survey(self._owner.release, targets, replace(seen, machines=machines, disks=disks), self._short_name)

    def _delete_disks(self, disks: Sequence[RetainedDisk], report: Report) -> None:
        by_group = grouped(self._backends.observe([]).machines)
        for disk in disks:
            verdict = self._backends.delete_disk(disk, self._group_of(disk, by_group[disk.group]))
            if isinstance(verdict, Doubt):
                raise BackendError(verdict.text)
            report(Event(str(disk), f"deleted, because {verdict.text}", True))

    def _group_of(self, disk: RetainedDisk, machines: list[Machine]) -> Group:
        """The disk's group as the gate sees it, if the disk's deletion is approved."""
        target = self._wanted.get(disk.group, Target(disk.group))
        return Group(
            replace(target, approved_disks=frozenset([disk.place]), take_over=self._intent.take_over), machines
        )

    def _short_name(self, object_name: str) -> str:
        group = self._groups.get(object_name)
        return group.name if group else object_name.removeprefix(f"{self.fleet.release.cluster}-")

    def _is_chosen(self, object_name: str) -> bool:
        return self._intent.chooses(object_name, self._short_name(object_name))

    def _targets(self, by_group: dict[str, list[Machine]]) -> list[Target]:
        if self._intent.rebuild:
            targets = [self._rebuilding(self._intent.rebuild, [item for group in by_group.values() for item in group])]
        else:
            gone = [name for name in sorted(by_group) if name not in self._wanted and self._is_chosen(name)]
            targets = [
                *(self._aging(item, by_group[name]) for name, item in self._wanted.items()),
                *map(self._removal, gone),
            ]
        limit, take_over = self._intent.ready_seconds, self._intent.take_over
        return [replace(target, ready_seconds=limit or target.ready_seconds, take_over=take_over) for target in targets]

    def _aging(self, target: Target, machines: list[Machine]) -> Target:
        policy = self._policies.get(target.name)
        return with_expired(target, policy, machines, self._intent.began) if policy else target

    def _removal(self, name: str) -> Target:
        target, group = Target(name, is_removal=True), self._groups.get(name)
        if group is None:
            return target
        template = vnode_group(self.fleet.release, group)["spec"]["template"]
        kept = frozenset() if self._intent.delete_retained else retained_disks(template)
        return replace(target, drain_seconds=seconds(group.settings["nodeDrainTimeout"]), retained_disks=kept)

    def _rebuilding(self, given: str, machines: list[Machine]) -> Target:
        statuses = machine_statuses(self._owner.release, [], machines, self._short_name)
        machine = machines[statuses.index(find_machine(statuses, given))]
        name, target = machine.name, self._wanted.get(machine.key.group)
        if target is None:
            raise InputError(Problem(f"no group of the release has a machine {name}; nodemill status lists them"))
        if target.paused:
            raise InputError(Problem(f"the group of {name} is paused; resume it first"))
        # The new machine gets the same name, so there is no surge. A machine that is down needs no budget.
        unavailable = max(target.max_unavailable, 1) if machine.state == State.READY else len(target.desired)
        target = replace(
            target,
            rebuild=frozenset([machine.id]),
            on_delete=True,
            health_check=None,
            take_over=True,
            max_unavailable=unavailable,
            max_surge=0,
        )
        assessment = assess(target, [item for item in machines if item.key.group == target.name])
        if machine in assessment.spared:
            raise BackendError(assessment.doubts[assessment.spared.index(machine)])
        slots = {desired.slot for desired in assessment.missing}
        if [step.machine for step in assessment.deletions] != [machine] or slots - {machine.key.slot}:
            raise InputError(Problem(f"the group of {name} has other machines to create or delete; apply first"))
        return target

    def _plan_group(self, target: Target, machines: list[Machine]) -> tuple[GroupPlan, bool]:
        """The group's plan, and whether this command acts on it."""
        if target.name in self._wanted:
            plan = forecast(self._owner, target, machines, Origin(self.fleet.values, self._groups[target.name]))
            return plan, plan.action != Action.NONE
        plan = forecast(self._owner, target, machines, None)
        plan = replace(plan, name=self._short_name(target.name))
        if self._intent.prune or self._intent.destroy:
            return plan, True
        return replace(plan, notes=(REMOVED_GROUP_NOTE,), is_left_running=True), False

    def _unwanted_disks(
        self, seen: Observation, targets: list[Target], by_group: dict[str, list[Machine]]
    ) -> list[RetainedDisk]:
        """The retained disks that the gate will pass once the rollout is over, and any doubt of their own has ended."""
        staying = defaultdict(list, by_group)
        for target in targets:
            assessment = assess(target, by_group[target.name])
            staying[target.name] = [*assessment.kept.values(), *assessment.left_alone]
        chosen = (disk for disk in seen.disks if self._is_chosen(disk.group))
        return [
            disk
            for disk in chosen
            if isinstance(judge(replace(disk, doubt=""), self._group_of(disk, staying[disk.group])), Reason)
        ]


def _approved(target: Target, machines: list[Machine]) -> Target:
    """The target, limited to deleting what the plan names."""
    return replace(target, approved=frozenset(step.machine.key for step in assess(target, machines).deletions))


def _doubts(targets: list[Target], by_group: dict[str, list[Machine]]) -> list[str]:
    doubts = (doubt for target in targets for doubt in assess(target, by_group[target.name]).doubts)
    return [f"{doubt}." for doubt in dict.fromkeys(doubts)]


def _fingerprint(targets: list[Target], by_group: dict[str, list[Machine]], disks: list[RetainedDisk]) -> str:
    """A hash of what would be created and deleted. It stays the same when a machine finishes booting or going."""
    changes = [disk.id for disk in disks]
    for target in targets:
        assessment = assess(target, by_group[target.name])
        changes += [desired.name for desired in assessment.missing]
        changes += [step.machine.id for step in assessment.deletions if step.machine.state not in REMAINS]
    return fingerprint("\n".join(sorted(changes)).encode())
