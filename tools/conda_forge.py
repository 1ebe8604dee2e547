"""Installs a conda-forge package without conda, in a process of its own.

py-rattler's threads can abort Python as it shuts down. So only that process imports it, and skips the shutdown.
"""

import asyncio
import os
import subprocess
import sys
import traceback
from pathlib import Path


def install(spec: str, prefix: Path) -> None:
    subprocess.run([sys.executable, "-P", __file__, spec, prefix], check=True)


async def _install_here(spec: str, prefix: str) -> None:
    import rattler

    records = await rattler.solve(["conda-forge"], [spec], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False)


if __name__ == "__main__":
    try:
        asyncio.run(_install_here(*sys.argv[1:]))
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)
