"""Geometries in any CRS as longitudes and latitudes."""

import os
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd

from . import _vector_file
from ._grid import check_units
from ._report import warn

if TYPE_CHECKING:
    from geopandas import GeoDataFrame, GeoSeries

Table: TypeAlias = "GeoDataFrame | GeoSeries | str | os.PathLike[str]"


#: No longitude and no latitude, so that the engine leaves out the ring that has it, and counts that.
NOWHERE = 999.0


def table_of(table: Table, role: str, purpose: _vector_file.Purpose = "shapes") -> "GeoDataFrame":
    import geopandas

    if isinstance(table, str | os.PathLike):
        return _vector_file.read(table, purpose)
    if isinstance(table, geopandas.GeoSeries):
        return geopandas.GeoDataFrame(geometry=table)
    if not isinstance(table, geopandas.GeoDataFrame):
        raise TypeError(f"{role} must be a GeoDataFrame, a GeoSeries or a path, not {type(table).__name__}")
    return table


def in_degrees(table: "GeoDataFrame", role: str) -> "GeoDataFrame":
    converted, is_bad = with_bad_rows(table, role)
    if is_bad.any():
        raise ValueError(f"some coordinates of {role} make no sense in its CRS, {table.crs.name}")
    return converted


def with_bad_rows(table: "GeoDataFrame", role: str) -> tuple["GeoDataFrame", "np.typing.NDArray[np.bool_]"]:
    """The table in WGS84, and which of its rows have a corner that is no place. Not all may have one."""
    import shapely

    if table.crs is None:
        raise ValueError(f'{role} has no CRS; state it, as in {role}.set_crs("EPSG:4326")')
    bounds = table.geometry.bounds.to_numpy()
    if len(bounds := bounds[np.isfinite(bounds).all(axis=1)]):
        # The median, which a few strays do not move.
        check_units(tuple(np.median(bounds, axis=0)), table.crs, role)
    converted = table.to_crs(4326)
    corners, owners = shapely.get_coordinates(converted.geometry.to_numpy(), return_index=True)
    is_placed = (np.abs(corners) <= (540, 90)).all(axis=1)
    if len(corners) and not is_placed.any():
        raise ValueError(f"the coordinates of {role} make no sense in its CRS, {table.crs.name}")
    return converted, np.isin(np.arange(len(table)), owners[~is_placed])


def points_of(rows: pd.DataFrame) -> "GeoDataFrame":
    """A table with points in place of its columns `lon` and `lat`."""
    import geopandas

    points = geopandas.points_from_xy(rows["lon"], rows["lat"])
    return geopandas.GeoDataFrame(rows.drop(columns=["lon", "lat"]), geometry=points, crs=4326)


def geojson_of(table: Table, role: str) -> bytes:
    """The table in WGS84. Where its CRS is in feet, so are its heights."""
    import shapely

    table = table_of(table, role, "buildings" if role == "buildings" else "trees" if role == "trees" else "shapes")
    converted, is_bad = with_bad_rows(table, role)
    if is_bad.any():
        # JSON has no NaN and no infinity.
        marked = shapely.transform(
            converted.geometry[is_bad].to_numpy(), lambda corners: np.where(np.isfinite(corners), corners, NOWHERE)
        )
        converted.loc[is_bad, converted.geometry.name] = marked
    if "foot" in table.crs.axis_info[0].unit_name and "height_unit" not in table:
        remedy = 'if they are metres, give it a column height_unit of "m"'
        warn([f"the CRS of {role} is in feet, so heights that name no unit are read as feet; {remedy}"])
        converted = converted.assign(height_unit="ft")
    text: str = converted.to_json(na="drop", drop_id=True, default=str)
    return text.encode()
