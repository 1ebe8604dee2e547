"""`hold` and `unhold`. They take no lock, as a rollout may be under way just when a person needs them."""

from nodemill.applying.machines.reach import Reach
from nodemill.applying.model import MachineStatus
from nodemill.common.errors import BackendError, InputError, Problem
from nodemill.common.moments import timestamp
from nodemill.common.trees import Map, lookup
from nodemill.kube.client import Api
from nodemill.objects.requests import HOLD, UNHOLD
from nodemill.rollout.clock import Clock
from nodemill.rollout.machine import REMAINS, Hold, Note, State

_ANSWER_SECONDS = 60


def hold_directly(reach: Reach, given: str, reason: str | None) -> MachineStatus:
    """With no reason, the hold is lifted. Gives the machine as it is afterwards."""
    status, machine = reach.find(given)
    _require_holdable(status, reason)
    reach.backends.note(machine, Note.HOLD, Hold(reason, timestamp()).note if reason else "")
    status = reach.find(status.id or status.name)[0]
    if reason:  # its deletion may have begun just now
        _require_holdable(status, reason)
    return status


def hold_through_the_controller(vnodes: Api, machine: MachineStatus, reason: str | None) -> Map | None:
    """Gives the machine's hold, once the controller has written it."""
    if machine.driver == "clusterapi":
        fix = "annotate it with cluster.x-k8s.io/skip-remediation, and pause its group"
        raise InputError(Problem(f"{machine.name} is run by Cluster API, which has no holds; {fix}"))
    _require_holdable(machine, reason)
    vnodes.patch(machine.name, {"metadata": {"annotations": {HOLD: reason, UNHOLD: None if reason else "true"}}})

    def reported() -> Map | None:
        if (live := vnodes.get(machine.name)) is None and reason:
            raise BackendError(f"{machine.name} is gone")
        return lookup(live, ("status", "hold")) or None

    def is_answered() -> bool:
        own = reported() or {}
        return (own.get("reason") if own.get("since") else None) == reason

    if not Clock().wait_for(is_answered, _ANSWER_SECONDS):
        fix = "the request stays on its VNode, and is obeyed before anything else"
        raise BackendError(f"the controller has not answered for {machine.name} in {_ANSWER_SECONDS} s; {fix}")
    return reported()


def _require_holdable(machine: MachineStatus, reason: str | None) -> None:
    is_lifted = machine.hold and not reason
    if (machine.state in REMAINS and not is_lifted) or (machine.state == State.UNKNOWN and not machine.id):
        raise BackendError(f"{machine.name} is {machine.state}, so no hold can be written to it or lifted")
