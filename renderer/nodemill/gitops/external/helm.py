"""One release of a chart, and rendering it with the user's Helm."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from nodemill.common.checksums import canonical_json
from nodemill.common.errors import InputError, Problem
from nodemill.common.trees import Map
from nodemill.gitops.external.charts import helm, prepared, remote_parts
from nodemill.gitops.external.side import Side, Snapshot
from nodemill.gitops.stored import read_objects
from nodemill.objects.manifest import Manifest
from nodemill.objects.normalize import in_namespace
from nodemill.values.sources import Chart

_ACTION = re.compile(rb"(?s)\{\{.*?}}")
_LOOKUP = re.compile(rb'(?<=[\s({|=])lookup(?=\s+["`$.(])')
_WANTED_API = re.compile(rb'APIVersions\.Has\s+"([\w.]*cluster\.x-k8s\.io/[\w/]+)"')


@dataclass(frozen=True)
class HelmRun:
    """All that decides a release's objects, so that equal runs need no rendering."""

    name: str
    namespace: str
    chart: Chart | None  # None if it cannot be followed, and then the first of `gaps` says why
    files: Snapshot = field(default_factory=dict)  # all that it reads from the repository
    values: tuple[bytes | str, ...] = ()  # each a file's content, or its path in the chart
    flags: tuple[tuple[str, str], ...] = ()
    gaps: tuple[str, ...] = ()  # what the real release takes in, and this run does not
    opaque: tuple[Any, ...] = ()  # what we have of that, such as encrypted text. If it changes, anything may
    target: tuple[Any, ...] = ()  # how its tool knows the release. If that changes, the tool may uninstall it first
    is_suspended: bool = False
    lacking: tuple[tuple[str, str], ...] = ()  # the kind and name of each object that it needs and does not find


def values_file(values: Map) -> bytes:
    return canonical_json(values).encode()


class Rendered(NamedTuple):
    objects: list[Manifest]
    asks_the_cluster: bool = False


def render(side: Side, run: HelmRun) -> Rendered:
    """Most uses of `lookup` are in a branch that is not taken. So first it is made to fail, to see if one is."""
    if run.chart is None:
        raise InputError(Problem(run.gaps[0]))
    chart = prepared(side, run.chart)
    if has_lookup := bool(_found_in(side, chart, _LOOKUP)):
        with suppress(InputError):
            return Rendered(_template(side, run, side.once(("no lookup", chart), lambda: _without_lookup(side, chart))))
    return Rendered(_template(side, run, chart), has_lookup)


def blind_spots(side: Side, run: HelmRun, rendered: Rendered) -> Iterator[str]:
    """Why the real release may differ from what `render` gave."""
    yield from run.gaps
    for chart in remote_parts(side, run.chart) if run.chart else ():
        if not chart.is_pinned:
            yield f"the chart {chart.name} is not pinned, so its newest version stands for the one that runs"
    if rendered.asks_the_cluster:
        yield "its chart asks the cluster with lookup, which gives nothing here"


def _template(side: Side, run: HelmRun, chart: Path) -> list[Manifest]:
    side.stage(run.files)
    side.staged(".").mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=side.scratch) as folder:
        arguments = [f"--namespace={run.namespace}", "--skip-tests", *(f"{flag}={text}" for flag, text in run.flags)]
        arguments += (f"--api-versions={api.decode()}" for api in _found_in(side, chart, _WANTED_API))
        for number, values in enumerate(run.values):
            path = chart / values if isinstance(values, str) else Path(folder, f"values-{number}.yaml")
            if isinstance(values, bytes):
                path.write_bytes(values)
            arguments.append(f"--values={path}")
        output = helm("template", *arguments, "--", run.name, chart, folder=side.staged("."))
    return in_namespace(read_objects(output, f"the output of helm for {run.name}", strictly=False), run.namespace)


def _without_lookup(side: Side, chart: Path) -> Path:
    copy = shutil.copytree(chart, Path(tempfile.mkdtemp(dir=side.scratch), chart.name))
    for path in _templates(copy):
        path.write_bytes(_ACTION.sub(lambda action: _LOOKUP.sub(b'list (fail "")', action[0]), path.read_bytes()))
    return copy


def _found_in(side: Side, chart: Path, pattern: re.Pattern[bytes]) -> list[bytes]:
    def search() -> list[bytes]:
        return sorted({found for path in _templates(chart) for found in pattern.findall(path.read_bytes())})

    return side.once((pattern, chart), search)


def _templates(chart: Path) -> list[Path]:
    return [path for path in chart.glob("**/templates/**/*") if path.is_file()]
