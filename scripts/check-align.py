#!/usr/bin/env python3
"""Checks `shadecast align` against JPL's DE421 and a brute-force line of sight over Terrarium tiles.

Usage: check-align.py SHADECAST TILES ARGUMENTS...   (needs `pip install skyfield skyfield-data pillow pyproj`)
Example: check-align.py shadecast ../shared/terrain/tyrol --target=11.3256,47.1919 --summit --date 2026-12-21
"""

import json
import subprocess
import sys
from datetime import datetime
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pyproj import Geod
from skyfield.api import Loader, wgs84
from skyfield_data import get_skyfield_data_path

Floats = NDArray[np.float64]

# The earth's radius with a terrestrial refraction coefficient of 0.13.
OPTICAL_RADIUS = 6_371_009 / (1 - 0.13)
STEP_METRES = 2.0
# With --summit, ground within so many metres of the top may stand in for it.
CREST_METRES = 500.0

folder = Path(sys.argv[2])
zoom = json.loads((folder / "tiles.json").read_text())["maxzoom"]
geod = Geod(ellps="WGS84")


@cache
def tile(x: int, y: int) -> Floats:
    colours = np.asarray(Image.open(folder / f"{zoom}/{x}/{y}.png").convert("RGB"), dtype=np.float64)
    return np.asarray(colours @ np.array([256, 1, 1 / 256]) - 32768)


def ground(lon: float, lat: float) -> float:
    """Heights sit at pixel centres, and are interpolated bilinearly."""
    size = 256 * 2**zoom
    x, right = divmod((lon / 360 + 0.5) * size - 0.5, 1)
    y, down = divmod((0.5 - np.arcsinh(np.tan(np.radians(lat))) / (2 * np.pi)) * size - 0.5, 1)
    corners = [[tile(c // 256, r // 256)[r % 256, c % 256] for c in (int(x), int(x) + 1)] for r in (int(y), int(y) + 1)]
    return float(np.array([1 - down, down]) @ np.array(corners) @ np.array([1 - right, right]))


def altitude(rise: float, distance: float) -> float:
    return float(np.degrees(np.arctan(rise / distance - distance / (2 * OPTICAL_RADIUS))))


answer = json.loads(subprocess.check_output([sys.argv[1], "align", "--json", "--dem", *sys.argv[2:]]))
load = Loader(get_skyfield_data_path())
planets, timescale = load("de421.bsp"), load.timescale()
misses, covers, crest_misses = [], [], []
for found in answer["alignments"] + answer["nearby"]:
    lon, lat = found["lon"], found["lat"]
    eye = ground(lon, lat) + answer["height_m"]
    target = {key: found.get(f"crest_{key}", value) for key, value in answer["target"].items()}
    azimuth, _, distance = geod.inv(lon, lat, target["lon"], target["lat"])
    top = altitude(target["altitude_m"] - eye, distance)
    observer = planets["earth"] + wgs84.latlon(lat, lon, eye)
    seen = observer.at(timescale.from_datetime(datetime.fromisoformat(found["time"]))).observe(planets[answer["body"]])
    high, toward, _ = seen.apparent().altaz(temperature_C=10, pressure_mbar="standard")
    aside = ((toward.degrees - azimuth + 180) % 360 - 180) * np.cos(np.radians(top))
    misses.append(np.hypot(aside, high.degrees - top))
    steps = np.arange(STEP_METRES, distance - STEP_METRES, STEP_METRES)
    along = np.array([altitude(ground(*geod.fwd(lon, lat, azimuth, at)[:2]) - eye, at) for at in steps])
    covers.append(along.max() - top)
    crest_misses.append(np.hypot(aside, high.degrees - along[steps > distance - CREST_METRES].max(initial=top)))

if not misses:
    sys.exit(f"Nothing aligns: {answer['reason']}")
print(f"{len(misses)} alignments. The centre misses the target by {max(misses):.4f}° at most.")
print(f"Ground covers the target from {sum(cover > 0 for cover in covers)} spots, by {max(0, *covers):.4f}° at most.")
print(f"The centre misses the crest that is seen by {max(crest_misses):.4f}° at most.")
