"""Scenes, and the questions that Python shares with the command line: the same figures by both."""

import json
import pickle
import subprocess
import zipfile

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely
from support import CRS, DAY, EAST, LAT, LON, NOON, NORTH, assert_same, square

import shadecast

pytestmark = pytest.mark.filterwarnings("ignore::shadecast.ShadecastWarning")

AT = f"--at={LON},{LAT}"
BOX = "v 0 0 0\nv 1 0 0\nv 1 0 1\nv 0 0 1\nv 0 1 0\nv 1 1 0\nv 1 1 1\nv 0 1 1\n"
BOX += "f 1 2 3 4\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n"


def table(*rows):
    return geopandas.GeoDataFrame([row for _, row in rows], geometry=[shape for shape, _ in rows], crs=CRS)


def box(west, south, east, north):
    return shapely.box(EAST + west, NORTH + south, EAST + east, NORTH + north)


TOWN = table((box(-6, 0, 6, 8), {"height": 7, "name": "House"}), (box(-40, -30, -20, -15), {"height": 15}))
DRAWN = table(
    (box(-5, -30, 15, -20), {"kind": "building", "height": 30, "name": "Block"}),
    (shapely.Point(EAST, NORTH), {"kind": "window", "height": 2, "facing": 180, "name": "Kitchen"}),
    (box(-3, -8, 3, -3), {"kind": "garden", "name": "Lawn"}),
)


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """A plain, and a scene on it as the app saves one."""
    folder = tmp_path_factory.mktemp("scene")
    square(1000, 50, 500).rio.to_raster(folder / "plain.tif")
    layers = [
        {"kind": "buildings", "files": [{"name": "town.geojson", "path": "1"}], "settings": {}},
        {"kind": "study", "files": [], "settings": {"title": "A block", "dates": [DAY], "times": ["02:00"]}},
    ]
    drawn = json.loads(DRAWN.to_crs(4326).to_json(na="drop"))
    with zipfile.ZipFile(folder / "plot.shadecast", "w") as archive:
        manifest = {"format": "shadecast-scene", "version": 1, "link": "", "drawn": drawn, "layers": layers}
        archive.writestr("scene.json", json.dumps(manifest))
        archive.writestr("1", TOWN.to_crs(4326).to_json(na="drop"))
    return folder


@pytest.fixture(scope="module")
def plot(desk):
    return shadecast.Terrain(desk / "plain.tif", scene=desk / "plot.shadecast")


@pytest.fixture
def command(program, desk):
    def run(*words, scene=("--dem", "plain.tif", "--scene", "plot.shadecast")):
        done = subprocess.run([program, *words, *scene], cwd=desk, capture_output=True, check=True)
        return json.loads(done.stdout or (desk / words[-1]).read_text())

    return run


def test_a_scene_is_its_layers_and_its_proposal_and_travels_to_another_process(desk, plot, command):
    spot = geopandas.GeoSeries([shapely.Point(EAST, NORTH - 5)], crs=CRS)
    lon, lat = spot.to_crs(4326).get_coordinates().iloc[0]

    def hours(dem, **layers):
        return shadecast.survey(dem, spot, **layers).intervals(DAY).hours.sum()

    after, before = hours(plot), hours(desk / "plain.tif", scene=desk / "plot.shadecast", before=True)
    assert after == hours(desk / "plain.tif", buildings=TOWN, proposal=DRAWN) == hours(pickle.loads(pickle.dumps(plot)))
    assert before == hours(desk / "plain.tif", buildings=TOWN) > after + 2
    assert command("point", f"--at={lon},{lat}", "--date", DAY, "--json")["sun_hours"] == pytest.approx(after, abs=1e-3)
    found = shadecast.sun_hours(plot, spot, DAY)
    assert found.attrs["sources"] == "elevation: plain.tif; buildings: town.geojson"
    assert shadecast.shade(plot, NOON, like=square(4, 2)).attrs["sources"] == found.attrs["sources"]


def test_a_scene_brings_its_own_elevation_but_no_grid(desk):
    with zipfile.ZipFile(desk / "sample.shadecast", "w") as archive:
        archive.writestr("scene.json", json.dumps({"format": "shadecast-scene", "version": 1, "link": "dem=sample"}))
    with pytest.warns(shadecast.ShadecastWarning, match="give their tiles as buildings="):
        terrain = shadecast.Terrain(scene=desk / "sample.shadecast")
    assert terrain.bounds == shadecast.Terrain("sample").bounds
    with pytest.raises(ValueError, match="like="):
        shadecast.sky_view(terrain)
    with pytest.raises(TypeError, match="scene="):
        shadecast.Terrain()
    with pytest.raises(OSError, match="cannot read"):
        shadecast.Terrain(scene=desk / "none.shadecast")


def test_a_changed_scene_is_not_resumed(desk, tmp_path):
    scene, cells = tmp_path / "plot.shadecast", square(20, 10)
    scene.write_bytes((desk / "plot.shadecast").read_bytes())

    def write(**layers):
        result = shadecast.shade(desk / "plain.tif", NOON, like=cells, chunks=2, scene=scene, **layers)
        shadecast.write(result, tmp_path / "shade.zarr")

    write()
    with pytest.raises(FileExistsError):
        write(before=True)
    with zipfile.ZipFile(scene, "a") as archive:
        archive.writestr("note", "changed")
    with pytest.raises(FileExistsError):
        write()


