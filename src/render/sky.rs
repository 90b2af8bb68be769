//! The sky behind a tilted map, with the discs of the sun and the moon.

use glam::{DVec3, DVec4};

use super::{Form, LiveView, RenderError, gl::Pass, programs::Kind, uniforms as u};
use crate::sun::DISC_RADIUS;

/// The sky fades out toward this slope below the horizontal, where a map has its ground.
const LOWEST: f64 = -0.3;

impl LiveView {
    /// Draws into the framebuffer that is bound, before any ground. A view without a horizon has no sky.
    pub fn paint_sky(&self, form: &Form) -> Result<(), RenderError> {
        let Some(air) = form.air().filter(|air| (air.rays * DVec4::new(0.0, 1.0, 0.0, 1.0)).z > LOWEST) else {
            return Ok(());
        };
        let place = air.eye.to_lon_lat();
        let moon = form.moon.map_or(DVec3::NEG_Z.extend(DISC_RADIUS.radians()), |moon| {
            moon.position(place, air.altitude).vector().extend(moon.diameter(place).radians() / 2.0)
        });
        let program = self.resources.programs.get(Kind::Sky)?;
        Pass::onscreen(&program)
            .set(u::RAYS, air.rays)
            .set(u::AIR, air.colours)
            .set(u::SKY_END, LOWEST)
            .set(u::SUN_DISC, form.sun.position(place, air.altitude).vector())
            .set(u::MOON_DISC, moon)
            .set(u::MOON_LIT, form.moon.map_or(0.0, |moon| moon.lit_share()))
            .quad();
        Ok(())
    }
}
