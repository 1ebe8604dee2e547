"""`--delete-retained` and `--take-over` for machines that the controller runs."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from nodemill.applying.cluster.live_objects import LiveObjects
from nodemill.applying.model import Intent, retained_disks_note
from nodemill.common.trees import Map, lookup
from nodemill.kube.client import Client
from nodemill.objects import kinds
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import is_deleted
from nodemill.objects.reference import Reference
from nodemill.objects.requests import DELETE_RETAINED, TAKE_OVER, disk_approval, disk_name
from nodemill.objects.vnodes import members_of, retained_disks

_WITHOUT_A_GROUP = "Once their group is gone, it takes a run with controller.enabled=false."


@dataclass(frozen=True)
class Request:
    group: Reference
    is_leaving: bool
    disks: tuple[str, ...]  # to delete
    take_over: bool

    @property
    def disk_names(self) -> list[str]:
        """As a plan shows them."""
        return [f"{self.group.name}-{disk}" for disk in self.disks]


@dataclass(frozen=True)
class Requests:
    to_send: list[Request] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def requests_for(
    seen: LiveObjects, rendered: Sequence[Manifest], doomed: Sequence[Manifest], intent: Intent
) -> Requests:
    found = Requests()
    groups: dict[Reference, Manifest | None] = {Reference.of(live): None for live in doomed}
    groups |= {Reference.of(item): item for item in rendered}
    for reference, wanted in groups.items():
        if reference.kind != kinds.VNODE_GROUP:
            continue
        live = seen.found.get(reference)
        reported = lookup(live, ("status", "retainedDisks"))
        retained = _retained_by(wanted)
        unwanted = tuple(disk for disk in reported or () if disk not in retained)
        request = Request(reference, wanted is None, unwanted, intent.take_over)
        if intent.delete_retained and reported is None and _retained_by(live) - retained:
            fix = "see that it runs this version of nodemill and can reach the backend"
            found.errors.append(f"The controller has not reported the retained disks of {reference.name}; {fix}.")
        if unwanted and not intent.delete_retained:
            later = [_WITHOUT_A_GROUP] if request.is_leaving else []
            found.warnings.append(" ".join([retained_disks_note(request.disk_names), *later]))
            request = Request(reference, wanted is None, (), intent.take_over)
        if request.disks or request.take_over:
            found.to_send.append(request)
    return found


def send(client: Client, request: Request) -> None:
    """After the group's spec is written, and before it is deleted."""
    api, name = client.api(kinds.VNODE_GROUP, request.group.namespace), request.group.name
    # Its deletion needs this change of the spec, and then counts as one more.
    live = api.patch(name, {"spec": {"deletionProtection": False}}) if request.is_leaving else api.get(name)
    if live is None:
        return
    annotations: Map = {TAKE_OVER: "true"} if request.take_over else {}
    if request.disks:
        generation = live["metadata"]["generation"] + (request.is_leaving and not is_deleted(live))
        annotations[DELETE_RETAINED] = disk_approval(generation, request.disks)
    api.patch(name, {"metadata": {"annotations": annotations}})


def _retained_by(group: Manifest | None) -> set[str]:
    if group is None:
        return set()
    names = retained_disks(group["spec"]["template"])
    return {disk_name(member["slot"], name) for member in members_of(group) for name in names}
