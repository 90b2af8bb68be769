"""Makes the sample town of the guides, which the app serves from www/app/public.

target/python/bin/python scripts/sample_town/make.py

`cargo xtask pytest` makes that Python. Everything but the ground is invented, from a fixed seed.
"""

import io
import json
import zipfile
from collections.abc import Iterable, Mapping

import lidar
import numpy as np
import plan
import tour
import weather
from ground import LAT, LON, REPOSITORY, position

Json = dict[str, object]

README = """\
The sample town of Shadecast's guides

Everything here is invented: the buildings, trees, streets, lidar, weather, flats and tour. The town stands on the
built-in sample elevation (--dem sample), where the real world has no such town. Do not follow the tour.

These files are under the same licence as Shadecast, MIT or Apache-2.0. The heights of the lidar's ground come from
the U.S. Geological Survey, and are in the public domain.
"""

#: Each is a building, a floor and a side.
FLATS = [
    ("Market House", 0, "south"),
    ("Market House", 3, "south"),
    ("Market House", 3, "north"),
    ("Bakers' Row", 1, "south"),
    ("Library", 2, "west"),
]
BENCHES = {"Lawn": (10, 80), "Behind a house": (0, 76.5), "Between two houses": (-31, 70)}


def point(east: float, north: float) -> Json:
    return {"type": "Point", "coordinates": position(east, north)}


def polygon(box: plan.Box) -> Json:
    w, s, e, n = box
    return {"type": "Polygon", "coordinates": [[position(*at) for at in ((w, s), (e, s), (e, n), (w, n), (w, s))]]}


def feature(geometry: Json, **properties: object) -> Json:
    given = {name: value for name, value in properties.items() if value is not None}
    return {"type": "Feature", "properties": given, "geometry": geometry}


def collection(features: Iterable[Json]) -> str:
    rows = ",\n".join(json.dumps(each) for each in features)
    return f'{{"type": "FeatureCollection", "features": [\n{rows}\n]}}\n'


def streets() -> list[Json]:
    lines = [
        feature(
            {"type": "LineString", "coordinates": [position(*corner) for corner in corners]},
            name=name,
            highway="residential" if name else "footway",
        )
        for name, corners in plan.ways()
    ]
    stops = [feature(point(*at), name=name, highway="bus_stop") for name, at in plan.STOPS.items()]
    return [*lines, *stops, feature(polygon(plan.PLAYGROUND), name="Park playground", leisure="playground")]


def proposal() -> list[Json]:
    """A tall block in place of the Old Shed, and what a study asks about Bakers' Row across the street."""
    return [
        feature(point(26, -58), kind="remove", name="Old Shed"),
        feature(polygon((6, -66, 50, -49)), kind="building", name="New block", height=30),
        feature(point(28, -18), kind="window", name="Ground floor", height=1.6, facing=180),
        feature(point(28, -18), kind="window", name="Second floor", height=7.6, facing=180),
        feature(polygon((6, -33, 50, -19)), kind="garden", name="Front garden"),
    ]


def flats() -> str:
    boxes = {building.name: building.box for building in plan.LANDMARKS}
    rows = ["listing,lon,lat,floor,side"]
    for name, floor, side in FLATS:
        w, s, e, n = boxes[name]
        lon, lat = position((w + e) / 2, (s + n) / 2)
        rows.append(f"{name},{lon},{lat},{floor},{side}")
    return "\n".join(rows) + "\n"


def archive(members: Mapping[str, str | bytes]) -> bytes:
    """A ZIP archive whose bytes depend on its members alone."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as file:
        for name, content in members.items():
            member = zipfile.ZipInfo(name, (2026, 1, 1, 0, 0, 0))
            member.external_attr = 0o644 << 16
            file.writestr(member, content, zipfile.ZIP_DEFLATED, 9)
    return packed.getvalue()


def scene(files: Mapping[str, str | bytes]) -> bytes:
    """The town as the app saves a scene. The basemap is off, since it shows what is really there."""
    names = {"buildings": "buildings.geojson", "trees": "trees.geojson", "streets": "streets.geojson"}
    names["weather"] = "weather.csv"
    layers: list[Json] = [
        {"kind": kind, "files": [{"name": name, "path": f"files/{name}"}], "settings": {}}
        for kind, name in names.items()
    ]
    manifest = {
        "format": "shadecast-scene",
        "version": 1,
        "link": f"map=16.8/{LAT}/{LON}/-15/50&t=2026-03-21T21:45:00Z&dem=sample&basemap=relief",
        "elevation": "sample",
        "drawn": {"type": "FeatureCollection", "features": []},
        "layers": [*layers, {"kind": "shade", "files": [], "settings": {"basemapBuildings": False}}],
    }
    return archive({"scene.json": json.dumps(manifest), **{f"files/{name}": files[name] for name in names.values()}})


def main() -> None:
    random = np.random.default_rng(1)
    buildings = plan.LANDMARKS + plan.houses(random)
    trees = plan.trees(random, buildings)
    files: dict[str, str | bytes] = {
        "README.txt": README,
        "buildings.geojson": collection(
            feature(polygon(each.box), name=each.name, height=each.height, roof_rise=each.roof_rise or None)
            for each in buildings
        ),
        "trees.geojson": collection(
            feature(point(each.east, each.north), height=each.height, crown_diameter=each.diameter, genus=each.genus)
            for each in trees
        ),
        "streets.geojson": collection(streets()),
        "proposal.geojson": collection(proposal()),
        "benches.geojson": collection(feature(point(*at), name=name) for name, at in BENCHES.items()),
        "flats.csv": flats(),
        "lidar.laz": lidar.survey(random, buildings, trees),
        "weather.csv": weather.year(random),
        "tour.gpx": tour.gpx(),
    }
    files["town.shadecast"] = saved = scene(files)
    public = REPOSITORY / "www/app/public"
    (public / "sample-town.shadecast").write_bytes(saved)
    (public / "sample-town.zip").write_bytes(archive({f"sample-town/{name}": data for name, data in files.items()}))


if __name__ == "__main__":
    main()
