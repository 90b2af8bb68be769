//! A scene that the app has saved: a ZIP archive of `scene.json` and the files that were open.

use std::{
    fs::File,
    io::{BufReader, Read, Write},
    path::Path,
};

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::Value;
use shadecast::{
    block_on,
    formats::{HeightUnit, Model, ModelOptions, RasterFile, RasterOptions, Rasters, geojson_in_degrees, read_weather},
    geo::LonLat,
    sight::{Options, elevations},
    sun::Weather,
    terrain::{Buildings, Foliage, Terrain, Trees, Under},
};
use zip::ZipArchive;

use crate::{output, rasters::ends_in};

const VERSION: u32 = 1;

/// In bytes, unpacked.
const MAX_MANIFEST: u64 = 20_000_000;
const MAX_FILE: u64 = 1_500_000_000;

/// The kinds of layer that a study reads or has no use for.
const KNOWN: [&str; 10] =
    ["elevation", "buildings", "trees", "foliage", "model", "shade", "weather", "study", "markers", "route"];

/// The kinds of drawn things. A newer release may have written others.
const DRAWN: [&str; 9] = ["building", "tree", "remove", "lower", "move", "height", "window", "garden", "roof"];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Manifest {
    format: String,
    version: u32,
    link: String,
    drawn: Value,
    layers: Vec<Layer>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Layer {
    kind: String,
    files: Vec<Member>,
    settings: Value,
}

#[derive(Clone, Deserialize)]
struct Member {
    name: String,
    path: String,
}

/// Files by their names.
type Files = Vec<(String, Vec<u8>)>;

pub struct Scene {
    archive: Option<ZipArchive<BufReader<File>>>,
    link: String,
    layers: Vec<Layer>,
    /// GeoJSON.
    pub drawn: Vec<u8>,
    /// The files that have been used, a line each.
    pub data: Vec<String>,
    pub warnings: Vec<String>,
}

impl Scene {
    /// Opens a scene, or GeoJSON that stands for one with drawn things alone.
    pub fn open(path: &Path) -> Result<Self> {
        let mut scene = Self {
            archive: None,
            link: String::new(),
            layers: Vec::new(),
            drawn: Vec::new(),
            data: Vec::new(),
            warnings: Vec::new(),
        };
        let (mut file, mut mark) = (File::open(path)?, Vec::new());
        (&mut file).take(2).read_to_end(&mut mark)?;
        let text = match &mark[..] {
            b"PK" => {
                scene.archive = Some(ZipArchive::new(BufReader::new(file)).context("it is damaged or cut short")?);
                scene.member("scene.json", MAX_MANIFEST)?
            }
            _ => output::read(path, Buildings::MAX_SIZE)?,
        };
        let manifest =
            serde_json::from_slice::<Manifest>(&text).ok().filter(|manifest| manifest.format == "shadecast-scene");
        let Some(Manifest { version, link, mut drawn, layers, .. }) = manifest else {
            ensure!(scene.archive.is_none(), "it is damaged, or is no scene");
            (scene.drawn, scene.warnings) = geojson_in_degrees(text)?;
            return Ok(scene);
        };
        ensure!(version <= VERSION, "it was saved by a newer Shadecast");
        let unknown = layers.iter().filter(|layer| !KNOWN.contains(&&*layer.kind));
        scene.warnings.extend(
            unknown.map(|layer| {
                format!("the scene's layer of the kind `{:.40}` is not known, and is left out", layer.kind)
            }),
        );
        if let Some(Value::Array(features)) = drawn.get_mut("features") {
            let count = features.len();
            features.retain(|feature| feature["properties"]["kind"].as_str().is_some_and(|kind| DRAWN.contains(&kind)));
            let unknown = count - features.len();
            scene.warnings.extend((unknown > 0).then(|| {
                format!("{unknown} of the scene's drawn things are of a kind that is not known, and are left out")
            }));
        }
        Ok(Self { link, layers, drawn: drawn.to_string().into(), ..scene })
    }

    fn member(&mut self, path: &str, limit: u64) -> Result<Vec<u8>> {
        let archive = self.archive.as_mut().context("scene.json holds no files; give the whole .shadecast file")?;
        let member =
            archive.by_name(path).map_err(|_| anyhow!("it is damaged or is no scene, for it has no {path:.80}"))?;
        ensure!(member.size() <= limit, "{path:.80} is larger than {} MB", limit / 1_000_000);
        let mut bytes = Vec::new();
        member.take(limit).read_to_end(&mut bytes).with_context(|| format!("{path:.80} is damaged"))?;
        Ok(bytes)
    }

    /// The files and the settings of each layer of a kind that has files. They are noted under a `title`.
    fn read(&mut self, kind: &str, title: &str) -> Result<Vec<(Files, Value)>> {
        let mut read = Vec::new();
        for Layer { files, settings, .. } in
            self.layers.clone().into_iter().filter(|layer| layer.kind == kind && !layer.files.is_empty())
        {
            self.data.push(format!("{title}: {}", files[0].name));
            let files = files.into_iter().map(|Member { name, path }| Ok((name, self.member(&path, MAX_FILE)?)));
            read.push((files.collect::<Result<_>>()?, settings));
        }
        Ok(read)
    }

    /// A setting of the first layer of a kind, or null.
    pub fn setting(&self, kind: &str, name: &str) -> &Value {
        self.layers.iter().find(|layer| layer.kind == kind).map_or(&Value::Null, |layer| &layer.settings[name])
    }

    /// A field of its link, as it is written there.
    pub fn field(&self, name: &str) -> Option<&str> {
        self.link.split('&').find_map(|field| field.strip_prefix(name)?.strip_prefix('='))
    }

    /// Whether the app would have shown it with the buildings of a basemap, and no others.
    pub fn rests_on_a_basemap(&self) -> bool {
        let has_own = self.layers.iter().any(|layer| ["buildings", "elevation"].contains(&&*layer.kind));
        self.archive.is_some() && !has_own && *self.setting("shade", "basemapBuildings") != false
    }

    pub fn weather(&mut self) -> Result<Option<Weather>> {
        let files = self.read("weather", "Weather file")?.pop();
        files
            .map(|(files, _)| read_weather(&files[0].1).with_context(|| format!("cannot read {}", files[0].0)))
            .transpose()
    }

    fn rasters(&mut self, files: Files, settings: &Value) -> Result<Rasters> {
        let mut options = RasterOptions::default();
        options.crs = crs_in(settings);
        options.unit = [("feet", HeightUnit::Feet), ("metres", HeightUnit::Metres)]
            .into_iter()
            .find(|(name, _)| settings[name] == true)
            .map(|(_, unit)| unit);
        options.is_surface = settings["holds"] == "surface";
        let rasters = Rasters::open(
            files.into_iter().map(|(name, bytes)| RasterFile::in_memory(&name, bytes)).collect(),
            &options,
        )?;
        self.warnings.extend_from_slice(rasters.warnings());
        Ok(rasters)
    }

    fn note(&mut self, name: &str, warnings: &[String]) {
        self.warnings.extend(warnings.iter().map(|warning| format!("{name}: {warning}")));
    }

    fn geojson(&mut self, mut files: Files) -> Result<(String, Vec<u8>)> {
        let (name, bytes) = files.swap_remove(0);
        let (bytes, doubts) = geojson_in_degrees(bytes).with_context(|| format!("cannot read {name}"))?;
        self.note(&name, &doubts);
        Ok((name, bytes))
    }

    /// `terrain` under the scene's rasters, in the app's order.
    pub fn lay_rasters(&mut self, mut terrain: Terrain) -> Result<Terrain> {
        let mut layers = Vec::new();
        for (files, settings) in self.read("elevation", "Raster")? {
            layers.push((settings["holds"] == "heights", Terrain::new(self.rasters(files, &settings)?)));
        }
        layers
            .sort_by_key(|(is_heights, layer)| (*is_heights, if *is_heights { 0 } else { layer.coverage().max_zoom }));
        let under = if *self.setting("shade", "under") == "ground" { Under::Ground } else { Under::Top };
        for (is_heights, layer) in layers {
            terrain = if is_heights { terrain.with_heights(&layer, under) } else { layer.over(&terrain) };
        }
        Ok(terrain)
    }

    /// `usual` with what the scene says of trees.
    pub fn foliage(&self, mut usual: Foliage) -> Result<Foliage> {
        let setting = |name| self.setting("foliage", name).clone();
        usual.trunk = setting("trunk").as_f64().unwrap_or(usual.trunk);
        usual.transmission = serde_json::from_value(setting("transmission")).unwrap_or(usual.transmission);
        if let Ok(days) = serde_json::from_value::<[String; 2]>(setting("leaves")) {
            usual.leaves =
                Some(Foliage::parse_leaves(&days.join(",")).map_err(|reason| anyhow!("the scene's leaves: {reason}"))?);
        }
        Ok(usual)
    }

    fn draw_model(&mut self, files: &Files, settings: &Value, ground: &Terrain) -> Result<()> {
        let (mut options, number) = (ModelOptions::default(), |name: &str| settings[name].as_f64());
        options.at = number("lng").zip(number("lat")).map(|(lon, lat)| LonLat::new(lon, lat)).transpose()?;
        (options.turn, options.raise) = (number("turn").unwrap_or(0.0), number("raise").unwrap_or(0.0));
        (options.crs, options.scale) = (crs_in(settings), number("scale"));
        [options.y_up, options.z_up] = ["y", "z"].map(|axis| settings["up"] == axis);
        let mut model = Model::read(&files[0].0, &files[0].1, &files[1..], &options)?;
        model.settle(&block_on(elevations(ground, &model.probes(), &Options::default()))?);
        self.note(&files[0].0, model.warnings());
        // The features of a collection inherit its properties.
        let (existing, features) = (settings["existing"] == true, model.to_geojson());
        Ok(write!(self.drawn, r#"{{"properties":{{"existing":{existing}}},"features":[{features}]}}"#)?)
    }

    /// `terrain` with the scene's files of buildings and trees. Its models join the drawn things.
    pub fn build(&mut self, mut terrain: Terrain, foliage: Foliage) -> Result<Terrain> {
        for (files, settings) in self.read("buildings", "Buildings")? {
            let (name, bytes) = self.geojson(files)?;
            let height = settings["defaultHeight"].as_f64();
            let field = settings["heightField"].as_str().filter(|field| !field.is_empty());
            let buildings = Buildings::from_geojson_with_field(&name, &bytes, height, field)?;
            self.note(&name, buildings.warnings());
            terrain = terrain.with_buildings(buildings);
        }
        for (files, settings) in self.read("trees", "Trees")? {
            let trees = if ends_in(files[0].0.as_ref(), &["json", "jsonl"]) {
                let (name, bytes) = self.geojson(files)?;
                let trees = Trees::from_geojson(&name, &bytes)?;
                self.note(&name, trees.warnings());
                trees
            } else {
                Trees::of_canopy(Terrain::new(self.rasters(files, &settings)?.stepped()))
            };
            terrain = terrain.with_trees(trees, foliage)?;
        }
        for (files, settings) in self.read("model", "Model")? {
            self.draw_model(&files, &settings, terrain.bare())
                .with_context(|| format!("cannot read {}", files[0].0))?;
        }
        Ok(terrain.with_trees(Trees::default(), foliage)?)
    }
}

fn crs_in(settings: &Value) -> Option<String> {
    settings["crs"].as_str().map(str::trim).filter(|crs| !crs.is_empty()).map(String::from)
}
