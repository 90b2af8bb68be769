//! Stacks the layers of a spec. From the bottom up:
//!
//! | Layers | Give |
//! |---|---|
//! | The elevation; overlays, the finest last | The bare ground |
//! | Heights above the ground; vector tiles and files of buildings; canopies and trees; models that stand; canopies that keep off roofs | |
//! | Drawn things that exist | The scene before |
//! | The other drawn things, and proposed models | The scene after |

use std::sync::Arc;

use super::{
    DataSource, Heights, Layer, LayerReport, Opener, Scene, SceneSpec, Source, SourceKind, VectorTiles, Warning,
    WarningCode,
};
use crate::{
    geo::Bounds,
    sun::Weather,
    terrain::{
        Buildings, Foliage, OpenOptions, Proposal, Purpose, Terrain, TerrainError, Trees, Under, VectorOptions,
        full_text,
    },
};

/// An overlay counts as hidden when another covers this share of it.
const HIDDEN_SHARE: f64 = 0.5;

/// The zoom at which basemaps' tiles end.
const BASEMAP_ZOOM: u8 = 14;

/// The scene of a spec. The first layer that cannot be read ends the work.
pub async fn build<O: Opener>(spec: &SceneSpec, opener: &mut O) -> Result<Scene, O::Error> {
    rebuild(None, spec, opener, |_, error| Err(error)).await
}

/// As [`build`], but the layers beneath the lowest change are taken from an `earlier` scene, with their cached tiles.
/// So an address must stand for the same data in both.
///
/// `failed` hears the index and the error of a layer that cannot be read. If it returns `Ok`, the scene goes without.
pub async fn rebuild<O: Opener>(
    earlier: Option<&Scene>,
    spec: &SceneSpec,
    opener: &mut O,
    mut failed: impl FnMut(usize, O::Error) -> Result<(), O::Error>,
) -> Result<Scene, O::Error> {
    let foliage =
        spec.foliage.completed().map_err(|reason| TerrainError::Trees { name: "this scene".into(), reason })?;
    let mut stack = Stack::on_elevation(earlier.map_or(&[], |scene| &scene.stages), spec, foliage, opener).await?;
    let layers = || spec.layers.iter().enumerate();

    let mut overlays = Vec::new();
    for (index, layer) in layers() {
        let Layer::Overlay(heights) = layer else { continue };
        match stack.open_heights(heights, false).await {
            Ok((terrain, warnings)) => overlays.push((index, terrain, warnings)),
            Err(error) => failed(index, error)?,
        }
    }
    overlays.sort_by_key(|(_, terrain, _)| terrain.coverage().data_zoom.unwrap_or(terrain.coverage().max_zoom));
    stack.lay_overlays(overlays).await;
    if !stack.clouds.is_empty() {
        stack.set_foliage()?;
    }

    let mut standing: Vec<_> = layers().filter_map(|(index, layer)| Some((level_of(layer)?, index))).collect();
    standing.sort();
    for (_, index) in standing {
        stack.lay(index).await.or_else(|error| failed(index, error))?;
    }

    let mut drawn = Vec::new();
    for (index, _) in layers().filter(|(_, layer)| matches!(layer, Layer::Drawn(_))) {
        drawn.extend(stack.read_drawn(index).await?);
    }
    let (existing, mut proposal) = (Proposal::existing_in_geojson(&drawn)?, Proposal::from_geojson(&drawn)?);
    if existing.has_trees() || proposal.has_trees() {
        stack.set_foliage()?;
    }
    let before = stack.change(existing).await?;

    let proposed_models = layers().filter(|(_, layer)| matches!(layer, Layer::Model(model) if model.proposed));
    for (index, _) in proposed_models {
        stack.lay(index).await.or_else(|error| failed(index, error))?;
        let Some(model) = stack.reports[index].as_ref().and_then(|report| report.model.as_ref()) else { continue };
        proposal.add_things_of(Proposal::from_geojson(&model.geojson)?);
        drawn.extend_from_slice(&model.geojson);
    }
    let has_proposal = !proposal.is_empty();
    let after = stack.change(proposal).await?;

    let mut weather = None;
    if let Some((index, _)) = layers().rfind(|(_, layer)| matches!(layer, Layer::Weather(_))) {
        weather = stack.read_weather(index).await.map(Some).or_else(|error| failed(index, error).map(|()| None))?;
    }
    Ok(Scene {
        before,
        after,
        shows_before: spec.before,
        has_proposal,
        tile_options: stack.opener.tile_options(),
        drawn: drawn.into(),
        weather,
        sources: stack.sources(),
        warnings: stack.warnings(),
        focus: stack.focus(),
        layers: stack.reports,
        models: super::models::of(spec),
        stages: stack.stages,
    })
}

