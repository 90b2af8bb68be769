"""What is understood of a file."""

import os
from dataclasses import dataclass, field

from . import _native
from ._sources import cache_folder, offline_by_default
from ._units import Unit


@dataclass(frozen=True)
class FileInfo:
    """The same as `shadecast info` prints. Its texts are for people."""

    format: str
    contents: list[str]
    """A line for each kind of thing in it."""
    bounds: tuple[float, float, float, float] | None
    """West, south, east and north in degrees, unless it does not say where it lies."""
    crs: str | None
    units: str | None
    resolution: str | None
    warnings: list[str]
    """What was left out or assumed."""
    _text: str = field(repr=False, compare=False)

    def __str__(self) -> str:
        return self._text


def info(
    path: str | os.PathLike[str],
    *,
    crs: str | None = None,
    z_unit: Unit | None = None,
    layer: str | None = None,
    encoding: str | None = None,
    columns: tuple[str, str] | None = None,
    offline: bool | None = None,
    cache_dir: str | os.PathLike[str] | None = None,
) -> FileInfo:
    """What is in a file, a folder or at a URL: where it lies, its units, its resolution, and what is left out.

    `crs` and `z_unit` replace its own. `layer` is one of a GeoPackage's, and `columns` are a table's longitudes and
    latitudes.
    """
    options = {"crs": crs, "zUnit": z_unit, "layer": layer, "encoding": encoding, "columns": columns}
    files = _native.Files(offline_by_default() if offline is None else offline, cache_folder(cache_dir))
    found, text = files.info(os.path.expanduser(path), options)
    found["bounds"] = found["bounds"] and tuple(found["bounds"])
    return FileInfo(**found, _text=text)
