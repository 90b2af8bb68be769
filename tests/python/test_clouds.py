"""Point clouds: real ones against their returns, and made-up ones against geometry. laspy writes the files."""

import json
import shutil
import struct
import subprocess

import geopandas
import laspy
import numpy as np
import pyproj
import pytest
import rasterio
import shapely
from guides import Guide
from support import CRS, DAY, EAST, NOON, NORTH, assert_same, square
from surveys import flown, points, town

import shadecast

pytestmark = pytest.mark.filterwarnings("ignore:a few metres matter")


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SHADECAST_CACHE_DIR", str(tmp_path / "cache"))


def at(*places):
    return geopandas.GeoDataFrame(geometry=[shapely.Point(EAST + x, NORTH + y) for x, y in places], crs=CRS)


def survey(terrain, x, y, **options):
    return shadecast.survey(terrain, at((x, y)), **options)


def written(folder, cloud, name="cloud.laz"):
    folder.mkdir(exist_ok=True)
    cloud.write(folder / name)
    return folder / name


def level_with(height, number, is_there):
    """Level ground at 500 m, with something on it."""
    return lambda x, y: (500 + height * is_there(x, y), np.where(is_there(x, y), number, 2))


def block(x, y):
    """From 10 to 20 m south of the middle. At noon, 10 m of height cast a shadow of 28.5 m."""
    return (abs(x) < 30) & (abs(y + 15) < 5)


BLOCK = level_with(10, 6, block)


def test_the_reference_places_stand_at_their_returns_and_are_dappled_under_crowns(shared, program):
    reference = json.loads((shared / "reference/cloud.json").read_text())
    for place in reference["places"]:
        command = [program, "point", "--dem", shared / "samples/clouds/ign", "--at={},{}".format(*place["at"])]
        answer = json.loads(subprocess.run([*command, "--date", "2026-06-21", "--json"], capture_output=True).stdout)
        assert answer["elevation_m"] == pytest.approx(place["elevation_m"], abs=0.15), place
        assert answer["stands_on"]["kind"] == ("roof" if place["kind"] == "roof" else "ground")
        assert place["kind"] != "crown" or answer["days"][0]["dappled_intervals"]


def test_without_any_class_real_roofs_and_ground_are_still_found_and_that_is_said(shared, tmp_path):
    for path in (shared / "samples/clouds/ign").iterdir():
        cloud = laspy.read(path)
        cloud.classification[:] = 1
        written(tmp_path / "plain", cloud, path.name)
    with pytest.warns(shadecast.ShadecastWarning, match="no points are classed as ground.*told apart by their returns"):
        terrain = shadecast.Terrain(tmp_path / "plain")
    for place in json.loads((shared / "reference/cloud.json").read_text())["places"]:
        found = shadecast.survey(terrain, tuple(place["at"]))
        assert found.elevation == pytest.approx(place["elevation_m"], abs=0.2), place


def test_a_cloud_without_a_crs_asks_for_one_and_takes_it(shared):
    delft = shared / "samples/clouds/delft-ahn3-2.laz"
    with pytest.raises(ValueError, match=r"names no CRS.*cloud_crs="):
        shadecast.Terrain(delft)
    with pytest.warns(shadecast.ShadecastWarning, match="no points are classed as vegetation"):
        assert_same(shadecast.Terrain(delft, cloud_crs="EPSG:28992").bounds[:2], (4.3676, 52.0107), 1e-3)


@pytest.mark.parametrize(("across", "cell"), [(60, 4), (100, 2), (200, 1), (500, 0.5)])
def test_the_cells_follow_the_density(tmp_path, across, cell):
    place = survey(written(tmp_path, flown(BLOCK, -60, -60, 120, across)), 0, 30)
    assert place.assumptions["elevation-cells"] == f"The elevation has cells of {cell} m."


