"""When a fault has lasted long enough to count against its machine."""

from dataclasses import replace

import pytest

from nodemill.rollout.health import HealthWatch
from nodemill.rollout.machine import Key, Machine, State

CHECK = {
    "nodeStartupTimeoutSeconds": 600,
    "unhealthyConditions": [{"type": "Ready", "status": "Unknown", "timeoutSeconds": 300}],
}


def silent(since="2001-01-01T00:00:00Z", **fields):
    node = {"status": {"conditions": [{"type": "Ready", "status": "Unknown", "lastTransitionTime": since}]}}
    return replace(Machine("id", "a", Key("web", 0, "0" * 8), "kwok", State.STARTING, node=node), **fields)


def first_condemned(watch, machine, times):
    """The first of these looks at which it is unhealthy."""
    return next((now for now in times if watch.look([machine], {"web": CHECK}, now)[0].is_unhealthy), None)


@pytest.mark.parametrize(
    ("machine", "seconds"),
    [
        (silent(), 300),  # although its Node says that it has been so for years
        (silent(state=State.FAILED), 300),
        (silent(node=None), 600),
        (silent(is_booting=True), 600),
        (silent(busy="being rescued"), None),
        (silent(foreign="has joined another cluster"), None),
        (silent(state=State.STOPPED), None),
        (silent(driver="libvirt"), None),  # it is not meant to join
    ],
)
def test_the_timeout_starts_at_our_first_look(machine, seconds):
    assert first_condemned(HealthWatch(), machine, range(0, 2000, 10)) == seconds


@pytest.mark.parametrize(
    ("interruption", "resumed_at"),
    [
        (lambda watch: watch.lose_sight(), 300),
        (lambda watch: watch.look([silent(node={})], {"web": CHECK}, 295), 300),
        (lambda watch: watch.look([silent(since="2002-01-01T00:00:00Z")], {"web": CHECK}, 295), 300),
        (lambda watch: None, 1000),
    ],
    ids=["the backend is out of reach", "it recovers", "it recovered unseen", "we were suspended"],
)
def test_the_timeout_starts_again(interruption, resumed_at):
    watch = HealthWatch()
    assert first_condemned(watch, silent(), range(0, 300, 10)) is None
    interruption(watch)
    assert first_condemned(watch, silent(), range(resumed_at, 2000, 10)) == resumed_at + 300
