//! Choosing the markers that show, and drawing them.

use std::time::Duration;

use glam::IVec2;
use web_time::Instant;

use super::{
    List, Look, MarkerSet, Markers, rows_for,
    sieve::{Gauge, MAX_KEPT, Region},
};
use crate::render::{
    LiveView, RenderError,
    constants::MARKER_DOT,
    gl::{Format, Pass, Target},
    live::Ceilings,
    programs::{Detail, Kind},
    uniforms as u,
};

/// What decides which markers are drawn.
#[derive(Clone, PartialEq)]
pub(super) struct Choice {
    gauge: Gauge,
    regions: Vec<Region>,
    highlight: Option<u32>,
}

/// Those of a large set that can be seen, followed by the highlighted one, each with its state.
pub(super) struct Shown {
    list: List,
    states: Target,
    choice: Choice,
    /// The view's revision when the states were found.
    pub judged: Option<u32>,
}

impl Markers {
    /// Does a frame's offscreen work: finds the markers that have to be drawn, and their states.
    pub fn prepare(&mut self, live: &LiveView, set: &MarkerSet, look: &Look) -> Result<(), RenderError> {
        // Other markers would have no state until the heights are in place, a frame or two from now.
        if live.ceilings() != Ceilings::BeingReplaced || self.chosen.is_none() {
            self.choose(live, set, look)?;
        }
        let Some(shown) = &self.shown else { return self.judge(live) };
        if shown.judged != Some(live.revision) && live.ceilings() == Ceilings::Usable {
            self.find_states(live, &shown.states, Some(&shown.list))?;
            self.shown.iter_mut().for_each(|shown| shown.judged = Some(live.revision));
        }
        Ok(())
    }

    /// Does some of what [`Markers::prepare`] would do at once for a large set, and returns whether none of that is left.
    pub fn sift_for(&mut self, time: Duration, live: &LiveView, set: &MarkerSet, look: &Look) -> bool {
        let (choice, start, mut kept) = (self.choice(live, set, look), Instant::now(), 0);
        let Some(((order, _), Choice { gauge, regions, .. })) = self.order.as_ref().zip(choice) else { return true };
        regions.into_iter().all(|region| {
            kept += if kept <= MAX_KEPT { self.sieve.ranks(set, order, look, gauge, region).len() } else { 0 };
            start.elapsed() < time
        })
    }

    fn choice(&self, live: &LiveView, set: &MarkerSet, look: &Look) -> Option<Choice> {
        let solid = look.only.is_none() && (look.high_contrast || look.opacity == 1.0 && !self.selective);
        let camera = live.camera().filter(|_| self.order.is_some())?;
        Gauge::new(camera, set, look, solid).map(|gauge| Choice {
            gauge,
            regions: gauge.regions(camera),
            highlight: look.highlight.filter(|&index| index < self.count),
        })
    }

    fn choose(&mut self, live: &LiveView, set: &MarkerSet, look: &Look) -> Result<(), RenderError> {
        let Some((order, _)) = self.order.as_ref().filter(|_| live.camera().is_some()) else { return Ok(()) };
        let choice = self.choice(live, set, look);
        if choice == self.chosen {
            return Ok(());
        }
        self.chosen.clone_from(&choice);
        self.shown = None;
        let Some(choice) = choice else { return Ok(()) };
        if let Some(mut kept) = self.sieve.sift(set, order, look, choice.gauge, &choice.regions) {
            kept.extend(choice.highlight);
            let gl = &live.resources.programs.gl;
            let states = Target::new(gl, Format::Colour, rows_for(kept.len()))?;
            states.clear();
            self.shown = Some(Shown { list: List::new(gl, kept.len(), kept)?, states, choice, judged: None });
        }
        Ok(())
    }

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
        let Some(camera) = live.camera() else { return Ok(()) };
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
            Some(Shown { list, states, choice, .. }) => {
                self.bind_list(&mut pass, Some(list));
                pass.texture(u::STATES, states);
                let kept = list.count - u32::from(choice.highlight.is_some());
                if highlight.is_some() { (kept, list.count - kept) } else { (0, kept) }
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
