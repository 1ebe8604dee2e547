"""From a repository as people keep it to a plan, in two commands."""

import shutil
from pathlib import Path

import pytest
import yaml

from tests.support.charts import CLUSTER_CHART
from tests.support.gitops import application, flux_kustomization, helm_release, manifest, source
from tests.support.pools import deployment, link, template, typed
from tests.support.repository import effects

pytestmark = pytest.mark.usefixtures("users_tools")


@pytest.fixture
def init(repository, nodemill):
    """Gives the releases that it lists, and its warnings."""

    def init(files):
        repository.commit(files)
        result = nodemill("init", "--existing", "--action=team/nodemill@v1")
        assert result.status == 0, result.err
        return yaml.safe_load(Path("nodemill.yaml").read_text())["releases"], result.err

    return init


def test_overlays_of_a_base_with_its_sources_elsewhere(init, repository, charts):
    overlays = {
        f"{site}/prod/kustomization.yaml": {"resources": ["../../base"], "namePrefix": f"{site}-"}
        for site in ("east", "west")
    }
    files = {
        **overlays,
        "base/kustomization.yaml": {"resources": ["release.yaml"]},
        "base/release.yaml": helm_release(),
        "sources/charts.yaml": source("HelmRepository", url=charts.repository),
        "dashboards/kustomization.yaml": {"configMapGenerator": [{"name": "none"}]},
    }
    assert init(files) == (
        [
            {"name": f"{site}-prod", "kustomize": f"{site}/prod", "manifests": "sources/charts.yaml"}
            for site in ("east", "west")
        ],
        "",
    )
    repository.write({"base/release.yaml": helm_release("1.1.0")})
    assert effects(repository.plan("--all")) == {
        f"{site}-prod-control-plane": ("rollout", 3) for site in ("east", "west")
    }
    assert 'uses: "team/nodemill@v1"' in Path(".github/workflows/nodemill.yml").read_text()


def test_the_folder_of_a_flux_kustomization_needs_no_kustomization_file(init, charts):
    releases, warnings = init(
        {
            "sync.yaml": flux_kustomization("./apps", targetNamespace="prod", postBuild={"substitute": {"a": "b"}}),
            "apps/release.yaml": helm_release(),
            "apps/more/source.yaml": source("HelmRepository", url=charts.repository),
        }
    )
    assert releases[0] == {"name": "apps", "namespace": "prod", "kustomize": "apps"}
    assert releases[1]["manifests"] == "sync.yaml"  # so that a change to it is not passed over
    assert "sync.yaml: the Kustomization apps has postBuild, which plans do not apply" in warnings


def test_a_listed_file_that_does_not_exist_yet_counts_as_empty(init, repository, charts):
    releases, warnings = init(
        {
            "prod/kustomization.yaml": {"resources": ["release.yaml", "source.yaml", "sealed.yaml"]},
            "prod/release.yaml": helm_release(),
            "prod/source.yaml": source("HelmRepository", url=charts.repository),
        }
    )
    assert (releases[0]["optional"], "it lists prod/sealed.yaml" in warnings) == ("prod/sealed.yaml", True)
    repository.write({"prod/release.yaml": helm_release("1.1.0")})
    assert effects(repository.plan("--all")) == {"prod-control-plane": ("rollout", 3)}


def test_applications_and_charts(init, charts):
    shutil.copytree(CLUSTER_CHART, "charts/used")
    dependency = {"name": "cluster", "version": "1.0.0", "repository": charts.repository}
    releases, warnings = init(
        {
            "apps/prod.yaml": application(source={"repoURL": "https://git.example.org/fleet", "path": "charts/used"}),
            "apps/all.yaml": manifest("argoproj.io/v1alpha1", "ApplicationSet", "all"),
            "charts/Edge_Site/Chart.yaml": {"name": "edge", "version": "1.0.0", "dependencies": [dependency]},
            "charts/website/Chart.yaml": {"name": "website", "version": "1.0.0"},
            "notes.yaml": "{{ not: yaml",
            "broken.yaml": "kind: HelmRelease\n  oops: {",
        }
    )
    assert releases == [{"name": "apps", "manifests": "apps"}, {"name": "edge-site", "chart": "charts/Edge_Site"}]
    assert [line.split(":")[1].strip() for line in warnings.splitlines()] == [
        "broken.yaml",
        "charts/Edge_Site",
        "apps/all.yaml",
    ]


