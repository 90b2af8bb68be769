//! What `roofs`, `facades`, `streets` and `walk` share: the features that they read, and the files that they write.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde::Serialize;
use shadecast::{
    formats::{Purpose, VectorOptions},
    geo::{Bounds, LonLat},
    query::{Answer, BuildingChoice, Caveats, NamedGeoJson, QueryError, StreetSource},
    results::{About, Feature, FeatureCollection, Geometry, map_page, write_csv},
    scene::{Layer, Scene, Source},
};

use crate::{
    area::parse_bounds,
    args,
    output::{self, Output, printable},
    scene::{SceneArgs, warn_beyond},
    tables,
};

#[derive(clap::Args)]
#[command(next_help_heading = "Buildings (by default, all in your topmost layer)")]
pub struct ChoiceArgs {
    /// Polygons that choose the buildings and name them. One in which the scene has none is taken as a block
    #[arg(value_name = "OUTLINES")]
    outlines: Option<PathBuf>,
    /// The layer of the outlines [default: the only one that fits]
    #[arg(long, value_name = "NAME", requires = "outlines")]
    layer: Option<String>,
    /// The property that names an outline [default: its name, or its id]
    #[arg(long, value_name = "NAME", requires = "outlines")]
    id_field: Option<String>,
    /// The building at a place; repeat it for more
    #[arg(long, value_name = "LON,LAT", value_parser = args::parse_place, allow_hyphen_values = true)]
    at: Vec<LonLat>,
    /// The buildings whose middles lie within these edges
    #[arg(long, value_name = "W,S,E,N", value_parser = parse_bounds, allow_hyphen_values = true, conflicts_with = "at")]
    bounds: Option<Bounds>,
}

impl ChoiceArgs {
    pub fn read(&self, scene: &SceneArgs) -> Result<BuildingChoice> {
        let read =
            |path: &Path| features_in(path, VectorOptions::new(Purpose::Buildings, self.layer.as_deref(), None), scene);
        let outlines = self.outlines.as_deref().map(read).transpose()?;
        Ok(BuildingChoice {
            at: self.at.clone(),
            bounds: self.bounds.map(Bounds::to_array),
            outlines,
            id_field: self.id_field.clone(),
        })
    }
}

#[derive(clap::Args)]
pub struct StreetArgs {
    /// An .osm.pbf of up to 100 MB, any file of lines, or a basemap's vector tiles
    #[arg(long, value_name = "FILE")]
    streets: String,
    /// The layer to read [default: the only one that has lines]
    #[arg(long, value_name = "NAME")]
    layer: Option<String>,
}

impl StreetArgs {
    pub fn read(&self, scene: &SceneArgs) -> Result<StreetSource> {
        if let Layer::BuildingTiles(_) = Layer::buildings_at(&self.streets, None, None) {
            return Ok(StreetSource::Basemap { tiles: self.streets.clone() });
        }
        features_in(self.streets.as_ref(), VectorOptions::new(Purpose::Streets, self.layer.as_deref(), None), scene)
            .map(StreetSource::Lines)
    }
}

fn features_in(path: &Path, options: VectorOptions, scene: &SceneArgs) -> Result<NamedGeoJson> {
    let (read, name) = (tables::read_features(path, options, scene)?, Source::at(path.to_string_lossy()).name);
    read.warnings.iter().for_each(|warning| eprintln!("warning: {}", printable(&format!("{name}: {warning}"))));
    Ok(NamedGeoJson { name, geojson: String::from_utf8_lossy(&read.geojson).into() })
}

/// Works out an answer under a bar, which `work` tells the share that is done.
pub fn awaited<T>(doing: &'static str, work: impl AsyncFnOnce(&dyn Fn(f64)) -> Result<T, QueryError>) -> Result<T> {
    let bar = output::progress(doing, 1000);
    shadecast::block_on(work(&|share| bar.set_position((share * 1000.0) as u64))).map_err(args::explain)
}

pub fn print_caveats(scene: &Scene, caveats: &Caveats) {
    warn_beyond(scene, &caveats.warnings);
    output::note_assumptions(&caveats.assumptions);
}

/// A file that is to be written, and which of some endings it has.
pub struct Target {
    output: Output,
    pub path: PathBuf,
    pub ending: &'static str,
}

impl Target {
    /// Those of a table with geometries.
    pub const TABLES: [&str; 4] = ["csv", "geojson", "json", "gpkg"];

    pub fn create(path: &Path, endings: &[&'static str]) -> Result<Self> {
        let ending = output::format_of(path, &Vec::from_iter(endings.iter().map(|&ending| (ending, ending))))?;
        tables::check_writable(path)?;
        Ok(Self { output: Output::create(path)?, path: path.into(), ending })
    }

    pub fn fill(self, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.output.fill(bytes)
    }

    /// `write` gives the file's text, which for a GeoPackage is GeoJSON.
    pub fn write(self, write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> Result<()> {
        tables::write_features(&self.output, &self.path, write)?;
        self.output.commit()
    }

    /// As CSV, or else the `whole` of which they are the features.
    pub fn features<Row: Serialize>(self, features: &[Feature<Row>], whole: &impl Serialize) -> Result<()> {
        match self.ending {
            "csv" => self.write(|out| write_csv(out, features.iter().map(|it| (&it.properties, Some(&it.geometry))))),
            _ => self
                .write(|out| serde_json::to_writer(&mut *out, whole).map_err(Into::into).and_then(|()| writeln!(out))),
        }
    }

    /// The table of an answer, which may also be a map in a page with a title and with `buildings`.
    pub fn table<Row: Serialize>(
        self,
        answer: &Answer<impl Serialize>,
        (table, caveats): (&FeatureCollection<Row>, &Caveats),
        (title, buildings): (&str, &[Geometry]),
    ) -> Result<()> {
        let about = || About {
            title: title.into(),
            credit: answer.credit(),
            notes: caveats.notes(),
            buildings: buildings.into(),
        };
        if self.ending == "html" {
            self.fill(map_page(table, &about()))
        } else {
            self.features(&table.features, answer)
        }
    }
}
