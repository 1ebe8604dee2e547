"""A change that no release reads must not pass for no change."""

import shutil
from pathlib import Path

import pytest

from tests.support.charts import CLUSTER_CHART
from tests.support.engines import BASE, one_group
from tests.support.gitops import helm_release
from tests.support.pools import deployment
from tests.support.repository import effects

pytestmark = pytest.mark.usefixtures("users_tools")

OURS = {"name": "ours", "values": ["ours.yaml"]}
THEIRS = {"name": "prod", "chart": "chart", "values": ["prod.yaml"]}
VALUES = "controlPlane:\n  type: medium\n"


@pytest.fixture
def fleet(repository):
    shutil.copytree(CLUSTER_CHART, "chart")
    project = {"releases": [OURS, THEIRS]}
    repository.commit({"nodemill.yaml": project, "ours.yaml": {**BASE, **one_group()}, "prod.yaml": VALUES})
    return repository


def unread(plan):
    named = [warning.partition("reads them: ")[2] for warning in plan["warnings"] if "reads them: " in warning]
    assert plan["partial"] == bool(named)
    return named


@pytest.mark.parametrize("change", ["untracked", "staged", "edited", "deleted"])
@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("edge/values.yaml", VALUES),
        ("edge/values.json", '{"node_groups": []}'),
        ("edge/workers.yml", deployment()),
        ("edge/release.yaml", helm_release()),
        ("chart/values-edge.yaml", VALUES),
    ],
)
def test_a_file_about_machines_is_named(fleet, change, path, content):
    fleet.write({path: content})
    if change == "staged":
        fleet.git("add", path)
    elif change != "untracked":
        fleet.commit({})
        assert unread(fleet.plan("--all")) == []
        fleet.write({path: None if change == "deleted" else f"{Path(path).read_text()}\n\n"})
    assert unread(fleet.plan("--all")) == [f"{path}."]
    assert unread(fleet.plan("ours")) == []


@pytest.mark.parametrize(
    "files",
    [
        {"monitoring/values.yaml": "replicas: 3\n"},
        {"notes.md": VALUES},
        {".github/edge.yaml": VALUES},
        {"team/nodemill.yaml": {"releases": []}, "team/values/edge.yaml": VALUES},
        {"prod.yaml": VALUES.replace("medium", "large"), "ours.yaml": {**BASE, **one_group(machineCount=7)}},
    ],
    ids=lambda files: next(iter(files)),
)
def test_other_files_are_not(fleet, files):
    fleet.write(files)
    assert unread(fleet.plan("--all")) == []


def test_nor_are_golden_files_or_those_of_a_removed_release(fleet, nodemill):
    assert nodemill("golden", "update").status == 0
    fleet.write({"nodemill.yaml": {"releases": [THEIRS]}, "ours.yaml": None})
    assert unread(fleet.plan("--all")) == []


@pytest.mark.parametrize("files_stay", [True, False])
def test_an_entry_that_is_removed_without_its_files(fleet, files_stay):
    fleet.write({"nodemill.yaml": {"releases": [OURS]}} | ({} if files_stay else {"prod.yaml": None}))
    plan = fleet.plan("--all")
    assert "prod-control-plane" in effects(plan)
    assert any("prod is no longer listed" in warning for warning in plan["warnings"]) == files_stay


def test_lint_says_what_it_leaves_out(fleet, nodemill):
    result = nodemill("lint", "--all", "--strict")
    assert (result.status, "other tools render prod" in result.err) == (0, True)
