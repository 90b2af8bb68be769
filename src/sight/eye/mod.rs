//! Where the eye is: on the ground, on a roof, or on the outer face of a wall.

pub mod many;
pub mod shelter;
mod window;

use std::sync::Arc;

use glam::DVec2;
use serde::{Deserialize, Serialize};

pub use self::window::with_room;
use super::Options;
use crate::{
    geo::{Degrees, LonLat, Mercator, sea_horizon_slope},
    sun::{Sun, SunPosition},
    terrain::{Foliage, Thing, buildings::Estimate, town::Wall},
    visibility::rays::{Light, Obstructions, RAYS, Ray, Surroundings, azimuth_of, rays_around},
};

/// The metres by which the eye stands off a wall, and off a sloping face.
pub const OFF_WALL: f32 = 0.02;
const OFF_FACE: f64 = 0.001;

/// A step in a raster of so many metres is a wall, and so much above the ground is a roof.
const LOWEST_WALL: f64 = 2.0;

/// What a height counts from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum HeightFrom {
    /// Where a person would be. A point on a building stands on its roof, but one under a raised part, a balcony
    /// or an arcade stays under it. Lines and routes stay on the ground. A window goes to its building's wall.
    #[default]
    Auto,
    /// The topmost surface there, be it a roof or a balcony. Within half a metre of a wall, a window's height counts
    /// from the ground outside.
    Surface,
    /// The bare ground, also beneath a building.
    Ground,
    /// Sea level.
    Sea,
}

/// What kind of surface a place lies on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Footing {
    /// Bare ground.
    Ground,
    /// A building, or something in a raster that is over 2 m above the ground.
    Roof,
    /// The outer face of a wall.
    Wall,
    /// A surface model, which does not tell ground from roofs.
    Surface,
}

/// What a place lies on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct StandsOn {
    /// Its kind.
    pub kind: Footing,
    /// The building's name, if it has one.
    pub name: String,
    /// The metres by which a roof is above the bare ground.
    pub above_ground_m: f64,
    /// The face's own tilt, from 0 (level) to 90 (upright).
    pub tilt_deg: f64,
    /// Where it faces, clockwise from north. A level face has none.
    pub azimuth_deg: Option<f64>,
    /// Whether a building or a part of one is above it, as in a passage or under a balcony.
    #[serde(default)]
    pub covered: bool,
    /// The place, which a wall has moved onto its face.
    pub position: LonLat,
}

/// What a row of a table stands on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stand {
    /// As [`Footing::Ground`].
    Ground,
    /// As [`Footing::Roof`].
    Roof,
    /// As [`Footing::Wall`].
    Wall,
    /// As [`Footing::Surface`].
    Surface,
    /// A line or a polygon whose parts stand on different things.
    Mixed,
    /// A window that is higher than the roof of its building.
    AboveRoof,
    /// A window whose wall is built against, so that it lies within a building.
    Inside,
}

impl Stand {
    /// All, in the order of their numbers.
    pub const ALL: [Self; 7] =
        [Self::Ground, Self::Roof, Self::Wall, Self::Surface, Self::Mixed, Self::AboveRoof, Self::Inside];

    /// The name of the column in which a table says what each row stands on.
    pub const COLUMN: &str = "stands_on";

    /// How that column writes it.
    pub fn name(self) -> &'static str {
        ["ground", "roof", "wall", "surface", "mixed", "above_roof", "inside"][self as usize]
    }
}

impl From<Footing> for Stand {
    fn from(footing: Footing) -> Self {
        match footing {
            Footing::Ground => Self::Ground,
            Footing::Roof => Self::Roof,
            Footing::Wall => Self::Wall,
            Footing::Surface => Self::Surface,
        }
    }
}

/// Why there is no eye.
#[derive(Clone, Copy, Debug)]
pub enum Nowhere {
    NoGround,
    /// It would be beneath ground of so many metres above sea level.
    Underground(f64),
}

/// An eye in its surroundings.
#[derive(Clone, Copy, Debug)]
pub struct Eye {
    pub position: Mercator,
    pub place: LonLat,
    /// Metres above sea level of the eye, and of what its height counts from.
    pub level: f64,
    pub elevation: f64,
    pub facing: Option<Degrees>,
    pub footing: Footing,
    /// On a wall, the level of the roof behind it if that is lower than the eye.
    pub roof_below: Option<f64>,
    /// If it stands on a roof of guessed height: the metres that this rises under the low and the high estimate.
    spread: [f32; 2],
    /// Whether it is inside a building, or under a canopy that lets nothing through.
    pub is_shut_in: bool,
}

