"""The arguments that say where a place is, and how it looks out."""

from typing import TYPE_CHECKING, Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from . import _native
from ._report import Record
from ._vectors import in_degrees, table_of

if TYPE_CHECKING:
    from geopandas import GeoDataFrame, GeoSeries

Body: TypeAlias = Literal["sun", "moon"]
HeightFrom: TypeAlias = Literal["auto", "surface", "ground", "sea"]
Point: TypeAlias = "tuple[float, float] | GeoSeries | GeoDataFrame"

#: The most tiles that one question may ask of a server.
MAX_TILES = 5000


def lon_lat(point: Point, role: str) -> list[float]:
    """Of a longitude and a latitude, or of one point in any CRS."""
    if not isinstance(point, tuple | list | np.ndarray):
        points = in_degrees(table_of(point, role), role).geometry
        if list(points.geom_type) != ["Point"]:
            raise ValueError(f"{role} must hold one point; for several, or for shapes, use sun_hours")
        point = points.x.iloc[0], points.y.iloc[0]
    if len(point) != 2 or not (abs(point[0]) <= 360 and abs(point[1]) <= 90):
        raise ValueError(
            f"{role} must be a longitude and a latitude in degrees, or a GeoSeries in any CRS, not {point}"
        )
    return [float(point[0]), float(point[1])]


def position(place: list[float]) -> Record:
    """A longitude and a latitude as a query has them."""
    return {"lon": place[0], "lat": place[1]}


def eye(height: float, height_from: HeightFrom, zoom: int | None) -> Record:
    """As a query has it."""
    return {"height": float(height), "heightFrom": checked_height_from(height_from), "zoom": checked_zoom(zoom)}


def checked_zoom(zoom: int | None) -> int | None:
    if zoom is not None and not 0 <= zoom <= 22:
        raise ValueError(f"zoom must be 0 to 22, not {zoom}")
    return None if zoom is None else int(zoom)


def checked_height_from(name: HeightFrom) -> HeightFrom:
    if name not in get_args(HeightFrom):
        raise ValueError(f"height_from must be 'auto', 'surface', 'ground' or 'sea', not {name!r}")
    return name


def checked_body(name: Body) -> Body:
    if name not in get_args(Body):
        raise ValueError(f"body must be 'sun' or 'moon', not {name!r}")
    return name


def bearing(way: float | str | None) -> float | None:
    """Degrees clockwise from north, of a number or of a point of the compass."""
    if way is None or pd.isna(way) or way == "":
        return None
    try:
        return float(way)
    except ValueError:
        if (degrees := _native.bearing(str(way))) is None:
            raise ValueError(
                f"facing must be degrees, a point such as 'SW', or a column of them, not {way!r}"
            ) from None
        return degrees
