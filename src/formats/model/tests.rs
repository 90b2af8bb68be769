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
    let corners = model.buildings[0].triangles.as_flattened().iter().map(metres);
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
    assert_eq!(obj::read(obj).unwrap().triangles.iter().map(twice_area).sum::<f64>(), 6.0);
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

#[test]
fn obj_is_read_as_rhino_writes_it() {
    let obj = "# Rhino, saved in C:\\models\\\r\nv 9 9 9\r\nvp 0 1\r\ncstype rat bspline\r\ndeg 1 1\r\n\
        surf 0 1 0 1 \\\r\n1 1 1 1\r\nparm u 0 0 1 1\r\nend\r\ncurv 0 1 1 1\r\nl 1 1\r\nusemtl\r\n\
        v 0 0 0 255 0 0 255\r\nv 4 0 0 # eaves\r\nv 0 3 -2 1.0\r\nf -3/1/1 \\ \r\n-2//1 -1/9\r\nv 9 9 9\r\n";
    let model = read(obj, &placed()).unwrap();
    assert_eq!(corners(&model), PLACED_SAIL);
    assert!(model.warnings[0].starts_with("1 of its surfaces") && model.warnings[1].starts_with("2 of its curves"));
}

/// A face across a house that is 24 m wide, 12 m deep and 7 m high, with so many units to a metre.
fn house(comment: &str, units: f64, z_up: bool) -> String {
    let corners = [[-12.0, -6.0, 0.0], [12.0, -6.0, 0.0], [12.0, 6.0, 7.0]].map(|at| DVec3::from(at) * units);
    let vertex = |DVec3 { x, y, z }| if z_up { format!("v {x} {y} {z}\n") } else { format!("v {x} {z} {}\n", -y) };
    format!("# {comment}\n{}f 1 2 3\n", corners.map(vertex).concat())
}

#[test]
fn obj_has_the_unit_and_the_upward_axis_that_it_states() {
    for (comment, units, z_up, doubt) in [
        ("File units = inches", 1.0 / 0.0254, false, ""),
        ("Units: ft", 1.0 / 0.3048, false, ""),
        ("This file uses centimeters as units for non-parametric coordinates.", 100.0, false, ""),
        ("This file uses centimeters as units for non-parametric coordinates.", 1.0, false, "taken to be in metres"),
        ("File generated by IfcOpenShell 0.8.0", 1.0, true, ""),
        ("FreeCAD v0.21 Arch module", 1000.0, true, ""),
        ("Blender v2.93 OBJ File: 'freecad z-up.blend'", 1.0, false, ""),
        ("Up axis: Z, units in m", 1.0, true, ""),
        ("", 100.0, false, "taken to be in centimetres"),
        ("", 1000.0, false, "taken to be in millimetres"),
    ] {
        let model = read(house(comment, units, z_up), &placed()).unwrap();
        assert_eq!((model.summary(), model.is_z_up()), ("7 m high, 24 m wide and 12 m deep", z_up), "{comment}");
        let said = model.warnings.concat();
        assert!(said.contains(doubt) && said.is_empty() == doubt.is_empty(), "{comment}: {said}");
    }
    let overruled = ModelOptions { y_up: true, scale: Some(2.0), ..placed() };
    let model = read(house("IfcOpenShell, units = feet", 1.0, false), &overruled).unwrap();
    assert_eq!(model.summary(), "14 m high, 48 m wide and 24 m deep");
}

#[test]
fn an_odd_size_or_a_model_on_its_side_or_off_the_ground_is_objected_to() {
    for (obj, ground, objection) in [
        (house("", 1.0 / 0.0254, false), 0.0, "276 m high, 945 m wide and 472 m deep, which few buildings are"),
        (house("", 0.01, false), 0.0, "0.07 m high"),
        (house("", 1.0, true), 0.0, Model::CHECK_UP),
        (house("", 1.0, false), f64::NAN, "lies off the elevation, at 47.0000° N, 11.0000° E"),
    ] {
        let mut model = read(obj, &placed()).unwrap();
        model.settle(&[ground]);
        assert!(model.warnings.concat().contains(objection), "{objection}: {:?}", model.warnings);
    }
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
    let [Building { name, triangles, .. }] = &model.buildings[..] else { panic!("{model:?}") };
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
        [(21.5, "sea", 27.0, 1), (400.0, "ground", 7.0, 2), (f64::NAN, "ground", 7.0, 2)]
    {
        let mut model = city.clone();
        model.settle(&vec![ground; model.probes().len()]);
        let feature = &serde_json::from_str::<serde_json::Value>(&model.to_geojson()).unwrap()["features"][0];
        assert_eq!(feature["properties"]["faces"], faces);
        assert_eq!(feature["geometry"]["coordinates"][0][0][2], json!([9.0, 0.0, top]));
        assert_eq!(model.warnings.len(), warnings);
    }
}

/// CityJSON in the making, in metres from a place in UTM.
#[derive(Default)]
struct Town(Vec<[f64; 3]>);

