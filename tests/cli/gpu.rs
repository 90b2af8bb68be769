//! The GPU's kernels against the CPU's, on small grids. Without a GPU, Mesa's software Vulkan runs them.

use glam::DVec2;
use shadecast::{
    block_on,
    geo::LonLat,
    sight::*,
    sun::Sun,
    terrain::{Foliage, OpenOptions, Terrain, Trees},
};

use crate::{
    cells::*,
    own_grid::{UTM, village},
    support::*,
    town_maps::{around_the_middle, quarter},
};

/// Each measure, with the most by which a cell may differ.
fn measures() -> Vec<(Measure, f32)> {
    let equinox = Schedule::new(day("2026-03-21"), Some(5.0)).unwrap();
    vec![
        (Measure::Shade { sun: Sun::at("2026-12-21T13:30Z".parse().unwrap()).unwrap(), soft: true }, 0.02),
        (Measure::Hours(equinox.clone()), 5.01 / 60.0),
        (Measure::Light(equinox), 5.01),
        (Measure::Hours(year().by_month()), 2.0),
        (Measure::SkyView, 0.004),
        (Measure::Energy(year(), Sky::default()), 4.0),
    ]
}

fn agree(terrain: &Terrain, cells: &Cells, change: impl Fn(&mut RasterSettings)) {
    for (index, (measure, most)) in measures().into_iter().enumerate() {
        let [cpu, gpu] = [Backend::Cpu, Backend::Gpu].map(|backend| {
            let raster = raster(terrain, cells.clone(), measure.clone(), |settings| {
                settings.backend = backend;
                change(settings);
            });
            let values = all_of(&raster);
            assert_eq!(raster.computed_on().contains("the CPU"), backend == Backend::Cpu, "{}", raster.computed_on());
            values
        });
        assert!(cpu.iter().map(|value| value.is_nan()).eq(gpu.iter().map(|value| value.is_nan())), "measure {index}");
        let (cpu, gpu): (Vec<_>, Vec<_>) = cpu.into_iter().zip(gpu).filter(|(cpu, _)| !cpu.is_nan()).unzip();
        let worst = cpu.iter().zip(&gpu).fold(0.0, |worst, (cpu, gpu)| (cpu - gpu).abs().max(worst));
        let mean = error(&gpu, cpu.iter().map(|&value| value.into()));
        println!("measure {index}: a mean {:.4}%, and {worst} at most", 100.0 * mean);
        assert!(mean < 0.0003 && worst <= most, "measure {index}: a mean {mean}, and {worst} at most");
    }
}

#[test]
fn in_the_hills_across_the_edge_of_two_blocks_on_the_ground_and_above_it() {
    let sample = block_on(Terrain::open("sample", &OpenOptions::default())).unwrap();
    let cells = turned(LonLat { lon: -84.375, lat: 36.3 }, DVec2::new(-600.0, 600.0), 50.0, 24);
    [0.0, 12.0].into_iter().for_each(|height| agree(&sample, &cells, |settings| settings.height = height));
}

#[test]
fn on_a_rasters_own_grid_and_between_its_cells_under_a_raster_of_crowns() {
    let (village, own) = village();
    agree(&village, &own, |_| ());
    let (crowns, _) =
        surveyed(UTM.0, UTM.1, 2.0, 72, |x, y| if x % 17 < 4 && y % 13 < 3 { 16.0 + (x % 5) as f32 } else { 0.0 });
    let wooded = village.with_trees(Trees::of_canopy(crowns), Foliage::default()).unwrap();
    agree(&wooded, &turned(own.middle(), DVec2::new(-20.0, 20.0), 1.7, 20), |_| ());
}

#[test]
fn among_outlines_models_and_trees_from_the_roofs_and_from_the_ground() {
    for height_from in [HeightFrom::Surface, HeightFrom::Ground] {
        agree(&quarter(), &around_the_middle(3.0, 24), |settings| settings.height_from = height_from);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_gpu_the_cpu_does_the_work_and_says_so() {
    let desk = Desk::new();
    let words = "sky --dem sample --bounds=-84.3,36.25,-84.2,36.3 --size 20x10";
    let mut command = desk.command(PROGRAM, &format!("{words} --backend gpu -o a.tif"));
    let output = command.env("VK_DRIVER_FILES", "none.json").env("VK_ICD_FILENAMES", "none.json").output().unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("on the CPU, since no GPU"));
    assert!(desk.run(&format!("{words} -o b.tif")).1.contains("on the CPU\n"));
    assert_eq!(desk.floats("a.tif"), desk.floats("b.tif"));
}
