"""Geometries in any CRS as longitudes and latitudes."""

import os
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd

from ._grid import check_units
from ._report import warn

if TYPE_CHECKING:
    from geopandas import GeoDataFrame, GeoSeries

Table: TypeAlias = "GeoDataFrame | GeoSeries | str | os.PathLike[str]"


def table_of(table: Table, role: str) -> "GeoDataFrame":
    import geopandas

    if isinstance(table, str | os.PathLike):
        return geopandas.read_file(table)
    if isinstance(table, geopandas.GeoSeries):
        return geopandas.GeoDataFrame(geometry=table)
    if not isinstance(table, geopandas.GeoDataFrame):
        raise TypeError(f"{role} must be a GeoDataFrame, a GeoSeries or a path, not {type(table).__name__}")
    return table


def in_degrees(table: "GeoDataFrame", role: str) -> "GeoDataFrame":
    if table.crs is None:
        raise ValueError(f'{role} has no CRS; state it, as in {role}.set_crs("EPSG:4326")')
    if (~(table.geometry.isna() | table.geometry.is_empty)).any():
        check_units(tuple(table.total_bounds), table.crs, role)
    converted = table.to_crs(4326)
    if np.isinf(converted.geometry.bounds.to_numpy()).any():
        raise ValueError(f"some coordinates of {role} make no sense in its CRS, {table.crs.name}")
    return converted


def points_of(rows: pd.DataFrame) -> "GeoDataFrame":
    """A table with points in place of its columns `lon` and `lat`."""
    import geopandas

    points = geopandas.points_from_xy(rows["lon"], rows["lat"])
    return geopandas.GeoDataFrame(rows.drop(columns=["lon", "lat"]), geometry=points, crs=4326)


def geojson_of(table: Table, role: str) -> bytes:
    """The table in WGS84. Where its CRS is in feet, so are its heights."""
    table = table_of(table, role)
    converted = in_degrees(table, role)
    if "foot" in table.crs.axis_info[0].unit_name and "height_unit" not in table:
        remedy = 'if they are metres, give it a column height_unit of "m"'
        warn([f"the CRS of {role} is in feet, so heights that name no unit are read as feet; {remedy}"])
        converted = converted.assign(height_unit="ft")
    text: str = converted.to_json(na="drop", drop_id=True, default=str)
    return text.encode()
