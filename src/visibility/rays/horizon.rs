//! The sky of one eye: its skyline, the overhangs above the skyline, and the light that they leave.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use serde::{Deserialize, Serialize};

use super::{Obstructions, Overhang, RAYS, RAYS_PER_DEGREE, azimuth_of, rays_around};
use crate::{
    geo::Degrees,
    sun::{Panel, SunPosition},
    terrain::Foliage,
};

/// What lies between an eye and the sun.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Light {
    Hidden,
    /// Crowns, of which one at least keeps its leaves all year.
    Evergreen,
    /// Crowns that shed theirs.
    Deciduous,
    Clear,
}

impl Light {
    /// All but [`Light::Clear`], in the order of their discriminants.
    pub const OBSTRUCTED: [Self; 3] = [Self::Hidden, Self::Evergreen, Self::Deciduous];

    pub fn of_crown(is_evergreen: bool) -> Self {
        if is_evergreen { Self::Evergreen } else { Self::Deciduous }
    }

    /// What a sun at an apparent `altitude` shines through, if it stands `share` of the way from one ray to the next.
    /// Each of the two `rays` is its skyline's degrees, and what hangs above that.
    ///
    /// This is the one rule by which a place has sun. The skyline runs straight from ray to ray, the sun's centre must
    /// stand above it, and overhangs are those of the nearer ray.
    pub fn between<Maker>(altitude: Degrees, share: f64, rays: [(f64, &[Overhang<Maker>]); 2]) -> Self {
        if altitude <= skyline_between(rays.map(|(skyline, _)| skyline), share) {
            return Self::Hidden;
        }
        let (_, overhangs) = rays[usize::from(share >= 0.5)];
        let met = overhangs.iter().filter(|overhang| (overhang.low..=overhang.high).contains(&(altitude.0 as f32)));
        met.map(|overhang| overhang.light).min().unwrap_or(Self::Clear)
    }

    /// The share of the sun's light that arrives. `in_leaf` tells the season.
    pub fn share(self, foliage: &Foliage, in_leaf: impl FnOnce() -> bool) -> f64 {
        match self {
            Self::Hidden => 0.0,
            Self::Evergreen => foliage.passing(true),
            Self::Deciduous => foliage.passing(in_leaf()),
            Self::Clear => 1.0,
        }
    }
}

/// The light on an upright surface from one radian of the CIE's overcast sky straight ahead, above so many radians of
/// altitude, in percent of the whole sky's on open, level ground.
///
/// That sky's brightness at an altitude `h` is `(1 + 2 sin h) / 3`, and it gives level ground `7π / 9`.
pub fn overcast_above(altitude: f64) -> f64 {
    // The integral of the brightness times cos² h, which is the solid angle's cosine and that of the incidence.
    let integral = |h: f64| (h / 2.0 + (2.0 * h).sin() / 4.0) / 3.0 - 2.0 * h.cos().powi(3) / 9.0;
    100.0 * (integral(FRAC_PI_2) - integral(altitude.max(0.0))) / (7.0 * PI / 9.0)
}

fn skyline_between([before, after]: [f64; 2], share: f64) -> Degrees {
    Degrees(before + (after - before) * share)
}

/// The sky of an eye, ray by ray. `Maker` identifies a building or a tree.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Horizon<Maker = u32> {
    /// Degrees above the horizontal, clockwise from north.
    pub skyline: Vec<f64>,
    /// For each ray, from below. They overlap neither each other nor the skyline.
    pub overhangs: Vec<Vec<Overhang<Maker>>>,
}

impl<Maker> Horizon<Maker> {
    /// `name` names the thing that an overhang is part of.
    pub fn new(
        all_obstructions: &[Obstructions],
        mut name: impl FnMut(&std::sync::Arc<crate::terrain::Thing>) -> Maker,
    ) -> Self {
        let mut named = |&Overhang { low, high, light, distance, maker }: &Overhang<_>| Overhang {
            low,
            high,
            light,
            distance,
            maker: maker.map(&mut name),
        };
        Self {
            skyline: all_obstructions.iter().map(Obstructions::altitude).collect(),
            overhangs: all_obstructions.iter().map(|seen| seen.overhangs.iter().map(&mut named).collect()).collect(),
        }
    }

