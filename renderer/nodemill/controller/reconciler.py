"""One pass over all units: look at the machines once, reconcile the objects, advance the rollouts, and report."""

import time
import traceback
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from nodemill.common.errors import BackendError, InputError
from nodemill.common.moments import timestamp
from nodemill.common.trees import Map, lookup
from nodemill.common.wording import printable
from nodemill.controller import addresses
from nodemill.controller.holds import Holds
from nodemill.controller.journal import Journal, log
from nodemill.controller.monitoring import GroupFigures, Monitor
from nodemill.controller.ordered import Ordering
from nodemill.controller.requests import answered, with_requests
from nodemill.controller.runs import Reason, Run, Verdict
from nodemill.controller.specs import RefusedError
from nodemill.controller.statuses import group_conditions, group_counts, vnode_status
from nodemill.controller.store import has_finalizer
from nodemill.controller.units import units
from nodemill.controller.units.group import Group
from nodemill.controller.units.lone import Lone
from nodemill.controller.units.unit import Context, Unit
from nodemill.controller.vnode_match import is_machine_of, keys_of_machine, keys_of_vnode
from nodemill.objects import kinds
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import is_deleted
from nodemill.objects.policy import GroupPolicy, is_at_revision, is_scheduled
from nodemill.rollout.backends import Backends
from nodemill.rollout.checks import objections, problems
from nodemill.rollout.events import Event
from nodemill.rollout.machine import REMAINS, Key, Machine, Observation, RetainedDisk, grouped
from nodemill.rollout.states import GroupState, Phase, Turn
from nodemill.rollout.target import Target
from nodemill.rollout.turns import group_state, is_overdue, within_turn


