"""Cloud Optimized GeoTIFF."""

import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import numpy as np
import rasterio
import rasterio.shutil
import xarray as xr
from rasterio._err import CPLE_BaseError

from ._mark import CHECKSUMS, Mark

#: Higher levels take twice as long, and gain little on sums of light.
OPTIONS = {"compress": "deflate", "level": 1, "predictor": "yes", "resampling": "average", "bigtiff": "if_safer"}

#: The rows and columns that are handled at once of a result that has no chunks.
SIDE = 2048


def write(result: xr.DataArray, values: Any, folder: Path, target: Path, mark: Mark) -> None:
    """Makes the file in `folder`, and moves it to `target` once it has been read back whole.

    GDAL makes a COG only as a copy of a raster, and merely logs the errors that come as it closes a file.
    """
    plain, whole = folder / "plain.tif", folder / "cog.tif"
    failure = f"{target} could not be written whole; if the disk is full, make room and repeat the call"
    try:
        _write_plain(result, values, plain, mark)
        rasterio.shutil.copy(plain, whole, driver="COG", num_threads="all_cpus", **OPTIONS)
        with whole.open("r+b") as file:
            os.fsync(file.fileno())
        if state_of(whole, result, mark) != "whole":
            raise OSError(failure)
        whole.replace(target)
    except (rasterio.RasterioIOError, CPLE_BaseError, SystemError) as error:
        raise OSError(failure) from error
    finally:
        plain.unlink(missing_ok=True)
        whole.unlink(missing_ok=True)


def state_of(path: Path, result: xr.DataArray, mark: Mark) -> Literal["whole", "damaged", "other"]:
    """Whether a file holds this result. One whose values were edited is another."""
    try:
        file = rasterio.open(path)
    except rasterio.RasterioIOError:
        return "other"
    with file:
        tags, checksums, has_ground = file.tags(), [], False
        if not mark.is_in(tags):
            return "other"
        try:
            for rows, columns in _windows(result):
                piece = file.read(window=((rows.start, rows.stop), (columns.start, columns.stop)))
                checksums.append(mark.checksum(piece))
                has_ground = has_ground or not np.isnan(piece).all()
        except rasterio.RasterioIOError:
            return "damaged"
    if tags.get(CHECKSUMS) == _joined(checksums):
        return "whole"
    # The first release kept no checksums, and on a full disk it left a file without values.
    return "damaged" if not has_ground else "other" if CHECKSUMS in tags else "whole"


def is_outdated(path: Path, mark: Mark) -> bool:
    """Whether a file that holds this result was made by an earlier method."""
    with rasterio.open(path) as file:
        return mark.outdates(file.tags(), file.tags().get("method"))


def _write_plain(result: xr.DataArray, values: Any, path: Path, mark: Mark) -> None:
    labels = result[result.dims[0]].to_index() if result.ndim == 3 else [result.name]
    with rasterio.open(
        path,
        "w",
        driver="GTiff",
        width=result.shape[-1],
        height=result.shape[-2],
        count=len(labels),
        dtype=result.dtype,
        crs=result.rio.crs,
        transform=result.rio.transform(recalc=result.rio.transform().is_rectilinear),
        nodata=np.nan if result.dtype.kind == "f" else None,
        tiled=True,
        interleave="band",
        bigtiff="if_safer",
    ) as file:
        file.descriptions = [f"{label:%Y-%m}" if result.dims[0] == "month" else str(label) for label in labels]
        file.units = [result.attrs.get("units", "")] * len(labels)
        checksums = []
        for rows, columns in _windows(result):
            piece = np.asarray(values[..., rows, columns], result.dtype)
            window = (rows.start, rows.stop), (columns.start, columns.stop)
            file.write(piece.reshape(-1, *piece.shape[-2:]), window=window)
            checksums.append(mark.checksum(piece))
        file.update_tags(**result.attrs | mark.attributes() | {CHECKSUMS: _joined(checksums)})


def _windows(result: xr.DataArray) -> Iterator[tuple[slice, slice]]:
    """The rows and columns of each piece."""
    rows, columns = result.shape[-2:]
    down, across = (max(result.chunksizes.get(dim, [SIDE])) for dim in result.dims[-2:])
    for top in range(0, rows, down):
        for left in range(0, columns, across):
            yield slice(top, min(top + down, rows)), slice(left, min(left + across, columns))


def _joined(checksums: list[int]) -> str:
    return f"{zlib.crc32(np.array(checksums, '>u4').tobytes()):08x}"
