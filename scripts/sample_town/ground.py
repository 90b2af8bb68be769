"""Where the town lies, and the built-in sample's elevation there."""

from functools import cache
from pathlib import Path

import numpy as np
import pyproj
from PIL import Image
from scipy.ndimage import map_coordinates

Numbers = np.typing.NDArray[np.float64]

REPOSITORY = Path(__file__).resolve().parents[2]
LON, LAT = -84.217, 36.304
ZONE = "America/New_York"

#: Metres east and north of the town's middle.
LOCAL = pyproj.Proj(proj="aeqd", lon_0=LON, lat_0=LAT, ellps="WGS84")

ZOOM, COLUMNS, ROWS = 12, range(1087, 1092), range(1602, 1607)


def position(east: float, north: float) -> list[float]:
    """Longitude and latitude, to a centimetre."""
    return [round(degrees, 7) for degrees in LOCAL(east, north, inverse=True)]


@cache
def _heights() -> Numbers:
    def tile(x: int, y: int) -> Numbers:
        colours = np.array(Image.open(REPOSITORY / f"tiles-cache/sample/{ZOOM}/{x}/{y}.png").convert("RGB"), float)
        return np.asarray(colours @ [256, 1, 1 / 256] - 32768)

    return np.block([[tile(x, y) for x in COLUMNS] for y in ROWS])


def elevation(east: Numbers, north: Numbers) -> Numbers:
    """Metres above the sea, interpolated between the tiles' heights as Shadecast does."""
    lon, lat = LOCAL(east, north, inverse=True)
    x = (lon + 180) / 360 * 2**ZOOM - COLUMNS[0]
    y = (1 - np.arcsinh(np.tan(np.radians(lat))) / np.pi) / 2 * 2**ZOOM - ROWS[0]
    return np.asarray(map_coordinates(_heights(), [256 * y - 0.5, 256 * x - 0.5], order=1))
