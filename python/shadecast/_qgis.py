"""Styles for QGIS."""

from pathlib import Path

import numpy as np
import rasterio

from . import _native

#: The engine's units, by which it knows each measure, for the units of results.
UNITS = {"h": "hours", "kWh/m2": "kWh/m2", "min": "minutes after midnight"}


def write_style(raster: Path, measure: str) -> None:
    """Writes the .qml beside a GeoTIFF. It shows the first band or, of first and last sun, the last."""
    with rasterio.open(raster) as file:
        names = list(file.descriptions)
        number = names.index("last") + 1 if "last" in names else 1
        unit = "share of the sky" if measure == "sky_view" else UNITS.get(file.units[number - 1], "shade")
        least = most = np.nan
        for _, window in file.block_windows(number):
            values = file.read(number, window=window)
            least, most = np.fmin(least, np.fmin.reduce(values, None)), np.fmax(most, np.fmax.reduce(values, None))
    style = _native.qgis_style(names[number - 1] or "", unit, number, (float(least), float(most)))
    raster.with_suffix(".qml").write_text(style, encoding="utf-8")
