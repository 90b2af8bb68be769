//! A raster from its request to its windows. While one block's tiles load, others are shaded and written.

use std::{
    ops::Range,
    pin::pin,
    sync::{Arc, Mutex, PoisonError},
};

use async_lock::Semaphore;
use futures::{Stream, StreamExt, TryStreamExt, future::join, stream};
use glam::UVec2;

use super::{
    Backend, Measure, Sky, Window,
    backend::Processor,
    gpu,
    ground::{Ground, Slopes},
    plan::{Assembly, Job, Layout},
    shading,
    sources::{Purpose, Sources},
    tally::{Method, Tally},
    zoom,
};
use crate::{
    geo::{Band, Cells, WINDOW_SIZE},
    parallel::{self, compute},
    sight::{Assumption, DataEdge, HeightFrom, Options, SightError, assumptions_of_area, caveats::warnings},
    terrain::Terrain,
};

/// The most cells along a side.
const MAX_SIDE: u32 = 1 << 18;

/// The most cells, and the most values, that [`SunRaster::values`] holds in memory at once.
const MAX_CELLS: u64 = 1 << 26;
const MAX_VALUES: u64 = 1 << 27;

/// The most blocks that are shaded at once, which bounds memory. Further threads share their work.
const MAX_BLOCKS: usize = 8;

/// How a raster is worked out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RasterSettings {
    /// Metres above the surface, 0 to 10,000.
    pub height: f64,
    /// With [`HeightFrom::Ground`], the height counts from the bare ground, also under roofs and crowns, and a cell
    /// inside a building has no value. Otherwise it counts from the topmost roof. It cannot count from the sea.
    pub height_from: HeightFrom,
    /// What works it out.
    pub backend: Backend,
    /// The terrain zoom. By default it is that of the cells, or that of the data if this is finer and the work allows.
    pub zoom: Option<u8>,
    /// Adds two values to each cell for drawing relief: the surface's rise over run toward the east and the south.
    pub relief: bool,
    /// Adds a last value to each cell for drawing buildings: the metres to the roof that it is on, 2 or more inside a
    /// building, and else 0.
    pub buildings: bool,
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
    sources: Sources,
    layout: Layout,
    method: Arc<Method>,
    processor: Arc<Processor>,
    settings: RasterSettings,
}

