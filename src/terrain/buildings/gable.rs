//! A pitched roof over any outline: two planes that meet in a level ridge, through the middle of the building.

use glam::{DVec2, DVec3};

use super::Thing;
use crate::geo::Mercator;

/// The building of a `prism`, whose top `rise` metres are a roof. The ridge runs toward an azimuth in degrees, or else
/// along the longest wall.
pub fn roofed(prism: &Thing, rise: f64, ridge: Option<f64>) -> Option<Thing> {
    let (middle, metres) = (prism.middle(), Mercator(prism.middle()).to_lon_lat().metres_per_unit());
    let sides: Vec<_> = prism.edges().map(|ends| ends.map(|end| (end - middle) * metres)).collect();
    let longest = sides.iter().map(|[from, to]| to - from).max_by(|a, b| a.length().total_cmp(&b.length()))?;
    let along = ridge.map_or(longest.normalize(), |azimuth| DVec2::from_angle((azimuth - 90.0).to_radians()));
    // From here on, x runs along the ridge and y across it.
    let sides: Vec<_> =
        sides.iter().map(|ends| ends.map(|end| DVec2::new(along.dot(end), along.perp_dot(end)))).collect();
    let mut cuts: Vec<_> = sides.iter().map(|[from, _]| from.y).collect();
    cuts.sort_unstable_by(f64::total_cmp);
    let (crest, half) = (cuts[0].midpoint(*cuts.last()?), (cuts.last()? - cuts[0]) / 2.0);
    cuts.insert(cuts.partition_point(|&cut| cut < crest), crest);

    let (height, underside) = (f64::from(prism.height), f64::from(prism.underside().unwrap_or(0.0)));
    let foot = |at: DVec2| (middle + along.rotate(at) / metres).extend(underside);
    let top = |at: DVec2| foot(at).with_z(height - rise.min(height - underside) * (at.y - crest).abs() / half);
    let at_cut = |[from, to]: [DVec2; 2], cut: f64| from.lerp(to, (cut - from.y) / (to.y - from.y));
    let crosses = |[from, to]: &[DVec2; 2], cut: f64| (from.y < cut) != (to.y < cut);
    let mut triangles = Vec::new();
    let mut add = |[a, b, c, d]: [DVec3; 4]| triangles.extend([[a, b, c], [a, c, d]]);
    for &side @ [from, to] in &sides {
        let peak = if crosses(&side, crest) { at_cut(side, crest) } else { to };
        for (from, to) in [(from, peak), (peak, to)].into_iter().filter(|(from, to)| from.distance(*to) > 1e-3) {
            add([foot(from), foot(to), top(to), top(from)]);
        }
    }
    // Between two cuts no side ends, so the roof there is a row of trapezoids.
    for strip in cuts.windows(2).filter(|strip| strip[1] - strip[0] > 1e-3) {
        let crossing = sides.iter().filter(|side| crosses(side, strip[0].midpoint(strip[1])));
        let mut ends: Vec<_> = crossing.map(|&side| [at_cut(side, strip[0]), at_cut(side, strip[1])]).collect();
        ends.sort_unstable_by(|a, b| (a[0].x + a[1].x).total_cmp(&(b[0].x + b[1].x)));
        for [left, right] in ends.as_chunks().0 {
            let corners = [left[0], right[0], right[1], left[1]];
            add(corners.map(top));
            if underside > 0.0 {
                add(corners.map(foot));
            }
        }
    }
    Thing::of_mesh(triangles, false)
}
