"""Files that are read from a server in ranges: COG, COPC and the worldwide canopy."""

import json
import math
import os
import subprocess
import urllib.request

import laspy
import numpy as np
import pyproj
import pytest
import rasterio
import rasterio.shutil
from rasterio.transform import from_origin
from rasterio.windows import Window
from support import CRS, EAST, LAT, LON, NORTH, assert_same, square
from surveys import Copc, OnDisk, serving, town


@pytest.fixture
def point(program, tmp_path):
    """Asks the program about the middle, and gives its answer or its error."""

    def ask(*arguments, cache="cache", **variables):
        command = [program, "point", f"--at={LON},{LAT}", "--date", "2026-03-21", "--cache-dir", tmp_path / cache]
        done = subprocess.run([*command, "--json", *arguments], capture_output=True, env=os.environ | variables)
        return json.loads(done.stdout) if done.returncode == 0 else done.stderr.decode()

    return ask


def as_cog(path, reach, **options):
    cells = square(reach, 1)
    cells.copy(data=town(*np.meshgrid(cells.x - EAST, cells.y - NORTH))[0].astype("float32")).rio.to_raster(path)
    rasterio.shutil.copy(path, path.with_name("cog.tif"), "COG", **{"overview_resampling": "AVERAGE", **options})
    return path.with_name("cog.tif")


def test_a_cog_gives_the_skyline_of_its_file_for_a_part_of_its_bytes_and_once(tmp_path, point):
    cog = as_cog(tmp_path / "town.tif", 2048, compress="NONE", blocksize=256)
    with serving({"cog.tif": OnDisk(cog)}) as server:
        answer = point("--dem", f"{server.url}/cog.tif?key=secret")
        assert_same(answer["horizon_deg"], point("--dem", cog)["horizon_deg"], 0.05)
        assert sum(server.sent) < cog.stat().st_size / 3 and "secret" not in json.dumps(answer)
        server.sent.clear()
        assert point("--dem", f"{server.url}/cog.tif?key=secret") == answer and len(server.sent) == 1
    assert point("--dem", f"{server.url}/cog.tif?key=secret") == answer


def test_a_file_that_has_changed_on_its_server_is_fetched_anew(tmp_path, point):
    cog = as_cog(tmp_path / "town.tif", 512, compress="NONE")
    with serving({"cog.tif": OnDisk(cog)}) as server:
        before = point("--dem", f"{server.url}/cog.tif")["elevation_m"]
        with rasterio.open(cog, "r+", IGNORE_COG_LAYOUT_BREAK="YES") as file:
            file.write(file.read(1) + 7, 1)
        server.version = "2"
        assert point("--dem", f"{server.url}/cog.tif")["elevation_m"] == pytest.approx(before + 7)


@pytest.mark.parametrize("compression", ["LERC", "LERC_DEFLATE", "LERC_ZSTD"])
@pytest.mark.parametrize(("kind", "layout"), [("float32", {"tiled": True}), ("int16", {"blockysize": 37})])
def test_lerc_holds_the_same_heights_and_voids(tmp_path, point, compression, kind, layout):
    cells = square(150, 1)
    x, y = np.meshgrid(cells.x - EAST, cells.y - NORTH)
    void = np.nan if kind == "float32" else -9999
    heights = cells.copy(data=np.where((x > 10) & (y > 10), void, town(x, y)[0]).astype(kind)).rio.write_nodata(void)
    heights.rio.to_raster(tmp_path / "plain.tif")
    heights.rio.to_raster(tmp_path / "lerc.tif", compress=compression, **layout)
    assert point("--dem", tmp_path / "lerc.tif")["horizon_deg"] == point("--dem", tmp_path / "plain.tif")["horizon_deg"]


def test_copc_gives_the_sun_of_all_its_points_for_a_part_of_them(tmp_path, point):
    copc = Copc(town, 1400, 4, 100, 90_000)
    with laspy.open(tmp_path / "all.laz", "w", header=copc.cloud_of(0).header) as writer:
        for index in range(len(copc.nodes)):
            writer.write_points(copc.cloud_of(index).points)
    with serving({"town.copc.laz": copc}) as server:
        answer, whole = point("--dem", f"{server.url}/town.copc.laz"), point("--dem", tmp_path / "all.laz")
    assert answer["sun_hours"] == pytest.approx(whole["sun_hours"], abs=0.05)
    assert np.abs(np.subtract(answer["horizon_deg"], whole["horizon_deg"])).mean() < 0.1
    assert sum(server.sent) < len(copc) * 2 / 3


def test_a_real_copc_file_with_several_pages_reads_alike_from_a_server(shared, program, tmp_path):
    path = shared / "samples/clouds/simple_with_page.copc.laz"
    with serving({"a.copc.laz": OnDisk(path)}) as server:
        command = [program, "info", "--json", "--cache-dir", tmp_path]
        infos = [subprocess.check_output([*command, source]) for source in (f"{server.url}/a.copc.laz", path)]
    assert_same(*(json.loads(info)["bounds"] for info in infos), 1e-4)


