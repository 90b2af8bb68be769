//! Tiles stitched into one texture a zoom.

use std::{collections::HashMap, sync::Arc, time::Duration};

use glam::{DMat2, DVec2, IVec2, UVec2};
use web_time::Instant;

use super::{
    RenderError,
    gl::{Format, Gl, Pass, Texture},
    uniforms as u,
};
use crate::{
    geo::{Area, Mercator, TILE_SIZE, TileId, TileRange, texels_at},
    terrain::Tile,
    visibility::{HeightRange, Patch, Ring},
};

/// Sheets that a view has shrunk in are kept, since a new one must be filled again, until they have so many places too many.
const SPARE_TILES: i32 = 48;

/// How close a tile on offer is to the real one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freshness {
    /// Nothing has arrived yet: a void.
    Awaited,
    /// Enlarged from this coarser zoom while the real one loads.
    StandIn(u8),
    /// It could not be loaded: a void.
    Failed,
    Exact,
}

/// Tiles that can be had without waiting.
pub trait TileSupply {
    fn freshness(&self, id: TileId) -> Freshness;
    /// The tile that `freshness` has just described.
    fn tile(&self, id: TileId, freshness: Freshness) -> Option<Arc<Tile>>;

    /// Whether ground under a tile's cover is to be shown in shade.
    fn is_covered(&self) -> bool {
        false
    }
}

impl TileSupply for HashMap<TileId, Arc<Tile>> {
    fn freshness(&self, id: TileId) -> Freshness {
        if self.contains_key(&id) { Freshness::Exact } else { Freshness::Failed }
    }

    fn tile(&self, id: TileId, _: Freshness) -> Option<Arc<Tile>> {
        self.get(&id).cloned()
    }
}

/// The height textures of all rings in use.
#[derive(Default)]
pub struct Atlas {
    sheets: HashMap<u8, Sheet>,
    /// Whether each sheet also has the [peaks](Tile::peaks) of its tiles.
    has_peaks: bool,
    /// Counts the uploads, so that whatever was made from older heights can tell.
    pub revision: u64,
    /// The rings that were stitched last, with their lowest and highest ground, once no better tile can come.
    settled: Vec<(Ring, [f32; 2])>,
}

/// A texture in which tile (x, y) has its place modulo the texture's size.
struct Sheet {
    texture: Texture,
    peaks: Option<Texture>,
    capacity: IVec2,
    slots: Vec<Option<Slot>>,
}

#[derive(Clone, Copy)]
struct Slot {
    at: IVec2,
    freshness: Freshness,
    lowest: f32,
    highest: f32,
}

/// What [`Atlas::stitch`] got done.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stitched {
    /// Some places still hold other ground or none, so nothing may be shaded yet.
    Partly,
    /// Every place holds its own ground, but better tiles are waiting.
    Roughly,
    Fully,
}

/// The places of a ring's tiles that its ground touches. A turned view leaves the corners out.
pub fn places(ring: &Ring) -> impl Iterator<Item = IVec2> {
    let side = 1.0 / f64::from(1 << ring.tiles.zoom);
    let touched = ring.area.grown(side / 2.0 * ring.area.right.abs().element_sum());
    ring.tiles
        .places()
        .filter(move |at| touched.local(Mercator((at.as_dvec2() + 0.5) * side)).abs().max_element() <= 1.0)
}

/// Whether some of a ring has not arrived in any form.
pub fn awaits(ring: &Ring, supply: &impl TileSupply) -> bool {
    let mut tiles = places(ring).filter_map(|at| TileId::wrapped(ring.tiles.zoom, at));
    tiles.any(|id| supply.freshness(id) == Freshness::Awaited)
}

impl Atlas {
    pub fn with_peaks() -> Self {
        Self { has_peaks: true, ..Self::default() }
    }

    pub fn heights(&self, zoom: u8) -> Option<&Texture> {
        Some(&self.sheets.get(&zoom)?.texture)
    }

