use base64::Engine;
use proptest::prelude::*;
use serde_json::json;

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
    let corners = model.buildings[0].1.as_flattened().iter().map(metres);
    corners.map(|at| (at * DVec3::new(100.0, -100.0, 100.0)).round().as_ivec3().to_array()).collect()
}

const SAIL: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 3.0, -2.0]];
const PLACED_SAIL: [[i32; 3]; 3] = [[-200, -100, 0], [200, -100, 0], [-200, 100, 300]];

fn sail(uri: Option<&str>) -> serde_json::Value {
    let accessor = json!({ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, -2], "max": [4, 3, 0] });
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [accessor],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "uri": uri, "byteLength": 36 }],
    })
}

fn embedded() -> serde_json::Value {
    let data = base64::prelude::BASE64_STANDARD.encode(bytemuck::cast_slice(&SAIL));
    sail(Some(&format!("data:application/octet-stream;base64,{data}")))
}

fn glb() -> Vec<u8> {
    let text = format!("{:<400}", sail(None).to_string());
    let words = |words: [u32; 2]| words.map(u32::to_le_bytes).concat();
    let head = [&b"glTF"[..], &words([2, 464]), &words([400, 0x4e4f_534a])].concat();
    [&head, text.as_bytes(), &words([36, 0x004e_4942]), bytemuck::cast_slice(&SAIL)].concat()
}

#[test]
fn gltf_reads_alike_embedded_binary_and_with_a_file_beside_it() {
    let beside = [("my sail.bin".to_owned(), bytemuck::cast_slice(&SAIL).to_vec())];
    let apart = sail(Some("data/my%20sail.bin")).to_string();
    let models = [
        read(embedded().to_string(), &placed()),
        read(glb(), &placed()),
        Model::read("", apart.as_bytes(), &beside, &placed()),
    ];
    models.into_iter().for_each(|model| assert_eq!(corners(&model.unwrap()), PLACED_SAIL));
    assert!(refusal(apart).contains("needs my sail.bin"));
}

#[test]
fn a_node_takes_its_parents_scale() {
    let mut file = embedded();
    file["nodes"] = json!([{ "children": [1], "scale": [1, 2, 1] }, { "mesh": 0 }]);
    assert_eq!(corners(&read(file.to_string(), &placed()).unwrap())[2], [-200, 100, 600]);
}

#[test]
fn a_model_is_turned_clockwise_raised_and_scaled() {
    let obj = "\u{feff}mtllib gone.mtl\r\nv 0 0 0\r\nv 4 0 0\r\nv 0 3 -2\r\nusemtl brick\r\nf 1 \\\r\n 2 3\r\n";
    assert_eq!(corners(&read(obj, &placed()).unwrap()), PLACED_SAIL);
    assert_eq!(corners(&read(obj.replace("\r\n", "\r"), &placed()).unwrap()), PLACED_SAIL);
    let moved = ModelOptions { turn: 90.0, raise: -1.0, scale: Some(2.0), ..placed() };
    assert_eq!(corners(&read(obj, &moved).unwrap()), [[-200, 400, -100], [-200, -400, -100], [200, 400, 500]]);
    let cad = read("v 0 0 0\nv 4000 0 0\nv 0 2000 3000\nf 1 2 3", &ModelOptions { z_up: true, ..placed() }).unwrap();
    assert!(corners(&cad) == PLACED_SAIL && cad.warnings[0].contains("millimetres"));
}

#[test]
fn a_concave_face_keeps_its_notch() {
    let obj = "v 2 0 1\nv 1 0 1\nv 1 0 2\nv 0 0 2\nv 0 0 0\nv 2 0 0\nf 1 2 3 4 5 6";
    let twice_area = |[a, b, c]: &Triangle| (b - a).cross(c - a).length();
    assert_eq!(obj::read(obj).unwrap().iter().map(twice_area).sum::<f64>(), 6.0);
}

fn city(metadata: serde_json::Value) -> serde_json::Value {
    let shape = |lod: &str, top: u32| json!({ "type": "Solid", "lod": lod, "boundaries": [[[[0, 1.0, top]]]] });
    json!({
        "type": "CityJSON",
        "metadata": metadata,
        "transform": { "scale": [0.01, 0.01, 0.01], "translate": [500_000, 0, 20] },
        "vertices": [[0, 0, 0], [400, 0, 0], [0, 0, 300], [0, 0, 700]],
        "CityObjects": {
            "house": { "type": "Building" },
            "wing": { "type": "BuildingPart", "parents": ["house"], "geometry": [shape("2.2", 3), shape("1.2", 2)] },
            "lawn": { "type": "PlantCover", "geometry": [shape("1", 2)] },
        },
    })
}

#[test]
fn city_json_lies_where_its_crs_says_with_its_finest_parts() {
    let whole = city(json!({ "referenceSystem": "https://www.opengis.net/def/crs/EPSG/0/25832" }));
    let model = read(whole.to_string(), &ModelOptions::default()).unwrap();
    let [(name, triangles)] = &model.buildings[..] else { panic!("{model:?}") };
    let top = triangles[0][2];
    assert_eq!((&**name, triangles.len(), top.z), ("house", 1, 27.0));
    assert!(top.truncate().distance(LonLat { lon: 9.0, lat: 0.0 }.to_mercator().0) < 1e-10);
    assert!(model.is_located && model.warnings[0].starts_with("1 of its objects"));

    let first = json!({ "type": "CityJSON", "metadata": whole["metadata"], "transform": whole["transform"] });
    let feature = json!({ "CityObjects": whole["CityObjects"], "vertices": whole["vertices"] });
    assert_eq!(read(format!("{first}\n{feature}\n"), &ModelOptions::default()).unwrap(), model);

    let unplaced = city(json!({})).to_string();
    assert!(matches!(read(&unplaced, &placed()), Err(FormatError::Crs(_))));
    assert_eq!(read(&unplaced, &ModelOptions { crs: Some("EPSG:25832".into()), ..placed() }).unwrap(), model);
}

#[test]
fn city_json_keeps_its_heights_only_on_ground_that_agrees() {
    let city = read(city(json!({ "referenceSystem": "EPSG:25832" })).to_string(), &placed()).unwrap();
    for (ground, faces, top, warnings) in
        [(21.5, "sea", 27.0, 1), (400.0, "ground", 7.0, 2), (f64::NAN, "ground", 7.0, 1)]
    {
        let mut model = city.clone();
        model.settle(&vec![ground; model.probes().len()]);
        let feature = &serde_json::from_str::<serde_json::Value>(&model.to_geojson()).unwrap()["features"][0];
        assert_eq!(feature["properties"]["faces"], faces);
        assert_eq!(feature["geometry"]["coordinates"][0][0][2], json!([9.0, 0.0, top]));
        assert_eq!(model.warnings.len(), warnings);
    }
}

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
        (b"v 0 0 nan\nv 1 0 0\nv 0 1 0\nf 1 2 3".to_vec(), "no numbers"),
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

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(1500) })]

    #[test]
    fn a_changed_byte_gives_a_model_or_an_error(at in 0..464usize, byte in prop_oneof![any::<u8>(), b'0'..=b'9']) {
        let mut bytes = glb();
        bytes[at] = byte;
        if let Ok(model) = read(bytes, &placed()) {
            prop_assert!(model.buildings[0].1.as_flattened().iter().all(|corner| corner.is_finite()));
        }
    }
}
