"""nodemill as users get it: from a wheel, from a git URL, and as a packaged chart."""

import os
import pkgutil
import re
import shutil
import sys
from pathlib import Path

import pytest

import nodemill
from tests.support.engines import ROOT, Rendered, run_helm, run_program
from tools.binaries import binary


def checked(*command, **options):
    result = run_program(*command, **options)
    assert result.status == 0, result.out + result.err
    return result


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository with the files of this work tree, committed or not."""
    folder = tmp_path_factory.mktemp("source")
    for name in ("chart", "renderer", "pyproject.toml", "README.md", "LICENSE", ".gitignore"):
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


@pytest.mark.xdist_group("packaging")
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_runs_the_readmes_example(source, programs, nodemill, origin):
    pip = (programs / "pip", "--quiet")
    if origin == "wheel":
        checked(*pip, "wheel", "--no-deps", source)
    checked(*pip, "uninstall", "--yes", "nodemill")
    package = next(Path().glob("*.whl")) if origin == "wheel" else f"git+{source.as_uri()}"
    checked(*pip, "install", "--no-compile", "--constraint", ROOT / "constraints.txt", package)

    def shell(script):
        return checked("bash", "-ec", script, env={**os.environ, "PATH": f"{programs}:{os.environ['PATH']}"})

    example = re.search(r"```sh\npip install .*?\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    twice = Rendered(shell(example)).objects
    assert twice[::2] == twice[1::2] == Rendered(nodemill("render", "demo", "-f", "nodes.yaml")).objects
    assert Path(shell("nodemill chart").out.strip()).is_relative_to(programs.parent)
    assert "up to date" in shell("nodemill --help; nodemill init lab --driver libvirt; nodemill golden check").out


@pytest.mark.server
@pytest.mark.parametrize("helm", ["helm3", "helm4"])
def test_the_packaged_chart_installs(release, nodemill, helm):
    assert run_helm(helm, "package", ROOT / "chart").status == 0
    arguments = ("-n", release.namespace, "-f", ROOT / "values/minimal.yaml")
    release.cluster.helm(helm, "install", "demo", next(Path().glob("nodemill-*.tgz")), *arguments)
    release.cluster.assert_stored(release.namespace, Rendered(nodemill("render", "demo", *arguments)).objects)


def test_no_package_has_the_name_of_a_public_function():
    """Importing it would put the package in the function's place."""
    packages = {module.name for module in pkgutil.iter_modules(nodemill.__path__)}
    assert ("cli" in packages, packages.intersection(nodemill.__all__)) == (True, set())
