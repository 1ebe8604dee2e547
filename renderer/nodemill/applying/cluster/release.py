"""One release's objects in a cluster."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace

from nodemill.applying.cluster.fields import Change
from nodemill.applying.cluster.live_objects import Scope, read_live_objects
from nodemill.applying.cluster.lock import RequireLock, release_lock
from nodemill.applying.cluster.proposal import Proposal, propose
from nodemill.applying.cluster.rebuild import rebuilding
from nodemill.applying.cluster.requests import send
from nodemill.applying.cluster.status import survey
from nodemill.applying.cluster.waiting import wait_for
from nodemill.applying.cluster.writes import Writer, delete_all
from nodemill.applying.model import WAIT_SECONDS, Intent, Result, Survey
from nodemill.applying.naming import find_machine
from nodemill.common.errors import BackendError
from nodemill.groups.model import Fleet
from nodemill.kube.client import Client
from nodemill.objects import kinds
from nodemill.objects.kinds import kind_of
from nodemill.objects.manifest import Manifest
from nodemill.objects.reference import Reference
from nodemill.plan.inventory import take_inventory
from nodemill.plan.model import Plan
from nodemill.plan.pools import POOL_TYPES
from nodemill.rollout.events import Report

_OUTDATED_PLAN = "the objects have changed since the plan was made, so nothing more was done; run it again"
_CONTROL_PLANE = kinds.KUBEADM_CONTROL_PLANE
_WAITED_FOR = (*POOL_TYPES, kinds.VNODE, kinds.CLUSTER, kinds.OPENSTACK_CLUSTER)


class ClusterRelease:
    def __init__(self, fleet: Fleet, client: Client, intent: Intent, with_vnodes: bool) -> None:
        self.fleet, self.client, self._intent, self.with_vnodes = fleet, client, intent, with_vnodes
        groups = tuple(
            group
            for group in fleet.groups
            if (with_vnodes or not group.has_vnodes) and intent.chooses(group.name, group.object_name)
        )
        self._chosen = fleet._replace(groups=() if intent.destroy else groups)
        self._scope = Scope(with_vnodes)
        self._shown = self._written = Proposal()

    def propose(self) -> Plan:
        self._shown = propose(self.client, self._chosen, self._scope, self._intent)
        if self._intent.rebuild:
            machines = self.survey().machines
            chosen = find_machine(machines, self._intent.rebuild)
            self._shown = rebuilding(self.client, self.fleet, chosen, machines, self._shown)
        return self._shown.plan

    @property
    def has_work(self) -> bool:
        return self._shown.has_writes or bool(self._intent.wait and self._shown.roots)

    @property
    def only_waits(self) -> bool:
        return not (self._shown.has_writes or self._shown.still_needed)

    @property
    def group_names(self) -> set[str]:
        return set(self._shown.group_names)

    def problems(self) -> list[str]:
        return self._writer(self._shown.changes).problems()

    def carry_out(self, report: Report) -> Result:
        written = self.write(report)
        return written if written.halted else self.finish(report)

    def write(self, report: Report) -> Result:
        shown = self._written = self._shown
        if shown.goes_first:
            first, rest = shown.in_turns()
            self._write(shown, first, report)
            if halted := self._wait([root for root in shown.roots if kind_of(root) == _CONTROL_PLANE], (), report):
                return Result(f"{len(first.changes)} objects written, and the workers left as they were", halted)
            self._write(rest, rest, report)
        elif shown.has_writes:
            self._write(shown, shown, report)
        return Result(_summary(shown, ()))

    def finish(self, report: Report) -> Result:
        """Follows `write`."""
        shown, intent, halted = self._written, self._intent, {}
        if intent.wait or intent.destroy:
            going = [live for live in (*shown.doomed, *shown.cascading) if kind_of(live) in _WAITED_FOR]
            halted = self._wait(shown.roots, going, report)
        return Result(_summary(shown, self._delete_freed(shown.still_needed, report)), halted)

    def survey(self) -> Survey:
        release, rendered = self.fleet.release, self._scope.objects(self._chosen)
        seen = read_live_objects(self.client, release, rendered, self._scope)
        self._shown = replace(self._shown, group_names=seen.group_names)
        live = {
            reference: group
            for reference, group in take_inventory(seen.ours.values()).pools.items()
            if self._intent.chooses(group.name, reference.name)
        }
        return survey(self.client, release.namespace, release.name, live, take_inventory(rendered).pools)

    def _writer(self, changes: Sequence[Change]) -> Writer:
        return Writer(self.client, changes, self._intent.force_conflicts)

    def _lock(self, report: Report) -> AbstractContextManager[RequireLock]:
        """It is not held while we wait for a rollout, so that mended values can be applied meanwhile."""
        return release_lock(self.client, self.fleet.release.namespace, self.fleet.release.name, report)

    def _wait(self, staying: Sequence[Manifest], going: Sequence[Manifest], report: Report) -> dict[str, str]:
        return wait_for(self.client, staying, going, self._intent.ready_seconds or WAIT_SECONDS, report)

    def _write(self, pending: Proposal, part: Proposal, report: Report) -> None:
        """Carries out `part`, if all that is still to do is as `pending` has it."""
        with self._lock(report) as require_lock:
            self.propose()
            now = self._shown
            # What has gone by itself since, or has been freed by a rollout, is not in the way.
            doomed = set(map(_uid, now.doomed))
            is_announced = doomed <= set(map(_uid, (*pending.doomed, *pending.still_needed)))
            if not is_announced or now.fingerprint != pending.fingerprint:
                raise BackendError(_OUTDATED_PLAN)
            if now.plan.errors:  # as when someone has paused the control plane halfway
                raise BackendError("\n".join([*now.plan.errors, "nothing more was done"]))
            chosen = {change.reference for change in part.changes}
            self._writer([change for change in now.changes if change.reference in chosen]).write(require_lock, report)
            for request in part.requests:
                require_lock()
                send(self.client, request)
            delete_all(self.client, [live for live in part.doomed if _uid(live) in doomed], require_lock, report)

    def _delete_freed(self, still_needed: Sequence[Manifest], report: Report) -> list[Manifest]:
        if not still_needed:
            return []
        announced = set(map(Reference.of, still_needed))
        with self._lock(report) as require_lock:
            doomed = propose(self.client, self._chosen, self._scope, self._intent).doomed
            freed = [live for live in doomed if Reference.of(live) in announced]
            delete_all(self.client, freed, require_lock, report)
        return freed


def _uid(live: Manifest) -> str:
    return str(live["metadata"]["uid"])


def _summary(written: Proposal, freed: Sequence[Manifest]) -> str:
    created = sum(change.live is None for change in written.changes)
    deleted = len((*written.doomed, *written.cascading, *freed))
    return f"{created} objects created, {len(written.changes) - created} updated, {deleted} deleted"
