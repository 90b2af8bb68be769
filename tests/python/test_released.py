"""The two promises, held against `fdea355`: the calls that its docs showed, and the stores that it wrote."""

import inspect
import json
import shutil

import geopandas
import numpy as np
import pandas as pd
import pytest
import rioxarray
import shapely
import xarray as xr
from support import CRS, DAY, EAST, LAT, LON, NOON, NORTH, REPOSITORY, assert_same, break_off, square

import shadecast

STORES = REPOSITORY / "tests/python/released"

#: The parameters of each function, in order, and then after a star those that go by name.
CALLS = {
    "hours": "dem start end like by * between step timezone",
    "energy": "dem start end like by * between step weather turbidity albedo components timezone",
    "sky_view": "dem like *",
    "light": "dem date like * step timezone",
    "shade": "dem time like * timezone",
    "sun_hours": "dem places start end * height facing height_from min_hours timezone",
    "in_sun": "dem places time * height facing height_from timezone",
    "survey": "dem at * height facing height_from timezone",
    "write": "result target * overwrite",
    "grid": "area resolution crs *",
    "Terrain": "dem *",
    "Map": "dem time * basemap",
}


def ridge():
    """What the stores were made from. It is in memory, so they name no path."""
    plain = square(240, 30, 500)
    return plain.copy(data=plain.values + 60 * (np.arange(16) == 9)[:, None].astype("float32"))


def stored_hours():
    return shadecast.hours(ridge(), DAY, step=60, chunks=8)


@pytest.fixture
def stores(tmp_path):
    return shutil.copytree(STORES, tmp_path / "released")


def test_a_released_store_opens_whole_and_is_known_as_finished(stores):
    store = stores / "finished.zarr"
    hours = xr.open_zarr(store, decode_coords="all").hours
    assert hours.rio.crs == CRS and hours.rio.transform() == ridge().rio.transform() and hours.attrs["units"] == "h"
    assert hours.min() < 1 and hours.max() > 8
    assert_same(hours, stored_hours(), 0.01)
    before = {path: path.read_bytes() for path in store.rglob("*") if path.is_file()}
    assert shadecast.write(stored_hours(), store) == 0
    assert all(path.read_bytes() == content for path, content in before.items())
    (store / "hours/1.0").unlink()
    assert shadecast.write(stored_hours(), store) == 1


@pytest.mark.parametrize("name", ["a.zarr", "a.tif"])
def test_a_later_release_knows_what_this_one_wrote_and_says_that_it_is_old(tmp_path, monkeypatch, name):
    shadecast.write(stored_hours(), tmp_path / name)
    monkeypatch.setattr(shadecast._native, "VERSION", "9.0.0")
    with pytest.warns(shadecast.ShadecastWarning, match="is whole, but was made by an earlier method"):
        assert shadecast.write(stored_hours(), tmp_path / name) == 0


@pytest.mark.parametrize("name", ["a.zarr", "a.tif"])
def test_a_released_store_that_was_broken_off_goes_on(stores, name):
    (stores / "broken-off.zarr").rename(stores / name.replace(".tif", ".tif.part"))
    assert [shadecast.write(stored_hours(), stores / name) for _ in range(2)] == [2, 0]
    written = xr.open_zarr(stores / name).hours if name == "a.zarr" else rioxarray.open_rasterio(stores / name)[0]
    assert_same(written, xr.open_zarr(stores / "finished.zarr").hours, 0.01)


def make_older(store):
    """Gives a store the method of another engine."""
    attributes = json.loads((store / "hours/.zattrs").read_text())
    (store / "hours/.zattrs").write_text(
        json.dumps(attributes | {"method": "in steps of 60.0 minutes, terrain zoom 11"})
    )


def test_pieces_of_an_earlier_method_never_meet_new_ones(stores):
    make_older(stores / "broken-off.zarr")
    with pytest.warns(shadecast.ShadecastWarning, match="earlier method, so all are made anew"):
        assert shadecast.write(stored_hours(), stores / "broken-off.zarr") == 4
    written = xr.open_zarr(stores / "broken-off.zarr").hours
    assert written.attrs["method"] == stored_hours().attrs["method"]
    assert_same(written, stored_hours())

    make_older(stores / "finished.zarr")
    with pytest.warns(shadecast.ShadecastWarning, match="is whole, but was made by an earlier method"):
        assert shadecast.write(stored_hours(), stores / "finished.zarr") == 0
    assert shadecast.write(stored_hours(), stores / "finished.zarr", overwrite=True) == 4


