//! The sun and the moon on a summit. `scripts/check-align.py` holds the same answers against JPL's ephemeris.

use glam::DVec2;
use jiff::{SignedDuration, Timestamp};
use shadecast::{
    block_on,
    geo::{Degrees, LonLat, OPTICAL_RADIUS},
    sight::{Alignment, Alignments, Options, Passage, Span, Summit, Target, Viewpoint},
    sun::{Body, Moon, Sun, SunPosition},
    terrain::Terrain,
};

use crate::support::*;

const PEAK: LonLat = LonLat { lon: 11.0, lat: 47.0 };
const EYE: f64 = 1.6;

/// A cone 900 m above a plain. A bank 150 m high runs north from 5 km east of it, and a hill stands 4 km south of it.
fn land(at: DVec2) -> f64 {
    let cone = 900.0 - 0.8 * at.length();
    let bank = 150.0 - 0.5 * (at.x - 5000.0).abs() - (-at.y).max(0.0);
    let hill = 100.0 - 0.2 * at.distance(DVec2::new(0.0, -4000.0));
    500.0 + cone.max(bank).max(hill).max(0.0)
}

fn place(east: f64, north: f64) -> LonLat {
    offset(PEAK, DVec2::new(east, north)).to_lon_lat()
}

fn scene() -> (Terrain, Target, Options) {
    let mut options = Options::default();
    options.height = EYE;
    (analytic(PEAK, 12, land), Target::above_sea(PEAK, 1400.0).unwrap(), options)
}

fn days(first: &str, count: i64) -> Span {
    let start: Timestamp = format!("{first}T00:00Z").parse().unwrap();
    Span { start, end: start + SignedDuration::from_hours(24 * count) }
}

fn altitude(rise: f64, distance: f64) -> f64 {
    (rise / distance - distance / (2.0 * OPTICAL_RADIUS)).atan().to_degrees()
}

/// Where the top is seen from a spot, and the degrees by which the true land, metre by metre, rises above that.
fn brute_force(spot: LonLat) -> (SunPosition, f64) {
    let from = metres_from(PEAK, spot.to_mercator());
    let (eye, distance) = (land(from) + EYE, metres_from(spot, PEAK.to_mercator()).length().midpoint(from.length()));
    let top = altitude(1400.0 - eye, distance);
    let ground = |metres: f64| altitude(land(from * (1.0 - metres / distance)) - eye, metres);
    let highest = (1..distance as u32).map(|metres| ground(metres.into())).fold(f64::MIN, f64::max);
    // A straight line on the Mercator square leaves a great circle by half of the meridians' convergence.
    let azimuth = (-from.x).atan2(-from.y).to_degrees() + (spot.lon - PEAK.lon) / 2.0 * PEAK.lat.to_radians().sin();
    (SunPosition { altitude: Degrees(top), azimuth: Degrees(azimuth) }, highest - top)
}

fn seen(body: Body, time: Timestamp, spot: LonLat) -> SunPosition {
    let eye = land(metres_from(PEAK, spot.to_mercator())) + EYE;
    match body {
        Body::Sun => Sun::at(time).unwrap().position(spot, eye),
        Body::Moon => Moon::at(time).unwrap().position(spot, eye),
    }
}

fn assert_true(body: Body, found: &Alignment) {
    let (toward, covered) = brute_force(found.at);
    let miss = seen(body, found.time, found.at).separation(toward).0;
    assert!(miss < 0.027 && covered <= 0.0, "{body} misses by {miss}°, covered by {covered}°: {found:?}");
}

#[test]
fn every_date_is_true_and_none_is_missed() {
    let ((terrain, target, options), spot, year) = (scene(), place(3000.0, 1200.0), days("2026-01-01", 365));
    for body in [Body::Sun, Body::Moon] {
        let found = block_on(Alignments::dates(&terrain, (body, target), (spot, 150.0), year, &options)).unwrap();
        found.iter().for_each(|each| assert_true(body, each));
        assert!(found.iter().count() >= 4 && found.iter().all(|each| each.at.distance(spot) < 151.0), "{found:?}");

        // Whenever the body comes within half a degree, a walk of some 30 m puts it on the top.
        let toward = brute_force(spot).0;
        let (mut time, mut passes) = (year.start, 0);
        while time < year.end {
            let apart = seen(body, time, spot).separation(toward).0;
            let is_listed = found.iter().any(|each| each.time.duration_since(time).abs().as_mins() < 30);
            assert!(apart > 0.5 || is_listed, "{body} at {time}");
            passes += usize::from(apart <= 0.5);
            time += SignedDuration::from_secs((240.0 * (apart - 0.5)).max(60.0) as i64);
        }
        assert!(passes > 0);
    }
}

