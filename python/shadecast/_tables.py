"""The sun on the rows of a GeoDataFrame."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

import numpy as np
import pandas as pd

from . import _native
from ._in_model import InModel, check_unset, on_earth
from ._report import Progress, Record, listener, sentences, warn
from ._stance import MAX_TILES, HeightFrom, bearing, checked_height_from
from ._terrain import Dem, Layers, Terrain, terrain_of
from ._time import Clock, When
from ._vector_file import Purpose
from ._vectors import Table, table_of, with_bad_rows

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

Line: TypeAlias = list[list[float]]
#: Points, lines, and polygons as their rings.
Parts: TypeAlias = tuple[Line, list[Line], list[list[Line]]]
#: The height, what that counts from, and the facing. A text may name a column.
Stance: TypeAlias = tuple[float | str, HeightFrom, float | str | None]

COLUMNS = ("sun_hours", "first_sun", "last_sun", "min_sun_hours", "max_sun_hours", "sun_share", "unknown_share")
SKY = "vertical_sky_component"
RANGE = ("sun_hours_low", "sun_hours_high")


@dataclass(frozen=True)
class Rows:
    places: Line
    heights: list[float]
    facings: list[float | None]
    height_from: str
    shapes: dict[int, Parts]
    zoom: int | None
    max_tiles: int | None


def sun_hours(
    dem: Dem,
    places: "Table | pd.DataFrame",
    start: When,
    end: When | None = None,
    *,
    height: float | str = 0.0,
    height_from: HeightFrom = "auto",
    facing: float | str | None = None,
    in_model: InModel = False,
    between: str | None = None,
    min_hours: float = 0.0,
    timezone: str | None = None,
    zoom: int | None = None,
    max_tiles: int | None = None,
    progress: Progress = True,
    **layers: Unpack[Layers],
) -> "GeoDataFrame":
    """A copy of `places` with `sun_hours`, `first_sun`, `last_sun` and `stands_on`, all missing on unknown ground.

    Lines and polygons get their mean, and also `min_sun_hours`, `max_sun_hours`, `unknown_share`, and `sun_share`: the
    part that has at least `min_hours`. `height` is metres above the surface, or the name of a column of them.
    `facing` makes each place a window, which also gets its `vertical_sky_component`: it is degrees from north, a point
    such as "SW", or the name of a column of either. Where guessed heights matter, `sun_hours_low` and
    `sun_hours_high` give the range. `attrs` has the answer's sources, assumptions and warnings. With `in_model`,
    as for `survey`, the places are the columns `x`, `y` and `z`, or points of three coordinates.
    """
    if not min_hours >= 0:
        raise ValueError("min_hours must be 0 or more")
    terrain = terrain_of(dem, layers)
    table, spots, stance = _places(places, terrain, (height, height_from, facing), in_model)
    rows, present = _rows(spots, terrain, stance, zoom, max_tiles)
    clocks, which = Clock.at(rows.places, timezone)
    periods = [clock.period(start, end, between) for clock in clocks]
    with listener(progress, "sun_hours") as tell:
        found = _native.exposures(terrain._engine, rows, periods, which, min_hours, tell)
    named = {name: np.full(len(table), np.nan) for name in found["values"]}
    for name, values in found["values"].items():
        named[name][present] = values
    warn([*_beyond(np.isnan(named["sun_hours"][present])), *found["warnings"]])
    wanted = [*(COLUMNS if rows.shapes else COLUMNS[:3]), *([] if facing is None else [SKY])]
    columns: dict[str, Any] = {name: named[name] for name in wanted} | {"stands_on": _stands(found["stands"], present)}
    if (named[RANGE[0]] < named[RANGE[1]]).any():
        columns |= {name: named[name] for name in RANGE}
    # A column has one time zone.
    shown = clocks[0] if len(clocks) == 1 else Clock("UTC", True)
    times = {name: shown.times(columns[name]) for name in ("first_sun", "last_sun")}
    return _answered(table, columns | times, terrain, found)


def in_sun(
    dem: Dem,
    places: "Table | pd.DataFrame",
    time: When,
    *,
    height: float | str = 0.0,
    height_from: HeightFrom = "auto",
    facing: float | str | None = None,
    in_model: InModel = False,
    timezone: str | None = None,
    zoom: int | None = None,
    max_tiles: int | None = None,
    progress: Progress = True,
    **layers: Unpack[Layers],
) -> "GeoDataFrame":
    """A copy of the points in `places` with `in_sun` and `stands_on`. Otherwise as `sun_hours`."""
    terrain = terrain_of(dem, layers)
    table, spots, stance = _places(places, terrain, (height, height_from, facing), in_model, "points")
    rows, present = _rows(spots, terrain, stance, zoom, max_tiles)
    if rows.shapes:
        raise ValueError("in_sun takes points; for lines and polygons use sun_hours, or their representative_point()")
    instant = Clock(str(timezone or "UTC"), timezone is not None).instant(time)
    with listener(progress, "in_sun") as tell:
        found = _native.sun_states(terrain._engine, rows, instant, tell)
    states = pd.array([None] * len(table), "boolean")
    states[present] = pd.array(found["values"], "boolean")
    warn([*_beyond(states[present].isna()), *found["warnings"]])
    return _answered(table, {"stands_on": _stands(found["stands"], present), "in_sun": states}, terrain, found)


def _places(
    places: "Table | pd.DataFrame", terrain: Terrain, stance: Stance, in_model: InModel, purpose: Purpose = "shapes"
) -> tuple["GeoDataFrame", "GeoDataFrame", Stance]:
    """The table that gains the answers, one with its places on the earth, and their stance."""
    if in_model:
        check_unset(*stance[:2])
        return on_earth(terrain, in_model, places, stance[2])
    table = table_of(places, "places", purpose)
    return table, table, stance


def _stands(found: list[str | None], present: "np.typing.NDArray[np.bool_]") -> "np.typing.NDArray[np.object_]":
    stands = np.full(len(present), None, object)
    stands[present] = found
    return stands


def _answered(table: "GeoDataFrame", columns: dict[str, Any], terrain: Terrain, found: Record) -> "GeoDataFrame":
    answer = table.assign(**columns)
    answer.attrs = answer.attrs | terrain._attrs(sentences(found["assumptions"]), found["warnings"])
    return answer


def _rows(
    table: "GeoDataFrame",
    terrain: Terrain,
    stance: Stance,
    zoom: int | None,
    max_tiles: int | None,
) -> tuple[Rows, "np.typing.NDArray[np.bool_]"]:
    """The rows that have a geometry, and which those are."""
    import shapely

    converted, is_bad = with_bad_rows(table[[table.geometry.name]], "places")
    if is_bad.any():
        warn([f"{is_bad.sum()} of {len(table)} places have a corner that is no place in their CRS, and get no answer"])
    geometries = converted.geometry.to_numpy()
    present = ~(is_bad | shapely.is_missing(geometries) | shapely.is_empty(geometries))
    geometries = geometries[present]
    corners, owners = shapely.get_coordinates(geometries, return_index=True)
    places = corners[np.searchsorted(owners, np.arange(len(geometries)))]
    larger = np.flatnonzero(shapely.get_type_id(geometries) != shapely.GeometryType.POINT)
    shapes = {int(row): _parts(geometries[row], ([], [], [])) for row in larger}
    limit = MAX_TILES if max_tiles is None and terrain._is_served() else max_tiles
    (height, height_from, facing), table = stance, table[present]
    facings = [bearing(way) for way in (table[facing] if facing in list(table) else [facing] * len(table))]
    heights = _numbers(table, height, "height")
    return Rows(places.tolist(), heights, facings, checked_height_from(height_from), shapes, zoom, limit), present


def _numbers(table: "GeoDataFrame", given: float | str, role: str) -> list[float]:
    """One number for each row."""
    if not isinstance(given, str):
        return [float(given)] * len(table)
    if given not in table:
        raise ValueError(f"places has no column {given!r} for the {role}; it has {list(table.columns)}")
    numbers = pd.to_numeric(table[given], errors="coerce").astype(float)
    if numbers.isna().any():
        raise ValueError(f"the column {given!r} has no number in the row {numbers.index[numbers.isna()][0]!r}")
    return list(numbers)


def _parts(geometry: Any, parts: Parts) -> Parts:
    from shapely import get_coordinates

    if hasattr(geometry, "geoms"):
        for member in geometry.geoms:
            _parts(member, parts)
    elif geometry.geom_type == "Polygon":
        parts[2].append([get_coordinates(ring).tolist() for ring in (geometry.exterior, *geometry.interiors)])
    elif geometry.geom_type == "Point":
        parts[0].extend(get_coordinates(geometry).tolist())
    else:
        parts[1].append(get_coordinates(geometry).tolist())
    return parts


def _beyond(unknown: "np.typing.NDArray[np.bool_]") -> list[str]:
    return [f"{unknown.sum()} of {len(unknown)} places lie where dem has no elevation"] if unknown.any() else []