/// How high a layer lies among those that stand on the bare ground today.
fn level_of(layer: &Layer) -> Option<u8> {
    match layer {
        Layer::Heights(_) => Some(0),
        Layer::BuildingTiles(_) => Some(1),
        Layer::Buildings(_) => Some(2),
        Layer::Canopy(heights) if heights.keeps_off_roofs() => Some(6),
        Layer::Canopy(_) => Some(3),
        Layer::Trees(_) => Some(4),
        Layer::Model(model) if !model.proposed => Some(5),
        Layer::Model(_) | Layer::Overlay(_) | Layer::Drawn(_) | Layer::Weather(_) => None,
    }
}

/// All that a stage depends on, beside the stages beneath it.
#[derive(Clone, PartialEq)]
enum Recipe {
    Elevation { heights: Heights, below_sea_level: bool },
    Layer { layer: Layer, under: Option<Under>, foliage: Option<Foliage> },
    Foliage(Foliage),
    Change(Arc<Proposal>),
}

/// A terrain, and the last step that led to it.
#[derive(Clone)]
pub(super) struct Stage {
    recipe: Recipe,
    pub terrain: Terrain,
    report: LayerReport,
}

struct Stack<'a, O> {
    spec: &'a SceneSpec,
    foliage: Foliage,
    opener: &'a mut O,
    /// The stages of an earlier scene, until this one departs from them.
    earlier: &'a [Stage],
    stages: Vec<Stage>,
    /// By the index of each layer in the spec.
    reports: Vec<Option<LayerReport>>,
    /// The indices of the layers that were read, from the bottom up.
    laid: Vec<usize>,
    /// The point clouds among the elevation and the overlays.
    clouds: Vec<Terrain>,
}

impl<'a, O: Opener> Stack<'a, O> {
    async fn on_elevation(
        earlier: &'a [Stage],
        spec: &'a SceneSpec,
        foliage: Foliage,
        opener: &'a mut O,
    ) -> Result<Self, O::Error> {
        let reports = vec![None; spec.layers.len()];
        let mut stack =
            Self { spec, foliage, opener, earlier, stages: Vec::new(), reports, laid: Vec::new(), clouds: Vec::new() };
        let recipe = Recipe::Elevation { heights: spec.elevation.clone(), below_sea_level: spec.below_sea_level };
        if !stack.take_over(&recipe) {
            let (terrain, warnings) = stack.open_heights(&spec.elevation, false).await?;
            let report = report_of(&terrain, warnings);
            stack.push(Stage { recipe, terrain, report });
        }
        stack.clouds.extend(Some(stack.top().terrain.clone()).filter(|terrain| terrain.coverage().is_cloud));
        Ok(stack)
    }

    fn top(&self) -> &Stage {
        &self.stages[self.stages.len() - 1]
    }

    /// Takes the earlier scene's next stage, if that has this recipe.
    fn take_over(&mut self, recipe: &Recipe) -> bool {
        let same = self.earlier.get(self.stages.len()).filter(|stage| stage.recipe == *recipe);
        self.stages.extend(same.cloned());
        same.is_some()
    }

    fn push(&mut self, stage: Stage) {
        self.earlier = &[];
        self.stages.push(stage);
    }

    fn note(&mut self, index: usize, report: LayerReport) {
        self.reports[index] = Some(report);
        self.laid.push(index);
    }

