//! One scene for every front end: a [`SceneSpec`] lists the layers, and [`build`] is the only code that stacks them.
//!
//! ```
//! # #[cfg(feature = "files")] {
//! use shadecast::scene::{Files, SceneSpec, Source, build};
//!
//! let mut spec = SceneSpec::default();
//! spec.elevation = Source::at("sample").into();
//! let scene = shadecast::block_on(build(&spec, &mut Files::default()))?;
//! assert!(scene.sources()[0].credit.contains("Geological Survey"));
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`query`](crate::query) puts questions to a [`Scene`], and those of [`sight`](crate::sight) take its
//! [terrain](Scene::terrain).

#[cfg(all(feature = "files", not(target_arch = "wasm32")))]
mod files;
#[cfg(feature = "files")]
pub(crate) mod info;
mod models;
mod opener;
mod provenance;
#[cfg(feature = "files")]
mod saved;
mod spec;
mod stack;

use std::sync::Arc;

#[cfg(all(feature = "files", not(target_arch = "wasm32")))]
pub use self::files::{Files, Remedy, SceneError, read_limited};
#[cfg(feature = "files")]
pub use self::info::InfoOptions;
#[cfg(feature = "files")]
pub use self::saved::{NamedFile, SavedScene};
pub use self::{
    opener::{Opener, PlacedModel},
    provenance::{DataSource, LayerReport, SourceKind, Warning, WarningCode},
    spec::{
        FoliageSpec, Heights, Layer, ModelSpec, Outlines, Plain, SceneSpec, Source, StudySettings, TreeFile, UpAxis,
        VectorTiles,
    },
    stack::{build, rebuild},
};
use crate::{
    geo::Bounds,
    sun::Weather,
    terrain::{OpenOptions, Terrain, full_text},
};

/// The ground, the solids and the crowns of a [`SceneSpec`], before and after its proposal. Clones share their caches.
#[derive(Clone)]
pub struct Scene {
    before: Terrain,
    after: Terrain,
    shows_before: bool,
    has_proposal: bool,
    /// How it asks servers for tiles.
    tile_options: OpenOptions,
    /// GeoJSON of the drawn things and of the proposed models, one object after the other.
    drawn: Arc<[u8]>,
    weather: Option<Arc<Weather>>,
    sources: Vec<DataSource>,
    warnings: Vec<Warning>,
    layers: Vec<Option<LayerReport>>,
    /// Those of its spec's layers that are models, each with its index.
    models: Vec<(usize, ModelSpec)>,
    focus: Option<Bounds>,
    /// For [`rebuild`].
    stages: Vec<stack::Stage>,
}

impl Scene {
    /// What questions are put to: the scene after its proposal, unless its spec says [`before`](SceneSpec::before).
    pub fn terrain(&self) -> &Terrain {
        if self.shows_before { &self.before } else { &self.after }
    }

    /// All that stands today.
    pub fn before(&self) -> &Terrain {
        &self.before
    }

    /// The same as the proposal would leave it.
    pub fn after(&self) -> &Terrain {
        &self.after
    }

    /// Whether anything is proposed, and questions are put to the scene after that.
    pub fn shows_proposal(&self) -> bool {
        self.has_proposal && !self.shows_before
    }

    pub(crate) fn tile_options(&self) -> &OpenOptions {
        &self.tile_options
    }

    /// The spec's elevation alone.
    pub fn elevation(&self) -> &Terrain {
        &self.stages[0].terrain
    }

    /// GeoJSON of the drawn things and of the proposed models, one object after the other.
    pub fn drawn(&self) -> &[u8] {
        &self.drawn
    }

    /// Its real weather, if it has any.
    pub fn weather(&self) -> Option<&Arc<Weather>> {
        self.weather.as_ref()
    }

    /// The same scene in the weather of a file of that `name`, in place of its own.
    pub fn in_weather(mut self, name: &str, weather: Weather) -> Self {
        self.sources.retain(|source| source.kind != SourceKind::Weather);
        self.sources.push(DataSource { kind: SourceKind::Weather, name: name.into(), credit: String::new() });
        Self { weather: Some(Arc::new(weather)), ..self }
    }

    /// The elevation, and then the layers from the bottom up.
    pub fn sources(&self) -> &[DataSource] {
        &self.sources
    }

    /// Whom all its data is from, as plain text.
    pub fn credit(&self) -> String {
        full_text(&self.after.coverage().attribution)
    }

    /// What is in doubt about its layers.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The same with more doubts, such as those of the file that its spec is from.
    pub fn with_warnings(mut self, more: impl IntoIterator<Item = Warning>) -> Self {
        self.warnings.extend(more);
        self
    }

    /// Its warnings, and then an answer's own, each once.
    pub fn warnings_with(&self, own: impl IntoIterator<Item = String>) -> Vec<String> {
        let mut all = Vec::new();
        for warning in self.warnings.iter().map(|warning| warning.message.clone()).chain(own) {
            all.extend((!all.contains(&warning)).then_some(warning));
        }
        all
    }

    /// What was found in each layer of its spec, or `None` for one that was left out.
    pub fn layers(&self) -> &[Option<LayerReport>] {
        &self.layers
    }

    /// The bounds of its topmost layer of data that has any.
    pub fn focus(&self) -> Option<Bounds> {
        self.focus
    }
}
