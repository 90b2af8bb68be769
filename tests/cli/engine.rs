//! The raster engine as a library: against lines of sight, against shapes whose answer is known, and against itself.

use std::sync::LazyLock;

use glam::{DVec2, UVec2};
use shadecast::{
    block_on,
    geo::{Area, Degrees, LonLat, Mercator, texels_at},
    jiff::tz::Offset,
    sight::*,
    sun::{Panel, Sun},
    terrain::{OpenOptions, Terrain, Under},
};

use crate::{cells::*, support::*};

const ALPS: LonLat = LonLat { lon: 11.0, lat: 47.0 };

/// In the sample, on the edge between two blocks.
const HILLS: LonLat = LonLat { lon: -84.375, lat: 36.3 };

static SAMPLE: LazyLock<Terrain> =
    LazyLock::new(|| block_on(Terrain::open("sample", &OpenOptions::default())).unwrap());

#[test]
fn a_raster_equals_its_pieces_in_every_measure_and_on_any_grid() {
    let day = Schedule::new(span("2026-12-21T05:00Z", "2026-12-22T05:00Z"), Some(90.0)).unwrap();
    let measures = [
        (Measure::Hours(year().by_month()), 0.0),
        (Measure::Hours(day.clone()), 0.0),
        (Measure::Energy(year(), Sky::default()), 0.0),
        (Measure::SkyView, 15.0),
        (Measure::Light(day), 0.0),
    ];
    // The last has large cells, which hold means.
    let grids: [&dyn Fn(UVec2, u32) -> Cells; 3] = [
        &|first, side| {
            let corner = HILLS.to_mercator().0 + (first.as_dvec2() - 9.3) / texels_at(10);
            Grid { area: Area::between(corner, corner + f64::from(side) / texels_at(10)), size: UVec2::splat(side) }
                .into()
        },
        &|first, side| turned(HILLS, (first.as_dvec2() - 9.0) * DVec2::new(100.0, -100.0), 100.0, side),
        &|first, side| turned(HILLS, (first.as_dvec2() - 9.0) * DVec2::new(400.0, -400.0), 400.0, side),
    ];
    for (index, (measure, height)) in measures.into_iter().enumerate() {
        for grid in [grids[0], grids[1 + index % 2]] {
            let (whole, bands) =
                (values(&SAMPLE, grid(UVec2::ZERO, 20), measure.clone(), height), measure.bands().len());
            let piece = values(&SAMPLE, grid(UVec2::new(7, 11), 6), measure.clone(), height);
            let cut = whole.chunks(20 * bands).skip(11).take(6).flat_map(|row| &row[7 * bands..13 * bands]);
            assert!(cut.map(|value| value.to_bits()).eq(piece.iter().map(|value| value.to_bits())), "{index}");
            assert!(share(&piece, |value| value.is_finite()) > 0.5 && piece.iter().any(|&value| value != piece[0]));
        }
    }
}

#[test]
fn a_row_of_texels_has_the_values_of_its_single_columns_in_every_strip() {
    let day = Measure::Hours(Schedule::new(span("2026-06-21T05:00Z", "2026-06-22T05:00Z"), Some(60.0)).unwrap());
    for (zoom, measure, height) in
        [(11, day.clone(), 0.0), (15, day, 0.0), (11, Measure::SkyView, 0.0), (14, Measure::SkyView, 9.0)]
    {
        let corner = HILLS.to_mercator().0 - DVec2::new(20.3, 40.6) / texels_at(zoom);
        let grid = Grid { area: Area::between(corner, corner + 100.0 / texels_at(zoom)), size: UVec2::splat(100) };
        let mut settings = RasterSettings::default();
        (settings.height, settings.zoom) = (height, Some(zoom));
        let raster = SunRaster::new(&SAMPLE, grid, measure, settings).unwrap();
        let bits = |raster: &SunRaster| block_on(raster.values(|_| {})).unwrap().into_iter().map(f32::to_bits);
        let whole: Vec<_> = bits(&raster).collect();
        for column in [3, 57, 99] {
            let own = bits(&raster.part(UVec2::new(column, 0), UVec2::new(1, 100)).unwrap());
            assert!(own.eq(whole.iter().copied().skip(column as usize).step_by(100)), "zoom {zoom}, column {column}");
        }
        assert!(whole.iter().any(|&value| value != whole[0]));
    }
}

#[test]
fn cells_far_finer_than_the_terrain_take_one_zoom_less_and_still_have_the_hours_of_lines_of_sight() {
    let (zoom, whole) = (SAMPLE.coverage().max_zoom + 3, span("2026-01-01T00:00Z", "2027-01-01T00:00Z"));
    let cells = Cells::from(square(LonLat { lon: -84.25, lat: 36.28 }.to_mercator(), 4, zoom));
    let raster = SunRaster::new(&SAMPLE, cells.clone(), Measure::Hours(year()), RasterSettings::default()).unwrap();
    let truth = places(&SAMPLE, &cells, 0.0).into_iter().map(|place| hours_of(&place, &[whole]));
    let error = error(&block_on(raster.values(|_| {})).unwrap(), truth);
    assert!(raster.zoom() == zoom - 1 && error < 0.0005, "zoom {}: {error}", raster.zoom());
}

