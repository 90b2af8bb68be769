//! The attributes of a Shapefile.

use std::io::{Cursor, Read, Seek};

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use shapefile::dbase::{
    CodePageMark, FieldError, FieldIterator, FieldValue, ReadableRecord, Reader, ReaderBuilder,
    encoding::{DynEncoding, EncodingRs},
};

use super::{Format, check_columns, containers::Cell, damaged};
use crate::{
    formats::{FormatError, invalid},
    terrain::VectorOptions,
};

/// Where the header names its code page.
const CODE_PAGE_AT: usize = 29;

/// The code page that GDAL and ArcGIS name unless they are told another.
const ANSI: u8 = 0x57;

/// The first byte of a row that has been deleted.
const DELETED: u8 = b'*';

fn failed(cause: impl std::fmt::Display) -> FormatError {
    damaged(Format::Shapefile, format!("in its .dbf: {cause}"))
}

pub struct Attributes<'a> {
    bytes: &'a [u8],
    encoding: DynEncoding,
    /// Whether text that is not UTF-8 is refused, since nothing names its encoding and a table would pass it on.
    needs_utf8: bool,
    columns: Vec<String>,
    pub count: usize,
}

/// The encoding of a label, or of a `.cpg` such as `UTF-8`, `1252`, `ANSI 1251` or `88591`.
fn encoding_called(name: &str) -> Option<&'static Encoding> {
    let name = name.trim_matches(|mark: char| mark.is_whitespace() || mark == '\u{feff}');
    let number = name.trim_start_matches(|mark: char| !mark.is_ascii_digit());
    let labelled = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    let found = labelled(name).or_else(|| match number.strip_prefix("8859") {
        Some(part) => labelled(&format!("iso-8859-{}", part.trim_start_matches(['-', '_']))),
        None => codepage::to_encoding_no_replacement(number.parse().ok()?),
    });
    found.filter(|encoding| encoding.is_ascii_compatible())
}

impl<'a> Attributes<'a> {
    /// Text is in the encoding that is given, or else in that of the `.cpg`, or else in that of the header.
    pub fn open(bytes: &'a [u8], cpg: Option<&[u8]>, options: &VectorOptions) -> Result<Self, FormatError> {
        let unknown = |name| invalid(format!("the encoding {name:.40} is not known; name one such as windows-1252"));
        let given = options.encoding.as_deref().map(|name| encoding_called(name).ok_or_else(|| unknown(name)));
        let named = given.transpose()?.or_else(|| encoding_called(&String::from_utf8_lossy(cpg?)));
        let marked = match bytes.get(CODE_PAGE_AT).map(|&mark| CodePageMark::from(mark)) {
            _ if bytes.get(CODE_PAGE_AT) == Some(&ANSI) => Some(EncodingRs::from(WINDOWS_1252).into()),
            None | Some(CodePageMark::Undefined | CodePageMark::Invalid | CodePageMark::Utf8) => None,
            Some(mark) => mark.to_encoding(),
        };
        let declared = named.map(|encoding| EncodingRs::from(encoding).into()).or(marked);
        let mut table = Self {
            bytes,
            needs_utf8: declared.is_none() && options.purpose.is_table(),
            encoding: declared.unwrap_or_else(|| EncodingRs::from(UTF_8).into()),
            columns: Vec::new(),
            count: 0,
        };
        let reader = table.reader()?;
        check_columns(reader.fields().len())?;
        let header = reader.header();
        let size = u64::from(header.num_records) * u64::from(header.size_of_record);
        if u64::from(header.offset_to_first_record) + size > bytes.len() as u64 {
            return Err(failed("it is shorter than it says"));
        }
        table.count = header.num_records as usize;
        table.columns = reader.fields().iter().map(|field| field.name().into()).collect();
        Ok(table)
    }

    fn reader(&self) -> Result<Reader<Cursor<&'a [u8]>>, FormatError> {
        ReaderBuilder::new().with_encoding(self.encoding.clone()).build(Cursor::new(self.bytes)).map_err(failed)
    }

    pub fn rows(&self) -> Result<Rows<'_>, FormatError> {
        Ok(Rows { reader: self.reader()?, table: self })
    }
}

pub struct Rows<'a> {
    table: &'a Attributes<'a>,
    reader: Reader<Cursor<&'a [u8]>>,
}

impl<'a> Rows<'a> {
    /// The cells of a row, unless it has been deleted.
    pub fn at(&mut self, index: usize) -> Result<Option<Vec<(&'a str, Cell)>>, FormatError> {
        let header = self.reader.header();
        let start = usize::from(header.offset_to_first_record) + index * usize::from(header.size_of_record);
        if self.table.bytes.get(start) == Some(&DELETED) {
            return Ok(None);
        }
        self.reader.seek(index).map_err(failed)?;
        let row = self.reader.iter_records_as::<Row>().next().ok_or_else(|| failed("a row is lacking"))?;
        let Row(cells) = row.map_err(failed)?;
        if self.table.needs_utf8 && cells.iter().filter_map(Cell::text).any(|text| text.contains('\u{fffd}')) {
            return Err(FormatError::Encoding { line: index + 1, tried: UTF_8.name() });
        }
        Ok(Some(self.table.columns.iter().map(String::as_str).zip(cells).collect()))
    }
}

/// A cell that cannot be read, such as the date `00000000`, is empty.
struct Row(Vec<Cell>);

impl ReadableRecord for Row {
    fn read_using<S: Read + Seek, M: Read + Seek>(fields: &mut FieldIterator<S, M>) -> Result<Self, FieldError> {
        Ok(Self(fields.map(|field| field.map_or(Cell::Null, |named| cell_of(named.value))).collect()))
    }
}

fn cell_of(value: FieldValue) -> Cell {
    match value {
        FieldValue::Character(Some(text)) | FieldValue::Memo(text) => Cell::Text(text),
        FieldValue::Numeric(Some(number)) if number.fract() == 0.0 && number.abs() < 1e15 => {
            Cell::Integer(number as i64)
        }
        FieldValue::Numeric(Some(number)) | FieldValue::Currency(number) | FieldValue::Double(number) => {
            Cell::Real(number)
        }
        FieldValue::Float(Some(number)) => Cell::of_single(number),
        FieldValue::Integer(number) => Cell::Integer(number.into()),
        FieldValue::Logical(Some(flag)) => Cell::Flag(flag),
        FieldValue::Date(Some(date)) => Cell::Text(format!("{:04}-{:02}-{:02}", date.year(), date.month(), date.day())),
        _ => Cell::Null,
    }
}
