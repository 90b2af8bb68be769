//! The surface that a command works on: a source of elevation, and the user's own layers on it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use shadecast::{
    block_on,
    formats::geojson_in_degrees,
    geo::Bounds,
    terrain::{Buildings, Foliage, OpenOptions, Terrain, TileJson, TileSet, Trees, Under},
};

use crate::{
    args, drafts,
    models::{ModelArgs, is_model},
    output,
    rasters::{RasterArgs, ends_in, rasters_at},
};

#[derive(clap::Args)]
#[command(next_help_heading = "Elevation")]
pub struct Source {
    /// `aws` (the default), `mapterhorn`, `sample`, a tile folder, TileJSON, a URL template, PMTiles, a GeoTIFF, an
    /// ASCII grid, an SRTM .hgt or .hgt.zip, or a folder of those rasters
    #[arg(long, value_name = "SOURCE")]
    pub dem: Option<String>,
    /// Let no request leave this machine
    #[arg(long, env = "SHADECAST_OFFLINE", value_parser = clap::builder::FalseyValueParser::new())]
    pub offline: bool,
    /// Keep tiles' heights below 0 m as land instead of taking them for sea floor
    #[arg(long)]
    pub below_sea_level: bool,
    /// Where downloaded tiles are kept [default: tiles-cache/ in a checkout, else your cache folder]
    #[arg(long, value_name = "DIR", env = "SHADECAST_CACHE_DIR")]
    cache_dir: Option<PathBuf>,
    /// The most that downloaded tiles may take up
    #[arg(long, value_name = "MIB", default_value_t = 1024)]
    cache_size: u32,
    #[command(flatten)]
    layers: Layers,
    #[command(flatten)]
    models: ModelArgs,
    #[command(flatten)]
    raster: RasterArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Your own layers (each source may be given several times)")]
struct Layers {
    /// Finer elevation, such as lidar, that lies over --dem
    #[arg(long, value_name = "SOURCE")]
    overlay: Vec<String>,
    /// Heights above the ground, such as those of trees
    #[arg(long, value_name = "SOURCE")]
    above_ground: Vec<String>,
    /// Where you stand beneath --above-ground
    #[arg(long, value_enum, default_value_t, requires = "above_ground")]
    under: Stand,
    /// Outlines with heights: GeoJSON, or vector tiles as a folder, TileJSON, a URL template or PMTiles; or a --model
    #[arg(long, value_name = "SOURCE")]
    buildings: Vec<String>,
    /// The height of a building that states none [default: a guess from its neighbours]
    #[arg(long, value_name = "M", requires = "buildings")]
    building_height: Option<f64>,
    /// The property that holds the heights in a GeoJSON file of buildings, as NAME:ft if they are feet [default: height,
    /// or building:levels]
    #[arg(long, value_name = "NAME", requires = "buildings", aliases = ["building-height-field", "building-field"])]
    height_field: Option<String>,
    /// Trees whose crowns let light through and beneath: a raster or tiles of heights above the ground, or GeoJSON
    /// points with `height` and `diameter`
    #[arg(long, value_name = "SOURCE")]
    trees: Vec<String>,
    /// The share of a tree's height at which its crown begins [default: 0.25]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    trunk: Option<f64>,
    /// The share of light that passes a crown in leaf, and a bare one; one share holds all year [default: 0.03,0.5]
    #[arg(long, value_name = "LEAF,BARE", value_parser = parse_transmission, allow_hyphen_values = true)]
    transmission: Option<[f64; 2]>,
    /// The first and the last day in leaf [default: 05-01,10-31, six months later in the south, and all year in the
    /// tropics]
    #[arg(long, value_name = "MM-DD,MM-DD", value_parser = Foliage::parse_leaves)]
    leaves: Option<[(i8, i8); 2]>,
}

fn parse_transmission(text: &str) -> Result<[f64; 2], String> {
    let form = "the shares in leaf and bare, such as 0.03,0.5";
    args::numbers(text, form).or_else(|_| args::numbers(text, form).map(|[share]| [share; 2]))
}

/// Whether a file is TileJSON, whatever its name: small, and with templates under `tiles`.
fn describes_tiles(source: &str) -> bool {
    const LARGEST: u64 = 4_000_000;
    // A pipe could not be read a second time.
    let bytes = Path::new(source).is_file().then(|| output::read(source.as_ref(), LARGEST).ok()).flatten();
    bytes.is_some_and(|bytes| TileJson::parse(&bytes).is_ok_and(|description| !description.tiles.is_empty()))
}

fn is_geojson(source: &str) -> bool {
    !source.contains("://") && ends_in(source.as_ref(), &["json", ".geojsonl", ".geojsons"]) && !describes_tiles(source)
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Stand {
    /// On the treetops or roofs
    #[default]
    Top,
    /// On the ground, in the shade of whatever is over 2 m high
    Ground,
}

impl Source {
    pub fn name(&self) -> &str {
        self.dem.as_deref().unwrap_or("aws")
    }

    /// Whether all of it is read from this machine's disks. TileJSON may name a server.
    pub fn is_local(&self) -> bool {
        let Layers { overlay, above_ground, buildings, trees, .. } = &self.layers;
        let on_disk =
            |source: &str| source == "sample" || (Path::new(source).exists() && !ends_in(source.as_ref(), &[".json"]));
        on_disk(self.name())
            && overlay.iter().chain(above_ground).chain(buildings).chain(trees).all(|source| on_disk(source))
    }

    pub fn open(&self) -> Result<Terrain> {
        Ok(self.open_with_focus()?.0)
    }

    /// The terrain, and the bounds of its topmost layer that has any.
    pub fn open_with_focus(&self) -> Result<(Terrain, Option<Bounds>)> {
        let Layers { trees, trunk, transmission, leaves, .. } = &self.layers;
        if trees.is_empty() && (trunk.is_some() || transmission.is_some() || leaves.is_some()) {
            return Err(crate::usage("--trunk, --transmission and --leaves need --trees"));
        }
        self.open_over(Foliage::default(), Ok)
    }

    /// `usual` with what the options say of trees.
    pub fn foliage_over(&self, mut usual: Foliage) -> Result<Foliage> {
        let Layers { trunk, transmission, leaves, .. } = self.layers;
        usual.trunk = trunk.unwrap_or(usual.trunk);
        (usual.transmission, usual.leaves) = (transmission.unwrap_or(usual.transmission), leaves.or(usual.leaves));
        usual.check().map_err(crate::usage)?;
        Ok(usual)
    }

    pub fn has_buildings(&self) -> bool {
        !self.layers.buildings.is_empty() || !self.models.model.is_empty()
    }

    /// A line for each of the user's layers, to pass on: without folders, and without the keys that a URL may hold.
    pub fn layer_names(&self) -> Vec<String> {
        let Layers { overlay, above_ground, buildings, trees, .. } = &self.layers;
        let name = |source: &String| match source.split_once("://") {
            Some((_, rest)) => {
                rest.split(['/', '?']).next().and_then(|host| host.rsplit('@').next()).unwrap_or_default().into()
            }
            None => Path::new(source.split("{z}").next().unwrap_or_default())
                .file_name()
                .unwrap_or_default()
                .display()
                .to_string(),
        };
        let kinds = [
            ("Raster", overlay),
            ("Heights above the ground", above_ground),
            ("Buildings", buildings),
            ("Model", &self.models.model),
            ("Trees", trees),
        ];
        kinds
            .iter()
            .flat_map(|(kind, sources)| sources.iter().map(move |source| format!("{kind}: {}", name(source))))
            .collect()
    }

    /// A GeoJSON file in WGS84, whatever its own CRS. `what` it holds is for its errors.
    fn read_geojson(source: &str, what: &str) -> Result<Vec<u8>> {
        protect(source)?;
        let converted = geojson_in_degrees(output::read(source.as_ref(), Buildings::MAX_SIZE)?);
        let (bytes, doubts) = converted.with_context(|| format!("cannot use the {what} in {source}"))?;
        warn(source, &doubts);
        Ok(bytes)
    }

    /// As [`Source::open_with_focus`]. `lay` may add to the elevation before anything is stood on it.
    pub fn open_over(
        &self,
        usual: Foliage,
        lay: impl FnOnce(Terrain) -> Result<Terrain>,
    ) -> Result<(Terrain, Option<Bounds>)> {
        let Layers { overlay, above_ground, under, buildings, trees, .. } = &self.layers;
        let (listed, canopies): (Vec<_>, Vec<_>) = trees.iter().partition(|source| is_geojson(source));
        let (foliage, solid) = (self.foliage_over(usual)?, 1 + overlay.len() + above_ground.len());
        let sources = overlay.iter().chain(above_ground).chain(canopies).map(String::as_str);
        let mut layers = self.elevations(&std::iter::once(self.name()).chain(sources).collect::<Vec<_>>(), solid)?;
        let canopies = layers.split_off(solid);
        let (above_ground, overlay) = (layers.split_off(1 + overlay.len()), layers.split_off(1));
        let mut terrain = layers.remove(0);
        let mut focus = terrain.coverage().bounds;
        for fine in overlay {
            (terrain, focus) = (fine.over(&terrain), fine.coverage().bounds.or(focus));
        }
        terrain = lay(terrain)?;
        if let Some(warning) =
            terrain.surface_warning().filter(|_| self.has_buildings() || above_ground.len() + trees.len() > 0)
        {
            output::warn_of_input(warning);
        }
        let under = if let Stand::Top = under { Under::Top } else { Under::Ground };
        for heights in above_ground {
            (terrain, focus) = (terrain.with_heights(&heights, under), heights.coverage().bounds.or(focus));
        }
        let models = &self.models.model;
        for source in buildings.iter().chain(models) {
            let buildings = match models.contains(source) || is_model(source.as_ref()) {
                true => self.models.open(source.as_ref(), &terrain, self.raster.common_crs())?,
                false => self.buildings(source)?,
            };
            warn(source, buildings.warnings());
            focus = buildings.bounds().or(focus);
            terrain = terrain.with_buildings(buildings);
        }
        for heights in canopies {
            focus = heights.coverage().bounds.or(focus);
            terrain = terrain.with_trees(Trees::of_canopy(heights), foliage)?;
        }
        for source in listed {
            let trees = Trees::from_geojson(source, &Self::read_geojson(source, "trees")?)?;
            warn(source, trees.warnings());
            focus = trees.bounds().or(focus);
            terrain = terrain.with_trees(trees, foliage)?;
        }
        Ok((terrain, focus))
    }

    /// The source's own tiles or, for rasters and layers, Terrarium tiles that are made when they are read.
    pub fn tile_set(&self) -> Result<TileSet> {
        let Layers { overlay, above_ground, under, .. } = &self.layers;
        if let Stand::Ground = under {
            return Err(crate::usage("tiles cannot carry --under ground; open that raster in the app instead"));
        } else if !self.layers.trees.is_empty() {
            return Err(crate::usage("tiles cannot carry --trees; open that file in the app instead"));
        }
        if !self.has_buildings() && overlay.len() + above_ground.len() + rasters_at(self.name().as_ref()).len() == 0 {
            return Ok(block_on(TileSet::open(self.name(), &self.options()))?);
        }
        Ok(block_on(TileSet::of_terrain(self.open()?))?)
    }

    /// Rasters are opened together, so that --crs and --z-unit reach only those that they are meant for. The
    /// sources after the first `solid` ones are canopies.
    fn elevations(&self, sources: &[&str], solid: usize) -> Result<Vec<Terrain>> {
        let paths: Vec<_> = sources.iter().map(|source| rasters_at(source.as_ref())).collect();
        let of_rasters: Vec<_> = paths.iter().filter(|paths| !paths.is_empty()).cloned().collect();
        let mut rasters = self.raster.open(&of_rasters)?.into_iter();
        let open =
            |(index, (source, paths)): (usize, (&&str, &Vec<_>))| match paths.first().and_then(|_| rasters.next()) {
                Some(rasters) => Ok(Terrain::new(if index < solid { rasters } else { rasters.stepped() })),
                None => protect(source).and_then(|()| Ok(block_on(Terrain::open(source, &self.options()))?)),
            };
        sources.iter().zip(&paths).enumerate().map(open).collect()
    }

    fn buildings(&self, source: &str) -> Result<Buildings> {
        let (path, height) = (Path::new(source), self.layers.building_height);
        protect(source)?;
        let is_tiled =
            source.contains("://") || source.contains("{z}") || path.is_dir() || ends_in(path, &[".pmtiles"]);
        Ok(if is_tiled || describes_tiles(source) {
            block_on(Buildings::open_tiles(source, 14, height, &self.options()))?
        } else {
            let bytes = Self::read_geojson(source, "buildings")?;
            Buildings::from_geojson_with_field(source, &bytes, height, self.layers.height_field.as_deref())?
        })
    }

    fn options(&self) -> OpenOptions {
        let mut options = OpenOptions::default();
        options.offline = self.offline;
        options.below_sea_level = self.below_sea_level;
        options.surface = self.raster.surface;
        options.cache_dir = self.cache_dir.clone().or_else(default_cache_dir);
        options.cache_limit = u64::from(self.cache_size) << 20;
        options
    }
}

fn warn(source: &str, warnings: &[String]) {
    warnings.iter().for_each(|warning| output::warn_of_input(format!("{source}: {}", output::printable(warning))));
}

/// Keeps outputs off a source that is no raster, and off the tiles beside a description or under a template.
fn protect(source: &str) -> Result<()> {
    let source = source.trim_start_matches("pmtiles://");
    let path = Path::new(source.split_once("{z}").map_or(source, |(folder, _)| folder));
    if ends_in(path, &["tiles.json"]) {
        drafts::protect(output::folder_of(path))?;
    }
    if path.exists() { drafts::protect(path) } else { Ok(()) }
}

fn default_cache_dir() -> Option<PathBuf> {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR"));
    if std::env::current_exe().is_ok_and(|program| program.starts_with(checkout)) {
        Some(checkout.join("tiles-cache"))
    } else {
        dirs::cache_dir().map(|folder| folder.join("shadecast"))
    }
}
