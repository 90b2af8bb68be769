"""Makes tests/reference/sample.json: shade, hours and skylines on the built-in sample, by brute force.

pip install pvlib pyproj rasterio && python scripts/make-reference.py

It follows docs/reference/shade-model.md in float64, and shares no code with Shadecast. The sun is pvlib's and the
lines of sight are PROJ's geodesics. Each line is marched alone over the finest tiles, in steps of half a texel.
"""

import json
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pvlib
import rasterio
from numpy.typing import NDArray
from pyproj import Geod

Floats = NDArray[np.float64]

ROOT = Path(__file__).resolve().parent.parent
SAMPLE = ROOT / "tiles-cache" / "sample"
TILE = 256
WGS84 = Geod(ellps="WGS84")

# Light bends with the ground by 0.13 of the earth's curvature.
OPTICAL_RADIUS_M = 6_371_008.8 / (1 - 0.13)
DISC_RADIUS_DEG = 0.265
# Farther than from corner to corner of the sample. A geodesic is straight to 2 cm between knots.
KNOTS_M = np.arange(0.0, 46_000.0, 1000.0)

# West, south, east and north of two kilometres of hills in the middle of the sample.
BOUNDS = (-84.262, 36.270, -84.242, 36.286)
SHADE_SIDE = 40
SHADE_TIMES = ("2026-12-21T14:00:00Z", "2026-03-20T22:45:00Z", "2026-06-21T11:20:00Z")
# Pixels of under three texels, which Shadecast too judges at their centres.
HOURS_SIDE = 24
HOURS_STEP_MINUTES = 4
# Dates on the sample's clock, with their midnights.
DAYS = {"2026-12-21": "2026-12-21T05:00:00Z", "2026-06-21": "2026-06-21T04:00:00Z"}
# Longitude, latitude and the eye's metres above the ground: a valley, a slope, and a mast on the highest top.
PLACES = ((-84.25, 36.28, 0.0), (-84.3, 36.35, 2.0), (-84.231, 36.198, 30.0))
SKYLINE_STEP_DEG = 5
INTERVAL_STEP_S = 5


def mercator(lon: Floats, lat: Floats) -> tuple[Floats, Floats]:
    """Positions as shares of the world's width and height."""
    return (lon + 180) / 360, (1 - np.arcsinh(np.tan(np.radians(lat))) / np.pi) / 2


def read_tile(path: Path) -> Floats:
    """The metres in a Terrarium image."""
    warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
    with rasterio.open(path) as image:
        red, green, blue = image.read().astype(np.float64)
    return np.asarray(256 * red + green + blue / 256 - 32768)


@dataclass
class Terrain:
    """The finest tiles as one image. Texels whose centres lie beyond the bounds are NaN."""

    heights: Floats
    first_column: int
    first_row: int
    world_texels: int

    @staticmethod
    def load() -> "Terrain":
        description = json.loads((SAMPLE / "tiles.json").read_text())
        zoom = description["maxzoom"]
        paths = {(int(path.parent.name), int(path.stem)): path for path in (SAMPLE / str(zoom)).glob("*/*.png")}
        xs = sorted({x for x, _ in paths})
        ys = sorted({y for _, y in paths})
        tiles = [[read_tile(paths[x, y]) for x in xs] for y in ys]
        terrain = Terrain(np.block(tiles), xs[0] * TILE, ys[0] * TILE, TILE << zoom)

        west, south, east, north = description["bounds"]
        (left, right), (top, bottom) = terrain.texel_at(np.array([west, east]), np.array([north, south]))
        rows, columns = np.indices(terrain.heights.shape)
        terrain.heights[(columns < left) | (columns > right) | (rows < top) | (rows > bottom)] = np.nan
        return terrain

    def texel_at(self, lon: Floats, lat: Floats) -> tuple[Floats, Floats]:
        """Columns and rows in the image, which are whole at a texel's centre."""
        x, y = mercator(lon, lat)
        return x * self.world_texels - self.first_column - 0.5, y * self.world_texels - self.first_row - 0.5

    def interpolate(self, columns: Floats, rows: Floats) -> Floats:
        """Bilinear heights. The image's rim is NaN, so whatever lies beyond it is too."""
        left = np.clip(np.floor(columns), 0, self.heights.shape[1] - 2).astype(int)
        top = np.clip(np.floor(rows), 0, self.heights.shape[0] - 2).astype(int)
        east = columns - left
        south = rows - top
        upper = self.heights[top, left] * (1 - east) + self.heights[top, left + 1] * east
        lower = self.heights[top + 1, left] * (1 - east) + self.heights[top + 1, left + 1] * east
        return np.asarray(upper * (1 - south) + lower * south)

    def elevation(self, lon: float, lat: float) -> float:
        return float(self.interpolate(*self.texel_at(np.array([lon]), np.array([lat])))[0])

    def skyline(self, lon: float, lat: float, eye_m: float, azimuths: Floats) -> Floats:
        """The skyline's degrees toward each azimuth, for an eye so many metres above the sea."""
        half_texel_m = WGS84.inv(lon, lat, lon + 180 / self.world_texels, lat)[2]
        distances = np.arange(half_texel_m, KNOTS_M[-1], half_texel_m)
        drop = distances**2 / (2 * OPTICAL_RADIUS_M)
        sea_horizon = -np.sqrt(2 * max(eye_m, 0) / OPTICAL_RADIUS_M)
        each_knot = np.ones_like(KNOTS_M)
        slopes = []
        for azimuth in azimuths:
            lons, lats, _ = WGS84.fwd(lon * each_knot, lat * each_knot, azimuth * each_knot, KNOTS_M)
            columns, rows = (np.interp(distances, KNOTS_M, knots) for knots in self.texel_at(lons, lats))
            slopes.append(np.nanmax((self.interpolate(columns, rows) - eye_m - drop) / distances, initial=sea_horizon))
        return np.asarray(np.degrees(np.arctan(slopes)))


