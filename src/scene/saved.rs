//! A scene that the app has saved: a ZIP archive of `scene.json` and the files that were open.
//! See `docs/reference/scenes.md`.

use std::io::{Read, Seek};

use glam::DVec2;
use serde::Deserialize;
use serde_json::Value;
use zip::ZipArchive;

use super::{
    DataSource, Heights, Layer, ModelSpec, Outlines, Plain, SceneSpec, Source, SourceKind, StudySettings, TreeFile,
    Warning, WarningCode,
};
use crate::{
    formats::{FileInfo, FormatError, RasterFile, RasterOptions, Rasters, VectorFile, counted},
    geo::{Area, Bounds, HeightUnit, LonLat},
    terrain::{Buildings, Under, name_of},
};

const VERSION: f64 = 1.0;

/// In bytes, unpacked.
const MAX_MANIFEST: u64 = 20_000_000;
const MAX_FILE: u64 = 1_500_000_000;

/// The kinds of layer that are only settings, or that cast no shade.
const PASSED_OVER: [&str; 7] = ["foliage", "shade", "study", "markers", "route", "streets", "result"];

/// The kinds of drawn things. A newer release may have written others.
const DRAWN: [&str; 9] = ["building", "tree", "remove", "lower", "move", "height", "window", "garden", "roof"];

/// The sources of elevation that a scene may choose by itself. Whoever wrote it names no other server.
const PRESETS: [&str; 3] = ["aws", "mapterhorn", "sample"];

