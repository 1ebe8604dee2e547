"""Expected failures that excuse only a wrong plan, and never a broken lab."""

import pytest


class WrongPlanError(AssertionError):
    pass


def expect(holds, what):
    if not holds:
        raise WrongPlanError(what)


def known_fault(reason):
    return pytest.mark.xfail(reason=reason, raises=WrongPlanError, strict=True)
