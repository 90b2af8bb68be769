//! Rasters that show walls: maps and places on the data's own cells.

use glam::{DVec2, UVec2};
use shadecast::{
    block_on,
    geo::LonLat,
    sight::*,
    terrain::{Terrain, Under},
};

use crate::{cells::*, support::*};

/// Near 11° east and 47° north, 1.5° off true north.
pub const UTM: (&str, DVec2) = ("EPSG:32632", DVec2::new(652_000.0, 5_207_000.0));

fn is_roof(column: u32, row: u32) -> bool {
    (15..25).contains(&column) && (15..25).contains(&row)
}

/// Houses with pitched roofs on rolling ground, in cells of 2 m.
pub fn village() -> (Terrain, Cells) {
    surveyed(UTM.0, UTM.1, 2.0, 72, |column, row| {
        let ground = 500.0 + 3.0 * (column as f32 / 9.0).sin() + 0.1 * row as f32;
        let roof = 6.0 + (column / 12 * 7 + row / 10 * 3) as f32 % 9.0 - (column as f32 % 12.0 - 3.0).abs();
        ground + if column % 12 < 7 && row % 10 < 5 { roof } else { 0.0 }
    })
}

#[test]
fn every_cell_of_a_flat_roof_has_the_whole_sky_and_level_energy_in_metres_and_in_degrees() {
    for (crs, corner, cell) in [(UTM.0, UTM.1, 1.0), ("EPSG:4326", DVec2::new(11.0, 47.0), 1e-5)] {
        let (block, cells) = surveyed(crs, corner, cell, 40, |x, y| if is_roof(x, y) { 115.0 } else { 100.0 });
        let on_roof = |values: Vec<f32>, bands: usize| -> Vec<f32> {
            (0..1600).filter(|index| is_roof(index % 40, index / 40)).map(|at| values[at as usize * bands]).collect()
        };
        for zoom in [None, Some(20)] {
            let sky = raster(&block, cells.clone(), Measure::SkyView, |settings| settings.zoom = zoom);
            assert!(sky.method().contains("own grid") && on_roof(all_of(&sky), 1) == [1.0; 100], "{crs}");
        }
        let energy = on_roof(values(&block, cells.clone(), Measure::Energy(year(), Sky::default()), 0.0), 4);
        assert!(energy.iter().all(|&own| (own / energy[55] - 1.0).abs() < 1e-4), "{crs}: {energy:?}");

        // The roof's corner cell: at its centre, and almost at its outer corner. It also sees beneath the horizontal.
        let [middle, corner, street] = [20, 15, 14].map(|at| cells.centre(UVec2::splat(at)));
        let outer = LonLat { lon: 0.55 * corner.lon + 0.45 * street.lon, lat: 0.55 * corner.lat + 0.45 * street.lat };
        let hours = [middle, corner, outer].map(|at| {
            hours_of(&block_on(Place::survey(&block, at, &Options::default())).unwrap(), &[day("2026-06-21")])
        });
        assert!(hours[0] > 15.8 && hours.iter().all(|own| (0.0..0.1).contains(&(own - hours[0]))), "{crs}: {hours:?}");
    }
}

#[test]
fn point_on_the_rim_of_a_roof_stands_on_the_roof() {
    let desk = Desk::new();
    let cells: String = (0..1600).map(|at| if is_roof(at % 40, at / 40) { "115 " } else { "100 " }).collect();
    desk.write("roof.asc", format!("ncols 40\nnrows 40\nxllcorner 652000\nyllcorner 5207000\ncellsize 1\n{cells}"));
    // A tenth of a metre from the western wall.
    let rim = desk.json("point --dem roof.asc --crs EPSG:32632 --at=10.99952524,46.99924042 --date 2026-06-21");
    assert!(rim["sun_hours"].as_f64().unwrap() > 15.8, "{}", rim["sun_hours"]);
}

