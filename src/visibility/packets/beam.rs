//! A packet's rays toward one azimuth, and what each shape of part does to them.

use fearless_simd::mask32x16;
use glam::{Vec2, Vec3};

use super::{
    Heading, Packet,
    bands::{Bands, ZENITH},
    parts::{Bvhs, GROUNDED, Node, Part, Search, Tree},
};
use crate::{geo::OPTICAL_RADIUS, visibility::lanes::*};

/// Nothing nearer than so many metres is seen, so that a face does not hide what lies on it.
pub const NEAREST: f32 = 0.005;

/// A floor that nothing rises above.
const DONE: f32 = 1e20;

pub struct Beam<S: Simd, B> {
    pub east: Vector<S>,
    pub south: Vector<S>,
    pub eye: Vector<S>,
    /// The unit vector east and south along the rays.
    pub toward: Vec2,
    /// The metres from the block's centre to each eye, across the rays and along them.
    across: Vector<S>,
    along: Vector<S>,
    /// The slope up to which all is solid.
    pub skyline: Vector<S>,
    /// The slope up to which the sky is hidden, or covered, or of no matter. Nothing beneath it need be met.
    pub floor: Vector<S>,
    /// The slopes between which the sky matters.
    pub least: f32,
    enough: f32,
    pub bands: B,
    /// That of the hierarchy that is being searched.
    range: [f32; 2],
}

impl<S: Simd, B: Bands<S>> Beam<S, B> {
    #[inline(always)]
    pub fn new(
        packet: &Packet,
        Heading { direction, toward }: Heading,
        skyline: Vector<S>,
        enough: f32,
        bands: B,
    ) -> Self {
        let [east, south, eye] =
            [packet.east.load(skyline.simd), packet.south.load(skyline.simd), packet.eye.load(skyline.simd)];
        let (across, along) = (south * toward.x - east * toward.y, east * toward.x + south * toward.y);
        let (least, floor) = (direction.least as f32, skyline.at_least(direction.least as f32));
        let floor = floor.above(enough, DONE, floor);
        Self { east, south, eye, toward, across, along, skyline, floor, least, enough, bands, range: [0.0; 2] }
    }

    #[inline(always)]
    pub fn meet(&mut self, bvhs: &Bvhs, tree: &Tree) {
        self.range = [tree.range[0].max(NEAREST), tree.range[1]];
        bvhs.search(tree, self.toward, self);
    }

    /// The slope to a level so many metres away.
    #[inline(always)]
    pub fn slope(&self, level: Vector<S>, distance: Vector<S>) -> Vector<S> {
        (level - self.eye) / distance - distance * (0.5 / OPTICAL_RADIUS) as f32
    }

    /// Whether something that is no higher than `top`, and lies between two distances, may rise above the floor.
    #[inline(always)]
    pub fn may_show(&self, top: Vector<S>, [near, far]: [Vector<S>; 2]) -> mask32x16<S> {
        (top - self.eye).simd_gt(self.floor * self.floor.above(0.0, near, far))
    }

    #[inline(always)]
    fn raise_floor(&mut self, is_raised: mask32x16<S>, slope: Vector<S>) {
        self.floor = is_raised.select(slope.above(self.enough, DONE, slope), self.floor);
    }

    /// Takes in something that reaches down to the ground.
    #[inline(always)]
    fn stand(&mut self, is_met: mask32x16<S>, high: Vector<S>) {
        self.skyline = is_met.select(high.at_least(self.skyline), self.skyline);
        self.raise_floor(is_met & high.simd_gt(self.floor), high);
    }

    /// Takes in something that lies between two slopes.
    #[inline(always)]
    pub fn hang(&mut self, is_met: mask32x16<S>, low: Vector<S>, high: Vector<S>) {
        let shows = is_met & high.simd_gt(self.floor);
        if shows.any_true() {
            self.bands.add(shows, low, high);
            self.raise_floor(shows & low.simd_le(self.floor), high);
        }
    }

    /// A corner as metres across the rays, along them, and above the sea.
    #[inline(always)]
    fn turned(&self, corner: Vec3) -> Vec3 {
        let Vec2 { x, y } = self.toward;
        Vec3::new(corner.y * x - corner.x * y, corner.x * x + corner.y * y, corner.z)
    }

