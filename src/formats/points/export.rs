//! Rows with all that they had, and with answers added, as CSV or GeoJSON.

use std::borrow::Cow;

use serde_json::Value;

use super::{Field, Layout, PointTable, coordinates, delimited, features};

/// The form of an export.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExportFormat {
    /// Commas, and decimal points. `in_sun` is `true`, `false` or empty.
    Csv,
    /// The same, but a table that came with another separator or with decimal commas keeps them.
    CsvAsRead,
    /// A collection of features. `in_sun` is `true`, `false` or `null`.
    GeoJson,
}

/// Writes rows of a table, a piece at a time: [`Exporter::adding`], any rows, [`Exporter::end`].
pub struct Exporter {
    format: ExportFormat,
    /// The layout of the file, if the export keeps it.
    dialect: Option<delimited::Layout>,
    /// The table's columns that are written, which leaves out the answers of an earlier export, and their names as
    /// GeoJSON's properties.
    kept: Vec<(usize, String)>,
    added: Vec<String>,
    written: usize,
}

/// A row on its way out.
struct Row {
    start: usize,
    position: Option<[f64; 2]>,
    /// One for each added column, or none.
    answers: Vec<Value>,
}

impl Exporter {
    /// An exporter that adds some columns in place of any with their names, and the text before the first row.
    pub fn adding(table: &PointTable, format: ExportFormat, added: &[&str]) -> (Self, String) {
        let mut kept: Vec<(usize, String)> = Vec::new();
        for (index, name) in table.columns.iter().enumerate().filter(|(_, name)| !added.contains(&name.as_str())) {
            let is_unique = !name.is_empty() && kept.iter().all(|(_, earlier)| earlier != name);
            let unique = if is_unique { name.clone() } else { format!("{name} {}", delimited::numbered(index)) };
            kept.push((index, unique.trim_start().into()));
        }
        let dialect = match (format, table.layout) {
            (ExportFormat::CsvAsRead, Layout::Delimited(own)) if own.separator == b';' || own.decimal_comma => {
                Some(own)
            }
            _ => None,
        };
        let exporter =
            Self { format, dialect, kept, added: added.iter().map(|&name| name.into()).collect(), written: 0 };
        let kept = &exporter.kept;
        let head = match format {
            ExportFormat::Csv | ExportFormat::CsvAsRead => {
                let (own, geometry) = (kept.iter().map(|(index, _)| &*table.columns[*index]), geometry_columns(table));
                let names = own.chain(geometry.iter().map(String::as_str)).chain(added.iter().copied());
                // Without a byte order mark, a spreadsheet takes the text for that of its own country.
                let mark = if dialect.is_some() { "\u{feff}" } else { "" };
                format!(
                    "{mark}{}\n",
                    names.map(|name| exporter.cell(name)).collect::<Vec<_>>().join(&exporter.separator().to_string())
                )
            }
            ExportFormat::GeoJson => format!(r#"{{"type":"FeatureCollection",{}"features":["#, table.geojson.members),
        };
        (exporter, head)
    }

    /// The text of some rows, each with a value for each added column. Rows beyond the table are left out.
    pub fn answers(&mut self, table: &PointTable, rows: impl IntoIterator<Item = (usize, Vec<Value>)>) -> String {
        let rows = rows.into_iter().filter(|&(row, _)| row < table.len());
        self.write(table, rows.map(|(row, answers)| Row::of(table, row, answers)))
    }

    /// The text of the rows from `first` on, which have `answers`, with the bad rows among them in their places.
    pub fn rows_from(
        &mut self,
        table: &PointTable,
        first: usize,
        answers: impl IntoIterator<Item = Vec<Value>>,
    ) -> String {
        let bad_before = |row: usize| match table.starts.get(row) {
            _ if row == 0 => 0,
            Some(&start) => table.bad_starts.partition_point(|&bad| bad < start),
            None => table.bad_starts.len(),
        };
        let mut rows: Vec<_> =
            (first..table.len()).zip(answers).map(|(row, answers)| Row::of(table, row, answers)).collect();
        let bad = table.bad_starts[bad_before(first)..bad_before(first + rows.len())].iter();
        rows.extend(bad.map(|&start| Row { start: start as usize, position: None, answers: Vec::new() }));
        rows.sort_by_key(|row| row.start);
        self.write(table, rows.into_iter())
    }

    /// The text after the last row.
    pub fn end(&self) -> &'static str {
        if self.format == ExportFormat::GeoJson { "\n]}\n" } else { "" }
    }

