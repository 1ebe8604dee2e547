"""The time as marks spell it, and time that passes even while the computer sleeps, as it does for a lock."""

import time
from datetime import UTC, datetime, timedelta
from typing import NamedTuple


def timestamp(ahead: timedelta = timedelta()) -> str:
    return (datetime.now(UTC) + ahead).strftime("%Y-%m-%dT%H:%M:%SZ")


class Moment(NamedTuple):
    """By both clocks: the monotonic one stands still while a laptop sleeps, and the other may be set back."""

    monotonic: float
    wall: float

    @classmethod
    def now(cls) -> "Moment":
        return cls(time.monotonic(), time.time())

    @property
    def age(self) -> float:
        return max(now - then for now, then in zip(self.now(), self, strict=True))
