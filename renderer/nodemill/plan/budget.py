"""How many machines a rollout may take down or add at once."""

import math
from typing import NamedTuple


class Strategy(NamedTuple):
    """Each limit is a number of machines, or a percentage such as `25%`."""

    max_unavailable: int | str
    max_surge: int | str
    on_delete: bool = False  # a machine is replaced only when someone deletes it
    prefers_no_surge: bool = False  # it surges only where no machine may be unavailable

    def budget(self, count: int) -> tuple[int, int]:
        """How many of `count` machines may be unavailable and how many extra, rounded as Cluster API does."""

        def machines(limit: int | str) -> float:
            return int(limit.removesuffix("%")) * count / 100 if isinstance(limit, str) else limit

        unavailable, surge = math.floor(machines(self.max_unavailable)), math.ceil(machines(self.max_surge))
        if unavailable and self.prefers_no_surge:
            return unavailable, 0
        return (unavailable, surge) if unavailable or surge else (1, 0)
