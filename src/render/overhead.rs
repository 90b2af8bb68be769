//! The crowns and the raised solids around each plate, which `shaders/_overhead.glsl` marches through.

use std::{sync::Arc, time::Duration};

use glam::{DMat2, DVec2, DVec4, UVec2};

use super::{
    Freshness, RenderError, TileSupply,
    atlas::{Atlas, places},
    ceiling::bind_sweep,
    constants::{DEPTH_UNIT, EVERGREEN, OPAQUE, OVERHEAD_CELL},
    gl::{Format, Gl, Pass, Target, Texture},
    programs::{Kind, Programs},
    sweep::Sweep,
    uniforms as u,
};
use crate::{
    geo::{TileId, TileRange, texels_at},
    sun::Sun,
    terrain::{
        Foliage, Tile,
        town::{CROWN_REACH, EXACT_ZOOM, Layers, is_evergreen},
    },
    visibility::{HeightRange, Patch, Ring},
};

/// Outlines are drawn no finer.
const FINEST_ZOOM: u8 = 20;

/// A texel is then 19 m at most, so coarser plates would show few trees, and no shadow of theirs.
const COARSEST_ZOOM: u8 = 13;

pub struct Overhead {
    atlas: Atlas,
    /// None without trees.
    foliage: Option<Foliage>,
    /// For a plate that is too coarse to have any.
    no_spans: Texture,
    no_ceiling: Texture,
}

/// The rings of a ray's four legs, each of which ends at its ring's reach. Every other zoom serves as many of its own
/// texels as the last does. Where there are fewer zooms, the nearest legs share the finest.
pub fn rings_of(patch: &Patch) -> Option<[Ring; 4]> {
    let finest = patch.zoom.min(FINEST_ZOOM);
    let ring = |leg: u8| {
        let wanted = EXACT_ZOOM + 2 * (3 - leg);
        let (zoom, reach) = (wanted.min(finest), CROWN_REACH / texels_at(wanted));
        // The ceiling's pass looks a square of peaks aside.
        let area = patch.area.grown(reach + 2.0 * Tile::SQUARE as f64 / texels_at(zoom));
        Ring { tiles: TileRange::covering(area, zoom), area, reach: reach * patch.texels() }
    };
    (finest >= COARSEST_ZOOM).then(|| [0, 1, 2, 3].map(ring))
}

impl Overhead {
    pub fn new(gl: &Gl, foliage: Option<Foliage>) -> Result<Self, RenderError> {
        Ok(Self {
            atlas: Atlas::with_peaks(),
            foliage,
            no_spans: Texture::new(gl, Format::Heights, UVec2::ONE)?,
            no_ceiling: Texture::new(gl, Format::Words, UVec2::ONE)?,
        })
    }

    /// Whether the tiles that have come hold anything.
    pub fn is_needed(rings: &[Ring], supply: &impl TileSupply) -> bool {
        let ids = |ring: &Ring| places(ring).filter_map(|at| TileId::wrapped(ring.tiles.zoom, at)).collect::<Vec<_>>();
        let mut arrived = rings.iter().flat_map(ids).filter(|&id| supply.freshness(id) == Freshness::Exact);
        arrived.any(|id| supply.tile(id, Freshness::Exact).is_some_and(|tile| tile.highest() != Tile::VOID))
    }

    /// Uploads the tiles that have come. Returns whether there were any.
    pub fn stitch(&mut self, gl: &Gl, rings: &[Ring], supply: &impl TileSupply) -> Result<bool, RenderError> {
        let before = self.atlas.revision;
        self.atlas.stitch(gl, rings, &Packed(supply), Duration::MAX)?;
        Ok(self.atlas.revision != before)
    }

    /// Draws the ceiling that tells in which legs a ray can meet anything: a texel for each cell of a sweep's grid.
    pub fn draw_ceiling(
        &self,
        programs: &Programs,
        (patch, sweep, range): (&Patch, &Sweep, &HeightRange),
        ceiling: &mut Option<Target>,
    ) -> Result<(), RenderError> {
        let cells = |texels: DVec2| (2.0 * texels / cell_of(patch)).as_uvec2() + 1;
        // Room for any azimuth, so that a new time allocates nothing.
        let room = cells(DVec2::splat(sweep.half_size.length()));
        let (target, program) =
            (Target::roomy(ceiling, &programs.gl, Format::Words, room)?, programs.get(Kind::OverheadCeiling)?);
        let mut pass = Pass::offscreen(&program, target, cells(sweep.half_grid));
        bind_sweep(&mut pass, sweep, range);
        self.bind_legs(&mut pass, (patch, sweep, range), Atlas::peaks);
        pass.fill();
        Ok(())
    }

