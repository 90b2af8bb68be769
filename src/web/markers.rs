//! The markers of a marker layer.

use std::time::Duration;

use glam::DVec2;
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::{live_view::WebLiveView, thrown::Thrown};
use crate::render::markers::{Heading, Hit, Look, MarkerSet, Markers, Search, State, Symbol};

/// How long one frame may spend on sifting.
const SIFTING_BUDGET: Duration = Duration::from_millis(8);

/// A marker layer's state. It outlives the GL context, and uploads itself again to the next.
#[wasm_bindgen]
pub struct WebMarkers {
    set: MarkerSet,
    colours: Vec<[u8; 4]>,
    selection: Vec<u32>,
    given: Vec<State>,
    look: Look,
    uploaded: Option<Markers>,
    symbols_uploaded: bool,
    selection_uploaded: bool,
    given_uploaded: bool,
    is_shown: bool,
}

/// `unknown` is on ground without data, outside the view, or behind 3D terrain.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum MarkerState {
    Sun,
    Shade,
    Unknown,
}

impl From<Option<State>> for MarkerState {
    fn from(state: Option<State>) -> Self {
        match state {
            Some(State::Sun) => Self::Sun,
            Some(State::Shade) => Self::Shade,
            Some(State::Unknown | State::Hidden) | None => Self::Unknown,
        }
    }
}

/// How many markers have each state.
#[derive(Serialize, Tsify)]
pub struct MarkerCounts {
    sun: u32,
    shade: u32,
    unknown: u32,
}

/// The marker at a point, if there is one.
#[derive(Serialize, Tsify)]
#[tsify(missing_as_null)]
pub struct MarkerHit {
    index: Option<u32>,
    state: MarkerState,
}

/// CSS pixels from the map's top left corner.
#[derive(Serialize, Tsify)]
pub struct ScreenPoint {
    x: f64,
    y: f64,
}

/// One value for all, or one each.
fn of<T: Copy>(values: &[T], index: usize) -> T {
    values[index.min(values.len() - 1)]
}

#[wasm_bindgen]
impl WebMarkers {
    #[wasm_bindgen(constructor)]
    pub fn new(capacity: usize) -> Self {
        Self {
            set: MarkerSet::with_capacity(capacity.min(MarkerSet::MAX)),
            colours: Vec::new(),
            selection: Vec::new(),
            given: Vec::new(),
            look: Look::default(),
            uploaded: None,
            symbols_uploaded: false,
            selection_uploaded: false,
            given_uploaded: false,
            is_shown: false,
        }
    }

    /// Adds some markers, and returns how many have been dropped so far.
    pub fn append(&mut self, lon: &[f64], lat: &[f64], heights: &[f32]) -> u32 {
        for (index, (&lon, &lat)) in lon.iter().zip(lat).enumerate() {
            self.set.push(lon, lat, of(heights, index));
        }
        self.set.dropped()
    }

    /// `palette` is 0xRRGGBBAA. The others have one byte for all markers, or one for each.
    pub fn restyle(&mut self, palette: &[u32], colours: &[u8], sizes: &[u8], shapes: &[u8]) {
        self.set.restyle(|at| Symbol { colour: of(colours, at), size: of(sizes, at), shape: of(shapes, at) });
        self.colours = palette.iter().map(|colour| colour.to_be_bytes()).collect();
        self.symbols_uploaded = false;
    }

    /// With `in_sun`, only the markers in sun or only those in shade are drawn.
    #[wasm_bindgen(js_name = setLook)]
    pub fn set_look(
        &mut self,
        scale: f64,
        opacity: f64,
        in_sun: Option<bool>,
        sun_state: bool,
        high_contrast: bool,
        highlight: Option<u32>,
    ) {
        let only = in_sun.map(|in_sun| if in_sun { State::Sun } else { State::Shade });
        self.look = Look { scale, opacity, only, sun_state, high_contrast, highlight };
    }

    pub fn select(&mut self, indices: Vec<u32>) {
        (self.selection, self.selection_uploaded) = (indices, false);
    }

    /// `codes` has one of `SunState`'s for each marker, or none.
    pub fn overrule(&mut self, codes: &[u8]) {
        let state = |&code: &u8| *[State::Shade, State::Sun].get(usize::from(code)).unwrap_or(&State::Unknown);
        (self.given, self.given_uploaded) = (codes.iter().map(state).collect(), false);
    }

    #[wasm_bindgen(js_name = makeIndex)]
    pub fn make_index(&self) -> Vec<u8> {
        self.set.make_index()
    }

    #[wasm_bindgen(js_name = adoptIndex)]
    pub fn adopt_index(&mut self, index: Vec<u8>) {
        self.set.adopt_index(index);
    }

    pub fn detach(&mut self) {
        (self.uploaded, self.selection_uploaded, self.given_uploaded) = (None, false, false);
    }

