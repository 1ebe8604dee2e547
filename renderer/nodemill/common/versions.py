"""Kubernetes versions."""

import re
from collections.abc import Iterator


def version_numbers(full_version: str) -> list[int]:
    return [int(number) for number in re.findall("[0-9]+", full_version)[:3]]


def skew(group: str, version: str, control_plane: str) -> Iterator[str]:
    if version_numbers(version) > version_numbers(control_plane):
        yield f"{group} would run {version}, newer than the control plane's {control_plane}; upgrade that first."
