//! Point clouds as ground, solids, crowns and bridges.
//!
//! ```text
//! LAS, LAZ   -> gridding -> store --\
//!                                    >- returns of a sheet -> ground -> roofs -> crowns -> blocks -> tiles
//! COPC on a server -> octree -------/
//! ```
//!
//! The cells belong to the whole cloud and not to a file, and a block is finished with a rim of its neighbours, so
//! neither leaves a seam.

mod blocks;
mod classes;
mod crowns;
mod gridding;
mod ground;
mod las_file;
mod layout;
mod octree;
mod opening;
mod points;
mod rims;
mod roofs;
mod sheet;
mod store;
mod tally;

use std::{cell::OnceCell, io};

use glam::{DAffine2, DVec2, UVec2};
use serde::{Deserialize, Serialize};

use self::{
    blocks::{Blocks, Source},
    classes::{Class, Counts},
    layout::Layout,
    sheet::Cell,
};
pub use self::{opening::CloudFile, store::FILE_NAME as GRIDDED_CLOUD};
use super::{
    RasterFile, RasterOptions, data_grids,
    facts::Facts,
    header::unusable,
    pixels::Window,
    warp::{self, Footprint},
};
use crate::{
    formats::{FileInfo, FormatError, crs::Crs},
    geo::{Area, Bounds, DataGrid, TILE_SIZE, TileId},
    terrain::{
        Coverage, Tile, TileJson,
        town::{CloudPart, marked_depth},
    },
};

/// All that is known of a cloud, beside its cells.
#[derive(Clone, Serialize, Deserialize)]
pub struct Summary {
    format: String,
    /// As [`Crs::text`] writes it, and as its files call it.
    crs: String,
    crs_name: String,
    /// Why it may lie off its place.
    doubt: Option<String>,
    units: String,
    points: u64,
    layout: Layout,
    /// Of a cloud on a server, those of a sample.
    counts: Counts,
}

pub struct Cloud {
    /// Those on a disk.
    pub files: Vec<RasterFile>,
    pub coverage: Coverage,
    pub warnings: Vec<String>,
    summary: Summary,
    crs: Crs,
    area: Area,
    blocks: Blocks,
}

impl Cloud {
    /// Grids the files of one layer, unless that has been done.
    pub fn open(
        files: Vec<(RasterFile, Facts, CloudFile)>,
        options: &RasterOptions,
        mut warnings: Vec<String>,
    ) -> Result<Self, FormatError> {
        let (source, summary) = opening::open(&files, options)?;
        let name = match files.len() - 1 {
            0 => files[0].0.name.clone(),
            more => format!("{} and {more} more", files[0].0.name),
        };
        let misplaced = |reason: String| FormatError::Crs(unusable(&name, &reason));
        let (crs, layout) = (Crs::parse(&summary.crs).map_err(misplaced)?, summary.layout.clone());
        let (area, zoom, _) = warp::locate(layout.size(), layout.placement(), &crs).map_err(misplaced)?;
        let footprint = Footprint { size: layout.size(), placement: layout.placement(), crs: &crs, area };
        let max_zoom = zoom.min(TileJson::MAX_ZOOM);
        let coverage = Coverage {
            center: Some(Bounds::of(area).view()),
            bounds: Some(Bounds::of(area)),
            max_zoom,
            data_zoom: Some(max_zoom.saturating_sub(warp::EXTRA_ZOOMS)),
            has_walls: max_zoom >= Coverage::ZOOM_OF_WALLS,
            is_surface: true,
            cell_size: Some(layout.metres),
            grids: data_grids::of([(footprint, zoom)].into_iter()),
            name,
            ..Coverage::default()
        };
        let doubts = summary.doubt.clone().into_iter().chain(summary.counts.guesswork());
        warnings.extend(doubts.map(|doubt| format!("{}: {doubt}", coverage.name)));
        let blocks = Blocks::new(source, layout, summary.counts.trusts_vegetation());
        let files = files.into_iter().map(|(file, ..)| file).filter(|file| file.paths().next().is_some()).collect();
        Ok(Self { files, coverage, warnings, summary, crs, area, blocks })
    }

