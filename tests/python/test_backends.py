"""The GPU, for which Mesa's software Vulkan stands in, and the CPU in its place."""

import os
import subprocess
import sys

import geopandas
import numpy as np
import pytest
import shapely
from support import CRS, DAY, EAST, NORTH, assert_same, break_off, square

import shadecast

WITHOUT_DRIVERS = """
import shadecast
like = shadecast.grid((-84.26, 36.27, -84.25, 36.28), 0.001, 4326)
print(shadecast.sky_view("sample", like, backend="gpu").attrs["computed_on"])
shadecast.sky_view("sample", like, backend="gpu", chunks=5).compute(scheduler="sync")
"""


def test_a_map_on_a_gpu_is_that_of_the_cpu_and_says_what_made_it(hills):
    like = hills[20:50, 40:80]
    cpu, gpu = (shadecast.hours(hills, DAY, like=like, step=30, backend=backend) for backend in ("cpu", "gpu"))
    assert cpu.attrs["computed_on"] == "the CPU" and "CPU" not in gpu.attrs["computed_on"]
    assert cpu.std() > 1 and abs(gpu - cpu).mean() < 0.0005 * cpu.mean()
    pieces = shadecast.hours(hills, DAY, like=like, step=30, backend="gpu", chunks=20)
    assert_same(pieces.compute(scheduler="processes", num_workers=2), gpu)


@pytest.mark.skipif(sys.platform != "linux", reason="only Vulkan's drivers can be hidden")
def test_a_gpu_that_is_lacking_is_a_warning_once_for_each_result():
    hidden = os.environ | {"VK_ICD_FILENAMES": os.devnull, "VK_DRIVER_FILES": os.devnull}
    run = subprocess.run([sys.executable, "-c", WITHOUT_DRIVERS], env=hidden, capture_output=True, text=True)
    assert run.stdout.startswith("the CPU, since no GPU was found")
    assert run.stderr.count("a GPU was asked for, but this was worked out on the CPU, since no GPU") == 2


def test_a_store_goes_on_with_another_backend_but_not_from_another_surface(hills, tmp_path):
    def hours(**options):
        return shadecast.hours(hills, DAY, step=60, chunks=40, **options)

    break_off(hours(backend="cpu"), tmp_path / "a.zarr")
    assert shadecast.write(hours(), tmp_path / "a.zarr") == 4
    with pytest.raises(FileExistsError, match="another result"):
        shadecast.write(hours(height_from="ground"), tmp_path / "a.zarr")


def test_the_ground_is_mapped_under_a_crown_and_not_inside_a_house():
    house = geopandas.GeoDataFrame({"height": [9]}, geometry=[shapely.box(EAST, NORTH, EAST + 10, NORTH + 6)], crs=CRS)
    tree = geopandas.GeoDataFrame(
        {"height": [12], "diameter": [10]}, geometry=[shapely.Point(EAST - 11, NORTH - 11)], crs=CRS
    )
    terrain = shadecast.Terrain(square(3000, 100, 500), buildings=house, trees=tree)
    top, ground = (shadecast.sky_view(terrain, square(20, 2), height_from=it) for it in ("surface", "ground"))
    assert int(np.isnan(ground).sum()) == 15 and not np.isnan(top).any()
    assert top.sel(x=EAST + 5, y=NORTH + 3) > 0.98 and ground.sel(x=EAST - 11, y=NORTH - 11) < 0.8


@pytest.mark.parametrize(
    ("options", "cause"), [({"backend": "cuda"}, "'cpu' or 'gpu', not 'cuda'"), ({"height_from": "sea"}, "not 'sea'")]
)
def test_a_wrong_choice_is_named(hills, options, cause):
    with pytest.raises(ValueError, match=cause):
        shadecast.sky_view(hills, **options)
