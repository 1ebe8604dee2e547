"""What a rollout tells its caller while it runs."""

from collections.abc import Callable
from typing import NamedTuple


class Event(NamedTuple):
    subject: str
    what: str
    is_final: bool = False


Report = Callable[[Event], None]
