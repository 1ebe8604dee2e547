"""Kubernetes quantities, of the kinds that the schema allows."""

import re
from typing import TYPE_CHECKING

from nodemill.common.assets import TABLES
from nodemill.common.text import Scalar, as_text

if TYPE_CHECKING:
    from fractions import Fraction


def amount_of(quantity: Scalar) -> "Fraction":
    """In bytes, or in CPUs."""
    from fractions import Fraction

    number, unit = re.findall("(.*?)([A-Za-z]*)$", as_text(quantity))[0]
    return Fraction(number) * Fraction(str(TABLES["quantityUnits"][unit]))
