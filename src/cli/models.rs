//! The options that say where 3D models of buildings stand.

use anyhow::Result;
use shadecast::{
    formats::ModelFrame,
    geo::LonLat,
    scene::{Layer, ModelSpec, Scene, Source, UpAxis},
    sight::HeightFrom,
};

use crate::{args, output::printable, usage};

/// Whether places are in a model's own coordinates.
#[derive(clap::Args)]
pub struct InModel {
    /// Places are a model's own x, y and z, in its file's unit, and a facing counts from its north: its y, or -z where y
    /// is up. Name its file if there are several
    #[arg(long, value_name = "FILE", num_args = 0..=1, require_equals = true)]
    #[arg(conflicts_with_all = ["height", "height_from"])]
    in_model: Option<Option<String>>,
}

impl InModel {
    pub fn is_given(&self) -> bool {
        self.in_model.is_some()
    }

    /// The model's coordinates if they are asked for, and what the heights of its places count from.
    pub fn frame(&self, scene: &Scene) -> Result<Option<(ModelFrame, HeightFrom)>> {
        let Some(name) = &self.in_model else { return Ok(None) };
        let frame = scene.model_frame(name.as_deref());
        let frame = frame.map_err(|error| usage(format!("--in-model: {}", printable(&error.to_string()))))?;
        let height_from = if frame.is_from_sea() { HeightFrom::Sea } else { HeightFrom::Ground };
        Ok(Some((frame, height_from)))
    }
}

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Models")]
pub struct ModelArgs {
    /// IFC or CityJSON, which lies where it says, or glTF, GLB or OBJ, which stands at --model-at
    #[arg(long, value_name = "FILE")]
    model: Vec<String>,
    /// The same for a model that is not built yet, which a study compares with what stands
    #[arg(long, value_name = "FILE")]
    proposed_model: Vec<String>,
    /// The CRS of CityJSON or IFC that names none, or a wrong one. Add +axis=neu if latitude or northing comes first
    #[arg(long, value_name = "CRS", allow_hyphen_values = true)]
    model_crs: Option<String>,
    /// Where the middle of a model stands [default: where IFC says]
    #[arg(long, value_name = "LON,LAT", allow_hyphen_values = true, value_parser = args::parse_place)]
    model_at: Option<LonLat>,
    /// Degrees by which it is turned clockwise. Unturned, its x runs east, and IFC lies as it says
    #[arg(long, value_name = "DEG", default_value_t = 0.0, allow_negative_numbers = true)]
    model_turn: f64,
    /// Metres from the ground to its lowest point, or to the ground floor of IFC
    #[arg(long, value_name = "M", default_value_t = 0.0, allow_negative_numbers = true)]
    model_raise: f64,
    /// Metres in one of its units [default: what IFC or OBJ states, else 1, or less if it would be too large]
    #[arg(long, value_name = "M")]
    model_scale: Option<f64>,
    /// Its upward axis [default: y, or z if an OBJ or its maker says so]
    #[arg(long, value_name = "AXIS", value_parser = ["y", "z"], requires = "model_at")]
    model_up: Option<String>,
    /// Keep the windows of IFC out of a study
    #[arg(long)]
    no_model_windows: bool,
}

impl ModelArgs {
    /// Those of --model and --proposed-model.
    pub fn layers(&self) -> impl Iterator<Item = Layer> {
        let proposed = self.proposed_model.iter().map(|path| self.layer(path, true));
        self.model.iter().map(|path| self.layer(path, false)).chain(proposed)
    }

    pub fn layer(&self, path: &str, is_proposed: bool) -> Layer {
        let mut model = ModelSpec::default();
        (model.source, model.crs, model.at) = (Source::at(path), self.model_crs.clone(), self.model_at);
        (model.turn, model.raise, model.scale) = (self.model_turn, self.model_raise, self.model_scale);
        model.up = self.model_up.as_deref().map(|axis| if axis == "z" { UpAxis::Z } else { UpAxis::Y });
        (model.proposed, model.windows) = (is_proposed, Some(!self.no_model_windows));
        Layer::Model(model)
    }
}
