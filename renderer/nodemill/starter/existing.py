"""`nodemill.yaml` for a repository whose releases other tools deploy."""

import json
import os.path
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from nodemill.common.errors import InputError, Problem
from nodemill.common.merging import compact
from nodemill.common.trees import Map
from nodemill.gitops.external.discovery import discover
from nodemill.gitops.external.side import opened
from nodemill.gitops.files import WorkTree
from nodemill.objects.writer import to_yaml
from nodemill.starter import PROJECT_SCHEMA, WORKFLOW, filled, write_new
from nodemill.values.releases import DEFAULT_NAMESPACE, PROJECT_FILE, Release, load_project
from nodemill.values.sources import Source

_HEAD = """\
# yaml-language-server: $schema=.nodemill/project.schema.json
# The releases of this repository. To see which machines a change replaces, and why:
#   nodemill plan --all --base-ref HEAD
"""
_LONGEST_STEM = 49  # which leaves room for a number in Helm's 53 characters


def write_for_existing(root: Path, action: str) -> tuple[list[Path], list[Problem]]:
    """Gives the files that it wrote, and what it could not follow."""
    with opened(WorkTree(), str(root / PROJECT_FILE)) as side:
        found = discover(side, os.path.relpath(root))
    # GitHub runs only the workflows at the repository's root.
    workflow = os.path.relpath(os.path.join(side.root, WORKFLOW), root)
    config = os.path.relpath(root / PROJECT_FILE, side.root)
    more_inputs = "" if config == PROJECT_FILE else f"          config: {json.dumps(config)}\n"
    if not (found.releases or found.loose_values):
        message = "no HelmRelease, Application, umbrella chart or Cluster API object was found here"
        raise InputError([*found.gaps, Problem(message, str(root))])
    entries = [_entry(*named, root) for named in zip(_names(found.releases, root), found.releases, strict=True)]
    _refuse_a_second_run(root, entries)
    files = {
        PROJECT_FILE: (_HEAD + to_yaml({"releases": entries})).encode(),
        workflow: filled("workflow.yml", {"action": action}) + more_inputs.encode(),
        f".nodemill/{PROJECT_SCHEMA.name}": PROJECT_SCHEMA.read_bytes(),
    }
    return write_new(root, files), [*dict.fromkeys(found.gaps), *(_loose(path, root) for path in found.loose_values)]


def _loose(path: str, root: Path) -> Problem:
    chart, values = "{repository: URL, name: CHART, version: VERSION}", json.dumps([os.path.relpath(path, root)])
    entry = f"{{name: RELEASE, namespace: NAMESPACE, chart: {chart}, values: {values}}}"
    return Problem(f"nothing here says which chart these values are for; list a release such as {entry}", path)


def _refuse_a_second_run(root: Path, entries: list[Map]) -> None:
    """It may have been edited, so a person has to add what is new."""
    project = str(root / PROJECT_FILE)
    if os.path.exists(project):
        listed = {release.name for release in load_project(project)}
        lacking = [f"it has no release such as {json.dumps(item)}" for item in entries if item["name"] not in listed]
        raise InputError(Problem(text, project) for text in ["this exists already, and is left as it is", *lacking])


def _names(releases: Sequence[Release], root: Path) -> Iterator[str]:
    """A folder's own name, or its whole path if others share that."""
    paths = [Path(release.name).resolve() for release in releases]
    sharing, taken = Counter(path.name for path in paths), Counter[str]()
    for path in paths:
        text = path.name if sharing[path.name] == 1 else os.path.relpath(path, root.resolve())
        stem = re.sub(r"[^a-z0-9]+", "-", text.lower())[-_LONGEST_STEM:].strip("-") or "main"
        taken[stem] += 1
        yield stem if taken[stem] == 1 else f"{stem}-{taken[stem]}"


def _entry(name: str, release: Release, root: Path) -> Map:
    def relative(*paths: str) -> str | list[str] | None:
        listed = [os.path.relpath(path, root) for path in paths]
        return listed[0] if len(listed) == 1 else listed or None

    source = release.source or Source()
    entry = {
        "name": name,
        "namespace": None if release.namespace == DEFAULT_NAMESPACE else release.namespace,
        "chart": relative(source.chart) if isinstance(source.chart, str) else None,
        "kustomize": relative(*source.kustomize),
        "manifests": relative(*source.manifests),
        "optional": relative(*source.optional),
    }
    return compact(entry)
