use std::f64::consts::TAU;

use jiff::{
    SignedDuration,
    civil::{DateTime, date},
};

use super::*;

const GRAZ: LonLat = LonLat { lon: 15.0, lat: 47.0 };
const MORNING: &str = "2026-07-04T07:20Z";

/// A record of a sky that is always equally clear, on the clock of UTC+1.
#[derive(Clone, Copy)]
struct Made {
    start: DateTime,
    minutes: i64,
    global: f64,
    beam: f64,
    diffuse: f64,
}

/// Writes the cells of a record's light.
type WriteLight = fn(Made) -> String;

impl Made {
    /// The time so many minutes after its start.
    fn stamp(&self, minutes: i64, form: &str) -> String {
        (self.start + SignedDuration::from_mins(minutes)).strftime(form).to_string()
    }

    fn light(&self) -> String {
        format!("{},{},{}", self.global, self.beam, self.diffuse)
    }
}

/// The rows that `row` writes for the records of some days.
fn rows_from(first: DateTime, days: i64, minutes: i64, row: impl Fn(Made) -> String) -> String {
    let sine_of_altitude = |time: DateTime| {
        let turn = f64::from(time.day_of_year()) / 365.0 * TAU;
        let (declination, lat) = ((-23.44 * (turn + 0.172).cos()).to_radians(), GRAZ.lat.to_radians());
        let equation_of_time = -7.66 * (turn - 0.05).sin() - 9.86 * (2.0 * turn + 0.36).sin();
        let hour = f64::from(time.hour()) + (f64::from(time.minute()) + equation_of_time) / 60.0;
        (lat.sin() * declination.sin() - lat.cos() * declination.cos() * (hour / 24.0 * TAU).cos()).max(0.0)
    };
    let made = |index: i64| {
        let start = first + SignedDuration::from_mins(index * minutes);
        let ups = (2..minutes).step_by(5).map(|minute| sine_of_altitude(start + SignedDuration::from_mins(minute)));
        let up = ups.sum::<f64>() / (minutes / 5) as f64;
        let beam = if up > 0.0 { 500.0 } else { 0.0 };
        Made { start, minutes, global: (700.0 * up).round(), beam, diffuse: (200.0 * up).round() }
    };
    (0..days * 1440 / minutes).map(|index| row(made(index)) + "\n").collect()
}

fn rows(minutes: i64, row: impl Fn(Made) -> String) -> String {
    rows_from(date(2021, 1, 1).into(), 365, minutes, row)
}

fn epw_with(comment: &str, shift: i64, light: impl Fn(Made) -> String) -> String {
    format!("LOCATION,Graz,,AUT,,,47,15,1.0,340\nCOMMENTS 2,{comment}\nDATA PERIODS,1,1,Data,Sunday,1/ 1,12/31\n")
        + &rows_from(date(2021, 1, 1).at(shift as i8, 0, 0, 0), 365, 60, |at| {
            let (day, hour) = (at.stamp(-60 * shift, "%Y,%-m,%-d"), at.stamp(-60 * shift, "%H"));
            format!("{day},{},60,?,5,0,0,0,0,0,0,{},0,0,0,0,0,2", hour.parse::<u8>().unwrap() + 1, light(at))
        })
}

fn epw() -> String {
    epw_with("", 0, |at| at.light())
}

/// Rows on the clock of UTC.
fn rows_in_utc(days: i64, row: impl Fn(Made) -> String) -> String {
    rows_from(date(2021, 1, 1).at(1, 0, 0, 0), days, 60, row)
}

const PVGIS: &str = "Latitude (decimal degrees): 47.0\nLongitude (decimal degrees): 15.0\n";

fn pvgis() -> String {
    format!("{PVGIS}Irradiance Time Offset (h): 0.5\ntime(UTC),T2m,G(h),Gb(n),Gd(h),WS10m\n")
        + &rows_in_utc(365, |at| format!("{},5,{},2", at.stamp(-60, "%Y%m%d:%H%M"), at.light()))
        + "\nT2m: air temperature\n"
}