    fn recipe_of(&self, layer: &Layer) -> Recipe {
        Recipe::Layer {
            layer: layer.clone(),
            under: matches!(layer, Layer::Heights(_)).then_some(self.spec.under),
            foliage: matches!(layer, Layer::Canopy(_) | Layer::Trees(_)).then_some(self.foliage),
        }
    }

    fn tile_options(&self, is_surface: bool) -> OpenOptions {
        OpenOptions { below_sea_level: self.spec.below_sea_level, surface: is_surface, ..self.opener.tile_options() }
    }

    async fn open_heights(&mut self, heights: &Heights, is_canopy: bool) -> Result<(Terrain, Vec<String>), O::Error> {
        let options = self.tile_options(heights.surface);
        self.opener.heights(heights, &options, is_canopy).await
    }

    /// Opens heights that count from the ground, which a cloud's do not.
    async fn open_raised(&mut self, heights: &Heights, is_canopy: bool) -> Result<(Terrain, Vec<String>), O::Error> {
        let (terrain, warnings) = self.open_heights(heights, is_canopy).await?;
        if terrain.coverage().is_cloud {
            let reason =
                "a point cloud brings its own ground, roofs and trees; give it as the elevation or as an overlay";
            return Err(TerrainError::of_source(&heights.source.name, reason).into());
        }
        Ok((terrain, warnings))
    }

    /// Each overlay is its index, its terrain and its warnings.
    async fn lay_overlays(&mut self, overlays: Vec<(usize, Terrain, Vec<String>)>) {
        let extents: Vec<_> = overlays.iter().map(|(index, terrain, _)| (*index, terrain.coverage().bounds)).collect();
        for (level, (index, fine, mut warnings)) in overlays.into_iter().enumerate() {
            let recipe = self.recipe_of(&self.spec.layers[index]);
            if !self.take_over(&recipe) {
                let (levelled, doubt) = fine.levelled_with(&self.top().terrain).await;
                warnings.extend(doubt);
                let terrain = levelled.laid_on(&self.top().terrain);
                self.push(Stage { recipe, terrain, report: report_of(&fine, warnings) });
            }
            self.clouds.extend(fine.coverage().is_cloud.then(|| fine.clone()));
            let covers = |(_, upper): &&(_, _)| share_covered(fine.coverage().bounds, *upper) >= HIDDEN_SHARE;
            let hidden_by = extents[level + 1..].iter().rfind(covers).map(|&(upper, _)| upper);
            self.note(index, LayerReport { hidden_by, ..self.top().report.clone() });
        }
    }

    async fn lay(&mut self, index: usize) -> Result<(), O::Error> {
        let layer = &self.spec.layers[index];
        let recipe = self.recipe_of(layer);
        if !self.take_over(&recipe) {
            let (terrain, report) = self.standing(layer, &self.top().terrain.clone()).await?;
            self.push(Stage { recipe, terrain, report });
        }
        self.note(index, self.top().report.clone());
        Ok(())
    }

