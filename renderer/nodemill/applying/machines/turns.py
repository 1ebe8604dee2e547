"""The turns of the groups whose machines `apply` runs itself."""

import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace

from nodemill.common.errors import BackendError
from nodemill.objects.policy import GroupPolicy
from nodemill.rollout.backends import Backends
from nodemill.rollout.executor import GroupRollout, Outcome
from nodemill.rollout.machine import Machine, grouped
from nodemill.rollout.states import GroupState, Turn
from nodemill.rollout.target import Target
from nodemill.rollout.turns import group_state, within_turn


class DirectTurns:
    def __init__(
        self,
        rollouts: Sequence[GroupRollout],
        scheduled: Sequence[tuple[GroupPolicy, Target]],
        backends: Backends,
        outcome: Outcome,
        lock: ExitStack,
    ) -> None:
        """`scheduled` has the groups with nothing to do as well, since others may wait for them."""
        self.outcome, self._scheduled, self._backends = outcome, scheduled, backends
        self._lock = lock
        self._rollouts = {rollout.target.name: rollout for rollout in rollouts}
        self._seen: dict[str, list[Machine]] = {}

    def look(self, now: float) -> list[GroupState]:
        # Before looking, so that a step which counts as finished shows in what we see.
        for rollout in self._rollouts.values():
            rollout.collect()
        targets = {target.name: target for _, target in self._scheduled}
        targets |= {name: rollout.target for name, rollout in self._rollouts.items()}
        self._seen = grouped(self._backends.observe(list(targets.values())).machines)
        return [
            replace(
                group_state(policy, target, self._machines(target), now), stall=self.outcome.halted.get(target.name, "")
            )
            for policy, target in self._scheduled
        ]

    def advance(self, turns: Mapping[str, Turn]) -> bool:
        """Returns whether any group is in the middle of its work."""
        for policy, target in self._scheduled:
            if rollout := self._rollouts.get(target.name):
                rollout.target = within_turn(rollout.target, self._seen[target.name], turns.get(policy.name))
        for name, rollout in self._rollouts.items():
            rollout.advance(self._seen[name])
        return not all(rollout.is_over for rollout in self._rollouts.values())

    def rest(self, seconds: float) -> None:
        self._backends.clock.sleep(max(seconds, self._backends.rest_seconds))

    def stand_aside(self, seconds: float) -> None:
        """Waits without the lock, so that others can scale and repair. After one has, our values may be outdated."""
        before = self._ids()
        self._lock.close()
        self._backends.clock.sleep(seconds)
        self._lock.enter_context(self._backends.lock())
        self.look(time.time())
        if self._ids() != before:
            raise BackendError("the machines have changed while this run waited for a window; run it again")

    def _ids(self) -> set[str]:
        return {machine.id for machines in self._seen.values() for machine in machines}

    def _machines(self, target: Target) -> list[Machine]:
        rollout, seen = self._rollouts.get(target.name), self._seen[target.name]
        return rollout.with_steps_under_way(seen) if rollout else seen
