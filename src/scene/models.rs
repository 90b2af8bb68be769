//! What a scene's models give to questions: their windows, and their own coordinates.

use super::{Layer, ModelSpec, PlacedModel, Scene, SceneSpec};
#[cfg(feature = "files")]
use crate::formats::{FormatError, ModelFrame};
use crate::geo::ModelWindow;

/// The models of a spec, each with the index of its layer.
pub(super) fn of(spec: &SceneSpec) -> Vec<(usize, ModelSpec)> {
    let model = |(index, layer): (usize, &Layer)| {
        if let Layer::Model(model) = layer { Some((index, model.clone())) } else { None }
    };
    spec.layers.iter().enumerate().filter_map(model).collect()
}

impl Scene {
    fn placed_models(&self) -> impl Iterator<Item = (&ModelSpec, &PlacedModel)> {
        self.models.iter().filter_map(|(index, spec)| Some((spec, self.layers[*index].as_ref()?.model.as_ref()?)))
    }

    /// The windows that its models add to a study, each with whether its model is proposed.
    pub(crate) fn studied_windows(&self) -> impl Iterator<Item = (&ModelWindow, bool)> {
        let studied = self.placed_models().filter(|(spec, _)| spec.windows != Some(false));
        studied.flat_map(|(spec, model)| model.windows.iter().map(|window| (window, spec.proposed)))
    }

    /// The coordinates of the model whose file has a `name`, or else of its only model.
    #[cfg(feature = "files")]
    pub fn model_frame(&self, name: Option<&str>) -> Result<ModelFrame, FormatError> {
        let name = name.map(|name| super::Source::at(name).name);
        let is_meant = |spec: &ModelSpec| name.as_ref().is_none_or(|name| *name == spec.source.name);
        let meant: Vec<_> = self.placed_models().filter(|(spec, _)| is_meant(spec)).collect();
        let all = Vec::from_iter(self.placed_models().map(|(spec, _)| &*spec.source.name)).join(", ");
        Err(FormatError::Invalid(match (&meant[..], name) {
            ([(_, model)], _) => return ModelFrame::parse(&model.frame),
            _ if all.is_empty() => "the scene has no model whose coordinates these could be".into(),
            ([], Some(name)) => format!("the scene has no model called {name}, but {all}"),
            _ => format!("the scene has several models; name one of {all}"),
        }))
    }
}