#[test]
fn a_year_on_the_own_cells_and_between_them_is_that_of_places() {
    let ((village, own), whole) = (village(), span("2026-01-01T00:00Z", "2027-01-01T00:00Z"));
    let between = turned(own.middle(), DVec2::new(-30.0, 30.0), 0.83, 72);
    for cells in [own, between] {
        let ours = values(&village, cells.clone(), Measure::Hours(year()), 0.0);
        let (ours, truth): (Vec<_>, Vec<_>) = (500..4700)
            .step_by(97)
            .map(|index| {
                let place = block_on(Place::survey(
                    &village,
                    cells.centre(UVec2::new(index % 72, index / 72)),
                    &Options::default(),
                ));
                (ours[index as usize], hours_of(&place.unwrap(), &[whole]))
            })
            .unzip();
        let error = error(&ours, truth.into_iter());
        println!("a year in the village: {:.2}% of the mean", 100.0 * error);
        assert!(error < 0.01, "{error}");
    }
}

#[test]
fn a_raster_on_the_own_grid_equals_its_parts() {
    let (village, own) = village();
    for cells in [own.clone(), turned(own.middle(), DVec2::new(-30.0, 30.0), 1.3, 50)] {
        for measure in [Measure::SkyView, Measure::Hours(Schedule::new(day("2026-03-21"), Some(60.0)).unwrap())] {
            assert!(equals_its_part(
                &raster(&village, cells.clone(), measure, |_| ()),
                UVec2::new(21, 7),
                UVec2::new(5, 30)
            ));
        }
    }
}

#[test]
fn heights_above_coarser_ground_keep_their_own_cells_and_have_no_ground_inside() {
    let (heights, cells) = surveyed(UTM.0, UTM.1, 1.0, 40, |x, y| if is_roof(x, y) { 15.0 } else { 0.0 });
    let town = analytic(cells.middle(), 12, |_| 300.0).with_heights(&heights, Under::Top);
    let top = values(&town, cells.clone(), Measure::SkyView, 0.0);
    let ground = all_of(&raster(&town, cells, Measure::SkyView, |settings| settings.height_from = HeightFrom::Ground));
    for (index, (top, ground)) in (0..).zip(top.into_iter().zip(ground)) {
        let is_right =
            if is_roof(index % 40, index / 40) { top == 1.0 && ground.is_nan() } else { top == ground && top < 1.0 };
        assert!(is_right, "{index}: {top}, {ground}");
    }
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn sky_view_and_hours_agree_with_the_reference_in_the_open_and_at_edges() {
    let (desk, reference) = (Desk::new(), shared_value("reference/lidar.json"));
    for (words, key, limits) in
        [("sky", "sky_view", [0.0004, 0.0018]), ("hours --from 2026-01-01 --to 2026-12-31", "hours", [0.0013, 0.0045])]
    {
        desk.run(&format!("{words} --dem @reference/surface.tif --like @reference/surface.tif -o a.tif"));
        let ours = desk.floats("a.tif");
        for (is_open, limit) in [true, false].into_iter().zip(limits) {
            let cells =
                reference["cells"].as_array().unwrap().iter().filter(|cell| (cell["kind"] == "open") == is_open);
            let index = |cell: &serde_json::Value| cell["row"].as_u64().unwrap() * 1359 + cell["col"].as_u64().unwrap();
            let (ours, truth): (Vec<_>, Vec<_>) =
                cells.map(|cell| (ours[index(cell) as usize], cell[key].as_f64().unwrap())).unzip();
            // Sky view is judged as it is, and hours as a share of their mean.
            let scale = if key == "hours" { 1.0 } else { truth.iter().sum::<f64>() / truth.len() as f64 };
            let error = error(&ours, truth.into_iter()) * scale;
            println!("{key}, in the open: {is_open}: {error:.4}");
            assert!(error <= limit, "{key}: {error}");
        }
    }
}
