//! Well-known binary, in and out. Arcs, which cadastres use, become straight pieces.

use std::f64::consts::TAU;

use geozero::{CoordDimensions, GeomProcessor, error::GeozeroError};
use glam::DVec2;

use super::geometry::{Corner, Geometry, GeometryKind};

/// Collections may be nested so deep.
const MAX_DEPTH: usize = 8;

/// The most radians of an arc that one straight piece stands for: 4°, which is 6 mm off at a radius of 10 m.
const ARC_STEP: f64 = TAU / 90.0;

/// The most corners that arcs may give one geometry.
const MAX_ARC_CORNERS: usize = 2_000_000;

/// The geometry in ISO's WKB, or in the extended kind of PostGIS. `None` if it is damaged.
pub fn read(mut bytes: &[u8]) -> Option<Geometry> {
    let &[order, high_if_big, _, _, high_if_little, ..] = bytes else { return None };
    let is_extended = if order == 0 { high_if_big } else { high_if_little } != 0;
    let process = if is_extended { geozero::wkb::process_ewkb_geom } else { geozero::wkb::process_wkb_geom };
    Builder::build(|builder| process(&mut bytes, builder))
}

/// The same after a GeoPackage's header.
pub fn read_packaged(mut bytes: &[u8]) -> Option<Geometry> {
    Builder::build(|builder| geozero::wkb::process_gpkg_geom(&mut bytes, builder))
}

/// Gathers what geozero's readers find.
#[derive(Default)]
pub struct Builder {
    geometry: Geometry,
    /// The corners since the last line, ring or point ended.
    corners: Vec<Corner>,
    /// Where in `corners` the present arcs begin.
    arcs_from: usize,
    arc_corners: usize,
    is_in_polygon: bool,
    is_in_compound: bool,
    depth: usize,
}

type Step = geozero::error::Result<()>;

impl Builder {
    pub fn build(process: impl FnOnce(&mut Self) -> Step) -> Option<Geometry> {
        let mut builder = Self::default();
        process(&mut builder).ok()?;
        builder.geometry.polygons.retain(|rings| !rings.is_empty());
        Some(builder.geometry)
    }

    fn end_points(&mut self) -> Step {
        self.geometry.points.append(&mut self.corners);
        Ok(())
    }

    fn end_line(&mut self) -> Step {
        if !self.is_in_compound && !self.corners.is_empty() {
            let rings = self.geometry.polygons.last_mut().filter(|_| self.is_in_polygon);
            rings.unwrap_or(&mut self.geometry.lines).push(std::mem::take(&mut self.corners));
        }
        Ok(())
    }

    fn set_in_polygon(&mut self, is_inside: bool) -> Step {
        self.geometry.polygons.extend(is_inside.then(Vec::new));
        self.is_in_polygon = is_inside;
        Ok(())
    }

    fn begin_multiple(&mut self) -> Step {
        self.geometry.is_multiple = true;
        Ok(())
    }
}

impl GeomProcessor for Builder {
    fn dimensions(&self) -> CoordDimensions {
        CoordDimensions::xyz()
    }

    fn xy(&mut self, x: f64, y: f64, index: usize) -> Step {
        self.coordinate(x, y, None, None, None, None, index)
    }

    fn coordinate(
        &mut self,
        x: f64,
        y: f64,
        z: Option<f64>,
        _: Option<f64>,
        _: Option<f64>,
        _: Option<u64>,
        _: usize,
    ) -> Step {
        self.corners.push(Corner::new(x, y, z.unwrap_or(f64::NAN)));
        Ok(())
    }

    fn empty_point(&mut self, _: usize) -> Step {
        Ok(())
    }

    fn point_end(&mut self, _: usize) -> Step {
        self.end_points()
    }

    fn multipoint_end(&mut self, _: usize) -> Step {
        self.begin_multiple().and(self.end_points())
    }

    fn linestring_end(&mut self, _: bool, _: usize) -> Step {
        self.end_line()
    }

    fn circularstring_begin(&mut self, _: usize, _: usize) -> Step {
        self.arcs_from = self.corners.len();
        Ok(())
    }

    fn circularstring_end(&mut self, _: usize) -> Step {
        let given = self.corners.split_off(self.arcs_from);
        self.corners.extend(given.first());
        for arc in given.windows(3).step_by(2) {
            let corners = along_arc([arc[0], arc[1], arc[2]]);
            self.arc_corners += corners.len();
            if self.arc_corners > MAX_ARC_CORNERS {
                return Err(GeozeroError::GeometryFormat);
            }
            self.corners.extend(corners);
        }
        self.end_line()
    }

    fn compoundcurve_begin(&mut self, _: usize, _: usize) -> Step {
        self.is_in_compound = true;
        Ok(())
    }

