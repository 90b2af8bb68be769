use super::*;

fn read(text: &str) -> Result<PointTable, FormatError> {
    PointReader::new(text.into(), None)?.finish()
}

fn exported(table: &PointTable, format: ExportFormat) -> String {
    let (mut exporter, head) = Exporter::adding(table, format, &["in_sun"]);
    let states = [Some(true), Some(false), None].into_iter().cycle().take(table.len());
    let rows: String =
        states.enumerate().map(|(row, state)| exporter.rows_from(table, row, [vec![state.into()]])).collect();
    head + &rows + exporter.end()
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    for saved in [
        "name,lat,lon\n\"Hut, old\",47.5,-11.25\nÖtz,47,11\n",
        "\u{feff}name;lat;lon\r\nHut, old;47,5;-11,25\r\nÖtz;47;11",
        "name\tlat\tlon\t\rHut, old\t47.5\t-11.25\t\rÖtz\t47\t11\t\r",
        "sep=;\nHuts by latitude and longitude;;\n\n;;\nname;lat;lon\n;;\n Hut, old ;47°30'N;11.25 W\n\nÖtz;47;11\n;;\n",
    ] {
        let expected = "name,lat,lon,in_sun\n\"Hut, old\",47.5,-11.25,true\nÖtz,47,11,false\n";
        assert_eq!(exported(&read(saved).unwrap(), ExportFormat::Csv), expected, "{saved}");
    }
}

#[test]
fn bad_rows_are_reported_by_line_and_keep_their_place_in_an_export() {
    let table = read("LON,LAT,name\nx,1,a\n1,1,\"two\nlines\"\n\n1,95,b\n1,2,\"open\n2,2,c\n1,5,2,5,d\n").unwrap();
    let lines: Vec<_> = table.bad_rows().0.iter().map(|bad| bad.line).collect();
    assert_eq!((table.len(), lines), (3, vec![2, 6, 9]));
    assert_eq!(
        exported(&table, ExportFormat::Csv),
        "LON,LAT,name,in_sun\nx,1,a,\n1,1,\"two\nlines\",true\n1,95,b,\n1,2,open,false\n2,2,c,\n1,5,\"2,5,d\",\n"
    );
}

#[test]
fn ambiguous_columns_are_offered_and_can_be_named() {
    let text = "Trips\nstart_lon,start_lat,end_lon,end_lat\n1,2,3,4\n";
    let Err(FormatError::Columns { lon, .. }) = read(text) else { panic!("no question was asked") };
    assert_eq!(lon, ["start_lon", "end_lon"]);
    let table = PointReader::new(text.into(), Some(["END_LON", "end_lat"])).unwrap().finish().unwrap();
    assert_eq!(table.position(0), LonLat { lon: 3.0, lat: 4.0 });
}

#[test]
fn formulas_stay_text_and_numbers_stay_numbers() {
    let table = read("lon,lat,=name,zip,in_sun\n-1.5,2,=1+1,0123,true\n1,2,<img onerror=x>,-4,true\n").unwrap();
    let csv = "lon,lat,'=name,zip,in_sun\n-1.5,2,'=1+1,0123,true\n1,2,<img onerror=x>,-4,false\n";
    assert_eq!(exported(&table, ExportFormat::Csv), csv);
    let json: serde_json::Value = serde_json::from_str(&exported(&table, ExportFormat::GeoJson)).unwrap();
    let expected = serde_json::json!({"lon": -1.5, "lat": 2, "=name": "=1+1", "zip": "0123", "in_sun": true});
    assert_eq!(json["features"][0]["properties"], expected);
}

