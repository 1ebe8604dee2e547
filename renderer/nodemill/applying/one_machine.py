"""The commands that are about one machine, and show no plan."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache

from nodemill.applying.cluster.release import ClusterRelease
from nodemill.applying.holds import hold_directly, hold_through_the_controller
from nodemill.applying.machines.reach import Reach
from nodemill.applying.model import Intent
from nodemill.applying.naming import find_machine
from nodemill.applying.releases import backends_of, has_a_controller
from nodemill.builders.secrets import secrets
from nodemill.common.errors import BackendError, InputError, Problem
from nodemill.common.trees import lookup
from nodemill.groups.model import Fleet
from nodemill.kube.client import Client
from nodemill.kube.kubeconfig import Access
from nodemill.objects import kinds
from nodemill.rollout.machine import Hold


@contextmanager
def reaching(fleet: Fleet, access: Access, via_cluster: bool) -> Iterator[Reach]:
    """Even under the controller, it goes to the backends itself."""
    _require_vnodes(fleet)
    client = cache(lambda: Client(access))

    def read_secret(name: str, key: str) -> str:
        own = next((item for item in secrets(fleet.release) if item["metadata"]["name"] == name), None)
        return str(lookup(own or client().api(kinds.SECRET, fleet.release.namespace).get(name), ("data", key), ""))

    with closing(backends_of(fleet, client)) as backends:
        yield Reach(fleet, backends, read_secret if has_a_controller(fleet, via_cluster) else None)


def hold(fleet: Fleet, access: Access, via_cluster: bool, given: str, reason: str | None) -> str:
    """With no reason, the hold is lifted. Gives how the machine stands afterwards."""
    if has_a_controller(fleet, via_cluster):
        _require_vnodes(fleet)
        release = ClusterRelease(fleet, Client(access), Intent(), with_vnodes=True)
        machine = find_machine(release.survey().machines, given)
        own = hold_through_the_controller(release.client.api(kinds.VNODE, fleet.release.namespace), machine, reason)
    else:
        with reaching(fleet, access, via_cluster) as reach:
            machine = hold_directly(reach, given, reason)
        own = machine.hold
    if own and not reason:
        raise BackendError(Hold(**own).refusal(machine.name))
    return f"{machine.name} is {Hold(**own) if own else 'not held'}."


def _require_vnodes(fleet: Fleet) -> None:
    if not any(group.has_vnodes for group in fleet.groups):
        raise InputError(Problem(f"this command is for VNodes, and the values of {fleet.release.name} have none"))
