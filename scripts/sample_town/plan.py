"""The invented town's buildings, trees and streets, in metres east and north of its middle."""

from dataclasses import dataclass

import numpy as np

Box = tuple[float, float, float, float]  # west, south, east, north

AVENUES = {"West Street": -180, "Mill Street": -60, "Church Street": 60, "East Street": 180}
STREETS = {"South Street": -130, "Market Street": -40, "Linden Avenue": 50, "North Street": 140}


@dataclass(frozen=True)
class Building:
    name: str
    box: Box
    #: To the ridge. None leaves it to be guessed, as most heights on a basemap are.
    height: float | None
    #: From the eaves to a ridge along the longer side.
    roof_rise: float = 0


@dataclass(frozen=True)
class Tree:
    east: float
    north: float
    height: float
    diameter: float
    genus: str


LANDMARKS = [
    Building("Market House", (-50, -31, -12, -17), 19, 3.5),
    Building("Corn Exchange", (-52, -66, -12, -49), 18, 4),
    Building("Bakers' Row", (6, -18, 50, -6), 13, 3.5),
    Building("Old Shed", (18, -62, 34, -54), 4.5, 1.5),
    Building("Town Hall", (-24, 22, 24, 39), 17, 5),
    Building("Library", (-51, -6, -37, 36), 12, 3),
    Building("Post Office", (37, 6, 51, 38), 10),
    Building("Granary", (-104, -68, -70, -50), None),
    Building("Mill", (-150, -70, -116, -50), 15, 4),
    Building("Church", (80, -22, 116, -6), 18, 8),
    Building("Church tower", (71, -18.5, 80, -9.5), 34, 6),
    Building("School", (122, 20, 168, 36), 9),
    Building("Sports Hall", (140, -28, 168, 4), 8),
    Building("Weavers' Court", (70, -64, 118, -50), 15, 3.5),
    Building("Station Hotel", (128, -66, 170, -50), 21),
]

#: The block that the lidar covers.
SURVEYED: Box = (-56, 58, 56, 132)
PLAYGROUND: Box = (-108, -28, -80, -8)
STOPS = {"Market": (-4, -35), "Linden Avenue": (100, 45), "North Street": (-100, 136)}
#: Through the park, and across the square.
PATHS = [
    [(-180, -40), (-130, 5), (-60, 50)],
    [(-180, 50), (-130, 5), (-120, -40)],
    [(-3, -40), (-3, 10), (30, 14), (30, 50)],
]


def houses(random: np.random.Generator) -> list[Building]:
    """Rows of houses along the outer streets. Some turn their gable to the street."""
    rows = [("Linden Avenue", 66, 1), ("North Street", 129, -1), ("South Street", -120, 1)]
    found = []
    for street, front, inward in rows:
        middles = [block + along for block in (-120, 0, 120) for along in (-42, -21, 0, 21, 42)]
        for number, middle in enumerate(middles, 1):
            width, depth = (14, 9.5) if random.random() < 0.7 else (9, 13)
            south, north = sorted((front, front + inward * depth))
            rise = round(random.uniform(2.6, 3.8), 1)
            box = (middle - width / 2, south, middle + width / 2, north)
            found.append(Building(f"{number} {street}", box, round(rise + random.choice([4.5, 6, 6.5]), 1), rise))
    return found


def trees(random: np.random.Generator, buildings: list[Building]) -> list[Tree]:
    """Limes along the avenue, oaks in the park, and fruit trees and spruces in the gardens."""
    found: list[Tree] = []

    def plant(east: float, north: float, height: float, genus: str) -> None:
        diameter = height * (0.4 if genus == "Picea" else 0.75)
        boxes = [building.box for building in buildings] + [PLAYGROUND]
        room = diameter / 2 + 1
        if not any(w - room < east < e + room and s - room < north < n + room for w, s, e, n in boxes):
            found.append(Tree(east, north, round(height, 1), round(diameter, 1), genus))

    for east in range(-170, 171, 10):
        for side in (-4.5, 4.5):
            plant(east, STREETS["Linden Avenue"] + side, random.uniform(11, 13), "Tilia")
    for _ in range(34):
        plant(random.uniform(-172, -70), random.uniform(-30, 36), random.uniform(12, 20), "Quercus")
    for south, north, count in ((86, 110, 36), (-100, -80, 24)):
        for _ in range(count):
            genus, height = ("Picea", random.uniform(12, 18)) if random.random() < 0.2 else ("Malus", 7.0)
            plant(random.choice([-120, 0, 120]) + random.uniform(-50, 50), random.uniform(south, north), height, genus)
    return found


def ways() -> list[tuple[str | None, list[tuple[float, float]]]]:
    """Each street with its name, and each path. A street has a corner wherever another way meets it."""
    ends = [path[end] for path in PATHS for end in (0, -1)]
    found: list[tuple[str | None, list[tuple[float, float]]]] = []
    for name, north in STREETS.items():
        corners = {*AVENUES.values(), *(x for x, y in ends if y == north)}
        found.append((name, [(east, north) for east in sorted(corners)]))
    found += [(name, [(east, north) for north in STREETS.values()]) for name, east in AVENUES.items()]
    return found + [(None, list(path)) for path in PATHS]
