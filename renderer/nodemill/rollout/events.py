"""What a rollout tells its caller while it runs."""

import time
from collections.abc import Callable
from typing import NamedTuple


class Event(NamedTuple):
    subject: str
    what: str
    is_final: bool = False
    position: str = ""  # such as "2 of 3"
    deadline: float | None = None  # in seconds since the epoch
    console: tuple[str, ...] = ()  # the machine's last lines

    def __str__(self) -> str:
        until = time.strftime("until %H:%M:%S", time.localtime(self.deadline)) if self.deadline else ""
        aside = ", ".join(filter(None, [self.position, until]))
        return f"{self.subject}: {self.what}" + (f" ({aside})" if aside else "")


Report = Callable[[Event], None]
