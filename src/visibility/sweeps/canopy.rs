//! The sweep for crowns, which have sky beneath them and so are no part of a skyline.
//!
//! A line remembers the crowns that it has passed as upright rectangles in its own section. When it has too many, it
//! joins the two neighbours that this changes least as seen from where it is. A point takes the nearest line's
//! rectangles, and finds the **bands** of its sky that they cover.

use std::ops::Range;

use glam::DVec2;

use super::{Aim, Direction, Points};
use crate::{
    terrain::{Foliage, Terrain, TerrainError, Tile},
    visibility::{
        Patch,
        lanes::{LANES, Lanes},
        ring_tiles::RingTiles,
    },
};

/// Crowns count within the rings of this zoom and finer, about 800 m, and always within the first.
const COARSEST_ZOOM: u8 = 15;

/// The most rectangles that a line remembers, and the most bands that a point has.
const REMEMBERED: usize = 20;
const BANDS: usize = 3;

/// The slope of the zenith. A band that a point does not have begins and ends there.
const ZENITH: f32 = 1e5;

/// The rows that are passed over together where there is no crown.
const RUN: usize = 12;

/// The crowns around a block.
pub struct BlockCanopy {
    patch: Patch,
    /// Finest first, each with half the side of the square in which it serves, in the block's texels.
    ring_tiles: Vec<(f64, RingTiles)>,
    highest: f32,
    pub foliage: Foliage,
    pub has_evergreens: bool,
}

/// A crown in the section of a line.
#[derive(Clone, Copy)]
struct Crown {
    /// Metres sunward of the block's centre.
    near: f32,
    far: f32,
    /// Metres above sea level.
    underside: f32,
    top: f32,
}

impl Crown {
    fn area(self) -> f32 {
        (self.far - self.near) * (self.top - self.underside)
    }

    /// The rectangle around it and a nearer one.
    fn and(self, nearer: Self) -> Self {
        let (underside, top) = (self.underside.min(nearer.underside), self.top.max(nearer.top));
        Self { near: nearer.near, far: self.far, underside, top }
    }
}

/// What a line has passed, the nearest last.
#[derive(Default)]
struct Passed(Vec<Crown>);

impl Passed {
    fn add(&mut self, crown: Crown) {
        /// A crown on sloping ground goes on while its levels change by fewer metres.
        const SAME: f32 = 0.05;
        match self.0.last_mut() {
            Some(last)
                if last.near <= crown.far + SAME
                    && (last.top - crown.top).abs().max((last.underside - crown.underside).abs()) < SAME =>
            {
                last.near = crown.near;
            }
            _ => self.0.push(crown),
        }
        if self.0.len() > REMEMBERED {
            // The area that joining adds, as an angle: it shrinks with the square of the distance.
            let harm = |index: usize| {
                let (far, near) = (self.0[index], self.0[index + 1]);
                (far.and(near).area() - far.area() - near.area())
                    / (near.near - crown.near + crown.top - crown.underside).powi(2)
            };
            let (_, index) =
                (0..REMEMBERED).map(|index| (harm(index), index)).fold((f32::MAX, 0), |a, b| if b < a { b } else { a });
            let nearer = self.0.remove(index + 1);
            self.0[index] = self.0[index].and(nearer);
        }
    }

    /// The slopes above `floor` that crowns cover for an eye, from below and without overlaps. None is above `highest`.
    fn bands(&self, here: f32, eye: f32, floor: f32, highest: f32, bands: &mut Vec<[f32; 2]>) {
        bands.clear();
        for crown in self.0.iter().rev() {
            let [near, far] = [crown.near, crown.far].map(|end| (end - here).max(1e-3).recip());
            if (highest - eye).max(0.0) * near < floor {
                break;
            }
            let (below, above) = (crown.underside - eye, crown.top - eye);
            let (low, high) = ((below * near).min(below * far).max(floor), (above * near).max(above * far).min(ZENITH));
            match bands.last_mut() {
                _ if high <= low => {}
                Some(last) if low <= last[1] && high >= last[0] => *last = [low.min(last[0]), high.max(last[1])],
                _ => bands.push([low, high]),
            }
        }
        bands.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]));
        bands.dedup_by(|next, last| {
            let is_joined = next[0] <= last[1];
            last[1] = if is_joined { last[1].max(next[1]) } else { last[1] };
            is_joined
        });
    }
}

/// Closes the narrowest gaps until there are few enough bands.
fn join_narrowest(bands: &mut Vec<[f32; 2]>) {
    while bands.len() > BANDS {
        let gap = |&index: &usize| {
            let (from, to) = (bands[index][1], bands[index + 1][0]);
            (to - from) / (1.0 + from * to).max(1.0)
        };
        let index = (0..bands.len() - 1).min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(0);
        bands[index][1] = bands.remove(index + 1)[1];
    }
}

