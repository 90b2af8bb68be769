//! The records of a STEP file (ISO 10303-21), such as `#12=IFCWINDOW('id',#5,'Kitchen',$);`. Their values are parsed
//! only when they are asked for.

use std::ops::Range;

use super::{FormatError, invalid};

/// A real file of the largest size has about 4 million.
const MAX_RECORDS: usize = 10_000_000;

pub struct Step {
    /// With spaces in place of its comments.
    pub text: Vec<u8>,
    /// Such as `IFC2X3`.
    pub schema: String,
    /// Each record's number and where its `KIND(values)` is, ordered by number.
    records: Vec<(u32, Range<u32>)>,
}

/// A number, a text, a reference, a list in brackets, or a kind that is followed by such a list, as a record is.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    step: &'a Step,
    text: &'a [u8],
}

impl Step {
    pub fn parse(mut text: Vec<u8>) -> Result<Self, FormatError> {
        let (mut records, mut schema, mut is_whole) = (Vec::new(), String::new(), false);
        let mut start = 0;
        while let Some(end) = end_of_statement(&mut text, start) {
            let statement = text[start..end].trim_ascii_start();
            if let Some(record) = statement.strip_prefix(b"#") {
                let equals = record.iter().position(|&mark| mark == b'=').unwrap_or(0);
                let Some(number) = parsed(&record[..equals]) else {
                    let line = crate::formats::line_at(&text, end - statement.len());
                    return Err(invalid(format!("the IFC is damaged (line {line}: a record has no number)")));
                };
                records.push((number, (end - record.len() + equals + 1) as u32..end as u32));
                if records.len() > MAX_RECORDS {
                    return Err(invalid("it has more than 10 million records; export only the building's shell"));
                }
            } else if statement.starts_with(b"FILE_SCHEMA") {
                let name = statement.split(|&mark| mark == b'\'').nth(1).unwrap_or_default();
                schema = format!("{:.40}", String::from_utf8_lossy(name)).to_uppercase();
            }
            is_whole |= statement.starts_with(b"END-ISO-10303-21");
            start = end + 1;
        }
        if !is_whole {
            return Err(invalid("the IFC is cut short; export or download it again"));
        }
        records.sort_by_key(|(number, _)| *number);
        records.dedup_by_key(|(number, _)| *number);
        Ok(Self { text, schema, records })
    }

    fn value_at(&self, range: &Range<u32>) -> Value<'_> {
        Value { step: self, text: self.text[range.start as usize..range.end as usize].trim_ascii() }
    }

    /// All records, with their numbers.
    pub fn records(&self) -> impl Iterator<Item = (u32, Value<'_>)> {
        self.records.iter().map(|(number, range)| (*number, self.value_at(range)))
    }

    /// The records of one kind.
    pub fn all<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = Value<'a>> {
        self.records().map(|(_, record)| record).filter(move |record| record.is(kind))
    }

    pub fn count(&self) -> usize {
        self.records.len()
    }

    /// The record of a number, and its index among all.
    pub fn find(&self, number: u32) -> Option<(usize, Value<'_>)> {
        let index = self.records.binary_search_by_key(&number, |(number, _)| *number).ok()?;
        Some((index, self.value_at(&self.records[index].1)))
    }
}

/// The offset of the next semicolon that is in no text. Comments on the way are overwritten with spaces.
fn end_of_statement(text: &mut [u8], start: usize) -> Option<usize> {
    let (mut at, mut is_quoted) = (start, false);
    loop {
        match text.get(at..)? {
            [b'\'', ..] => is_quoted = !is_quoted,
            _ if is_quoted => {}
            [b';', ..] => return Some(at),
            [b'/', b'*', rest @ ..] => {
                let length = rest.windows(2).position(|pair| pair == b"*/")? + 4;
                text[at..at + length].iter_mut().filter(|mark| **mark != b'\n').for_each(|mark| *mark = b' ');
            }
            _ => {}
        }
        at += 1;
    }
}

fn parsed<Number: std::str::FromStr>(text: &[u8]) -> Option<Number> {
    str::from_utf8(text.trim_ascii()).ok()?.parse().ok()
}

impl<'a> Value<'a> {
    /// What stands before its bracket, in capitals: `IFCWINDOW`.
    pub fn kind(self) -> String {
        let name = self.text.iter().take(80).take_while(|mark| mark.is_ascii_alphanumeric());
        name.map(|letter| char::from(letter.to_ascii_uppercase())).collect()
    }

    pub fn is(self, kind: &str) -> bool {
        self.text.split_at_checked(kind.len()).is_some_and(|(name, rest)| {
            name.eq_ignore_ascii_case(kind.as_bytes()) && rest.trim_ascii_start().starts_with(b"(")
        })
    }

