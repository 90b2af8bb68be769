"""All that it takes to work out any part of a raster, in any process."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from . import _native
from ._grid import Grid
from ._report import Listener
from ._terrain import Terrain
from ._time import Period

Values: TypeAlias = "np.typing.NDArray[np.float32]"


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


class Recipe:
    def __init__(self, terrain: Terrain, grid: Grid, question: Question) -> None:
        self.terrain, self.grid, self.question = terrain, grid, question
        #: Whether a piece has warned in this process. The others then keep quiet.
        self.has_warned = False

    def raster(self) -> _native.Raster:
        return _native.Raster(self.terrain._engine, self.grid, self.question)

    def bands(self, raster: _native.Raster) -> list[str]:
        return raster.bands[: self.question.bands]

    def values(self, raster: _native.Raster, shape: tuple[int, int], progress: Listener | None) -> tuple[Values, int]:
        """By band, row and column, and the number of cells on unknown ground."""
        values = np.empty((len(self.bands(raster)), *shape), np.float32)

        def take(column: int, row: int, columns: int, rows: int, numbers: bytes) -> None:
            window = np.frombuffer(numbers, np.float32).reshape(rows, columns, -1).transpose(2, 0, 1)
            values[:, row : row + rows, column : column + columns] = window[: len(values)]

        return values, raster.run(take, progress)
