//! What other programs take: GeoPackages, styles for QGIS, and horizons for solar forecasts.

use serde_json::{Value, json};

use crate::{plot::*, support::*, vectors::geopackage};

/// The features of a file as GDAL reads them.
fn through_gdal(desk: &Desk, name: &str) -> Vec<Value> {
    let text = desk.gdal(&format!("ogr2ogr -f GeoJSON -lco COORDINATE_PRECISION=17 /vsistdout/ {name}"), "");
    serde_json::from_value(serde_json::from_str::<Value>(&text).unwrap()["features"].take()).unwrap()
}

#[test]
#[ignore = "needs GDAL"]
fn gdal_reads_every_kind_of_geometry_and_of_cell_as_it_was_written() {
    let desk = Desk::new();
    let ring = json!([[1.5, 2.5, 7.5], [3.5, 2.5, 7.5], [3.5, 4.5, 9.5], [1.5, 2.5, 7.5]]);
    let line = json!([[1.5, 2.5], [3.5, 4.5]]);
    let geometries = [
        (json!({ "type": "Point", "coordinates": [1.5, 2.5] }), "Point"),
        (json!({ "type": "LineString", "coordinates": line }), "Line String"),
        (json!({ "type": "MultiLineString", "coordinates": [line, line] }), "Multi Line String"),
        (json!({ "type": "Polygon", "coordinates": [ring] }), "3D Polygon"),
        (json!({ "type": "MultiPolygon", "coordinates": [[ring], [ring]] }), "3D Multi Polygon"),
    ];
    let cells =
        json!({ "geom": "'); DROP TABLE a; --", "a \"b\"": 1.5, "count": 9_007_199_254_740_993_i64, "lit": true });
    let feature = |geometry: &Value| json!({ "type": "Feature", "properties": cells, "geometry": geometry });
    for (geometry, kind) in &geometries {
        desk.write("a.gpkg", geopackage("roofs", &[feature(geometry)]));
        let summary = desk.gdal("ogrinfo -so a.gpkg roofs", "");
        assert!(summary.contains(&format!("Geometry: {kind}\n")) && summary.contains("WGS 84"), "{summary}");
        assert_eq!(through_gdal(&desk, "a.gpkg"), [feature(geometry)]);
    }
    let mixed: Vec<_> = geometries.iter().map(|(geometry, _)| geometry).chain([&Value::Null]).map(feature).collect();
    desk.write("a.gpkg", geopackage("all", &mixed));
    assert_eq!(through_gdal(&desk, "a.gpkg"), mixed);
}

#[test]
#[ignore = "needs GDAL"]
fn markers_and_routes_are_written_as_geopackages_with_the_cells_of_their_geojson() {
    let desk = desk_with(&[rectangle([-20.0, -30.0, 20.0, -10.0], json!({ "height": 20 }))]);
    desk.write("rows.gpkg", geopackage("rows", &[0.0, 90.0].map(|north| point(0.0, north, json!({ "code": "007" })))));
    let [[west, lat], [east, _]] = [position(-90.0, 0.0), position(90.0, 0.0)];
    desk.write(
        "walk.gpx",
        format!(r#"<gpx><rte><rtept lat="{lat}" lon="{west}"/><rtept lat="{lat}" lon="{east}"/></rte></gpx>"#),
    );
    for (command, states) in
        [("markers rows.gpkg --time", &[false, true][..]), ("route walk.gpx --start", &[true, false, true])]
    {
        desk.run(&format!("{command} 2026-03-21T12:20 --dem flat --buildings town.geojson -o out.gpkg"));
        let rows = through_gdal(&desk, "out.gpkg");
        assert_eq!(rows.iter().map(|row| row["properties"]["in_sun"] == true).collect::<Vec<_>>(), states, "{rows:?}");
        assert!(command.starts_with("route") || rows[0]["properties"]["code"] == "007");
    }
    desk.refuses("markers rows.gpkg --dem flat --time now -o rows.gpkg", 2, "rows.gpkg");
}

#[test]
fn a_style_for_qgis_spans_the_values_of_its_geotiff_and_is_written_on_request_only() {
    let desk = Desk::new();
    let hours = "hours --dem sample --bounds=-84.3,36.25,-84.2,36.3 --size 80x50 --date 2026-12-21 --step 30";
    desk.run(&format!("{hours} -o plain.tif"));
    desk.run(&format!("{hours} -o a.tif --qgis-style"));
    let style = desk.text("a.qml");
    let tokens: Vec<_> = xmlparser::Tokenizer::from(&*style).collect::<Result<_, _>>().unwrap();
    let values = tokens.iter().filter_map(|token| match token {
        xmlparser::Token::Attribute { local, value, .. } if *local == "value" => value.parse::<f32>().ok(),
        _ => None,
    });
    let (values, most) = (values.collect::<Vec<_>>(), desk.floats("a.tif").into_iter().fold(0.0, f32::max));
    assert!(values.is_sorted() && values[0] == 0.0 && (most..1.5 * most).contains(values.last().unwrap()), "{style}");
    assert!(!desk.path("plain.qml").exists());
    desk.refuses(&format!("{hours} -o a.png --qgis-style"), 2, "name a .tif");
}

#[test]
fn horizons_for_solar_forecasts_run_clockwise_from_north() {
    // A long wall to the east, as high as it is far.
    let desk = desk_with(&[rectangle([10.0, -500.0, 20.0, 500.0], json!({ "height": 10 }))]);
    let written = |format: &str| {
        let place = format!("--dem flat --buildings town.geojson {} --date 2026-03-21", at(0.0, 0.0));
        desk.run(&format!("point {place} --horizon horizon.txt --horizon-format {format}"));
        desk.text("horizon.txt")
    };
    let forecast: Vec<u8> = written("forecast-solar").trim_end().split(',').map(|it| it.parse().unwrap()).collect();
    assert_eq!((forecast.len(), forecast[3], forecast[9], forecast[27]), (36, 26, 45, 0));

    let text = written("open-meteo");
    let rows: Vec<Vec<f64>> =
        text.lines().map(|line| line.split('\t').map(|it| it.parse().unwrap()).collect()).collect();
    assert!(
        rows.len() == 361 && rows.iter().zip(0..).all(|(row, azimuth)| row.len() == 2 && row[0] == f64::from(azimuth))
    );
    assert!((rows[90][1] - 45.0).abs() < 0.05 && rows[270][1] == 0.0 && rows[360][1] == rows[0][1]);
}
