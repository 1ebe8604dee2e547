"""Releases of other charts in `nodemill.yaml`, rendered by the real Helm."""

import shutil
from pathlib import Path

import pytest

from tests.support.charts import CLUSTER_CHART
from tests.support.engines import BASE, one_group
from tests.support.repository import effects, origins, planned

pytestmark = pytest.mark.usefixtures("users_tools")

PLAN = ["plan", "--all", "--base-ref", "main"]
VALUES = "controlPlane:\n  type: medium\nworkers:\n  web:\n    type: medium\n"
CONTROL_PLANE, WEB = {"prod-control-plane": ("rollout", 3)}, {"prod-web": ("rollout", 2)}


def project(*releases):
    return {"nodemill.yaml": {"releases": list(releases)}}


def local(name="prod", **keys):
    return {"name": name, "chart": "chart", "values": [f"{name}.yaml"], **keys}


@pytest.fixture
def fleet(repository):
    shutil.copytree(CLUSTER_CHART, "chart")
    repository.commit({**project(local(), local("lab")), "prod.yaml": VALUES, "lab.yaml": VALUES})
    return repository


@pytest.mark.parametrize(
    ("was", "now", "expected", "origin"),
    [
        ("medium\nworkers", "large\nworkers", CONTROL_PLANE, ("controlPlane.type", "prod.yaml:2")),
        ("web:\n    type: medium", "web:\n    type: large", WEB, ("workers.web.type", "prod.yaml:5")),
        ("workers:", "version: 1.33.2\nworkers:", CONTROL_PLANE | WEB, ("version", "prod.yaml:3")),
        ("  type: medium\nworkers", "  count: 3\nworkers", CONTROL_PLANE, ("controlPlane.type", "main:prod.yaml:2")),
    ],
)
def test_a_changed_value_is_named_with_its_line(fleet, was, now, expected, origin):
    fleet.write({"prod.yaml": VALUES.replace(was, now)})
    plan = fleet.plan("--all")
    assert effects(plan) == expected
    assert [origins(plan, name) for name in expected] == [[origin]] * len(expected)
    assert {(group["release"], group["cluster"]) for group in plan["groups"]} == {("prod", "prod")}


def test_the_same_new_value_in_two_places_goes_to_its_own_group(fleet):
    fleet.write({"prod.yaml": VALUES.replace("medium", "large")})
    plan = fleet.plan("--all")
    assert origins(plan, "prod-control-plane") == [("controlPlane.type", "prod.yaml:2")]
    assert origins(plan, "prod-web") == [("workers.web.type", "prod.yaml:5")]


def test_only_a_release_with_a_changed_input_is_rendered(fleet, nodemill, users_tools):
    assert (nodemill(*PLAN).out, users_tools()) == ("No changes. It skipped 2 releases with no changed input.\n", [])
    fleet.write({"lab.yaml": VALUES + "# a remark\n"})
    assert nodemill(*PLAN).out.startswith("No changes to 2 node groups.")
    assert users_tools() == ["helm template"] * 2


def test_each_side_has_its_own_chart(fleet):
    template = Path("chart/templates/cluster.yaml")
    template.write_text(template.read_text().replace("maxage", "maxbackup"))
    plan = fleet.plan("--all")
    assert effects(plan) == {**CONTROL_PLANE, "lab-control-plane": ("rollout", 3)}
    assert set(origins(plan, "lab-control-plane")) == {("chart", None)}


@pytest.mark.parametrize("helm_version", ["helm3", "helm4"])
@pytest.mark.parametrize("server", ["repository", "registry"])
def test_a_new_version_of_a_pinned_chart(repository, charts, server, users_tools):
    def pinned(version):
        chart = {"repository": getattr(charts, server), "name": "cluster", "version": version}
        return project({"name": "prod", "chart": {**chart, "plainHttp": server == "registry"}})

    repository.commit(pinned("1.0.0"))
    repository.write(pinned("1.1.0"))
    for _ in range(2):
        plan = repository.plan("--all")
        assert effects(plan) == CONTROL_PLANE
        assert origins(plan, "prod-control-plane") == [("cluster 1.0.0 to 1.1.0", "nodemill.yaml:2")]
        assert users_tools().count("helm pull") == 2
    repository.write(pinned("1.0.1"))
    assert effects(repository.plan("--all")) == {}


