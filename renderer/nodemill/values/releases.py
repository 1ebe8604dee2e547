"""A release and its arguments, and `nodemill.yaml`, which lists those of a repository."""

import os.path
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from nodemill.common.assets import chart_data
from nodemill.common.errors import InputError, Problem
from nodemill.common.trees import Map
from nodemill.values.files import ReadFile, ValuesFile, read_file
from nodemill.values.layers import Values, load
from nodemill.values.sources import Chart, RemoteChart, Source
from nodemill.values.validation import Validator

PROJECT_FILE = "nodemill.yaml"
DEFAULT_NAMESPACE = "default"

_LABEL = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_FLAG_BY_KEY = {
    "set": "--set",
    "setString": "--set-string",
    "setJson": "--set-json",
    "setFile": "--set-file",
    "setLiteral": "--set-literal",
}


class Release(NamedTuple):
    name: str
    namespace: str = DEFAULT_NAMESPACE
    files: tuple[ValuesFile, ...] = ()
    flags: tuple[tuple[str, str], ...] = ()
    source: Source | None = None  # if another tool renders it
    charts: tuple[RemoteChart, ...] = ()  # whose values.yaml, in the cache, is among its files
    max_disrupted: int | None = None
    line: str | None = None  # of its entry in nodemill.yaml

    @property
    def recipe(self) -> object:
        """All of its entry that decides its objects. Only Helm is told the release's name."""
        name = None if self.source and not self.source.chart else self.name
        return name, self.namespace, self.files, self.flags, self.source

    def load(self, read: ReadFile = read_file) -> Values:
        return load(self.files, self.flags, read)


class Selection(NamedTuple):
    """The releases that a command line means. Its own files and flags go over those from `nodemill.yaml`."""

    name: str | None  # None for all
    namespace: str | None = None
    files: tuple[ValuesFile, ...] = ()
    flags: tuple[tuple[str, str], ...] = ()
    project: str = PROJECT_FILE

    def uses_project(self) -> bool:
        return self.name is None or (not self.files and (self.project != PROJECT_FILE or os.path.exists(PROJECT_FILE)))

    def extend(self, listed: Release) -> Release:
        return listed._replace(files=listed.files + self.files, flags=listed.flags + self.flags)

    def releases(self) -> list[Release]:
        """Those that nodemill renders itself."""
        listed = self.listed()
        if self.name and listed[0].source:
            message = f"another tool renders {self.name}, so only plan --base-ref and golden take it"
            raise InputError(Problem(message, listed[0].line or self.project))
        return [release for release in listed if not release.source]

    def listed(self) -> list[Release]:
        project = load_project(self.project) if self.uses_project() else []
        named = [release for release in project if self.name in (None, release.name)]
        listed = [self.extend(release) for release in named if self.namespace in (None, release.namespace)]
        if named and (not listed or (self.name and len(listed) > 1)):
            namespaces = ", ".join(dict.fromkeys(release.namespace for release in named))
            raise InputError(Problem(f"pass -n with one of the listed namespaces: {namespaces}", self.project))
        if listed or self.name is None:
            return listed
        # Beside a project, flags that make no group point to a mistyped name.
        if not self.files and not any("nodeGroups" in text or not project for _, text in self.flags):
            fix = f"pass -f {self.name if os.path.isfile(self.name) else 'FILE'}, or list it in {self.project}"
            if not project and (above := _project_above()):
                fix = f"pass --config {above}"
            known = f", which has {', '.join(release.name for release in project[:10])}" if project else ""
            raise InputError(Problem(f"no values for {self.name}; {fix}{known}"))
        return [Release(self.name, self.namespace or DEFAULT_NAMESPACE, self.files, self.flags)]


def name_problems(name: str, namespace: str) -> list[Problem]:
    """Helm's rule for a release's name, and Kubernetes' for a namespace."""
    problems = []
    if len(name) > 53 or not re.fullmatch(rf"{_LABEL}(\.{_LABEL})*", name):
        rule = "use up to 53 lower-case letters, digits, dashes and dots, with a letter or digit at each end"
        problems.append(Problem(f"{name!r} cannot name a release; {rule}"))
    if len(namespace) > 63 or not re.fullmatch(_LABEL, namespace):
        rule = "use up to 63 lower-case letters, digits and dashes, with a letter or digit at each end"
        problems.append(Problem(f"{namespace!r} cannot name a namespace; {rule}"))
    return problems


