//! Times the raster engine beside WhiteboxTools, `insolation` and GRASS `r.sun`, and beside itself. Linux only.
//! `races.py` has the races that go through the Python package, and runs alone too.
//!
//! The view is `equinox-dawn` over Innsbruck, 1280 x 800 cells. The year is 2026, and the day 2026-09-23 in steps of
//! 30 minutes. The peers see only the view's cells; Shadecast also sees the terrain around them.

mod grass;
mod peers;
mod process;
mod windows;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    time::Instant,
};

use anyhow::Result;
use clap::Parser;
use glam::UVec2;
use process::{Cost, measure, own_cpu};
use serde_json::{Value, json};
use shadecast::{
    block_on,
    formats::GeoTiffWriter,
    geo::{Bounds, TileId, texels_at},
    sight::{Grid, Options, Place, Schedule, Span, flat_spans, hours_raster},
    terrain::{OpenOptions, Terrain},
};
use tiff::decoder::{Decoder, DecodingResult};

const BOUNDS: [f64; 4] = [11.200_218_2, 47.206_741_57, 11.639_671_33, 47.393_003_86];
const VIEW: &str = "--size 1280x800";
const YEAR: &str = "--from 2026-01-01 --to 2026-12-31";
const DAY: &str = "--date 2026-09-23 --step 30";

#[derive(Clone, Copy, clap::ValueEnum)]
enum Row {
    /// A day beside `insolation`, loop against loop
    Day,
    /// A year beside WhiteboxTools
    Year,
    /// A day, and a place's year, beside GRASS
    Grass,
    /// Months and energy beside the year's total
    Measures,
    /// Ten times the cells
    Tenfold,
    /// Two threads against one, by the clock: this needs a quiet machine
    Threads,
    /// A year of 1,000 windows in Innsbruck beside a year of one place
    Windows,
    /// Those of `races.py`: `solweig`, `topocalc` and `sun-solar-radiation`, the GPU, lidar, threads and trees
    Races,
}

#[derive(Parser)]
struct Args {
    /// The rows to run
    #[arg(value_enum, default_values = ["day", "year", "grass", "measures", "tenfold", "threads", "windows", "races"])]
    rows: Vec<Row>,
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

struct Bench<'a> {
    folder: &'a Path,
    tyrol: PathBuf,
    terrain: Terrain,
    view: Grid,
    heights: Vec<f32>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let (scratch, tyrol) = (tempfile::tempdir()?, fs::canonicalize(&args.shared)?.join("terrain/tyrol"));
    let terrain = block_on(Terrain::open(&tyrol.to_string_lossy(), &OpenOptions::default()))?;
    let view = Grid::new(Bounds::new(BOUNDS[0], BOUNDS[1], BOUNDS[2], BOUNDS[3])?, 1280, 800);
    let bench = Bench { folder: scratch.path(), heights: cells(&terrain, view)?, tyrol, terrain, view };
    let mut figures = serde_json::Map::new();
    for row in args.rows {
        let found = match row {
            Row::Day => bench.day(),
            Row::Year => bench.year(),
            Row::Grass => bench.grass(),
            Row::Measures => bench.measures(),
            Row::Tenfold => bench.tenfold(),
            Row::Threads => bench.threads(),
            Row::Windows => bench.windows(Path::new(&args.shared)),
            Row::Races => peers::races(&args.shared).map(|()| Value::Null),
        };
        figures.extend(found?.as_object().cloned().unwrap_or_default());
    }
    if args.huge {
        let huge = bench.map("hours --size 16384x16384 --date 2026-09-23 --step 240", 1)?;
        println!("16,384 x 16,384      {huge}");
        figures.insert("huge_mib".into(), huge.mebibytes.into());
    }
    if args.json {
        println!("{}", Value::from(figures));
    }
    Ok(())
}

