//! Which source tells each roof's shape: a model, else a raster that has measured it, else its outline.

use std::{collections::HashSet, sync::Arc};

use glam::IVec2;

use super::{
    face::{Face, exact_faces},
    sheet::{Lattice, Sheet},
    standing::{LOWEST_ROOF, ground_beneath, has_walls},
    tracing::{Traced, trace},
};
use crate::{
    geo::{Area, LonLat, polygon},
    parallel::{self, compute},
    sight::{
        SightError,
        solids::{Building, Chosen, solids, with_outlines},
    },
    terrain::{Terrain, Thing},
};

/// Buildings that are traced side by side.
const BATCH: usize = 256;

/// A raster is searched in squares of so many cells, each with so many metres around it.
const CHUNK: i32 = 1536;
const MARGIN: f64 = 200.0;

/// The metres around an outline in which its ground is looked for.
const YARD: f64 = 8.0;

/// The most cells that are searched, and the most within one outline.
const MOST_CELLS: (i64, i32) = (4_000_000_000, 16_000_000);

/// A prism that is so many metres higher than a raster's roof was built since.
const REBUILT: f64 = 3.0;

/// Each building's name and faces.
pub struct Found {
    pub roofs: Vec<(String, Vec<Face>)>,
    /// What shades them: the terrain with the outlines that it lacked, and without those that a raster has measured.
    pub terrain: Terrain,
    pub warnings: Vec<String>,
}

pub async fn find(terrain: &Terrain, chosen: &Chosen) -> Result<Found, SightError> {
    let (buildings, mut traced) = (chosen.buildings(terrain).await?, Vec::new());
    for batch in buildings.chunks(BATCH) {
        let mut sheets = Vec::new();
        for building in batch {
            sheets.push(measured(terrain, building, matches!(chosen, Chosen::Outlines(_))).await?);
        }
        let trace = |it: &Option<(Sheet, Lattice, f64)>| {
            it.as_ref().map(|(sheet, lattice, area)| trace(sheet, lattice, Some(*area)))
        };
        traced.extend(compute(move || parallel::map(&sheets, trace)).await);
    }

    let of_kind = |is_traced: bool| {
        buildings.iter().zip(&traced).filter(move |(_, it)| it.is_some() == is_traced).map(|(it, _)| it)
    };
    let gone: HashSet<_> = of_kind(true).flat_map(|building| &building.parts).map(|part| part.thing.id()).collect();
    let kept = match gone.is_empty() {
        true => terrain.clone(),
        false => {
            terrain.with_things_changed(move |thing: &Arc<Thing>| (!gone.contains(&thing.id())).then(|| thing.clone()))
        }
    };
    let (shading, outlines) =
        (with_outlines(&kept, of_kind(false)), of_kind(false).map(|it| it.outline.clone()).collect());
    let exact = match chosen {
        Chosen::Outlines(_) => Chosen::Outlines(outlines).buildings(&shading).await?,
        _ => of_kind(false).cloned().collect(),
    };
    let mut exact = compute(move || parallel::map(&exact, exact_faces)).await.into_iter();
    let mut untraced = || Traced { faces: exact.next().unwrap_or_default(), left_out: 0.0 };
    let named = buildings.iter().zip(traced).enumerate();
    let mut all: Vec<_> =
        named.map(|(index, (building, traced))| (building.name(index), traced.unwrap_or_else(&mut untraced))).collect();
    let faceless = all.iter().filter(|(_, traced)| traced.faces.is_empty()).count();

    let mut left_out = 0.0;
    for traced in unoutlined(terrain, chosen).await? {
        match traced.faces.is_empty() {
            true => left_out += traced.left_out,
            false => all.push(((all.len() + 1).to_string(), traced)),
        }
    }
    left_out += all.iter().map(|(_, traced)| traced.left_out).sum::<f64>();
    let warnings = [
        (faceless > 0).then(|| {
            format!("{faceless} of the buildings are left out, since they have no elevation, or lie beneath others")
        }),
        (left_out >= 10.0).then(|| {
            format!("{left_out:.0} m² above the ground show no plane, as trees and clutter do, and are left out")
        }),
    ];
    let roofs =
        all.into_iter().map(|(name, traced)| (name, traced.faces)).filter(|(_, faces)| !faces.is_empty()).collect();
    Ok(Found { roofs, terrain: shading, warnings: warnings.into_iter().flatten().collect() })
}

/// The cells of a building's roof with their lattice and its square metres, if a raster has that roof.
async fn measured(
    terrain: &Terrain,
    building: &Building,
    only_chooses: bool,
) -> Result<Option<(Sheet, Lattice, f64)>, SightError> {
    let (outline, area) = (&building.outline, Area::between(building.outline.min, building.outline.max));
    let Some(lattice) = Lattice::within(terrain, area).filter(|_| !building.has_meshes()) else { return Ok(None) };
    let ([min, end], yard) = (lattice.cells_of(area), lattice.cells_in(YARD));
    if (end - min).as_i64vec2().element_product() > MOST_CELLS.1.into() {
        return Err(SightError::OutOfRange(format!(
            "the outline {} is too large for a building; give those of buildings",
            outline.name
        )));
    }
    let (tops, ground) = lattice.read([min - yard, end + yard]).await?;
    let mut cells = lattice.cells_under(outline, &tops);
    let whole = cells.len();
    let lowest = || {
        let mut known: Vec<_> = tops.heights.iter().copied().filter(|height| !height.is_nan()).collect();
        known.sort_unstable_by(f32::total_cmp);
        known.get(known.len() / 20).copied().unwrap_or(f32::NAN)
    };
    let level = if ground.is_some() { f32::NAN } else { lowest() };
    cells.retain(|&cell| {
        tops.heights[cell] - ground.as_ref().map_or(level, |ground| ground.heights[cell]) > LOWEST_ROOF
    });

    let (roof, top) =
        (tops.cropped(&cells), cells.iter().map(|&cell| f64::from(tops.heights[cell])).fold(f64::MIN, f64::max));
    let is_rebuilt = building
        .parts
        .iter()
        .any(|part| part.thing.guess.is_none() && part.base + f64::from(part.thing.height) > top + REBUILT);
    let is_there = 2 * cells.len() > whole
        && (only_chooses || !is_rebuilt)
        && (ground.is_some() || has_walls(&tops, &roof, lattice.step));
    Ok(is_there.then(|| (roof, lattice, outline.area() * cells.len() as f64 / whole as f64)))
}

