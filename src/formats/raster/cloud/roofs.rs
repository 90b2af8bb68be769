//! What is solid on a sheet: roofs by their class, or by being hard and smooth, and the decks of bridges.

use super::{
    ground::Ground,
    rims,
    sheet::{LINES, REACH, RIM, Sheet, around, is_in_line, nearest, neighbours, plane, smoothed, within},
    tally::{Kind, Returns},
};

/// Without a class, what is fewer metres above classed ground is left out: cars, people and shrubs. Ground that was
/// found without a class may have missed a bank, so there lower things count too.
const LOWEST_THING: f32 = 2.0;
const LOWEST_STEP: f32 = 0.3;

/// Lidar does not see beneath a bridge, so its deck is taken to be so many metres thick. One with less room than that
/// beneath it is solid.
const DECK_DEPTH: f32 = 1.0;

/// The times that a roof without a class spreads by a cell, to its rim and its ridge, which are not smooth.
const SPREADS: usize = 3;

/// Each has a value for each cell, which is NaN where there is none.
pub struct Roofs {
    pub tops: Vec<f32>,
    /// The underside and the top of each bridge.
    pub decks: Vec<[f32; 2]>,
}

impl Roofs {
    pub fn of(sheet: &Sheet, ground: &Ground, trusts_vegetation: bool) -> Self {
        let decks = plane(REACH, f32::NAN, |index| deck(sheet, index));
        let is_low = |index: usize| decks[index] < ground.heights[index] + 2.0 * DECK_DEPTH;
        let unclassed = Unclassed::new(sheet, ground, &decks, trusts_vegetation).roofs();
        let measured = plane(REACH, f32::NAN, |index| {
            let ramp = if is_low(index) && !sheet.is_coarse() { decks[index] } else { f32::NAN };
            classed(sheet, index).max(unclassed[index]).max(ramp)
        });
        // A cell is open if a pulse has reached the ground in it.
        let is_open = plane(REACH, false, |index| {
            sheet.of(index, Kind::Ground).any() || sheet.of(index, Kind::Stopped).low < ground.heights[index] + 1.0
        });
        let measured = smoothed(&measured);
        let tops = plane(REACH, f32::NAN, |index| match measured[index] {
            top if top.is_nan() && !is_open[index] => filled(sheet, &measured, &is_open, index),
            top => top,
        });
        let tops = rims::evened(tops, &ground.heights, sheet.metres);
        let decks = plane(RIM, [f32::NAN; 2], |index| match decks[index] {
            _ if is_low(index) && !sheet.is_coarse() => [f32::NAN; 2],
            top => [top - DECK_DEPTH, top],
        });
        Self { tops, decks }
    }
}

/// Whether so many points on a roof make their cell a part of it, beside so many on the ground. A third of them will
/// do, so that a wall lies in the middle of where it may be, and thin ones are not lost.
fn prevails(roof: u32, ground: u32) -> bool {
    roof > 0 && 2 * u64::from(roof) >= u64::from(ground)
}

/// The roof of a cell by its class.
fn classed(sheet: &Sheet, index: usize) -> f32 {
    let own = sheet.of(index, Kind::Building);
    if !prevails(own.count, sheet.of(index, Kind::Ground).count) {
        return f32::NAN;
    }
    // Points halfway up a facade would make a step of the wall. They have a higher roof beside them, and few at their
    // own height.
    let rises = neighbours(index).map(|cell| sheet.of(cell, Kind::Building).high - own.high);
    let alike = rises.iter().filter(|rise| rise.abs() <= sheet.one_face()).count();
    let is_facade = !sheet.is_coarse() && alike < 2 && rises.iter().any(|&rise| rise > sheet.one_face());
    if is_facade { f32::NAN } else { sheet.level(own) }
}

/// The top of a bridge. On a coarse sheet it only tells where to look for one, so a single point marks the cells around.
fn deck(sheet: &Sheet, index: usize) -> f32 {
    let level = |cell: usize| sheet.level(sheet.of(cell, Kind::Deck));
    let has = |cell: usize| sheet.of(cell, Kind::Deck).any();
    if has(index) {
        return level(index);
    } else if sheet.is_coarse() {
        return neighbours(index).into_iter().find(|&cell| has(cell)).map_or(f32::NAN, level);
    }
    // A hole in a deck, as a car leaves it, has the deck on both sides along at least two lines.
    if !around(index).any(has) {
        return f32::NAN;
    }
    let across = LINES.iter().filter_map(|&(step, _)| match nearest(index, step, has) {
        [Some((before, back)), Some((after, on))] if (back + on) * sheet.metres <= 4.0 => {
            Some(level(before).min(level(after)))
        }
        _ => None,
    });
    let (count, lowest) = across.fold((0, f32::NAN), |(count, lowest), level| (count + 1, level.min(lowest)));
    if count >= 2 && !sheet.of(index, Kind::Ground).any() || count == LINES.len() { lowest } else { f32::NAN }
}

