//! A place on a summit, and a place's calendar.

use jiff::Timestamp;

use crate::support::*;

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn a_listed_summit_warns_and_snaps_to_the_top_while_a_town_stays_quiet() {
    let desk = Desk::new();
    let day = |at: &str| desk.json(&format!("point --dem @terrain/tyrol --date 2026-12-21 --at={at}"));
    let hours = |place: &serde_json::Value| place["sun_hours"].as_f64().unwrap();
    let (listed, top) = (day("11.289541,47.043885"), day("11.289541,47.043885 --summit"));
    assert!(listed["warnings"].to_string().contains("--summit"), "{}", listed["warnings"]);
    assert!(hours(&top) > hours(&listed) + 1.0 && top["elevation_m"].as_f64() > listed["elevation_m"].as_f64());
    assert_eq!(day("11.393,47.268")["warnings"].to_string(), "[]");
}

#[test]
fn a_calendar_has_each_day_s_first_and_last_sun() {
    let desk = Desk::new();
    let place = desk
        .json("point --dem sample --at=-84.2458,36.3029 --from 2026-03-28 --to 2026-03-30 --ics sun.ics --name A;B");
    let calendar = desk.text("sun.ics");
    let starts = calendar.split("\r\n").filter_map(|line| line.strip_prefix("DTSTART:"));
    let edges = place["days"].as_array().unwrap().iter().flat_map(|day| {
        let spans = day["intervals"].as_array().unwrap();
        [&spans[0]["start"], &spans[spans.len() - 1]["end"]].map(|time| time.as_str().unwrap())
    });
    let seconds = |time: &str| time.parse::<Timestamp>().unwrap().as_second();
    let errors: Vec<_> = starts.zip(edges).map(|(start, edge)| (seconds(start) - seconds(edge)).abs()).collect();
    assert!(errors.len() == 6 && errors.iter().all(|&error| error <= 1), "{errors:?}");
    assert_eq!(calendar.matches("SUMMARY:Sunset at A\\;B\r\n").count(), 3);
}

#[test]
fn a_calendar_without_a_sunrise_says_so_in_one_event() {
    let desk = Desk::new().with_flat_world();
    desk.run("point --dem flat --at=15.6,78.2 --from 2026-12-01 --to 2026-12-31 --ics sun.ics --name Hut");
    let event = "DTSTART;VALUE=DATE:20261201\r\nDTEND;VALUE=DATE:20270101\r\nSUMMARY:No direct sun at Hut\r\n";
    assert!(desk.text("sun.ics").contains(event), "{}", desk.text("sun.ics"));
}
