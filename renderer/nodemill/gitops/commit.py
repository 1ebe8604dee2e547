"""One commit of one repository, read without touching its work tree or index."""

import contextlib
import hashlib
import os
import secrets
import subprocess
import tempfile
import threading
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from nodemill.gitops.programs import failure, run

LINK, SUBMODULE = "120000", "160000"


class Entry(NamedTuple):
    mode: str
    object_name: str


def git(folder: str, *arguments: str) -> str:
    return os.fsdecode(run("git", "-C", folder, *arguments)).removesuffix("\n")


class Commit:
    """Its paths are relative to `root`."""

    def __init__(self, root: str, name: str, stack: contextlib.ExitStack) -> None:
        self.root, self._stack, self._lock = root, stack, threading.Lock()
        lines = (line.partition("\t") for line in git(root, "ls-tree", "-r", "-z", name).split("\0") if line)
        self.entries = {path: Entry(*about.split()[::2]) for about, _, path in lines}
        self._end = secrets.token_hex(8).encode()

    def read(self, path: str) -> bytes:
        """As git would check it out, with its line ends and filters."""
        entry = self.entries[path]
        if entry.mode == LINK or "\n" in path:
            return run("git", "-C", self.root, "cat-file", "blob", entry.object_name)
        with contextlib.suppress(OSError), open(os.path.join(self.root, path), "rb") as file:
            if _object_name(content := file.read(), len(entry.object_name)) == entry.object_name:
                return content
        with self._lock:
            return self._filtered(entry.object_name, path)

    def ignores(self, path: str) -> bool:
        return not self._ignored.isdisjoint([path, *(f"{folder}/" for folder in (path, *PurePosixPath(path).parents))])

    @cached_property
    def _ignored(self) -> set[str]:
        """What is on disk and ignored. A folder ends in a slash."""
        listing = git(self.root, "--no-optional-locks", "status", "--porcelain", "-z", "--ignored=matching", "-unormal")
        return {line.removeprefix("!! ") for line in listing.split("\0") if line.startswith("!! ")}

    def _filtered(self, object_name: str, path: str) -> bytes:
        # The size that git gives is that before its filters. So we ask for a missing object too, to see the end.
        reader, end = self._reader, self._end + b" missing\n"
        assert reader.stdin is not None
        assert reader.stdout is not None
        with contextlib.suppress(BrokenPipeError):
            os.write(reader.stdin.fileno(), os.fsencode(f"{object_name} {path}\n") + self._end + b" end\n")
        lines = []
        while (line := reader.stdout.readline()) not in (end, b""):
            lines.append(line)
        if line != end or lines[0].endswith(b" missing\n"):
            self._errors.seek(0)
            raise failure("git", self._errors.read() or f"the repository lacks the content of {path}".encode())
        return b"".join(lines[1:])[:-1]

    @cached_property
    def _reader(self) -> "subprocess.Popen[bytes]":
        self._errors = self._stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        command = ["git", "-C", self.root, "cat-file", "--batch", "--filters"]
        pipes = subprocess.PIPE
        return self._stack.enter_context(subprocess.Popen(command, stdin=pipes, stdout=pipes, stderr=self._errors))


def _object_name(content: bytes, digits: int) -> str:
    algorithm = "sha1" if digits == 40 else "sha256"
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()
