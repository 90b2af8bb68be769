"""A Zarr store that is written in pieces and knows which are finished, so that a run can go on after a break."""

import warnings
from typing import Any, TypeAlias
from xml.etree import ElementTree

import numpy as np
import pyproj
import xarray as xr

try:
    import dask.array
    import fsspec
    import zarr
    from dask.base import compute
    from dask.delayed import delayed
except ImportError as error:
    raise ImportError('writing in pieces needs Dask and Zarr: pip install "shadecast[dask]"') from error

from ._mark import CHECKSUMS, MISSING, RECIPE, UNCHECKED, Mark, warn_of_age
from ._report import warn

#: The array that has the checksum of each finished piece. With the last piece, they move to an attribute.
LEDGER = "unfinished/pieces"

#: Stands for the recipe until a store is fit to resume.
BEGUN = "begun"

#: GDAL 3.6 does not read xarray's `grid_mapping`, but it reads this file. Its other way, an attribute that is a
#: dictionary, would keep xarray from saving the result as NetCDF.
GDAL_SIDECAR = "pam.aux.xml"
warnings.filterwarnings("ignore", f"Object at {GDAL_SIDECAR} is not recognized")

#: One for each piece, by its row and column.
Checksums: TypeAlias = "np.typing.NDArray[np.uint32]"


def in_pieces(result: xr.DataArray) -> xr.DataArray:
    """Zarr has one size of chunk. A piece is one chunk with all its bands, so no two tasks share a file."""
    sizes = {dim: max(result.chunksizes.get(dim, [2048])) for dim in result.dims[-2:]}
    return result.chunk(dict.fromkeys(result.dims, -1) | sizes)