def umbrella(charts, version):
    dependency = {"name": "cluster", "version": version, "repository": charts.repository}
    return {"apiVersion": "v2", "name": "umbrella", "version": "1.0.0", "dependencies": [dependency]}


def test_an_umbrella_chart_takes_the_version_in_its_lock_file(repository, charts):
    def locked(version):
        return {"chart/Chart.lock": {"dependencies": umbrella(charts, version)["dependencies"]}}

    repository.commit(
        {**project(local()), "chart/Chart.yaml": umbrella(charts, "^1"), "prod.yaml": "", **locked("1.0.0")}
    )
    repository.write(locked("1.1.0"))
    plan = repository.plan("--all")
    assert (effects(plan), plan["partial"]) == (CONTROL_PLANE, False)
    assert origins(plan, "prod-control-plane") == [("cluster 1.0.0 to 1.1.0", "chart/Chart.lock:4")]


def test_a_chart_that_is_not_pinned_makes_the_plan_incomplete(repository, charts):
    repository.commit({**project(local()), "chart/Chart.yaml": umbrella(charts, "^1"), "prod.yaml": ""})
    repository.write({"prod.yaml": "cluster: {version: 1.33.2}"})
    plan = repository.plan("--all")
    assert (plan["partial"], "is not pinned" in plan["warnings"][0]) == (True, True)


def test_our_own_release_can_take_the_defaults_of_a_pinned_chart(repository, charts):
    def pinned(version):
        chart = {"repository": charts.repository, "name": "cluster", "version": version}
        return project({"name": "prod", "values": ["prod.yaml", {"chart": chart, "key": "nodeSetup"}]})

    repository.commit({**pinned("1.0.0"), "prod.yaml": {**BASE, **one_group()}})
    repository.write(pinned("1.1.0"))
    assert effects(repository.plan("--all")) == {"web": ("rollout", 1)}


@pytest.mark.parametrize("is_at_base", [False, True])
def test_a_side_that_does_not_render_fails_its_own_release_alone(fleet, nodemill, is_at_base):
    if is_at_base:
        fleet.commit({"lab.yaml": "version: ''"})
    fleet.write({"lab.yaml": VALUES if is_at_base else "version: ''", "prod.yaml": VALUES.replace("medium", "large")})
    plan = fleet.plan("--all")
    (error,) = plan["errors"]
    assert error.startswith(f"The release lab cannot be rendered{' at main' if is_at_base else ''}: helm: ")
    assert "a version is required" in error
    assert (effects(plan), nodemill(*PLAN).status) == (CONTROL_PLANE | WEB, 1)


