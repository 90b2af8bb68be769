//! Painted walls as binary glTF 2.0, in metres east, up and south.

use glam::{DVec2, DVec3, Vec3};
use serde_json::{Value, json};

/// One cell of a wall, in metres east, north and up.
pub struct Patch {
    pub middle: DVec3,
    pub outward: DVec2,
    pub size: DVec2,
    /// In sRGB.
    pub color: [u8; 3],
    /// One for each of the attributes.
    pub values: Vec<f32>,
}

/// The patches over grey `bodies`. Each of the `attributes` is on their corners too, and `extras` describes the file.
pub fn painted_glb(
    patches: &[Patch],
    attributes: &[&str],
    bodies: &[[DVec3; 3]],
    (copyright, extras): (&str, Value),
) -> Vec<u8> {
    let mut buffer = Buffer::default();
    let corners = |patch: &Patch| {
        let (along, up) = ((patch.outward.perp() * patch.size.x / 2.0).extend(0.0), DVec3::Z * patch.size.y / 2.0);
        [-along - up, along - up, along + up, -along - up, along + up, up - along].map(|step| patch.middle + step)
    };
    let linear = |channel: u8| match f32::from(channel) / 255.0 {
        dark @ ..0.04045 => dark / 12.92,
        share => ((share + 0.055) / 1.055).powf(2.4),
    };
    let mut painted = json!({
        "POSITION": buffer.positions(patches.iter().flat_map(corners)),
        "COLOR_0": buffer.add("VEC3", patches.iter().flat_map(|patch| [patch.color.map(linear); 6]).flatten()),
    });
    for (index, name) in attributes.iter().enumerate() {
        painted[format!("_{}", name.to_uppercase())] =
            buffer.add("SCALAR", patches.iter().flat_map(|patch| [patch.values[index]; 6])).into();
    }
    let mut meshes = vec![json!({ "name": "Facades", "primitives": [{ "attributes": painted, "material": 0 }] })];
    if !bodies.is_empty() {
        let plain = json!({ "POSITION": buffer.positions(bodies.as_flattened().iter().copied()) });
        meshes.push(json!({ "name": "Buildings", "primitives": [{ "attributes": plain, "material": 1 }] }));
    }
    let document = json!({
        "asset": { "version": "2.0", "generator": "Shadecast", "copyright": copyright, "extras": extras },
        "extensionsUsed": ["KHR_materials_unlit"],
        "scene": 0,
        "scenes": [{ "nodes": Vec::from_iter(0..meshes.len()) }],
        "nodes": Vec::from_iter(meshes.iter().enumerate().map(|(index, mesh)| json!({ "mesh": index, "name": mesh["name"] }))),
        "meshes": meshes,
        "materials": [
            { "pbrMetallicRoughness": { "metallicFactor": 0 }, "extensions": { "KHR_materials_unlit": {} } },
            { "pbrMetallicRoughness": { "metallicFactor": 0, "baseColorFactor": [0.6, 0.6, 0.6, 1] }, "doubleSided": true },
        ],
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{ "byteLength": buffer.bytes.len() }],
    });
    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let [whole, of_text, of_bytes] =
        [28 + text.len() + buffer.bytes.len(), text.len(), buffer.bytes.len()].map(|it| (it as u32).to_le_bytes());
    [b"glTF", &2u32.to_le_bytes(), &whole, &of_text, b"JSON", &text[..], &of_bytes, b"BIN\0", &buffer.bytes].concat()
}

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    /// Returns the index of their accessor.
    fn add(&mut self, kind: &str, numbers: impl Iterator<Item = f32>) -> usize {
        let (start, index) = (self.bytes.len(), self.views.len());
        self.bytes.extend(numbers.flat_map(f32::to_le_bytes));
        let length = self.bytes.len() - start;
        self.views.push(json!({ "buffer": 0, "byteOffset": start, "byteLength": length, "target": 34962 }));
        let count = length / if kind == "VEC3" { 12 } else { 4 };
        self.accessors.push(json!({ "bufferView": index, "componentType": 5126, "type": kind, "count": count }));
        index
    }

    fn positions(&mut self, corners: impl Iterator<Item = DVec3> + Clone) -> usize {
        let corners = corners.map(|at| DVec3::new(at.x, at.z, -at.y).as_vec3());
        let index = self.add("VEC3", corners.clone().flat_map(|at| at.to_array()));
        self.accessors[index]["min"] = json!(corners.clone().fold(Vec3::MAX, Vec3::min).to_array());
        self.accessors[index]["max"] = json!(corners.fold(Vec3::MIN, Vec3::max).to_array());
        index
    }
}
