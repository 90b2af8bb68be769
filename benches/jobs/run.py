"""Roofs, facades, parcels and a walk, each beside its yardstick, in CPU seconds. The data is that of SHADECAST_SHARED.

`facades` needs `pip install pyradiance`.
"""

import argparse
import itertools
import os
import resource
import subprocess
import tempfile
from pathlib import Path

import geopandas
import numpy as np
import pandas as pd
import pvlib
import pyproj
import shapely
from numpy.typing import NDArray

PROGRAM = os.path.abspath(os.environ["SHADECAST_BIN"])
SHARED = Path(os.environ["SHADECAST_SHARED"]).resolve()
TOWN, LEVEL = SHARED / "reference/town.geojson", SHARED / "reference/level.tif"
YEAR = ("--from", "2026-01-01", "--to", "2026-12-31")

#: Metres east and north of the town's middle, and the level of its ground.
LON, LAT, GROUND = 24.9443, 60.1716, 20
PLOT = f"+proj=aeqd +lon_0={LON} +lat_0={LAT} +ellps=WGS84"


def timed(*command: str | Path, given: bytes = b"") -> tuple[float, bytes]:
    """The CPU seconds of a process, and what it prints."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    printed = subprocess.run(command, check=True, capture_output=True, input=given).stdout
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, printed


def seconds(*arguments: str | Path) -> float:
    return timed(PROGRAM, *arguments, "--offline")[0]


def roofs() -> None:
    folder = SHARED / "samples/elevation/bilbao"
    scene: list[str | Path] = ["--dem", folder / "DEM.tif", "--above-ground", folder / "BDSM.tif"]
    scene += ["--weather", SHARED / "samples/weather/bilbao-tmyx.epw"]
    energy = seconds("energy", *scene, *YEAR, "--like", folder / "BDSM.tif", "--backend", "cpu", "-o", "energy.tif")
    own = seconds("roofs", *scene, "-o", "roofs.csv")
    faces = pd.read_csv("roofs.csv")
    print(f"Roofs: {len(faces)} faces, {faces.panels.sum()} panels, {own:.1f} s: {own / energy:.2f} times the map")


def suns(minutes: float) -> NDArray[np.float64]:
    """The way to each sun of the year that is up."""
    times = pd.date_range("2026-01-01", "2027-01-01", freq=pd.Timedelta(minutes=minutes), tz="UTC")
    seen = pvlib.solarposition.spa_python(times, LAT, LON, temperature=10)
    altitude, azimuth = np.radians(seen[seen.apparent_elevation > 0][["apparent_elevation", "azimuth"]].to_numpy()).T
    return np.column_stack([np.sin(azimuth), np.cos(azimuth), np.tan(altitude)])


def radiance_scene() -> None:
    """The town's walls. A ray that leaves a wall upward meets no flat roof without meeting a wall first."""
    import pyradiance

    town, lines = geopandas.read_file(TOWN).to_crs(PLOT), ["void plastic stone 0 0 5 .5 .5 .5 0 0"]
    for outline, height in zip(town.geometry, town.height, strict=True):
        for ring in shapely.get_rings(shapely.get_parts(outline)):
            corners = shapely.get_coordinates(ring)
            for (x, y), (u, v) in itertools.pairwise(corners):
                lines.append(f"stone polygon wall 0 0 12 {x} {y} 0 {u} {v} 0 {u} {v} {height} {x} {y} {height}")
    Path("town.rad").write_text("\n".join(lines))
    Path("town.oct").write_bytes(pyradiance.oconv("town.rad", warning=False))


def radiance(samples: pd.DataFrame, minutes: float) -> tuple[float, NDArray[np.float64]]:
    """Its CPU seconds, and its hours for each sample, from one ray to each sun that the sample faces."""
    import pyradiance

    ways, facing = suns(minutes), np.radians(samples.facing_deg.to_numpy())
    eyes = np.column_stack([*pyproj.Proj(PLOT)(samples.lon, samples.lat), samples.elevation_m - GROUND])
    sample, sun = np.nonzero(np.column_stack([np.sin(facing), np.cos(facing)]) @ ways[:, :2].T > 0)
    command = [str(pyradiance.BINPATH / "rtrace"), "-h", "-w", "-fff", "-oL", "town.oct"]
    taken, lengths = timed(*command, given=np.hstack([eyes[sample], ways[sun]]).astype("f4").tobytes())
    lit = np.bincount(sample, np.frombuffer(lengths, "f4") > 1e6, len(samples))
    return taken - timed(*command)[0], lit * minutes / 60


def facades() -> None:
    own = seconds("facades", "--dem", LEVEL, "--buildings", TOWN, *YEAR, "--spacing", "3.8", "-o", "facades.csv")
    samples = pd.read_csv("facades.csv")
    radiance_scene()
    # Its time is that of a sun every hour, on every 25th sample, times 25. Its hours are from a sun every 13 minutes.
    theirs, judged = 25 * radiance(samples[::25], 60)[0], samples[::200]
    hours = radiance(judged, 13)[1]
    misses = abs(judged.sun_hours.to_numpy() - hours)
    print(
        f"Facades: {len(samples)} samples, {own:.1f} s: {theirs / own:.1f} times faster than Radiance's {theirs:.0f} s"
    )
    print(f"  {1 - misses.sum() / hours.sum():.2%} of the hours agree; the worst sample is {misses.max():.0f} h off")


def parcels() -> None:
    """Squares of 20 m that cover the town, which is repeated as far as they reach."""
    town, first = geopandas.read_file(TOWN).to_crs(PLOT), 0.0
    for across in (100, 317):
        edges = 20 * (np.arange(across) - across / 2)
        x, y = (axis.ravel() for axis in np.meshgrid(edges, edges))
        geopandas.GeoSeries(shapely.box(x, y, x + 20, y + 20), crs=PLOT).to_crs(4326).to_file("parcels.geojson")
        steps = [step * np.arange(-(count := round(10 * across / step)), count + 1) for step in (1020, 1680)]
        copies = [town.set_geometry(town.translate(east, north)) for east in steps[0] for north in steps[1]]
        geopandas.GeoDataFrame(pd.concat(copies)).to_crs(4326).to_file("towns.geojson")
        scene: list[str | Path] = ["--dem", LEVEL, "--buildings", "towns.geojson"]
        taken = seconds("markers", "parcels.geojson", *scene, "--date", "2026-03-21", "-o", "parcels.csv")
        first = first or taken
        print(f"Parcels: {across**2} in {taken:.1f} s, {taken / first:.1f} times the first")


def walk() -> None:
    extract = SHARED / "samples/streets/helsinki.osm.pbf"
    scene: list[str | Path] = ["--dem", LEVEL, "--buildings", extract, "--start", "2026-07-15T14:00"]
    ends = ["--at=24.9375,60.1652", "--target=24.9515,60.1782"]
    own = min(seconds("walk", "--streets", extract, *ends, *scene, "-o", "walk.gpx") for _ in range(3))
    route = min(seconds("route", "walk.gpx", *scene) for _ in range(3))
    metres = geopandas.read_file("walk.gpx", layer="tracks").to_crs(PLOT).length[0]
    print(f"Walk: {metres:.0f} m in {own:.2f} s: {own / route:.1f} times its route")


if __name__ == "__main__":
    races = {race.__name__: race for race in (roofs, facades, parcels, walk)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(races)} [default: all]")
    names = parser.parse_args().names or races
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        for name in names:
            races[name]()
