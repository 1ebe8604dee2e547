"""Time that passes even while the computer sleeps. For locks, which others take over meanwhile."""

import time
from typing import NamedTuple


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
