"""Where the cells of a DataArray lie."""

import functools
import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pyproj
import rasterio.crs
import rioxarray.exceptions
import xarray as xr
from affine import Affine

if TYPE_CHECKING:
    from geopandas import GeoDataFrame, GeoSeries

#: West, south, east and north.
Bounds: TypeAlias = tuple[float, float, float, float]

MAX_SIDE = 1 << 18


@dataclass(frozen=True)
class Grid:
    columns: int
    rows: int
    transform: tuple[float, ...]
    crs: str

    @staticmethod
    def of(array: xr.DataArray, role: str) -> "Grid":
        """By its coordinates, since a stored transform is stale after slicing or sorting."""
        y, x = spatial_dims(array, role)
        if not array.rio.crs:
            raise ValueError(f'{role} has no CRS; state it, as in {role}.rio.write_crs("EPSG:32632")')
        if 0 in (array.sizes[x], array.sizes[y]):
            raise ValueError(f"{role} has no cells; a slice must run in the order of its coordinates")
        stored = _stored_transform(array)
        if {"xc", "yc"} <= array.coords.keys() and min(array.sizes[x], array.sizes[y]) > 1:
            (a, b, c), (d, e, f) = (_plane(array[name].transpose(y, x).values) for name in ("xc", "yc"))
        elif x in array.coords and y in array.coords:
            a, c = _axis(array[x].values, stored.a if stored else None, f"{role}'s {x}")
            e, f = _axis(array[y].values, stored.e if stored else None, f"{role}'s {y}")
            b = d = 0.0
        elif stored:
            a, b, c, d, e, f = stored[:6]
        else:
            raise ValueError(f"{role} has no coordinates along {x} and {y}, so it does not say where it lies")
        crs, parsed = _known_crs(array.rio.crs.to_wkt())
        found = Grid(array.sizes[x], array.sizes[y], (a, b, c, d, e, f), crs)
        check_units(found.bounds(), parsed, role, math.hypot(a, d))
        return found

    def bounds(self) -> Bounds:
        a, b, c, d, e, f = self.transform
        corners = [(column, row) for column in (0.5, self.columns - 0.5) for row in (0.5, self.rows - 0.5)]
        xs, ys = zip(*((a * column + b * row + c, d * column + e * row + f) for column, row in corners), strict=True)
        return min(xs), min(ys), max(xs), max(ys)


@functools.lru_cache(maxsize=16)
def _known_crs(wkt: str) -> tuple[str, pyproj.CRS]:
    """Its EPSG code if it has one, or else its text; and the CRS itself."""
    code = rasterio.crs.CRS.from_wkt(wkt).to_epsg(confidence_threshold=100)
    return f"EPSG:{code}" if code else wkt, pyproj.CRS(wkt)


def grid_mapping(wkt: str, transform: tuple[float, ...]) -> xr.Variable:
    """The coordinate in which rioxarray keeps a CRS and a transform."""
    numbers = " ".join(map(str, Affine(*transform).to_gdal()))
    return xr.Variable((), 0, _crs_attributes(wkt) | {"GeoTransform": numbers})


@functools.lru_cache(maxsize=16)
def _crs_attributes(wkt: str) -> dict[str, Any]:
    """Writing them anew for each result would take as long as a GPU takes for a year's map."""
    return dict(xr.DataArray(0).rio.write_crs(wkt).spatial_ref.attrs)


def spatial_dims(array: xr.DataArray, role: str) -> tuple[Hashable, Hashable]:
    """The dimensions of rows and of columns."""
    if {"lat", "lon"} <= set(array.dims):
        return "lat", "lon"
    try:
        return array.rio.y_dim, array.rio.x_dim
    except rioxarray.exceptions.DimensionError:
        raise ValueError(f"{role} needs the dimensions x and y, or lon and lat, but has {array.dims}") from None