impl Bench<'_> {
    fn command(&self, words: &str, dem: &Path, threads: u32) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shadecast"));
        command.current_dir(self.folder).env("RAYON_NUM_THREADS", threads.to_string());
        command.args(words.split(' ')).arg("--offline").arg("--dem").arg(dem);
        command
    }

    /// The quickest of some runs of a command that makes `map.tif` of the view.
    fn map(&self, words: &str, rounds: usize) -> Result<Cost> {
        measure(&mut self.command(&over_the_view(words), &self.tyrol, 2), rounds)
    }

    /// Our hours in a period on the view's cells alone, as the peers have them.
    fn on_the_same_cells(&self, period: &str) -> Result<Vec<f32>> {
        let mut cut_out = GeoTiffWriter::new(fs::File::create(self.folder.join("view.tif"))?, self.view)?;
        cut_out.write(&self.heights)?;
        cut_out.finish("m", "", "")?;
        let words = over_the_view(&format!("hours {VIEW} {period} --zoom 12"));
        measure(&mut self.command(&words, "view.tif".as_ref(), 2), 1)?;
        match Decoder::new(fs::File::open(self.folder.join("map.tif"))?)?.read_image()? {
            DecodingResult::F32(hours) => Ok(hours),
            _ => anyhow::bail!("not float32"),
        }
    }

    fn day(&self) -> Result<Value> {
        // As many as in `day.py`.
        const LOOPS: u32 = 3;
        let day = Span { start: "2026-09-23T00:00+02:00".parse()?, end: "2026-09-24T00:00+02:00".parse()? };
        let (schedule, centre) = (Schedule::new(day, Some(30.0))?, self.view.area.centre.to_lon_lat());
        let suns = schedule.suns().iter().map(|(sun, _)| sun.position(centre, 0.0));
        let suns: Vec<_> = suns.filter(|sun| sun.altitude.0 > 0.0).collect();
        let (theirs, lit) = peers::insolation(self.folder, self.view, &self.heights, &suns)?;
        // The first run decodes the tiles. All else is in the loop: stitching, and placing the cells.
        let run = || block_on(hours_raster(&self.terrain, self.view, 12, &schedule, |_| {})).map(drop);
        run()?;
        let ours = (0..LOOPS).try_fold(f64::MAX, |quickest, _| {
            let start = own_cpu()?;
            run()?;
            anyhow::Ok(quickest.min(own_cpu()? - start))
        })?;
        let whole = self.map(&format!("hours {VIEW} {DAY}"), 3)?;
        println!("insolation, {} suns  {theirs:8.3} s of CPU in its loop", suns.len());
        println!("Shadecast's loop     {ours:8.3} s of CPU\nshadecast hours      {whole}");
        println!("  {:.1} times less CPU, loop against loop", theirs / ours);
        say_how_far_apart(&self.on_the_same_cells(DAY)?, &lit, 0.5);
        Ok(json!({ "insolation_speedup": theirs / ours, "insolation_cpu_s": theirs, "day_loop_cpu_s": ours }))
    }

    fn year(&self) -> Result<Value> {
        let (theirs, shares) = peers::whitebox(self.folder, self.view, &self.heights)?;
        let ours = self.map(&format!("hours {VIEW} {YEAR}"), 3)?;
        println!("WhiteboxTools, a year{theirs}\nshadecast hours      {ours}");
        println!("  {:.1} times less CPU", theirs.cpu / ours.cpu);
        let daylight: f64 =
            flat_spans(self.view.area.centre.to_lon_lat(), year()?)?.iter().map(|day| day.hours()).sum();
        say_how_far_apart(&self.on_the_same_cells(YEAR)?, &shares, daylight as f32);
        let plain = Grid { size: UVec2::new(32, 20), ..self.view };
        let (_, shares) = peers::whitebox(self.folder, plain, &[500.0; 32 * 20])?;
        println!("  on level, open ground, where 1 is right, its share is {:.3}", shares[10 * 32 + 16]);
        Ok(json!({ "whitebox_speedup": theirs.cpu / ours.cpu, "whitebox_cpu_s": theirs.cpu, "year_cpu_s": ours.cpu }))
    }

    fn grass(&self) -> Result<Value> {
        let project = grass::Project::new(self.folder, self.view, &self.heights)?;
        let theirs = project.r_sun("day=266 step=0.5 insol_time=hours", 1)?;
        let ours = self.map(&format!("hours {VIEW} {DAY}"), 3)?;
        println!("r.sun, a day         {theirs}\nshadecast hours      {ours}");
        println!("  {:.1} times less CPU", theirs.cpu / ours.cpu);
        let apart = say_how_far_apart(&self.on_the_same_cells(DAY)?, &project.read("hours")?, 1.0);

        let instant = project.r_sun("day=266 time=12 incidout=noon", 3)?;
        let place =
            measure(&mut self.command(&format!("point --at=11.3933,47.2683 {YEAR} --json"), &self.tyrol, 2), 5)?;
        println!("r.sun, noon          {instant}\nshadecast point      {place}");
        let [whole, at_hand] = [place.wall, year_in_memory(&self.terrain, self.view)?].map(|ours| ours / instant.wall);
        println!("  a place's year takes {whole:.3} of that instant; {at_hand:.3} with decoded tiles");
        Ok(json!({
            "speedup": theirs.wall / ours.wall, "r_sun_speedup": theirs.cpu / ours.cpu, "r_sun_s": theirs.wall,
            "hours_s": ours.wall, "minutes_apart": apart * 60.0, "year_per_instant": whole,
        }))
    }

    fn measures(&self) -> Result<Value> {
        let mut costs = Vec::new();
        for words in ["hours", "hours --by month", "energy", "energy --by month"] {
            let cost = self.map(&format!("{words} {VIEW} {YEAR}"), 3)?;
            costs.push(cost.cpu);
            println!("{words:21}{cost}: {:.2} times the CPU", cost.cpu / costs[0]);
        }
        Ok(json!({ "months_per_year": costs[1] / costs[0], "energy_per_year": costs[2] / costs[0] }))
    }

    /// The larger map has finer cells over the same ground.
    fn tenfold(&self) -> Result<Value> {
        let mut ratios = Vec::new();
        for (name, period) in [("a day", DAY), ("a year", YEAR)] {
            let usual = self.map(&format!("hours {VIEW} {period}"), 3)?;
            let tenfold = self.map(&format!("hours --size 4048x2530 {period}"), 1)?;
            println!("{name:21}{usual}\nten times the cells  {tenfold}: {:.1} times the CPU", tenfold.cpu / usual.cpu);
            ratios.push(tenfold.cpu / usual.cpu);
        }
        Ok(json!({ "tenfold": ratios[0], "tenfold_year": ratios[1] }))
    }

    fn windows(&self, shared: &Path) -> Result<Value> {
        let town = self.folder.join("town.geojson");
        fs::copy(shared.join("samples/buildings/innsbruck.geojson"), &town)?;
        fs::write(self.folder.join("windows.csv"), windows::table(&town, 1000)?)?;
        let year = |words: &str| {
            measure(&mut self.command(&format!("{words} --buildings town.geojson {YEAR}"), &self.tyrol, 2), 3)
        };
        let one = year("point --at=11.3933,47.2683 --json")?;
        let all = year("markers windows.csv --height-column sill --facing-column facing -o sun.csv")?;
        println!("one place in town    {one}\n1,000 windows        {all}: {:.1} times the CPU", all.cpu / one.cpu);
        Ok(json!({ "windows_per_place": all.cpu / one.cpu }))
    }

    fn threads(&self) -> Result<Value> {
        // Tiles are decoded beside the threads that shade, so each run gets no more cores than threads.
        let on = |cores: &str, threads: u32| {
            let words = over_the_view(&format!("hours {VIEW} {YEAR}")).replace("map.tif", &format!("on-{cores}.tif"));
            let (run, mut held) = (self.command(&words, &self.tyrol, threads), Command::new("taskset"));
            held.args(["--cpu-list", cores]).arg(run.get_program()).args(run.get_args());
            held.current_dir(self.folder).env("RAYON_NUM_THREADS", threads.to_string());
            move || measure(&mut held, 1)
        };
        // Two whole runs side by side share nothing but the machine, and so show the most that its cores give.
        let side_by_side = || {
            let runs = ["0", "1"].map(|core| std::thread::spawn(on(core, 1)));
            runs.into_iter().map(|run| anyhow::Ok(run.join().expect("a run panicked")?.wall)).sum::<Result<f64>>()
        };
        // They take turns, so that a busy spell of the machine does not fall on one alone.
        let turn = |_| Ok([on("0", 1)()?.wall, on("0-1", 2)()?.wall, side_by_side()? / 4.0]);
        let turns = (0..15).map(turn).collect::<Result<Vec<_>>>()?;
        let [one, two, apart] = [0, 1, 2].map(|index| turns.iter().map(|turn| turn[index]).fold(f64::MAX, f64::min));
        println!("a year on one thread {one:8.3} s\non two               {two:8.3} s: {:.2} times faster", one / two);
        println!("  two one-thread processes do {:.2} times the work of one", one / apart);
        Ok(json!({ "two_threads": one / two, "two_processes": one / apart }))
    }
}

