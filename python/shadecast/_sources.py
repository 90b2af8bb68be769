"""Where heights come from: what the engine reads itself, and arrays."""

import hashlib
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias
from urllib.parse import urlsplit

import numpy as np
import rasterio
import rioxarray
import xarray as xr

from . import _inputs, _lock, _native
from ._grid import Grid, spatial_dims
from ._report import Record

Source: TypeAlias = str | os.PathLike[str] | xr.DataArray | xr.Dataset

PRESETS = ("aws", "mapterhorn", "sample")
OWN_RASTERS = _inputs.RASTERS
OWN_COMPRESSIONS = (None, "DEFLATE", "LZW", "PACKBITS", "ZSTD")
LERC = ("LERC", "LERC_DEFLATE", "LERC_ZSTD")
REMOTE_RASTERS = (*OWN_RASTERS, ".vrt", ".nc", ".jp2", ".img")

#: The fewest and the most pixels that are read at once.
PIECE = (512, 2048)

#: In metres.
LOWEST_LAND = -500


def offline_by_default() -> bool:
    return os.environ.get("SHADECAST_OFFLINE", "").lower() not in ("", "0", "false", "no", "off", "n", "f")


def cache_folder(given: str | os.PathLike[str] | None) -> str | None:
    folder = given or os.environ.get("SHADECAST_CACHE_DIR")
    return os.path.abspath(folder) if folder else None


@dataclass(frozen=True)
class Opening:
    offline: bool
    below_sea_level: bool
    surface: bool
    cache_dir: str | None
    feet: bool | None = None
    cloud_crs: str | None = None

    def files(self) -> _native.Files:
        return _native.Files(self.offline, self.cache_dir)

    def heights(self, address: str) -> Record:
        """A layer of heights as a spec has it."""
        unit = None if self.feet is None else "feet" if self.feet else "metres"
        crs = self.cloud_crs if is_cloud(address) else None
        return {"source": _native.Files.source_at(address), "crs": crs, "zUnit": unit, "surface": self.surface}


@dataclass(frozen=True)
class Named:
    """Tiles, rasters or a point cloud, which the engine reads as it does for the command line."""

    address: str

    def open(self, files: _native.Files, opening: Opening) -> Record:
        return files.open(opening.heights(self.address), None)

    def cells(self) -> xr.DataArray | None:
        is_raster = (self.address.lower().endswith(OWN_RASTERS) and Path(self.address).is_file()) or _is_served_tiff(
            self.address
        )
        return open_raster(self.address, "dem") if is_raster else None

    def fingerprint(self) -> object:
        return _ages(self.address)

    def files(self) -> list[str]:
        return _inputs.read_by_engine(self.address)


class Pixels:
    """An array, which is read piece by piece. One that is on a disk or in Dask stays there."""

    def __init__(self, array: xr.DataArray, name: str, address: str | None = None) -> None:
        y, x = spatial_dims(array, name)
        if others := {str(dim): size for dim, size in array.sizes.items() if dim not in (y, x) and size != 1}:
            raise ValueError(f"{name} must be one layer of heights, but also has {others}; choose one with isel")
        if array.dtype.kind not in "iuf":
            raise ValueError(f"{name} must hold heights as numbers, but holds {array.dtype}")
        self.name, self.address, self.grid = name, address, Grid.of(array, name)
        self._array = array.squeeze([dim for dim in array.dims if dim not in (y, x)], drop=True)
        self.dims = y, x
        self.no_data = None if array.rio.nodata is None else float(array.rio.nodata)
        # Once xarray has applied these, they are no longer among the attributes.
        self.scale, self.offset = array.attrs.get("scale_factor"), array.attrs.get("add_offset")
        self.unit = str(array.attrs.get("units", ""))
        self.credit = str(array.attrs.get("credit", array.attrs.get("TIFFTAG_COPYRIGHT", "")))
        if array.chunks:
            _refuse_futures(array, name)
        stored = {dim: max(sizes) for dim, sizes in array.chunksizes.items()} or array.encoding.get(
            "preferred_chunks", {}
        )
        self.chunk = _piece(stored.get(x, 1), stored.get(y, 1))

    def read(self, column: int, row: int, columns: int, rows: int) -> "np.typing.NDArray[np.float32]":
        y, x = self.dims
        piece = self._array.variable.isel({y: slice(row, row + rows), x: slice(column, column + columns)})
        # This may run inside a task, which must not wait for others.
        numbers = piece.compute(scheduler="synchronous").transpose(y, x).values
        with np.errstate(over="ignore"):
            heights = np.ascontiguousarray(numbers, np.float32)
        for void in self._converted_voids():
            heights = np.where(np.isclose(heights, void, rtol=1e-6, atol=0), np.float32("nan"), heights)
        return heights

    def _converted_voids(self) -> list[float]:
        """What arithmetic on an unmasked array makes of its no-data, where that is no height of land."""
        if self.address or self._array.dtype.kind != "f" or self.no_data is None or not abs(self.no_data) < 1e9:
            return []
        scaled = self.no_data * (self.scale or 1) + (self.offset or 0)
        voids = {void * factor for void in (self.no_data, scaled) for factor in (1, 0.3048, 1200 / 3937)}
        return [void for void in voids - {self.no_data} if void < LOWEST_LAND]

    def open(self, files: _native.Files, opening: Opening) -> Record:
        return files.open(opening.heights(self.address or self.name), self)

    def cells(self) -> xr.DataArray:
        return self._array

    def fingerprint(self) -> object:
        facts = self.grid, self.no_data, self.scale, self.offset, self.unit, self._array.dims
        if self.address:
            return facts, _ages(self.address)
        if self._array.chunks:
            # rioxarray gives a file the same name whether or not it masks and scales it.
            return facts, self._array.data.name, str(self._array.dtype)
        digest, rows = hashlib.sha256(), max(self.chunk[1], 256)
        for row in range(0, self.grid.rows, rows):
            digest.update(self.read(0, row, self.grid.columns, rows).data)
        return facts, digest.hexdigest()

    def files(self) -> list[str]:
        """Only of what is read later, and so is not in the fingerprint."""
        address = self.address or (self._array.encoding.get("source") if self._array.chunks else None)
        return _inputs.read_by_gdal(address) if address else []


