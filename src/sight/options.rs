//! What every question about places is asked with.

use super::{HeightFrom, SightError};
use crate::{geo::Degrees, terrain::Terrain, visibility::Patch};

/// A texel is then 60 cm at most. Finer zooms cost many tiles and change little.
pub(super) const FINEST_USUAL_ZOOM: u8 = 18;

/// How a line of sight is taken.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// Metres above what `height_from` names: 0 to 10,000.
    pub height: f64,
    /// What the height counts from.
    pub height_from: HeightFrom,
    /// Makes the place an upright surface that faces this way, clockwise from north. Within a building, or half a metre
    /// from it, it lies on the outer face of the wall that faces this way, and its height counts from the ground outside.
    pub facing: Option<Degrees>,
    /// The place is known to lie on the outer face of a model's wall, so it looks for another only if that is built over.
    pub(crate) is_on_outer_face: bool,
    /// On a bridge, the metres above sea level of its deck. The height counts from nothing lower.
    pub(crate) deck: Option<f64>,
    /// The terrain zoom. By default it is the finest that the source has, but 18 at most.
    pub zoom: Option<u8>,
    /// Work that needs more tiles than this is refused before any is fetched.
    pub max_tiles: Option<usize>,
}

impl Options {
    /// The terrain zoom at which answers over `terrain` are made.
    pub fn zoom_over(&self, terrain: &Terrain) -> u8 {
        let detail = terrain.coverage().max_zoom;
        Patch::new(
            crate::geo::TileId { z: 0, x: 0, y: 0 }.area(),
            self.zoom.unwrap_or(detail.min(FINEST_USUAL_ZOOM)),
            detail,
        )
        .zoom
    }

    pub(super) fn check(&self) -> Result<(), SightError> {
        if let Some(Degrees(facing)) = self.facing.filter(|facing| !(-360.0..=360.0).contains(&facing.0)) {
            return Err(SightError::OutOfRange(format!("a facing of {facing}° is out of range: give 0 to 360")));
        }
        let lowest = if self.height_from == HeightFrom::Sea { -500.0 } else { 0.0 };
        if (lowest..=10_000.0).contains(&self.height) { Ok(()) } else { Err(SightError::Height(self.height)) }
    }

    /// These options for a line or a route, which stays on the ground unless they say otherwise.
    pub(super) fn for_lines(self) -> Self {
        Self {
            height_from: if self.height_from == HeightFrom::Auto { HeightFrom::Ground } else { self.height_from },
            ..self
        }
    }
}
