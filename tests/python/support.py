import time
from pathlib import Path

import numpy as np
import pyproj
import pytest

import shadecast

REPOSITORY = Path(__file__).resolve().parents[2]
CRS = "EPSG:32632"
DAY = "2026-12-21"
NOON = "2026-12-21T12:12+01:00"

#: The middle of the hills and of the plain, near Innsbruck.
EAST, NORTH = 679_500, 5_235_000
LON, LAT = pyproj.Transformer.from_crs(CRS, 4326, always_xy=True).transform(EAST, NORTH)


def square(reach, cell, height=0.0):
    """Level ground around the middle."""
    cells = shadecast.grid((EAST - reach, NORTH - reach, EAST + reach, NORTH + reach), cell, CRS)
    return cells.copy(data=np.full(cells.shape, height, "float32"))


def assert_same(ours, theirs, within=0.0):
    np.testing.assert_allclose(np.asarray(ours), np.asarray(theirs), rtol=0, atol=within)


def until(condition):
    end = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < end, "the condition never held"
        time.sleep(0.005)


def halfway(action):
    """Options for `write` that call `action` when two pieces are stored."""
    done = []

    def hear(key, *_):
        if "store" in str(key):
            done.append(key)
            if len(done) == 2:
                action()

    return {"scheduler": "sync", "callbacks": [(None, None, None, hear, None)]}


def break_off(result, target, **options):
    """Writes two pieces, and is then interrupted."""

    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        shadecast.write(result, target, **options, **halfway(interrupt))
