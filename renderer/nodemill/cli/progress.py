"""A rollout's progress on standard error: a line for each event, and a view of what is under way."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from nodemill.common.wording import printable, some
from nodemill.rollout.events import Event, Report

QUIET_SECONDS = 30  # a CI system may take a longer silence for a hang

Stamp = Callable[[str], str]


def progress() -> AbstractContextManager[Report]:
    began = time.monotonic()

    def stamped(text: str) -> str:
        return printable(f"[{time.monotonic() - began:5.0f} s] {text}")

    return _on_a_terminal(stamped) if sys.stderr.isatty() else _piped(stamped)


def _lines(event: Event, stamped: Stamp) -> str:
    return "\n".join([stamped(str(event)), *(f"          | {line}" for line in event.console)])


@contextmanager
def _piped(stamped: Stamp) -> Iterator[Report]:
    under_way: dict[str, Event] = {}
    has_news, has_ended = threading.Event(), threading.Event()

    def write(text: str) -> None:
        print(f"{text}\n", end="", file=sys.stderr, flush=True)  # whole, from any thread

    def show(event: Event) -> None:
        under_way[event.subject] = event
        if event.is_final:
            del under_way[event.subject]
        has_news.set()
        write(_lines(event, stamped))

    def remind() -> None:
        while not has_ended.wait(QUIET_SECONDS):
            if not has_news.is_set() and (events := list(under_way.values())):
                write(stamped(f"still under way: {some(list(map(str, events)), separator='; ')}"))
            has_news.clear()

    threading.Thread(target=remind, daemon=True).start()
    try:
        yield show
    finally:
        has_ended.set()


@contextmanager
def _on_a_terminal(stamped: Stamp) -> Iterator[Report]:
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
                display.console.print(_lines(event, stamped), markup=False, highlight=False)
            else:
                under_way[event.subject] = display.add_task(printable(str(event)), total=None)

        yield show
