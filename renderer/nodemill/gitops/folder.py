"""A folder of generated files. Its index records what we wrote, and every write is atomic."""

import contextlib
import os
from collections.abc import Collection, Iterable
from pathlib import Path

from nodemill.common.checksums import fingerprint
from nodemill.common.errors import InputError, Problem

INDEX = ".nodemill-index"

_PARTIAL = ".nodemill-partial"
_INDEX_HEADER = "# The files that nodemill wrote here, with their xxh3 fingerprints.\n"

Entry = tuple[str, str]  # a file's path in the folder, and the fingerprint of what we wrote there


def read_index(folder: Path) -> set[Entry]:
    lines = (read_or_none(folder / INDEX) or b"").decode(errors="replace").splitlines()
    entries = (line.partition("  ") for line in lines if not line.startswith("#"))
    # The index is in git, where anyone may have edited it.
    return {(name, digest) for digest, _, name in entries if name and _is_inside(folder, name)}


def sync(folder: Path, files: dict[str, bytes], obsolete: Iterable[str], private: Collection[str] = ()) -> None:
    """Write the `files` that differ, in order, and remove the `obsolete`. Only its owner may read a `private` one."""
    entries = {(name, fingerprint(content)) for name, content in files.items()}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _PARTIAL).unlink(missing_ok=True)  # left by an interrupted run
        # The index is written first, so that a rerun after an interruption knows that the files are ours.
        _write_index(folder, read_index(folder) | entries)
        for name, content in files.items():
            _write(folder, name, content, 0o600 if name in private else 0o666)
        for name in obsolete:
            (folder / name).unlink(missing_ok=True)
            with contextlib.suppress(OSError):  # unless it is empty now
                (folder / name).parent.rmdir()
        _write_index(folder, entries)
    except OSError as error:
        raise InputError(Problem(f"cannot write here: {error.strerror}", str(error.filename or folder))) from None


def read_or_none(path: Path) -> bytes | None:
    """A generated file's content, whichever line ends git checked it out with."""
    try:
        return path.read_bytes().replace(b"\r\n", b"\n")
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(Problem(f"cannot read this file: {error.strerror}", str(path))) from None


def _is_inside(folder: Path, name: str) -> bool:
    return "\0" not in name and (folder / name).parent.resolve().is_relative_to(folder.resolve())


def _write_index(folder: Path, entries: set[Entry]) -> None:
    lines = (f"{digest}  {name}\n" for name, digest in sorted(entries))
    _write(folder, INDEX, (_INDEX_HEADER + "".join(lines)).encode(), 0o666)


def _write(folder: Path, name: str, content: bytes, mode: int) -> None:
    path = folder / name
    if read_or_none(path) == content:
        return
    path.parent.mkdir(exist_ok=True)
    partial = folder / _PARTIAL
    with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
        file.write(content)
    os.replace(partial, path)
