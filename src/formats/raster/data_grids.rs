//! The grids of those rasters that are fine enough to show walls.

use glam::DVec2;

use super::warp::{self, Footprint};
use crate::{
    geo::{Bounds, DataGrid},
    terrain::Coverage,
};

/// The most grids of one layer. The files of a survey share one.
const MOST: usize = 32;

/// Whether the cells of two rasters are those of one endless grid.
fn are_aligned(one: Footprint, other: Footprint) -> bool {
    let to_own = one.placement.inverse() * other.placement;
    let [first, last] = [DVec2::ZERO, other.size.as_dvec2()].map(|at| to_own.transform_point2(at) - at);
    let is_whole = |shift: DVec2| shift.distance(first.round()) < 1e-3;
    is_whole(first) && is_whole(last) && one.crs.text() == other.crs.text()
}

/// Each raster comes with the zoom that holds its detail.
pub fn of<'a>(rasters: impl Iterator<Item = (Footprint<'a>, u8)>) -> Vec<DataGrid> {
    let mut surveys = Vec::<(Footprint, u8, Bounds)>::new();
    for (raster, zoom) in rasters.filter(|&(_, zoom)| zoom >= Coverage::ZOOM_OF_WALLS) {
        match surveys.iter().position(|(first, ..)| are_aligned(*first, raster)) {
            Some(index) => surveys[index].2 = surveys[index].2.union(Bounds::of(raster.area)),
            None if surveys.len() < MOST => surveys.push((raster, zoom, Bounds::of(raster.area))),
            None => {}
        }
    }
    let grid = |(first, zoom, bounds): (Footprint, u8, Bounds)| {
        let zoom = (zoom - warp::EXTRA_ZOOMS).min(crate::geo::MAX_ZOOM);
        DataGrid::new(bounds.area(), zoom, warp::locator(first))
    };
    surveys.into_iter().filter_map(grid).collect()
}
