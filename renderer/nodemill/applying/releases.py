"""Releases wherever they run: objects in a cluster and machines on the backends, under one plan."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cache

from nodemill.applying.cluster.release import ClusterRelease
from nodemill.applying.machines.release import DirectRelease
from nodemill.applying.model import Applier, Intent, MachineStatus
from nodemill.builders.controller import controller_settings
from nodemill.common.errors import BackendError, InputError, Problem
from nodemill.common.trees import Map
from nodemill.common.wording import some
from nodemill.drivers import backends_for
from nodemill.groups.layering import mentioned
from nodemill.groups.model import Fleet
from nodemill.kube.client import Client
from nodemill.kube.kubeconfig import Access
from nodemill.plan.model import Plan, combined
from nodemill.rollout.custody import APPLY
from nodemill.rollout.events import Report
from nodemill.rollout.model import Owner


@dataclass(frozen=True)
class LiveReleases:
    appliers: Sequence[Applier]
    intent: Intent

    def propose(self) -> Plan:
        plan = combined(applier.propose() for applier in self.appliers)
        self._refuse_unknown_groups()
        return plan

    def status(self) -> list[MachineStatus]:
        rows = [row for applier in self.appliers for row in applier.status()]
        self._refuse_unknown_groups()
        return sorted(rows, key=lambda row: (row.release, row.group, row.slot or 0, not row.name, row.name))

    @property
    def has_work(self) -> bool:
        return any(applier.has_work for applier in self.appliers)

    def check(self) -> None:
        """All appliers are checked before any is changed."""
        if problems := [problem for applier in self.appliers if applier.has_work for problem in applier.problems()]:
            raise BackendError("\n".join([*problems, "nothing was changed"]))

    def carry_out(self, report: Report) -> Iterator[str]:
        """Gives a summary of each applier's work as it is done, and stops at the first that halts."""
        waiting = [applier for applier in self.appliers if applier.has_work]
        while waiting:
            applier = waiting.pop(0)
            result = applier.carry_out(report)
            yield f"{applier.fleet.release.name}: {result.summary}."
            if result.halted:
                lines = [f"the rollout of {group} has halted: {why}" for group, why in result.halted.items()]
                if names := list(dict.fromkeys(other.fleet.release.name for other in waiting)):
                    lines.append(f"the rest of the plan was not begun, in {some(names)}")
                raise BackendError("\n".join(lines))

    def _refuse_unknown_groups(self) -> None:
        known = {
            name
            for applier in self.appliers
            for group in applier.fleet.groups
            for name in (group.name, group.object_name)
        }
        known = known.union(*(applier.group_names for applier in self.appliers))
        if unknown := [name for name in self.intent.groups if name not in known]:
            raise InputError(Problem(f"the release has no group {', '.join(unknown)}", "--group"))


@contextmanager
def open_releases(
    fleets: Sequence[Fleet], intent: Intent, access: Access, via_cluster: bool = False
) -> Iterator[LiveReleases]:
    client = cache(lambda: Client(access))
    appliers: list[Applier] = []
    with ExitStack() as stack:
        for fleet in fleets:
            drivers = mentioned(fleet.values.data) if fleet.release.manages_machines else set()
            with_vnodes = via_cluster or fleet.release.settings["controller"]["enabled"]
            is_direct = not with_vnodes and bool(drivers - {"clusterapi"})
            if not is_direct or _needs_a_cluster(fleet, drivers, intent):
                appliers.append(ClusterRelease(fleet, client(), intent, with_vnodes))
            if is_direct:
                owner = Owner(fleet.release.namespace, fleet.release.name)
                backends = backends_for(owner, local_settings(fleet), client, APPLY)
                appliers.append(DirectRelease(fleet, stack.enter_context(closing(backends)), intent))
        if intent.rebuild and len(appliers) > 1:
            holders = (applier for applier in appliers if any(row.name == intent.rebuild for row in applier.status()))
            appliers = [next(holders, appliers[-1])]
        yield LiveReleases(appliers, intent)


def local_settings(fleet: Fleet) -> Map:
    """The drivers' settings when nodemill runs outside a cluster, where it can read local files."""
    settings = {**controller_settings(fleet), "join": fleet.release.settings["join"]}
    if any(group.driver == "libvirt" and not group.settings.get("hosts") for group in fleet.groups):
        settings["drivers"]["libvirt"]["uri"] = fleet.release.settings["drivers"]["libvirt"]["uri"]
    return settings


def _needs_a_cluster(fleet: Fleet, drivers: set[str], intent: Intent) -> bool:
    direct = {name for group in fleet.groups if group.has_vnodes for name in (group.name, group.object_name)}
    has_objects = "clusterapi" in drivers or fleet.hyperconverged is not None or bool(fleet.job_types)
    return has_objects and not (intent.groups and direct.issuperset(intent.groups))
