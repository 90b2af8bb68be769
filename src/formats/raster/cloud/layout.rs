//! Where a cloud's cells lie, and how large they are.

use glam::{DAffine2, DVec2, UVec2, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::las_file::LasFile;
use crate::formats::crs::{Crs, REMEDY};

/// The metres across the finest cells that there are, and across the coarsest that stand in for them from afar.
pub const FINEST_CELL: f64 = 0.25;
const COARSEST_CELL: f64 = 16_384.0;

/// Points are first sorted into cells no larger than this, and the cloud's corner is a multiple of it.
const LARGEST_FIRST_CELL: f64 = 2.0;

/// The most metres between two files that are filled.
const WIDEST_CRACK: f64 = 30.0;

/// The most kilometres across a cloud.
const MAX_EXTENT: f64 = 10_000.0;

/// The pulses that a cell of so many metres needs on average. Cells under half a metre cost much and change little,
/// so they are for the densest clouds only.
pub fn pulses_needed(metres: f64) -> f64 {
    if metres < 0.5 { 4.0 } else { 1.5 }
}

/// Columns run east and rows south. Each level has cells twice as large as the one before.
#[derive(Clone, Serialize, Deserialize)]
pub struct Layout {
    /// The metres across a cell of level 0.
    pub metres: f64,
    /// The metres in a unit of the CRS along x and y, to two digits.
    across: [f64; 2],
    /// The metres in a unit of height.
    pub up: f64,
    /// The north-western and the south-eastern corner, in the CRS.
    corners: [[f64; 2]; 2],
    /// The least and the greatest x and y of each file.
    files: Vec<[[f64; 2]; 2]>,
}

impl Layout {
    /// With the cells that suit the density which the files' headers give.
    pub fn new(files: &[&LasFile], crs: &Crs, up: f64) -> Result<Self, String> {
        let min = files.iter().fold(DVec2::MAX, |min, file| min.min(file.min.xy()));
        let max = files.iter().fold(DVec2::MIN, |max, file| max.max(file.max.xy()));
        let across = metres_in_units(crs, files[0].min.midpoint(files[0].max).xy());
        let across =
            across.ok_or_else(|| format!("its coordinates, such as {}, make no sense in its CRS; {REMEDY}", min.x))?;
        if ((max - min) * across).max_element() > MAX_EXTENT * 1000.0 {
            return Err("its bounds are over 10,000 km across; mend its header with `pdal translate IN OUT.laz`".into());
        }
        let density = |file: &&LasFile| file.pulses as f64 / ((file.max - file.min).xy() * across).element_product();
        let mut densities: Vec<_> = files.iter().map(density).collect();
        densities.sort_by(f64::total_cmp);
        let mut metres = FINEST_CELL;
        while densities[files.len() / 2] * metres * metres < pulses_needed(metres) && metres < COARSEST_CELL / 4.0 {
            metres *= 2.0;
        }
        let round = LARGEST_FIRST_CELL / across;
        let corner = DVec2::new((min.x / round.x).floor(), (max.y / round.y).ceil()) * round;
        let files = files.iter().map(|file| [file.min.xy().into(), file.max.xy().into()]).collect();
        Ok(Self { metres, across: across.into(), up, corners: [corner.into(), [max.x, min.y]], files })
    }

    /// The same with cells that are not too large to learn the real density from.
    pub fn for_first_sorting(self) -> Self {
        Self { metres: self.metres.min(LARGEST_FIRST_CELL), ..self }
    }

    /// The same with cells of so many metres.
    pub fn with_cells(self, metres: f64) -> Self {
        Self { metres, ..self }
    }

    /// Whether its numbers can be used, when they are from a file.
    pub fn is_sound(&self) -> bool {
        let extent = self.cell_at(self.corners[1].into()) * self.metres;
        (FINEST_CELL..=COARSEST_CELL).contains(&self.metres)
            && extent.cmpge(DVec2::ZERO).all()
            && extent.max_element() <= 2000.0 * MAX_EXTENT
    }

    /// The coarsest level.
    pub fn top(&self) -> u32 {
        (COARSEST_CELL / self.metres).log2() as u32
    }

    /// The units of the CRS from one cell of level 0 to the next.
    pub fn step(&self) -> DVec2 {
        DVec2::new(self.metres, -self.metres) / DVec2::from(self.across)
    }

    /// From the columns and rows of level 0 to the CRS.
    pub fn placement(&self) -> DAffine2 {
        DAffine2::from_translation(self.corners[0].into()) * DAffine2::from_scale(self.step())
    }

    pub fn cell_at(&self, at: DVec2) -> DVec2 {
        (at - DVec2::from(self.corners[0])) / self.step()
    }

    /// The least and the greatest column and row of a rectangle in the CRS.
    pub fn cells_of(&self, min: DVec2, max: DVec2) -> [DVec2; 2] {
        [self.cell_at(min.with_y(max.y)), self.cell_at(max.with_y(min.y))]
    }

    /// The columns and rows of level 0.
    pub fn size(&self) -> UVec2 {
        self.cell_at(self.corners[1].into()).ceil().as_uvec2().max(UVec2::ONE)
    }

    /// As [`Layout::cells_of`], for each file.
    pub fn cells_of_files(&self) -> impl Iterator<Item = [DVec2; 2]> {
        self.files.iter().map(|&[min, max]| self.cells_of(min.into(), max.into()))
    }

    /// The rectangles of cells of a level that have been surveyed, of those that reach between two `corners`: each
    /// file's, and the cracks between neighbours whose points stop short of each other.
    pub fn surveyed(&self, level: u32, corners: [DVec2; 2]) -> Vec<[DVec2; 2]> {
        let scale = f64::from(1 << level);
        let widest = WIDEST_CRACK / (self.metres * scale);
        let reaches = |[min, max]: &[DVec2; 2], slack: f64| {
            min.cmplt(corners[1] + slack).all() && max.cmpgt(corners[0] - slack).all()
        };
        let files = self.cells_of_files().map(|corners| corners.map(|corner| corner / scale));
        let files: Vec<_> = files.filter(|file| reaches(file, widest)).collect();
        let crack = |one: &[DVec2; 2], other: &[DVec2; 2]| {
            // Along an axis on which the two are apart, what they share runs backward.
            let (from, to) = (one[0].max(other[0]), one[1].min(other[1]));
            let gap = (from - to).max_element();
            (gap > 0.0 && gap <= widest).then(|| [from.min(to), from.max(to)])
        };
        let pairs =
            files.iter().enumerate().flat_map(|(index, one)| files[..index].iter().map(move |other| (one, other)));
        let cracks = pairs.take_while(|_| widest >= 1.0).filter_map(|(one, other)| crack(one, other));
        files.iter().copied().chain(cracks).filter(|rectangle| reaches(rectangle, 0.0)).collect()
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }
}

/// The metres in a unit along x and y, near some coordinates. They are rounded, so that cells line up with the round
/// numbers at which surveys cut their files.
fn metres_in_units(crs: &Crs, at: DVec2) -> Option<DVec2> {
    let step = if crs.is_geographic() { 1e-5 } else { 1.0 };
    let [own, east, north] = [DVec2::ZERO, DVec2::X, DVec2::Y].map(|toward| crs.to_lon_lat(at + toward * step));
    let metres = DVec2::from(
        [east?, north?].map(|other| own.map_or(0.0, |own| own.to_earth_fixed().distance(other.to_earth_fixed()))),
    );
    let rounded = (metres / step).map(|metres| format!("{metres:.1e}").parse().unwrap_or(0.0));
    (rounded.is_finite() && rounded.min_element() > 0.0).then_some(rounded)
}
