//! The [`FileInfo`] of tables, tracks, weather and tiles.

use jiff::{SignedDuration, Timestamp};

use super::InfoOptions;
use crate::{
    formats::{FileInfo, FormatError, PointReader, TableOptions, Track, counted, read_weather},
    geo::{Bounds, LonLat, texels_at},
    terrain::{Coverage, plain_text},
};

/// The most bad rows that are listed.
const LISTED: usize = 5;

/// The start of the info of a file in longitudes and latitudes.
fn around(format: &str, places: impl Iterator<Item = LonLat>) -> FileInfo {
    let points = places.map(|LonLat { lon, lat }| Bounds { west: lon, south: lat, east: lon, north: lat });
    FileInfo {
        format: format.into(),
        bounds: points.reduce(Bounds::union).map(Bounds::to_array),
        crs: Some("EPSG:4326".into()),
        units: Some("degrees".into()),
        ..FileInfo::default()
    }
}

pub fn of_table(bytes: Vec<u8>, options: &InfoOptions) -> Result<FileInfo, FormatError> {
    let columns = options.columns.as_ref().map(|[lon, lat]| [&**lon, &**lat]);
    let options = TableOptions { columns, encoding: options.encoding.as_deref(), shapes: true, ..Default::default() };
    let table = PointReader::with_options(bytes, options)?.finish()?;
    let mut info = around(table.format(), (0..table.len()).map(|row| table.position(row)));
    let by = table.coordinate_columns().map(|[lon, lat]| format!(", by the columns {lon:.40} and {lat:.40}"));
    info.contents = vec![
        counted(table.len(), "point", "points") + &by.unwrap_or_default(),
        format!("{}: {:.300}", counted(table.columns().len(), "column", "columns"), table.columns().join(", ")),
    ];
    if let (listed, count @ 1..) = table.bad_rows() {
        info.warnings.push(counted(
            count,
            "row has no position, and is left out",
            "rows have no position, and are left out",
        ));
        info.warnings.extend(listed.iter().take(LISTED).map(|bad| format!("line {}: {}", bad.line, bad.reason)));
    }
    info.warnings.extend_from_slice(table.warnings());
    Ok(info)
}

/// Its track, or else its waypoints.
pub fn of_gpx(bytes: Vec<u8>, options: &InfoOptions) -> Result<FileInfo, FormatError> {
    let has_track = bytes.windows(5).any(|word| word == b"trkpt" || word == b"rtept");
    let waypoints = of_table(bytes.clone(), options);
    let Track { name, points, breaks, .. } = match Track::from_gpx_in(bytes, options.encoding.as_deref()) {
        Err(_) if !has_track && waypoints.is_ok() => return waypoints,
        track => track?,
    };
    let legs = (1..points.len()).filter(|end| breaks.binary_search(end).is_err());
    let legs: Vec<_> = legs.map(|end| points[end - 1].0.distance(points[end].0)).collect();
    let length: f64 = legs.iter().sum();
    let times: Vec<_> = points.iter().filter_map(|(_, time)| *time).collect();

    let mut info = around("GPX", points.iter().map(|(at, _)| *at));
    let called = if name.is_empty() { name } else { format!(" “{name:.80}”") };
    let (count, parts) = (counted(points.len(), "point", "points"), counted(breaks.len() + 1, "part", "parts"));
    info.contents.push(format!("a track{called} of {:.1} km, with {count} in {parts}", length / 1000.0));
    info.contents.push(match times.first().zip(times.last()) {
        Some((first, last)) => format!("times from {first:.0} to {last:.0}"),
        None => "no times, so it is gone at a pace".into(),
    });
    info.contents.extend(waypoints.ok().map(|table| table.contents[0].replace("point", "waypoint")));
    info.resolution =
        (!legs.is_empty()).then(|| format!("a point every {:.0} m on average", length / legs.len() as f64));
    if !times.is_empty() && times.len() < points.len() {
        info.warnings.push(counted(points.len() - times.len(), "point has", "points have") + " no readable time");
    }
    Ok(info)
}

pub fn of_weather(bytes: &[u8]) -> Result<FileInfo, FormatError> {
    let weather = read_weather(bytes)?;
    let is_epw = bytes.get(..12).is_some_and(|start| start.windows(8).any(|word| word == b"LOCATION"));
    let minutes = weather.next_hour(0).1 / 60_000;
    let instants = (0..365 * 24 * 60 / minutes).map(|index| SignedDuration::from_mins(index * minutes));
    let watts: f64 = instants.map(|since| f64::from(weather.at(Timestamp::UNIX_EPOCH + since).global)).sum();

    let mut station = format!("a year at {:.80}", if weather.name().is_empty() { "one place" } else { weather.name() });
    if !weather.elevation().is_nan() {
        station += &format!(", {:.0} m above the sea", weather.elevation());
    }
    Ok(FileInfo {
        contents: vec![station, format!("{:.0} kWh/m² on open level ground", watts * minutes as f64 / 60_000.0)],
        units: Some("read as W/m², °C and m/s".into()),
        resolution: Some(format!("a record every {}", counted(minutes as usize, "minute", "minutes"))),
        warnings: weather.warnings(weather.position(), f64::NAN),
        ..around(if is_epw { "EPW weather" } else { "weather table" }, [weather.position()].into_iter())
    })
}

/// Of elevation tiles, wherever they are kept.
pub fn of_tiles(coverage: &Coverage) -> FileInfo {
    let Coverage { min_zoom, max_zoom, bounds, center, .. } = *coverage;
    let latitude = bounds.map(|bounds| bounds.view()).or(center).map(|[_, lat, _]| lat);
    let texel = LonLat { lon: 0.0, lat: latitude.unwrap_or(0.0) }.metres_per_unit() / texels_at(max_zoom);
    let mut resolution = format!("pixels of {texel:.2} m{}", if latitude.is_none() { " at the equator" } else { "" });
    resolution.extend(coverage.cell_size.map(|metres| format!(", made from cells of {metres:.2} m")));
    let heights = if coverage.is_surface { "heights of roofs and treetops" } else { "heights" };
    let credit = Some(plain_text(&coverage.attribution)).filter(|credit| !credit.is_empty());
    let mut contents = vec![format!("{heights} at terrain zooms {min_zoom} to {max_zoom}")];
    contents.extend(credit.map(|credit| format!("credit: {credit:.300}")));
    FileInfo {
        format: "elevation tiles".into(),
        contents,
        bounds: bounds.map(Bounds::to_array),
        crs: Some("EPSG:3857".into()),
        units: Some("metres".into()),
        resolution: Some(resolution),
        warnings: Vec::new(),
    }
}
