"""`apply` in the controller's place: it gives a release's groups their turns, and says what they wait for."""

import time
from collections.abc import Collection, Mapping

from nodemill.applying.cluster.turns import ClusterTurns
from nodemill.applying.machines.turns import DirectTurns
from nodemill.applying.model import WAIT_SECONDS, Intent
from nodemill.groups.model import CONTROL_PLANE
from nodemill.objects.policy import Policy
from nodemill.rollout.events import Event, Report
from nodemill.rollout.scheduler import Scheduler
from nodemill.rollout.states import Phase, Turn, with_unseen

_POLL_SECONDS, _IDLE_SECONDS, _UNLOCKED_SECONDS = 1.0, 10.0, 3600.0
_SETTLING = {Phase.COMING_UP, Phase.SOAKING}


class Foreground:
    def __init__(
        self, policy: Policy, intent: Intent, cluster: ClusterTurns | None, direct: DirectTurns | None, report: Report
    ) -> None:
        self._policy, self._intent, self._cluster, self._direct, self._report = policy, intent, cluster, direct, report
        self._scheduler = Scheduler()
        self._ours: set[str] = set()  # the groups in which this run has machines to replace
        self._shown: dict[str, Turn] = {}
        self._last_news = time.monotonic()

    def run(self, planned: Collection[str]) -> dict[str, Turn]:
        """Until nothing more can happen without a person or a window. Gives the turns of the unfinished groups."""
        patience = self._intent.ready_seconds or WAIT_SECONDS
        while True:
            turns = self._decide()
            # Right after the write, Cluster API may not yet have marked what the plan has counted.
            self._ours |= {name for name, turn in turns.items() if (turn.due or name in planned) and self._covers(name)}
            ours = {name: turn for name, turn in turns.items() if name in self._ours}
            is_stepping = self._advance(ours)
            left = {name: turn for name, turn in ours.items() if turn.phase != Phase.DONE}
            # Another group matters only while it holds up one of ours.
            self._show({name: turn for name, turn in turns.items() if name in ours or (left and turn.message)})
            halted = {name: turn for name, turn in self._shown.items() if turn.phase == Phase.HALTED}
            if not (is_stepping or self._goes_on(ours, bool(halted))):
                return halted | left
            if not is_stepping and time.monotonic() - self._last_news > patience:
                overdue = f"after {patience:g} s, it"
                return {name: Turn(Phase.HALTED, f"{overdue} {turn.message}") for name, turn in left.items()}
            self._rest(left, is_stepping)

    def _rest(self, left: Mapping[str, Turn], is_stepping: bool) -> None:
        waiting = [turn for turn in left.values() if turn.phase != Phase.QUEUED]
        calm = 0 if is_stepping else min((turn.until or 0 for turn in waiting), default=0) - time.time()
        if self._direct and calm > _IDLE_SECONDS and all(turn.phase == Phase.WINDOW for turn in waiting):
            self._direct.stand_aside(min(calm, _UNLOCKED_SECONDS))
        else:
            (self._direct.rest if self._direct else time.sleep)(
                _IDLE_SECONDS if calm > _IDLE_SECONDS else _POLL_SECONDS
            )

    def _decide(self) -> dict[str, Turn]:
        now = time.time()
        groups = [group for part in (self._direct, self._cluster) if part for group in part.look(now)]
        return self._scheduler.turns(with_unseen(groups, self._policy), now, self._intent.now, self._intent.began)

    def _covers(self, name: str) -> bool:
        return name != CONTROL_PLANE and self._intent.chooses(name, *self._policy[name].pools)

    def _advance(self, turns: Mapping[str, Turn]) -> bool:
        """Returns whether a driver is in the middle of its work."""
        is_stepping = self._direct is not None and self._direct.advance(turns)
        if self._cluster:
            self._cluster.advance(turns, self._report)
        return is_stepping

    def _show(self, turns: dict[str, Turn]) -> None:
        for name, turn in turns.items():
            if name not in self._shown or self._shown[name].message != turn.message:
                self._report(Event(name, turn.message or "is rolled out", turn.phase in (Phase.DONE, Phase.HALTED)))
        if turns != self._shown or any(turn.until for turn in turns.values()):
            self._last_news = time.monotonic()
        self._shown = turns

    def _goes_on(self, ours: Mapping[str, Turn], has_halted: bool) -> bool:
        phases = {turn.phase for turn in ours.values()}
        if has_halted or Phase.ROLLING in phases:  # after a halt, only a rollback rolls
            return Phase.ROLLING in phases
        is_settling = any(turn.phase in _SETTLING for turn in self._shown.values())
        return is_settling or (self._intent.wait and Phase.WINDOW in phases)
