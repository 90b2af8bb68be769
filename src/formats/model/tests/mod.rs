//! What the tests of all formats share, and the refusal of broken files.

mod city_json_files;
mod gltf_files;
mod obj_files;

use serde_json::json;

use self::{
    city_json_files::city,
    gltf_files::{embedded, glb},
};
use super::*;

const HERE: LonLat = LonLat { lon: 11.0, lat: 47.0 };

fn placed() -> ModelOptions {
    ModelOptions { at: Some(HERE), ..ModelOptions::default() }
}

fn read(bytes: impl AsRef<[u8]>, options: &ModelOptions) -> Result<Model, FormatError> {
    Model::read("house", bytes.as_ref(), &[], options)
}

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    read(bytes, &placed()).unwrap_err().to_string()
}

/// Centimetres east and north of `HERE`, and up.
fn corners(model: &Model) -> Vec<[i32; 3]> {
    let metres = |at: &DVec3| ((at.truncate() - HERE.to_mercator().0) * HERE.metres_per_unit()).extend(at.z);
    let corners = model.buildings[0].triangles.as_flattened().iter().map(metres);
    corners.map(|at| (at * DVec3::new(100.0, -100.0, 100.0)).round().as_ivec3().to_array()).collect()
}

/// The triangle that the glTF and the OBJ files hold, as [`corners`] gives it.
const PLACED_SAIL: [[i32; 3]; 3] = [[-200, -100, 0], [200, -100, 0], [-200, 100, 300]];

#[test]
fn a_broken_or_huge_model_is_refused_with_its_cause() {
    let changed = |mut file: serde_json::Value, pointer: &str, value| {
        *file.pointer_mut(pointer).unwrap() = value;
        file.to_string().into_bytes()
    };
    let mut packed = embedded();
    packed["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    for (bytes, cause) in [
        (b"".to_vec(), "no faces"),
        (b"<html>".to_vec(), "no faces"),
        (b"PK\x03\x04".to_vec(), "archive"),
        (b"v 0 0 0\nf 1 2 3".to_vec(), "OBJ is damaged"),
        (b"v 0 0 nan\nv 1 0 0\nv 0 1 0\nf 1 2 3".to_vec(), "line 1: a vertex needs three numbers"),
        (b"v 0 0 0\nsurf 0 1 0 1 1 1 1 1".to_vec(), "export it as a polygon mesh"),
        (b"v 0 0 9e9\nv 1 0 0\nv 0 1 0\nf 1 2 3".to_vec(), "check its unit"),
        ("f 1 2 3\n".repeat(MAX_TRIANGLES + 1).into(), "1,000,000 triangles"),
        (glb()[..440].to_vec(), "cut short"),
        (packed.to_string().into(), "without compression"),
        (changed(embedded(), "/nodes/0", json!({ "children": [0] })), "contain one another"),
        (changed(embedded(), "/accessors/0/count", json!(4_000_000_000u32)), "1,000,000 triangles"),
        (changed(embedded(), "/accessors/0/count", json!(0)), "does not fit"),
        (changed(embedded(), "/accessors/0/type", json!("VEC2")), "does not fit"),
        (changed(embedded(), "/meshes/0/primitives/0/attributes/POSITION", json!(7)), "not there"),
        (changed(city(json!({})), "/vertices", json!([])), "names a vertex"),
        (changed(city(json!({})), "/CityObjects", json!({})), "no buildings"),
        (city(json!({})).to_string().as_bytes()[..90].to_vec(), "cut short"),
    ] {
        let message = refusal(&bytes);
        assert!(message.contains(cause), "{cause}: {message}");
    }
}
