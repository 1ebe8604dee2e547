"""Kubernetes versions."""

import re
from collections.abc import Iterator


def version_numbers(full_version: str) -> list[int]:
    return [int(number) for number in re.findall("[0-9]+", full_version)[:3]]


def minors_between(old: str | None, new: str | None) -> int:
    """By how many minor versions `new` is ahead. It is 0 if either is missing."""
    minors = [numbers[1] for side in (old, new) if (numbers := version_numbers(side or ""))[1:]]
    return minors[1] - minors[0] if minors[1:] else 0


def skew(group: str, version: str, control_plane: str) -> Iterator[str]:
    if minors_between(control_plane, version) > 0:
        yield f"{group} would run {version}, newer than the control plane's {control_plane}; upgrade that first."