@pytest.mark.parametrize(("name", "point_format"), [("a.las", 0), ("b.LAZ", 3), ("c.las", 6), ("d.laz", 8)])
def test_a_block_shades_as_far_as_geometry_says_in_every_format(tmp_path, name, point_format):
    cloud = laspy.convert(flown(BLOCK, -60, -60, 120, 360), point_format_id=point_format)
    found = shadecast.in_sun(written(tmp_path, cloud, name), at((0, 17.5), (0, 19.5), (0, -15)), NOON)
    assert list(found.in_sun) == [False, True, True] and list(found.stands_on) == ["ground", "ground", "roof"]


def test_heights_in_feet_become_metres(tmp_path):
    cloud = flown(BLOCK, -60, -60, 120, 200)
    in_feet = points(cloud.x - EAST, cloud.y - NORTH, cloud.z / 0.3048, np.array(cloud.classification), f"{CRS}+8228")
    assert survey(written(tmp_path, in_feet), 0, -15).elevation == pytest.approx(510, abs=0.05)


def test_noise_overlap_and_withheld_points_cast_no_shade(tmp_path):
    for number in 7, 18, 12, 6:
        cloud = flown(level_with(10, number, lambda x, y: block(x, y) & (x % 0.5 < 0.2)), -60, -60, 120, 360)
        cloud.withheld = cloud.classification == 6
        assert shadecast.in_sun(written(tmp_path, cloud, f"{number}.laz"), at((0, 0)), NOON).in_sun.all()


def test_a_hole_in_a_roof_and_the_scanner_s_shadow_at_a_wall_are_filled_without_a_ramp(tmp_path):
    cloud = flown(BLOCK, -60, -60, 120, 360)
    x, y = np.array(cloud.x) - EAST, np.array(cloud.y) - NORTH
    cloud.points = cloud.points[(np.hypot(x, y + 15) > 2) & ((y < -10) | (y > -6))]
    terrain = shadecast.Terrain(written(tmp_path, cloud))
    assert_same([survey(terrain, 0, y).elevation for y in (-15, -11, -9, -8, -7)], [510, 510, 500, 500, 500], 0.1)


def test_the_ground_beside_a_wall_that_runs_through_a_row_of_cells_has_sun(tmp_path):
    house = level_with(8, 6, lambda x, y: (abs(x) < 15) & (abs(y + 0.005 * x) < 5.2))
    terrain = shadecast.Terrain(written(tmp_path, flown(house, -30, -30, 60, 160)))
    hours = shadecast.hours(terrain, "2026-06-21", like=square(16, 0.5), height_from="ground")
    # In June, even the foot of a wall that faces north has the sun of the morning or of the evening.
    assert hours.min() > 1
    # The house covers 20 rows of 60 cells, and a part of two more.
    assert 20 * 60 <= hours.isnull().sum() <= 22 * 60


def test_a_roof_s_own_slope_is_not_listed_as_a_neighbour_that_takes_its_sun(tmp_path):
    def gable(x, y):
        is_roof = (abs(x) < 7) & (abs(y) < 5)
        return 500 + is_roof * (9 - 0.7 * abs(y)), np.where(is_roof, 6, 2)

    place = survey(written(tmp_path, flown(gable, -30, -30, 60, 190)), 1, -3)
    assert list(place.takers("2026-01-01", "2026-12-31").label) == ["Its own roof"]


def test_neighbouring_files_give_what_one_file_does_and_a_crack_between_them_is_ground(tmp_path):
    whole = flown(town, -100, -100, 200, 500)
    x, y = np.array(whole.x) - EAST, np.array(whole.y) - NORTH
    parts = {"a": x < 30, "b": (x >= 30) & (y < 27), "c": (x >= 30) & (y >= 27)}
    for name, part in parts.items():
        written(tmp_path / "parts", whole[part], f"{name}.laz")
    one, several = shadecast.Terrain(written(tmp_path, whole)), shadecast.Terrain(tmp_path / "parts")
    for place in (30, 27), (30, 55), (0, 0):
        assert_same(survey(several, *place).horizon, survey(one, *place).horizon, 0.05)
    for name, part in {"west": x < -4, "east": x > 4}.items():
        written(tmp_path / "apart", whole[part], f"{name}.laz")
    assert survey(tmp_path / "apart", 0, 50).elevation == pytest.approx(500.5, abs=0.1)


