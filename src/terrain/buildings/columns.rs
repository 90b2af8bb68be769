//! Buildings as a column in each texel of a tile: solid up to one level, and above open space a span with a floor.

use glam::{DVec2, DVec3};

use super::Thing;
use crate::{
    geo::{TILE_SIZE, TileId},
    terrain::Tile,
};

/// A span with fewer metres of open space beneath it is solid.
const LEAST_GAP: f32 = 0.5;

/// From this zoom on a texel is 1.2 m at most, and so may stand for a post or for a wall without thickness.
const THIN_ZOOM: u8 = 17;

/// A face whose normal rises by less than this, with texels for its plan and metres for its height, is upright.
const UPRIGHT: f64 = 0.01;

/// In metres above the sea, row by row.
pub struct Columns {
    pub tops: Vec<f32>,
    /// The floor and the top of all that hangs over each texel.
    spans: Vec<[f32; 2]>,
}

impl Columns {
    /// The columns of some buildings, each with the level of its foot, on a tile's `ground`.
    pub fn new<'a>(id: TileId, ground: &Tile, buildings: impl Iterator<Item = (&'a Thing, f32)>) -> Self {
        let mut columns = Self { tops: ground.heights().into(), spans: vec![[f32::MAX, Tile::VOID]; TILE_SIZE.pow(2)] };
        for (thing, base) in buildings {
            match thing.underside() {
                Some(underside) => {
                    thing.fill(id, |run| run.for_each(|at| columns.hang(at, [base + underside, base + thing.height])));
                }
                None if thing.triangles().is_empty() => thing.draw(id, base, &mut columns.tops),
                None => columns.add_mesh(id, thing, base),
            }
        }
        for (top, span) in columns.tops.iter_mut().zip(&mut columns.spans) {
            if span[0] < *top + LEAST_GAP {
                (*top, *span) = (top.max(span[1]), [f32::MAX, Tile::VOID]);
            }
        }
        columns
    }

    /// The floor and the top of what hangs over a texel.
    pub fn span(&self, index: usize) -> Option<[f32; 2]> {
        Some(self.spans[index]).filter(|&[_, top]| Tile::is_ground(top))
    }

    fn hang(&mut self, index: usize, [floor, top]: [f32; 2]) {
        self.spans[index] = [self.spans[index][0].min(floor), self.spans[index][1].max(top)];
    }

    /// A mesh is solid within its walls. Beyond them its faces hang: eaves, balconies, a bridge's deck, a sail.
    fn add_mesh(&mut self, id: TileId, mesh: &Thing, base: f32) {
        let (to_texels, footing) = (mesh.to_texels(id), mesh.footing());
        let cuts = mesh.triangles().iter().filter_map(|corners| cut(corners.map(to_texels), footing));
        let walls = Walls::new(&cuts.collect::<Vec<_>>());
        mesh.cover(id, |index, level| {
            match walls.surround(DVec2::new((index % TILE_SIZE) as f64, (index / TILE_SIZE) as f64)) {
                true => self.tops[index] = self.tops[index].max(base + level),
                false => self.hang(index, [base + level; 2]),
            }
        });
        // An upright face covers no texel's centre. Unless it bounds a solid, it is given the texels that it crosses.
        for (corners, is_grounded) in mesh.faces().filter(|_| id.z >= THIN_ZOOM) {
            along_upright(corners.map(to_texels), |texel, levels| {
                let mut around =
                    [4, 0, 1, 2, 3, 5, 6, 7, 8].iter().map(|at| DVec2::new((at % 3).into(), (at / 3).into()));
                if !around.any(|step| walls.surround(texel + step - 1.0)) {
                    let index = texel.y as usize * TILE_SIZE + texel.x as usize;
                    let [floor, top] = levels.map(|level| base + level as f32);
                    match is_grounded {
                        true => self.tops[index] = self.tops[index].max(top),
                        false => self.hang(index, [floor, top]),
                    }
                }
            });
        }
    }
}