    pub fn peaks(&self, zoom: u8) -> Option<&Texture> {
        self.sheets.get(&zoom)?.peaks.as_ref()
    }

    /// Uploads those tiles of `rings` that are not in place yet, for about `budget` at most.
    pub fn stitch(
        &mut self,
        gl: &Gl,
        rings: &[Ring],
        supply: &impl TileSupply,
        budget: Duration,
    ) -> Result<Stitched, RenderError> {
        if !rings.is_empty() && self.settled.iter().map(|(ring, _)| ring).eq(rings) {
            return Ok(Stitched::Fully);
        }
        self.settled.clear();
        let start = Instant::now();
        self.make_room(gl, rings)?;
        let (mut jobs, mut exact) = (Vec::new(), true);
        for ring in rings {
            let (zoom, sheet) = (ring.tiles.zoom, &self.sheets[&ring.tiles.zoom]);
            for at in places(ring) {
                let id = TileId::wrapped(zoom, at);
                let offered = id.map_or(Freshness::Exact, |id| supply.freshness(id));
                exact &= offered == Freshness::Exact;
                match sheet.slot(at).map(|slot| slot.freshness) {
                    Some(held) if held == offered || held == Freshness::Exact => {}
                    held => jobs.push((
                        held.is_some_and(|held| held != Freshness::Awaited),
                        zoom,
                        at.to_array(),
                        id,
                        offered,
                    )),
                }
            }
        }
        jobs.sort_unstable_by_key(|&(in_place, zoom, at, ..)| (in_place, zoom, at));
        jobs.dedup();
        for (index, &(in_place, zoom, at, id, freshness)) in jobs.iter().enumerate() {
            if index > 0 && start.elapsed() > budget {
                return Ok(if in_place { Stitched::Roughly } else { Stitched::Partly });
            }
            let tile = id.and_then(|id| supply.tile(id, freshness)).unwrap_or_else(Tile::void);
            self.sheets.entry(zoom).and_modify(|sheet| sheet.put(at.into(), &tile, freshness, supply.is_covered()));
            self.revision += 1;
        }
        if exact {
            self.settled = rings.iter().map(|ring| (*ring, self.bounds(ring))).collect();
        }
        Ok(Stitched::Fully)
    }

    fn make_room(&mut self, gl: &Gl, rings: &[Ring]) -> Result<(), RenderError> {
        let mut extents = HashMap::<u8, (DVec2, DVec2)>::new();
        for ring in rings {
            let (min, max) = ring.area.extent();
            let extent = extents.entry(ring.tiles.zoom).or_insert((min, max));
            *extent = (extent.0.min(min), extent.1.max(max));
        }
        // Room for the extent at any offset from the tile grid, so that a pan never needs a new texture.
        let capacity_for =
            |zoom: u8, (min, max): (DVec2, DVec2)| ((max - min) * f64::from(1 << zoom)).ceil().as_ivec2() + 1;
        self.sheets.retain(|&zoom, sheet| {
            let needed = |&(min, max): &(DVec2, DVec2)| TileRange::covering(Area::between(min, max), zoom).size();
            extents.get(&zoom).is_some_and(|extent| sheet.capacity.cmpge(needed(extent)).all())
        });
        let spare = |zoom: u8, sheet: &Sheet| {
            sheet.capacity.element_product() - capacity_for(zoom, extents[&zoom]).element_product()
        };
        if self.sheets.iter().map(|(&zoom, sheet)| spare(zoom, sheet).max(0)).sum::<i32>() > SPARE_TILES {
            self.sheets.retain(|&zoom, sheet| spare(zoom, sheet) <= 0);
        }
        for (&zoom, &extent) in &extents {
            if !self.sheets.contains_key(&zoom) {
                let capacity = capacity_for(zoom, extent);
                let texture = Texture::new(gl, Format::Heights, capacity.as_uvec2() * TILE_SIZE as u32)?;
                let peaks =
                    self.has_peaks.then(|| Texture::new(gl, Format::Heights, texture.size() / Tile::SQUARE as u32));
                let slots = vec![None; capacity.element_product() as usize];
                self.sheets.insert(zoom, Sheet { texture, peaks: peaks.transpose()?, capacity, slots });
            }
        }
        Ok(())
    }

