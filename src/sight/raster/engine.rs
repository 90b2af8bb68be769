//! A raster from its request to its windows. While one block's tiles load, others are shaded and written.

use std::{
    ops::Range,
    pin::pin,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use async_lock::Semaphore;
use futures::{Stream, StreamExt, TryStreamExt, stream};
use glam::{UVec2, Vec2};
use web_time::Instant;

use super::{
    BlockTerrain, Measure, Sky, Window,
    ground::{Ground, Shading, relief_steps},
    plan::{Assembly, Job, Layout, Located},
    tally::Method,
    zoom,
};
use crate::{
    geo::{Area, Band, Cells, Grid, WINDOW_SIZE},
    parallel::{self, compute},
    sight::{Assumption, DataEdge, Options, SightError, assumptions_of_area, caveats::warnings},
    terrain::Terrain,
    visibility::{Block, Patch, sweeps::BlockCanopy},
};

/// The most cells along a side.
const MAX_SIDE: u32 = 1 << 18;

/// The most cells, and the most values, that [`SunRaster::values`] holds in memory at once.
const MAX_CELLS: u64 = 1 << 26;
const MAX_VALUES: u64 = 1 << 27;

/// The most blocks that are shaded at once, which bounds memory. Further threads share their work.
const MAX_BLOCKS: usize = 8;

/// A block is shaded for so long before it tells its progress and can be stopped. A worker has only one thread to hear with.
const SLICE: Duration = Duration::from_millis(if cfg!(target_arch = "wasm32") { 0 } else { 200 });

/// How a raster is worked out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RasterSettings {
    /// Metres above the surface, 0 to 10,000.
    pub height: f64,
    /// The terrain zoom. By default it is that of the cells, or that of the data if this is finer and the work allows.
    pub zoom: Option<u8>,
    /// Adds two values to each cell for drawing relief: the surface's rise over run toward the east and the south.
    pub relief: bool,
    /// Takes few, wide steps around the sky, for a first picture: several times quicker, and some percent off.
    pub rough: bool,
    /// Gives each sun its own sweep even where sectors would be cheaper.
    pub sun_by_sun: bool,
}

/// A measure of the sun for every cell of a grid.
///
/// ```
/// # use shadecast::{block_on, geo::Bounds, sight::*, terrain::*};
/// let terrain = block_on(Terrain::open("sample", &OpenOptions::default()))?;
/// let grid = Grid::new(Bounds::new(-84.26, 36.27, -84.24, 36.29)?, 20, 24);
/// let year = Span { start: "2026-01-01T00:00Z".parse()?, end: "2027-01-01T00:00Z".parse()? };
/// let months = Measure::Hours(Schedule::new(year, None)?.by_month());
/// let raster = SunRaster::new(&terrain, grid, months, RasterSettings::default())?;
/// assert_eq!(block_on(raster.values(|_| {}))?.len(), 20 * 24 * 12);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct SunRaster {
    terrain: Terrain,
    layout: Layout,
    method: Arc<Method>,
    settings: RasterSettings,
}

/// The type of the shader that [`SunRaster::windows`] does not give.
type NoShader = fn(&BlockTerrain) -> Result<Vec<f32>, SightError>;

impl SunRaster {
    /// Checks the request and chooses the terrain zoom and the method. No tile is read yet.
    pub fn new(
        terrain: &Terrain,
        cells: impl Into<Cells>,
        measure: Measure,
        settings: RasterSettings,
    ) -> Result<Self, SightError> {
        let (cells, coverage): (Cells, _) = (cells.into(), terrain.coverage());
        let refuse = |reason: &str| Err(SightError::OutOfRange(reason.into()));
        Options { height: settings.height, ..Default::default() }.check()?;
        match &measure {
            _ if cells.size().min_element() == 0 || cells.size().max_element() > MAX_SIDE => {
                return refuse("a raster must have from 1 to 262,144 cells a side");
            }
            Measure::Energy(_, sky)
                if !((1.0..=10.0).contains(&sky.turbidity) && (0.0..=1.0).contains(&sky.albedo)) =>
            {
                return refuse("turbidity must be 1 to 10, and albedo 0 to 1");
            }
            Measure::Light(day) if day.minutes() > 26.0 * 60.0 => {
                return refuse("first and last light are those of one day");
            }
            _ => {}
        }
        let is_picture = settings.relief && matches!(measure, Measure::Shade { .. });
        let usual = if is_picture { zoom::for_pictures } else { zoom::for_numbers };
        let zoom = zoom::checked(terrain, &cells, settings.zoom.unwrap_or_else(|| usual(terrain, &cells)))?;
        let at_centres = is_picture || matches!(measure, Measure::Shade { soft: false, .. });
        let parts = if at_centres { UVec2::ONE } else { zoom::parts(terrain, &cells, zoom) };
        let has_walls = zoom >= zoom::CLOSE_VIEW && coverage.max_zoom >= zoom::CLOSE_VIEW;
        let is_sum = settings.zoom.is_none() && !matches!(measure, Measure::Shade { .. });
        let zoom = if is_sum { zoom::for_sums(terrain, zoom) } else { zoom };
        let patch = Patch::new(cells.area(), zoom, coverage.max_zoom);
        Ok(Self {
            terrain: terrain.clone(),
            layout: Layout { points: cells.divided(parts), cells, parts, patch },
            method: Arc::new(Method::new(measure, has_walls, &settings)),
            settings,
        })
    }

