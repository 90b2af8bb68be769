"""A simulated lidar survey of one block of the town."""

import datetime
import io

import laspy
import numpy as np
import pyproj
from ground import LOCAL, elevation
from plan import SURVEYED, Building, Tree

CRS = "EPSG:32616"
PULSES_PER_M2 = 6.5
GROUND, VEGETATION, BUILDING = 2, 5, 6


def survey(random: np.random.Generator, buildings: list[Building], trees: list[Tree]) -> bytes:
    """Classified LAZ, with one return for each pulse. Three pulses in ten pass a crown."""
    west, south, east, north = SURVEYED
    step = PULSES_PER_M2**-0.5
    x, y = (axis.ravel() for axis in np.meshgrid(np.arange(west, east, step), np.arange(south, north, step)))
    x, y = x + random.uniform(0, step, x.size), y + random.uniform(0, step, y.size)
    z, classes = elevation(x, y), np.full(x.size, GROUND, "uint8")

    for tree in trees:
        outward = np.hypot(x - tree.east, y - tree.north) / (tree.diameter / 2)
        hit = (outward < 1) & (random.random(x.size) < 0.7)
        top = tree.height * (1 - 0.35 * outward[hit] ** 2)
        # Most returns come from near the top, and a few from as low as the crown's foot.
        z[hit] = elevation(x[hit], y[hit]) + top - (top - tree.height / 4) * random.random(hit.sum()) ** 3
        classes[hit] = VEGETATION

    for building in buildings:
        w, s, e, n = building.box
        hit = (x > w) & (x < e) & (y > s) & (y < n)
        across = (2 * y[hit] - s - n) / (n - s) if e - w > n - s else (2 * x[hit] - w - e) / (e - w)
        foot = elevation(np.array([(w + e) / 2]), np.array([(s + n) / 2]))
        z[hit] = foot + (building.height or 0) - building.roof_rise * np.abs(across)
        classes[hit] = BUILDING

    eastings, northings = pyproj.Transformer.from_crs(LOCAL.crs, CRS, always_xy=True).transform(x, y)
    header = laspy.LasHeader(version="1.4", point_format=6)
    header.offsets, header.scales = np.floor([eastings.min(), northings.min(), 0]), np.full(3, 0.01)
    header.creation_date, header.generating_software = datetime.date(2026, 1, 1), "Shadecast, simulated"
    header.add_crs(pyproj.CRS(CRS))
    cloud = laspy.LasData(header)
    cloud.x, cloud.y, cloud.z = eastings, northings, z + random.normal(0, 0.02, x.size)
    cloud.classification = classes
    cloud.return_number = cloud.number_of_returns = np.ones(x.size, "uint8")
    packed = io.BytesIO()
    cloud.write(packed, do_compress=True)
    return packed.getvalue()
