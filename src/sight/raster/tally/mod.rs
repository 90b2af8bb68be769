//! From skylines to a measure. A tally says which directions it needs, and adds up what each of them shows.
//!
//! | Tally | Sweeps | Suits |
//! |---|---|---|
//! | [`suns`] | Toward each sun, with one occluder a line | A moment, or a day |
//! | [`sectors`], [`energy`] | Toward each sector of azimuth, with a hull a line | Longer periods, and the whole sky |
//! | [`moments`], [`planes`] | The same two ways | [Probes](super::probes), each of which has its own plane |

mod energy;
pub mod moments;
pub mod planes;
mod sectors;
mod suns;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Vec2};

pub use self::energy::LEVEL;
use super::{Measure, RasterSettings, block_sky::BlockSky, ground::Ground};
use crate::{
    geo::{Degrees, LonLat},
    golden, parallel,
    sight::{Schedule, period::schedule::SunSample},
    sun::{Sun, SunPosition},
    terrain::Foliage,
    visibility::{
        lanes::{LANES, Lanes},
        packets::Layer,
        sweeps::{Axis, Direction, Group},
    },
};

/// The most months that a period touches, rounded up to a whole vector.
const MONTHS: usize = LANES;

/// A sweep with hulls and its table cost about as much as so many sweeps toward one sun.
const SECTOR_COST: f64 = 3.0;

/// A period of fewer days has the finest sectors: within a season of a solstice the sun grazes the same ridges daily.
const SHORT_PERIOD: f64 = 130.0;

/// Among walls a place has many edges of shadows in a day, and each may be half a step off. Steps are then so many
/// minutes by default.
const STEP_AMONG_WALLS: f64 = 2.0;

/// A rough picture has steps and sectors so many times as wide.
const ROUGH: f64 = 6.0;

/// What the CPU needs to add up skylines.
pub trait Counter: Send + Sync {
    fn directions(&self) -> &[Direction];

    /// What each point's sums begin with.
    fn empty(&self) -> &[f32];

    /// What adds up the skylines of some directions, with the bands of some layers.
    fn adder(&self, directions: &[usize], layers: &[Layer]) -> Adder<'_>;

    /// Adds the sums of other directions to those of the same points.
    fn merge(&self, sums: &mut [f32], others: &[f32]) {
        sums.iter_mut().zip(others).for_each(|(sum, other)| *sum += other);
    }
}

/// A counter for a measure of a raster, which a GPU can work out too.
pub trait Tally: Counter {
    /// Turns the sums of one of the ground's points into its bands.
    fn finish(&self, ground: &Ground, point: usize, sums: &[f32], bands: &mut [f32]);

    /// How a GPU counts for it.
    fn kernel(&self) -> (Kernel, Lookup);

    /// What a GPU needs to count one direction, with a table for each of some layers if it has tables.
    fn counting(&self, direction: usize, layers: &[Layer]) -> (Counting, Vec<Vec<f32>>);
}

/// Adds a batch to the sums of its points. Its own total comes first, so that merging sums rounds the same way.
pub type Adder<'a> = Box<dyn Fn(&Batch<'_>, &mut [f32]) + Sync + 'a>;

/// The skylines of some points toward some directions.
pub struct Batch<'a> {
    pub ground: &'a Ground,
    pub axis: Axis,
    pub groups: &'a [Group],
    /// For each lane of each group, the number of its point.
    pub numbers: &'a [u32],
    pub skylines: &'a [Skyline<'a>],
}

/// The ground's skyline, or an edge of a band above it. A tally counts the light above each; so a band takes its
/// layer's share of all above its lower edge, and gives back that of all above its upper one. A direction's bands
/// follow its ground.
#[derive(Clone, Copy)]
pub struct Skyline<'a> {
    /// Its place among the tally's directions.
    pub direction: usize,
    /// The unit vector east and north toward it.
    pub heading: Vec2,
    /// For each group of points.
    pub slopes: &'a [Lanes],
    pub layer: Layer,
    /// -1 for a lower edge, and else 1.
    pub sign: f32,
    /// Its place among the adder's directions and layers, layer by layer of each direction.
    pub table: usize,
}

impl<'a> Skyline<'a> {
    pub fn of_ground(index: usize, direction: &Direction, table: usize, slopes: &'a [Lanes]) -> Self {
        let heading = DVec2::from(direction.azimuth.radians().sin_cos()).as_vec2();
        Self { direction: index, heading, slopes, layer: Layer::Ground, sign: 1.0, table }
    }

