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
        town::{Crossing, EXACT_ZOOM, GROUND_ZOOM, Hit, Line, Quarter, Roof, Wall},
    },
    visibility::{Patch, Ring, layer::Layer},
};

pub type Tiles = HashMap<TileId, Arc<Tile>>;

/// The heights that lines of sight read.
pub async fn tiles(terrain: &Terrain, ids: impl IntoIterator<Item = TileId>) -> Result<Tiles, TerrainError> {
    let Some(town) = terrain.town() else { return terrain.tiles(ids).await };
    let (near, far): (Vec<_>, Vec<_>) = ids.into_iter().partition(|id| id.z >= EXACT_ZOOM);
    let (mut near, far) = try_join(town.backdrop.tiles(near), terrain.tiles(far)).await?;
    near.extend(far);
    Ok(near)
}

/// A crown or an overhang, with sky beneath it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Veil<Maker> {
    /// Its altitudes in degrees.
    pub low: f32,
    pub high: f32,
    /// What passes it.
    pub light: Light,
    /// In metres.
    pub distance: f32,
    /// None for a crown of a raster.
    pub maker: Option<Maker>,
}

impl<Maker> Veil<Maker> {
    pub fn is_crown(&self) -> bool {
        self.light != Light::Hidden
    }
}

/// All that hides the sky along one ray.
#[derive(Clone)]
pub struct Sightline<'a> {
    /// The skyline's rise over run, the metres to it, and the thing that makes it.
    pub slope: f64,
    pub distance: f64,
    pub maker: Option<&'a Arc<Thing>>,
    /// They may overlap each other and the skyline.
    pub veils: Vec<Veil<&'a Arc<Thing>>>,
}

impl Sightline<'_> {
    /// A skyline at a slope, without anything that makes it.
    pub fn at(slope: f64, distance: f64) -> Self {
        Self { slope, distance, maker: None, veils: Vec::new() }
    }

    /// The skyline's altitude in degrees.
    pub fn altitude(&self) -> f64 {
        self.slope.atan().to_degrees()
    }

    /// The same with veils that overlap nothing: what lets less light through comes first, and the nearer before the farther.
    pub fn settled(mut self) -> Self {
        /// Faces that meet leave a gap of fewer degrees.
        const CRACK: f32 = 0.02;
        if self.veils.is_empty() {
            return self;
        }
        self.veils.sort_by(|a, b| a.low.total_cmp(&b.low));
        let mut skyline = self.altitude() as f32;
        for veil in &self.veils {
            if !veil.is_crown() && veil.low <= skyline + CRACK && veil.high > skyline {
                (skyline, self.slope) = (veil.high, f64::from(veil.high).to_radians().tan());
                (self.distance, self.maker) = (veil.distance.into(), veil.maker);
            }
        }
        self.veils.sort_by(|a, b| a.light.cmp(&b.light).then(a.distance.total_cmp(&b.distance)));
        let mut kept: Vec<Veil<_>> = Vec::new();
        for veil in self.veils {
            let (mut low, count) = (veil.low.max(skyline), kept.len());
            for index in 0..=count {
                let (high, next) = kept[..count].get(index).map_or((90.0, 90.0), |above| (above.low, above.high));
                kept.extend((low < high.min(veil.high)).then_some(Veil { low, high: high.min(veil.high), ..veil }));
                low = low.max(next);
            }
            kept.sort_by(|a, b| a.low.total_cmp(&b.low));
        }
        Self { veils: kept, ..self }
    }
}

/// The surroundings of a patch beside its heights.
#[derive(Clone, Default)]
pub struct Vicinity {
    /// The nearer quarters stand on finer ground. Each level serves out to a ring's reach, in texels of the patch.
    quarters: Vec<(f64, Vec<Arc<Quarter>>)>,
    /// The crowns of the first rings, each with its reach.
    woods: Vec<(f64, Layer)>,
    /// The kinds of light through crowns that a line of sight may meet.
    pub crowns: Vec<Light>,
    zoom: u8,
    /// The heights at which lines of sight meet the buildings that have a guess.
    pub estimate: Estimate,
}

