use super::*;

/// A year at 15° E whose light peaks at noon, as rows that `row` writes from the date, the hour and the light.
fn rows(ahead: i32, row: impl Fn(Date, i32, i32) -> String) -> String {
    let days = Date::constant(2001, 1, 1).series(jiff::Span::new().days(1)).take(365);
    let light = |hour: i32| (600 - 50 * (2 * (hour + ahead) - 23).abs()).max(0);
    days.flat_map(|date| (0..24).map(move |hour| (date, hour)))
        .map(|(date, hour)| row(date, hour, light(hour)))
        .collect()
}

fn epw(comment: &str, ahead: i32) -> String {
    format!("LOCATION,Graz,,AUT,,,47,15,1.0,340\nCOMMENTS 2,{comment}\nDATA PERIODS,1,1,Data,Sunday,1/ 1,12/31\n")
        + &rows(ahead, |date, hour, light| {
            format!("2001,{},{},{},60,?,5,0,0,0,0,0,0,{light},7,9,0,0,0,0,0,2\n", date.month(), date.day(), hour + 1)
        })
}

fn pvgis() -> String {
    "Latitude (decimal degrees): 47\nLongitude (decimal degrees): 15\nIrradiance Time Offset (h): 0.5\n".to_owned()
        + "time(UTC),T2m,G(h),Gb(n),Gd(h),WS10m\n"
        + &rows(1, |date, hour, light| format!("{}:{hour:02}00,5,{light},7,9,2\n", date.strftime("%Y%m%d")))
        + "\nT2m: air temperature\n"
}

#[test]
fn every_format_puts_the_same_record_at_the_same_instant() {
    let tmy3 = "1,\"Graz, AP\",ST,1.0,47,15,340\n".to_owned()
        + "Date (MM/DD/YYYY),Time (HH:MM),GHI (W/m^2),GHI source,DNI (W/m^2),DHI (W/m^2),Dry-bulb (C),Wspd (m/s)\n"
        + &rows(0, |date, hour, light| format!("{},{:02}:00,{light},1,7,9,5,2\n", date.strftime("%m/%d/%Y"), hour + 1));
    let records = rows(1, |date, hour, light| {
        let date = date.strftime("%Y%m%d");
        format!(r#",{{"time(UTC)":"{date}:{hour:02}00","T2m":5,"G(h)":{light},"Gb(n)":7,"Gd(h)":9,"WS10m":2}}"#)
    });
    let json = format!(
        r#"{{"inputs":{{"location":{{"latitude":47,"longitude":15,"irradiance_time_offset":0.5}}}},
        "outputs":{{"tmy_hourly":[{}]}}}}"#,
        &records[1..]
    );
    let by_pvgis = "Irradiance Time Offset (h):-0.5";
    let spreadsheet =
        format!("\u{feff}My roof\n\n{}", pvgis()).replace(',', ";").replace('.', ",").replace('\n', ";\r\n");
    for text in [epw("", 0), epw(by_pvgis, 0), epw(by_pvgis, 1), tmy3, pvgis(), spreadsheet, json] {
        let weather = read_weather(text.as_bytes()).unwrap_or_else(|error| panic!("{error}: {text:.200}"));
        let at = |time: &str| weather.at(time.parse().unwrap());
        let morning = WeatherRecord { global: 250.0, beam: 7.0, diffuse: 9.0, temperature: 5.0, wind: 2.0 };
        assert_eq!([at("2026-07-04T07:00Z"), at("2026-07-04T07:59Z")], [morning; 2], "{text:.200}");
        assert_eq!(weather.warnings(LonLat { lon: 15.1, lat: 47.0 }, 400.0), [""; 0]);
    }
}

#[test]
fn a_wrong_time_zone_is_warned_of() {
    let weather = read_weather(epw("", 2).as_bytes()).unwrap();
    assert!(weather.warnings(weather.position(), 340.0)[0].contains("-2.0 h from the sun's"));
}

#[test]
fn a_broken_file_is_refused_by_its_line() {
    let (epw, pvgis) = (epw("", 0), pvgis());
    let without = |text: &str, line: usize| {
        text.lines()
            .enumerate()
            .filter(|(index, _)| index + 1 != line)
            .map(|(_, row)| row)
            .collect::<Vec<_>>()
            .join("\n")
    };
    for (text, cause) in [
        (without(&epw, 30), "line 30: the record for 2 January, 2:00 to 3:00, is due here"),
        (epw.replacen(",250,7,", ",250,9999,", 1), "line 12: the direct irradiance \"9999\" marks a gap"),
        (epw[..epw.len() - 12].into(), "line 8763: it is cut short before the wind speed"),
        (without(&epw, 8763), "it ends at line 8762, after 8759 of"),
        (pvgis.replacen("20010101:0300", "soon", 1), "line 8: its date and time cannot be read"),
        (pvgis.replacen("Gd(h)", "RH", 1), "no column Gd(h)"),
        (without(&pvgis, 1), "no latitude"),
        ("name,lat,lon\n".into(), "not an EPW"),
    ] {
        let message = read_weather(text.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(cause), "{cause}: {message}");
    }
}

#[test]
fn thousands_are_told_from_decimals_by_the_rest_of_the_file() {
    for (air, light, expected) in [
        ("5.5", "1,022", 1022.0),
        ("5.5", "1,022.5", 1022.5),
        ("5.5", "1.022", 1.022),
        ("5,5", "1.022", 1022.0),
        ("5,5", "1,022", 1.022),
        ("5", "1,022", 1022.0),
        ("5", "1.022", 1022.0),
        ("5", "1 022", 1022.0),
    ] {
        let text = pvgis().replace(',', ";").replace(";5;550;", &format!(";{air};{light};"));
        let noon = read_weather(text.as_bytes()).unwrap().at("2026-07-04T10:30Z".parse().unwrap());
        assert_eq!(noon.global, expected, "{light} beside {air}");
    }
}

#[test]
fn columns_may_come_in_any_order_below_titles_and_above_units() {
    let text = "1,Graz,ST,1.0,47,15,340\nMy roof\n".to_owned()
        + "Wspd (m/s),Dry-bulb (C),DHI (W/m^2),DNI (W/m^2),GHI (W/m^2),Time (HH:MM),Date (MM/DD/YYYY)\nm/s,C,W,W,W,,\n"
        + &rows(0, |date, hour, light| format!("2,5,9,7,{light},{:02}:00,{}\n", hour + 1, date.strftime("%m/%d/%Y")));
    let morning = read_weather(text.as_bytes()).unwrap().at("2026-07-04T07:00Z".parse().unwrap());
    assert_eq!(morning, WeatherRecord { global: 250.0, beam: 7.0, diffuse: 9.0, temperature: 5.0, wind: 2.0 });
}
