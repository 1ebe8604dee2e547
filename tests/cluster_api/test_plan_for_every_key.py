"""The plan for a change of each key, against what Cluster API's controllers do with it."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.cluster_api.edits import all_edits
from tests.cluster_api.outcomes import observed, planned
from tests.labs.cluster_api import running_cluster_api, skip_unless_possible

pytestmark = [pytest.mark.server, pytest.mark.xdist_group("cluster-api-plans")]

_SIDE_BY_SIDE = 24  # a case mostly waits for the controllers


@pytest.fixture(scope="module")
def observations(request, tmp_path_factory):
    """A future for each edit that was selected, by name."""
    skip_unless_possible()
    items = [item for item in request.session.items if item.module is request.module]
    edits = [item.callspec.params["edit"] for item in items]
    folder = tmp_path_factory.mktemp("cluster-api")
    with running_cluster_api(folder, deployments_only=True) as lab, ThreadPoolExecutor(_SIDE_BY_SIDE) as pool:
        yield {edit.name: pool.submit(observed, lab, edit) for edit in edits}
        pool.shutdown(cancel_futures=True)


@pytest.mark.parametrize("edit", all_edits(), ids=lambda edit: edit.name)
def test_the_controllers_do_what_the_plan_says(observations, edit):
    outcomes, promises = observations[edit.name].result(), planned(edit)
    assert outcomes
    assert outcomes == promises
    for outcome, promise in zip(outcomes, promises, strict=True):
        assert outcome.most_machines <= promise.most_machines
