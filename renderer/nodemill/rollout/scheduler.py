"""Adds to the schedule what only watching can tell. A restart forgets it, which at worst delays a halt's message."""

from collections.abc import Sequence
from dataclasses import replace

from nodemill.rollout.schedule import decide
from nodemill.rollout.states import GroupState, Member, Phase, Turn


class Scheduler:
    def __init__(self) -> None:
        self._known: dict[tuple[str, float], Member] = {}
        self._halted: dict[str, dict[str, str]] = {}  # the revisions with which each group has halted

    def turns(
        self, groups: Sequence[GroupState], now: float, ignores_windows: bool = False, aged_by: float | None = None
    ) -> dict[str, Turn]:
        groups = [
            replace(group, members=tuple(self._watched(item, group, now) for item in group.members)) for group in groups
        ]
        self._known = {(item.name, item.created): item for group in groups for item in group.members}
        turns = decide(groups, now, ignores_windows, aged_by)
        for group in groups:
            name = group.policy.name
            if turns[name].phase == Phase.HALTED and not group.stall:
                self._halted[name] = group.policy.pools
            elif turns[name].phase != Phase.COMING_UP:
                self._halted.pop(name, None)
        return turns

    def _watched(self, member: Member, group: GroupState, now: float) -> Member:
        policy, known = group.policy, self._known.get((member.name, member.created))
        if known is None:
            # Where nothing records it, it became ready by when it would have been overdue, or went down just now.
            latest = min(now, member.created + policy.startup_seconds) if member.is_ready else now
            since = latest if member.since is None else member.since
        elif known.is_ready != member.is_ready:
            since = now
        else:
            since = max(known.changed, member.since or 0)
        has_lapsed = known is not None and (
            known.has_failed or (known.is_ready and now - known.changed < policy.soak_seconds)
        )
        # A health check replaces a failed machine with another, and that one has to prove the group sound again.
        is_retry = self._halted.get(policy.name) == policy.pools and not member.is_outdated
        return member._replace(
            since=since, has_failed=member.has_failed or (not member.is_ready and (has_lapsed or is_retry))
        )