fn pvgis_series(slope: u8, days: i64) -> String {
    format!("{PVGIS}Slope: {slope} deg. \ntime,Gb(i),Gd(i),Gr(i),H_sun,T2m,WS10m,Int\n")
        + &rows_in_utc(days, |at| {
            format!("{},{},{},0,0,5,2,0", at.stamp(-30, "%Y%m%d:%H%M"), at.global - at.diffuse, at.diffuse)
        })
}

fn tmy3(stamp: impl Fn(Made) -> String) -> String {
    "1,\"Graz, AP\",ST,1.0,47,15,340\n".to_owned()
        + "Date (MM/DD/YYYY),Time (HH:MM),GHI source,GHI (W/m^2),DNI (W/m^2),DHI (W/m^2),Dry-bulb (C),Wspd (m/s)\n"
        + &rows(60, |at| format!("{},1,{},5,2", stamp(at), at.light()))
}

const NSRDB: &str = "Source,Location ID,City,Latitude,Longitude,Local Time Zone,Time Zone,Elevation,GHI Units\n\
    NSRDB,1,-,47,15,9,1,340,w/m2\nYear,Month,Day,Hour,Minute,Clearsky GHI,GHI,DNI,DHI,Temperature,Wind Speed\n";

fn nsrdb_row(at: Made, lag: i64) -> String {
    format!("{},1,{},5,2", at.stamp(lag, "%Y,%-m,%-d,%-H,%-M"), at.light())
}

fn read(text: &str) -> Weather {
    read_weather(text.as_bytes()).unwrap_or_else(|error| panic!("{error}: {text:.300}"))
}

fn morning(weather: &Weather) -> WeatherRecord {
    weather.at(MORNING.parse().unwrap())
}

fn notes(weather: &Weather) -> String {
    weather.warnings(GRAZ, 340.0).join("\n")
}

/// kWh/m² of global, direct and diffuse light.
fn sums(weather: &Weather) -> [f64; 3] {
    let new_year: jiff::Timestamp = "2026-01-01T00:02Z".parse().unwrap();
    let records = (0..8760 * 12).map(|step| weather.at(new_year + SignedDuration::from_mins(5 * step)));
    let light = records.map(|at| glam::Vec3::new(at.global, at.beam, at.diffuse).as_dvec3());
    (light.sum::<glam::DVec3>() / 12_000.0).to_array()
}

/// Compares the record of a morning with that of the plain EPW file, at both ends of its hour.
fn assert_same_morning(text: &str) -> Weather {
    static WANTED: std::sync::LazyLock<WeatherRecord> = std::sync::LazyLock::new(|| morning(&read(&epw())));
    let weather = read(text);
    for time in ["2026-07-04T07:00Z", "2026-07-04T07:59Z"] {
        let found = weather.at(time.parse().unwrap());
        let is_near = (found.beam - 500.0).abs() < 5.0 && (found.diffuse - WANTED.diffuse).abs() < 3.0;
        assert!(is_near && (found.global - WANTED.global).abs() < 3.0, "{found:?} at {time}: {text:.300}");
    }
    weather
}

