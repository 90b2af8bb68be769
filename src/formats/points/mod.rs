//! Tables of points. The file's text is kept, with the position and the offset of each row, and cells are parsed
//! again when they are asked for. That costs 20 bytes a row beyond the file's size.

mod coordinates;
mod delimited;
#[cfg(feature = "web-files")]
pub(crate) mod excerpt;
mod export;
mod features;
mod geometry;
mod in_model;
#[cfg(test)]
mod tests;

pub(super) use coordinates::{parse_grouped, parse_number, parse_position};
pub use export::{ExportFormat, Exporter};
pub(super) use features::members as members_of;

use glam::DVec2;

use super::{
    FormatError, Purpose, VectorFile, VectorOptions, Vectors, binary, content_start, crs::Definition, gpx, invalid,
    line_at, projected, text_of,
};
use crate::geo::{LonLat, Shape};

/// The most points in a table.
pub const MAX_POINTS: usize = 16_000_000;

/// The most bad rows that keep their reason.
const MAX_REASONS: usize = 1000;

/// The most columns that rows may add.
const MAX_COLUMNS: usize = 2000;

/// Those that a table of waypoints always has.
const WAYPOINT_COLUMNS: [&str; 7] = ["name", "ele", "time", "type", "sym", "desc", "cmt"];

/// A row without usable coordinates.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct BadRow {
    /// The line on which it begins, from 1.
    pub line: usize,
    /// What is wrong with it.
    pub reason: String,
}

/// The points of a CSV, TSV, GeoJSON or GPX file or of a [`VectorFile`], with their attributes.
pub struct PointTable {
    text: String,
    layout: Layout,
    columns: Vec<String>,
    starts: Vec<u32>,
    lon: Vec<f64>,
    lat: Vec<f64>,
    bad_starts: Vec<u32>,
    bad_rows: Vec<BadRow>,
    geojson: features::Extras,
    warnings: Vec<String>,
}

#[derive(Clone, Copy)]
#[cfg_attr(feature = "web-files", derive(serde::Serialize, serde::Deserialize))]
enum Layout {
    Delimited(delimited::Layout),
    Features { listed: bool },
    Waypoints,
}

/// A row's place in the text, and its longitude and latitude or why it has none.
struct Found {
    start: usize,
    end: usize,
    position: Result<[f64; 2], String>,
}

#[derive(Clone, Default)]
struct Field {
    text: String,
    /// Whether the text is a JSON value other than a string.
    is_json: bool,
}

impl Field {
    fn text(text: &str) -> Self {
        Self { text: text.into(), is_json: false }
    }

    /// Plain decimals are a number, unless that would lose a leading zero or digits. A code such as `12E3` is text.
    fn guessed(text: &str) -> Self {
        let is_plain = text.len() < 16 && text.bytes().all(|mark| mark.is_ascii_digit() || b"-.".contains(&mark));
        Self { text: text.into(), is_json: is_plain && serde_json::from_str::<f64>(text).is_ok() }
    }
}

/// What a table may fail to say itself.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct TableOptions<'a> {
    /// The columns of the longitude and the latitude in a CSV: their names, or their numbers from 1.
    pub columns: Option<[&'a str; 2]>,
    /// A name such as `windows-1252`, for a file without a byte order mark.
    pub encoding: Option<&'a str>,
    /// Whether lines and polygons are rows too, at their middles, rather than bad rows.
    pub shapes: bool,
    /// Whether the coordinates of a CSV are a model's own x and y, which [`PointTable::place_in_model`] then moves.
    pub in_model: bool,
    /// The CRS of a CSV's coordinates, such as `EPSG:25832`, if they are not degrees of WGS84.
    pub crs: Option<&'a str>,
}

impl TableOptions<'_> {
    /// The same for a [`VectorFile`].
    pub fn for_vectors(&self) -> VectorOptions {
        let purpose = if self.shapes { Purpose::Shapes } else { Purpose::Points };
        VectorOptions { purpose, encoding: self.encoding.map(String::from), ..VectorOptions::default() }
    }
}

/// Reads a [`PointTable`] a piece at a time, so that a page stays live and a terminal can show progress.
pub struct PointReader {
    table: PointTable,
    shapes: bool,
    /// That of a CSV's coordinates, unless they are degrees.
    crs: Option<Definition>,
    offset: usize,
    /// The offset and the line of the last bad row.
    counted: (usize, usize),
}

