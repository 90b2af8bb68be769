use super::*;
use crate::sight::SunState;

fn read(text: &str) -> Result<PointTable, FormatError> {
    PointReader::new(text.into(), None)?.finish()
}

fn exported(table: &PointTable, format: ExportFormat) -> String {
    let (mut exporter, head) = Exporter::begin(table, format);
    let states = [SunState::Sun, SunState::Shade, SunState::Unknown].into_iter().cycle().take(table.len());
    let rows: String = states.enumerate().map(|(row, state)| exporter.stretch(table, row, &[state])).collect();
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
            "name,beds,id,lon,lat,in_sun\nHütte,[1],,11,47.5,true\n,,7,,,\n"
        );
    }
}

#[test]
fn waypoints_are_points() {
    let table = read("<gpx><wpt lat='47' lon='11'><name><![CDATA[A&B]]></name><ele>900</ele></wpt></gpx>").unwrap();
    assert_eq!(table.rows([0]).next().unwrap()[..2], ["A&B", "900"]);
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
        ("PK\x03\x04", "save the table as CSV"),
    ] {
        let message = read(text).err().unwrap().to_string();
        assert!(message.contains(cause), "{text}: {message}");
    }
}
