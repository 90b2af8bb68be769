//! What stands near the eye: exact buildings and trees, and crowns from rasters.
//!
//! Within the rings of zoom 14 and finer, about 1.5 km, a line of sight reads heights without the things, and meets
//! those exactly. Beyond that it reads the heights that show them.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
    sync::Arc,
};

use futures::future::{try_join, try_join_all};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Light, Ray};
use crate::{
    geo::{Mercator, OPTICAL_RADIUS, TileId},
    terrain::{
        Terrain, TerrainError, Thing, Tile,
        buildings::Estimate,
        town::{Crossing, EXACT_ZOOM, GROUND_ZOOM, Hit, Line, Roof, TileBvh, Wall},
    },
    visibility::{Patch, Ring, ring_tiles::RingTiles},
};

pub type Tiles = HashMap<TileId, Arc<Tile>>;

/// Faces that meet leave a gap of fewer degrees.
const CRACK: f32 = 0.02;

/// The heights that lines of sight read.
pub async fn tiles(terrain: &Terrain, ids: impl IntoIterator<Item = TileId>) -> Result<Tiles, TerrainError> {
    let Some(town) = terrain.town() else { return terrain.tiles(ids).await };
    let (near, far): (Vec<_>, Vec<_>) = ids.into_iter().partition(|id| id.z >= EXACT_ZOOM);
    let (mut near, far) = try_join(town.backdrop.tiles(near), terrain.tiles(far)).await?;
    near.extend(far);
    Ok(near)
}

/// Something that a ray meets with sky beneath it: a crown, a raised part, a balcony or eaves.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Overhang<Maker> {
    /// The altitudes of its lower and its upper edge, in degrees.
    pub low: f32,
    pub high: f32,
    /// What passes it.
    pub light: Light,
    /// In metres.
    pub distance: f32,
    /// The building or the tree that it is part of. A crown from a raster has none.
    pub maker: Option<Maker>,
}

impl<Maker> Overhang<Maker> {
    pub fn is_crown(&self) -> bool {
        self.light != Light::Hidden
    }
}

/// All that hides the sky along one ray.
#[derive(Clone)]
pub struct Obstructions<'a> {
    /// The skyline's rise over run, the metres to it, and the thing that makes it.
    pub slope: f64,
    pub distance: f64,
    pub maker: Option<&'a Arc<Thing>>,
    /// These may overlap each other and the skyline.
    pub overhangs: Vec<Overhang<&'a Arc<Thing>>>,
}

impl Obstructions<'_> {
    /// A skyline at a slope, without anything that makes it.
    pub fn at(slope: f64, distance: f64) -> Self {
        Self { slope, distance, maker: None, overhangs: Vec::new() }
    }

    /// The skyline's altitude in degrees.
    pub fn altitude(&self) -> f64 {
        self.slope.atan().to_degrees()
    }

    /// Whether anything solid has sky beneath it.
    pub fn has_solid_overhangs(&self) -> bool {
        self.overhangs.iter().any(|overhang| !overhang.is_crown())
    }

    /// Cuts the overhangs so that they overlap nothing. Of two, the one that lets less light through wins, and then
    /// the nearer.
    pub fn without_overlaps(mut self) -> Self {
        if self.overhangs.is_empty() {
            return self;
        }
        self.overhangs.sort_by(|a, b| a.low.total_cmp(&b.low));
        let mut skyline = self.altitude() as f32;
        for overhang in &self.overhangs {
            if !overhang.is_crown() && overhang.low <= skyline + CRACK && overhang.high > skyline {
                (skyline, self.slope) = (overhang.high, f64::from(overhang.high).to_radians().tan());
                (self.distance, self.maker) = (overhang.distance.into(), overhang.maker);
            }
        }
        self.overhangs.retain(|overhang| overhang.high > skyline);
        self.overhangs.sort_by(|a, b| a.light.cmp(&b.light).then(a.distance.total_cmp(&b.distance)));
        let mut kept: Vec<Overhang<_>> = Vec::new();
        for overhang in self.overhangs {
            let (mut low, count) = (overhang.low.max(skyline), kept.len());
            for index in 0..=count {
                let (high, next) = kept[..count].get(index).map_or((90.0, 90.0), |above| (above.low, above.high));
                kept.extend((low < high.min(overhang.high)).then_some(Overhang {
                    low,
                    high: high.min(overhang.high),
                    ..overhang
                }));
                low = low.max(next);
            }
            kept.sort_by(|a, b| a.low.total_cmp(&b.low));
        }
        Self { overhangs: kept, ..self }
    }
}

