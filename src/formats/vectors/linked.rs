//! SQLite and Parquet, natively.

use std::panic::{AssertUnwindSafe, catch_unwind};

use jiff::{Timestamp, tz::TimeZone};
use parquet::{
    basic::{ConvertedType, LogicalType},
    file::reader::{FileReader, SerializedFileReader},
    record::Field,
};
use rusqlite::{
    Connection, MAIN_DB, params_from_iter,
    types::{Value as SqlValue, ValueRef},
};
use serde_json::Value;

use super::containers::{Cell, Containers, Database, Linked, Parquet, Rows};

impl Containers for Linked {
    fn database(&self, bytes: Vec<u8>) -> Result<Box<dyn Database>, String> {
        let mut connection = Connection::open_in_memory().map_err(words)?;
        if !bytes.is_empty() {
            connection.deserialize_read_exact(MAIN_DB, &bytes[..], bytes.len(), true).map_err(words)?;
        }
        Ok(Box::new(connection))
    }

    fn parquet(&self, bytes: &[u8]) -> Result<Box<dyn Parquet>, String> {
        Ok(Box::new(guarded(|| SerializedFileReader::new(bytes::Bytes::copy_from_slice(bytes)).map_err(words))?))
    }
}

fn words(error: impl ToString) -> String {
    error.to_string()
}

impl Database for Connection {
    fn query(&self, sql: &str, visit: Rows<'_>) -> Result<(), String> {
        let mut statement = self.prepare(sql).map_err(words)?;
        let count = statement.column_count();
        let mut rows = statement.query([]).map_err(words)?;
        while let Some(row) = rows.next().map_err(words)? {
            let cell = |index| match row.get_ref(index) {
                Ok(ValueRef::Integer(number)) => Cell::Integer(number),
                Ok(ValueRef::Real(number)) => Cell::Real(number),
                Ok(ValueRef::Text(text)) => Cell::Text(String::from_utf8_lossy(text).into()),
                Ok(ValueRef::Blob(bytes)) => Cell::Bytes(bytes.into()),
                Ok(ValueRef::Null) | Err(_) => Cell::Null,
            };
            if !visit((0..count).map(cell).collect()) {
                break;
            }
        }
        Ok(())
    }

    fn execute(&self, sql: &str, parameters: &mut dyn Iterator<Item = Vec<Cell>>) -> Result<(), String> {
        let mut statement = self.prepare(sql).map_err(words)?;
        let value = |cell| match cell {
            Cell::Null => SqlValue::Null,
            Cell::Flag(flag) => SqlValue::Integer(flag.into()),
            Cell::Integer(number) => SqlValue::Integer(number),
            Cell::Real(number) => SqlValue::Real(number),
            Cell::Text(text) | Cell::Json(text) => SqlValue::Text(text),
            Cell::Bytes(bytes) => SqlValue::Blob(bytes),
        };
        for cells in parameters {
            statement.execute(params_from_iter(cells.into_iter().map(value))).map_err(words)?;
        }
        Ok(())
    }

    fn into_bytes(mut self: Box<Self>) -> Result<Vec<u8>, String> {
        Ok(self.serialize(MAIN_DB).map_err(words)?.to_vec())
    }
}

/// Parquet's reader of rows panics on some damage.
fn guarded<T>(read: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err("a column cannot be read".into()))
}

impl Parquet for SerializedFileReader<bytes::Bytes> {
    fn geo(&self) -> Option<String> {
        self.metadata().file_metadata().key_value_metadata()?.iter().find(|pair| pair.key == "geo")?.value.clone()
    }

    fn columns(&self) -> Vec<String> {
        self.metadata().file_metadata().schema().get_fields().iter().map(|field| field.name().into()).collect()
    }

    fn typed_geometry(&self) -> Option<(String, Option<String>)> {
        self.metadata().file_metadata().schema().get_fields().iter().find_map(|field| {
            match field.get_basic_info().logical_type_ref()? {
                LogicalType::Geometry(kind) => Some((field.name().into(), kind.crs.clone())),
                LogicalType::Geography(kind) => Some((field.name().into(), kind.crs.clone())),
                _ => None,
            }
        })
    }