#[test]
fn geojson_is_read_as_a_collection_a_list_or_lines() {
    let hut =
        r#"{"properties":{"name":"H\u00fctte","beds":[1]},"geometry":{"coordinates":[11,47.5,9],"type":"Point"}}"#;
    let lake = r#"{"type":"Feature","id":7,"properties":null,"geometry":{"type":"Polygon","coordinates":[]}}"#;
    for text in [
        format!(r#" {{"name":"features","bbox":[1],"features" : [{hut},{lake}],"type":"FeatureCollection"}}"#),
        format!("[{hut},{lake}]"),
        format!("{hut}\n{lake}\n"),
    ] {
        let table = read(&text).unwrap();
        assert_eq!(table.bad_rows().0[0].reason, "it is a Polygon, not a Point");
        assert_eq!(
            exported(&table, ExportFormat::Csv),
            "name,beds,id,lon,lat,geometry_z,geometry,in_sun\nHütte,[1],,11,47.5,9,,true\n\
            ,,7,,,,\"{\"\"type\"\":\"\"Polygon\"\",\"\"coordinates\"\":[]}\",\n"
        );
    }
}

#[test]
fn waypoints_are_points() {
    let table = read("<gpx><wpt lat='47' lon='11'><name><![CDATA[A&B]]></name><ele>900</ele><link href='a?b&amp;c'/><extensions><x:beds>4</x:beds></extensions></wpt></gpx>").unwrap();
    assert_eq!(table.rows([0]).next().unwrap(), ["A&B", "900", "", "", "", "", "", "a?b&c", "4"]);
    assert_eq!(table.columns()[7..], ["link_href", "extensions_beds"]);
}

#[test]
fn a_file_without_points_is_refused_with_its_cause() {
    for (text, cause) in [
        ("", "empty"),
        ("lon,lat\n", "no rows"),
        ("a,b\n1,2\n", "columns among: a, b"),
        ("x,y\n680000,5230000\n", "WGS84"),
        (r#"{"features":[{"geometry":{"type":"Point","coordinates":[1,2]}},"#, "cut short"),
        ("<gpx><trk/></gpx>", "no waypoints"),
        ("PK\x03\x04xl/workbook.xml", "save the table as CSV"),
        ("PK\x03\x04doc.kml", "KMZ file; give the points as GeoJSON"),
        ("SQLite format 3\0", "GeoPackage"),
        ("Gipfel,Nord,Ost\nA,47.3,11.4\nB, Nordgipfel,47.3,11.4\nC,47.3,11.4\n", "among: Gipfel, Nord, Ost"),
        ("My huts,,\nGipfel,Nord,Ost\nA,47,11\n", "among: Gipfel, Nord, Ost"),
        ("A;47,3;11,4\nB;47,4;11,5\n", "no header"),
        (r#"{"features":[]}{"features":[]}"#, "more features follow"),
    ] {
        let message = read(text).err().unwrap().to_string();
        assert!(message.contains(cause), "{text}: {message}");
    }
}

fn exported_json(table: &PointTable) -> serde_json::Value {
    serde_json::from_str(&exported(table, ExportFormat::GeoJson)).unwrap()
}

#[test]
fn a_table_without_a_header_keeps_its_first_row() {
    for (text, names) in [
        ("A,47.3,11.4\nB,47,11\n", ["3", "2"]),
        ("Huts\nA;47,3;11,4\nB;47;11\n", ["column 3", "column 2"]),
        ("A,47.3,11.4\nB,47,11\n", ["11.4", "47.3"]),
        ("name,north,east\nA,47.3,11.4\nB,47,11\n", ["3", "2"]),
        ("Huts by latitude, longitude\nname,lat,lon\nA,47.3,11.4\nB,47,11\n", ["lon", "lat"]),
    ] {
        let table = PointReader::new(text.into(), Some(names)).unwrap().finish().unwrap();
        assert_eq!((table.coordinates(), table.bad_rows().1), ([&[11.4, 11.0][..], &[47.3, 47.0]], 0), "{text}");
    }
}

#[test]
fn a_note_without_a_heading_is_kept_but_a_shifted_row_is_bad() {
    for header in ["name,ele,lat,lon,", "name,ele,lat,lon"] {
        let table = read(&format!("{header}\nA,9,47.3,11.4,closed\nB, old,9,47.3,11.4,\n")).unwrap();
        let csv = "name,ele,lat,lon,,in_sun\nA,9,47.3,11.4,closed,true\nB,old,9,47.3,11.4,\n";
        assert_eq!(exported(&table, ExportFormat::Csv), csv);
        assert_eq!(exported_json(&table)["features"][0]["properties"]["column 5"], "closed");
    }
}

#[test]
fn codes_stay_text_and_thousands_are_no_decimals() {
    let table = read("lat;lon;ele;ref;ref\n47,3;11,4;3.497;12E3;7\n").unwrap();
    let expected =
        serde_json::json!({"lat": 47.3, "lon": 11.4, "ele": 3497, "ref": "12E3", "ref column 5": 7, "in_sun": true});
    assert_eq!(exported_json(&table)["features"][0]["properties"], expected);
    assert_eq!(
        ["3.497", "1.234,5", "0.125", "2,5"].map(|cell| table.number_in(cell).unwrap()),
        [3497.0, 1234.5, 0.125, 2.5]
    );
    let table = read("lat,lon\n47.3,11.4\n").unwrap();
    assert_eq!(["3.497", "3,497", "3'497.5"].map(|cell| table.number_in(cell).unwrap()), [3.497, 3497.0, 3497.5]);
}

#[test]
fn an_export_that_is_opened_again_has_the_same_numbers() {
    let numbers = |table: &PointTable| {
        let column = table.columns().iter().position(|name| name == "ele").unwrap();
        let cells = table.rows(0..table.len()).map(|cells| cells[column].clone());
        cells.map(|cell| table.number_in(cell.trim_end_matches(" m"))).collect::<Vec<_>>()
    };
    let cells = ["3.497", "1,234", "-1.234,5", "2,5", "0.125", "1.200 m", "3 497", "1.234.567", "21.12.2026"];
    let european = cells.map(|cell| format!("47,3;11.400;{cell}\n")).concat();
    let english = cells.map(|cell| format!("47.3;11.4;{cell}\n")).concat();
    for text in [format!("lat;lon;ele\n{european}95,5;11,4;1\n"), format!("lat;lon;ele\n{english}47.3;11.4;1,234.5\n")]
    {
        let table = read(&text).unwrap();
        for format in [ExportFormat::Csv, ExportFormat::GeoJson] {
            let export = exported(&table, format);
            let again = read(&export).unwrap();
            assert_eq!((numbers(&again), again.coordinates()), (numbers(&table), table.coordinates()), "{export}");
            assert!(export.contains("21.12.2026"));
        }
    }
    let table = read("lat;lon;ele;depth\n47,3;11,4;3.497;2,5\n").unwrap();
    assert_eq!(exported(&table, ExportFormat::Csv), "lat,lon,ele,depth,in_sun\n47.3,11.4,3497,\"2,5\",true\n");
}

#[test]
fn geojson_comes_back_whole_even_in_its_own_crs() {
    let mut file = serde_json::json!({"type": "FeatureCollection", "name": "Huts",
        "crs": {"type": "name", "properties": {"name": "EPSG:25832"}},
        "features": [
            {"type": "Feature", "id": 7, "tippecanoe": {}, "properties": {"id": "A-1", "none": null, "empty": ""},
                "geometry": {"type": "Point", "coordinates": [500_000, 0, 1905]}},
            {"type": "Feature", "properties": {}, "geometry": {"type": "LineString", "coordinates": [[500_000, 0], [500_000, 2000]]}}]});
    let table = read(&file.to_string()).unwrap();
    assert_eq!((table.position(0), &table.columns()[0]), (LonLat { lon: 9.0, lat: 0.0 }, &"feature_id".into()));
    let options = TableOptions { shapes: true, ..TableOptions::default() };
    let with_shapes = PointReader::with_options(file.to_string().into(), options).unwrap().finish().unwrap();
    assert!((with_shapes.position(1).lat - 0.00905).abs() < 1e-5 && with_shapes.shape(1).unwrap().lines.len() == 1);
    file["features"][0]["properties"]["in_sun"] = true.into();
    file["features"][1]["properties"]["in_sun"] = serde_json::Value::Null;
    assert_eq!(exported_json(&table), file);
}
