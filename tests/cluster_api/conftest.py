import json

import pytest

from tests.cluster_api.outcomes import render
from tests.cluster_api.release import Release
from tests.labs.cluster_api import running_cluster_api, skip_unless_possible
from tests.labs.cluster_api.booting import start_workload_cluster
from tests.support.engines import ROOT, run_nodemill, write_layers


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Not for the session, as the tests of other modules need their network back."""
    skip_unless_possible()
    with running_cluster_api(tmp_path_factory.mktemp("cluster-api")) as started:
        yield started


@pytest.fixture
def machines():
    """Machines are costly. Parametrize this with `created` or `bootable` to have some."""
    return "none"


@pytest.fixture
def release(lab, machines, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", str(lab.kubeconfig))
    release = Release(lab.new_namespace())
    release.add_cluster("prod", creates_machines=machines != "none")
    if machines == "bootable":
        start_workload_cluster(lab, release.namespace, "prod")
    return release


@pytest.fixture
def arguments(release, tmp_path):
    """Of Helm or nodemill, for these values."""
    return lambda values: ["-n", release.namespace.name, *write_layers(tmp_path, [values])]


@pytest.fixture
def deploy(lab, release, arguments):
    """With a tool. Gives the group's state."""

    def deploy(tool, values, *flags):
        if tool == "apply":
            result = run_nodemill("apply", "prod", "--yes", *arguments(values), *flags)
            assert result.status == 0, result.out + result.err
        elif tool == "server-side":
            release.deploy(render(values, release.namespace.name))
        else:
            lab.helm(tool, "upgrade", "--install", "prod", ROOT / "chart", *arguments(values), *flags)
        return release.state().get("prod-web")

    return deploy


@pytest.fixture
def live_plan(arguments):
    def live_plan(values):
        result = run_nodemill("plan", "prod", "--live", "--format", "json", *arguments(values))
        (group,) = json.loads(result.out)["groups"]
        return group

    return live_plan
