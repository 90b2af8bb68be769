"""A source of elevation with the layers on it. Its keywords fill in the engine's spec of a scene."""

import math
import os
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

import xarray as xr

from . import _inputs, _native, _threads, _units
from ._grid import grid
from ._model import Models, models_of
from ._report import Listener, Record, warn
from ._sources import (
    Named,
    Opening,
    Source,
    address_of,
    cache_folder,
    is_cloud,
    is_tiles,
    offline_by_default,
    source_of,
)
from ._vectors import Table, geojson_of

#: The length of the equator in Web Mercator's metres.
EQUATOR = 2 * math.pi * 6_378_137

#: A file of trees with one of these endings has geometries, and any other is a raster or tiles.
VECTORS = (
    ".geojson",
    ".geojsonl",
    ".json",
    ".gpkg",
    ".shp",
    ".shz",
    ".zip",
    ".fgb",
    "parquet",
    ".gml",
    ".kml",
    ".osm.pbf",
)


class Layers(TypedDict, total=False):
    scene: str | os.PathLike[str] | None
    """A .shadecast file that the app has saved. The other layers add to it, and `dem` may then be None."""
    surroundings: Source | None
    """Elevation around `dem` and in its voids, which may be coarser: the mountains beyond the study area."""
    above_ground: Source | None
    """Heights above the ground, which cast solid shadows."""
    under: Literal["top", "ground"]
    """Where one stands at a place that has something `above_ground`."""
    buildings: "Table | None"
    """Outlines with heights, as a table, a path or a `VectorFile`; or the address of vector tiles."""
    building_height: float | None
    """Metres, for a building that states none. By default each is guessed from its neighbours."""
    height_field: str | None
    """The column of the buildings' heights, if it is not `height` or `building:levels`."""
    trees: "Table | Source | None"
    """Points with `height` and `diameter`, a raster of canopy heights, or "canopy" for the worldwide one."""
    trunk: float
    """The share of a tree's height at which its crown begins: 0.25."""
    transmission: float | tuple[float, float]
    """The share of light that passes a crown in leaf, and a bare one: 0.03 and 0.5."""
    leaves: tuple[str, str]
    """The first and the last day in leaf: "05-01" and "10-31", and six months later in the south."""
    model: Models | None
    """A 3D model of buildings, or a list of them: a `Model`, or the path of IFC or CityJSON."""
    proposal: "Table | None"
    """Drawn things, by their column `kind`: buildings and trees to add, changes, and the subjects of a study."""
    before: bool
    """Leaves out the proposal."""
    z_unit: _units.Unit | Mapping[str, _units.Unit] | None
    """The unit of heights for the rasters that need one, or else for `dem`; or by layer, as in {"trees": "feet"}."""
    cloud_crs: str | None
    """The CRS of a point cloud that names none, such as "EPSG:28992"."""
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
    def of(layers: Layers, has_cloud: bool) -> "Crowns":
        may_have_trees = has_cloud or any(layers.get(name) is not None for name in ("trees", "scene", "proposal"))
        if not may_have_trees and (given := layers.keys() & {"trunk", "transmission", "leaves"}):
            raise ValueError(f"{min(given)} needs trees")
        shares, leaves = layers.get("transmission"), layers.get("leaves")
        both = (shares, shares) if isinstance(shares, int | float) else shares
        return Crowns(layers.get("trunk"), both, None if leaves is None else ",".join(leaves))

    def spec(self) -> Record:
        leaves = None if self.leaves is None else self.leaves.partition(",")[::2]
        return {"trunk": self.trunk, "transmission": self.transmission, "leaves": leaves}


