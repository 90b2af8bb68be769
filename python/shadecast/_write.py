"""Results as files."""

import os
import shutil
import tempfile
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import xarray as xr

from . import _cog, _native
from ._grid import spatial_dims
from ._lock import sole_writer
from ._mark import Mark, warn_of_age
from ._qgis import write_style

if TYPE_CHECKING:
    from geopandas import GeoDataFrame


def write(
    result: "xr.DataArray | GeoDataFrame",
    target: str | os.PathLike[str],
    *,
    overwrite: bool = False,
    qgis_style: bool = False,
    **compute: Any,
) -> int:
    """Writes a result to a `.zarr` store, which may be a URL, or to a `.tif` COG. Returns how many pieces it made.

    Dask works out and stores each chunk, and `compute` goes to it, such as `retries=3`. The same call after a break
    makes only the pieces that are lacking or damaged. Whatever else is at `target` stays, unless `overwrite` is set.
    `qgis_style` adds a `.qml` beside a COG. A table goes to a `.gpkg`, with its `attrs` as the layer's metadata.
    One of roofs or streets also goes to an `.html` map.
    """
    address = os.fspath(target).removeprefix("file://").rstrip("/")
    is_url = "://" in address
    address = address if is_url else os.path.abspath(os.path.expanduser(address))
    if qgis_style and not address.lower().endswith((".tif", ".tiff")):
        raise ValueError("qgis_style is for a GeoTIFF; name a .tif")
    if not isinstance(result, xr.DataArray):
        if is_url or not address.lower().endswith((".gpkg", ".html")):
            raise ValueError(f"cannot write a table to {target}: name a .gpkg file on a disk, or an .html map")
        return _write_table(result, Path(address), overwrite)
    result = result.transpose(..., *spatial_dims(result, "result")).rename(result.name or "values")
    if address.lower().endswith(".zarr"):
        from ._store import Store, in_pieces

        with nullcontext() if is_url else sole_writer(Path(address)):
            return Store(in_pieces(result), address, compute).write(overwrite)
    if address.lower().endswith((".tif", ".tiff")) and not is_url:
        with sole_writer(Path(address)):
            made = _to_cog(result, Path(address), overwrite, compute)
            if qgis_style:
                write_style(Path(address), str(result.name))
            return made
    raise ValueError(f"cannot write {target}: name a .zarr store, or a .tif file on a disk")


def _write_table(table: "GeoDataFrame", path: Path, overwrite: bool) -> int:
    if path.exists() and not overwrite:
        raise FileExistsError(f"{path} exists; give overwrite=True, or name another target")
    notes = {str(name): str(note) for name, note in table.attrs.items()}
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        if path.suffix.lower() == ".html":
            Path(folder, path.name).write_text(_map_page(table, notes), encoding="utf-8")
        else:
            table.to_file(Path(folder, path.name), driver="GPKG", layer=path.stem, layer_metadata=notes or None)
        os.replace(Path(folder, path.name), path)
    return 1


def _map_page(table: "GeoDataFrame", attrs: dict[str, str]) -> str:
    notes = [f"Warning: {text}." for text in attrs.get("warnings", "").split(" | ") if text]
    about = {"title": attrs.get("title", "Sun and shade"), "credit": attrs.get("credit", "")}
    geojson = table.to_json(drop_id=True, to_wgs84=True, default=str).encode()
    return _native.map_page(geojson, about | {"notes": [*notes, attrs.get("assumptions", "")]})


def _to_cog(result: xr.DataArray, path: Path, overwrite: bool, compute: dict[str, Any]) -> int:
    """The pieces of a lazy result wait in `NAME.part` beside it."""
    if result.ndim > 3:
        raise ValueError(f"a GeoTIFF has one dimension beside rows and columns, but the result has {result.dims}")
    mark = Mark.of(result) if result.chunks else Mark("in memory", "")
    if path.exists() and not overwrite:
        state = _cog.state_of(path, result, mark) if result.chunks else "other"
        if state == "whole":
            if _cog.is_outdated(path, mark):
                warn_of_age(path)
            return 0
        if state == "other":
            raise FileExistsError(f"{path} exists, and is not this result; give overwrite=True, or name another target")
    if not result.chunks:
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            _cog.write(result, result.values, Path(folder), path, mark)
        return 1
    from ._store import Store, in_pieces

    store = Store(in_pieces(result), f"{path}.part", compute)
    made = store.write(overwrite, keep_finished=True)
    _cog.write(result, store.values(), Path(store.address), path, mark)
    shutil.rmtree(store.address)
    return made
