"""Races the raster engine against solweig, topocalc and sun-solar-radiation, and against itself. Linux only.

It needs the `shadecast` package and program, and each peer for its own race. Every race is a process of its own with a
limit on its time, so one that lacks something, fails or runs long leaves the others their turn.
"""

import argparse
import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pyproj
import rasterio
import rasterio.warp
import rioxarray
import xarray as xr

import shadecast

Backend = Literal["cpu", "gpu", "auto"]

INNSBRUCK = (11.2002182, 47.20674157, 11.63967133, 47.39300386)
YEAR = ["--from", "2026-01-01", "--to", "2026-12-31"]

#: A child's peak memory begins at its parent's, so a small process stands between.
METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


class Lacking(Exception):
    """The machine does not have what a race needs."""


@dataclass(frozen=True)
class Cost:
    """Seconds on the clock and on all cores, and of a whole process its peak memory."""

    wall: float
    cpu: float
    mebibytes: float | None = None

    def __str__(self) -> str:
        memory = "" if self.mebibytes is None else f", {self.mebibytes:.0f} MiB"
        return f"{self.wall:9.4f} s, {self.cpu:8.2f} s of CPU{memory}"


def say(name: str, cost: Cost, remark: str = "") -> None:
    print(f"  {name:30}{cost}  {remark}".rstrip(), flush=True)


def timed(call: Callable[[], Any], rounds: int = 1) -> tuple[Cost, np.ndarray]:
    """The quickest of some calls, and its result. There are no more rounds once 10 seconds have passed."""
    costs: list[Cost] = []
    while len(costs) < rounds and sum(cost.wall for cost in costs) < 10:
        wall, cpu = time.perf_counter(), time.process_time()
        result = np.asarray(call())
        costs.append(Cost(time.perf_counter() - wall, time.process_time() - cpu))
    return min(costs, key=lambda cost: cost.wall), result


def warm(name: str, call: Callable[[], Any], judge: Callable[[np.ndarray], str]) -> tuple[Cost, np.ndarray]:
    """Reports a first call, and returns the quickest of those after it."""
    say(f"{name}, first", timed(call)[0])
    cost, result = timed(call, 7)
    say(f"{name}, warm", cost, judge(result))
    return cost, result


def apart(ours: np.ndarray, theirs: np.ndarray) -> str:
    known = np.isfinite(ours) & (theirs >= 0)
    gaps, mean = (ours - theirs)[known].astype(float), ours[known].mean()
    return f"{np.abs(gaps).mean() / mean:.3%} of the mean apart; a bias of {gaps.mean() / mean:+.3%}"


def placed(heights: np.ndarray, corner: rasterio.Affine, crs: Any) -> xr.DataArray:
    rows, columns = (np.arange(count) + 0.5 for count in heights.shape)
    coordinates = {"y": corner.f + corner.e * rows, "x": corner.c + corner.a * columns}
    array: xr.DataArray = xr.DataArray(heights, coordinates, ("y", "x")).rio.write_crs(crs)
    return array


