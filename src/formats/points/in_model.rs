//! Tables whose rows are points of a model.

use super::{FormatError, Layout, PointTable, invalid, line_at};
use crate::{formats::ModelFrame, geo::ModelPlace};

impl PointTable {
    /// Moves a table that was read [`in_model`](super::TableOptions::in_model) onto the earth, and gives the place of
    /// each row. `z_column` has the third coordinates, and `facing` gives a row's degrees from the model's north.
    pub fn place_in_model(
        &mut self,
        frame: &ModelFrame,
        z_column: &str,
        facing: impl Fn(usize) -> Option<f64>,
    ) -> Result<Vec<ModelPlace>, FormatError> {
        if !matches!(self.layout, Layout::Delimited(layout) if layout.is_planar) {
            return Err(invalid("a model's coordinates must be in a CSV or TSV, with the columns x, y and z"));
        }
        let thirds = self.numbers(z_column, "a number", |cell| self.number_in(cell))?;
        let point = |(row, z): (usize, Option<f64>)| {
            let line = || line_at(self.text.as_bytes(), self.starts[row] as usize);
            let z = z.ok_or_else(|| invalid(format!("line {}: the {z_column} is missing", line())))?;
            Ok(([self.lon[row], self.lat[row], z], facing(row)))
        };
        let places = frame.places(thirds.into_iter().enumerate().map(point).collect::<Result<Vec<_>, _>>()?)?;
        (self.lon, self.lat) = places.iter().map(|place| (place.at.lon, place.at.lat)).unzip();
        Ok(places)
    }
}
