"""The units of heights, and the lengths of weather records."""

import warnings

import numpy as np
import pandas as pd
import pyproj
import pytest
import rasterio
import rioxarray
from support import EAST, LAT, LON, NOON, NORTH, assert_same, square

import shadecast

PARK = (-73.97, 40.78)

#: New York's State Plane, in feet.
PLANE = "EPSG:2263"


def in_the_park(height):
    x, y = pyproj.Transformer.from_crs(4326, PLANE, always_xy=True).transform(*PARK)
    cells = shadecast.grid((x - 300, y - 300, x + 300, y + 300), 10, PLANE)
    return cells.copy(data=np.full(cells.shape, height, "float32"))


def ground(dem, at=(LON, LAT), **layers):
    """The elevation, with no warning."""
    with warnings.catch_warnings(action="error", category=shadecast.ShadecastWarning):
        return shadecast.survey(dem, at, **layers).elevation


def saved(path, array, **band):
    array.rio.to_raster(path)
    with rasterio.open(path, "r+") as file:
        for name, value in band.items():
            setattr(file, name, [value])
    return path


@pytest.mark.parametrize("is_file", [False, True])
def test_feet_reach_every_layer_that_needs_a_unit(tmp_path, is_file):
    def layer(name, array):
        return saved(tmp_path / f"{name}.tif", array) if is_file else array

    dem, tall = layer("dem", in_the_park(100)), layer("tall", in_the_park(60))
    assert ground(dem, PARK, above_ground=tall, z_unit="feet") == pytest.approx(160 * 0.3048, abs=0.01)
    corner = layer("corner", in_the_park(100)[:5, :5])
    assert ground(corner, PARK, surroundings=tall, z_unit="feet") == pytest.approx(60 * 0.3048, abs=0.01)
    wood = shadecast.Terrain(dem, trees=tall, z_unit="feet")
    lit = [shadecast.survey(wood, PARK, height=height).intervals("2026-06-21").hours.sum() for height in (17, 19)]
    assert lit[0] == 0 and lit[1] > 14


def test_each_layer_may_have_its_own_unit_and_the_error_says_so():
    dem, tall = in_the_park(100).assign_attrs(units="m"), in_the_park(60)
    with pytest.raises(ValueError, match=r'z_unit=\{"above_ground": "feet"\}'):
        ground(dem, PARK, above_ground=tall)
    for unit in ({"above_ground": "feet"}, "feet"):
        assert ground(dem, PARK, above_ground=tall, z_unit=unit) == pytest.approx(118.29, abs=0.01)
    with pytest.raises(ValueError, match="names 'canopy'"):
        ground(dem, PARK, z_unit={"canopy": "feet"})


def test_a_layer_that_stays_in_metres_beside_feet_is_named():
    dem, tall = square(300, 30, 1000), square(300, 30, 10)
    with pytest.warns(shadecast.ShadecastWarning, match="and of above_ground as metres"):
        place = shadecast.survey(dem, (LON, LAT), above_ground=tall, z_unit="feet")
    assert place.elevation == pytest.approx(314.8)
    assert ground(dem, above_ground=tall, z_unit={"dem": "feet", "above_ground": "feet"}) == pytest.approx(307.848)


@pytest.mark.parametrize("chunks", [None, 8])
@pytest.mark.parametrize(
    ("number", "band", "convert", "word"),
    [
        (600 / 0.3048, {"units": "ft"}, lambda dem: dem * 0.3048, "in ft"),
        (600 / 0.3048, {"units": "ft"}, lambda dem: dem.copy(data=dem.data * 0.3048), "in ft"),
        (60_000, {"units": "cm"}, lambda dem: dem / 100, "in cm"),
        (6000, {"scales": 0.1}, lambda dem: dem * dem.scale_factor, "scale_factor=0.1"),
        (100, {"offsets": 500}, lambda dem: dem + dem.add_offset, "add_offset=500"),
    ],
)
def test_an_attribute_that_may_have_been_applied_already_is_a_warning(tmp_path, number, band, convert, word, chunks):
    path = saved(tmp_path / "dem.tif", square(300, 30, number), **band)
    dem = rioxarray.open_rasterio(path, masked=True, chunks=chunks)
    for untouched in (path, dem, dem[0, 2:, ::-1].compute(), rioxarray.open_rasterio(path, mask_and_scale=True)):
        assert ground(untouched) == pytest.approx(600, abs=0.01)
    with pytest.warns(shadecast.ShadecastWarning, match=word):
        shadecast.Terrain(convert(dem))
    if "units" in band:
        assert ground(convert(dem), z_unit="metres") == pytest.approx(600, abs=0.01)


