import os

import pytest

from tests.support.charts import published_charts
from tools.binaries import binary


@pytest.fixture(scope="session")
def charts(tmp_path_factory):
    with published_charts(tmp_path_factory.mktemp("charts")) as servers:
        yield servers


@pytest.fixture
def helm_version():
    """Parametrize this to choose another."""
    return "helm4"


@pytest.fixture
def users_tools(helm_version, tmp_path_factory, monkeypatch):
    """Helm and kustomize on the path, with an empty cache. Gives a function that lists their runs."""
    home = tmp_path_factory.mktemp("home")
    for name, program in (("helm", binary(helm_version)), ("kustomize", binary("kustomize"))):
        (home / name).write_text(f'#!/bin/sh\necho {name} "$1" >>{home}/runs\nexec {program} "$@"\n')
        (home / name).chmod(0o755)
    (home / "runs").touch()
    monkeypatch.setenv("PATH", f"{home}:{os.environ['PATH']}")
    for kind in ("CACHE", "CONFIG", "DATA"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind))
    return lambda: (home / "runs").read_text().splitlines()
