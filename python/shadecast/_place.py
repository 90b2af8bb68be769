"""One place, as the pandas objects that pvlib takes."""

import datetime as dt
from typing import TYPE_CHECKING, Unpack

import numpy as np
import pandas as pd

from . import _native
from ._records import HOUR, LONGEST, Label, Milliseconds, lengths
from ._report import warn
from ._tables import HeightFrom, bearing
from ._terrain import Dem, Layers, terrain_of
from ._time import Clock, Period, When
from ._vectors import in_degrees, table_of

if TYPE_CHECKING:
    from geopandas import GeoDataFrame, GeoSeries

LIGHT = ["dni", "dhi", "ghi"]

#: The share of its interval that lies before a record's time.
LABELS = {"start": 0.0, "middle": 0.5, "end": 1.0}


class Place:
    """A place with its skyline, from `survey`. It answers for any date without the terrain."""

    def __init__(self, own: _native.Place, clock: Clock) -> None:
        self._own, self._clock = own, clock
        self.longitude: float = own.position[0]
        self.latitude: float = own.position[1]
        #: Of its surface, in metres above sea level.
        self.elevation: float = own.elevation
        self.timezone: str = clock.zone
        #: "ground", "roof", "wall" or "surface".
        self.stands_on: str = own.stands_on
        #: What its answers take for granted: a sentence for each code.
        self.assumptions: dict[str, str] = dict(own.assumptions)

    def __repr__(self) -> str:
        return f"<Place at longitude {self.longitude:.6f}, latitude {self.latitude:.6f}, {self.elevation:.0f} m>"

    @property
    def horizon(self) -> "pd.Series[float]":
        """The skyline's degrees of altitude by azimuth, clockwise from north, as `pvlib.iotools.get_pvgis_horizon`."""
        self._warn(0, 365 * 24 * HOUR)
        return pd.Series(
            self._own.horizon, pd.Index(np.arange(360.0), name="horizon_azimuth"), name="horizon_elevation"
        )

    def vertical_sky_component(self, in_leaf: bool = True) -> float:
        """A window's light from an overcast sky, in percent of that on open, level ground: 39.6 at most."""
        if (percent := self._own.vertical_sky_component(in_leaf)) is None:
            raise ValueError("only a place that was surveyed with facing= has a vertical sky component")
        return percent

    def intervals(self, start: When, end: When | None = None, *, between: str | None = None) -> pd.DataFrame:
        """The `start`, `end` and `hours` of each span of direct sun, in a period as `shadecast.hours` takes it."""
        period = self._clock.period(start, end, between)
        first, last = np.reshape(self._own.intervals(period), (-1, 2)).T
        self._warn(period.start, period.end)
        times = self._clock.times
        return pd.DataFrame({"start": times(first), "end": times(last), "hours": (last - first) / HOUR})

    def hours_range(self, start: When, end: When | None = None, *, between: str | None = None) -> tuple[float, float]:
        """The hours of sun if the buildings whose heights are guessed are high, and if they are low."""
        low, high = self._own.hours_range(self._clock.period(start, end, between))
        return low, high

    def in_sun(self, times: pd.DatetimeIndex) -> "pd.Series[bool]":
        """Whether the centre of the sun shows at each time."""
        times = pd.DatetimeIndex(times)
        instants = self._clock.instants(times)
        states = self._own.in_sun(instants)
        self._warn(min(instants, default=0), max(instants, default=0))
        return pd.Series(states, times, bool, "in_sun")

    def irradiance(
        self,
        weather: pd.DataFrame,
        tilt: float,
        azimuth: float,
        *,
        albedo: float = 0.2,
        label: Label = "middle",
        interval: str | dt.timedelta | None = None,
    ) -> pd.DataFrame:
        """`weather` with the W/m² on a panel behind this skyline, ready for `ModelChain.run_model_from_poa`.

        `weather` has `ghi`, `dni` and `dhi` by time. Each record holds through its interval while the sun moves, and
        `label` says where in that its time lies: `pvlib.iotools.read_epw` gives the start, and `read_tmy3` the end.
        `interval`, such as "3h", or "0s" for instants, is their length in place of the steps of the index.
        """
        if not isinstance(weather, pd.DataFrame) or not isinstance(weather.index, pd.DatetimeIndex):
            raise TypeError("weather must be a DataFrame with a DatetimeIndex")
        if lacking := [name for name in LIGHT if name not in weather]:
            raise ValueError(f"weather lacks the columns {lacking}; pvlib's readers give them with map_variables=True")
        if label not in LABELS:
            raise ValueError(f"label must be one of {list(LABELS)}, not {label!r}")
        instants = np.array(self._clock.instants(weather.index), "int64")
        spans = _spans(weather.index, instants, label, interval)
        starts = instants - (spans * LABELS[label]).astype("int64")
        light = weather[LIGHT].to_numpy(float, na_value=np.nan).clip(min=0)
        found, panel = np.empty((len(instants), 3)), (tilt, azimuth, albedo)
        for span in np.unique(spans).tolist():
            rows = spans == span
            found[rows] = self._own.irradiance(starts[rows].tolist(), span, light[rows].tolist(), panel)
        direct, sky, ground = found.T * np.where(np.isnan(light).any(axis=1), np.nan, 1.0)
        if len(instants):
            self._warn(int(starts.min()), int((starts + spans).max()))
        return weather.assign(
            poa_global=direct + sky + ground,
            poa_direct=direct,
            poa_diffuse=sky + ground,
            poa_sky_diffuse=sky,
            poa_ground_diffuse=ground,
        )

    def _warn(self, start: int, end: int) -> None:
        """In one year the sun takes every path."""
        warn(self._own.warnings(Period(start, min(max(end, start + 1), start + 365 * 24 * HOUR), self.timezone)))


