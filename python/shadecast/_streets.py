"""The shade of streets, and the shady way to walk."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal, Unpack

from ._report import Progress
from ._results import Edges, FilePath, answered, attrs_of, edges_of, over_period, street_source, table_in
from ._route import FACTS, passage_of
from ._stance import Point, eye, lon_lat, position
from ._terrain import Dem, Layers, terrain_of
from ._time import Clock, When, iso
from ._vectors import Table

if TYPE_CHECKING:
    from geopandas import GeoDataFrame


def streets(
    dem: Dem,
    streets: Table,
    start: When,
    end: When | None = None,
    *,
    between: str | None = None,
    bounds: Edges | None = None,
    length: float | None = None,
    height: float = 0.0,
    timezone: str | None = None,
    zoom: int | None = None,
    progress: Progress = True,
    **layers: Unpack[Layers],
) -> "GeoDataFrame":
    """A row for each stretch of about `length` metres, each stop and each playground, with its `shade_share`.

    `streets` is an `.osm.pbf`, any table of lines, or a basemap's vector tiles, which need `bounds` in degrees.
    `between` counts only some clock times of each day, as in "11:00-16:00".
    """
    query = {"ask": "streets", "streets": street_source(streets), "bounds": edges_of(bounds), "between": between}
    terrain = terrain_of(dem, layers)
    settings = {"length": length, "eye": eye(height, "auto", zoom)}
    asked, clock = over_period(terrain, query | settings, (start, end), timezone)
    return table_in(terrain, answered(terrain, asked, clock, progress))


def walk(
    dem: Dem,
    streets: Table,
    at: Point,
    target: Point,
    start: When,
    *,
    prefer: Literal["shade", "sun"] = "shade",
    detour: float | None = None,
    speed: float | None = None,
    climb: float | None = None,
    height: float = 0.0,
    gpx: FilePath | None = None,
    timezone: str | None = None,
    zoom: int | None = None,
    progress: Progress = True,
    **layers: Unpack[Layers],
) -> "GeoDataFrame":
    """The points of the way with the most shade or sun, as `route` gives them.

    It is at most `detour` percent longer than the shortest way, 30 by default, whose figures are in
    `attrs["shortest"]`. `streets` is as for `streets`, and `gpx` names a file for the track.
    """
    ends = [lon_lat(at, "at"), lon_lat(target, "target")]
    terrain, clock = terrain_of(dem, layers), Clock.at(ends[:1], timezone)[0][0]
    query = {"ask": "walk", "streets": street_source(streets), "at": position(ends[0]), "target": position(ends[1])}
    rules = {"start": iso(clock.instant(start)), "prefer": prefer, "detour": detour, "speed": speed, "climb": climb}
    answer = answered(
        terrain, query | rules | {"eye": eye(height, "auto", zoom), "gpx": gpx is not None}, clock, progress
    )
    if gpx is not None:
        Path(gpx).write_text(answer["gpx"], encoding="utf-8")
    table = passage_of(answer, clock)
    table.attrs |= {"shortest": {name: answer["shortest"][name] for name in FACTS}} | attrs_of(terrain, answer)
    return table
