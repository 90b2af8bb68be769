"""Lazy results, on a real cluster of two processes."""

import json
import os
import pickle
import shutil
import signal
import subprocess
import sys

import cloudpickle
import distributed
import numpy as np
import pytest
import rasterio
import rioxarray
import xarray as xr
from support import CRS, DAY, NOON, assert_same, square, until

import shadecast


@pytest.fixture(scope="module")
def client():
    settings = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def finished(store):
    """When each piece that the store counts as finished was written."""
    names = [path.name for path in store.glob("unfinished/pieces/[0-9]*") if "partial" not in path.name]
    return {name: (store / "hours" / name).stat().st_mtime_ns for name in names}


@pytest.mark.parametrize("chunks", [{"x": 64, "y": 64}, {"x": (1, 119), "y": (77, 3)}])
def test_any_chunking_equals_one_process(client, hills, hills_file, chunks):
    lazy = shadecast.hours(rioxarray.open_rasterio(hills_file).chunk(chunks), "2026", by="month")
    assert lazy.chunksizes["x"] == hills.chunk(chunks).chunksizes["x"]
    whole = shadecast.hours(hills, "2026", by="month")
    assert_same(lazy.compute(scheduler=client), whole, 0.01)
    # A lazy result warns piece by piece, when those are computed.
    assert "the elevation data ends" in whole.attrs.pop("warnings")
    # Each of its pieces chooses its own backend.
    assert whole.attrs.pop("computed_on")
    assert lazy.attrs == whole.attrs and lazy.coords.equals(whole.coords)


@pytest.mark.parametrize(
    "ask",
    [
        lambda **more: shadecast.hours("sample", DAY, step=60, **more),
        lambda **more: shadecast.energy("sample", DAY, step=60, components=True, **more),
        lambda **more: shadecast.sky_view("sample", **more),
        lambda **more: shadecast.light("sample", DAY, step=60, **more),
    ],
    ids=["hours", "energy", "sky_view", "light"],
)
def test_each_measure_of_coarse_cells_equals_its_pieces(client, ask):
    # Four of the engine's blocks meet here.
    like = shadecast.grid((734_700, 4_021_400, 736_700, 4_022_900), 100, "EPSG:32616")
    assert_same(ask(like=like.chunk(x=13)).compute(scheduler=client), ask(like=like), 0.001)


def test_a_worker_has_as_many_threads_as_dask_gave_it(client, hills_file):
    shadecast.shade(hills_file, NOON, chunks=20).compute(scheduler=client)
    assert set(client.run(lambda: sys.modules["shadecast"]._native.limit_threads(8)).values()) == {1}


def test_a_task_is_small_whatever_the_area(hills_file):
    country = shadecast.grid((400_000, 5_000_000, 900_000, 5_400_000), 30, CRS)
    graph = dict(shadecast.hours(hills_file, "2026", like=country, by="month", chunks=2048).data.dask)
    sizes = sorted(len(cloudpickle.dumps(task)) for task in graph.values())
    assert len(sizes) == 9 * 7 + 1 and sizes[-1] < 2000 and sizes[-2] < 300


def test_a_piece_reads_only_the_terrain_within_reach():
    wide, read = shadecast.grid((0, 5_200_000, 1_000_000, 5_250_000), 100, CRS).chunk(500), set()

    def heights(block, block_id=None):
        read.add(block_id[1])
        return np.zeros(block.shape, "float32")

    dem = wide.copy(data=wide.data.map_blocks(heights, meta=np.empty((0, 0), "float32")))
    assert shadecast.shade(dem, NOON)[100:110, 100:110].mean().compute(scheduler="synchronous") == 1
    # Past the piece's 50 km lie the rest of the engine's block, the reach of 200 km, and the rest of a far ring's tile.
    # That tile comes from an overview, which is made 2,048 cells at a time. Chunks of 50 km are read in twos.
    farthest = np.ceil((50 + 107 + 200 + 213) / 204.8) * 204.8
    assert {0, 1, 2, 3} <= read and max(read) < 2 * np.ceil(farthest / 100)


def test_a_terrain_pickles_as_a_recipe(hills_file, hills):
    recipe = pickle.dumps(shadecast.Terrain(hills_file, surroundings="sample"))
    assert len(recipe) < 1000
    assert_same(shadecast.shade(pickle.loads(recipe), NOON), shadecast.shade(hills_file, NOON))


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_worker_that_is_killed_changes_nothing(client, hills_file, tmp_path):
    class KillAWorker(distributed.SchedulerPlugin):
        """At the third piece that is stored."""

        left = 3

        def transition(self, key, start, finish, *more, **named):
            if finish == "memory" and "store" in str(key):
                self.left -= 1
                if self.left == 0:
                    os.kill(victim, signal.SIGKILL)

    before = client.run(os.getpid)
    victim, store = min(before.values()), tmp_path / "a.zarr"
    client.cluster.scheduler.add_plugin(KillAWorker())
    assert shadecast.write(shadecast.hours(hills_file, DAY, step=120, chunks=20), store, scheduler=client) == 24
    client.wait_for_workers(2)
    assert victim not in client.run(os.getpid).values()
    assert_same(xr.open_zarr(store).hours, shadecast.hours(hills_file, DAY, step=120))


