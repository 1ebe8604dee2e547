"""An Argo CD Application as runs of Helm, one for each of its sources that is a chart."""

import os.path
import re
from collections.abc import Iterator

from nodemill.common.text import as_text
from nodemill.common.trees import Map, lookup
from nodemill.gitops.external.charts import chart_files
from nodemill.gitops.external.helm import HelmRun, values_file
from nodemill.gitops.external.side import Side, beside
from nodemill.objects.manifest import Manifest
from nodemill.values.releases import DEFAULT_NAMESPACE
from nodemill.values.sources import Chart, RemoteChart

APPLICATION = ("argoproj.io", "Application")


def sources_of(application: Manifest) -> list[Map]:
    return list(lookup(application, ("spec", "sources")) or filter(None, [lookup(application, ("spec", "source"))]))


def chart_of(side: Side, source: Map) -> Chart | None:
    """A path is taken to be in this repository, if that has a chart there."""
    if "chart" in source:
        repository = source["repoURL"] if "://" in source["repoURL"] else f"oci://{source['repoURL']}"
        return RemoteChart(repository, source["chart"], as_text(source.get("targetRevision")) or "*")
    folder = beside(side.root, source.get("path", "").lstrip("/"))
    return folder if "path" in source and side.read(beside(folder, "Chart.yaml")) else None


def helm_runs(side: Side, application: Manifest) -> Iterator[HelmRun]:
    sources = sources_of(application)
    revisions = tuple((item.get("repoURL"), item.get("targetRevision")) for item in sources if "chart" not in item)
    for source in sources:
        if not (chart := chart_of(side, source)):
            continue
        settings = source.get("helm") or {}
        files, gaps = dict(chart_files(side, chart)), []
        values: list[bytes | str] = []
        for name in settings.get("valueFiles") or ():
            path = _in_repository(side, chart, name)
            if path is None:
                values.append(name)
            elif (content := side.read(path)) is not None:
                values.append(files.setdefault(path, content))
            elif not settings.get("ignoreMissingValueFiles"):
                gaps.append(f"its values in {name} are left out, as this repository has no such file")
        inline = settings.get("valuesObject")
        values.append(values_file(inline) if inline else as_text(settings.get("values")).encode())
        if settings.get("fileParameters"):
            gaps.append("its fileParameters are left out")
        if overrides := [text for path, text in files.items() if os.path.basename(path).startswith(".argocd-source")]:
            gaps.append("the overrides in its .argocd-source files are left out")
        yield HelmRun(
            name=settings.get("releaseName") or application["metadata"]["name"],
            namespace=lookup(application, ("spec", "destination", "namespace")) or DEFAULT_NAMESPACE,
            chart=chart,
            files=files,
            values=tuple(values),
            flags=tuple(map(_flag, settings.get("parameters") or ())),
            gaps=tuple(gaps),
            opaque=(*revisions, *gaps, settings.get("fileParameters"), overrides),
            target=tuple(lookup(application, ("spec", "destination", key)) for key in ("server", "name")),
        )


def _in_repository(side: Side, chart: Chart, name: str) -> str | None:
    """None for a file inside a remote chart. `$values/a.yaml` starts at the root of another source."""
    if name.startswith(("$", "/")):
        return beside(side.root, name.partition("/")[2])
    return beside(chart, name) if isinstance(chart, str) else None


def _flag(parameter: Map) -> tuple[str, str]:
    value = as_text(parameter.get("value"))
    text = value if value.startswith("{") and value.endswith("}") else re.sub(r"(?<!\\),", r"\,", value)
    return "--set-string" if parameter.get("forceString") else "--set", f"{parameter['name']}={text}"
