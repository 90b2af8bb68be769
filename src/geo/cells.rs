//! The caller's grid, in any coordinate system, and where its cells lie on the Mercator square.

use std::sync::Arc;

use glam::{DAffine2, DVec2, UVec2};

use super::{Area, DataGrid, GeoError, Grid, LonLat, MAX_LATITUDE, Mercator};
use crate::platform::Shareable;

/// A coordinate reference system.
pub trait Projection: Shareable {
    /// The place that has these coordinates, if any has.
    fn to_lon_lat(&self, at: DVec2) -> Option<LonLat>;
}

/// The cells of a raster: a Web Mercator [`Grid`], or any other that a [`Projection`] can place.
#[derive(Clone)]
pub struct Cells {
    size: UVec2,
    /// From columns and rows, in which a cell's centre is at a half, to the projection's coordinates.
    placement: DAffine2,
    /// Without one, those coordinates are Mercator's.
    projection: Option<Arc<dyn Projection>>,
    /// With one, positions are on its square and not on Mercator's.
    data_grid: Option<Arc<DataGrid>>,
    middle: DVec2,
    /// The length of a cell's two sides at the middle, in Mercator units.
    cell: DVec2,
}

impl From<Grid> for Cells {
    fn from(grid: Grid) -> Self {
        let placement = DAffine2::from_scale_angle_translation(grid.pixel_size(), 0.0, grid.area.extent().0);
        Self {
            size: grid.size,
            placement,
            projection: None,
            data_grid: None,
            middle: grid.area.centre.0,
            cell: grid.pixel_size(),
        }
    }
}

impl Cells {
    /// So many columns and rows. `placement` takes them to the projection's coordinates, as GDAL's geotransform does:
    /// (0, 0) is the outer corner of the first cell.
    pub fn new(size: UVec2, placement: DAffine2, projection: Arc<dyn Projection>) -> Result<Self, GeoError> {
        let middle = size.as_dvec2() / 2.0;
        let mut cells = Self {
            size,
            placement,
            projection: Some(projection),
            data_grid: None,
            middle: DVec2::splat(0.5),
            cell: DVec2::ZERO,
        };
        cells.middle = cells.position(middle);
        cells.cell = cells.measured();
        if !(cells.middle.is_finite() && cells.cell.min_element() > 0.0 && placement.inverse().is_finite()) {
            return Err(GeoError::Grid);
        }
        Ok(cells)
    }

    /// The lengths of the middle cell's sides.
    fn measured(&self) -> DVec2 {
        let middle = self.size.as_dvec2() / 2.0;
        DVec2::AXES.map(|axis| self.position(middle + axis / 2.0).distance(self.position(middle - axis / 2.0))).into()
    }

    /// The same cells with their positions on the square of a raster's own grid.
    pub(crate) fn on(&self, grid: &DataGrid) -> Self {
        let cells = Self { data_grid: Some(Arc::new(grid.clone())), ..self.clone() };
        Self { cell: cells.measured(), ..cells }
    }

    /// Whether positions follow from columns and rows by the placement alone.
    fn is_linear(&self) -> bool {
        self.projection.is_none() && self.data_grid.is_none()
    }

    /// Columns and rows.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The place at the middle.
    pub fn middle(&self) -> LonLat {
        Mercator(self.middle).to_lon_lat()
    }

    /// The place at a cell's centre, or NaN if it is off the map.
    pub fn centre(&self, cell: UVec2) -> LonLat {
        Mercator(self.position(cell.as_dvec2() + 0.5)).to_lon_lat()
    }

    /// The upright Mercator rectangle around them, with a small margin unless they are a Web Mercator image.
    pub fn area(&self) -> Area {
        let (min, max) = self.extent(DVec2::ZERO, self.size.as_dvec2());
        Area::between(min, max)
    }

    /// The Web Mercator image that they are, if they are one.
    pub fn grid(&self) -> Option<Grid> {
        self.projection.is_none().then(|| Grid { area: self.area(), size: self.size })
    }

    pub(crate) fn cell(&self) -> DVec2 {
        self.cell
    }

    /// The same ground with each cell cut into so many.
    pub(crate) fn divided(&self, parts: UVec2) -> Self {
        let placement = self.placement * DAffine2::from_scale(parts.as_dvec2().recip());
        Self { size: self.size * parts, placement, cell: self.cell / parts.as_dvec2(), ..self.clone() }
    }

