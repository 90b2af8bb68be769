//! A table of roofs, facades or streets that was saved, and perhaps edited since.

use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use super::{FormatError, PointReader, PointTable, geojson_in_degrees, invalid};
use crate::results::{Cells, Feature, FeatureCollection, Geometry};

/// Reads GeoJSON or CSV, and counts the rows that it leaves out for lack of a geometry.
pub fn read_result(bytes: Vec<u8>) -> Result<(FeatureCollection<Cells>, usize), FormatError> {
    #[derive(Deserialize)]
    struct Collection<'a> {
        #[serde(borrow)]
        features: Vec<&'a RawValue>,
    }
    let (features, count) = if bytes.iter().find(|byte| byte.is_ascii_graphic()) == Some(&b'{') {
        let geojson = geojson_in_degrees(bytes)?.0;
        let text = encoding_rs::UTF_8.decode(&geojson).0;
        let Collection { features } = serde_json::from_str(&text)
            .map_err(|error| invalid(format!("it is not a collection of GeoJSON features ({error})")))?;
        (features.iter().filter_map(|feature| serde_json::from_str(feature.get()).ok()).collect(), features.len())
    } else {
        let table = PointReader::new(bytes, None)?.finish()?;
        let features = table.rows(0..table.len()).enumerate().map(|(row, cells)| feature_of(&table, row, cells));
        (features.collect::<Vec<_>>(), table.len() + table.bad_rows().1)
    };
    let left_out = count - features.len();
    let unknown = "it lacks the columns of a result of `shadecast roofs`, `facades` or `streets`";
    Ok((FeatureCollection::recognised(features).ok_or_else(|| invalid(unknown))?, left_out))
}

fn feature_of(table: &PointTable, row: usize, cells: Vec<String>) -> Feature<Cells> {
    let (mut geometry, mut properties) =
        (Geometry::Point(crate::results::position(table.position(row))), Cells::default());
    for (column, cell) in table.columns().iter().map(|name| name.to_lowercase()).zip(cells) {
        let value = match table.number_in(&cell).filter(|_| !["building", "name"].contains(&&*column)) {
            _ if column == "wkt" => {
                geometry = Geometry::from_wkt(&cell).unwrap_or(geometry);
                continue;
            }
            Some(number) => number.into(),
            None if cell.is_empty() => Value::Null,
            None => cell.into(),
        };
        properties.0.push((column, value));
    }
    Feature { geometry, properties }
}