    /// The upright rectangle around each file.
    pub fn areas(&self) -> Vec<Area> {
        let layout = &self.blocks.layout;
        let around = |[min, max]: [DVec2; 2]| {
            let placement = layout.placement() * DAffine2::from_translation(min);
            warp::locate((max - min).ceil().as_uvec2(), placement, &self.crs).map_or(self.area, |(area, ..)| area)
        };
        layout.cells_of_files().map(around).collect()
    }

    fn is_remote(&self) -> bool {
        matches!(self.blocks.source, Source::Remote(_))
    }

    /// The sample of a cloud on a server may have missed them.
    pub fn may_have_decks(&self) -> bool {
        self.is_remote() || self.summary.counts.of(Class::Deck) > 0
    }

    /// Writes its cells as a file that opens as this cloud.
    pub fn write_grid(&self, output: &mut dyn io::Write) -> io::Result<()> {
        match &self.blocks.source {
            Source::Gridded(store) => store.copy_to(output),
            Source::Remote(_) => Err(io::Error::other("a cloud on a server is not gridded whole; download it")),
        }
    }

    pub fn info(&self) -> FileInfo {
        let Summary { format, crs_name, units, points, layout, counts, .. } = &self.summary;
        let files = match layout.file_count() {
            1 => String::new(),
            count => format!(" in {count} files"),
        };
        let of_sample =
            if self.is_remote() { format!(", going by a sample of {}", counts.all()) } else { String::new() };
        let left_out = counts.left_out().into_iter().map(|what| format!("{what} are left out{of_sample}"));
        FileInfo {
            format: format.clone(),
            contents: vec![format!("{points} points{files}: {}{of_sample}", counts.shares())],
            bounds: self.coverage.bounds.map(Bounds::to_array),
            crs: Some(crs_name.clone()),
            units: Some(units.clone()),
            resolution: Some(format!("gridded in cells of {} m", layout.metres)),
            warnings: left_out.chain(self.warnings.iter().cloned()).collect(),
        }
    }

    /// A tile of one part or, without one, of the top of them all.
    pub fn tile(&self, part: Option<CloudPart>, grid: Option<&DataGrid>, id: TileId) -> Result<Tile, String> {
        let layout = &self.blocks.layout;
        let footprint =
            Footprint { size: layout.size(), placement: layout.placement(), crs: &self.crs, area: self.area };
        // A crown or a deck is drawn twice from the same cells.
        let read = OnceCell::new();
        let draw = |value: &dyn Fn(&Cell) -> f32, is_stepped: bool| {
            let window = |wanted: u32, (first, end): (UVec2, UVec2)| {
                let level = wanted.min(layout.top());
                let end = (end << (wanted - level)).min(((layout.size() - 1) >> level) + 1);
                let first = (first << (wanted - level)).min(end - 1);
                let cells = || self.blocks.cells(level, first.as_ivec2(), (end - first).as_ivec2());
                let known = read.get_or_init(cells).as_ref().ok().filter(|known| known.first == first.as_ivec2());
                let heights = match known {
                    Some(known) if known.size == (end - first).as_ivec2() => known.cells.iter().map(value).collect(),
                    _ => cells()?.cells.iter().map(value).collect(),
                };
                Ok(Window::new(level, first, end - first, heights))
            };
            let mut heights = vec![f32::NAN; TILE_SIZE * TILE_SIZE];
            let sampling = warp::Sampling { is_stepped, is_thrifty: self.is_remote() };
            warp::draw(footprint, (grid, id), &mut heights, sampling, window).map(|()| heights)
        };
        let spans = |of: fn(&Cell) -> [f32; 2]| {
            let tops = draw(&|cell| of(cell)[1], true)?;
            if tops.iter().all(|top| top.is_nan()) {
                return Ok(Tile::new(tops));
            }
            let undersides = draw(&|cell| of(cell)[0], true)?;
            Ok(Tile::layered(|index| (tops[index], marked_depth((tops[index] - undersides[index]).max(0.0), false))))
        };
        match part {
            None => draw(&|cell| cell.solid.max(cell.crown[1]).max(cell.deck[1]), false).map(Tile::new),
            Some(CloudPart::Ground) => draw(&|cell| cell.ground, false).map(Tile::new),
            Some(CloudPart::Solids) => draw(&|cell| cell.solid, false).map(Tile::new),
            Some(CloudPart::Crowns) => spans(|cell| cell.crown),
            Some(CloudPart::Decks) => spans(|cell| cell.deck),
        }
    }
}
