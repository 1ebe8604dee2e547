"""Drains and join tokens on a bare API server, where no controller ends a pod or a namespace."""

from base64 import b64decode
from datetime import timedelta

import pytest

from nodemill.kube import tokens
from nodemill.kube.client import Client
from nodemill.kube.kubeconfig import Access
from nodemill.objects import kinds
from nodemill.rollout.machine import Key, Machine, Owner, State
from nodemill.rollout.model import HeldUpError
from nodemill.rollout.node_marks import DRAINING_SINCE
from nodemill.rollout.nodes import Nodes
from tools.control_plane import wait_until

pytestmark = pytest.mark.server


@pytest.fixture
def nodes(release):
    client = Client(Access(str(release.cluster.kubeconfig)))
    nodes = Nodes(lambda: client, Owner(release.namespace, release.name), joins=True, blocks_removal=False)
    yield nodes
    nodes.close()


def machine_with_a_pod(release, nodes, **annotations):
    name, ready = release.namespace, {"conditions": [{"type": "Ready", "status": "True"}]}
    nodes.client.api(kinds.NODE).create({"metadata": {"name": name, "annotations": annotations}, "status": ready})
    release.kubectl("create", "serviceaccount", "default")
    pod = {"nodeName": name, "containers": [{"name": "a", "image": "a"}]}
    nodes.client.api(kinds.POD, release.namespace).create({"metadata": {"name": "database"}, "spec": pod})
    machine = Machine("id", name, Key("web", 0, "0" * 8), "libvirt", State.READY, facts='{"join":true}')
    return nodes.seen_with([machine], [])[0]


def test_a_drain_waits_for_a_namespace_that_is_being_deleted(release, nodes):
    machine = machine_with_a_pod(release, nodes)
    release.kubectl("delete", "namespace", release.namespace, "--wait=false")
    with pytest.raises(HeldUpError, match="database cannot be evicted: its namespace is being deleted"):
        nodes.drain(machine, 300)
    release.kubectl("delete", "pod", "database", "--force")
    nodes.drain(machine, 300)


def test_a_drain_that_resumes_too_late_still_asks_every_pod(release, nodes):
    machine = machine_with_a_pod(release, nodes, **{DRAINING_SINCE: "2020-01-01T00:00:00+00:00"})
    for _ in range(2):
        with pytest.raises(HeldUpError, match="database is ending"):
            nodes.drain(machine, 300)
    assert "deletionTimestamp" in release.get("pods")["database"]["metadata"]


def test_a_token_is_renewed_and_any_later_run_revokes_it(release, nodes, monkeypatch):
    def stored():
        return nodes.client.api(kinds.SECRET, "kube-system").get(f"bootstrap-token-{token[:6]}")

    monkeypatch.setattr(tokens, "SHORTEST_LIFE", timedelta(seconds=4))
    token = nodes.tokens.issue("web-0", timedelta())
    first = stored()["data"]
    machine = Machine("id", "web-0", Key("web", 0, "0" * 8), "libvirt", State.READY, facts='{"join":true}')
    wait_until(lambda: nodes.seen_with([machine], [])[0].needs_renewal, "half its life is over")
    nodes.tokens.renew("web-0")
    renewed = stored()["data"]
    assert b64decode(renewed.pop("expiration")) > b64decode(first.pop("expiration"))
    assert renewed == first

    later = Nodes(lambda: nodes.client, Owner(release.namespace, release.name), joins=True, blocks_removal=False)
    later.remove(machine)
    later.close()
    assert stored() is None
