"""Takes the engine's steps, in parallel, until every group is settled or halted.

After any fault it looks again and asks the engine anew, just as a rerun after a crash would.
"""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field, replace
from functools import partial

from nodemill.common.errors import BackendError, InputError, TransientError
from nodemill.common.wording import some
from nodemill.plan.model import Machines
from nodemill.rollout.backends import MAX_ATTEMPTS, Backends, backoff_seconds
from nodemill.rollout.engine import Create, Delete, Start, Step, assess, blocking_doubts, next_steps, subject_of
from nodemill.rollout.events import Event, Report
from nodemill.rollout.machine import REMAINS, Key, Machine, State, grouped
from nodemill.rollout.model import HeldUpError
from nodemill.rollout.narration import Narrator, doing
from nodemill.rollout.target import Target

STEPS_AT_ONCE = 16

_SHORTEST_POLL, _LONGEST_POLL = 0.2, 5.0
_HELD_UP_SECONDS = 2


@dataclass
class Outcome:
    created: list[Key] = field(default_factory=list)
    started: list[Key] = field(default_factory=list)
    deleted: list[Key] = field(default_factory=list)
    failed: set[Key] = field(default_factory=set)  # a step of theirs went wrong, or they did not come up
    halted: dict[str, str] = field(default_factory=dict)  # why, by group
    in_doubt: set[str] = field(default_factory=set)  # the groups among those that halted for a doubt, not a failure


def done(outcome: Outcome) -> Machines:
    """The outcome as a plan counts it. A machine that has failed is not among those that were created."""
    created = [key[:2] for key in outcome.created if key not in outcome.failed]
    deleted = [key[:2] for key in outcome.deleted]
    replaced = len(set(created) & set(deleted))
    return Machines(len(created) - replaced, replaced, len(deleted) - replaced)


def roll_out(targets: Sequence[Target], backends: Backends, workers: Executor, report: Report) -> Outcome:
    outcome = Outcome()
    rollouts = [GroupRollout(target, backends, workers, report, outcome) for target in targets if not target.paused]
    poll = _SHORTEST_POLL
    while rollouts:
        # Before looking, so that a step which counts as finished shows in what we see.
        finished = [rollout.collect() for rollout in rollouts]
        by_group = grouped(backends.observe([rollout.target for rollout in rollouts]).machines)
        begun = [rollout.advance(by_group[rollout.target.name]) for rollout in rollouts]
        if rollouts := [rollout for rollout in rollouts if not rollout.is_over]:
            poll = _SHORTEST_POLL if any(finished) or any(begun) else min(poll * 1.3, _LONGEST_POLL)
            backends.clock.sleep(max(poll, min(backends.rest_seconds, _LONGEST_POLL)))
    return outcome


