//! Where the eye is: on the ground, on a roof, or on the outer face of a wall.

use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::{
    Options,
    horizon::Light,
    ray::{RAYS_PER_DEGREE, Ray, Surroundings},
    vicinity::Sightline,
};
use crate::{
    geo::{Degrees, LonLat, Mercator, sea_horizon_slope},
    sun::SunPosition,
    terrain::town::Wall,
};

/// A position within so many metres of a wall lies on it.
const WALL_REACH: f64 = 0.5;

/// The metres by which the eye stands off a wall, and off a sloping face.
const OFF_WALL: f32 = 0.02;
const OFF_FACE: f64 = 0.001;

/// A step in a raster of so many metres is a wall, and so much above the ground is a roof.
const LOWEST_WALL: f64 = 2.0;

/// The rays of a skyline.
pub const RAYS: usize = 360 * RAYS_PER_DEGREE;

/// What a height counts from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum HeightFrom {
    /// Whatever one stands on there, be it a roof. On a wall, that is the ground outside.
    #[default]
    Surface,
    /// The bare ground, also beneath a building.
    Ground,
    /// Sea level.
    Sea,
}

/// What kind of surface a place lies on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
#[non_exhaustive]
pub struct StandsOn {
    /// Its kind.
    pub kind: Footing,
    /// That of the building, if it has one.
    pub name: String,
    /// The metres by which a roof is above the bare ground.
    pub above_ground_m: f64,
    /// The face's own tilt, from 0 (level) to 90 (upright).
    pub tilt_deg: f64,
    /// Where it faces, clockwise from north. A level face has none.
    pub azimuth_deg: Option<f64>,
    /// The place, which a wall has moved onto its face.
    pub position: LonLat,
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
    pub is_on_wall: bool,
    /// Whether it is inside a building, or under a canopy that lets nothing through.
    pub is_shut_in: bool,
}

impl Eye {
    /// The eye at `place`, which is at `position` in the patch.
    pub fn new(around: &Surroundings, position: Mercator, place: LonLat, options: &Options) -> Result<Self, Nowhere> {
        let foot = options.facing.and_then(|facing| foot_of_wall(around, position, facing, options));
        let (position, place) = foot.map_or((position, place), |foot| (foot, foot.to_lon_lat()));
        let (floor, cover) = around.ground(position).ok_or(Nowhere::NoGround)?;
        let ground = around.bare(position).unwrap_or(floor);
        let roof = around.vicinity.roof(position).filter(|roof| roof.level > floor + cover);
        let surface = roof.as_ref().map_or(floor, |roof| roof.level);
        let elevation = match options.height_from {
            HeightFrom::Ground => ground,
            _ if foot.is_some() => ground,
            _ => surface,
        };
        let level = options.height + if options.height_from == HeightFrom::Sea { 0.0 } else { elevation };
        if level < ground.min(floor) - 0.01 {
            return Err(Nowhere::Underground(ground));
        }
        // One may be beneath a mesh, which then hides what it hides.
        let (mesh, prism) = roof.map_or((None, None), |roof| match roof.thing.triangles() {
            [] => (None, Some(roof.level)),
            _ => (Some(roof.level), None),
        });
        let is_shut_in = level < prism.unwrap_or(floor + cover) - if cover > 0.0 { 0.0 } else { 0.25 };
        let level = match mesh {
            Some(face) if (level - face).abs() < OFF_FACE => face + OFF_FACE,
            _ if is_shut_in => level,
            _ => level.max(prism.unwrap_or(floor)),
        };
        let elevation = if level < elevation { ground } else { elevation };
        Ok(Self { position, place, level, elevation, facing: options.facing, is_on_wall: foot.is_some(), is_shut_in })
    }

    /// The ray with an index.
    pub fn ray(&self, index: usize) -> Ray {
        Ray::new(self.position, self.place, azimuth_of(index))
    }

    /// Whether a ray runs into the wall that the eye is on.
    pub fn is_behind(&self, index: usize) -> bool {
        self.facing.is_some_and(|facing| (azimuth_of(index).radians() - facing.radians()).cos() <= 0.0)
    }

