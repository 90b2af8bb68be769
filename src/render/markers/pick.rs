//! Which marker is drawn at a point of the screen.

use glam::DVec2;

use super::{List, Look, MarkerSet, Markers, State, search::ground_under};
use crate::render::{LiveView, RenderError, gl::Pass, programs::Kind, uniforms as u};

/// In a larger set, only the markers that the spatial index finds near the pointer are tried.
const MAX_UNINDEXED: u32 = 4_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hit {
    pub index: u32,
    pub state: State,
}

impl Markers {
    /// Starts to find the topmost marker at a point in CSS pixels, or else one within `tolerance` of it.
    pub fn start_pick(
        &mut self,
        live: &LiveView,
        set: &MarkerSet,
        look: &Look,
        point: DVec2,
        tolerance: f64,
    ) -> Result<(), RenderError> {
        let programs = &live.resources.programs;
        self.judge(live)?;
        self.picked.clear();
        if let Some(camera) = live.camera() {
            let near = self.order.as_ref().filter(|_| self.count > MAX_UNINDEXED).map(|(order, _)| {
                let reach = self.reach(look) + tolerance + 1.0;
                let (min, max) = ground_under(camera, point - reach, point + reach);
                let mut near = set.between(min, max);
                near.sort_unstable_by_key(|&index| (order.group(set.records(), index), index));
                near
            });
            let count = near.as_ref().map_or(self.count, |near| near.len() as u32);
            let list = near.map(|near| List::new(&programs.gl, near.len(), near)).transpose()?;

            let (program, copies) = (programs.get(Kind::MarkerPick)?, live.copies());
            let mut pass = Pass::offscreen(&program, &self.picked, self.picked.size());
            self.bind(&mut pass, camera, look);
            let half = camera.size * DVec2::new(0.5, -0.5);
            self.bind_list(&mut pass, list.as_ref().or(self.list()));
            pass.set(u::FIRST_COPY, copies.start)
                .set(u::POINTER, (point - camera.size / 2.0) / half)
                .set(u::TO_PIXELS, half * camera.pixel_ratio)
                .set(u::TOLERANCE, tolerance * camera.pixel_ratio)
                .points(count, copies.len() as u32);
        }
        self.picking = Some(self.picked.start_read()?);
        Ok(())
    }

    pub fn is_picking(&self) -> bool {
        self.picking.is_some()
    }

    /// What the pick found, in the call in which it has arrived. This never waits.
    pub fn finish_pick(&mut self) -> Option<Option<Hit>> {
        let pixels = self.picking.as_ref()?.poll()?;
        self.picking = None;
        let hit = |word: u32| Hit { index: (word & 0xff_ffff) - 1, state: State::from_byte((word >> 24) as u8) };
        Some(pixels.into_iter().find(|&word| word & 0xff_ffff != 0).map(hit))
    }
}