#[test]
fn every_format_puts_the_same_record_at_the_same_instant() {
    let records = rows_in_utc(365, |at| {
        let (time, Made { global, beam, diffuse, .. }) = (at.stamp(-60, "%Y%m%d:%H%M"), at);
        format!(r#",{{"time(UTC)":"{time}","T2m":5,"G(h)":{global},"Gb(n)":{beam},"Gd(h)":{diffuse},"WS10m":2}}"#)
    });
    let json = format!(
        r#"{{"inputs":{{"location":{{"latitude":47,"longitude":15,"irradiance_time_offset":0.5}}}},
        "outputs":{{"tmy_hourly":[{}]}}}}"#,
        &records[1..]
    );
    let by_pvgis = "Irradiance Time Offset (h):-0.5";
    let solar_anywhere = "0,Graz,NA,1,47,15,340,\"Data Version: 3.6 / LatLon Resolution: 0.010\"\nObservationTime(LST),\
        Global Horizontal Irradiance (GHI) W/m2,Direct Normal Irradiance (DNI) W/m2,\
        Diffuse Horizontal Irradiance (DIF) W/m2,AmbientTemperature (deg C),WindSpeed (m/s)\n";
    let pvsyst = "#TMY hourly data\n#Site,Graz\n#Latitude,47\n#Longitude,15\n#Time Zone,1\n\
        Month,Day,Hour,GHI,DNI,DHI,Tamb,WindVel\n,,,W/m2,W/m2,W/m2,deg.F,km/h\n";
    let own = "Latitude: 47° N\nLongitude: 15° E\ntimestamp,ghi,dni,dhi,temp_air,wind_speed\n";
    let in_summer_time = |at: Made| match at.start.month() {
        4..=10 => at.stamp(90, "%Y-%m-%dT%H:%M:00+02:00"),
        _ => at.stamp(30, "%Y-%m-%dT%H:%M:00+01:00"),
    };
    for text in [
        epw(),
        epw_with(by_pvgis, 0, |at| at.light()),
        epw_with(by_pvgis, 1, |at| at.light()),
        tmy3(|at| format!("{},{:02}:00", at.stamp(0, "%m/%d/%Y"), at.start.hour() + 1)),
        tmy3(|at| at.stamp(60, "%m/%d/%Y,%H:%M")),
        tmy3(|at| at.stamp(0, "%d.%m.%y,") + &at.stamp(60, "%H:%M:%S")),
        tmy3(|at| at.stamp(60, "%-d-%b-%y,%-I:%M %p")),
        pvgis(),
        format!("\u{feff}My roof\n\n{}", pvgis()).replace(',', ";").replace('.', ",").replace('\n', ";\r\n"),
        json,
        NSRDB.to_owned() + &rows(60, |at| nsrdb_row(at, 30)),
        NSRDB.to_owned() + &rows(60, |at| nsrdb_row(at, 0)),
        NSRDB.to_owned() + &rows_from(date(2021, 7, 1).into(), 365, 60, |at| nsrdb_row(at, 30)),
        solar_anywhere.to_owned() + &rows(60, |at| format!("{},{},5,2", at.stamp(60, "%m/%d/%Y %H:%M"), at.light())),
        pvsyst.to_owned() + &rows(60, |at| format!("{},{},41,7.2", at.stamp(0, "%m,%d,%H"), at.light())),
        own.to_owned() + &rows(60, |at| format!("{},{},5,2", in_summer_time(at), at.light())),
    ] {
        let weather = assert_same_morning(&text);
        assert_eq!((morning(&weather).temperature, morning(&weather).wind), (5.0, 2.0), "{text:.300}");
        assert_eq!(notes(&weather), "", "{text:.300}");
    }
}

#[test]
fn a_series_says_what_was_made_of_it() {
    let nasa = "-BEGIN HEADER-\nDates (month/day/year): 01/01/2021 through 12/31/2021 in LST\n\
        Location: Latitude  47   Longitude 15\nElevation from MERRA-2: Average for 0.5 x 0.625 degree lat/lon region = \
        340 meters\n-END HEADER-\nYEAR,MO,DY,HR,ALLSKY_SFC_SW_DWN,ALLSKY_SFC_SW_DNI,ALLSKY_SFC_SW_DIFF,T2M,WS10M\n";
    let cams = "# Latitude (positive North, ISO 19115): 47.0\n# Longitude (positive East, ISO 19115): 15.0\n\
        # Time reference: Universal time (UT)\n# Observation period;Clear sky GHI;GHI;BNI;DHI\n";
    let period = |at: Made| at.stamp(-60, "%Y-%m-%dT%H:%M:00.0/") + &at.stamp(0, "%Y-%m-%dT%H:%M:00.0");
    for (text, said) in [
        (pvgis_series(0, 365), "direct light is derived from its global and diffuse light"),
        (pvgis_series(0, 730), "holds 2.0 years"),
        (
            nasa.to_owned() + &rows(60, |at| format!("{},{},5,2", at.stamp(0, "%Y,%m,%d,%H"), at.light())),
            "no time zone",
        ),
        (
            cams.to_owned() + &rows_in_utc(365, |at| format!("{};1;{}", period(at), at.light().replace(',', ";"))),
            "20 °C",
        ),
    ] {
        let notes = notes(&assert_same_morning(&text));
        assert!(notes.contains(said), "{said}: {notes}");
    }
}

