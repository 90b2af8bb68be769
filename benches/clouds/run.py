"""Point clouds and files on servers: gridding beside laspy, and the share of 1 GB that one place fetches.

The points are the six lidar tiles of SHADECAST_SHARED, side by side again and again.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import laspy
import numpy as np
import pyproj
import rasterio
import rasterio.shutil
from rasterio.transform import from_origin
from rasterio.windows import Window
from surveys import CRS, ORIGIN, Copc, OnDisk, Served, serving, town

PROGRAM = os.environ["SHADECAST_BIN"]

#: laspy reads every field, and then only those that Shadecast does, where the format allows that.
READ = """
import sys, laspy
some = laspy.DecompressionSelection.base().decompress_z().decompress_classification().decompress_flags()
chosen = some if sys.argv[1] == "some" else laspy.DecompressionSelection.all()
for path in sys.argv[2:]:
    with laspy.open(path, laz_backend=laspy.LazBackend.Lazrs, decompression_selection=chosen) as file:
        for points in file.chunk_iterator(1_000_000):
            pass
"""


def measure(*command: str | Path) -> tuple[float, float]:
    """The CPU seconds of a process, and its greatest memory in MB."""
    # A child starts with the memory of its parent, so a small one measures.
    timed = subprocess.run(["/usr/bin/time", "-f", "%U %S %M", *command], check=True, capture_output=True, text=True)
    user, system, kilobytes = map(float, timed.stderr.splitlines()[-1].split())
    return user + system, kilobytes / 1000


def repeat_tiles(folder: Path, files: int, point_format: int) -> int:
    """Writes files of 25 copies each, and gives the number of points."""
    paths = sorted((Path(os.environ["SHADECAST_SHARED"]) / "samples/clouds/ign").iterdir())
    tiles = [laspy.read(path) for path in paths]
    for tile in tiles:
        # Older points have no room for the survey's own classes.
        tile.classification[tile.classification > 31] = 1
    tiles = [laspy.convert(tile, point_format_id=point_format) for tile in tiles]
    folder.mkdir()
    for file in range(files):
        with laspy.open(folder / f"{file}.laz", "w", header=tiles[0].header) as writer:
            for copy in range(25):
                shift = np.array([150 * (file % 4 * 5 + copy % 5), 100 * (file // 4 * 5 + copy // 5), 0])
                for tile in tiles:
                    offsets = tile.header.offsets + shift
                    moved = laspy.ScaleAwarePointRecord(
                        tile.points.array.copy(), tile.point_format, tile.header.scales, offsets
                    )
                    writer.write_points(moved)
    return files * 25 * sum(len(tile.points) for tile in tiles)


def gridding(work: Path, rounds: int) -> None:
    first = 0.0
    for name, files, point_format in [("LAS 1.4", 1, 8), ("LAS 1.4", 10, 8), ("older points", 1, 3)]:
        folder = work / f"{files}-{point_format}"
        count, ours, peers = repeat_tiles(folder, files, point_format), [], []
        for turn in range(rounds if files == 1 else 1):
            ours.append(measure(PROGRAM, "info", folder, "--cache-dir", work / f"cache-{folder.name}-{turn}"))
            readings = ("all", "some") if files == 1 else ()
            peers.append([measure(sys.executable, "-c", READ, fields, *folder.iterdir())[0] for fields in readings])
        seconds, memory = (statistics.median(column) for column in zip(*ours, strict=True))
        first = first or seconds
        ratios = [f"{seconds / statistics.median(peer):.2f}" for peer in zip(*peers, strict=True)]
        beside = f"{' and '.join(ratios)} times laspy's" if ratios else f"{seconds / first:.1f} times the first"
        print(f"{count / 1e6:.0f} million points, {name}: {seconds:.1f} CPU s, {beside}; {memory:.0f} MB")


def write_cog(path: Path) -> None:
    """The town in 14,000 by 14,000 cells of 1 m, without compression."""
    side, plain = 14_000, path.with_suffix(".plain.tif")
    placement = from_origin(ORIGIN[0] - side / 2, ORIGIN[1] + side / 2, 1, 1)
    with rasterio.open(plain, "w", "GTiff", side, side, 1, CRS, placement, "float32", tiled=True) as file:
        for row in range(0, side, 500):
            x, y = np.meshgrid(np.arange(side) + 0.5 - side / 2, side / 2 - 0.5 - np.arange(row, row + 500))
            file.write(town(x, y)[0].astype("float32"), 1, window=Window(0, row, side, 500))
    rasterio.shutil.copy(plain, path, "COG", compress="NONE", overview_resampling="AVERAGE")
    plain.unlink()


def fetching(work: Path) -> None:
    write_cog(work / "town.tif")
    files: dict[str, Served] = {"town.tif": OnDisk(work / "town.tif"), "town.laz": Copc(town, 2800, 6, 160, 185_000)}
    to_degrees = pyproj.Transformer.from_crs(CRS, 4326, always_xy=True)
    for name, file in files.items():
        shares = []
        for east, north in [(0, 0), (425, -300), (-655, 540)]:
            place = ",".join(map(str, to_degrees.transform(ORIGIN[0] + east, ORIGIN[1] + north)))
            with serving(files) as server, tempfile.TemporaryDirectory() as cache:
                command = [PROGRAM, "point", "--dem", f"{server.url}/{name}", f"--at={place}", "--cache-dir", cache]
                answer = subprocess.run([*command, "--date", "2026-03-21", "--json"], check=True, capture_output=True)
            shares.append(f"{sum(server.sent) / len(file):.1%} ({json.loads(answer.stdout)['sun_hours']} h of sun)")
        print(f"One place from {name} of {len(file) / 1e9:.2f} GB: {', '.join(shares)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["gridding", "fetching"])
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.only != "fetching":
            gridding(Path(folder), arguments.rounds)
        if arguments.only != "gridding":
            fetching(Path(folder))