def test_light_passes_beneath_a_bridge(tmp_path):
    """The deck's shadow is from 7 to 8 m of height: between 0 and 12.8 m north."""
    terrain = shadecast.Terrain(written(tmp_path, flown(level_with(8, 17, block), -60, -60, 120, 360)))
    places = at((0, -15), (0, -5), (0, 6), (0, 15))
    assert list(shadecast.in_sun(terrain, places, NOON, height_from="ground").in_sun) == [True, True, False, True]
    on_wide_ground = shadecast.in_sun(tmp_path / "cloud.laz", places[1:], NOON, surroundings=square(2000, 50, 500))
    assert list(on_wide_ground.in_sun) == [True, False, True]
    assert survey(terrain, 0, -15, height_from="surface").elevation == pytest.approx(508, abs=0.1)


def test_a_crown_has_the_underside_of_its_lowest_leaves(tmp_path):
    """Leaves from 12 to 16 m shade from 14 to 36 m north. A usual trunk of 4 m would shade from 8 m south."""
    ground = flown(level_with(6, 6, lambda x, y: (x > 50) & (y > 50)), -60, -60, 120, 360)
    x, y = np.array(ground.x) - EAST, np.array(ground.y) - NORTH
    under, heights = block(x, y), np.random.default_rng(1).uniform(512, 516, (3, block(x, y).sum()))
    columns = [[x, *[x[under]] * 3], [y, *[y[under]] * 3], [ground.z, *heights]]
    classes = np.concatenate([ground.classification, np.full(heights.size, 5)])
    path = written(tmp_path, points(*map(np.concatenate, columns), classes))
    places = at((0, -15), (0, 10), (0, 20), (0, 40))
    found = shadecast.in_sun(path, places, NOON, transmission=0)
    assert list(found.in_sun) == [True, True, False, True] and set(found.stands_on) == {"ground"}


def test_outlines_count_only_where_the_cloud_has_no_roof(tmp_path):
    boxes = [shapely.box(EAST - 30, NORTH + south, EAST + 30, NORTH + south + 10) for south in (-20, 20, 40)]
    outlines = geopandas.GeoDataFrame({"height": [25, 7, None]}, geometry=boxes, crs=CRS)
    with pytest.warns(shadecast.ShadecastWarning):
        terrain = shadecast.Terrain(written(tmp_path, flown(BLOCK, -60, -60, 120, 360)), buildings=outlines)
    assert_same([survey(terrain, 0, y).elevation for y in (-15, 25, 45)], [510, 507, 500], 0.1)


@pytest.mark.parametrize("offset", [47, -30])
@pytest.mark.parametrize("kind", ["cloud", "raster"])
def test_an_overlay_in_another_datum_is_no_plateau_and_no_pit(tmp_path, kind, offset):
    def overlay(metres):
        if kind == "cloud":
            return written(tmp_path, flown(lambda x, y: (BLOCK(x, y)[0] + metres, BLOCK(x, y)[1]), -60, -60, 120, 240))
        cells = square(60, 1)
        return cells.copy(data=BLOCK(*np.meshgrid(cells.x - EAST, cells.y - NORTH))[0] + metres)

    right = shadecast.Terrain(overlay(0), surroundings=square(2000, 30, 500))
    horizons = [survey(right, 0, y).horizon for y in (20, 100)]
    with pytest.warns(shadecast.ShadecastWarning, match=f"{abs(offset)}.0 m .* another vertical datum"):
        shifted = shadecast.Terrain(overlay(offset), surroundings=square(2000, 30, 500))
    assert_same([survey(shifted, 0, y).horizon for y in (20, 100)], horizons, 0.1)


