"""Installing programs, with a stand-in for py-rattler that aborts any Python which shuts down after importing it."""

import os
import sys
from pathlib import Path

import pytest

from tests.support.engines import ROOT, run_program

RATTLER = """
import atexit, os, pathlib, signal

atexit.register(os.abort)

class VirtualPackage:
    detect = list

async def solve(channels, specs, virtual_packages):
    return specs

async def install(records, prefix, show_progress):
    fate = os.environ["FATE"]
    folder = pathlib.Path(prefix, "bin")
    folder.mkdir(exist_ok=True)
    (folder / fate).touch()
    if fate == "fails":
        raise OSError("the disk is full")
    if fate == "is-killed":
        signal.raise_signal(signal.SIGKILL)
"""


@pytest.fixture
def install(tmp_path):
    (tmp_path / "rattler.py").write_text(RATTLER)
    environment = {**os.environ, "PYTHONPATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    return lambda fate: run_program(
        sys.executable, "-m", "tools.binaries", "kubectl", env={**environment, "FATE": fate}, cwd=ROOT
    )


def files_beside_the_program(result):
    assert result.status == 0, result.err
    return [path.name for path in Path(result.out.strip()).parent.iterdir()]


def test_no_process_shuts_down_with_rattler_in_it(install):
    assert files_beside_the_program(install("succeeds")) == ["succeeds"]


def test_a_program_is_installed_once(install):
    install("succeeds")
    assert files_beside_the_program(install("fails")) == ["succeeds"]


@pytest.mark.parametrize(("fate", "message"), [("fails", "the disk is full"), ("is-killed", "SIGKILL")])
def test_a_broken_installation_fails_and_the_next_starts_afresh(install, fate, message):
    broken = install(fate)
    assert (broken.status, broken.out) == (1, "")
    assert message in broken.err
    assert files_beside_the_program(install("succeeds")) == ["succeeds"]
