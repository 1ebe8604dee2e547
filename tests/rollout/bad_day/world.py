"""What is really there: servers, disks and Nodes. The driver and the Nodes' mirror show it to nodemill."""

import contextlib
import itertools
from dataclasses import dataclass, replace
from types import SimpleNamespace
from unittest.mock import Mock, patch

from nodemill.common.errors import BackendError, TransientError
from nodemill.kube import drain
from nodemill.objects.vnodes import data_disks
from nodemill.rollout.machine import Custody, Machine, Observation, Owner, RetainedDisk, State
from nodemill.rollout.nodes import Nodes
from tools.bench.simulation import SimulatedTime

DRIVER = "openstack"
HOME = "our-cluster"
LONGEST_BOOT = 15

_STATES = {
    "parts": State.INCOMPLETE,
    "booting": State.STARTING,
    "up": State.READY,
    "error": State.FAILED,
    "rescued": State.STARTING,
    "deleting": State.DELETING,
}


class KilledError(Exception):
    pass


@dataclass
class Server:
    machine: Machine
    phase: str = "parts"
    up_at: float = 0
    has_run: bool = False
    has_been_ready: bool = False
    is_silent: bool = False  # its kubelet says nothing
    is_copy: bool = False
    sick_since: float | None = None

    @property
    def is_whole(self):
        return self.phase not in ("parts", "deleting")


class World(SimulatedTime):
    def __init__(self, dice):
        super().__init__(dice)
        self.dice, self.servers, self.disks, self.nodes = dice, {}, {}, {}
        self.partitions = self.outages = 0
        self.fault_rate, self.killed_at = 0, None
        self.agenda = []  # times, and what happens then
        self.given_up = set()  # the IDs of the remains whose VNodes a person has deleted
        self.on_step = None
        self._ids = itertools.count()

    def new_id(self):
        return f"{next(self._ids):06}"

    def group(self, name):
        return [server for server in self.servers.values() if server.machine.key.group == name]

    def submit(self, step, /, *arguments):
        self.on_step(*arguments)
        return super().submit(step, *arguments)

    def sleep(self, seconds):
        super().sleep(seconds)
        while due := [item for item in self.agenda if item[0] <= self.now()]:
            self.agenda.remove(due[0])
            due[0][1]()
        self._follow_originals()  # a copy that has just outlived its original is heard, or missed, at once
        self._run_kubelets()
        self._follow_originals()
        if self.killed_at is not None and self.killed_at <= self.now():
            raise KilledError

    def stop(self):
        self.pending.clear()

    def may_fail(self):
        if self.outages:
            raise TransientError("the host does not answer")
        if self.dice.random() < self.fault_rate:
            raise self.dice.choice([TransientError, TransientError, BackendError, KilledError])("injected")

    def boot(self, server):
        server.phase, server.up_at = "booting", self.now() + self.dice.uniform(1, LONGEST_BOOT)

    def _follow_originals(self):
        """A copy shares its original's Node. One that outlives it is the machine, for all that anyone can tell."""
        for copy in (server for server in self.servers.values() if server.is_copy and server.phase != "deleting"):
            namesakes = (server for server in self.servers.values() if server.machine.key == copy.machine.key)
            original = next((server for server in namesakes if server.is_whole and not server.is_copy), None)
            copy.is_copy, copy.sick_since = bool(original), (original or copy).sick_since

    def _run_kubelets(self):
        for server in (server for server in self.servers.values() if not server.is_copy):
            name = server.machine.name
            if server.phase == "booting" and server.up_at <= self.now():
                server.phase = "up"
            is_heard = server.phase in ("up", "error") and not (server.is_silent or self.partitions or self.outages)
            if is_heard and name not in self.nodes:
                self.nodes[name] = {"metadata": {"name": name, "uid": self.new_id()}, "spec": {}}
            if is_heard:
                server.has_been_ready, server.sick_since = True, None
            elif server.sick_since is None:
                server.sick_since = self.now()
            if name in self.nodes:
                self.set_readiness(name, "True" if is_heard else "Unknown")

    def set_readiness(self, name, status):
        node = self.nodes[name]
        if "status" not in node or node["status"]["conditions"][0]["status"] != status:
            condition = {"type": "Ready", "status": status, "lastTransitionTime": str(self.now())}
            self.nodes[name] = {**node, "status": {"conditions": [condition]}}


