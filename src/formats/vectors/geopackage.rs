//! The tables of features in a GeoPackage.
//!
//! A view or a generated column is a program of the file's author, which may never end. So only the stored columns of
//! plain tables are read.

use std::rc::Rc;

use super::{
    Feature, Format, Layer, Visit, check_columns,
    containers::{Cell, Containers, Database},
    damaged,
    geometry::Geometry,
    wkb,
};
use crate::formats::{FormatError, crs::Definition, invalid};

const MAX_LAYERS: usize = 2000;

/// A name in SQL.
pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

fn failed(cause: String) -> FormatError {
    damaged(Format::GeoPackage, cause)
}

/// `log` is the write-ahead log that lies beside a file which is open for editing.
pub fn layers<'a>(
    bytes: &[u8],
    log: Option<&[u8]>,
    containers: &dyn Containers,
) -> Result<Vec<Layer<'a>>, FormatError> {
    if let Some(lack) = containers.lack() {
        return Err(invalid(lack));
    }
    let mut copy = bytes.to_vec();
    if let Some(log) = log.filter(|log| !log.is_empty()) {
        replay(log, &mut copy).ok_or_else(|| failed("in its .gpkg-wal; close the program that has it open".into()))?;
    }
    // These versions are 2 in a file that uses a log, which a database in memory cannot.
    copy.iter_mut().skip(18).take(2).for_each(|version| *version = 1);
    let database: Rc<dyn Database> = containers.database(copy).map_err(failed)?.into();

    let listed = select(&*database, "gpkg_geometry_columns", &["table_name", "column_name", "srs_id"])?;
    let systems = ["srs_id", "organization", "organization_coordsys_id", "definition"];
    let systems = select(&*database, "gpkg_spatial_ref_sys", &systems)?;
    if listed.len() > MAX_LAYERS {
        return Err(invalid(format!("it has more than {MAX_LAYERS} layers; export the one that you need")));
    }
    let (mut layers, mut views) = (Vec::new(), Vec::new());
    for row in &listed {
        let [Cell::Text(table), Cell::Text(column), system] = &row[..] else { continue };
        let columns = columns_of(&*database, table)?;
        check_columns(columns.len())?;
        let Some(position) = columns.iter().position(|(name, _)| name.eq_ignore_ascii_case(column)) else {
            views.push(format!("{table:.60}"));
            continue;
        };
        let (database, name) = (database.clone(), table.clone());
        layers.push(Layer {
            name: table.clone(),
            crs: systems.iter().find(|row| row.first() == Some(system)).and_then(|row| crs_of(row)),
            warnings: Vec::new(),
            features: Box::new(move |visit| each(&*database, &name, &columns, position, visit)),
        });
    }
    let of_views =
        |first| format!("{} of its layers, such as {first}, are views, and are not read; export them", views.len());
    let warning = views.first().map(of_views);
    if layers.is_empty() {
        let otherwise = "it is no GeoPackage with a layer of features; save a raster as GeoTIFF, and a table as CSV";
        return Err(invalid(warning.as_deref().unwrap_or(otherwise)));
    }
    layers.iter_mut().for_each(|layer| layer.warnings.extend(warning.clone()));
    Ok(layers)
}

/// Copies the pages of a log's finished transactions into a database. SQLite does that only for files on a disk.
fn replay(log: &[u8], database: &mut Vec<u8>) -> Option<()> {
    let number = |bytes: &[u8], at: usize| Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let (header, frames) = log.split_at_checked(32)?;
    let page_size = number(header, 8).filter(|size| (512..=65_536).contains(size))?;
    // A frame has its page's number, the database's pages if it ends a transaction, the header's salt, and a checksum.
    // Frames with another salt are left over from an earlier log.
    let frames: Vec<_> =
        frames.chunks_exact(24 + page_size).take_while(|frame| frame[8..16] == header[16..24]).collect();
    let Some(last) = frames.iter().rposition(|frame| number(frame, 4) != Some(0)) else { return Some(()) };
    let size = number(frames[last], 4)?.checked_mul(page_size).filter(|size| *size <= database.len() + log.len())?;
    database.resize(size, 0);
    for frame in &frames[..=last] {
        if let Some(page) = database.chunks_exact_mut(page_size).nth(number(frame, 0)?.checked_sub(1)?) {
            page.copy_from_slice(&frame[24..]);
        }
    }
    Some(())
}

