//! The moon, and the natural look with its sky.

use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::{
    live_view::WebLiveView,
    sun::on_earth,
    thrown::Thrown,
    values::{TimeSpan, span, spans_to_js},
};
use crate::{
    geo::Degrees,
    render::sky_colours,
    sight::flat_moon_spans,
    sun::{Moon, SunPosition},
};

/// The centre of the moon's disc with its parallax, and what the disc looks like.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct MoonPosition {
    /// Above the horizontal, with refraction at sea level.
    altitude: Degrees,
    /// Clockwise from north.
    azimuth: Degrees,
    diameter: Degrees,
    /// The share of the disc that is lit, from 0 to 1.
    lit_share: f64,
}

#[wasm_bindgen(js_name = moonPosition)]
pub fn moon_position(time: f64, lon: f64, lat: f64) -> Result<Ts<MoonPosition>, Thrown> {
    let (moon, place) = (Moon::at_unix_ms(time)?, on_earth(lon, lat)?);
    let SunPosition { altitude, azimuth } = moon.position(place, 0.0);
    Ok(MoonPosition { altitude, azimuth, diameter: moon.diameter(place), lit_share: moon.lit_share() }.into_ts()?)
}

#[wasm_bindgen(js_name = moonPhase)]
pub fn moon_phase(time: f64) -> Result<String, Thrown> {
    Ok(Moon::at_unix_ms(time)?.phase().into())
}

/// Red, green and blue from 0 to 1.
#[derive(Serialize, Tsify)]
pub struct SkyColors {
    overhead: [f64; 3],
    /// On the horizon, away from the sun.
    away: [f64; 3],
    /// On the horizon, toward the sun.
    sunward: [f64; 3],
}

#[wasm_bindgen(js_name = skyColors)]
pub fn sky_colors(altitude: f64) -> Result<Ts<SkyColors>, Thrown> {
    let [overhead, away, sunward] = sky_colours(Degrees(altitude)).map(|colour| colour.to_array());
    Ok(SkyColors { overhead, away, sunward }.into_ts()?)
}

#[wasm_bindgen]
impl WebLiveView {
    #[wasm_bindgen(js_name = paintSky)]
    pub fn paint_sky(&self) -> Result<(), Thrown> {
        let form = self.subject.style.form.as_ref();
        Ok(self.live.as_ref().zip(form).map_or(Ok(()), |(live, form)| live.paint_sky(form))?)
    }
}

#[wasm_bindgen(js_name = moonSpans)]
pub fn moon_spans(from: f64, to: f64, lon: f64, lat: f64) -> Result<Vec<Ts<TimeSpan>>, Thrown> {
    spans_to_js(flat_moon_spans(on_earth(lon, lat)?, span(from, to)?)?)
}
