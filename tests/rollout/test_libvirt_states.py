"""The table of domain states in docs/reference/libvirt.md. A lab cannot bring most of them about, so the domain is a stand-in."""

from types import SimpleNamespace

import pytest

libvirt = pytest.importorskip("libvirt")

from nodemill.drivers.libvirt.state import status_of  # noqa: E402

# The reasons of each state, by what they lead to. 99 is a reason that a later libvirt may add.
TABLE = {
    "RUNNING": {
        "ready": "UNKNOWN BOOTED MIGRATED RESTORED FROM_SNAPSHOT UNPAUSED MIGRATION_CANCELED SAVE_CANCELED WAKEUP CRASHED 99",
        "ready, held": "POSTCOPY",
        "stopped, in doubt": "11",  # POSTCOPY_FAILED, which older bindings lack
    },
    "BLOCKED": {"ready": "UNKNOWN"},
    "PAUSED": {
        "starting": "STARTING_UP SHUTTING_DOWN",
        "starting, held": "MIGRATION POSTCOPY SAVE DUMP SNAPSHOT",
        "stopped, held": "UNKNOWN USER IOERROR FROM_SNAPSHOT 99",
        "stopped, in doubt": "POSTCOPY_FAILED",
        "failed": "WATCHDOG CRASHED",
    },
    "SHUTDOWN": {"starting": "UNKNOWN USER"},
    "SHUTOFF": {
        "stopped": "UNKNOWN SHUTDOWN DESTROYED CRASHED FAILED FROM_SNAPSHOT DAEMON 99",
        "stopped, held": "SAVED",
        "stopped, in doubt": "MIGRATED",
    },
    "CRASHED": {"failed": "UNKNOWN PANICKED"},
    "PMSUSPENDED": {"stopped, held": "UNKNOWN"},
    "NOSTATE": {"stopped, in doubt": "UNKNOWN"},
    "99": {"stopped, in doubt": "0"},
}


def number(*names):
    return int(names[-1]) if names[-1].isdigit() else getattr(libvirt, "_".join(["VIR_DOMAIN", *names]))


def status_in(state, reason):
    handle = SimpleNamespace(
        state=lambda: [number(state), number(state, reason)],
        controlInfo=lambda: [libvirt.VIR_DOMAIN_CONTROL_OK],
        jobInfo=lambda: [libvirt.VIR_DOMAIN_JOB_NONE],
    )
    return status_of(SimpleNamespace(handle=handle), SimpleNamespace(phase="made", dhcp_network="", mac=""), None)


def outcome(state, reason):
    status = status_in(state, reason)
    assert status.has_run  # or its disks would count as empty
    return ", ".join(filter(None, [status.state, status.busy and "held", status.doubt and "in doubt"]))


@pytest.mark.parametrize("state", TABLE)
def test_what_a_domain_state_leads_to(state):
    expected = {reason: result for result, reasons in TABLE[state].items() for reason in reasons.split()}
    assert {reason: outcome(state, reason) for reason in expected} == expected


@pytest.mark.parametrize(
    ("reason", "advice"),
    [("USER", "virsh resume ends that"), ("IOERROR", "mend its storage"), ("UNKNOWN", "/var/log/libvirt/qemu")],
)
def test_the_advice_for_a_paused_domain_fits_its_reason(reason, advice):
    assert advice in status_in("PAUSED", reason).busy