impl PointReader {
    /// Finds the file's format and columns. `columns` names those of the longitude and the latitude in a CSV.
    pub fn new(bytes: Vec<u8>, columns: Option<[&str; 2]>) -> Result<Self, FormatError> {
        Self::with_options(bytes, TableOptions { columns, ..TableOptions::default() })
    }

    /// The same with more options.
    pub fn with_options(bytes: Vec<u8>, options: TableOptions) -> Result<Self, FormatError> {
        if !VectorFile::recognises(&bytes) {
            return Self::open(bytes, options, &mut Vec::new());
        }
        let file = VectorFile::open("the table", bytes, Vec::new())?;
        Self::of_vectors(file.read(&options.for_vectors())?, options.shapes)
    }

    /// The rows of a layer of a [`VectorFile`]. `shapes` is as in [`TableOptions`].
    pub fn of_vectors(Vectors { geojson, warnings }: Vectors, shapes: bool) -> Result<Self, FormatError> {
        let mut reader = Self::open(geojson, TableOptions { shapes, ..TableOptions::default() }, &mut Vec::new())?;
        reader.table.warnings.extend(warnings);
        Ok(reader)
    }

    /// If the coordinates' columns must be named, `samples` gets the first rows.
    pub(crate) fn open(
        bytes: Vec<u8>,
        options: TableOptions,
        samples: &mut Vec<Vec<String>>,
    ) -> Result<Self, FormatError> {
        if let Some((kind, is_workbook)) = binary::kind_of(&bytes) {
            let remedy = if is_workbook { "save the table as CSV" } else { "give the points as GeoJSON, GPX or CSV" };
            return Err(invalid(format!("it is {kind}; {remedy}")));
        }
        let text = text_of(bytes, options.encoding)?;
        let start = content_start(&text);
        let content = text[start..].trim_start_matches(|mark: char| mark.is_whitespace() || mark == '\u{1e}');
        let is_list = content.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['{', ']']));
        let (mut geojson, mut warnings, mut crs) = (features::Extras::default(), Vec::new(), None);
        let (layout, columns, offset) = if content.starts_with('<') {
            (Layout::Waypoints, WAYPOINT_COLUMNS.map(String::from).into(), gpx::root(&text)?)
        } else if content.starts_with('{') || is_list {
            (geojson.crs, warnings) = projected::crs_of(content)?;
            let (offset, listed) = features::open(&text, text.len() - content.len(), &mut geojson)?;
            (Layout::Features { listed }, Vec::new(), offset)
        } else {
            let named = options.columns.or(options.in_model.then_some(["x", "y"]));
            crs = options.crs.map(Definition::parse).transpose().map_err(invalid)?.filter(|crs| !crs.is_wgs84());
            let is_planar = options.in_model || crs.is_some();
            let (layout, columns, offset) = delimited::open(&text, start, named, is_planar, samples)?;
            (Layout::Delimited(layout), columns, offset)
        };
        let table = PointTable { geojson, warnings, ..PointTable::empty(text, layout, columns) };
        Ok(Self { table, shapes: options.shapes, crs, offset, counted: (0, 1) })
    }

    /// Reads up to so many more rows. Returns the share of the file that is read, or `None` at its end.
    pub fn advance(&mut self, rows: usize) -> Result<Option<f64>, FormatError> {
        let table = &mut self.table;
        let mut records = None;
        for _ in 0..rows {
            let found = match table.layout {
                Layout::Delimited(layout) => {
                    let records = records.get_or_insert_with(|| layout.records());
                    layout.next(records, &table.text, self.offset, &mut table.columns)
                }
                Layout::Features { listed } => features::next(table, self.offset, listed, self.shapes)?,
                Layout::Waypoints => gpx::Element::next(&table.text, self.offset, "wpt")?.map(|point| {
                    for name in point.names() {
                        if table.columns.len() < MAX_COLUMNS && table.columns.iter().all(|known| known != name) {
                            table.columns.push(name.into());
                        }
                    }
                    Found { start: point.start, end: point.end, position: parse_position(point.lon, point.lat) }
                }),
            };
            let Some(Found { start, end, position }) = found else { return Ok(None) };
            self.offset = end;
            let position = match &self.crs {
                Some(crs) => position.and_then(|at| table.in_degrees(crs, at.into())),
                None => position,
            };
            match position {
                Ok(_) if table.starts.len() == MAX_POINTS => {
                    return Err(invalid("it has more than 16 million points; split it up"));
                }
                Ok([lon, lat]) => {
                    table.starts.push(start as u32);
                    table.lon.push(lon);
                    table.lat.push(lat);
                }
                Err(reason) => {
                    table.bad_starts.push(start as u32);
                    if table.bad_rows.len() < MAX_REASONS {
                        let (from, line) = self.counted;
                        self.counted = (start, line + line_at(&table.text.as_bytes()[from..], start - from) - 1);
                        table.bad_rows.push(BadRow { line: self.counted.1, reason });
                    }
                }
            }
        }
        Ok(Some(self.offset as f64 / table.text.len() as f64))
    }

    /// Reads what is left. A file without a single point is refused.
    pub fn finish(mut self) -> Result<PointTable, FormatError> {
        self.advance(usize::MAX)?;
        if let Layout::Features { listed: true } = self.table.layout {
            features::close(&self.table.text, self.offset, &mut self.table.geojson)?;
        }
        match (self.table.bad_rows.first(), self.table.layout) {
            _ if !self.table.is_empty() => Ok(self.table),
            (Some(BadRow { line, reason }), _) => {
                Err(invalid(format!("no row has a position (line {line}: {reason})")))
            }
            (None, Layout::Waypoints) => Err(invalid("it has no waypoints; a track can be opened as a route")),
            (None, _) => Err(invalid("it has no rows")),
        }
    }
}

