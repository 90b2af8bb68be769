//! A table's rows with their answers, as CSV or GeoJSON. The text is made in pieces, between which a job can stop.

use tsify::Ts;
use wasm_bindgen::prelude::*;

use super::points::WebPointTable;
use crate::{
    formats::{ExportFormat, Exporter},
    sight::{Columns, Stand, SunState},
    web::{
        clock::Clock,
        records::{HoursColumns, stand_of},
        thrown::Thrown,
        values::given,
    },
};

/// `format` is a `TableFormat`. A GeoPackage is made from GeoJSON.
fn exporter(table: &WebPointTable, format: &str, added: &[&str]) -> (Exporter, String) {
    let format = match format {
        "csv" => ExportFormat::Csv,
        "csv-as-read" => ExportFormat::CsvAsRead,
        _ => ExportFormat::GeoJson,
    };
    Exporter::adding(&table.0, format, added)
}

/// Adds `in_sun` to rows, and perhaps `stands_on`.
#[wasm_bindgen(getter_with_clone)]
pub struct WebStatesExport {
    exporter: Exporter,
    /// The text before the first row.
    pub head: String,
}

#[wasm_bindgen]
impl WebStatesExport {
    #[wasm_bindgen(constructor)]
    pub fn new(table: &WebPointTable, format: &str, has_stands: bool) -> Self {
        let (exporter, head) =
            exporter(table, format, if has_stands { &[Stand::COLUMN, "in_sun"] } else { &["in_sun"] });
        Self { exporter, head }
    }

    /// `stands` is empty unless the export has their column.
    pub fn rows(&mut self, table: &WebPointTable, rows: &[u32], states: &[u8], stands: &[u8]) -> String {
        let cells = |index: usize, state: u8| {
            let state = match state {
                0 => SunState::Shade,
                1 => SunState::Sun,
                _ => SunState::Unknown,
            };
            let stand = stands.get(index).map(|&code| stand_of(code).map(Stand::name));
            stand.map(Into::into).into_iter().chain([state.in_sun().into()]).collect()
        };
        let answers = rows.iter().zip(states).enumerate();
        self.exporter.answers(&table.0, answers.map(|(index, (&row, &state))| (row as usize, cells(index, state))))
    }

    pub fn end(self) -> String {
        self.exporter.end().into()
    }
}

/// Adds a period's sun to rows.
#[wasm_bindgen(getter_with_clone)]
pub struct WebHoursExport {
    exporter: Exporter,
    answers: HoursColumns,
    columns: Columns,
    /// The text before the first row.
    pub head: String,
}

#[wasm_bindgen]
impl WebHoursExport {
    /// `answers` are those of the whole table. The `rows` that will be written decide which columns are needed.
    #[wasm_bindgen(constructor)]
    pub fn new(table: &WebPointTable, format: &str, answers: Ts<HoursColumns>, rows: &[u32]) -> Result<Self, Thrown> {
        let answers = given(answers)?;
        let exposures = rows.iter().map(|&row| answers.row(row)).collect::<Result<Vec<_>, _>>()?;
        let columns = Columns::of(exposures, table.0.has_shapes());
        let (exporter, head) = exporter(table, format, &columns.names());
        Ok(Self { exporter, answers, columns, head })
    }

    /// Times are on the clock of `zone`.
    pub fn rows(&mut self, table: &WebPointTable, rows: &[u32], zone: &str) -> Result<String, Thrown> {
        Clock::read(zone, |clock| {
            let cells =
                |&row: &u32| Ok((row as usize, self.columns.cells(&self.answers.row(row)?, |at| clock.iso(at))));
            let cells = rows.iter().map(cells).collect::<Result<Vec<_>, Thrown>>()?;
            Ok(self.exporter.answers(&table.0, cells))
        })
    }

    pub fn end(self) -> String {
        self.exporter.end().into()
    }
}
