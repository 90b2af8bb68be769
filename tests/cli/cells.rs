//! Rasters through the library, and the places at their cells' centres.

use std::sync::Arc;

use glam::{DAffine2, DVec2, UVec2};
use jiff::{SignedDuration, Timestamp};
use shadecast::{
    block_on,
    formats::{OwnGrid, RasterFile, Rasters},
    geo::LonLat,
    sight::*,
    terrain::Terrain,
};

use crate::support::*;

pub fn span(start: &str, end: &str) -> Span {
    Span { start: start.parse().unwrap(), end: end.parse().unwrap() }
}

pub fn year() -> Schedule {
    Schedule::new(span("2026-01-01T00:00Z", "2027-01-01T00:00Z"), None).unwrap()
}

pub fn day(date: &str) -> Span {
    let start: Timestamp = format!("{date}T00:00Z").parse().unwrap();
    Span { start, end: start + SignedDuration::from_hours(24) }
}

pub fn hours_in(period: Span) -> Measure {
    Measure::Hours(Schedule::new(period, None).unwrap())
}

/// A raster on the CPU, unless its settings are changed.
pub fn raster(
    terrain: &Terrain,
    cells: impl Into<Cells>,
    measure: Measure,
    change: impl Fn(&mut RasterSettings),
) -> SunRaster {
    let mut settings = RasterSettings::default();
    settings.backend = Backend::Cpu;
    change(&mut settings);
    SunRaster::new(terrain, cells, measure, settings).unwrap()
}

pub fn all_of(raster: &SunRaster) -> Vec<f32> {
    block_on(raster.values(|_| {})).unwrap()
}

pub fn values(terrain: &Terrain, cells: impl Into<Cells>, measure: Measure, height: f64) -> Vec<f32> {
    all_of(&raster(terrain, cells, measure, |settings| settings.height = height))
}

/// Whether some columns and rows of a raster have the same bits alone as in the whole.
pub fn equals_its_part(raster: &SunRaster, first: UVec2, size: UVec2) -> bool {
    let (whole, bands) = (all_of(raster), raster.bands().len());
    let rows = whole.chunks(raster.cells().size().x as usize * bands).skip(first.y as usize).take(size.y as usize);
    let cut = rows.flat_map(|row| &row[first.x as usize * bands..][..size.x as usize * bands]);
    cut.map(|value| value.to_bits()).eq(all_of(&raster.part(first, size).unwrap()).into_iter().map(f32::to_bits))
}

/// A raster of so many cells a side in a CRS, from its south-western corner, with a height for each column and row.
pub fn surveyed(crs: &str, corner: DVec2, cell: f64, side: u32, height: impl Fn(u32, u32) -> f32) -> (Terrain, Cells) {
    let mut text =
        format!("ncols {side}\nnrows {side}\nxllcorner {}\nyllcorner {}\ncellsize {cell}\n", corner.x, corner.y);
    text.extend((0..side * side).map(|index| format!("{} ", height(index % side, index / side))));
    let file = RasterFile::in_memory("heights.asc", text.into()).with_crs(crs);
    let top_left = corner + DVec2::Y * cell * f64::from(side);
    let placement = DAffine2::from_scale_angle_translation(DVec2::new(cell, -cell), 0.0, top_left);
    let cells = OwnGrid::new(UVec2::splat(side), placement, crs).unwrap().cells().unwrap();
    (Terrain::new(Rasters::open(vec![file], &Default::default()).unwrap()), cells)
}

/// Metres from a place, on axes that are turned by 20° from true north.
struct Turned(LonLat);

impl Projection for Turned {
    fn to_lon_lat(&self, at: DVec2) -> Option<LonLat> {
        Some(offset(self.0, DVec2::from_angle(20f64.to_radians()).rotate(at)).to_lon_lat())
    }
}

pub fn turned(place: LonLat, corner: DVec2, cell: f64, side: u32) -> Cells {
    let placement = DAffine2::from_scale_angle_translation(DVec2::new(cell, -cell), 0.0, corner);
    Cells::new(UVec2::splat(side), placement, Arc::new(Turned(place))).unwrap()
}

pub fn places(terrain: &Terrain, cells: &Cells, height: f64) -> Vec<Place> {
    let (side, mut options) = (cells.size().x, Options::default());
    options.height = height;
    let survey = |index| Place::survey(terrain, cells.centre(UVec2::new(index % side, index / side)), &options);
    (0..side * side).map(|index| block_on(survey(index)).unwrap()).collect()
}

/// The mean absolute error as a share of the mean.
pub fn error(ours: &[f32], truth: impl Iterator<Item = f64>) -> f64 {
    let pairs = ours.iter().zip(truth).map(|(&ours, truth)| ((f64::from(ours) - truth).abs(), truth));
    let (apart, sum) = pairs.fold((0.0, 0.0), |sums, pair| (sums.0 + pair.0, sums.1 + pair.1));
    apart / sum
}

pub fn hours_of(place: &Place, spans: &[Span]) -> f64 {
    spans.iter().flat_map(|&span| place.intervals(span).unwrap()).map(Span::hours).sum()
}
