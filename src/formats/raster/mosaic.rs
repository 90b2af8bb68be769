//! The rasters of one layer, side by side.

use super::{
    census::Census,
    data_grids,
    header::{Described, Header, unusable},
    pixels::{ChunkCache, Overview},
    warp::{self, Footprint, Sampling},
};
use crate::{
    formats::{FileInfo, FormatError, as_html, invalid},
    geo::{Area, Bounds, DataGrid, TILE_SIZE, TileId, texels_at},
    terrain::{Coverage, TerrainError, Tile, TileJson},
};

/// So many rasters of a layer have several pieces checked when they are opened. The others have one.
const THOROUGHLY_CHECKED: usize = 4;

pub struct Raster {
    pub header: Header,
    pub area: Area,
    pub overview: Overview,
    /// Tells it from the others of its layer, and from its coarser copies.
    pub number: (usize, usize),
    /// The zoom that holds its detail.
    zoom: u8,
    /// The copies that a file on a server has of it, from the finest on.
    coarser: Vec<Raster>,
}

impl Raster {
    /// Also gives the metres across a cell.
    fn new(mut header: Header, number: (usize, usize)) -> Result<(Self, f64), String> {
        let (area, zoom, cell) = warp::locate(header.size, header.placement, &header.crs)?;
        let copy = |(copy, level)| Ok(Self::new(copy, (number.0, level))?.0);
        let coarser =
            std::mem::take(&mut header.coarser).into_iter().zip(1..).map(copy).collect::<Result<_, String>>()?;
        Ok((Self { header, area, overview: Overview::default(), number, zoom, coarser }, cell))
    }

    fn footprint(&self) -> Footprint<'_> {
        let Header { size, placement, ref crs, .. } = self.header;
        Footprint { size, placement, crs, area: self.area }
    }

    /// The coarsest copy whose pixels are no larger than a tile's texels. On a raster's own grid, they may be as large.
    fn copy_for(&self, is_on_grid: bool, id: TileId) -> &Self {
        let is_fine_enough = |copy: &&Self| copy.zoom + u8::from(is_on_grid) > id.z + warp::EXTRA_ZOOMS;
        self.coarser.iter().rfind(is_fine_enough).unwrap_or(self)
    }
}

pub struct Mosaic {
    pub rasters: Vec<Raster>,
    pub coverage: Coverage,
    pub warnings: Vec<String>,
    chunks: ChunkCache,
}

impl Mosaic {
    pub fn open(described: Vec<Described>, is_surface: bool, mut warnings: Vec<String>) -> Result<Self, FormatError> {
        let (mut rasters, mut max_zoom, chunks) = (Vec::new(), 0, ChunkCache::default());
        let mut coarsest_cell = 0.0;
        let (mut credits, mut doubts) = (Vec::new(), Vec::new());
        let mut censuses = Vec::new();
        for (index, raster) in described.into_iter().enumerate() {
            let (name, facts) = (raster.file.name.clone(), &raster.facts);
            let odd_unit = facts.unit.clone().and_then(Result::err).filter(|_| facts.height_unit().is_none());
            let odd_unit = odd_unit.map(|unit| format!("its unit {unit:?} is not known, and is taken for metres"));
            let (raster, cell) = Raster::new(raster.finish()?, (index, 0))
                .map_err(|reason| FormatError::Crs(unusable(&name, &reason)))?;
            let Raster { ref header, area, zoom, .. } = raster;
            let pixel =
                area.centre.to_lon_lat().metres_per_unit().x / texels_at(zoom.saturating_sub(warp::EXTRA_ZOOMS));
            // The tiles of one survey all have the same to say.
            for doubt in odd_unit.into_iter().chain(header.crs.doubt(pixel).map(String::from)) {
                if !doubts.contains(&doubt) {
                    warnings.push(format!("{name}: {doubt}"));
                    doubts.push(doubt);
                }
            }
            let credit = as_html(header.credit.trim());
            credits.extend((!credit.is_empty() && !credits.contains(&credit)).then_some(credit));
            if !header.is_read_late() {
                let census = Census::of(header, index < THOROUGHLY_CHECKED);
                censuses.push((name.clone(), census.map_err(|reason| invalid(unusable(&name, &reason)))?));
            }
            max_zoom = zoom.clamp(max_zoom, TileJson::MAX_ZOOM);
            coarsest_cell = cell.max(coarsest_cell);
            rasters.push(raster);
        }
        warnings.extend(check_heights(&censuses)?);
        let bounds = rasters.iter().map(|raster| Bounds::of(raster.area)).reduce(Bounds::union);
        let (Some(bounds), Some(first)) = (bounds, rasters.first()) else {
            return Err(invalid("no raster of heights was given"));
        };
        let coverage = Coverage {
            name: match rasters.len() - 1 {
                0 => first.header.file.name.clone(),
                more => format!("{} and {more} more", first.header.file.name),
            },
            attribution: credits.join(", "),
            center: Some(bounds.view()),
            bounds: Some(bounds),
            max_zoom,
            data_zoom: Some(max_zoom.saturating_sub(warp::EXTRA_ZOOMS)),
            has_walls: max_zoom >= Coverage::ZOOM_OF_WALLS,
            is_surface,
            cell_size: Some((coarsest_cell * 100.0).round() / 100.0),
            grids: data_grids::of(rasters.iter().map(|raster| (raster.footprint(), raster.zoom))),
            ..Coverage::default()
        };
        Ok(Self { rasters, coverage, chunks, warnings })
    }

    pub fn tile(&self, grid: Option<&DataGrid>, id: TileId, is_stepped: bool) -> Result<Tile, TerrainError> {
        let mut heights = vec![f32::NAN; TILE_SIZE * TILE_SIZE];
        for raster in self.rasters.iter().map(|raster| raster.copy_for(grid.is_some(), id)) {
            let window = |level, corners| self.chunks.window(raster, level, corners);
            let sampling = Sampling { is_stepped, is_thrifty: false };
            let drawn = warp::draw(raster.footprint(), (grid, id), &mut heights, sampling, window);
            drawn.map_err(|reason| TerrainError::of_source(&raster.header.file.name, reason))?;
        }
        Ok(Tile::new(heights))
    }

    pub fn info(&self) -> FileInfo {
        let Header { size, about, .. } = &self.rasters[0].header;
        let cells: u64 = self.rasters.iter().map(|raster| raster.header.size.as_u64vec2().element_product()).sum();
        let contents = match self.rasters.len() {
            1 => format!("{} x {} heights", size.x, size.y),
            count => format!("{cells} heights in {count} files"),
        };
        let rounded = |metres: f64| if metres < 1.0 { metres } else { (metres * 10.0).round() / 10.0 };
        FileInfo {
            contents: vec![contents],
            bounds: self.coverage.bounds.map(Bounds::to_array),
            resolution: self.coverage.cell_size.map(|metres| format!("cells of {} m", rounded(metres))),
            warnings: self.warnings.clone(),
            ..about.clone()
        }
    }
}

/// Refuses named rasters whose numbers are no heights in metres, and warns of the first that has a few such.
fn check_heights(censuses: &[(String, Census)]) -> Result<Option<String>, FormatError> {
    let has_ground = censuses.iter().any(|(_, census)| census.has_ground());
    let mut warning = None;
    for (name, census) in censuses {
        let Some(finding) = census.finding() else { continue };
        if !has_ground || census.is_in_another_unit() {
            return Err(FormatError::HeightUnit(unusable(name, &finding)));
        }
        warning = warning.or(Some(format!("{name}: some pixels are taken for voids: {finding}")));
    }
    Ok(warning)
}
