"""When maintenance windows are open. Pure. Times are seconds since the epoch, and durations are time that passes."""

import math
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from nodemill.objects.policy import DAYS, GroupPolicy, Window
from nodemill.plan.model import Plan, ScheduledGroup

_DAYS_AROUND = range(-9, 10)  # a window lasts a week at most, and comes again within one


def next_opening(windows: tuple[Window, ...], now: float, needed: float = 0) -> float:
    """The first time from `now` at which a window is open for over `needed` seconds more."""
    if not windows:
        return now
    periods = _periods(windows, datetime.fromtimestamp(now, UTC).date())
    return next((max(start, now) for start, end in periods if end - max(start, now) > needed), math.inf)


def spelled_time(moment: float, policy: GroupPolicy) -> str:
    """In the time zone of the group's windows, which is the one that its users think in."""
    zone = ZoneInfo(policy.windows[0].time_zone) if policy.windows else UTC
    return datetime.fromtimestamp(math.ceil(moment), zone).isoformat()


def with_next_windows(plan: Plan, now: float) -> Plan:
    def timed(group: ScheduledGroup) -> ScheduledGroup:
        opening = next_opening(group.policy.windows, now, group.policy.soak_seconds)
        when = spelled_time(opening, group.policy) if group.policy.windows and opening < math.inf else None
        return replace(group, next_window=when, is_open=opening == now)

    schedules = (replace(item, waves=tuple(tuple(map(timed, wave)) for wave in item.waves)) for item in plan.schedules)
    return replace(plan, schedules=tuple(schedules))


@lru_cache(maxsize=256)
def _periods(windows: tuple[Window, ...], today: date) -> list[tuple[float, float]]:
    """In order, with those that touch joined.

    A start that the clocks skip comes as late as it would have without the change. One that they repeat is the first.
    """
    days = [today + timedelta(days=offset) for offset in _DAYS_AROUND]
    starts = (
        (datetime.combine(day, time.fromisoformat(window.start), ZoneInfo(window.time_zone)).timestamp(), window)
        for window in windows
        for day in days
        if DAYS[day.weekday()] in window.days
    )
    periods: list[tuple[float, float]] = []
    for start, end in sorted((start, start + window.seconds) for start, window in starts):
        if periods and start <= periods[-1][1]:
            periods[-1] = periods[-1][0], max(periods[-1][1], end)
        else:
            periods.append((start, end))
    return periods