    /// What hides the sky along a ray above the slope `least`. The search ends once the skyline is above `enough`.
    pub fn look<'a>(&self, around: &'a Surroundings, index: usize, least: f64, enough: f64) -> Sightline<'a> {
        self.search(around, index, [least, enough], None)
    }

    fn search<'a>(
        &self,
        around: &'a Surroundings,
        index: usize,
        slopes: [f64; 2],
        guess: Option<f64>,
    ) -> Sightline<'a> {
        match self.is_shut_in || self.is_behind(index) {
            true => Sightline::at(f64::INFINITY, 0.0),
            false => around.look(&self.ray(index), self.level, slopes, guess),
        }
    }

    /// All that hides the sky along a ray.
    pub fn sightline<'a>(&self, around: &'a Surroundings, index: usize) -> Sightline<'a> {
        self.look(around, index, sea_horizon_slope(self.level), f64::INFINITY).settled()
    }

    /// The [`Eye::sightline`] of each ray that is `wanted`, and a level one for the others.
    pub fn sightlines<'a>(&self, around: &'a Surroundings, wanted: impl Fn(usize) -> bool) -> Vec<Sightline<'a>> {
        // A ridge goes on from one ray to the next.
        let (slopes, mut ridge) = ([sea_horizon_slope(self.level), f64::INFINITY], None);
        let trace = |index| {
            let seen = if wanted(index) { self.search(around, index, slopes, ridge) } else { Sightline::at(0.0, 0.0) };
            ridge = Some(seen.distance).filter(|_| seen.maker.is_none());
            seen.settled()
        };
        (0..RAYS).map(trace).collect()
    }

    /// What lies between the eye and the centre of the sun. The skyline runs straight between rays, as a place's does.
    pub fn light(&self, around: &Surroundings, sun: SunPosition) -> Light {
        let slope = sun.altitude.radians().tan();
        if slope <= sea_horizon_slope(self.level) {
            return Light::Hidden;
        }
        let (rays, share) = rays_around(sun.azimuth);
        let seen = rays.map(|ray| self.look(around, ray, slope, slope));
        // Only a sun that clears one ray and not the other needs their whole skylines.
        match seen.each_ref().map(|seen| seen.slope <= slope) {
            [false, false] => Light::Hidden,
            [true, true] => Light::through(&seen[usize::from(share >= 0.5)].veils, sun.altitude),
            _ => {
                let seen = rays.map(|ray| self.sightline(around, ray));
                let [before, after] = seen.each_ref().map(Sightline::altitude);
                match sun.altitude.0 > before + (after - before) * share {
                    true => Light::through(&seen[usize::from(share >= 0.5)].veils, sun.altitude),
                    false => Light::Hidden,
                }
            }
        }
    }

    /// What is beneath it, or behind it.
    pub fn stands_on(&self, around: &Surroundings) -> StandsOn {
        let tenths = |value: f64| (value * 10.0).round() / 10.0 + 0.0;
        let face = |kind, name: &str, above_ground: f64, tilt: f64, toward: DVec2| StandsOn {
            kind,
            name: name.into(),
            above_ground_m: tenths(above_ground),
            tilt_deg: tenths(tilt),
            azimuth_deg: (tilt >= 0.5).then(|| tenths(toward.x.atan2(-toward.y).to_degrees()).rem_euclid(360.0)),
            position: self.place,
        };
        if let Some(facing) = self.facing.filter(|_| self.is_on_wall).map(heading) {
            let walls = around.vicinity.walls(self.position, 2.0 * OFF_WALL, facing.as_vec2());
            let wall = walls.max_by(|a, b| a.outward.dot(facing.as_vec2()).total_cmp(&b.outward.dot(facing.as_vec2())));
            let (name, outward) =
                wall.as_ref().map_or(("", facing), |wall| (&wall.thing.name, wall.outward.as_dvec2()));
            return face(Footing::Wall, name, 0.0, 90.0, outward);
        }
        let (floor, cover) = around.ground(self.position).unwrap_or_default();
        let ground = around.bare(self.position).unwrap_or(floor);
        let sloping = |kind, name, above_ground, rise: DVec2| {
            face(kind, name, above_ground, rise.length().atan().to_degrees(), -rise)
        };
        if let Some(roof) = around.vicinity.roof(self.position).filter(|roof| roof.level > floor + cover) {
            return sloping(Footing::Roof, &roof.thing.name, roof.level - ground, roof.gradient.as_dvec2());
        }
        let step = around.cell().max(1.0);
        let rise = DVec2::AXES.map(|axis| {
            let [back, on] = [-step, step].map(|metres| around.ground(moved(self.position, axis * metres)));
            back.zip(on).map_or(0.0, |(back, on)| (on.0 - back.0) / (2.0 * step))
        });
        match floor - ground {
            above if above > LOWEST_WALL => sloping(Footing::Roof, "", above, rise.into()),
            _ => sloping(if around.is_surface() { Footing::Surface } else { Footing::Ground }, "", 0.0, rise.into()),
        }
    }
}

