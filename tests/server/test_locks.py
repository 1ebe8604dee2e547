"""Two runs on one release, and a run whose lock is taken from it."""

import os

import pytest

from nodemill.applying.cluster.writes import Writer
from nodemill.common.errors import BackendError
from nodemill.kube import lock
from nodemill.kube.client import Client
from nodemill.kube.kubeconfig import Access
from nodemill.objects import kinds
from tests.support.locks import lose_while_asleep
from tools.control_plane import wait_until

pytestmark = pytest.mark.server

LOCK = "nodemill-lock.nodes"


@pytest.fixture
def leases(release):
    return Client(Access(str(release.cluster.kubeconfig))).api(kinds.LEASE, release.namespace)


def stall_before_the_deployment(monkeypatch, meanwhile):
    write, once = Writer._write, [meanwhile]

    def stalling(writer, change, **options):
        if change.reference.kind == kinds.MACHINE_DEPLOYMENT and once:
            once.pop()()
        write(writer, change, **options)

    monkeypatch.setattr(Writer, "_write", stalling)


def has_its_template(release):
    return release.machine_spec("prod-web")["infrastructureRef"]["name"] in release.get("openstackmachinetemplates")


def test_a_prune_is_turned_away_while_another_run_writes(release, monkeypatch):
    release.write({"web": {}})
    release.apply()
    monkeypatch.setattr(lock, "_WAIT_SECONDS", 0)
    second = []
    stall_before_the_deployment(monkeypatch, lambda: second.append(release.run("apply", "--yes", "--prune")))
    release.apply("--set", "nodeGroups.web.machineFlavor=new")
    assert (second[0].status, "another nodemill is changing this release" in second[0].err) == (3, True)
    assert f"process {os.getpid()}, since 20" in second[0].err
    assert (has_its_template(release), release.get("leases")) == (True, {})


def test_a_run_that_slept_through_a_prune_stops(release, leases, monkeypatch):
    release.write({"web": {}})
    release.apply()

    def sleep():
        lose_while_asleep(leases, LOCK, monkeypatch)
        leases.delete(leases.get(LOCK))
        release.apply("--prune")

    stall_before_the_deployment(monkeypatch, sleep)
    result = release.run("apply", "--yes", "--set", "nodeGroups.web.machineFlavor=new")
    assert (result.status, "the lock on this release was lost" in result.err) == (3, True)
    assert (has_its_template(release), len(release.get("openstackmachinetemplates"))) == (True, 1)


def test_a_lock_that_was_deleted_stays_lost(leases):
    with lock.locked(leases, LOCK) as held:
        held.require()
        leases.delete_named(LOCK)
        wait_until(lambda: leases.get(LOCK), "the next renewal finds none")
        with pytest.raises(BackendError, match="was lost"):
            held.require()


def test_the_lock_of_a_killed_run_expires(release, leases):
    leases.create({"metadata": {"name": LOCK}, "spec": {"holderIdentity": "killed", "leaseDurationSeconds": 1}})
    release.write({"web": {}})
    release.apply()
    assert leases.get(LOCK) is None