/// The roof over a cell in which no pulse has hit a roof or the ground. It has one only if roofs enclose it, and then
/// takes after the two that agree best. So a gap at the foot of a wall stays street, and no wall becomes a ramp.
fn filled(sheet: &Sheet, roofs: &[f32], is_open: &[bool], index: usize) -> f32 {
    let is_roof = |cell: usize| !roofs[cell].is_nan();
    let (mut best, mut sees_ground, mut is_enclosed, mut is_pinhole) = ((f32::MAX, f32::NAN), false, true, false);
    for (step, length) in LINES {
        let ends = nearest(index, step, |cell| is_roof(cell) || is_open[cell]);
        sees_ground |= ends.iter().flatten().any(|&(cell, _)| !is_roof(cell));
        is_enclosed &= ends.iter().all(Option::is_some);
        if let [Some((before, back)), Some((after, on))] = ends
            && is_roof(before)
            && is_roof(after)
        {
            let (rise, run) = ((roofs[before] - roofs[after]).abs(), length * (back + on));
            let is_one_face = rise <= run * sheet.one_face();
            let height = if is_one_face {
                (roofs[before] * on + roofs[after] * back) / (back + on)
            } else {
                roofs[before].min(roofs[after])
            };
            let doubt = run + rise / sheet.metres;
            best = if doubt < best.0 { (doubt, height) } else { best };
            is_pinhole |= back + on <= 2.0;
        }
    }
    let coarse = sheet.coarse_cell(index);
    let is_under_coarse_roof = coarse.solid > coarse.ground;
    let touching = |is_it: &dyn Fn(usize) -> bool| neighbours(index).into_iter().filter(|&cell| is_it(cell)).count();
    match sees_ground {
        true if is_pinhole && touching(&is_roof) > touching(&|cell| is_open[cell] && !is_roof(cell)) => best.1,
        false if !best.1.is_nan() && (is_enclosed || is_pinhole || is_under_coarse_roof) => best.1,
        false if is_under_coarse_roof && !sheet.has_points(index) => coarse.solid,
        _ => f32::NAN,
    }
}

/// The last returns that stand above the ground and may be roofs, though no class says so.
struct Unclassed<'a> {
    sheet: &'a Sheet,
    ground: &'a [f32],
    /// Their height in each cell, or NaN.
    levels: Vec<f32>,
}

impl<'a> Unclassed<'a> {
    fn new(sheet: &'a Sheet, ground: &'a Ground, decks: &[f32], trusts_vegetation: bool) -> Self {
        let lowest = if ground.is_classed || sheet.is_coarse() { LOWEST_THING } else { LOWEST_STEP };
        let levels = plane(REACH, f32::NAN, |index| {
            let stopped = sheet.of(index, Kind::Stopped);
            let is_tree = trusts_vegetation && 2 * u64::from(stopped.vegetation) >= u64::from(stopped.count);
            let is_raised = stopped.high >= ground.heights[index] + lowest && decks[index].is_nan();
            if is_raised && !is_tree { sheet.level(stopped) } else { f32::NAN }
        });
        Self { sheet, ground: &ground.heights, levels }
    }

    /// Whether enough of a cell's last returns are on top. Where the ground has no class, it is among them.
    fn is_mostly_top(&self, index: usize) -> bool {
        let (stopped, ground) = (self.sheet.of(index, Kind::Stopped), self.ground[index]);
        let share = ((stopped.mean() - ground) / (stopped.high - ground)).min(1.0);
        let on_top = (share * stopped.count as f32).round() as u32;
        prevails(on_top, (stopped.count - on_top).saturating_add(self.sheet.of(index, Kind::Ground).count))
    }

    /// Whether no pulse has gone through a cell, and it lies in line with most of its neighbours.
    fn is_hard_and_smooth(&self, index: usize) -> bool {
        let (sheet, levels) = (self.sheet, &self.levels);
        let stopped: &Returns = sheet.of(index, Kind::Stopped);
        let is_hard = !sheet.of(index, Kind::Pierced).any() && stopped.high - stopped.low <= sheet.one_face();
        let lines = LINES.map(|(step, _)| [levels[index - step], levels[index + step]]);
        let known = lines.iter().filter(|[before, after]| !(before + after).is_nan());
        let votes: i32 = known.map(|&sides| if is_in_line(sides, levels[index]) { 1 } else { -1 }).sum();
        is_hard && votes > 0
    }

    fn roofs(self) -> Vec<f32> {
        let (sheet, levels) = (self.sheet, &self.levels);
        let is_raised = |index: usize| !levels[index].is_nan();
        if sheet.is_coarse() {
            return plane(REACH, f32::NAN, |index| {
                let [stopped, pierced] =
                    [Kind::Stopped, Kind::Pierced].map(|kind| u64::from(sheet.of(index, kind).count));
                if is_raised(index) && 8 * pierced < stopped && self.is_mostly_top(index) {
                    levels[index]
                } else {
                    f32::NAN
                }
            });
        }
        let is_smooth = plane(REACH, false, |index| is_raised(index) && self.is_hard_and_smooth(index));
        // Leaves are smooth here and there, but a roof is over most of its surroundings.
        let is_core = |index: usize| {
            let is_above = |&cell: &usize| is_raised(cell) || sheet.of(cell, Kind::Pierced).any();
            let smooth = around(index).filter(|&cell| is_smooth[cell]).count();
            smooth >= 6 && 2 * smooth >= around(index).filter(is_above).count()
        };
        let mut roofs =
            plane(REACH, f32::NAN, |index| if is_smooth[index] && is_core(index) { levels[index] } else { f32::NAN });
        for _ in 0..SPREADS {
            let joins = |&index: &usize| {
                let is_alike = |cell: usize| (roofs[cell] - levels[index]).abs() <= sheet.one_face();
                is_raised(index)
                    && roofs[index].is_nan()
                    && neighbours(index).into_iter().any(is_alike)
                    && self.is_mostly_top(index)
            };
            let joining: Vec<_> = within(REACH).filter(joins).collect();
            joining.into_iter().for_each(|index| roofs[index] = levels[index]);
        }
        roofs
    }
}
