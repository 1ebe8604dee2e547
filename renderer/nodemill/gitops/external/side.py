"""One side of a plan as other programs see it: a scratch copy of just the files that its releases read.

A release is rendered from a snapshot of its inputs and nothing else. So if two snapshots are equal, it is unchanged.
"""

import os
import tempfile
import threading
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from nodemill.common.errors import InputError, Problem
from nodemill.gitops.files import Files, walk
from nodemill.values.documents import decode, parse_documents

Snapshot = dict[str, bytes]  # by the path from the working directory
T = TypeVar("T")


class Once:
    """Does each piece of work one time, however many threads ask for it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._results: dict[Hashable, Future[Any]] = {}

    def __call__(self, key: Hashable, work: Callable[[], T]) -> T:
        own: Future[T] = Future()
        with self._lock:
            result: Future[T] = self._results.setdefault(key, own)
        if result is own:
            try:
                own.set_result(work())
            except BaseException as error:
                own.set_exception(error)
        return result.result()


class Side:
    def __init__(self, files: Files, scratch: Path, root: str, label: str = "") -> None:
        self.scratch, self.root, self.label = scratch, root, label  # the root is the repository's, the label its ref
        self._read, self.names = cache(files.read), cache(files.names)
        self.once = Once()
        self.used: set[str] = set()  # the files that may have reached a release

    def read(self, path: str) -> bytes | None:
        self.used.add(path)
        return self._read(path)

    def required(self, path: str) -> bytes:
        if (content := self.read(path)) is None:
            raise InputError(Problem("there is no such file", path))
        return content

    def documents(self, path: str) -> list[Any]:
        return [document.data for document in parse_documents(decode(self.read(path) or b"", path), path)]

    def below(self, folder: str) -> Snapshot:
        def snapshot() -> Snapshot:
            paths = map(os.path.normpath, walk(self, folder))
            found = {path: content for path in paths if (content := self._read(path)) is not None}
            self.used.update([path for path in found if not _is_spare_values(path, found)])
            return found

        return self.once(("below", folder), snapshot)

    def stage(self, snapshot: Snapshot) -> None:
        def write(path: str) -> None:
            self.staged(path).parent.mkdir(parents=True, exist_ok=True)
            self.staged(path).write_bytes(snapshot[path])

        for path in snapshot:
            self.once(("stage", os.path.abspath(path)), partial(write, path))

    def staged(self, path: str) -> Path:
        return self.scratch / "tree" / os.path.abspath(path).lstrip("/")

    def unstaged(self, message: str) -> str:
        """A program's message, with the paths that the user knows."""
        return message.replace(f"{self.staged('.')}/", "").replace(str(self.staged("/")), "")


@contextmanager
def opened(files: Files, project: str, label: str = "") -> Iterator[Side]:
    folder = Path(project).absolute().parent
    root = next((parent for parent in (folder, *folder.parents) if (parent / ".git").exists()), folder)
    with tempfile.TemporaryDirectory(prefix="nodemill-") as scratch:
        yield Side(files, Path(scratch).resolve(), os.path.relpath(root), label)


def _is_spare_values(path: str, files: Snapshot) -> bool:
    """Such as values-prod.yaml in a chart's folder, which counts only for a release that names it."""
    folder, name = os.path.split(path)
    return name.startswith("values") and name != "values.yaml" and beside(folder, "Chart.yaml") in files


def beside(folder: str, path: str) -> str:
    return os.path.normpath(os.path.join(folder, path))
