"""`replace` in a cluster. Whichever controller runs a machine makes another when its object is deleted."""

from collections.abc import Iterator, Sequence

from nodemill.applying.cluster.proposal import Proposal
from nodemill.applying.model import MachineStatus
from nodemill.builders.vnodes.describe import describe_hardware
from nodemill.common.errors import BackendError, InputError, Problem
from nodemill.common.trees import Map
from nodemill.groups.model import CONTROL_PLANE, Fleet
from nodemill.kube.client import Client
from nodemill.objects import kinds
from nodemill.objects.metadata import GROUP_LABEL, labels_of
from nodemill.objects.vnodes import data_disks
from nodemill.plan.model import ASKED_FOR, Action, Cause, Deletion, GroupPlan, Machines, Plan
from nodemill.rollout.machine import Hold
from nodemill.trace.causes import Origin, cause
from nodemill.trace.differences import differences


def rebuilding(
    client: Client, fleet: Fleet, machine: MachineStatus, machines: Sequence[MachineStatus], proposed: Proposal
) -> Proposal:
    """`proposed` is what `apply` would do."""
    release, name = fleet.release, machine.name
    kind = kinds.MACHINE if machine.driver == "clusterapi" else kinds.VNODE
    if (live := client.api(kind, release.namespace).get(name)) is None:
        raise InputError(Problem(f"the release has no machine {name}; nodemill status lists them"))
    if machine.group == CONTROL_PLANE:
        fix = "change controlPlane.rebuild, and Cluster API replaces all of its machines in a safe order"
        raise InputError(Problem(f"{name} is in the control plane, which deleting it may break; {fix}"))
    if machine.hold:
        raise BackendError(Hold(**machine.hold).refusal(name))
    if any(group.name == machine.group for group in proposed.plan.changed_groups):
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
        causes=(Cause(name, None, "to be rebuilt", replaces=True), *_differences(fleet, machine, live["spec"])),
        destroyed_disks=disks,
        deletions=(Deletion(name, ASKED_FOR, disks),),
        notes=tuple(f"That ends its drift: {text}." for text in machine.drift),
    )
    requests = tuple(item for item in proposed.requests if item.group.name == labels_of(live).get(GROUP_LABEL))
    errors = tuple(filter(None, [proposed.blocked.get(machine.group)]))
    return Proposal(Plan((plan,), errors=errors), doomed=(live,), group_names=proposed.group_names, requests=requests)


def _differences(fleet: Fleet, machine: MachineStatus, spec: Map) -> Iterator[Cause]:
    """How its successor will differ from it."""
    group = next((group for group in fleet.groups if group.name == machine.group), None)
    if machine.current or group is None:
        return
    yield Cause(machine.name, None, "outdated, and its successor gets the present values", replaces=True)
    for slot in (slot for slot in group.slots if slot.number == machine.slot):
        for difference in differences(describe_hardware(spec), describe_hardware(slot.spec)):
            yield cause(*difference, True, None, Origin(fleet.values, group))
        if spec.get("cloudInit") != slot.spec["cloudInit"]:
            yield Cause("its cloud-init data", "…", "…", replaces=True)
