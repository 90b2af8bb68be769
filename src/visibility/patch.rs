//! Ground that is shaded together, and the rings of tiles that can cast shadows on it at any time.

use std::f64::consts::TAU;

use glam::DMat2;

use crate::geo::{Area, DataGrid, LonLat, MAX_ZOOM, Mercator, TileId, TileRange, texels_at};

/// The farthest that terrain casts a shadow, in metres.
pub const MAX_REACH: f64 = 200_000.0;

/// How far each ring reaches beyond the patch, in its own texels. With its slack that is just under one tile.
pub const RING_REACH: f64 = 240.0;

/// How many texels past the padded patch a line may be sampled whatever the reach, since a GPU takes its cells in groups.
pub const OVERRUN: f64 = 34.0;

/// Beyond this half diagonal, in Mercator radians, second-order lines stray from the sun by more than 0.04°.
const MAX_SWEPT_RADIUS: f64 = 0.15;

/// How many zooms finer than its data a patch may be. Finer still would not make an edge any smoother.
const MAX_OVERZOOM: u8 = 6;

/// Ground that is shaded together, at one terrain zoom.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Patch {
    /// The ground.
    pub area: Area,
    /// The zoom of the finest ring. Lengths "in texels" are in texels of this zoom.
    pub zoom: u8,
    /// The finest zoom at which the terrain has detail.
    pub detail_zoom: u8,
    /// Present if the area and the tiles are those of a raster's own grid, and not of the Mercator square.
    pub on_grid: Option<OnGrid>,
}

/// Where a patch of a [`DataGrid`] lies. It is small enough for its cells to be all alike.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OnGrid {
    centre: Mercator,
    /// The cells in a metre eastward, and in one southward.
    per_metre: DMat2,
}

/// The tiles of one zoom around a patch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ring {
    /// The tiles that any sun's lines may sample.
    pub tiles: TileRange,
    /// The ground within them that is sampled.
    pub area: Area,
    /// How far beyond the padded patch this ring is used, in the patch's texels. The next ring takes over there.
    pub reach: f64,
}

/// The heights that bound how far shadows reach.
#[derive(Clone, Debug, PartialEq)]
pub struct HeightRange {
    /// The lowest ground in the finest ring.
    pub lowest: f64,
    /// The highest ground in each ring.
    pub highest: Vec<f64>,
}

impl Patch {
    /// A patch at `zoom`, or at the finest zoom that is of use for terrain with detail down to `detail_zoom`.
    pub fn new(area: Area, zoom: u8, detail_zoom: u8) -> Self {
        Self { area, zoom: zoom.min(detail_zoom + MAX_OVERZOOM).min(MAX_ZOOM), detail_zoom, on_grid: None }
    }

    /// An area of a raster's own grid, whose texels are the raster's cells.
    pub fn of_grid(grid: &DataGrid, area: Area) -> Self {
        let centre = Mercator(grid.to_mercator(area.centre.0));
        let per_unit = grid.per_unit(centre.0) * texels_at(grid.zoom);
        let per_metre = per_unit * DMat2::from_diagonal(centre.to_lon_lat().metres_per_unit().recip());
        Self { area, zoom: grid.zoom, detail_zoom: grid.zoom, on_grid: Some(OnGrid { centre, per_metre }) }
    }

    /// Its centre on the Mercator square.
    pub fn centre(&self) -> Mercator {
        self.on_grid.map_or(self.area.centre, |on_grid| on_grid.centre)
    }

    /// Its centre in degrees.
    pub fn place(&self) -> LonLat {
        self.centre().to_lon_lat()
    }

    /// The texels in a metre eastward and in one southward, at its centre.
    pub fn per_metre(&self) -> DMat2 {
        let in_mercator = || DMat2::from_diagonal(self.texels() / self.place().metres_per_unit());
        self.on_grid.map_or_else(in_mercator, |on_grid| on_grid.per_metre)
    }

    /// Texels in one Mercator unit.
    pub fn texels(&self) -> f64 {
        texels_at(self.zoom)
    }

    /// The distance from a place to the first terrain that can shade it, in texels: half a texel of the data.
    pub fn lead(&self) -> f64 {
        0.5 * f64::from(1 << self.zoom.saturating_sub(self.detail_zoom))
    }

    /// Whether the patch is too large for one sun direction. Each pixel then marches alone, over a single ring.
    pub fn is_wide(&self) -> bool {
        self.area.half_size.length() * TAU > MAX_SWEPT_RADIUS
    }

    /// Texels added on every side of the area, so that bent lines and the first steps of a march stay on the grid.
    pub fn padding(&self) -> f64 {
        if self.is_wide() { 0.0 } else { self.lead() + 3.0 + self.bend(0.0) }
    }

    /// The most that a line strays sideways within `reach` texels of the area, in texels.
    fn bend(&self, reach: f64) -> f64 {
        let radius = self.area.half_size.length() * self.texels();
        self.convergence().abs() * (radius + reach).powi(2) * 0.6
    }

    /// By how many radians a great circle's azimuth turns over one texel eastward.
    pub(crate) fn convergence(&self) -> f64 {
        if self.on_grid.is_some() { 0.0 } else { self.place().lat.to_radians().sin() * TAU / self.texels() }
    }

    /// The tiles of all its rings.
    pub fn tile_ids(&self) -> Vec<TileId> {
        self.rings().iter().flat_map(|ring| ring.tiles.ids()).collect()
    }

    /// The rings, finest first, out to [`MAX_REACH`].
    pub fn rings(&self) -> Vec<Ring> {
        let metres = |at: Mercator| at.to_lon_lat().metres_per_unit().x / self.texels();
        let ring = |zoom: u8, reach: f64, slack: f64| {
            let area = self.area.grown((self.padding() + (reach + slack).max(OVERRUN)) / self.texels());
            Ring { tiles: TileRange::covering(area, zoom), area, reach }
        };
        if self.is_wide() {
            let (min, max) = self.area.extent();
            let texel = [min, max].map(|corner| metres(Mercator(corner.clamp(0.0 * corner, glam::DVec2::ONE))));
            return vec![ring(self.zoom, RING_REACH.min(MAX_REACH / texel[0].min(texel[1])).ceil(), 2.0)];
        }
        let full_reach = MAX_REACH * self.per_metre().x_axis.length();
        let (mut rings, mut zoom) = (Vec::new(), self.zoom);
        loop {
            let scale = f64::from(1 << (self.zoom - zoom));
            let reach = full_reach.min(RING_REACH * scale);
            rings.push(ring(zoom, reach, 4.0 * scale + self.bend(reach)));
            // A last ring that would add under a tenth to the reach is not worth its tiles.
            if reach > 0.9 * full_reach || zoom == 0 {
                return rings;
            }
            // Above the data's detail, coarser rings lose nothing, so every other zoom will do.
            zoom -= if zoom >= self.detail_zoom + 2 { 2 } else { 1 };
        }
    }
}
