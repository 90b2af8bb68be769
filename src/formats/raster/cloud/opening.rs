//! From files of points to cells: gridded now, taken from the cache or from a folder, or fetched when they are needed.

use std::{
    io::{Read, SeekFrom},
    sync::Arc,
};

use glam::Vec3Swizzles;

use super::{
    Summary,
    blocks::Source,
    gridding::grid,
    las_file::LasFile,
    layout::Layout,
    octree::Octree,
    store::{FAMILY, FILE_NAME, Store, Writer},
};
use crate::{
    formats::{
        FormatError,
        crs::Crs,
        invalid,
        raster::{RasterFile, RasterOptions, facts::Facts, file::Content, header::unusable},
    },
    terrain::shelf::Shelf,
};

/// The most points of one cloud.
const MAX_POINTS: u64 = 50_000_000_000;

/// The bytes at either end of a file that tell it from another of its size and age.
const PEEK: u64 = 1 << 14;

/// A file of a cloud.
pub enum CloudFile {
    Points(Arc<LasFile>),
    /// What `shadecast tile` has kept.
    Gridded(Arc<Store>, Box<Summary>),
}

impl CloudFile {
    /// Whether a file that begins with `head` is one.
    pub fn begins(head: &[u8]) -> bool {
        head.starts_with(b"LASF") || head.starts_with(FAMILY)
    }

    #[cfg_attr(target_arch = "wasm32", expect(clippy::arc_with_non_send_sync))]
    pub fn open(content: &Content, head: &[u8]) -> Result<(Self, Facts), String> {
        if !head.starts_with(FAMILY) {
            return LasFile::open(content).map(|(file, facts)| (Self::Points(Arc::new(file)), facts));
        }
        let (store, summary) = Store::open(content.open()?)?;
        Ok((Self::Gridded(Arc::new(store), Box::new(summary)), Facts::default()))
    }

    /// Reads all that opening it will, so that a server is asked for that beforehand.
    pub fn look_ahead(&self) -> Result<(), String> {
        let Self::Points(file) = self else { return Ok(()) };
        file.octree.map_or(Ok(()), |root| Octree::new(file.clone(), root).look_ahead())
    }
}

/// The cells of the files of one layer.
#[cfg_attr(target_arch = "wasm32", expect(clippy::arc_with_non_send_sync))]
pub fn open(
    files: &[(RasterFile, Facts, CloudFile)],
    options: &RasterOptions,
) -> Result<(Source, Summary), FormatError> {
    let mut of_points = Vec::new();
    for (file, facts, cloud) in files {
        let refused = |reason: &str| Err(invalid(unusable(&file.name, reason)));
        match cloud {
            CloudFile::Gridded(store, summary) if files.len() == 1 => {
                return Ok((Source::Gridded(store.clone()), (**summary).clone()));
            }
            CloudFile::Gridded(..) => return refused("a gridded cloud is a layer of its own; give it alone"),
            CloudFile::Points(own) if file.content.is_remote() && (own.octree.is_none() || files.len() > 1) => {
                return refused("only COPC can be read from a server, one file to a layer; download it");
            }
            // Surveys have empty tiles over water.
            CloudFile::Points(own) if own.points > 1 => of_points.push((file, facts, own)),
            CloudFile::Points(_) => {}
        }
    }
    let Some(&(first, facts, las)) = of_points.first() else {
        return Err(invalid(unusable(&files[0].0.name, "it has no points")));
    };
    let (crs, up) = common_crs(&of_points)?;
    let las_files: Vec<&LasFile> = of_points.iter().map(|(.., las)| &***las).collect();
    let layout =
        Layout::new(&las_files, &crs, up).map_err(|reason| FormatError::Crs(unusable(&first.name, &reason)))?;
    let points = las_files.iter().fold(0u64, |points, file| points.saturating_add(file.points));
    if points > MAX_POINTS {
        return Err(invalid(unusable(&first.name, &format!("it claims {points} points; the limit is 50 billion"))));
    }
    let summary = |(layout, counts)| Summary {
        format: las.format.clone(),
        crs: crs.text(),
        crs_name: facts.definition().map_or_else(String::new, |own| own.name().into()),
        doubt: crs.doubt(1.0).map(String::from),
        units: facts.units(&crs),
        points,
        layout,
        counts,
    };
    if let Some(root) = las.octree.filter(|_| first.content.is_remote()) {
        let octree = Octree::new(las.clone(), root);
        let counts = octree.sample(&layout).map_err(|reason| invalid(unusable(&first.name, &reason)))?;
        return Ok((Source::Remote(octree), summary((layout, counts))));
    }

    let contents: Option<Vec<_>> = of_points.iter().map(|(file, ..)| identity(&file.content)).collect();
    let shelf = contents
        .map_or_else(Shelf::default, |all| Shelf::of(&format!("cloud 1 {} {up} {all:?}", crs.text()), &options.cache));
    let known = shelf.open(FILE_NAME).and_then(|file| Store::open(Box::new(file)).ok());
    let make = || {
        let named: Vec<_> = of_points.iter().map(|(file, _, las)| (&*file.name, &***las)).collect();
        let file = shelf.make(FILE_NAME, |file| {
            let mut writer = Writer::new(file)?;
            let gridded = grid(&named, layout.for_first_sorting(), &mut writer, &|share| options.progress.tell(share))?;
            writer.finish(summary(gridded))
        });
        Store::open(Box::new(file?))
    };
    let (store, summary) = known.map_or_else(make, Ok).map_err(invalid)?;
    Ok((Source::Gridded(Arc::new(store)), summary))
}

