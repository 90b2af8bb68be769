"""Roofs that are found in rasters and point clouds, against the geometry that those were drawn from."""

import json

import geopandas
import numpy as np
import pytest
import shapely
from support import CRS, EAST, LAT, LON, NORTH, square
from surveys import flown

import shadecast

pytestmark = pytest.mark.filterwarnings("ignore::shadecast.ShadecastWarning")

#: Grid north is this many degrees east of true north.
CONVERGENCE = (LON - 9) * np.sin(np.radians(LAT))


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SHADECAST_CACHE_DIR", str(tmp_path / "cache"))


def gable(azimuth, tilt=35):
    """The height of a house of 14 by 10 m, one of whose faces looks toward a grid azimuth; and its outline."""
    down = np.array([np.sin(np.radians(azimuth)), np.cos(np.radians(azimuth))])
    along = np.array([down[1], -down[0]])

    def height(x, y):
        ahead, aside = ((x - 0.13) * axis[0] + (y - 0.31) * axis[1] for axis in (down, along))
        return np.where((abs(ahead) < 5) & (abs(aside) < 7), 9 - abs(ahead) * np.tan(np.radians(tilt)), 0)

    corners = [
        5 * a * down + 7 * b * along + (EAST + 0.13, NORTH + 0.31) for a, b in [(1, 1), (1, -1), (-1, -1), (-1, 1)]
    ]
    return height, geopandas.GeoDataFrame({"name": ["Home"]}, geometry=[shapely.Polygon(corners)], crs=CRS)


def surface(height, cell=0.5, reach=30):
    cells = square(reach, cell)
    x, y = np.meshgrid(cells.x - EAST, cells.y - NORTH)
    noise = np.random.default_rng(1).normal(0, 0.03, x.shape)
    return cells.copy(data=(500 + height(x, y) + noise).astype("float32"))


def cloud(folder, height, corner, side):
    """Ten pulses a square metre."""

    def returns(x, y):
        above = height(x, y)
        return 500 + above, np.where(above > 0, 6, 2)

    flown(returns, corner, corner, side, round(side * 10**0.5)).write(folder / "cloud.laz")
    return folder / "cloud.laz"


def turn(degrees):
    return abs((degrees + 180) % 360 - 180)


@pytest.mark.parametrize("azimuth", [180, 203])
@pytest.mark.parametrize("source", ["raster", "outlined", "cloud"])
def test_a_gable_in_half_metre_lidar_has_its_two_faces(source, azimuth, tmp_path):
    height, outline = gable(azimuth)
    dem = cloud(tmp_path, height, -30, 60) if source == "cloud" else surface(height)
    faces = shadecast.roofs(dem, outline if source == "outlined" else None)
    errors = [
        abs(faces.tilt_deg - 35).max(),
        turn(faces.azimuth_deg - CONVERGENCE - [azimuth, azimuth - 180]).max(),
        abs(faces.area_m2 * np.cos(np.radians(35)) / 70 - 1).max(),
    ]
    print(errors)
    assert np.less(errors, [0.5, 0.5, 0.05]).all(), errors
    assert faces.doubt.isna().all() and faces.panels[0] >= 22 and faces.shading_loss[0] < 0.01
    assert set(faces.building) == {"Home" if source == "outlined" else "1"}


def test_a_roof_that_is_too_coarse_to_resolve_says_so():
    height, outline = gable(180)
    with pytest.warns(shadecast.ShadecastWarning, match="doubt: unresolved"):
        faces = shadecast.roofs(surface(height, 3, 90), outline)
    assert list(faces.doubt) == ["unresolved"] and faces.area_m2[0] == pytest.approx(140, rel=0.01)


def test_a_tree_and_a_bank_are_no_roofs():
    def land(x, y):
        rough = np.random.default_rng(2).uniform(-1.5, 1.5, x.shape)
        return np.where(np.hypot(x, y) < 6, 10 + rough, 0) + np.clip(x - 15, 0, 8) * 0.7

    with pytest.raises(ValueError, match="has no roof"):
        shadecast.roofs(surface(land))