    fn compoundcurve_end(&mut self, _: usize) -> Step {
        self.is_in_compound = false;
        // Each piece begins where the last ends.
        self.corners.dedup_by_key(|corner| corner.truncate());
        self.end_line()
    }

    fn polygon_begin(&mut self, _: bool, _: usize, _: usize) -> Step {
        self.set_in_polygon(true)
    }

    fn polygon_end(&mut self, _: bool, _: usize) -> Step {
        self.set_in_polygon(false)
    }

    fn triangle_begin(&mut self, _: bool, _: usize, _: usize) -> Step {
        self.set_in_polygon(true)
    }

    fn triangle_end(&mut self, _: bool, _: usize) -> Step {
        self.set_in_polygon(false)
    }

    fn curvepolygon_begin(&mut self, _: usize, _: usize) -> Step {
        self.set_in_polygon(true)
    }

    fn curvepolygon_end(&mut self, _: usize) -> Step {
        self.set_in_polygon(false)
    }

    fn multilinestring_begin(&mut self, _: usize, _: usize) -> Step {
        self.begin_multiple()
    }

    fn multipolygon_begin(&mut self, _: usize, _: usize) -> Step {
        self.begin_multiple()
    }

    fn geometrycollection_begin(&mut self, _: usize, _: usize) -> Step {
        self.depth += 1;
        if self.depth > MAX_DEPTH { Err(GeozeroError::GeometryFormat) } else { self.begin_multiple() }
    }

    fn geometrycollection_end(&mut self, _: usize) -> Step {
        self.depth -= 1;
        Ok(())
    }
}

/// The corners after `from` on the arc that runs through `via` to `to`. If it ends where it begins, it is a circle.
fn along_arc([from, via, to]: [Corner; 3]) -> Vec<Corner> {
    let (to_via, to_end) = ((via - from).truncate(), (to - from).truncate());
    let turn = to_via.perp_dot(to_end);
    let is_circle = to_end == DVec2::ZERO;
    let is_bent = turn.abs() > 1e-9 * to_via.length() * to_end.length();
    if !is_circle && !is_bent {
        return vec![via, to];
    }
    // From `from`, as the other two are.
    let centre = match is_circle {
        true => to_via / 2.0,
        false => (to_via * to_end.length_squared() - to_end * to_via.length_squared()).perp() / (2.0 * turn),
    };
    let anticlockwise = (-centre).perp_dot(to_end - centre).atan2((-centre).dot(to_end - centre)).rem_euclid(TAU);
    let sweep = if is_circle || turn < 0.0 { anticlockwise - TAU } else { anticlockwise };
    let pieces = ((sweep.abs() / ARC_STEP).ceil() as usize).max(2);
    let corner = |piece: usize| {
        let share = piece as f64 / pieces as f64;
        let at = from.truncate() + centre + DVec2::from_angle(share * sweep).rotate(-centre);
        at.extend(from.z + share * (to.z - from.z))
    };
    (1..pieces).map(corner).chain([to]).collect()
}

/// Appends a geometry that is not empty, in ISO's WKB. It has heights if all its corners have.
pub fn write(geometry: &Geometry, out: &mut Vec<u8>) {
    let has_z = geometry.corners().all(|corner| corner.z.is_finite());
    let count = |out: &mut Vec<u8>, count: usize| out.extend((count as u32).to_le_bytes());
    let head = |out: &mut Vec<u8>, code: usize| {
        out.push(1);
        count(out, code + if has_z { 1000 } else { 0 });
    };
    let corner = |out: &mut Vec<u8>, corner: &Corner| {
        out.extend(corner.to_array()[..2 + usize::from(has_z)].iter().flat_map(|number| number.to_le_bytes()));
    };
    let line = |out: &mut Vec<u8>, corners: &[Corner]| {
        count(out, corners.len());
        corners.iter().for_each(|each| corner(out, each));
    };

    // The codes are 1 to 3 for one of each kind, 4 to 6 for several, and 7 for a collection.
    let parts = geometry.kinds().map(|kind| geometry.count(kind)).sum();
    if parts > 1 || geometry.is_multiple {
        head(out, if let [kind] = geometry.kinds().collect::<Vec<_>>()[..] { 4 + kind as usize } else { 7 });
        count(out, parts);
    }
    for point in &geometry.points {
        head(out, 1 + GeometryKind::Points as usize);
        corner(out, point);
    }
    for corners in &geometry.lines {
        head(out, 1 + GeometryKind::Lines as usize);
        line(out, corners);
    }
    for rings in &geometry.polygons {
        head(out, 1 + GeometryKind::Polygons as usize);
        count(out, rings.len());
        rings.iter().for_each(|ring| line(out, ring));
    }
}
