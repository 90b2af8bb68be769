"""The guides' commands and scripts, on the sample town. `www/tests/guides.test.mjs` takes their steps in the app."""

import re
import subprocess
import sys
import zipfile

import geopandas
import numpy as np
import pandas as pd
import pytest
import rasterio
import xarray as xr
from guides import Guide
from PIL import Image
from support import REPOSITORY

TOWN = REPOSITORY / "www/app/public/sample-town.zip"


@pytest.fixture
def town(tmp_path, monkeypatch):
    monkeypatch.setenv("SHADECAST_CACHE_DIR", str(tmp_path / "cache"))
    zipfile.ZipFile(TOWN).extractall(tmp_path)
    return tmp_path / "sample-town"


@pytest.fixture
def follow(program, town):
    def follow(name):
        guide = Guide(name)
        guide.printed = guide.follow(program, town)
        return guide

    return follow


def test_the_sample_town_is_the_scene_that_the_app_opens(follow, town):
    guide = follow("sample-town")
    assert all(f"{name}.geojson" in guide.printed for name in ("buildings", "trees"))
    assert (town / "town.shadecast").read_bytes() == TOWN.with_suffix(".shadecast").read_bytes()
    buildings = geopandas.read_file(town / "buildings.geojson")
    assert guide.says(f"{len(buildings)} outlines") and list(buildings.name[buildings.height.isna()]) == ["Granary"]


def test_flats_get_the_hours_that_the_guide_lists(follow, town):
    follow("sun-in-a-flat").tabulates(pd.read_csv(town / "flats-sun.csv"))


def test_a_tour_has_stretches_of_sun_and_of_shade(follow, town):
    follow("ski-tour")
    assert set(geopandas.read_file(town / "tour.geojson").in_sun) == {True, False}


def test_the_moon_sets_on_the_summit(follow, town):
    guide = follow("photograph")
    assert (town / "moon.gpx").read_text().count("It sets") == guide.printed.count("; sets") > 10


def test_a_film_of_the_equinox_is_dark_at_its_ends(follow, town):
    guide = follow("equinox-film")
    with Image.open(town / "equinox.gif") as film:
        assert guide.says(f"{film.n_frames} frames of {film.width} \N{MULTIPLICATION SIGN} {film.height} pixels")
        first, noon, last = (film.seek(at) or np.mean(film.convert("L")) for at in (0, 15, film.n_frames - 1))
    assert max(first, last) < 0.7 * noon


def test_roofs_are_ranked_and_one_gets_a_sheet(follow, town):
    follow("solar-cadastre")
    faces = geopandas.read_file(town / "roofs.gpkg")
    assert faces.kwh.is_monotonic_decreasing and faces.azimuth_deg[0] == pytest.approx(180, abs=1)
    assert len(geopandas.read_file(town / "panels.geojson")) == 12
    assert "kWh a year from" in (town / "sheet.html").read_text() and (town / "house.html").exists()


def test_a_study_finds_both_windows_below_the_guideline_and_the_garden_not(follow, town):
    follow("planning-study")
    subjects = re.findall(r"<article><h3>\w+ (.*?) <small>(.*?)</article>", (town / "study.html").read_text())
    is_below = {name: "Below" in figures for name, figures in subjects}
    assert is_below == {"Ground floor": True, "Second floor": True, "Front garden": False}


def test_a_facade_loses_the_hours_that_the_guide_lists(follow, town):
    follow("facade-study").tabulates(pd.read_csv(town / "floors.csv"))


def test_stops_have_the_shade_that_the_guide_lists(follow, town):
    follow("heat-plan").tabulates(geopandas.read_file(town / "streets.gpkg"))
    assert "<trkpt" in (town / "walk.gpx").read_text()


def test_lidar_becomes_a_map_with_empty_houses_and_dark_trees(follow, town):
    follow("lidar-to-qgis").tabulates(geopandas.read_file(town / "benches.gpkg"))
    with rasterio.open(town / "hours.tif") as file:
        hours = file.read(1)
    assert 0.1 < np.isnan(hours).mean() < 0.2 and np.nanmin(hours) < 3 < 12 < np.nanmax(hours)
    assert (town / "hours.qml").exists()


def test_dask_stores_a_year_in_pieces(town):
    guide = Guide("country-on-dask")
    (town / "sun.py").write_text("\n".join(guide.blocks("python")))
    done = subprocess.run([sys.executable, "sun.py"], cwd=town, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    guide.shows(done.stdout)
    hours = xr.open_zarr(town / "sun.zarr", decode_coords="all").hours
    assert hours.data.npartitions > 1 and hours.rio.crs == "EPSG:32616" and hours.notnull().all()