    fn write(&mut self, table: &PointTable, rows: impl Iterator<Item = Row>) -> String {
        let (mut text, mut cells) = (String::new(), table.cell_reader());
        for mut row in rows {
            row.answers.resize(self.added.len(), Value::Null);
            if self.format == ExportFormat::GeoJson {
                text += if self.written == 0 { "\n" } else { ",\n" };
            }
            match (self.format, table.layout) {
                (ExportFormat::Csv | ExportFormat::CsvAsRead, _) => {
                    self.csv_row(&mut text, table, &self.tidy(table, &row, cells(row.start)), &row)
                }
                (_, Layout::Features { .. }) => self.own_feature(&mut text, table, &row),
                _ => self.new_feature(&mut text, &self.tidy(table, &row, cells(row.start)), &row),
            }
            self.written += 1;
        }
        text
    }

    /// A row's cells, one for each column, with plain numbers for its coordinates and for any that could be misread.
    fn tidy(&self, table: &PointTable, row: &Row, mut cells: Vec<Field>) -> Vec<Field> {
        let axis_of = |column| match table.layout {
            Layout::Delimited(layout) if !layout.is_planar => layout.coordinates.iter().position(|&own| own == column),
            _ => None,
        };
        for (column, cell) in cells.iter_mut().enumerate().filter(|(_, cell)| !cell.is_json && self.dialect.is_none()) {
            let plain = match (axis_of(column), row.position) {
                (None, _) => self.respelled(table, &cell.text),
                (Some(_), _) if cell.text.parse::<f64>().is_ok() => None,
                (Some(axis), Some(position)) => Some(Field { text: position[axis].to_string(), is_json: true }),
                // A bad row's decimal commas would make the whole export read as a table that has them.
                (Some(_), None) => {
                    coordinates::parse_coordinate(&cell.text).map(|_| Field::text(&cell.text.replace(',', ".")))
                }
            };
            if let Some(plain) = plain {
                *cell = plain;
            }
        }
        // What a bad row has beyond the header stays in its last cell, so that the answers keep their columns.
        let surplus = cells.split_off(table.columns.len());
        if let Some(last) = cells.last_mut().filter(|_| !surplus.is_empty()) {
            *last = Field::text(&surplus.iter().fold(last.text.clone(), |all, cell| all + "," + &cell.text));
        }
        cells
    }

    /// A number of a CSV, such as `3.497` among decimal commas, as the export must write it to mean the same.
    /// Nothing for text, and for a number that reads right as it is. The unit of a height or a facing stays.
    fn respelled(&self, table: &PointTable, cell: &str) -> Option<Field> {
        let Layout::Delimited(_) = table.layout else { return None };
        let (digits, unit) = cell.split_at(cell.trim_end_matches(['m', '°', ' ']).len());
        let number = table.number_in(digits)?;
        let read_back = match self.format {
            ExportFormat::Csv | ExportFormat::CsvAsRead => coordinates::parse_grouped(digits, false),
            ExportFormat::GeoJson => coordinates::parse_property(digits),
        };
        (read_back != Some(number)).then(|| Field::guessed(&format!("{number}{unit}")))
    }

    fn separator(&self) -> char {
        self.dialect.map_or(',', |own| own.separator.into())
    }