@pytest.mark.parametrize("name", ["a.zarr", "a.tif"])
def test_a_killed_run_goes_on_without_redoing_a_piece(hills_file, tmp_path, name):
    target = tmp_path / name
    store = target if name == "a.zarr" else tmp_path / "a.tif.part"
    # It stands still after five pieces, so that it is surely killed halfway.
    script = f"""
import sys, threading, dask.callbacks, shadecast
from pathlib import Path
def stall(*_):
    if len(list(Path(sys.argv[3]).glob("unfinished/pieces/[0-9]*"))) >= 5:
        threading.Event().wait()
with dask.callbacks.Callback(posttask=stall):
    shadecast.write(shadecast.hours(sys.argv[1], "{DAY}", step=120, chunks=20), sys.argv[2], num_workers=1)
"""
    with subprocess.Popen([sys.executable, "-W", "ignore", "-c", script, hills_file, target, store]) as run:
        try:
            until(lambda: run.poll() is not None or len(finished(store)) >= 5)
        finally:
            run.kill()
    done, lazy = finished(store), shadecast.hours(hills_file, DAY, step=120, chunks=20)
    assert 5 <= len(done) < 24
    assert shadecast.write(lazy, target) == 24 - len(done)
    assert shadecast.write(lazy, target) == 0
    if name == "a.zarr":
        assert all((store / "hours" / piece).stat().st_mtime_ns == time for piece, time in done.items())
    written = (
        xr.open_zarr(target, decode_coords="all").hours if name == "a.zarr" else rioxarray.open_rasterio(target)[0]
    )
    assert_same(written, shadecast.hours(hills_file, DAY, step=120))
    assert written.rio.crs == lazy.rio.crs and written.rio.transform() == lazy.rio.transform()
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.skipif(not shutil.which("gdalinfo"), reason="needs GDAL")
@pytest.mark.parametrize(("crs", "by"), [(32632, None), (4326, "month"), (31467, None)])
def test_the_gdal_of_the_system_finds_a_store_in_its_place(tmp_path, crs, by):
    dem = square(900, 100)
    hours = shadecast.hours(dem, DAY, like=dem.rio.reproject(crs), by=by)
    shadecast.write(hours, tmp_path / "a.zarr")
    name = f'ZARR:"{tmp_path / "a.zarr"}":/hours' + (":0" if by else "")
    corners = json.loads(subprocess.check_output(["gdalinfo", "-json", name]))["wgs84Extent"]["coordinates"][0]
    assert np.allclose(
        np.mean(corners[:4], axis=0), np.reshape(hours.rio.transform_bounds(4326), (2, 2)).mean(0), atol=1e-4, rtol=0
    )
    assert all(isinstance(value, str) for value in xr.open_zarr(tmp_path / "a.zarr").hours.attrs.values())


def test_a_cog_has_a_named_band_for_each_month(tmp_path):
    months = shadecast.hours(square(900, 100), "2026-01", "2026-02", by="month")
    shadecast.write(months, tmp_path / "a.tif")
    with rasterio.open(tmp_path / "a.tif") as file:
        assert file.tags(ns="IMAGE_STRUCTURE")["LAYOUT"] == "COG"
        assert file.descriptions == ("2026-01", "2026-02") and file.units == ("h", "h")
        assert_same(file.read(), months)


@pytest.mark.parametrize("name", ["a.zarr", "a.tif"])
def test_another_result_is_never_taken_for_this_one(tmp_path, name):
    plain = square(900, 100)
    shadecast.write(shadecast.hours(plain, DAY, step=240, chunks=9), tmp_path / name)
    for other in (
        shadecast.hours(plain, "2026-06-21", step=240, chunks=9),
        shadecast.hours(plain + 1, DAY, step=240, chunks=9),
    ):
        with pytest.raises(FileExistsError, match="overwrite=True"):
            shadecast.write(other, tmp_path / name)
    assert shadecast.write(other, tmp_path / name, overwrite=True) == 4


def test_a_folder_of_someone_else_is_not_overwritten(tmp_path):
    (tmp_path / "a.zarr").mkdir()
    (tmp_path / "a.zarr/notes.txt").write_text("mine")
    with pytest.raises(FileExistsError, match="did not write"):
        shadecast.write(shadecast.hours(square(300, 100), DAY), tmp_path / "a.zarr", overwrite=True)
    assert (tmp_path / "a.zarr/notes.txt").read_text() == "mine"
