//! A rectangle of a surface's own cells.

use std::sync::Arc;

use glam::{DMat2, DVec2, IVec2};

use crate::{
    geo::{Area, DataGrid, Local, Mercator, TILE_SIZE, TileId, TileRange, texels_at},
    sight::SightError,
    terrain::{Terrain, Thing, Tile},
};

/// Tiles that are not made here from a raster are read no finer than this.
const FINEST_ZOOM: u8 = 19;

/// Cells of more metres show no roofs.
const COARSEST: f64 = 5.5;

/// The cells in which a terrain's rasters may show roofs.
#[derive(Clone)]
pub struct Lattice {
    /// The heights without things.
    surface: Terrain,
    grid: Option<Arc<DataGrid>>,
    zoom: u8,
    /// Metres across a cell, and across one of the data, which may be larger.
    pub step: f64,
    pub cell: f64,
}

impl Lattice {
    /// The finest that a terrain has within an area, if that is fine enough.
    pub fn within(terrain: &Terrain, area: Area) -> Option<Self> {
        let surface = terrain.town_so_far().backdrop;
        let (coverage, place) = (surface.coverage(), area.centre.to_lon_lat());
        let (grid, part) = (coverage.grid_in(area).cloned().map(Arc::new), coverage.part_at(place));
        let may_have_roofs = grid.is_some() || part.has_walls || part.is_surface || !surface.is_bare();
        let zoom = grid.as_ref().map_or(coverage.max_zoom.min(FINEST_ZOOM), |grid| grid.zoom);
        let stated = part.cell_size.filter(|_| grid.is_none() && surface.is_bare());
        let lattice = Self { surface: surface.clone(), grid, zoom, step: 0.0, cell: 0.0 };
        let step = lattice.metres_around(area.centre.0).determinant().abs().sqrt();
        let cell = stated.unwrap_or(0.0).max(step);
        (may_have_roofs && cell <= COARSEST).then_some(Self { step, cell, ..lattice })
    }

    /// The column and the row of a Mercator position. A cell's middle has halves.
    pub fn locate(&self, position: DVec2) -> DVec2 {
        self.grid.as_ref().map_or(position, |grid| grid.to_square(position)) * texels_at(self.zoom)
    }

    pub fn position(&self, cell: DVec2) -> Mercator {
        let on_square = cell / texels_at(self.zoom);
        Mercator(self.grid.as_ref().map_or(on_square, |grid| grid.to_mercator(on_square)))
    }

    /// The metres east and north that a column and a row make near a Mercator position.
    pub fn metres_around(&self, position: DVec2) -> DMat2 {
        let frame = Local::around(position);
        let [east, north] = DVec2::AXES.map(|axis| self.locate(frame.position(axis).0) - self.locate(position));
        DMat2::from_cols(east, north).inverse()
    }

    /// The first cell of some ground, and the one after its last.
    pub fn cells_of(&self, area: Area) -> [IVec2; 2] {
        let (min, max) = self.grid.as_ref().map_or(area, |grid| grid.around(area)).extent();
        [(min * texels_at(self.zoom)).floor().as_ivec2(), (max * texels_at(self.zoom)).floor().as_ivec2() + 1]
    }

    /// So many metres in whole cells, rounded up.
    pub fn cells_in(&self, metres: f64) -> i32 {
        (metres / self.step).ceil() as i32
    }

    /// The surface between two cells, and the bare ground if the terrain has that apart.
    pub async fn read(&self, cells: [IVec2; 2]) -> Result<(Sheet, Option<Sheet>), SightError> {
        let tops = self.sheet(&self.surface, cells).await?;
        Ok((tops, if self.surface.is_bare() { None } else { Some(self.sheet(self.surface.bare(), cells).await?) }))
    }

    async fn sheet(&self, terrain: &Terrain, [min, end]: [IVec2; 2]) -> Result<Sheet, SightError> {
        let side = IVec2::splat(TILE_SIZE as i32);
        let range = TileRange { zoom: self.zoom, min: min.div_euclid(side), end: (end - 1).div_euclid(side) + 1 };
        let tiles = terrain.tiles_on(self.grid.as_deref(), range.ids()).await?;
        let tiles: Vec<_> = range.places().map(|place| tiles.get(&TileId::wrapped(self.zoom, place)?)).collect();
        Ok(Sheet::from_fn([min, end], |cell| {
            let (tile, texel) = (cell.div_euclid(side) - range.min, cell.rem_euclid(side).as_usizevec2());
            let height = tiles[(tile.y * range.size().x + tile.x) as usize].map(|tile| tile.row(texel.y)[texel.x]);
            height.filter(|&height| Tile::is_ground(height)).unwrap_or(f32::NAN)
        }))
    }

