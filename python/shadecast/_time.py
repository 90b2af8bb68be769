"""Days and instants as they are given, on the clock of a place."""

import datetime as dt
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd

from . import _native

When: TypeAlias = str | dt.date | np.datetime64 | pd.Period

NAIVE = 'has no time zone, and could be UTC or local time; add one, as in "{example}", or give timezone='


@dataclass(frozen=True)
class Period:
    """In Unix milliseconds."""

    start: int
    end: int
    zone: str
    between: str | None = None

    def query(self) -> dict[str, str]:
        """As a query has it."""
        return {"from": iso(self.start), "to": iso(self.end)}


def iso(instant: int) -> str:
    return f"{np.datetime64(instant, 'ms')}Z"


@dataclass(frozen=True)
class Clock:
    zone: str
    #: Whether the caller named the zone, which settles what a naive time means.
    is_named: bool

    @staticmethod
    def at(places: list[list[float]], timezone: str | None) -> tuple[list["Clock"], list[int]]:
        """The clocks of some longitudes and latitudes, and which of them each has."""
        if timezone is not None:
            return [Clock(str(timezone), True)], [0] * len(places)
        which, zones = pd.factorize(np.array(_native.zones_at(places), dtype=object))
        return [Clock(zone, False) for zone in zones], which.tolist()

    def __post_init__(self) -> None:
        try:
            ZoneInfo(self.zone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(f'the time zone {self.zone!r} is not known; give timezone="Europe/Vienna" or so') from None

    def period(self, start: When, end: When | None, between: str | None = None) -> Period:
        """From the start of `start` to the end of `end`. Days, months and years are the clock's own."""
        first, last = self._extent(start)[0], self._extent(start if end is None else end)[1]
        if last <= first:
            raise ValueError("a time needs an end" if end is None else f"the end {end} is not after the start {start}")
        return Period(first, last, self.zone, between)

    def instant(self, time: When) -> int:
        first, last = self._extent(time)
        if last != first:
            raise ValueError(f'{time} has no time of day; give one such as "2026-12-21T14:30+01:00"')
        return first

    def instants(self, times: pd.DatetimeIndex) -> list[int]:
        if times.hasnans:
            raise ValueError("some of the times are missing (NaT)")
        if times.tz is None and not self.is_named:
            raise ValueError("the index " + NAIVE.replace('"{example}"', 'tz_localize("UTC")'))
        aware = times.tz_localize(self.zone) if times.tz is None else times
        milliseconds: list[int] = aware.tz_convert(None).to_numpy("datetime64[ms]").astype("int64").tolist()
        return milliseconds

    def times(self, milliseconds: "np.typing.ArrayLike") -> pd.DatetimeIndex:
        return pd.to_datetime(np.asarray(milliseconds, float), unit="ms", utc=True).tz_convert(self.zone)

    def iso(self, instant: int) -> str:
        """As the clock shows it, with its offset."""
        return pd.Timestamp(instant, unit="ms", tz=self.zone).isoformat()

    def parsed(self, texts: "Iterable[str | None]") -> pd.DatetimeIndex:
        """The times that an answer has in ISO 8601."""
        return pd.DatetimeIndex(pd.to_datetime(pd.Series(texts, dtype=object), utc=True)).tz_convert(self.zone)

    def _extent(self, when: When) -> tuple[int, int]:
        zone, parsed = ZoneInfo(self.zone), _parse(when)
        if isinstance(parsed, pd.Period):
            days = (parsed.asfreq("D", "start"), parsed.asfreq("D", "end") + 1)
            first, last = (dt.datetime(day.year, day.month, day.day, tzinfo=zone) for day in days)
            return round(first.timestamp() * 1000), round(last.timestamp() * 1000)
        if parsed.tzinfo is None:
            if not self.is_named:
                raise ValueError(f"the time {parsed} " + NAIVE.format(example=f"{parsed:%Y-%m-%dT%H:%M}Z"))
            parsed = parsed.replace(tzinfo=zone)
            if parsed.replace(fold=0).utcoffset() != parsed.replace(fold=1).utcoffset():
                raise ValueError(f"the clocks change around {when} in {self.zone}; add the offset that you mean")
        instant = round(parsed.timestamp() * 1000)
        return instant, instant


def _parse(when: When) -> pd.Period | dt.datetime:
    """Whole days, or a time."""
    if isinstance(when, pd.Period):
        return when if when.end_time - when.start_time > pd.Timedelta(hours=23) else _refuse(when)
    if not isinstance(when, str | dt.date | np.datetime64):
        return _refuse(when)
    text = when.isoformat() if isinstance(when, dt.date) else str(when).strip()
    try:
        if re.fullmatch(r"\d{4}(-\d\d){0,2}", text):
            dt.date.fromisoformat((text + "-01-01")[:10])
            return pd.Period(text)
        return dt.datetime.fromisoformat(text) if re.search(r"\d[Tt ]\d", text) else _refuse(when)
    except ValueError:
        return _refuse(when)


def _refuse(when: object) -> pd.Period:
    forms = '"2026", "2026-12", "2026-12-21" or "2026-12-21T14:30+01:00"'
    raise ValueError(f"{when!r} is no real date or time in ISO 8601, such as {forms}") from None
