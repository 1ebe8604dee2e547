"""The rollout engine's own cost, on a backend in memory."""

import time
from pathlib import Path
from random import Random

from nodemill.rollout.backends import Backends
from nodemill.rollout.executor import roll_out
from nodemill.rollout.target import Target
from tools.bench.measure import print_table
from tools.bench.simulation import MemoryDriver, SimulatedTime, generation

_GROUPS, _EACH = 10, 500


def run(_folder: Path, _peer: Path | None) -> None:
    clock = SimulatedTime(Random(0))
    driver = MemoryDriver(clock)
    rows = []
    for work, name in (("Create", "first"), ("No change", "first"), ("Replace, 10% at a time", "second")):
        targets = [Target(f"g{index}", generation(f"g{index}", name, _EACH), _EACH // 10) for index in range(_GROUPS)]
        driver.calls.clear()
        start = time.perf_counter()
        roll_out(targets, Backends({"memory": driver}, clock), clock, lambda event: None)
        seconds = time.perf_counter() - start
        rows.append((work, f"{seconds:.3f}", *(f"{driver.calls[call]:,}" for call in ("observe", "create", "delete"))))
    print_table(
        f"The engine, {_GROUPS * _EACH:,} machines", ("Work", "Seconds", "Listings", "Creates", "Deletes"), rows
    )
