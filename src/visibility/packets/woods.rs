//! The crowns of a raster. A ray takes steps that grow with the distance, and each is a column of leaves or none.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, IVec2, Vec2};

use super::{Frame, bands::Bands, beam::Beam};
use crate::{
    geo::{TileRange, texels_at},
    terrain::{
        Terrain, TerrainError, Tile,
        town::{CROWN_REACH, EXACT_ZOOM, is_evergreen},
    },
    visibility::{
        indices::{Gathered, Indices},
        lanes::*,
        ring_tiles::RingTiles,
    },
};

/// A step is this share of the distance, but a texel of the finest ring at least.
const GROWTH: f32 = 1.0 / 32.0;

/// The side in texels of the squares whose highest crown is kept. A run stays within so many texels of its middle.
pub const SQUARE: i32 = 32;

/// The most steps in a run.
const RUN: u32 = 8;

/// Even steps through one ring, which are passed over together where no crown is high enough to matter.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Run {
    /// In metres.
    near: f32,
    step: f32,
    steps: u32,
    /// The ring's columns, and where its texels and its squares begin among the values.
    columns: u32,
    texels: u32,
    squares: u32,
    /// The ring's texels in a metre, east and south.
    per_metre: Vec2,
    /// Where the block's centre lies within its texel, and that texel's column and row in the ring.
    within: Vec2,
    centre: Vec2,
}

#[derive(Default)]
pub struct Woods {
    /// For each ring, the top and the marked depth of each texel's crown. Then, for each square, the highest top in it
    /// and in its eight neighbours.
    pub values: Vec<f32>,
    pub runs: Vec<Run>,
    pub has_evergreens: bool,
}

impl Woods {
    /// The crowns of a `canopy` that can shade the points between two corners, if there are any. The nearest are read
    /// at `zoom`.
    pub async fn load(
        canopy: &Terrain,
        zoom: u8,
        frame: &Frame,
        corners: [Vec2; 2],
    ) -> Result<Option<Self>, TerrainError> {
        let (mut woods, mut near) = (Self::default(), 1e-3);
        let texel = |zoom: u8| frame.metres.x / texels_at(zoom);
        for ring in (zoom.min(EXACT_ZOOM)..=zoom).rev() {
            let reach = (CROWN_REACH * texel(ring.max(EXACT_ZOOM))) as f32;
            let range = TileRange::covering(frame.area(corners, f64::from(reach) + 2.0 * texel(ring)), ring);
            let tiles = RingTiles::new(range, &canopy.tiles(range.ids()).await?);
            if tiles.highest > Tile::VOID {
                let ring = woods.stitch(&tiles, frame, [corners[0] - reach, corners[1] + reach]);
                woods.add_runs(ring, [near, reach], texel(zoom) as f32);
                woods.has_evergreens |= tiles.has_evergreens();
            }
            near = reach;
        }
        Ok((!woods.runs.is_empty()).then_some(woods))
    }

    /// Adds the crowns between two corners to the values. Returns a run in that ring, without its steps.
    fn stitch(&mut self, tiles: &RingTiles, frame: &Frame, corners: [Vec2; 2]) -> Run {
        let (centre, per_metre) = (tiles.texel_at(frame.centre.0) + 0.5, texels_at(tiles.zoom) / frame.metres);
        let [first, last] = corners.map(|corner| (centre + corner.as_dvec2() * per_metre).floor().as_ivec2());
        let (first, squares) = (first - 2, (last - first + 5) / SQUARE + 1);
        let (size, texels) = (squares * SQUARE, self.values.len());
        let mut highest = vec![Tile::VOID; squares.element_product() as usize];
        let index = |at: IVec2| (at.y * squares.x + at.x) as usize;
        for at in (0..size.y).flat_map(|y| (0..size.x).map(move |x| IVec2::new(x, y))) {
            let (top, depth) = tiles.texel(first + at);
            self.values.extend([top, depth]);
            highest[index(at / SQUARE)] = highest[index(at / SQUARE)].max(top);
        }
        let first_square = self.values.len();
        for at in (0..squares.y).flat_map(|y| (0..squares.x).map(move |x| IVec2::new(x, y))) {
            let around = (0..9).map(|side| (at + IVec2::new(side % 3, side / 3) - 1).clamp(IVec2::ZERO, squares - 1));
            self.values.push(around.fold(Tile::VOID, |top, at| top.max(highest[index(at)])));
        }
        // A square's top is read as the first of a pair.
        self.values.push(Tile::VOID);
        Run {
            columns: size.x as u32,
            texels: texels as u32,
            squares: first_square as u32,
            per_metre: per_metre.as_vec2(),
            within: (centre - centre.floor()).as_vec2(),
            centre: (centre.floor() - DVec2::from(first)).as_vec2(),
            ..Run::zeroed()
        }
    }

