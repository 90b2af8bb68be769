//! The heights and the slopes of the ground that is swept, at a block's points.

use glam::{DVec2, IVec2, Vec2};

use super::ground::Slopes;
use crate::{
    geo::Mercator,
    parallel,
    terrain::Tile,
    visibility::{
        Patch,
        foothold::CellHeights,
        lanes::{LANES, Lanes, each},
        ring_tiles::RingTiles,
        sweeps::{self, BlockRings},
    },
};

/// The points that are worth a thread.
const RUN: usize = 1 << 14;

/// A block's first ring. Places are in texels from the block's centre.
pub struct Surface {
    patch: Patch,
    tiles: RingTiles,
    stitched: sweeps::Surface,
}

/// The steps across which relief is drawn, for pixels that are so many texels wide. Shorter ones would show the
/// facets of the data.
fn relief_steps(patch: &Patch, pixel: f64) -> [Vec2; 2] {
    Vec2::AXES.map(|axis| axis * (pixel / 2.0).max(patch.lead()).max(0.75) as f32)
}

impl Surface {
    /// The surface at the places between two corners, and as far around them as their `slopes` need. `steps` lead to their neighbours.
    pub fn new(around: &BlockRings, corners: [Vec2; 2], slopes: Slopes, steps: &[[Vec2; 2]]) -> Self {
        let margin = match slopes {
            Slopes::OfRelief(pixel) => relief_steps(&around.patch, pixel)[0].x,
            _ => steps.as_flattened().iter().fold(1.0, |longest, step| step.abs().max_element().max(longest)),
        };
        let tiles = RingTiles::new(around.rings[0].tiles, &around.tiles);
        Self { patch: around.patch, tiles, stitched: around.surface(corners, margin) }
    }

    /// On a raster's own grid, its cells. A place lies half a cell before where it does among those.
    fn own_cells(&self) -> Option<CellHeights<impl Fn(IVec2) -> f32 + Sync>> {
        let per_cell = self.patch.per_metre().inverse();
        let metres = DVec2::new(per_cell.x_axis.length(), per_cell.y_axis.length()).as_vec2();
        self.patch.on_grid.map(|_| CellHeights { height: |cell| self.stitched.texel(cell), metres })
    }

    /// Moves each place that lies on a wall of a raster's own grid onto the face of its cell, and the `corners` around
    /// them as far as that may take them.
    pub fn move_to_footholds(&self, places: &mut [Vec2], corners: &mut [Vec2; 2]) {
        let Some(cells) = self.own_cells() else { return };
        *corners = [corners[0].min(corners[0].floor() + 0.5), corners[1].max(corners[1].floor() + 0.5)];
        parallel::for_each_run(places, RUN, |_, places| {
            places.iter_mut().for_each(|place| *place = cells.foothold(*place - 0.5) + 0.5);
        });
    }

    /// Fills `levels` with the heights at the first places. Unknown ground is NaN.
    pub fn levels(&self, places: &[Vec2], levels: &mut [f32]) {
        if let Some(cells) = self.own_cells() {
            let known = |level: f32| if Tile::is_ground(level) { level } else { f32::NAN };
            return levels.iter_mut().zip(places).for_each(|(level, &place)| *level = known(cells.level(place - 0.5)));
        }
        for (levels, places) in levels.chunks_mut(LANES).zip(places.chunks(LANES)) {
            levels.copy_from_slice(&self.heights(places, |_| Vec2::ZERO).0[..levels.len()]);
        }
    }

    /// The heights at up to sixteen places, each moved by a step.
    fn heights(&self, places: &[Vec2], step: impl Fn(usize) -> Vec2) -> Lanes {
        let at = each(|lane| places[lane.min(places.len() - 1)] + step(lane));
        self.stitched.heights(Lanes(each(|lane| at[lane].x)), Lanes(each(|lane| at[lane].y)))
    }

    pub fn has_cover(&self) -> bool {
        self.tiles.tiles.iter().any(|tile| tile.cover().is_some())
    }

    /// The metres of canopy, which lets no sun through, above where one stands at a place.
    pub fn cover(&self, place: Vec2) -> f32 {
        let position = self.patch.area.centre.0 + place.as_dvec2() / self.patch.texels();
        match self.tiles.texel((self.tiles.texel_at(position) + 0.5).as_ivec2()).1 {
            nearest if nearest == 0.0 || self.patch.on_grid.is_some() => nearest,
            _ => self.tiles.cover(position),
        }
    }

    /// The rise over run toward true east and south at each place.
    pub fn gradients(&self, places: &[Vec2], slopes: Slopes, steps: &[[Vec2; 2]]) -> Vec<Vec2> {
        let mut gradients = vec![Vec2::ZERO; if slopes == Slopes::None { 0 } else { places.len() }];
        let (cells, to_metres) = (self.own_cells(), self.patch.per_metre().transpose().as_mat2());
        parallel::for_each_run(&mut gradients, RUN, |run, gradients| {
            let places = &places[run * RUN..][..gradients.len()];
            match (&cells, slopes) {
                (Some(cells), _) => gradients
                    .iter_mut()
                    .zip(places)
                    .for_each(|(own, &place)| *own = to_metres * cells.rises(place - 0.5)),
                (None, Slopes::OfRelief(pixel)) => self.across(places, |_| relief_steps(&self.patch, pixel), gradients),
                (None, _) => self.across(places, |point| steps[run * RUN + point], gradients),
            }
        });
        gradients
    }

    /// The gradients on the Mercator square, from the heights at both ends of the two `steps` that go with each place.
    /// Those need not be at right angles. Where one end is unknown, the place itself stands in.
    fn across(&self, places: &[Vec2], steps: impl Fn(usize) -> [Vec2; 2], gradients: &mut [Vec2]) {
        let (centre, texels) = (self.patch.area.centre.0, self.patch.texels());
        let metres = |south: f64| {
            (Mercator(centre + DVec2::Y * south / texels).to_lon_lat().metres_per_unit() / texels).as_vec2()
        };
        let (texel, growth) = (metres(0.0), metres(0.5) - metres(-0.5));
        for (group, (places, gradients)) in places.chunks(LANES).zip(gradients.chunks_mut(LANES)).enumerate() {
            let steps = each(|lane| steps(group * LANES + lane.min(places.len() - 1)));
            let middle = self.heights(places, |_| Vec2::ZERO);
            let ends = [0, 1].map(|axis| [-1.0, 1.0].map(|side| self.heights(places, |lane| steps[lane][axis] * side)));
            for (lane, (place, gradient)) in places.iter().zip(gradients).enumerate() {
                let rises = [0, 1].map(|axis| match ends[axis].each_ref().map(|end| end.0[lane] - middle.0[lane]) {
                    [back, on] if (back + on).is_finite() => (on - back) / 2.0,
                    [back, on] => [-back, on].into_iter().find(|rise| rise.is_finite()).unwrap_or(0.0),
                });
                let [first, second] = steps[lane].map(|step| step * (texel + growth * place.y));
                let found = (first.perp() * rises[1] - second.perp() * rises[0]) / first.perp_dot(second);
                *gradient = if found.is_finite() { found } else { Vec2::ZERO };
            }
        }
    }
}
