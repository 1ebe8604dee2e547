"""Go durations, of the whole-second kind that the schema allows."""

import re
from functools import cache

_SECONDS = {"h": 3600, "m": 60, "s": 1}


@cache
def seconds(duration: str | int) -> int:
    terms = re.findall(r"([0-9.]+)([hms])", str(duration))
    return sum(round(float(amount) * _SECONDS[unit]) for amount, unit in terms)


def spelled(duration: str | int) -> str:
    """The duration as the API server stores it, such as `5m0s`."""
    minutes, rest = divmod(seconds(duration), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours}h{minutes}m{rest}s"
    return f"{minutes}m{rest}s" if minutes else f"{rest}s"
