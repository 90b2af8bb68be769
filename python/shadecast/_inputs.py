"""The files on a disk that a source is read from, so that finished work is not taken over once one has changed."""

import glob
import hashlib
import json
import os
import re
import warnings
from collections.abc import Iterable
from pathlib import Path

import rasterio

RASTERS = (".tif", ".tiff", ".asc", ".hgt", ".hgt.zip")
CLOUDS = (".las", ".laz")

#: What `shadecast tile` keeps of a point cloud, beside the tiles of its top.
GRIDDED_CLOUD = "cloud.grid"

#: What the engine looks for after a raster's whole name, and after its stem.
SIDECARS_OF_NAME = (".aux.xml", ".msk")
SIDECARS_OF_STEM = (".prj", ".tfw", ".tifw", ".tiffw", ".wld")

#: Files of no more bytes than these in all are also compared by their content.
MAX_READ = 32 << 20


def digest(files: Iterable[str]) -> str:
    """Changes when one of the files does, or when one comes or goes."""
    facts = {file: os.stat(file) for file in sorted(set(files)) if os.path.isfile(file)}
    is_small = sum(fact.st_size for fact in facts.values()) <= MAX_READ
    hashed = hashlib.sha256()
    for file, fact in facts.items():
        hashed.update(repr((file, fact.st_size, fact.st_mtime_ns)).encode())
        hashed.update(Path(file).read_bytes() if is_small else b"")
    return hashed.hexdigest()[:32]


def read_by_engine(address: str) -> list[str]:
    """Those of a raster, a point cloud, a folder of those, or tiles. A URL or a preset has none."""
    address = address.removeprefix("pmtiles://")
    if os.path.isfile(cloud := os.path.join(address, GRIDDED_CLOUD)):
        return [cloud]
    if os.path.isfile(description := os.path.join(address, "tiles.json")):
        return _described_tiles(description)
    if os.path.isdir(address):
        names = [
            name for name in os.listdir(address) if name.lower().endswith(RASTERS + CLOUDS) and not name.startswith(".")
        ]
        rasters = [file for name in names for file in _with_sidecars(os.path.join(address, name))]
        return rasters or _tiles(address, "{z}/{x}/{y}")
    if not os.path.isfile(address):
        return []
    return _described_tiles(address) if address.lower().endswith(".json") else _with_sidecars(address)


def read_by_gdal(address: str) -> list[str]:
    """A dataset with its sidecars, and likewise all that it names, as a VRT does. A folder counts whole."""
    found, waiting = set(), [address]
    while waiting:
        name = waiting.pop()
        if name in found or not (paths := _paths_in(name)):
            continue
        found |= {name, *paths}
        if os.path.isdir(name):
            found.update(str(file) for file in Path(name).rglob("*"))
            continue
        try:
            with warnings.catch_warnings(action="ignore"), rasterio.open(name) as dataset:
                waiting += dataset.files
        except rasterio.RasterioIOError:
            pass  # Most sidecars are no rasters.
    return list(found)


def _paths_in(name: str) -> list[str]:
    """What is on a disk of a name such as `dem.tif`, `NETCDF:"dem.nc":z` or `/vsizip/dem.zip/dem.tif`."""
    if os.path.exists(name):
        return [name]
    parts = [Path(part) for part in re.split(r'[:"!{}]|/vsi[a-z0-9]+/', name) if part]
    return [str(path) for part in parts for path in (part, *part.parents) if os.path.isfile(path)]


def _with_sidecars(raster: str) -> list[str]:
    """Also the names of those that are not there."""
    stem = os.path.splitext(raster)[0]
    names = [(raster, ending) for ending in SIDECARS_OF_NAME] + [(stem, ending) for ending in SIDECARS_OF_STEM]
    return [raster, *(start + spelled for start, ending in names for spelled in (ending, ending.upper()))]


def _described_tiles(description: str) -> list[str]:
    template = json.loads(Path(description).read_bytes())["tiles"][0]
    return [description, *_tiles(os.path.dirname(description), template)]


def _tiles(folder: str, template: str) -> list[str]:
    pattern = re.sub(r"\{.*?\}", "[0-9]*", glob.escape(template))
    return [os.path.join(folder, name) for name in glob.glob(pattern, root_dir=folder)]
