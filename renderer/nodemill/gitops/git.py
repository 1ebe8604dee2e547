"""Files as they were at a git ref. Neither the work tree nor the index is touched."""

import os
import subprocess
from functools import cache, cached_property, partial
from pathlib import Path
from types import TracebackType
from typing import Self

from nodemill.common.errors import InputError, Problem

_RENAME_SIMILARITY = 0.5  # git's own threshold


class Revision:
    def __init__(self, ref: str, folder: str) -> None:
        self.ref = ref
        if not Path(folder).is_dir():
            raise InputError(Problem("there is no such folder", folder))
        found = _git(folder, "rev-parse", "--show-toplevel")
        if found is None:
            raise InputError(Problem("this is not inside a git repository; use --base with rendered manifests", folder))
        self._root = Path(found.removesuffix("\n")).resolve()
        commit = _git(self._root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
        if commit is None:
            raise InputError(Problem(f"git knows no commit {ref!r}; in a shallow clone, fetch it first", "--base-ref"))
        self._commit = commit.strip()
        command = ["git", "-C", str(self._root), "cat-file", "--batch", "--follow-symlinks"]
        self._reader = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._folder_inside = cache(partial(_folder_inside, self._root))
        self._contents: dict[str, bytes | None] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._reader.communicate()

    def read(self, path: str) -> bytes | None:
        """The file's content at the ref; None if it was not there."""
        if path not in self._contents:
            self._contents[path] = self._read(path)
        return self._contents[path]

    def is_versioned(self, path: str) -> bool:
        """False for what git could never have: standard input, and files that are ignored or outside."""
        inside = self._inside(path)
        return inside is not None and _git(self._root, "check-ignore", "--quiet", "--", inside) is None

    def former_path(self, path: str, content: bytes) -> str | None:
        """The file that `path` was renamed from: the one most like it, among those that are gone."""
        from difflib import SequenceMatcher

        def likeness(gone: str) -> float:
            return SequenceMatcher(None, (self._blob(gone) or b"").splitlines(), content.splitlines()).ratio()

        scores = {
            gone: likeness(gone) for gone in self._gone if Path(gone).suffix in (Path(path).suffix, ".yaml", ".yml")
        }
        best = max(scores, key=scores.__getitem__, default=None)
        return os.path.relpath(self._root / best) if best and scores[best] >= _RENAME_SIMILARITY else None

    @cached_property
    def _entries(self) -> dict[str, list[str]]:
        """Each path at the ref, with its mode, its type and its object's name."""
        listing = _git(self._root, "ls-tree", "-r", "-z", self._commit) or ""
        return {
            name: about.split() for about, _, name in (line.partition("\t") for line in listing.split("\0")) if name
        }

    @cached_property
    def _gone(self) -> list[str]:
        return [name for name in self._entries if "\n" not in name and not (self._root / name).exists()]

    def _read(self, path: str) -> bytes | None:
        inside = self._inside(path)
        if inside is None or "\n" in inside:
            return None
        content = self._blob(inside)
        return self._in_submodule(inside) if content is None else content

    def _inside(self, path: str) -> str | None:
        folder, name = os.path.split(os.path.abspath(path))
        inside = None if path == "-" else self._folder_inside(folder)
        return None if inside is None else (inside / name).as_posix()

    def _in_submodule(self, name: str) -> bytes | None:
        for folder in Path(name).parents:
            match self._entries.get(folder.as_posix()):
                case [_, "commit", commit]:
                    if _git(self._root / folder, "cat-file", "-e", f"{commit}^{{commit}}") is None:
                        raise InputError(
                            Problem(f"this submodule lacks its commit at {self.ref}; fetch it", str(folder))
                        )
                    text = _git(self._root / folder, "cat-file", "blob", f"{commit}:{Path(name).relative_to(folder)}")
                    return None if text is None else os.fsencode(text)
        return None

    def _blob(self, name: str) -> bytes | None:
        requests, answers = self._reader.stdin, self._reader.stdout
        assert requests is not None
        assert answers is not None
        requests.write(os.fsencode(f"{self._commit}:{name}\n"))
        requests.flush()
        header = answers.readline().split()
        if not header[-1].isdigit():
            return None
        content = answers.read(int(header[-1]) + 1)[:-1]
        return content if header[1] == b"blob" else None


def _folder_inside(root: Path, folder: str) -> Path | None:
    """The folder's path in the repository. Links inside it are not resolved: they may differ at the ref."""
    located = Path(folder)
    for start in reversed([located, *located.parents]):
        if start.resolve().is_relative_to(root):
            return (start.resolve() / located.relative_to(start)).relative_to(root)
    return None


def _git(folder: str | Path, *arguments: str) -> str | None:
    """What git printed; None if it failed."""
    try:
        done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, check=False)
    except FileNotFoundError:
        raise InputError(Problem("this needs git, which is not installed", "--base-ref")) from None
    return None if done.returncode else os.fsdecode(done.stdout)
