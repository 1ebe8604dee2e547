"""Releases wherever they run: objects in a cluster and machines on the backends, under one plan."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import cache

from nodemill.applying.cluster.release import ClusterRelease
from nodemill.applying.machines.release import DirectRelease
from nodemill.applying.model import Applier, GroupStatus, Intent, Survey
from nodemill.applying.naming import find_machine
from nodemill.applying.ordered import OrderedRelease
from nodemill.builders.controller import controller_settings
from nodemill.common.errors import BackendError, InputError, Problem
from nodemill.common.trees import Map
from nodemill.common.wording import some
from nodemill.drivers import backends_for
from nodemill.groups.layering import mentioned
from nodemill.groups.model import Fleet
from nodemill.kube.client import Client
from nodemill.kube.kubeconfig import Access
from nodemill.objects.metadata import whole_group
from nodemill.plan.model import Plan, combined
from nodemill.rollout.backends import Backends
from nodemill.rollout.custody import APPLY
from nodemill.rollout.events import Report
from nodemill.rollout.machine import Owner


@dataclass(frozen=True)
class LiveReleases:
    appliers: Sequence[Applier]
    intent: Intent

    def propose(self) -> Plan:
        plan = combined(applier.propose() for applier in self.appliers)
        self._refuse_unknown_groups()
        if self.intent.destroy and not (plan.groups or plan.is_partial or self.has_work or self.intent.groups):
            releases = dict.fromkeys(applier.fleet.release[:2] for applier in self.appliers)
            absent = (f"Nothing was found of a release {name} in the namespace {where}." for name, where in releases)
            return replace(plan, warnings=(*plan.warnings, *absent))
        return plan

    def survey(self) -> Survey:
        whole = sum((applier.survey() for applier in self.appliers), Survey())
        self._refuse_unknown_groups()
        whole.machines.sort(key=lambda row: (row.release, row.group, row.slot or 0, not row.name, row.name))
        return whole

    def waits(self) -> list[GroupStatus]:
        return [row for applier in self.appliers if isinstance(applier, OrderedRelease) for row in applier.waits()]

    @property
    def has_work(self) -> bool:
        return any(applier.has_work for applier in self.appliers)

    @property
    def only_waits(self) -> bool:
        return all(applier.only_waits for applier in self.appliers if applier.has_work)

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
            _refuse_single_zones(fleet, intent)
            drivers = mentioned(fleet.values.data) if fleet.release.manages_machines else set()
            with_vnodes = has_a_controller(fleet, via_cluster)
            is_direct = not with_vnodes and bool(drivers - {"clusterapi"})
            cluster, direct = None, None
            if not is_direct or _needs_a_cluster(fleet, drivers, intent):
                cluster = ClusterRelease(fleet, client(), intent, with_vnodes)
            if is_direct:
                direct = DirectRelease(fleet, stack.enter_context(closing(backends_of(fleet, client))), intent)
            if fleet.policy and not (intent.destroy or intent.rebuild):
                appliers.append(OrderedRelease(fleet, intent, cluster, direct))
            else:
                # VNodes that have joined the release's own cluster can be drained only while it is there.
                parts = (direct, cluster) if intent.destroy and fleet.release.has_cluster else (cluster, direct)
                appliers += [part for part in parts if part]
        if intent.rebuild and len(appliers) > 1:
            owners = [(row, applier) for applier in appliers for row in applier.survey().machines]
            chosen = find_machine([row for row, _ in owners], intent.rebuild)
            appliers = [applier for row, applier in owners if row is chosen]
        yield LiveReleases(appliers, intent)


def has_a_controller(fleet: Fleet, via_cluster: bool) -> bool:
    return via_cluster or fleet.release.settings["controller"]["enabled"]


def backends_of(fleet: Fleet, client: Callable[[], Client]) -> Backends:
    return backends_for(Owner(fleet.release.namespace, fleet.release.name), local_settings(fleet), client, APPLY)


def local_settings(fleet: Fleet) -> Map:
    """The drivers' settings when nodemill runs outside a cluster, where it can read local files."""
    settings = {**controller_settings(fleet), "join": fleet.release.settings["join"]}
    if any(group.driver == "libvirt" and not group.settings.get("hosts") for group in fleet.groups):
        settings["drivers"]["libvirt"]["uri"] = fleet.release.settings["drivers"]["libvirt"]["uri"]
    return settings


def _refuse_single_zones(fleet: Fleet, intent: Intent) -> None:
    """A group's zones share their templates and their turn."""
    spread = {whole_group(group.name) for group in fleet.groups if group.zone}
    for group in (group for group in fleet.groups if whole_group(group.name) in spread):
        for name in {group.name, group.object_name}.intersection(intent.groups) - spread:
            raise InputError(Problem(f"{name} is one zone of {whole_group(group.name)}; name that group", "--group"))


def _needs_a_cluster(fleet: Fleet, drivers: set[str], intent: Intent) -> bool:
    direct = {name for group in fleet.groups if group.has_vnodes for name in (group.name, group.object_name)}
    has_objects = "clusterapi" in drivers or fleet.hyperconverged is not None or bool(fleet.job_types)
    is_ordered_with_them = any(group.is_scheduled and not group.has_vnodes for group in fleet.groups)
    return has_objects and (is_ordered_with_them or not (intent.groups and direct.issuperset(intent.groups)))
