#!/usr/bin/env python3
"""Compares the yearly yield of `shadecast point --weather` with PVWatts 8, for open panels.

Usage: check-yield.py SHADECAST WEATHER...   (EPW, or a PVGIS typical year as CSV; needs `pip install NREL-PySAM pvlib`)
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd
import pvlib
from PySAM import Pvwattsv8

# Tilt and azimuth.
PANELS = [(0, 180), (30, 180), (30, 90), (45, 90), (30, 270), (30, 0), (60, 0), (90, 180), (90, 90), (90, 0)]

Resource = dict[str, Any]


def resource_of(path: Path) -> Resource:
    """The file as SAM takes it, with the minute of each hour that its light belongs to."""
    if path.suffix.lower() == ".epw":
        table, station = pvlib.iotools.read_epw(path)
        zone, minute, elevation = station["TZ"], 30, station["altitude"]
    else:
        table, facts = pvlib.iotools.read_pvgis_tmy(path)
        station = facts["inputs"]
        zone, minute, elevation = 0, 60 * station.get("irradiance time offset", 0), station["elevation"]
    hours = pd.date_range("2026-01-01", periods=8760, freq="h")
    columns = {"gh": "ghi", "dn": "dni", "df": "dhi", "tdry": "temp_air", "wspd": "wind_speed"}
    return {
        "lat": station["latitude"],
        "lon": station["longitude"],
        "tz": zone,
        "elev": elevation,
        "minute": [minute] * len(hours),
        **{part: getattr(hours, part).tolist() for part in ("year", "month", "day", "hour")},
        **{theirs: table[ours].tolist() for theirs, ours in columns.items()},
    }


def pvwatts(resource: Resource, tilt: int, azimuth: int) -> tuple[float, float]:
    """kWh for each kWp, and kWh/m² on the plane: standard modules on an open rack, with rows too far apart to shade."""
    system = Pvwattsv8.new()
    system.SolarResource.assign({"solar_resource_data": resource, "use_wf_albedo": 0, "albedo": [0.2] * 12})
    design = {"system_capacity": 1, "dc_ac_ratio": 1.2, "losses": 14, "inv_eff": 96, "gcr": 0.01}
    system.SystemDesign.assign({**design, "module_type": 0, "array_type": 0, "tilt": tilt, "azimuth": azimuth})
    system.execute()
    return system.Outputs.ac_annual, sum(system.Outputs.poa) / 1000


def shadecast(weather: Path, resource: Resource, tilt: int, azimuth: int) -> tuple[float, float]:
    """The same on level ground at the station."""
    with tempfile.TemporaryDirectory() as folder:
        ground = Path(folder, "level.asc")
        corner = f"xllcorner {resource['lon'] - 0.02}\nyllcorner {resource['lat'] - 0.02}"
        ground.write_text(f"ncols 4\nnrows 4\n{corner}\ncellsize 0.01\n" + f"{resource['elev']} " * 16)
        place = ["--dem", str(ground), "--crs", "EPSG:4326", f"--at={resource['lon']},{resource['lat']}"]
        panel = ["--weather", str(weather), "--tilt", str(tilt), "--azimuth", str(azimuth)]
        command = [sys.argv[1], "point", "--json", "--offline", "--date", "2026-06-21", *place, *panel]
        energy = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["weather_energy"]
    return sum(energy["kwh_per_kwp"]), sum(energy["shaded_kwh_m2"])


def main() -> None:
    for path in map(Path, sys.argv[2:]):
        resource = resource_of(path)
        print(f"{path.name}\ntilt  azimuth  PVWatts  Shadecast   yield  light on the plane")
        for tilt, azimuth in PANELS:
            theirs, their_light = pvwatts(resource, tilt, azimuth)
            ours, our_light = shadecast(path, resource, tilt, azimuth)
            differences = f"{ours / theirs - 1:+6.1%}  {our_light / their_light - 1:+6.1%}"
            print(f"{tilt:4}  {azimuth:7}  {theirs:7.1f}  {ours:9.1f}  {differences}")


if __name__ == "__main__":
    main()