    fn interval_column(&self) -> Option<String> {
        let columns = self.metadata().file_metadata().schema_descr().columns();
        columns.iter().find(|column| column.converted_type() == ConvertedType::INTERVAL).map(|it| it.path().string())
    }

    fn unpacked_size(&self) -> u64 {
        let sizes = self.metadata().row_groups().iter().flat_map(|group| {
            group.columns().iter().map(|chunk| {
                // A run of equal items takes a few bytes in a page, but each item takes room in its row's list.
                let items = chunk.num_values().unsigned_abs().saturating_sub(group.num_rows().unsigned_abs());
                chunk.uncompressed_size().unsigned_abs().max(items.saturating_mul(size_of::<Field>() as u64))
            })
        });
        sizes.fold(0, u64::saturating_add)
    }

    fn rows(&self, visit: Rows<'_>) -> Result<(), String> {
        // Only nanoseconds have no older name, by which the reader knows the other times.
        let in_nanoseconds = |field: &parquet::schema::types::TypePtr| {
            let info = field.get_basic_info();
            info.converted_type() == ConvertedType::NONE
                && matches!(info.logical_type_ref(), Some(LogicalType::Timestamp { .. }))
        };
        let fields = self.metadata().file_metadata().schema().get_fields();
        let are_nanoseconds: Vec<_> = fields.iter().map(in_nanoseconds).collect();
        let cell = |((_, field), is_nanoseconds): ((String, Field), &bool)| match field {
            Field::Long(count) if *is_nanoseconds => cell_of(&Field::TimestampMicros(count / 1000)),
            field => cell_of(&field),
        };
        guarded(|| {
            for row in self.get_row_iter(None).map_err(words)? {
                if !visit(row.map_err(words)?.into_columns().into_iter().zip(&are_nanoseconds).map(cell).collect()) {
                    break;
                }
            }
            Ok(())
        })
    }
}

fn cell_of(field: &Field) -> Cell {
    let instant = |time: Result<Timestamp, _>| time.map_or(Cell::Null, |time| Cell::Text(format!("{time:.3}")));
    match *field {
        Field::Null => Cell::Null,
        Field::Bool(flag) => Cell::Flag(flag),
        Field::Float(number) => Cell::of_single(number),
        Field::Double(number) => Cell::Real(number),
        Field::Str(ref text) => Cell::Text(text.clone()),
        Field::Bytes(ref bytes) => Cell::Bytes(bytes.data().into()),
        Field::Date(days) => Timestamp::from_second(i64::from(days) * 86_400)
            .map_or(Cell::Null, |midnight| Cell::Text(TimeZone::UTC.to_datetime(midnight).date().to_string())),
        Field::TimestampMillis(count) => instant(Timestamp::from_millisecond(count)),
        Field::TimestampMicros(count) => instant(Timestamp::from_microsecond(count)),
        Field::Group(_) | Field::ListInternal(_) | Field::MapInternal(_) => Cell::Json(json_of(field).to_string()),
        // Whole numbers, decimals and times of day.
        _ => {
            let text = field.to_string();
            let real = || text.parse().ok().filter(|_| !matches!(field, Field::ULong(_))).map(Cell::Real);
            text.parse().ok().map(Cell::Integer).or_else(real).unwrap_or(Cell::Text(text))
        }
    }
}

fn json_of(field: &Field) -> Value {
    let key = |key: &Field| if let Field::Str(text) = key { text.clone() } else { key.to_string() };
    match field {
        Field::Group(row) => row.get_column_iter().map(|(name, member)| (name.clone(), json_of(member))).collect(),
        Field::ListInternal(list) => list.elements().iter().map(json_of).collect(),
        Field::MapInternal(map) => map.entries().iter().map(|(name, member)| (key(name), json_of(member))).collect(),
        plain => match cell_of(plain) {
            Cell::Flag(flag) => flag.into(),
            Cell::Integer(number) => number.into(),
            Cell::Real(number) => number.into(),
            Cell::Text(text) => text.into(),
            Cell::Null | Cell::Json(_) | Cell::Bytes(_) => Value::Null,
        },
    }
}
