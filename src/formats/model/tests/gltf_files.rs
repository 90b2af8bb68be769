use base64::Engine;
use proptest::prelude::*;

use super::*;

const SAIL: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 3.0, -2.0]];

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

pub fn embedded() -> serde_json::Value {
    let data = base64::prelude::BASE64_STANDARD.encode(bytemuck::cast_slice(&SAIL));
    sail(Some(&format!("data:application/octet-stream;base64,{data}")))
}

pub fn glb() -> Vec<u8> {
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

/// The sail with more numbers, each list in an accessor of its own from 1 on.
fn with_accessors(more: &[(&[u8], serde_json::Value)]) -> serde_json::Value {
    let mut file = embedded();
    for (index, (bytes, accessor)) in (1..).zip(more) {
        let uri = format!("data:;base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes));
        let mut accessor = accessor.clone();
        accessor["bufferView"] = json!(index);
        let buffer = json!({ "uri": uri, "byteLength": bytes.len() });
        let view = json!({ "buffer": index, "byteLength": bytes.len() });
        for (list, added) in [("buffers", buffer), ("bufferViews", view), ("accessors", accessor)] {
            file[list].as_array_mut().unwrap().push(added);
        }
    }
    file
}

fn floats(kind: &str, count: usize) -> serde_json::Value {
    json!({ "componentType": 5126, "type": kind, "count": count })
}

#[test]
fn each_instance_is_scaled_turned_and_moved() {
    let quarter_turn: [i16; 8] = [0, 0, 0, 32767, 0, 23170, 0, 23170];
    let mut file = with_accessors(&[
        (bytemuck::cast_slice(&[0f32, 0.0, 0.0, 10.0, 0.0, 0.0]), floats("VEC3", 2)),
        (
            bytemuck::cast_slice(&quarter_turn),
            json!({ "componentType": 5122, "type": "VEC4", "count": 2, "normalized": true }),
        ),
        (bytemuck::cast_slice(&[1f32, 1.0, 1.0, 1.0, 2.0, 1.0]), floats("VEC3", 2)),
    ]);
    let attributes = json!({ "TRANSLATION": 1, "ROTATION": 2, "SCALE": 3 });
    file["nodes"][0]["extensions"] = json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
    file["extensionsRequired"] = json!(["EXT_mesh_gpu_instancing"]);
    let corners = corners(&read(file.to_string(), &placed()).unwrap());
    assert_eq!(corners[..3], [[-500, -200, 0], [-100, -200, 0], [-500, 0, 300]]);
    assert_eq!(corners[3..], [[500, -200, 0], [500, 200, 0], [300, -200, 600]]);
}

#[test]
fn positions_may_be_sparse_quantised_or_morphed() {
    let index = json!({ "componentType": 5121, "type": "SCALAR", "count": 1 });
    let higher = with_accessors(&[(&[2], index), (bytemuck::cast_slice(&[0f32, 5.0, -2.0]), floats("VEC3", 1))]);
    let sparse =
        json!({ "count": 1, "indices": { "bufferView": 1, "componentType": 5121 }, "values": { "bufferView": 2 } });
    let mut replaced = higher.clone();
    replaced["accessors"][0]["sparse"] = sparse.clone();
    assert_eq!(corners(&read(replaced.to_string(), &placed()).unwrap())[2], [-200, 100, 500]);

    let mut morphed = higher;
    morphed["accessors"][2] = json!({ "componentType": 5126, "type": "VEC3", "count": 3, "sparse": sparse });
    morphed["meshes"][0]["primitives"][0]["targets"] = json!([{ "POSITION": 2 }]);
    morphed["meshes"][0]["weights"] = json!([0.5]);
    assert_eq!(corners(&read(morphed.to_string(), &placed()).unwrap())[2], [-200, 150, 550]);

    let shorts =
        json!({ "componentType": 5122, "type": "VEC3", "count": 3, "min": [0, 0, -200], "max": [400, 300, 0] });
    let mut quantised =
        with_accessors(&[(bytemuck::cast_slice(&[0i16, 0, 0, 9, 400, 0, 0, 9, 0, 300, -200, 9]), shorts)]);
    quantised["bufferViews"][1]["byteStride"] = json!(8);
    quantised["meshes"][0]["primitives"][0]["attributes"]["POSITION"] = json!(1);
    quantised["nodes"][0]["scale"] = json!([0.01, 0.01, 0.01]);
    quantised["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    assert_eq!(corners(&read(quantised.to_string(), &placed()).unwrap()), PLACED_SAIL);
}

#[test]
fn strips_and_fans_are_triangles_and_lines_are_counted() {
    let mut file = with_accessors(&[(&[0, 1, 2, 0], json!({ "componentType": 5121, "type": "SCALAR", "count": 4 }))]);
    let primitives = [5, 6, 1].map(|mode| json!({ "attributes": { "POSITION": 0 }, "indices": 1, "mode": mode }));
    file["meshes"][0]["primitives"] = json!(primitives);
    let model = read(file.to_string(), &placed()).unwrap();
    assert_eq!(corners(&model), [0, 1, 2, 1, 0, 2, 0, 1, 2, 0, 2, 0].map(|index| PLACED_SAIL[index]));
    assert_eq!(model.warnings, ["1 of its sets of lines or points cannot cast a shadow, and is left out"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(1500) })]

    #[test]
    fn a_changed_byte_gives_a_model_or_an_error(at in 0..464usize, byte in prop_oneof![any::<u8>(), b'0'..=b'9']) {
        let mut bytes = glb();
        bytes[at] = byte;
        if let Ok(model) = read(bytes, &placed()) {
            prop_assert!(model.buildings[0].triangles.as_flattened().iter().all(|corner| corner.is_finite()));
        }
    }
}
