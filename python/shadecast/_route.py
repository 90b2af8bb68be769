"""Where a route is in the sun at the time that each point is reached."""

import os
from typing import TYPE_CHECKING, Unpack

import numpy as np
import pandas as pd

from . import _native
from ._report import Record, sentences, warn
from ._stance import MAX_TILES, HeightFrom, eye, position
from ._terrain import Dem, Layers, terrain_of
from ._time import Clock, When, iso
from ._vectors import Table, in_degrees, points_of, table_of

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

FACTS = ("name", "distance_m", "sun_share", "shade_share", "unknown_share", "timing")


def route(
    dem: Dem,
    track: Table,
    start: When | None = None,
    *,
    speed: float | None = None,
    climb: float | None = None,
    height: float = 0.0,
    height_from: HeightFrom = "auto",
    encoding: str | None = None,
    timezone: str | None = None,
    zoom: int | None = None,
    max_tiles: int | None = None,
    **layers: Unpack[Layers],
) -> "GeoDataFrame":
    """The points of a track, and more between them, each with its `time`, `in_sun`, `distance_m` and `part`.

    `track` is a GPX file, or a table of lines, or one of points that may have a column `time`. `start` moves its own
    times. Without any, or with a `speed` in km/h or a `climb` in m/h, it is walked: at 5 km/h and 600 m/h.
    `attrs` has the `sun_share` of the distance, and under `starts` that share for a start at each hour of the day.
    """
    query = _track(track, encoding, timezone)
    if not query["points"]:
        raise ValueError("track has no points")
    first = query["points"][0]
    terrain, clock = terrain_of(dem, layers), Clock.at([[first["lon"], first["lat"]]], timezone)[0][0]
    limit = MAX_TILES if max_tiles is None and terrain._is_served() else max_tiles
    query |= {
        "ask": "route",
        "speed": speed,
        "climb": climb,
        "eye": eye(height, height_from, zoom) | {"maxTiles": limit},
    }
    answer = terrain._ask(query | {"start": None if start is None else iso(clock.instant(start))}, clock.zone)
    if answer["note"] and start is None:
        warn([f"{answer['note']} (start=, speed=, climb=)"])
    table = passage_of(answer, clock)
    table.attrs |= terrain._attrs(sentences(answer["assumptions"]), answer["warnings"])
    return table


def passage_of(answer: Record, clock: Clock) -> "GeoDataFrame":
    rows = pd.DataFrame(answer["points"])
    part = np.searchsorted(answer["breaks"], rows.index, side="right")
    table = points_of(rows.assign(time=clock.parsed(rows["time"]), in_sun=rows["in_sun"].astype("boolean"), part=part))
    starts = {other["start"]: other["sun_share"] for other in answer["starts"]}
    table.attrs = {name: answer[name] for name in FACTS} | {"starts": starts}
    return table


def _track(track: Table, encoding: str | None, timezone: str | None) -> Record:
    """Its part of a query."""
    import shapely

    if isinstance(track, str | os.PathLike) and os.fspath(track).lower().endswith(".gpx"):
        name, points, breaks = _native.read_track(track, encoding)
        return {"name": name, "points": points, "breaks": breaks}
    table = in_degrees(table_of(track, "track"), "track")
    if (missing := table.geometry.isna() | table.geometry.is_empty).any():
        warn([f"{missing.sum()} of the {len(table)} rows of track have no geometry, and are left out"])
    table = table[~missing]
    kinds = set(table.geom_type)
    if not (kinds <= {"Point"} or kinds <= {"LineString", "MultiLineString"}):
        raise ValueError(f"track must be lines or points, but has {' and '.join(sorted(kinds))}")
    corners, owners = shapely.get_coordinates(shapely.get_parts(table.geometry.to_numpy()), return_index=True)
    points = [position(corner) for corner in corners.tolist()]
    if kinds != {"Point"}:
        return {"points": points, "breaks": (np.flatnonzero(np.diff(owners)) + 1).tolist()}
    if "time" in table:
        known = np.flatnonzero(table["time"].notna())
        clock = Clock(str(timezone or "UTC"), timezone is not None)
        for row, instant in zip(known, clock.instants(pd.DatetimeIndex(table["time"].iloc[known])), strict=True):
            points[row]["time"] = instant
    return {"points": points}
