//! The ground near an eye, on the own cells of a raster that shows walls.

use glam::{DMat2, DVec2, IVec2, Vec2};

use super::{Obstructions, Ray};
use crate::{
    geo::{DataGrid, Mercator, TileRange, texels_at},
    terrain::{Terrain, TerrainError, Tile},
    visibility::{BESIDE_EYE, Patch, foothold::CellHeights, ring_tiles::RingTiles},
};

/// A ray reads so many of the raster's own cells. Beyond them, the rounded edges of Mercator texels do no harm.
const REACH: f64 = 24.0;

#[derive(Clone)]
pub struct OwnCells {
    tiles: RingTiles,
    /// The bare ground, if that is not in `tiles`.
    bare: Option<RingTiles>,
    /// The patch's centre on the Mercator square, and among the cells of the tiles.
    centre: DVec2,
    cell_of_centre: DVec2,
    /// Cells in a Mercator unit eastward and southward, and in a metre.
    per_unit: DMat2,
    per_metre: DMat2,
    /// The metres from one cell to the next, along each axis.
    metres: Vec2,
}

impl OwnCells {
    /// The cells of a `terrain` on one of its grids, around a patch.
    pub async fn load(terrain: &Terrain, grid: &DataGrid, patch: &Patch) -> Result<Self, TerrainError> {
        let (centre, cells) = (patch.area.centre, texels_at(grid.zoom));
        let range = TileRange::covering(grid.around(patch.area).grown((REACH + 3.0) / cells), grid.zoom);
        let read = async |terrain: &Terrain| {
            Ok::<_, TerrainError>(RingTiles::new(range, &terrain.tiles_on(Some(grid), range.ids()).await?))
        };
        let (tiles, per_unit) = (read(terrain).await?, grid.per_unit(centre.0) * cells);
        let per_metre = per_unit * DMat2::from_diagonal(centre.to_lon_lat().metres_per_unit().recip());
        Ok(Self {
            bare: if terrain.is_bare() { None } else { Some(read(terrain.bare()).await?) },
            centre: centre.0,
            cell_of_centre: tiles.texel_at(grid.to_square(centre.0)),
            metres: DVec2::from(DVec2::AXES.map(|axis| (per_metre.inverse() * axis).length())).as_vec2(),
            per_metre,
            per_unit,
            tiles,
        })
    }

    /// The metres along a ray that it serves.
    pub fn reach(&self) -> f64 {
        REACH * f64::from(self.metres.min_element())
    }

    fn heights<'a>(&self, tiles: &'a RingTiles) -> CellHeights<impl Fn(IVec2) -> f32 + 'a> {
        CellHeights { height: |cell| tiles.texel(cell).0, metres: self.metres }
    }

    fn foothold(&self, position: DVec2) -> Vec2 {
        self.heights(&self.tiles).foothold((self.cell_of_centre + self.per_unit * (position - self.centre)).as_vec2())
    }

    /// The height of all that is solid at a position, and the metres of it that are a canopy.
    pub fn top(&self, position: Mercator) -> (f32, f32) {
        let foothold = self.foothold(position.0);
        (self.heights(&self.tiles).level(foothold), self.tiles.texel((foothold + 0.5).as_ivec2()).1)
    }

    /// The height of the bare ground at a position, if it is known apart from the other heights.
    pub fn bare(&self, position: Mercator) -> Option<f32> {
        Some(self.heights(self.bare.as_ref()?).level(self.foothold(position.0)))
    }

    /// The rise over run toward the east and the south of the face that one stands on at a position.
    pub fn gradient(&self, position: Mercator) -> DVec2 {
        let floor = |cell| self.tiles.texel(cell).0 - self.tiles.texel(cell).1;
        let rises = CellHeights { height: floor, metres: self.metres }.rises(self.foothold(position.0));
        self.per_metre.transpose() * rises.as_dvec2()
    }

    /// Raises what is `seen` to the ground just beside the eye, and wherever the ray passes between two cells' centres.
    pub fn march(&self, ray: &Ray, eye: f64, seen: &mut Obstructions<'_>) {
        let (from, heights) = (self.foothold(ray.at(0.0)).as_dvec2(), self.heights(&self.tiles));
        let per_metre = self.per_unit * ray.heading();
        let first = f64::from(BESIDE_EYE) / per_metre.abs().max_element();
        let mut look = |metres: f64| {
            let height = heights.level((from + per_metre * metres).as_vec2());
            let slope = (f64::from(height) - eye) / metres;
            if Tile::is_ground(height) && slope > seen.slope {
                (seen.slope, seen.distance, seen.maker) = (slope, metres, None);
            }
        };
        look(first);
        // Columns, rows, and the diagonals across the ray, on which the ground may bulge.
        for across in [DVec2::X, DVec2::Y, DVec2::ONE] {
            let (start, pace) = (across.dot(from * per_metre.signum()), across.dot(per_metre.abs()));
            let crossings = (1..).map(|line| (start.floor() + f64::from(line) - start) / pace);
            crossings
                .skip_while(|&metres| metres < first)
                .take_while(|&metres| metres < self.reach())
                .for_each(&mut look);
        }
    }
}
