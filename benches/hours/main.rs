//! Times `shadecast hours` and `shadecast point` beside GRASS `r.sun`, as whole processes with two threads each.
//!
//! The view is `equinox-dawn` over Innsbruck, 1280 x 800 cells, on 2026-09-23 in steps of 30 minutes. Linux only.

mod grass;
mod process;

use std::{fs, path::Path, process::Command, time::Instant};

use anyhow::Result;
use clap::Parser;
use glam::UVec2;
use process::{Cost, measure};
use shadecast::{
    block_on,
    formats::GeoTiffWriter,
    geo::{Bounds, TileId, texels_at},
    sight::{Grid, Options, Place, Span},
    terrain::{OpenOptions, Terrain},
};
use tiff::decoder::{Decoder, DecodingResult};

const BOUNDS: [f64; 4] = [11.200_218_2, 47.206_741_57, 11.639_671_33, 47.393_003_86];

#[derive(Parser)]
struct Args {
    /// Also make a map of 16,384 x 16,384 pixels, to see its memory
    #[arg(long)]
    huge: bool,
    /// End with one line of JSON
    #[arg(long)]
    json: bool,
    #[arg(long, env = "SHADECAST_SHARED")]
    shared: String,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// The quickest of some runs of the program.
fn shadecast(folder: &Path, dem: &Path, rounds: usize, words: &str) -> Result<Cost> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_shadecast"));
    command
        .current_dir(folder)
        .env("RAYON_NUM_THREADS", "2")
        .args(words.split(' '))
        .arg("--offline")
        .arg("--dem")
        .arg(dem);
    measure(&mut command, rounds)
}

fn main() -> Result<()> {
    let args = Args::parse();
    let (scratch, tyrol) = (tempfile::tempdir()?, fs::canonicalize(&args.shared)?.join("terrain/tyrol"));
    let (folder, terrain) =
        (scratch.path(), block_on(Terrain::open(&tyrol.to_string_lossy(), &OpenOptions::default()))?);
    let view = Grid::new(Bounds::new(BOUNDS[0], BOUNDS[1], BOUNDS[2], BOUNDS[3])?, 1280, 800);
    let heights = cells(&terrain, view)?;
    let project = grass::Project::new(folder, view, &heights)?;
    let hours = |size: &str, step: u32| {
        let bounds = BOUNDS.map(|edge| edge.to_string()).join(",");
        format!("hours --bounds={bounds} --size {size} --date 2026-09-23 --step {step} --backend cpu -o hours.tif")
    };

    let theirs = project.r_sun("day=266 step=0.5 insol_time=hours", 1)?;
    let ours = shadecast(folder, &tyrol, 3, &hours("1280x800", 30))?;
    let speedup = theirs.wall / ours.wall;
    println!("r.sun, a day         {theirs}\nshadecast hours      {ours}");
    println!("  {speedup:.1} times faster; {:.1} times less CPU", theirs.cpu / ours.cpu);

    // r.sun knows no terrain beyond the view, so a second map is made of those cells alone.
    let their_hours = project.read("hours")?;
    let with_surroundings = difference(&folder.join("hours.tif"), &their_hours)?;
    let mut cut_out = GeoTiffWriter::new(fs::File::create(folder.join("view.tif"))?, view)?;
    cut_out.write(&heights)?;
    cut_out.finish("m", "", "")?;
    shadecast(folder, &folder.join("view.tif"), 1, &hours("1280x800", 30))?;
    let same_cells = difference(&folder.join("hours.tif"), &their_hours)?;
    for (terrain, [mean, bias, near]) in [("its cells alone", same_cells), ("all terrain", with_surroundings)] {
        println!("  on {terrain}: {mean:.1} minutes apart, ours {bias:+.1}; {near:.1}% within a step");
    }

    let instant = project.r_sun("day=266 time=12 incidout=noon", 3)?;
    let year = shadecast(folder, &tyrol, 5, "point --at=11.3933,47.2683 --from 2026-01-01 --to 2026-12-31 --json")?;
    let at_hand = year_in_memory(&terrain, view)?;
    println!("r.sun, noon          {instant}\nshadecast point      {year}");
    println!(
        "  a place's year takes {:.3} of that instant; {:.3} with decoded tiles",
        year.wall / instant.wall,
        at_hand / instant.wall
    );

    let tenfold = shadecast(folder, &tyrol, 2, &hours("4048x2530", 30))?;
    println!(
        "ten times the pixels {tenfold}\n  {:.1} times the time; {:.1} times the CPU",
        tenfold.wall / ours.wall,
        tenfold.cpu / ours.cpu
    );
    let huge = args.huge.then(|| shadecast(folder, &tyrol, 1, &hours("16384x16384", 240))).transpose()?;
    huge.iter().for_each(|cost| println!("16,384 x 16,384      {cost}"));
    if args.json {
        let figures = serde_json::json!({
            "speedup": speedup, "r_sun_s": theirs.wall, "hours_s": ours.wall, "minutes_apart": same_cells[0],
            "year_per_instant": year.wall / instant.wall, "tenfold": tenfold.wall / ours.wall,
            "huge_mib": huge.map(|cost| cost.mebibytes),
        });
        println!("{figures}");
    }
    Ok(())
}

/// The heights of the view, whose pixels are the texels of zoom 12.
fn cells(terrain: &Terrain, view: Grid) -> Result<Vec<f32>> {
    let tiles = block_on(terrain.tiles(shadecast::geo::TileRange::covering(view.area, 12).ids()))?;
    let height = |index: u32| {
        let at = view.centre(UVec2::new(index % view.size.x, index / view.size.x));
        let texel = (at.0 * texels_at(12)).as_usizevec2() % 256;
        tiles[&TileId::containing(at, 12)].row(texel.y)[texel.x]
    };
    Ok((0..view.size.element_product()).map(height).collect())
}

/// The mean absolute and the mean signed difference in minutes, and the percentage within half an hour.
fn difference(ours: &Path, theirs: &[f32]) -> Result<[f64; 3]> {
    let DecodingResult::F32(ours) = Decoder::new(fs::File::open(ours)?)?.read_image()? else {
        anyhow::bail!("not float32")
    };
    let minutes = ours.iter().zip(theirs).map(|(ours, theirs)| f64::from(ours - theirs) * 60.0);
    let minutes: Vec<_> = minutes.filter(|minutes| minutes.is_finite()).collect();
    let mean = |of: fn(f64) -> f64| minutes.iter().copied().map(of).sum::<f64>() / minutes.len() as f64;
    Ok([mean(f64::abs), mean(|minutes| minutes), mean(|minutes| 100.0 * f64::from(minutes.abs() <= 30.01))])
}

/// Seconds for a place's skyline and its intervals through a year. The first of the runs decodes the tiles.
fn year_in_memory(terrain: &Terrain, view: Grid) -> Result<f64> {
    let year = Span { start: "2026-01-01T00:00Z".parse()?, end: "2027-01-01T00:00Z".parse()? };
    (0..5).try_fold(f64::MAX, |quickest, _| {
        let start = Instant::now();
        block_on(Place::survey(terrain, view.area.centre.to_lon_lat(), &Options::default()))?.intervals(year)?;
        Ok(quickest.min(start.elapsed().as_secs_f64()))
    })
}
