//! Polygons in a plane. Each is a list of rings, which need not be closed: its outline, and then its holes.

use glam::DVec2;
use i_overlay::{
    core::{fill_rule::FillRule, overlay_rule::OverlayRule},
    float::single::SingleFloatOverlay,
};

pub type Ring = Vec<DVec2>;

/// Each side of some rings.
pub fn sides(rings: &[Ring]) -> impl Iterator<Item = [DVec2; 2]> {
    rings.iter().flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1))).map(|(&from, &to)| [from, to])
}

/// The area within a ring, which is positive if it turns from x toward y.
pub fn signed_area(ring: &[DVec2]) -> f64 {
    ring.windows(2).map(|side| (side[0] - ring[0]).perp_dot(side[1] - ring[0])).sum::<f64>() / 2.0
}

pub fn area(rings: &[Ring]) -> f64 {
    rings.iter().enumerate().map(|(index, ring)| signed_area(ring).abs() * if index == 0 { 1.0 } else { -1.0 }).sum()
}

/// The least and the most of some corners.
pub fn extent(corners: impl IntoIterator<Item = DVec2>) -> [DVec2; 2] {
    corners.into_iter().fold([DVec2::MAX, DVec2::MIN], |[min, max], at| [min.min(at), max.max(at)])
}

/// From where to where the line at `y` lies inside, in the order of x.
pub fn runs(rings: &[Ring], y: f64) -> Vec<[f64; 2]> {
    let crossing = sides(rings).filter(|[from, to]| (from.y <= y) != (to.y <= y));
    let mut xs: Vec<_> = crossing.map(|[from, to]| from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y)).collect();
    xs.sort_unstable_by(f64::total_cmp);
    xs.as_chunks().0.into()
}

#[cfg(any(feature = "files", test))]
pub fn contains(rings: &[Ring], at: DVec2) -> bool {
    runs(rings, at.y).iter().any(|&[from, to]| (from..=to).contains(&at.x))
}

/// The polygons that some rings cover and none of the `others` does. Rings may overlap, and turn either way.
pub fn difference(rings: &[Ring], others: &[Ring]) -> Vec<Vec<Ring>> {
    let alike = |rings: &[Ring]| -> Vec<Vec<[f64; 2]>> {
        let turned = |ring: &Ring| {
            let corners = ring.iter().map(DVec2::to_array);
            if signed_area(ring) < 0.0 { corners.rev().collect() } else { corners.collect() }
        };
        rings.iter().map(turned).collect()
    };
    let left = alike(rings).overlay(&alike(others), OverlayRule::Difference, FillRule::NonZero);
    let ring = |ring: Vec<[f64; 2]>| ring.into_iter().map(DVec2::from).collect();
    left.into_iter().map(|rings| rings.into_iter().map(ring).collect()).collect()
}

/// The share of the way along a side at which it comes nearest to a point.
pub fn nearest_share([from, to]: [DVec2; 2], point: DVec2) -> f64 {
    ((point - from).dot(to - from) / from.distance_squared(to).max(1e-18)).clamp(0.0, 1.0)
}

/// A ring without the corners that lie within `tolerance` of the line between those that are kept (Douglas and Peucker 1973).
pub fn simplified(ring: &[DVec2], tolerance: f64) -> Ring {
    let farthest = |among: std::ops::Range<usize>, side: [DVec2; 2]| {
        let away = |index: usize| {
            let corner = ring[index % ring.len()];
            (side[0].lerp(side[1], nearest_share(side, corner)).distance(corner), index)
        };
        among.map(away).max_by(|a, b| a.0.total_cmp(&b.0))
    };
    // The corner that is farthest from any other is a real one.
    let Some((_, first)) = ring.first().and_then(|&any| farthest(0..ring.len(), [any; 2])) else { return Vec::new() };
    let (mut kept, mut left) = (Vec::new(), vec![[first, first + ring.len()]]);
    while let Some(ends @ [start, end]) = left.pop() {
        match farthest(start + 1..end, ends.map(|index| ring[index % ring.len()])) {
            Some((away, index)) if away > tolerance => left.extend([[index, end], [start, index]]),
            _ => kept.push(ring[start % ring.len()]),
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    fn square(from: f64, to: f64) -> Ring {
        [[from, from], [from, to], [to, to], [to, from]].map(DVec2::from).into()
    }

    #[test]
    fn overlapping_rings_join_and_what_is_taken_out_leaves_a_hole() {
        let left = difference(&[square(0.0, 4.0), square(2.0, 6.0)], &[square(1.0, 2.0)]);
        assert!(left.len() == 1 && (area(&left[0]) - 27.0).abs() < 1e-6, "{left:?}");
        assert_eq!([0.5, 1.5].map(|at| contains(&left[0], DVec2::splat(at))), [true, false]);
    }

    #[test]
    fn a_staircase_becomes_a_line() {
        let stairs = (0..40).map(|step| DVec2::new(f64::from((step + 1) / 2), f64::from(step / 2)));
        assert_eq!(simplified(&stairs.chain([DVec2::new(0.0, 19.0)]).collect::<Vec<_>>(), 0.9).len(), 3);
    }
}
