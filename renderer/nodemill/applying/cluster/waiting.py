"""Following the rollouts that a cluster's controllers carry out."""

import time
from collections.abc import Sequence

from nodemill.applying.cluster.progress import is_outdated, machine_sets
from nodemill.common.trees import Map, lookup
from nodemill.kube.client import Client
from nodemill.objects import kinds
from nodemill.objects.clusterapi import PAUSED, conditions_of, up_to_date_replicas
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import annotations_of
from nodemill.objects.policy import is_scheduled
from nodemill.objects.reference import Reference
from nodemill.objects.requests import TAKE_OVER, approved_disks
from nodemill.rollout.events import Event, Report

_SHORTEST_POLL, _LONGEST_POLL = 0.25, 5.0


def wait_for(
    client: Client, staying: Sequence[Manifest], going: Sequence[Manifest], seconds: float, report: Report
) -> dict[str, str]:
    """Waits for pools to be rolled out, and for objects to be gone. Gives why each of the others is not."""
    deadline, poll = time.monotonic() + seconds, _SHORTEST_POLL
    pending = {Reference.of(root): root for root in (*staying, *going)}
    leaving = set(map(Reference.of, going))
    said: dict[Reference, str] = {}
    halted: dict[str, str] = {}
    while pending:
        apis = {client.api_of(root) for root in pending.values()}
        found = {Reference.of(live): live for api in apis for live in api.all()}
        sets = machine_sets(client, (item for item in pending if item.kind == kinds.MACHINE_DEPLOYMENT))
        for reference in list(pending):
            live = found.get(reference)
            state, is_done = (
                _leaving(reference.kind, live) if reference in leaving else progress(live, sets.get(reference, ()))
            )
            if said.get(reference) != state:
                said[reference] = state
                report(Event(reference.name, state, is_done))
            if why := why_halted(live):
                halted[reference.name] = why
            if is_done or why:
                del pending[reference]
        if pending and time.monotonic() >= deadline:
            return halted | {reference.name: f"after {seconds:g} s, {said[reference]}" for reference in pending}
        time.sleep(poll if pending else 0)
        poll = min(poll * 1.3, _LONGEST_POLL)
    return halted


def progress(live: Manifest | None, sets: Sequence[Manifest] = ()) -> tuple[str, bool]:
    """How far a group has come, and whether that is all the way."""
    if live is None:
        return "it does not exist", False
    spec, status = live["spec"], live.get("status", {})
    if is_paused(live):
        return "paused", True
    if _observed_generation(status) < live["metadata"]["generation"]:
        return "its controller has not yet seen the change", False
    if held := next((item for item in conditions_of(status) if item.get("reason") == "Held"), None):
        return f"done, except that {held['message']}", True
    wanted = spec.get("replicas", status.get("replicas", 0))
    existing, current = status.get("replicas", 0), up_to_date_replicas(status)
    # A MachineDeployment adds up its MachineSets' counts, which call the old machines up to date for a moment longer.
    outdated = sum(_size(item) for item in sets if is_outdated(item, live))
    current = max(min(current, existing - outdated), 0)
    ready = status.get("availableReplicas", status.get("readyReplicas", 0))
    types = (
        lookup(spec, path) for path in (("strategy", "type"), ("rollout", "strategy", "type"), ("rollout", "type"))
    )
    is_done = wanted == existing == ready and (current == wanted or ("OnDelete" in types and not is_scheduled(live)))
    if is_done and (approved_disks(live) or TAKE_OVER in annotations_of(live)):
        return "its controller has yet to do what was asked", False
    return f"{current} of {wanted} machines are up to date, and {ready} of {existing} ready", is_done


def _observed_generation(status: Map) -> int:
    """A control plane's controller may end a pass before it has judged the machines, which this condition tells."""
    judged = (item for item in conditions_of(status) if item["type"] == "ControlPlaneComponentsHealthy")
    generations: list[int] = [item.get("observedGeneration", 0) for item in (status, *judged)]
    return min(generations)


def _size(machine_set: Manifest) -> int:
    return int(max(lookup(machine_set, (part, "replicas")) or 0 for part in ("spec", "status")))


def is_paused(live: Manifest) -> bool:
    """The condition tells of a paused Cluster too."""
    says_so = any(
        (item["type"], item["status"]) == ("Paused", "True") for item in conditions_of(live.get("status", {}))
    )
    return says_so or PAUSED in annotations_of(live) or bool(live["spec"].get("paused"))


def _leaving(kind: kinds.Kind, live: Manifest | None) -> tuple[str, bool]:
    if live is None:
        return f"the {kind} is gone", True
    if kind in (kinds.CLUSTER, kinds.OPENSTACK_CLUSTER):
        return f"the {kind} is being deleted", False
    return f"{lookup(live, ('status', 'replicas'), 0)} machines are left", False


def why_halted(live: Manifest | None) -> str | None:
    """The message of our controller's Stalled condition. Cluster API never halts: it keeps trying."""
    for condition in lookup(live, ("status", "conditions")) or ():
        if live and TAKE_OVER in annotations_of(live) and "--take-over" in condition.get("message", ""):
            continue  # it dates from before our request
        is_current = condition.get("observedGeneration") == lookup(live, ("metadata", "generation"))
        if is_current and (condition["type"], condition["status"]) == ("Stalled", "True"):
            return str(condition.get("message"))
    return None