    /// Gives a sun's [light](Horizon::light), and the degrees that it must at least move before that can change.
    pub fn judge(&self) -> impl Fn(SunPosition) -> (Light, f64) {
        /// The degrees across the sectors of each division of the sky.
        const WIDTHS: [usize; 4] = [1, 4, 15, 90];
        const OPEN: [f64; 2] = [90.0, -90.0];
        let top = |ray: usize| self.overhangs[ray].last().map_or(self.skyline[ray], |overhang| overhang.high.into());
        let of_rays: Vec<_> = (0..RAYS).map(|ray| [self.skyline[ray], top(ray)]).collect();
        let join = |a: [f64; 2], b: [f64; 2]| [a[0].min(b[0]), a[1].max(b[1])];
        let all = of_rays.iter().copied().fold(OPEN, join);
        // The lowest skyline and the highest obstruction of each sector and of its two neighbours.
        let divisions = WIDTHS.map(|width| {
            let rays = width * RAYS_PER_DEGREE;
            let sector = |first: usize| (first..=first + rays).map(|ray| of_rays[ray % RAYS]).fold(OPEN, join);
            let own: Vec<_> = (0..RAYS).step_by(rays).map(sector).collect();
            let around =
                |at: usize| [own.len() - 1, 0, 1].map(|step| own[(at + step) % own.len()]).into_iter().fold(OPEN, join);
            let aside = (width as f64).to_radians().sin().to_degrees();
            (rays, aside, (0..own.len()).map(around).collect::<Vec<_>>())
        });
        move |sun| {
            let clearance = |[lowest, highest]: [f64; 2]| (sun.altitude.0 - highest).max(lowest - sun.altitude.0);
            let (ray, shrink) = (rays_around(sun.azimuth).0[0], sun.altitude.radians().cos());
            // The sun must reach the obstructions nearby, or else leave their sectors.
            let margins =
                divisions.iter().map(|(rays, aside, sectors)| clearance(sectors[ray / rays]).min(aside * shrink));
            (self.light(sun), margins.fold(clearance(all), f64::max))
        }
    }

    /// The kinds of light that its crowns let through.
    pub fn crowns(&self) -> Vec<Light> {
        let is_met = |light: &Light| self.overhangs.iter().flatten().any(|overhang| overhang.light == *light);
        [Light::Evergreen, Light::Deciduous].into_iter().filter(is_met).collect()
    }

    /// The skyline along a ray, raised over each overhang that is taller than the gap beneath it. That is the
    /// nearest that a single altitude comes to its sky.
    pub fn solid_altitude(&self, ray: usize) -> f64 {
        let raise = |below: f64, overhang: &Overhang<Maker>| {
            let [low, high] = [overhang.low, overhang.high].map(f64::from);
            if high - low > low - below.max(0.0) { high } else { below }
        };
        self.overhangs[ray].iter().fold(self.skyline[ray], raise)
    }

    /// The skyline's altitude toward any azimuth.
    pub fn altitude(&self, azimuth: Degrees) -> Degrees {
        let (rays, share) = rays_around(azimuth);
        skyline_between(rays.map(|ray| self.skyline[ray]), share)
    }

    /// What lies between the eye and an apparent sun.
    pub fn light(&self, sun: SunPosition) -> Light {
        let (rays, share) = rays_around(sun.azimuth);
        Light::between(sun.altitude, share, rays.map(|ray| (self.skyline[ray], &self.overhangs[ray][..])))
    }

    /// The light from the sky that overhangs take in a season. `above` gives all the light above so many
    /// radians of altitude, along a ray.
    fn light_lost_to_overhangs(&self, (foliage, in_leaf): (&Foliage, bool), above: impl Fn(usize, f64) -> f64) -> f64 {
        let taken = |ray: usize, overhang: &Overhang<Maker>| {
            let [low, high] =
                [overhang.low, overhang.high].map(|altitude| above(ray, f64::from(altitude).to_radians()));
            (low - high) * (1.0 - overhang.light.share(foliage, || in_leaf))
        };
        self.overhangs
            .iter()
            .enumerate()
            .flat_map(|(ray, overhangs)| overhangs.iter().map(move |overhang| taken(ray, overhang)))
            .sum()
    }

