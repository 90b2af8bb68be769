//! Sun, energy and sky on a grid over the walls of buildings, before and after a proposal.

mod flats;
mod grid;

use std::collections::{HashMap, HashSet};

use glam::{DVec2, DVec3, Vec2};

pub use self::flats::{Flat, FlatSun, FlatsSun, flats, floor_at, floor_of};
use self::grid::Cell;
use super::{
    Chosen, HeightFrom, Options, Schedule, SightError, Sky,
    eye::{
        Eye,
        many::{Errand, each_eye},
        shelter::{free_way, leads_out},
    },
    raster::probes::{FEW_DAYS, Probe, Prober},
    solids::{Solid, with_outlines},
};
use crate::{
    geo::{Degrees, Local, LonLat},
    parallel::{self, compute},
    terrain::Terrain,
    visibility::rays::Surroundings,
};

/// The most samples in an answer.
pub const MAX_FACADE_SAMPLES: usize = 2_000_000;

/// The minutes of a step in a few days, and the degrees of a sector of the sky in those and in a longer period.
const STEP: f64 = 1.0;
const SECTORS: [f64; 2] = [2.0, 0.5];

/// A wall with another within so many metres of it is built against.
const GAP: f32 = 0.5;

/// The degrees off a wall's normal in which the open air is looked for.
const TURNS: [f32; 5] = [0.0, -35.0, 35.0, -70.0, 70.0];

/// The light on one sample.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FacadeLight {
    /// Of direct sun.
    pub hours: f64,
    /// In kWh/m².
    pub energy: f64,
    /// In percent, with trees as they are when the period begins.
    pub sky_component: f64,
}

/// The middle of one cell of a wall.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FacadeSample {
    /// The index of its building.
    pub building: usize,
    /// Just outside the wall.
    pub at: LonLat,
    /// Metres above the ground there.
    pub height: f64,
    /// Metres above sea level.
    pub level: f64,
    /// Where the wall faces.
    pub facing: Degrees,
    /// The metres across its cell, and up.
    pub size: [f64; 2],
    /// In each terrain, unless its wall is not there or is built against.
    pub light: Vec<Option<FacadeLight>>,
}

/// What [`facades`] finds.
#[derive(Clone)]
#[non_exhaustive]
pub struct Facades {
    /// The name of each building, or else its number.
    pub buildings: Vec<String>,
    /// Building by building, and wall by wall.
    pub samples: Vec<FacadeSample>,
    /// Those of the buildings whose height is a guess.
    pub guessed: HashSet<usize>,
    /// What stands in the last terrain.
    solids: Vec<Solid>,
}

/// Looks at the walls around it, and faces one way: east and south.
struct Outward(Vec2);

impl Errand for Outward {
    const LOOKS_AROUND: bool = true;
}

/// Samples about `spacing` metres apart on the outer walls of some buildings, in each of some terrains: one, or those
/// before and after a proposal. `progress` hears the share that is done.
pub async fn facades(
    terrains: &[&Terrain],
    (chosen, spacing): (&Chosen, f64),
    (period, sky): (&Schedule, &Sky),
    mut progress: impl FnMut(f64),
) -> Result<Facades, SightError> {
    if !(0.1..=50.0).contains(&spacing) {
        return Err(SightError::OutOfRange("the spacing of samples must be 0.1 to 50 m".into()));
    }
    let mut found = Facades { buildings: Vec::new(), samples: Vec::new(), guessed: HashSet::new(), solids: Vec::new() };
    let (mut sides, mut solids, mut numbers) = (Vec::new(), Vec::<(usize, Solid)>::new(), HashMap::new());
    // An outline stands as it is only if no terrain has anything in it, so that what is pulled down stays down.
    let mut empty = chosen.buildings(terrains[0]).await?;
    for (building, later) in empty.iter_mut().zip(chosen.buildings(terrains[terrains.len() - 1]).await?) {
        building.parts.extend(later.parts);
    }
    empty.retain(|_| matches!(chosen, Chosen::Outlines(_)));
    for terrain in terrains {
        let (terrain, mut standing) = (with_outlines(terrain, empty.iter()), HashSet::new());
        let known: HashSet<_> = solids.iter().map(|(_, solid)| solid.thing.id()).collect();
        found.solids.clear();
        for building in chosen.buildings(&terrain).await? {
            let number = *numbers.entry(building.outline.id()).or_insert(found.buildings.len());
            found.buildings.extend((number == found.buildings.len()).then(|| building.name(number)));
            found.guessed.extend(building.parts.iter().any(|part| part.thing.guess.is_some()).then_some(number));
            standing.extend(building.parts.iter().map(|part| part.thing.id()));
            solids.extend(
                building
                    .parts
                    .iter()
                    .filter(|part| !known.contains(&part.thing.id()))
                    .map(|part| (number, part.clone())),
            );
            found.solids.extend(building.parts);
        }
        sides.push((terrain, standing));
    }

    let cells = cells_of(&solids, spacing).await?;
    let mut samples: Vec<Option<FacadeSample>> = vec![None; cells.len()];
    let ids: Vec<_> = solids.iter().map(|(_, solid)| solid.thing.id()).collect();
    for (side, (terrain, standing)) in sides.iter().enumerate() {
        let own: Vec<_> = (0..cells.len()).filter(|&index| standing.contains(&ids[cells[index].0])).collect();
        let heights = heights_outdoors(terrain, own.iter().map(|&index| cells[index].1).collect()).await?;
        let outdoors: Vec<_> =
            own.into_iter().zip(heights).filter_map(|(index, height)| Some((index, height?))).collect();
        let probe = |&(index, _): &(usize, f64)| {
            Probe::on(cells[index].1.position, cells[index].1.level, cells[index].1.outward.as_vec2().extend(0.0))
        };
        let progress = |share| progress((side as f64 + share) / sides.len() as f64);
        let lights = light_on(terrain, &Vec::from_iter(outdoors.iter().map(probe)), (period, sky), progress).await?;
        for ((index, height), light) in outdoors.into_iter().zip(lights) {
            let (solid, Cell { position, level, outward, size }) = cells[index];
            let facing = Degrees(outward.x.atan2(outward.y).to_degrees().rem_euclid(360.0));
            let sample = || FacadeSample {
                building: solids[solid].0,
                at: position.to_lon_lat(),
                height,
                level,
                facing,
                size: size.into(),
                light: vec![None; sides.len()],
            };
            samples[index].get_or_insert_with(sample).light[side] = Some(light);
        }
    }
    found.samples = samples.into_iter().flatten().collect();
    if found.samples.is_empty() {
        let LonLat { lon, lat } = chosen.area().centre.to_lon_lat();
        return Err(SightError::NoBuildings(format!(
            "the scene has no walls around longitude {lon:.5}, latitude {lat:.5}; add a model or the outlines of buildings there, since rasters and point clouds show no walls"
        )));
    }
    Ok(found)
}

