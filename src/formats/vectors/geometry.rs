//! A feature's geometry, whichever format it is from.

use glam::DVec3;
use serde::Serialize;

/// Its `z` is NaN if it has none.
pub type Corner = DVec3;

/// What a feature is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "the names say it")]
pub enum GeometryKind {
    Points,
    Lines,
    Polygons,
}

impl GeometryKind {
    pub(super) const ALL: [Self; 3] = [Self::Points, Self::Lines, Self::Polygons];

    pub(super) fn name(self) -> &'static str {
        ["points", "lines", "polygons"][self as usize]
    }

    /// That of one, in GeoJSON.
    pub(super) fn type_name(self) -> &'static str {
        ["Point", "LineString", "Polygon"][self as usize]
    }
}

#[derive(Clone, Debug, Default)]
pub struct Geometry {
    pub points: Vec<Corner>,
    pub lines: Vec<Vec<Corner>>,
    /// The first ring of each is its outline, and the others are its holes.
    pub polygons: Vec<Vec<Vec<Corner>>>,
    /// Whether its file calls it a multiple, even if it has one part.
    pub is_multiple: bool,
}

/// What [`Geometry::mend`] has left out.
#[derive(Clone, Copy, Default)]
pub struct Losses {
    pub rings: usize,
    /// Points and lines.
    pub parts: usize,
}

impl Geometry {
    pub fn count(&self, kind: GeometryKind) -> usize {
        [self.points.len(), self.lines.len(), self.polygons.len()][kind as usize]
    }

    pub fn kinds(&self) -> impl Iterator<Item = GeometryKind> {
        GeometryKind::ALL.into_iter().filter(|&kind| self.count(kind) > 0)
    }

    pub fn is_empty(&self) -> bool {
        self.kinds().next().is_none()
    }

    pub fn corners(&self) -> impl Iterator<Item = &Corner> {
        self.points.iter().chain(self.lines.iter().flatten()).chain(self.polygons.iter().flatten().flatten())
    }

    pub fn corners_mut(&mut self) -> impl Iterator<Item = &mut Corner> {
        let rings = self.polygons.iter_mut().flatten();
        self.points.iter_mut().chain(self.lines.iter_mut().chain(rings).flatten())
    }

    /// Closes its rings. It leaves out whatever has a corner that is no number, and rings of fewer than three
    /// corners. Holes go with their outline.
    pub fn mend(&mut self, losses: &mut Losses) {
        let is_placed = |corner: &Corner| corner.truncate().is_finite();
        let parts = self.points.len() + self.lines.len();
        self.points.retain(is_placed);
        self.lines.retain(|line| line.len() >= 2 && line.iter().all(is_placed));
        losses.parts += parts - self.points.len() - self.lines.len();

        self.polygons.retain_mut(|rings| {
            for ring in rings.iter_mut() {
                if let [first, .., last] = ring[..]
                    && first.truncate() != last.truncate()
                {
                    ring.push(first);
                }
            }
            let is_sound = |ring: &Vec<Corner>| ring.len() >= 4 && ring.iter().all(is_placed);
            losses.rings += rings.iter().filter(|ring| !is_sound(ring)).count();
            let has_outline = rings.first().is_some_and(is_sound);
            rings.retain(is_sound);
            has_outline
        });
    }
}