def test_a_study_has_the_command_line_s_figures_as_tables(plot, command):
    found, theirs = shadecast.study(plot, progress=False), command("study", "-o", "study.json")
    assert json.loads(json.dumps(found.figures)) == theirs
    before, after = found.windows.equinox_hours["Kitchen"]
    assert before > after == theirs["windows"][0]["sun"][1]["equinox_hours"]
    assert list(found.gardens.index) == [("Lawn", "before"), ("Lawn", "after")] and found.roofs.empty
    assert "A block" in found.html and "Buildings: town.geojson" in found.html
    with pytest.raises(ValueError, match="nothing to study"):
        shadecast.study("sample")


def test_takers_the_moon_and_a_panel_are_those_of_the_command_line(plot, command):
    window, words = shadecast.survey(plot, (LON, LAT), height=2, facing="S"), [AT, "--height=2", "--facing=S", "--json"]
    theirs = command("point", *words, "--date", DAY, "--takers", "--tilt=60")
    takers = window.takers("2026")
    assert_same(takers.hours, [taker["hours"] for taker in theirs["takers"]])
    assert takers.set_index("name").geometry["Block"].contains(DRAWN.to_crs(4326).geometry[0].representative_point())
    assert_same(window.energy(2026, 60).shaded_kwh_m2, theirs["clear_sky_energy"]["shaded_kwh_m2"])

    nights = window.moon("2026-12-23", "2026-12-25")
    theirs = command("point", *words, "--body=moon", "--from=2026-12-23", "--to=2026-12-25")["days"]
    assert_same(nights.moon_hours, [day["moon_hours"] for day in theirs])
    assert nights.moonrise["2026-12-24"] == pd.Timestamp(theirs[1]["moonrise"]) and nights.lit_share.max() > 0.99
    midnight = shadecast.shade(plot, "2026-12-24T00:00+01:00", like=square(200, 100), body="moon")
    assert midnight.all() and not shadecast.shade(plot, "2026-12-24T00:00+01:00", like=square(200, 100)).any()


def test_a_yield_in_real_weather_is_that_of_the_command_line(plot, command, shared):
    weather = next((shared / "samples/weather").glob("*pvgis*")).resolve()
    months = shadecast.survey(plot, (LON, LAT + 4e-5)).energy(2026, 30, weather=weather)
    theirs = command("point", f"--at={LON},{LAT + 4e-5}", "--date", DAY, "--tilt=30", "--weather", weather, "--json")
    assert_same(months.kwh_per_kwp, theirs["weather_energy"]["kwh_per_kwp"])
    assert months.attrs["best_tilt_deg"] == theirs["weather_energy"]["best_tilt_deg"]


def test_a_route_is_the_same_as_a_file_a_line_and_timed_points(desk, plot, command):
    line = geopandas.GeoSeries([shapely.LineString([(EAST - 200, NORTH - 10), (EAST + 200, NORTH - 10)])], crs=CRS)
    ends = line.to_crs(4326).get_coordinates()
    points = "".join(f'<rtept lon="{lon}" lat="{lat}"/>' for lon, lat in ends.to_numpy())
    (desk / "walk.gpx").write_text(f"<gpx><rte>{points}</rte></gpx>")
    theirs = command("route", "walk.gpx", "--start", NOON, "--json")
    times = pd.Timestamp(NOON) + pd.to_timedelta([0, 288], unit="s")
    timed = geopandas.GeoDataFrame({"time": times}, geometry=geopandas.points_from_xy(ends.x, ends.y), crs=4326)
    for track, start in [(desk / "walk.gpx", NOON), (line, NOON), (timed, None)]:
        found = shadecast.route(plot, track, start)
        assert list(found.in_sun) == [point["in_sun"] for point in theirs["points"]]
        assert 0 < found.attrs["sun_share"] == theirs["sun_share"] < 1
        assert found.time.iloc[0] == pd.Timestamp(NOON) and found.attrs["timing"] == ("pace" if start else "recorded")
    with pytest.raises(ValueError, match="lines or points"):
        shadecast.route(plot, TOWN)


def test_alignments_are_those_of_the_command_line(desk, command):
    target = LON + 0.004, LAT - 0.004
    found = shadecast.align(desk / "plain.tif", target, "2026-11", "2026-12", at=(LON, LAT), target_height=140)
    words = f"--target={target[0]},{target[1]}", "--target-height=140", "--from=2026-11-01", "--to=2026-12-31", "--json"
    theirs = command("align", AT, *words, scene=("--dem", "plain.tif"))
    times = sorted(pd.Timestamp(each["time"]) for each in theirs["alignments"] + theirs["nearby"])
    assert list(found.time) == times and times and found.crs == 4326
    none = shadecast.align(desk / "plain.tif", (LON, LAT + 0.004), "2026-12", at=(LON, LAT), target_height=150)
    assert none.empty and none.attrs["reason"]


def test_a_model_shades_as_the_block_that_it_is(desk):
    (desk / "box.obj").write_text(BOX)
    middle = geopandas.GeoSeries([shapely.Point(EAST, NORTH - 20)], crs=CRS).to_crs(4326).iloc[0]
    model = shadecast.Model(desk / "box.obj", (middle.x, middle.y), scale=20, up="y")
    block = table((box(-10, -30, 10, -10), {"height": 20}))
    hours = [
        shadecast.survey(desk / "plain.tif", (LON, LAT), **layers).intervals(DAY).hours.sum()
        for layers in ({"model": model}, {"buildings": block}, {})
    ]
    # The grid's north is 1.7° off true north here.
    assert np.isclose(hours[0], hours[1], atol=0.1) and hours[0] < hours[2] - 4
    with pytest.raises(ValueError, match="Model's at="):
        shadecast.Terrain(desk / "plain.tif", model=desk / "box.obj")
