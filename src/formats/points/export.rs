//! Rows with their sun state, as CSV or GeoJSON.

use std::borrow::Cow;

use super::{Cell, Layout, PointTable, coordinates};
use crate::sight::SunState;

const STATE_COLUMN: &str = "in_sun";

/// The form of an export.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExportFormat {
    /// Commas, and decimal points in coordinates. `in_sun` is `true`, `false` or empty.
    Csv,
    /// A collection of points. `in_sun` is `true`, `false` or `null`.
    GeoJson,
}

/// Writes rows of a table, a piece at a time: [`Exporter::begin`], any rows, [`Exporter::end`].
pub struct Exporter {
    format: ExportFormat,
    /// The table's columns that are written, which leaves out an earlier export's `in_sun`.
    kept: Vec<usize>,
    written: usize,
}

impl Exporter {
    /// An exporter, and the text before the first row.
    pub fn begin(table: &PointTable, format: ExportFormat) -> (Self, String) {
        let kept: Vec<_> = (0..table.columns.len()).filter(|&index| table.columns[index] != STATE_COLUMN).collect();
        let taken = coordinates::candidates(&table.columns).iter().any(|found| !found.is_empty());
        let added: &[&str] = match table.layout {
            Layout::Delimited(_) => &[STATE_COLUMN],
            _ if taken => &["geometry_lon", "geometry_lat", STATE_COLUMN],
            _ => &["lon", "lat", STATE_COLUMN],
        };
        let names = kept.iter().map(|&index| table.columns[index].as_str()).chain(added.iter().copied());
        let head = match format {
            ExportFormat::Csv => names.map(csv_cell).collect::<Vec<_>>().join(",") + "\n",
            ExportFormat::GeoJson => r#"{"type":"FeatureCollection","features":["#.into(),
        };
        (Self { format, kept, written: 0 }, head)
    }

    /// The text of some points. Rows beyond the table are left out.
    pub fn points(&mut self, table: &PointTable, rows: impl IntoIterator<Item = (usize, SunState)>) -> String {
        let rows = rows.into_iter().filter(|&(row, _)| row < table.len());
        self.rows(table, rows.map(|(row, state)| (table.starts[row], Some((row, state)))))
    }

    /// The text of the points from `first` on, which have `states`, with the bad rows among them in their places.
    pub fn stretch(&mut self, table: &PointTable, first: usize, states: &[SunState]) -> String {
        let bad_before = |row: usize| match table.starts.get(row) {
            _ if row == 0 => 0,
            Some(&start) => table.bad_starts.partition_point(|&bad| bad < start),
            None => table.bad_starts.len(),
        };
        let bad = table.bad_starts[bad_before(first)..bad_before(first + states.len())].iter();
        let good = (first..table.len()).zip(states).map(|(row, &state)| (table.starts[row], Some((row, state))));
        let mut rows: Vec<_> = good.chain(bad.map(|&start| (start, None))).collect();
        rows.sort_by_key(|&(start, _)| start);
        self.rows(table, rows.into_iter())
    }

    /// The text after the last row.
    pub fn end(&self) -> &'static str {
        if self.format == ExportFormat::GeoJson { "\n]}\n" } else { "" }
    }

    fn rows(&mut self, table: &PointTable, rows: impl Iterator<Item = (u32, Option<(usize, SunState)>)>) -> String {
        let (mut text, mut cells) = (String::new(), table.cell_reader());
        for (start, point) in rows {
            let mut cells = cells(start);
            let position = point.map(|(row, _)| [table.lon[row], table.lat[row]]);
            if let (Layout::Delimited(layout), Some(position)) = (table.layout, position) {
                for (column, degrees) in layout.coordinates.into_iter().zip(position) {
                    if cells[column].text.parse::<f64>().is_err() {
                        cells[column] = Cell { text: degrees.to_string(), is_json: true };
                    }
                }
            }
            // What a bad row has beyond the header stays in its last cell, so that `in_sun` keeps its column.
            let surplus = cells.split_off(table.columns.len());
            if let Some(last) = cells.last_mut().filter(|_| !surplus.is_empty()) {
                *last = Cell::from_text(&surplus.iter().fold(last.text.clone(), |all, cell| all + "," + &cell.text));
            }
            let in_sun = point.and_then(|(_, state)| state.in_sun());
            match self.format {
                ExportFormat::Csv => self.csv_row(&mut text, table, &cells, position, in_sun),
                ExportFormat::GeoJson => self.feature(&mut text, table, &cells, position, in_sun),
            }
            self.written += 1;
        }
        text
    }

    fn csv_row(&self, text: &mut String, table: &PointTable, cells: &[Cell], at: Option<[f64; 2]>, lit: Option<bool>) {
        for &index in &self.kept {
            text.extend([&*csv_cell(&cells[index].text), ","]);
        }
        if !matches!(table.layout, Layout::Delimited(_)) {
            *text += &at.map_or(",,".into(), |[lon, lat]| format!("{lon},{lat},"));
        }
        *text += lit.map_or("\n", |lit| if lit { "true\n" } else { "false\n" });
    }

    fn feature(&self, text: &mut String, table: &PointTable, cells: &[Cell], at: Option<[f64; 2]>, lit: Option<bool>) {
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        let geometry =
            at.map_or("null".into(), |[lon, lat]| format!(r#"{{"type":"Point","coordinates":[{lon},{lat}]}}"#));
        *text += if self.written == 0 { "\n" } else { ",\n" };
        *text += &format!(r#"{{"type":"Feature","geometry":{geometry},"properties":{{"#);
        for &index in self.kept.iter().filter(|&&index| !cells[index].text.is_empty()) {
            let Cell { text: value, is_json } = &cells[index];
            let value = if *is_json { value.clone() } else { quoted(value) };
            text.extend([&quoted(&table.columns[index]), ":", &value, ","]);
        }
        *text += &format!(r#""{STATE_COLUMN}":{}}}}}"#, serde_json::Value::from(lit));
    }
}

/// A cell that a spreadsheet would run as a formula gets the apostrophe that makes it text.
fn csv_cell(text: &str) -> Cow<'_, str> {
    let formula = text.trim_start().starts_with(['=', '+', '-', '@']) && coordinates::parse_number(text).is_none();
    let text = if formula { Cow::Owned(format!("'{text}")) } else { Cow::Borrowed(text) };
    if text.contains([',', ';', '\t', '"', '\r', '\n']) {
        format!("\"{}\"", text.replace('"', "\"\"")).into()
    } else {
        text
    }
}
