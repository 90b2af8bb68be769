//! WhiteboxTools and PyPI's `insolation`, on the view's cells, and the races of `races.py`.

use std::{env, fs, path::Path, process::Command};

use anyhow::{Context, Result, ensure};
use shadecast::{sight::Grid, sun::SunPosition};

use crate::process::{Cost, measure};

/// The side of a cell at the view's middle in metres.
fn cell(view: Grid) -> f64 {
    view.pixel_size().x * view.area.centre.to_lon_lat().metres_per_unit().x
}

fn python() -> Command {
    Command::new(env::var_os("PYTHON").unwrap_or("python3".into()))
}

/// Runs `races.py`, which prints its own results.
pub fn races(shared: &str) -> Result<()> {
    let mut command = python();
    command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/hours/races.py"));
    let status = command.args(["--shared", shared, "--program", env!("CARGO_BIN_EXE_shadecast")]).status()?;
    ensure!(status.success(), "a race did not end; they need a $PYTHON with the package `shadecast`");
    Ok(())
}

pub fn read_floats(path: &Path) -> Result<Vec<f32>> {
    Ok(fs::read(path)?.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
}

fn write_heights(folder: &Path, view: Grid, heights: &[f32]) -> Result<()> {
    let (size, cell) = (view.size, cell(view));
    let place = format!("NCOLS {}\nNROWS {}\nXLLCORNER 500000\nYLLCORNER 5000000\nCELLSIZE {cell}", size.x, size.y);
    fs::write(folder.join("dem.hdr"), format!("{place}\nNODATA_VALUE -9999\nBYTEORDER LSBFIRST\n"))?;
    Ok(fs::write(folder.join("dem.flt"), heights.iter().flat_map(|height| height.to_le_bytes()).collect::<Vec<_>>())?)
}

/// A year of `TimeInDaylight` in sectors of 10°, with each cell's share of the daylight.
pub fn whitebox(folder: &Path, view: Grid, heights: &[f32]) -> Result<(Cost, Vec<f32>)> {
    write_heights(folder, view, heights)?;
    let centre = view.area.centre.to_lon_lat();
    let mut command = Command::new("whitebox_tools");
    command.args(["-r=TimeInDaylight", "--az_fraction=10", "--utc_offset=+01:00"]);
    command.args([format!("--lat={}", centre.lat), format!("--long={}", centre.lon)]);
    command.args(
        [("--dem", "dem.flt"), ("--output", "daylight.flt")]
            .map(|(flag, name)| format!("{flag}={}", folder.join(name).display())),
    );
    let cost = measure(&mut command, 1).context("this row needs WhiteboxTools (conda-forge: whitebox_tools)")?;
    Ok((cost, read_floats(&folder.join("daylight.flt"))?))
}

/// The CPU seconds of `insolation`'s loop over some suns, and for each cell how many of them it sees.
pub fn insolation(folder: &Path, view: Grid, heights: &[f32], suns: &[SunPosition]) -> Result<(f64, Vec<f32>)> {
    write_heights(folder, view, heights)?;
    let mut command = python();
    command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/hours/day.py")).current_dir(folder);
    command.args([view.size.x.to_string(), cell(view).to_string()]);
    command.args(suns.iter().map(|sun| format!("{},{}", sun.altitude.radians(), sun.azimuth.radians())));
    // On one thread it spends no time waiting, and so the least CPU.
    let output = command.env("NUMBA_NUM_THREADS", "1").output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "this row needs a $PYTHON with insolation, numba and scipy (PyPI): {said}");
    Ok((String::from_utf8(output.stdout)?.trim().parse()?, read_floats(&folder.join("lit.flt"))?))
}