impl SunRaster {
    /// Checks the request and chooses the terrain zoom and the method. No tile is read yet.
    pub fn new(
        terrain: &Terrain,
        cells: impl Into<Cells>,
        measure: Measure,
        settings: RasterSettings,
    ) -> Result<Self, SightError> {
        let cells: Cells = cells.into();
        let refuse = |reason: &str| Err(SightError::OutOfRange(reason.into()));
        Options { height: settings.height, ..Default::default() }.check()?;
        match &measure {
            _ if cells.size().min_element() == 0 || cells.size().max_element() > MAX_SIDE => {
                return refuse("a raster must have from 1 to 262,144 cells a side");
            }
            _ if settings.height_from == HeightFrom::Sea => {
                return refuse("a map's height counts from the surface or from the ground, and not from the sea");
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
        let purpose = match measure {
            Measure::Shade { .. } if settings.relief => Purpose::Picture,
            Measure::Shade { soft: false, .. } => Purpose::Mask,
            Measure::Shade { .. } => Purpose::Moment,
            _ => Purpose::Sum,
        };
        let (sources, layout) = Sources::new(terrain, cells, purpose, &settings)?;
        Ok(Self {
            terrain: terrain.clone(),
            method: Arc::new(Method::new(measure, sources.has_walls, &settings)),
            #[cfg_attr(target_arch = "wasm32", allow(clippy::arc_with_non_send_sync))]
            processor: Arc::new(Processor::new(settings.backend)),
            sources,
            layout,
            settings,
        })
    }

    /// So many of its cells from a column and row on, as a raster that gives them the values that they have in the
    /// whole. A raster made of those cells alone might choose another terrain zoom.
    pub fn part(&self, offset: UVec2, size: UVec2) -> Result<Self, SightError> {
        if size.min_element() == 0 || offset.saturating_add(size).cmpgt(self.cells().size()).any() {
            return Err(SightError::OutOfRange("a part must have cells, and lie within its raster".into()));
        }
        #[cfg_attr(target_arch = "wasm32", allow(clippy::arc_with_non_send_sync))]
        let processor = Arc::new(Processor::new(self.settings.backend));
        Ok(Self { layout: self.layout.cropped(offset, size), processor, ..self.clone() })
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
        self.sources.zoom
    }

    /// What has worked out the values so far: `the CPU`, or the name of a GPU. If the CPU took a GPU's place, it says why.
    pub fn computed_on(&self) -> String {
        self.processor.name()
    }

    /// Chooses what works out all its cells, which may open a GPU, and tells whether that is a GPU that has not failed.
    #[cfg(all(feature = "web-answers", target_arch = "wasm32"))]
    pub(crate) async fn has_gpu(&self) -> bool {
        self.processor.gpu(self.seconds(self.layout.points.size().as_dvec2().element_product())).await.is_some()
    }

    /// The values of each cell.
    pub fn bands(&self) -> Vec<Band> {
        let relief = ["east", "south"].map(|name| Band { name: name.into(), unit: "rise over run".into() });
        let buildings = self.settings.buildings.then(|| Band { name: "building".into(), unit: "m".into() });
        let relief = relief.into_iter().filter(|_| self.settings.relief);
        self.measure().bands().into_iter().chain(relief).chain(buildings).collect()
    }

    /// How it is worked out, to follow a title: ` in steps of 5.0 minutes, terrain zoom 12`.
    pub fn method(&self) -> String {
        let is_timed = matches!(self.measure(), Measure::Hours(_) | Measure::Energy(..) | Measure::Light(_));
        let (parts, height) = (self.layout.parts, self.settings.height);
        let is_from_ground = self.settings.height_from == HeightFrom::Ground;
        let said = [
            is_timed.then(|| format!(" in steps of {:.1} minutes", self.method.step_minutes())),
            self.method.sector.map(|width| format!(", in sectors of {width} degrees")),
            (height > 0.0 || is_from_ground)
                .then(|| format!(", {height} m above the {}", if is_from_ground { "ground" } else { "surface" })),
            (parts != UVec2::ONE).then(|| format!(", the mean of {} x {} points a cell", parts.x, parts.y)),
            self.layout.grid.as_ref().map(|_| ", on the elevation's own grid".into()),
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
        warnings.extend(self.sources.is_too_wide.then(|| {
            "the area is too wide for its buildings and trees to be read one by one, so most cast no shade, which is \
             too sunny; take a smaller area, or give zoom 14"
                .into()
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
        let bands = self.bands().len();
        let jobs = self.layout.jobs(bands, wanted);
        let assembly = Assembly::new(self.layout.clone(), bands, &jobs);
        let at_once = parallel::threads().min(MAX_BLOCKS);
        #[cfg_attr(target_arch = "wasm32", allow(clippy::arc_with_non_send_sync))]
        let pipeline = Arc::new(Pipeline {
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
        // Small blocks may finish before a large one that comes first. A cell's mean must add its points in one order.
        let shaded = match self.layout.parts == UVec2::ONE {
            true => shaded.buffer_unordered(2 * at_once + 1).left_stream(),
            false => shaded.buffered(2 * at_once + 1).right_stream(),
        };
        let assembled = shaded.and_then(move |shaded| {
            let assembly = pipeline.assembly.clone();
            compute(move || {
                let (job, (indices, values, has_ground)) = (shaded.job, shaded.points.unwrap_or_default());
                let windows =
                    assembly.lock().unwrap_or_else(PoisonError::into_inner).add(&job, &indices, &values, &has_ground);
                Ok(stream::iter(windows).map(Ok))
            })
        });
        assembled.try_flatten()
    }

    /// About the seconds that the CPU would take for so many points.
    fn seconds(&self, points: f64) -> f64 {
        let nanoseconds = self.sources.nanoseconds(&self.layout)[usize::from(self.method.sector.is_none())];
        points * self.method.directions() * nanoseconds * 1e-9 / parallel::threads() as f64
    }

    async fn shade<P: FnMut(f64)>(&self, job: Job, pipeline: Arc<Pipeline<P>>) -> Result<Shaded, SightError> {
        let _in_memory = pipeline.in_memory.acquire().await;
        let slopes = match self.measure() {
            Measure::Energy(..) => Slopes::OfFaces,
            _ if self.settings.relief => Slopes::OfRelief(self.layout.pixel()),
            _ => Slopes::None,
        };
        let choose = self.processor.gpu(self.seconds(pipeline.points));
        let (loaded, _) = join(self.sources.load(&self.layout, &job, slopes), choose).await;
        let Some((indices, ground)) = loaded? else { return Ok(Shaded { job, points: None }) };
        #[cfg_attr(target_arch = "wasm32", allow(clippy::arc_with_non_send_sync))]
        let ground = Arc::new(ground);
        let _being_shaded = (pipeline.being_shaded.acquire().await, pipeline.busy.clone());
        // The blocks share the threads, with some work to spare for those that finish early.
        let threads = || (2 * parallel::threads() - 1).div_ceil(Arc::strong_count(&pipeline.busy) - 1);
        let progress = |share: f64| pipeline.advance(share * indices.len() as f64);
        let mut values = shade(&ground, &self.method, &self.processor, threads, progress).await;
        if self.settings.relief || self.settings.buildings {
            let drawn = |point: usize| {
                let gradient = self.settings.relief.then(|| ground.gradients[point].to_array());
                gradient.into_iter().flatten().chain(ground.buildings.get(point).copied())
            };
            let cells = values.chunks_exact(self.measure().bands().len()).enumerate();
            values = cells.flat_map(|(point, values)| values.iter().copied().chain(drawn(point))).collect();
        }
        let mut has_ground: Vec<_> = ground.eyes.iter().map(|eye| !eye.is_nan()).collect();
        ground.indoors.iter().for_each(|&number| has_ground[number as usize] = true);
        Ok(Shaded { job, points: Some((indices, values, has_ground)) })
    }
}

/// The values of a block's points, from the GPU that the `processor` has chosen or else from the CPU. That sweeps as
/// many batches side by side as `threads` says. `progress` hears each further share that is done.
pub(super) async fn shade(
    ground: &Arc<Ground>,
    method: &Arc<Method>,
    processor: &Processor,
    threads: impl Fn() -> usize,
    progress: impl Fn(f64),
) -> Vec<f32> {
    let (bands, method) = (method.measure().bands().len(), method.clone());
    if ground.eyes.iter().all(|eye| eye.is_nan()) {
        progress(1.0);
        return vec![f32::NAN; ground.eyes.len() * bands];
    }
    let own = ground.clone();
    let make = move || method.tally(&own.block_sky, own.town.as_ref().and_then(|town| town.foliage));
    let tally: Arc<dyn Tally> = compute(make).await.into();

    let mut on_gpu = None;
    if let Some(gpu) = processor.gpu(0.0).await.filter(|_| !tally.directions().is_empty()) {
        let (ground, tally, device) = (ground.clone(), tally.clone(), gpu.clone());
        let queued = compute(move || gpu::submit(&device, &ground, &*tally)).await;
        on_gpu = processor.note(&gpu, queued.await).inspect(|_| progress(1.0));
    }
    let sums = match on_gpu {
        Some(sums) => sums,
        None => shading::sums(ground.clone(), tally.clone(), threads, progress).await,
    };
    let ground = ground.clone();
    compute(move || shading::values(&ground, &*tally, &sums, bands)).await
}

/// What the jobs of one raster share.
struct Pipeline<P> {
    /// Limits the blocks that are in memory: one more loads while the others are shaded.
    in_memory: Semaphore,
    /// Limits the blocks that are being shaded.
    being_shaded: Semaphore,
    /// Counts the blocks that are being shaded, each of which holds a copy.
    busy: Arc<()>,
    /// The points that are done, and who wants to know.
    progress: Mutex<(f64, P)>,
    points: f64,
    assembly: Arc<Mutex<Assembly>>,
}

impl<P: FnMut(f64)> Pipeline<P> {
    fn advance(&self, points: f64) {
        let (done, listener) = &mut *self.progress.lock().unwrap_or_else(PoisonError::into_inner);
        *done += points;
        listener(if *done > self.points - 1e-3 { 1.0 } else { *done / self.points });
    }
}

struct Shaded {
    job: Job,
    /// The column and the row of each point, its values, and whether its ground is known.
    points: Option<(Vec<UVec2>, Vec<f32>, Vec<bool>)>,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        block_on,
        compute::{Driver, Gpu, Work},
        geo::{Bounds, Grid},
        platform::Task,
        terrain::Tile,
    };

    /// A GPU with so many bytes, which is lost at its first work.
    struct Doomed(usize);

    impl Driver for Doomed {
        fn name(&self) -> String {
            "Doomed".into()
        }

        fn is_hardware(&self) -> bool {
            true
        }

        fn largest_buffer(&self) -> usize {
            self.0
        }

        fn submit(&self, _: &Work<'_>, _: &[(u32, Arc<Tile>)]) -> Task<'static, Result<Vec<f32>, String>> {
            Box::pin(async { Err("it was lost".into()) })
        }
    }

    #[test]
    fn the_cpu_takes_over_from_a_gpu_that_is_lost_or_too_small_and_says_why() {
        let terrain = block_on(Terrain::open("sample", &Default::default())).unwrap();
        let grid = Grid::new(Bounds::new(-84.39, 36.27, -84.36, 36.29).unwrap(), 20, 16);
        let settings = RasterSettings { backend: Backend::Cpu, ..Default::default() };
        let raster = SunRaster::new(&terrain, grid, Measure::SkyView, settings).unwrap();
        for (bytes, reason) in [(1 << 30, "it was lost"), (1000, "Doomed has too little memory for this work")] {
            let processor = Arc::new(Processor::on(Gpu::new(Doomed(bytes))));
            let doomed = SunRaster { processor, ..raster.clone() };
            assert_eq!(block_on(doomed.values(|_| {})).unwrap(), block_on(raster.values(|_| {})).unwrap());
            assert_eq!(doomed.computed_on(), format!("the CPU, since {reason}"));
        }
    }
}
