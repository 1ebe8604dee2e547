"""Maintenance windows, against times that are worked out by hand."""

import math
from datetime import datetime

import pytest

from nodemill.objects.policy import DAYS, Window
from nodemill.rollout.windows import next_opening

WEEKEND = Window(("Sat", "Sun"), "22:00", 6 * 3600, "Europe/London")
NIGHTLY = Window(DAYS, "01:30", 3600, "Europe/London")


def at(text):
    return datetime.fromisoformat(text).timestamp()


@pytest.mark.parametrize(
    ("windows", "now", "needed", "opening"),
    [
        ([], "2027-01-06T12:00Z", 0, "2027-01-06T12:00Z"),
        ([WEEKEND], "2027-01-06T12:00Z", 0, "2027-01-09T22:00Z"),
        ([WEEKEND], "2027-07-07T12:00Z", 0, "2027-07-10T21:00Z"),
        # Sunday's lasts into Monday, and its end is no part of it.
        ([WEEKEND], "2027-01-11T03:59:59Z", 0, "2027-01-11T03:59:59Z"),
        ([WEEKEND], "2027-01-11T04:00Z", 0, "2027-01-16T22:00Z"),
        ([WEEKEND], "2027-01-10T03:30Z", 3600, "2027-01-10T22:00Z"),
        # It lasts six hours on the night that has an hour more.
        ([WEEKEND], "2027-10-31T02:59Z", 0, "2027-10-31T02:59Z"),
        ([WEEKEND], "2027-10-31T03:00Z", 0, "2027-10-31T22:00Z"),
        # The clocks skip 01:30 in March, and show it twice in October.
        ([NIGHTLY], "2027-03-28T00:00Z", 0, "2027-03-28T01:30Z"),
        ([NIGHTLY], "2027-10-31T00:00Z", 0, "2027-10-31T00:30Z"),
        ([NIGHTLY], "2027-10-31T01:30Z", 0, "2027-11-01T01:30Z"),
        # Its days are those of its own time zone.
        ([Window(("Mon",), "01:00", 60, "Pacific/Auckland")], "2027-01-06T12:00Z", 0, "2027-01-10T12:00Z"),
        # Two that touch are one.
        ([NIGHTLY, Window(DAYS, "02:30", 3600, "UTC")], "2027-01-06T02:20Z", 1800, "2027-01-06T02:20Z"),
    ],
)
def test_the_next_opening(windows, now, needed, opening):
    assert next_opening(tuple(windows), at(now), needed) == at(opening)


def test_no_window_opens_for_longer_than_it_lasts():
    assert next_opening((NIGHTLY,), at("2027-01-06T12:00Z"), 3600) == math.inf
