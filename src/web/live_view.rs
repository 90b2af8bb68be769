//! The live map: what a shade layer draws, frame by frame.

use std::time::Duration;

use glam::{DMat4, DVec2, DVec3, DVec4, UVec2};
use wasm_bindgen::prelude::*;

use super::{loader::Loader, terrain::WebTerrain, thrown::Thrown};
use crate::{
    geo::{Area, EARTH_RADIUS, LonLat, Mercator},
    golden,
    render::{Camera, Form, Globe, LiveView, Palette, Period, Style, Subject, gl::Gl},
    sun::{Body, Moon, Sun},
    terrain::{Foliage, town::Layers},
};

/// How long one frame may spend on stitching.
const UPLOAD_BUDGET: Duration = Duration::from_millis(4);

/// A shade layer's state. Tiles and settings outlive the GL context, which comes and goes.
#[wasm_bindgen]
pub struct WebLiveView {
    pub(super) live: Option<LiveView>,
    loader: Option<Loader>,
    /// Loads the terrain's crowns and raised solids.
    overhead: Option<Loader>,
    /// None without trees.
    foliage: Option<Foliage>,
    pub(super) subject: Subject,
}

/// A map's projection for one frame.
#[wasm_bindgen]
pub struct WebCamera(Camera);

#[wasm_bindgen]
impl WebCamera {
    /// `matrix` takes Mercator units, heights included, to clip space.
    pub fn perspective(
        matrix: &[f64],
        lon: f64,
        lat: f64,
        bearing: f64,
        width: f64,
        height: f64,
        pixel_ratio: f64,
    ) -> Self {
        let metre = 1.0 / (std::f64::consts::TAU * EARTH_RADIUS * lat.to_radians().cos());
        Self(Camera {
            matrix: DMat4::from_cols_slice(matrix) * DMat4::from_scale(DVec3::new(1.0, 1.0, metre)),
            globe: None,
            origin: LonLat { lon, lat }.to_mercator(),
            right: DVec2::from_angle(bearing.to_radians()),
            size: DVec2::new(width, height),
            pixel_ratio,
            exaggeration: 0.0,
            elevation: 0.0,
        })
    }

    #[wasm_bindgen(js_name = setGlobe)]
    pub fn set_globe(&mut self, matrix: &[f64], horizon: &[f64], globeness: f64) {
        self.0.globe =
            Some(Globe { matrix: DMat4::from_cols_slice(matrix), horizon: DVec4::from_slice(horizon), globeness });
    }

    #[wasm_bindgen(js_name = setTerrain)]
    pub fn set_terrain(&mut self, exaggeration: f64, elevation: f64) {
        (self.0.exaggeration, self.0.elevation) = (exaggeration, elevation);
    }
}

#[wasm_bindgen]
impl WebLiveView {
    #[wasm_bindgen(constructor)]
    pub fn new(time: f64) -> Result<WebLiveView, Thrown> {
        let style = Style { colour: DVec3::ZERO, opacity: 0.0, relief: None, form: None };
        Ok(Self {
            live: None,
            loader: None,
            overhead: None,
            foliage: None,
            subject: Subject { sun: Sun::at_unix_ms(time)?, period: None, style },
        })
    }

    pub fn attach(&mut self, context: web_sys::WebGl2RenderingContext) -> Result<(), Thrown> {
        self.live = Some(LiveView::new(Gl::from_webgl2(context)?)?);
        Ok(())
    }

    pub fn detach(&mut self) {
        self.live = None;
    }

    /// `notify` is called when a tile has arrived, or with an error when one has failed.
    #[wasm_bindgen(js_name = setTerrain)]
    pub fn set_terrain(&mut self, terrain: &WebTerrain, notify: js_sys::Function) {
        let Layers { solids, overhead } = terrain.terrain.layers();
        self.overhead = overhead.map(|overhead| Loader::new(overhead, notify.clone()));
        self.loader = Some(Loader::new(solids, notify));
        self.foliage = terrain.terrain.canopy().map(|_| terrain.terrain.foliage());
        self.live.iter_mut().for_each(LiveView::replace_terrain);
    }

    #[wasm_bindgen(js_name = setLight)]
    pub fn set_light(&mut self, time: f64, body: &str, natural: bool) -> Result<(), Thrown> {
        let sun = Sun::at_unix_ms(time)?;
        let moon = (body.parse::<Body>()? == Body::Moon).then(|| Moon::at_unix_ms(time)).transpose()?;
        let view = self.live.as_ref().and_then(|live| live.camera().copied());
        self.subject.sun = moon.map_or(sun, Moon::light);
        self.subject.style.form = natural.then_some(Form { sun, moon, view });
        Ok(())
    }

    /// Shows the hours of sun in a period. All three numbers are milliseconds.
    #[wasm_bindgen(js_name = setPeriod)]
    pub fn set_period(&mut self, from: f64, to: f64, step: Option<f64>) -> Result<(), Thrown> {
        self.subject.period = Some(Period::new(from, to, step.unwrap_or_else(|| usual_step(to - from)))?);
        Ok(())
    }

    /// Shows the shade of one moment.
    #[wasm_bindgen(js_name = clearPeriod)]
    pub fn clear_period(&mut self) {
        self.subject.period = None;
    }

    #[wasm_bindgen(js_name = setStyle)]
    pub fn set_style(&mut self, colour: &[f64], opacity: f64, dark_relief: Option<bool>) {
        let relief = dark_relief.map(|dark| if dark { Palette::Dark } else { Palette::Light });
        self.subject.style = Style { colour: DVec3::from_slice(colour), opacity, relief, ..self.subject.style };
    }

