//! What takes a place's sun: the hours lost to each ridge, building and tree.
//!
//! Each hidden sun is counted once. A window's own wall comes first, then the bare ground, then whatever solid stands
//! highest, and then the nearest crown. So a building is not blamed for the hours that a mountain behind it takes anyway.

use std::{collections::HashMap, sync::Arc};

use serde::{Deserialize, Serialize};

use super::Place;
use crate::{
    geo::{LonLat, Mercator},
    sight::{Footing, SightError, Span, StandsOn, period::chart::SunChart},
    terrain::{Guess, Thing},
    visibility::rays::{Light, RAYS, RAYS_PER_DEGREE, Ray, azimuth_of},
};

/// Whatever takes fewer hours is not listed.
const FEWEST_HOURS: f64 = 0.02;

/// A skyline that is within so many metres of the plane of a place's roof is made by that roof.
const ON_ROOF: f64 = 0.3;

/// What kind of thing hides the sun.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum TakerKind {
    /// A ridge or a slope; on a surface model, anything.
    Terrain,
    /// A building with an outline or a mesh.
    Building,
    /// One tree, or some of a canopy raster.
    Tree,
    /// Something in a raster of heights above the ground, or a building that is more than 1.5 km away.
    Surface,
    /// The wall that the place is on, or whatever it is inside.
    Wall,
    /// The face of the roof that the place is on, where that rises.
    Roof,
}

impl TakerKind {
    /// Whether it is what the place itself is on, which has no outline.
    fn is_own(self) -> bool {
        matches!(self, Self::Wall | Self::Roof)
    }
}

/// Something that hides the sun from a place.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Taker {
    /// Its kind.
    pub kind: TakerKind,
    /// Its [`Thing::id`], if it is a thing.
    pub id: Option<u64>,
    /// What its source calls it, if anything.
    pub name: String,
    /// A name for any taker, such as `Ridge to the south-east`.
    pub label: String,
    /// Whether it is a building whose height is guessed.
    pub guessed: bool,
    /// The hours of sun that it takes.
    pub hours: f64,
    /// The metres to the part of it that takes most.
    pub distance_m: f64,
    /// The direction of that part, clockwise from north.
    pub azimuth_deg: f64,
    /// Where that part is.
    pub position: LonLat,
    /// Longitudes and latitudes: a thing's closed outline, or else the line of its crest.
    pub outline: Vec<[f64; 2]>,
    /// The sky that it hides, at each quarter of a degree: the azimuth, and the lowest and the highest altitude.
    pub sky: Vec<[f32; 3]>,
}

/// A thing that a place sees.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SeenThing {
    id: u64,
    pub name: String,
    pub outline: Vec<[f64; 2]>,
    pub inside: LonLat,
    pub is_tree: bool,
    pub height: f32,
    pub guess: Option<Guess>,
}

/// Numbers the things that a place sees.
#[derive(Default)]
pub(super) struct SeenThings {
    pub things: Vec<SeenThing>,
    numbers: HashMap<*const Thing, u32>,
}

impl SeenThings {
    pub fn number(&mut self, thing: &Arc<Thing>) -> u32 {
        *self.numbers.entry(Arc::as_ptr(thing)).or_insert_with(|| {
            let (id, ring) = (thing.id(), &thing.rings()[0]);
            let corners = ring.iter().chain(ring.first().filter(|&first| Some(first) != ring.last()));
            let outline = corners.map(|&at| Mercator(at).to_lon_lat()).map(|at| [at.lon, at.lat]).collect();
            self.things.iter().position(|seen| seen.id == id).unwrap_or_else(|| {
                self.things.push(SeenThing {
                    id,
                    name: thing.name.clone(),
                    outline,
                    inside: Mercator(thing.inside()).to_lon_lat(),
                    is_tree: thing.is_tree(),
                    height: thing.height,
                    guess: thing.guess,
                });
                self.things.len() - 1
            }) as u32
        })
    }
}

/// What makes the skyline along one ray.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Cause {
    /// Metres to it. That is 0 for the place's own wall.
    pub distance: f32,
    pub thing: Option<u32>,
    /// The altitude in degrees of the bare ground's skyline, and the metres to that.
    pub land: [f32; 2],
}

/// The sky that something hides along one ray.
#[derive(Clone, Copy)]
struct Piece {
    ray: usize,
    altitudes: [f32; 2],
    distance: f32,
    hours: f64,
}

/// Whether a piece of something without a name goes on from the `group` so far.
fn continues(kind: TakerKind, group: &[Piece], next: &Piece) -> bool {
    let (first, last) = (group[0], group[group.len() - 1]);
    let (width, jump) = ((next.ray - first.ray) / RAYS_PER_DEGREE, (next.distance - last.distance).abs());
    let nearer = next.distance.min(last.distance);
    next.ray <= last.ray + RAYS_PER_DEGREE
        && match kind {
            TakerKind::Terrain => width < 8 || (width < 60 && jump < 0.5 * nearer),
            _ => jump < (0.25 * nearer).max(4.0),
        }
}

