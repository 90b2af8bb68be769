//! Lines and polygons, and places that stand for them.

use glam::DVec2;

use super::LonLat;

/// The fewest and the most places that stand for a line or a polygon.
const SAMPLES: (f64, f64) = (24.0, 400.0);

/// The geometry of a row of a table.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Shape {
    /// Single places.
    pub points: Vec<LonLat>,
    /// The corners of each line.
    pub lines: Vec<Vec<LonLat>>,
    /// The rings of each polygon: its outline, and then its holes.
    pub polygons: Vec<Vec<Vec<LonLat>>>,
}

/// A straight piece in metres, and the length or the area that it stands for.
type Piece = (DVec2, DVec2, f64);

impl Shape {
    /// Every corner and point.
    pub fn corners(&self) -> impl Iterator<Item = LonLat> {
        self.polygons.iter().flatten().chain(&self.lines).flatten().chain(&self.points).copied()
    }

    /// Whether it is lines, with no area.
    pub fn is_line(&self) -> bool {
        self.polygons.is_empty() && !self.lines.is_empty()
    }

    /// Places that each stand for an equal part of its area or, without one, of its length, or else its points. They
    /// are about `spacing` metres apart, but there are 24 to 400.
    pub fn samples(&self, spacing: f64) -> Vec<LonLat> {
        let Some(origin) = self.corners().next() else { return Vec::new() };
        let degree = LonLat { lon: 0.0, lat: 0.0 }.distance(LonLat { lon: 0.0, lat: 1.0 });
        let per_degree = DVec2::new(origin.lat.to_radians().cos().max(0.01), 1.0) * degree;
        let east = |lon: f64| (lon - origin.lon + 180.0).rem_euclid(360.0) - 180.0;
        let metres = |line: &Vec<LonLat>| -> Vec<DVec2> {
            line.iter().map(|at| DVec2::new(east(at.lon), at.lat - origin.lat) * per_degree).collect()
        };
        let total = |pieces: &[Piece]| pieces.iter().map(|piece| piece.2).sum::<f64>();
        let count = |wanted: f64| wanted.ceil().clamp(SAMPLES.0, SAMPLES.1);

        let polygons: Vec<Vec<_>> = self.polygons.iter().map(|rings| rings.iter().map(metres).collect()).collect();
        let rows = |apart: f64| polygons.iter().flat_map(|rings| rows_of(rings, apart)).collect::<Vec<_>>();
        let area = total(&rows(spacing));
        let (pieces, count) = if area > 0.0 {
            let count = count(area / spacing.powi(2));
            (rows((area / count).sqrt()), count)
        } else {
            let lines: Vec<_> = self.lines.iter().map(metres).collect();
            let pieces: Vec<_> = lines
                .iter()
                .flat_map(|line| line.windows(2))
                .map(|ends| (ends[0], ends[1], ends[0].distance(ends[1])))
                .collect();
            let count = count(total(&pieces) / spacing);
            (pieces, count)
        };
        let (each, mut before, mut places) = (total(&pieces) / count, 0.0, Vec::new());
        for (from, to, weight) in pieces {
            while let share @ ..1.0 = ((places.len() as f64 + 0.5) * each - before) / weight
                && each > 0.0
            {
                let at = from.lerp(to, share) / per_degree;
                places.push(LonLat { lon: origin.lon + at.x, lat: origin.lat + at.y });
            }
            before += weight;
        }
        match (places.is_empty(), self.points.is_empty()) {
            (false, _) => places,
            (true, false) => self.points.clone(),
            (true, true) => vec![origin],
        }
    }
}

/// The parts within a polygon of rows that run west to east, about so many metres apart.
fn rows_of(rings: &[Vec<DVec2>], apart: f64) -> Vec<Piece> {
    let (south, north) =
        rings.iter().flatten().fold((f64::MAX, f64::MIN), |(low, high), at| (low.min(at.y), high.max(at.y)));
    let count = ((north - south) / apart).round().clamp(3.0, SAMPLES.1);
    let (mut pieces, width) = (Vec::new(), (north - south) / count);
    for y in (0..count as usize).map(|row| south + (row as f64 + 0.5) * width) {
        let edges = rings.iter().flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1)));
        let crossed = edges.filter(|(from, to)| (from.y <= y) != (to.y <= y));
        let mut xs: Vec<_> =
            crossed.map(|(from, to)| from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y)).collect();
        xs.sort_unstable_by(f64::total_cmp);
        let inside = xs.as_chunks().0.iter().filter(|[west, east]| west < east);
        pieces.extend(inside.map(|&[west, east]| (DVec2::new(west, y), DVec2::new(east, y), (east - west) * width)));
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(corners: &[[f64; 2]]) -> Vec<LonLat> {
        corners.iter().map(|&[x, y]| LonLat { lon: 179.995 + x / 1000.0, lat: y / 1000.0 }).collect()
    }

    fn share(shape: &Shape, test: impl Fn(f64, f64) -> bool) -> f64 {
        let places = shape.samples(10.0);
        places.iter().filter(|at| test((at.lon - 179.995) * 1000.0, at.lat * 1000.0)).count() as f64
            / places.len() as f64
    }

    #[test]
    fn samples_spread_evenly_over_an_area_and_keep_out_of_its_holes() {
        let square = |from: f64, to: f64| line(&[[from, from], [to, from], [to, to], [from, to]]);
        let shape = Shape { polygons: vec![vec![square(0.0, 10.0), square(1.0, 5.0)]], ..Shape::default() };
        assert_eq!(share(&shape, |x, y| (1.0..5.0).contains(&x) && (1.0..5.0).contains(&y)), 0.0);
        assert!((share(&shape, |x, _| x < 5.0) - 34.0 / 84.0).abs() < 0.02);
    }

    #[test]
    fn samples_spread_by_length_however_a_line_is_drawn() {
        let lines = vec![line(&[[0.0, 0.0], [0.1, 0.0], [0.1, 0.0], [1.0, 0.0]]), line(&[[0.0, 5.0], [0.0, 8.0]])];
        assert!((share(&Shape { lines, ..Shape::default() }, |_, y| y < 4.0) - 0.25).abs() < 0.02);
    }
}