/// The buildings and trees around a patch.
#[derive(Clone, Default)]
pub struct Vicinity {
    /// Levels of tiles, each with how far it serves in texels of the patch. The nearer level stands on finer ground.
    bvhs: Vec<(f64, Vec<Arc<TileBvh>>)>,
    /// The crowns of the first rings, each with its reach.
    raster_crowns: Vec<(f64, RingTiles)>,
    /// The kinds of light through crowns that a line of sight may meet.
    pub crowns: Vec<Light>,
    zoom: u8,
    /// The heights at which lines of sight meet the buildings that have a guess.
    pub estimate: Estimate,
}

impl Vicinity {
    /// Loads the things that stand on the `tiles` which were read for the patch.
    pub async fn load(terrain: &Terrain, patch: &Patch, rings: &[Ring], tiles: &Tiles) -> Result<Self, TerrainError> {
        let Some(town) = terrain.town() else { return Ok(Self::default()) };
        let mut vicinity = Self { zoom: patch.zoom, ..Self::default() };
        let near = &rings[..rings.iter().take_while(|ring| ring.tiles.zoom >= EXACT_ZOOM).count()];
        if let Some(last) = near.last().filter(|_| town.things.is_some()) {
            let fine = tiles.keys().filter(|id| id.z >= last.tiles.zoom);
            let read: HashSet<_> = fine.map(|id| id.ancestor(last.tiles.zoom)).collect();
            let first = near.iter().find(|ring| ring.tiles.zoom <= GROUND_ZOOM).filter(|&ring| ring != last);
            for ring in first.into_iter().chain([last]) {
                let ids = ring.tiles.ids().filter(|id| read.contains(&id.ancestor(last.tiles.zoom)));
                let mut bvhs = try_join_all(ids.map(|id| terrain.bvh(id))).await?;
                bvhs.retain(|bvh| bvh.len() > 0);
                vicinity.bvhs.push((ring.reach, bvhs));
            }
        }
        if let Some(woods) = if near.is_empty() { &town.canopy } else { &town.woods } {
            for ring in &rings[..near.len().max(1)] {
                let ids: Vec<_> = ring.tiles.ids().filter(|id| tiles.contains_key(id)).collect();
                vicinity.raster_crowns.push((ring.reach, RingTiles::new(ring.tiles, &woods.tiles(ids).await?)));
            }
        }
        let has_evergreens = vicinity.bvhs.iter().flat_map(|(_, bvhs)| bvhs).any(|it| it.has_evergreens)
            || vicinity.raster_crowns.iter().any(|(_, crown_tiles)| crown_tiles.has_evergreens());
        vicinity.crowns.extend(has_evergreens.then_some(Light::Evergreen));
        vicinity.crowns.extend(town.canopy.as_ref().map(|_| Light::Deciduous));
        Ok(vicinity)
    }

    /// Whether another estimate would change any building.
    pub fn has_spread(&self) -> bool {
        self.bvhs.iter().flat_map(|(_, bvhs)| bvhs).any(|bvh| bvh.has_spread)
    }

    fn nearest(&self) -> impl Iterator<Item = &Arc<TileBvh>> {
        self.bvhs.iter().take(1).flat_map(|(_, bvhs)| bvhs)
    }