def test_cells_are_cached_until_the_file_changes_and_a_folder_of_tiles_keeps_them(tmp_path, program):
    path = written(tmp_path, flown(level_with(8, 17, block), -60, -60, 120, 240))
    horizon = survey(path, 0, 0).horizon
    [cached] = (tmp_path / "cache").rglob("cloud.grid")
    made = cached.stat().st_ino
    assert survey(path, 0, 0).horizon.equals(horizon) and cached.stat().st_ino == made
    subprocess.run([program, "tile", path, "-o", tmp_path / "kept"], check=True, capture_output=True)
    written(tmp_path, flown(BLOCK, -60, -60, 120, 240))
    assert survey(path, 0, -15).elevation == pytest.approx(510, abs=0.1)
    assert survey(tmp_path / "kept", 0, 0).horizon.equals(horizon)
    assert shadecast.in_sun(tmp_path / "kept", at((0, -5)), NOON).in_sun.all()
    assert survey(tmp_path / "kept/tiles.json", 0, -15).elevation == pytest.approx(508, abs=0.1)


def test_a_map_of_the_ground_has_the_hours_of_its_places(tmp_path):
    terrain, cells = shadecast.Terrain(written(tmp_path, flown(town, -100, -100, 200, 500))), square(10, 2)
    x, y = (axis.ravel() for axis in np.meshgrid(cells.x - EAST, cells.y - NORTH))
    of_places = shadecast.sun_hours(terrain, at(*zip(x, y, strict=True)), DAY).sun_hours
    assert np.abs(shadecast.hours(terrain, DAY, like=cells).values.ravel() - of_places).mean() < 0.1


def patched(offset, form, *values):
    return lambda data: data[:offset] + struct.pack(form, *values) + data[offset + struct.calcsize(form) :]


@pytest.mark.parametrize("name", ["cloud.las", "cloud.laz"])
@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data[:200], "cut short"),
        (lambda data: data[: len(data) // 2], "cut short"),
        (patched(247, "<Q", 1 << 60), "the limit is 50 billion"),
        (patched(247, "<Q", 1 << 32), "which it does not hold"),
        (patched(131, "<d", 0.0), "make no sense"),
        (patched(179, "<d", 1e12), "make no sense|10,000 km"),
        (patched(131, "<d", 10.0), "beyond the bounds"),
    ],
)
def test_a_damaged_file_is_refused_with_its_cause(tmp_path, name, damage, cause):
    path = written(tmp_path, flown(BLOCK, -60, -60, 120, 100), name)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ValueError, match=cause):
        shadecast.Terrain(path)
    assert not [file for file in (tmp_path / "cache").rglob("*") if file.is_file()]


def test_a_cloud_is_refused_as_trees_and_beside_a_file_in_another_crs(tmp_path):
    path = written(tmp_path / "two", flown(BLOCK, -60, -60, 120, 100))
    with pytest.raises(shadecast.TerrainError, match="give it as the elevation or as an overlay"):
        shadecast.Terrain(square(200, 10), trees=path)
    other = flown(BLOCK, 60, -60, 120, 100)
    other.header.add_crs(pyproj.CRS("EPSG:32633"))
    written(tmp_path / "two", other, "other.laz")
    with pytest.raises(ValueError, match="give each as a layer of its own"):
        shadecast.Terrain(tmp_path / "two")


def test_the_guide_leads_from_a_download_to_files_for_qgis(shared, program, tmp_path):
    shutil.copytree(shared / "samples/clouds/ign", tmp_path / "survey")
    places = json.loads((shared / "reference/cloud.json").read_text())["places"]
    benches = geopandas.GeoDataFrame(places, geometry=[shapely.Point(place["at"]) for place in places], crs=4326)
    benches[["kind", "geometry"]].to_crs(2154).to_file(tmp_path / "benches.shp")
    # As the guide has it for a machine without a network, and for a quicker map.
    Guide("lidar-to-qgis", own_data=True).follow(
        program, tmp_path, lambda command: command.replace("--overlay", "--dem").replace("--size 400", "--size 60")
    )
    hours = geopandas.read_file(tmp_path / "benches.gpkg").groupby("kind").sun_hours.mean()
    assert hours["roof"] > 10 and hours["crown"] < 5
    with rasterio.open(tmp_path / "hours.tif") as file:
        assert 0.15 < np.isnan(file.read(1)).mean() < 0.45 and (tmp_path / "hours.qml").exists()
