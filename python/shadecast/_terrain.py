"""A source of elevation with the layers on it."""

import math
import os
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

import xarray as xr

from . import _inputs, _native, _threads, _units
from ._grid import grid
from ._report import warn
from ._sources import Named, Opening, Source, address_of, is_tiles, source_of
from ._vectors import Table, geojson_of

#: The length of the equator in Web Mercator's metres.
EQUATOR = 2 * math.pi * 6_378_137

#: A file of trees with one of these endings has geometries, and any other is a raster or tiles.
VECTORS = (".geojson", ".geojsonl", ".json", ".gpkg", ".shp", ".fgb", ".gml", ".kml")


class Layers(TypedDict, total=False):
    surroundings: Source | None
    """Elevation around `dem` and in its voids, which may be coarser: the mountains beyond the study area."""
    above_ground: Source | None
    """Heights above the ground, which cast solid shadows."""
    under: Literal["top", "ground"]
    """Where one stands at a place that has something `above_ground`."""
    buildings: "Table | None"
    """Outlines with heights, or the address of vector tiles."""
    building_height: float | None
    """Metres, for a building that states none. By default each is guessed from its neighbours."""
    height_field: str | None
    """The column of the buildings' heights, if it is not `height` or `building:levels`."""
    trees: "Table | Source | None"
    """Points with `height` and `diameter`, or a raster of canopy heights. Light passes beneath and through crowns."""
    trunk: float
    """The share of a tree's height at which its crown begins: 0.25."""
    transmission: float | tuple[float, float]
    """The share of light that passes a crown in leaf, and a bare one: 0.03 and 0.5."""
    leaves: tuple[str, str]
    """The first and the last day in leaf: "05-01" and "10-31", and six months later in the south."""
    z_unit: _units.Unit | Mapping[str, _units.Unit] | None
    """The unit of heights for the rasters that need one, or else for `dem`; or by layer, as in {"trees": "feet"}."""
    surface: bool
    """Says that `dem` has roofs and treetops already."""
    below_sea_level: bool
    """Keeps tiles' heights below 0 m as land."""
    offline: bool
    """Fetches no tile or raster from another machine. `SHADECAST_OFFLINE` sets it too."""
    cache_dir: str | os.PathLike[str] | None
    """Where downloaded tiles are kept."""


@dataclass(frozen=True)
class Crowns:
    trunk: float | None
    transmission: tuple[float, float] | None
    leaves: str | None

    @staticmethod
    def of(layers: Layers) -> "Crowns":
        if layers.get("trees") is None and (given := layers.keys() & {"trunk", "transmission", "leaves"}):
            raise ValueError(f"{min(given)} needs trees")
        shares, leaves = layers.get("transmission"), layers.get("leaves")
        both = (shares, shares) if isinstance(shares, int | float) else shares
        return Crowns(layers.get("trunk"), both, None if leaves is None else ",".join(leaves))