    /// As [`TileBvh::roofs`], for a position in the patch.
    pub fn roofs(&self, at: Mercator) -> impl Iterator<Item = Roof<'_>> {
        self.nearest().flat_map(move |bvh| bvh.roofs(at.0))
    }

    /// The highest roof at a position in the patch.
    pub fn roof(&self, at: Mercator) -> Option<Roof<'_>> {
        self.roofs(at).max_by(|a, b| a.level.total_cmp(&b.level))
    }

    /// The same without the raised parts that are above a level.
    pub fn roof_at(&self, at: Mercator, level: f64) -> Option<Roof<'_>> {
        self.roofs(at).filter(|roof| !roof.clears(level)).max_by(|a, b| a.level.total_cmp(&b.level))
    }

    /// As [`TileBvh::crossings`], the nearest first.
    pub fn crossings(&self, at: Mercator, heading: Vec2, range: Range<f32>, level: f32) -> Vec<Crossing<'_>> {
        let mut found: Vec<_> = self.nearest().flat_map(|bvh| bvh.crossings(at.0, heading, &range, level)).collect();
        found.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        found
    }

    /// As [`TileBvh::walls`].
    pub fn walls(&self, at: Mercator, within: f32, facing: Vec2) -> impl Iterator<Item = Wall<'_>> {
        self.nearest().flat_map(move |bvh| bvh.walls(at.0, within, facing))
    }

    /// Adds the things along a ray from `eye` metres above sea level.
    pub fn meet<'a>(&'a self, ray: &Ray, eye: f64, seen: &mut Obstructions<'a>) {
        let (mut from, texel) = (0.0, ray.texel(self.zoom));
        for (reach, bvhs) in &self.bvhs {
            let range = (std::mem::replace(&mut from, reach * texel), from);
            let line = Line { origin: ray.at(0.0), per_metre: ray.heading(), eye, range, estimate: self.estimate };
            for bvh in bvhs {
                bvh.cross(&line, seen.slope as f32, |Hit { thing, distance, low, high }| {
                    // A solid that reaches down to another is part of the skyline, which rules out what is behind it.
                    // Without a maker, the slope is only that from which the search began.
                    let joins = |low: f32| seen.maker.is_some() && low <= seen.slope as f32 + CRACK.to_radians();
                    if let Some(low) = low.filter(|&low| thing.is_tree() || !joins(low)) {
                        let [low, high] = [low, high].map(|slope| slope.atan().to_degrees());
                        let light = if thing.is_tree() { Light::of_crown(thing.is_evergreen()) } else { Light::Hidden };
                        seen.overhangs.push(Overhang { low, high, light, distance, maker: Some(thing) });
                    } else if f64::from(high) > seen.slope {
                        (seen.slope, seen.distance, seen.maker) = (high.into(), distance.into(), Some(thing));
                    }
                    seen.slope as f32
                });
            }
        }
    }

    /// Adds the crowns of rasters that rise above the skyline. Each half texel along the ray is a column of leaves.
    pub fn meet_raster_crowns(&self, ray: &Ray, eye: f64, seen: &mut Obstructions<'_>) {
        const RUN: usize = 24;
        let slope = |level: f32, distance: f64| (f64::from(level) - eye) / distance - distance / (2.0 * OPTICAL_RADIUS);
        let (mut from, mut bands) = (1e-3, Vec::<([f64; 3], Light)>::new());
        for (reach, crown_tiles) in &self.raster_crowns {
            let (step, to) = (ray.texel(crown_tiles.zoom) / 2.0, reach * ray.texel(self.zoom));
            for run in 0..((to - from) / step / RUN as f64).ceil() as usize {
                let [start, end] = [run, run + 1].map(|run| from + (run * RUN) as f64 * step);
                let peak = crown_tiles.peak(ray.at(start), ray.at(end));
                if slope(peak, start).max(slope(peak, end)) <= seen.slope {
                    continue;
                }
                for near in (0..RUN).map(|index| start + index as f64 * step) {
                    let Some(([underside, top], is_evergreen)) = crown_tiles.crown(ray.at(near + step / 2.0)) else {
                        continue;
                    };
                    let light = Light::of_crown(is_evergreen);
                    let low = slope(underside, near).min(slope(underside, near + step));
                    let high = slope(top, near).max(slope(top, near + step));
                    match bands.last_mut() {
                        _ if high <= seen.slope => {}
                        Some((last, own)) if *own == light && low <= last[1] && high >= last[0] => {
                            *last = [low.min(last[0]), high.max(last[1]), last[2]]
                        }
                        _ => bands.push(([low, high, near], light)),
                    }
                }
            }
            from = to;
        }
        let degrees = |slope: f64| slope.atan().to_degrees() as f32;
        seen.overhangs.extend(bands.into_iter().map(|([low, high, distance], light)| Overhang {
            low: degrees(low),
            high: degrees(high),
            light,
            distance: distance as f32,
            maker: None,
        }));
    }
}