def test_a_town_that_the_first_release_broke_off_is_made_anew(tmp_path):
    house = geopandas.GeoDataFrame({"height": [9]}, geometry=[shapely.box(EAST, NORTH, EAST + 9, NORTH + 9)], crs=CRS)
    hours, store = shadecast.hours(ridge(), DAY, step=60, chunks=8, buildings=house), tmp_path / "town.zarr"
    break_off(hours, store)
    assert shadecast.write(hours, shutil.copytree(store, tmp_path / "today.zarr")) == 2
    # The first release noted only the recipe.
    (store / ".zattrs").write_text(json.dumps({"shadecast_recipe": hours.data.name}))
    with pytest.warns(shadecast.ShadecastWarning, match="earlier method"):
        assert [shadecast.write(hours, store) for _ in range(2)] == [4, 0]


def test_a_released_cog_is_known_as_finished(stores):
    assert shadecast.write(stored_hours(), stores / "finished.tif") == 0


@pytest.mark.parametrize("name", CALLS)
def test_every_released_function_takes_its_arguments(name):
    ordered, named = (part.split() for part in CALLS[name].split("*"))
    parameters = inspect.signature(getattr(shadecast, name)).parameters
    assert list(parameters)[: len(ordered)] == ordered and set(named) <= set(parameters)


def test_the_released_maps_keep_their_names(tmp_path):
    dem = ridge()
    months = shadecast.hours(dem, "2026-01-01", "2026-02-28", by="month", height=1, zoom=12, progress=False)
    assert months.dims == ("month", "y", "x") and months.dtype == "float32" and {"units", "method"} <= set(months.attrs)
    assert list(shadecast.light(dem, DAY, step=30).band) == ["first", "last"]
    parts = shadecast.energy(dem, DAY, between="09:00-17:00", turbidity=3, albedo=0.3, components=True)
    assert list(parts.band) == ["total", "direct", "diffuse", "reflected"]
    assert shadecast.shade(dem, pd.DatetimeIndex([NOON])).dims == ("time", "y", "x")
    area = geopandas.GeoSeries([shapely.Point(-84.25, 36.3).buffer(0.001)], crs=4326)
    sky = shadecast.sky_view("sample", shadecast.grid(area, 30, "EPSG:32616").chunk(1024))
    assert sky.attrs["credit"] and shadecast.write(sky, tmp_path / "sun.zarr", retries=3) == 1
    assert issubclass(shadecast.ShadecastWarning, Warning) and issubclass(shadecast.TerrainError, OSError)


def test_the_released_layers_tables_and_places_keep_their_names(tmp_path):
    def table(geometry, **columns):
        return geopandas.GeoDataFrame({name: [value] for name, value in columns.items()}, geometry=[geometry], crs=CRS)

    house = table(shapely.box(EAST - 9, NORTH + 90, EAST + 9, NORTH + 99), metres=8)
    town = {"buildings": house, "height_field": "metres", "building_height": 6}
    trees = {"trees": table(shapely.Point(EAST, NORTH + 200), height=9, diameter=5), "leaves": ("05-01", "10-31")}
    rasters = {"surroundings": square(900, 100, 500), "above_ground": square(30, 10, 3), "under": "ground"}
    flags = {"z_unit": "metres", "surface": False, "below_sea_level": True, "offline": True, "cache_dir": tmp_path}
    terrain = shadecast.Terrain(ridge(), trunk=0.3, transmission=(0.1, 0.5), **town, **trees, **rasters, **flags)

    windows = table(shapely.Point(EAST, NORTH + 90), sill=2, azimuth="S")
    flats = shadecast.sun_hours(terrain, windows, "2026-03-21", height="sill", facing="azimuth")
    assert {"sun_hours", "first_sun", "last_sun", "vertical_sky_component"} <= set(flats)
    lawn = table(shapely.box(EAST, NORTH + 60, EAST + 5, NORTH + 65))
    shares = shadecast.sun_hours(terrain, lawn, DAY, min_hours=2, height_from="ground")
    assert {"sun_hours", "min_sun_hours", "max_sun_hours", "sun_share", "unknown_share"} <= set(shares)
    assert "in_sun" in shadecast.in_sun(terrain, windows, NOON)

    place, times = shadecast.survey(ridge(), (LON, LAT), height=6, facing="SW"), pd.DatetimeIndex([NOON])
    assert (place.horizon.name, place.horizon.index.name) == ("horizon_elevation", "horizon_azimuth")
    weather = pd.DataFrame({"ghi": 300.0, "dni": 700.0, "dhi": 60.0}, times)
    assert {"poa_global", "poa_direct", "poa_diffuse"} <= set(place.irradiance(weather, 30, 180, label="end"))
    assert list(place.in_sun(times)) == [False] and {"start", "end", "hours"} <= set(place.intervals(DAY, DAY))
    assert 0 < place.vertical_sky_component() < 39.7 and isinstance(place, shadecast.Place)