class Store:
    """The store at `address`, as a place for `result`, which is `in_pieces`. `options` go to Dask."""

    def __init__(self, result: xr.DataArray, address: str, options: dict[str, Any]) -> None:
        self.result, self.address, self.options = result, address, options
        self.variable, self.mark = str(result.name), Mark.of(result)

    def write(self, overwrite: bool, *, keep_finished: bool = False) -> int:
        """Makes the pieces that are lacking or damaged, and counts them.

        `overwrite` replaces another result, and this one too if it is finished, unless `keep_finished` is set.
        """
        attributes = _attributes(self.address)
        if attributes is not None and not self.mark.is_in(attributes):
            if RECIPE not in attributes:
                raise FileExistsError(f"{self.address} holds something that Shadecast did not write; name another")
            if not overwrite:
                raise FileExistsError(
                    f"{self.address} holds another result, or one from files that have changed since; "
                    "give overwrite=True, or name another target"
                )
            attributes = None
        is_outdated = attributes is not None and self.mark.outdates(attributes, self._stored_method())
        if attributes is None or (overwrite and not keep_finished and self._is_finished()):
            self._begin()
            is_outdated = False
        expected, is_finished = self._expected(), self._is_finished()
        found = self._read_back(expected != MISSING)
        sound = np.where((found == expected) | (expected == UNCHECKED), found, MISSING).astype(np.uint32)
        if is_finished and not keep_finished and (sound != found).any():
            raise FileExistsError(f"values in {self.address} have been changed; give overwrite=True to make it anew")
        has_frame = self._has_frame()
        if is_finished and has_frame and sound.all() and not (is_outdated and keep_finished):
            if is_outdated:
                warn_of_age(self.address)
            return 0
        if is_outdated:
            # Pieces of two methods would meet in seams.
            warn([f"the pieces in {self.address} were made by an earlier method, so all are made anew"])
            self._begin()
            sound[:], has_frame = MISSING, True
        self._reopen(sound)
        if not has_frame:
            self._write_frame()
        self._make(sound == MISSING)
        self._finish(sound == MISSING)
        return int((sound == MISSING).sum())

    def values(self) -> "zarr.Array[Any]":
        return zarr.open_array(self.address, path=self.variable, mode="r")

    def _group(self) -> zarr.Group:
        return zarr.open_group(self.address, mode="r+", zarr_format=2, use_consolidated=False)

    def _stored_method(self) -> str | None:
        try:
            return str(self.values().attrs["method"])
        except Exception:  # Each kind of damage has an error of its own.
            return None

    def _is_finished(self) -> bool:
        files, path = fsspec.url_to_fs(self.address)
        return LEDGER not in self._group() and bool(files.exists(f"{path}/.zmetadata"))

    def _begin(self) -> None:
        """Zarr 2, which GDAL and every xarray read. A store gets its mark last."""
        zarr.open_group(self.address, mode="w", zarr_format=2, attributes={RECIPE: BEGUN})
        self._write_frame()
        self._reopen(np.full(self.result.data.numblocks[-2:], MISSING, np.uint32))

    def _write_frame(self) -> None:
        """All but the values."""
        dataset = self.result.drop_encoding().assign_attrs(grid_mapping=self.result.rio.grid_mapping).to_dataset()
        dataset.attrs = dict(self._group().attrs)
        dataset.assign_coords(
            {name: coord.compute().variable for name, coord in dataset.coords.items() if coord.chunks}
        ).to_zarr(self.address, mode="a", compute=False, zarr_format=2, consolidated=False)

    def _tell_gdal_the_crs(self) -> None:
        if (crs := self.result.rio.crs) is None:
            return
        # The dimension that each axis of the CRS runs along, counted from 1.
        along = [self.result.ndim, self.result.ndim - 1]
        if pyproj.CRS(crs).axis_info[1].direction in ("east", "west"):
            along.reverse()
        sidecar = ElementTree.Element("PAMDataset")
        array = ElementTree.SubElement(sidecar, "Array", name=f"/{self.variable}")
        ElementTree.SubElement(array, "SRS", dataAxisToSRSAxisMapping=f"{along[0]},{along[1]}").text = crs.to_wkt()
        files, path = fsspec.url_to_fs(self.address)
        files.pipe_file(f"{path}/{GDAL_SIDECAR}", ElementTree.tostring(sidecar))

    def _has_frame(self) -> bool:
        try:
            stored = xr.open_zarr(self.address, consolidated=False, chunks=None)
            coords = self.result.coords.items()
            return self.variable in stored and all(
                coord.variable.equals(stored[name].variable) for name, coord in coords
            )
        except Exception:  # Each codec has an error of its own.
            return False

    def _expected(self) -> Checksums:
        group, shape = self._group(), self.result.data.numblocks[-2:]
        if LEDGER in group:
            ledger = zarr.open_array(self.address, path=LEDGER, mode="r")
            try:
                return np.asarray(ledger[:], np.uint32)
            except Exception:  # An entry is torn. That costs its own piece, and no other.
                entries = [_block(ledger, at) for at in np.ndindex(shape)]
                return np.array([MISSING if it is None else it.item() for it in entries], np.uint32).reshape(shape)
        if CHECKSUMS in group.attrs:
            return np.frombuffer(bytes.fromhex(str(group.attrs[CHECKSUMS])), ">u4").astype(np.uint32).reshape(shape)
        return np.full(shape, UNCHECKED, np.uint32)

    def _read_back(self, wanted: "np.typing.NDArray[np.bool_]") -> Checksums:
        """Those of the `wanted` pieces as they are now."""
        found, leading = np.full(wanted.shape, MISSING, np.uint32), (0,) * (self.result.ndim - 2)
        tasks = [
            delayed(_check)(self.address, self.variable, self.mark, (*leading, row, column))
            for row, column in np.argwhere(wanted).tolist()
        ]
        found[wanted] = compute(*tasks, **self.options)
        return found

    def _reopen(self, sound: Checksums) -> None:
        """Gives the store a ledger of these pieces, and then its mark."""
        group = self._group()
        ledger = group.get(LEDGER)
        if isinstance(ledger, zarr.Array) and ledger.dtype == np.uint32:
            for at in np.argwhere(self._expected() != sound).tolist():
                ledger[tuple(at)] = sound[tuple(at)]
        else:
            group.create_array(LEDGER, data=sound, chunks=(1, 1), fill_value=MISSING, overwrite=True)
        group.attrs.put({name: group.attrs[name] for name in group.attrs if name != CHECKSUMS} | self.mark.attributes())

    def _make(self, wanted: "np.typing.NDArray[np.bool_]") -> None:
        data = self.result.data
        stored = dask.array.map_blocks(
            _store,
            data,
            address=self.address,
            variable=self.variable,
            mark=self.mark,
            chunks=(1,) * data.ndim,
            meta=np.empty((0,) * data.ndim, bool),
        )
        if wanted.any():
            stored[(0,) * (data.ndim - 2)].vindex[np.nonzero(wanted)].compute(**self.options)

    def _finish(self, made: "np.typing.NDArray[np.bool_]") -> None:
        found = self._read_back(made)
        _require(self.mark, self.address)
        expected = self._expected()
        if lost := int(((expected == MISSING) | (made & (found != expected))).sum()):
            raise OSError(f"{lost} pieces of {self.address} did not stay as they were written; the same call mends it")
        self._tell_gdal_the_crs()
        group = self._group()
        group.attrs[CHECKSUMS] = expected.astype(">u4").tobytes().hex()
        del group[LEDGER.partition("/")[0]]
        zarr.consolidate_metadata(self.address)


