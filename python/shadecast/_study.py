"""The before-and-after study of a proposal."""

import datetime as dt
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Unpack

import pandas as pd

from ._report import Progress, Record, listener, sentences
from ._terrain import Dem, Layers, terrain_of
from ._time import Clock

SIDES = ("before", "after")


@dataclass(frozen=True, eq=False)
class Study:
    """Each table has a row for each subject and side, by `name` and by `side`: "before" or "after"."""

    windows: pd.DataFrame
    gardens: pd.DataFrame
    roofs: pd.DataFrame
    figures: Record = field(repr=False)
    """All that `shadecast study` writes as JSON, with the sources, assumptions and warnings."""
    html: str = field(repr=False)
    """One page of HTML, which needs no other file."""


def study(
    dem: Dem = None,
    *,
    title: str | None = None,
    description: str | None = None,
    author: str | None = None,
    dates: Iterable[str | dt.date] | None = None,
    times: Iterable[str | dt.time] | None = None,
    weather: str | os.PathLike[str] | None = None,
    timezone: str | None = None,
    progress: Progress = True,
    **layers: Unpack[Layers],
) -> Study:
    """What the `proposal`, or that of the `scene`, does to the windows, gardens and roofs that are drawn in it.
    The windows of an IFC `model` are studied too.

    The `dates` and `times` of its plans are the scene's, or else the equinox and both solstices at 9, 12 and 15 h.
    """
    terrain = terrain_of(dem, layers)
    words = {"title": title, "description": description, "author": author}
    given = words | {"dates": _texts(dates, "%Y-%m-%d"), "times": _texts(times, "%H:%M")}
    settings = terrain._engine.study_settings | {name: value for name, value in given.items() if value is not None}
    clock = Clock.at([terrain._engine.position_of({"ask": "study"})], timezone)[0][0]
    with listener(progress, "study") as tell:
        figures = terrain._ask({"ask": "study", "page": True, **settings}, clock.zone, weather, tell)
    page = figures.pop("page")
    attrs = terrain._attrs(sentences(figures["assumptions"]), figures["warnings"])
    windows, gardens, roofs = (_table(figures[kind], attrs) for kind in ("windows", "gardens", "roofs"))
    return Study(windows, gardens, roofs, figures, page)


def _texts(given: Iterable[str | dt.date | dt.time] | None, form: str) -> list[str] | None:
    listed = [given] if isinstance(given, str | dt.date | dt.time) else given
    return None if listed is None else [each if isinstance(each, str) else each.strftime(form) for each in listed]


def _table(subjects: list[Record], attrs: dict[Any, Any]) -> pd.DataFrame:
    """A window that is not there on one side has no row for it."""
    rows = [
        {name: value for name, value in subject.items() if name not in ("sun", "takers")} | {"side": side} | sun
        for subject in subjects
        for side, sun in zip(SIDES, subject["sun"], strict=True)
        if sun is not None
    ]
    table = pd.DataFrame(rows, columns=None if rows else ["name", "side"]).set_index(["name", "side"])
    table.attrs = attrs
    return table
