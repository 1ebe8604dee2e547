"""Waiting, in a way that Ctrl-C can cut short and a test can skip."""

import threading
import time
from collections.abc import Callable

from nodemill.common.errors import BackendError


class Clock:
    def __init__(self) -> None:
        self._stopped = threading.Event()

    def now(self) -> float:
        return time.monotonic()

    def sleep(self, seconds: float) -> None:
        if self._stopped.wait(seconds):
            raise BackendError("interrupted")

    def stop(self) -> None:
        """Ends every sleep, in all threads, with an error."""
        self._stopped.set()

    def wait_for(self, condition: Callable[[], object], seconds: float) -> bool:
        """Whether the condition came true in time."""
        deadline, pause = self.now() + seconds, 0.1
        while not condition():
            if self.now() >= deadline:
                return False
            self.sleep(pause)
            pause = min(pause * 1.5, 3)
        return True
