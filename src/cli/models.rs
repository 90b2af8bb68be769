//! The options that say where 3D models of buildings stand.

use shadecast::{
    geo::LonLat,
    scene::{Layer, ModelSpec, Source, UpAxis},
};

use crate::args;

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Models")]
pub struct ModelArgs {
    /// CityJSON, which lies where its CRS says, or glTF, GLB or OBJ, which stands at --model-at
    #[arg(long, value_name = "FILE")]
    pub model: Vec<String>,
    /// The CRS of CityJSON that names none, or a wrong one. Add +axis=neu if latitude or northing comes first
    #[arg(long, value_name = "CRS", allow_hyphen_values = true)]
    model_crs: Option<String>,
    /// Where the middle of a glTF or OBJ model stands
    #[arg(long, value_name = "LON,LAT", allow_hyphen_values = true, value_parser = args::parse_place)]
    model_at: Option<LonLat>,
    /// Degrees by which it is turned clockwise. Unturned, its x runs east
    #[arg(long, value_name = "DEG", default_value_t = 0.0, allow_negative_numbers = true, requires = "model_at")]
    model_turn: f64,
    /// Metres from the ground to its lowest point
    #[arg(long, value_name = "M", default_value_t = 0.0, allow_negative_numbers = true, requires = "model_at")]
    model_raise: f64,
    /// Metres in one of its units [default: what an OBJ states, else 1, or less if it would be too large]
    #[arg(long, value_name = "M", requires = "model_at")]
    model_scale: Option<f64>,
    /// Its upward axis [default: y, or z if an OBJ or its maker says so]
    #[arg(long, value_name = "AXIS", value_parser = ["y", "z"], requires = "model_at")]
    model_up: Option<String>,
}

impl ModelArgs {
    pub fn layer(&self, path: &str) -> Layer {
        let mut model = ModelSpec::default();
        (model.source, model.crs, model.at) = (Source::at(path), self.model_crs.clone(), self.model_at);
        (model.turn, model.raise, model.scale) = (self.model_turn, self.model_raise, self.model_scale);
        model.up = self.model_up.as_deref().map(|axis| if axis == "z" { UpAxis::Z } else { UpAxis::Y });
        Layer::Model(model)
    }
}