    /// Forgets which tiles are in place, for they belong to another terrain.
    pub fn invalidate(&mut self) {
        self.sheets.values_mut().for_each(|sheet| sheet.slots.fill(None));
        self.settled.clear();
    }

    /// The lowest and the highest ground of a ring.
    fn bounds(&self, ring: &Ring) -> [f32; 2] {
        if let Some(&(_, bounds)) = self.settled.iter().find(|(settled, _)| settled == ring) {
            return bounds;
        }
        let sheet = self.sheets.get(&ring.tiles.zoom);
        let slots = places(ring).filter_map(|at| sheet?.slot(at));
        slots.fold([f32::INFINITY, Tile::VOID], |[low, high], slot| [low.min(slot.lowest), high.max(slot.highest)])
    }

    pub fn range(&self, rings: &[Ring]) -> HeightRange {
        let lowest = rings.first().map_or(f32::INFINITY, |ring| self.bounds(ring)[0]);
        HeightRange { lowest: lowest.into(), highest: rings.iter().map(|ring| self.bounds(ring)[1].into()).collect() }
    }

    /// Sets `_ring.glsl` up for a frame at the patch's centre whose first axis runs along `forward`.
    pub fn bind(&self, pass: &mut Pass, ring: &Ring, patch: &Patch, forward: DVec2) {
        let Some((texture, origin, axes)) = self.mapping(ring, patch, forward) else { return };
        pass.texture(u::HEIGHTS, texture)
            .set(u::RING_SIZE, texture.size().as_dvec2())
            .set(u::RING_ORIGIN, origin)
            .set(u::RING_AXES, axes);
    }

    /// A ring's texture, and the origin and the axes in it of the same frame.
    pub fn mapping(&self, ring: &Ring, patch: &Patch, forward: DVec2) -> Option<(&Texture, DVec2, DMat2)> {
        let sheet = self.sheets.get(&ring.tiles.zoom)?;
        let size = sheet.texture.size().as_dvec2();
        let per_unit = texels_at(ring.tiles.zoom) / size;
        let turn = DMat2::from_cols(forward, forward.perp());
        let origin = (patch.area.centre.0 * per_unit).rem_euclid(DVec2::ONE);
        Some((&sheet.texture, origin, DMat2::from_diagonal(per_unit / patch.texels()) * turn))
    }
}

impl Sheet {
    fn index(&self, at: IVec2) -> usize {
        let place = at.rem_euclid(self.capacity);
        (place.y * self.capacity.x + place.x) as usize
    }

    fn slot(&self, at: IVec2) -> Option<Slot> {
        self.slots[self.index(at)].filter(|slot| slot.at == at)
    }

    fn put(&mut self, at: IVec2, tile: &Tile, freshness: Freshness, covered: bool) {
        let (index, side) = (self.index(at), TILE_SIZE as u32);
        let void_already = self.slots[index].is_some_and(|slot| slot.highest == Tile::VOID);
        if !(void_already && tile.highest() == Tile::VOID) {
            let marked = covered.then(|| tile.heights_marked());
            let heights = marked.as_deref().unwrap_or(tile.heights());
            self.texture.write(at.rem_euclid(self.capacity).as_uvec2() * side, UVec2::splat(side), heights);
            if let Some(peaks) = &self.peaks {
                let side = side / Tile::SQUARE as u32;
                peaks.write(at.rem_euclid(self.capacity).as_uvec2() * side, UVec2::splat(side), tile.peaks());
            }
        }
        self.slots[index] = Some(Slot { at, freshness, lowest: tile.lowest(), highest: tile.highest() });
    }
}
