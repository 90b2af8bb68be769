"""One place, as the pandas objects that pvlib takes."""

import datetime as dt
import os
from typing import TYPE_CHECKING, Literal, Unpack

import numpy as np
import pandas as pd

from . import _native
from ._in_model import InModel, check_unset, height_from_of, located
from ._records import HOUR, LONGEST, Label, Milliseconds, lengths
from ._report import Record, sentences, warn
from ._stance import HeightFrom, Point, bearing, eye, lon_lat, position
from ._terrain import Dem, Layers, Terrain, terrain_of
from ._time import Clock, Period, When

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

LIGHT = ["dni", "dhi", "ghi"]
MONTHLY = ("open_kwh_m2", "shaded_kwh_m2", "kwh_per_kwp")

#: The share of its interval that lies before a record's time.
LABELS = {"start": 0.0, "middle": 0.5, "end": 1.0}


class Place:
    """A place with its skyline, from `survey`. It answers for any date."""

    def __init__(self, own: _native.Place, clock: Clock, terrain: Terrain, query: Record) -> None:
        self._own, self._clock, self._terrain, self._query = own, clock, terrain, query
        self.longitude: float = own.position[0]
        self.latitude: float = own.position[1]
        self.elevation: float = own.elevation
        """Of its surface, in metres above sea level."""
        self.timezone: str = clock.zone
        self.stands_on: str = own.stands_on
        """"ground", "roof", "wall" or "surface"."""
        self.assumptions: dict[str, str] = {each["code"]: each["sentence"] for each in own.assumptions}
        """What its answers take for granted: a sentence for each code."""

    def __repr__(self) -> str:
        return f"<Place at longitude {self.longitude:.6f}, latitude {self.latitude:.6f}, {self.elevation:.0f} m>"

    @property
    def horizon(self) -> "pd.Series[float]":
        """The skyline's degrees of altitude by azimuth, clockwise from north, as `pvlib.iotools.get_pvgis_horizon`."""
        self._warn(0, 365 * 24 * HOUR)
        return pd.Series(
            self._own.horizon, pd.Index(np.arange(360.0), name="horizon_azimuth"), name="horizon_elevation"
        )

    def horizon_file(self, format: Literal["csv", "pvgis", "pvsyst", "forecast-solar", "open-meteo"]) -> str:
        """The skyline as the text that another program imports. Crowns and overhangs count as solid."""
        self._warn(0, 365 * 24 * HOUR)
        return self._own.horizon_file(format)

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

    def moon(self, start: When, end: When | None = None) -> pd.DataFrame:
        """The moon by day: its hours above the skyline, those of them in the dark, and its phase.

        `first_moon` and `last_moon` are over the skyline, and `moonrise` and `moonset` over a flat horizon.
        """
        answer = self._ask({"body": "moon", "period": self._clock.period(start, end).query()})
        days = pd.DataFrame(answer["days"])
        spans = days.pop("intervals")
        times = {
            "first_moon": [each[0]["start"] if each else None for each in spans],
            "last_moon": [each[-1]["end"] if each else None for each in spans],
            **{name: [day[name] for day in answer["days"]] for name in ("moonrise", "moonset")},
        }
        days = days.assign(**{name: self._clock.parsed(texts) for name, texts in times.items()})
        return self._with_attrs(days.set_index(pd.PeriodIndex(days.pop("date"), freq="D", name="date")), answer)

    def takers(self, start: When, end: When | None = None) -> "GeoDataFrame":
        """The `hours` of sun that each ridge, building and tree takes, the most first, with its outline or crest."""
        import geopandas
        import shapely

        def shape(outline: list[list[float]], place: Record) -> object:
            if len(outline) < 2:
                return shapely.Point(place["lon"], place["lat"])
            is_closed = len(outline) > 3 and outline[0] == outline[-1]
            return shapely.Polygon(outline) if is_closed else shapely.LineString(outline)

        period = self._clock.period(start, end)
        found = self._own.takers(period)
        self._warn(period.start, period.end)
        columns = ["kind", "label", "name", "guessed", "hours", "distance_m", "azimuth_deg"]
        shapes = [shape(taker["outline"], taker["position"]) for taker in found]
        table = geopandas.GeoDataFrame(pd.DataFrame(found, columns=columns), geometry=shapes, crs=4326)
        table.attrs = self._terrain._attrs(sentences(self._own.assumptions), self._own.warnings(period))
        return table

    def energy(
        self,
        year: int,
        tilt: float | None = None,
        azimuth: float | None = None,
        *,
        weather: str | os.PathLike[str] | None = None,
        turbidity: float | None = None,
        albedo: float | None = None,
    ) -> pd.DataFrame:
        """Each month's kWh/m² on a panel, with a flat horizon and behind the skyline.

        The panel is level and faces the equator, or is the window itself. In a file of `weather`, or in the scene's,
        the table also has the yield `kwh_per_kwp`, and its `attrs` the `shading_loss` and the `best_tilt_deg`.
        """
        if weather is not None and turbidity is not None:
            raise ValueError("turbidity is that of a clear sky, and has no meaning with weather")
        given = {"tilt": tilt, "azimuth": azimuth, "turbidity": turbidity, "albedo": albedo}
        panel = {name: float(value) for name, value in given.items() if value is not None}
        answer = self._ask({"period": {"from": f"{int(year):04}-01-01"}, "panel": panel}, weather)
        figures = (turbidity is None and answer.get("weather_energy")) or answer["clear_sky_energy"]
        warn(doubts := figures.pop("warnings", []))
        months = {name: list(figures.pop(name)) for name in MONTHLY if name in figures}
        table = pd.DataFrame(months, pd.period_range(f"{int(year):04}-01", periods=12, freq="M", name="month"))
        table.attrs = figures
        return self._with_attrs(table, answer | {"warnings": answer["warnings"] + doubts})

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

    def _ask(self, query: Record, weather: str | os.PathLike[str] | None = None) -> Record:
        return self._terrain._ask(self._query | query, self.timezone, weather)

    def _with_attrs(self, table: pd.DataFrame, answer: Record) -> pd.DataFrame:
        table.attrs = {**table.attrs, **self._terrain._attrs(sentences(answer["assumptions"]), answer["warnings"])}
        return table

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
    at: "Point | tuple[float, float, float]",
    *,
    height: float = 0.0,
    height_from: HeightFrom = "auto",
    facing: float | str | None = None,
    in_model: InModel = False,
    summit: bool = False,
    timezone: str | None = None,
    zoom: int | None = None,
    **layers: Unpack[Layers],
) -> Place:
    """Traces the skyline `height` metres above the surface, at a longitude and latitude or at one point in any CRS.

    `summit` moves the place to the data's own top within 150 m, if there is one. With `in_model`, which is True or the
    name of a model's file, `at` is that model's own x, y and z, and `facing` counts from its north.
    """
    terrain = terrain_of(dem, layers)
    if in_model:
        check_unset(height, height_from)
        [found] = located(terrain, in_model, [at], [facing])
        at, height, facing = (found["at"]["lon"], found["at"]["lat"]), found["height"], found["facing"]
        height_from = height_from_of([found])
    place = lon_lat(at, "at")
    stance = eye(height, height_from, zoom) | {"facing": bearing(facing)}
    query = {"ask": "place", "at": position(place), "eye": stance, "summit": summit}
    return Place(
        _native.Place(terrain._engine, place, stance, summit), Clock.at([place], timezone)[0][0], terrain, query
    )