/// The CRS of some files, and the metres in a unit of their heights.
fn common_crs(files: &[(&RasterFile, &Facts, &Arc<LasFile>)]) -> Result<(Crs, f64), FormatError> {
    let (first, _, las) = files[0];
    let middle = las.min.midpoint(las.max).xy();
    let of = |(file, facts, _): &(&RasterFile, &Facts, _)| {
        let failed = |reason: &str| unusable(&file.name, reason);
        let crs = facts.crs_around(middle).map_err(|reason| FormatError::Crs(failed(&reason)))?;
        facts.check_unit().map_err(|reason| FormatError::HeightUnit(failed(reason)))?;
        Ok::<_, FormatError>((crs, facts.height_unit().unwrap_or(1.0)))
    };
    let (crs, up) = of(&files[0])?;
    for other in &files[1..] {
        // Two programs spell one CRS differently, so they are compared by where they put a point.
        let (own, own_up) = of(other)?;
        let places = crs.to_lon_lat(middle).zip(own.to_lon_lat(middle));
        let is_alike = places.is_none_or(|(a, b)| a.to_earth_fixed().distance(b.to_earth_fixed()) < 0.5);
        if !is_alike || (own_up / up - 1.0).abs() > 1e-4 {
            let reason = format!("its CRS or its unit is not that of {}; give each as a layer of its own", first.name);
            return Err(invalid(unusable(&other.0.name, &reason)));
        }
    }
    Ok((crs, up))
}

/// What tells a file on a disk from any other, and from itself once it has changed.
fn identity(content: &Content) -> Option<String> {
    let Content::Disk(path) = content else { return None };
    let (facts, mut input) = (std::fs::metadata(path).ok()?, content.open().ok()?);
    let mut ends = Vec::new();
    for start in [0, facts.len().saturating_sub(PEEK)] {
        input.seek(SeekFrom::Start(start)).and_then(|_| (&mut input).take(PEEK).read_to_end(&mut ends)).ok()?;
    }
    let mut checksum = flate2::Crc::new();
    checksum.update(&ends);
    Some(format!("{:?} {} {:?} {}", path.canonicalize().ok()?, facts.len(), facts.modified().ok()?, checksum.sum()))
}