#[test]
fn hours_are_those_of_lines_of_sight_by_month_within_clock_times_and_at_a_height() {
    let cells = turned(LonLat { lon: -84.25, lat: 36.28 }, DVec2::ZERO, 60.0, 5);
    let (winter, clock) = (span("2026-01-01T05:00Z", "2026-03-01T05:00Z"), |_| Offset::from_seconds(-18_000).unwrap());
    let mornings: ClockHours = "07:00-11:00".parse().unwrap();
    let schedule = Schedule::new(winter, None).unwrap().on_clock(clock).between(mornings).unwrap().by_month();
    let spans = mornings.spans(winter, clock).unwrap();
    let mut sums = Vec::new();
    for height in [0.0, 60.0] {
        let ours = values(&SAMPLE, cells.clone(), Measure::Hours(schedule.clone()), height);
        let months = |place: Place| [&spans[..31], &spans[31..]].map(|days| hours_of(&place, days));
        let error = error(&ours, places(&SAMPLE, &cells, height).into_iter().flat_map(months));
        assert!(ours.len() == 50 && error < 0.0004, "{height}: {error}");
        sums.push(ours.iter().sum::<f32>());
    }
    assert!(sums[1] > sums[0] * 1.03, "{sums:?}");
}

#[test]
fn a_year_among_houses_is_that_of_lines_of_sight() {
    let house = |at: DVec2| (at / 30.0).fract_gl().max_element() < 0.55 && at.length() < 100.0;
    let town = analytic(ALPS, 17, move |at| if house(at) { 512.0 + 3.0 * (at.x / 30.0).floor() } else { 500.0 });
    let (cells, whole) =
        (turned(ALPS, DVec2::new(-10.0, 10.0), 0.8, 40), span("2026-01-01T00:00Z", "2027-01-01T00:00Z"));
    let ours = values(&town, cells.clone(), Measure::Hours(year()), 0.0);
    let some =
        (0..1600).step_by(53).map(|index| (ours[index as usize], cells.centre(UVec2::new(index % 40, index / 40))));
    let (ours, some): (Vec<_>, Vec<_>) = some.unzip();
    let survey = |at| hours_of(&block_on(Place::survey(&town, at, &Options::default())).unwrap(), &[whole]);
    let error = error(&ours, some.into_iter().map(survey));
    assert!(error < 0.005, "{error}");
}

#[test]
fn first_and_last_light_are_the_ends_of_a_places_intervals_on_its_clock() {
    let cells = turned(LonLat { lon: -84.25, lat: 36.28 }, DVec2::ZERO, 60.0, 4);
    let day = span("2026-12-21T05:00Z", "2026-12-22T05:00Z");
    let schedule =
        Schedule::day("2026-12-22T03:00Z".parse().unwrap(), |_| Offset::from_seconds(-18_000).unwrap(), None);
    let ours = values(&SAMPLE, cells.clone(), Measure::Light(schedule.unwrap()), 0.0);
    let ends = places(&SAMPLE, &cells, 0.0).into_iter().flat_map(|place| {
        let spans = place.intervals(day).unwrap();
        [spans[0].start, spans[spans.len() - 1].end].map(|end| Span { end, ..day }.hours() * 60.0)
    });
    assert!(share(ours.iter().zip(ends), |(&ours, truth)| (f64::from(ours) - truth).abs() <= 2.0) == 1.0, "{ours:?}");
}

#[test]
fn a_slope_gathers_what_a_panel_of_its_tilt_does_although_the_grid_is_turned() {
    for (rise, azimuth) in [(DVec2::new(0.0, 0.5), 180.0), (DVec2::new(0.5, 0.0), 270.0), (DVec2::new(0.0, -0.5), 0.0)]
    {
        let slope = analytic(ALPS, 12, move |at| 1700.0 + at.dot(rise).clamp(-400.0, 400.0));
        let cells = turned(ALPS, DVec2::ZERO, 30.0, 1);
        let panel = Panel::new(Degrees::from_radians(0.5f64.atan()), Degrees(azimuth));
        let truth = places(&slope, &cells, 0.0)[0].energy(&panel, 2026).unwrap().shaded;
        let months = values(&slope, cells.clone(), Measure::Energy(year().by_month(), Sky::default()), 0.0);
        let parts = values(&slope, cells, Measure::Energy(year(), Sky::default()), 0.0);
        assert!(error(&months, truth.into_iter()) < 0.0013, "{azimuth}: {months:?} {truth:?}");
        assert!(error(&parts[..1], [truth.iter().sum()].into_iter()) < 0.0013, "{azimuth}: {parts:?}");
        assert!(
            parts[0] == parts[1..].iter().sum::<f32>() && parts[1] > parts[2] && parts[2] > parts[3] && parts[3] > 0.0
        );
    }
}