pub fn azimuth_of(ray: usize) -> Degrees {
    Degrees(ray as f64 / RAYS_PER_DEGREE as f64)
}

/// The rays to either side of an azimuth, and how far it is from the first to the second.
pub fn rays_around(azimuth: Degrees) -> ([usize; 2], f64) {
    let at = azimuth.0.rem_euclid(360.0) * RAYS_PER_DEGREE as f64;
    ([0, 1].map(|next| (at as usize + next) % RAYS), at.fract())
}

pub fn nearest_ray(azimuth: Degrees) -> usize {
    let (rays, share) = rays_around(azimuth);
    rays[usize::from(share >= 0.5)]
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

/// The position just outside the wall that a position lies on, if it does.
fn foot_of_wall(around: &Surroundings, position: Mercator, facing: Degrees, options: &Options) -> Option<Mercator> {
    let ground = around.bare(position).or(around.ground(position).map(|(floor, _)| floor))?;
    let level = options.height + if options.height_from == HeightFrom::Sea { 0.0 } else { ground };
    let outside = |wall: &Wall| moved(position, (wall.offset + wall.outward * OFF_WALL).as_dvec2());
    // In a corner the wall that faces the right way wins. One that is built over, or ends below the eye, comes last.
    let misfit = |wall: &Wall| {
        let over = around.vicinity.roof(outside(wall));
        let is_hidden = over.is_some_and(|roof| roof.level > level && roof.thing.triangles().is_empty());
        let faults = f32::from(is_hidden) * 2.0 + f32::from(!wall.levels.contains(&level));
        wall.offset.length() - wall.outward.dot(heading(facing).as_vec2()) + 4.0 * faults
    };
    let toward: Vec2 = heading(facing).as_vec2();
    let walls = around.vicinity.walls(position, WALL_REACH as f32, toward).map(|wall| (misfit(&wall), outside(&wall)));
    let exact = walls.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, outside)| outside);
    foot_of_step(around, exact.unwrap_or(position), facing).or(exact)
}

/// The same for a wall in a raster, which is a steep ramp about one cell wide.
fn foot_of_step(around: &Surroundings, position: Mercator, facing: Degrees) -> Option<Mercator> {
    const STEP: f64 = 0.05;
    let cell = around.has_walls().then(|| around.cell())?;
    let at = |metres: f64| moved(position, heading(facing) * metres);
    let level = |metres: f64| around.ground(at(metres)).map_or(f64::NAN, |(floor, _)| floor);
    let steps = |from: f64, to: f64| (0..=((to - from) / STEP) as usize).map(move |step| from + step as f64 * STEP);
    let fall = |metres: f64| level(metres - cell / 2.0) - level(metres + cell / 2.0);
    let is_wall = |&metres: &f64| fall(metres) > LOWEST_WALL.max(2.0 * cell);
    let middle = steps(-WALL_REACH, WALL_REACH).filter(is_wall).max_by(|&a, &b| fall(a).total_cmp(&fall(b)))?;
    let is_level = |&metres: &f64| level(metres) - level(metres + STEP) < STEP;
    steps(middle, middle + 2.0 * cell + WALL_REACH).find(is_level).map(at)
}
