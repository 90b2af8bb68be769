"""Work that is broken off, damaged, stale or disturbed."""

import json
import os
import signal
import subprocess
import sys

import fsspec
import numpy as np
import pytest
import rasterio
import rasterio.shutil
import rioxarray
import xarray as xr
import zarr
from support import CRS, DAY, assert_same, break_off, halfway

import shadecast

FEET = '<PAMDataset><PAMRasterBand band="1"><UnitType>ft</UnitType></PAMRasterBand></PAMDataset>'
JUNE = "2026-06-21"


def hours(dem, day=DAY, **more):
    """In four pieces."""
    return shadecast.hours(dem, day, step=120, chunks=(40, 60), **more)


def stored(target):
    return xr.open_zarr(target).hours if str(target).endswith(".zarr") else rioxarray.open_rasterio(target)[0]


@pytest.fixture
def dem(hills, tmp_path):
    (tmp_path / "in").mkdir()
    hills.rio.to_raster(tmp_path / "in/dem.tif")
    return tmp_path / "in/dem.tif"


@pytest.mark.parametrize("name", ["a.zarr", "a.tif"])
@pytest.mark.parametrize("overwrite", [False, True])
def test_the_same_call_goes_on_after_a_break(dem, name, overwrite):
    target = dem.with_name(name)
    break_off(hours(dem), target, overwrite=overwrite)
    assert shadecast.write(hours(dem), target, overwrite=overwrite) == 2
    assert_same(stored(target), hours(dem))
    assert shadecast.write(hours(dem), target, overwrite=overwrite) == (4 if overwrite else 0)


def add_a_sidecar(dem):
    dem.with_name("dem.tif.aux.xml").write_text(FEET)


def edit_but_keep_the_time(dem):
    before = dem.stat()
    with rasterio.open(dem, "r+") as file:
        file.write(file.read() / 2)
    os.utime(dem, ns=(before.st_atime_ns, before.st_mtime_ns))


def nested_vrt(dem):
    inner, outer = (dem.parent.with_name(name) for name in ("inner.vrt", "outer.vrt"))
    rasterio.shutil.copy(dem, inner, driver="VRT")
    outer.write_text(inner.read_text().replace("in/dem.tif", "inner.vrt"))
    return outer


@pytest.mark.parametrize("change", [add_a_sidecar, edit_but_keep_the_time])
@pytest.mark.parametrize(
    "kind", ["file", "folder", "nested VRT", "Dask array", "surroundings", "arithmetic on the result"]
)
def test_pieces_of_files_that_have_changed_are_never_taken_over(dem, hills, tmp_path, kind, change):
    vrt = nested_vrt(dem)
    ask = {
        "file": lambda: hours(dem),
        "folder": lambda: hours(dem.parent, like=hills),
        "nested VRT": lambda: hours(vrt),
        "Dask array": lambda: hours(rioxarray.open_rasterio(vrt, chunks=True)),
        "surroundings": lambda: hours(hills[:40], like=hills, surroundings=dem),
        "arithmetic on the result": lambda: hours(dem) + 1,
    }[kind]
    break_off(ask(), tmp_path / "a.zarr")
    change(dem)
    with pytest.raises(FileExistsError, match="changed since"):
        shadecast.write(ask(), tmp_path / "a.zarr")


@pytest.mark.parametrize("described", ["tiles", "other.json"])
def test_a_changed_tile_is_noticed(program, dem, hills, tmp_path, described):
    subprocess.run([program, "tile", dem, "--max-zoom=9", "-o", tmp_path / "tiles"], check=True)
    description = json.loads((tmp_path / "tiles/tiles.json").read_text())
    (tmp_path / "other.json").write_text(json.dumps(description | {"tiles": ["tiles/{z}/{x}/{y}.png"]}))
    break_off(hours(tmp_path / described, like=hills), tmp_path / "a.zarr")
    assert shadecast.write(hours(tmp_path / described, like=hills), tmp_path / "a.zarr") == 2
    next(tmp_path.glob("tiles/9/*/*.png")).unlink()
    with pytest.raises(FileExistsError, match="changed since"):
        shadecast.write(hours(tmp_path / described, like=hills), tmp_path / "a.zarr")