    /// The cells of a sheet whose middles lie within a thing's outline.
    pub fn cells_under(&self, thing: &Thing, sheet: &Sheet) -> Vec<usize> {
        let located =
            |ring: &Vec<DVec2>| ring.iter().map(|&corner| self.locate(corner) - sheet.min.as_dvec2()).collect();
        let rings: Vec<Vec<_>> = thing.rings().iter().map(located).collect();
        let within = |at: f64, size: i32| ((at - 0.5).ceil() as usize).min(size as usize);
        let [top, bottom] = crate::geo::polygon::extent(rings[0].iter().copied()).map(|at| within(at.y, sheet.size.y));
        let runs = (top..bottom).flat_map(|row| {
            let cells = move |run: [f64; 2]| run.map(|x| row * sheet.size.x as usize + within(x, sheet.size.x));
            crate::geo::polygon::runs(&rings, row as f64 + 0.5).into_iter().map(cells)
        });
        runs.flat_map(|[first, end]| first..end).collect()
    }
}

/// Heights row by row, with NaN where there are none.
#[derive(Clone)]
pub struct Sheet {
    /// The lattice's cell that is its first.
    pub min: IVec2,
    pub size: IVec2,
    pub heights: Vec<f32>,
}

impl Sheet {
    pub fn from_fn([min, end]: [IVec2; 2], height: impl Fn(IVec2) -> f32) -> Self {
        let cells = (min.y..end.y).flat_map(|y| (min.x..end.x).map(move |x| IVec2::new(x, y)));
        Self { min, size: end - min, heights: cells.map(height).collect() }
    }

    /// The column and the row of an index, within the sheet.
    pub fn place(&self, index: usize) -> IVec2 {
        IVec2::new(index as i32 % self.size.x, index as i32 / self.size.x)
    }

    pub fn index(&self, place: IVec2) -> Option<usize> {
        (place.cmpge(IVec2::ZERO).all() && place.cmplt(self.size).all())
            .then(|| (place.y * self.size.x + place.x) as usize)
    }

    pub fn at(&self, place: IVec2) -> f32 {
        self.index(place).map_or(f32::NAN, |index| self.heights[index])
    }

    /// The cells that share a side with one, and have a height.
    pub fn neighbours(&self, index: usize) -> impl Iterator<Item = usize> {
        let place = self.place(index);
        SIDES
            .into_iter()
            .filter_map(move |side| self.index(place + side))
            .filter(|&other| !self.heights[other].is_nan())
    }

    /// The groups of touching cells, of those that have a height and are `wanted`.
    pub fn groups(&self, wanted: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
        let (mut is_met, mut groups) = (vec![false; self.heights.len()], Vec::new());
        let mut joins =
            |cell: usize| !self.heights[cell].is_nan() && wanted(cell) && !std::mem::replace(&mut is_met[cell], true);
        for first in 0..self.heights.len() {
            let (mut group, mut next) = (Vec::from_iter(joins(first).then_some(first)), 0);
            while let Some(&cell) = group.get(next) {
                group.extend(self.neighbours(cell).filter(|&other| joins(other)));
                next += 1;
            }
            groups.extend((next > 0).then_some(group));
        }
        groups
    }

    /// The least sheet that has some of its cells, and no others.
    pub fn cropped(&self, cells: &[usize]) -> Self {
        let places = || cells.iter().map(|&cell| self.place(cell));
        let [min, max] = [places().reduce(IVec2::min), places().reduce(IVec2::max)].map(Option::unwrap_or_default);
        let mut cropped = Self::from_fn([self.min + min, self.min + max + 1], |_| f32::NAN);
        for (place, &cell) in places().map(|place| place - min).zip(cells) {
            cropped.heights[(place.y * cropped.size.x + place.x) as usize] = self.heights[cell];
        }
        cropped
    }
}

pub const SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