    /// So many of its cells from a column and row on, as a raster that gives them the values that they have in the
    /// whole. A raster made of those cells alone might choose another terrain zoom.
    pub fn part(&self, offset: UVec2, size: UVec2) -> Result<Self, SightError> {
        let Layout { cells, points, parts, patch } = &self.layout;
        if size.min_element() == 0 || offset.saturating_add(size).cmpgt(cells.size()).any() {
            return Err(SightError::OutOfRange("a part must have cells, and lie within its raster".into()));
        }
        let (cells, points) = (cells.cropped(offset, size), points.cropped(offset * parts, size * parts));
        Ok(Self { layout: Layout { cells, points, parts: *parts, patch: *patch }, ..self.clone() })
    }

    /// The cells.
    pub fn cells(&self) -> &Cells {
        &self.layout.cells
    }

    /// What it shows.
    pub fn measure(&self) -> &Measure {
        self.method.measure()
    }

    /// The terrain zoom.
    pub fn zoom(&self) -> u8 {
        self.layout.patch.zoom
    }

    /// The values of each cell.
    pub fn bands(&self) -> Vec<Band> {
        let relief = ["east", "south"].map(|name| Band { name: name.into(), unit: "rise over run".into() });
        self.measure().bands().into_iter().chain(relief.into_iter().filter(|_| self.settings.relief)).collect()
    }

    /// How it is worked out, to follow a title: ` in steps of 5.0 minutes, terrain zoom 12`.
    pub fn method(&self) -> String {
        let is_timed = matches!(self.measure(), Measure::Hours(_) | Measure::Energy(..) | Measure::Light(_));
        let parts = self.layout.parts;
        let said = [
            is_timed.then(|| format!(" in steps of {:.1} minutes", self.method.step_minutes())),
            self.method.sector.map(|width| format!(", in sectors of {width} degrees")),
            (self.settings.height > 0.0).then(|| format!(", {} m above the surface", self.settings.height)),
            (parts != UVec2::ONE).then(|| format!(", the mean of {} x {} points a cell", parts.x, parts.y)),
            Some(format!(", terrain zoom {}", self.zoom())),
        ];
        said.into_iter().flatten().collect()
    }

    /// Why its values may be wrong, each with the remedy. Ask after the values: a source shows its voids only then.
    pub async fn warnings(&self) -> Result<Vec<String>, SightError> {
        let (zoom, data) = (self.zoom(), zoom::of_data(&self.terrain));
        let is_picture = self.settings.relief && matches!(self.measure(), Measure::Shade { .. });
        let mut warnings = Vec::from_iter((data > zoom && !is_picture).then(|| {
            format!(
                "the elevation is finer than terrain zoom {zoom}, so its heights were averaged, which is too sunny; \
                 give zoom {data}, with a smaller area if need be"
            )
        }));
        if let Measure::Energy(_, Sky { weather: Some(weather), .. }) = self.measure() {
            warnings.extend(weather.warnings(self.cells().middle(), f64::NAN));
        }
        let options = Options { height: self.settings.height, zoom: Some(zoom), ..Options::default() };
        let suns = self.method.suns(self.cells().middle());
        let edge = DataEdge::of_area(&self.terrain, self.cells().area(), &suns, &options).await?;
        Ok([warnings::warnings(&self.terrain, [], edge), warnings].concat())
    }

    /// What its values take for granted.
    pub async fn assumptions(&self) -> Result<Vec<Assumption>, SightError> {
        assumptions_of_area(&self.terrain, self.cells().area(), self.zoom()).await
    }

    /// All values, row by row, with the bands of a cell side by side. `progress` hears the share done.
    pub async fn values(&self, progress: impl FnMut(f64)) -> Result<Vec<f32>, SightError> {
        self.rows(0..self.cells().size().y, progress).await
    }