    /// Sets `_overhead.glsl` up. `ceiling` is the one that was drawn for this sweep.
    pub fn bind(&self, pass: &mut Pass, lit: (&Patch, &Sweep, &HeightRange), ceiling: Option<&Target>, sun: Sun) {
        let middle = lit.0.area.centre.to_lon_lat();
        let foliage = self.foliage.unwrap_or_default();
        self.bind_legs(pass, lit, Atlas::heights);
        pass.texture(u::OVERHEAD_CEILING, ceiling.map_or(&self.no_ceiling, |ceiling| ceiling))
            .set(u::RIPPLE, f64::from(self.foliage.is_some()))
            .set(u::PASSING, DVec2::new(foliage.share_of(sun, middle), foliage.passing(true)));
    }

    /// Sets `_overhead_legs.glsl` up, with the `texture` that the atlas has of each zoom.
    fn bind_legs(
        &self,
        pass: &mut Pass,
        (patch, sweep, range): (&Patch, &Sweep, &HeightRange),
        texture: impl Fn(&Atlas, u8) -> Option<&Texture>,
    ) {
        let [mut easts, mut souths, mut scales, mut reaches] = [DVec4::ONE; 4];
        let mut tops = DVec4::splat(Tile::VOID.into());
        let rings = rings_of(patch);
        for (leg, sampler) in [u::LEG_0, u::LEG_1, u::LEG_2, u::LEG_3].into_iter().enumerate() {
            let ring = rings.map(|rings| rings[leg]);
            let found = ring.and_then(|ring| Some((ring, self.atlas.mapping(&ring, patch, sweep.forward)?)));
            pass.texture(
                sampler,
                ring.and_then(|ring| texture(&self.atlas, ring.tiles.zoom)).unwrap_or(&self.no_spans),
            );
            if let Some((ring, (heights, origin, _))) = found {
                (easts[leg], souths[leg]) = (origin * heights.size().as_dvec2()).into();
                (scales[leg], reaches[leg]) = (texels_at(ring.tiles.zoom) / patch.texels(), ring.reach);
                tops[leg] = self.atlas.range(&[ring]).highest[0];
            }
        }
        pass.set(u::LEG_TURN, DMat2::from_cols(sweep.forward, sweep.forward.perp()))
            .set(u::LEG_EASTS, easts)
            .set(u::LEG_SOUTHS, souths)
            .set(u::LEG_SCALES, scales)
            .set(u::LEG_REACHES, reaches)
            .set(u::LEG_TOPS, tops)
            .set(u::LOWEST_EYE, range.lowest);
    }
}

/// The side of a cell of the ceiling, in the patch's texels.
fn cell_of(patch: &Patch) -> f64 {
    OVERHEAD_CELL * f64::from(1 << patch.zoom.saturating_sub(FINEST_ZOOM))
}

/// Tiles with each span's kind and depth in the lowest ten bits of its top. At 4,000 m that moves the top by 0.125 m.
struct Packed<'a, S>(&'a S);

impl<S: TileSupply> TileSupply for Packed<'_, S> {
    fn freshness(&self, id: TileId) -> Freshness {
        // A stand-in is interpolated, which would give each crown a skirt.
        Some(self.0.freshness(id)).filter(|&it| it == Freshness::Exact).unwrap_or(Freshness::Awaited)
    }

    fn tile(&self, id: TileId, freshness: Freshness) -> Option<Arc<Tile>> {
        let tile = self.0.tile(id, freshness)?;
        let steps = |depth: f32| (depth / DEPTH_UNIT as f32).sqrt().round() as u32;
        let packed = |(top, &depth): (&f32, &f32)| {
            let code = match depth - Layers::OPAQUE {
                depth @ 0.0.. => OPAQUE | steps(depth).min(OPAQUE - 1),
                _ => steps(depth).min(EVERGREEN - 1) | if is_evergreen(depth) { EVERGREEN } else { 0 },
            };
            // The nearest number that ends in those bits.
            f32::from_bits((top.to_bits() + OPAQUE).saturating_sub(code) & !(2 * OPAQUE - 1) | code)
        };
        Some(Arc::new(Tile::new(tile.heights().iter().zip(tile.cover()?).map(packed).collect())))
    }
}
