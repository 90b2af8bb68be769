//! ZIP archives, as agencies hand their files out.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use super::{MAX_VECTOR_SIZE, VectorFile, ending_of, too_large};
use crate::formats::{FormatError, invalid};

/// The most files of features, with their sidecars.
const MAX_MEMBERS: usize = 2000;

/// macOS adds a hidden `._` file for each that it packs.
fn is_hidden(path: &str) -> bool {
    path.rsplit(['/', '\\']).next().is_some_and(|name| name.starts_with("._"))
}

pub fn is_dataset(path: &str) -> bool {
    ["shp", "gpkg", "fgb"].contains(&&*ending_of(path)) && !is_hidden(path)
}

/// Goes by the names at either end of an archive, so that one which is cut short is known too.
pub fn holds_features(bytes: &[u8]) -> bool {
    let reach = bytes.len().min(1 << 16);
    let is_ending = |part: &[u8]| [b".shp", b".dbf", b".gpk", b".fgb"].iter().any(|it| part.eq_ignore_ascii_case(*it));
    let ends = [&bytes[..reach], &bytes[bytes.len() - reach..]];
    bytes.starts_with(b"PK\x03\x04") && ends.iter().any(|end| end.windows(4).any(is_ending))
}

/// The files of features and their sidecars, in any folder.
pub fn unpack(bytes: &[u8]) -> Result<Vec<(String, Vec<u8>)>, FormatError> {
    let damaged = |_| invalid("the ZIP archive is damaged or cut short; get it again");
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let (mut wanted, mut size) = (Vec::new(), 0_u64);
    for index in 0..archive.len() {
        let member = archive.by_index_raw(index).map_err(damaged)?;
        let path = String::from_utf8_lossy(member.name_raw()).into_owned();
        if is_dataset(&path) || (VectorFile::SIDECARS.contains(&&*ending_of(&path)) && !is_hidden(&path)) {
            size = size.saturating_add(member.size());
            wanted.push((index, path, member.size()));
        }
    }
    if !wanted.iter().any(|(_, path, _)| is_dataset(path)) {
        return Err(invalid("the ZIP archive holds no Shapefile, GeoPackage or FlatGeobuf; unpack it"));
    } else if size > MAX_VECTOR_SIZE {
        return Err(too_large("unpacked, it is"));
    } else if wanted.len() > MAX_MEMBERS {
        return Err(invalid(format!("it holds more than {MAX_MEMBERS} files; unpack those that you need")));
    }
    let unpacked = |(index, path, size): (usize, String, u64)| {
        let failed = |cause: String| invalid(format!("{path:.80} cannot be unpacked ({cause}); unpack it yourself"));
        let mut content = Vec::new();
        let member = archive.by_index(index).map_err(|error| failed(error.to_string()))?;
        // Reading past the end checks the sum.
        match member.take(size + 1).read_to_end(&mut content).map_err(|error| failed(error.to_string()))? {
            length if length as u64 == size => Ok((path, content)),
            _ => Err(failed("it has another size than is stated".into())),
        }
    };
    wanted.into_iter().map(unpacked).collect()
}