#[test]
fn records_of_any_length_and_leap_years_keep_the_year_s_light() {
    let [global, _, diffuse] = sums(&read(&epw()));
    for (minutes, year, days) in [(5, 2021, 365), (10, 2021, 365), (15, 2020, 366), (60, 2020, 366), (180, 2020, 366)] {
        for lag in [0, minutes] {
            let text = NSRDB.to_owned() + &rows_from(date(year, 1, 1).into(), days, minutes, |at| nsrdb_row(at, lag));
            let weather = read(&text);
            let found = sums(&weather);
            assert!((found[0] / global - 1.0).abs() < 0.005 && (found[2] / diffuse - 1.0).abs() < 0.005, "{minutes}");
            assert!(weather.noon_error().abs() < 0.1 && (morning(&weather).beam - 500.0).abs() < 10.0, "{minutes}");
            assert_eq!(notes(&weather).is_empty(), minutes <= 60, "{minutes}: {}", notes(&weather));
        }
    }
    let summed = |at: Made| {
        let [global, beam, diffuse] = [at.global, at.beam, at.diffuse].map(|mean| mean * at.minutes as f64 / 60.0);
        nsrdb_row(Made { global, beam, diffuse, ..at }, 0)
    };
    let in_sums = NSRDB.replace(",GHI,", ",GHI (Wh/m²),") + &rows(15, summed);
    assert!((sums(&read(&in_sums))[0] / global - 1.0).abs() < 0.005);
    assert!(notes(&read(&in_sums.replace(" (Wh/m²)", ""))).contains("each record's sum"));
}

#[test]
fn any_two_kinds_of_light_give_the_third() {
    let changes: [(WriteLight, &str); 6] = [
        (|at| format!("0,{},{}", at.beam, at.diffuse), "global light is derived"),
        (|at| format!("{},9999,{}", at.global, at.diffuse), "direct light is derived"),
        (|at| format!("{},{},", at.global, at.beam), "diffuse light is derived"),
        (|at| format!("{},{},{}", at.global, at.global - at.diffuse, at.diffuse), "that on level ground"),
        (|at| format!("{},{},{}", at.global, at.diffuse, at.beam), "swapped"),
        (|at| Made { beam: if at.start.month() == 7 { 0.0 } else { at.beam }, ..at }.light(), "records of daylight"),
    ];
    for (light, said) in changes {
        let notes = notes(&assert_same_morning(&epw_with("", 0, light)));
        assert!(notes.contains(said), "{said}: {notes}");
    }
}

#[test]
fn global_light_alone_is_split_as_by_erbs() {
    let changes: [(WriteLight, &str); 3] = [
        (|at| format!("{},0,0", at.global), "estimated from its global light (Erbs 1982)"),
        (|at| if at.start.month() == 7 { format!("{},0,0", at.global) } else { at.light() }, "records of daylight"),
        (|at| Made { beam: at.beam * 2.0, ..at }.light(), "do not add up"),
    ];
    for (light, said) in changes {
        let weather = read(&epw_with("", 0, light));
        // A clearness of 0.53 has a diffuse share of 0.595, by `pvlib.irradiance.erbs`.
        let WeatherRecord { global, beam, diffuse, .. } = morning(&weather);
        assert!((diffuse / global - 0.595).abs() < 0.01 && (beam - 0.405 * 700.0).abs() < 7.0, "{beam}, {diffuse}");
        assert!(notes(&weather).contains(said), "{said}: {}", notes(&weather));
    }
}