#[test]
fn a_line_is_true_at_every_minute_and_leaves_out_the_ground_behind_a_bank() {
    let (terrain, target, options) = scene();
    for (body, date) in [(Body::Sun, "2026-02-20"), (Body::Moon, "2026-09-20")] {
        let found = block_on(Alignments::line(&terrain, (body, target), 30_000.0, days(date, 1), &options)).unwrap();
        found.iter().for_each(|each| assert_true(body, each));
        let eastings: Vec<_> = found.iter().map(|each| metres_from(PEAK, each.at.to_mercator()).x).collect();
        assert!(eastings.len() > 300 && found.stretches.len() > 1 && found.reason.is_none(), "{body}");
        assert!(
            eastings.iter().any(|&east| east > 7000.0) && !eastings.iter().any(|east| (5050.0..5800.0).contains(east))
        );
    }
}

#[test]
fn an_empty_answer_names_its_cause() {
    let (terrain, target, options) = scene();
    let reason = |target: Target, spot: LonLat| {
        let search = Alignments::dates(&terrain, (Body::Sun, target), (spot, 100.0), days("2026-01-01", 365), &options);
        let found = block_on(search).unwrap();
        assert_eq!(found.iter().count(), 0);
        found.reason.unwrap()
    };
    assert!(reason(target, place(5300.0, 1500.0)).contains("hidden by ground"));
    assert!(reason(target, place(0.0, -2500.0)).contains("comes no nearer"));
    let flank = Target::above_sea(place(500.0, 0.0), 1005.0).unwrap();
    assert!(reason(flank, place(3000.0, 0.0)).contains("does not stand against the sky"));
}

#[test]
fn a_rounded_top_gives_way_to_the_crest_that_is_seen() {
    let terrain = analytic(PEAK, 12, |at| 500.0 + (900.0 - at.length_squared() / 1500.0).max(0.0));
    let (options, spot) = (scene().2, place(2500.0, 600.0));
    let dates = |target| {
        block_on(Alignments::dates(&terrain, (Body::Sun, target), (spot, 100.0), days("2026-01-01", 365), &options))
    };
    let [top, crest] = [None, Some(spot)]
        .map(|spot| block_on(Target::on_summit(&terrain, place(60.0, -70.0), spot, &options)).unwrap());
    assert!(top.at.distance(PEAK) < 20.0 && dates(top).unwrap().reason.unwrap().contains("hidden"));
    // The tangent from the eye touches the paraboloid 277 m from its axis.
    assert!((crest.at.distance(PEAK) - 277.0).abs() < 8.0, "{crest:?}");
    // The line of that day passes the spot, and from there the sun goes behind the hill.
    let when = *dates(crest).unwrap().iter().next().unwrap();
    let around =
        Span { start: when.time - SignedDuration::from_secs(40), end: when.time + SignedDuration::from_secs(40) };
    let line = block_on(Alignments::line(&terrain, (Body::Sun, top), 30_000.0, around, &options)).unwrap();
    assert!(line.iter().any(|spot| spot.at.distance(when.at) < 25.0), "{line:?} {when:?}");
    assert!(line.iter().all(|spot| spot.target.at.distance(crest.at) < 15.0), "{line:?} {crest:?}");
    assert_eq!(when.passage, Passage::Set);
}

#[test]
fn a_summit_is_found_beside_a_top_and_not_on_a_slope_or_a_plain() {
    let (terrain, _, options) = scene();
    let near = |east, north| block_on(Summit::near(&terrain, place(east, north), &options)).unwrap();
    let top = near(70.0, -40.0).unwrap();
    assert!(top.at.distance(PEAK) < 20.0 && top.elevation > 1384.0);
    assert!(near(500.0, 0.0).is_none() && near(-3000.0, 0.0).is_none());
}