class Reconciler:
    def __init__(
        self,
        context: Context,
        backends: Backends,
        workers: Executor,
        journal: Journal,
        monitor: Monitor,
        ordering: Ordering,
    ) -> None:
        self._context, self._backends, self._workers = context, backends, workers
        self._journal, self._monitor, self._ordering = journal, monitor, ordering
        self._holds = Holds(context.store, backends, journal)
        self._runs: dict[str, Run] = {}
        self._roots: dict[str, Manifest | None] = {}
        self._lock: ExitStack | None = None
        self._has_looked_under_lock = False
        self._ordering_failure = ""
        self._told: list[str] = []

    @property
    def is_busy(self) -> bool:
        return self._lock is not None or self._ordering.is_busy

    def reconcile(self) -> None:
        present = {unit.name: unit for unit in units(self._context)}
        self._keep_runs_for(present)
        # Before looking, so that a step which counts as finished shows in what we see.
        for run in self._runs.values():
            run.collect()
        wanted = {name: self._target_of(unit) for name, unit in present.items()}
        self._has_looked_under_lock = self._lock is not None
        try:
            seen = self._backends.observe_once([item for item in wanted.values() if isinstance(item, Target)])
        except (BackendError, InputError) as error:
            self._report_backend_unreachable(list(present.values()), Verdict(Reason.WAITING, str(error)))
            raise
        by_group = grouped(seen.machines)
        by_group |= {name: self._holds.obeyed(unit.vnodes, by_group[name]) for name, unit in present.items()}
        self._tell_once([*seen.silent_hosts.values(), *seen.warnings])
        held = addresses.holders(self._context.store.all(kinds.STATIC_IP_ALLOCATION).values())

        turns, no_turn = self._turns(wanted, by_group)

        figures = {}
        for name, unit in present.items():
            run, machines = self._runs[name], by_group[name]
            before, disks = run.shown, [disk for disk in seen.disks if disk.group == name]
            turn = turns.get(name, no_turn) if unit.root and is_scheduled(unit.root) else None
            self._advance(unit, run, wanted[name], machines, disks, seen, held, turn)
            self._report(unit, run, before, machines, disks)
            figures[name] = GroupFigures(Counter(machine.state for machine in machines), run.shown.is_stalled)
        self._monitor.groups = figures
        self._journal.flush()
        if not any(run.needs_the_lock for run in self._runs.values()):
            self._unlock()

    def stand_by(self) -> None:
        """Without the lead. The lock is kept until the steps under way have ended."""
        self._monitor.groups = {}  # they are the leader's to report
        self._ordering.stand_by()
        for run in self._runs.values():
            run.collect()
        if not any(run.has_steps_under_way for run in self._runs.values()):
            self._runs.clear()
            self._unlock()

    def _turns(
        self, wanted: dict[str, Target | BackendError], by_group: dict[str, list[Machine]]
    ) -> tuple[dict[str, Turn], Turn]:
        """By unit, and the turn of one that the policy lacks. Scaling and repair go on whatever happens here."""

        def state_of(policy: GroupPolicy, now: float) -> GroupState:
            name = next(iter(policy.pools), "")
            if not (isinstance(target := wanted.get(name), Target) and is_at_revision(self._roots[name], policy)):
                return GroupState(policy, is_stale=True)
            run = self._runs[name]
            state = group_state(policy, target, run.rollout.with_steps_under_way(by_group[name]), now)
            return replace(state, stall=run.verdict.message if run.verdict.is_stalled else "")

        try:
            return self._ordering.advance(state_of), Turn(Phase.STALE, "waits for the release's policy")
        except BackendError as error:
            self._monitor.errors.inc()
            if str(error) != self._ordering_failure:
                log.warning("%s", printable(str(error)))
            self._ordering_failure = str(error)
            return {}, Turn(Phase.STALE, f"waits, because {error}")

    def _tell_once(self, warnings: list[str]) -> None:
        for warning in (warning for warning in warnings if warning not in self._told):
            log.warning("%s", printable(warning))
        self._told = warnings

    def _keep_runs_for(self, present: dict[str, Unit]) -> None:
        for name in self._runs.keys() - present.keys():
            if not self._runs[name].has_steps_under_way:
                del self._runs[name]
                self._context.targets.forget(name)
        for name in present.keys() - self._runs.keys():
            self._runs[name] = Run(name, self._backends, self._workers, partial(self._note_event, name))
        self._roots = {name: unit.root for name, unit in present.items()}

    @staticmethod
    def _target_of(unit: Unit) -> Target | BackendError:
        try:
            return unit.target()
        except BackendError as error:
            return error

    def _advance(
        self,
        unit: Unit,
        run: Run,
        wanted: Target | BackendError,
        machines: list[Machine],
        disks: list[RetainedDisk],
        seen: Observation,
        held: addresses.Holders,
        turn: Turn | None,
    ) -> None:
        in_use = run.rollout.busy_with.union(*map(keys_of_machine, machines))

        def is_in_use(vnode: Manifest) -> bool:
            is_unseen = lookup(vnode, ("spec", "host"), "") in seen.silent_hosts and lookup(
                vnode, ("status", "launchTime")
            )
            return bool(is_unseen) or not in_use.isdisjoint(keys_of_vnode(vnode))

        try:
            unit.reconcile_objects(machines, is_in_use, held)
            if isinstance(wanted, BackendError):
                raise wanted
            deleted = set().union(*(keys_of_vnode(vnode) for vnode in unit.vnodes if is_deleted(vnode)))
            rebuild = frozenset(item.id for item in machines if not deleted.isdisjoint(keys_of_machine(item)))
            target = replace(wanted, rebuild=rebuild, retiring=_unlisted(unit, wanted, machines))
            target = with_requests(target, unit.root, disks)
            in_scope = unit.machines_in_scope(machines)
            allowed = within_turn(target, in_scope, turn) if turn else target
            # The checks cover all that is to come, and not only this turn's machines.
            check = partial(self._check, replace(allowed, deferred=frozenset()), in_scope, seen)
            run.advance(allowed, in_scope, check, self._take_lock)
            run.delete_disks(target, machines, disks, self._take_lock)
            if turn:
                run.note_turn(turn, bool(allowed.deferred))
            if unit.root and (names := answered(unit.root, target, machines)):
                self._context.store.remove_annotations(unit.root, names)
        except (BackendError, InputError) as error:
            reason = Reason.REFUSED if isinstance(error, RefusedError | InputError) else Reason.WAITING
            run.stand_still(Verdict(reason, str(error)), machines)
        except Exception as error:
            # Anyone may have written these objects, and one of them must not stop the rest. The text may hold a secret.
            verdict = Verdict(Reason.REFUSED, f"the driver cannot make sense of its spec ({type(error).__name__})")
            if verdict != run.verdict:
                log.error("%s", "".join(traceback.format_tb(error.__traceback__)))
            run.stand_still(verdict, machines)

    def _check(self, target: Target, in_scope: Sequence[Machine], seen: Observation) -> list[str]:
        for warning in self._backends.warnings([target]):
            self._journal.note(self._roots.get(target.name), "Doubtful", warning, is_warning=True)
        if found := list(objections([target], in_scope if target.is_removal else seen.machines, self._backends)):
            return found
        # The devices and the quota that other rollouts have yet to take are theirs.
        rolling = (run.rollout.target for run in self._runs.values() if run.verdict.reason == Reason.ROLLING)
        others = [other for other in rolling if other.name != target.name]
        found = problems([*others, target], seen, self._backends)
        theirs = problems(others, seen, self._backends) if found and others else []
        if not theirs:
            return found
        # Drop problems that the other rollouts cause alone. As those can hide ours, check ours alone if none is left.
        return [problem for problem in found if problem not in theirs] or problems([target], seen, self._backends)

    def _take_lock(self) -> bool:
        """Whoever had it before may have changed a machine since we looked, so the steps wait for the next pass."""
        if self._lock is None:
            lock = ExitStack()
            lock.enter_context(self._backends.lock())
            self._lock = lock
        return self._has_looked_under_lock

    def _unlock(self) -> None:
        lock, self._lock = self._lock, None
        if lock:
            lock.close()

    def _report(
        self, unit: Unit, run: Run, before: Verdict, machines: Sequence[Machine], disks: Sequence[RetainedDisk]
    ) -> None:
        store, now, verdict = self._context.store, timestamp(), run.shown
        by_key = {key: machine for machine in machines for key in keys_of_machine(machine)}

        def status_of(vnode: Manifest) -> Map:
            machine = next((by_key[key] for key in keys_of_vnode(vnode) if key in by_key), None)
            is_late = machine is not None and is_overdue(machine, run.rollout.target.ready_seconds, time.time())
            return vnode_status(vnode, machine, verdict, now, is_late)

        # Only the first word on a VNode that is another controller's to take.
        ours = [
            vnode for vnode in unit.vnodes if has_finalizer(vnode) or (isinstance(unit, Lone) and "status" not in vnode)
        ]
        store.set_statuses((vnode, status_of(vnode)) for vnode in ours)
        if isinstance(unit, Group):
            counts = group_counts(machines, disks, {member["name"] for member in unit.root["spec"]["members"]})
            store.set_statuses([(unit.root, counts | group_conditions(unit.root, verdict, now))])
        is_news = verdict != before and (verdict.message or before.reason != Reason.WAITING)
        if is_news and verdict.reason != Reason.ROLLING:
            self._journal.note(unit.root, verdict.reason, verdict.message or verdict.reason.lower(), verdict.is_stalled)
        self._count_steps(run)

    def _count_steps(self, run: Run) -> None:
        for step, keys in (
            ("create", run.outcome.created),
            ("start", run.outcome.started),
            ("delete", run.outcome.deleted),
        ):
            self._monitor.steps.labels(step).inc(len(keys))
            keys.clear()

    def _report_backend_unreachable(self, present: list[Unit], verdict: Verdict) -> None:
        for unit in present:
            self._runs[unit.name].give_up(verdict)
            if isinstance(unit, Group):
                self._context.store.set_statuses([(unit.root, group_conditions(unit.root, verdict, timestamp()))])
        if not any(run.has_steps_under_way for run in self._runs.values()):
            self._unlock()

    def _note_event(self, name: str, event: Event) -> None:
        if event.is_final or event.what.startswith("draining:"):
            self._journal.note(self._roots.get(name), "Machine", " | ".join([str(event), *event.console]))
        else:
            log.info("%s: %s", name, printable(str(event)))


def _unlisted(unit: Unit, target: Target, machines: Sequence[Machine]) -> frozenset[Key]:
    """The remains that have a VNode which their group no longer lists."""
    remains = (machine for machine in machines if machine.state in REMAINS)
    with_vnodes = (item.key for item in remains if any(is_machine_of(vnode, item) for vnode in unit.vnodes))
    return frozenset(with_vnodes).difference(desired.key for desired in target.desired)