/// Where a triangle passes through a level.
fn cut([a, b, c]: [DVec3; 3], level: f64) -> Option<[DVec2; 2]> {
    let crossing = [[a, b], [b, c], [c, a]].into_iter().filter(|[from, to]| (from.z < level) != (to.z < level));
    let mut ends = crossing.map(|[from, to]| from.lerp(to, (level - from.z) / (to.z - from.z)).truncate());
    Some([ends.next()?, ends.next()?])
}

/// Calls `visit` with the texels of the tile that a triangle crosses if it is upright, and its levels in each.
fn along_upright([a, b, c]: [DVec3; 3], mut visit: impl FnMut(DVec2, [f64; 2])) {
    let is_in_tile = |min: DVec2, max: DVec2| max.min_element() > -0.5 && min.max_element() < TILE_SIZE as f64 - 0.5;
    if !is_in_tile(a.min(b).min(c).truncate(), a.max(b).max(c).truncate()) {
        return;
    }
    let width = |[from, _, to]: &[DVec3; 3]| from.truncate().distance(to.truncate());
    let orders = [[a, b, c], [b, c, a], [c, a, b]].into_iter();
    let Some(order @ [first, middle, last]) = orders.max_by(|one, other| width(one).total_cmp(&width(other))) else {
        return;
    };
    let normal = (b - a).cross(c - a);
    if normal.z.abs() >= UPRIGHT * normal.length() {
        return;
    }
    let (length, steps) = (width(&order), (2.0 * width(&order)).ceil());
    let turn = first.truncate().distance(middle.truncate()) / length;
    // Light would pass between texels that touch only at their corners.
    let aside = normal.truncate().normalize() * 0.35;
    // Each step stands for the piece of the face around it.
    let levels = |share: f64| {
        let bent = match share < turn {
            true => first.lerp(middle, share / turn),
            false => middle.lerp(last, (share - turn) / (1.0 - turn).max(1e-9)),
        };
        [first.lerp(last, share).z, bent.z]
    };
    for step in 0..steps as u32 {
        let [from, to] = [step, step + 1].map(|step| f64::from(step) / steps);
        let all = [from, turn.clamp(from, to), to].into_iter().flat_map(levels);
        let levels = all.fold([f64::MAX, f64::MIN], |[low, high], level| [low.min(level), high.max(level)]);
        let at = first.lerp(last, from.midpoint(to)).truncate();
        let texels = [at - aside, at + aside].map(DVec2::round);
        texels.into_iter().filter(|&texel| is_in_tile(texel, texel)).for_each(|texel| visit(texel, levels));
    }
}

/// A mesh's walls near the ground, as the first and the last that each lane meets. Lanes are a texel wide, and run
/// along the longest wall and across it, as passages and arcades do.
struct Walls {
    /// Turns texels from the tile's middle so that the longest wall runs along the first axis.
    turn: DVec2,
    lanes: [[[f64; 2]; Self::LANES]; 2],
}

impl Walls {
    /// Enough for a tile's diagonal.
    const LANES: usize = TILE_SIZE * 3 / 2;

    fn new(walls: &[[DVec2; 2]]) -> Self {
        let longest = walls.iter().map(|[from, to]| to - from).max_by(|a, b| a.length().total_cmp(&b.length()));
        let turn = longest.and_then(DVec2::try_normalize).unwrap_or(DVec2::X) * DVec2::new(1.0, -1.0);
        let mut all = Self { turn, lanes: [[[f64::MAX, f64::MIN]; Self::LANES]; 2] };
        for ends in walls {
            let [from, to] = ends.map(|end| all.turned(end));
            for (along, across) in [(0, 1), (1, 0)] {
                let (least, most) = (from[across].min(to[across]), from[across].max(to[across]));
                for lane in least as usize..((most + 1.0) as usize).min(Self::LANES) {
                    let share =
                        |edge: usize| ((edge as f64 - from[across]) / (to[across] - from[across])).clamp(0.0, 1.0);
                    let [first, last] = &mut all.lanes[along][lane];
                    for met in [lane, lane + 1].map(|edge| from.lerp(to, share(edge))[along]) {
                        (*first, *last) = (first.min(met), last.max(met));
                    }
                }
            }
        }
        all
    }