    /// The next edge toward the same direction, or for [`Layer::Ground`] this skyline with other slopes.
    pub fn followed_by<'b>(&self, layer: Layer, layers: &[Layer], slopes: &'b [Lanes]) -> Skyline<'b> {
        let Self { direction, heading, .. } = *self;
        let place = |layer: Layer| layers.iter().take_while(|&&other| other < layer).count();
        let sign = if layer == Layer::Ground { 1.0 } else { -self.sign };
        Skyline { direction, heading, slopes, layer, sign, table: self.table + place(layer) - place(self.layer) }
    }
}

/// By [`Layer`], the share of some light that it takes beyond what the later layers do. The ground takes all.
type Taken = [f32; 4];

/// What each layer takes in a season. Where there `is_sun_or_shade` and nothing between, a crown takes all or none.
fn taken_by(foliage: Option<Foliage>, in_leaf: bool, is_sun_or_shade: bool) -> Taken {
    let taken_while = |in_leaf: bool| match foliage.map_or(1.0, |foliage| foliage.passing(in_leaf)) {
        passing if is_sun_or_shade => f32::from(!Foliage::is_sun(passing)),
        passing => 1.0 - passing as f32,
    };
    [1.0, 1.0 - taken_while(true), taken_while(true) - taken_while(in_leaf), taken_while(in_leaf)]
}

/// `make` of each layer of each direction, as [`Skyline::table`] counts them.
fn tables<T>(directions: &[usize], layers: &[Layer], make: impl Fn(usize, Layer) -> T) -> Vec<T> {
    directions
        .iter()
        .flat_map(|&direction| layers.iter().map(move |&layer| (direction, layer)))
        .map(|(direction, layer)| make(direction, layer))
        .collect()
}

/// The ways of counting in `shaders/compute/tally.wgsl`.
#[derive(Clone, Copy, PartialEq)]
pub enum Kernel {
    /// The time in the sun. Steps of whole seconds add up without rounding.
    Seconds,
    /// The most of one sun's disc that any sweep finds hidden.
    Disc,
    /// The clock's minutes at which the first lit step begins and the last one ends.
    FirstAndLast,
    Hours,
    Sky,
    Energy,
}

/// How a GPU finds a row in a tally's tables.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Lookup {
    lowest_altitude: f32,
    altitude_scale: f32,
    rows: u32,
    lowest_level: f32,
    levels: u32,
}

/// What a GPU needs to count one direction.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Counting {
    weights: Taken,
    /// By layer, where its table begins.
    pub tables: [u32; 4],
    /// A sun's true altitude, the seconds that it stands for, and the clock's minutes at the ends of those.
    altitude: f32,
    seconds: f32,
    clock: [f32; 2],
}

/// How a measure is worked out. It is the same for every block, so that none shows its edges.
pub struct Method {
    measure: Measure,
    samples: Vec<SunSample>,
    has_walls: bool,
    /// The width of a sector in degrees, unless each sun has its own sweep.
    pub sector: Option<f64>,
}

impl Method {
    /// Sun by sun or sector by sector, whichever is cheaper, unless the settings say otherwise. Where walls may show, sectors are narrow.
    pub fn new(measure: Measure, has_walls: bool, settings: &RasterSettings) -> Self {
        let coarser = if settings.rough { ROUGH } else { 1.0 };
        // In a long period the errors of wide sectors cancel; in a short one the sun draws too few paths for that.
        let width = |schedule: &Schedule| {
            let width = match schedule.minutes() / 1440.0 {
                ..SHORT_PERIOD => 1.0,
                _ if has_walls || schedule.months().len() > 1 => 2.0,
                _ => 5.0,
            };
            f64::min(width * coarser, 20.0)
        };
        let fine = |schedule: &Schedule, count: f64| {
            (schedule.fine_samples((count / coarser) as usize), Some(width(schedule)))
        };
        let (samples, sector) = match &measure {
            &Measure::Shade { sun, .. } => (vec![SunSample { sun, time: 0.0, clock: 0.0, hours: 1.0, band: 0 }], None),
            Measure::Light(schedule) => (schedule.samples_every(2.0 * coarser), None),
            Measure::SkyView => (Vec::new(), Some(f64::min(coarser * if has_walls { 4.0 } else { 5.0 }, 20.0))),
            Measure::Energy(schedule, _) => fine(schedule, 20_000.0),
            Measure::Hours(schedule) => {
                let is_few_days = schedule.minutes() < 3.0 * 1440.0;
                let step = if has_walls && is_few_days { STEP_AMONG_WALLS } else { schedule.step_minutes() };
                let samples = schedule.samples_every(step * coarser);
                // The sun is up half of the time, and passes about two thirds of the compass.
                let is_cheaper = samples.len() as f64 / 2.0 < SECTOR_COST * 240.0 / width(schedule);
                let is_one_band = schedule.months().len() <= 1;
                if (is_cheaper || settings.sun_by_sun) && is_one_band {
                    (samples, None)
                } else {
                    fine(schedule, 40_000.0)
                }
            }
        };
        Self { measure, samples, has_walls, sector }
    }

