"""Files of features. The engine checks a file and chooses its layer. GDAL then reads that, so that a table keeps its
CRS and its types. The engine reads OpenStreetMap's PBF, and what GDAL cannot: GeoParquet, folders in a ZIP
archive, and bad rings."""

import glob
import json
import os
import zipfile
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

from . import _native
from ._report import Record, warn

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

Purpose: TypeAlias = Literal["shapes", "points", "buildings", "trees"]

#: The endings of the binary formats that the engine reads, also in a ZIP archive.
BINARY = (".gpkg", ".shp", ".fgb")

#: The most bytes that the engine reads. GDAL alone reads a larger table of places.
MAX_SIZE = 500_000_000


@dataclass(frozen=True)
class VectorFile:
    """The path of a GeoPackage, a Shapefile, FlatGeobuf, GeoParquet or GeoJSON, with what it fails to say itself."""

    path: str | os.PathLike[str]
    layer: str | None = None
    """By default the only one that fits."""
    _: KW_ONLY
    crs: str | None = None
    """For a file that names none, or a wrong one."""
    encoding: str | None = None
    """That of a Shapefile's text, such as "windows-1252"."""

    def __fspath__(self) -> str:
        return os.path.expanduser(self.path)


def read(given: str | os.PathLike[str], purpose: Purpose) -> "GeoDataFrame":
    import geopandas
    from pyogrio.errors import DataLayerError, DataSourceError
    from shapely.errors import GEOSException

    file = given if isinstance(given, VectorFile) else VectorFile(given)
    path, layer = os.fspath(file), file.layer
    options = {"purpose": purpose, "layer": layer, "crs": file.crs, "encoding": file.encoding}
    if path.lower().endswith(("parquet", ".osm.pbf")) and os.path.isfile(path):
        return _by_the_engine(path, options)
    doubts: list[str] = []
    if is_binary := _is_binary(path) and (purpose in ("buildings", "trees") or _size_of(path) <= MAX_SIZE):
        # The check reads no text, so any encoding will do.
        layer, doubts = _native.chosen_layer(path, options | {"encoding": "utf-8"})
    try:
        table = geopandas.read_file(path, layer=layer, encoding=file.encoding)
    except (DataSourceError, DataLayerError, GEOSException):
        if not is_binary and not (os.path.isfile(path) and path.lower().endswith(("json", "jsonl"))):
            raise
        return _by_the_engine(path, options)
    warn(f"{os.path.basename(path)}: {doubt}" for doubt in doubts)
    if file.crs is None and table.crs is None:
        raise ValueError(f'{path} has no CRS; state it, as in shadecast.VectorFile(path, crs="EPSG:25830")')
    return table if file.crs is None else table.set_crs(file.crs, allow_override=True)


def _is_binary(path: str) -> bool:
    """Whether the engine knows its format. A ZIP archive that is cut short counts, so that the engine says so."""
    if not os.path.isfile(path) or not path.lower().endswith((".zip", ".shz", *BINARY)):
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return any(name.lower().endswith(BINARY) for name in archive.namelist())
    except zipfile.BadZipFile:
        return True


def _size_of(path: str) -> int:
    """With its sidecars."""
    return sum(map(os.path.getsize, glob.glob(glob.escape(os.path.splitext(path)[0]) + ".*")))


def _by_the_engine(path: str, options: Record) -> "GeoDataFrame":
    """The table in WGS84."""
    import geopandas

    geojson, doubts = _native.read_vectors(path, options)
    warn(f"{os.path.basename(path)}: {doubt}" for doubt in doubts)
    if not (features := json.loads(geojson)["features"]):
        raise ValueError(f"cannot read {path}: it has no features with usable coordinates")
    return geopandas.GeoDataFrame.from_features(features, crs=4326)