    /// So many of them from a column and row on. They keep the middle and the cell of the whole.
    pub(crate) fn cropped(&self, offset: UVec2, size: UVec2) -> Self {
        Self { size, placement: self.placement * DAffine2::from_translation(offset.as_dvec2()), ..self.clone() }
    }

    /// The Mercator position of a column and row, or NaN.
    pub(crate) fn position(&self, at: DVec2) -> DVec2 {
        self.project(self.placement.transform_point2(at))
    }

    fn project(&self, at: DVec2) -> DVec2 {
        let position = self.to_mercator(at);
        self.data_grid.as_ref().map_or(position, |grid| grid.to_square(position))
    }

    fn to_mercator(&self, at: DVec2) -> DVec2 {
        let Some(projection) = &self.projection else { return at };
        let place = projection.to_lon_lat(at).filter(|place| place.lat.abs() <= MAX_LATITUDE);
        let at = place.map_or(DVec2::NAN, |place| place.to_mercator().0);
        at.with_x(at.x + (self.middle.x - at.x).round())
    }

    /// The corners of a Mercator rectangle that holds all between two columns and rows. It is empty off the map.
    pub(crate) fn extent(&self, from: DVec2, to: DVec2) -> (DVec2, DVec2) {
        if self.is_linear() {
            return (self.position(from), self.position(to));
        }
        let nodes =
            (0..9).map(|node| self.position(from + (to - from) * UVec2::new(node % 3, node / 3).as_dvec2() / 2.0));
        let (mut min, mut max, mut slack) = (DVec2::splat(4.0), DVec2::splat(-4.0), 0.03);
        for node in nodes {
            // Edges bulge between the nodes, and where the map ends they may reach much farther.
            if node.is_finite() { (min, max) = (min.min(node), max.max(node)) } else { slack = 2.0 }
        }
        let margin = (max - min).max(DVec2::ZERO).max_element() * slack + self.cell.min_element() / 8.0;
        (min - margin, max + margin)
    }

    /// Places the columns and rows between two quickly.
    pub(crate) fn lattice(&self, from: DVec2, to: DVec2) -> Lattice<'_> {
        let mut lattice = Lattice { cells: self, step: 0.0, first: DVec2::ZERO, columns: 0, nodes: Vec::new() };
        // Interpolating over 16 cells misplaces one by 32 times its size over the earth's radius: 1% at 2 km.
        if !self.is_linear() && self.cell.max_element() < 5e-5 {
            let axes = self.placement.matrix2;
            lattice.step = (16.0 * axes.x_axis.length().max(axes.y_axis.length())).log2().round().exp2();
            let corners = [from, to, from.with_x(to.x), from.with_y(to.y)]
                .map(|at| self.placement.transform_point2(at) / lattice.step);
            lattice.first = corners.into_iter().fold(DVec2::MAX, DVec2::min).floor();
            let size = (corners.into_iter().fold(DVec2::MIN, DVec2::max) - lattice.first).as_uvec2() + 2;
            let node =
                |index: u32| (lattice.first + UVec2::new(index % size.x, index / size.x).as_dvec2()) * lattice.step;
            lattice.nodes = (0..size.element_product()).map(|index| self.project(node(index))).collect();
            lattice.columns = size.x as usize;
        }
        lattice
    }
}

/// Positions at whole multiples of `step` in the projection's own coordinates, so that a cell's does not depend on the
/// raster around it. There are none where each cell is placed by itself.
pub(crate) struct Lattice<'a> {
    cells: &'a Cells,
    step: f64,
    first: DVec2,
    columns: usize,
    nodes: Vec<DVec2>,
}

impl Lattice<'_> {
    /// As [`Cells::position`].
    #[inline]
    pub fn position(&self, at: DVec2) -> DVec2 {
        let at = self.cells.placement.transform_point2(at);
        if self.cells.is_linear() {
            return at;
        }
        let local = at / self.step - self.first;
        let node = local.as_uvec2();
        let (index, share) = (node.y as usize * self.columns + node.x as usize, local - node.as_dvec2());
        let row = |index: usize| Some(self.nodes.get(index)?.lerp(*self.nodes.get(index + 1)?, share.x));
        let near = row(index).zip(row(index + self.columns)).map(|(above, below)| above.lerp(below, share.y));
        near.filter(|near| near.is_finite()).unwrap_or_else(|| self.cells.project(at))
    }
}

/// Texels rounded to 1/1024, so that the last digits of a raster's corner do not move its cells.
#[inline]
pub(crate) fn snapped(texels: DVec2) -> DVec2 {
    const SHIFT: f64 = (3u64 << 41) as f64;
    (texels + SHIFT) - SHIFT
}
