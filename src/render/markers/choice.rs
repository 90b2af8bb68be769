//! Choosing the markers that are drawn. A frame sifts only for a while, and meanwhile draws the last choice.

use std::time::Duration;

use web_time::Instant;

use super::{
    List, Look, MarkerSet, Markers, rows_for,
    sieve::{Crowd, Gauge, Sifted},
    squares::{Square, View, is_near, is_zooming},
};
use crate::render::{
    Camera, LiveView, RenderError,
    gl::{Format, Target},
    live::Ceilings,
};

/// What decides which markers are drawn.
#[derive(Clone, PartialEq)]
struct Choice {
    gauge: Gauge,
    squares: Vec<Square>,
    highlight: Option<u32>,
}

/// How far choosing has come.
#[derive(Default)]
pub(super) struct Choosing {
    /// The choice that is drawn, and the view that it was made for. Without one, all markers are drawn.
    made: Option<(Choice, Camera)>,
    begun: Option<(Choice, Camera)>,
    /// The view of the last frame.
    seen: Option<Camera>,
    has_drawn: bool,
}

impl Choosing {
    /// Whether the first choice is still to come. Drawing all markers until then would make the frames long.
    pub fn is_awaited(&self) -> bool {
        self.begun.is_some() && !self.has_drawn
    }

    /// Has the choice made anew, for other symbols.
    pub fn forget(&mut self) {
        (self.made, self.begun) = (None, None);
    }
}

/// Those of a large set that can be seen, followed by any highlighted one, each with its state.
pub(super) struct Shown {
    pub list: List,
    pub states: Target,
    pub highlight: Option<u32>,
    /// The view's revision when the states were found.
    pub judged: Option<u32>,
}

impl Markers {
    /// Does a frame's offscreen work: finds the markers that have to be drawn, for about `budget` at most, and their
    /// states. Returns whether those are the markers of this very view; if not, call it again next frame.
    pub fn prepare(
        &mut self,
        live: &LiveView,
        set: &MarkerSet,
        look: &Look,
        budget: Duration,
    ) -> Result<bool, RenderError> {
        // Other markers would have no state until the heights are in place, a frame or two from now.
        let must_wait = live.ceilings() == Ceilings::BeingReplaced && self.choosing.made.is_some();
        let is_current = !must_wait && self.choose(live, set, look, Instant::now() + budget)?;
        if self.choosing.is_awaited() {
            return Ok(false);
        }
        self.choosing.has_drawn |= live.camera().is_some();
        match &self.shown {
            None => self.judge(live)?,
            Some(shown) if shown.judged != Some(live.revision) && live.ceilings() == Ceilings::Usable => {
                self.find_states(live, &shown.states, Some(&shown.list))?;
                self.shown.iter_mut().for_each(|shown| shown.judged = Some(live.revision));
            }
            Some(_) => {}
        }
        Ok(is_current)
    }

    /// There is none on the globe or on 3D terrain, where the world's squares tell nothing of what covers what.
    fn choice(&self, live: &LiveView, camera: &Camera, crowd: Crowd) -> Option<Choice> {
        let (Crowd { set, order, look }, gauge) = (crowd, self.sieve.gauge(crowd, self.selective));
        let [least, greatest] = set.sizes().map(|size| look.radius(size));
        let view = (camera.globe.is_none() && camera.exaggeration == 0.0).then(|| View {
            camera,
            copies: live.copies(),
            bounds: order.bounds(),
            reach: self.reach(look),
            // Without cover, only markers beyond the view are left out, and smaller squares follow its edges more closely.
            texel: greatest / f64::from(gauge.radius) * if gauge.covers() { 1.0 } else { 0.5 },
            alike: least == greatest && !set.is_shaped(),
            zooming: self.choosing.seen.is_some_and(|seen| is_zooming(&seen, camera)),
        });
        Some(Choice { gauge, squares: view?.squares()?, highlight: look.highlight.filter(|&index| index < self.count) })
    }

    fn choose(
        &mut self,
        live: &LiveView,
        set: &MarkerSet,
        look: &Look,
        deadline: Instant,
    ) -> Result<bool, RenderError> {
        let Some(((order, _), &camera)) = self.order.as_ref().zip(live.camera()) else { return Ok(true) };
        let crowd = Crowd { set, order, look };
        let Some(wanted) = self.choice(live, &camera, crowd) else {
            self.choosing.forget();
            self.shown = None;
            return Ok(true);
        };
        let Choosing { made, begun, seen, .. } = &mut self.choosing;
        let is_moving = seen.replace(camera) != Some(camera);
        // A moving view would overtake each new beginning, so what is begun is finished.
        let unfinished = begun.take().filter(|_| is_moving);
        match made {
            Some((choice, view)) if *choice == wanted => {
                *view = camera;
                return Ok(true);
            }
            Some((_, view)) if is_moving && unfinished.is_none() && is_near(view, &camera) => return Ok(false),
            _ => {}
        }

        let (choice, view) = unfinished.unwrap_or_else(|| (wanted.clone(), camera));
        self.shown = match self.sieve.sift(crowd, choice.gauge, &choice.squares, deadline) {
            Sifted::Unfinished => {
                *begun = Some((choice, view));
                return Ok(false);
            }
            Sifted::Most => None,
            Sifted::Only(mut kept) => {
                kept.extend(choice.highlight);
                let gl = &live.resources.programs.gl;
                let states = Target::new(gl, Format::Colour, rows_for(kept.len()))?;
                states.clear();
                Some(Shown {
                    list: List::new(gl, kept.len(), kept)?,
                    states,
                    highlight: choice.highlight,
                    judged: None,
                })
            }
        };
        Ok(made.insert((choice, view)).0 == wanted)
    }
}