impl Town {
    /// A box from one x to another, 10 m deep. At level 0 it is its footprint.
    fn block(&mut self, lod: &str, [west, east]: [f64; 2], [floor, roof]: [f64; 2]) -> serde_json::Value {
        let first = self.0.len();
        for z in [floor, roof] {
            self.0.extend([[west, 0.0, z], [east, 0.0, z], [east, 10.0, z], [west, 10.0, z]]);
        }
        let sides = [[3, 2, 1, 0], [4, 5, 6, 7], [0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [3, 0, 4, 7]];
        let faces = sides.map(|side| [side.map(|corner| first + corner)]);
        json!({ "type": "MultiSurface", "lod": lod, "boundaries": faces[..if lod == "0" { 1 } else { 6 }] })
    }

    fn file(&self, objects: serde_json::Value) -> serde_json::Value {
        json!({
            "type": "CityJSON",
            "metadata": { "referenceSystem": "urn:ogc:def:crs,crs:EPSG::25832,crs:EPSG::5783" },
            "transform": { "scale": [1, 1, 1], "translate": [500_000, 5_000_000, 0] },
            "vertices": self.0,
            "CityObjects": objects,
        })
    }
}

/// The heights of the roofs of a model's blocks, rising.
fn roofs(file: &serde_json::Value) -> Vec<f64> {
    let model = read(file.to_string(), &placed()).unwrap();
    let faces = model.buildings.iter().flat_map(|building| &building.triangles);
    // Mercator's y runs south.
    let level = faces.filter(|[a, b, c]| a.z == b.z && a.z == c.z && (b - a).cross(c - a).z < 0.0);
    let mut heights: Vec<_> = level.map(|[a, ..]| (a.z * 100.0).round() / 100.0).collect();
    heights.sort_by(f64::total_cmp);
    heights.dedup();
    heights
}

#[test]
fn all_geometries_of_the_finest_level_count_whatever_their_type() {
    let mut town = Town::default();
    let types = [("CompositeSurface", 0), ("Solid", 1), ("MultiSolid", 2), ("CompositeSolid", 2)];
    let mut shapes = vec![town.block("1", [0.0, 40.0], [0.0, 30.0])];
    for (height, (kind, depth)) in (1..).zip(types) {
        let mut shape = town.block("2", [0.0, 10.0], [0.0, height.into()]);
        shape["type"] = json!(kind);
        (0..depth).for_each(|_| shape["boundaries"] = json!([shape["boundaries"]]));
        shapes.push(shape);
    }
    shapes.push(json!({ "type": "MultiPoint", "lod": "3", "boundaries": [0] }));
    let file = town.file(json!({ "a": { "type": "Building", "geometry": shapes } }));
    assert_eq!(roofs(&file), [1.0, 2.0, 3.0, 4.0]);
    assert!(read(file.to_string(), &placed()).unwrap().warnings[0].starts_with("1 of its geometries"));
}

#[test]
fn a_finer_part_replaces_its_whole_only_where_both_show_the_same() {
    for (kind, lod, across, up, expected) in [
        ("BuildingPart", "2", [0.0, 8.0], [0.0, 7.0], &[7.0][..]),
        ("BuildingPart", "2", [20.0, 30.0], [0.0, 7.0], &[7.0, 12.0]),
        ("BuildingPart", "2", [0.0, 8.0], [12.0, 30.0], &[12.0, 30.0]),
        ("BuildingPart", "1", [0.0, 20.0], [0.0, 15.0], &[12.0]),
        ("BuildingInstallation", "3", [0.0, 1.0], [0.0, 13.0], &[12.0, 13.0]),
    ] {
        let mut town = Town::default();
        let whole = json!({ "type": "Building", "geometry": [town.block("1.3", [0.0, 20.0], [0.0, 12.0])] });
        let part = json!({ "type": kind, "parents": ["whole"], "geometry": [town.block(lod, across, up)] });
        assert_eq!(roofs(&town.file(json!({ "whole": whole, "part": part }))), expected, "{kind} {across:?} {up:?}");
    }
}

#[test]
fn a_template_stands_at_each_of_its_instances() {
    let mut template = Town::default();
    let shape = template.block("2", [0.0, 10.0], [0.0, 4.0]);
    let instance = |anchor: usize| {
        let matrix = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 2, 1, 0, 0, 0, 1];
        let geometry = json!({ "type": "GeometryInstance", "template": 0, "boundaries": [anchor], "transformationMatrix": matrix });
        json!({ "type": "Building", "geometry": [geometry] })
    };
    let mut file =
        Town(vec![[0.0, 0.0, 100.0], [50.0, 0.0, 200.0]]).file(json!({ "a": instance(0), "b": instance(1) }));
    assert!(refusal(file.to_string()).contains("names a template"));
    file["geometry-templates"] = json!({ "templates": [shape], "vertices-templates": template.0 });
    assert_eq!(roofs(&file), [109.0, 209.0]);
}