    fn add_runs(&mut self, ring: Run, [mut near, end]: [f32; 2], shortest: f32) {
        while near < end - 1e-2 {
            let length = (RUN as f32 * shortest.max(near * GROWTH)).min(end - near);
            let length = length.min(1.9 * SQUARE as f32 / ring.per_metre.max_element());
            let steps = (length / shortest.max(near * GROWTH)).round().max(1.0);
            self.runs.push(Run { near, step: length / steps, steps: steps as u32, ..ring });
            near += length;
        }
    }

    #[inline(always)]
    pub(super) fn march<S: Simd, B: Bands<S>>(&self, beam: &mut Beam<S, B>, evergreens_only: bool) {
        let simd = beam.eye.simd;
        for run in &self.runs {
            let far = run.near + run.step * run.steps as f32;
            let [column, row] = run.texel(beam, (run.near + far) / 2.0);
            let [column, row] = [(column * (1.0 / SQUARE as f32)).floor(), (row * (1.0 / SQUARE as f32)).floor()];
            let highest = self.pairs(run.squares, row * (run.columns / SQUARE as u32) as f32 + column, 1).0;
            if beam.may_show(highest, [Vector::splat(simd, run.near), Vector::splat(simd, far)]).all_false() {
                continue;
            }
            for step in 0..run.steps {
                let near = run.near + run.step * step as f32;
                let [column, row] = run.texel(beam, near + run.step / 2.0);
                let (top, depth) = self.pairs(run.texels, row * run.columns as f32 + column, 2);
                let is_met = match evergreens_only {
                    true => Lanes(each(|lane| f32::from(is_evergreen(depth[lane])))).load(simd).simd_gt(0.0),
                    false => top.simd_gt(Tile::LOWEST),
                };
                if is_met.any_true() {
                    let (near, far) = (Vector::splat(simd, near), Vector::splat(simd, near + run.step));
                    let low = beam.slope(top - depth, near).at_most(beam.slope(top - depth, far));
                    beam.hang(is_met, low, beam.slope(top, near).at_least(beam.slope(top, far)));
                }
            }
        }
    }

    /// The values at `first + width * index`, and those that follow them.
    #[inline(always)]
    fn pairs<S: Simd>(&self, first: u32, indices: Vector<S>, width: u32) -> (Vector<S>, Vector<S>) {
        let indices: fearless_simd::u32x16<S> = indices.whole_and_fraction(self.values.len() as f32).0.bitcast();
        Gathered(indices * width + first).pairs(&self.values)
    }
}

impl Run {
    /// The column and the row of the texel so many metres along each ray.
    #[inline(always)]
    fn texel<S: Simd, B>(&self, beam: &Beam<S, B>, metres: f32) -> [Vector<S>; 2] {
        let step = beam.toward * metres;
        [
            ((beam.east + step.x) * self.per_metre.x + self.within.x).floor() + self.centre.x,
            ((beam.south + step.y) * self.per_metre.y + self.within.y).floor() + self.centre.y,
        ]
    }
}
