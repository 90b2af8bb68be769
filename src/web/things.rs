//! Trees, proposals, the things of a tile, and what a place knows of them. Records cross as JSON.

use js_sys::{Array, Float64Array, Promise};
use wasm_bindgen::prelude::*;

use super::{
    calls::{flatten, span, unless},
    sight::WebPlace,
    terrain::WebTerrain,
    thrown::Thrown,
};
use crate::{
    geo::{Degrees, LonLat, Mercator, TileId},
    sight::StandsOn,
    terrain::{Foliage, Proposal, Thing, Tile, Trees},
};

#[wasm_bindgen]
pub struct WebTrees(Trees);

#[wasm_bindgen]
impl WebTrees {
    #[wasm_bindgen(js_name = ofGeoJson)]
    pub fn of_geojson(name: &str, bytes: &[u8]) -> Result<WebTrees, Thrown> {
        Ok(Self(Trees::from_geojson(name, bytes)?))
    }

    #[wasm_bindgen(js_name = ofCanopy)]
    pub fn of_canopy(heights: &WebTerrain) -> WebTrees {
        Self(Trees::of_canopy(heights.terrain.clone()))
    }

    #[wasm_bindgen(getter)]
    pub fn count(&self) -> usize {
        self.0.count()
    }

    #[wasm_bindgen(getter)]
    pub fn bounds(&self) -> Option<Vec<f64>> {
        self.0.bounds().map(|bounds| bounds.to_array().into())
    }

    #[wasm_bindgen(getter)]
    pub fn warnings(&self) -> Vec<String> {
        self.0.warnings().into()
    }
}

/// A thing as `[id, name, ground, height, trunk, rings, triangles]`, in degrees and in metres above the sea.
fn plain(thing: &Thing, base: f32) -> JsValue {
    // Near 180 degrees, a thing may be stored in the next copy of the world.
    let turns = thing.middle().x.floor();
    let degrees = |at| {
        let LonLat { lon, lat } = Mercator(at).to_lon_lat();
        [lon - 360.0 * turns, lat]
    };
    let numbers = |numbers: Vec<f64>| JsValue::from(Float64Array::from(&numbers[..]));
    let rings: Array =
        thing.rings().iter().map(|ring| numbers(ring.iter().flat_map(|&at| degrees(at)).collect())).collect();
    let corners = thing.triangles().as_flattened().iter();
    let triangles =
        numbers(corners.flat_map(|at| degrees(at.truncate()).into_iter().chain([at.z + f64::from(base)])).collect());
    let members = [
        (thing.id() as f64).into(),
        (&thing.name).into(),
        base.into(),
        thing.height.into(),
        thing.trunk().into(),
        rings.into(),
        triangles,
    ];
    members.into_iter().collect::<Array>().into()
}

#[wasm_bindgen]
impl WebTerrain {
    /// What is absent keeps the value that this terrain's trees have so far.
    #[wasm_bindgen(js_name = withTrees)]
    pub fn with_trees(
        &self,
        trees: WebTrees,
        trunk: Option<f64>,
        transmission: &[f64],
        leaves: Option<String>,
    ) -> Result<WebTerrain, Thrown> {
        let so_far = self.terrain.foliage();
        let leaves =
            leaves.map(|days| Foliage::parse_leaves(&days)).transpose().map_err(|reason| Thrown::new(&reason))?;
        let foliage = Foliage {
            trunk: trunk.unwrap_or(so_far.trunk),
            transmission: transmission.try_into().unwrap_or(so_far.transmission),
            leaves: leaves.or(so_far.leaves),
        };
        Ok(self.terrain.with_trees(trees.0, foliage)?.into())
    }

    /// The changed terrain, and warnings.
    #[wasm_bindgen(js_name = withProposal, unchecked_return_type = "Promise<[WebTerrain, string[]]>")]
    pub fn with_proposal(&self, geojson: String, existing: bool, stop: Promise) -> Promise {
        let terrain = self.terrain.clone();
        unless(stop, async move {
            let read = if existing { Proposal::existing_in_geojson } else { Proposal::from_geojson };
            let (changed, warnings) = terrain.with_proposal(&read(geojson.as_bytes())?).await?;
            Ok(Array::of2(&WebTerrain::from(changed).into(), &warnings.into()).into())
        })
    }

    /// The things on known ground whose middle lies in a tile.
    #[wasm_bindgen(
        unchecked_return_type = "Promise<[number, string, number, number, number | undefined, Float64Array[], Float64Array][]>"
    )]
    pub fn things(&self, z: u8, x: u32, y: u32, stop: Promise) -> Promise {
        let (terrain, id) = (self.terrain.clone(), TileId { z, x, y });
        unless(stop, async move {
            let mut things = terrain.things(id).await?;
            things.retain(|thing| TileId::containing(Mercator(thing.middle()), z) == id);
            // Two zooms finer is as fine as the shade's ground, from zoom 15 on.
            let standing =
                things.iter().zip(terrain.bases(&things, z + 2).await?).filter(|(_, base)| Tile::is_ground(*base));
            Ok(standing.map(|(thing, base)| plain(thing, base)).collect::<Array>().into())
        })
    }

    #[wasm_bindgen(getter, js_name = hasThings)]
    pub fn has_things(&self) -> bool {
        self.terrain.has_things()
    }

    #[wasm_bindgen(getter, js_name = hasCrowns)]
    pub fn has_crowns(&self) -> bool {
        self.terrain.canopy().is_some()
    }
}

#[wasm_bindgen]
impl WebPlace {
    /// Its position and facing, what it stands on, its sky components in leaf and bare, each degree's distance and
    /// crowns, and its assumptions.
    pub fn surroundings(&self) -> Result<String, Thrown> {
        let degrees = || (0..360).map(|azimuth| Degrees(azimuth.into()));
        let StandsOn { kind, name, above_ground_m, tilt_deg, azimuth_deg, covered, position } = self.0.stands_on();
        Ok(serde_json::to_string(&(
            [position.lon, position.lat],
            self.0.facing(),
            (kind, name, above_ground_m, tilt_deg, azimuth_deg, covered),
            [true, false].map(|in_leaf| self.0.vertical_sky_component(in_leaf)),
            degrees().map(|azimuth| self.0.skyline_distance(azimuth)).collect::<Vec<_>>(),
            degrees().map(|azimuth| self.0.crowns(azimuth)).collect::<Vec<_>>(),
            self.0.assumptions(),
        ))?)
    }

    pub fn hours(&self, from: f64, to: f64) -> Result<f64, Thrown> {
        Ok(self.0.hours(span(from, to)?)?)
    }

    #[wasm_bindgen(js_name = hoursRange)]
    pub fn hours_range(&self, from: f64, to: f64) -> Result<Vec<f64>, Thrown> {
        Ok(self.0.hours_range(span(from, to)?)?.into())
    }

    #[wasm_bindgen(js_name = guessedBuildings)]
    pub fn guessed_buildings(&self, from: f64, to: f64) -> Result<String, Thrown> {
        Ok(serde_json::to_string(&self.0.guessed_buildings(span(from, to)?)?)?)
    }

    pub fn dappled(&self, from: f64, to: f64) -> Result<Vec<f64>, Thrown> {
        Ok(flatten(self.0.dappled(span(from, to)?)?))
    }

    pub fn takers(&self, from: f64, to: f64) -> Result<String, Thrown> {
        Ok(serde_json::to_string(&self.0.takers(span(from, to)?)?)?)
    }
}
