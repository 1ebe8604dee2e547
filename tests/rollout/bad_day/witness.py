"""Holds one process to the two reasons for deleting. It judges by the world itself, and shares no code with the gate."""

from nodemill.rollout.engine import Delete

UNHEALTHY_SECONDS, STARTUP_SECONDS = 30, 60


class Witness:
    def __init__(self, world, groups, tally, is_entitled):
        """`groups` are the process's values. `is_entitled` says whether a server is that process's to change."""
        self._world, self._groups, self._tally, self._is_entitled = world, groups, tally, is_entitled
        self.wanted_names = set()
        self.plan = None  # the machines and disks that it has named; a controller shows none
        self._created, self._condemned = set(), set()
        self._sighted_since = None
        world.on_step = self._decides

    def looks(self, can_see):
        if not can_see or self._sighted_since is None:
            self._sighted_since = self._world.now() if can_see else None

    def creates(self, server):
        self._created.add(server.machine.id)
        self._tally["created"] += 1

    def marks(self, server):
        assert self._is_entitled(server), f"{server} was taken over"

    def deletes(self, server):
        assert server.machine.id in self._condemned, f"{server} went with no decision"

    def deletes_disk(self, disk):
        assert disk.slot >= self._groups.get(disk.group, {}).get("machineCount", 0), f"{disk} is still wanted"
        assert all(server.machine.key.slot != disk.slot for server in self._world.group(disk.group)), (
            f"{disk} is in use"
        )
        assert self.plan is None or str(disk) in self.plan, f"the plan did not name {disk}"
        self._tally["disk"] += 1

    def _decides(self, step, *_):
        """A step is judged when it is decided, as the world moves on while it waits for its turn."""
        if isinstance(step, Delete) and (server := self._world.servers.get(step.machine.id)):
            reason = self._reason(server)
            assert reason, f"{server} goes for no reason; nodemill says that {step.reason.text}"
            self._condemned.add(server.machine.id)
            self._tally[reason] += 1

    def _reason(self, server):
        # Remains from the first release say nothing of their manager, so only a machine beside them can.
        is_unmarked = server.phase == "parts" and not any(server.machine.custody)
        witnesses = [other for other in self._world.servers.values() if other.is_whole] if is_unmarked else [server]
        if not (self._is_entitled(server) or all(map(self._is_entitled, witnesses))):
            return None
        if not server.has_run or server.phase == "deleting":
            return "remains"
        if self._do_the_values_say_so(server):
            return "values"
        return "health" if self._does_its_health_check(server) else None

    def _do_the_values_say_so(self, server):
        machine, group = server.machine, self._groups.get(server.machine.key.group)
        if (server.phase == "rescued" and group) or self._has_a_twin(server):
            return False
        if self.plan is None:
            is_named = machine.name not in self.wanted_names or not machine.data_disks
        else:
            is_named = machine.name in self.plan
        is_named |= machine.id in self._created | self._condemned | self._world.given_up
        return is_named and (machine.name not in self.wanted_names or server.phase == "parts")

    def _does_its_health_check(self, server):
        if server.sick_since is None or server.phase not in ("up", "error") or self._has_a_twin(server):
            return False
        group = self._world.group(server.machine.key.group)
        watched = self._world.now() - max(server.sick_since, self._sighted_since)
        sick = [other for other in group if other.sick_since is not None and other.phase != "rescued"]
        newest = max((other for other in group if not other.is_copy), key=lambda other: other.machine.created)
        return (
            watched >= (UNHEALTHY_SECONDS if server.has_been_ready else STARTUP_SECONDS)
            and (len(sick) <= max(1, len(group) * 0.4) or self._groups[server.machine.key.group]["hasNoFuse"])
            and (newest is server or newest.has_been_ready)
        )

    def _has_a_twin(self, server):
        whole = [other for other in self._world.servers.values() if other.is_whole]
        return server in whole and sum(other.machine.key == server.machine.key for other in whole) > 1
