//! What buildings and markers add to a frame.

use std::time::Duration;

use anyhow::Result;
use glam::DVec2;
use shadecast::{
    geo::{Area, Grid, LonLat, texels_at},
    render::{
        gl::{Format, Target},
        markers::{Look, MarkerSet, Markers, Symbol},
    },
    terrain::{Buildings, Terrain},
};

use crate::rig::{Rig, equinox_suns};

/// A new sun over the middle of Innsbruck at zoom 16, with its buildings and without.
pub fn buildings(terrain: &Terrain, shared: &str, view: Grid, scale: f64, rounds: u32) -> Result<()> {
    let file = std::fs::read(format!("{shared}/samples/buildings/innsbruck.geojson"))?;
    let buildings = Buildings::from_geojson("innsbruck.geojson", &file, Buildings::DEFAULT_HEIGHT)?;
    let (count, centre) = (buildings.count(), LonLat { lon: 11.394, lat: 47.267 }.to_mercator());
    let view = Grid {
        area: Area { centre, half_size: view.size.as_dvec2() / scale / texels_at(18), right: DVec2::X },
        ..view
    };
    let mut rigs = [Rig::new(terrain, view, scale)?, Rig::new(&terrain.with_buildings(buildings), view, scale)?];
    let suns = equinox_suns(view)?;
    let mut best = vec![[f64::MAX; 2]; suns.len()];
    for _ in 0..=rounds {
        for (&(_, sun, _), best) in suns.iter().zip(&mut best) {
            for (rig, best) in rigs.iter_mut().zip(best) {
                *best = best.min(rig.time(|rig| rig.shade(sun))?);
            }
        }
    }
    let [bare, built] = [0, 1].map(|side| best.iter().map(|pair| pair[side]).sum::<f64>() / suns.len() as f64);
    println!(
        "a new sun takes {bare:.2} ms without buildings and {built:.2} ms with {count}: {:.2} times",
        built / bare
    );
    Ok(())
}

/// Markers of 10 CSS pixels, evenly over the view: drawing them, and a whole new time with the shade and their states.
pub fn markers(terrain: &Terrain, count: u32, view: Grid, scale: f64) -> Result<()> {
    let mut set = MarkerSet::with_capacity(count as usize);
    for index in 0..count {
        // Successive points of this sequence lie far apart, like the rows of an unsorted file.
        let local = (DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2) * f64::from(index)).fract();
        let LonLat { lon, lat } = view.area.position(2.0 * local - 1.0).to_lon_lat();
        set.push(lon, lat, 0.0);
    }
    set.restyle(|_| Symbol { colour: 0, size: 4 * 10, shape: 0 });
    let mut rig = Rig::with_markers(terrain, view, scale, true)?;
    let mut markers = Markers::new(&rig.live, &set, &[[255, 183, 3, 255]])?;
    let screen = Target::new(&rig.gl, Format::Colour, view.size)?;
    let mut frames = Vec::new();
    for (_, sun, _) in equinox_suns(view)? {
        let light = rig.time(|rig| {
            rig.shade(sun)?;
            markers.prepare(&rig.live, &set, &Look::default(), Duration::from_secs(60))?;
            Ok(())
        })?;
        let draw = rig.time(|rig| {
            screen.clear();
            Ok(markers.paint(&rig.live, &Look::default())?)
        })?;
        frames.push([draw, light + draw]);
    }
    // The first frame compiles the shaders.
    let [draw, whole] = [0, 1].map(|part| frames[1..].iter().map(|frame| frame[part]).fold(0.0, f64::max));
    let drawn = markers.drawn();
    println!(
        "{drawn} of {count} markers show. At worst: {draw:.2} ms to draw, {whole:.2} ms with a new sun's shade and states"
    );
    Ok(())
}
