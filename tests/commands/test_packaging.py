"""nodemill as users get it: from a wheel, from a git URL, and as a chart in a registry."""

import os
import pkgutil
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
import yaml

import nodemill
from tests.support.charts import running_registry
from tests.support.engines import ROOT, Rendered, run_helm, run_program
from tools.binaries import binary

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("packaging")]

VERSION = yaml.safe_load((ROOT / "chart/Chart.yaml").read_text())["version"]


def checked(*command, **options):
    result = run_program(*command, **options)
    assert result.status == 0, result.out + result.err
    return result


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository with the files of this work tree, committed or not."""
    folder = tmp_path_factory.mktemp("source")
    for name in ("chart", "renderer", "tools", "pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, folder / name)
    for step in (["init"], ["add", "."], ["commit", "-m", "All"]):
        checked("git", "-c", "user.name=test", "-c", "user.email=test@example.org", *step, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """A new environment's bin folder, with Helm in it."""
    folder = tmp_path_factory.mktemp("environment")
    checked(sys.executable, "-m", "venv", folder)
    (folder / "bin/helm").symlink_to(binary("helm4"))
    return folder / "bin"


@pytest.fixture(scope="module")
def dist(source):
    checked(sys.executable, "-m", "tools.dist", f"--tag=v{VERSION}", cwd=source)
    return source / "dist"


def test_all_that_is_published_has_one_version(dist):
    wheel, chart = f"python/nodemill-{VERSION}-py3-none-any.whl", f"chart/nodemill-{VERSION}.tgz"
    assert {str(path.relative_to(dist)) for path in dist.glob("*/*")} == {
        wheel,
        chart,
        f"python/nodemill-{VERSION}.tar.gz",
    }
    assert yaml.safe_load(run_helm("helm3", "show", "chart", dist / chart).out)["appVersion"] == VERSION
    assert yaml.safe_load(zipfile.Path(dist / wheel, "nodemill/chart/Chart.yaml").read_text())["version"] == VERSION


def test_a_tag_of_another_version_is_refused(source):
    result = run_program(sys.executable, "-m", "tools.dist", "--tag=v99.0.0", cwd=source)
    assert (result.status, f"has the version {VERSION}" in result.err) == (2, True)


def test_actionlint_passes_the_release_workflow():
    checked(binary("actionlint"), ROOT / ".github/workflows/release.yml")


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_works_outside_the_checkout(source, dist, programs, nodemill, origin):
    pip = (programs / "pip", "--quiet")
    checked(*pip, "uninstall", "--yes", "nodemill")
    package = next(dist.glob("python/*.whl")) if origin == "wheel" else f"git+{source.as_uri()}"
    checked(*pip, "install", "--no-compile", "--constraint", ROOT / "constraints.txt", package)

    def shell(script):
        return checked("bash", "-ec", script, env={**os.environ, "PATH": f"{programs}:{os.environ['PATH']}"})

    assert shell("nodemill --version").out == f"nodemill {VERSION}\n"
    assert Path(shell("nodemill chart").out.strip()).is_relative_to(programs.parent)
    assert "up to date" in shell("nodemill --help; nodemill init prod; nodemill golden check").out
    by_helm = Rendered(shell('helm template prod "$(nodemill chart)" -f values/prod.yaml'))
    assert by_helm.objects == Rendered(nodemill("render", "prod")).objects


@pytest.mark.server
@pytest.mark.parametrize("helm", ["helm3", "helm4"])
def test_the_chart_installs_from_a_registry(dist, release, nodemill, helm):
    arguments = ("-n", release.namespace, "-f", ROOT / "values/minimal.yaml")
    with running_registry() as registry:
        release.cluster.helm(helm, "push", *dist.glob("chart/*"), registry, "--plain-http")
        release.cluster.helm(
            helm, "install", "demo", f"{registry}/nodemill", f"--version={VERSION}", "--plain-http", *arguments
        )
    release.cluster.assert_stored(release.namespace, Rendered(nodemill("render", "demo", *arguments)).objects)


def test_no_package_has_the_name_of_a_public_function():
    """Importing it would put the package in the function's place."""
    packages = {module.name for module in pkgutil.iter_modules(nodemill.__path__)}
    assert ("cli" in packages, packages.intersection(nodemill.__all__)) == (True, set())