    /// Whether its kind begins so.
    pub fn begins_with(self, start: &str) -> bool {
        self.text.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start.as_bytes()))
    }

    /// Whether its first item is a text.
    pub fn begins_with_text(self) -> bool {
        self.text.splitn(2, |&mark| mark == b'(').nth(1).is_some_and(|items| items.trim_ascii_start().starts_with(b"'"))
    }

    /// What is between its brackets.
    pub fn items(self) -> impl Iterator<Item = Self> {
        let start = self.text.iter().position(|&mark| mark == b'(').filter(|_| self.text.ends_with(b")"));
        let (mut depth, mut is_quoted) = (0, false);
        let is_between = move |mark: &u8| {
            is_quoted ^= *mark == b'\'';
            depth += i32::from(!is_quoted && *mark == b'(') - i32::from(!is_quoted && *mark == b')');
            !is_quoted && depth == 0 && *mark == b','
        };
        let inner = start.map_or(&[][..], |start| &self.text[start + 1..self.text.len() - 1]);
        inner.split(is_between).map(move |text| Self { text: text.trim_ascii(), ..self })
    }

    /// One of its items, from 0. One that it lacks is empty.
    pub fn at(self, index: usize) -> Self {
        self.items().nth(index).unwrap_or(Self { text: &[], ..self })
    }

    /// The number of the record that it refers to.
    pub fn reference(self) -> Option<u32> {
        parsed(self.text.strip_prefix(b"#")?)
    }

    /// The record that it refers to, or an empty value.
    pub fn followed(self) -> Self {
        let found = self.reference().and_then(|number| self.step.find(number));
        found.map_or(Self { text: &[], ..self }, |(_, record)| record)
    }

    /// What lies outside its texts.
    fn unquoted(self) -> impl Iterator<Item = &'a [u8]> {
        self.text.split(|&mark| mark == b'\'').step_by(2)
    }

    /// The numbers of all records that it refers to, at any depth of its lists.
    pub fn references(self) -> impl Iterator<Item = u32> {
        let after_signs = self.unquoted().flat_map(|part| part.split(|&mark| mark == b'#').skip(1));
        after_signs.filter_map(|rest| parsed(rest.split(|mark| b",)".contains(mark)).next()?))
    }

    /// At any depth of its lists.
    pub fn count_of_values(self) -> u64 {
        1 + self.unquoted().flatten().filter(|&&mark| mark == b',').count() as u64
    }

    /// Itself without a kind around it, as in `IFCLENGTHMEASURE(2.5)`.
    fn bare(self) -> Self {
        if self.text.first().is_some_and(u8::is_ascii_alphabetic) { self.at(0) } else { self }
    }

    pub fn number(self) -> Option<f64> {
        parsed(self.bare().text).filter(|number: &f64| number.is_finite())
    }

    /// Whether it is a choice such as `.METRE.`, which is named without its dots.
    pub fn is_choice(self, name: &str) -> bool {
        self.text
            .strip_prefix(b".")
            .and_then(|rest| rest.strip_suffix(b"."))
            .is_some_and(|own| own.eq_ignore_ascii_case(name.as_bytes()))
    }

    /// The start of a text in quotes, without its escapes. Any other value gives an empty one.
    pub fn text(self) -> String {
        let quoted = self.bare().text.strip_prefix(b"'").and_then(|rest| rest.strip_suffix(b"'")).unwrap_or_default();
        unescaped(&String::from_utf8_lossy(&quoted[..quoted.len().min(10_000)]).replace("''", "'")).trim().into()
    }
}

/// `\X2\00E4\X0\` is UTF-16, `\X\E4` is Latin-1, and `\S\d` is the Latin-1 letter 128 beyond `d`.
fn unescaped(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, escape)) = rest.split_once('\\') {
        plain += before;
        let wide = escape.strip_prefix("X2\\").and_then(|wide| wide.split_once("\\X0\\"));
        let narrow = escape.strip_prefix("X\\").and_then(|narrow| narrow.split_at_checked(2));
        let shifted = escape.strip_prefix("S\\").and_then(|shifted| shifted.split_at_checked(1));
        rest = if let Some((digits, after)) = wide.or(narrow) {
            let units = digits.as_bytes().chunks(4).map(|unit| u16::from_str_radix(&String::from_utf8_lossy(unit), 16));
            plain += &String::from_utf16_lossy(&Vec::from_iter(units.flatten()));
            after
        } else if let Some((letter, after)) = shifted {
            plain.push(char::from(letter.as_bytes()[0] | 128));
            after
        } else {
            plain.push('\\');
            escape.strip_prefix('\\').unwrap_or(escape)
        };
    }
    plain + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_found_past_comments_and_marks_in_texts() {
        let text = "FILE_SCHEMA(('Ifc4'));\n#7 = IfcThing ('a;''(,' , /* ;,' */ (1.,#2), IFCREAL(-1.E-2),.T.);\n\
                    #2=B('K\\X2\\00FC\\X0\\che, B\\X\\E4r, \\S\\d \\\\');END-ISO-10303-21;";
        let step = Step::parse(text.into()).unwrap();
        let thing = step.all("IFCTHING").next().unwrap();
        assert_eq!((&*step.schema, thing.at(0).text(), thing.at(2).number()), ("IFC4", "a;'(,".into(), Some(-0.01)));
        assert_eq!(thing.at(1).at(1).followed().at(0).text(), "Küche, Bär, ä \\");
        assert!(thing.at(3).is_choice("T") && thing.at(9).followed().at(0).number().is_none());
    }
}