impl Vicinity {
    /// It reaches as far as the `tiles` that were read for the patch.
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
                let mut quarters = try_join_all(ids.map(|id| terrain.quarter(id))).await?;
                quarters.retain(|quarter| quarter.len() > 0);
                vicinity.quarters.push((ring.reach, quarters));
            }
        }
        if let Some(woods) = if near.is_empty() { &town.canopy } else { &town.woods } {
            for ring in &rings[..near.len().max(1)] {
                let ids: Vec<_> = ring.tiles.ids().filter(|id| tiles.contains_key(id)).collect();
                vicinity.woods.push((ring.reach, Layer::new(ring.tiles, &woods.tiles(ids).await?)));
            }
        }
        let has_evergreens = vicinity.quarters.iter().flat_map(|(_, quarters)| quarters).any(|it| it.has_evergreens)
            || vicinity.woods.iter().any(|(_, layer)| layer.has_evergreens());
        vicinity.crowns.extend(has_evergreens.then_some(Light::Evergreen));
        vicinity.crowns.extend(town.canopy.as_ref().map(|_| Light::Deciduous));
        Ok(vicinity)
    }

    /// Whether another estimate would change any building.
    pub fn has_spread(&self) -> bool {
        self.quarters.iter().flat_map(|(_, quarters)| quarters).any(|quarter| quarter.has_spread)
    }

    fn nearest(&self) -> impl Iterator<Item = &Arc<Quarter>> {
        self.quarters.iter().take(1).flat_map(|(_, quarters)| quarters)
    }

    /// As [`Quarter::roofs`], for a position in the patch.
    pub fn roofs(&self, at: Mercator) -> impl Iterator<Item = Roof<'_>> {
        self.nearest().flat_map(move |quarter| quarter.roofs(at.0))
    }

    /// The highest of them.
    pub fn roof(&self, at: Mercator) -> Option<Roof<'_>> {
        self.roofs(at).max_by(|a, b| a.level.total_cmp(&b.level))
    }

    /// As [`Quarter::crossings`], the nearest first.
    pub fn crossings(&self, at: Mercator, heading: Vec2, stretch: Range<f32>, level: f32) -> Vec<Crossing<'_>> {
        let mut found: Vec<_> =
            self.nearest().flat_map(|quarter| quarter.crossings(at.0, heading, &stretch, level)).collect();
        found.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        found
    }

    /// As [`Quarter::walls`].
    pub fn walls(&self, at: Mercator, within: f32, facing: Vec2) -> impl Iterator<Item = Wall<'_>> {
        self.nearest().flat_map(move |quarter| quarter.walls(at.0, within, facing))
    }

    /// Adds the things along a ray from `eye` metres above sea level.
    pub fn meet<'a>(&'a self, ray: &Ray, eye: f64, seen: &mut Sightline<'a>) {
        let (mut from, texel) = (0.0, ray.texel(self.zoom));
        for (reach, quarters) in &self.quarters {
            let stretch = (std::mem::replace(&mut from, reach * texel), from);
            let line = Line { origin: ray.at(0.0), per_metre: ray.heading(), eye, stretch, estimate: self.estimate };
            for quarter in quarters {
                quarter.cross(&line, seen.slope as f32, |Hit { thing, distance, low, high }| {
                    if let Some(low) = low {
                        let [low, high] = [low, high].map(|slope| slope.atan().to_degrees());
                        let light = if thing.is_tree() { Light::of_crown(thing.is_evergreen()) } else { Light::Hidden };
                        seen.veils.push(Veil { low, high, light, distance, maker: Some(thing) });
                    } else if f64::from(high) > seen.slope {
                        (seen.slope, seen.distance, seen.maker) = (high.into(), distance.into(), Some(thing));
                    }
                    seen.slope as f32
                });
            }
        }
    }

    /// Adds the crowns of rasters that rise above the skyline. Each half texel along the ray is a column of leaves.
    pub fn meet_woods(&self, ray: &Ray, eye: f64, seen: &mut Sightline<'_>) {
        const RUN: usize = 24;
        let slope = |level: f32, distance: f64| (f64::from(level) - eye) / distance - distance / (2.0 * OPTICAL_RADIUS);
        let (mut from, mut bands) = (1e-3, Vec::<([f64; 3], Light)>::new());
        for (reach, layer) in &self.woods {
            let (step, to) = (ray.texel(layer.zoom) / 2.0, reach * ray.texel(self.zoom));
            for run in 0..((to - from) / step / RUN as f64).ceil() as usize {
                let [start, end] = [run, run + 1].map(|run| from + (run * RUN) as f64 * step);
                let peak = layer.peak(ray.at(start), ray.at(end));
                if slope(peak, start).max(slope(peak, end)) <= seen.slope {
                    continue;
                }
                for near in (0..RUN).map(|index| start + index as f64 * step) {
                    let Some(([underside, top], is_evergreen)) = layer.crown(ray.at(near + step / 2.0)) else {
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
        seen.veils.extend(bands.into_iter().map(|([low, high, distance], light)| Veil {
            low: degrees(low),
            high: degrees(high),
            light,
            distance: distance as f32,
            maker: None,
        }));
    }
}
