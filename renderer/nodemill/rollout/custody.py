"""Whether a machine is ours to change: who runs it, and which cluster it joined. Pure."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from nodemill.rollout.machine import Custody, Machine, State

APPLY = "apply"  # the manager of machines that no controller runs


def controller_of(namespace_uid: str) -> str:
    """A controller's name as a manager. The UID tells two clusters apart. A stored format."""
    return f"controller/{namespace_uid}"


def compared_with(machines: Sequence[Machine], ours: Custody) -> list[Machine]:
    """The machines, with `foreign` and `needs_marks` set. Those with a Node have it already."""
    # Machines from before these marks do not say which cluster they joined, but the Node of any one of them does.
    # A newer machine speaks only for its own group, as an empty group may have been filled from the wrong cluster.
    is_our_cluster = any(machine.node and machine.joins and not machine.custody.cluster for machine in machines)
    our_groups = {machine.key.group for machine in machines if "" != machine.custody.cluster == ours.cluster}
    ours_alone = Custody(ours.manager)

    def compared(machine: Machine) -> Machine:
        if machine.custody == (ours if machine.joins else ours_alone):
            return machine
        if _says_nothing(machine):
            return machine
        is_vouched_for = is_our_cluster or machine.key.group in our_groups
        foreign = ", and ".join(_mismatches(machine, ours, is_vouched_for))
        return replace(machine, needs_marks=machine.is_markable, foreign=foreign)

    found = list(map(compared, machines))
    if not (foreign := next((machine for machine in found if machine.foreign), None)):
        return found
    why = f"may be another's, since {foreign.name} {foreign.foreign}"
    return [replace(item, foreign=why) if _says_nothing(item) and item.has_run else item for item in found]


def _says_nothing(machine: Machine) -> bool:
    """Remains may have no place for these marks."""
    return machine.state == State.INCOMPLETE and not any(machine.custody)


def _mismatches(machine: Machine, ours: Custody, is_vouched_for: bool) -> Iterator[str]:
    """All of them, as one flag overrides them all."""
    manager, cluster = machine.custody
    if machine.joins and cluster and cluster != ours.cluster:
        yield "has joined another cluster (check the kubeconfig and its context)"
    if machine.joins and not cluster and not is_vouched_for:
        yield "is no Node of this cluster, nor is any other of its group (check the kubeconfig and its context)"
    # Enabling the controller hands it the machines that `apply` made.
    if manager not in ("", APPLY, ours.manager):
        whose = "a controller" if ours.manager == APPLY else "the controller of another cluster"
        yield f"is run by {whose}, whose namespace has the UID {manager.partition('/')[2]}"
