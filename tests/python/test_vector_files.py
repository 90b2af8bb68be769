"""GeoPackage, Shapefile, FlatGeobuf and GeoParquet, and what goes out to other programs."""

import sqlite3
import zipfile
from xml.etree import ElementTree

import geopandas
import numpy as np
import pyarrow.parquet
import pyogrio
import pyproj
import pytest
import shapely
from support import CRS, DAY, EAST, LAT, LON, NOON, NORTH, assert_same, square

import shadecast

PLAIN = square(1000, 50, 500)
OUTLINE = shapely.box(EAST - 100, NORTH - 20, EAST + 100, NORTH - 10)


def block(height=20, *others):
    return geopandas.GeoDataFrame({"height": [height] * (1 + len(others))}, geometry=[OUTLINE, *others], crs=CRS)


def assert_height(buildings, height):
    """Of the block, by the skyline to the south."""
    skyline = shadecast.survey(PLAIN, (LON, LAT), buildings=buildings).horizon
    assert skyline[180] == pytest.approx(np.degrees(np.arctan2(height, 10)), abs=0.1)


@pytest.mark.filterwarnings("ignore::shadecast.ShadecastWarning")
def test_helsinki_has_one_skyline_in_five_formats(shared, tmp_path):
    stem, at = shared / "samples/vectors/helsinki-buildings", (24.946, 60.1678)
    table = geopandas.read_file(stem.with_suffix(".gpkg"), on_invalid="ignore")
    table.to_crs(3067).to_parquet(tmp_path / "town.parquet")
    east, north = pyproj.Transformer.from_crs(4326, 3067, always_xy=True).transform(*at)
    cells = shadecast.grid((east - 2000, north - 2000, east + 2000, north + 2000), 100, "EPSG:3067")
    ground = cells.copy(data=np.zeros(cells.shape, "float32"))
    files = [*(stem.with_suffix(ending) for ending in (".geojson", ".gpkg", ".shp", ".fgb")), tmp_path / "town.parquet"]
    first, *others = (shadecast.survey(ground, at, buildings=file).horizon for file in files)
    assert first.max() > 10
    for other in others:
        assert_same(other, first, within=0.05)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"compression": "zstd", "write_covering_bbox": True},
        {"compression": "brotli", "geometry_encoding": "geoarrow"},
    ],
)
def test_geoparquet_is_read_as_geopandas_writes_it(tmp_path, options):
    block().to_parquet(tmp_path / "town.parquet", **options)
    assert_height(tmp_path / "town.parquet", 20)


def test_a_list_that_would_fill_the_memory_is_refused(tmp_path):
    zeros = pyarrow.ListArray.from_arrays([0, 20_000_000], np.zeros(20_000_000, "int8"))
    pyarrow.parquet.write_table(pyarrow.table({"geometry": [OUTLINE.wkb], "zeros": zeros}), tmp_path / "a.parquet")
    with pytest.raises(ValueError, match="unpacked, it is larger than 500 MB"):
        shadecast.Terrain(PLAIN, buildings=tmp_path / "a.parquet")


def test_a_layer_and_a_crs_are_asked_for(tmp_path):
    site = tmp_path / "site.gpkg"
    block(20).to_file(site, layer="today")
    block(30).to_file(site, layer="plan")
    with pytest.raises(ValueError, match=r"choose one of today \(polygons\), plan \(polygons\) \(VectorFile's layer="):
        shadecast.Terrain(PLAIN, buildings=site)
    assert_height(shadecast.VectorFile(site, "plan"), 30)

    block().to_file(tmp_path / "town.shp")
    (tmp_path / "town.prj").unlink()
    with pytest.raises(ValueError, match="has no CRS"):
        shadecast.Terrain(PLAIN, buildings=tmp_path / "town.shp")
    assert_height(shadecast.VectorFile(tmp_path / "town.shp", crs=CRS), 20)


