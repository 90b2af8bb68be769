"""IFC models, against IfcOpenShell's geometry, pvlib's sun and a ray for every 20 seconds."""

import zipfile

import geopandas
import ifcopenshell
import ifcopenshell.geom
import ifcopenshell.util.geolocation
import numpy as np
import pandas as pd
import pvlib
import pyproj
import pytest

import shadecast

DATES = ["2026-03-21", "2026-06-21", "2026-12-21"]
STEP = pd.Timedelta("20s")
#: The metres by which a window's eye stands off its wall.
OFF_WALL = 0.02


def level_ground(lon, lat, height):
    cells = shadecast.grid((lon - 0.02, lat - 0.02, lon + 0.02, lat + 0.02), 0.001, "EPSG:4326")
    return cells.copy(data=np.full(cells.shape, height, "float32"))


def triangles_of(model):
    """Those of each product that has a shape, in metres."""
    settings = ifcopenshell.geom.settings()
    settings.set("use-world-coords", True)
    shapes = ifcopenshell.geom.iterate(settings, model)
    corners = {shape.id: np.reshape(shape.geometry.verts, (-1, 3))[list(shape.geometry.faces)] for shape in shapes}
    return {model.by_id(number): found.reshape(-1, 3, 3) for number, found in corners.items()}


def is_blocked(eye, ways, triangles):
    """For each unit vector, whether the ray from the eye meets a triangle: it is then in the cone of its corners."""
    a, b, c = (triangles - eye).transpose(1, 0, 2)
    volumes = np.einsum("ij,ij->i", a, np.cross(b, c))
    sides = [np.cross(first, second) * np.sign(volumes)[:, None] for first, second in [(a, b), (b, c), (c, a)]]
    return np.logical_and.reduce([side[volumes != 0] @ ways.T >= 0 for side in sides]).any(axis=0)


