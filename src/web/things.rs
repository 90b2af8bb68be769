//! The buildings and trees of a tile.

use glam::DVec2;
use js_sys::{Float32Array, Float64Array, Promise, Uint32Array};
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::{calls::unless, terrain::WebTerrain, thrown::Thrown, values::Js};
use crate::{
    geo::{LonLat, Mercator, TileId},
    terrain::{Thing, Tile},
};

/// Buildings and trees as columns, in degrees and in metres. `www/src/mesh/things.ts` takes them apart.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct StandingThings {
    ids: Js<Float64Array>,
    names: Vec<String>,
    grounds: Js<Float32Array>,
    heights: Js<Float32Array>,
    /// 0 for all but a raised prism and a crown.
    undersides: Js<Float32Array>,
    /// NaN for a building.
    trunks: Js<Float32Array>,
    /// The number of each thing's first ring, and then the number of all rings.
    first_rings: Js<Uint32Array>,
    /// Where each ring begins in `rings`, and where the last ends.
    ring_starts: Js<Uint32Array>,
    /// Each corner's longitude and latitude.
    rings: Js<Float64Array>,
    /// Where each thing begins in `triangles`, and where the last ends.
    triangle_starts: Js<Uint32Array>,
    /// Each corner's longitude, latitude and metres above sea level.
    triangles: Js<Float64Array>,
}

impl StandingThings {
    /// Each thing comes with the metres above sea level of its ground.
    fn of(things: &[(&Thing, f32)]) -> Self {
        let (mut first_rings, mut ring_starts, mut triangle_starts) = (vec![0], vec![0], vec![0]);
        let (mut rings, mut triangles) = (Vec::new(), Vec::new());
        for &(thing, ground) in things {
            // Near 180 degrees, a thing may be stored in the next copy of the world.
            let turns = thing.middle().x.floor();
            let degrees = |at: DVec2| {
                let LonLat { lon, lat } = Mercator(at).to_lon_lat();
                [lon - 360.0 * turns, lat]
            };
            for ring in thing.rings() {
                rings.extend(ring.iter().copied().flat_map(degrees));
                ring_starts.push(rings.len() as u32);
            }
            first_rings.push(ring_starts.len() as u32 - 1);
            for corner in thing.triangles().as_flattened() {
                triangles.extend(degrees(corner.truncate()));
                triangles.push(corner.z + f64::from(ground));
            }
            triangle_starts.push(triangles.len() as u32);
        }
        Self {
            ids: things.iter().map(|(thing, _)| thing.id() as f64).collect(),
            names: things.iter().map(|(thing, _)| thing.name.clone()).collect(),
            grounds: things.iter().map(|&(_, ground)| ground).collect(),
            heights: things.iter().map(|(thing, _)| thing.height).collect(),
            undersides: things.iter().map(|(thing, _)| thing.underside().unwrap_or(0.0)).collect(),
            trunks: things.iter().map(|(thing, _)| thing.trunk().unwrap_or(f32::NAN)).collect(),
            first_rings: Js::of(&first_rings),
            ring_starts: Js::of(&ring_starts),
            rings: Js::of(&rings),
            triangle_starts: Js::of(&triangle_starts),
            triangles: Js::of(&triangles),
        }
    }
}

#[wasm_bindgen]
impl WebTerrain {
    /// The things on known ground whose middle lies in a tile.
    pub async fn things(&self, z: u8, x: u32, y: u32, stop: Promise) -> Result<Ts<StandingThings>, Thrown> {
        unless(stop, async {
            let id = TileId { z, x, y };
            let mut things = self.terrain.things(id).await?;
            things.retain(|thing| TileId::containing(Mercator(thing.middle()), z) == id);
            // Two zooms finer is as fine as the shade's ground, from zoom 15 on.
            let grounds = self.terrain.bases(&things, z + 2).await?;
            let standing = things.iter().map(|thing| &**thing).zip(grounds);
            let standing: Vec<_> = standing.filter(|(_, ground)| Tile::is_ground(*ground)).collect();
            Ok(StandingThings::of(&standing).into_ts()?)
        })
        .await
    }
}
