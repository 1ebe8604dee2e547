"""Getting a chart ready for Helm: from its repository or the cache, or from a folder with its dependencies."""

import contextlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from nodemill.common.errors import InputError, Problem
from nodemill.common.text import as_text
from nodemill.common.trees import Map, lookup
from nodemill.gitops.external.side import Side, Snapshot, beside
from nodemill.gitops.programs import run
from nodemill.values.sources import Chart, RemoteChart

_LOCAL = "file://"


def helm(*arguments: str | Path, folder: Path) -> bytes:
    """Without plugins, which a pull request must not be able to run."""
    return run("helm", *arguments, folder=folder, environment={"HELM_PLUGINS": str(folder / "no-plugins")})


def pull(chart: RemoteChart, target: Path) -> Path:
    """Unless it is there already. The folder appears whole or not at all."""
    if target.exists():
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        helm("pull", "--untar", "--untardir=chart", *_address(chart), folder=Path(folder))
        pulled = next(Path(folder, "chart").glob("*/Chart.yaml")).parent
        with contextlib.suppress(OSError):  # another process was faster
            pulled.rename(target)
    return target


def chart_files(side: Side, chart: Chart) -> Snapshot:
    """Those of a folder, and of the folders that it depends on."""
    if isinstance(chart, RemoteChart):
        return {}

    def snapshot() -> Snapshot:
        side.required(beside(chart, "Chart.yaml"))
        folders = [chart]
        for folder in folders:
            folders += [
                found for _, found in _dependencies(side, folder) if isinstance(found, str) and found not in folders
            ]
        return {path: content for folder in folders for path, content in side.below(folder).items()}

    return side.once(("files", chart), snapshot)


def prepared(side: Side, chart: Chart, parents: tuple[Chart, ...] = ()) -> Path:
    """A folder that Helm can render."""
    if chart in parents:
        raise InputError(Problem("this chart depends on itself", str(chart)))
    if isinstance(chart, RemoteChart):
        target = chart.cache if chart.is_pinned else side.scratch / "charts" / chart.cache.name
        return side.once(chart, lambda: pull(chart, target))

    def prepare() -> Path:
        side.stage(chart_files(side, chart))
        vendored = side.staged(chart) / "charts"
        for name, dependency in dict.fromkeys(_dependencies(side, chart)):
            # An earlier `helm dependency build` may have left another version.
            for path in vendored.glob("*.tgz"):
                if re.fullmatch(rf"{re.escape(name)}-v?\d.*", path.name):
                    path.unlink()
            folder = name if isinstance(dependency, str) else dependency.cache.name  # two aliases may differ in version
            shutil.copytree(prepared(side, dependency, (*parents, chart)), vendored / folder, dirs_exist_ok=True)
        return side.staged(chart)

    return side.once(("prepared", chart), prepare)


def remote_parts(side: Side, chart: Chart) -> list[RemoteChart]:
    """The chart itself, or those that a folder names."""
    if isinstance(chart, RemoteChart):
        return [chart]
    return [found for _, found in _dependencies(side, chart) if isinstance(found, RemoteChart)]


def _dependencies(side: Side, folder: str) -> Iterator[tuple[str, Chart]]:
    """By name, those that the folder does not hold itself. The lock file decides a range of versions."""
    locked, vendored = _listed(side, beside(folder, "Chart.lock")), side.names(beside(folder, "charts"))
    for item in _listed(side, beside(folder, "Chart.yaml")):
        name, repository = os.path.basename(as_text(item.get("name"))), as_text(item.get("repository"))
        chart = RemoteChart(repository, name, as_text(item.get("version")))
        if lock := next((entry for entry in locked if entry.get("name") == name), None):
            locked.remove(lock)
            chart = chart if chart.is_pinned else chart._replace(version=as_text(lock.get("version")))
        if repository.startswith(_LOCAL):
            local = beside(folder, repository.removeprefix(_LOCAL))
            has_only_a_copy = not side.names(local) and any(entry.startswith(name) for entry in vendored)
            if local != beside(folder, f"charts/{name}") and not has_only_a_copy:
                yield name, local
        elif repository and {name, f"{name}-{chart.version}.tgz"}.isdisjoint(vendored):
            yield name, chart


def _listed(side: Side, path: str) -> list[Map]:
    listed = lookup(side.documents(path), (0, "dependencies"))
    return [item for item in listed if isinstance(item, dict)] if isinstance(listed, list) else []


def _address(chart: RemoteChart) -> list[str]:
    flags = ["--plain-http"] if chart.plain_http else []
    repository = chart.repository.rstrip("/")
    if chart.version.startswith("sha256:"):
        return [*flags, "--", f"{repository}/{chart.name}@{chart.version}"]
    flags.append(f"--version={chart.version}")
    if "://" in repository and not repository.startswith("oci://"):
        return [*flags, f"--repo={repository}", "--", chart.name]
    # A registry, or the user's own name for a repository.
    return [*flags, "--", f"{repository.removeprefix('@').removeprefix('alias:')}/{chart.name}"]
