//! `shadecast info`: what is understood of a file.

use anyhow::Result;
use shadecast::{
    block_on,
    geo::HeightUnit,
    scene::{Files, InfoOptions},
};

use crate::{args::Encoding, fetching::Fetching, output, rasters::parse_height_unit, scene::explain};

#[derive(clap::Args)]
pub struct Args {
    /// Any file, folder or URL that another command takes
    file: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Its CRS, if it names none or a wrong one: a code such as EPSG:25830, or a PROJ string
    #[arg(long, allow_hyphen_values = true, alias = "model-crs")]
    crs: Option<String>,
    /// The unit of a raster's heights: `metres`, `feet`, `dm`, `cm` or `mm`
    #[arg(long, value_name = "UNIT", value_parser = parse_height_unit)]
    z_unit: Option<HeightUnit>,
    /// One layer of a GeoPackage or a ZIP archive [default: all]
    #[arg(long, value_name = "NAME")]
    layer: Option<String>,
    /// A table's column of longitudes, by name or by number from 1 [default: found by its name]
    #[arg(long, value_name = "NAME", requires = "lat_column")]
    lon_column: Option<String>,
    /// Its column of latitudes [default: found by its name]
    #[arg(long, value_name = "NAME", requires = "lon_column")]
    lat_column: Option<String>,
    #[command(flatten)]
    encoding: Encoding,
    #[command(flatten)]
    fetching: Fetching,
}

pub fn run(args: Args) -> Result<()> {
    let mut options = InfoOptions::default();
    (options.crs, options.z_unit, options.layer) = (args.crs, args.z_unit, args.layer);
    (options.encoding, options.columns) = (args.encoding.name, args.lon_column.zip(args.lat_column).map(Into::into));
    let info = block_on(Files::new(args.fetching.options()).info(&args.file, &options)).map_err(explain)?;
    let text = match args.json {
        true => serde_json::to_string_pretty(&info)?,
        false => info.to_string(),
    };
    output::print(&(text + "\n"))
}
