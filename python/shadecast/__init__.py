"""Terrain shadows, hours of sun, solar energy and skylines for xarray, GeoPandas, pvlib and Dask."""

from typing import TYPE_CHECKING

from . import _native
from ._align import align
from ._buildings import facades, flats, roofs
from ._grid import grid
from ._info import FileInfo, info
from ._model import Model
from ._native import TerrainError
from ._place import Place, survey
from ._rasters import energy, hours, light, shade, sky_view
from ._report import ShadecastWarning
from ._route import route
from ._streets import streets, walk
from ._study import Study, study
from ._tables import in_sun, sun_hours
from ._terrain import Terrain
from ._vector_file import VectorFile
from ._write import write

if TYPE_CHECKING:
    from ._notebook import Map as Map

__version__ = _native.VERSION
__all__ = [
    "FileInfo",
    "Model",
    "Place",
    "ShadecastWarning",
    "Study",
    "Terrain",
    "TerrainError",
    "VectorFile",
    "align",
    "energy",
    "facades",
    "flats",
    "grid",
    "hours",
    "in_sun",
    "info",
    "light",
    "roofs",
    "route",
    "shade",
    "sky_view",
    "streets",
    "study",
    "sun_hours",
    "survey",
    "walk",
    "write",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> type:
        """`Map` needs anywidget, so it loads when it is first named."""
        if name != "Map":
            raise AttributeError(f"module 'shadecast' has no attribute {name!r}")
        from ._notebook import Map

        return Map
