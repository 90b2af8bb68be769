//! CSV and its kin: any common separator, with a title above the header or without, or with no header at all.

use std::cmp::Reverse;

use super::{Field, Found, MAX_COLUMNS, coordinates};
use crate::formats::{
    FormatError, invalid,
    records::{Records, SEPARATORS},
};

/// The header is looked for among so many records, within so many bytes.
const HEAD: (usize, usize) = (100, 1 << 18);

/// How a delimited file is laid out.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "web-files", derive(serde::Serialize, serde::Deserialize))]
pub struct Layout {
    pub separator: u8,
    /// The columns of the longitude and the latitude.
    pub coordinates: [usize; 2],
    /// Up to the last column that has a name.
    width: usize,
    /// With those after it.
    full_width: usize,
    /// Whether numbers have decimal commas, so that a point stands between thousands.
    pub decimal_comma: bool,
    /// Whether the coordinates are a model's or a projection's, and so may be any numbers.
    pub is_planar: bool,
}

/// One of the first records, without the empty cells at its end.
struct Row {
    start: usize,
    end: usize,
    cells: Vec<String>,
    full_width: usize,
}

/// A guess at the header.
struct Header<'a> {
    separator: u8,
    columns: Vec<String>,
    full_width: usize,
    /// The rows below it, and where they begin.
    rows: &'a [Row],
    offset: usize,
    /// The columns that may hold longitudes, and latitudes.
    candidates: [Vec<usize>; 2],
}

fn first_rows(head: &str, start: usize, separator: u8) -> Vec<Row> {
    let (mut records, mut offset) = (Records::new(separator), start);
    let next = || {
        let (start, end) = records.read(head, offset)?;
        let mut cells: Vec<_> = records.cells().map(|cell| cell.trim().to_owned()).collect();
        cells.truncate(cells.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1));
        offset = end;
        Some(Row { start, end, cells, full_width: records.count })
    };
    std::iter::from_fn(next).take(HEAD.0).collect()
}

impl<'a> Header<'a> {
    /// The header if it is the first of `rows`. A row with two numbers that are no whole ones, or that is all numbers
    /// but for one cell, is data of a table without a header.
    fn of(rows: &'a [Row], separator: u8, named: Option<[&str; 2]>) -> Self {
        let Row { start, end, ref cells, full_width } = rows[0];
        let numbers: Vec<_> = cells.iter().filter_map(|cell| coordinates::parse_coordinate(cell)).collect();
        let by_name = coordinates::candidates(cells);
        let is_data = numbers.iter().filter(|number| number.fract() != 0.0).count() >= 2
            || (numbers.len() >= 2 && numbers.len() + 1 >= cells.len() && by_name.iter().any(Vec::is_empty));
        let columns = if is_data { (0..cells.len()).map(numbered).collect() } else { cells.clone() };
        let called = |name: &str| {
            let name = name.trim().to_lowercase();
            let among = |names: &[String]| names.iter().position(|own| own.to_lowercase() == name);
            let by_number = name.parse::<usize>().ok().filter(|number| (1..=cells.len()).contains(number));
            among(&columns).or(by_number.map(|number| number - 1)).or(among(cells)).into_iter().collect()
        };
        let candidates = named.map_or(if is_data { Default::default() } else { by_name }, |names| names.map(called));
        let (rows, offset) = if is_data { (rows, start) } else { (&rows[1..], end) };
        Self { separator, columns, full_width, rows, offset, candidates }
    }

    fn has_candidates(&self) -> bool {
        let [lon, lat] = &self.candidates;
        !lon.is_empty() && !lat.is_empty() && lon != lat
    }

    /// The cells under its first candidates, in the rows that have two numbers there.
    fn positions(&self) -> impl Iterator<Item = [&str; 2]> {
        let cell = |row: &'a Row, axis: usize| {
            row.cells.get(*self.candidates[axis].first()?).filter(|cell| coordinates::parse_coordinate(cell).is_some())
        };
        self.rows.iter().filter_map(move |row| Some([cell(row, 0)?.as_str(), cell(row, 1)?]))
    }

    /// For columns of numbers that may run into thousands. Where commas part the cells, `4,000` is four thousand.
    fn has_decimal_commas(&self, columns: [usize; 2]) -> bool {
        let cells = self.rows.iter().flat_map(|row| columns.map(|index| row.cells.get(index))).flatten();
        let mut endings = cells.filter_map(|cell| Some(cell.rsplit_once(',')?.1));
        endings.any(|digits| digits.parse::<u64>().is_ok() && (self.separator != b',' || digits.len() != 3))
    }

    /// The best header has coordinates under it, and most rows of its own width. A title may mention latitude and
    /// longitude too, and a row may have a cell too many.
    fn rank(&self) -> impl Ord + use<> {
        let fitting = self.rows.iter().filter(|row| row.full_width == self.full_width).count();
        let fitting = if self.columns.len() > 1 { fitting } else { 0 };
        // A title that a spreadsheet has filled up with empty cells is as wide as any row, but has fewer names.
        let is_title = self.rows.first().is_some_and(|next| {
            next.cells.len() > self.columns.len()
                && next.cells.iter().all(|cell| coordinates::parse_coordinate(cell).is_none())
        });
        (self.has_candidates(), self.positions().count(), !is_title, fitting, self.columns.len(), Reverse(self.offset))
    }
}