impl BlockCanopy {
    /// The crowns that can shade a block, if there are any.
    pub async fn load(terrain: &Terrain, patch: Patch) -> Result<Option<Self>, TerrainError> {
        let Some(canopy) = terrain.canopy() else { return Ok(None) };
        let (mut ring_tiles, mut highest) = (Vec::new(), Tile::VOID);
        for ring in patch.rings().iter().filter(|ring| ring.tiles.zoom >= COARSEST_ZOOM.min(patch.zoom)) {
            let tiles = canopy.tiles(ring.tiles.ids()).await?;
            highest = tiles.values().fold(highest, |highest, tile| highest.max(tile.highest()));
            let half = (patch.area.half_size.max_element() * patch.texels() + ring.reach).floor();
            ring_tiles.push((half, RingTiles::new(ring.tiles, &tiles)));
        }
        let has_evergreens = ring_tiles.iter().any(|(_, crown_tiles)| crown_tiles.has_evergreens());
        Ok((highest > Tile::VOID).then(|| Self {
            patch,
            ring_tiles,
            highest,
            foliage: terrain.foliage(),
            has_evergreens,
        }))
    }

    /// The tiles of the finest ring that serves a place in texels east and south of the block's centre.
    fn crown_tiles(&self, place: DVec2) -> Option<&RingTiles> {
        self.ring_tiles.iter().find(|(half, _)| place.abs().max_element() <= *half).map(|(_, crown_tiles)| crown_tiles)
    }

    /// The rows from the sunward end, in texels toward the sun, in runs of one ring's texels.
    fn runs(&self) -> Vec<(Range<f64>, f64)> {
        let (mut runs, mut far) = (Vec::new(), self.ring_tiles.last().map_or(0.0, |(half, _)| *half));
        for (index, (half, crown_tiles)) in self.ring_tiles.iter().enumerate().rev() {
            let step = f64::from(1 << (self.patch.zoom - crown_tiles.zoom));
            let end = index.checked_sub(1).map_or(-half, |finer| self.ring_tiles[finer].0);
            while far > end {
                let near = (far - step * RUN as f64).max(end);
                runs.push((near..std::mem::replace(&mut far, near), step));
            }
        }
        runs
    }

    /// For each band that any point has, the slopes of its lower and of its upper edge. They lie above the `skyline`.
    pub fn sweep(
        &self,
        points: &Points,
        direction: Direction,
        skyline: &[Lanes],
        evergreens_only: bool,
    ) -> Vec<Vec<Lanes>> {
        let (axis, texels) = (points.axis, self.patch.texels());
        let metre = DVec2::from(axis.order(direction.metre(&self.patch).into()));
        let (slant, sense, metres_per_row) = (metre.x / metre.y, metre.y.signum(), metre.y.abs().recip());

        // Each point's line and its rows toward the sun, in the order in which the lines meet them.
        let met = |number: usize| {
            let (group, lane) = (&points.groups[number / LANES], number % LANES);
            let line = (group.across.0[lane] - group.along.0[lane] * slant as f32).floor() as i32;
            (line, group.along.0[lane] * sense as f32, number as u32)
        };
        let mut order: Vec<_> = (0..points.groups.len() * LANES).map(met).collect();
        order.sort_unstable_by_key(|&(line, rows, _)| i64::from(line) * (1 << 24) - (rows * 16.0) as i64);

        let (mut edges, mut passed, mut bands, runs) =
            (Vec::<Vec<Lanes>>::new(), Passed::default(), Vec::new(), self.runs());
        for on_line in order.chunk_by(|a, b| a.0 == b.0) {
            let name = f64::from(on_line[0].0) + 0.5;
            let place = |rows: f64| DVec2::from(axis.order([name + slant * rows * sense, rows * sense]));
            let position = |rows: f64| self.patch.area.centre.0 + place(rows) / texels;
            let mut waiting = on_line.iter().peekable();
            // Serves the points that lie sunward of a row, and tells whether any are left.
            let mut serve = |passed: &Passed, row: f64| {
                while let Some(&(_, rows, number)) = waiting.next_if(|point| f64::from(point.1) >= row) {
                    let (group, lane) = (number as usize / LANES, number as usize % LANES);
                    let (eye, floor) =
                        (points.groups[group].eye.0[lane], skyline[group].0[lane].max(direction.least as f32));
                    passed.bands(rows * metres_per_row as f32, eye, floor, self.highest, &mut bands);
                    // One sun stands just above the floor.
                    if let Aim::Sun(_) = direction.aim {
                        bands.truncate(2)
                    } else {
                        join_narrowest(&mut bands)
                    }
                    for (edge, &slope) in bands.as_flattened().iter().enumerate() {
                        edges.resize_with(edges.len().max(edge + 1), || vec![Lanes([ZENITH; LANES]); skyline.len()]);
                        edges[edge][group].0[lane] = slope;
                    }
                }
                waiting.peek().is_some()
            };
            passed.0.clear();
            for (run, step) in &runs {
                let is_empty = |end: f64| {
                    self.crown_tiles(place(end)).is_none_or(|crown_tiles| {
                        crown_tiles.peak(position(run.start), position(run.end)) == Tile::VOID
                    })
                };
                if !(is_empty(run.start) && is_empty(run.end)) {
                    for far in (0..RUN).map(|row| run.end - row as f64 * step).take_while(|&far| far > run.start) {
                        let (near, middle) = (far - step, far - step / 2.0);
                        serve(&passed, far);
                        if let Some(([underside, top], is_evergreen)) =
                            self.crown_tiles(place(middle)).and_then(|crown_tiles| crown_tiles.crown(position(middle)))
                            && (is_evergreen || !evergreens_only)
                        {
                            let [near, far] = [near, far].map(|rows| (rows * metres_per_row) as f32);
                            passed.add(Crown { near, far, underside, top });
                        }
                    }
                }
                if !serve(&passed, run.start) {
                    break;
                }
            }
        }
        edges
    }
}