def real_roofs(path):
    """The roof faces of a model, each as its outline and its plane, with the buildings moved onto a grid of plots."""
    city = json.loads(path.read_text())
    corners = np.array(city["vertices"]) * city["transform"]["scale"]
    buildings = {}
    for name, part in city["CityObjects"].items():
        rings = [corners[face[0]] for shape in part.get("geometry", []) for face in shape["boundaries"]]
        buildings.setdefault(part.get("parents", [name])[0], []).extend(rings)
    houses = [rings for rings in buildings.values() if np.ptp(np.vstack(rings), axis=0)[:2].max() < 36]
    for plot, rings in enumerate(houses):
        low = np.vstack(rings).min(axis=0) - [plot % 7 * 40, plot // 7 * 40, 1]
        for ring in (ring - low for ring in rings):
            normal = np.cross(ring - ring[0], np.roll(ring, -1, axis=0) - ring[0]).sum(axis=0)
            if normal[2] > 0.35 * np.linalg.norm(normal) > 0:
                rise = -normal[:2] / normal[2]
                yield shapely.Polygon(ring[:, :2]), [*rise, (ring[:, 2] - ring[:, :2] @ rise).mean()]


def test_real_roofs_that_are_drawn_into_lidar_are_found_again(shared, tmp_path):
    outlines, planes = zip(*real_roofs(shared / "samples/models/zurich-lod2.city.json"), strict=True)
    tree, planes = shapely.STRtree(outlines), np.array(planes)

    def topmost(x, y):
        """The index of the face at each place, or -1, and its height."""
        at, face = tree.query(shapely.points(x.ravel(), y.ravel()), "within")
        level = planes[face, 0] * x.ravel()[at] + planes[face, 1] * y.ravel()[at] + planes[face, 2]
        faces, heights, order = np.full(x.size, -1), np.zeros(x.size), level.argsort()
        faces[at[order]], heights[at[order]] = face[order], level[order]
        return faces.reshape(x.shape), heights.reshape(x.shape)

    found = shadecast.roofs(cloud(tmp_path, lambda x, y: topmost(x, y)[1], -10, 300)).to_crs(CRS)
    x, y = (axis.ravel() for axis in np.meshgrid(np.arange(0.07, 290, 0.4), np.arange(0.11, 250, 0.4)))
    truth, ours = topmost(x, y)[0], np.full(x.size, -1)
    x, y, ours, truth = (each[truth >= 0] for each in (x, y, ours, truth))
    at, face = shapely.STRtree(found.geometry.buffer(0)).query(shapely.points(x + EAST, y + NORTH), "within")
    ours[at] = face

    # The face found at a place is right if it has the real one's level within 0.5 m, and its normal within 5°.
    own, middles = found.iloc[ours], geopandas.points_from_xy(found.lon, found.lat, crs=4326).to_crs(CRS)[ours]
    tilt, azimuth = np.radians(own.tilt_deg.to_numpy()), np.radians(own.azimuth_deg.to_numpy() - CONVERGENCE)
    rise, real = -np.tan(tilt) * [np.sin(azimuth), np.cos(azimuth)], planes[truth].T
    level = own.elevation_m.to_numpy() - 500 + rise[0] * (x + EAST - middles.x) + rise[1] * (y + NORTH - middles.y)
    areas = 0.16 * np.hypot(1, np.hypot(*real[:2]))
    cosine = (1 + (rise * real[:2]).sum(axis=0)) * np.cos(tilt) * 0.16 / areas
    is_right = (ours >= 0) & (cosine > np.cos(np.radians(5))) & (abs(level - real[0] * x - real[1] * y - real[2]) < 0.5)
    real_tilt = np.degrees(np.arctan(np.hypot(*real[:2])))
    turned = np.where(real_tilt < 5, 0, turn(np.degrees(azimuth - np.arctan2(*-real[:2]))))
    errors = [
        np.average(abs(each[is_right]), weights=areas[is_right]) for each in (np.degrees(tilt) - real_tilt, turned)
    ]
    is_close = is_right & (abs(np.degrees(tilt) - real_tilt) <= 1) & (turned <= 2)
    share, close = (areas[chosen].sum() / areas.sum() for chosen in (is_right, is_close))
    whole = found.area_m2.sum() / areas.sum() - 1
    print(f"{share:.3f} of {areas.sum():.0f} m² on the right face, {close:.3f} within 1° and 2°", errors, whole)
    assert share >= 0.89 and abs(whole) < 0.05 and max(errors) < 0.5