/// By its code if that is known here, and else by its WKT. Two rows of every GeoPackage stand for no CRS.
fn crs_of(row: &[Cell]) -> Option<String> {
    let [_, organization, code, definition] = row else { return None };
    let coded = match (organization, code) {
        (Cell::Text(name), Cell::Integer(code)) if name.eq_ignore_ascii_case("EPSG") => Some(format!("EPSG:{code}")),
        _ => None,
    };
    let spelled = definition.text().filter(|text| text.contains('[') && !text.contains("Undefined"));
    coded.clone().filter(|code| Definition::parse(code).is_ok()).or(spelled.map(String::from)).or(coded)
}

fn all_rows(database: &dyn Database, sql: &str) -> Result<Vec<Vec<Cell>>, FormatError> {
    /// More than EPSG has systems.
    const MAX_ROWS: usize = 50_000;
    let mut rows = Vec::new();
    let mut take = |row| {
        rows.push(row);
        rows.len() < MAX_ROWS
    };
    database.query(sql, &mut take).map_err(failed)?;
    Ok(rows)
}

/// The names and the declared types of a plain table's stored columns. Anything else has none.
fn columns_of(database: &dyn Database, table: &str) -> Result<Vec<(String, String)>, FormatError> {
    let name = quoted(table);
    // Its rows are the schema, the name and the type, and more.
    let listed = all_rows(database, &format!("PRAGMA main.table_list({name})"))?;
    if listed.first().and_then(|row| row.get(2)?.text()) != Some("table") {
        return Ok(Vec::new());
    }
    let column = |row: &Vec<Cell>| Some((row.get(1)?.text()?.into(), row.get(2)?.text()?.to_uppercase()));
    Ok(all_rows(database, &format!("PRAGMA main.table_info({name})"))?.iter().filter_map(column).collect())
}

fn selecting<'a>(table: &str, columns: impl Iterator<Item = &'a str>) -> String {
    format!("SELECT {} FROM {}", columns.map(quoted).collect::<Vec<_>>().join(", "), quoted(table))
}

/// Some columns of one of the format's own tables, or no rows if it lacks any of them.
fn select(database: &dyn Database, table: &str, wanted: &[&str]) -> Result<Vec<Vec<Cell>>, FormatError> {
    let columns = columns_of(database, table)?;
    match wanted.iter().all(|wanted| columns.iter().any(|(name, _)| name.eq_ignore_ascii_case(wanted))) {
        true => all_rows(database, &selecting(table, wanted.iter().copied())),
        false => Ok(Vec::new()),
    }
}

/// `position` is that of the geometries among the columns.
fn each(
    database: &dyn Database,
    table: &str,
    columns: &[(String, String)],
    position: usize,
    visit: Visit<'_>,
) -> Result<(), FormatError> {
    let mut take = |row: Vec<Cell>| {
        let mut feature = Feature { geometry: None, cells: Vec::with_capacity(row.len()) };
        for (index, ((name, declared), cell)) in columns.iter().zip(row).enumerate() {
            match cell {
                Cell::Null if index == position => feature.geometry = Some(Geometry::default()),
                Cell::Bytes(bytes) if index == position => feature.geometry = wkb::read_packaged(&bytes),
                _ if index == position => {}
                Cell::Integer(flag) if declared == "BOOLEAN" => feature.cells.push((name, Cell::Flag(flag != 0))),
                Cell::Real(number) if declared == "FLOAT" && f64::from(number as f32) == number => {
                    feature.cells.push((name, Cell::of_single(number as f32)));
                }
                cell => feature.cells.push((name, cell)),
            }
        }
        visit(feature)
    };
    database.query(&selecting(table, columns.iter().map(|(name, _)| name.as_str())), &mut take).map_err(failed)
}