#[test]
fn a_footprint_rises_to_its_height_or_is_counted() {
    let mut town = Town::default();
    let mut footprint = |attributes| json!({ "type": "Building", "attributes": attributes, "geometry": [town.block("0", [0.0, 10.0], [0.0; 2])] });
    let mut objects = json!({
        "measured": footprint(json!({ "measuredHeight": "7.5" })),
        "counted": footprint(json!({ "storeysAboveGround": 4 })),
        "flat": footprint(json!(null)),
        "whole": footprint(json!({ "measuredHeight": 50 })),
    });
    objects["part"] = json!({ "type": "BuildingPart", "parents": ["whole"], "geometry": [town.block("2", [0.0, 10.0], [600.0, 605.0])] });
    let mut file = town.file(objects);
    assert_eq!(roofs(&file), [7.5, 12.0, 605.0]);
    let mut model = read(file.to_string(), &placed()).unwrap();
    model.settle(&[600.0; 3]);
    assert_eq!(model.buildings.iter().map(|building| building.above_sea).collect::<Vec<_>>(), [true, false, false]);
    assert_eq!(model.summary(), "3 buildings, 5 m to 12 m high, 2 raised from a footprint");
    assert_eq!(model.warnings, ["1 of its buildings cannot cast a shadow without faces or a height, and is left out"]);

    file["metadata"]["referenceSystem"] = json!("EPSG:25832+8228");
    assert_eq!(roofs(&file), [2.29, 12.0, 184.4]);
}

/// One face at 600 m whose first corner has these coordinates, and whose others lie a `step` on.
fn face_at(crs: &str, [x, y]: [f64; 2], step: f64) -> Model {
    let shape = json!({ "type": "MultiSurface", "lod": "2", "boundaries": [[[0, 1, 2]]] });
    let file = json!({
        "type": "CityJSON",
        "vertices": [[x, y, 600], [x + step, y, 600], [x, y + step, 607]],
        "CityObjects": { "a": { "type": "Building", "geometry": [shape] } },
    });
    read(file.to_string(), &ModelOptions { crs: Some(crs.into()), ..placed() }).unwrap()
}

#[test]
fn the_ground_decides_whether_latitude_comes_first() {
    let is_here = |at: LonLat| at.distance(HERE) < 300.0;
    for (crs, first, step, elsewhere, said) in [
        ("EPSG:4979", [47.0, 11.0], 1e-4, f64::NAN, ""),
        ("EPSG:4979", [11.0, 47.0], 1e-4, f64::NAN, ""),
        ("EPSG:4979", [47.0, 11.0], 1e-4, 0.0, "latitude or northing is taken to come first"),
        ("EPSG:4979", [11.0, 47.0], 1e-4, 600.0, "+axis=neu"),
        ("EPSG:4979 +axis=neu", [47.0, 11.0], 1e-4, 600.0, ""),
        ("OGC:CRS84h", [11.0, 47.0], 1e-4, 600.0, ""),
        ("EPSG:3044", [5_207_105.0, 652_049.0], 10.0, f64::NAN, ""),
    ] {
        let mut model = face_at(crs, first, step);
        let grounds: Vec<_> =
            model.probes().into_iter().map(|at| if is_here(at) { 600.0 } else { elsewhere }).collect();
        model.settle(&grounds);
        let warnings = model.warnings.concat();
        assert!(is_here(model.probes()[0]) && model.buildings[0].above_sea, "{crs} {first:?}: {:?}", model.probes());
        assert!(warnings.contains(said) && warnings.is_empty() == said.is_empty(), "{crs} {first:?}: {warnings}");
    }
    // No shift of its datum is meant for where it would lie the other way round.
    let mut munich = face_at("EPSG:31468", [5_333_000.0, 4_468_000.0], 10.0);
    munich.settle(&[f64::NAN, 600.0]);
    assert_eq!(munich.warnings, [""; 0]);
    let tokyo = face_at("EPSG:6697", [35.7, 139.7], 1e-4).probes();
    assert!(tokyo.len() == 1 && tokyo[0].distance(LonLat { lon: 139.7, lat: 35.7 }) < 20.0);
}

#[test]
fn a_model_across_180_degrees_stays_in_one_piece() {
    let date_line = LonLat { lon: 180.0, lat: -16.8 };
    let located = face_at("+proj=tmerc +lon_0=180 +lat_0=-16.8 +datum=WGS84", [-5.0, 0.0], 24.0);
    let by_hand = read(house("", 1.0, false), &ModelOptions { at: Some(date_line), ..placed() }).unwrap();
    for model in [located, by_hand] {
        let (bounds, probe) = (model.bounds().unwrap(), model.probes()[0]);
        assert!(probe.lon.abs() <= 180.0 && probe.distance(date_line) < 20.0, "{probe:?}");
        assert!(((bounds.east - bounds.west) / 360.0 * date_line.metres_per_unit().x - 24.0).abs() < 0.1, "{bounds:?}");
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
