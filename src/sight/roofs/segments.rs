//! The planes in the cells of a roof.
//!
//! Regions grow from the smoothest cells for as long as their neighbours lie in their plane, as in Rabbani, van den
//! Heuvel and Vosselman (2006). Each cell on a border then goes to the plane that is nearest to it, and neighbouring
//! regions that lie in one plane are joined.

use std::{collections::BTreeSet, ops::AddAssign};

use glam::{DMat2, DVec2, DVec3, IVec2};

use super::sheet::Sheet;

/// The fewest square metres, and the fewest cells, of a region.
const SMALLEST: (f64, f64) = (3.0, 6.0);

/// Cells of more metres are coarse.
pub const FINE: f64 = 1.25;

/// The steepest rise over run of a roof: 70°.
const STEEPEST: f64 = 2.75;

/// The most metres by which noise takes a fine cell off a level plane.
const ROUGHEST: f64 = 0.15;

/// The sums for a plane by least squares. Points are columns, rows and metres.
#[derive(Clone, Copy, Default)]
pub struct Fit {
    pub count: f64,
    sum: DVec3,
    squares: DVec3,
    /// x y, y z and z x.
    products: DVec3,
}

impl AddAssign for Fit {
    fn add_assign(&mut self, other: Self) {
        (self.count, self.sum) = (self.count + other.count, self.sum + other.sum);
        (self.squares, self.products) = (self.squares + other.squares, self.products + other.products);
    }
}

#[derive(Clone, Copy, Default)]
pub struct Plane {
    /// Metres for each column and row, and those at the sheet's corner.
    pub rise: DVec2,
    pub level: f64,
    /// The root mean square of the metres by which its points are off it.
    roughness: f64,
}

impl Plane {
    pub fn level(level: f64) -> Self {
        Self { level, ..Self::default() }
    }

    /// The metres by which a point is above it.
    pub fn below(&self, point: DVec3) -> f64 {
        point.z - self.level - self.rise.dot(point.truncate())
    }
}

impl Fit {
    fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        let mut fit = Self::default();
        for sum in points {
            fit += Self { count: 1.0, sum, squares: sum * sum, products: sum * DVec3::new(sum.y, sum.z, sum.x) };
        }
        fit
    }

    /// There is none if the points lie in a line.
    fn plane(&self) -> Option<Plane> {
        let mean = self.sum / self.count;
        let spread = self.squares / self.count - mean * mean;
        let shared = self.products / self.count - mean * DVec3::new(mean.y, mean.z, mean.x);
        let (across, with_height) =
            (DMat2::from_cols_array(&[spread.x, shared.x, shared.x, spread.y]), DVec2::new(shared.z, shared.y));
        let rise = (across.determinant() > 0.05).then(|| across.inverse() * with_height)?;
        let roughness = (spread.z - rise.dot(with_height)).max(0.0).sqrt();
        Some(Plane { rise, level: mean.z - rise.dot(mean.truncate()), roughness })
    }
}

pub struct Segments<'a> {
    pub sheet: &'a Sheet,
    /// For each cell, the index of its plane.
    pub labels: Vec<Option<u32>>,
    pub planes: Vec<Plane>,
    /// The metres by which a cell may be off a level plane, and the cells by which it may be off a sloping one sideways.
    /// A cloud's point lies anywhere in its cell.
    tolerances: [f64; 2],
    step: f64,
}

impl<'a> Segments<'a> {
    /// Of a sheet whose cells are `step` metres across, and those of whose data are `cell` metres.
    pub fn of(sheet: &'a Sheet, step: f64, cell: f64) -> Self {
        let mut segments =
            Self { sheet, labels: vec![None; sheet.heights.len()], planes: Vec::new(), tolerances: [0.0; 2], step };
        let mut seeds: Vec<_> =
            (0..sheet.heights.len()).filter_map(|cell| Some((cell, segments.plane_around(cell)?))).collect();
        seeds.sort_by(|a, b| a.1.roughness.total_cmp(&b.1.roughness));
        // Larger cells hold more that is not in the plane. The smoother cells tell how noisy the survey is.
        let quartile = |mut values: Vec<f64>| {
            values.sort_by(f64::total_cmp);
            4.5 * values.get(values.len() / 4).copied().unwrap_or(0.0)
        };
        let (usual, planes) = ((0.25 * (cell - 0.2)).max(0.06), || seeds.iter().map(|(_, plane)| plane));
        // A roof of a few coarse cells cannot tell its noise from its ridge.
        let sideways = if cell > FINE { 0.25 } else { 0.7 };
        let sloping = planes().filter(|plane| plane.rise.length() > 0.25 * step);
        segments.tolerances = [
            quartile(planes().map(|plane| plane.roughness).collect()).clamp(usual, usual.max(ROUGHEST)),
            quartile(sloping.map(|plane| plane.roughness / plane.rise.length()).collect()).min(sideways),
        ];
        for (cell, plane) in seeds {
            if segments.labels[cell].is_none() && plane.roughness < 0.45 * segments.tolerance(&plane) {
                segments.grow(cell, plane);
            }
        }
        for _ in 0..2 {
            (0..3).for_each(|_| segments.settle_borders());
            segments.join();
        }
        segments.refit_to_cores();
        segments
    }

    /// The metres by which a cell may be off a plane.
    pub fn tolerance(&self, plane: &Plane) -> f64 {
        self.tolerances[0].max(self.tolerances[1] * plane.rise.length())
    }

    /// A cell's middle.
    pub fn point(&self, cell: usize) -> DVec3 {
        (self.sheet.place(cell).as_dvec2() + 0.5).extend(self.sheet.heights[cell].into())
    }

