//! Metres around a place, for things that are small beside the earth.

use glam::DVec2;

use super::{LonLat, Mercator};

/// Metres east and north of an origin. Within a kilometre of it, lengths are right to 0.03%.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Local {
    origin: DVec2,
    /// In a Mercator unit, whose y runs south.
    metres: DVec2,
}

impl Local {
    pub fn around(origin: DVec2) -> Self {
        Self { origin, metres: Mercator(origin).to_lon_lat().metres_per_unit() * DVec2::new(1.0, -1.0) }
    }

    /// The metres to the nearest copy of a Mercator position.
    pub fn metres_to(&self, position: DVec2) -> DVec2 {
        let step = position - self.origin;
        step.with_x(step.x - step.x.round()) * self.metres
    }

    pub fn position(&self, metres: DVec2) -> Mercator {
        Mercator(self.origin + metres / self.metres)
    }

    pub fn place(&self, metres: DVec2) -> LonLat {
        self.position(metres).to_lon_lat()
    }
}
