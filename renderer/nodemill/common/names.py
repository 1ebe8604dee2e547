"""The length of object names. A stored format."""

import hashlib

MAX_NAME = 63  # names become label values and host names
SUFFIX_DIGITS = 8


def shorten(name: str, limit: int = MAX_NAME) -> str:
    """`name`, or if it is too long, its start and a hash of the whole."""
    if len(name) <= limit:
        return name
    start = name[: limit - SUFFIX_DIGITS - 1].rstrip("-.")
    return f"{start}-{hashlib.sha256(name.encode()).hexdigest()[:SUFFIX_DIGITS]}"