    /// The distance and the level at which each ray passes the line through two turned corners.
    #[inline(always)]
    fn crossing(&self, from: Vec3, to: Vec3) -> [Vector<S>; 2] {
        let share = (self.across - from.x) * (1.0 / (to.x - from.x).max(1e-9));
        [share * (to.y - from.y) + from.y - self.along, share * (to.z - from.z) + from.z]
    }

    /// Takes in a straight piece of a part's section, from a nearer distance and level to a farther one.
    #[inline(always)]
    fn section(&mut self, is_met: mask32x16<S>, near: [Vector<S>; 2], far: [Vector<S>; 2], depth: f32) {
        let is_met = is_met & far[0].simd_ge(self.range[0]) & near[0].simd_le(self.range[1]);
        let ends = [near[0].at_least(self.range[0]), far[0].at_most(self.range[1])];
        let climb = (far[1] - near[1]) / (far[0] - near[0]).at_least(1e-4);
        let levels = [near[1] + climb * (ends[0] - near[0]), far[1] - climb * (far[0] - ends[1])];
        let high = self.slope(levels[0], ends[0]).at_least(self.slope(levels[1], ends[1]));
        if depth == GROUNDED {
            self.stand(is_met, high);
        } else {
            let low = self.slope(levels[0] - depth, ends[0]).at_most(self.slope(levels[1] - depth, ends[1]));
            // A face under the eye hides all that is lower, however near it begins.
            let is_underfoot = ends[0].simd_le(NEAREST) & (near[1] - climb * near[0]).simd_le(self.eye);
            self.hang(is_met, is_underfoot.select(Vector::splat(low.simd, -ZENITH), low), high);
        }
    }
}

impl<S: Simd, B: Bands<S>> Search for Beam<S, B> {
    #[inline(always)]
    fn wants(&self, &Node { centre, half_size, top, .. }: &Node) -> bool {
        let (centre, size) = (self.turned(centre.extend(top)), self.toward.abs());
        let (wide, long) = (half_size.x * size.y + half_size.y * size.x, half_size.dot(size));
        let (near, far) = ((centre.y - long) - self.along, (centre.y + long) - self.along);
        let is_met =
            (self.across - centre.x).abs().simd_le(wide) & far.simd_ge(self.range[0]) & near.simd_le(self.range[1]);
        (is_met & self.may_show(Vector::splat(near.simd, top), [near.at_least(self.range[0]), far])).any_true()
    }

    #[inline(always)]
    fn visit(&mut self, part: &Part) {
        let (a, b, simd) = (self.turned(part.a), self.turned(part.b), self.eye.simd);
        let ordered = |a: Vec3, b: Vec3| if a.x <= b.x { (a, b) } else { (b, a) };
        let (a, b) = ordered(a, b);
        match part.shape {
            Part::WALL => {
                let is_met = self.across.simd_ge(a.x) & self.across.simd_lt(b.x);
                let [distance, top] = self.crossing(a, b);
                let from = if self.range[0] > NEAREST { self.range[0] } else { 0.0 };
                let is_met = is_met & distance.simd_gt(from) & distance.simd_le(self.range[1]);
                self.stand(is_met, self.slope(top, distance.at_least(NEAREST)));
            }
            Part::ROUND => {
                let off = self.across - a.x;
                let square = part.radius * part.radius - off * off;
                let (middle, half, top) = (a.y - self.along, square.at_least(0.0).sqrt(), Vector::splat(simd, a.z));
                if square.simd_gt(0.0).any_true() {
                    self.section(square.simd_gt(0.0), [middle - half, top], [middle + half, top], part.depth);
                }
            }
            _ => {
                let (b, c) = ordered(b, self.turned(part.c));
                let (a, b) = ordered(a, b);
                let is_met = self.across.simd_ge(a.x) & self.across.simd_lt(c.x);
                if is_met.any_true() {
                    // A ray passes the widest side, and one of the others.
                    let (widest, left, right) = (self.crossing(a, c), self.crossing(a, b), self.crossing(b, c));
                    let is_left = self.across.simd_lt(b.x);
                    let other = [is_left.select(left[0], right[0]), is_left.select(left[1], right[1])];
                    let is_nearer = widest[0].simd_le(other[0]);
                    let near = [is_nearer.select(widest[0], other[0]), is_nearer.select(widest[1], other[1])];
                    let far = [is_nearer.select(other[0], widest[0]), is_nearer.select(other[1], widest[1])];
                    self.section(is_met, near, far, part.depth);
                }
            }
        }
    }
}