impl Eye {
    /// The eye at `place`, which is at `position` in the patch.
    pub fn new(around: &Surroundings, position: Mercator, place: LonLat, options: &Options) -> Result<Self, Nowhere> {
        let foot = options.facing.and_then(|facing| window::foot_of_wall(around, position, facing, options));
        // A window moves onto its wall. Any other place stays where it is.
        let (position, place) = foot.map_or((position, place), |foot| (foot.position, foot.position.to_lon_lat()));
        let (floor, cover) = around.ground(position).ok_or(Nowhere::NoGround)?;
        let ground = around.bare(position).unwrap_or(floor);
        let roof = around.vicinity.roof(position).filter(|roof| roof.level > floor + cover);
        let is_on_top = foot.is_none() && matches!(options.height_from, HeightFrom::Auto | HeightFrom::Surface);
        let may_shelter = is_on_top && options.height_from == HeightFrom::Auto && roof.is_some();
        let sheltered = may_shelter.then(|| shelter::floor_beneath(around, position, floor)).flatten();
        // The surface that the height counts from.
        let elevation = match options.height_from {
            HeightFrom::Ground => ground,
            _ if foot.is_some() => ground,
            _ => sheltered.or(roof.as_ref().map(|roof| roof.level)).unwrap_or(floor),
        };
        let level = options.height + if options.height_from == HeightFrom::Sea { 0.0 } else { elevation };
        let level = options.deck.map_or(level, |deck| level.max(deck + options.height));
        if level < ground.min(floor) - 0.01 {
            return Err(Nowhere::Underground(ground));
        }
        let is_over = |top: f64| level > top - 0.25;
        let roof = roof.and(around.vicinity.roof_at(position, level)).filter(|roof| roof.level > floor + cover);
        let footing = match &roof {
            _ if foot.is_some() => Footing::Wall,
            Some(roof) if sheltered.is_none_or(|floor| floor >= roof.level) && is_over(roof.level) => Footing::Roof,
            _ if floor - ground > LOWEST_WALL && is_over(floor) => Footing::Roof,
            _ if around.is_surface() => Footing::Surface,
            _ => Footing::Ground,
        };
        let own_roof = roof.as_ref().filter(|_| is_on_top && footing == Footing::Roof);
        let spread =
            [Estimate::Low, Estimate::High].map(|estimate| own_roof.map_or(0.0, |roof| roof.thing.rise(estimate)));
        // An eye beneath the top of a prism is shut in. One beneath a mesh may still see out, which rays will tell.
        let (mesh, prism) = roof.map_or((None, None), |roof| match roof.thing.triangles() {
            [] => (None, Some(roof.level)),
            _ => (Some(roof.level), None),
        });
        let is_shut_in = level < prism.unwrap_or(floor + cover) - if cover > 0.0 { 0.0 } else { 0.25 };
        // The eye is lifted just clear of what it stands on, which must not shade it.
        let level = match mesh {
            Some(face) if (level - face).abs() < OFF_FACE => face + OFF_FACE,
            _ if is_shut_in => level,
            _ => level.max(prism.unwrap_or(floor)),
        };
        let elevation = if level < elevation { ground } else { elevation };
        let roof_below = foot.and_then(|foot| foot.roof(around)).filter(|&roof| roof < level);
        Ok(Self { position, place, level, elevation, facing: options.facing, footing, roof_below, spread, is_shut_in })
    }

    /// The eye for each of [`Surroundings::estimates`]. Its own roof is high where the neighbours are low, so that the
    /// two are the sunniest and the darkest case.
    pub fn estimates(&self) -> [Self; 2] {
        [self.spread[1], self.spread[0]].map(|rise| Self { level: self.level + f64::from(rise), ..*self })
    }

    /// What it stands on, as a table says it.
    pub fn stand(&self) -> Stand {
        match self.footing {
            _ if self.is_shut_in && self.facing.is_some() => Stand::Inside,
            _ if self.roof_below.is_some() => Stand::AboveRoof,
            footing => footing.into(),
        }
    }

    /// The line of one of its [`RAYS`].
    pub fn ray(&self, index: usize) -> Ray {
        Ray::new(self.position, self.place, azimuth_of(index))
    }

    /// Whether a ray runs into the wall that the eye is on.
    pub fn is_behind(&self, index: usize) -> bool {
        self.facing.is_some_and(|facing| (azimuth_of(index).radians() - facing.radians()).cos() <= 0.0)
    }