    fn turned(&self, texel: DVec2) -> DVec2 {
        self.turn.rotate(texel - (TILE_SIZE / 2) as f64) + (Self::LANES / 2) as f64
    }

    /// Whether there is a wall on all four sides of a texel.
    fn surround(&self, texel: DVec2) -> bool {
        let at = self.turned(texel);
        [(0, 1), (1, 0)].into_iter().all(|(along, across)| {
            let [first, last] = self.lanes[along][at[across] as usize];
            (first..=last).contains(&at[along])
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geo::texels_at;

    const ID: TileId = TileId { z: 18, x: 1 << 17, y: 1 << 17 };

    /// The texel at so many texels from the tile's middle, along axes that are turned by 30 degrees.
    fn turned(x: f64, y: f64) -> DVec2 {
        DVec2::from_angle(30f64.to_radians()).rotate(DVec2::new(x, y)) + 128.0
    }

    /// The faces of a box, of which `sides` chooses some: floor, roof, then the walls at the least and the greatest y and x.
    fn faces(from: [f64; 3], to: [f64; 3], sides: &[usize]) -> Vec<[DVec3; 3]> {
        let corner = |bits: usize| {
            let [x, y, z] = [0, 1, 2].map(|axis| if bits >> axis & 1 == 0 { from[axis] } else { to[axis] });
            (0.5 + turned(x, y) / texels_at(ID.z)).extend(z)
        };
        let all = [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
        sides.iter().map(|&side| all[side].map(corner)).flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect()
    }

    /// Gives the top of the solid and the span at a place of a mesh.
    fn drawn(parts: &[Vec<[DVec3; 3]>]) -> impl Fn(f64, f64) -> (f32, Option<[f32; 2]>) + use<> {
        let mesh = Thing::of_mesh(parts.concat(), false).unwrap();
        let columns = Columns::new(ID, &Tile::from_fn(|_, _| 0.0), [(&mesh, 0.0)].into_iter());
        move |x, y| {
            let index = turned(x, y).y as usize * TILE_SIZE + turned(x, y).x as usize;
            (columns.tops[index].round(), columns.span(index).map(|span| span.map(f32::round)))
        }
    }

    #[test]
    fn a_house_without_a_floor_is_solid_but_for_its_passage_and_its_balcony() {
        let shell = [1, 2, 3, 4, 5];
        let column = drawn(&[
            faces([-40.0, -20.0, 0.0], [-4.0, 20.0, 9.0], &shell),
            faces([4.0, -20.0, 0.0], [40.0, 20.0, 9.0], &shell),
            faces([-4.0, -20.0, 4.0], [4.0, 20.0, 9.0], &[0, 1, 2, 3]),
            faces([10.0, 20.0, 3.0], [30.0, 28.0, 3.0], &[1]),
        ]);
        assert_eq!([column(-20.0, 0.0), column(0.0, 0.0)], [(9.0, None), (0.0, Some([4.0, 9.0]))]);
        assert_eq!([column(20.0, 24.0), column(-20.0, 24.0)], [(0.0, Some([3.0, 3.0])), (0.0, None)]);
    }

    #[test]
    fn a_shelter_keeps_its_back_wall() {
        let column = drawn(&[faces([-20.0, -10.0, 0.0], [20.0, 10.0, 3.0], &[1, 2])]);
        assert_eq!(column(0.0, 0.0), (0.0, Some([3.0, 3.0])));
        assert!((-15..15).all(|x| [-10.5, -10.0, -9.5].iter().any(|&y| column(x.into(), y) == (3.0, None))));
    }
}