    /// The terrain `beneath` with a layer on it. A proposed model is only read, since it joins the proposal.
    async fn standing(&mut self, layer: &Layer, beneath: &Terrain) -> Result<(Terrain, LayerReport), O::Error> {
        let Source { address, name } = layer.source();
        let clouds = self.clouds.clone();
        let built_up = |buildings: Buildings, mut doubts: Vec<String>| {
            let measured =
                "those that the point cloud has a roof for, or that lie in it without a height, are left out";
            doubts.extend((!clouds.is_empty() && buildings.count() > 0).then(|| measured.into()));
            let report = LayerReport {
                count: buildings.count(),
                bounds: buildings.bounds(),
                warnings: [&doubts, buildings.warnings()].concat(),
                attribution: buildings.attribution().into(),
                ..LayerReport::default()
            };
            (beneath.with_buildings_beside(buildings, &clouds), report)
        };
        Ok(match layer {
            Layer::Heights(heights) => {
                let (heights, warnings) = self.open_raised(heights, false).await?;
                (beneath.with_heights(&heights, self.spec.under), report_of(&heights, warnings))
            }
            Layer::BuildingTiles(VectorTiles { default_height, max_zoom, from_zoom, attribution, .. }) => {
                let (max_zoom, options) = (max_zoom.unwrap_or(BASEMAP_ZOOM), self.tile_options(false));
                let tiles = Buildings::open_tiles(address, max_zoom, *default_height, &options).await?;
                built_up(tiles.from_zoom(from_zoom.unwrap_or(0)).credited(attribution.as_deref()), Vec::new())
            }
            Layer::Buildings(outlines) => {
                let options =
                    VectorOptions::new(Purpose::Buildings, outlines.layer.as_deref(), outlines.crs.as_deref());
                let (bytes, doubts) = self.opener.geojson(&outlines.source, &options).await?;
                let (height, field) = (outlines.default_height, outlines.height_field.as_deref());
                built_up(Buildings::from_geojson_with_field(name, &bytes, height, field)?, doubts)
            }
            Layer::Canopy(spec) => {
                let (heights, warnings) = self.open_raised(spec, true).await?;
                let (report, trees) = (report_of(&heights, warnings), Trees::of_canopy(heights));
                let trees = if spec.keeps_off_roofs() { trees.off_roofs() } else { trees };
                (beneath.with_trees(trees, self.foliage)?, report)
            }
            Layer::Trees(trees) => {
                let options = VectorOptions::new(Purpose::Trees, trees.layer.as_deref(), trees.crs.as_deref());
                let (bytes, doubts) = self.opener.geojson(&trees.source, &options).await?;
                let trees = Trees::from_geojson(name, &bytes)?;
                let warnings = [&doubts, trees.warnings()].concat();
                let report =
                    LayerReport { count: trees.count(), bounds: trees.bounds(), warnings, ..Default::default() };
                (beneath.with_trees(trees, self.foliage)?, report)
            }
            Layer::Model(spec) => {
                let (model, warnings) = self.opener.model(spec, beneath.bare()).await?;
                let terrain = match spec.proposed {
                    true => beneath.clone(),
                    false => beneath.with_buildings(Buildings::from_geojson(name, &model.geojson, None)?),
                };
                let (count, bounds) = (model.count, model.bounds);
                (terrain, LayerReport { count, bounds, warnings, model: Some(model), ..Default::default() })
            }
            Layer::Overlay(_) | Layer::Drawn(_) | Layer::Weather(_) => unreachable!("they do not stand on the ground"),
        })
    }

    async fn read_drawn(&mut self, index: usize) -> Result<Vec<u8>, O::Error> {
        let (bytes, warnings) =
            self.opener.geojson(self.spec.layers[index].source(), &VectorOptions::default()).await?;
        self.note(index, LayerReport { warnings, ..LayerReport::default() });
        Ok(bytes)
    }

    async fn read_weather(&mut self, index: usize) -> Result<Arc<Weather>, O::Error> {
        let weather = self.opener.weather(self.spec.layers[index].source()).await?;
        self.note(index, LayerReport::default());
        Ok(Arc::new(weather))
    }

    /// Gives the trees of a cloud or of a drawing the scene's foliage, where no layer of trees has brought it.
    fn set_foliage(&mut self) -> Result<(), TerrainError> {
        let recipe = Recipe::Foliage(self.foliage);
        if self.top().terrain.foliage() != self.foliage && !self.take_over(&recipe) {
            let terrain = self.top().terrain.with_trees(Trees::default(), self.foliage)?;
            self.push(Stage { recipe, terrain, report: LayerReport::default() });
        }
        Ok(())
    }

    async fn change(&mut self, proposal: Proposal) -> Result<Terrain, TerrainError> {
        let proposal = Arc::new(proposal);
        let recipe = Recipe::Change(proposal.clone());
        if !self.take_over(&recipe) {
            let (terrain, warnings) = self.top().terrain.with_proposal(&proposal).await?;
            self.push(Stage { recipe, terrain, report: LayerReport { warnings, ..LayerReport::default() } });
        }
        Ok(self.top().terrain.clone())
    }

