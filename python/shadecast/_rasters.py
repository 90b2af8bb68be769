"""Maps of the sun, on the caller's grid."""

import os
from collections.abc import Hashable
from pathlib import Path
from typing import Any, Literal, Unpack, cast

import numpy as np
import pandas as pd
import xarray as xr

from . import _native
from ._grid import Grid, grid_mapping, spatial_dims
from ._recipe import Backend, Question, Recipe
from ._report import Progress, listener, warn
from ._sources import Source, address_of, one_array, open_raster
from ._stance import Body, checked_body
from ._terrain import Dem, Layers, terrain_of
from ._time import Clock, Period, When

#: More values than these, 8 GiB, are refused unless they come in chunks.
MAX_VALUES = 1 << 31

MAX_WEATHER_SIZE = 100_000_000


class Options(Layers, total=False):
    height: float
    """Metres above the surface."""
    height_from: Literal["auto", "surface", "ground"]
    """With "ground", `height` counts from the ground under roofs and crowns, and a cell inside a building is NaN."""
    backend: Backend
    """By default a hardware GPU where the work repays opening it. The CPU stands in for one that fails."""
    zoom: int | None
    """The zoom level of the elevation tiles that are read nearby. By default it suits the cells and the data."""
    chunks: int | tuple[int, int] | None
    """Gives a Dask array in pieces of so many rows and columns, whatever the grid is."""
    progress: Progress
    """A bar, nothing, or a function that hears the share that is done."""


OWN_OPTIONS = Options.__optional_keys__ - Layers.__optional_keys__


def hours(
    dem: Dem,
    start: When,
    end: When | None = None,
    like: Source | None = None,
    by: Literal["month"] | None = None,
    *,
    between: str | None = None,
    step: float | None = None,
    timezone: str | None = None,
    **options: Unpack[Options],
) -> xr.DataArray:
    """Hours of direct sun from the start of `start` to the end of `end`, a year at most.

    `dem` is a DataArray with a CRS, a `Terrain`, or anything that `shadecast --dem` or GDAL reads. The result is on the
    grid of `like`, or else of `dem`, and is a Dask array if that is. Unknown ground is NaN.

    Dates are the place's own days. `between`, such as "09:00-17:00", counts only those clock times, and `step` is the
    minutes from one look at the sun to the next.
    """
    request = _Request(dem, like, options, timezone)
    period = request.clock.period(start, end, between)
    return request.answer("hours", "h", "Hours of direct sun", period=period, by_month=_by_month(by), step=step)


def energy(
    dem: Dem,
    start: When,
    end: When | None = None,
    like: Source | None = None,
    by: Literal["month"] | None = None,
    *,
    weather: str | os.PathLike[str] | None = None,
    turbidity: float | None = None,
    albedo: float = 0.2,
    components: bool = False,
    between: str | None = None,
    step: float | None = None,
    timezone: str | None = None,
    **options: Unpack[Options],
) -> xr.DataArray:
    """kWh/m² on each cell's own slope. Otherwise as `hours`.

    `weather` is an EPW, PVGIS, TMY3 or NSRDB file. Without it, or a scene's, the sky is clear: of `turbidity` 3.
    `components` adds the dimension `band`: total, direct, diffuse and reflected.
    """
    if components and by:
        raise ValueError("by month there are only totals; ask for the components of one month at a time")
    if weather is not None and turbidity is not None:
        raise ValueError("turbidity is that of a clear sky, and has no meaning with weather")
    if weather is not None and os.path.getsize(weather) > MAX_WEATHER_SIZE:
        raise ValueError(f"{weather} is too large to be a year of weather")
    request = _Request(dem, like, options, timezone)
    is_the_scenes = weather is None and turbidity is None and request.terrain._engine.has_weather
    sky = "under a clear sky" if weather is None else f"in the weather of {Path(weather).name}"
    return request.answer(
        "energy",
        "kWh/m2",
        f"Energy on the surface's slope {'in the weather of the scene' if is_the_scenes else sky}",
        period=request.clock.period(start, end, between),
        by_month=_by_month(by),
        step=step,
        weather=None if weather is None else Path(weather).read_bytes(),
        turbidity=None if is_the_scenes else 3.0 if turbidity is None else turbidity,
        albedo=albedo,
        bands=None if by or components else 1,
    )


def sky_view(dem: Dem, like: Source | None = None, **options: Unpack[Options]) -> xr.DataArray:
    """The share of an even sky's light that reaches a level surface, from 0 to 1. Otherwise as `hours`."""
    return _Request(dem, like, options, "UTC").answer("sky_view", "1", "Sky view of a level surface")


def light(
    dem: Dem,
    date: When,
    like: Source | None = None,
    *,
    step: float | None = None,
    timezone: str | None = None,
    **options: Unpack[Options],
) -> xr.DataArray:
    """The `first` and `last` direct sun of a day along `band`, in the clock's minutes after midnight.

    They are NaN without sun. Otherwise as `hours`.
    """
    request = _Request(dem, like, options, timezone)
    title = "First and last direct sun after midnight"
    return request.answer("light", "min", title, period=request.clock.period(date, None), step=step)


def shade(
    dem: Dem,
    time: When | pd.DatetimeIndex,
    like: Source | None = None,
    *,
    body: Body = "sun",
    timezone: str | None = None,
    **options: Unpack[Options],
) -> xr.DataArray:
    """1 where the centre of the sun or the moon shows, and 0 in shade. An index adds `time`. Otherwise as `hours`."""
    measure = {"sun": "shade", "moon": "moon_shade"}[checked_body(body)]
    request = _Request(dem, like, options, timezone)

    def at(instant: int) -> xr.DataArray:
        period = Period(instant, instant, request.clock.zone)
        return request.answer(measure, "1", f"1 in {body}, 0 in shade", period=period)

    if not isinstance(time, pd.DatetimeIndex):
        return at(request.clock.instant(time))
    instants = request.clock.instants(time)
    stack = xr.concat([at(instant) for instant in instants], "time", coords="minimal", combine_attrs="drop_conflicts")
    return stack.assign_coords(time=("time", np.array(instants, "datetime64[ms]"), {"long_name": "time in UTC"}))


