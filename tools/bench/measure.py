"""Running a command for its time and memory, and printing the results."""

import statistics
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

NODEMILL = str(Path(sys.executable).with_name("nodemill"))
_STOPWATCH = Path(__file__).with_name("stopwatch.py")

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def measure(commands: dict[str, Command], runs: int, folder: Path) -> dict[str, Cost]:
    """Each command's median time and peak memory. They take turns, so that a busy moment hits all alike."""
    rounds = [{name: run_once(command, folder) for name, command in commands.items()} for _ in range(runs)]
    return {
        name: Cost(
            statistics.median(costs[name].seconds for costs in rounds), max(costs[name].megabytes for costs in rounds)
        )
        for name in commands
    }


def run_once(command: Command, folder: Path, status: int = 0) -> Cost:
    done = subprocess.run([sys.executable, "-S", _STOPWATCH, *command], capture_output=True, text=True, cwd=folder)
    if done.returncode != status:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return Cost(*map(float, done.stdout.split()))


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    print(f"\n## {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)
