"""The folder outside the checkout for what is slow to install."""

import fcntl
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "nodemill"


def installed(name: str, install: Callable[[Path], None]) -> Path:
    """The folder that `install` has filled, now or earlier. What an interrupted attempt left is removed first."""
    prefix = CACHE / name
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "installed").exists():
            print(f"installing {name}", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            prefix.mkdir()
            install(prefix)
            (prefix / "installed").touch()
    return prefix