    /// As [`SunRaster::values`], for some of the rows. That wastes nothing if they begin and end with windows.
    pub async fn rows(&self, rows: Range<u32>, progress: impl FnMut(f64)) -> Result<Vec<f32>, SightError> {
        let (size, bands) = (self.cells().size(), self.bands().len());
        let cells = size.as_u64vec2().element_product();
        if cells > MAX_CELLS || cells * bands as u64 > MAX_VALUES {
            let reason = "a raster must have from 1 to 8,192 x 8,192 pixels, and twice as many values in all its bands";
            return Err(SightError::OutOfRange(reason.into()));
        }
        let mut values = vec![f32::NAN; rows.len() * size.x as usize * bands];
        let mut windows = pin!(self.windows(|at| at.y < rows.end && at.y + WINDOW_SIZE > rows.start, progress));
        while let Some(Window { offset, size: own, values: part, .. }) = windows.try_next().await? {
            for (y, row) in
                (offset.y..).zip(part.chunks_exact(own.x as usize * bands)).filter(|(y, _)| rows.contains(y))
            {
                values[((y - rows.start) * size.x + offset.x) as usize * bands..][..row.len()].copy_from_slice(row);
            }
        }
        Ok(values)
    }

    /// The windows whose first cell is `wanted`, as they are finished: roughly from the north, in flat memory.
    /// Dropping the stream stops the work. `progress` hears the share of those windows that is done.
    pub fn windows(
        &self,
        wanted: impl Fn(UVec2) -> bool,
        progress: impl FnMut(f64),
    ) -> impl Stream<Item = Result<Window, SightError>> {
        self.windows_by(None::<NoShader>, wanted, progress)
    }

    /// Whether the work is one band of suns over Web Mercator pixels on treeless ground, which a GPU can do.
    #[doc(hidden)]
    pub fn suits_a_gpu(&self) -> bool {
        let is_suns =
            matches!(self.measure(), Measure::Shade { .. } | Measure::Hours(_)) && self.method.sector.is_none();
        is_suns && self.settings.height == 0.0 && self.cells().grid().is_some() && self.terrain.canopy().is_none()
    }

    /// As [`SunRaster::windows`]. If the work suits a GPU, `shader` may do it: it gives the values of a block's pixels.
    #[doc(hidden)]
    pub fn windows_by(
        &self,
        shader: Option<impl Fn(&BlockTerrain) -> Result<Vec<f32>, SightError>>,
        wanted: impl Fn(UVec2) -> bool,
        progress: impl FnMut(f64),
    ) -> impl Stream<Item = Result<Window, SightError>> {
        let bands = self.bands().len();
        let jobs = self.layout.jobs(bands, wanted);
        let assembly = Assembly::new(self.layout.clone(), bands, &jobs);
        let at_once = parallel::threads().min(MAX_BLOCKS);
        #[cfg_attr(target_arch = "wasm32", allow(clippy::arc_with_non_send_sync))]
        let pipeline = Arc::new(Pipeline {
            shader: shader.filter(|_| self.suits_a_gpu()),
            in_memory: Semaphore::new(at_once + 1),
            being_shaded: Semaphore::new(at_once),
            busy: Arc::new(()),
            progress: Mutex::new((0.0, progress)),
            points: assembly.points(),
            assembly: Arc::new(Mutex::new(assembly)),
        });
        let shaded = stream::iter(jobs).map({
            let pipeline = pipeline.clone();
            move |job| self.shade(job, pipeline.clone())
        });
        // Small blocks may finish before a large one that comes first.
        let assembled = shaded.buffered(2 * at_once + 1).and_then(move |shaded| {
            let assembly = pipeline.assembly.clone();
            compute(move || {
                let Shaded { job, indices, values, eyes } = shaded;
                let windows =
                    assembly.lock().unwrap_or_else(PoisonError::into_inner).add(&job, &indices, &values, &eyes);
                Ok(stream::iter(windows).map(Ok))
            })
        });
        assembled.try_flatten()
    }

