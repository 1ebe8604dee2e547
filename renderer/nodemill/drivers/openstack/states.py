"""What Nova's and Cinder's statuses mean to us. docs/reference/openstack.md lists them all."""

from nodemill.common.trees import Map, lookup
from nodemill.rollout.machine import State

SOFT_DELETED = "SOFT_DELETED"

_TASK = "OS-EXT-STS:task_state"
_RUNNING = 1  # a power state

_SETTLED = {
    "ACTIVE": State.READY,
    "ERROR": State.FAILED,
    "UNKNOWN": State.UNKNOWN,
    **dict.fromkeys(("SHUTOFF", "PAUSED", "SUSPENDED", "SHELVED", "SHELVED_OFFLOADED"), State.STOPPED),
}
_BOOTING = ("BUILD", "REBOOT", "HARD_REBOOT")
_GUEST_MAY_RUN = ("MIGRATING", "PASSWORD", "VERIFY_RESIZE")
_BUSY = {
    "MIGRATING": "migrating",
    "PASSWORD": "getting a new password",
    "REBUILD": "being rebuilt",
    "RESCUE": "being rescued",
    **dict.fromkeys(("RESIZE", "VERIFY_RESIZE", "REVERT_RESIZE"), "being resized or moved"),
}
# A server with any task besides these is busy.
_BOOTING_TASKS = ("reboot", "powering-on", "unpausing", "resuming", "unshelving", "spawning")  # by prefix
_STOPPING_TASKS = ("powering-off", "pausing", "suspending")

# Volumes. Attaching, detaching and our own requests cause these, and they end soon.
_BRIEF = ("creating", "downloading", "reserved", "attaching", "detaching", "extending")
_USABLE = ("available", "in-use", *_BRIEF)
_DELETABLE = (*_USABLE, "deleting", "error", "error_restoring", "error_extending")


def state(server: Map) -> State:
    # A server that is being deleted or started still has its former status.
    status, task = server["status"], server.get(_TASK) or ""
    if task in ("deleting", "soft-deleting") or (status in ("DELETED", SOFT_DELETED) and not task):
        return State.DELETING
    if never_launched(server) or server.get("host_status") == "DOWN":
        return State.FAILED
    if has_silent_host(server):  # its status is only the last that the host has told
        return State.UNKNOWN
    if status in _GUEST_MAY_RUN and server.get("OS-EXT-STS:power_state") == _RUNNING:
        return State.READY
    settled = _SETTLED.get(status, State.STARTING)
    return State.STARTING if task.startswith(_BOOTING_TASKS) or (task and settled == State.STOPPED) else settled


def detail(server: Map) -> str:
    if has_silent_host(server):
        return "its host does not answer; have that brought back, or powered off and marked as forced down"
    if server.get("host_status") == "DOWN":
        return "its host is marked as down"
    status = "" if server["status"] == "ACTIVE" else f"its status is {server['status']}"
    return str(lookup(server, ("fault", "message"), status))[:300]


def busy(server: Map) -> str:
    status, task = server["status"], server.get(_TASK) or ""
    if status in _BOOTING or state(server) == State.DELETING or never_launched(server):
        return ""
    if status not in _SETTLED or status == "UNKNOWN":
        return _BUSY.get(status, f"in the status {status}")
    return f"in the task {task}" if task and not task.startswith((*_BOOTING_TASKS, *_STOPPING_TASKS)) else ""


def never_launched(server: Map) -> bool:
    """One that is still being built may launch at any moment, and a cloud may hide the time of the launch."""
    has_no_time = server.get("OS-SRV-USG:launched_at", "hidden") is None
    return server["status"] == "ERROR" and has_no_time and not server.get("OS-EXT-STS:power_state")


def has_silent_host(server: Map) -> bool:
    """Only if the cloud's policy shows it. DOWN is different: an operator has vouched that the host is off."""
    return server.get("host_status") == "UNKNOWN"


def takes_metadata(server: Map) -> bool:
    is_at_rest = server["status"] in ("ACTIVE", "SHUTOFF", "PAUSED", "SUSPENDED") and not server.get(_TASK)
    return is_at_rest and not server.get("locked")


def volume_takes_metadata(volume: Map) -> bool:
    return volume["status"] not in ("maintenance", "uploading")


def is_usable(volume: Map) -> bool:
    return volume["status"] in _USABLE


def is_deletable(volume: Map) -> bool:
    return volume["status"] in _DELETABLE


def is_changing(volume: Map) -> bool:
    return volume["status"] in (*_BRIEF, "deleting")
