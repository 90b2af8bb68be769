//! Which markers are in the sun, and how many.

use std::time::Duration;

use glam::{DMat2, UVec2};
use web_time::Instant;

use super::{List, Look, Markers, State, order::BATCH, rows_for};
use crate::render::{
    Camera, LiveView, RenderError,
    constants::{GROUND_UNIT, MARKER_ROW},
    gl::{Pass, Readback, Target},
    paint::axes,
    programs::Kind,
    uniforms as u,
};

/// The view's revision and the camera that a count is of.
pub(super) type Counted = (Option<u32>, Camera);

/// A view rests once it has been the same in so many calls, which come twice a frame, and for so long.
const REST: (u32, Duration) = (5, Duration::from_millis(60));

/// While the view moves, a count is started once in this time for each marker: a million twice a second.
const PAUSE_PER_MARKER: Duration = Duration::from_nanos(500);

/// Counting looks at every marker, so that of a large set waits for the view to rest.
pub(super) struct Patience {
    last_count: Instant,
    /// What is to be counted, since when, and in how many calls.
    waiting: Option<(Counted, Instant, u32)>,
}

impl Default for Patience {
    fn default() -> Self {
        Self { last_count: Instant::now(), waiting: None }
    }
}

impl Patience {
    fn is_over(&mut self, wanted: Option<Counted>, markers: u32) -> bool {
        let before = self.waiting.filter(|&(counted, ..)| Some(counted) == wanted);
        self.waiting = wanted.map(|wanted| before.unwrap_or((wanted, Instant::now(), 0)));
        self.waiting.as_mut().is_some_and(|(_, since, calls)| {
            *calls += 1;
            let rests = *calls >= REST.0 && since.elapsed() >= REST.1;
            rests || markers as usize <= BATCH || self.last_count.elapsed() >= PAUSE_PER_MARKER * markers
        })
    }
}

impl Markers {
    /// Finds every marker's state, if the view's light has changed.
    pub fn judge(&mut self, live: &LiveView) -> Result<(), RenderError> {
        if live.lit && self.judged != Some(live.revision) {
            self.find_states(live, &self.states, None)?;
            self.judged = Some(live.revision);
        }
        Ok(())
    }

    /// Writes the state of each marker, or of each in a list, to its place in `states`. Finer plates overrule coarser ones.
    pub(super) fn find_states(&self, live: &LiveView, states: &Target, list: Option<&List>) -> Result<(), RenderError> {
        let Some(camera) = live.camera() else { return Ok(()) };
        let size = rows_for(list.map_or(self.count, |list| list.count) as usize);
        let eye = camera.eye().filter(|_| camera.exaggeration > 0.0);
        states.clear();
        for plate in live.plates.iter().rev() {
            let program =
                live.resources.programs.get(Kind::MarkerState { method: plate.method(), raised: eye.is_some() })?;
            let mut pass = Pass::offscreen(&program, states, size);
            self.bind_records(&mut pass, camera);
            self.bind_list(&mut pass, list);
            pass.texture(u::GIVEN, &self.given);
            let (to_frame, area) = (plate.bind_light(&mut pass, &live.resources), plate.framing.patch.area);
            let centre = area.centre.0 - camera.origin.0;
            if let Some(eye) = eye {
                pass.set(u::EYE, (to_frame * (eye.truncate() - centre)).extend(eye.z / camera.exaggeration))
                    .set(u::SUMMIT, plate.highest())
                    .set(u::EXAGGERATION, camera.exaggeration);
            }
            let to_patch: DMat2 = axes(area).inverse();
            pass.set(u::PATCH_CENTRE, centre).set(u::TO_PATCH, to_patch).set(u::TO_FRAME, to_frame).fill();
        }
        Ok(())
    }

    /// Counts the markers in view without waiting for the GPU. Returns how many are unknown, in shade and in sun, in
    /// the call in which a count has arrived. Call it until [`Markers::is_counting`] is false.
    pub fn tally(&mut self, live: &LiveView) -> Result<Option<[u32; 3]>, RenderError> {
        let arrived = self.counting.as_ref().and_then(Readback::poll).map(|runs| {
            self.counting = None;
            std::array::from_fn(|state| runs.iter().map(|run| u32::from(run.to_le_bytes()[state])).sum())
        });
        let wanted = live.camera().map(|&camera| (if live.lit { Some(live.revision) } else { self.judged }, camera));
        let due = self.patience.is_over(wanted.filter(|_| wanted != self.counted), self.count);
        if let Some((_, camera)) = wanted.filter(|_| self.counting.is_none() && due) {
            self.judge(live)?;
            self.patience = Patience::default();
            let program = live.resources.programs.get(Kind::MarkerCount { flat: camera.globe.is_none() })?;
            let mut pass = Pass::offscreen(&program, &self.tally, self.tally.size());
            self.bind(&mut pass, &camera, &Look::default());
            pass.fill();
            (self.counting, self.counted) = (Some(self.tally.start_read()?), wanted);
        }
        Ok(arrived)
    }

    pub fn is_counting(&self) -> bool {
        self.counting.is_some() || self.patience.waiting.is_some()
    }

    /// The state and the ground's height of `count` markers from `first` on, as last judged. This waits for the GPU.
    pub fn read(&self, first: u32, count: u32) -> impl Iterator<Item = (State, f64)> + use<> {
        let count = count.min(self.count.saturating_sub(first));
        let (row, end) = (first / MARKER_ROW, (first + count).div_ceil(MARKER_ROW));
        let texels =
            if count > 0 { self.states.read(UVec2::Y * row, UVec2::new(MARKER_ROW, end - row)) } else { Vec::new() };
        let decode = |[low, high, state, _]: [u8; 4]| {
            (State::from_byte(state), GROUND_UNIT * f64::from(i16::from_le_bytes([low, high])))
        };
        texels.into_iter().skip((first % MARKER_ROW) as usize).take(count as usize).map(decode)
    }
}
