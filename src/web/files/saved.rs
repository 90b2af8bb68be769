//! A scene that the app has saved.

use std::io::Cursor;

use js_sys::Uint8Array;
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use crate::{
    scene::{SavedScene, SceneSpec, StudySettings, Warning},
    web::{
        thrown::Thrown,
        values::{Js, given},
    },
};

/// A saved scene, merged with what was given beside it.
#[derive(Serialize, Tsify)]
pub struct UnpackedScene {
    spec: SceneSpec,
    files: Vec<UnpackedFile>,
    study: StudySettings,
    warnings: Vec<Warning>,
}

/// A file of the layer whose source has this `address`.
#[derive(Serialize, Tsify)]
pub struct UnpackedFile {
    address: String,
    name: String,
    #[tsify(type = "Uint8Array<ArrayBuffer>")]
    bytes: Js<Uint8Array>,
}

#[wasm_bindgen(js_name = unpackScene)]
pub fn unpack_scene(name: &str, bytes: &[u8], beside: Ts<SceneSpec>) -> Result<Ts<UnpackedScene>, Thrown> {
    let saved = SavedScene::read(name, Cursor::new(bytes))?;
    let merged = saved.merged_with(given(beside)?);
    let (spec, warnings) = merged.map_err(|error| Thrown::new(&format!("{error}; give that source as `elevation`")))?;
    let files = saved.files.into_iter().flat_map(|(address, files)| {
        files.into_iter().map(move |(name, bytes)| UnpackedFile {
            address: address.clone(),
            name,
            bytes: Js::of(&bytes),
        })
    });
    Ok(UnpackedScene { spec, files: files.collect(), study: saved.study, warnings }.into_ts()?)
}
