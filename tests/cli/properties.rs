//! What holds for any view of the built-in sample and any sun.

use std::sync::LazyLock;

use glam::{DVec2, UVec2};
use proptest::{prelude::*, test_runner::RngSeed};
use shadecast::{
    block_on,
    geo::{Area, LonLat},
    sight::{Backend, Grid, Options, SunState, sun_states},
    sun::Sun,
    terrain::{OpenOptions, Terrain, Under},
};

use crate::support::*;

static SAMPLE: LazyLock<Terrain> =
    LazyLock::new(|| block_on(Terrain::open("sample", &OpenOptions::default())).unwrap());

/// The middle of a view, its pixels and its terrain zoom.
fn views() -> impl Strategy<Value = (LonLat, Grid, u8)> {
    (-8000.0..8000.0, -8000.0..8000.0, 10u8..=14).prop_map(|(east, north, zoom)| {
        let [lon, lat, _] = SAMPLE.coverage().center.unwrap();
        let centre = offset(LonLat { lon, lat }, DVec2::new(east, north));
        (centre.to_lon_lat(), square(centre, 96, zoom), zoom)
    })
}

/// Whether every seventh pixel is lit, by its own line of sight.
fn sighted(terrain: &Terrain, grid: Grid, sun: Sun) -> Vec<bool> {
    let places: Vec<_> = pixels(grid).step_by(7).map(|at| at.to_lon_lat()).collect();
    let options = Options::default();
    let states = block_on(sun_states(terrain, places.len(), |index| (places[index], sun), &options, |_| {}));
    states.unwrap().into_iter().map(|state| state == SunState::Sun).collect()
}

/// How many pixels, and how many lines of sight, are lit in the first scene but not in the second.
fn darkened(grid: Grid, zoom: u8, scenes: [(&Terrain, Sun); 2]) -> [usize; 2] {
    let lit = |mask: Vec<f32>| mask.into_iter().map(|light| light == 1.0).collect();
    let masks = scenes.map(|(terrain, sun)| lit(Stage::new(terrain, grid, zoom).mask(sun)));
    [masks, scenes.map(|(terrain, sun)| sighted(terrain, grid, sun))]
        .map(|[first, second]| first.iter().zip(second).filter(|&(&first, second)| first && !second).count())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn raising_the_sun_never_shades_a_lit_place(
        (place, grid, zoom) in views(), azimuth in 0.0..360.0, altitude in 0.0..20.0, rise in 0.1..5.0,
    ) {
        let scenes = [altitude, altitude + rise].map(|altitude| (&*SAMPLE, sun(place, altitude, azimuth)));
        prop_assert_eq!(darkened(grid, zoom, scenes), [0, 0]);
    }

    #[test]
    fn raising_distant_terrain_never_lights_a_shaded_place(
        (place, grid, zoom) in views(), azimuth in 0.0..360.0f64, altitude in 0.0..12.0, height in 10.0..2500.0,
    ) {
        let summit = DVec2::from_angle((90.0 - azimuth).to_radians()) * 13_000.0;
        let hill = analytic(place, 12, move |at| height * (1.0 - at.distance(summit) / 3000.0).max(0.0));
        let raised = SAMPLE.with_heights(&hill, Under::Top);
        let sun = sun(place, altitude, azimuth);
        let [pixels, lines] = darkened(grid, zoom, [(&raised, sun), (&SAMPLE, sun)]);
        // An image keeps one occluder for each line, so where the edge of a far shadow crosses a near shadow, a
        // sliver of a few pixels may be lit.
        prop_assert!(lines == 0 && pixels * 1000 < 96 * 96, "{pixels} {lines}");
    }

    #[test]
    fn a_part_of_an_image_is_the_same_alone(
        (place, grid, zoom) in views(), azimuth in 0.0..360.0, altitude in 0.0..20.0, x in 0..60u32, y in 0..60u32,
    ) {
        let corner = grid.area.extent().0 + UVec2::new(x, y).as_dvec2() * grid.pixel_size();
        let part = Grid { area: Area::between(corner, corner + 36.0 * grid.pixel_size()), size: UVec2::splat(36) };
        let [whole, part] = [grid, part].map(|grid| Stage::new(&SAMPLE, grid, zoom).mask(sun(place, altitude, azimuth)));
        let cut: Vec<_> = whole.chunks(96).skip(y as usize).take(36).flat_map(|row| &row[x as usize..][..36]).collect();
        prop_assert!(cut.into_iter().eq(&part));
    }

    #[test]
    fn the_gpu_and_the_cpu_agree((place, grid, zoom) in views(), azimuth in 0.0..360.0, altitude in 0.0..30.0) {
        let [cpu, gpu] = [Backend::Cpu, Backend::Gpu].map(|backend| Stage::on(backend, &SAMPLE, grid, zoom).mask(sun(place, altitude, azimuth)));
        let agreed = share(cpu.into_iter().zip(gpu), |(cpu, gpu)| cpu == gpu);
        prop_assert!(agreed >= 0.9995, "{agreed}");
    }
}