    async fn shade<S, P>(&self, job: Job, pipeline: Arc<Pipeline<S, P>>) -> Result<Shaded, SightError>
    where
        S: Fn(&BlockTerrain) -> Result<Vec<f32>, SightError>,
        P: FnMut(f64),
    {
        let _in_memory = pipeline.in_memory.acquire().await;
        let (layout, is_energy) = (self.layout.clone(), matches!(self.measure(), Measure::Energy(..)));
        let (Located { indices, places, steps }, job) = compute(move || (layout.locate(&job, is_energy), job)).await;
        if indices.is_empty() {
            return Ok(Shaded { job, indices, values: Vec::new(), eyes: Vec::new() });
        }
        let patch = job.patch;
        let tiles = self.terrain.tiles(patch.tile_ids()).await?;
        let canopy = BlockCanopy::load(&self.terrain, patch).await?;
        let _being_shaded = (pipeline.being_shaded.acquire().await, pipeline.busy.clone());
        let height = self.settings.height;
        let bands = self.measure().bands().len();
        let method = self.method.clone();
        let mut ground = compute(move || {
            let mut ground = Ground::new(patch, tiles, canopy, places, height);
            if is_energy {
                ground.gradients = ground.gradients_across(|point| steps[point]);
            }
            ground
        })
        .await;

        let mut values;
        if let Some(shader) = &pipeline.shader {
            values = self.shade_by(shader, &ground, &indices)?;
            pipeline.advance(indices.len() as f64);
        } else {
            let mut shading;
            (shading, ground) = compute(move || (Shading::new(&ground, &method), ground)).await;
            let mut told = 0.0;
            while shading.done() < 1.0 {
                let busy = Arc::downgrade(&pipeline.busy);
                (shading, ground) = compute(move || {
                    let start = Instant::now();
                    loop {
                        parallel::unshared_while(&busy, || shading.advance(&ground));
                        if shading.done() >= 1.0 || start.elapsed() >= SLICE || busy.strong_count() == 0 {
                            break;
                        }
                    }
                    (shading, ground)
                })
                .await;
                pipeline
                    .advance((shading.done() - std::mem::replace(&mut told, shading.done())) * indices.len() as f64);
            }
            pipeline.advance((1.0 - told) * indices.len() as f64);
            (values, ground) = compute(move || (shading.finish(&ground, bands), ground)).await;
        }
        if self.settings.relief {
            let steps = relief_steps(&patch, self.layout.points.cell().x * patch.texels());
            (values, ground) = compute(move || (with_relief(&values, bands, &ground, steps), ground)).await;
        }
        Ok(Shaded { job, indices, values, eyes: ground.eyes })
    }

    /// The values of some points, picked from the pixels of the rectangle around them.
    fn shade_by(
        &self,
        shader: impl Fn(&BlockTerrain) -> Result<Vec<f32>, SightError>,
        ground: &Ground,
        indices: &[UVec2],
    ) -> Result<Vec<f32>, SightError> {
        let (first, last) = indices.iter().fold((UVec2::MAX, UVec2::MIN), |(min, max), &at| (min.min(at), max.max(at)));
        let (min, max) = self.layout.points.extent(first.as_dvec2(), last.as_dvec2() + 1.0);
        let pixels = Grid { area: Area::between(min, max), size: last - first + 1 };
        let block = Block { patch: ground.around.patch, offset: first, pixels };
        let image = shader(&BlockTerrain { block: &block, tiles: &ground.around.tiles })?;
        let value = |index: &UVec2| image[((index.y - first.y) * pixels.size.x + index.x - first.x) as usize];
        Ok(ground.darken_covered(indices.iter().map(value).collect()))
    }
}

/// What the jobs of one raster share.
struct Pipeline<S, P> {
    shader: Option<S>,
    /// Limits the blocks that are in memory: one more loads while the others are shaded.
    in_memory: Semaphore,
    /// Limits the blocks that are being shaded.
    being_shaded: Semaphore,
    /// Counts the blocks that are being shaded, each of which holds a copy: see [`parallel::unshared_while`].
    busy: Arc<()>,
    /// The points that are done, and who wants to know.
    progress: Mutex<(f64, P)>,
    points: f64,
    assembly: Arc<Mutex<Assembly>>,
}

impl<S, P: FnMut(f64)> Pipeline<S, P> {
    fn advance(&self, points: f64) {
        let (done, listener) = &mut *self.progress.lock().unwrap_or_else(PoisonError::into_inner);
        *done += points;
        listener(if *done > self.points - 1e-3 { 1.0 } else { *done / self.points });
    }
}

struct Shaded {
    job: Job,
    indices: Vec<UVec2>,
    values: Vec<f32>,
    eyes: Vec<f32>,
}

fn with_relief(values: &[f32], bands: usize, ground: &Ground, steps: [Vec2; 2]) -> Vec<f32> {
    let cells = values.chunks_exact(bands).zip(ground.gradients_across(|_| steps));
    cells.flat_map(|(values, gradient)| values.iter().copied().chain(gradient.to_array())).collect()
}
