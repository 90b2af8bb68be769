//! Drawing the markers that have been chosen.

use glam::IVec2;

use super::{Look, Markers, choice::Shown};
use crate::render::{
    LiveView, RenderError,
    constants::MARKER_DOT,
    gl::Pass,
    programs::{Detail, Kind},
    uniforms as u,
};

impl Markers {
    /// How many markers are drawn.
    pub fn drawn(&self) -> u32 {
        self.shown.as_ref().map_or(self.count, |shown| shown.list.count)
    }

    /// Draws into the framebuffer that is bound, and leaves its viewport enlarged.
    pub fn paint(&self, live: &LiveView, look: &Look) -> Result<(), RenderError> {
        self.draw(live, look, None)?;
        look.highlight.filter(|&index| index < self.count).map_or(Ok(()), |index| self.draw(live, look, Some(index)))
    }

    /// Draws all markers, or one of them enlarged.
    fn draw(&self, live: &LiveView, look: &Look, highlight: Option<u32>) -> Result<(), RenderError> {
        let Some(camera) = live.camera().filter(|_| !self.choosing.is_awaited()) else { return Ok(()) };
        let detail = match self.shaped {
            true => Detail::Shapes,
            false if highlight.is_some() || self.selective => Detail::Circles,
            false if 2.0 * self.reach(look) < MARKER_DOT.into() => Detail::Dots,
            false if look.high_contrast => Detail::Circles,
            false => Detail::Plain,
        };
        let program = live.resources.programs.get(Kind::Marker { detail, flat: camera.globe.is_none() })?;
        let mut pass = Pass::onscreen(&program);
        self.bind(&mut pass, camera, look);
        let (first, count) = match &self.shown {
            Some(Shown { list, states, highlight: listed, .. }) => {
                self.bind_list(&mut pass, Some(list));
                pass.texture(u::STATES, states);
                let kept = list.count - u32::from(listed.is_some());
                if highlight.is_some() { (kept, u32::from(highlight == *listed)) } else { (0, kept) }
            }
            None => {
                self.bind_list(&mut pass, self.list().filter(|_| highlight.is_none()));
                highlight.map_or((0, self.count), |index| (index, 1))
            }
        };
        let (ratio, copies) = (camera.pixel_ratio, live.copies());
        let (screen, margin) = ((camera.size * ratio).round(), ((self.reach(look) + 7.0) * ratio).ceil());
        let [growth, halo, opacity] = match highlight {
            Some(_) => [4.0, 2.0, 1.0],
            None => [
                0.0,
                if look.high_contrast { 1.25 } else { 0.0 },
                look.opacity * if self.selective { 0.4 } else { 1.0 },
            ],
        };
        pass.over_everything()
            .viewport(IVec2::splat(-margin as i32), (screen + 2.0 * margin).as_uvec2())
            .texture(u::PALETTE, &self.palette)
            .texture(u::SELECTION, &self.selection)
            .set(u::SHRINK, screen / (screen + 2.0 * margin))
            .set(u::PIXEL_RATIO, ratio)
            .set(u::SUN_STATE, look.sun_state)
            .set(u::HIGH_CONTRAST, look.high_contrast)
            .set(u::FIRST_COPY, copies.start)
            .set(u::FIRST, first as i32)
            .set(u::SIFTED, self.shown.is_some())
            .set(u::GROWTH, growth * ratio)
            .set(u::HALO, halo * ratio)
            .set(u::OPACITY, opacity)
            .points(count, copies.len() as u32);
        Ok(())
    }
}
