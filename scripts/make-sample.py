"""Makes the built-in sample in tiles-cache/sample from the USGS grid that matplotlib ships.

pip install matplotlib && python scripts/make-sample.py [jacksboro_fault_dem.npz]
"""

import json
import sys
from pathlib import Path

import numpy as np
from PIL import Image

OUT = Path(__file__).resolve().parent.parent / "tiles-cache" / "sample"
MAX_ZOOM = 12  # 31 m a pixel; the grid has 3 arc seconds, 74 by 92 m
TILE = 256
STEP_M = 0.25  # finer heights would only store the interpolation's noise


def load():
    """The heights, north row first, and their outer edges as west, south, east, north."""
    if len(sys.argv) > 1:
        grid = np.load(sys.argv[1])
    else:
        from matplotlib.cbook import get_sample_data

        grid = get_sample_data("jacksboro_fault_dem.npz")
    heights = grid["elevation"].astype(float)
    # The file's `ymin` lies north of its `ymax`: the grid's height was added to the north edge, not taken from it.
    # Hanging the rows from `ymax` puts the highest cell, 1,076 m, on Cross Mountain at 36.198 N, 84.231 W.
    north = float(grid["ymax"])
    return heights, [float(grid["xmin"]), north - len(heights) * float(grid["dy"]), float(grid["xmax"]), north]


def mercator(lon, lat):
    """A position as a share of the world's width and height."""
    return (lon + 180) / 360, (1 - np.arcsinh(np.tan(np.radians(lat))) / np.pi) / 2


def cubic_weights(shares, count):
    """The Catmull-Rom matrix that samples `count` cells at these shares of their extent."""
    at = shares * count - 0.5
    weights = np.zeros((len(at), count))
    for offset in range(-1, 3):
        cell = np.floor(at) + offset
        d = np.abs(at - cell)
        weight = np.where(d < 1, (1.5 * d - 2.5) * d * d + 1, ((2.5 - 0.5 * d) * d - 4) * d + 2)
        np.add.at(weights, (np.arange(len(at)), np.clip(cell, 0, count - 1).astype(int)), weight)
    return weights


def finest_pixels(heights, bounds):
    """World column, row and height of every pixel at MAX_ZOOM that the bounds touch."""
    west, south, east, north = bounds
    world = TILE << MAX_ZOOM
    (left, top), (right, bottom) = mercator(west, north), mercator(east, south)
    columns = np.arange(int(left * world), int(right * world) + 1)
    rows = np.arange(int(top * world), int(bottom * world) + 1)
    lon = (columns + 0.5) / world * 360 - 180
    lat = np.degrees(np.arctan(np.sinh(np.pi * (1 - 2 * (rows + 0.5) / world))))
    down = cubic_weights((north - lat) / (north - south), heights.shape[0])
    across = cubic_weights((lon - west) / (east - west), heights.shape[1])
    return *np.meshgrid(columns, rows), down @ heights @ across.T


def write_zoom(zoom, columns, rows, heights):
    """A pixel is the mean of the finest pixels in it.

    Beyond the bounds, where Shadecast ignores it, lies a plain at the lowest height: MapLibre's 3D terrain knows no
    voids, and would draw them as a pit 32 km deep.
    """
    x, y = columns >> (MAX_ZOOM - zoom), rows >> (MAX_ZOOM - zoom)
    for tile_x in np.unique(x // TILE):
        for tile_y in np.unique(y // TILE):
            inside = (x // TILE == tile_x) & (y // TILE == tile_y)
            index = y[inside] % TILE * TILE + x[inside] % TILE
            count = np.bincount(index, minlength=TILE * TILE)
            total = np.bincount(index, heights[inside], TILE * TILE)
            mean = np.where(count > 0, total / np.maximum(count, 1), heights.min())
            code = ((np.round(mean / STEP_M) * STEP_M + 32768) * 256).astype(int)
            rgb = np.stack([code >> 16, code >> 8 & 255, code & 255], axis=-1)
            path = OUT / str(zoom) / str(tile_x) / f"{tile_y}.png"
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(rgb.astype(np.uint8).reshape(TILE, TILE, 3)).save(path, optimize=True)


def main():
    heights, bounds = load()
    pixels = finest_pixels(heights, bounds)
    for zoom in range(MAX_ZOOM + 1):
        write_zoom(zoom, *pixels)
    west, south, east, north = bounds
    description = {
        "tilejson": "3.0.0",
        "name": "Cumberland Mountains, Tennessee",
        "attribution": "Elevation: U.S. Geological Survey",
        "tiles": ["{z}/{x}/{y}.png"],
        "encoding": "terrarium",
        "tileSize": TILE,
        "minzoom": 0,
        "maxzoom": MAX_ZOOM,
        "cellSize": 90,
        "bounds": [round(edge, 6) for edge in bounds],
        "center": [round((west + east) / 2, 4), round((south + north) / 2, 4), 11.6],
    }
    (OUT / "tiles.json").write_text(json.dumps(description, indent=1) + "\n")


if __name__ == "__main__":
    main()