impl PointTable {
    fn empty(text: String, layout: Layout, columns: Vec<String>) -> Self {
        let (starts, lon, lat, bad_starts, bad_rows, geojson, warnings) = Default::default();
        Self { text, layout, columns, starts, lon, lat, bad_starts, bad_rows, geojson, warnings }
    }

    /// The longitude and the latitude of a row's coordinates. The first row settles the datum's shift for all.
    fn in_degrees(&mut self, definition: &Definition, at: DVec2) -> Result<[f64; 2], String> {
        if self.geojson.crs.is_none() {
            let crs = self.geojson.crs.insert(definition.around(at)?);
            self.warnings.extend(crs.doubt(0.0).map(String::from));
        }
        let place = self.geojson.crs.as_ref().and_then(|crs| crs.to_lon_lat(at));
        place.map(|place| [place.lon, place.lat]).ok_or_else(|| format!("it lies outside {}", definition.name()))
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.starts.len()
    }

    /// Whether it has no points, which is never so once it is read.
    pub fn is_empty(&self) -> bool {
        self.starts.is_empty()
    }

    /// The position of a point. It may lie nearer to a pole than the map reaches.
    pub fn position(&self, row: usize) -> LonLat {
        LonLat { lon: self.lon[row], lat: self.lat[row] }
    }

    /// Whether any row is a line or a polygon.
    pub fn has_shapes(&self) -> bool {
        self.geojson.has_shapes
    }

    /// The geometry of a row, unless it is a point.
    pub fn shape(&self, row: usize) -> Option<Shape> {
        self.has_shapes().then(|| features::shape(self, self.starts[row] as usize)).flatten()
    }

    /// Why the positions may be off.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// All longitudes, and all latitudes.
    pub fn coordinates(&self) -> [&[f64]; 2] {
        [&self.lon, &self.lat]
    }

