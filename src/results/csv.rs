//! Rows as CSV.

use std::{
    borrow::Cow,
    io::{self, Write},
};

use serde::Serialize;
use serde_json::Value;

use super::{Cells, Geometry};

/// Writes rows under the columns of the first. A geometry other than a point follows them, as `wkt`.
pub fn write_csv<'a, Row: Serialize + 'a>(
    out: &mut dyn Write,
    rows: impl Iterator<Item = (&'a Row, Option<&'a Geometry>)> + Clone,
) -> io::Result<()> {
    let has_shapes = rows.clone().any(|(_, geometry)| !matches!(geometry, None | Some(Geometry::Point(_))));
    let mut columns = Vec::new();
    for (row, geometry) in rows {
        let mut cells: Cells = serde_json::from_str(&serde_json::to_string(row)?)?;
        cells.0.extend(has_shapes.then(|| ("wkt".into(), geometry.map(Geometry::to_wkt).into())));
        if columns.is_empty() {
            columns.extend(cells.0.iter().map(|(name, _)| name.clone()));
            writeln!(out, "{}", columns.iter().map(|name| cell(name, false)).collect::<Vec<_>>().join(","))?;
        }
        let text = |column: &String| match cells.get(column) {
            None | Some(Value::Null) => String::new(),
            Some(Value::String(text)) => cell(text, false).into(),
            Some(value) => cell(&value.to_string(), true).into(),
        };
        writeln!(out, "{}", columns.iter().map(text).collect::<Vec<_>>().join(","))?;
    }
    Ok(())
}

/// A cell that a spreadsheet would run as a formula gets the apostrophe that makes it text.
pub fn cell(text: &str, is_number: bool) -> Cow<'_, str> {
    let is_formula = !is_number && text.trim_start().starts_with(['=', '+', '-', '@']);
    let text = if is_formula { Cow::Owned(format!("'{text}")) } else { Cow::Borrowed(text) };
    if text.contains([',', ';', '\t', '"', '\r', '\n']) {
        format!("\"{}\"", text.replace('"', "\"\"")).into()
    } else {
        text
    }
}