    pub fn measure(&self) -> &Measure {
        &self.measure
    }

    /// About how many directions it sweeps.
    pub fn directions(&self) -> f64 {
        self.sector.map_or((self.samples.len() as f64 / 2.0).max(1.0), |width| 300.0 / width)
    }

    /// The longest step between two samples of the sun, in minutes.
    pub fn step_minutes(&self) -> f64 {
        self.samples.iter().fold(0.0, |longest, sample| f64::max(longest, sample.hours * 60.0))
    }

    /// Suns that stand for all the light that is counted at a place.
    pub fn suns(&self, place: LonLat) -> Vec<Sun> {
        // A spiral of points that are even on a disc, lifted onto the sky, is weighted as a level surface sees it.
        let of_the_sky = (0..48).map(|index| SunPosition {
            altitude: Degrees::from_radians(((index as f64 + 0.5) / 48.0).sqrt().acos()),
            azimuth: Degrees(360.0 * (1.0 - golden::share(index))),
        });
        match self.measure {
            Measure::SkyView => of_the_sky.map(|position| Sun::standing(position, place)).collect(),
            _ => golden::sample(self.samples.len(), 1000).map(|index| self.samples[index].sun).collect(),
        }
    }

    /// `foliage` is that of any crowns around the block. In a sky view, which has no date, they are in leaf.
    pub fn tally(&self, block_sky: &BlockSky, foliage: Option<Foliage>) -> Box<dyn Tally> {
        let is_sun_or_shade = matches!(self.measure, Measure::Shade { soft: false, .. } | Measure::Light(_));
        let seen = BlockSun::all(&self.samples, block_sky, foliage, is_sun_or_shade);
        match (&self.measure, self.sector) {
            (Measure::SkyView, Some(width)) => {
                Box::new(sectors::SkyView::new(block_sky, width, taken_by(foliage, true, false)))
            }
            (Measure::Energy(schedule, sky), Some(width)) => match schedule.months().len() {
                0 => Box::new(energy::EnergyTally::<2>::new(block_sky, seen, width, sky)),
                _ => Box::new(energy::EnergyTally::<MONTHS>::new(block_sky, seen, width, sky)),
            },
            (Measure::Hours(schedule), Some(width)) => match schedule.months().len() {
                0 | 1 => Box::new(sectors::Hours::<1>::new(block_sky, seen, width)),
                _ => Box::new(sectors::Hours::<MONTHS>::new(block_sky, seen, width)),
            },
            (measure, _) => Box::new(suns::Suns::new(block_sky, seen, measure, self.has_walls)),
        }
    }
}

/// A sample, with the sun's true position at the block's centre.
#[derive(Clone, Copy)]
struct BlockSun {
    sample: SunSample,
    sun: SunPosition,
    taken: Taken,
}

impl BlockSun {
    /// Those of some samples that any point of a block may see.
    fn all(samples: &[SunSample], block_sky: &BlockSky, foliage: Option<Foliage>, is_sun_or_shade: bool) -> Vec<Self> {
        let position = Sun::above(block_sky.lowest_sun, block_sky.centre);
        parallel::filter_map(samples, |&sample: &SunSample| {
            let sun = position(sample.sun)?;
            let in_leaf = foliage.is_none_or(|foliage| foliage.in_leaf_under(sample.sun, block_sky.centre));
            Some(Self { sun, taken: taken_by(foliage, in_leaf, is_sun_or_shade), sample })
        })
    }
}