@dataclass(frozen=True)
class Races:
    shared: Path
    program: str
    folder: Path
    #: The share of each side of the inputs that is used.
    size: float

    def process(self, words: list[str], cores: list[int] | None = None) -> Cost:
        """A run of the program, on as many threads as it is given `cores`."""
        held = ["taskset", "--cpu-list", ",".join(map(str, cores))] if cores else []
        threads = {"RAYON_NUM_THREADS": str(len(cores))} if cores else {}
        command = [sys.executable, "-S", "-c", METER, *held, self.program, *words, "--offline"]
        done = subprocess.run(command, cwd=self.folder, env=os.environ | threads, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        for line in done.stderr.splitlines():
            if "GPU" in line:
                print(f"  {line}", flush=True)
        return Cost(*map(float, done.stdout.split()))

    def town(self) -> xr.DataArray:
        """Bilbao's ground and buildings in cells of 2.5 m."""
        opened = rioxarray.open_rasterio(self.shared / "reference/surface.tif")
        assert isinstance(opened, xr.DataArray)
        side = round(opened.sizes["x"] * self.size)
        return opened.squeeze("band", drop=True)[:side, :side].load()

    def town_errors(self, sky_view: np.ndarray) -> str:
        cells = json.loads((self.shared / "reference/lidar.json").read_text())["cells"]
        errors: dict[str, list[float]] = {}
        for cell in cells:
            if max(cell["row"], cell["col"]) < len(sky_view):
                errors.setdefault(cell["kind"], []).append(abs(sky_view[cell["row"], cell["col"]] - cell["sky_view"]))
        return "mean error " + ", ".join(f"{np.mean(found):.4f} {kind}" for kind, found in errors.items())

    def mountains(self) -> tuple[xr.DataArray, int]:
        """The grid of `sky.json` with a margin of so many cells, on which the Tyrol's finest tiles are interpolated."""
        margin, tiles = round(400 * self.size), self.shared / "terrain/tyrol/12"

        def heights(x: int, y: int) -> np.ndarray:
            with warnings.catch_warnings(action="ignore"), rasterio.open(tiles / f"{x}/{y}.png") as tile:
                return np.asarray(np.tensordot([256, 1, 1 / 256], tile.read((1, 2, 3)), 1) - 32768, "float32")

        west, north, half_world = 2174, 1433, 20_037_508.342789244
        mosaic = np.block([[heights(x, y) for x in range(west, west + 8)] for y in range(north, north + 7)])
        texel = 2 * half_world / 2**20
        mosaic_corner = rasterio.Affine(
            texel, 0, 256 * texel * west - half_world, 0, -texel, half_world - 256 * texel * north
        )
        with rasterio.open(self.shared / "reference/grid.tif") as grid:
            corner, crs = grid.transform * rasterio.Affine.translation(-margin, -margin), grid.crs
            dem = np.full((grid.height + 2 * margin, grid.width + 2 * margin), np.nan, "float32")
        source = {"src_transform": mosaic_corner, "src_crs": "EPSG:3857"}
        bilinear = rasterio.warp.Resampling.bilinear
        target = {"dst_transform": corner, "dst_crs": crs, "dst_nodata": np.nan}
        rasterio.warp.reproject(mosaic, dem, **source, **target, resampling=bilinear)
        assert np.isfinite(dem).all()
        return placed(dem, corner, crs), margin

    def solweig(self, backend: Backend) -> None:
        import solweig
        from solweig.rustalgos import skyview

        if backend == "cpu":
            solweig.disable_gpu()
        elif not solweig.is_gpu_available():
            raise Lacking("solweig finds no GPU")
        town = self.town()
        heights, no_trees = np.ascontiguousarray(town), np.zeros(town.shape, "float32")

        def ours() -> xr.DataArray:
            return shadecast.sky_view(town, backend=backend, progress=False)

        def theirs() -> Any:
            # The kernel alone: `SurfaceData.compute_svf` gives the same numbers, and takes longer.
            return skyview.calculate_svf(heights, no_trees, no_trees, 2.5, False, float(np.ptp(heights))).svf

        own, _ = warm("shadecast", ours, self.town_errors)
        if backend == "gpu":
            other, _ = warm("solweig", theirs, self.town_errors)
            print(f"  {other.wall / own.wall:.2f} times as fast, warm call against warm call")
            print(f"  solweig counts {solweig.gpu_fallback_count()} falls back to its CPU")
        else:
            other, sky_view = timed(theirs)
            say("solweig", other, self.town_errors(sky_view))
            print(f"  {other.cpu / own.cpu:.2f} times less CPU")

    def solweig_cpu(self) -> None:
        """A town's sky view beside solweig with its GPU off"""
        self.solweig("cpu")

    def solweig_gpu(self) -> None:
        """A town's sky view beside solweig, both on the GPU"""
        self.solweig("gpu")

    def topocalc(self) -> None:
        """The sky view of mountains beside topocalc, on the same cells and on the CPU"""
        from topocalc.viewf import viewf

        dem, margin = self.mountains()
        cells = json.loads((self.shared / "reference/sky.json").read_text())["cells"]

        def error(sky_view: np.ndarray) -> str:
            gaps = [sky_view[cell["row"] + margin, cell["col"] + margin] - cell["sky_view"] for cell in cells]
            return f"mean error {np.abs(gaps).mean():.4f}"

        print(f"  {dem.sizes['x']} x {dem.sizes['y']} cells of 30 m")
        own, _ = warm("shadecast", lambda: shadecast.sky_view(dem, backend="cpu", progress=False), error)
        level = np.zeros(dem.shape)
        other, sky_view = timed(lambda: viewf(dem.to_numpy().astype(float), 30, sin_slope=level, aspect=level)[0])
        say("topocalc", other, error(sky_view))
        print(f"  {other.cpu / own.cpu:.2f} times less CPU")

    def sun_gpu(self) -> None:
        """A day's hours and a year's energy in mountains beside sun-solar-radiation, both on the GPU"""
        import sun

        if not sun.gpu_available():
            raise Lacking("sun-solar-radiation finds no GPU")
        dem, _ = self.mountains()
        to_degrees = pyproj.Transformer.from_crs(dem.rio.crs, 4326, always_xy=True)
        latitudes = to_degrees.transform(np.full(len(dem), float(dem.x.mean())), dem.y.to_numpy())[1].astype("float32")
        rows, columns = dem.shape
        given = {"elevation": dem.to_numpy().ravel(), "ncols": columns, "nrows": rows, "row_lat": latitudes}
        given |= {"dx_m": 30.0, "dy_m": 30.0, "step": 0.5, "gpu": True}

        def race(name: str, ours: Callable[[], Any], theirs: Callable[[], Any]) -> None:
            own, result = warm(f"shadecast, {name}", ours, lambda _: "")
            other, _ = warm(f"sun, {name}", theirs, lambda found: apart(result.ravel(), found))
            print(f"  {other.wall / own.wall:.2f} times as fast, warm call against warm call", flush=True)

        print(f"  {columns} x {rows} cells of 30 m; of the year, the peer takes every tenth day")
        race(
            "a day",
            lambda: shadecast.hours(dem, "2026-09-23", step=30, backend="gpu", progress=False),
            lambda: sun.compute_raster_bands(**given, day=266, outputs=["insol"])["insol"],
        )
        race(
            "a year",
            lambda: shadecast.energy(dem, "2026", backend="gpu", progress=False),
            lambda: sun.compute_annual_bands(**given, day_start=1, day_end=365, day_step=10, panel_efficiency=1.0),
        )

    def innsbruck(self) -> None:
        """A year's hours over Innsbruck in 1280 x 800 cells, on the CPU and on the GPU"""
        west, south, east, north = rasterio.warp.transform_bounds("EPSG:4326", "EPSG:3857", *INNSBRUCK)
        corner = rasterio.Affine((east - west) / 1280, 0, west, 0, (south - north) / 800, north)
        view = placed(np.zeros((round(800 * self.size), round(1280 * self.size)), "float32"), corner, "EPSG:3857")
        terrain = shadecast.Terrain(self.shared / "terrain/tyrol", offline=True)

        def year(backend: Backend) -> Callable[[], xr.DataArray]:
            return lambda: shadecast.hours(terrain, "2026", like=view, backend=backend, progress=False)

        on_cpu, reference = warm("CPU", year("cpu"), lambda _: "")
        on_gpu, hours = warm("GPU", year("gpu"), lambda hours: apart(hours, reference))
        worst = np.nanmax(np.abs(hours - reference)) * 60 / 365
        print(f"  the GPU is {on_cpu.wall / on_gpu.wall:.1f} times as fast")
        print(f"  its worst cell is {worst:.2f} minutes a day from the CPU's")

    def lidar(self) -> None:
        """A year's hours for 10 and for 100 km² of the town, resampled to 1 m and mirrored, as whole processes"""
        town = self.town()
        fine = town.rio.reproject(town.rio.crs, resolution=1, resampling=rasterio.warp.Resampling.bilinear)[:-1, :-1]
        for side in (round(3162 * self.size), round(10_000 * self.size)):
            heights = np.pad(fine.to_numpy(), (0, max(side - len(fine), 0)), "symmetric")[:side, :side]
            placed(heights, fine.rio.transform(), town.rio.crs).rio.to_raster(self.folder / "lidar.tif", tiled=True)
            words = ["hours", "--dem", "lidar.tif", "--like", "lidar.tif", *YEAR, "-o", f"hours-{side}.tif"]
            cost = self.process(words)
            with rasterio.open(self.folder / f"hours-{side}.tif") as written:
                sample = written.read(1, window=((0, min(side, 1000)), (0, min(side, 1000))))
            say(f"{side**2 / 1e6:.3g} km²", cost, f"a mean {np.nanmean(sample):.0f} hours in its first km²")

    def threads(self) -> None:
        """A year's hours in the town on all cores against a quarter of them, beside four processes on a quarter each"""
        cores = sorted(os.sched_getaffinity(0))
        shares = [part.tolist() for part in np.array_split(cores, min(4, len(cores)))]
        if len(shares) < 2:
            raise Lacking("there is only one core")
        self.town().rio.to_raster(self.folder / "town.tif")

        def year(held: list[int]) -> Cost:
            words = ["hours", "--dem", "town.tif", "--like", "town.tif", *YEAR, "--backend", "cpu"]
            return self.process([*words, "-o", f"{held[0]}-{len(held)}.tif"], held)

        def side_by_side() -> Cost:
            with ThreadPoolExecutor() as pool:
                costs = list(pool.map(year, shares))
            return Cost(float(np.mean([cost.wall for cost in costs])), sum(cost.cpu for cost in costs))

        # They take turns, so that a busy spell of the machine does not fall on one alone.
        turns: list[tuple[Cost, Cost, Cost]] = []
        while len(turns) < 5 and sum(cost.wall for turn in turns for cost in turn) < 20:
            turns.append((year(shares[0]), year(cores), side_by_side()))
        few, many, separate = (min(costs, key=lambda cost: cost.wall) for costs in zip(*turns, strict=True))
        gain, separate_gain = few.wall / many.wall, len(shares) * few.wall / separate.wall
        say(f"{len(shares[0])} threads", few)
        say(f"{len(cores)} threads", many, f"{gain:.2f} times as fast")
        say(f"{len(shares)} processes of {len(shares[0])}", separate, f"{separate_gain:.2f} times the work")
        print(f"  threads gain {gain / separate_gain:.0%} of what processes gain")

    def trees(self) -> None:
        """A day's hours for 100 x 100 m among 1,600 trees, over the same among as many buildings, on the CPU"""
        crs = "+proj=tmerc +lon_0=11.4 +lat_0=47.3 +datum=WGS84"
        for name, cells, cell in (("level.tif", 40, 30), ("plot.tif", 100, 1)):
            corner = rasterio.Affine(cell, 0, -cells * cell / 2, 0, -cell, cells * cell / 2)
            placed(np.zeros((cells, cells), "float32"), corner, crs).rio.to_raster(self.folder / name)
        degrees = pyproj.Transformer.from_crs(crs, 4326, always_xy=True).transform
        square = [(-3, -3), (3, -3), (3, 3), (-3, 3), (-3, -3)]
        shapes: dict[str, Callable[[int, int], dict[str, Any]]] = {
            "buildings": lambda x, y: {"type": "Polygon", "coordinates": [[degrees(x + a, y + b) for a, b in square]]},
            "trees": lambda x, y: {"type": "Point", "coordinates": degrees(x, y)},
        }
        costs = {}
        for kind, shape in shapes.items():
            things = [(shape(10 * (at % 40) - 200, 10 * (at // 40) - 200), 6 + at * 7 % 14) for at in range(1600)]
            features = [{"type": "Feature", "geometry": it, "properties": {"height": height}} for it, height in things]
            (self.folder / "things.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
            words = ["hours", "--dem", "level.tif", "--like", "plot.tif", "--date", "2026-03-21", "--backend", "cpu"]
            words += [f"--{kind}", "things.geojson", "-o", f"{kind}.tif"]
            costs[kind] = min((self.process(words) for _ in range(3)), key=lambda cost: cost.cpu)
            say(kind, costs[kind])
        print(f"  trees take {costs['trees'].cpu / costs['buildings'].cpu:.2f} times the CPU")


RACES = ["innsbruck", "solweig_gpu", "sun_gpu", "trees", "threads", "solweig_cpu", "topocalc", "lidar"]


def run_here(name: str, args: argparse.Namespace) -> None:
    warnings.filterwarnings("ignore", "the elevation data ends")
    warnings.filterwarnings("ignore", category=DeprecationWarning)
    races = Races(args.shared.resolve(), args.program, args.folder, args.size)
    try:
        getattr(races, name)()
    except (ModuleNotFoundError, Lacking) as lacking:
        print(f"  skipped: {lacking}")


def run_apart(name: str, args: argparse.Namespace) -> bool:
    """Whether the race came to its end."""
    print(f"{name}: {getattr(Races, name).__doc__}", flush=True)
    options = ["--shared", str(args.shared), "--program", args.program, "--size", str(args.size)]
    with tempfile.TemporaryDirectory() as folder:
        race = subprocess.Popen([sys.executable, "-u", __file__, name, *options, "--folder", folder], process_group=0)
        try:
            return race.wait(args.seconds) == 0
        except subprocess.TimeoutExpired:
            print(f"  stopped after {args.seconds:.0f} s", flush=True)
            return False
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(race.pid, signal.SIGKILL)
            race.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("races", nargs="*", metavar="RACE", help=f"of {', '.join(RACES)}; by default all")
    parser.add_argument("--shared", type=Path, default=os.environ.get("SHADECAST_SHARED", "../shared"))
    parser.add_argument("--program", default=os.environ.get("SHADECAST_BIN", "shadecast"), help="an absolute path")
    parser.add_argument("--seconds", type=float, default=600, help="the most for each race")
    parser.add_argument("--size", type=float, default=1, help="the share of each side of the inputs, for a trial")
    parser.add_argument("--folder", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if unknown := set(args.races) - set(RACES):
        parser.error(f"there is no race called {', '.join(unknown)}")
    if args.folder:
        run_here(args.races[0], args)
    else:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        ended = [run_apart(name, args) for name in args.races or RACES]
        sys.exit(not all(ended))


if __name__ == "__main__":
    main()
