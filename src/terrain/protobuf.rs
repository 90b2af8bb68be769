//! The wire format of protocol buffers, which vector tiles and OpenStreetMap's files have. Whatever is cut short is `None`.

use super::packed::varint;

#[derive(Clone, Copy)]
pub enum Field<'a> {
    Number(u64),
    Bytes(&'a [u8]),
}

/// A message's fields with their numbers.
pub struct Message<'a>(pub Vec<(u64, Field<'a>)>);

impl<'a> Message<'a> {
    pub fn read(mut bytes: &'a [u8]) -> Option<Self> {
        let mut fields = Vec::new();
        while !bytes.is_empty() {
            let key = varint(&mut bytes)?;
            let length = match key & 7 {
                0 => {
                    fields.push((key >> 3, Field::Number(varint(&mut bytes)?)));
                    continue;
                }
                1 => 8,
                2 => varint(&mut bytes)?.try_into().ok()?,
                5 => 4,
                _ => return None,
            };
            fields.push((key >> 3, Field::Bytes(bytes.split_off(..length)?)));
        }
        Some(Self(fields))
    }

    /// The bytes of each field with this number.
    pub fn nested(&self, wanted: u64) -> impl Iterator<Item = &'a [u8]> {
        self.0.iter().filter_map(move |&field| match field {
            (number, Field::Bytes(bytes)) if number == wanted => Some(bytes),
            _ => None,
        })
    }

    pub fn number(&self, wanted: u64) -> Option<u64> {
        self.0.iter().find_map(|&field| match field {
            (number, Field::Number(value)) if number == wanted => Some(value),
            _ => None,
        })
    }

    /// The numbers of a packed field. An absent one has none.
    pub fn packed(&self, wanted: u64) -> Option<Vec<u64>> {
        let mut bytes = self.nested(wanted).next().unwrap_or_default();
        std::iter::from_fn(|| (!bytes.is_empty()).then(|| varint(&mut bytes))).collect()
    }
}

/// The signed number that an unsigned one stands for.
pub fn zigzag(value: u64) -> i64 {
    (value >> 1) as i64 ^ -((value & 1) as i64)
}