def test_a_missing_helm_is_named(fleet, tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    fleet.write({"prod.yaml": ""})
    assert "this needs helm, which is not installed" in fleet.plan("--all")["errors"][0]


def test_a_new_entry_for_a_cluster_that_runs_already(fleet):
    fleet.commit(project(local("lab")))
    fleet.write({**project(local("lab"), local()), "prod.yaml": VALUES.replace("medium", "large")})
    assert effects(fleet.plan("--all")) == CONTROL_PLANE | WEB


def test_the_apis_of_cluster_api_count_as_served(fleet):
    template = Path("chart/templates/cluster.yaml")
    condition = '{{- if .Capabilities.APIVersions.Has "cluster.x-k8s.io/v1beta2/Cluster" }}\n{{- $name :='
    fleet.commit({str(template): template.read_text().replace("{{- $name :=", condition) + "{{- end }}"})
    fleet.write({"prod.yaml": VALUES.replace("medium", "large")})
    assert effects(fleet.plan("--all")) == CONTROL_PLANE | WEB


def test_one_dependency_at_two_versions(repository, charts):
    (old,), (new,) = (umbrella(charts, version)["dependencies"] for version in ("1.0.0", "1.1.0"))
    chart = {**umbrella(charts, ""), "dependencies": [{**old, "alias": "a"}, {**new, "alias": "b"}]}
    repository.commit({**project(local()), "chart/Chart.yaml": chart, "prod.yaml": ""})
    repository.write({"prod.yaml": {name: {"workers": {name: {"type": "small", "count": 1}}} for name in "ab"}})
    assert effects(repository.plan("--all")).keys() == {"prod-a", "prod-b"}


def test_releases_come_and_go(fleet):
    fleet.write({**project(local(), local("edge")), "lab.yaml": None, "edge.yaml": ""})
    assert fleet.plan("--all")["totals"] == {"create": 5, "replace": 0, "delete": 5}


@pytest.mark.parametrize(
    ("limit", "approval", "status"), [(5, [], 0), (4, [], 1), (4, ["--approve=10"], 0), (4, ["--approve=9"], 1)]
)
def test_a_release_has_its_own_gate(fleet, nodemill, limit, approval, status):
    larger = VALUES.replace("medium", "large")
    fleet.write({**project(local(maxDisrupted=limit), local("lab")), "prod.yaml": larger, "lab.yaml": larger})
    result = nodemill(*PLAN, *approval)
    assert (result.status, "whose maxDisrupted is 4" in result.out) == (status, limit == 4)


def test_an_approval_does_not_lift_a_refusal(fleet, nodemill):
    fleet.write({"prod.yaml": VALUES + "version: 1.35.0\n"})
    result = nodemill(*PLAN, "--max-disrupted=0", "--approve=99")
    assert (result.status, "skips a minor version" in result.err) == (1, True)


def test_golden_files_hide_secrets_and_show_the_plan(fleet, nodemill):
    fleet.write({"prod.yaml": VALUES + "password: hunter2\n"})
    assert (nodemill("golden", "update").status, nodemill("golden", "check").status) == (0, 0)
    assert not any("hunter" in path.read_text() for path in Path("golden").rglob("*.yaml"))
    fleet.write({"prod.yaml": VALUES + "password: hunter3\n"})
    result = nodemill("golden", "check")
    assert (result.status, "prod-control-plane: replaces 3 machines" in result.out) == (1, True)
    assert "hunter" not in result.out + result.err


def test_other_commands_say_that_they_leave_such_a_release_out(fleet, nodemill):
    assert "another tool renders prod" in nodemill("render", "prod").err
    nodemill("golden", "update")
    plan = planned("--all", "--base", "golden")
    assert (plan["partial"], plan["totals"]["delete"]) == (True, 0)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"chart": "a", "kustomize": "b"}, "both chart and kustomize"),
        ({"kustomize": "a", "values": ["b.yaml"]}, "values is for a chart"),
        ({"chart": {"repository": "oci://a", "name": "b", "version": "1.x"}}, "pin one version"),
        ({"chart": "a", "maxDisrupted": -1}, "maxDisrupted"),
    ],
)
def test_a_bad_entry_is_an_error_with_its_line(repository, nodemill, keys, message):
    repository.commit(project({"name": "prod", **keys}))
    result = nodemill(*PLAN)
    assert (result.status, message in result.err, "nodemill.yaml:" in result.err) == (2, True, True), result.err


@pytest.mark.parametrize("asks", [False, True])
def test_a_plan_is_incomplete_only_if_a_lookup_runs(fleet, asks):
    template = '# {{ if .Values.asks }}{{ (lookup "v1" "Secret" "a" "b").data }}{{ end }}\n'
    fleet.commit({"chart/templates/key.yaml": template})
    fleet.write({"prod.yaml": f"{VALUES}version: 1.33.2\nasks: {asks}\n"})
    plan = fleet.plan("--all")
    assert (effects(plan), plan["partial"]) == (CONTROL_PLANE | WEB, asks)
