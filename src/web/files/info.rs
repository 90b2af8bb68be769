//! What is understood of a file.

use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::model::WebModelFiles;
use crate::{
    formats::FileInfo,
    scene::{
        InfoOptions,
        info::{FileKind, of_tiles},
    },
    terrain::Coverage,
    web::{thrown::Thrown, values::given},
};

#[derive(Serialize, Tsify)]
pub struct FoundKind {
    kind: FileKind,
    /// The most bytes of a file that `fileInfo` takes.
    limit: f64,
}

#[wasm_bindgen(js_name = fileKind)]
pub fn file_kind(name: &str, head: &[u8], tail: &[u8]) -> Result<Ts<FoundKind>, Thrown> {
    let kind = FileKind::of(name, head, tail);
    Ok(FoundKind { kind, limit: kind.limit() as f64 }.into_ts()?)
}

#[wasm_bindgen(js_name = fileInfo)]
pub fn file_info(
    kind: Ts<FileKind>,
    name: String,
    bytes: Vec<u8>,
    beside: WebModelFiles,
    options: Ts<InfoOptions>,
) -> Result<Ts<FileInfo>, Thrown> {
    Ok(given(kind)?.info((name, bytes), &beside.0, &given(options)?)?.into_ts()?)
}

/// What a terrain of another module says of itself.
#[derive(Deserialize, Tsify)]
#[tsify(type = "object")]
pub struct DescribedTiles {
    coverage: Coverage,
}

#[wasm_bindgen(js_name = tilesInfo)]
pub fn tiles_info(description: Ts<DescribedTiles>) -> Result<Ts<FileInfo>, Thrown> {
    Ok(of_tiles(&description.to_rust()?.coverage).into_ts()?)
}