def load_project(path: str = PROJECT_FILE, read: ReadFile = read_file) -> list[Release]:
    """The releases that a `nodemill.yaml` lists. Its paths are relative to its own folder."""
    if path == PROJECT_FILE and read is read_file and not os.path.lexists(path):
        fix = f"pass --config {above}" if (above := _project_above()) else "nodemill init writes one"
        raise InputError(Problem(f"there is no such file in this folder; {fix}", path))
    project = load([ValuesFile(path)], read=read)
    if faults := _project_validator().faults(project):
        raise InputError(Problem(f.problem.message, f.problem.source or path, f.problem.key) for f in faults)

    releases: dict[tuple[str, str], Release] = {}
    problems = []
    for index, entry in enumerate(project.data["releases"]):
        release = _release(entry, os.path.dirname(path))._replace(line=project.source(("releases", index)))
        messages = [problem.message for problem in name_problems(release.name, release.namespace)]
        messages += _conflicts(entry)
        if releases.setdefault((release.namespace, release.name), release) is not release:
            messages.append(f"the release {release.name} is listed twice for this namespace; remove one")
        problems += [project.problem(("releases", index, "name"), message) for message in messages]
    if problems:
        raise InputError(problems)
    return list(releases.values())


def _project_above() -> str | None:
    paths = (folder / PROJECT_FILE for folder in Path.cwd().parents)
    return next((os.path.relpath(path) for path in paths if os.path.isfile(path)), None)


@cache
def _project_validator() -> Validator:
    return Validator(chart_data("files/project.schema.json"))


def _release(entry: Map, folder: str) -> Release:
    def located(path: str) -> str:
        return os.path.normpath(os.path.join(folder, path))

    def chart(given: Map | str) -> Chart:
        if isinstance(given, str):
            return located(given)
        return RemoteChart(given["repository"], given["name"], given["version"], given.get("plainHttp", False))

    def paths(key: str) -> tuple[str, ...]:
        given = entry.get(key) or ()
        return tuple(map(located, [given] if isinstance(given, str) else given))

    def path_of(file: Map) -> str:
        if "file" in file:
            return located(file["file"])
        found = chart(file["chart"])
        return os.path.join(found if isinstance(found, str) else found.cache, "values.yaml")

    files = [item if isinstance(item, dict) else {"file": item} for item in entry.get("values") or ()]
    charts = (chart(file["chart"]) for file in files if "chart" in file)
    source = Source(entry.get("chart") and chart(entry["chart"]), *map(paths, ("kustomize", "manifests", "optional")))
    flags = [(flag, text) for key, flag in _FLAG_BY_KEY.items() for text in entry.get(key) or ()]
    return Release(
        name=entry["name"],
        namespace=entry.get("namespace") or DEFAULT_NAMESPACE,
        files=tuple(ValuesFile(path_of(file), file.get("key")) for file in files),
        flags=tuple((flag, _relocate(text, folder) if flag == "--set-file" else text) for flag, text in flags),
        source=source if any(source) else None,
        charts=tuple(found for found in charts if isinstance(found, RemoteChart)),
        max_disrupted=entry.get("maxDisrupted"),
    )


def _conflicts(entry: Map) -> Iterator[str]:
    sources = [key for key in ("chart", "kustomize", "manifests") if entry.get(key)]
    if "chart" in sources and sources[1:]:
        yield f"this release has both chart and {sources[1]}; keep one"
    elif sources not in ([], ["chart"]) and (keys := [key for key in ("values", *_FLAG_BY_KEY) if entry.get(key)]):
        yield f"{keys[0]} is for a chart, and has no effect on {sources[0]}; remove it"
    if entry.get("optional") and "kustomize" not in sources:
        yield "optional is for kustomize; remove it"


def _relocate(assignment: str, folder: str) -> str:
    """A `key=path` of `--set-file`, with its path made relative to the working directory."""
    key, equals, path = assignment.partition("=")
    return key + equals + os.path.join(re.sub(r"[\\,{]", r"\\\g<0>", folder), path)