impl Place {
    /// What hides the sun within a period of up to a year, with the most hours first. With the place's own
    /// [hours](Place::hours), theirs add up to the time for which the sun is above the horizontal.
    pub fn takers(&self, period: Span) -> Result<Vec<Taker>, SightError> {
        let chart = SunChart::new(self.position(), self.level, &[period], &self.foliage)?;
        let mut groups: Vec<(TakerKind, Option<u32>, Vec<Piece>)> = Vec::new();
        // The sun is seldom toward the pole, so nothing of note is cut in two there.
        let first = if self.position().lat >= 0.0 { 0 } else { RAYS / 2 };
        for turn in first..first + RAYS {
            let (ray, cause) = (turn % RAYS, self.causes[turn % RAYS]);
            let mut add = |kind: TakerKind, thing: Option<u32>, [low, high]: [f32; 2], distance: f32, light: Light| {
                let altitudes = [low.max(0.0), high];
                let hours = chart.taken(ray, altitudes, light);
                let piece = Piece { ray: turn, altitudes, distance, hours };
                let is_one = thing.is_some() || kind.is_own();
                let is_home = |(own_kind, own, pieces): &&mut (_, _, Vec<_>)| {
                    (*own_kind, *own) == (kind, thing) && (is_one || continues(kind, pieces, &piece))
                };
                match groups.iter_mut().rfind(is_home) {
                    _ if high < altitudes[0] + 0.01 => {}
                    Some((.., pieces)) => pieces.push(piece),
                    None => groups.push((kind, thing, vec![piece])),
                }
            };
            if cause.distance == 0.0 {
                add(TakerKind::Wall, None, [0.0, 90.0], 0.0, Light::Hidden);
                continue;
            }
            let skyline = self.sky.skyline[ray] as f32;
            add(TakerKind::Terrain, None, [0.0, cause.land[0].min(skyline)], cause.land[1], Light::Hidden);
            let (kind, thing) = match cause.thing {
                _ if self.roof_makes_skyline(ray) => (TakerKind::Roof, None),
                Some(thing) => (TakerKind::Building, Some(thing)),
                None => (TakerKind::Surface, None),
            };
            add(kind, thing, [cause.land[0], skyline], cause.distance, Light::Hidden);
            for overhang in &self.sky.overhangs[ray] {
                let kind = if overhang.is_crown() { TakerKind::Tree } else { TakerKind::Building };
                add(kind, overhang.maker, [overhang.low, overhang.high], overhang.distance, overhang.light);
            }
        }
        let mut takers: Vec<_> = groups.iter().map(|(kind, thing, pieces)| self.taker(*kind, *thing, pieces)).collect();
        takers.retain(|taker| taker.hours >= FEWEST_HOURS);
        takers.sort_by(|a, b| b.hours.total_cmp(&a.hours));
        Ok(takers)
    }

    /// Whether the place is on a roof, and the skyline along a ray lies in the plane of that.
    fn roof_makes_skyline(&self, ray: usize) -> bool {
        let StandsOn { kind, tilt_deg, azimuth_deg, .. } = *self.stands_on();
        let downhill = (azimuth_of(ray).0 - azimuth_deg.unwrap_or_default()).to_radians().cos();
        let [roof_rise, skyline_rise] =
            [-tilt_deg.to_radians().tan() * downhill, self.sky.skyline[ray].to_radians().tan()];
        let above_roof = self.height + f64::from(self.causes[ray].distance) * (skyline_rise - roof_rise);
        kind == Footing::Roof && above_roof.abs() < ON_ROOF
    }

    fn taker(&self, kind: TakerKind, thing: Option<u32>, pieces: &[Piece]) -> Taker {
        let (at, seen) = (self.stands_on().position, thing.map(|thing| &self.things[thing as usize]));
        let azimuth = |piece: &Piece| azimuth_of(piece.ray % RAYS);
        let place = |piece: &Piece| {
            Mercator(Ray::new(at.to_mercator(), at, azimuth(piece)).at(piece.distance.into())).to_lon_lat()
        };
        // The piece at which half of the hours have been taken stands for all.
        let (hours, mut so_far) = (pieces.iter().map(|piece| piece.hours).sum::<f64>(), 0.0);
        let middle = pieces.iter().find(|piece| {
            so_far += piece.hours;
            so_far >= hours / 2.0
        });
        let middle = middle.unwrap_or(&pieces[0]);
        let name = seen.map_or("", |seen| &seen.name);
        let noun = match kind {
            TakerKind::Terrain if middle.distance < 150.0 => "Ground",
            TakerKind::Terrain => "Ridge",
            TakerKind::Building => "Building",
            TakerKind::Tree if seen.is_some() => "Tree",
            TakerKind::Tree => "Trees",
            _ => "Roofs or treetops",
        };
        let crest =
            || pieces.iter().step_by(2).map(place).map(|at| [at.lon, at.lat]).filter(|_| !kind.is_own()).collect();
        Taker {
            kind,
            id: seen.map(|seen| seen.id),
            name: name.into(),
            guessed: seen.is_some_and(|seen| seen.guess.is_some()),
            label: match name {
                _ if kind == TakerKind::Wall => "Its own wall".into(),
                _ if kind == TakerKind::Roof => "Its own roof".into(),
                "" => format!("{noun} to the {}", azimuth(middle).compass_point()),
                name => name.into(),
            },
            hours: (hours * 100.0).round() / 100.0,
            distance_m: (f64::from(middle.distance) * 10.0).round() / 10.0,
            azimuth_deg: azimuth(middle).0,
            position: place(middle),
            outline: seen.map_or_else(crest, |seen| seen.outline.clone()),
            sky: pieces.iter().map(|piece| [azimuth(piece).0 as f32, piece.altitudes[0], piece.altitudes[1]]).collect(),
        }
    }
}