    /// That of the nine cells around one, if it is no wall.
    fn plane_around(&self, cell: usize) -> Option<Plane> {
        let around =
            (0..9).filter_map(|index| self.sheet.index(self.sheet.place(cell) + IVec2::new(index % 3, index / 3) - 1));
        let fit = Fit::of(around.map(|cell| self.point(cell)).filter(|point| !point.z.is_nan()));
        fit.plane().filter(|plane| fit.count == 9.0 && plane.rise.length() < STEEPEST * self.step)
    }

    fn is_large(&self, fit: &Fit) -> bool {
        fit.count >= SMALLEST.1.max(SMALLEST.0 / (self.step * self.step))
    }

    fn grow(&mut self, seed: usize, mut plane: Plane) {
        let (label, mut cells, mut fit) = (Some(self.planes.len() as u32), vec![seed], Fit::of([self.point(seed)]));
        self.labels[seed] = label;
        let mut next = 0;
        while let Some(&cell) = cells.get(next) {
            for other in self.sheet.neighbours(cell) {
                if self.labels[other].is_none() && plane.below(self.point(other)).abs() < self.tolerance(&plane) {
                    self.labels[other] = label;
                    fit += Fit::of([self.point(other)]);
                    cells.push(other);
                }
            }
            (plane, next) = (fit.plane().filter(|_| fit.count > 12.0).unwrap_or(plane), next + 1);
        }
        match self.is_large(&fit) {
            true => self.planes.push(plane),
            false => cells.into_iter().for_each(|cell| self.labels[cell] = None),
        }
    }

    /// Gives each cell the nearest of its own and its neighbours' planes, and fits the planes anew.
    fn settle_borders(&mut self) {
        for cell in (0..self.labels.len()).filter(|&cell| !self.sheet.heights[cell].is_nan()) {
            let labels = [cell].into_iter().chain(self.sheet.neighbours(cell)).filter_map(|cell| self.labels[cell]);
            let offs = labels.map(|label| (self.planes[label as usize].below(self.point(cell)).abs(), label));
            let nearest = offs
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .filter(|&(off, label)| off < 1.5 * self.tolerance(&self.planes[label as usize]));
            self.labels[cell] = nearest.map(|(_, label)| label);
        }
        self.refit();
    }

    /// A region that has become too small or too thin gives up its cells.
    fn refit(&mut self) -> Vec<Fit> {
        let (mut fits, mut has_core) = (vec![Fit::default(); self.planes.len()], vec![false; self.planes.len()]);
        for (cell, label) in self.labels.iter().enumerate().filter_map(|(cell, label)| Some((cell, (*label)?))) {
            fits[label as usize] += Fit::of([self.point(cell)]);
            has_core[label as usize] |= self.is_core(cell);
        }
        let planes: Vec<_> = fits
            .iter()
            .zip(has_core)
            .map(|(fit, has_core)| fit.plane().filter(|_| has_core && self.is_large(fit)))
            .collect();
        self.labels.iter_mut().for_each(|label| *label = label.filter(|&label| planes[label as usize].is_some()));
        self.planes = planes.into_iter().map(Option::unwrap_or_default).collect();
        fits
    }

    fn is_core(&self, cell: usize) -> bool {
        self.sheet.neighbours(cell).filter(|&other| self.labels[other] == self.labels[cell]).count() == 4
    }

    /// A cell on a ridge or on the eaves is partly something else, and would flatten its plane.
    fn refit_to_cores(&mut self) {
        let mut fits = vec![Fit::default(); self.planes.len()];
        for cell in (0..self.labels.len()).filter(|&cell| self.is_core(cell)) {
            self.labels[cell].into_iter().for_each(|label| fits[label as usize] += Fit::of([self.point(cell)]));
        }
        for (plane, fit) in self.planes.iter_mut().zip(fits) {
            *plane = fit.plane().filter(|_| fit.count >= 12.0).unwrap_or(*plane);
        }
    }

    fn join(&mut self) {
        let (mut fits, mut pairs) = (self.refit(), BTreeSet::new());
        for (cell, own) in self.labels.iter().enumerate() {
            pairs.extend(
                self.sheet
                    .neighbours(cell)
                    .filter_map(|other| own.zip(self.labels[other]))
                    .filter(|(own, other)| own < other),
            );
        }
        let mut heirs: Vec<_> = (0..fits.len()).collect();
        let heir = |heirs: &[usize], label: u32| {
            std::iter::successors(Some(label as usize), |&it| Some(heirs[it]).filter(|&next| next != it))
                .last()
                .unwrap_or(0)
        };
        for pair in pairs {
            let [first, second] = <[_; 2]>::from(pair).map(|label| heir(&heirs, label));
            let mut both = fits[first];
            both += fits[second];
            // Each must lie about as well in the common plane as in its own.
            let suits = |common: &Plane, fit: Fit| {
                fit.plane().is_some_and(|own| {
                    let turn = (own.rise - common.rise)
                        * (fit.squares / fit.count - (fit.sum / fit.count).powf(2.0)).truncate().abs().powf(0.5);
                    common.below(fit.sum / fit.count).hypot(turn.length()) < 0.5 * self.tolerances[0]
                })
            };
            if first != second
                && both.plane().is_some_and(|common| suits(&common, fits[first]) && suits(&common, fits[second]))
            {
                (fits[first], heirs[second]) = (both, first);
            }
        }
        self.labels.iter_mut().flatten().for_each(|label| *label = heir(&heirs, *label) as u32);
        self.refit();
    }
}