    /// The layers that were read, from the bottom up.
    fn laid(&self) -> impl DoubleEndedIterator<Item = (&Layer, &LayerReport)> {
        self.laid.iter().filter_map(|&index| Some((&self.spec.layers[index], self.reports[index].as_ref()?)))
    }

    fn sources(&self) -> Vec<DataSource> {
        let source = |kind, name: &str, report: &LayerReport| DataSource {
            kind,
            name: name.into(),
            credit: full_text(&report.attribution),
        };
        let Stage { terrain, report, .. } = &self.stages[0];
        let elevation = source(SourceKind::Elevation, &Source::at(&terrain.coverage().name).name, report);
        let layers = self
            .laid()
            .filter_map(|(layer, report)| Some(source(SourceKind::of(layer)?, &layer.source().name, report)));
        std::iter::once(elevation).chain(layers).collect()
    }

    fn warnings(&self) -> Vec<Warning> {
        let of_elevation = self.stages[0].report.warnings.iter();
        let mut warnings: Vec<_> = of_elevation.map(|message| Warning::new(WarningCode::Reading, message)).collect();
        for (layer, report) in self.laid() {
            let name = &layer.source().name;
            warnings.extend(report.warnings.iter().map(|message| match layer {
                // Those of rasters name the file that they are about.
                Layer::Overlay(_) | Layer::Heights(_) | Layer::Canopy(_) => Warning::new(WarningCode::Reading, message),
                Layer::Model(_) => Warning::new(WarningCode::Model, format!("{name}: {message}")),
                _ => Warning::new(WarningCode::Reading, format!("{name}: {message}")),
            }));
            warnings.extend(report.hidden_by.map(|upper| {
                let upper = &self.spec.layers[upper].source().name;
                Warning::new(WarningCode::Hidden, format!("{upper} hides {name}, since the finest overlay lies on top"))
            }));
        }
        let counted_twice = self.top().terrain.surface_warning();
        let counted_twice = counted_twice.filter(|_| self.laid().any(|(layer, _)| level_of(layer).is_some()));
        warnings.extend(counted_twice.map(|message| Warning::new(WarningCode::CountedTwice, message)));

        let changes = self.stages.iter().filter(|stage| matches!(stage.recipe, Recipe::Change(_)));
        let of_changes = changes.flat_map(|stage| &stage.report.warnings);
        warnings.extend(of_changes.map(|message| Warning::new(WarningCode::Drawn, message)));

        let unread = self.spec.layers.iter().zip(&self.reports);
        let unread = unread.filter(|(layer, report)| report.is_none() && !matches!(layer, Layer::Weather(_)));
        warnings.extend(unread.map(|(layer, _)| {
            Warning::new(WarningCode::LeftOut, format!("{} could not be read, and casts no shade", layer.source().name))
        }));
        warnings
    }

    fn focus(&self) -> Option<Bounds> {
        self.laid().rev().find_map(|(_, report)| report.bounds).or(self.stages[0].report.bounds)
    }
}

fn report_of(heights: &Terrain, warnings: Vec<String>) -> LayerReport {
    let coverage = heights.coverage();
    LayerReport { bounds: coverage.bounds, warnings, attribution: coverage.attribution.clone(), ..Default::default() }
}

/// The share of `lower` that lies within `upper`. `None` is the whole world.
fn share_covered(lower: Option<Bounds>, upper: Option<Bounds>) -> f64 {
    let (Some(lower), Some(upper)) = (lower.map(Bounds::area), upper.map(Bounds::area)) else {
        return f64::from(upper.is_none());
    };
    let apart = (lower.nearest_copy(upper.centre).0 - lower.centre.0).abs();
    let overlap = (lower.half_size + upper.half_size - apart).min(2.0 * lower.half_size.min(upper.half_size));
    (overlap.max(glam::DVec2::ZERO) / (2.0 * lower.half_size)).element_product()
}