#[test]
fn the_floor_of_a_30_degree_bowl_sees_three_quarters_of_the_sky_and_under_a_canopy_none() {
    let bowl = analytic(ALPS, 12, |at| ((at.length() - 1000.0) * 2.0 * 30f64.to_radians().tan()).clamp(0.0, 1154.7));
    let cell = turned(ALPS, DVec2::new(-15.0, 15.0), 30.0, 1);
    assert!((values(&bowl, cell.clone(), Measure::SkyView, 0.0)[0] - 0.75).abs() < 0.002);
    let wood = bowl.with_heights(&analytic(ALPS, 12, |_| 20.0), Under::Ground);
    let [below, above] = [2.0, 25.0].map(|height| values(&wood, cell.clone(), Measure::SkyView, height)[0]);
    assert!(below < 1e-6 && (above - 0.75).abs() < 0.0035, "{below} {above}");
}

#[test]
fn level_ground_has_the_same_year_as_a_place_from_the_tropics_to_the_arctic_and_at_any_zoom() {
    let whole = span("2026-01-01T00:00Z", "2027-01-01T00:00Z");
    for (lat, zoom) in [(3.0, 12), (-40.0, 5), (79.0, 9)] {
        let place = LonLat { lon: 179.99, lat };
        let (sea, cells) = (analytic(place, zoom, |_| 0.0), Cells::from(square(place.to_mercator(), 2, zoom)));
        let ours = values(&sea, cells.clone(), Measure::Hours(year()), 0.0);
        let error = error(&ours, places(&sea, &cells, 0.0).iter().map(|place| hours_of(place, &[whole])));
        assert!(error < 0.0012, "{lat}: {error}");
    }
}

#[test]
fn large_cells_hold_the_mean_of_fine_terrain_and_a_mask_keeps_their_centres() {
    // Ridges with flanks of 30°, which averaged heights would flatten.
    let ridges = analytic(ALPS, 12, |at| 600.0 + 30f64.to_radians().tan() * (at.y.rem_euclid(800.0) - 400.0).abs());
    let noon = Sun::at("2026-12-21T11:14Z".parse().unwrap()).unwrap();
    let slope = noon.position(ALPS, 700.0).altitude.radians().tan();
    let made = |soft, zoom| {
        let mut settings = RasterSettings::default();
        settings.zoom = Some(zoom);
        let grid = square(Mercator(ALPS.to_mercator().0), 24, 7);
        let raster = SunRaster::new(&ridges, grid, Measure::Shade { sun: noon, soft }, settings).unwrap();
        (block_on(raster.values(|_| {})).unwrap(), block_on(raster.warnings()).unwrap())
    };
    let (means, warnings) = made(true, 12);
    let lit = 2.0 * slope / (slope + 30f64.to_radians().tan()) / 2.0;
    assert!(means.iter().all(|&mean| (f64::from(mean) - lit).abs() < 0.06) && warnings.is_empty(), "{lit} {means:?}");
    assert!(made(false, 12).0.iter().all(|&light| light == 0.0 || light == 1.0));
    assert!(made(true, 7).1[0].contains("too sunny; give zoom 12"));
}

#[test]
fn a_worldwide_service_is_read_at_its_real_resolution_as_far_as_the_tile_limit_allows() {
    let world = analytic(ALPS, 15, |_| 0.0);
    let zoom = |pixels| {
        SunRaster::new(&world, square(ALPS.to_mercator(), pixels, 9), Measure::SkyView, Default::default())
            .unwrap()
            .zoom()
    };
    assert_eq!([zoom(1000), zoom(3000), zoom(20_000)], [12, 11, 9]);
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn a_month_alone_and_as_a_band_has_the_hours_of_a_place_whose_sun_runs_along_its_slope() {
    let tyrol = block_on(Terrain::open(shared("terrain/tyrol").to_str().unwrap(), &OpenOptions::default())).unwrap();
    let cell = turned(LonLat { lon: 11.41173, lat: 47.326277 }, DVec2::new(-15.0, 15.0), 30.0, 1);
    let december = span("2026-12-01T00:00Z", "2027-01-01T00:00Z");
    let truth = hours_of(&places(&tyrol, &cell, 0.0)[0], &[december]);
    let alone = values(&tyrol, cell.clone(), Measure::Hours(Schedule::new(december, None).unwrap()), 0.0)[0];
    let band = values(&tyrol, cell, Measure::Hours(year().by_month()), 0.0)[11];
    let minutes_a_day = [alone, band].map(|hours| (f64::from(hours) - truth).abs() * 60.0 / 31.0);
    assert!(minutes_a_day.iter().all(|&minutes| minutes < 2.0), "{truth}: {alone}, {band}");
}
