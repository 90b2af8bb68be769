"""An invented year of weather: a clear sky, dimmed by a random amount of cloud on each day."""

import numpy as np
import pandas as pd
from ground import LAT, LON
from pvlib.location import Location

ELEVATION = 320


def year(random: np.random.Generator) -> str:
    """A table with a row for the middle of each hour, in standard time."""
    times = pd.date_range("2026-01-01 00:30", periods=8760, freq="h", tz="Etc/GMT+5")
    site = Location(LAT, LON, altitude=ELEVATION)
    clear = site.get_clearsky(times, linke_turbidity=3)
    upward = np.cos(np.radians(site.get_solarposition(times).apparent_zenith)).clip(lower=0)
    cloud = np.repeat(random.beta(0.8, 0.9, 365), 24)
    direct = clear.dni * (1 - cloud)
    diffuse = clear.dhi * (1 - cloud) + 0.3 * clear.ghi * cloud
    season, day = (2 * np.pi * np.asarray(part) for part in ((times.dayofyear - 20) / 365, (times.hour - 4) / 24))
    columns = {
        "GHI": direct * upward + diffuse,
        "DNI": direct,
        "DHI": diffuse,
        "Temperature": 14 - 11 * np.cos(season) - 5 * np.cos(day),
        "Wind speed": 2,
    }
    table = pd.DataFrame(columns).round().astype(int)
    facts = {"Site": "Invented town", "Latitude": LAT, "Longitude": LON, "Elevation": ELEVATION, "Time zone": -5}
    header = "".join(f"{name}: {value}\n" for name, value in facts.items())
    return header + table.to_csv(index_label="Time", date_format="%Y-%m-%d %H:%M", lineterminator="\n")
