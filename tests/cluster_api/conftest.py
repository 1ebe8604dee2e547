import pytest

from tests.labs.cluster_api import running_cluster_api, skip_unless_possible


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Not for the session, as the tests of other modules need their network back."""
    skip_unless_possible()
    with running_cluster_api(tmp_path_factory.mktemp("cluster-api")) as started:
        yield started