    /// What hides the sky along a ray above the slope `least`. The search ends once the skyline is above `enough`.
    pub fn look<'a>(&self, around: &'a Surroundings, index: usize, least: f64, enough: f64) -> Obstructions<'a> {
        self.search(around, index, [least, enough], None)
    }

    fn search<'a>(
        &self,
        around: &'a Surroundings,
        index: usize,
        slopes: [f64; 2],
        guess: Option<f64>,
    ) -> Obstructions<'a> {
        match self.is_shut_in || self.is_behind(index) {
            true => Obstructions::at(f64::INFINITY, 0.0),
            false => around.look(&self.ray(index), self.level, slopes, guess),
        }
    }

    /// All that hides the sky along a ray.
    pub fn obstructions<'a>(&self, around: &'a Surroundings, index: usize) -> Obstructions<'a> {
        self.look(around, index, sea_horizon_slope(self.level), f64::INFINITY).without_overlaps()
    }

    /// The [`Eye::obstructions`] of each ray that is `wanted`, and a level one for the others.
    pub fn all_obstructions<'a>(
        &self,
        around: &'a Surroundings,
        wanted: impl Fn(usize) -> bool,
    ) -> Vec<Obstructions<'a>> {
        // A ridge goes on from one ray to the next, so each search begins at the distance of the last one's skyline.
        let mut ridge = None;
        let slopes = [sea_horizon_slope(self.level), f64::INFINITY];
        let trace = |index| {
            let seen =
                if wanted(index) { self.search(around, index, slopes, ridge) } else { Obstructions::at(0.0, 0.0) };
            ridge = Some(seen.distance).filter(|_| seen.maker.is_none());
            seen.without_overlaps()
        };
        (0..RAYS).map(trace).collect()
    }

    /// What lies between the eye and the centre of one sun. It traces only the two rays beside that sun.
    pub fn light(&self, around: &Surroundings, sun: SunPosition) -> Light {
        let slope = sun.altitude.radians().tan();
        if slope <= sea_horizon_slope(self.level) {
            return Light::Hidden;
        }
        // It is mostly enough to know of each ray whether its skyline is above the sun. Lower ground is not searched.
        let just_below = Degrees(sun.altitude.0 - 1e-9).radians().tan();
        let (rays, share) = rays_around(sun.azimuth);
        let mut seen = rays.map(|ray| self.look(around, ray, just_below, slope));
        let [before, after] = seen.each_ref().map(|seen| seen.slope > slope);
        // Only a whole ray tells whether a solid overhang rests on the skyline.
        if before != after || (!before && seen.iter().any(Obstructions::has_solid_overhangs)) {
            seen = rays.map(|ray| self.obstructions(around, ray));
        }
        Light::between(sun.altitude, share, seen.each_ref().map(|seen| (seen.altitude(), &seen.overhangs[..])))
    }

    /// Whether a sun shines on it, with more than half of its light if that comes through crowns.
    pub fn is_in_sun(&self, around: &Surroundings, sun: Sun, foliage: &Foliage) -> bool {
        let light = self.light(around, sun.position(self.place, self.level));
        Foliage::is_sun(light.share(foliage, || foliage.in_leaf_under(sun, self.place)))
    }

    /// The exact wall that it is on.
    fn wall<'a>(&self, around: &'a Surroundings) -> Option<Wall<'a>> {
        let facing = heading(self.facing.filter(|_| self.footing == Footing::Wall)?).as_vec2();
        let walls = around.vicinity.walls(self.position, 2.0 * OFF_WALL, facing);
        walls.max_by(|a, b| a.outward.dot(facing).total_cmp(&b.outward.dot(facing)))
    }

    /// The building whose wall or roof it is on.
    pub fn building<'a>(&self, around: &'a Surroundings) -> Option<&'a Arc<Thing>> {
        let roof = || around.vicinity.roof_at(self.position, self.level).filter(|_| self.footing == Footing::Roof);
        self.wall(around).map(|wall| wall.thing).or_else(|| Some(roof()?.thing))
    }

    /// The surface beneath the eye, or the wall behind it.
    pub fn stands_on(&self, around: &Surroundings) -> StandsOn {
        let tenths = |value: f64| (value * 10.0).round() / 10.0 + 0.0;
        let roof = around.vicinity.roof_at(self.position, self.level);
        let covered = self.is_shut_in || around.vicinity.roofs(self.position).any(|roof| roof.level > self.level);
        let face = |name: &str, above_ground: f64, tilt: f64, toward: DVec2| StandsOn {
            kind: self.footing,
            covered,
            name: name.into(),
            above_ground_m: tenths(above_ground),
            tilt_deg: tenths(tilt),
            azimuth_deg: (tilt >= 0.5).then(|| tenths(toward.x.atan2(-toward.y).to_degrees()).rem_euclid(360.0)),
            position: self.place,
        };
        if let Some(facing) = self.facing.filter(|_| self.footing == Footing::Wall).map(heading) {
            let wall = self.wall(around);
            let (name, outward) =
                wall.as_ref().map_or(("", facing), |wall| (&wall.thing.name, wall.outward.as_dvec2()));
            return face(name, 0.0, 90.0, outward);
        }
        let (floor, cover) = around.ground(self.position).unwrap_or_default();
        let ground = around.bare(self.position).unwrap_or(floor);
        let sloping =
            |name, above_ground, rise: DVec2| face(name, above_ground, rise.length().atan().to_degrees(), -rise);
        if let Some(roof) = roof.filter(|roof| self.footing == Footing::Roof && roof.level > floor + cover) {
            return sloping(&roof.thing.name, roof.level - ground, roof.gradient.as_dvec2());
        }
        sloping("", if self.footing == Footing::Roof { floor - ground } else { 0.0 }, around.gradient(self.position))
    }
}

/// The unit vector east and south.
fn heading(azimuth: Degrees) -> DVec2 {
    let (sin, cos) = azimuth.radians().sin_cos();
    DVec2::new(sin, -cos)
}

/// The position so many metres east and south.
fn moved(position: Mercator, metres: DVec2) -> Mercator {
    Mercator(position.0 + metres / position.to_lon_lat().metres_per_unit())
}
