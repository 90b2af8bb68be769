"""When, or from where, the sun or the moon is seen on a summit or a tower."""

from typing import TYPE_CHECKING, Unpack

import pandas as pd

from ._report import sentences
from ._stance import MAX_TILES, Body, Point, checked_body, checked_zoom, lon_lat, position
from ._terrain import Dem, Layers, terrain_of
from ._time import Clock, When
from ._vectors import points_of

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

COLUMNS = ["time", "lon", "lat", "elevation_m", "distance_m", "altitude_deg", "azimuth_deg", "offset_deg"]
LIGHT = ["sun_altitude_deg", "twilight"]
OF_THE_MOON = ["phase", "lit_share", "diameter_deg"]


def align(
    dem: Dem,
    target: Point,
    start: When,
    end: When | None = None,
    *,
    at: "Point | None" = None,
    body: Body = "sun",
    target_height: float = 0.0,
    target_altitude: float | None = None,
    summit: bool = False,
    height: float = 1.6,
    walk: float | None = None,
    within: float | None = None,
    timezone: str | None = None,
    zoom: int | None = None,
    max_tiles: int | None = None,
    **layers: Unpack[Layers],
) -> "GeoDataFrame":
    """A point for each `time` at which the sun or the moon is seen on the `target`, from an eye `height` metres up.

    With `at`, these are the dates for that spot, and for those up to `walk` metres from it: 200. Without, they are the
    line on which to stand, `within` so many kilometres of the target: 30. The target is `target_height` metres above
    the surface, at a `target_altitude` above the sea, or with `summit` the data's own top within 150 m.
    If nothing aligns, `attrs["reason"]` says why.
    """
    place, spot = lon_lat(target, "target"), None if at is None else lon_lat(at, "at")
    terrain, clock = terrain_of(dem, layers), Clock.at([spot or place], timezone)[0][0]
    query = {
        "ask": "align",
        "target": position(place),
        "period": clock.period(start, end).query(),
        "targetHeight": target_height,
        "targetAltitude": target_altitude,
        "summit": summit,
        "at": spot and position(spot),
        "height": height,
        "walk": walk,
        "reach": None if within is None else 1000 * within,
        "body": checked_body(body),
        "zoom": checked_zoom(zoom),
        "maxTiles": MAX_TILES if max_tiles is None and terrain._is_served() else max_tiles,
    }
    answer = terrain._ask(query, clock.zone)
    way = (
        ["walk_m", "walk_toward"]
        if spot
        else ["stretch", *(["crest_lon", "crest_lat", "crest_altitude_m"] if summit else [])]
    )
    columns = [*COLUMNS, *LIGHT, *way, *(OF_THE_MOON if body == "moon" else [])]
    rows = pd.DataFrame([*answer["alignments"], *answer["nearby"]], columns=columns)
    table = points_of(rows.assign(time=clock.parsed(rows["time"])).sort_values("time", ignore_index=True))
    facts = {name: answer[name] for name in ("target", "reason")}
    table.attrs = facts | terrain._attrs(sentences(answer["assumptions"]), answer["warnings"])
    return table
