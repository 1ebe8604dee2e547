"""Debian's packages, outside this machine's own system."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tools.cache import installed


def unpacked(package):
    """The folder with its files, for a package that would start a service or take over the boot if it were installed."""
    if not shutil.which("apt-get"):
        pytest.skip(f"{package} comes from apt")

    def unpack(prefix):
        subprocess.run(["apt-get", "-qq", "download", package], cwd=prefix, check=True)
        subprocess.run(["dpkg-deb", "--extract", *prefix.glob("*.deb"), prefix], check=True)

    return installed(f"debian-{package}", unpack)


def bootstrap(root, packages):
    """A small Debian in that folder, from this machine's own sources."""
    sources = [path for path in Path("/etc/apt").glob("sources.list*/*") if path.name.startswith("debian")]
    subprocess.run(
        ["mmdebstrap", "--variant=apt", f"--include={','.join(packages)}", "bookworm", root, *sources], check=True
    )
