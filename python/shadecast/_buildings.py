"""Roofs, facades and flats."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal, Unpack

import numpy as np
import pandas as pd

from ._report import Progress
from ._results import Edges, FilePath, answered, attrs_of, choice, clock_for, over_period, table_in
from ._stance import Point
from ._terrain import Dem, Layers, terrain_of
from ._time import Clock, When
from ._vectors import Table, in_degrees, table_of

if TYPE_CHECKING:
    from geopandas import GeoDataFrame


def roofs(
    dem: Dem = None,
    outlines: "Table | None" = None,
    *,
    at: "Point | None" = None,
    bounds: Edges | None = None,
    id_field: str | None = None,
    weather: FilePath | None = None,
    panel: tuple[float, float] | None = None,
    watts: float | None = None,
    edge: float | None = None,
    rack_tilt: float | None = None,
    least_light: float | None = None,
    max_panels: int | None = None,
    year: int | None = None,
    by: Literal["face", "panel"] = "face",
    sheet: FilePath | None = None,
    timezone: str | None = None,
    progress: Progress = True,
    **layers: Unpack[Layers],
) -> "GeoDataFrame":
    """A row for each face of some roofs, with the greatest yield first; or one for each panel.

    The buildings are those within `outlines`, the one `at` a place, those within `bounds` in degrees, or else all in
    the topmost layer. `panel` is a panel's sides in metres, and `edge` the metres that are kept clear. A panel that
    gets under `least_light` percent of the best open plane's light is left out. Without `weather` the sky is always
    clear. `sheet` names an HTML file for the customer whose roof has the best face.
    """
    if by not in ("face", "panel"):
        raise ValueError(f"by must be 'face' or 'panel', not {by!r}")
    rules = {"size": panel, "watts": watts, "edge": edge, "rackTilt": rack_tilt, "leastLight": least_light}
    panels = {name: rule for name, rule in (rules | {"maxPanels": max_panels}).items() if rule is not None}
    query = {"ask": "roofs", "buildings": choice(outlines, at, bounds, id_field), "panels": panels, "year": year}
    query |= {"layout": by == "panel", "sheet": sheet is not None}
    terrain = terrain_of(dem, layers)
    answer = answered(terrain, query, clock_for(terrain, query, timezone), progress, weather)
    if sheet is not None:
        Path(sheet).write_text(answer["sheet"], encoding="utf-8")
    return table_in(terrain, answer, "layout" if by == "panel" else "features")


def facades(
    dem: Dem,
    start: When,
    end: When | None = None,
    *,
    outlines: "Table | None" = None,
    at: "Point | None" = None,
    bounds: Edges | None = None,
    id_field: str | None = None,
    spacing: float | None = None,
    between: str | None = None,
    weather: FilePath | None = None,
    by: Literal["sample", "floor"] = "sample",
    glb: FilePath | None = None,
    timezone: str | None = None,
    progress: Progress = True,
    **layers: Unpack[Layers],
) -> "GeoDataFrame | pd.DataFrame":
    """A row for each sample on the walls of some buildings; or one for each building, side and floor.

    Buildings are chosen as for `roofs`, and samples are about `spacing` metres apart. With a proposal, each figure
    also comes as it was before. `glb` names a file for the walls painted with their hours.
    """
    if by not in ("sample", "floor"):
        raise ValueError(f"by must be 'sample' or 'floor', not {by!r}")
    query = {"ask": "facades", "buildings": choice(outlines, at, bounds, id_field), "glb": glb is not None}
    terrain = terrain_of(dem, layers)
    asked, clock = over_period(terrain, query | {"spacing": spacing, "between": between}, (start, end), timezone)
    answer = answered(terrain, asked, clock, progress, weather)
    if glb is not None:
        Path(glb).write_bytes(answer["glb"])
    if by == "sample":
        return table_in(terrain, answer)
    summary = pd.DataFrame(answer["summary"])
    summary.attrs.update(attrs_of(terrain, answer).items())
    return summary


def flats(
    dem: Dem,
    listings: Table,
    *,
    floor: str = "floor",
    side: str = "side",
    year: int | None = None,
    progress: Progress = True,
    **layers: Unpack[Layers],
) -> "GeoDataFrame":
    """A copy of `listings` with each flat's `winter_sun_hours` and `summer_sun_hours`, or with its `problem`.

    Each row is a point on or in a building. `floor` and `side` name its columns, which hold such as 3 and "SE".
    """
    table = table_of(listings, "listings", "points")
    columns = {str(name).lower(): name for name in table.columns}
    if lacking := [name for name in (floor, side) if name.lower() not in columns]:
        raise ValueError(f"listings has no column {lacking[0]}; name it with floor= or side=")
    points = in_degrees(table, "listings").geometry.representative_point()
    cells = zip(points.x, points.y, table[columns[floor.lower()]], table[columns[side.lower()]], strict=True)
    rows = [{"lon": lon, "lat": lat, "floor": str(level), "side": str(way)} for lon, lat, level, way in cells]
    terrain = terrain_of(dem, layers)
    answer = answered(terrain, {"ask": "flats", "flats": rows, "year": year}, Clock("UTC", True), progress)
    found = pd.DataFrame(answer["flats"])
    figures = {str(name): found[name].to_numpy(np.float64) for name in found.columns.drop("problem")}
    result = table.assign(**figures, problem=found["problem"].to_numpy())
    result.attrs = attrs_of(terrain, answer)
    return result