def _by_month(by: str | None) -> bool:
    if by not in (None, "month"):
        raise ValueError(f'by must be "month" or None, not {by!r}')
    return by is not None


class _Request:
    def __init__(self, dem: Dem, like: Source | None, options: Options, timezone: str | None) -> None:
        layers = {name: value for name, value in options.items() if name not in OWN_OPTIONS}
        if (height_from := options.get("height_from", "auto")) not in ("auto", "surface", "ground"):
            raise ValueError(f"a map's height_from must be 'auto', 'surface' or 'ground', not {height_from!r}")
        self.options, self.terrain = options, terrain_of(dem, cast(Layers, layers))
        if like is None:
            self.like, role = self.terrain._cells(), "dem"
        elif isinstance(like, xr.DataArray | xr.Dataset):
            self.like, role = one_array(like, "like"), "like"
        else:
            self.like, role = open_raster(address_of(like, "like"), "like", self.terrain._opening.offline), "like"
        self.grid, self.dims = Grid.of(self.like, role), spatial_dims(self.like, role)
        middle, doubt = _native.middle_of(self.grid)
        warn([doubt] if doubt and like is not None else [])
        self.clock = Clock.at([middle], timezone)[0][0]

    def answer(self, measure: Any, unit: str, title: str, **asked: Any) -> xr.DataArray:
        asked["from_ground"] = self.options.get("height_from") == "ground"
        asked["backend"] = self.options.get("backend", "auto")
        question = Question(measure, self.options.get("height", 0.0), self.options.get("zoom"), **asked)
        recipe = Recipe(self.terrain, self.grid, question)
        raster = recipe.raster()
        bands, chunks = recipe.bands(raster), self._chunks()
        if chunks:
            from . import _lazy

            values: Any = _lazy.array(recipe, len(bands), *chunks)
        else:
            values = self._at_once(recipe, raster)
        # A Dask array warns piece by piece instead.
        doubts = [] if chunks else raster.warnings()
        warn(doubts + recipe.lack_of_gpu(raster))
        attrs = {"long_name": title, "units": unit, "method": raster.method.lstrip(", ")}
        attrs |= {} if chunks else {"computed_on": raster.computed_on}
        if period := question.period:
            start, end = self.clock.iso(period.start), self.clock.iso(period.end)
            attrs |= {"time": start} if start == end else {"start": start, "end": end, "timezone": period.zone}
            attrs |= {"between": period.between} if period.between else {}
        attrs |= self.terrain._attrs(raster.assumptions(), doubts)
        if question.by_month:
            return self._labelled(values, {"month": np.array(bands, "datetime64[s]")}, measure, attrs)
        if len(bands) > 1:
            return self._labelled(values, {"band": bands}, measure, attrs)
        return self._labelled(values[0], {}, measure, attrs)

    def _chunks(self) -> tuple[tuple[int, ...], tuple[int, ...]] | None:
        if (wanted := self.options.get("chunks")) is not None:
            if not np.all(np.array(wanted) > 0):
                raise ValueError(f"chunks must be a number of cells above 0, or rows and columns, not {wanted!r}")
            from dask.array.core import normalize_chunks

            rows, columns = normalize_chunks(wanted, (self.grid.rows, self.grid.columns))
            return rows, columns
        sizes = self.like.variable.chunksizes
        return (sizes[self.dims[0]], sizes[self.dims[1]]) if sizes else None

    def _at_once(self, recipe: Recipe, raster: _native.Raster) -> Any:
        cells = self.grid.rows * self.grid.columns
        if (count := cells * len(recipe.bands(raster))) > MAX_VALUES:
            raise ValueError(
                f"the result would take {count * 4 / 2**30:.0f} GiB; give chunks=2048, and use shadecast.write"
            )
        with listener(self.options.get("progress", True), recipe.question.measure) as progress:
            values, unknown = recipe.values(raster, (self.grid.rows, self.grid.columns), progress)
        if unknown == cells:
            west, south, east, north = (round(edge, 4) for edge in self.terrain.bounds or (-180, -85, 180, 85))
            where = f"it lies within longitudes {west} to {east} and latitudes {south} to {north}"
            raise ValueError(f"dem has no elevation anywhere on this grid; {where}")
        return values

    def _labelled(self, values: Any, leading: dict[Hashable, Any], name: str, attrs: dict[str, str]) -> xr.DataArray:
        own = {
            key: coord
            for key, coord in self.like.coords.variables.items()
            if coord.dims and set(coord.dims) <= set(self.dims)
        }
        mapping = grid_mapping(self.like.rio.crs.to_wkt(), self.grid.transform)
        result = xr.DataArray(values, leading | own | {"spatial_ref": mapping}, (*leading, *self.dims), name, attrs)
        # By these rioxarray knows dimensions that are not called x and y.
        for dim, axis in zip(self.dims, "YX", strict=True):
            if dim not in ("x", "y") and dim in own:
                result = result.assign_coords({dim: result[dim].assign_attrs(axis=axis).variable})
        if (order := tuple(dim for dim in self.like.dims if dim in self.dims)) != self.dims:
            result = result.transpose(..., *order)
        result.encoding.update(grid_mapping="spatial_ref", _FillValue=np.float32("nan"))
        return result