class Building:
    """A sample whose walls run along its axes, as IfcOpenShell reads it."""

    def __init__(self, path, timezone):
        with zipfile.ZipFile(path) as archive:
            model = ifcopenshell.file.from_string(archive.read(archive.namelist()[0]).decode())
        shapes = triangles_of(model)
        solids = [found for it, found in shapes.items() if it.is_a("IfcBuildingElement") or it.is_a("IfcSite")]
        self.path, self.timezone, self.triangles = path, timezone, np.vstack(solids)
        [site] = model.by_type("IfcSite")
        self.lat, self.lon = (ifcopenshell.util.geolocation.dms2dd(*at) for at in (site.RefLatitude, site.RefLongitude))
        self.elevation = site.RefElevation
        north = model.by_type("IfcGeometricRepresentationContext")[0].TrueNorth
        #: Degrees clockwise from its y to true north.
        self.north = np.degrees(np.arctan2(*north.DirectionRatios[:2])) if north else 0.0
        centre = self.triangles.mean(axis=(0, 1))
        #: By name: the middle, the same on the outer face of its wall, and the way out.
        self.windows = {}
        for window in model.by_type("IfcWindow"):
            wall = window.FillsVoids[0].RelatingOpeningElement.VoidsElements[0].RelatingBuildingElement
            if not wall.is_a("IfcWall"):
                continue
            middle = (shapes[window].min(axis=(0, 1)) + shapes[window].max(axis=(0, 1))) / 2
            axis = np.ptp(shapes[wall], axis=(0, 1))[:2].argmin()
            outward = np.eye(3)[axis] * np.sign(middle[axis] - centre[axis])
            depth = ((shapes[wall] - middle) @ outward).max()
            self.windows[window.Name] = middle, middle + outward * depth, outward

    def hours(self, name, date, turn=None):
        _, face, outward = self.windows[name]
        times = pd.date_range(date, periods=pd.Timedelta("1D") // STEP, freq=STEP, tz=self.timezone)
        sun = pvlib.solarposition.get_solarposition(times, self.lat, self.lon, self.elevation)
        altitude = np.radians(sun["apparent_elevation"].to_numpy())
        azimuth = np.radians(sun["azimuth"].to_numpy() + (self.north if turn is None else -turn))
        ways = np.stack([np.sin(azimuth), np.cos(azimuth), np.tan(altitude)], axis=1) * np.cos(altitude)[:, None]
        ways = ways[(altitude > 0) & (ways @ outward > 0)]
        ahead = self.triangles[((self.triangles - face) @ outward).max(axis=1) > 0]
        return (~is_blocked(face + outward * OFF_WALL, ways, ahead)).sum() * (STEP / pd.Timedelta("1h"))

    def assert_hours(self, ours, date, turn=None):
        assert sorted(ours.index) == sorted(self.windows)
        minutes = pd.Series({name: 60 * (hours - self.hours(name, date, turn)) for name, hours in ours.items()})
        print(f"{self.path.name} on {date}: {minutes.abs().max():.1f} minutes at most")
        assert minutes.abs().max() <= 5, minutes


@pytest.fixture(scope="module")
def haus(shared):
    return Building(shared / "samples/models/fzk-haus.ifczip", "Europe/Berlin")


@pytest.fixture(scope="module")
def duplex(shared):
    return Building(shared / "samples/models/duplex.ifczip", "America/Chicago")


@pytest.mark.filterwarnings("ignore:.*lying in a roof")
@pytest.mark.parametrize(("sample", "count"), [("haus", 11), ("duplex", 22)])
def test_each_window_of_a_study_is_within_five_minutes_of_a_ray_tracer(request, sample, count):
    building = request.getfixturevalue(sample)
    ground = level_ground(building.lon, building.lat, building.elevation)
    study = shadecast.study(ground, model=building.path, dates=DATES, times="12:00", progress=False)
    windows = study.windows.xs("after", level="side")
    assert len(windows) == count
    for index, date in enumerate(DATES):
        building.assert_hours(windows["hours"].str[index], date)


@pytest.mark.parametrize(("up", "turn"), [("z", -50.0), ("y", 0.0), ("z", 113.0)])
def test_the_middles_of_windows_in_an_obj_go_to_the_outer_face(haus, tmp_path, up, turn):
    def in_file(points):
        return 1000 * (points if up == "z" else points[..., [0, 2, 1]] * [1, 1, -1])

    corners = in_file(haus.triangles).reshape(-1, 3)
    faces = [f"f {at + 1} {at + 2} {at + 3}" for at in range(0, len(corners), 3)]
    (tmp_path / "haus.obj").write_text("\n".join([*(f"v {x} {y} {z}" for x, y, z in corners), *faces]))
    model = shadecast.Model(tmp_path / "haus.obj", (haus.lon, haus.lat), turn=turn, lift=-1, scale=0.001, up=up)
    terrain = shadecast.Terrain(level_ground(haus.lon, haus.lat, haus.elevation), model=model)
    middles, _, outwards = map(np.array, zip(*haus.windows.values(), strict=True))
    places = pd.DataFrame(in_file(middles), list(haus.windows), ["x", "y", "z"])
    places["way"] = np.degrees(np.arctan2(outwards[:, 0], outwards[:, 1]))
    for date in DATES:
        found = shadecast.sun_hours(terrain, places, date, facing="way", in_model=True, progress=False)
        assert set(found["stands_on"]) == {"wall"}
        haus.assert_hours(found["sun_hours"], date, turn)


def test_a_map_conversion_places_and_turns_as_ifcopenshell_and_proj_do(shared):
    path = shared / "samples/models/map-conversion.ifc"
    model, to_degrees = ifcopenshell.open(path), pyproj.Transformer.from_crs(32760, 4326, always_xy=True)

    def on_earth(x, y):
        east, north, _ = ifcopenshell.util.geolocation.auto_xyz2enh(model, x, y, 0)
        return to_degrees.transform(east / 1000, north / 1000)

    terrain = shadecast.Terrain(level_ground(*on_earth(0, 0), 0), model=path)
    # Its western wall is at x = 3 m.
    place = shadecast.survey(terrain, (3000, 6000, 1500), facing="W", in_model=True)
    geod = pyproj.Geod(ellps="WGS84")
    assert geod.inv(place.longitude, place.latitude, *on_earth(3000, 6000))[2] < 0.01
    westward = geod.inv(*on_earth(3000, 6000), *on_earth(2000, 6000))[0] % 360
    assert place._query["eye"]["facing"] == pytest.approx(westward, abs=0.01)
    assert (place.stands_on, place._query["eye"]["height"]) == ("wall", pytest.approx(1.3 + 1.5))


def test_points_of_three_coordinates_are_places_in_a_model_and_mistakes_are_named(haus):
    terrain = shadecast.Terrain(level_ground(haus.lon, haus.lat, haus.elevation), model=haus.path)
    # Beside the walls that face south-east and north-west, and above the ridge.
    points = geopandas.GeoSeries.from_xy([6, 6, 6], [-1, 11, 5], [1, 1, 7])
    found = shadecast.in_sun(terrain, points, "2026-03-21T10:00+01:00", in_model="fzk-haus.ifczip", progress=False)
    assert (list(found["in_sun"]), list(found.geometry)) == ([True, False, True], list(points))
    with pytest.raises(ValueError, match=r"no model called other\.ifc, but fzk-haus\.ifczip"):
        shadecast.survey(terrain, (0, 0, 1), in_model="other.ifc")
    with pytest.raises(ValueError, match="three numbers"):
        shadecast.survey(terrain, (0, 0), in_model=True)
    with pytest.raises(TypeError, match="leave out height"):
        shadecast.survey(terrain, (0, 0, 0), height=2, in_model=True)
