import gc
import os

import pytest
from hypothesis import settings

from nodemill.objects import kinds
from nodemill.objects.crds import crds
from tests.support.cluster import running_cluster
from tests.support.controller import POD_STAGES, ControlledRelease
from tests.support.engines import ENGINES, RENDERER, run_nodemill
from tests.support.generator import SEEDS
from tests.support.release import ClusterRelease
from tests.support.repository import Repository
from tools.upstream_crds import kwok_crd

gc.set_threshold(200_000)  # as the program does
os.environ.setdefault("GOGC", "400")  # every Go program trades memory for time, and Helm runs thousands of times
settings.register_profile("seeded", derandomize=True, max_examples=len(SEEDS) // 2, deadline=None, database=None)
settings.load_profile("seeded")

# A group runs in one worker, so the long ones go first. Cluster API is built while the first three run.
_GROUPS_IN_ORDER = [
    "libvirt",
    "openstack",
    "controller",
    "cluster-api",
    "cluster-api-plans",
    "packaging",
    "kubeconfigs",
]


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """After the groups come the other tests with a server, and then the short ones, so all workers end together."""

    def turn(item):
        if group := item.get_closest_marker("xdist_group"):
            return _GROUPS_IN_ORDER.index(group.args[0])
        return len(_GROUPS_IN_ORDER) + (not item.get_closest_marker("server"))

    if "PYTEST_XDIST_WORKER" in os.environ:
        items.sort(key=turn)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"CI allows no skipped test: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def _no_cluster_but_ours(monkeypatch):
    monkeypatch.setenv("KUBECONFIG", "no-such-kubeconfig")
    monkeypatch.delenv("KUBERNETES_SERVICE_HOST", raising=False)


@pytest.fixture(params=ENGINES, ids=lambda engine: engine.name)
def engine(request):
    """The renderer, Helm 3 and Helm 4 in turn."""
    return request.param


@pytest.fixture
def renderer():
    return RENDERER


@pytest.fixture
def nodemill(tmp_path, monkeypatch):
    """Runs a nodemill command line in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return run_nodemill


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("cluster")) as started:
        yield started


@pytest.fixture
def release(cluster, nodemill, monkeypatch):
    """A release in a namespace of its own, with a Cluster to attach to."""
    cluster.serve()
    monkeypatch.setenv("KUBECONFIG", str(cluster.kubeconfig))
    return ClusterRelease(cluster)


@pytest.fixture(scope="module")
def whole_cluster(tmp_path_factory):
    """With the controller manager, the scheduler and kwok."""
    with running_cluster(tmp_path_factory.mktemp("whole")) as started:
        started.install_crds([*crds(), kwok_crd()])
        started.kubectl("create", "-f", "-", stdin=POD_STAGES)
        started.kubectl(
            "create", "configmap", "cluster-info", "-n", "kube-public", "--from-literal=kubeconfig=discovery"
        )
        started.control_plane.start_controllers()
        started.control_plane.start_kwok()
        yield started


@pytest.fixture
def controlled(whole_cluster, nodemill, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", str(whole_cluster.kubeconfig))
    release = ControlledRelease(whole_cluster)
    yield release
    release.stop_controllers()
    for node in release.nodes().values():
        release.client.api(kinds.NODE).delete(node)


@pytest.fixture
def repository(nodemill):
    return Repository()
