//! The rings around a block. Only the part that is being read is stitched into an image, so that it stays in the cache.

use std::{collections::HashMap, sync::Arc};

use glam::{DVec2, IVec2, Mat4, Vec2, Vec4};

use crate::{
    geo::{TILE_SIZE, TileId, texels_at},
    terrain::Tile,
    visibility::{
        HeightRange, Patch, Ring,
        indices::{Indices, Rows, Spots},
        lanes::*,
    },
};

/// The axis that lines run nearest to. Rows of texels lie across it, so that a row is always one run of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    NorthSouth,
    EastWest,
}

impl Axis {
    /// Turns east and south into across and along, and back.
    #[inline(always)]
    pub fn order<T>(self, [x, y]: [T; 2]) -> [T; 2] {
        if self == Self::NorthSouth { [x, y] } else { [y, x] }
    }
}

/// A block, and all the ground that can shade it.
pub struct BlockRings {
    pub patch: Patch,
    pub rings: Vec<Ring>,
    pub relief: HeightRange,
    pub tiles: HashMap<TileId, Arc<Tile>>,
}

impl BlockRings {
    pub fn new(patch: Patch, tiles: HashMap<TileId, Arc<Tile>>) -> Self {
        let rings = patch.rings();
        let of_ring = |ring: &Ring| ring.tiles.ids().filter_map(|id| tiles.get(&id));
        let relief = HeightRange {
            lowest: of_ring(&rings[0]).fold(f32::INFINITY, |lowest, tile| lowest.min(tile.lowest())).into(),
            highest: (rings.iter())
                .map(|ring| of_ring(ring).fold(Tile::VOID, |highest, tile| highest.max(tile.highest())).into())
                .collect(),
        };
        Self { patch, rings, relief, tiles }
    }

    /// The level of unknown ground. It counts as sea, which hides no more than the sea-level horizon does.
    pub fn sea(&self) -> f32 {
        self.relief.lowest.min(0.0) as f32
    }

    pub(super) fn frame(&self, ring: usize, axis: Axis) -> Frame {
        let (texels, (min, max)) = (texels_at(self.rings[ring].tiles.zoom), self.rings[ring].area.extent());
        let (corner, end) = ((min * texels).floor().as_ivec2(), (max * texels).ceil().as_ivec2());
        let step = self.patch.texels() / texels;
        let first = (corner.as_dvec2() + 0.5) * step - self.patch.area.centre.0 * self.patch.texels();
        let (size, first) = (axis.order((end - corner).into()).into(), axis.order(first.into()).into());
        Frame { ring, axis, corner, size, first, step }
    }

    /// The surface within `margin` texels of a rectangle, whose corners are in texels east and south of the block's centre.
    pub fn surface(&self, [min, max]: [Vec2; 2], margin: f32) -> Surface {
        let (frame, mut mosaic) = (self.frame(0, Axis::NorthSouth), Mosaic::default());
        let texel = |at: Vec2| (at - frame.first.as_vec2()).as_ivec2();
        mosaic.stitch(self, frame, [texel(min - margin - 1.0), texel(max + margin + 3.0)]);
        Surface(mosaic)
    }
}

/// A part of the finest ring.
pub struct Surface(Mosaic);

impl Surface {
    /// The height of the texel whose centre lies half a texel east and south of a place.
    #[inline]
    pub fn texel(&self, place: IVec2) -> f32 {
        let at = place - (self.0.first - 0.5).as_ivec2();
        self.0.heights[self.0.rows.start(at.y) as usize + at.x as usize]
    }

    /// The heights at places in texels east and south of the block's centre. Unknown ground is NaN.
    pub fn heights(&self, east: Lanes, south: Lanes) -> Lanes {
        #[inline(always)]
        fn interpolate<S: Simd>(simd: S, mosaic: &Mosaic, east: &Lanes, south: &Lanes) -> Option<Lanes> {
            Some(Lanes(*mosaic.between_rows(&Spots::any(east.load(simd), south.load(simd)), Vec2::ZERO)?))
        }
        let Self(mosaic) = self;
        let mut heights = dispatch!(Level::new(), simd => interpolate(simd, mosaic, &east, &south)).unwrap_or_default();
        if !heights.0.iter().fold(true, |known, &height| known & Tile::is_ground(height)) {
            for (lane, height) in heights.0.iter_mut().enumerate().filter(|(_, height)| !Tile::is_ground(**height)) {
                *height = mosaic.beside_void(Vec2::new(east.0[lane], south.0[lane]) - mosaic.first);
            }
        }
        heights
    }
}

/// Where the texels of one ring lie, row by row along an axis.
#[derive(Clone, Copy)]
pub struct Frame {
    pub ring: usize,
    axis: Axis,
    /// The world's texels to the west and the north of it.
    pub corner: IVec2,
    pub size: IVec2,
    /// The centre of the first texel, across and along, in the block's texels from its centre.
    pub first: DVec2,
    /// A texel of this ring in those of the block.
    pub step: f64,
}

/// The first column and row of a part of a frame, and those after its last.
pub type Corners = [IVec2; 2];

/// Some rows of a frame as an image. Columns and rows count from the frame's first, so that no rounding depends on
/// which part is stitched.
#[derive(Default)]
pub struct Mosaic {
    heights: Vec<f32>,
    rows: Rows,
    size: IVec2,
    pub first: Vec2,
}

