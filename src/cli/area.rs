//! The ground that an image shows.

use std::path::PathBuf;

use anyhow::Result;
use glam::{DVec2, UVec2};
use shadecast::{
    formats::{Georeference, OwnGrid, RasterFile},
    geo::{Area, Bounds, LonLat},
    sight::{Cells, Grid},
};

use crate::{args, drafts, usage};

/// The most pixels along either side.
const MAX_SIDE: u32 = 32_768;

#[derive(clap::Args)]
#[command(next_help_heading = "Area (by default, that of your own data)")]
pub struct AreaArgs {
    /// The outer edges of the image in degrees
    #[arg(long, value_name = "W,S,E,N", value_parser = parse_bounds, allow_hyphen_values = true, conflicts_with = "at")]
    bounds: Option<Bounds>,
    /// The middle of the image
    #[arg(long, value_name = "LON,LAT", value_parser = args::parse_place, allow_hyphen_values = true)]
    at: Option<LonLat>,
    /// With --at, the width of the image on the ground [default: 20]
    #[arg(long, value_name = "KM", requires = "at", conflicts_with = "bounds")]
    span: Option<f64>,
    /// The size in pixels, or only the width; 32768 a side at most [default: 1280 on the longer side]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<(u32, Option<u32>)>,
    /// A raster whose CRS, cells and extent the image takes
    #[arg(long, value_name = "RASTER", conflicts_with_all = ["bounds", "at", "span", "size"])]
    like: Option<PathBuf>,
    /// The terrain zoom: the zoom level of the elevation tiles that are read nearby. Each step up halves their cells
    /// [default: that of the pixels, or for numbers that of your own finer data]
    #[arg(long, value_parser = clap::value_parser!(u8).range(0..=22))]
    pub zoom: Option<u8>,
}

pub fn parse_bounds(text: &str) -> Result<Bounds, String> {
    let [west, south, east, north] =
        args::numbers(text, "west,south,east,north in degrees, such as 11.2,47.2,11.6,47.4")?;
    if west.abs().max(east.abs()) > 720.0 || east - west > 360.0 {
        return Err("the longitudes must be degrees, and at most 360 apart".into());
    }
    Bounds::new(west, south, east, north).map_err(|error| error.to_string())
}

fn parse_size(text: &str) -> Result<(u32, Option<u32>), String> {
    let side = |text: &str| {
        let side = text.trim().parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
        side.ok_or(format!("give width x height, each from 1 to {MAX_SIDE}, such as 1280x800"))
    };
    match text.split_once(['x', 'X', '×']) {
        Some((width, height)) => Ok((side(width)?, Some(side(height)?))),
        None => Ok((side(text)?, None)),
    }
}

impl AreaArgs {
    /// The cells. Unless an area is named they show `focus`, or else the ground around the terrain's centre.
    pub fn cells(&self, focus: Option<Bounds>, centre: Option<[f64; 3]>) -> Result<(Cells, Georeference)> {
        let Some(path) = &self.like else { return self.grid(focus, centre).map(|grid| (grid.into(), grid.into())) };
        let grid = OwnGrid::of_file(&RasterFile::at(path))?;
        drafts::protect(path)?;
        grid.warning().iter().for_each(|warning| eprintln!("warning: {}: {warning}", path.display()));
        Ok((grid.cells()?, grid.georeference().clone()))
    }

    fn grid(&self, focus: Option<Bounds>, centre: Option<[f64; 3]>) -> Result<Grid> {
        let area = match (self.at, self.bounds.or(focus)) {
            (Some(place), _) => self.around(place)?,
            (None, Some(bounds)) => bounds.area(),
            (None, None) => {
                let [lon, lat, _] = centre.ok_or_else(|| usage("name the area: --bounds=W,S,E,N or --at=LON,LAT"))?;
                self.around(LonLat::new(lon, lat)?)?
            }
        };
        let size = match self.size {
            Some((width, Some(height))) => UVec2::new(width, height),
            Some((width, None)) => (area.half_size / area.half_size.x * f64::from(width)).round().as_uvec2(),
            None => (area.half_size / area.half_size.max_element() * 1280.0).round().as_uvec2(),
        };
        if size.y > MAX_SIDE {
            return Err(usage(format!("the image would be {} pixels high, but {MAX_SIDE} is the most", size.y)));
        }
        Ok(Grid { area, size: size.max(UVec2::ONE) })
    }

    fn around(&self, place: LonLat) -> Result<Area> {
        let half_width = self.span.unwrap_or(20.0) * 500.0 / place.metres_per_unit().x;
        let shape = match self.size {
            Some((width, Some(height))) => f64::from(height) / f64::from(width),
            _ => 0.625,
        };
        let (centre, half) = (place.to_mercator().0, DVec2::new(half_width, half_width * shape));
        if !(half.x > 0.0 && half.x <= 0.5 && half.y <= centre.y.min(1.0 - centre.y)) {
            return Err(usage("--span must be more than 0 km, and small enough to stay on the map"));
        }
        Ok(Area::between(centre - half, centre + half))
    }
}
