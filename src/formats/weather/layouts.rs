//! From a table or from PVGIS's JSON to a station and its rows.

use serde_json::Value;

use super::{
    FormatError, Row, Spot, Station,
    columns::{Column, Quantity, decimal_mark, plain},
    header::Header,
    invalid,
    stamps::Clock,
};
use crate::formats::{
    points::parse_number,
    records::{SEPARATORS, each_record},
};

/// The header is among so many rows.
const HEAD: usize = 200;

const UNKNOWN: &str = "it is not an EPW, TMY3, NSRDB, SolarAnywhere or PVGIS weather file, \
    nor a table with a date, a time and a column such as GHI";

const UNDATED: &str = "its date and time cannot be read; write them as in 2026-01-31 13:00";

/// The columns of EPW, in the order of the quantities.
const EPW: [usize; 5] = [13, 14, 15, 6, 21];

/// How the rows below a header are read.
struct Layout {
    station: Station,
    columns: Vec<Column>,
    clock: Clock,
}

/// EPW, or a table whose columns have names.
pub fn table(text: &str) -> Result<(Station, Vec<Row>), FormatError> {
    for separator in SEPARATORS {
        let mut head = Vec::new();
        let layout = each_record(text, separator).take(HEAD).find_map(|(_, row)| {
            head.push(row);
            Layout::below(&head)
        });
        let Some(layout) = layout.transpose()? else { continue };
        let body = || each_record(text, separator).skip(head.len()).map(|(line, row)| (Spot::Line(line), row));
        let mark =
            body().find_map(|(_, row)| layout.columns.iter().find_map(|column| decimal_mark(row.get(column.index)?)));
        return layout.read(body(), mark);
    }
    Err(invalid(UNKNOWN))
}

/// PVGIS's JSON, which has the same names as its table.
pub fn json(text: &str) -> Result<(Station, Vec<Row>), FormatError> {
    let file: Value =
        serde_json::from_str(text).map_err(|error| invalid(format!("line {} is not valid JSON", error.line())))?;
    let cell = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let records = ["tmy_hourly", "hourly"].iter().find_map(|name| file["outputs"][name].as_array());
    let records = records.ok_or_else(|| invalid(UNKNOWN))?;
    let names: Vec<_> =
        records.first().and_then(Value::as_object).into_iter().flatten().map(|(name, _)| name.clone()).collect();
    let location = file["inputs"]["location"].as_object().into_iter().flatten();
    let mut head: Vec<_> = location.map(|(name, value)| vec![name.replace('_', " "), cell(value)]).collect();
    head.push(vec!["slope".into(), cell(&file["inputs"]["mounting_system"]["fixed"]["slope"]["value"])]);
    head.push(names.clone());
    let cells = |record: &Value| names.iter().map(|name| cell(&record[name])).collect();
    let body = records.iter().enumerate().map(|(index, record)| (Spot::Record(index + 1), cells(record)));
    Layout::below(&head).ok_or_else(|| invalid(UNKNOWN))??.read(body, Some('.'))
}

impl Layout {
    /// The layout, if the last of these rows is the last of a header.
    fn below(head: &[Vec<String>]) -> Option<Result<Self, FormatError>> {
        let (last, before) = head.split_last()?;
        let (header, names) = (Header(before), last.iter().map(|name| plain(name)).collect::<Vec<_>>());
        if names.len() > 2 && names[0] == "dataperiods" {
            let records_an_hour = parse_number(&last[2]).map_or(1, |count| count as usize);
            if !60usize.is_multiple_of(records_an_hour) {
                return Some(Err(invalid("its DATA PERIODS line must give 1 to 60 records an hour")));
            }
            let columns = Quantity::ALL.into_iter().zip(EPW).map(|(quantity, index)| Column::new(quantity, index));
            let clock = Clock::Epw { records_an_hour };
            return Some(Ok(Self { station: header.epw_station()?, columns: columns.collect(), clock }));
        }
        let (clock, columns) = (Clock::among(&names)?, Column::all_among(&names));
        columns.iter().find(|column| column.quantity.is_light())?;
        let has = |wanted: &[&str]| names.iter().any(|name| wanted.contains(&&**name));
        let is_on_a_plane = columns.iter().any(|column| ["gi", "gbi", "gdi"].contains(&&*names[column.index]));
        if is_on_a_plane && header.number(&["slope"]) != Some(0.0) {
            let remedy = "download it with a fixed slope of 0, or take the typical meteorological year";
            return Some(Err(invalid(format!("its light is that on a tilted plane; {remedy}"))));
        }
        let mut station = header.station();
        if is_on_a_plane || has(&["gh", "gbn"]) && has(&["timeutc"]) {
            (station.name, station.zones) = ("PVGIS".into(), vec![0.0]);
        } else if names.iter().any(|name| name.contains("time") && (name.ends_with("utc") || name.ends_with("gmt"))) {
            station.zones = vec![0.0];
        }
        // CAMS states that unit only in its comments.
        station.has_sums = has(&["observationperiod"]);
        Some(Ok(Self { station, columns, clock }))
    }

    fn read(
        mut self,
        body: impl Iterator<Item = (Spot, Vec<String>)>,
        mark: Option<char>,
    ) -> Result<(Station, Vec<Row>), FormatError> {
        let mut rows: Vec<Row> = Vec::new();
        let mut undated: Option<Spot> = None;
        for (spot, cells) in body {
            let Some(stamp) = self.clock.read(&cells, rows.len()) else {
                // Units may stand beneath the header, and a legend or totals beneath the records.
                if rows.is_empty() && cells.iter().all(|cell| parse_number(cell).is_none()) {
                    self.columns.iter_mut().for_each(|column| column.take_unit(&cells));
                } else {
                    undated = undated.or(Some(spot));
                }
                continue;
            };
            if let Some(undated) = undated {
                return Err(undated.error(UNDATED));
            }
            let mut values = [f64::NAN; Quantity::ALL.len()];
            for column in &self.columns {
                values[column.quantity as usize] = column.read(&cells, mark).map_err(|reason| spot.error(reason))?;
            }
            rows.push(Row { spot, stamp, values });
        }
        if let Some(undated) = undated.filter(|_| rows.is_empty()) {
            return Err(undated.error(UNDATED));
        }
        self.station.has_sums |= self.columns.iter().any(Column::has_sums);
        Ok((self.station, rows))
    }
}