def check_units(bounds: Bounds, crs: pyproj.CRS, role: str, cell: float = 0.0) -> None:
    """Refuses metres under a CRS in degrees, and the reverse."""
    across, up = max(abs(bounds[0]), abs(bounds[2])), max(abs(bounds[1]), abs(bounds[3]))
    span = f"x {bounds[0]:g} to {bounds[2]:g}, y {bounds[1]:g} to {bounds[3]:g}"
    if crs.is_geographic and (across > 540 or up > 100):
        raise ValueError(f"the CRS of {role}, {crs.name}, is in degrees, but its coordinates ({span}) are not")
    # Real data may lie at a projection's origin, but has larger cells there.
    if crs.is_projected and across <= 360 and up <= 90 and cell < 0.1:
        unit = crs.axis_info[0].unit_name
        raise ValueError(
            f"the CRS of {role}, {crs.name}, counts in {unit}, but its coordinates ({span}) look like degrees"
        )


def _stored_transform(array: xr.DataArray) -> Affine | None:
    mapping = array.coords.get(array.rio.grid_mapping)
    text = None if mapping is None else mapping.attrs.get("GeoTransform")
    return Affine.from_gdal(*map(float, text.split())) if text else None


def _axis(centres: "np.ndarray[Any, Any]", stored: float | None, name: str) -> tuple[float, float]:
    """The step, and the outer edge of the first cell."""
    exact = centres.astype(float)
    step = (exact[-1] - exact[0]) / (len(exact) - 1) if len(exact) > 1 else stored
    if step is None:
        raise ValueError(f"{name} has one coordinate, which gives no cell size; state it with rio.write_transform")
    rounding = 2 * float(np.spacing(np.abs(centres).max())) if centres.dtype.kind == "f" else 0.0
    strays = np.abs(exact - exact[0] - step * np.arange(len(exact))).max()
    if not (step and strays <= max(abs(step) / 20, rounding)):
        raise ValueError(f"{name} coordinates are not evenly spaced; sort them, or resample with rio.reproject")
    return float(step), float(exact[0] - step / 2)


def _plane(centres: "np.ndarray[Any, Any]") -> tuple[float, float, float]:
    """What a coordinate of a rotated grid gains with a column and with a row, and its value at the first corner."""
    across = float(centres[0, -1] - centres[0, 0]) / (centres.shape[1] - 1)
    down = float(centres[-1, 0] - centres[0, 0]) / (centres.shape[0] - 1)
    return across, down, float(centres[0, 0]) - (across + down) / 2


def grid(area: "Bounds | GeoDataFrame | GeoSeries", resolution: float, crs: object = None) -> xr.DataArray:
    """An empty grid for `like`, which takes no memory. Its edges are multiples of `resolution`, in the CRS's unit.

    `area` is west, south, east and north in `crs`, or geometries. Those are covered in `crs`, or else in their own CRS
    or, if that is in degrees, in their UTM zone.
    """
    if not isinstance(area, tuple | list | np.ndarray):
        if area.crs is None:
            raise ValueError('area has no CRS; state it, as in area.set_crs("EPSG:4326")')
        crs = crs or (area.estimate_utm_crs() if area.crs.is_geographic else area.crs)
        area = tuple(area.to_crs(crs).total_bounds)
    if crs is None:
        raise ValueError("bounds need a crs")
    check_units((area[0], area[1], area[2], area[3]), pyproj.CRS(crs), "area")
    if not (resolution > 0 and area[0] <= area[2] and area[1] <= area[3]):
        raise ValueError("give west, south, east and north in that order, and a resolution above 0")
    if pyproj.CRS(crs).is_geographic and resolution > max(area[2] - area[0], area[3] - area[1]):
        raise ValueError(f"in this CRS the resolution is in degrees, and {resolution} is more than the whole area")
    west, south = (math.floor(edge / resolution + 1e-6) for edge in area[:2])
    columns = max(math.ceil(area[2] / resolution - 1e-6) - west, 1)
    rows = max(math.ceil(area[3] / resolution - 1e-6) - south, 1)
    if max(columns, rows) > MAX_SIDE:
        raise ValueError(f"the grid would have {columns:,} x {rows:,} cells, but {MAX_SIDE:,} a side is the most")
    coords = {
        "y": (south + rows - 0.5 - np.arange(rows)) * resolution,
        "x": (west + 0.5 + np.arange(columns)) * resolution,
    }
    empty = xr.DataArray(np.broadcast_to(np.float32("nan"), (rows, columns)), coords, ("y", "x"))
    empty.rio.write_crs(crs, inplace=True)
    transform = Affine(resolution, 0, west * resolution, 0, -resolution, (south + rows) * resolution)
    empty.rio.write_transform(transform, inplace=True)
    return empty