impl Mosaic {
    /// Makes it hold a part of a frame. The other columns of those rows mean nothing.
    pub fn stitch(&mut self, BlockRings { rings, tiles, .. }: &BlockRings, frame: Frame, [min, end]: Corners) {
        const SIDE: i32 = TILE_SIZE as i32;
        let (Frame { axis, corner, size, .. }, zoom) = (frame, rings[frame.ring].tiles.zoom);
        let min = min.clamp(IVec2::ZERO, size - 2);
        let end = end.clamp(min + 2, size);
        self.rows = Rows { first: min.y, last: end.y - 1, length: size.x };
        (self.size, self.first) = (size, frame.first.as_vec2());
        let (stride, void) = (size.x as usize, Tile::void());
        // The last vector of a row may reach beyond it.
        let length = (end.y - min.y) as usize * stride + LANES + 1;
        if self.heights.len() < length {
            self.heights = vec![0.0; length];
        }
        let [min, end] = [min, end].map(|at| corner + IVec2::from(axis.order(at.into())));
        let [first, last] = [min, end - 1].map(|at| at.div_euclid(IVec2::splat(SIDE)));
        for place in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y))) {
            let tile = TileId::wrapped(zoom, place).and_then(|id| tiles.get(&id)).unwrap_or(&void);
            let (from, to) = (min.max(place * SIDE), end.min((place + 1) * SIDE));
            let (source, count) = ((from - place * SIDE).as_usizevec2(), (to - from).as_usizevec2());
            let [across, along] = axis.order((from - corner).as_usizevec2().into());
            let source = &tile.heights()[source.y * TILE_SIZE + source.x..];
            let target = &mut self.heights[(along - self.rows.first as usize) * stride + across..];
            match axis {
                Axis::NorthSouth => copy(source, target, stride, count.into()),
                Axis::EastWest => transpose(source, target, stride, [count.y, count.x]),
            }
        }
    }

    pub fn heights(&self) -> &[f32] {
        &self.heights
    }

    /// The index among its heights at which a row begins.
    #[inline(always)]
    pub fn start(&self, row: i32) -> u32 {
        self.rows.start(row)
    }

    /// The heights from one row to the next.
    pub fn stride(&self) -> i32 {
        self.size.x
    }

    /// The heights from the start of a row on.
    #[inline(always)]
    pub fn row(&self, row: i32) -> &[f32] {
        &self.heights[self.rows.start(row) as usize..]
    }

    /// The interpolated heights in one row, `shift` texels across from some places.
    #[inline(always)]
    pub fn on_row<S: Simd, I: Indices<S>>(&self, row: i32, spots: &Spots<S, I>, shift: I::Along) -> Option<Vector<S>> {
        let (indices, share) =
            I::of(spots, spots.number(1.0), shift - spots.number(self.first.x), self.size.x as f32 - 2.0)?;
        let (left, right) = indices.pairs(self.row(row));
        Some(left.mix(right, share))
    }

    /// The interpolated heights a step across and along from some places.
    #[inline(always)]
    pub fn between_rows<S: Simd, I: Indices<S>>(&self, spots: &Spots<S, I>, step: Vec2) -> Option<Vector<S>> {
        let (shift, last) = (step - self.first, self.size.as_vec2() - 2.0);
        let (columns, across) = I::of(spots, spots.number(1.0), spots.number(shift.x), last.x)?;
        let (indices, down) = columns.in_rows(spots.along + spots.number(shift.y), last.y, self.rows);
        let (above, below) = (indices.pairs(&self.heights), indices.pairs(&self.heights[self.size.x as usize..]));
        Some(above.0.mix(above.1, across).mix(below.0.mix(below.1, across), down))
    }

    /// The height of a place from those of its four texels that are known, if the nearest is. So the outermost cells of
    /// a raster have ground, although texels do not line up with them.
    fn beside_void(&self, at: Vec2) -> f32 {
        let nearest = (at + 0.5).as_ivec2().clamp(IVec2::ZERO, self.size - 1);
        let corner = at.as_ivec2().clamp(IVec2::ZERO, self.size - 2);
        let height = |texel: IVec2| self.heights[self.rows.start(texel.y) as usize + texel.x as usize];
        let (mut sum, mut weights) = (0.0, 0.0);
        for texel in [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|step| corner + step) {
            let height = height(texel);
            if Tile::is_ground(height) {
                let weight = (1.0 - (at - texel.as_vec2()).abs()).max(Vec2::ZERO).element_product();
                (sum, weights) = (sum + height * weight, weights + weight);
            }
        }
        if Tile::is_ground(height(nearest)) { sum / weights } else { f32::NAN }
    }
}

/// Fills so many `rows` of `target`, which are `stride` apart, from the rows of a tile.
fn copy(tile: &[f32], target: &mut [f32], stride: usize, [length, rows]: [usize; 2]) {
    for (row, source) in target.chunks_mut(stride).zip(tile.chunks(TILE_SIZE)).take(rows) {
        row[..length].copy_from_slice(&source[..length]);
    }
}

/// As [`copy`], but from the tile's columns: four by four, and then what is left at the edges.
fn transpose(tile: &[f32], target: &mut [f32], stride: usize, [length, rows]: [usize; 2]) {
    let [even_length, even_rows] = [length, rows].map(|count| count / 4 * 4);
    for line in (0..even_length).step_by(4) {
        let sources = [0, 1, 2, 3].map(|next| tile[(line + next) * TILE_SIZE..][..even_rows].as_chunks::<4>().0);
        for (square, target) in target[line..].chunks_mut(4 * stride).take(even_rows / 4).enumerate() {
            let [a, b, c, d] = sources.map(|source| Vec4::from_array(source[square]));
            for (row, heights) in Mat4::from_cols(a, b, c, d).transpose().to_cols_array_2d().iter().enumerate() {
                target[row * stride..][..4].copy_from_slice(heights);
            }
        }
    }
    for row in 0..rows {
        for line in if row < even_rows { even_length } else { 0 }..length {
            target[row * stride + line] = tile[line * TILE_SIZE + row];
        }
    }
}
