"""Scalars as Helm reads and writes them: YAML 1.1 as Go's parser has it, with every number a 64-bit float."""

import json
import math
import re
import struct
from decimal import Decimal
from functools import lru_cache

from nodemill.common.text import Scalar, as_text

_WORDS: dict[str, Scalar] = {
    **dict.fromkeys(["y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON"], True),
    **dict.fromkeys(["n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF"], False),
    **dict.fromkeys(["", "~", "null", "Null", "NULL"], None),
    **dict.fromkeys([".nan", ".NaN", ".NAN"], math.nan),
    **{sign + word: float(sign + "inf") for sign in ("", "+", "-") for word in (".inf", ".Inf", ".INF")},
}
_INTEGERS = (
    (r"([-+]?)(0|[1-9][0-9]{0,19})", 10),
    (r"([-+]?)0[xX]([0-9a-fA-F]+)", 16),
    (r"([-+]?)0[oO]?([0-7]+)", 8),
    (r"([-+]?)0[bB]([01]+)", 2),
    (r"0b([-+])([01]+)", 2),
)
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_BARE_FRACTION = re.compile(r"\.[0-9]+(_[0-9]+)*([eE][-+]?[0-9]+(_[0-9]+)*)?")


@lru_cache(maxsize=4096)  # a file repeats its keys and numbers
def read_plain(text: str) -> Scalar:
    """What an unquoted scalar means. Integers are still exact; `as_helm_number` rounds them."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "+-0123456789" and not _BARE_FRACTION.fullmatch(text):
        return text
    digits = text.replace("_", "")
    for pattern, base in _INTEGERS:
        if match := re.fullmatch(pattern, digits):
            integer = int(match[1] + match[2], base)
            if -(2**63) <= integer < 2 ** (63 if match[1] else 64):
                return integer
    if _FLOAT.fullmatch(digits) and math.isfinite(fraction := float(digits)):
        return fraction
    return text


def as_helm_number(number: float) -> int | float:
    """The number after Helm's trip through JSON, where `2.0` and `2` are one value."""
    rounded = float(number)
    return int(Decimal(repr(rounded))) if rounded.is_integer() and abs(rounded) < 1e21 else rounded


def _json_number(text: str) -> int | float:
    if not math.isfinite(number := float(text)):
        raise ValueError("not a finite number")
    return as_helm_number(number)


HELM_JSON = json.JSONDecoder(parse_float=_json_number, parse_int=_json_number, parse_constant=_json_number)


def as_key(value: str | float | bool) -> str:
    """A scalar as a map's key. Go prints a fractional key with the fewest digits that identify a 32-bit float."""
    if not isinstance(value, float):
        return as_text(value)
    single = _as_float32(value)
    if not math.isfinite(single):
        return ".nan" if math.isnan(single) else "-.inf" if single < 0 else ".inf"
    shortest = next(text for places in range(9) if _as_float32(float(text := f"{single:.{places}e}")) == single)
    return format(Decimal(shortest), "f") if -4 <= int(shortest.partition("e")[2]) < 6 else shortest


def _as_float32(number: float) -> float:
    single: float = struct.unpack("f", struct.pack("f", number))[0]
    return single