    /// Whether it is drawn as the view needs it. A large set takes some frames to get there, so that none of them is long.
    #[wasm_bindgen(getter, js_name = isShown)]
    pub fn is_shown(&self) -> bool {
        self.is_shown
    }

    /// Uploads what is new, and finds the states if the light has changed.
    pub fn prepare(&mut self, layer: &WebLiveView) -> Result<(), Thrown> {
        let Some(live) = &layer.live else { return Ok(()) };
        let restyled = !std::mem::replace(&mut self.symbols_uploaded, true);
        if let Some(markers) = self.uploaded.as_mut().filter(|_| restyled) {
            markers.restyle(&self.set, &self.colours);
        }
        let markers = self.uploaded.take().map_or_else(|| Markers::new(live, &self.set, &self.colours), Ok)?;
        let markers = self.uploaded.insert(markers);
        if !std::mem::replace(&mut self.selection_uploaded, true) {
            markers.select(live, &self.selection)?;
        }
        if !std::mem::replace(&mut self.given_uploaded, true) {
            markers.overrule(live, &self.given)?;
        }
        self.is_shown = markers.prepare(live, &self.set, &self.look, SIFTING_BUDGET)?;
        Ok(())
    }

    pub fn paint(&self, layer: &WebLiveView) -> Result<(), Thrown> {
        let uploaded = layer.live.as_ref().zip(self.uploaded.as_ref());
        Ok(uploaded.map_or(Ok(()), |(live, markers)| markers.paint(live, &self.look))?)
    }

    /// The markers in view, in the call in which their count has arrived.
    pub fn tally(&mut self, layer: &WebLiveView) -> Result<Option<Ts<MarkerCounts>>, Thrown> {
        let Some((live, markers)) = layer.live.as_ref().zip(self.uploaded.as_mut()) else { return Ok(None) };
        Ok(markers
            .tally(live)?
            .map(|[unknown, shade, sun]| MarkerCounts { sun, shade, unknown }.into_ts())
            .transpose()?)
    }

    #[wasm_bindgen(getter, js_name = isCounting)]
    pub fn is_counting(&self) -> bool {
        self.uploaded.as_ref().is_some_and(Markers::is_counting)
    }

    /// Starts a pick, or goes on with the one that has been started. Gives nothing until its answer has arrived.
    pub fn pick(
        &mut self,
        layer: &WebLiveView,
        x: f64,
        y: f64,
        tolerance: f64,
    ) -> Result<Option<Ts<MarkerHit>>, Thrown> {
        self.prepare(layer)?;
        let Some((live, markers)) = layer.live.as_ref().zip(self.uploaded.as_mut()) else { return Ok(None) };
        if !markers.is_picking() {
            markers.start_pick(live, &self.set, &self.look, DVec2::new(x, y), tolerance)?;
        }
        let Some(hit) = markers.finish_pick() else { return Ok(None) };
        let (index, state) = hit.map(|Hit { index, state }| (index, state)).unzip();
        Ok(Some(MarkerHit { index, state: state.into() }.into_ts()?))
    }

    pub fn state(&mut self, layer: &WebLiveView, index: u32) -> Result<Ts<MarkerState>, Thrown> {
        let read = self.search(layer, true)?.and_then(|search| search.markers.read(index, 1).next());
        Ok(MarkerState::from(read.map(|(state, _)| state)).into_ts()?)
    }

    /// `polygon` is x and y by turns.
    pub fn within(&mut self, layer: &WebLiveView, polygon: &[f64]) -> Result<Vec<u32>, Thrown> {
        let polygon: Vec<_> = polygon.chunks_exact(2).map(DVec2::from_slice).collect();
        Ok(self.search(layer, false)?.map_or(Vec::new(), |search| search.within(&polygon)))
    }

    pub fn locate(&mut self, layer: &WebLiveView, index: u32) -> Result<Option<Ts<ScreenPoint>>, Thrown> {
        let found = self.search(layer, false)?.and_then(|search| search.locate(index));
        Ok(found.map(|DVec2 { x, y }| ScreenPoint { x, y }.into_ts()).transpose()?)
    }

    pub fn neighbour(
        &mut self,
        layer: &WebLiveView,
        from: Option<u32>,
        heading: Ts<Heading>,
    ) -> Result<Option<u32>, Thrown> {
        let heading = heading.to_rust()?;
        Ok(self.search(layer, false)?.and_then(|search| search.neighbour(from, heading)))
    }

    /// A frame judges only the markers that it draws, so a search that reads states has the others judged first.
    fn search<'a>(&'a mut self, layer: &'a WebLiveView, for_states: bool) -> Result<Option<Search<'a>>, Thrown> {
        let Some((live, markers)) = layer.live.as_ref().zip(self.uploaded.as_mut()) else { return Ok(None) };
        if for_states || self.look.only.is_some() {
            markers.judge(live)?;
        }
        Ok(Some(Search { live, set: &self.set, markers, look: &self.look }))
    }
}