#[test]
fn a_short_gap_in_temperature_or_wind_is_bridged_and_a_long_one_refused() {
    let with_gap = |hours: i64| {
        let from = date(2021, 7, 4).at(7, 0, 0, 0);
        NSRDB.to_owned()
            + &rows(60, |at| {
                let is_gap = (from..from + SignedDuration::from_hours(hours)).contains(&at.start);
                let air = if is_gap { "99.9,".into() } else { format!("{},3", at.start.hour()) };
                format!("{},1,{},{air}", at.stamp(30, "%Y,%m,%d,%H,%M"), at.light())
            })
    };
    for hours in [3, 48] {
        let weather = read(&with_gap(hours));
        assert_eq!((morning(&weather).temperature, morning(&weather).wind), (8.0, 3.0));
        for name in ["air temperature", "wind speed"] {
            let said = format!("a gap of {hours} hours in the weather's {name} is bridged, at line 4427");
            assert!(notes(&weather).contains(&said), "{}", notes(&weather));
        }
    }
    let refusal = read_weather(with_gap(100).as_bytes()).unwrap_err().to_string();
    assert!(refusal.starts_with("line 4427: the air temperature has a gap of 100 hours"), "{refusal}");
}

#[test]
fn a_wrong_time_zone_is_warned_of_and_changes_no_light() {
    let weather = read(&epw_with("", 2, |at| at.light()));
    assert!(notes(&weather).contains("-2.0 h from the sun's"));
    assert_eq!(sums(&weather), sums(&read(&epw())));
}

#[test]
fn a_broken_file_is_refused_by_its_line() {
    let (epw, pvgis) = (epw(), pvgis());
    let without = |text: &str, line: usize| {
        let others = text.lines().enumerate().filter(|(index, _)| index + 1 != line);
        others.map(|(_, row)| row).collect::<Vec<_>>().join("\n")
    };
    let daily = NSRDB.to_owned() + &rows(1440, |at| nsrdb_row(at, 0));
    for (text, cause) in [
        (without(&epw, 30), "line 30: the record of 2 January, 3:00 is due here"),
        (epw.replacen(",500,", ",5000,", 1), "the direct irradiance \"5000\" is no number from -20 to 1500"),
        (
            epw_with("", 0, |at| if at.start.day() == 2 { "9999,9999,9999".into() } else { at.light() }),
            "line 36: the global",
        ),
        (epw_with("", 0, |at| format!("0,{},0", at.beam)), "only one of direct and diffuse"),
        (epw_with("", 0, |at| format!("{:.4},0,0", at.global / 1000.0)), "name its unit"),
        (epw[..epw.len() - 12].into(), "line 8763: it is cut short before the wind speed"),
        (without(&epw, 8763), "it ends at line 8762, after 8759 of"),
        (pvgis.replacen("20210101:0300", "soon", 1), "line 8: its date and time cannot be read"),
        (pvgis.replacen("20210101:0300", "20211301:0300", 1), "line 8: it has no such date"),
        (without(&pvgis, 1), "no latitude"),
        (pvgis_series(35, 1), "fixed slope of 0"),
        (daily, "1440 minutes apart"),
        (NSRDB.into(), "ends after its header"),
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
        let row = |at: Made| match at.stamp(-60, "%Y%m%d:%H%M") {
            time if time == "20210704:0700" => format!("{time};{air};{light}"),
            time => format!("{time};{air};{}", at.global),
        };
        let text = format!("{PVGIS}time(UTC);T2m;G(h)\n") + &rows_in_utc(365, row);
        assert_eq!(morning(&read(&text)).global, expected, "{light} beside {air}");
    }
}

#[test]
fn columns_may_come_in_any_order_below_titles_and_above_units() {
    let text = "1,Graz,ST,1.0,47,15,340\nMy roof\n".to_owned()
        + "Wspd (m/s),Dry-bulb (C),GHI (W/m^2),DNI (W/m^2),DHI (W/m^2),Time (HH:MM),Date (MM/DD/YYYY)\nm/s,C,W,W,W,,\n"
        + &rows(60, |at| format!("2,5,{},{}", at.light(), at.stamp(60, "%H:%M,%m/%d/%Y")));
    assert_eq!(morning(&assert_same_morning(&text)).wind, 2.0);
}
