//! Times the shipped shade pipeline against the classic per-pixel march, on one renderer in one run.
//!
//! The view is `equinox-dawn` over Innsbruck; the suns are every half hour of daylight on 2026-09-23.

mod baseline;
mod extras;
mod rig;

use anyhow::{Context, ensure};
use clap::Parser;
use rig::{Rig, equinox_suns};
use shadecast::{
    block_on,
    geo::{Bounds, Grid},
    terrain::{OpenOptions, Terrain},
};

/// The least share of pixels on which the two pictures must agree under every sun, for their times to be compared.
const LEAST_AGREEMENT: f64 = 0.99;

#[derive(Parser)]
struct Args {
    /// The picture's size as a multiple of 1280 x 800, as on a retina screen
    #[arg(long, default_value_t = 1)]
    scale: u32,
    /// How often each sun is timed; the fastest time counts, for both methods
    #[arg(long, default_value_t = 3)]
    rounds: u32,
    /// Time a street view with and without buildings instead
    #[arg(long)]
    buildings: bool,
    /// Time so many markers instead
    #[arg(long, value_name = "COUNT")]
    markers: Option<u32>,
    /// End with one line of JSON
    #[arg(long)]
    json: bool,
    #[arg(long, env = "SHADECAST_SHARED")]
    shared: String,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let terrain = block_on(Terrain::open(&format!("{}/terrain/tyrol", args.shared), &OpenOptions::default()))?;
    let bounds = Bounds::new(11.200_218_2, 47.206_741_57, 11.639_671_33, 47.393_003_86)?;
    let view = Grid::new(bounds, 1280 * args.scale, 800 * args.scale);
    let (scale, renderer) = (f64::from(args.scale), shadecast::render::gl::Egl::gl()?.renderer_name());
    println!("{renderer}, {} x {}", view.size.x, view.size.y);
    if args.buildings {
        return extras::buildings(&terrain, &args.shared, view, scale, args.rounds);
    }
    if let Some(count) = args.markers {
        return extras::markers(&terrain, count, view, scale);
    }
    let (suns, mut rig) = (equinox_suns(view)?, Rig::new(&terrain, view, scale)?);
    let baseline = baseline::Baseline::new(&rig.gl, &terrain, view)?;

    // For each sun: the baseline's time, ours, and the share of pixels on which the two agree.
    let mut rows = vec![(f64::MAX, f64::MAX, 0.0); suns.len()];
    let mut floor = f64::MAX;
    // Round 0 compiles the shaders and uploads the terrain, and is not counted.
    for round in 0..=args.rounds {
        for index in 0..if round == 0 { 2 } else { suns.len() } {
            let (sun, row) = (suns[index].1, &mut rows[index]);
            let theirs = rig.time(|_| {
                baseline.shade(sun);
                Ok(())
            })?;
            let ours = rig.time(|rig| rig.shade(sun))?;
            let (_, shares) = rig.live.values().context("nothing was shaded")?;
            let same = shares.iter().zip(baseline.lit()).filter(|&(&share, lit)| (share > 0.5) == lit).count();
            floor = floor.min(rig.time(|_| {
                baseline.floor();
                Ok(())
            })?);
            if round > 0 {
                *row = (row.0.min(theirs), row.1.min(ours), same as f64 / shares.len() as f64);
            }
        }
    }

    println!(" UTC   altitude  baseline ms  shade ms   ratio  same pixels");
    for ((time, _, altitude), (theirs, ours, same)) in suns.iter().zip(&rows) {
        println!(
            "{} {altitude:9.1} {theirs:12.2} {ours:9.2} {:7.1} {:11.2}%",
            time.strftime("%H:%M"),
            theirs / ours,
            same * 100.0
        );
    }
    let same = rows.iter().map(|row| row.2).fold(1.0, f64::min);
    ensure!(same >= LEAST_AGREEMENT, "under one sun the two pictures agree on only {:.2}% of pixels", same * 100.0);
    let (baseline_ms, shade_ms) = rows.iter().fold((0.0, 0.0), |(theirs, ours), row| (theirs + row.0, ours + row.1));
    let (speedup, worst_ms) = (baseline_ms / shade_ms, rows.iter().map(|row| row.1).fold(0.0, f64::max));
    let floors = shade_ms / rows.len() as f64 / floor;
    println!("total {baseline_ms:22.2} {shade_ms:9.2} {speedup:7.1}");
    println!("worst frame {worst_ms:.2} ms; the mean frame is {floors:.1} times the floor of {floor:.3} ms");
    if args.json {
        let figures = serde_json::json!({
            "speedup": speedup, "baseline_ms": baseline_ms, "shade_ms": shade_ms, "renderer": renderer,
            "worst_ms": worst_ms, "floor_ms": floor, "times": suns.iter().map(|sun| sun.0.to_string()).collect::<Vec<_>>(),
        });
        println!("{figures}");
    }
    Ok(())
}