/// The name of a column that has none.
pub fn numbered(index: usize) -> String {
    format!("column {}", index + 1)
}

/// Finds the header. Returns the layout, the columns' names and where the rows begin. If the coordinates' columns must
/// be named, `samples` gets the first rows.
pub fn open(
    text: &str,
    start: usize,
    named: Option<[&str; 2]>,
    is_planar: bool,
    samples: &mut Vec<Vec<String>>,
) -> Result<(Layout, Vec<String>, usize), FormatError> {
    let head = &text[..(0..=HEAD.1.min(text.len())).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0)];
    let readings = SEPARATORS.map(|separator| (separator, first_rows(head, start, separator)));
    let headers = readings.iter().flat_map(|(separator, rows)| {
        (0..rows.len()).filter_map(move |first| {
            let header = Header::of(&rows[first..], *separator, named);
            // Data lacks a header only if no row above it is nearly as wide.
            let is_data = header.rows.len() == rows.len() - first;
            (!is_data || rows[..first].iter().all(|row| 2 * row.cells.len() <= header.columns.len())).then_some(header)
        })
    });
    let header = headers.max_by_key(Header::rank).ok_or_else(|| invalid("it is empty"))?;
    if let [[lon], [lat]] = header.candidates.each_ref().map(Vec::as_slice)
        && lon != lat
    {
        let Header { separator, full_width, offset, .. } = header;
        let decimal_comma = match is_planar {
            true => header.has_decimal_commas([*lon, *lat]),
            false => header.positions().flatten().any(|cell| cell.contains(',')),
        };
        let layout = Layout {
            separator,
            coordinates: [*lon, *lat],
            width: header.columns.len(),
            full_width,
            decimal_comma,
            is_planar,
        };
        return Ok((layout, header.columns, offset));
    }
    samples.extend(header.rows.iter().take(3).map(|row| row.cells.clone()));
    let [lon, lat] = header.candidates.map(|found| found.iter().map(|&index| header.columns[index].clone()).collect());
    Err(FormatError::Columns { columns: header.columns, lon, lat })
}

impl Layout {
    pub fn records(&self) -> Records {
        Records::new(self.separator)
    }

    /// The first row from `offset` on that is not empty. If it has notes beyond the named columns, `columns` grows.
    pub fn next(&self, records: &mut Records, text: &str, offset: usize, columns: &mut Vec<String>) -> Option<Found> {
        let (start, end) = records.read_row(text, offset)?;
        let ([lon, lat], used) = (self.coordinates, self.used(records));
        // Separators too many would have pushed a coordinate, or its decimals, into the cells after it.
        let surplus = if used > self.width { records.count.saturating_sub(self.full_width) } else { 0 };
        let mut after = records.cells().skip(lon.max(lat) + 1).take(surplus);
        let position = if used > MAX_COLUMNS.max(self.width)
            || after.any(|cell| coordinates::parse_coordinate(cell).is_some())
        {
            Err(format!("it has {} cells, but the header has {}", records.count, self.full_width))
        } else if self.is_planar {
            let [x, y] = [lon, lat].map(|index| coordinates::parse_grouped(records.cell(index), self.decimal_comma));
            x.zip(y).map(Into::into).ok_or("its x or its y is not a number".into())
        } else {
            coordinates::parse_position(records.cell(lon), records.cell(lat))
        };
        if position.is_ok() && used > columns.len() {
            columns.resize(used, String::new());
        }
        Some(Found { start, end, position })
    }

    /// The number of a record's cells up to the last that is named or holds something.
    fn used(&self, records: &Records) -> usize {
        (self.width..records.count)
            .rfind(|&index| !records.cell(index).trim().is_empty())
            .map_or(self.width, |last| last + 1)
    }

    /// The cells of the row that begins at `start`: one for each of so many columns, and any that it has beyond them.
    pub fn cells(&self, records: &mut Records, text: &str, start: usize, columns: usize) -> Vec<Field> {
        records.read_row(text, start);
        let cells = (0..self.used(records).max(columns)).map(|index| records.cell(index).trim());
        cells
            .map(|cell| if self.decimal_comma && cell.contains('.') { Field::text(cell) } else { Field::guessed(cell) })
            .collect()
    }
}