fn over_the_view(words: &str) -> String {
    format!("{words} --bounds={} --backend cpu -o map.tif", BOUNDS.map(|edge| edge.to_string()).join(","))
}

fn year() -> Result<Span> {
    Ok(Span { start: "2026-01-01T00:00Z".parse()?, end: "2027-01-01T00:00Z".parse()? })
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

/// Prints how our hours differ from a peer's, whose unit is so many `hours`, and returns the mean absolute difference.
fn say_how_far_apart(ours: &[f32], theirs: &[f32], hours: f32) -> f64 {
    let pairs = ours.iter().zip(theirs).filter(|(ours, theirs)| ours.is_finite() && **theirs >= 0.0);
    let pairs: Vec<_> = pairs.map(|(&ours, &theirs)| (f64::from(ours), f64::from(ours - theirs * hours))).collect();
    let mean = |of: fn(&(f64, f64)) -> f64| pairs.iter().map(of).sum::<f64>() / pairs.len() as f64;
    let (all, apart, more) = (mean(|pair| pair.0), mean(|pair| pair.1.abs()), mean(|pair| pair.1));
    println!(
        "  on the same cells, {:.1}% of the mean hours apart; ours are {:+.1}%",
        100.0 * apart / all,
        100.0 * more / all
    );
    apart
}

/// Seconds for a place's skyline and its intervals through a year. The first of the runs decodes the tiles.
fn year_in_memory(terrain: &Terrain, view: Grid) -> Result<f64> {
    let year = year()?;
    (0..5).try_fold(f64::MAX, |quickest, _| {
        let start = Instant::now();
        block_on(Place::survey(terrain, view.area.centre.to_lon_lat(), &Options::default()))?.intervals(year)?;
        Ok(quickest.min(start.elapsed().as_secs_f64()))
    })
}