class GroupRollout:
    def __init__(self, target: Target, backends: Backends, workers: Executor, report: Report, outcome: Outcome) -> None:
        self.target = target
        self.is_over = False
        self._backends, self._workers, self._report, self._outcome = backends, workers, report, outcome
        self._clock, self._narrator = backends.clock, Narrator(report)
        self._given_up: set[Key] = set()
        self._under_way: dict[Key, tuple[Step, Future[None]]] = {}
        self._waiting_since: dict[Key, float] = {}
        self._brought_up: set[Key] = set()
        self._failures: Counter[Key] = Counter()
        self._retry_at: dict[Key, float] = {}
        self._unanswered: dict[Key, Step] = {}  # failed in a way that may have taken effect
        self._is_in_batch = False
        self._next_batch_at = 0.0
        self.held_up: dict[Key, str] = {}  # what keeps each drain from ending
        self.unfinished: set[Key] = set()  # machines that we have begun to create or delete

    @property
    def has_steps_under_way(self) -> bool:
        return bool(self._under_way)

    @property
    def busy_with(self) -> set[str]:
        """The names of the machines that a step is changing, or may have changed unseen."""
        steps = [*(step for step, _ in self._under_way.values()), *self._unanswered.values()]
        return {subject_of(step)[1] for step in steps}

    def resume(self) -> None:
        """Forgets a halt and its causes, as a new run would. A machine that is overdue stays so."""
        self._outcome.halted.pop(self.target.name, None)
        self._outcome.in_doubt.discard(self.target.name)
        self._outcome.failed -= {key for key in self._outcome.failed if key.group == self.target.name}
        for record in (self._brought_up, self._failures, self._retry_at, self.held_up):
            record.clear()

    def collect(self) -> bool:
        finished = [key for key, (_, future) in self._under_way.items() if future.done()]
        self._narrator.flush()
        for key in finished:
            step, future = self._under_way.pop(key)
            try:
                future.result()
            except BackendError as error:
                self._note_failure(step, error)
            except InputError as error:
                self._note_failure(step, BackendError(str(error)))
            else:
                self._note_success(step)
        return bool(finished)

    def advance(self, seen: list[Machine]) -> bool:
        """Returns whether a step was begun."""
        self._settle_unanswered(seen)
        self.unfinished &= self._under_way.keys() | {machine.key for machine in seen if machine.state in REMAINS}
        machines = self.with_steps_under_way(seen)
        assessment = assess(self.target, machines)
        broken = (step.machine for step in assessment.broken)
        self._watch([*assessment.kept.values(), *broken, *(item for item in machines if item.is_unhealthy)])
        for machine in assessment.held:
            self.held_up.pop(machine.key, None)
        self._narrator.expect(self.target, assessment)
        doubts = [] if self._under_way or self.target.paused else blocking_doubts(self.target, machines, assessment)
        if doubts and self.target.name not in self._outcome.halted:
            self._outcome.halted[self.target.name] = some(doubts, separator=". ")
            self._outcome.in_doubt.add(self.target.name)
        has_stopped = self.target.name in self._outcome.halted or assessment.is_settled
        self.is_over = has_stopped and not self._under_way
        if has_stopped:
            return False

        steps = [
            step for step in next_steps(self.target, machines, assessment) if subject_of(step)[0] not in self._under_way
        ]
        steps = self._paced([step for step in steps if self._retry_at.get(subject_of(step)[0], 0) <= self._clock.now()])
        for step in steps:
            if (key := subject_of(step)[0]) not in self._under_way:
                self._begin(key, step)
        return bool(steps)

    def _begin(self, key: Key, step: Step) -> None:
        if key not in self.held_up:
            self._narrator.begins(step)
            if isinstance(step, Delete) and step.machine.node:
                self._narrator.drains(step, "draining", self.target.drain_seconds)
        self._approve_remains(step)
        say = partial(self._narrator.remark, step)
        self._under_way[key] = step, self._workers.submit(self._backends.take, step, self.target, say)

    def _approve_remains(self, step: Step) -> None:
        """No plan can name what a step leaves behind when it is cut short."""
        key, approved = subject_of(step)[0], self.target.approved
        if isinstance(step, Create | Delete):
            self.unfinished.add(key)
            if approved is not None and key not in approved:
                self.target = replace(self.target, approved=approved | {key})

    def _settle_unanswered(self, seen: list[Machine]) -> None:
        unanswered, self._unanswered = self._unanswered, {}
        whole = {machine.key for machine in seen if machine.state != State.INCOMPLETE} if unanswered else set()
        for key, step in unanswered.items():
            if isinstance(step, Create | Delete) and (key in whole) == isinstance(step, Create):
                self._note_success(step)

    def with_steps_under_way(self, seen: list[Machine]) -> list[Machine]:
        steps = [step for step, _ in self._under_way.values()]
        creating = {step.desired.key: step.desired for step in steps if isinstance(step, Create)}
        changing = {
            step.machine.key: replace(
                step.machine, state=State.DELETING if isinstance(step, Delete) else State.STARTING
            )
            for step in steps
            if isinstance(step, Start | Delete)
        }

        def is_covered(machine: Machine) -> bool:
            # A duplicate has the key of a machine that is being deleted, and is another one.
            acted_on = changing.get(machine.key)
            return machine.key in creating or (
                acted_on is not None and (machine.id == acted_on.id or machine.state == State.INCOMPLETE)
            )

        coming = [Machine("", desired.name, key, desired.driver, State.STARTING) for key, desired in creating.items()]
        others = [machine for machine in seen if machine.key not in self._under_way or not is_covered(machine)]
        return [*others, *changing.values(), *coming]

    def _watch(self, machines: list[Machine]) -> None:
        """Follows machines on their way up, and halts the group for one that does not get there."""
        now, limit = self._clock.now(), self.target.ready_seconds
        waiting_since = {key: since for key, since in self._waiting_since.items() if key in self._under_way}
        for machine in machines:
            if machine.key in self._under_way:
                continue
            since = self._waiting_since.get(machine.key)
            detail = f": {machine.detail}" if machine.detail else ""
            if machine.is_unhealthy:
                if machine.key in self._brought_up:
                    self._give_up_on(machine, f"is unhealthy: {machine.fault}")
            elif machine.state == State.STARTING:
                waiting_since[machine.key] = since = now if since is None else since
                if limit and now - since > limit:
                    self._give_up_on(machine, f"is not ready after {limit:g} s{detail}")
                else:
                    self._narrator.comes_up(machine, since + limit - now if limit else None)
            elif machine.state == State.READY and since is not None:
                self._narrator.is_ready(machine)
            elif machine.state in (State.FAILED, State.STOPPED) and machine.key in self._brought_up:
                self._give_up_on(machine, f"has {machine.state}{detail}")
        self._waiting_since = waiting_since

    def _paced(self, steps: list[Step]) -> list[Step]:
        """With a pause, working machines are taken down in batches, each after the last one's successors are up."""
        if not self.target.pause_seconds:
            return steps
        harmless = [step for step in steps if not (isinstance(step, Delete) and step.machine.state == State.READY)]
        if self._is_in_batch and not (harmless or self._under_way or self._waiting_since):
            self._is_in_batch, self._next_batch_at = False, self._clock.now() + self.target.pause_seconds
        if self._is_in_batch or self._clock.now() < self._next_batch_at:
            return harmless
        self._is_in_batch = len(harmless) < len(steps)
        return steps

    def _note_success(self, step: Step) -> None:
        key = subject_of(step)[0]
        self.held_up.pop(key, None)
        self._narrator.ends(step)
        if isinstance(step, Delete):
            self._brought_up.discard(key)
            self._given_up.discard(key)
            if step.machine.state != State.INCOMPLETE:
                self._outcome.deleted.append(key)
        elif isinstance(step, Create | Start):
            self._brought_up.add(key)
            self._waiting_since[key] = self._clock.now()
            (self._outcome.created if isinstance(step, Create) else self._outcome.started).append(key)

    def _note_failure(self, step: Step, error: BackendError) -> None:
        key, name = subject_of(step)
        if isinstance(error, HeldUpError) and isinstance(step, Delete):
            self._retry_at[key] = self._clock.now() + _HELD_UP_SECONDS
            if self.held_up.get(key) != (obstacle := f"{name} is draining: {error}"):
                self.held_up[key] = obstacle
                self._narrator.drains(step, f"draining: {error}", self.target.drain_seconds)
            return
        self._failures[key] += 1
        if isinstance(error, TransientError) and self._failures[key] < MAX_ATTEMPTS:
            self._unanswered[key] = step
            self._retry_at[key] = self._clock.now() + backoff_seconds(self._failures[key])
            self._report(Event(name, f"will be tried again: {error}"))
        else:
            self._halt(key, Event(name, f"failed while {doing(step)}: {error}", True))

    def _give_up_on(self, machine: Machine, why: str) -> None:
        """A controller tries again and again, and shows the console only the first time."""
        console = () if machine.key in self._given_up else self._backends.give_up_on(machine, why, self.target)
        self._given_up.add(machine.key)
        self._halt(machine.key, Event(machine.name, why, True, console=console))

    def _halt(self, key: Key, event: Event) -> None:
        self._outcome.halted.setdefault(self.target.name, f"{event.subject} {event.what}")
        if key not in self._outcome.failed:
            self._outcome.failed.add(key)
            self._report(event)