    /// A number needs no quotes for a comma that separates nothing.
    fn cell<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let is_bare = self.separator() != ',' && coordinates::parse_grouped(text, true).is_some();
        if is_bare { text.into() } else { csv_cell(text) }
    }

    fn csv_row(&self, text: &mut String, table: &PointTable, cells: &[Field], row: &Row) {
        for (index, _) in &self.kept {
            *text += &self.cell(&cells[*index].text);
            text.push(self.separator());
        }
        if !matches!(table.layout, Layout::Delimited(_)) {
            *text += &row.position.map_or(",,".into(), |[lon, lat]| format!("{lon},{lat},"));
            for cell in features::geometry_cells(table, row.start) {
                text.extend([&*csv_cell(&cell.replace(char::is_whitespace, "")), ","]);
            }
        }
        for answer in &row.answers {
            match answer {
                Value::Null => {}
                Value::String(answer) => *text += &self.cell(answer),
                Value::Number(number) if self.dialect.is_some_and(|own| own.decimal_comma) => {
                    *text += &self.cell(&number.to_string().replace('.', ","));
                }
                answer => *text += &answer.to_string(),
            }
            text.push(self.separator());
        }
        text.pop();
        text.push('\n');
    }

    /// A feature of the file, with every member as it was.
    fn own_feature(&self, text: &mut String, table: &PointTable, row: &Row) {
        let (members, properties) = features::members(&table.text, row.start);
        *text += r#"{"type":"Feature","#;
        members.iter().for_each(|(name, json)| add_member(text, name, json));
        *text += r#""properties":{"#;
        let kept = properties.iter().filter(|(name, _)| !self.added.iter().any(|added| added == name));
        kept.for_each(|(name, json)| add_member(text, name, json));
        self.end_feature(text, row);
    }

    fn new_feature(&self, text: &mut String, cells: &[Field], row: &Row) {
        let point = |[lon, lat]: [f64; 2]| format!(r#"{{"type":"Point","coordinates":[{lon},{lat}]}}"#);
        text.extend([
            r#"{"type":"Feature","geometry":"#,
            &row.position.map_or("null".into(), point),
            r#","properties":{"#,
        ]);
        for (index, name) in &self.kept {
            match &cells[*index] {
                Field { text: value, .. } if value.is_empty() => {}
                Field { text: json, is_json: true } => add_member(text, name, json),
                Field { text: value, .. } => add_member(text, name, &Value::from(&**value).to_string()),
            }
        }
        self.end_feature(text, row);
    }

    fn end_feature(&self, text: &mut String, row: &Row) {
        self.added.iter().zip(&row.answers).for_each(|(name, answer)| add_member(text, name, &answer.to_string()));
        text.truncate(text.trim_end_matches(',').len());
        *text += "}}";
    }
}

impl Row {
    fn of(table: &PointTable, row: usize, answers: Vec<Value>) -> Self {
        Self { start: table.starts[row] as usize, position: Some([table.lon[row], table.lat[row]]), answers }
    }
}

/// The columns in which a CSV holds what was a row's geometry.
fn geometry_columns(table: &PointTable) -> Vec<String> {
    if let Layout::Delimited(_) = table.layout {
        return Vec::new();
    }
    let taken = coordinates::candidates(&table.columns).iter().any(|found| !found.is_empty());
    let position = ["lon", "lat"].map(|name| if taken { format!("geometry_{name}") } else { name.into() });
    let others = [("geometry_z", table.geojson.has_altitudes), ("geometry", table.geojson.has_shapes)];
    position.into_iter().chain(others.into_iter().filter(|&(_, needed)| needed).map(|(name, _)| name.into())).collect()
}

pub fn add_member(text: &mut String, name: &str, json: &str) {
    text.extend([&Value::from(name).to_string(), ":", json, ","]);
}

fn csv_cell(text: &str) -> Cow<'_, str> {
    crate::results::csv_cell(
        text,
        text.trim_start().starts_with(['+', '-']) && coordinates::parse_number(text).is_some(),
    )
}