def test_what_cannot_be_read_in_ranges_is_refused_with_the_remedy(tmp_path, point):
    cog, copc = as_cog(tmp_path / "town.tif", 512, compress="NONE").read_bytes(), Copc(town, 100, 0, 50, 30_000)
    copc.cloud_of(0).write(tmp_path / "plain.laz")
    with rasterio.open(
        tmp_path / "flat.tif",
        "w",
        "GTiff",
        9000,
        9000,
        1,
        CRS,
        from_origin(EAST, NORTH, 1, 1),
        "uint8",
        tiled=True,
        sparse_ok=True,
    ):
        pass
    files = {name: OnDisk(tmp_path / name) for name in ("plain.laz", "flat.tif")}
    files |= {"cut.tif": cog[: len(cog) // 2], "cut.laz": copc[:9000], "page.tif": b"<html>", "a.vrt": b"<VRTDataset>"}
    causes = {
        "plain.laz": "only COPC can be read from a server",
        "flat.tif": "no overviews",
        "cut.tif": "cut short",
        "cut.laz": "cut short",
        "page.tif": "neither a GeoTIFF nor COPC",
        "a.vrt": "give it to the Python package",
        "none.tif": "nothing at that address",
    }
    with serving(files) as server:
        for name, cause in causes.items():
            assert cause in point("--dem", f"{server.url}/{name}"), name
        server.knows_ranges = False
        assert "ignores range requests; download the file" in point("--dem", f"{server.url}/cut.tif")


@pytest.fixture(scope="module")
def canopy(tmp_path_factory):
    """A stand-in with the layout of Meta and WRI's files. It has trees of 20 m from 10 to 20 m south of the middle."""
    world, to_mercator = 2 * math.pi * 6_378_137, pyproj.Transformer.from_crs(CRS, 3857, always_xy=True).transform
    x, y = to_mercator(EAST, NORTH)
    column, row = int((x / world + 0.5) * 1024), int((0.5 - y / world) * 1024)
    name = "".join(str((column >> bit & 1) + 2 * (row >> bit & 1)) for bit in range(9, -1, -1))
    placement = from_origin((column / 1024 - 0.5) * world, (0.5 - row / 1024) * world, *[world / 2**25] * 2)
    path = tmp_path_factory.mktemp("canopy") / f"{name}.tif"
    layout = {"tiled": True, "blockxsize": 512, "blockysize": 512, "sparse_ok": True, "compress": "deflate"}
    with rasterio.open(path, "w", "GTiff", 32768, 32768, 1, "EPSG:3857", placement, "uint8", **layout) as file:
        corner = ~placement * (x - 45, to_mercator(EAST, NORTH - 10)[1])
        file.write(np.full((12, 75), 20, "uint8"), 1, window=Window(round(corner[0]), round(corner[1]), 75, 12))
        file.build_overviews([4, 16, 64])
    return {path.name: OnDisk(path)}


def test_the_worldwide_canopy_is_off_unless_chosen_and_keeps_off_roofs(tmp_path, point, canopy):
    square(2000, 20, 500).rio.to_raster(tmp_path / "plain.tif")
    corners = [(-40, -25), (40, -25), (40, -5), (-40, -5), (-40, -25)]
    to_degrees = pyproj.Transformer.from_crs(CRS, 4326, always_xy=True).transform
    shed = {"type": "Polygon", "coordinates": [[to_degrees(EAST + x, NORTH + y) for x, y in corners]]}
    (tmp_path / "shed.geojson").write_text(
        json.dumps({"type": "Feature", "properties": {"height": 3}, "geometry": shed})
    )
    with serving(canopy) as server:

        def ask(*layers):
            return point("--dem", tmp_path / "plain.tif", *layers, SHADECAST_CANOPY=server.url + "/{quadkey}.tif")

        def is_dappled_at_noon(answer):
            return any(
                each["start"] < "2026-03-21T12:20" < each["end"]
                for each in answer["days"][0].get("dappled_intervals", [])
            )

        assert not is_dappled_at_noon(ask()) and not server.sent
        wooded = ask("--trees", "canopy")
        assert is_dappled_at_noon(wooded)
        assert "Meta and World Resources Institute" in wooded["sources"][1]["credit"]
        assert any("about 3 m" in warning for warning in wooded["warnings"])
        on_roof = ask("--trees", "canopy", "--buildings", tmp_path / "shed.geojson")
        assert not is_dappled_at_noon(on_roof) and on_roof["sun_hours"] > wooded["sun_hours"] + 3
    with serving({}) as server:
        assert "none of the tiles" in ask("--trees", "canopy")


def test_serve_passes_the_canopy_on_through_its_cache(tmp_path, program, canopy):
    def tile_from(upstream):
        variables = os.environ | {"SHADECAST_CANOPY": upstream + "/{quadkey}.tif"}
        command = [program, "serve", "--port", "0", "--dem", "sample", "--cache-dir", tmp_path]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=variables) as served:
            try:
                url = served.stdout.readline().split()[-1]
                assert json.load(urllib.request.urlopen(url + "config.json"))["canopy"] == "canopy/tiles.json"
                x, y = (LON / 360 + 0.5) * 2**15, (0.5 - math.asinh(math.tan(math.radians(LAT))) / math.tau) * 2**15
                return urllib.request.urlopen(f"{url}canopy/15/{int(x)}/{int(y)}").read()
            finally:
                served.kill()

    with serving(canopy) as server:
        tile = tile_from(server.url)
    with pytest.warns(rasterio.errors.NotGeoreferencedWarning), rasterio.MemoryFile(tile).open() as image:
        assert image.read(2).max() == 20
    assert tile_from(server.url) == tile
