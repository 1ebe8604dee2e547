"""A rollout's progress on standard error: a line for each event, and on a terminal also what is under way."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from nodemill.common.wording import printable
from nodemill.rollout.events import Event, Report


@contextmanager
def progress() -> Iterator[Report]:
    began = time.monotonic()

    def line(event: Event) -> str:
        return printable(f"[{time.monotonic() - began:5.0f} s] {event.subject}: {event.what}")

    if not sys.stderr.isatty():
        yield lambda event: print(f"{line(event)}\n", end="", file=sys.stderr, flush=True)  # whole, from any thread
        return

    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TaskID, TextColumn, TimeElapsedColumn

    columns = (SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn())
    under_way: dict[str, TaskID] = {}
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()
    ) as display:

        def show(event: Event) -> None:
            if event.subject in under_way:
                display.remove_task(under_way.pop(event.subject))
            if event.is_final:
                display.console.print(line(event), markup=False, highlight=False)
            else:
                under_way[event.subject] = display.add_task(printable(f"{event.subject}: {event.what}"), total=None)

        yield show