@pytest.mark.filterwarnings("ignore:Column names longer", "ignore:Normalized/laundered")
def test_a_shapefile_in_a_folder_of_an_archive_has_its_cut_storeys(tmp_path):
    block(4).rename(columns={"height": "building:levels"}).to_file(tmp_path / "town.shp")
    with zipfile.ZipFile(tmp_path / "download.zip", "w") as archive:
        for part in tmp_path.glob("town.*"):
            archive.write(part, f"data/{part.name}")
    assert_height(tmp_path / "town.shp", 12)
    assert_height(tmp_path / "download.zip", 12)


@pytest.mark.filterwarnings("ignore:invalid value encountered")
def test_a_bad_ring_in_a_table_is_left_out_and_counted():
    corners = [(EAST, NORTH + 5), (EAST + 5, NORTH + 5)]
    bad = [shapely.Polygon([*corners, (EAST, np.nan)]), shapely.Polygon([*corners, (EAST, np.inf)])]
    with pytest.warns(shadecast.ShadecastWarning, match="2 of the rings"):
        assert_height(block(20, *bad), 20)


@pytest.mark.parametrize("name", ["a.gpkg", "a.shp", "a.fgb", "a.shp.zip"])
def test_a_file_that_is_cut_short_is_refused(tmp_path, name):
    path = tmp_path / name
    block(20, *[OUTLINE] * 300).to_file(path)
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(ValueError, match="cut short"):
        shadecast.Terrain(PLAIN, buildings=path)


def test_a_view_that_never_ends_is_not_read(tmp_path):
    block().to_file(tmp_path / "a.gpkg", layer="town")
    with sqlite3.connect(tmp_path / "a.gpkg") as database:
        more = "WITH RECURSIVE more(geom) AS (SELECT NULL UNION ALL SELECT geom FROM more) SELECT geom FROM more"
        database.executescript(f"DROP TABLE town; CREATE VIEW town AS {more}")
    with pytest.raises(ValueError, match="are views"):
        shadecast.in_sun(PLAIN, tmp_path / "a.gpkg", NOON)


def test_a_table_goes_from_a_geopackage_to_one_with_its_crs_and_its_assumptions(tmp_path):
    places = geopandas.GeoDataFrame(geometry=shapely.points([(EAST, NORTH), (EAST, NORTH + 90)]), crs=CRS)
    places.to_file(tmp_path / "places.gpkg")
    found = shadecast.in_sun(PLAIN, tmp_path / "places.gpkg", NOON, buildings=block())
    shadecast.write(found, tmp_path / "sun.gpkg")
    written = geopandas.read_file(tmp_path / "sun.gpkg")
    assert list(written.in_sun) == [False, True] and written.crs == CRS
    assert pyogrio.read_info(tmp_path / "sun.gpkg")["layer_metadata"]["assumptions"] == found.attrs["assumptions"]
    with pytest.raises(FileExistsError):
        shadecast.write(found, tmp_path / "sun.gpkg")


@pytest.mark.parametrize(
    ("measure", "label"),
    [
        (lambda dem: shadecast.hours(dem, DAY), "0 h"),
        (lambda dem: shadecast.energy(dem, DAY), "0 kWh/m²"),
        (lambda dem: shadecast.shade(dem, NOON), "Shade"),
        (shadecast.sky_view, "1.00"),
    ],
)
def test_a_style_for_qgis_fits_its_measure(hills, tmp_path, measure, label):
    shadecast.write(measure(hills), tmp_path / "map.tif", qgis_style=True)
    assert label in [item.get("label") for item in ElementTree.parse(tmp_path / "map.qml").iter("item")]


def test_a_place_has_horizon_files():
    place = shadecast.survey(PLAIN, (LON, LAT), buildings=block(10))
    assert place.horizon_file("forecast-solar").split(",")[18] == "45"
    assert place.horizon_file("open-meteo").splitlines()[360] == "360\t0"