def test_a_deployed_folder_that_is_also_a_base_and_values_in_another(init, charts):
    releases, _ = init(
        {
            "flux/prod.yaml": flux_kustomization("prod"),
            "staging/kustomization.yaml": {"resources": ["../prod"]},
            "prod/kustomization.yaml": {"resources": ["release.yaml", "source.yaml"]},
            "prod/release.yaml": helm_release(valuesFrom=[{"kind": "ConfigMap", "name": "values"}]),
            "prod/source.yaml": source("HelmRepository", url=charts.repository),
            "settings/values.yaml": manifest("v1", "ConfigMap", "values", data={"values.yaml": ""}),
        }
    )
    assert releases[:2] == [
        {"name": name, "kustomize": name, "manifests": "settings/values.yaml"} for name in ("prod", "staging")
    ]


def test_a_cluster_gets_the_folder_of_its_class(init, repository):
    def machines(size):
        return {"classes/machines.yaml": template(size=size)}

    topology = {"classRef": {"name": "usual"}, "version": "v1.33.1", "controlPlane": {"replicas": 3}}
    blueprint = typed(
        "", "ClusterClass", "usual", controlPlane={"machineInfrastructure": {"templateRef": link(template())}}
    )
    init(
        {
            "prod/cluster.yaml": typed("", "Cluster", "prod", topology=topology),
            "classes/usual.yaml": blueprint,
            **machines(1),
        }
    )
    repository.write(machines(2))
    assert effects(repository.plan("--all")) == {"prod-control-plane": ("unknown", 3)}


def test_in_a_subfolder_the_workflow_goes_to_the_root(repository, nodemill):
    repository.write({"infra/release.yaml": helm_release()})
    assert nodemill("init", "--existing", "-o", "infra").status == 0
    workflow = yaml.safe_load(Path(".github/workflows/nodemill.yml").read_text())
    assert workflow["jobs"]["plan"]["steps"][1]["with"]["config"] == "infra/nodemill.yaml"


def test_it_overwrites_nothing_and_needs_something_to_find(repository, nodemill):
    assert "no HelmRelease, Application" in nodemill("init", "--existing").err
    repository.write({"release.yaml": helm_release(), "nodemill.yaml": "mine"})
    assert (nodemill("init", "--existing").status, Path("nodemill.yaml").read_text()) == (2, "mine")
    assert not Path(".github").exists()


def test_values_for_a_chart_that_no_file_names(init):
    releases, warnings = init({"prod/values.yaml": "controlPlane: {machineCount: 3}", "logs/values.yaml": "size: 1Gi"})
    (warning,) = warnings.splitlines()
    assert (releases, warning.startswith("warning: prod/values.yaml: nothing here says which chart")) == ([], True)
    assert yaml.safe_load(warning.partition("such as ")[2])["values"] == ["prod/values.yaml"]


def test_a_second_run_names_the_entries_that_are_new(init, repository, nodemill):
    init({"prod/workers.yaml": deployment()})
    written = Path("nodemill.yaml").read_text()
    repository.write({"edge/workers.yaml": deployment("edge")})
    result = nodemill("init", "--existing")
    lacking = [yaml.safe_load(line.partition("such as ")[2]) for line in result.err.splitlines()[1:]]
    assert (result.status, lacking) == (2, [{"name": "edge", "manifests": "edge"}])
    assert Path("nodemill.yaml").read_text() == written
