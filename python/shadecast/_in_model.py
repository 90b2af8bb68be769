"""Places that are given in a model's own coordinates."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from ._report import Record
from ._stance import HeightFrom, bearing
from ._terrain import Terrain
from ._vectors import table_of

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

#: True for the scene's only model, or else the name of a model's file.
InModel: TypeAlias = bool | str | os.PathLike[str]


def check_unset(height: float | str, height_from: HeightFrom) -> None:
    if height != 0 or height_from != "auto":
        raise TypeError("with in_model, the height is among the three coordinates; leave out height and height_from")


def located(terrain: Terrain, model: InModel, points: Any, facings: Sequence[float | str | None]) -> list[Record]:
    """The `at`, `height`, `isFromSea` and `facing` of each row of x, y and z."""
    rows = np.asarray(points, float)
    if rows.shape != (len(facings), 3) or not np.isfinite(rows).all():
        raise ValueError("with in_model, each place must be three numbers: the model's x, y and z")
    name = None if isinstance(model, bool) else os.fspath(model)
    return terrain._engine.places_in_model(name, list(zip(rows.tolist(), map(bearing, facings), strict=True)))


def height_from_of(places: list[Record]) -> HeightFrom:
    return "sea" if places and places[0]["isFromSea"] else "ground"


def on_earth(
    terrain: Terrain, model: InModel, places: Any, facing: float | str | None
) -> tuple["GeoDataFrame", "GeoDataFrame", tuple[str, HeightFrom, str]]:
    """For a table with the columns x, y and z, or with points of three coordinates: itself with points on the earth,
    the same points with a height and a facing, and the stance that names those."""
    import geopandas

    if isinstance(places, str | os.PathLike) and os.fspath(places).lower().endswith(".csv"):
        places = pd.read_csv(places)
    table = places if isinstance(places, pd.DataFrame) else table_of(places, "places")
    names = {str(name).lower(): name for name in table}
    if names.keys() >= {"x", "y", "z"}:
        points = table[[names[axis] for axis in "xyz"]]
    elif isinstance(table, geopandas.GeoDataFrame):
        points = table.geometry.get_coordinates(include_z=True)
    else:
        raise ValueError(f"with in_model, places needs the columns x, y and z; it has {list(table.columns)}")
    found = located(terrain, model, points, list(table[facing]) if facing in list(table) else [facing] * len(table))
    spots = geopandas.points_from_xy(*([place["at"][axis] for place in found] for axis in ("lon", "lat")), crs=4326)
    stances = {name: [place[name] for place in found] for name in ("height", "facing")}
    # A model's own points stay the geometry of the answer.
    answered = table if isinstance(table, geopandas.GeoDataFrame) else geopandas.GeoDataFrame(table, geometry=spots)
    return answered, geopandas.GeoDataFrame(stances, geometry=spots), ("height", height_from_of(found), "facing")
