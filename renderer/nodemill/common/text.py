"""Scalars as text, spelled as Helm spells them."""

from decimal import Decimal

Scalar = str | int | float | bool | None


def as_text(value: Scalar) -> str:
    """A scalar where text is expected, spelled as Go's JSON would. Unset gives an empty string."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int) and abs(value) < 1e21:
        return str(value)
    return format(Decimal(repr(value)), "f" if value == 0 or 1e-6 <= abs(value) < 1e21 else "e")