#[test]
fn a_panorama_has_each_ridge_at_its_distance_and_names_only_what_is_in_sight() {
    let (terrain, _, options) = scene();
    let view = block_on(Viewpoint::survey(&terrain, place(0.0, -8000.0), 510.0, &options)).unwrap();
    let (top, distance) = view.sighting(PEAK).unwrap();
    // That far away texels are 52 m wide. The nearest to the tip may lie 37 m from it, and so 30 m lower.
    let tip = altitude(860.0, 8000.0)..altitude(890.0, 8000.0);
    assert!(tip.contains(&top.altitude.0), "{top:?}");
    assert!((distance - 8000.0).abs() < 6.0, "{distance}");
    assert!(view.sighting(place(0.0, 3000.0)).is_none() && view.sighting(place(0.0, -2500.0)).is_none());

    let north = &block_on(view.ridges())[..Viewpoint::BANDS];
    let has = |metres: f32, rise: f64| {
        let degrees = altitude(rise, metres.into()) as f32;
        north.iter().any(|ridge| (ridge.distance - metres).abs() < 60.0 && (ridge.altitude - degrees).abs() < 0.1)
    };
    assert!(has(4000.0, 90.0) && has(8000.0, 875.0) && north.is_sorted_by_key(|ridge| ridge.altitude), "{north:?}");
}

#[test]
fn the_command_prints_a_line_and_writes_it_as_gpx() {
    let desk = Desk::new().with_flat_world();
    let words = "align --dem sample --target=-84.25,36.3 --target-height 150 --date 2026-12-21";
    let answer = desk.json(&format!("{words} -o line.gpx"));
    let spots = answer["alignments"].as_array().unwrap();
    assert!(spots.len() > 100 && spots.iter().all(|spot| spot["time"].as_str().unwrap().ends_with(":00-05:00")));
    assert_eq!(desk.text("line.gpx").matches("<trkpt").count(), spots.len());
    assert!(
        desk.text("line.gpx").contains("<name>2026-12-21 12:00:00</name>") && desk.run(words).0.contains("golden hour")
    );
    desk.run("markers line.gpx --dem sample --time 2026-12-21T12:00 -o spots.csv");

    let night = desk.json("align --dem flat --target=20,80 --target-height 100 --date 2026-12-21");
    assert_eq!(night["reason"], "in this period the sun does not shine on the target");
    desk.refuses("align --dem sample --target=-84.25,36.3", 2, "--date");
    desk.refuses("align --dem sample --target=0,0 --date 2026-12-21", 1, "has no elevation");
    desk.refuses(&format!("{words} --body mars"), 2, "'sun' or 'moon'");
    desk.refuses(&format!("{words} --at=-80,30"), 2, "200 km");
    desk.refuses("align --dem sample --target=-84.25,36.3 --from 2026-01-01 --to 2026-02-01", 2, "two days at most");
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn the_line_of_the_moon_on_nockspitze_passes_innsbruck_and_the_sun_only_grazes_serles() {
    let (desk, tyrol) = (Desk::new(), "align --dem @terrain/tyrol --summit");
    let moon = format!("{tyrol} --target=11.32497,47.19193 --body moon --date 2027-02-27");
    let (when, line) = (desk.json(&format!("{moon} --at=11.3931,47.2681")), desk.json(&moon));
    let place =
        |found: &serde_json::Value| LonLat { lon: found["lon"].as_f64().unwrap(), lat: found["lat"].as_f64().unwrap() };
    let apart =
        line["alignments"].as_array().unwrap().iter().map(|found| place(found).distance(place(&when["nearby"][0])));
    assert!(apart.fold(f64::MAX, f64::min) < 80.0);

    // Each passage is held against the skyline of its own spot.
    let line = desk.json(&format!("{tyrol} --target=11.381348,47.123961 --date 2026-12-21"));
    let mut passages = Vec::new();
    for found in
        line["alignments"].as_array().unwrap().iter().filter(|found| found["time"].as_str().unwrap().contains("0:00+"))
    {
        let (at, time) = (place(found), found["time"].as_str().unwrap().parse::<Timestamp>().unwrap());
        let day =
            desk.json(&format!("point --dem @terrain/tyrol --at={},{} --height 1.6 --date 2026-12-21", at.lon, at.lat));
        let is_lit = |minutes| {
            let instant = |text: &serde_json::Value| text.as_str().unwrap().parse::<Timestamp>().unwrap();
            let spans = day["days"][0]["intervals"].as_array().unwrap();
            spans.iter().any(|span| {
                (instant(&span["start"])..instant(&span["end"])).contains(&(time + SignedDuration::from_mins(minutes)))
            })
        };
        let expected = [["glimpse", "rise"], ["set", "graze"]][usize::from(is_lit(-3))][usize::from(is_lit(3))];
        passages.push((found["passage"].as_str().unwrap().to_owned(), expected));
    }
    assert!(share(&passages, |(ours, theirs)| ours == theirs) >= 0.9, "{passages:?}");
    assert!(passages.iter().any(|(ours, _)| ours == "graze"), "{passages:?}");
}
