//! From a file's bytes to text.

use encoding_rs::{Encoding, UTF_8};

use super::{FormatError, invalid};

/// The largest text file in bytes.
pub const MAX_TEXT_SIZE: u64 = 2_000_000_000;

/// The text of a file. Its encoding is that of its byte order mark, or else the one that `label` names, or else that
/// of its XML declaration, or else UTF-8.
pub(super) fn text_of(bytes: Vec<u8>, label: Option<&str>) -> Result<String, FormatError> {
    let too_large = || invalid("it is larger than 2 GB; split it up");
    if bytes.len() as u64 > MAX_TEXT_SIZE {
        return Err(too_large());
    }
    let named = |label: &str| {
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            invalid(format!("the encoding {label:.40} is not known; name one such as windows-1252 or shift_jis"))
        })
    };
    let encoding = match (Encoding::for_bom(&bytes), label, declared(&bytes)) {
        (Some((marked, _)), ..) => marked,
        (_, Some(label), _) => named(label)?,
        // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
        (_, _, Some(label)) => named(label)?.output_encoding(),
        _ => UTF_8,
    };
    let wrong_at = |bytes: &[u8], at| FormatError::Encoding { line: line_at(bytes, at), tried: encoding.name() };
    if encoding == UTF_8 {
        // This keeps the bytes where they are, which counts for a table of a gigabyte.
        return String::from_utf8(bytes).map_err(|error| wrong_at(error.as_bytes(), error.utf8_error().valid_up_to()));
    }
    match encoding.decode_with_bom_removal(&bytes) {
        (text, true) => Err(wrong_at(text.as_bytes(), text.find('\u{fffd}').unwrap_or(0))),
        (text, _) if text.len() as u64 > MAX_TEXT_SIZE => Err(too_large()),
        (text, _) => Ok(text.into_owned()),
    }
}

/// The encoding that an XML declaration names.
fn declared(bytes: &[u8]) -> Option<&str> {
    let head = bytes[..bytes.len().min(200)].utf8_chunks().next()?.valid();
    match xmlparser::Tokenizer::from(head.trim_start()).next()? {
        Ok(xmlparser::Token::Declaration { encoding, .. }) => Some(encoding?.as_str()),
        _ => None,
    }
}

/// Where the content begins, after any byte order mark.
pub(super) fn content_start(text: &str) -> usize {
    text.len() - text.trim_start_matches('\u{feff}').len()
}

/// The number of the line, from 1, that holds the byte at `offset`.
pub(super) fn line_at(bytes: &[u8], offset: usize) -> usize {
    let ends_line = |at: usize| bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
    1 + (0..offset).filter(|&at| ends_line(at)).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_a_label_or_a_declaration_gives_the_encoding() {
        let utf16: Vec<u8> = "\u{feff}Roßkopf".encode_utf16().flat_map(u16::to_be_bytes).collect();
        assert_eq!(text_of(utf16, Some("latin1")).unwrap(), "Roßkopf");
        assert_eq!(text_of(b"Ro\xdfkopf \x80".into(), Some("Windows-1252")).unwrap(), "Roßkopf €");
        let declared = text_of(b"<?xml version='1.0' encoding='ISO-8859-1'?>\xdf".into(), None);
        assert!(declared.unwrap().ends_with('ß'));
        assert_eq!(text_of(b"a\nRo\xdfkopf".into(), None), Err(FormatError::Encoding { line: 2, tried: "UTF-8" }));
        assert!(text_of(b"a".into(), Some("ansi")).unwrap_err().to_string().contains("ansi is not known"));
    }
}
