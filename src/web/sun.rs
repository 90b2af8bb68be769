use wasm_bindgen::prelude::*;

use crate::{geo::LonLat, sun::Sun};

/// The apparent altitude and the azimuth in degrees, at sea level.
#[wasm_bindgen(js_name = sunPosition)]
pub fn sun_position(time: f64, lon: f64, lat: f64) -> Result<Vec<f64>, JsError> {
    if !(lon.is_finite() && lat.abs() <= 90.0) {
        return Err(JsError::new(&format!("longitude {lon}, latitude {lat} is no place on earth")));
    }
    let position = Sun::at_unix_ms(time)?.position(LonLat { lon, lat }, 0.0);
    Ok(vec![position.altitude.0, position.azimuth.0])
}
