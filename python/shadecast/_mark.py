"""How a store or a file says which result it holds, and whether its values are still those that were written."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from ._recipe import Recipe

#: Attributes of a store, and tags of a file.
RECIPE = "shadecast_recipe"
INPUTS = "shadecast_inputs"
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

    @staticmethod
    def of(result: xr.DataArray) -> "Mark":
        """`result` is a Dask array, which may have been worked out from several of ours."""
        layers = result.data.dask.layers
        recipes = (node for name in layers if _is_ours(name, layers[name]) for node in layers[name].values())
        digests = {node.terrain._unchanged_files() for node in recipes if isinstance(node, Recipe)}
        return Mark(result.data.name, " ".join(sorted(digests)))

    def attributes(self) -> dict[str, str]:
        return {RECIPE: self.recipe, INPUTS: self.inputs or "none"}

    def is_in(self, attributes: Mapping[str, Any]) -> bool:
        """The first release did not note the inputs."""
        own = self.attributes()
        return attributes.get(RECIPE) == self.recipe and attributes.get(INPUTS, own[INPUTS]) == own[INPUTS]

    def checksum(self, values: "np.ndarray[Any, Any]") -> int:
        """It covers the mark too, so a piece of another result never passes."""
        if values.dtype.kind == "f":
            # NaN has many bit patterns, and a format need not keep them.
            values = np.where(np.isnan(values), values.dtype.type("nan"), values)
        checksum = zlib.crc32(values.tobytes(), zlib.crc32(f"{self.recipe} {self.inputs}".encode()))
        return max(checksum, UNCHECKED + 1)


def _is_ours(name: str, layer: Any) -> bool:
    """Other layers are not looked into, since that would spell out all their tasks."""
    return bool(layer.is_materialized()) and f"recipe-{name.rpartition('-')[2]}" in layer