def _attributes(address: str) -> dict[str, Any] | None:
    """Those of the group at an address, or None if nothing is there that is worth keeping."""
    files, path = fsspec.url_to_fs(address)
    if not files.exists(path):
        return None
    # A full disk stops a store at its first files, before any says whose it is.
    first = (".zgroup", ".partial")
    if files.isdir(path) and all(name.endswith(first) for name in files.ls(path, detail=False, refresh=True)):
        return None
    if not files.exists(f"{path}/.zgroup"):
        return {}
    attributes = dict(zarr.open_group(address, mode="r", use_consolidated=False).attrs)
    return None if attributes.get(RECIPE) == BEGUN else attributes


def _require(mark: Mark, address: str) -> None:
    """No lock guards a URL, nor keeps off the tasks that a cluster still has from a run that was broken off."""
    if not mark.is_in(zarr.open_group(address, mode="r", zarr_format=2, use_consolidated=False).attrs):
        raise OSError(f"another run has begun another result in {address}, so this one has stopped")


def _store(piece: "np.ndarray[Any, Any]", address: str, variable: str, mark: Mark, block_id: tuple[int, ...]) -> Any:
    _require(mark, address)
    array = zarr.open_array(address, path=variable, mode="r+", zarr_format=2)
    # A piece that is all NaN gets its file too, or it could not be told from one that is lost.
    array.with_config({"write_empty_chunks": True}).blocks[block_id] = piece
    ledger = zarr.open_array(address, path=LEDGER, mode="r+", zarr_format=2)
    ledger[block_id[-2:]] = mark.checksum(piece.astype(array.dtype, copy=False))
    return np.ones((1,) * piece.ndim, bool)


def _check(address: str, variable: str, mark: Mark, block_id: tuple[int, ...]) -> int:
    files, path = fsspec.url_to_fs(address)
    if not files.exists(f"{path}/{variable}/{'.'.join(map(str, block_id))}"):
        return MISSING
    piece = _block(zarr.open_array(address, path=variable, mode="r", zarr_format=2), block_id)
    return MISSING if piece is None else mark.checksum(piece)


def _block(array: "zarr.Array[Any]", block_id: tuple[int, ...]) -> "np.ndarray[Any, Any] | None":
    """None if it is damaged."""
    try:
        return np.asarray(array.blocks[block_id])
    except Exception:  # Each codec has an error of its own.
        return None
