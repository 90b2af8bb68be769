"""How a store or a file says which result it holds, and whether its values are still those that were written."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from . import _native
from ._recipe import Recipe
from ._report import warn

#: Attributes of a store, and tags of a file.
RECIPE = "shadecast_recipe"
INPUTS = "shadecast_inputs"
RELEASE = "shadecast_release"
CHECKSUMS = "shadecast_checksums"

#: In place of a checksum: a piece that is not there, and one from the first release, which kept none.
MISSING = 0
UNCHECKED = 1


@dataclass(frozen=True)
class Mark:
    #: The name of the result's Dask array.
    recipe: str
    #: A digest of the files that it is made from.
    inputs: str
    #: How its values are worked out, if it says so.
    method: str | None = None
    #: Whether its terrain has walls or crowns, among which the first release gave other values.
    has_walls: bool = False

    @staticmethod
    def of(result: xr.DataArray) -> "Mark":
        """`result` is a Dask array, which may have been worked out from several of ours."""
        layers = result.data.dask.layers
        nodes = (node for name in layers if _is_ours(name, layers[name]) for node in layers[name].values())
        recipes = [node for node in nodes if isinstance(node, Recipe)]
        digests = {recipe.terrain._unchanged_files() for recipe in recipes}
        has_walls = any(recipe.has_walls() for recipe in recipes)
        return Mark(result.data.name, " ".join(sorted(digests)), result.attrs.get("method"), has_walls)

    def attributes(self) -> dict[str, str]:
        return {RECIPE: self.recipe, INPUTS: self.inputs or "none", RELEASE: _native.VERSION}

    def is_in(self, attributes: Mapping[str, Any]) -> bool:
        """The first release did not note the inputs."""
        own = self.attributes()
        return attributes.get(RECIPE) == self.recipe and attributes.get(INPUTS, own[INPUTS]) == own[INPUTS]

    def outdates(self, attributes: Mapping[str, Any], method: str | None) -> bool:
        """Whether this result, stored with those attributes and that method, has other values than it gets today."""
        is_other_method = None not in (method, self.method) and method != self.method
        is_other_release = attributes.get(RELEASE, _native.VERSION) != _native.VERSION
        return is_other_method or is_other_release or (self.has_walls and INPUTS not in attributes)

    def checksum(self, values: "np.ndarray[Any, Any]") -> int:
        """It covers the mark too, so a piece of another result never passes."""
        if values.dtype.kind == "f":
            # NaN has many bit patterns, and a format need not keep them.
            values = np.where(np.isnan(values), values.dtype.type("nan"), values)
        checksum = zlib.crc32(values.tobytes(), zlib.crc32(f"{self.recipe} {self.inputs}".encode()))
        return max(checksum, UNCHECKED + 1)


def warn_of_age(target: object) -> None:
    warn([f"{target} is whole, but was made by an earlier method; give overwrite=True for today's values"])


def _is_ours(name: str, layer: Any) -> bool:
    """Other layers are not looked into, since that would spell out all their tasks."""
    return bool(layer.is_materialized()) and f"recipe-{name.rpartition('-')[2]}" in layer
