use super::{obj_files::house, *};

pub fn city(metadata: serde_json::Value) -> serde_json::Value {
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
