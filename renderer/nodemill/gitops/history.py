"""A base from the same values at a git ref, rendered by today's nodemill."""

import os.path
from collections.abc import Sequence

from nodemill.common.errors import InputError, Problem
from nodemill.gitops.git import Revision
from nodemill.groups.model import Fleet
from nodemill.plan.compare import Base
from nodemill.rendering.fleet import resolve
from nodemill.rendering.objects import objects
from nodemill.values.files import ValuesFile, read_file
from nodemill.values.releases import Release, Selection, load_project


def base_at(revision: Revision, selection: Selection) -> tuple[Base, list[Fleet]]:
    """The objects at the ref, and the values behind them."""
    history = _History(revision)
    fleets = [fleet for release in history.releases(selection) if (fleet := history.fleet(release))]
    base = Base(
        objects=[manifest for fleet in fleets for manifest in objects(fleet, with_pinned=True)],
        label=revision.ref,
        is_complete=selection.name is None or not selection.uses_project(),
        warnings=tuple(dict.fromkeys(history.warnings)),
    )
    return base, fleets


def without_deleted_files(revision: Revision, releases: Sequence[Release]) -> list[Release]:
    """The releases without the files that were deleted since the ref. One with no file left is dropped."""
    remaining = []
    for release in releases:
        files = tuple(file for file in release.files if os.path.exists(file.path) or revision.read(file.path) is None)
        if files or not release.files:
            remaining.append(release._replace(files=files))
    return remaining


class _History:
    def __init__(self, revision: Revision) -> None:
        self._revision = revision
        self.warnings: list[str] = []

    def releases(self, selection: Selection) -> list[Release]:
        if not selection.uses_project():
            return selection.releases()
        project = self._as_it_was(ValuesFile(selection.project))
        if project is None:
            self.warnings.append(
                f"{self._revision.ref} has no {selection.project}, so today's list of releases is used."
            )
            return selection.releases()
        try:
            listed = load_project(project.path, self._read)
        except InputError as error:
            raise self._at_ref(error) from None
        chosen = {(release.namespace, release.name) for release in selection.releases()}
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
        """None for a release that is new."""
        files = [found for file in release.files if (found := self._as_it_was(file))]
        if files and all(self._revision.read(file.path) is None for file in files):
            self.warnings.append(f"git has no file of the release {release.name}, so it is compared with itself.")
        try:
            if files or not release.files:
                return resolve(release._replace(files=tuple(files)).load(self._read), release.name, release.namespace)
        except InputError as error:
            if len(files) == len(release.files):
                raise self._at_ref(error) from None
        self.warnings.append(f"The release {release.name} lacks files at {self._revision.ref}, and counts as new.")
        return None

    def _as_it_was(self, file: ValuesFile) -> ValuesFile | None:
        revision = self._revision
        if revision.read(file.path) is not None or not revision.is_versioned(file.path):
            return file
        if former := revision.former_path(file.path, read_file(file.path)):
            self.warnings.append(f"{file.path} is compared with {former}, which it resembles and which is gone.")
            return file._replace(path=former)
        return None

    def _read(self, path: str) -> bytes:
        """What git does not have, such as credentials, is taken to be unchanged."""
        content = self._revision.read(path)
        return read_file(path) if content is None else content

    def _at_ref(self, error: InputError) -> InputError:
        return InputError(
            Problem(item.message, f"{self._revision.ref}:{item.source}".rstrip(":"), item.key)
            for item in error.problems
        )