class WorldDriver:
    """A call may fail before it takes effect, halfway, or after."""

    def __init__(self, world, witness):
        self._world, self._witness = world, witness

    def observe(self, wanted):
        world = self._world
        self._witness.looks(can_see=not world.outages)
        if world.outages:
            raise TransientError("the host does not answer")
        machines = (
            replace(
                server.machine,
                state=_STATES[server.phase],
                has_run=server.has_run,
                busy="being rescued" if server.phase == "rescued" else "",
            )
            for server in world.servers.values()
        )
        return Observation(tuple(machines), tuple(world.disks.values()))

    def create(self, desired):
        world = self._world
        world.may_fail()
        assert all(server.machine.key != desired.key for server in world.servers.values()), "two machines of one name"
        serial, disks = world.new_id(), data_disks(desired.spec)
        machine = Machine(serial, desired.name, desired.key, DRIVER, State.INCOMPLETE, created=serial)
        own = tuple(name for name, is_retained in disks.items() if not is_retained)
        server = Server(replace(machine, facts=desired.facts, custody=desired.custody, data_disks=own))
        world.servers[serial] = server
        self._witness.creates(server)
        for name in desired.retained_disks:
            disk = RetainedDisk(world.new_id(), DRIVER, desired.group, desired.slot, name)
            world.disks.setdefault(disk.place, disk)
        world.may_fail()
        server.has_run, server.is_silent = True, "broken" in desired.facts or desired.custody.cluster != HOME
        world.boot(server)
        world.may_fail()

    def mark(self, machine, custody):
        self._world.may_fail()
        if server := self._world.servers.get(machine.id):
            self._witness.marks(server)
            server.machine = replace(server.machine, custody=custody)

    def note(self, machine, note, text):
        self._world.may_fail()
        if server := self._world.servers.get(machine.id):
            server.machine = replace(server.machine, halt=text)

    def console(self, machine):
        self._world.may_fail()
        return ""

    def delete(self, machine, keep):
        world = self._world
        world.may_fail()
        if server := world.servers.get(machine.id):
            self._witness.deletes(server)
            server.phase = "deleting"
            world.may_fail()
            del world.servers[machine.id]
            if machine.name in world.nodes:
                world.set_readiness(machine.name, "Unknown")
        world.may_fail()

    def delete_disk(self, disk):
        self._world.may_fail()
        self._witness.deletes_disk(disk)
        self._world.disks.pop(disk.place, None)

    def check(self, *_):
        return []

    check_deletion = warnings = check

    def lock(self):
        return contextlib.nullcontext()

    def has_stale_lock(self):
        return False

    def require_lock(self):
        """One process runs at a time."""


class WorldNodes(Nodes):
    """Any cluster but `HOME` has none of our Nodes. There are no pods, and a token is never needed."""

    tokens = Mock(is_due=lambda name: False, revoke=lambda name: None)

    def __init__(self, world, cluster):
        super().__init__(Mock, Owner("default", "prod"), joins=True, blocks_removal=False)
        self._cluster_id, nodes = cluster, world.nodes if cluster == HOME else {}

        def change(name, changes):
            if node := nodes.get(name):
                metadata = {
                    part: {key: value for key, value in (node["metadata"].get(part, {}) | given).items() if value}
                    for part, given in changes["metadata"].items()
                }
                nodes[name] = {**node, "metadata": node["metadata"] | metadata}

        def delete(node):
            name = node["metadata"]["name"]
            running = (server for server in world.servers.values() if server.phase == "up" and not server.is_copy)
            assert all(server.machine.name != name for server in running), f"the Node {name} is in use"
            del nodes[name]

        api = SimpleNamespace(
            all=lambda fields: [node for name, node in nodes.items() if fields == f"metadata.name={name}"],
            patch=change,
            delete=delete,
        )
        self.mirror = SimpleNamespace(api=api, snapshot=nodes.copy, get=nodes.get, record=id, forget=id)

    def objections(self, *_):
        return []

    problems = objections

    def drain(self, machine, seconds):
        with patch.object(drain, "evict_all", lambda *_: drain.Evictions(None, False)):
            super().drain(machine, seconds)

    def admitted(self, desired, target):
        return desired


def forget_custody(world):
    """As the first release left its machines."""
    for server in world.servers.values():
        server.machine = replace(server.machine, custody=Custody())