    /// Shades what has changed. Returns false if it has more to do in the next frame.
    pub fn prepare(
        &mut self,
        camera: WebCamera,
        max_pixel_ratio: f64,
        steps: u32,
        markers: bool,
    ) -> Result<bool, Thrown> {
        let Some(live) = &mut self.live else { return Ok(true) };
        self.subject.style.form.iter_mut().for_each(|form| form.view = Some(camera.0));
        let Some(loader) = &self.loader else {
            // Markers need the view even without terrain.
            live.look(camera.0, 0, max_pixel_ratio, markers);
            return Ok(true);
        };
        if live.look(camera.0, loader.terrain.coverage().max_zoom, max_pixel_ratio, markers) {
            loader.want(&live.wanted_tiles());
            self.overhead.iter().for_each(|overhead| overhead.want(&live.wanted_overhead()));
        }
        if let Some(overhead) = &self.overhead {
            live.hang(overhead, self.foliage)?;
        }
        live.look_at_town()?;
        let finished = live.prepare(loader, &self.subject, UPLOAD_BUDGET, steps)?;
        live.light_town()?;
        Ok(finished)
    }

    pub fn paint(&self) -> Result<(), Thrown> {
        let Some((live, camera)) = self.live.as_ref().and_then(|live| Some((live, live.camera()?))) else {
            return Ok(());
        };
        live.paint(camera, self.subject.style)?;
        Ok(live.foresee(&self.subject)?)
    }

    /// Paints over the map's 3D terrain, on a screen of so many pixels. Returns false if this driver cannot.
    #[wasm_bindgen(js_name = paintOnTerrain)]
    pub fn paint_on_terrain(&mut self, width: u32, height: u32) -> Result<bool, Thrown> {
        let Some(live) = &mut self.live else { return Ok(true) };
        Ok(live.paint_on_terrain(UVec2::new(width, height), self.subject.style)?)
    }

    /// Paints the tile that a map drapes over its terrain. `x` counts on into the copies of the world.
    #[wasm_bindgen(js_name = paintTile)]
    pub fn paint_tile(&self, zoom: u8, x: f64, y: f64) -> Result<(), Thrown> {
        let Some(live) = &self.live else { return Ok(()) };
        // The globe has one world, but a view of it may run across the antimeridian.
        let copies = i32::from(live.camera().is_some_and(|camera| camera.globe.is_some()));
        let side = 0.5f64.powi(zoom.into());
        for copy in -copies..=copies {
            let corner = DVec2::new(x * side + f64::from(copy), y * side);
            live.paint(&Camera::overhead(Area::between(corner, corner + side), DVec2::ONE, 2.0), self.subject.style)?;
        }
        Ok(())
    }

    /// The error of an elevation source that has had none of the tiles that it was asked for, or nothing.
    #[wasm_bindgen(unchecked_return_type = "Error | undefined")]
    pub fn undelivered(&self) -> JsValue {
        let error = self.loader.as_ref().and_then(|loader| loader.terrain.bare().undelivered().pop());
        error.map_or(JsValue::UNDEFINED, |error| Thrown::from(error).into())
    }

    pub fn retry(&self) {
        self.loader.iter().chain(&self.overhead).for_each(Loader::retry);
    }

    /// How many tiles have arrived, are on their way, and have failed.
    #[wasm_bindgen(js_name = tileCounts)]
    pub fn tile_counts(&self) -> Vec<u32> {
        let counts = [&self.loader, &self.overhead].map(|loader| loader.as_ref().map_or([0; 3], Loader::counts));
        (0..3).map(|kind| counts[0][kind] + counts[1][kind]).collect()
    }

    /// Changes whenever the picture does.
    #[wasm_bindgen(getter)]
    pub fn revision(&self) -> u32 {
        self.live.as_ref().map_or(0, |live| live.revision)
    }

    /// Whether the last frame had shade for its view, if only from coarse tiles.
    #[wasm_bindgen(getter)]
    pub fn lit(&self) -> bool {
        self.loader.is_some() && self.live.as_ref().is_some_and(|live| live.lit)
    }

    /// The share of the period that has been added up and the hours at the top of the ramp, or nothing.
    #[wasm_bindgen(js_name = hoursProgress)]
    pub fn hours_progress(&self) -> Vec<f64> {
        self.live.as_ref().and_then(LiveView::hours_progress).map_or(Vec::new(), |(share, top)| vec![share, top])
    }

    /// The colours of the hours' ramp as 0xRRGGBBAA.
    pub fn ramp() -> Vec<u32> {
        crate::sun::HOURS_RAMP.map(u32::from_be_bytes).into()
    }

    #[wasm_bindgen(js_name = inSun)]
    pub fn in_sun(&self, lon: f64, lat: f64) -> Result<Option<bool>, Thrown> {
        Ok(self.live.as_ref().map_or(Ok(None), |live| live.in_sun(at(lon, lat)))?)
    }

    #[wasm_bindgen(js_name = hoursAt)]
    pub fn hours_at(&self, lon: f64, lat: f64) -> Option<f32> {
        self.live.as_ref()?.hours_at(at(lon, lat))
    }
}

/// The milliseconds of a step in a period of so many: 4 minutes, or longer so that there are about 1,500 steps.
fn usual_step(period: f64) -> f64 {
    const MINUTE: f64 = 60_000.0;
    let minutes = period / MINUTE / 1500.0;
    // An even number of seconds puts the middle of each step on a whole second.
    if minutes <= 4.0 { 4.0 * MINUTE } else { (golden::day_step(minutes) * MINUTE / 2000.0).round() * 2000.0 }
}

fn at(lon: f64, lat: f64) -> Mercator {
    LonLat { lon, lat }.to_mercator()
}