class Terrain:
    """Elevation with its layers. Calls that share one read each part once, so its arrays must not change meanwhile.

    It pickles as a recipe: addresses, and the arrays and outlines that were given in memory.
    """

    def __init__(self, dem: Source | None = None, **layers: Unpack[Layers]) -> None:
        if unknown := layers.keys() - Layers.__optional_keys__:
            raise TypeError(f"there is no argument called {', '.join(sorted(unknown))}")
        if dem is None and (layers.get("scene") is None or layers.get("surroundings") is not None):
            raise TypeError("dem must be a DataArray with a CRS, a path or a URL, unless scene= brings its own")
        self._opening = Opening(
            offline=layers.get("offline", offline_by_default()),
            below_sea_level=layers.get("below_sea_level", False),
            surface=layers.get("surface", False),
            cache_dir=cache_folder(layers.get("cache_dir")),
            cloud_crs=layers.get("cloud_crs"),
        )
        self._on_ground = bool(_choice("under", layers.get("under", "top"), {"top": False, "ground": True}))
        self._trees, canopy = _trees(layers.get("trees"))
        given = {"dem": dem, "surroundings": layers.get("surroundings"), "above_ground": layers.get("above_ground")}
        given["trees"] = canopy
        offline = self._opening.offline
        self._sources = {role: source_of(source, role, offline) for role, source in given.items() if source is not None}
        self._has_cloud = any(isinstance(it, Named) and is_cloud(it.address) for it in self._sources.values())
        self._crowns = Crowns.of(layers, self._has_cloud)
        _threads.limit()
        self._feet = _units.in_feet(layers.get("z_unit"), self._sources, self._opening)
        self._buildings = _outlines(layers.get("buildings"))
        self._heights = layers.get("building_height"), layers.get("height_field")
        scene, proposal = layers.get("scene"), layers.get("proposal")
        self._scene = None if scene is None else os.path.abspath(os.path.expanduser(scene))
        self._models, self._before = models_of(layers.get("model")), layers.get("before", False)
        self._proposal = None if proposal is None else geojson_of(proposal, "proposal")
        self._names = {role: _name(layers.get(role), role) for role in ("buildings", "trees", "proposal")}
        self._files: str | None = None
        self.__setstate__({})
        warn(self._engine.warnings)

    @property
    def credit(self) -> str:
        """Whom its data is from. A published picture or table must carry this."""
        return self._engine.credit

    @property
    def sources(self) -> list[dict[str, str]]:
        """The `kind` and the `name` of its elevation and of each layer, and the `credit` of those that have one."""
        return self._engine.sources

    @property
    def bounds(self) -> tuple[float, ...] | None:
        """West, south, east and north in degrees, or None for the whole world."""
        bounds = self._engine.bounds
        return None if bounds is None else tuple(bounds)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_opened", "_lock")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._opened: _native.Scene | None = None
        self._lock = threading.Lock()

    @property
    def _engine(self) -> _native.Scene:
        with self._lock:
            self._opened = self._opened or self._open()
            return self._opened

    def _open(self) -> _native.Scene:
        _threads.limit()
        files = self._opening.files()
        heights = {role: self._heights_of(role, files) for role in self._sources}
        # What lies around `dem` is the ground beneath it.
        elevation = heights.pop("surroundings" if "surroundings" in heights else "dem", None)
        kinds = {"dem": "overlay", "above_ground": "heights", "trees": "canopy"}
        layers = [{"kind": kinds[role], **layer} for role, layer in heights.items()]
        spec = {
            "layers": [*layers, *self._vector_layers(files), *(model._layer() for model in self._models)],
            "under": "ground" if self._on_ground else "top",
            "foliage": self._crowns.spec(),
            "belowSeaLevel": self._opening.below_sea_level,
            "before": self._before,
        }
        return files.build(spec | ({"elevation": elevation} if elevation else {}), self._scene)

    def _heights_of(self, role: str, files: _native.Files) -> Record:
        try:
            return self._sources[role].open(files, replace(self._opening, feet=self._feet.get(role)))
        except ValueError as error:
            raise (error if role == "dem" else _units.with_remedy_for(role, error)) from None

    def _vector_layers(self, files: _native.Files) -> Iterator[Record]:
        height, field = self._heights
        if isinstance(self._buildings, Named):
            yield {
                "kind": "building-tiles",
                "source": files.source_at(self._buildings.address),
                "defaultHeight": height,
            }
        elif self._buildings:
            source = files.lend(self._names["buildings"], self._buildings)
            yield {"kind": "buildings", "source": source, "defaultHeight": height, "heightField": field}
        if self._trees:
            yield {"kind": "trees", "source": files.lend(self._names["trees"], self._trees)}
        if self._proposal:
            yield {"kind": "drawn", "source": files.lend(self._names["proposal"], self._proposal)}

    def _dem_alone(self) -> _native.Scene:
        files = self._opening.files()
        return files.build({"elevation": self._heights_of("dem", files)}, None)

    def _own_bounds(self) -> list[float] | None:
        """Those of the saved scene's view, or else of `dem` without its surroundings."""
        return self._engine.focus if self._scene else self._dem_alone().bounds

    def _has_town(self) -> bool:
        """Whether something stands on its ground."""
        things = self._buildings, self._trees, self._scene, self._models, self._proposal, self._has_cloud
        return any(things) or bool(self._sources.keys() & {"above_ground", "trees"})

    def _is_served(self) -> bool:
        """Whether some of it may come from a server."""
        named = [source.address for source in (*self._sources.values(), self._buildings) if isinstance(source, Named)]
        return "dem" not in self._sources or any(it in ("aws", "mapterhorn", "canopy") or "://" in it for it in named)

    def _attrs(self, assumptions: str, warnings: list[str]) -> dict[Any, Any]:
        """What an answer over it rests on, as text that any format can store."""
        sources = "; ".join(f"{source['kind']}: {source['name']}" for source in self.sources)
        doubts = " | ".join(dict.fromkeys([*self._engine.plain_warnings, *warnings]))
        attrs = {"sources": sources, "credit": self.credit, "warnings": doubts}
        return {"assumptions": assumptions} | {name: text for name, text in attrs.items() if text}

    def _ask(
        self, query: Record, zone: str, weather: "os.PathLike[str] | str | None" = None, tell: Listener | None = None
    ) -> Record:
        """The engine's answer to a query. It warns of what `Terrain()` has not warned of."""
        answer = self._engine.ask(query, zone, weather, tell)
        known = self._engine.plain_warnings
        warn(message for message in answer["warnings"] if message not in known)
        return answer

    def _cells(self) -> xr.DataArray:
        """The grid of `dem`. That of tiles, or of a folder of rasters, is their cells in Web Mercator."""
        if "dem" not in self._sources:
            raise ValueError("a scene has no grid; say which cells you want, as in like=shadecast.grid(...)")
        if (cells := self._sources["dem"].cells()) is not None:
            return cells
        own = self._dem_alone()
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
        plans = self._scene, self._models, self._proposal, self._before
        return sources, town, feet, self._on_ground, self._opening.below_sea_level, *([plans] if any(plans) else [])

    def _unchanged_files(self) -> str:
        """A digest of the files that it reads. What it has read of them is stale once they change."""
        tiled = [self._buildings] if isinstance(self._buildings, Named) else []
        of_layers = (file for source in (*self._sources.values(), *tiled) for file in source.files())
        of_plans = map(os.fspath, self._engine.paths_read) if self._scene or self._models else ()
        files = _inputs.digest([*of_layers, *of_plans])
        self._files = self._files or files
        if files != self._files:
            raise ValueError(
                "the terrain's files have changed since it was opened; open it and ask for the result anew"
            )
        return files + ("-surface" if self._opening.surface else "") + (self._opening.cloud_crs or "")


Dem: TypeAlias = Terrain | Source | None


def terrain_of(dem: Dem, layers: Layers) -> Terrain:
    if not isinstance(dem, Terrain):
        return Terrain(dem, **layers)
    if layers:
        raise TypeError(f"a Terrain has its layers already, and takes no {', '.join(layers)}")
    return dem


def _name(table: object, role: str) -> str:
    """What answers call a table."""
    return os.path.basename(table) if isinstance(table, str | os.PathLike) else f"the table of {role}"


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
        if name.endswith(("tiles.json", ".hgt.zip", ".tif.zip")) or not name.endswith(VECTORS):
            return None, trees
    return geojson_of(trees, "trees"), None


def _choice(name: str, given: str | None, meanings: dict[Any, bool | None]) -> bool | None:
    if given not in meanings:
        raise ValueError(f"{name} must be {' or '.join(repr(word) for word in meanings if word)}, not {given!r}")
    return meanings[given]