def _spans(
    index: pd.DatetimeIndex, instants: Milliseconds, label: Label, interval: str | dt.timedelta | None
) -> Milliseconds:
    """The length of each record."""
    if interval is not None:
        length = pd.Timedelta(interval) / pd.Timedelta(milliseconds=1)
        if not 0 <= length <= LONGEST or not isinstance(interval, str | dt.timedelta):
            raise ValueError(f'interval must be a time from "0s" to "32D", such as "3h", not {interval!r}')
        return np.full(len(instants), round(length), np.int64)
    if len(index) == 1 and index.freq is not None:
        spans = np.array([((index[0] + index.freq) - index[0]) // pd.Timedelta(milliseconds=1)]).clip(0, LONGEST)
    else:
        spans = lengths(instants, label)
    if (longest := spans.max(initial=0) / HOUR) > 4:
        warn(
            [
                f"records of up to {longest:.0f} hours are taken as means, and the light that this spreads over the "
                'night is lost; give hourly records, or interval="0s" if they are readings of one instant'
            ]
        )
    return spans


def survey(
    dem: Dem,
    at: "tuple[float, float] | GeoSeries | GeoDataFrame",
    *,
    height: float = 0.0,
    height_from: HeightFrom = "auto",
    facing: float | str | None = None,
    timezone: str | None = None,
    zoom: int | None = None,
    **layers: Unpack[Layers],
) -> Place:
    """Traces the skyline `height` metres above the surface, at a longitude and latitude or at one point in any CRS."""
    if not isinstance(at, tuple | list | np.ndarray):
        points = in_degrees(table_of(at, "at"), "at").geometry
        if list(points.geom_type) != ["Point"]:
            raise ValueError("at must hold one point; for several, or for shapes, use sun_hours")
        at = points.x.iloc[0], points.y.iloc[0]
    if len(at) != 2 or not (abs(at[0]) <= 360 and abs(at[1]) <= 90):
        raise ValueError(f"at must be a longitude and a latitude in degrees, or a GeoSeries in any CRS, not {at}")
    place = [float(at[0]), float(at[1])]
    own = _native.Place(terrain_of(dem, layers)._engine, place, (height, height_from, bearing(facing)), zoom)
    return Place(own, Clock.at([place], timezone)[0][0])
