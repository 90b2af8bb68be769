"""A tour from the town up the mountain to its west."""

import numpy as np
from ground import elevation, position
from scipy.ndimage import uniform_filter1d
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

STEP = 30
START = (-180, 50)


def gpx() -> str:
    """The cheapest way to the highest ground within 5 km, where steep steps cost more. It has no times."""
    east, north = np.meshgrid(START[0] - STEP * np.arange(170.0), START[1] + STEP * np.arange(-70.0, 70))
    heights = elevation(east, north).ravel()
    cells = np.arange(heights.size).reshape(east.shape)
    rows, columns = cells.shape
    sources, targets, costs = [], [], []
    for down, across in ((0, 1), (1, 0), (1, 1), (1, -1), (1, 2), (2, 1), (1, -2), (2, -1)):
        here = cells[: rows - down, max(-across, 0) : columns - max(across, 0)].ravel()
        there, length = here + down * columns + across, STEP * np.hypot(down, across)
        sources.append(here)
        targets.append(there)
        costs.append(length * (1 + (np.abs(heights[there] - heights[here]) / length / 0.25) ** 4))
    graph = coo_array((np.concatenate(costs), (np.concatenate(sources), np.concatenate(targets))), (cells.size,) * 2)
    _, onward = dijkstra(graph.tocsr(), directed=False, indices=heights.argmax(), return_predecessors=True)
    way = [cells[rows // 2, 0]]
    while onward[way[-1]] >= 0:
        way.append(onward[way[-1]])
    smooth = (uniform_filter1d(axis.ravel()[way], 3, mode="nearest") for axis in (east, north))
    points = (position(x, y) for x, y in zip(*smooth, strict=True))
    lines = "".join(f'<trkpt lat="{lat:.5f}" lon="{lon:.5f}"/>\n' for lon, lat in points)
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<gpx version="1.1" creator="Shadecast" xmlns="http://www.topografix.com/GPX/1/1">\n'
        f"<trk><name>Invented tour</name><trkseg>\n{lines}</trkseg></trk>\n</gpx>\n"
    )
