"""From a release's groups, their policy and the time, to the machines that may be replaced now. Pure.

It decides only when a replacement may begin. One that has begun is finished, and scaling and repair never ask.
"""

import math
from collections.abc import Sequence
from functools import cached_property

from nodemill.common.wording import counted
from nodemill.rollout.states import GroupState, Member, Phase, Turn
from nodemill.rollout.windows import next_opening, spelled_time

_WAY_OUT = "Mend it, or deploy the old values to roll back"
_LONGEST_BLIP_SECONDS = 300


def decide(
    groups: Sequence[GroupState], now: float, ignores_windows: bool = False, aged_by: float | None = None
) -> dict[str, Turn]:
    """By the group's name. Machines count as too old only if they were by `aged_by`, which a plan may have named."""
    release = _Release([_Group(group, now, aged_by or now) for group in groups], now, ignores_windows)
    return {group.name: release.turn_of(group) for group in release.groups}


class _Group:
    """What follows from one group's own machines."""

    def __init__(self, state: GroupState, now: float, aged_by: float) -> None:
        self.state, self.policy, self.name, self._now = state, state.policy, state.policy.name, now
        old = {item for item in state.members if self.policy.is_too_old(item.created, aged_by)}
        # Those that are down go first, as they cost nothing.
        staying = sorted((item for item in state.members if not item.is_leaving), key=lambda item: item.is_ready)
        self.current = [item for item in staying if not item.is_outdated]
        self.outdated = [item for item in staying if item.is_outdated]
        self.aged = [item for item in self.current if item in old and item.is_ready]
        self.going = [
            item
            for item in state.members
            if item.is_detached or (item.is_leaving and (item.is_outdated or item in old))
        ]
        self.canaries = min(self.policy.canaries, sum(state.wanted))
        self.renewed = max(sum(state.wanted) - len(self.outdated), 0)  # places that have or will get a new machine

    @cached_property
    def proven_at(self) -> float:
        """When its canaries have been ready for the whole soak."""
        ready = sorted(item.changed for item in self.current if item.is_ready)
        if not self.canaries:
            return -math.inf
        return ready[self.canaries - 1] + self.policy.soak_seconds if ready[self.canaries - 1 :] else math.inf

    @property
    def is_proven(self) -> bool:
        return self.proven_at <= self._now

    @property
    def is_on_trial(self) -> bool:
        return not (self.is_proven or self.state.is_paused) and self.renewed > 0

    @cached_property
    def unsettled_zones(self) -> dict[int, str]:
        """What each waits for."""
        places = list(self.state.wanted)
        for item in (*self.current, *self.outdated):
            places[item.zone] -= 1
        return {
            **{zone: "a machine to be made" for zone, missing in enumerate(places) if missing > 0},
            **{item.zone: f"{item.name} to go" for item in self.state.members if item.is_leaving},
            **{item.zone: f"{item.name} to be ready" for item in self.current if not item.is_ready},
        }

    @property
    def is_busy(self) -> bool:
        """Whether later waves have to wait, even if none of its machines is due."""
        state = self.state
        return not state.is_paused and bool(state.is_stale or state.pending or self.unsettled_zones or self.is_on_trial)

    @cached_property
    def failure(self) -> str:
        """A machine of the present values that did not get ready, or did not stay so."""
        limit = self.policy.startup_seconds or math.inf
        down = (item for item in self.current if not (item.is_ready or self.state.is_paused))
        failed = next((item for item in down if item.has_failed or self._now - item.changed >= limit), None)
        return f"{failed.name} has failed to get ready and stay so. {_WAY_OUT}" if failed else ""

    @cached_property
    def rolled_back(self) -> list[Member]:
        """An outdated machine can be newer than a current one only if the values have gone back."""
        oldest = min((item.created for item in self.state.members if not item.is_outdated), default=math.inf)
        return [item for item in self.outdated if item.created > oldest and not item.is_misplaced]

    def failed_canaries(self, in_sight_since: float) -> list[Member]:
        """Outdated, and down since their trial. Where canaries are a whole group, only this tells a rollback.

        A machine that has served for longer is for its health check to judge.
        """
        trial = self.policy.startup_seconds + self.policy.soak_seconds

        def has_failed(item: Member) -> bool:
            is_no_blip = self._now - max(item.changed, in_sight_since) >= min(
                _LONGEST_BLIP_SECONDS, (self._now - item.created) / 2
            )
            return item.never_came_up or (item.changed - item.created <= trial and is_no_blip)

        return [item for item in self.outdated if not item.is_ready and has_failed(item)]

    def in_one_zone(self, machines: Sequence[Member]) -> list[Member]:
        """Those of the first zone that has any, once all other zones are whole."""
        free = (zone for zone in sorted({item.zone for item in machines}) if not self.unsettled_zones.keys() - {zone})
        zone = next(free, None)
        return [item for item in machines if item.zone == zone]


