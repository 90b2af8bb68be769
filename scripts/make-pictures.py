"""Makes the guides' pictures in docs/pictures, by running the tests that follow the guides.

cargo xtask test   # builds what they need
target/python/bin/pip install matplotlib
SHADECAST_BIN=target/debug/shadecast PYTHONPATH=python target/python/bin/python scripts/make-pictures.py

With `--keep` it takes what the last run left in test-output/guides.
"""

import os
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
import xarray as xr
from matplotlib.figure import Figure
from PIL import Image, ImageSequence

REPOSITORY = Path(__file__).resolve().parent.parent
SHOTS, PICTURES = REPOSITORY / "test-output/guides", REPOSITORY / "docs/pictures"
RUNS = SHOTS / "runs"
CREDIT = "Elevation: U.S. Geological Survey"


def run(*command: str | Path, cwd: Path = REPOSITORY) -> None:
    subprocess.run(command, cwd=cwd, check=True, env=os.environ | {"SHADECAST_PICTURES": "1"})


def made(name: str) -> Path:
    """A file that a guide's commands wrote."""
    return next(RUNS.glob(f"*0/sample-town/{name}"))


def photograph_page(page: Path, name: str, width: int, height: int, top: int = 0) -> None:
    options = ["--headless", "--disable-gpu", "--hide-scrollbars", "--disable-background-networking", "--log-level=3"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.append("--no-sandbox")
    options += [f"--window-size={width},{top + height}", f"--screenshot={SHOTS / name}.png"]
    run(os.environ.get("SHADECAST_CHROMIUM", "chromium"), *options, page.as_uri())
    Image.open(SHOTS / f"{name}.png").crop((0, top, width, top + height)).save(SHOTS / f"{name}.png")


def keep(figure: Figure, name: str) -> None:
    figure.savefig(SHOTS / f"{name}.png", dpi=110, bbox_inches="tight")


def plot_hours(hours: xr.DataArray, name: str, label: str, credit: str) -> None:
    figure, axes = plt.subplots(figsize=(9, 6))
    figure.colorbar(axes.imshow(hours, cmap="inferno", interpolation="nearest"), label=label, shrink=0.8)
    axes.set(xticks=[], yticks=[], xlabel=credit)
    keep(figure, name)


def plot_south_wall(samples: pd.DataFrame) -> None:
    wall = samples[(samples.facing_deg - 180).abs() < 1]
    figure, rows = plt.subplots(2, figsize=(9, 4.4), layout="constrained")
    for axes, (column, title) in zip(rows, {"sun_hours_before": "Before", "sun_hours": "After"}.items(), strict=True):
        cells = wall.pivot_table(column, wall.elevation_m.round(1), wall.lon.round(6))
        extent = (0, cells.shape[1] * wall.cell_width_m.mean(), 0, cells.shape[0] * wall.cell_height_m.mean())
        image = axes.imshow(cells, cmap="inferno", vmin=0, vmax=9, origin="lower", extent=extent)
        axes.set(title=title, ylabel="Height, m")
    rows[-1].set(xlabel="Metres along the south wall, from its west end")
    figure.colorbar(image, ax=rows, label="Hours of sun on 21 December")
    keep(figure, "facades")


def main() -> None:
    PICTURES.mkdir(exist_ok=True)
    SHOTS.mkdir(parents=True, exist_ok=True)
    if "--keep" not in sys.argv:
        run("node", "--test", "www/tests/guides.test.mjs")
        run(sys.executable, "-m", "pytest", "tests/python/test_guides.py", f"--basetemp={RUNS}")

    photograph_page(made("sheet.html"), "roof-sheet", 860, 760, top=780)
    photograph_page(made("study.html"), "study-page", 860, 1000)
    photograph_page(made("map.html"), "streets", 1000, 700)
    plot_south_wall(pd.read_csv(made("walls.csv")))
    lidar = xr.open_dataarray(made("hours.tif"), engine="rasterio").squeeze()
    plot_hours(lidar, "lidar-hours", "Hours of sun on 21 June", f"Simulated lidar. {CREDIT}")
    plot_hours(xr.open_zarr(made("sun.zarr")).hours, "dask-year", "Hours of sun in 2026", CREDIT)

    for shot in SHOTS.glob("*.png"):
        Image.open(shot).convert("RGB").save(PICTURES / f"{shot.stem}.webp", quality=80, method=6)
    with Image.open(made("equinox.gif")) as film:
        first, *others = (frame.convert("RGB") for frame in ImageSequence.Iterator(film))
        first.save(PICTURES / "film.webp", save_all=True, append_images=others, duration=film.info["duration"])


if __name__ == "__main__":
    main()