    /// The names of the attributes.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// Such as `CSV`.
    pub(crate) fn format(&self) -> &'static str {
        match self.layout {
            Layout::Delimited(_) => "CSV",
            Layout::Features { .. } => "GeoJSON",
            Layout::Waypoints => "GPX",
        }
    }

    /// Of a CSV, the names of the columns of the longitudes and of the latitudes.
    pub(crate) fn coordinate_columns(&self) -> Option<[&str; 2]> {
        let Layout::Delimited(layout) = self.layout else { return None };
        Some(layout.coordinates.map(|index| self.columns[index].as_str()))
    }

    /// The first thousand rows that were left out, and the number of them all.
    pub fn bad_rows(&self) -> (&[BadRow], usize) {
        (&self.bad_rows, self.bad_starts.len())
    }

    /// The attributes of some points as text, one for each column. Rows beyond the table are left out.
    pub fn rows(&self, rows: impl IntoIterator<Item = usize>) -> impl Iterator<Item = Vec<String>> {
        let mut cells = self.cell_reader();
        let starts = rows.into_iter().filter_map(|row| self.starts.get(row));
        starts.map(move |&start| cells(start as usize).into_iter().map(|cell| cell.text).collect())
    }

    /// A cell as a number, with a decimal point or comma.
    pub fn number(cell: &str) -> Option<f64> {
        coordinates::parse_number(cell)
    }

    /// One of this table's cells as a number. Where the coordinates have decimal commas, `3.497` is 3497.
    pub fn number_in(&self, cell: &str) -> Option<f64> {
        match self.layout {
            Layout::Delimited(layout) => coordinates::parse_grouped(cell, layout.decimal_comma),
            _ => coordinates::parse_property(cell),
        }
    }

    /// Each row's metres above the ground from a column, whose name may be in any letter case. An empty cell gives
    /// `otherwise`, and one that holds no such height is refused by its line.
    pub fn heights(&self, column: &str, otherwise: f64) -> Result<Vec<f64>, FormatError> {
        let metres =
            |cell: &str| self.number_in(cell.trim_end_matches('m')).filter(|metres| (0.0..=10_000.0).contains(metres));
        Ok(self
            .numbers(column, "0 to 10,000 metres above the ground", metres)?
            .into_iter()
            .map(|height| height.unwrap_or(otherwise))
            .collect())
    }

    /// The way that each row faces, from a column of degrees clockwise from north or of points such as `SW`. Otherwise
    /// as [`PointTable::heights`].
    pub fn facings(&self, column: &str) -> Result<Vec<Option<f64>>, FormatError> {
        let degrees = |cell: &str| self.number_in(cell.trim_end_matches('°')).filter(|degrees| degrees.abs() <= 360.0);
        self.numbers(column, "0 to 360 degrees from north", |cell| degrees(cell).or(crate::geo::compass_bearing(cell)))
    }

    /// The index of a column, whose name may be in any letter case.
    pub fn column(&self, column: &str) -> Result<usize, FormatError> {
        let among = |same: &dyn Fn(&String) -> bool| self.columns.iter().position(same);
        let index =
            among(&|name| name == column).or_else(|| among(&|name| name.to_lowercase() == column.to_lowercase()));
        index.ok_or_else(|| invalid(format!("there is no column {column} among: {:.300}", self.columns.join(", "))))
    }

    /// What `read` makes of each cell of a column that is not empty. `wanted` says what it takes.
    fn numbers(
        &self,
        column: &str,
        wanted: &str,
        read: impl Fn(&str) -> Option<f64>,
    ) -> Result<Vec<Option<f64>>, FormatError> {
        let index = self.column(column)?;
        let number = |(cells, &start): (Vec<String>, &u32)| match cells[index].trim() {
            "" => Ok(None),
            cell => read(cell).map(Some).ok_or_else(|| {
                let line = line_at(self.text.as_bytes(), start as usize);
                invalid(format!("line {line}: the {column} \"{cell:.40}\" is not {wanted}"))
            }),
        };
        self.rows(0..self.len()).zip(&self.starts).map(number).collect()
    }

    /// The places that stand for a row: its point, or samples of its shape that are about so many metres apart.
    pub fn places(&self, row: usize, spacing: f64) -> Vec<LonLat> {
        self.shape(row).map_or_else(|| vec![self.position(row)], |shape| shape.samples(spacing))
    }

    /// A function from where a row begins to its cells.
    fn cell_reader(&self) -> impl FnMut(usize) -> Vec<Field> {
        let mut records = None;
        move |start| match self.layout {
            Layout::Delimited(layout) => {
                layout.cells(records.get_or_insert_with(|| layout.records()), &self.text, start, self.columns.len())
            }
            Layout::Features { .. } => features::cells(&self.text, start, &self.columns),
            Layout::Waypoints => {
                let point = gpx::Element::next(&self.text, start, "wpt").ok().flatten().unwrap_or_default();
                let is_text = |tag: &str| tag != "ele" && WAYPOINT_COLUMNS.contains(&tag);
                let cell = |tag: &String| if is_text(tag) { Field::text } else { Field::guessed }(point.child(tag).unwrap_or_default());
                self.columns.iter().map(cell).collect()
            }
        }
    }
}
