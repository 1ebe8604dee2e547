"""Releases wherever they run: objects in a cluster and machines on the backends, under one plan."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cache

from nodemill.applying.cluster.release import ClusterRelease
from nodemill.applying.machines.release import DirectRelease
from nodemill.applying.model import Intent, MachineStatus, Part
from nodemill.builders.controller import controller_settings
from nodemill.common.errors import BackendError, InputError, Problem
from nodemill.common.trees import Map
from nodemill.drivers import backends_for
from nodemill.groups.layering import mentioned
from nodemill.groups.model import Fleet
from nodemill.kube.client import Client
from nodemill.kube.kubeconfig import Access
from nodemill.plan.model import Plan, combined
from nodemill.rollout.events import Report
from nodemill.rollout.model import Owner


@dataclass(frozen=True)
class Live:
    parts: Sequence[Part]
    intent: Intent

    def propose(self) -> Plan:
        plan = combined(part.propose() for part in self.parts)
        self._refuse_unknown_groups()
        return plan

    def status(self) -> list[MachineStatus]:
        rows = [row for part in self.parts for row in part.status()]
        self._refuse_unknown_groups()
        return sorted(rows, key=lambda row: (row.release, row.group, row.slot or 0, not row.name, row.name))

    @property
    def has_work(self) -> bool:
        return any(part.has_work for part in self.parts)

    def check(self) -> None:
        """All parts are checked before any is changed."""
        if problems := [problem for part in self.parts if part.has_work for problem in part.problems()]:
            raise BackendError("\n".join([*problems, "nothing was changed"]))

    def carry_out(self, report: Report) -> Iterator[str]:
        """Gives a summary of each part as it is done, and stops at the first that halts."""
        for part in (part for part in self.parts if part.has_work):
            result = part.carry_out(report)
            yield f"{part.fleet.site.release}: {result.summary}."
            if result.halted:
                raise BackendError(
                    "\n".join(f"the rollout of {group} has halted: {why}" for group, why in result.halted.items())
                )

    def _refuse_unknown_groups(self) -> None:
        known = {name for part in self.parts for group in part.fleet.groups for name in (group.name, group.object_name)}
        known = known.union(*(part.group_names for part in self.parts))
        if unknown := [name for name in self.intent.groups if name not in known]:
            raise InputError(Problem(f"the release has no group {', '.join(unknown)}", "--group"))


@contextmanager
def live(fleets: Sequence[Fleet], intent: Intent, access: Access, via_cluster: bool = False) -> Iterator[Live]:
    client = cache(lambda: Client(access))
    parts: list[Part] = []
    with ExitStack() as stack:
        for fleet in fleets:
            drivers = mentioned(fleet.values.data) if fleet.site.manages_machines else set()
            with_vnodes = via_cluster or fleet.site.settings["controller"]["enabled"]
            is_direct = not with_vnodes and bool(drivers - {"clusterapi"})
            if not is_direct or _needs_a_cluster(fleet, drivers, intent):
                parts.append(ClusterRelease(fleet, client(), intent, with_vnodes))
            if is_direct:
                owner = Owner(fleet.site.namespace, fleet.site.release)
                backends = backends_for(owner, local_settings(fleet), client, is_alone=True)
                parts.append(DirectRelease(fleet, stack.enter_context(closing(backends)), intent))
        if intent.rebuild and len(parts) > 1:
            holders = (part for part in parts if any(row.name == intent.rebuild for row in part.status()))
            parts = [next(holders, parts[-1])]
        yield Live(parts, intent)


def local_settings(fleet: Fleet) -> Map:
    """What the drivers need to know, in a process that has the values and the files that they name."""
    settings = {**controller_settings(fleet), "join": fleet.site.settings["join"]}
    if any(group.driver == "libvirt" and not group.settings.get("hosts") for group in fleet.groups):
        settings["drivers"]["libvirt"]["uri"] = fleet.site.settings["drivers"]["libvirt"]["uri"]
    return settings


def _needs_a_cluster(fleet: Fleet, drivers: set[str], intent: Intent) -> bool:
    direct = {name for group in fleet.groups if group.has_vnodes for name in (group.name, group.object_name)}
    has_objects = "clusterapi" in drivers or fleet.hyperconverged is not None or bool(fleet.job_types)
    return has_objects and not (intent.groups and direct.issuperset(intent.groups))
