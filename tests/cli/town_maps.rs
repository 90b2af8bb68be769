//! Maps among outlines, models and trees, which are met exactly whatever the size of the cells.

use glam::{DVec2, UVec2};
use serde_json::{Value, json};
use shadecast::{
    block_on,
    sight::*,
    sun::Panel,
    terrain::{Buildings, Foliage, Terrain, Trees},
};

use crate::{cells::*, plot::*, support::*};

fn with(buildings: &[Value], trees: &[Value]) -> Terrain {
    let ground =
        analytic(MIDDLE, 12, |at| 400.0 + 0.03 * at.y.clamp(-900.0, 900.0) + 0.2 * (-at.x - 2000.0).clamp(0.0, 1500.0));
    let town = ground.with_buildings(Buildings::from_geojson("b", collection(buildings).as_bytes(), None).unwrap());
    if trees.is_empty() {
        return town;
    }
    town.with_trees(Trees::from_geojson("t", collection(trees).as_bytes()).unwrap(), Foliage::default()).unwrap()
}

/// Blocks, a garden wall, a canopy, a house with a pitched roof, an arch, and trees of both kinds, below a mountain.
pub fn quarter() -> Terrain {
    let buildings = [
        rectangle([-40.0, -32.0, 10.0, -20.0], json!({ "height": 18 })),
        rectangle([18.0, -25.0, 30.0, 30.0], json!({ "height": 11 })),
        rectangle([-30.0, -8.2, -5.0, -7.8], json!({ "height": 2 })),
        rectangle([-4.0, 3.0, 9.0, 12.0], json!({ "height": 6, "min_height": 5 })),
        rectangle([-32.0, 14.0, -18.0, 24.0], json!({ "height": 9, "roof_rise": 4 })),
        model(&[solid([-16.0, 26.0, -2.0], [-14.0, 30.0, 7.0]), solid([-16.0, 26.0, 7.0], [6.0, 30.0, 8.0])]),
    ];
    let trees = [
        point(-12.0, 2.0, json!({ "height": 14, "diameter_crown": 8 })),
        point(11.0, -9.0, json!({ "height": 12, "diameter_crown": 5, "leaf_cycle": "evergreen" })),
        rectangle([-70.0, -20.0, -45.0, 20.0], json!({ "height": 16 })),
    ];
    with(&buildings, &trees)
}

pub fn around_the_middle(cell: f64, side: u32) -> Cells {
    turned(MIDDLE, DVec2::new(-0.5, 0.5) * cell * f64::from(side) + 0.13, cell, side)
}

/// The hours of the place at each cell's centre. It is NaN inside a building.
fn hours_of_places(terrain: &Terrain, cells: &Cells, period: Span, height_from: HeightFrom) -> Vec<f64> {
    let (side, mut options) = (cells.size().x, Options::default());
    options.height_from = height_from;
    let site = |index: usize| {
        let places = vec![cells.centre(UVec2::new(index as u32 % side, index as u32 / side))];
        Site { places, height: 0.0, facing: None, period: 0 }
    };
    let periods = [vec![period]];
    let found = exposures(terrain, ((side * side) as usize, site), &periods, 0.0, &options, |_| {});
    block_on(found).unwrap().sites.iter().map(|site| site.hours).collect()
}

#[test]
fn a_day_is_that_of_places_in_small_and_large_cells_from_the_roofs_and_from_the_ground() {
    let (quarter, period) = (quarter(), day("2026-03-21"));
    for (cell, side, height_from) in [
        (2.0, 24, HeightFrom::Surface),
        (10.0, 12, HeightFrom::Surface),
        (40.0, 5, HeightFrom::Surface),
        (3.0, 22, HeightFrom::Ground),
    ] {
        let cells = around_the_middle(cell, side);
        let ours =
            all_of(&raster(&quarter, cells.clone(), hours_in(period), |settings| settings.height_from = height_from));
        let pairs: Vec<_> = ours.into_iter().zip(hours_of_places(&quarter, &cells, period, height_from)).collect();
        // A place inside a building has no sun, and a cell there no value.
        let is_near = |&(ours, truth): &(f32, f64)| (f64::from(ours.max(0.0)) - truth).abs() <= 5.0 / 60.0;
        println!("cells of {cell} m: {:.1}% within 5 minutes", 100.0 * share(&pairs, is_near));
        assert!(
            share(&pairs, is_near) >= 0.99,
            "{cell}: {:?}",
            pairs.iter().filter(|pair| !is_near(pair)).collect::<Vec<_>>()
        );
    }
}

#[test]
fn a_year_beneath_crowns_and_raised_parts_is_that_of_places() {
    let (quarter, cells, whole) =
        (quarter(), around_the_middle(6.0, 11), span("2026-01-01T00:00Z", "2027-01-01T00:00Z"));
    let ours =
        all_of(&raster(&quarter, cells.clone(), hours_in(whole), |settings| settings.height_from = HeightFrom::Ground));
    let ours: Vec<_> = ours.into_iter().map(|hours| hours.max(0.0)).collect();
    let error = error(&ours, hours_of_places(&quarter, &cells, whole, HeightFrom::Ground).into_iter());
    println!("a year in the quarter: {:.2}% of the mean", 100.0 * error);
    assert!(error < 0.006, "{error}");
}

