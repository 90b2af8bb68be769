"""What roofs, facades, flats, streets and walks share: their queries, and their answers as tables."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from . import _native
from ._report import Progress, Record, listener, sentences, warn
from ._stance import Point, lon_lat, position
from ._terrain import Terrain
from ._time import Clock, When
from ._vector_file import VectorFile
from ._vectors import Table, geojson_of, table_of

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

FilePath: TypeAlias = str | os.PathLike[str]
#: West, south, east and north in degrees.
Edges: TypeAlias = Sequence[float]


def _name_of(table: Table, role: str) -> str:
    return os.path.basename(table) if isinstance(table, str | os.PathLike) else role


def edges_of(bounds: Edges | None) -> list[float] | None:
    if bounds is not None and len(bounds) != 4:
        raise ValueError("bounds must be west, south, east and north in degrees")
    return None if bounds is None else [float(edge) for edge in bounds]


def choice(outlines: "Table | None", at: "Point | None", bounds: Edges | None, id_field: str | None) -> Record:
    """Which buildings a query is about. A table without names or ids names them by its index."""
    chosen = {"at": [] if at is None else [position(lon_lat(at, "at"))], "bounds": edges_of(bounds)}
    if outlines is None:
        return chosen
    table = table_of(outlines, "outlines", "buildings")
    if not isinstance(outlines, str | os.PathLike) and "id" not in table:
        table = table.assign(id=table.index.map(str))
    named = {"name": _name_of(outlines, "outlines"), "geojson": geojson_of(table, "outlines").decode()}
    return chosen | {"outlines": named, "idField": id_field}


def street_source(streets: Table) -> Record:
    name = _name_of(streets, "streets")
    if not isinstance(streets, str | os.PathLike):
        return {"name": name, "geojson": geojson_of(streets, "streets").decode()}
    file = streets if isinstance(streets, VectorFile) else VectorFile(streets)
    if _native.is_tiled(path := os.fspath(file)):
        return {"tiles": path}
    options = {"purpose": "streets", "layer": file.layer, "crs": file.crs, "encoding": file.encoding}
    geojson, doubts = _native.read_vectors(path, options)
    warn(f"{name}: {doubt}" for doubt in doubts)
    return {"name": name, "geojson": geojson.decode()}


def clock_for(terrain: Terrain, query: Record, timezone: str | None) -> Clock:
    return Clock.at([] if timezone else [terrain._engine.position_of(query)], timezone)[0][0]


def over_period(
    terrain: Terrain, query: Record, days: tuple[When, When | None], timezone: str | None
) -> tuple[Record, Clock]:
    """A query with its period, and the clock that this is read on."""
    clock = clock_for(terrain, query | {"period": {"from": "2000-01-01"}}, timezone)
    return query | {"period": clock.period(*days).query()}, clock


def answered(
    terrain: Terrain, query: Record, clock: Clock, progress: Progress, weather: FilePath | None = None
) -> Record:
    with listener(progress, query["ask"]) as tell:
        return terrain._ask(query, clock.zone, weather, tell)


def attrs_of(terrain: Terrain, answer: Record) -> Record:
    """With the sources that its query has brought."""
    attrs = terrain._attrs(sentences(answer["assumptions"]), answer["warnings"])
    sources = "; ".join(f"{source['kind']}: {source['name']}" for source in answer["sources"])
    credit = ", ".join(dict.fromkeys(source["credit"] for source in answer["sources"] if "credit" in source))
    own = {"title": answer.get("title"), "sources": sources, "credit": credit}
    return attrs | {name: text for name, text in own.items() if text}


def table_in(terrain: Terrain, answer: Record, member: str = "features") -> "GeoDataFrame":
    import geopandas

    features = answer[member]
    columns = [*(features[0]["properties"] if features else []), "geometry"]
    table = geopandas.GeoDataFrame.from_features(features, columns=columns).set_crs(4326)
    table.attrs = attrs_of(terrain, answer)
    return table
