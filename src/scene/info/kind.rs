//! Which reader a file is for.

use serde::{Deserialize, Serialize};

use crate::formats::{Model, VectorFile};

/// The readers of files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum FileKind {
    Scene,
    Model,
    /// Point clouds too.
    Rasters,
    Tiles,
    Features,
    Gpx,
    Weather,
    Table,
}

const RASTER_ENDINGS: [&str; 12] =
    [".tif", ".tiff", ".asc", ".hgt", ".vrt", ".las", ".laz", ".tfw", ".prj", ".aux.xml", ".msk", ".hgt.zip"];

/// Words in the headers of weather files.
const WEATHER: [&str; 8] =
    ["data periods", "gb(n)", "g(i)", "gb(i)", "ghi", "dni", "allsky_sfc", "shortwave_radiation"];

impl FileKind {
    /// By a file's name, and its first and its last 64 KiB.
    pub fn of(name: &str, head: &[u8], tail: &[u8]) -> Self {
        let name = name.to_lowercase();
        let ends_in = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
        let begins = |starts: &[&[u8]]| starts.iter().any(|start| head.starts_with(start));
        // A ZIP archive lists its members at its end.
        let holds = |member: &str| begins(&[b"PK\x03\x04"]) && lower_case(tail).contains(member);
        let text = lower_case(head);
        let text = text.trim_start();
        let words = || text.split(|mark: char| !mark.is_alphanumeric());
        let is_weather =
            |hint: &&str| if hint.len() == 3 { words().any(|word| word == *hint) } else { text.contains(hint) };

        if ends_in(&[".shadecast"]) || holds("scene.json") || text.contains("\"shadecast-scene\"") {
            Self::Scene
        } else if Model::is_named(&name)
            || begins(&[b"glTF"])
            || text.starts_with("iso-10303-21")
            || holds(".ifc")
            || (text.starts_with('{') && Model::is_city_json(&[head, tail].concat()))
        {
            Self::Model
        } else if begins(&[b"PMTiles"])
            || ends_in(&[".pmtiles"])
            || (text.contains("\"tiles\"") && text.contains("{z}"))
        {
            Self::Tiles
        } else if ends_in(&RASTER_ENDINGS)
            || begins(&[b"II*\0", b"II+\0", b"MM\0*", b"MM\0+", b"LASF", b"Shadecast cloud"])
            || text.starts_with("ncols")
            || holds(".hgt")
        {
            Self::Rasters
        } else if text.starts_with('<') {
            Self::Gpx
        } else if ends_in(&[".epw"])
            || (!head.contains(&0) && !text.contains("\"geometry\"") && WEATHER.iter().any(is_weather))
        {
            Self::Weather
        } else if VectorFile::recognises(head)
            || VectorFile::is_named(&name)
            || ends_in(&[".dbf", ".shx", ".cpg"])
            || text.starts_with('{')
        {
            Self::Features
        } else {
            Self::Table
        }
    }
}

fn lower_case(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.to_ascii_lowercase()
}