class Terrain:
    """Elevation with its layers. Calls that share one read each part once, so its arrays must not change meanwhile.

    It pickles as a recipe: addresses, and the arrays and outlines that were given in memory.
    """

    def __init__(self, dem: Source, **layers: Unpack[Layers]) -> None:
        if unknown := layers.keys() - Layers.__optional_keys__:
            raise TypeError(f"there is no argument called {', '.join(sorted(unknown))}")
        is_offline = os.environ.get("SHADECAST_OFFLINE", "").lower() not in ("", "0", "false", "no", "off", "n", "f")
        cache = layers.get("cache_dir") or os.environ.get("SHADECAST_CACHE_DIR")
        self._opening = Opening(
            offline=layers.get("offline", is_offline),
            below_sea_level=layers.get("below_sea_level", False),
            surface=layers.get("surface", False),
            cache_dir=os.path.abspath(cache) if cache else None,
        )
        self._on_ground = bool(_choice("under", layers.get("under", "top"), {"top": False, "ground": True}))
        self._crowns, (self._trees, canopy) = Crowns.of(layers), _trees(layers.get("trees"))
        given = {"dem": dem, "surroundings": layers.get("surroundings"), "above_ground": layers.get("above_ground")}
        given["trees"] = canopy
        offline = self._opening.offline
        self._sources = {role: source_of(source, role, offline) for role, source in given.items() if source is not None}
        _threads.limit()
        self._feet = _units.in_feet(layers.get("z_unit"), self._sources, self._opening)
        self._buildings = _outlines(layers.get("buildings"))
        self._heights = layers.get("building_height"), layers.get("height_field")
        self._files: str | None = None
        self.__setstate__({})
        warn(self._engine.warnings)

    @property
    def credit(self) -> str:
        """Whom its data is from. A published picture or table must carry this."""
        return self._engine.credit

    @property
    def bounds(self) -> tuple[float, ...] | None:
        """West, south, east and north in degrees, or None for the whole world."""
        bounds = self._engine.bounds
        return None if bounds is None else tuple(bounds)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_opened", "_lock")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._opened: _native.Terrain | None = None
        self._lock = threading.Lock()

    @property
    def _engine(self) -> _native.Terrain:
        with self._lock:
            self._opened = self._opened or self._open()
            return self._opened

    def _open(self) -> _native.Terrain:
        _threads.limit()
        opening, sources = self._opening, self._sources
        terrain = self._open_layer("dem")
        if "surroundings" in sources:
            terrain = terrain.over(self._open_layer("surroundings"))
        if "above_ground" in sources:
            terrain = terrain.with_heights(self._open_layer("above_ground"), self._on_ground)
        if isinstance(self._buildings, Named):
            terrain = terrain.with_building_tiles(self._buildings.address, self._heights[0], opening)
        elif self._buildings:
            terrain = terrain.with_buildings(self._buildings, *self._heights)
        if "trees" in sources:
            terrain = terrain.with_canopy(self._open_layer("trees"), self._crowns)
        elif self._trees:
            terrain = terrain.with_trees(self._trees, self._crowns)
        return terrain

    def _open_layer(self, role: str) -> _native.Terrain:
        try:
            return self._sources[role].open(replace(self._opening, feet=self._feet.get(role), stepped=role == "trees"))
        except ValueError as error:
            raise (error if role == "dem" else _units.with_remedy_for(role, error)) from None

    def _own_bounds(self) -> list[float] | None:
        """Those of `dem` without its surroundings."""
        return self._open_layer("dem").bounds

    def _cells(self) -> xr.DataArray:
        """The grid of `dem`. That of tiles, or of a folder of rasters, is their texels in Web Mercator."""
        if (cells := self._sources["dem"].cells()) is not None:
            return cells
        own = self._open_layer("dem")
        if own.bounds is None or own.bounds[2] - own.bounds[0] > 90:
            raise ValueError("dem covers much of the world; say which cells you want, as in like=shadecast.grid(...)")
        west, south, east, north = (math.radians(edge) for edge in own.bounds)
        edges = west, math.asinh(math.tan(south)), east, math.asinh(math.tan(north))
        west, south, east, north = (edge * EQUATOR / math.tau for edge in edges)
        cell = EQUATOR / (256 << own.data_zoom)
        # Only whole cells, so that each has ground.
        inner = west + 0.99 * cell, south + 0.99 * cell, east - 0.99 * cell, north - 0.99 * cell
        return grid(inner, cell, "EPSG:3857")

    def _fingerprint(self) -> object:
        """With `_unchanged_files`, all that its heights depend on. Stored results are known by this very text."""
        sources = {role: source.fingerprint() for role, source in self._sources.items()}
        buildings = self._buildings.fingerprint() if isinstance(self._buildings, Named) else self._buildings
        # Without buildings, their options keep the value by which stored results are known.
        heights = (self._heights[0] or 10.0, self._heights[1]) if buildings is None else self._heights
        town = buildings, heights, self._trees, self._crowns
        feet = self._feet if self._feet.keys() - {"dem"} else self._feet.get("dem")
        return sources, town, feet, self._on_ground, self._opening.below_sea_level

    def _unchanged_files(self) -> str:
        """A digest of the files that it reads. What it has read of them is stale once they change."""
        tiled = [self._buildings] if isinstance(self._buildings, Named) else []
        files = _inputs.digest(file for source in (*self._sources.values(), *tiled) for file in source.files())
        self._files = self._files or files
        if files != self._files:
            raise ValueError(
                "the terrain's files have changed since it was opened; open it and ask for the result anew"
            )
        return files + ("-surface" if self._opening.surface else "")


Dem: TypeAlias = Terrain | Source


def terrain_of(dem: Dem, layers: Layers) -> Terrain:
    if not isinstance(dem, Terrain):
        return Terrain(dem, **layers)
    if layers:
        raise TypeError(f"a Terrain has its layers already, and takes no {', '.join(layers)}")
    return dem


def _outlines(buildings: "Table | None") -> Named | bytes | None:
    if isinstance(buildings, str | os.PathLike):
        address = address_of(buildings, "buildings")
        if "://" in address or (
            is_tiles(address) and (address.endswith("tiles.json") or not address.endswith(".json"))
        ):
            return Named(address)
    return None if buildings is None else geojson_of(buildings, "buildings")


def _trees(trees: "Table | Source | None") -> tuple[bytes | None, Source | None]:
    """The GeoJSON of single trees, or else the source of a canopy."""
    if trees is None or isinstance(trees, xr.DataArray | xr.Dataset):
        return None, trees
    if isinstance(trees, str | os.PathLike):
        name = os.fspath(trees).lower()
        if name.endswith("tiles.json") or not name.endswith(VECTORS):
            return None, trees
    return geojson_of(trees, "trees"), None


def _choice(name: str, given: str | None, meanings: dict[Any, bool | None]) -> bool | None:
    if given not in meanings:
        raise ValueError(f"{name} must be {' or '.join(repr(word) for word in meanings if word)}, not {given!r}")
    return meanings[given]