#[test]
fn the_ground_has_no_value_inside_an_outline_or_a_model_but_has_one_under_a_canopy_or_an_arch() {
    let quarter = quarter();
    let has_value = |(east, north)| {
        let cell = square(offset(MIDDLE, DVec2::new(east, north)), 1, 18);
        let raster = raster(&quarter, cell, Measure::SkyView, |settings| settings.height_from = HeightFrom::Ground);
        let window =
            block_on(futures::TryStreamExt::try_collect::<Vec<_>>(raster.windows(|_| true, |_| {}))).unwrap().remove(0);
        assert_eq!(window.unknown, 0);
        window.values[0] > 0.0
    };
    assert_eq!([(0.0, -25.0), (-25.0, 20.0), (-15.0, 28.0)].map(has_value), [false; 3]);
    assert_eq!([(2.0, 7.0), (-5.0, 28.0), (-12.0, 2.0)].map(has_value), [true; 3]);
}

#[test]
fn each_cell_of_a_roof_has_the_energy_of_a_panel_on_its_own_face() {
    let house = with(&[rectangle([-7.0, -5.0, 7.0, 5.0], json!({ "height": 9, "roof_rise": 4 }))], &[]);
    for (north, azimuth) in [(-4.8, 180.0), (-0.2, 180.0), (4.8, 0.0)] {
        let cell = Cells::from(square(offset(MIDDLE, DVec2::new(6.8, north)), 1, 16));
        let panel = Panel::new(shadecast::geo::Degrees::from_radians(0.8f64.atan()), shadecast::geo::Degrees(azimuth));
        let truth: f64 = places(&house, &cell, 0.0)[0].energy(&panel, 2026).unwrap().shaded.iter().sum();
        let ours = values(&house, cell, Measure::Energy(year(), Sky::default()), 0.0)[0];
        assert!((f64::from(ours) / truth - 1.0).abs() < 0.005, "{north}: {ours} for {truth}");
    }
}

#[test]
fn a_tower_three_kilometres_away_casts_its_shadow_and_trees_theirs_as_far_as_for_a_place() {
    let tower = rectangle([-150.0, -3100.0, 150.0, -3000.0], json!({ "height": 990 }));
    let wood = |north: f64| {
        rectangle([800.0, north - 100.0, 1150.0, north], json!({ "height": 150, "leaf_cycle": "evergreen" }))
    };
    let (cell, period) = (around_the_middle(20.0, 1), day("2026-12-21"));
    let open = values(&with(&[], &[]), cell.clone(), hours_in(period), 0.0)[0];
    for (terrain, is_shaded) in [
        (with(&[rectangle([2000.0, -2300.0, 2400.0, -2000.0], json!({ "height": 600 })), tower], &[]), true),
        (with(&[], &[wood(-700.0)]), true),
        (with(&[], &[wood(-1700.0)]), false),
    ] {
        let ours = values(&terrain, cell.clone(), hours_in(period), 0.0)[0];
        let truth = hours_of_places(&terrain, &cell, period, HeightFrom::Auto)[0];
        assert!(
            (f64::from(ours) - truth).abs() < 0.06 && (open - ours > 0.1) == is_shaded,
            "{open}: {ours} for {truth}"
        );
    }
}

#[test]
fn a_raster_among_things_equals_its_parts() {
    for measure in [Measure::SkyView, Measure::Hours(Schedule::new(day("2026-03-21"), Some(30.0)).unwrap())] {
        let raster = raster(&quarter(), around_the_middle(2.0, 36), measure, |_| ());
        assert!(equals_its_part(&raster, UVec2::new(9, 14), UVec2::new(13, 18)));
    }
}

#[test]
fn a_map_counts_from_the_ground_on_the_command_line_but_never_from_the_sea() {
    let desk = desk_with(&[rectangle([-5.0, -5.0, 5.0, 5.0], json!({ "height": 7, "min_height": 6 }))]);
    let words = format!(
        "hours --dem flat --buildings town.geojson {} --span 0.003 --size 3x3 --date 2026-06-21 -o a.tif",
        at(0.0, 0.0)
    );
    let hours = ["surface", "ground"]
        .map(|from| (desk.run(&format!("{words} --height-from {from}")), desk.floats("a.tif")[4]).1);
    let beneath =
        crate::plot::hours("2026-06-21", |sun| f64::from((sun.truncate() * 6.0 / sun.z).abs().max_element() > 5.0));
    assert!(hours[0] > 15.7 && (f64::from(hours[1]) - beneath).abs() < 0.05, "{hours:?}, {beneath}");
    desk.refuses(&format!("{words} --height-from sea"), 2, "surface, ground");
}