/// Each with the index of its solid.
async fn cells_of(solids: &[(usize, Solid)], spacing: f64) -> Result<Vec<(usize, Cell)>, SightError> {
    let wall_area = |(_, solid): &(usize, Solid)| {
        let frame = Local::around(solid.thing.middle());
        let triangles = solid.triangles(&frame).into_iter().chain(solid.walls(&frame, 0.0).flatten());
        triangles.map(|[a, b, c]| (b - a).cross(c - a).truncate().length() / 2.0).sum::<f64>()
    };
    let count = solids.iter().map(wall_area).sum::<f64>() / (spacing * spacing);
    if count > MAX_FACADE_SAMPLES as f64 {
        let reason = format!(
            "these walls make {:.1} million samples, but 2 million is the most; choose fewer buildings, or a wider spacing",
            count / 1e6
        );
        return Err(SightError::OutOfRange(reason));
    }
    let solids = solids.to_vec();
    let cells = compute(move || parallel::map(&solids, |(_, solid)| grid::cells(solid, spacing))).await;
    Ok(cells
        .into_iter()
        .enumerate()
        .flat_map(|(solid, cells)| cells.into_iter().map(move |cell| (solid, cell)))
        .collect())
}

/// The metres above the ground of each cell that faces the open air.
async fn heights_outdoors(terrain: &Terrain, cells: Vec<Cell>) -> Result<Vec<Option<f64>>, SightError> {
    let options = Options { height_from: HeightFrom::Sea, ..Options::default() };
    let place = |index: usize| {
        let Cell { position, level, outward, .. } = cells[index];
        (
            position.to_lon_lat(),
            Options { height: level.clamp(-500.0, 10_000.0), ..options },
            Outward((outward * DVec2::new(1.0, -1.0)).as_vec2()),
        )
    };
    let height = |around: &Surroundings, Eye { position, level, is_shut_in, .. }: Eye, &Outward(heading): &Outward| {
        let height = level - around.bare(position).or(around.ground(position).map(|(floor, _)| floor))?;
        let is_open = around.vicinity.roofs(position).all(|roof| roof.clears(level));
        let leads_out =
            |turn: f32| leads_out(around, position, level, Vec2::from_angle(turn.to_radians()).rotate(heading));
        let is_free = !is_shut_in && height > 0.05 && free_way(around, position, level, heading, GAP) >= GAP;
        (is_free && (is_open || TURNS.into_iter().any(leads_out))).then_some(height)
    };
    Ok(each_eye(terrain, (cells.len(), place), &options, height, |_| ())
        .await?
        .into_iter()
        .map(Option::flatten)
        .collect())
}

async fn light_on(
    terrain: &Terrain,
    probes: &[Probe],
    (period, sky): (&Schedule, &Sky),
    mut progress: impl FnMut(f64),
) -> Result<Vec<FacadeLight>, SightError> {
    let prober = Prober { terrain, zoom: Options::default().zoom_over(terrain), clearance: 0.0 };
    let is_long = period.minutes() > FEW_DAYS;
    let first = if is_long { 1.0 } else { 0.3 };
    let mut gathered = prober
        .gathered(probes, (period, SECTORS[usize::from(is_long)], Some(sky)), |share| progress(share * first))
        .await?;
    if !is_long {
        let sunlit = prober.sunlit(probes, (period, STEP), |share| progress(first + share * (1.0 - first))).await?;
        gathered.iter_mut().zip(sunlit).for_each(|(light, sunlit)| light.hours = sunlit.hours);
    }
    let light =
        gathered.iter().map(|light| [light.hours, light.energy.iter().sum(), light.sky_component].map(f64::from));
    Ok(light.map(|[hours, energy, sky_component]| FacadeLight { hours, energy, sky_component }).collect())
}

impl Facades {
    /// The triangles of the buildings that stand in the last terrain, in metres east and north of a place and above the sea.
    pub fn bodies(&self, origin: LonLat) -> Vec<[DVec3; 3]> {
        let frame = Local::around(origin.to_mercator().0);
        self.solids
            .iter()
            .flat_map(|solid| solid.triangles(&frame).into_iter().chain(solid.walls(&frame, 0.0).flatten()))
            .collect()
    }
}
