"""Roofs, facades, flats, streets and walks from Python, and the guides to them."""

import re
import shutil

import geopandas
import pandas as pd
import pytest
import shapely
from guides import Guide
from support import CRS, DAY, EAST, NOON, NORTH, square

import shadecast

pytestmark = pytest.mark.filterwarnings("ignore::shadecast.ShadecastWarning")


def table(shapes, **columns):
    return geopandas.GeoDataFrame(columns, geometry=geopandas.GeoSeries(shapes, crs=CRS).translate(EAST, NORTH))


HALL = table([shapely.box(-10, -34, 210, -24)], height=[6])
WAYS = table(
    [shapely.LineString(corners) for corners in ([(0, 0), (200, 0)], [(0, 0), (0, -20), (200, -20), (200, 0)])]
)


@pytest.fixture(scope="module")
def town():
    return shadecast.Terrain(square(3000, 100), buildings=HALL)


def test_roofs_are_a_table_of_faces_or_of_panels_and_a_map(tmp_path):
    faces = shadecast.roofs(square(3000, 100), HALL.set_axis(["hall"]), panel=(1, 2), watts=400, max_panels=50)
    assert list(faces.loc[0, ["building", "panels", "kwp", "doubt"]]) == ["hall", 50, 20, "taken_flat"]
    assert faces.area_m2[0] == pytest.approx(2200, rel=0.001) and "too high for a quote" in faces.attrs["warnings"]
    panels = shadecast.roofs(square(3000, 100), HALL, max_panels=3, by="panel", sheet=tmp_path / "sheet.html")
    assert len(panels) == 3 and "3 panels on the flat roof" in (tmp_path / "sheet.html").read_text()
    shadecast.write(faces.to_crs(CRS), tmp_path / "map.html")
    assert '"building":"hall"' in (tmp_path / "map.html").read_text()
    with pytest.raises(ValueError, match="lacks the columns"):
        shadecast.write(HALL, tmp_path / "other.html")


def test_facades_and_flats_agree_with_windows_at_the_same_places(town, tmp_path):
    samples = shadecast.facades(town, DAY, spacing=10, glb=tmp_path / "walls.glb")
    windows = shadecast.sun_hours(town, samples, DAY, height="height_m", facing="facing_deg")
    assert len(samples) == 46 and abs(samples.sun_hours - windows.sun_hours).max() < 0.05
    assert (tmp_path / "walls.glb").read_bytes().startswith(b"glTF")
    floors = shadecast.facades(town, DAY, spacing=3, by="floor").set_index(["side", "floor"])
    flats = shadecast.flats(town, table([shapely.Point(100, -30)] * 2, Floor=[1, 7], Side=["south", 180]), year=2026)
    assert flats.winter_sun_hours[0] == pytest.approx(floors.sun_hours["south", 1], abs=0.05)
    assert pd.isna(flats.winter_sun_hours[1]) and "above its building's roof" in flats.problem[1]


def test_streets_and_a_walk_take_any_table_of_lines(town, tmp_path):
    stretches = shadecast.streets(town, WAYS, DAY, between="11:00-13:00", length=20)
    assert stretches.length_m.sum() == pytest.approx(440, abs=1) and list(stretches.shade_share[[4, 15]]) == [0, 1]
    ends = [table([shapely.Point(east, 0)]) for east in (0, 200)]
    walk = shadecast.walk(town, WAYS, *ends, NOON, gpx=tmp_path / "walk.gpx")
    assert [way["distance_m"] for way in (walk.attrs, walk.attrs["shortest"])] == pytest.approx([240, 200], abs=1)
    assert shadecast.route(town, tmp_path / "walk.gpx").attrs["shade_share"] == pytest.approx(
        walk.attrs["shade_share"], abs=0.01
    )


def test_the_guide_to_roofs_leads_from_lidar_to_a_cadastre_and_a_sheet(shared, program, tmp_path):
    shutil.copytree(shared / "samples/clouds/ign", tmp_path / "survey")
    shutil.copy(shared / "samples/weather/pvgis-tmy-45N-8E.csv", tmp_path / "weather.csv")
    guide = Guide("solar-cadastre", own_data=True)
    guide.follow(program, tmp_path, lambda command: command.replace("--overlay", "--dem") + " --sheet sheet.html")
    faces = geopandas.read_file(tmp_path / "roofs.gpkg")
    assert 3000 < faces.area_m2.sum() < 5000 and 900 < faces.kwh.sum() / faces.kwp.sum() < 1400
    assert "kWh a year from" in (tmp_path / "sheet.html").read_text()


def test_the_guides_to_facades_and_streets_lead_from_openstreetmap_to_their_files(shared, program, tmp_path):
    shutil.copy(shared / "samples/streets/helsinki.osm.pbf", tmp_path / "town.osm.pbf")
    guides = [Guide(name, own_data=True) for name in ("facade-study", "heat-plan")]
    for name, text in re.findall(r"`(\S+)`:\n\n```\w+\n(.*?)```", guides[0].text, re.DOTALL):
        (tmp_path / name).write_text(text)
    for guide in guides:
        guide.follow(program, tmp_path, lambda command: f"{command} --dem '{shared}/reference/level.tif'")
    floors, flats = (pd.read_csv(tmp_path / name) for name in ("floors.csv", "flats-sun.csv"))
    assert (floors.sun_hours_before - floors.sun_hours).max() > 1 and flats.problem.isna().all()
    assert (flats.summer_sun_hours > flats.winter_sun_hours).all()
    streets = geopandas.read_file(tmp_path / "streets.gpkg")
    assert {"street", "stop"} <= set(streets.kind) and 0.2 < streets.shade_share.mean() < 0.8
    assert "<trkpt" in (tmp_path / "walk.gpx").read_text()
