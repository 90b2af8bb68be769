//! The buildings and trees of a tile.

use glam::DVec2;
use js_sys::{Float64Array, Promise};
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::{calls::unless, terrain::WebTerrain, thrown::Thrown, values::Js};
use crate::{
    geo::{LonLat, Mercator, TileId},
    terrain::{Thing, Tile},
};

/// A building or a tree.
#[derive(Serialize, Tsify)]
pub struct StandingThing {
    /// It follows from the shape.
    id: u64,
    /// The file's own text: never put it in a page as HTML.
    name: String,
    /// The metres above sea level of its foot, and from there to its top.
    ground: f32,
    height: f32,
    /// Of a tree, the share of its height at which its crown begins.
    #[tsify(optional)]
    trunk: Option<f32>,
    /// Its outline and then its holes, as longitudes and latitudes. Of a mesh, the convex hull.
    rings: Vec<Js<Float64Array>>,
    /// Of a mesh, each corner's longitude, latitude and metres above sea level.
    triangles: Js<Float64Array>,
}

impl StandingThing {
    fn new(thing: &Thing, ground: f32) -> Self {
        // Near 180 degrees, a thing may be stored in the next copy of the world.
        let turns = thing.middle().x.floor();
        let degrees = |at: DVec2| {
            let LonLat { lon, lat } = Mercator(at).to_lon_lat();
            [lon - 360.0 * turns, lat]
        };
        let corners = thing.triangles().as_flattened().iter();
        let corners = corners.flat_map(|at| degrees(at.truncate()).into_iter().chain([at.z + f64::from(ground)]));
        Self {
            id: thing.id(),
            name: thing.name.clone(),
            ground,
            height: thing.height,
            trunk: thing.trunk(),
            rings: thing.rings().iter().map(|ring| ring.iter().copied().flat_map(degrees).collect()).collect(),
            triangles: corners.collect(),
        }
    }
}

#[derive(Serialize, Tsify)]
pub struct StandingThings(Vec<StandingThing>);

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
            let standing = things.iter().zip(grounds).filter(|(_, ground)| Tile::is_ground(*ground));
            Ok(StandingThings(standing.map(|(thing, ground)| StandingThing::new(thing, ground)).collect()).into_ts()?)
        })
        .await
    }
}