def source_of(source: Source, role: str, offline: bool) -> Named | Pixels:
    if isinstance(source, xr.DataArray | xr.Dataset):
        return Pixels(one_array(source, role), role)
    address = address_of(source, role)
    is_world_canopy = role == "trees" and address == "canopy"
    if is_world_canopy or is_cloud(address) or is_tiles(address) or _is_own_raster(address):
        return Named(address)
    array = open_raster(address, role, offline)
    return Named(address) if _is_cog(address) else Pixels(array, role, address)


def is_cloud(address: str) -> bool:
    """Whether it names the files of a point cloud: on a disk, in a folder or at a URL."""
    names = os.listdir(address) if os.path.isdir(address) else [urlsplit(address).path if "://" in address else address]
    return any(name.lower().endswith((*_inputs.CLOUDS, _inputs.GRIDDED_CLOUD)) for name in names)


def _is_served_tiff(address: str) -> bool:
    is_url = address.startswith(("http://", "https://")) and "{" not in address
    return is_url and urlsplit(address).path.lower().endswith((".tif", ".tiff"))


def _is_cog(address: str) -> bool:
    """Whether it is on a server, with overviews that the engine can read in place of the whole."""
    if not _is_served_tiff(address):
        return False
    with rasterio.open(address) as file:
        compression = file.tags(ns="IMAGE_STRUCTURE").get("COMPRESSION")
        is_one_file = len(file.files) == 1
        return is_one_file and bool(file.overviews(1)) and compression in (*OWN_COMPRESSIONS, *LERC)


def _is_own_raster(address: str) -> bool:
    if not (address.lower().endswith(OWN_RASTERS) and os.path.isfile(address)):
        return False
    if not address.lower().endswith((".tif", ".tiff")):
        return True
    with rasterio.open(address) as file:
        return file.tags(ns="IMAGE_STRUCTURE").get("COMPRESSION") in OWN_COMPRESSIONS


def address_of(source: object, role: str) -> str:
    """A path is made absolute, since a worker may run in another folder."""
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"{role} must be a DataArray with a CRS, a path or a URL, not {type(source).__name__}")
    text = os.path.expanduser(os.fspath(source))
    is_path = os.path.exists(text) or ("{" in text and "://" not in text)
    return os.path.abspath(text) if is_path and text not in (*PRESETS, "canopy") else text


def is_tiles(address: str) -> bool:
    """Or a folder of rasters."""
    if address in PRESETS or "{" in address or address.startswith("pmtiles://"):
        return True
    if address.startswith(("http://", "https://")):
        return not urlsplit(address).path.lower().endswith(REMOTE_RASTERS)
    return os.path.isdir(address) or address.lower().endswith((".json", ".pmtiles"))


def open_raster(address: str, role: str, offline: bool = False) -> xr.DataArray:
    """Whatever GDAL reads. Only the header is read now."""
    is_remote = re.search(r"^(?!file:|zip:)\w+://|/vsi(curl|s3|gs|az|adls|oss|swift|webhdfs)", address)
    if offline and is_remote and not re.search(r"^(/vsicurl/)?https?://(localhost|127\.0\.0\.1|\[::1\])[:/]", address):
        raise _native.TerrainError(f"{role} is on another machine, and Shadecast is offline")
    opened = rioxarray.open_rasterio(address, mask_and_scale=True, cache=False)
    if isinstance(opened, list):
        raise ValueError(f"{role} holds several grids; open it with rioxarray, and choose one")
    return one_array(opened, role)


def one_array(data: xr.DataArray | xr.Dataset, role: str) -> xr.DataArray:
    if isinstance(data, xr.DataArray):
        return data
    names = [name for name, variable in data.data_vars.items() if variable.ndim >= 2]
    if len(names) != 1 and not (names and role == "like"):
        raise ValueError(f"{role} has the variables {names}; give the one with the heights")
    # Unless xarray is told to decode coordinates, the CRS is a variable like any other.
    return data.set_coords([name for name, variable in data.data_vars.items() if variable.ndim == 0])[names[0]]


def _piece(columns: int, rows: int) -> tuple[int, int]:
    """Whole stored chunks, enough of them to be worth a call."""
    least, most = PIECE
    if columns * rows > most * most:
        return most, most
    columns *= -(-least // columns)
    return columns, rows * -(-least * least // (columns * rows))


def _ages(address: str) -> object:
    path = Path(address)
    files = [path] if not path.is_dir() else (file for file in path.iterdir() if file.suffix != _lock.ENDING)
    return address, sorted(
        (file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files if os.path.isfile(file)
    )


def _refuse_futures(array: xr.DataArray, name: str) -> None:
    if "distributed" in sys.modules and sys.modules["distributed"].futures_of(array):
        raise ValueError(
            f"{name} is persisted on the cluster, but workers read it themselves; give it without persist()"
        )