def clearance(terrain: Terrain, lon: float, lat: float, height_m: float, times: pd.DatetimeIndex) -> Floats:
    """The degrees by which the sun's centre stands above a place's skyline. At night it is minus infinity."""
    eye_m = terrain.elevation(lon, lat) + height_m
    sun = pvlib.solarposition.spa_python(times, lat, lon, altitude=eye_m, delta_t=None)
    true_altitudes = sun["elevation"].to_numpy()
    # SPA's refraction at 10 degrees Celsius, which keeps its value below the horizon.
    held = np.maximum(true_altitudes, -0.83337)
    pressure_ratio = pvlib.atmosphere.alt2pres(eye_m) / 101_000
    altitudes = true_altitudes + pressure_ratio * 1.02 / (60 * np.tan(np.radians(held + 10.3 / (held + 5.11))))
    is_up = altitudes > -3
    degrees = np.full(len(times), -np.inf)
    degrees[is_up] = altitudes[is_up] - terrain.skyline(lon, lat, eye_m, sun["azimuth"].to_numpy()[is_up])
    return degrees


def pixel_centres(side: int) -> list[tuple[float, float]]:
    """Longitudes and latitudes in a square Web Mercator image of BOUNDS, row by row from the north."""
    west, south, east, north = BOUNDS
    _, (top, bottom) = mercator(np.array([west, east]), np.array([north, south]))
    shares = (np.arange(side) + 0.5) / side
    lats = np.degrees(np.arctan(np.sinh(np.pi * (1 - 2 * (top + (bottom - top) * shares)))))
    return [(west + (east - west) * share, lat) for lat in lats for share in shares]


def shade(terrain: Terrain) -> dict[str, list[str]]:
    """For each time, rows of `.` for sun, `#` for shade, and `?` where the skyline cuts the disc."""
    times = pd.DatetimeIndex(SHADE_TIMES)
    degrees = np.array([clearance(terrain, lon, lat, 0, times) for lon, lat in pixel_centres(SHADE_SIDE)])
    marks = np.select([degrees > DISC_RADIUS_DEG, degrees < -DISC_RADIUS_DEG], [".", "#"], "?")
    images = marks.T.reshape(-1, SHADE_SIDE, SHADE_SIDE)
    return {time: ["".join(row) for row in image] for time, image in zip(SHADE_TIMES, images, strict=True)}


def steps_of_day(midnight: str, step_s: int) -> pd.DatetimeIndex:
    """The middle of each step."""
    return pd.DatetimeIndex(pd.Timestamp(midnight) + pd.to_timedelta(np.arange(step_s / 2, 86_400, step_s), "s"))


def minutes_of_sun(terrain: Terrain, midnight: str) -> list[str]:
    """Rows of each pixel's minutes."""
    times = steps_of_day(midnight, 60 * HOURS_STEP_MINUTES)
    lit = [np.sum(clearance(terrain, lon, lat, 0, times) > 0) for lon, lat in pixel_centres(HOURS_SIDE)]
    return [" ".join(map(str, row)) for row in HOURS_STEP_MINUTES * np.reshape(lit, (HOURS_SIDE, HOURS_SIDE))]


def intervals(terrain: Terrain, lon: float, lat: float, height_m: float, midnight: str) -> list[list[str]]:
    """The start and the end of each span of sun."""
    is_lit = clearance(terrain, lon, lat, height_m, steps_of_day(midnight, INTERVAL_STEP_S)) > 0
    changes = np.flatnonzero(np.diff(is_lit, prepend=False, append=False))
    edges = [(pd.Timestamp(midnight) + pd.Timedelta(seconds=INTERVAL_STEP_S * step)).isoformat() for step in changes]
    return [edges[first : first + 2] for first in range(0, len(edges), 2)]


def place(terrain: Terrain, lon: float, lat: float, height_m: float) -> dict[str, Any]:
    elevation_m = terrain.elevation(lon, lat)
    skyline = terrain.skyline(lon, lat, elevation_m + height_m, np.arange(0.0, 360.0, SKYLINE_STEP_DEG))
    return {
        "at": f"{lon},{lat}",
        "height_m": height_m,
        "elevation_m": round(elevation_m, 2),
        "horizon_deg": " ".join(f"{altitude:.3f}" for altitude in skyline),
        "intervals": {date: intervals(terrain, lon, lat, height_m, midnight) for date, midnight in DAYS.items()},
    }


def main() -> None:
    terrain = Terrain.load()
    reference = {
        "made_by": f"scripts/make-reference.py, with pvlib {pvlib.__version__}",
        "bounds": ",".join(map(str, BOUNDS)),
        "shade": shade(terrain),
        "step_minutes": HOURS_STEP_MINUTES,
        "minutes_of_sun": {date: minutes_of_sun(terrain, midnight) for date, midnight in DAYS.items()},
        "places": [place(terrain, *at) for at in PLACES],
    }
    path = ROOT / "tests" / "reference" / "sample.json"
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(reference, indent=1) + "\n")


if __name__ == "__main__":
    main()