class _Release:
    def __init__(self, groups: list[_Group], now: float, ignores_windows: bool) -> None:
        self.groups = sorted(groups, key=lambda group: group.policy.wave)
        self._now, self._ignores_windows = now, ignores_windows
        self._halted = [group for group in self.groups if group.failure or group.state.stall]
        # New values go before old age, or a short maxMachineAge could keep a wave busy for ever.
        self._changing = [group for group in self.groups if group.outdated and not group.state.is_paused]
        # Some machine may always be too old, so old age holds up others only inside its own window.
        self._unfinished = [
            group
            for group in self.groups
            if group.is_busy or group.outdated or (self._due(group) and self._opening(group) == now)
        ]
        # While no machine at all is ready, it is more likely that we cannot see them.
        members = [item for group in groups for item in group.state.members]
        ready_since = (item.changed for item in members if item.is_ready)
        self._in_sight_since = min(ready_since, default=math.inf if members[1:] else -math.inf)

    def turn_of(self, group: _Group) -> Turn:
        state, due = group.state, len(group.outdated) + len(group.aged)
        if state.is_paused:
            return Turn(Phase.PAUSED, "is paused", due=due) if group.outdated else Turn(Phase.DONE)
        if state.is_stale:
            turn = Turn(Phase.STALE, "waits for its objects to match the release's policy")
        elif state.pending:
            turn = Turn(Phase.COMING_UP, f"waits for {state.pending}")
        else:
            turn = self._forward(group)
            if undone := self._undone(group):
                turn = Turn(
                    Phase.ROLLING, "replaces machines that are down or rolled back", None, turn.released | undone
                )
        if state.stall:  # it keeps its turn, and tries again by its own rules
            turn = Turn(Phase.HALTED, state.stall, None, turn.released)
        return turn._replace(released=turn.released | _names(group.going), due=due + len(group.going))

    def _due(self, group: _Group) -> list[Member]:
        return group.outdated or ([] if self._changing or group.state.is_paused else group.aged)

    def _undone(self, group: _Group) -> frozenset[str]:
        """These wait for no wave and no window."""
        down = [item for item in group.rolled_back if not item.is_ready]
        failed = [] if group.failure or self._halted_besides(group) else group.failed_canaries(self._in_sight_since)
        return _names([*down, *failed, *group.in_one_zone(group.rolled_back)])

    def _halted_besides(self, group: _Group) -> _Group | None:
        """Of two that have stalled the first keeps its turn, or each would end the other's stall by making it wait."""
        later = self._halted[self._halted.index(group) :] if group.state.stall else [group]
        return next(
            (other for other in self._halted if other not in later or (other.failure and other is not group)), None
        )

    def _opening(self, group: _Group) -> float:
        needed = 0 if group.is_proven else group.policy.soak_seconds  # someone is to be there while it soaks
        return self._now if self._ignores_windows else next_opening(group.policy.windows, self._now, needed)

    def _forward(self, group: _Group) -> Turn:
        due = self._due(group)
        if group.failure:
            return Turn(Phase.HALTED, group.failure)
        if not (due or group.aged) or (not group.is_proven and group.renewed >= group.canaries):
            return self._settling(group)
        if halted := self._halted_besides(group):
            return Turn(Phase.QUEUED, f"waits for {halted.name}, which has halted")
        if blocker := self._blocker(group):
            return Turn(Phase.QUEUED, f"waits for {blocker.name}")
        if (opening := self._opening(group)) == math.inf:
            return Turn(Phase.WINDOW, "waits for a window, and none can hold its soak")
        if opening > self._now:
            return Turn(Phase.WINDOW, f"waits for its window at {spelled_time(opening, group.policy)}", opening)
        if not (chosen := group.in_one_zone(due)):
            return self._settling(group)
        if group.is_proven:
            return Turn(Phase.ROLLING, "replaces its machines", None, _names(chosen))
        first = counted(group.canaries, "machine")
        return Turn(Phase.ROLLING, f"replaces {first} first", None, _names(chosen[: group.canaries - group.renewed]))

    def _blocker(self, group: _Group) -> _Group | None:
        if self._changing and not group.outdated:
            return self._changing[0]

        def goes_before(other: _Group) -> bool:
            if other.policy.wave == group.policy.wave:
                return group.is_proven and other.is_on_trial  # all of a wave's canaries go first
            # A machine may grow too old at any time, and then it does not interrupt a later wave.
            return other.policy.wave < group.policy.wave or (other.is_busy and not group.outdated)

        return next(filter(goes_before, self._unfinished), None)

    def _settling(self, group: _Group) -> Turn:
        if self._now < group.proven_at < math.inf:
            until = spelled_time(group.proven_at, group.policy)
            return Turn(Phase.SOAKING, f"waits for its canaries to stay ready until {until}", group.proven_at)
        if awaited := next(iter(group.unsettled_zones.values()), None):
            return Turn(Phase.COMING_UP, f"waits for {awaited}")
        return Turn(Phase.DONE)


def _names(machines: Sequence[Member]) -> frozenset[str]:
    return frozenset(item.name for item in machines)
