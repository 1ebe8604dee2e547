"""One release's objects in a cluster."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace

from nodemill.applying.cluster.live_objects import Scope, read_live_objects
from nodemill.applying.cluster.lock import RequireLock, release_lock
from nodemill.applying.cluster.proposal import Proposal, propose
from nodemill.applying.cluster.requests import send
from nodemill.applying.cluster.status import machine_statuses
from nodemill.applying.cluster.waiting import wait_for
from nodemill.applying.cluster.writes import Writer, delete_all
from nodemill.applying.model import Intent, MachineStatus, Result
from nodemill.common.errors import BackendError, InputError, Problem
from nodemill.groups.model import Fleet
from nodemill.kube.client import Client
from nodemill.objects import kinds
from nodemill.objects.kinds import kind_of
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import GROUP_LABEL, labels_of
from nodemill.objects.reference import Reference
from nodemill.objects.vnodes import data_disks
from nodemill.plan.inventory import take_inventory
from nodemill.plan.model import ASKED_FOR, Action, Cause, Deletion, GroupPlan, Machines, Plan
from nodemill.plan.pools import POOL_TYPES
from nodemill.rollout.events import Report

_WAIT_SECONDS = 3600
_OUTDATED_PLAN = "the objects have changed since the plan was made, so nothing was done; run it again"


class ClusterRelease:
    def __init__(self, fleet: Fleet, client: Client, intent: Intent, with_vnodes: bool) -> None:
        self.fleet, self._client, self._intent = fleet, client, intent
        groups = tuple(
            group
            for group in fleet.groups
            if (with_vnodes or not group.has_vnodes) and intent.chooses(group.name, group.object_name)
        )
        self._chosen = fleet._replace(groups=() if intent.destroy else groups)
        self._scope = Scope(with_vnodes)
        self._shown = Proposal()

    def propose(self) -> Plan:
        self._shown = propose(self._client, self._chosen, self._scope, self._intent)
        if self._intent.rebuild:
            self._shown = self._rebuilding(self._intent.rebuild)
        return self._shown.plan

    @property
    def has_work(self) -> bool:
        return self._shown.has_writes or bool(self._intent.wait and self._shown.roots)

    @property
    def group_names(self) -> set[str]:
        return set(self._shown.group_names)

    def problems(self) -> list[str]:
        return self._writer().problems()

    def carry_out(self, report: Report) -> Result:
        shown, intent = self._shown, self._intent
        if shown.has_writes:
            self._write(shown, report)
        halted = {}
        if intent.wait or intent.destroy:
            going = [live for live in shown.doomed if kind_of(live) in (*POOL_TYPES, kinds.VNODE)]
            halted = wait_for(self._client, shown.roots, going, intent.ready_seconds or _WAIT_SECONDS, report)
        freed = self._delete_freed(shown.still_needed, report)
        created, deleted = sum(change.live is None for change in shown.changes), len(shown.doomed) + len(freed)
        return Result(f"{created} objects created, {len(shown.changes) - created} updated, {deleted} deleted", halted)

    def status(self) -> list[MachineStatus]:
        release, rendered = self.fleet.release, self._scope.objects(self._chosen)
        seen = read_live_objects(self._client, release, rendered, self._scope)
        self._shown = replace(self._shown, group_names=seen.group_names)
        live = {
            reference: group
            for reference, group in take_inventory(seen.ours.values()).pools.items()
            if self._intent.chooses(group.name, reference.name)
        }
        return list(
            machine_statuses(self._client, release.namespace, release.name, live, take_inventory(rendered).pools)
        )

    def _writer(self) -> Writer:
        return Writer(self._client, self._shown.changes, self._intent.force_conflicts)

    def _lock(self, report: Report) -> AbstractContextManager[RequireLock]:
        """It is not held while we wait for a rollout, so that mended values can be applied meanwhile."""
        return release_lock(self._client, self.fleet.release.namespace, self.fleet.release.name, report)

    def _write(self, shown: Proposal, report: Report) -> None:
        with self._lock(report) as require_lock:
            self.propose()
            if self._shown.fingerprint != shown.fingerprint:
                raise BackendError(_OUTDATED_PLAN)
            self._writer().write(require_lock, report)
            for request in shown.requests:
                require_lock()
                send(self._client, request)
            delete_all(self._client, shown.doomed, require_lock, report)

    def _delete_freed(self, still_needed: Sequence[Manifest], report: Report) -> list[Manifest]:
        if not still_needed:
            return []
        announced = set(map(Reference.of, still_needed))
        with self._lock(report) as require_lock:
            doomed = propose(self._client, self._chosen, self._scope, self._intent).doomed
            freed = [live for live in doomed if Reference.of(live) in announced]
            delete_all(self._client, freed, require_lock, report)
        return freed

    def _rebuilding(self, name: str) -> Proposal:
        """Whichever controller runs the machine makes another when its object is deleted."""
        release, machines = self.fleet.release, self.status()
        machine = next((machine for machine in machines if machine.name == name), None)
        kind = kinds.MACHINE if machine and machine.driver == "clusterapi" else kinds.VNODE
        if machine is None or (live := self._client.api(kind, release.namespace).get(name)) is None:
            raise InputError(Problem(f"the release has no machine {name}; nodemill status lists them"))
        if any(group.name == machine.group for group in self._shown.plan.changed_groups):
            raise InputError(Problem(f"the group of {name} does not match the values; apply first"))
        others = [item for item in machines if item.group == machine.group and item is not machine]
        disks = tuple(name for name, is_retained in data_disks(live["spec"]).items() if not is_retained)
        plan = GroupPlan(
            release=release.name,
            namespace=release.namespace,
            name=machine.group,
            driver=machine.driver,
            action=Action.REPLACE,
            machines=Machines(replace=1),
            min_available=sum(item.state == "ready" for item in others),
            max_existing=len(others) + 1,
            at_a_time=1,
            existing=len(others) + 1,
            cluster=release.cluster,
            kind=(kinds.MACHINE_DEPLOYMENT if kind == kinds.MACHINE else kinds.VNODE_GROUP).name,
            causes=(Cause(name, None, "to be rebuilt", replaces=True),),
            destroyed_disks=disks,
            deletions=(Deletion(name, ASKED_FOR, disks),),
        )
        requests = tuple(item for item in self._shown.requests if item.group.name == labels_of(live).get(GROUP_LABEL))
        errors = tuple(filter(None, [self._shown.blocked.get(machine.group)]))
        return Proposal(
            Plan((plan,), errors=errors), doomed=(live,), group_names=self._shown.group_names, requests=requests
        )