/// The `untaggedHeight` that stands for guesses, unless `untaggedIsGiven` is set.
const PLACEHOLDER_HEIGHT: f64 = 5.0;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Manifest {
    version: f64,
    link: String,
    elevation: Option<String>,
    drawn: Value,
    layers: Vec<StoredLayer>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StoredLayer {
    kind: String,
    files: Vec<Member>,
    settings: Value,
}

#[derive(Deserialize)]
struct Member {
    name: String,
    path: String,
}

/// A file's name and its content.
pub type NamedFile = (String, Vec<u8>);

/// A saved scene as a spec, with the files that the spec's sources stand for.
#[derive(Default)]
pub struct SavedScene {
    spec: SceneSpec,
    /// The files of each layer, by its address.
    pub files: Vec<(String, Vec<NamedFile>)>,
    /// What its study is to be like.
    pub study: StudySettings,
    /// The ground that its view shows in a window of 1280 x 800 pixels.
    pub view: Option<Bounds>,
    /// The names of its files that cast no shade.
    passed_over: Vec<String>,
    /// The id or the address of its elevation.
    elevation: Option<String>,
    /// Whether the app would have shown it with the buildings of a basemap, and no others.
    rests_on_basemap: bool,
    /// The metres that it gives a basemap's buildings without a height.
    basemap_height: Option<f64>,
    warnings: Vec<Warning>,
}

fn invalid(reason: impl ToString) -> FormatError {
    FormatError::Invalid(reason.to_string())
}

impl SavedScene {
    /// Reads a `.shadecast` file, its `scene.json` alone, or GeoJSON that stands for a scene of drawn things.
    pub fn read(name: &str, mut file: impl Read + Seek) -> Result<Self, FormatError> {
        if [".ifc", ".ifczip"].iter().any(|ending| name.to_lowercase().ends_with(ending)) {
            return Err(invalid("it is IFC, and no scene; give it as a model"));
        }
        let mut text = Vec::new();
        (&mut file).take(2).read_to_end(&mut text).map_err(invalid)?;
        if text == b"PK" {
            let mut archive = ZipArchive::new(file).map_err(|_| invalid("it is damaged or cut short"))?;
            let manifest = manifest_in(&member(&mut archive, "scene.json", MAX_MANIFEST)?)?;
            let manifest = manifest.ok_or(invalid("it is damaged, or is no scene"))?;
            return Self::of_manifest(manifest, |path| member(&mut archive, path, MAX_FILE));
        }
        file.take(Buildings::MAX_SIZE).read_to_end(&mut text).map_err(invalid)?;
        if text.trim_ascii().is_empty() {
            return Err(invalid("it is empty; save the scene again"));
        }
        let Some(manifest) = manifest_in(&text)? else {
            let mut scene = Self::default();
            let source = scene.keep(vec![(name.into(), text)]);
            scene.spec.layers.push(Layer::Drawn(Plain { source }));
            return Ok(scene);
        };
        let scene = Self::of_manifest(manifest, |_| Err(invalid("it holds no files; give the whole .shadecast file")))?;
        Ok(Self { rests_on_basemap: false, ..scene })
    }

    /// Its spec with what the user has `given` beside it, and what is in doubt. The given layers are added to its own.
    /// The given settings replace its own, and so does the given elevation unless that has no address.
    pub fn merged_with(&self, mut given: SceneSpec) -> Result<(SceneSpec, Vec<Warning>), FormatError> {
        if given.elevation.source.address.is_empty() {
            given.elevation.source = match self.elevation.as_deref().unwrap_or(PRESETS[0]) {
                preset if PRESETS.contains(&preset) => Source::at(preset),
                other => return Err(invalid(format!("the scene's elevation is {other:.200}"))),
            };
        }
        let mut warnings = self.warnings.clone();
        let is_built = |layer: &Layer| matches!(layer, Layer::BuildingTiles(_) | Layer::Buildings(_) | Layer::Model(_));
        if self.rests_on_basemap && !given.layers.iter().any(is_built) {
            let lacking = "the scene holds no file of buildings, and a basemap's are not saved in it; if it relies on \
                           those, give their tiles";
            warnings.push(Warning::new(WarningCode::NoBasemap, lacking));
        }
        for layer in &mut given.layers {
            if let Layer::BuildingTiles(tiles) = layer {
                tiles.default_height = tiles.default_height.or(self.basemap_height);
            }
        }
        let has_heights = given.layers.iter().any(|layer| matches!(layer, Layer::Heights(_)));
        let spec = SceneSpec {
            layers: [self.spec.layers.clone(), given.layers].concat(),
            under: if has_heights && given.under != Under::default() { given.under } else { self.spec.under },
            foliage: given.foliage.or(self.spec.foliage.clone()),
            below_sea_level: given.below_sea_level || self.spec.below_sea_level,
            ..given
        };
        Ok((spec, warnings))
    }

    /// Its elevation and its layers, whose own files are not read. Its bounds are those of its view.
    pub fn info(&self) -> FileInfo {
        let line = |layer: &Layer| match SourceKind::of(layer) {
            Some(kind) => {
                DataSource { kind, name: format!("{:.80}", layer.source().name), credit: String::new() }.line()
            }
            None => {
                let kept = self.files.iter().find(|(address, _)| *address == layer.source().address);
                let drawn: Value =
                    kept.and_then(|(_, files)| serde_json::from_slice(&files[0].1).ok()).unwrap_or_default();
                counted(drawn["features"].as_array().map_or(0, Vec::len), "drawn thing", "drawn things")
            }
        };
        let elevation = format!("Elevation: {:.200}", name_of(self.elevation.as_deref().unwrap_or(PRESETS[0])));
        let unused = self.passed_over.iter().map(|name| format!("{name:.80} casts no shade, and only the app uses it"));
        let basemap = self.rests_on_basemap.then(|| "a basemap's buildings are not saved in it".into());
        FileInfo {
            format: "Shadecast scene".into(),
            contents: [elevation].into_iter().chain(self.spec.layers.iter().map(line)).collect(),
            bounds: self.view.map(Bounds::to_array),
            warnings: self.warnings.iter().map(|it| it.message.clone()).chain(unused).chain(basemap).collect(),
            ..FileInfo::default()
        }
    }

    /// The files of its overlays with their settings, the topmost first, and the number of its other layers of data.
    pub fn overlay_files(mut self) -> Result<(Vec<RasterFile>, usize), FormatError> {
        let (mut overlays, mut others) = (Vec::new(), 0);
        for (layer, (_, files)) in self.spec.layers.iter().zip(self.files.drain(..)) {
            let Layer::Overlay(Heights { crs, z_unit, .. }) = layer else {
                others += usize::from(!matches!(layer, Layer::Drawn(_) | Layer::Weather(_)));
                continue;
            };
            let file = |(name, bytes): NamedFile| {
                let file = crs.iter().fold(RasterFile::in_memory(&name, bytes), |file, crs| file.with_crs(crs));
                z_unit.iter().fold(file, |file, &unit| file.with_unit(unit))
            };
            let files: Vec<_> = files.into_iter().map(file).collect();
            overlays.push((Rasters::open(files.clone(), &RasterOptions::default())?.pixel_zoom(), files));
        }
        overlays.sort_by_key(|(zoom, _)| *zoom);
        Ok((overlays.into_iter().rev().flat_map(|(_, files)| files).collect(), others))
    }

    fn of_manifest(
        manifest: Manifest,
        mut read: impl FnMut(&str) -> Result<Vec<u8>, FormatError>,
    ) -> Result<Self, FormatError> {
        let Manifest { version, link, elevation, drawn, layers } = manifest;
        if version > VERSION {
            return Err(invalid("it was saved by a newer Shadecast"));
        }
        let field = |name: &str| link.split('&').find_map(|field| field.strip_prefix(name)?.strip_prefix('='));
        let settings =
            |kind: &str| layers.iter().find(|layer| layer.kind == kind).map_or(&Value::Null, |layer| &layer.settings);
        let shade = settings("shade");
        let has_own_town = layers.iter().any(|layer| ["buildings", "elevation"].contains(&&*layer.kind));
        let mut scene = Self {
            study: StudySettings {
                year: field("t").and_then(|time| time.get(..4)?.parse().ok()),
                ..typed("study", settings("study"))?
            },
            view: field("map").and_then(view_in),
            elevation: elevation.or(field("dem").map(String::from)),
            rests_on_basemap: !has_own_town && shade["basemapBuildings"] != false,
            basemap_height: (shade["untaggedHeight"].as_f64())
                .filter(|&height| height != PLACEHOLDER_HEIGHT || shade["untaggedIsGiven"] == true),
            ..Self::default()
        };
        scene.spec.under = if shade["under"] == "ground" { Under::Ground } else { Under::Top };
        scene.spec.foliage = typed("foliage", settings("foliage"))?;
        scene.spec.below_sea_level = field("land") == Some("1");

        for StoredLayer { kind, files, settings } in layers.iter().filter(|it| !PASSED_OVER.contains(&&*it.kind)) {
            let Some(layer_of) = reader_of(kind) else {
                let message = format!("the scene's layer of the kind `{kind:.40}` is not known, and is left out");
                scene.warnings.push(Warning::new(WarningCode::Unknown, message));
                continue;
            };
            if !files.is_empty() {
                let files = files.iter().map(|Member { name, path }| Ok((name.clone(), read(path)?)));
                let source = scene.keep(files.collect::<Result<_, FormatError>>()?);
                scene.spec.layers.push(layer_of(source, settings));
            }
        }
        let passed_over = layers.iter().filter(|layer| PASSED_OVER.contains(&&*layer.kind));
        scene.passed_over = passed_over.filter_map(|layer| Some(layer.files.first()?.name.clone())).collect();
        if shade["worldCanopy"] == true {
            scene.spec.layers.push(Layer::Canopy(Source::at(Heights::WORLD_CANOPY).into()));
        }
        scene.add_drawn(drawn);
        Ok(scene)
    }

    fn add_drawn(&mut self, mut drawn: Value) {
        let Some(Value::Array(features)) = drawn.get_mut("features") else { return };
        let count = features.len();
        features.retain(|feature| feature["properties"]["kind"].as_str().is_some_and(|kind| DRAWN.contains(&kind)));
        if let unknown @ 1.. = count - features.len() {
            let message =
                format!("{unknown} of the scene's drawn things are of a kind that is not known, and are left out");
            self.warnings.push(Warning::new(WarningCode::Unknown, message));
        }
        let source = self.keep(vec![("the drawn things".into(), drawn.to_string().into())]);
        self.spec.layers.push(Layer::Drawn(Plain { source }));
    }

    /// The source that stands for some files, which is called as the first of them.
    fn keep(&mut self, files: Vec<NamedFile>) -> Source {
        let source = Source { address: format!("saved:{}", self.files.len()), name: files[0].0.clone() };
        self.files.push((source.address.clone(), files));
        source
    }
}

/// `None` if the text does not call itself a scene.
fn manifest_in(text: &[u8]) -> Result<Option<Manifest>, FormatError> {
    #[derive(Deserialize)]
    struct Head {
        format: String,
    }
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let is_scene = serde_json::from_slice::<Head>(text).is_ok_and(|head| head.format == "shadecast-scene");
    is_scene
        .then(|| serde_json::from_slice(text).map_err(|error| invalid(format!("it is damaged: {error}"))))
        .transpose()
}

fn member(archive: &mut ZipArchive<impl Read + Seek>, path: &str, limit: u64) -> Result<Vec<u8>, FormatError> {
    let member = archive
        .by_name(path)
        .map_err(|_| invalid(format!("it is damaged or is no scene, for it has no {path:.80}")))?;
    if member.size() > limit {
        return Err(invalid(format!("{path:.80} is larger than {} MB", limit / 1_000_000)));
    }
    let mut bytes = Vec::new();
    member.take(limit).read_to_end(&mut bytes).map_err(|_| invalid(format!("{path:.80} is damaged")))?;
    Ok(bytes)
}

/// The settings of a layer, which may be absent.
fn typed<T: Default + for<'a> Deserialize<'a>>(kind: &str, settings: &Value) -> Result<T, FormatError> {
    let read = Option::deserialize(settings).map(Option::unwrap_or_default);
    read.map_err(|error| invalid(format!("the settings of its {kind} are damaged: {error}")))
}

/// Reads `ZOOM/LAT/LON`, which more may follow.
fn view_in(text: &str) -> Option<Bounds> {
    let mut numbers = text.split('/').map(|number| number.parse::<f64>().ok());
    let [zoom, lat, lon] = [numbers.next()??, numbers.next()??, numbers.next()??];
    // At zoom 0, a map shows the world in 512 pixels.
    let (middle, half_size) =
        (LonLat::new(lon, lat).ok()?.to_mercator().0, DVec2::new(640.0, 400.0) / (512.0 * zoom.exp2()));
    let is_on_the_map = half_size.x > 0.0 && half_size.x <= 0.5 && half_size.y <= middle.y.min(1.0 - middle.y);
    is_on_the_map.then(|| Bounds::of(Area::between(middle - half_size, middle + half_size)))
}

/// What makes the spec's layer from the source and the settings of a stored one.
fn reader_of(kind: &str) -> Option<fn(Source, &Value) -> Layer> {
    Some(match kind {
        "elevation" => |source, settings| match settings["holds"] == "heights" {
            true => Layer::Heights(heights(source, settings)),
            false => Layer::Overlay(heights(source, settings)),
        },
        "buildings" => |source, settings| {
            let (default_height, height_field) = (settings["defaultHeight"].as_f64(), text(&settings["heightField"]));
            let (layer, crs) = (text(&settings["layer"]), text(&settings["crs"]));
            Layer::Buildings(Outlines { source, layer, crs, default_height, height_field })
        },
        "trees" => |source, settings| match VectorFile::is_named(&source.name) {
            true => Layer::Trees(TreeFile { source, layer: text(&settings["layer"]), crs: text(&settings["crs"]) }),
            false => Layer::Canopy(heights(source, settings)),
        },
        "model" => |source, settings| Layer::Model(model(source, settings)),
        "weather" => |source, _| Layer::Weather(Plain { source }),
        _ => return None,
    })
}

fn heights(source: Source, settings: &Value) -> Heights {
    let units = [("feet", HeightUnit::Feet), ("metres", HeightUnit::Metres)];
    Heights {
        source,
        crs: text(&settings["crs"]),
        z_unit: units.into_iter().find(|(name, _)| settings[name] == true).map(|(_, unit)| unit),
        surface: settings["holds"] == "surface",
        off_roofs: false,
    }
}

fn model(source: Source, settings: &Value) -> ModelSpec {
    let number = |name: &str| settings[name].as_f64();
    let is_by_hand = settings["ownPlace"] != true;
    ModelSpec {
        source,
        proposed: settings["existing"] != true,
        crs: text(&settings["crs"]),
        at: number("lng").zip(number("lat")).map(|(lon, lat)| LonLat { lon, lat }).filter(|_| is_by_hand),
        turn: number("turn").unwrap_or(0.0),
        raise: number("raise").unwrap_or(0.0),
        scale: number("scale"),
        up: Deserialize::deserialize(&settings["up"]).ok(),
        windows: settings["windows"].as_bool(),
    }
}

/// A setting that is text, unless it is blank.
fn text(setting: &Value) -> Option<String> {
    setting.as_str().filter(|text| !text.trim().is_empty()).map(String::from)
}