def test_no_data_stays_a_void_when_it_is_converted_with_the_heights():
    feet = square(900, 30, 2000)
    feet = feet.where((abs(feet.y - NORTH) > 150) | (abs(feet.x - EAST) > 150), -9999).rio.write_nodata(-9999)
    assert np.isnan(shadecast.shade((feet * 0.3048).assign_attrs(feet.attrs), NOON)[26:34, 26:34]).all()


MINUTES = pd.date_range("2026-04-01", "2026-06-01", freq="10min", tz="Etc/GMT-1", inclusive="left")
UP = np.clip(np.cos(np.radians(15 * (MINUTES.hour + MINUTES.minute / 60 - 12))), 0, None).to_numpy()
WEATHER = pd.DataFrame({"ghi": 700 * UP, "dni": 700 * UP**0.3, "dhi": 120 * UP}, MINUTES)


@pytest.fixture(scope="module")
def on_an_east_wall():
    place = shadecast.survey(square(1000, 100, 600), (LON, LAT))
    return lambda weather, **more: place.irradiance(weather, 90, 90, **more).poa_global


@pytest.mark.filterwarnings("ignore:records of up to")
@pytest.mark.parametrize("step", ["30min", "90min", "3h", "6h", "1D"])
@pytest.mark.parametrize(("label", "share"), [("start", 0), ("middle", 0.5), ("end", 1)])
def test_a_record_of_any_length_holds_through_its_interval(on_an_east_wall, step, label, share):
    means = WEATHER[:"2026-04-06"].resample(step).mean()
    repeated = on_an_east_wall(means.reindex(WEATHER[:"2026-04-06"].index, method="ffill"), label="start")
    labelled = means.set_axis(means.index + pd.Timedelta(step) * share)
    assert_same(on_an_east_wall(labelled, label=label), repeated.resample(step).mean(), 0.01)


def test_each_month_has_its_own_length_and_long_means_are_a_warning(on_an_east_wall):
    days = pd.date_range("2026-01-01", "2026-04-30", freq="D", tz="UTC")
    steady = pd.DataFrame({"ghi": 150.0, "dni": 200.0, "dhi": 60.0}, days)
    with pytest.warns(shadecast.ShadecastWarning, match="give hourly records"):
        months, daily = (on_an_east_wall(each, label="start") for each in (steady.resample("MS").mean(), steady))
    # A record has the distance to the sun of its first day.
    assert_same(months[:3], daily.resample("MS").mean()[:3], 0.1)


def test_a_gap_or_another_step_stretches_no_record(on_an_east_wall):
    hourly, coarse = (
        WEATHER[:"2026-04-03"].resample("h").mean(),
        WEATHER["2026-04-04":"2026-04-06"].resample("3h").mean(),
    )
    alone = pd.concat([on_an_east_wall(each, label="start") for each in (hourly, coarse)])
    mixed = pd.concat([hourly, coarse]).drop(hourly.index[8:13]).drop(coarse.index[11]).sample(frac=1, random_state=1)
    assert_same(on_an_east_wall(mixed, label="start"), alone[mixed.index], 1e-9)


def test_single_readings_are_instants(on_an_east_wall):
    readings = WEATHER.loc[["2026-04-01 08:00+01:00", "2026-04-01 11:00+01:00", "2026-04-09 09:00+01:00"]]
    one_by_one = [on_an_east_wall(readings.iloc[[row]]).item() for row in range(3)]
    assert_same(on_an_east_wall(readings), one_by_one)
    assert_same(on_an_east_wall(readings[:2], interval="0s"), one_by_one[:2])
    with pytest.raises(ValueError, match="interval must be"):
        on_an_east_wall(readings, interval=3)
