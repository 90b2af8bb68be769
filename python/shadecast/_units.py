"""Which unit the heights of each layer are in, and whether an array's attributes still describe its numbers."""

import os
from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np
import pyproj
import rasterio
import xarray as xr

from ._report import warn
from ._sources import Named, Opening, Pixels

Unit: TypeAlias = Literal["metres", "feet"]
Layer: TypeAlias = Named | Pixels

IS_FEET = {"metres": False, "meters": False, "feet": True}
METRES = ("", "m", "metre", "metres", "meter", "meters")

#: Ends the engine's error for a raster that cannot be read without a unit.
NEEDS_UNIT = "(z_unit=)"


def in_feet(z_unit: Unit | Mapping[str, Unit] | None, layers: Mapping[str, Layer], opening: Opening) -> dict[str, bool]:
    """Whether they are in feet, for the layers that `z_unit` is meant for. It warns where a unit is in doubt."""
    if isinstance(z_unit, Mapping):
        if strays := z_unit.keys() - layers.keys():
            raise ValueError(f"z_unit names {min(strays)!r}, but the rasters here are {', '.join(layers)}")
        feet = {role: _is_feet(unit) for role, unit in z_unit.items()}
    elif z_unit is None:
        feet = {}
    else:
        # As on the command line, layers that cannot be read without it have it to themselves.
        lacking = [role for role, layer in layers.items() if len(layers) > 1 and _needs_unit(layer, opening)]
        feet = dict.fromkeys(lacking or ["dem"], _is_feet(z_unit))
        if z_unit == "feet" and (silent := [role for role in layers if role not in feet and _is_silent(layers[role])]):
            each = dict.fromkeys(feet, "feet") | dict.fromkeys(silent, "metres")
            warn(
                [
                    f"the heights of {' and '.join(feet)} are taken as feet, and of {' and '.join(silent)} as metres; "
                    f"say which is right for each, as in z_unit={each}"
                ]
            )
    for role, layer in layers.items():
        if isinstance(layer, Pixels) and not layer.address:
            warn(_stale_attributes(layer, role, has_unit=role in feet))
    return feet


def with_remedy_for(role: str, error: ValueError) -> ValueError:
    """The engine's error, with the argument that reaches this layer."""
    return ValueError(str(error).replace(NEEDS_UNIT, f'(z_unit={{"{role}": "feet"}}, or "metres")'))


def _is_feet(unit: str) -> bool:
    if unit not in IS_FEET:
        raise ValueError(f"z_unit must be 'metres' or 'feet', or one of those for each layer, not {unit!r}")
    return IS_FEET[unit]


def _needs_unit(layer: Layer, opening: Opening) -> bool:
    """Whether its CRS is in feet, and nothing says what its heights are in."""
    if isinstance(layer, Named) and not os.path.exists(layer.address):
        return False
    try:
        layer.open(opening.files(), replace(opening, feet=None))
    except ValueError as error:
        return str(error).endswith(NEEDS_UNIT)
    return False


def _is_silent(layer: Layer) -> bool:
    """Whether it is one raster that states no unit."""
    array = layer.cells()
    return array is not None and not _unit_of(array)


def _unit_of(array: xr.DataArray) -> str:
    """That of its attribute, or else of a vertical CRS."""
    axes = pyproj.CRS(array.rio.crs).axis_info if array.rio.crs else []
    return str(array.attrs.get("units") or next((axis.unit_name for axis in axes if axis.direction == "up"), ""))


def _stale_attributes(layer: Pixels, role: str, has_unit: bool) -> list[str]:
    """xarray keeps attributes through arithmetic, so `dem * 0.3048` still says that it is in feet."""
    array, doubts = layer.cells(), []
    # Whole numbers are what a file packs, and no conversion gives them.
    if (layer.scale not in (None, 1) or layer.offset not in (None, 0)) and array.dtype.kind == "f":
        doubts.append(
            f"{role}'s attributes scale_factor={layer.scale} and add_offset={layer.offset} are being applied; if you "
            f"have applied them already, remove them from {role}.attrs, or else open the file with mask_and_scale=True"
        )
    if not has_unit and (unit := _unit_of(array)).lower() not in METRES:
        is_feet = any(word in unit.lower() for word in ("ft", "foot", "feet"))
        sure = f'; if not, z_unit={{"{role}": "feet"}} ends this warning' if is_feet else ""
        doubts.append(
            f"{role} says that its heights are in {unit}, so they are converted; if you have turned them into "
            f'metres already, give z_unit={{"{role}": "metres"}}{sure}'
        )
    return doubts if doubts and not _is_as_stored(array, layer.dims) else []


def _is_as_stored(array: xr.DataArray, dims: tuple[Hashable, Hashable]) -> bool:
    """Whether some cells of its middle row have the numbers of the file that it was opened from."""
    source, (y, x) = array.encoding.get("source"), dims
    if not (source and os.path.exists(source) and x in array.coords and y in array.coords):
        return False
    middle = array.sizes[x] // 2
    cells = array.isel({y: array.sizes[y] // 2, x: slice(max(middle - 64, 0), middle + 64, 4)})
    try:
        with rasterio.open(source) as file:
            places = [(float(east), float(cells[y])) for east in cells[x]]
            stored = np.array([values[0] for values in file.sample(places)], float)
    except (rasterio.RasterioIOError, ValueError, IndexError):
        return False
    # These are in the encoding once xarray has applied them.
    stored = stored * array.encoding.get("scale_factor", 1) + array.encoding.get("add_offset", 0)
    ours = cells.compute(scheduler="synchronous").values
    telling = ~np.isnan(ours) & (ours != 0)
    return bool(telling.any() and np.allclose(ours[telling], stored[telling], rtol=1e-5))
