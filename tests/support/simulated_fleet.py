"""Groups whose machines come and go in simulated time, under the real schedule, engine and budgets.

Cluster API's OnDelete is played as its source has it: a successor comes once a MachineSet has one Machine fewer.
"""

import itertools
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from nodemill.plan.budget import Strategy
from nodemill.rollout.deployments import next_moves
from nodemill.rollout.engine import Create, Delete, assess, next_steps
from nodemill.rollout.machine import Key, Machine, State
from nodemill.rollout.states import GroupState, Member
from nodemill.rollout.target import Desired, Target
from nodemill.rollout.turns import group_state, within_turn

_NUMBERS = itertools.count()


@dataclass(eq=False)
class Server:
    revision: str
    zone: int
    created: float
    ready_at: float
    slot: int = 0
    gone_at: float | None = None
    is_detached: bool = False
    name: str = field(default_factory=lambda: f"m{next(_NUMBERS)}")

    def is_ready(self, now):
        return self.ready_at <= now and self.gone_at is None

    @property
    def is_leaving(self):
        return self.is_detached or self.gone_at is not None


class Group:
    """`begun` gets each machine whose replacement begins."""

    def __init__(self, policy, count, zones, strategy, random):
        self.policy, self.count, self.zones, self.strategy, self._random = policy, count, zones, strategy, random
        self.revision, self.bad_revisions, self.servers, self.begun = "old", set(), [], []

    def fill(self, created):
        self.servers = [Server("old", slot % self.zones, created, created, slot) for slot in range(self.count)]

    def wanted(self, zone):
        return len(range(zone, self.count, self.zones))

    def outdated(self):
        return [item for item in self.servers if item.revision != self.revision and not item.is_leaving]

    def pass_time(self, now):
        self.servers = [item for item in self.servers if item.gone_at is None or item.gone_at > now]

    def _make(self, now, zone, slot=0):
        boot = float("inf") if self.revision in self.bad_revisions else self._random.uniform(30, 400)
        self.servers.append(Server(self.revision, zone, now, now + boot, slot))

    def _delete(self, server, now):
        server.gone_at = server.gone_at or now + self._random.uniform(10, 400)


class Deployments(Group):
    def state(self, now):
        wanted = tuple(map(self.wanted, range(self.zones)))
        return GroupState(self.policy, wanted, tuple(self._member(item, now) for item in self.servers))

    def budgets(self):
        """For each set of machines that has one of its own: those, how many it wants, and its limits."""
        for zone in range(self.zones):
            servers = [item for item in self.servers if item.zone == zone]
            yield servers, self.wanted(zone), self.strategy.budget(self.wanted(zone))

    def act(self, turn, now):
        for servers, wanted, _ in self.budgets() if turn.due else ():
            by_name = {item.name: item for item in servers}
            detached = [item.name for item in servers if item.is_detached and item.gone_at is None]
            members = [self._member(item, now) for item in servers]
            moves = next_moves(members, turn.released, wanted, self.strategy)
            self.begun += [by_name[name] for name in (*moves.delete, *moves.detach) if name not in detached]
            for name in moves.delete:
                self._delete(by_name[name], now)
            for name in moves.detach:
                by_name[name].is_detached = True

    def pass_time(self, now):
        super().pass_time(now)
        for zone, (servers, wanted, _) in enumerate(self.budgets()):
            staying = sorted((item for item in servers if not item.is_leaving), key=lambda item: item.created)
            for surplus in staying[: max(len(staying) - wanted, 0)]:
                self._delete(surplus, now)
            for _ in range(wanted - sum(not item.is_detached for item in servers)):
                self._make(now, zone)

    def _member(self, server, now):
        is_ready, is_outdated = server.is_ready(now), server.revision != self.revision
        since, is_detached = server.ready_at if is_ready else server.created, server.is_detached and not server.gone_at
        member = Member(server.name, server.created, is_ready, since, server.zone, is_outdated)
        return member._replace(is_leaving=server.is_leaving, is_detached=is_detached)


class VNodes(Group):
    def state(self, now):
        return group_state(self.policy, self._target(), self._machines(now), now)

    def budgets(self):
        yield self.servers, self.count, Strategy(*self.strategy[:2]).budget(self.count)

    def act(self, turn, now):
        machines, by_name = self._machines(now), {item.name: item for item in self.servers}
        target = within_turn(self._target(), machines, turn)
        for step in next_steps(target, machines, assess(target, machines)):
            if isinstance(step, Create):
                slot = step.desired.slot
                self._begin(item for item in self.servers if item.slot == slot)
                self._make(now, slot % self.zones, slot)
            elif isinstance(step, Delete):
                server = by_name[step.machine.name]
                self._begin([server] if server.slot < self.count else [])
                self._delete(server, now)

    def _begin(self, servers):
        for server in (item for item in servers if not item.is_leaving):
            server.is_detached = True
            self.begun.append(server)

    def _target(self):
        ((_, _, (unavailable, surge)),) = self.budgets()
        desired = (Desired(f"slot-{slot}", "g", slot, self.revision, {}) for slot in range(self.count))
        return Target(
            "g", tuple(replace(item, zone=str(item.slot % self.zones)) for item in desired), unavailable, surge
        )

    def _machines(self, now):
        def machine(server):
            state = State.DELETING if server.gone_at else State.READY if server.is_ready(now) else State.STARTING
            created = datetime.fromtimestamp(server.created, UTC).isoformat()
            halt = (
                "is not ready" if state == State.STARTING and now - server.created > self.policy.startup_seconds else ""
            )
            key = Key("g", server.slot, server.revision)
            return Machine(server.name, server.name, key, "kwok", state, created=created, halt=halt)

        return list(map(machine, self.servers))