    /// The light on an upright surface from the CIE's overcast sky, in percent of that on open, level ground.
    /// A `season` is the foliage, and whether it is in leaf.
    pub fn vertical_sky_component(&self, facing: Degrees, season: (&Foliage, bool)) -> f64 {
        let above = |ray: usize, h: f64| {
            let incidence = (azimuth_of(ray).radians() - facing.radians()).cos();
            if incidence > 0.0 { incidence * overcast_above(h) } else { 0.0 }
        };
        let open: f64 = self.skyline.iter().enumerate().map(|(ray, h)| above(ray, h.to_radians())).sum();
        ((open - self.light_lost_to_overhangs(season, above)) * (TAU / RAYS as f64)).max(0.0)
    }

    /// The share of a panel's even sky light that overhangs take in a season.
    pub fn lost_to_overhangs(&self, panel: &Panel, season: (&Foliage, bool)) -> f64 {
        let (level, up) = panel.tilt.radians().sin_cos();
        let above = |ray: usize, h: f64| {
            let along = level * (azimuth_of(ray).radians() - panel.azimuth.radians()).cos();
            // The panel hides from itself what lies behind it.
            let h = h.max((-along).atan2(up)).max(0.0);
            up * h.cos().powi(2) / 2.0 + along * (PI / 4.0 - h / 2.0 - (2.0 * h).sin() / 4.0)
        };
        self.light_lost_to_overhangs(season, above) * (TAU / RAYS as f64) / (PI * (1.0 + up) / 2.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn level(skyline: f64, overhangs: Vec<Overhang<()>>) -> Horizon<()> {
        Horizon { skyline: vec![skyline; RAYS], overhangs: vec![overhangs; RAYS] }
    }

    #[test]
    fn the_light_does_not_change_within_the_margin_of_a_judgement() {
        let mut sky = level(0.0, vec![]);
        sky.skyline =
            (0..RAYS).map(|ray| 20.0 + 15.0 * (ray as f64 / 90.0).sin() + f64::from(ray % 97 == 0) * 30.0).collect();
        sky.overhangs[700].push(Overhang { low: 75.0, high: 85.0, light: Light::Hidden, distance: 1.0, maker: None });
        let toward = |sun: SunPosition| {
            (glam::DVec2::from_angle(sun.azimuth.radians()) * sun.altitude.radians().cos())
                .extend(sun.altitude.radians().sin())
        };
        let sun_at =
            |azimuth: f64, altitude: f64| SunPosition { azimuth: Degrees(azimuth), altitude: Degrees(altitude) };
        let all: Vec<_> = (0..RAYS * 90).map(|at| sun_at((at / 90) as f64 / 4.0, (at % 90) as f64)).collect();
        let seen: Vec<_> = all.iter().map(|&sun| (toward(sun), sky.light(sun))).collect();
        let (judge, mut wide) = (sky.judge(), 0);
        for &sun in all.iter().step_by(613) {
            let ((light, margin), from) = (judge(sun), toward(sun));
            let nearest =
                seen.iter().filter(|other| other.1 != light).map(|other| other.0.dot(from)).fold(-1.0, f64::max);
            assert!(margin <= nearest.acos().to_degrees() + 1e-6, "{sun:?}: {margin}");
            wide += usize::from(margin > 0.5);
        }
        assert!(wide > 170, "{wide} of 212");
    }

    #[test]
    fn an_open_wall_has_a_sky_component_of_39_6_and_a_dense_crown_takes_what_a_wall_would() {
        let dense = (&Foliage { transmission: [0.0; 2], ..Foliage::default() }, true);
        assert!((level(-1.0, vec![]).vertical_sky_component(Degrees(33.0), dense) - 39.62).abs() < 0.01);
        let crown =
            level(0.0, vec![Overhang { low: 0.0, high: 25.0, light: Light::Deciduous, distance: 1.0, maker: None }]);
        let walled = level(25.0, vec![]);
        let [behind_crown, behind_wall] = [&crown, &walled].map(|sky| sky.vertical_sky_component(Degrees(0.0), dense));
        assert!((behind_crown - behind_wall).abs() < 1e-6);
        let panel = Panel::new(Degrees(40.0), Degrees(200.0));
        assert!((1.0 - crown.lost_to_overhangs(&panel, dense) - panel.sky_share(&[Degrees(25.0); 360])).abs() < 1e-5);
    }
}
