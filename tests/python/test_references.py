"""Against answers that other programs worked out."""

import json
import runpy

import geopandas
import numpy as np
import pandas as pd
import pvlib
import pytest
import xarray as xr
from support import REPOSITORY

import shadecast


def reference(shared, name):
    return json.loads((shared / "reference" / name).read_text())


def test_every_measure_agrees_with_the_reference_on_its_utm_grid(shared):
    cells = pd.DataFrame(reference(shared, "sky.json")["cells"])
    terrain, like = shadecast.Terrain(shared / "terrain/tyrol"), shared / "reference/grid.tif"

    def at(result):
        return result.isel(x=xr.DataArray(cells.col), y=xr.DataArray(cells.row)).values.T

    months = at(shadecast.hours(terrain, "2026-01-01", "2026-12-31", like=like, by="month"))
    for name, ours, limit in [
        ("hours", at(shadecast.hours(terrain, "2026", like=like)), 0.005),
        ("monthly_hours", months, 0.008),
        ("energy_kwh_m2", at(shadecast.energy(terrain, "2026", like=like)), 0.005),
        ("sky_view", at(shadecast.sky_view(terrain, like)), 0.002),
    ]:
        truth = np.array(cells[name].tolist())
        error = np.abs(ours - truth).mean() / truth.mean()
        print(f"{name}: {error:.2%} of the mean")
        assert error <= limit
    ours, truth = at(shadecast.light(terrain, "2026-12-21", like)), cells[["first", "last"]].to_numpy(float)
    print(f"first and last light: median {np.nanmedian(np.abs(ours - truth)):.1f} minutes")
    assert np.nanmedian(np.abs(ours - truth)) <= 1
    assert (np.isnan(ours) == np.isnan(truth)).mean() > 0.98


def test_a_skyline_and_its_intervals_agree_with_brute_force(shared):
    truth = reference(shared, "points.json")[0]
    place = shadecast.survey(shared / "terrain/tyrol", truth["at"], height=truth["height_m"])
    assert np.median(np.abs(place.horizon - truth["horizon_deg"])) < 0.02
    for day, [(start, end)] in truth["intervals"].items():
        [ours] = place.intervals(day).itertuples()
        assert abs(ours.start - pd.Timestamp(start)) + abs(ours.end - pd.Timestamp(end)) < pd.Timedelta(minutes=2)


def test_an_open_panel_in_an_epw_year_has_the_energy_that_pvlib_gives(shared):
    weather, _ = pvlib.iotools.read_epw(shared / "samples/weather/bilbao-tmyx.epw")
    panels = [panel for panel in reference(shared, "weather.json")["panels"] if panel["file"].endswith(".epw")]
    level = shadecast.grid((-3.0, 43.2, -2.8, 43.4), 0.01, "EPSG:4326").fillna(0)
    place = shadecast.survey(level, panels[0]["at"])
    for panel in panels:
        light = place.irradiance(weather, panel["tilt"], panel["azimuth"], label="start")
        assert light.poa_global.sum() / 1000 == pytest.approx(panel["open_kwh_m2"], rel=0.0005)
    cell = level.sel(x=[-2.905, -2.895], y=[43.305, 43.295], method="nearest")
    year = shadecast.energy(level, "2026", like=cell, weather=shared / "samples/weather/bilbao-tmyx.epw")
    assert year.mean().item() == pytest.approx(panels[0]["open_kwh_m2"], rel=0.0005)


def test_windows_in_a_projected_crs_agree_with_exact_rays(shared):
    truth = reference(shared, "windows.json")
    rows = pd.DataFrame(truth["windows"]).rename(columns={"sun_hours": "hours", "vertical_sky_component": "sky"})
    windows = geopandas.GeoDataFrame(rows, geometry=geopandas.points_from_xy(*zip(*rows["at"], strict=True)), crs=4326)
    town = geopandas.read_file(shared / "reference" / truth["buildings"]).to_crs(3067)
    dem = shared / "reference" / truth["dem"]
    ours = shadecast.sun_hours(
        dem, windows.to_crs(3879), truth["date"], height="height_m", facing="facing", buildings=town
    )
    minutes, points = (
        60 * (ours.sun_hours - ours.hours).abs().max(),
        (ours.vertical_sky_component - ours.sky).abs().max(),
    )
    print(f"the worst window: {minutes:.1f} minutes, {points:.2f} points")
    assert minutes <= 5 and points <= 0.5


def test_the_catchment_example_prints_twelve_months(capsys):
    inside = runpy.run_path(REPOSITORY / "examples/python/catchment.py")["inside"].mean(["y", "x"])
    assert capsys.readouterr().out.count("\n2026-") == 12
    site = pvlib.location.Location(36.3, -84.25, "America/New_York", 600)
    times = pd.date_range("2026-01-01 00:30", periods=8760, freq="h", tz=site.tz)
    level = site.get_clearsky(times, linke_turbidity=3).ghi.groupby(times.month).sum() / 1000
    # Slopes that face all ways get a little less than level ground.
    assert ((inside.values / level.values > 0.85) & (inside.values / level.values < 1)).all()


def test_the_roof_example_loses_a_little_to_its_skyline():
    names = runpy.run_path(REPOSITORY / "examples/python/roof.py")
    assert 0.8 < names["behind_the_skyline"] / names["in_the_open"] < 0.99
    chain, site = names["chain"], names["site"]
    plain = shadecast.grid((-84.3, 36.2, -84.2, 36.3), 0.01, "EPSG:4326").fillna(0)
    light = shadecast.survey(plain, (site.longitude, site.latitude)).irradiance(names["weather"], 30, 180)
    assert chain.run_model_from_poa(light).results.ac.sum() / 1000 == pytest.approx(names["in_the_open"], rel=0.005)
