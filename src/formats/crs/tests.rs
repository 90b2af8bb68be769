use super::*;

/// Metres from where a CRS puts some coordinates to a longitude and latitude.
fn miss(crs: &str, at: [f64; 2], [lon, lat]: [f64; 2]) -> f64 {
    let crs = Definition::parse(crs).and_then(|definition| definition.around(at.into())).unwrap();
    let place = crs.to_lon_lat(at.into()).unwrap();
    assert!(crs.locate(place, at.into()).distance(at.into()) < 0.05);
    place.distance(LonLat { lon, lat })
}

/// The right places are those of `gdaltransform` 3.6, whose older EPSG dataset prefers other shifts here and there.
#[test]
fn datums_meridians_units_and_axes_are_those_of_gdal() {
    for (crs, at, place) in [
        ("EPSG:5174", [199_930.0, 444_199.0], [126.9999969, 37.5000013]), // A Molodensky-Badekas shift
        ("EPSG:31281", [80_695.0, 5_240_679.0], [11.3999982, 47.2999980]), // The meridian of Ferro, and northing first
        ("EPSG:5513", [1_041_424.0, 744_126.0], [14.3999976, 50.1000023]), // Southing and westing
        ("EPSG:2053", [80_028.0, 2_888_159.0], [28.1999985, -26.0999977]), // Westing and southing
        ("EPSG:2263", [1_011_978.0, 194_321.0], [-73.9000003, 40.6999995]), // US survey feet
        ("EPSG:23031", [390_379.0, 5_428_748.0], [1.4999933, 49.0000039]), // One datum in France
        ("EPSG:23032", [530_000.0, 6_210_000.0], [9.4801237, 56.0324316]), // and in Denmark
        ("EPSG:3857", [1_269_042.0, 5_991_180.0], [11.3999982, 47.3000005]), // A sphere's formulas
        ("Projection UTM\nZone 32\nDatum WGS84\nUnits METERS\n", [500_000.0, 5_200_000.0], [9.0, 46.9535292]),
    ] {
        assert!(miss(crs, at, place) < 0.5, "{crs}: {}", miss(crs, at, place));
    }
}

#[test]
fn a_code_is_found_in_its_usual_spellings() {
    let utm = Definition::parse("EPSG:25832");
    for text in [
        " 25832",
        "epsg 25832",
        "urn:ogc:def:crs:EPSG::25832",
        "http://www.opengis.net/def/crs/EPSG/0/25832",
        "+init=epsg:25832",
    ] {
        assert_eq!(Definition::parse(text), utm, "{text}");
    }
    assert_eq!(Definition::parse("EPSG:2263+8228").unwrap().height_unit, Some(0.3048));
    assert!(
        ["urn:ogc:def:crs:OGC:1.3:CRS84", "EPSG:4258"].iter().all(|text| Definition::parse(text).unwrap().is_wgs84())
    );
    assert!(["EPSG:1", "UTM 32", "PROJCS[\"a\"", ""].iter().all(|text| Definition::parse(text).is_err()));
}

#[test]
fn a_compound_name_gives_its_horizontal_part_and_its_unit_of_height() {
    for (text, plain) in [
        ("urn:ogc:def:crs,crs:EPSG::2263,crs:EPSG::8228", "EPSG:2263+8228"),
        ("urn:ogc:def:crs,crs:EPSG:6.12:25832,crs:EPSG:6.12:5783", "EPSG:25832+5783"),
        (
            "http://www.opengis.net/def/crs-compound?1=http://www.opengis.net/def/crs/EPSG/0/2263&2=\
             http://www.opengis.net/def/crs/EPSG/0/8228",
            "EPSG:2263+8228",
        ),
        ("EPSG:2263 + EPSG:8228", "EPSG:2263+8228"),
        ("urn:adv:crs:ETRS89_UTM32*DE_DHHN2016_NH", "EPSG:25832+5783"),
        ("urn:adv:crs:DE_DHDN_3GK3", "EPSG:31467"),
        ("https://www.opengis.net/def/crs/EPSG/0/7415/", "EPSG:28992+5709"),
    ] {
        assert_eq!(Definition::parse(text), Ok(Definition::parse(plain).unwrap()), "{text}");
    }
}

#[test]
fn a_datum_without_a_shift_is_in_doubt() {
    let doubt =
        |crs| Definition::parse(crs).unwrap().around(DVec2::new(11.0, 47.0)).unwrap().doubt(1.0).map(String::from);
    assert!(doubt("+proj=longlat +ellps=bessel").unwrap().contains("no datum shift is known"));
    assert!(doubt("EPSG:4301").unwrap().contains("meant for where it lies"));
    assert_eq!([doubt("EPSG:4312"), doubt("+proj=longlat +ellps=GRS80")], [None, None]);
}