def test_a_result_that_was_asked_for_before_its_files_changed_is_refused(dem, tmp_path):
    result = hours(dem)
    add_a_sidecar(dem)
    with pytest.raises(ValueError, match="changed since it was opened"):
        shadecast.write(result, tmp_path / "a.zarr")


@pytest.mark.parametrize("is_finished", [False, True])
@pytest.mark.parametrize("harm", [lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:40])])
def test_a_piece_that_is_lost_or_torn_is_made_again(dem, tmp_path, harm, is_finished):
    store = tmp_path / "a.zarr"
    (shadecast.write if is_finished else break_off)(hours(dem), store)
    harm(next(store.glob("hours/[0-9]*")))
    harm(store / "x/0")
    assert shadecast.write(hours(dem), store) == (1 if is_finished else 3)
    assert_same(stored(store), hours(dem))
    assert_same(stored(store).x, hours(dem).x)
    assert shadecast.write(hours(dem), store) == 0


def test_a_torn_entry_of_the_ledger_costs_one_piece(dem, tmp_path):
    break_off(hours(dem), tmp_path / "a.zarr")
    next(tmp_path.glob("a.zarr/unfinished/pieces/[0-9]*")).write_bytes(b"")
    assert shadecast.write(hours(dem), tmp_path / "a.zarr") == 3


@pytest.mark.parametrize("name", ["a.zarr", "a.tif"])
def test_a_piece_without_ground_counts_as_made(dem, tmp_path, name):
    wide = shadecast.grid((677_700, 5_233_800, 688_500, 5_236_200), 90, CRS)
    result = shadecast.hours(dem, DAY, like=wide, step=120, chunks=60)
    assert [shadecast.write(result, tmp_path / name) for _ in range(2)] == [2, 0]


def test_edited_values_are_kept_until_they_are_overwritten(dem, tmp_path):
    store = tmp_path / "a.zarr"
    shadecast.write(hours(dem), store)
    zarr.open_array(store, path="hours", mode="r+")[0, 0] = 99
    with pytest.raises(FileExistsError, match="have been changed"):
        shadecast.write(hours(dem), store)
    assert stored(store)[0, 0] == 99 and shadecast.write(hours(dem), store, overwrite=True) == 4


def test_a_cog_that_is_cut_short_is_made_again(dem, tmp_path):
    target = tmp_path / "a.tif"
    shadecast.write(hours(dem), target)
    target.write_bytes(target.read_bytes()[:-200])
    assert shadecast.write(hours(dem), target) == 4
    assert_same(stored(target), hours(dem))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
@pytest.mark.parametrize("is_lazy", [True, False])
def test_a_full_disk_is_an_error_that_loses_no_piece(dem, tmp_path, is_lazy):
    import resource

    result, target = hours(dem) if is_lazy else hours(dem).compute(), tmp_path / "a.tif"
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        with pytest.raises(OSError, match="disk is full"):
            shadecast.write(result, target)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert not target.exists()
    assert shadecast.write(result, target) == (0 if is_lazy else 1)
    assert_same(stored(target), result)


@pytest.mark.parametrize("name", ["a.zarr", "a.tif"])
def test_a_second_writer_is_refused(dem, tmp_path, name):
    def second():
        with pytest.raises(OSError, match="another run is writing"):
            shadecast.write(hours(dem, JUNE), tmp_path / name, overwrite=True)

    assert shadecast.write(hours(dem), tmp_path / name, **halfway(second)) == 4
    assert_same(stored(tmp_path / name), hours(dem))


def test_at_a_url_the_writer_that_is_overwritten_stops(dem):
    url = "memory://results/a.zarr"
    try:
        with pytest.raises(OSError, match="another run has begun"):
            shadecast.write(hours(dem), url, **halfway(lambda: break_off(hours(dem, JUNE), url, overwrite=True)))
        assert shadecast.write(hours(dem, JUNE), url) == 2
        assert not np.isnan(stored(url)).all()
        assert_same(stored(url), hours(dem, JUNE))
    finally:
        fsspec.filesystem("memory").rm("/results", recursive=True)
