"""Files as they were at a git ref. What git could never have had is read from the disk, and listed."""

import contextlib
import os
from collections import defaultdict
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Self

from nodemill.common.errors import InputError, Problem
from nodemill.common.wording import some
from nodemill.gitops.commit import LINK, SUBMODULE, Commit, git
from nodemill.gitops.files import WorkTree
from nodemill.values.files import read_file

_RENAME_SIMILARITY = 0.5  # git's own threshold
_MOST_LINKS = 40  # as Linux allows


class Revision(contextlib.ExitStack):
    def __init__(self, ref: str, folder: str) -> None:
        super().__init__()
        if not Path(folder).is_dir():
            raise InputError(Problem("there is no such folder", folder))
        self.ref = ref
        self.unversioned: dict[str, None] = {}  # the files that were read from the disk
        self._root = os.path.realpath(git(folder, "rev-parse", "--show-toplevel"))
        self._commit_name = _commit_name(self._root, ref)
        self._commit = Commit(self._root, self._commit_name, self)
        self._submodules: dict[str, Commit] = {}
        self._listings = cache(_listings)
        self._located = cache(self._locate)

    def __enter__(self) -> Self:
        return self

    def read(self, path: str) -> bytes | None:
        """The file's content at the ref; None if it was not there."""
        if path == "-":
            self.unversioned["standard input"] = None
            return read_file(path)
        located = self._located(os.path.abspath(path))
        commit, name = self._owner(located)
        if commit and name in commit.entries:
            return commit.read(name)
        if (commit and not commit.ignores(name)) or os.path.isdir(located):
            return None
        source = path if os.path.realpath(path) == located else located  # a pipe has no other name
        if not os.path.exists(source):
            return None
        self.unversioned[os.path.normpath(path)] = None
        return read_file(source)

    def names(self, folder: str) -> list[str]:
        located = self._located(os.path.abspath(folder))
        commit, name = self._owner(located)
        on_disk = WorkTree().names(located)
        if commit is None:
            return on_disk
        ignored = (item for item in on_disk if commit.ignores(os.path.normpath(os.path.join(name, item))))
        return sorted({*self._listings(commit).get(name, ()), *ignored})

    def touched_files(self, folder: str) -> list[str]:
        """Those below it that may differ from the ref's, new ones included."""
        changed = git(folder, "diff-index", "--name-only", "--relative", "-z", self._commit_name)
        untracked = git(folder, "ls-files", "--others", "--exclude-standard", "-z")
        names = filter(None, f"{changed}\0{untracked}".split("\0"))
        return sorted({os.path.normpath(os.path.join(folder, name)) for name in names})

    def commits_ahead(self) -> int:
        """How many commits the ref has gained since this branch left it. It is 0 if a shallow clone cannot tell."""
        try:
            fork = git(self._root, "merge-base", "HEAD", self._commit_name)
        except InputError:
            return 0
        return int(git(self._root, "rev-list", "--count", f"{fork}..{self._commit_name}"))

    def former_path(self, path: str, content: bytes) -> str | None:
        """The file that `path` was renamed from: the one most like it, among those that are gone."""
        from difflib import SequenceMatcher

        scores = {
            name: SequenceMatcher(None, self._commit.read(name).splitlines(), content.splitlines()).ratio()
            for name in self._commit.entries
            if name.endswith((Path(path).suffix or ".yaml", ".yaml", ".yml"))
            and not os.path.lexists(os.path.join(self._root, name))
        }
        best = max(scores, key=scores.__getitem__, default=None)
        return os.path.relpath(os.path.join(self._root, best)) if best and scores[best] >= _RENAME_SIMILARITY else None

    def _locate(self, path: str, links: int = 0) -> str:
        """Where an absolute path led at the ref, with no link left in it."""
        folder, name = os.path.split(path)
        if folder == path:
            return path
        if links > _MOST_LINKS:
            raise InputError(Problem(f"at {self.ref} this link leads in a circle", os.path.relpath(path)))
        here = os.path.normpath(os.path.join(self._located(folder, links), name))
        target = self._link_target(here)
        return here if target is None else self._located(os.path.join(os.path.dirname(here), target), links + 1)

    def _link_target(self, path: str) -> str | None:
        commit, name = self._owner(path)
        if commit and name in commit.entries:
            return os.fsdecode(commit.read(name)) if commit.entries[name].mode == LINK else None
        return os.readlink(path) if os.path.islink(path) and (not commit or commit.ignores(name)) else None

    def _owner(self, path: str) -> tuple[Commit | None, str]:
        """The commit of the repository or submodule that a located path is in, and its name there."""
        if not f"{path}/".startswith(os.path.join(self._root, "")):
            return None, path
        commit, name = self._commit, ""
        for step in PurePosixPath(path[len(self._root) :].lstrip("/")).parts:
            name = os.path.join(name, step)
            if (entry := commit.entries.get(name)) and entry.mode == SUBMODULE:
                commit, name = self._submodule(os.path.join(commit.root, name), entry.object_name), ""
        return commit, name

    def _submodule(self, root: str, commit_name: str) -> Commit:
        if root not in self._submodules:
            try:
                self._submodules[root] = Commit(root, commit_name, self)
            except InputError:
                message = f"this submodule lacks its commit at {self.ref}; fetch it"
                raise InputError(Problem(message, os.path.relpath(root))) from None
        return self._submodules[root]


def _commit_name(root: str, ref: str) -> str:
    """`main...HEAD` means the commit at which this branch left main, as it does for git diff."""
    try:
        sides = [
            git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{side or 'HEAD'}^{{commit}}")
            for side in ref.split("...", 1)
        ]
        return git(root, "merge-base", *sides) if sides[1:] else sides[0]
    except InputError:
        raise InputError(Problem(f"git knows no commit {ref!r}; {_way_to_a_commit(root, ref)}", "--base-ref")) from None


def _way_to_a_commit(root: str, ref: str) -> str:
    if ".." in ref.replace("...", ""):
        return "write three dots for the merge base"
    if git(root, "rev-parse", "--is-shallow-repository") == "true":
        return "this clone is shallow, so fetch it"
    if branches := git(root, "for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes").split():
        return f"fetch it, or name a branch such as {some(branches)}"
    return "the repository has no branch yet, so commit first"


def _listings(commit: Commit) -> dict[str, set[str]]:
    """The names in each folder."""
    listings: dict[str, set[str]] = defaultdict(set)
    for path in commit.entries:
        while path:
            path, name = os.path.split(path)
            listings[path].add(name)
    return listings
