//! The buildings and trees that a live view draws in 3D. `www/src/town` makes their triangles.

use glam::{DVec2, DVec3};
use wasm_bindgen::prelude::*;

use super::{live_view::WebLiveView, thrown::Thrown};
use crate::{geo::Mercator, render::LiveView};

#[wasm_bindgen]
impl WebLiveView {
    /// `x` and `y` are the block's origin in Mercator units.
    #[wasm_bindgen(js_name = putBlock)]
    pub fn put_block(&mut self, key: u32, x: f64, y: f64, vertices: &[u32], indices: &[u32]) -> Result<(), Thrown> {
        let origin = Mercator(DVec2::new(x, y));
        Ok(self.live.as_mut().map_or(Ok(()), |live| live.put_block(key, origin, vertices, indices))?)
    }

    #[wasm_bindgen(js_name = removeBlock)]
    pub fn remove_block(&mut self, key: u32) {
        self.live.iter_mut().for_each(|live| live.remove_block(key));
    }

    /// `paints` are four bytes each.
    #[wasm_bindgen(js_name = styleTown)]
    pub fn style_town(&mut self, paints: &[u8], rise: f64) -> Result<(), Thrown> {
        Ok(self.live.as_mut().map_or(Ok(()), |live| live.style_town(paints.as_chunks().0, rise))?)
    }

    /// Two Mercator coordinates and the metres above sea level, or nothing.
    #[wasm_bindgen(js_name = spotTown)]
    pub fn spot_town(&mut self, spot: &[f64]) {
        self.live.iter_mut().for_each(|live| live.spot_town(spot.first_chunk().copied().map(DVec3::from_array)));
    }

    #[wasm_bindgen(js_name = removeTown)]
    pub fn remove_town(&mut self) {
        self.live.iter_mut().for_each(LiveView::remove_town);
    }

    #[wasm_bindgen(js_name = paintTown)]
    pub fn paint_town(&self) -> Result<(), Thrown> {
        Ok(self.live.as_ref().map_or(Ok(()), |live| live.paint_town(self.subject.style))?)
    }
}
