"""All that it takes to work out any part of a raster, in any process."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np

from . import _native
from ._grid import Grid
from ._report import Listener
from ._terrain import Terrain
from ._time import Period

Values: TypeAlias = "np.typing.NDArray[np.float32]"
Backend: TypeAlias = Literal["auto", "cpu", "gpu"]


@dataclass(frozen=True)
class Question:
    measure: Literal["shade", "moon_shade", "hours", "energy", "sky_view", "light"]
    height: float
    zoom: int | None
    period: Period | None = None
    by_month: bool = False
    step: float | None = None
    #: The content of a weather file.
    weather: bytes | None = None
    #: None stands for the scene's weather.
    turbidity: float | None = 3.0
    albedo: float = 0.2
    #: Keeps only so many bands.
    bands: int | None = None
    #: Whether `height` counts from the ground under roofs and crowns.
    from_ground: bool = field(default=False, repr=False)
    backend: Backend = field(default="auto", repr=False)

    def fingerprint(self) -> tuple[object, ...]:
        """All that the values depend on. Stored results are known by this very text, whatever backend has made them."""
        return (self, "from the ground") if self.from_ground else (self,)


class Recipe:
    def __init__(self, terrain: Terrain, grid: Grid, question: Question) -> None:
        self.terrain, self.grid, self.question = terrain, grid, question
        #: Whether a piece has warned in this process. The others then keep quiet.
        self.has_warned = False
        self.has_missed_gpu = False

    def raster(self) -> _native.Raster:
        return _native.Raster(self.terrain._engine, self.grid, self.question)

    def bands(self, raster: _native.Raster) -> list[str]:
        return raster.bands[: self.question.bands]

    def has_walls(self) -> bool:
        """Whether its terrain has buildings or trees, or rasters that are fine enough to show them."""
        return self.terrain._has_town() or "own grid" in self.raster().method

    def lack_of_gpu(self, raster: _native.Raster) -> list[str]:
        """A warning if a GPU was asked for, and the CPU has taken its place."""
        is_lacking = self.question.backend == "gpu" and ", since " in raster.computed_on
        return [f"a GPU was asked for, but this was worked out on {raster.computed_on}"] if is_lacking else []

    def values(self, raster: _native.Raster, shape: tuple[int, int], progress: Listener | None) -> tuple[Values, int]:
        """By band, row and column, and the number of cells on unknown ground."""
        values = np.empty((len(self.bands(raster)), *shape), np.float32)

        def take(column: int, row: int, columns: int, rows: int, numbers: bytes) -> None:
            window = np.frombuffer(numbers, np.float32).reshape(rows, columns, -1).transpose(2, 0, 1)
            values[:, row : row + rows, column : column + columns] = window[: len(values)]

        return values, raster.run(take, progress)
