"""A base from the same values at a git ref, rendered by today's nodemill."""

import os.path
from collections.abc import Sequence

from nodemill.common.errors import InputError, Problem
from nodemill.common.trees import parse_key, without
from nodemill.common.wording import some
from nodemill.gitops.git import Revision
from nodemill.groups.model import Fleet
from nodemill.rendering.fleet import resolve
from nodemill.values.files import ValuesFile, read_file
from nodemill.values.releases import Release, Selection, load_project


def without_deleted_files(revision: Revision, releases: Sequence[Release]) -> list[Release]:
    """The releases without the files that were deleted since the ref. One with no file left is dropped."""

    def is_deleted(path: str) -> bool:
        return path != "-" and not os.path.exists(path) and revision.read(path) is not None

    remaining = []
    for release in releases:
        files = tuple(file for file in release.files if not is_deleted(file.path))
        if files or not release.files:
            remaining.append(release._replace(files=files))
    return remaining


class History:
    def __init__(self, revision: Revision) -> None:
        self._revision = revision
        self.warnings: list[str] = []
        self.unseen: list[str] = []
        self.unreadable: set[tuple[str, str]] = set()  # the namespace and name of each release that did not render
        self.files: set[str] = set()  # that it has read

    def releases(self, selection: Selection) -> list[Release]:
        """Also those that other tools render."""
        if not selection.uses_project():
            return selection.listed()
        project = self._as_it_was(ValuesFile(selection.project))
        fallback = "so today's list of releases is used"
        if project is None:
            self.warnings.append(f"{self._revision.ref} has no {selection.project}, {fallback}.")
            return selection.listed()
        self._read(project.path)  # a fault of git's is no fault of the file
        try:
            listed = load_project(project.path, self._read)
        except InputError as error:
            self.unseen.append(f"The base's list of releases has a fault, {fallback}: {self._at_ref(error.problems)}.")
            return selection.listed()
        chosen = {(release.namespace, release.name) for release in selection.listed()}
        others = {(release.namespace, release.name) for release in load_project(selection.project)} - chosen
        names = {name for _, name in chosen}
        # A release that only the ref has may be a chosen one under its old name or namespace, so it is kept.
        return [
            selection.extend(release)
            for release in listed
            if (release.namespace, release.name) not in others
            and (selection.namespace in (None, release.namespace) or release.name in names)
        ]

    def fleet(self, release: Release) -> Fleet | None:
        """None for a release that is new, or whose values at the ref do not render."""
        cached = {str(chart.cache / "values.yaml") for chart in release.charts}
        files = [found for file in release.files if (found := file if file.path in cached else self._as_it_was(file))]
        try:
            if files or not release.files:
                return self._resolve(release._replace(files=tuple(files)), cached)
        except InputError as error:
            if len(files) == len(release.files):
                self.unreadable.add((release.namespace, release.name))
                self.unseen.append(f"The base of {release.name} does not render: {self._at_ref(error.problems)}.")
                return None
        self.warnings.append(f"The release {release.name} lacks files at {self._revision.ref}, and counts as new.")
        return None

    def _resolve(self, release: Release, cached: set[str]) -> Fleet:
        values = release.load(lambda path: read_file(path) if path in cached else self._read(path))
        try:
            return resolve(values, release.name, release.namespace)
        except InputError as error:
            # The change may be the very one that removes them.
            unknown = [problem for problem in error.problems if problem.message.startswith("unknown key")]
            for problem in unknown:
                values = values._replace(data=without(values.data, parse_key(problem.key)))
            fleet = resolve(values, release.name, release.namespace)
        self.warnings.append(f"The base is planned without its unknown keys: {self._at_ref(unknown)}.")
        return fleet

    def _as_it_was(self, file: ValuesFile) -> ValuesFile | None:
        if self._revision.read(file.path) is not None:
            return file
        if os.path.exists(file.path) and (former := self._revision.former_path(file.path, read_file(file.path))):
            self.warnings.append(f"{file.path} is compared with {former}, which it resembles and which is gone.")
            return file._replace(path=former)
        return None

    def _read(self, path: str) -> bytes:
        self.files.add(path)
        if (content := self._revision.read(path)) is None:
            raise InputError(Problem("there was no such file", path))
        return content

    def _at_ref(self, problems: Sequence[Problem]) -> str:
        located = (item._replace(source=f"{self._revision.ref}:{item.source}".rstrip(":")) for item in problems)
        return some(list(map(str, located)), separator="; ")
