//! Sweeps as plain numbers, for `shaders/compute/sweep.wgsl`. Its structs have the same members in the same order.
//!
//! There each line is a thread, and a hull is a chain of **nodes** in one large buffer: each names the vertex beneath
//! it. A line has a stack of nodes in each leg. Among the points it has one for every row instead, in the **window**,
//! so that any point can walk the hull as it was at any row.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Vec2};

use super::{
    Aim, Axis, BlockRings, Direction,
    lines::{Leg, Lines},
};
use crate::{
    geo::{TILE_SIZE, TileId},
    terrain::Tile,
};

/// The most vertices of a hull in the finest leg's stack, and in each other one. Real ground leaves a few dozen.
const DEPTHS: [u32; 2] = [256, 96];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PlainLines {
    is_east_west: u32,
    sense: i32,
    slant: f32,
    bend: f32,
    curve: f32,
    metres_per_row: f32,
    growth: [f32; 2],
    lead: f32,
    texel: f32,
    skip: i32,
    march: [i32; 2],
    reads_diagonals: u32,
    lag: i32,
    /// That of the sun, for a ceiling.
    slope: f32,
    /// Its legs, finest first.
    pub first_leg: u32,
    pub legs: u32,
    /// The first and the last row of the window, its edges across, and the lines that fit between those.
    window_rows: [i32; 2],
    window_edges: [f32; 2],
    window_lines: u32,
    /// Where its nodes begin, with the window's, and how many it has.
    pub first_node: u32,
    pub nodes: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PlainLeg {
    pub lines: u32,
    first_line: f32,
    step: f32,
    /// As [`Frame`](super::mosaic::Frame) has them, across and along.
    first: [f32; 2],
    size: [i32; 2],
    /// The row at the sunward end, and how many there are.
    first_row: i32,
    rows: i32,
    /// Negative in the finest leg.
    inner: f32,
    outer: f32,
    /// The frame's first texel among the ring's tiles, the first of those among all tiles, and how many are in a row.
    corner: [i32; 2],
    first_tile: u32,
    tiles_across: u32,
    /// Where its stacks begin among its sweep's nodes, and their depth. Each line's last node follows them.
    stacks: u32,
    depth: u32,
}

/// The sweeps over a block.
pub struct PlainSweeps<'a> {
    around: &'a BlockRings,
    /// The least and the most of the points' places.
    corners: [Vec2; 2],
    are_raised: bool,
    pub legs: Vec<PlainLeg>,
    /// Ring by ring, and row by row.
    pub tiles: Vec<Arc<Tile>>,
    first_tiles: Vec<u32>,
}

impl<'a> PlainSweeps<'a> {
    /// `are_raised` is as [`Lines::lag`] takes it.
    pub fn new(around: &'a BlockRings, corners: [Vec2; 2], are_raised: bool) -> Self {
        let (mut tiles, mut first_tiles) = (Vec::new(), Vec::new());
        for ring in &around.rings {
            let find = |at| TileId::wrapped(ring.tiles.zoom, at).and_then(|id| around.tiles.get(&id).cloned());
            first_tiles.push(tiles.len() as u32);
            tiles.extend(ring.tiles.places().map(|at| find(at).unwrap_or_else(Tile::void)));
        }
        Self { around, corners, are_raised, legs: Vec::new(), tiles, first_tiles }
    }

    /// Adds the legs toward a direction, and returns their lines.
    pub fn add(&mut self, direction: Direction) -> PlainLines {
        let lines = Lines::new(self.around, direction);
        let lag = lines.lag(direction.aim, self.are_raised);
        let [min, max] = self.corners.map(|corner| Vec2::from(lines.axis.order(corner.into())).as_dvec2());
        // A point asks the lines beside it, `lag` rows on. None that has left the window may bend back to them.
        let bulge = lines.curve().abs() * (max.y - min.y + 1.0).powi(2);
        let names = [min, max, min.with_x(max.x), max.with_x(min.x)].map(|corner| lines.name(corner.x, corner.y));
        let (least, most) =
            names.into_iter().fold((f64::MAX, f64::MIN), |(low, high), name| (low.min(name), high.max(name)));
        let legs = lines.legs([least - bulge - 2.0, most + bulge + 2.0]);

        let margin = f64::from(lag) * 1.2 + bulge + 3.0;
        let spread = 1.0 - lines.bend.x.abs() * (min.y.abs().max(max.y.abs()) + f64::from(lag));
        let window_lines = ((max.x - min.x + 2.0 * margin) / spread) as u32 + 2;
        let window_rows = [min.y, max.y].map(|along| (along - legs[0].frame.first.y + 0.5) as i32 + lines.sense * lag);
        let (first_leg, mut nodes) =
            (self.legs.len() as u32, (window_rows[1] - window_rows[0] + 1) as u32 * window_lines);
        for leg in &legs {
            let rows = match leg.inner {
                None if lines.sense > 0 => leg.rows(window_rows[0]..i32::MAX),
                None => leg.rows(0..window_rows[1] + 1),
                Some(_) => leg.rows(0..i32::MAX),
            };
            let depth = match direction.aim {
                Aim::Sun { .. } => 0,
                Aim::Sector(_) => DEPTHS[usize::from(leg.inner.is_some())],
            };
            let first_row = if lines.sense > 0 { rows.end - 1 } else { rows.start };
            self.legs.push(PlainLeg { first_row, rows: rows.len() as i32, stacks: nodes, depth, ..self.plain(leg) });
            nodes += (depth + 1) * leg.count as u32;
        }
        PlainLines {
            is_east_west: u32::from(lines.axis == Axis::EastWest),
            sense: lines.sense,
            slant: lines.slant as f32,
            bend: lines.bend.x as f32,
            curve: lines.curve() as f32,
            metres_per_row: lines.metres_per_row,
            growth: lines.growth,
            lead: lines.lead,
            texel: lines.texel,
            skip: lines.skip,
            march: lines.march,
            reads_diagonals: u32::from(lines.reads_diagonals),
            lag,
            slope: if let Aim::Sun { slope, .. } = direction.aim { slope as f32 } else { 0.0 },
            first_leg,
            legs: legs.len() as u32,
            window_rows,
            window_edges: [(min.x - margin) as f32, (max.x + margin) as f32],
            window_lines,
            first_node: 0,
            nodes,
        }
    }

    /// A leg without its rows and its nodes.
    fn plain(&self, &Leg { frame, inner, outer, first, count, .. }: &Leg<'_>) -> PlainLeg {
        let range = self.around.rings[frame.ring].tiles;
        PlainLeg {
            lines: count as u32,
            first_line: first as f32,
            step: frame.step as f32,
            first: frame.first.as_vec2().into(),
            size: frame.size.into(),
            inner: inner.unwrap_or(-1.0) as f32,
            outer: outer as f32,
            corner: (frame.corner - range.min * IVec2::splat(TILE_SIZE as i32)).into(),
            first_tile: self.first_tiles[frame.ring],
            tiles_across: range.size().x as u32,
            ..PlainLeg::zeroed()
        }
    }
}
