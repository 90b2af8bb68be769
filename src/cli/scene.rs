//! The options that every command has for its scene. They fill in a `SceneSpec`.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use shadecast::{
    block_on,
    formats::Rasters,
    scene::{
        Files, FoliageSpec, Heights, Layer, Plain, Remedy, SavedScene, Scene, SceneError, SceneSpec, Source, Warning,
        build,
    },
    terrain::{Foliage, Purpose, TileSet, Under},
};

use crate::{
    args, drafts,
    fetching::Fetching,
    models::ModelArgs,
    output::{self, printable},
    rasters::{RasterArgs, ends_in, rasters_at},
    usage,
};

#[derive(clap::Args)]
#[command(next_help_heading = "Scene")]
pub struct SceneArgs {
    /// A .shadecast file that the app has saved, or GeoJSON of drawn things. Other layers add to it
    #[arg(long, value_name = "FILE")]
    pub scene: Option<PathBuf>,
    /// Leave out the scene's proposal
    #[arg(long, requires = "scene")]
    before: bool,
    /// `aws` (the default, unless the scene has another), `mapterhorn`, `sample`, a tile folder, TileJSON, a URL template, PMTiles, a GeoTIFF, an
    /// ASCII grid, an SRTM .hgt or .hgt.zip, LAS or LAZ, a folder of such files, or the URL of a COG or of COPC
    #[arg(long, value_name = "SOURCE")]
    dem: Option<String>,
    /// Keep tiles' heights below 0 m as land instead of taking them for sea floor
    #[arg(long)]
    below_sea_level: bool,
    #[command(flatten)]
    pub fetching: Fetching,
    #[command(flatten)]
    layers: Layers,
    #[command(flatten)]
    models: ModelArgs,
    #[command(flatten)]
    pub raster: RasterArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Your own layers (each source may be given several times)")]
struct Layers {
    /// Finer elevation, such as a raster or a point cloud from lidar, that lies over --dem. Of several, the finest lies on top
    #[arg(long, value_name = "SOURCE")]
    overlay: Vec<String>,
    /// Heights above the ground, such as those of trees
    #[arg(long, value_name = "SOURCE")]
    above_ground: Vec<String>,
    /// Where you stand beneath --above-ground
    #[arg(long, value_enum, default_value_t, requires = "above_ground")]
    under: Stand,
    /// Outlines with heights: GeoJSON, a GeoPackage, a Shapefile (also zipped), FlatGeobuf or GeoParquet; vector tiles as
    /// a folder, TileJSON, a URL template or PMTiles; or a --model
    #[arg(long, value_name = "SOURCE")]
    buildings: Vec<String>,
    /// The layer to read, one for each --buildings in turn [default: the only one with polygons]
    #[arg(long, value_name = "NAME", requires = "buildings")]
    buildings_layer: Vec<String>,
    /// The height of a building that states none [default: a guess from its neighbours]
    #[arg(long, value_name = "M", requires = "buildings")]
    building_height: Option<f64>,
    /// The property that holds the heights in a file of buildings, as NAME:ft if they are feet [default: height,
    /// or building:levels]
    #[arg(long, value_name = "NAME", requires = "buildings", aliases = ["building-height-field", "building-field"])]
    height_field: Option<String>,
    /// Trees whose crowns let light through and beneath: `canopy` for the worldwide heights, a raster or tiles of
    /// heights above the ground, or points with `height` and `diameter`, in the formats of --buildings
    #[arg(long, value_name = "SOURCE")]
    trees: Vec<String>,
    /// The layer to read, one for each --trees in turn [default: the only one with points, or else with polygons]
    #[arg(long, value_name = "NAME", requires = "trees")]
    trees_layer: Vec<String>,
    /// The share of a tree's height at which its crown begins [default: 0.25]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    trunk: Option<f64>,
    /// The share of light that passes a crown in leaf, and a bare one; one share holds all year [default: 0.03,0.5]
    #[arg(long, value_name = "LEAF,BARE", value_parser = parse_transmission, allow_hyphen_values = true)]
    transmission: Option<[f64; 2]>,
    /// The first and the last day in leaf [default: 05-01,10-31, six months later in the south, and all year in the
    /// tropics]
    #[arg(long, value_name = "MM-DD,MM-DD", value_parser = parse_leaves)]
    leaves: Option<[String; 2]>,
}

fn parse_transmission(text: &str) -> Result<[f64; 2], String> {
    let form = "the shares in leaf and bare, such as 0.03,0.5";
    args::numbers(text, form).or_else(|_| args::numbers(text, form).map(|[share]| [share; 2]))
}

fn parse_leaves(text: &str) -> Result<[String; 2], String> {
    Ok(Foliage::parse_leaves(text)?.map(|(month, day)| format!("{month}-{day}")))
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Stand {
    /// On the treetops or roofs
    #[default]
    Top,
    /// On the ground, in the shade of whatever is over 2 m high
    Ground,
}

/// A spec, and all that it takes to build it.
struct Prepared {
    spec: SceneSpec,
    files: Files,
    saved: SavedScene,
    doubts: Vec<Warning>,
}

impl SceneArgs {
    /// Whether all of it is read from this machine's disks. TileJSON may name a server.
    pub fn is_local(&self) -> bool {
        let Layers { overlay, above_ground, buildings, trees, .. } = &self.layers;
        let on_disk =
            |source: &str| source == "sample" || (Path::new(source).exists() && !ends_in(source.as_ref(), &[".json"]));
        self.dem.as_deref().is_some_and(on_disk)
            && overlay.iter().chain(above_ground).chain(buildings).chain(trees).all(|source| on_disk(source))
    }

    /// Builds the scene, and prints what is in doubt about it.
    pub fn open(&self) -> Result<Scene> {
        Ok(self.open_with(None)?.0)
    }

    /// The same with a file of `weather` in place of the scene's. It also gives what else a saved scene says.
    pub fn open_with(&self, weather: Option<&Path>) -> Result<(Scene, SavedScene)> {
        self.prepare(weather)?.build()
    }

    /// The address of the elevation, and its own tiles or, for rasters and layers, Terrarium tiles that are made when
    /// they are read.
    pub fn tile_set(&self) -> Result<(String, TileSet)> {
        let prepared = self.prepare(None)?;
        let SceneSpec { elevation, layers, under, below_sea_level, .. } = &prepared.spec;
        let address = elevation.source.address.clone();
        let is_tiled = |path: &Path| rasters_at(path).is_empty() || path.join("tiles.json").exists();
        if *under == Under::Ground {
            return Err(usage("tiles cannot carry --under ground; open that raster in the app instead"));
        } else if layers.iter().any(|layer| matches!(layer, Layer::Trees(_) | Layer::Canopy(_))) {
            return Err(usage("tiles cannot carry --trees; open that file in the app instead"));
        } else if layers.is_empty() && self.dem.as_deref().map(Path::new).is_none_or(is_tiled) {
            let address = self.dem.clone().unwrap_or(address);
            let mut options = self.fetching.options();
            (options.below_sea_level, options.surface) = (*below_sea_level, elevation.surface);
            let tiles = block_on(TileSet::open(&address, &options))?;
            return Ok((address, tiles));
        }
        let terrain = prepared.build()?.0.terrain().clone();
        if terrain.canopy().is_some() {
            return Err(usage(
                "tiles cannot carry the trees of a scene or of a point cloud; open that file in the app instead, or serve the folder that `shadecast tile` makes of it",
            ));
        }
        Ok((self.dem.clone().unwrap_or(address), block_on(TileSet::of_terrain(terrain))?))
    }

    fn prepare(&self, weather: Option<&Path>) -> Result<Prepared> {
        let mut files = Files::new(self.fetching.options());
        files.fallback_crs = self.raster.common_crs().map(String::from);
        let saved = self.scene.as_deref().map(|path| files.open_saved(path)).transpose().map_err(explain)?;
        let saved = saved.unwrap_or_default();
        let mut given = self.spec(&mut files)?;
        let weather = weather.map(|path| Layer::Weather(Plain { source: Source::at(path.to_string_lossy()) }));
        given.layers.extend(weather);
        let (spec, doubts) = saved
            .merged_with(given)
            .map_err(|error| usage(format!("{}; name that source with --dem", printable(&error.to_string()))))?;
        spec.foliage.completed().map_err(usage)?;
        Ok(Prepared { spec, files, saved, doubts })
    }

    /// What the options say, without the saved scene.
    fn spec(&self, files: &mut Files) -> Result<SceneSpec> {
        let Layers { overlay, above_ground, under, buildings, building_height, height_field, trees, .. } = &self.layers;
        let mut spec = SceneSpec::default();
        let Layers { trunk, transmission, leaves, .. } = &self.layers;
        spec.foliage = FoliageSpec { trunk: *trunk, transmission: *transmission, leaves: leaves.clone() };
        spec.under = if let Stand::Top = under { Under::Top } else { Under::Ground };
        (spec.below_sea_level, spec.before) = (self.below_sea_level, self.before);
        spec.elevation = self.dem.as_ref().map(Source::at).unwrap_or_default().into();
        spec.layers.extend(overlay.iter().map(|address| Layer::Overlay(Source::at(address).into())));
        spec.layers.extend(above_ground.iter().map(|address| Layer::Heights(Source::at(address).into())));
        let choice = |names: &[String], index: usize, address: &str| {
            (names.get(index).filter(|name| !name.is_empty()).cloned(), self.raster.crs_of(address.as_ref()))
        };
        for (index, address) in buildings.iter().enumerate() {
            spec.layers.push(match Layer::buildings_at(address, *building_height, height_field.as_deref()) {
                Layer::Model(_) => self.models.layer(address, false),
                Layer::Buildings(mut file) => {
                    (file.layer, file.crs) = choice(&self.layers.buildings_layer, index, address);
                    Layer::Buildings(file)
                }
                layer => layer,
            });
        }
        spec.layers.extend(self.models.layers());
        for (index, address) in trees.iter().enumerate() {
            let mut layer = Layer::trees_at(address);
            if let Layer::Trees(file) = &mut layer {
                (file.layer, file.crs) = choice(&self.layers.trees_layer, index, address);
            }
            spec.layers.push(layer);
        }
        spec.layers.iter().map(Layer::source).chain([&spec.elevation.source]).try_for_each(protect)?;
        let has_clouds = self.open_rasters(&mut spec, files)?;
        if trees.is_empty() && !has_clouds && self.scene.is_none() && spec.foliage != FoliageSpec::default() {
            return Err(usage("--trunk, --transmission and --leaves need --trees, or a point cloud"));
        }
        Ok(spec)
    }

    /// Rasters are opened together, so that --crs and --z-unit reach only those that they are meant for. Returns
    /// whether any are point clouds.
    fn open_rasters(&self, spec: &mut SceneSpec, files: &mut Files) -> Result<bool> {
        let layers = spec.layers.iter_mut().filter_map(|layer| match layer {
            Layer::Overlay(heights) | Layer::Heights(heights) | Layer::Canopy(heights) => Some(heights),
            _ => None,
        });
        let mut all: Vec<&mut Heights> = std::iter::once(&mut spec.elevation).chain(layers).collect();
        all.iter_mut().for_each(|heights| heights.surface = self.raster.surface);
        let with_paths = all.into_iter().map(|heights| (rasters_at(heights.source.address.as_ref()), heights));
        let (paths, of_rasters): (Vec<_>, Vec<_>) = with_paths.filter(|(paths, _)| !paths.is_empty()).unzip();
        let opened = self.raster.open(&paths, &self.fetching.options())?;
        for (heights, rasters) in of_rasters.into_iter().zip(&opened) {
            heights.source = files.lend_rasters(&heights.source.name, rasters.clone());
        }
        Ok(opened.iter().any(Rasters::is_cloud))
    }
}

impl Prepared {
    fn build(mut self) -> Result<(Scene, SavedScene)> {
        let scene = block_on(build(&self.spec, &mut self.files)).map_err(explain)?.with_warnings(self.doubts);
        self.files.paths_read().iter().try_for_each(|path| drafts::protect(path))?;
        for (layer, report) in self.spec.layers.iter().zip(scene.layers()) {
            let Some(model) = report.as_ref().and_then(|report| report.model.as_ref()) else { continue };
            eprintln!("note: {}: placed {}", printable(&layer.source().name), model.summary);
        }
        for warning in scene.warnings() {
            eprintln!("warning: {}{}", printable(&warning.message), option_for(warning.remedy()));
        }
        Ok((scene, self.saved))
    }
}

/// Prints those of an answer's warnings that were not printed when its scene was opened.
pub fn warn_beyond(scene: &Scene, warnings: &[String]) {
    let is_new = |warning: &&String| scene.warnings().iter().all(|known| known.message != **warning);
    warnings.iter().filter(is_new).for_each(|warning| eprintln!("warning: {}", printable(warning)));
}

/// Adds the option that mends an error.
pub fn explain(error: SceneError) -> anyhow::Error {
    anyhow!("{}{}", printable(&error.to_string()), option_for(error.remedy()))
}

fn option_for(remedy: Option<Remedy>) -> &'static str {
    remedy.map_or("", |remedy| match remedy {
        Remedy::Crs => " (--crs)",
        Remedy::ZUnit => " (--z-unit)",
        Remedy::ModelCrs => " (--model-crs)",
        Remedy::ModelAt => " (--model-at)",
        Remedy::ModelScale => " (--model-scale)",
        Remedy::Columns => " (--lon-column and --lat-column)",
        Remedy::Encoding => " (--encoding)",
        Remedy::ModelUp => " (--model-up)",
        Remedy::VectorCrs => " (--crs FILE=CRS)",
        Remedy::Layer(Purpose::Buildings) => " (--buildings-layer)",
        Remedy::Layer(Purpose::Trees) => " (--trees-layer)",
        Remedy::Layer(_) => " (--layer)",
        Remedy::BuildingTiles => " with --buildings",
    })
}

/// Keeps outputs off a source, and off the tiles beside a description or under a template. Rasters see to themselves.
fn protect(source: &Source) -> Result<()> {
    let source = source.address.trim_start_matches("pmtiles://");
    let path = Path::new(source.split_once("{z}").map_or(source, |(folder, _)| folder));
    if ends_in(path, &["tiles.json"]) {
        drafts::protect(output::folder_of(path))?;
    }
    if path.exists() && rasters_at(path).is_empty() { drafts::protect(path) } else { Ok(()) }
}