/// The roofs in rasters that have no outline.
async fn unoutlined(terrain: &Terrain, chosen: &Chosen) -> Result<Vec<Traced>, SightError> {
    let mut found = Vec::new();
    match chosen {
        Chosen::Outlines(_) => {}
        Chosen::At(places) => {
            let mut met = HashSet::new();
            for place in places.iter().map(|place| place.to_mercator().0) {
                let Some(lattice) = Lattice::within(terrain, Area::between(place, place)) else { continue };
                let cell = lattice.locate(place).floor().as_ivec2();
                let mut parts = standing(terrain, &lattice, [cell, cell + 1]).await?;
                parts.retain(|part| !part.at(cell - part.min).is_nan() && met.insert(part.min));
                found.extend(parts.iter().map(|part| trace(part, &lattice, None)));
            }
        }
        Chosen::Within(area) => {
            let Some(lattice) = Lattice::within(terrain, *area) else { return Ok(found) };
            let [min, end] = lattice.cells_of(*area);
            if (end - min).as_i64vec2().element_product() > MOST_CELLS.0 {
                return Err(SightError::OutOfRange(
                    "that is over 4 billion cells to search for roofs; give smaller bounds".into(),
                ));
            }
            let along = |axis: usize| (min[axis]..end[axis]).step_by(CHUNK as usize);
            for first in along(1).flat_map(|y| along(0).map(move |x| IVec2::new(x, y))) {
                found.extend(in_chunk(terrain, &lattice, [first, end.min(first + CHUNK)], *area).await?);
            }
        }
    }
    Ok(found)
}

/// The roofs that belong to some cells, and to an area. A block that is wider than the margin belongs face by face.
async fn in_chunk(
    terrain: &Terrain,
    lattice: &Lattice,
    cells: [IVec2; 2],
    area: Area,
) -> Result<Vec<Traced>, SightError> {
    let (parts, lattice) = (standing(terrain, lattice, cells).await?, lattice.clone());
    let traced = move |part: &Sheet| {
        let holds = |at: glam::DVec2| {
            at.cmpge(cells[0].as_dvec2()).all()
                && at.cmplt(cells[1].as_dvec2()).all()
                && area.contains(lattice.position(at))
        };
        if part.size.max_element() < lattice.cells_in(MARGIN) {
            return if holds((part.min + part.size / 2).as_dvec2() + 0.5) {
                trace(part, &lattice, None)
            } else {
                Traced::default()
            };
        }
        let mut traced = trace(part, &lattice, None);
        traced.faces.retain(|face| {
            let [min, max] = polygon::extent(face.polygons.iter().flatten().flatten().copied());
            holds(lattice.locate(face.frame.position(min.midpoint(max)).0))
        });
        traced
    };
    Ok(compute(move || parallel::map(&parts, traced)).await)
}

/// The parts of a raster around some cells that stand on the ground, and that no thing covers.
async fn standing(terrain: &Terrain, lattice: &Lattice, [min, end]: [IVec2; 2]) -> Result<Vec<Sheet>, SightError> {
    let [min, end] = [min - lattice.cells_in(MARGIN), end + lattice.cells_in(MARGIN)];
    let corners = [min, end, min.with_x(end.x), end.with_x(min.x)].map(|corner| lattice.position(corner.as_dvec2()).0);
    let (things, (tops, ground), lattice) =
        (solids(terrain, Area::around(corners)).await?, lattice.read([min, end]).await?, lattice.clone());
    let search = move || {
        let is_told = ground.is_some();
        let mut ground = ground.unwrap_or_else(|| ground_beneath(&tops, lattice.step));
        things
            .iter()
            .flat_map(|it| lattice.cells_under(&it.thing, &tops))
            .for_each(|cell| ground.heights[cell] = f32::NAN);
        let groups = tops.groups(|cell| tops.heights[cell] - ground.heights[cell] > LOWEST_ROOF);
        let parts = groups.iter().map(|cells| tops.cropped(cells));
        parts.filter(|part| is_told || has_walls(&tops, part, lattice.step)).collect()
    };
    Ok(compute(search).await)
}

/// Why there is no roof.
pub fn none_found(chosen: &Chosen) -> SightError {
    let LonLat { lon, lat } = chosen.area().centre.to_lon_lat();
    let place = if matches!(chosen, Chosen::At(_)) { "at" } else { "around" };
    SightError::NoBuildings(format!(
        "the scene has no roof {place} longitude {lon:.5}, latitude {lat:.5}; add lidar, a model or the outlines of buildings there, or choose another place"
    ))
}
