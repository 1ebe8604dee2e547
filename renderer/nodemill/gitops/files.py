"""The files of one side of a plan."""

import os
from collections.abc import Iterator
from typing import Protocol

from nodemill.values.files import read_file

MAX_BYTES = 2**28


class Files(Protocol):
    def read(self, path: str) -> bytes | None:
        """None if there is no such file."""

    def names(self, folder: str) -> list[str]:
        """Of the files and folders directly in it, sorted. There are none if it is no folder."""


class WorkTree:
    def read(self, path: str) -> bytes | None:
        return read_file(path, MAX_BYTES) if os.path.isfile(path) else None

    def names(self, folder: str) -> list[str]:
        return sorted(os.listdir(folder)) if os.path.isdir(folder) else []


def walk(files: Files, folder: str, depth: int = 20) -> Iterator[str]:
    """Every path below the folder, but for git's own. The depth ends a loop of links."""
    for name in files.names(folder) if depth else ():
        if name != ".git":
            yield (path := os.path.join(folder, name))
            yield from walk(files, path, depth - 1)
