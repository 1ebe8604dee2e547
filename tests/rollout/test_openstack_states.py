"""The states that the lab passes through too quickly, or cannot be brought into. The tables follow Nova's source."""

import pytest

from nodemill.drivers.openstack import deletion
from nodemill.drivers.openstack.inventory import Inventory, Parts
from nodemill.drivers.openstack.machines import machines
from nodemill.rollout.machine import Key, State

KEY = Key("web", 0, "0123abcd")
PORT = {"id": "p", "device_id": "s", "created_at": "2026-01-01T00:00:00Z"}


def server(status="ACTIVE", task=None, power=1, launched="2026-01-01T00:00:00", volumes=()):
    return {
        "id": "s",
        "name": "web-0-0123abcd",
        "created": "2026-01-01T00:00:00Z",
        "metadata": {"nodemill:id": "s"},
        "status": status,
        "OS-EXT-STS:task_state": task,
        "OS-EXT-STS:power_state": power,
        "OS-SRV-USG:launched_at": launched,
        "os-extended-volumes:volumes_attached": [{"id": name} for name in volumes],
    }


def volume(status="available", **more):
    marks = {"nodemill:id": "v", "nodemill:disk": "data"}
    return {"id": "v", "name": "data", "status": status, "metadata": marks, "attachments": [], **more}


def seen(servers, volumes=()):
    inventory = Inventory({KEY: Parts(servers, [PORT], list(volumes))})
    (machine,) = machines(inventory, KEY)
    return inventory, machine


@pytest.mark.parametrize(
    ("status", "task", "power", "state", "is_busy"),
    [
        ("ACTIVE", None, 1, State.READY, False),
        ("ACTIVE", "powering-off", 1, State.READY, False),
        ("ACTIVE", "image_uploading", 1, State.READY, True),
        ("ACTIVE", "rescuing", 1, State.READY, True),
        ("ACTIVE", "shelving", 1, State.READY, True),
        ("ACTIVE", "deleting", 1, State.DELETING, False),
        ("ACTIVE", "soft-deleting", 1, State.DELETING, False),
        ("BUILD", "networking", 0, State.STARTING, False),
        ("REBOOT", "reboot_started", 1, State.STARTING, False),
        ("HARD_REBOOT", "rebooting_hard", 1, State.STARTING, False),
        ("PASSWORD", "updating_password", 1, State.READY, True),
        ("MIGRATING", "migrating", 1, State.READY, True),
        ("MIGRATING", "migrating", 3, State.STARTING, True),
        ("REBUILD", "rebuild_spawning", 1, State.STARTING, True),
        ("RESIZE", "resize_migrating", 1, State.STARTING, True),
        ("VERIFY_RESIZE", None, 1, State.READY, True),
        ("VERIFY_RESIZE", None, 4, State.STARTING, True),
        ("REVERT_RESIZE", "resize_reverting", 1, State.STARTING, True),
        ("RESCUE", None, 1, State.STARTING, True),
        ("SHUTOFF", None, 4, State.STOPPED, False),
        ("SHUTOFF", "powering-on", 4, State.STARTING, False),
        ("SHUTOFF", "image_snapshot", 4, State.STARTING, True),
        ("PAUSED", None, 3, State.STOPPED, False),
        ("SUSPENDED", None, 7, State.STOPPED, False),
        ("SHELVED", None, 4, State.STOPPED, False),
        ("SHELVED_OFFLOADED", None, 4, State.STOPPED, False),
        ("SHELVED_OFFLOADED", "spawning", 4, State.STARTING, False),
        ("ERROR", None, 1, State.FAILED, False),
        ("ERROR", "rebooting_hard", 0, State.STARTING, False),
        ("SOFT_DELETED", None, 4, State.DELETING, False),
        ("SOFT_DELETED", "restoring", 4, State.STARTING, True),
        ("DELETED", None, 0, State.DELETING, False),
        ("UNKNOWN", None, 0, State.UNKNOWN, True),
    ],
)
def test_what_each_status_of_a_server_leads_to(status, task, power, state, is_busy):
    _, machine = seen([server(status, task, power)])
    assert (machine.state, bool(machine.busy), machine.has_run) == (state, is_busy, True)


@pytest.mark.parametrize(
    ("given", "has_run"),
    [
        (server("ERROR", power=0, launched=None, volumes="v"), False),
        (server("ERROR", power=1, launched=None, volumes="v"), True),
        (server("ERROR", power=0, launched=None), True),  # the volume was another server's
        (server("BUILD", "spawning", power=0, launched=None, volumes="v"), True),
        ({key: value for key, value in server("ERROR", power=0, volumes="v").items() if "launched" not in key}, True),
    ],
)
def test_only_a_server_that_surely_never_launched_is_empty(given, has_run):
    inventory, machine = seen([given], [volume()])
    kept = deletion.deletion(inventory, machine, frozenset(["data"])).kept
    assert (machine.has_run, machine.data_disks, len(kept)) == (has_run, ("data",) * has_run, has_run)


def test_a_pending_volume_is_empty_only_until_it_is_attached():
    marks = {"nodemill:id": "pending", "nodemill:disk": "data"}
    assert not seen([], [volume(metadata=marks)])[1].has_run
    _, machine = seen([server(volumes="v")], [volume("in-use", metadata=marks, attachments=[{"server_id": "s"}])])
    assert (machine.data_disks, machine.needs_marks) == (("data",), True)


@pytest.mark.parametrize(
    ("host_status", "state", "unusable"),
    [("UP", "ready", ()), ("MAINTENANCE", "ready", ()), ("DOWN", "failed", ()), ("UNKNOWN", "unknown", ("data",))],
)
def test_a_server_on_a_silent_host_is_unknown_and_its_disk_gets_no_second_writer(host_status, state, unusable):
    parts = Parts([server(volumes="v") | {"host_status": host_status}], [PORT])
    retained = [volume("in-use", attachments=[{"server_id": "s"}])]
    (machine,) = machines(Inventory({KEY: parts}, {KEY[:2]: retained}), KEY)
    assert (machine.state, machine.missing_disks) == (state, unusable)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        *((volume(status), None) for status in ("available", "creating", "detaching", "error", "error_extending")),
        *((volume(status), status) for status in ("backing-up", "maintenance", "awaiting-transfer", "error_deleting")),
        (volume("reserved"), "reserved for another server"),
        (volume("in-use", attachments=[{"server_id": "gone"}]), "attached to the server gone"),
        (volume(group_id="g"), "in a volume group"),
    ],
)
def test_what_cinder_would_refuse_to_delete(given, message):
    inventory, machine = seen([], [given])
    problems = list(deletion.problems(inventory, machine, deletion.deletion(inventory, machine, frozenset()), set()))
    assert [message in problem for problem in problems] == ([True] if message else [])
