"""Kubernetes quantities, of the kinds that the schema allows."""

import re
from fractions import Fraction

from nodemill.common.assets import TABLES
from nodemill.common.text import Scalar, as_text


def amount_of(quantity: Scalar) -> Fraction:
    """In bytes, or in CPUs."""
    number, unit = re.findall("(.*?)([A-Za-z]*)$", as_text(quantity))[0]
    return Fraction(number) * Fraction(str(TABLES["quantityUnits"][unit]))
