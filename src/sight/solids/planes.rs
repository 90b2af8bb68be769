//! The planes in which the triangles of a mesh lie.

use glam::DVec3;

/// A triangle joins a plane if its corners are within so many metres, and its normal within 6°. Surveyed faces are
/// seldom quite flat.
const THICKNESS: f64 = 0.08;
const ALIKE: f64 = 0.9945;

/// The most planes of a mesh. The largest triangles come first, so what is left out is fine detail.
const MOST_PLANES: usize = 4000;

pub struct Plane {
    /// Of unit length. It does not point down.
    pub normal: DVec3,
    /// The middle of its area.
    pub middle: DVec3,
    pub area: f64,
    pub triangles: Vec<[DVec3; 3]>,
}

/// The planes of the triangles whose unit normal, whichever way they are wound, is `wanted`.
pub fn planes(triangles: impl IntoIterator<Item = [DVec3; 3]>, wanted: impl Fn(DVec3) -> bool) -> Vec<Plane> {
    let measured = triangles.into_iter().map(|corners @ [a, b, c]| ((b - a).cross(c - a) / 2.0, corners));
    let mut measured: Vec<_> =
        measured.filter(|(across, _)| across.length() > 1e-6 && wanted(across.normalize())).collect();
    measured.sort_by(|a, b| b.0.length_squared().total_cmp(&a.0.length_squared()));

    let mut planes = Vec::<Plane>::new();
    for (across, corners) in measured {
        let ((normal, area), middle) = (across.normalize_and_length(), corners.iter().sum::<DVec3>() / 3.0);
        let holds = |plane: &Plane| {
            plane.normal.dot(normal).abs() > ALIKE
                && corners.iter().all(|corner| (corner - plane.middle).dot(plane.normal).abs() < THICKNESS)
        };
        match planes.iter().position(holds) {
            Some(index) => {
                let plane = &mut planes[index];
                plane.normal = (plane.normal * plane.area + across * plane.normal.dot(normal).signum()).normalize();
                plane.area += area;
                plane.middle = plane.middle.lerp(middle, area / plane.area);
                plane.triangles.push(corners);
            }
            None if planes.len() < MOST_PLANES => planes.push(Plane { normal, middle, area, triangles: vec![corners] }),
            None => {}
        }
    }
    planes.iter_mut().for_each(|plane| plane.normal *= plane.normal.z.signum());
    planes
}
