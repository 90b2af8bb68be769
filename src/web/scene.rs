//! A scene in a worker, and the queries that are put to it.

use js_sys::{Function, Promise};
use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::{
    calls::{tell, unless},
    clock::Clock,
    opener::LayerReaders,
    questions::MAX_TILES,
    terrain::WebTerrain,
    thrown::Thrown,
    values::given,
};
use crate::{
    query::{self, Answer, Query, Report, ask},
    scene::{DataSource, LayerReport, Scene, SceneSpec, Warning, rebuild},
    terrain::Terrain,
};

#[wasm_bindgen]
pub struct WebScene(Scene);

#[derive(Deserialize, Tsify)]
pub struct SceneOrder {
    spec: SceneSpec,
    /// Those of the file that the spec is from.
    warnings: Vec<Warning>,
}

/// What a page knows of a scene, beside its terrains.
#[derive(Serialize, Tsify)]
pub struct SceneFacts {
    /// The elevation, and then the layers from the bottom up.
    sources: Vec<DataSource>,
    /// What is in doubt about its layers.
    warnings: Vec<Warning>,
    /// What was found in each layer of its spec. One that was left out has nothing.
    layers: Vec<Option<LayerReport>>,
}

/// The terrains of a scene. A backdrop has the heights of rasters, but no buildings or trees that have shapes.
#[derive(Clone, Copy, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum ScenePart {
    Elevation,
    Bare,
    Before,
    After,
    BackdropBefore,
    BackdropAfter,
}

/// `Answer` in `www/src/scene/ask.ts` has the type that goes with each query.
#[derive(Serialize, Tsify)]
#[tsify(hashmap_as_object, type = "unknown")]
pub struct AnyAnswer(Answer<Report>);

#[wasm_bindgen]
impl WebScene {
    /// Takes over what it can of an `earlier` scene, which is consumed.
    pub async fn build(
        order: Ts<SceneOrder>,
        earlier: Option<WebScene>,
        readers: LayerReaders,
        stop: Promise,
    ) -> Result<WebScene, Thrown> {
        unless(stop, async {
            let (SceneOrder { spec, warnings }, earlier) = (given(order)?, earlier.map(|scene| scene.0));
            let failed = |index, error: Thrown| readers.failed(index, error.into()).map_err(Thrown::again);
            Ok(Self(rebuild(earlier.as_ref(), &spec, &mut readers.clone(), failed).await?.with_warnings(warnings)))
        })
        .await
    }

    /// Another handle on the same scene.
    pub fn share(&self) -> WebScene {
        Self(self.0.clone())
    }

    pub fn facts(&self) -> Result<Ts<SceneFacts>, Thrown> {
        let (sources, warnings) = (self.0.sources().into(), self.0.warnings().into());
        Ok(SceneFacts { sources, warnings, layers: self.0.layers().into() }.into_ts()?)
    }

    pub fn terrain(&self, part: Ts<ScenePart>) -> Result<WebTerrain, Thrown> {
        Ok(self.part(part.to_rust()?).into())
    }

    /// A number that is the same for parts that are one terrain, in this scene and in the one that it was built from.
    pub fn identity(&self, part: Ts<ScenePart>) -> Result<usize, Thrown> {
        Ok(self.part(part.to_rust()?).identity())
    }

    pub async fn ask(
        &self,
        query: Ts<Query>,
        zone: String,
        progress: Function,
        stop: Promise,
    ) -> Result<Ts<AnyAnswer>, Thrown> {
        unless(stop, async {
            let query = given(query)?.with_max_tiles(MAX_TILES);
            Clock::read_async(&zone, async |clock| {
                let rules = clock.clone();
                let clock = query::Clock::new(&zone, move |at| rules.offset(at));
                let answer = ask(&self.0, &query, &clock, |share| tell(&progress, share)).await?;
                Ok(AnyAnswer(answer).into_ts()?)
            })
            .await
        })
        .await
    }
}

impl WebScene {
    fn part(&self, part: ScenePart) -> Terrain {
        match part {
            ScenePart::Elevation => self.0.elevation().clone(),
            ScenePart::Bare => self.0.before().bare().clone(),
            ScenePart::Before => self.0.before().clone(),
            ScenePart::After => self.0.after().clone(),
            ScenePart::BackdropBefore => self.0.before().town_so_far().backdrop,
            ScenePart::BackdropAfter => self.0.after().town_so_far().backdrop,
        }
    }
}
