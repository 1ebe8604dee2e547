"""Checksums over canonical JSON. A stored format: any change to it replaces users' machines."""

import hashlib
import json
import re
from typing import Any

from nodemill.common.text import as_text

_STRING_OR_TINY_NUMBER = r'("(?:[^"\\]|\\.)*")|[0-9.]+e-[0-9]+'
_encode = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False, check_circular=False).encode


def canonical_json(value: Any) -> str:
    """What Helm's `toRawJson` writes: sorted keys, no spaces, and Go's escapes and numbers."""
    text = _encode(value).replace("\u2028", r"\u2028").replace("\u2029", r"\u2029")
    if "e-0" in text:  # Python writes 0.00001 as 1e-05
        text = re.sub(_STRING_OR_TINY_NUMBER, lambda match: match[1] or as_text(float(match[0])), text)
    return text


def checksum(value: Any, algorithm: str) -> str:
    content = canonical_json(value).encode()
    return fingerprint(content) if algorithm == "xxh3" else hashlib.sha256(content).hexdigest()


def fingerprint(content: bytes) -> str:
    """A fast hash. The chart cannot compute it, so names have it only with `checksum.algorithm: xxh3`."""
    from xxhash import xxh3_128_hexdigest

    return xxh3_128_hexdigest(content)
