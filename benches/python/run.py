"""A year by month at 30 m from Python: against the command line, and on one and two workers, up to a whole country.

The terrain is the Tyrol of SHADECAST_SHARED, mirrored again and again, to 200 km beyond the country on every side.
"""

import argparse
import compileall
import math
import os
import resource
import subprocess
import sys
import sysconfig
import tempfile
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import distributed
import numpy as np
import rasterio
import xarray as xr

import shadecast

CRS, CELL, MARGIN = "EPSG:32633", 30, 6667
WEST, NORTH = 300_000, 5_400_000

#: Columns and rows: 84,000 km², as Austria has, and a tenth of that.
COUNTRY, TENTH = (13_334, 7_000), (4_557, 2_048)

SCRIPT = """
import sys, shadecast
shadecast.write(shadecast.hours(sys.argv[1], "2026", like=sys.argv[2], by="month"), sys.argv[3], overwrite=True)
"""


def make_terrain(path: Path) -> None:
    tiles = Path(os.environ["SHADECAST_SHARED"]) / "terrain/tyrol/12"

    def heights(x: int, y: int) -> np.ndarray:
        with warnings.catch_warnings(action="ignore"), rasterio.open(tiles / f"{x}/{y}.png") as tile:
            return np.asarray(tile.read(1).astype("int32") * 256 + tile.read(2) - 32768, "int16")

    alps = np.block([[heights(x, y) for x in range(2175, 2183)] for y in range(1431, 1439)])
    pattern = np.block([[alps, alps[:, ::-1]], [alps[::-1], alps[::-1, ::-1]]])
    columns, rows = (side + 2 * MARGIN for side in COUNTRY)
    strip = np.tile(pattern, math.ceil(columns / len(pattern)))[:, :columns]
    corner = rasterio.Affine(CELL, 0, WEST - MARGIN * CELL, 0, -CELL, NORTH + MARGIN * CELL)
    layout = {"tiled": True, "blockxsize": 512, "blockysize": 512, "compress": "zstd", "zstd_level": 1, "predictor": 2}
    with rasterio.open(path, "w", "GTiff", columns, rows, 1, CRS, corner, "int16", **layout) as file:
        for top in range(0, rows, len(strip)):
            part = strip[: rows - top]
            file.write(part, 1, window=((top, top + len(part)), (0, columns)))


def cells(columns: int, rows: int) -> xr.DataArray:
    return shadecast.grid((WEST, NORTH - rows * CELL, WEST + columns * CELL, NORTH), CELL, CRS)


def spent() -> np.ndarray:
    """Seconds on the clock, and of the CPU in this process and its finished children."""
    return np.array([time.perf_counter(), sum(os.times()[:4])])


def against_the_program(dem: Path, rounds: int) -> None:
    like, out = dem.with_name("like.tif"), dem.with_name("out.tif")
    cells(1536, 1536).rio.to_raster(like)
    period = ["--from", "2026-01-01", "--to", "2026-12-31", "--by", "month"]
    program = [os.environ["SHADECAST_BIN"], "hours", "--dem", str(dem), "--like", str(like), *period, "-o", str(out)]

    def calls(source: Path | xr.DataArray) -> None:
        shadecast.write(shadecast.hours(source, "2026", like=like, by="month", progress=False), out)

    contenders: dict[str, Callable[[], object]] = {
        "The command line": lambda: subprocess.run(program, check=True, capture_output=True),
        "Python's calls, from the file": lambda: calls(dem),
        "Python's calls, through rioxarray": lambda: calls(xr.open_dataarray(dem, engine="rasterio", cache=False)),
        "A script, with its imports": lambda: subprocess.run(
            [sys.executable, "-c", SCRIPT, dem, like, out], check=True
        ),
    }
    best = {name: np.full(2, np.inf) for name in contenders}
    for _ in range(rounds):
        for name, contender in contenders.items():
            out.unlink(missing_ok=True)
            before = spent()
            contender()
            best[name] = np.minimum(best[name], spent() - before)
    for name, (clock, cpu) in best.items():
        ratios = best[name] / best["The command line"]
        print(f"{name}: {clock:.1f} s ({ratios[0]:.2f} times), {cpu:.1f} CPU s ({ratios[1]:.2f} times)")


@dataclass
class Run:
    clock: float
    #: The CPU seconds of the worker that took most, and the peak of the one that held most.
    busiest: float
    mebibytes: float


def usage() -> tuple[float, float]:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.process_time(), peak


def on_cluster(dem: Path, size: tuple[int, int], workers: int, chunks: int) -> Run:
    """Without the time that the cluster takes to start."""
    with (
        distributed.LocalCluster(n_workers=workers, threads_per_worker=1, dashboard_address="127.0.0.1:0") as cluster,
        distributed.Client(cluster) as client,
        tempfile.TemporaryDirectory(dir=dem.parent, suffix=".zarr") as store,
    ):
        before, start = client.run(usage), spent()
        pieces = shadecast.write(shadecast.hours(dem, "2026", like=cells(*size), by="month", chunks=chunks), store)
        (clock, own), after = spent() - start, client.run(usage)
        stored = sum(file.stat().st_size for file in Path(store).rglob("*"))
        sample = xr.open_zarr(store).hours[:, -500:, -500:].sum("month", skipna=False).mean(skipna=False).values
    cpu = [after[worker][0] - before[worker][0] for worker in after]
    run = Run(clock, max(cpu), max(peak for _, peak in after.values()))
    print(
        f"{math.prod(size) * CELL**2 / 1e6:,.0f} km² in {pieces} pieces on {workers} x 1 threads: {clock:.0f} s,",
        f"{sum(cpu):.0f} CPU s in workers and {own:.1f} in the scheduler, {run.mebibytes:.0f} MiB a worker,",
        f"{stored / 1e9:.2f} GB stored, {sample:.0f} hours in the last corner",
    )
    return run


def one_and_two(dem: Path, size: tuple[int, int], chunks: int) -> Run:
    one, two = (on_cluster(dem, size, workers, chunks) for workers in (1, 2))
    by_cpu = one.busiest / two.busiest
    print(f"Two workers: {one.clock / two.clock:.2f} times faster; {by_cpu:.2f} by the busier one's CPU time")
    return two


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=["program", "workers", "country"])
    parser.add_argument("--rounds", type=int, default=3, help="turns against the command line; the best counts")
    parser.add_argument("--chunks", type=int, default=1024)
    arguments = parser.parse_args()
    parts = arguments.only or ["program", "workers", "country"]
    # As pip does for a user. The checkout's environment is installed without bytecode.
    for package in [sysconfig.get_path("purelib"), *shadecast.__path__]:
        compileall.compile_dir(package, quiet=2, workers=0)
    with tempfile.TemporaryDirectory() as folder:
        dem = Path(folder) / "dem.tif"
        # A worker starts with the peak memory of its parent, so that stays small until the last has run.
        with ProcessPoolExecutor(1) as apart:
            apart.submit(make_terrain, dem).result()
        sizes = {"workers": TENTH, "country": COUNTRY}
        runs = [one_and_two(dem, size, arguments.chunks) for part, size in sizes.items() if part in parts]
        if len(runs) == len(sizes):
            print(f"Ten times the area: {runs[1].mebibytes / runs[0].mebibytes:.2f} times the memory a worker")
        if "program" in parts:
            against_the_program(dem, arguments.rounds)


if __name__ == "__main__":
    main()
