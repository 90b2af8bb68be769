//! Point sprites that know whether they are in the sun. `docs/architecture.md` describes the passes.

mod choice;
mod draw;
mod look;
mod order;
mod pick;
mod search;
mod set;
mod sieve;
mod squares;
mod stamp;
mod states;

use choice::{Choosing, Shown};
use glam::{DVec2, DVec3, UVec2};
pub use look::{Look, State};
use order::{BATCH, Order};
pub use pick::Hit;
pub use search::{Heading, Search};
pub use set::{MarkerSet, Symbol};
use sieve::Sieve;
use states::{Counted, Patience};

use super::{
    Camera, LiveView, RenderError,
    constants::{MARKER_ROW, MARKER_RUN},
    gl::{Format, Gl, Pass, Readback, Target, Texture},
    uniforms as u,
};

/// One [`MarkerSet`] in one context.
pub struct Markers {
    records: Texture,
    /// For a large set, with the list of its markers in that order.
    order: Option<(Order, List)>,
    sieve: Sieve,
    choosing: Choosing,
    /// It is absent while all markers are drawn.
    shown: Option<Shown>,
    palette: Texture,
    states: Target,
    /// See `u_given` in `marker_state.fragment.glsl`.
    given: Texture,
    selection: Texture,
    /// Whether some markers are selected, and the others are therefore dimmed.
    selective: bool,
    count: u32,
    shaped: bool,
    largest: u8,
    /// The view's revision when the states were found.
    judged: Option<u32>,
    counted: Option<Counted>,
    patience: Patience,
    tally: Target,
    counting: Option<Readback>,
    picked: Target,
    picking: Option<Readback>,
}

/// Uploads one item a marker. The last row is filled up with zeros.
fn write_rows<T: bytemuck::Pod>(texture: &Texture, items: &[T]) {
    let (whole, rest) = items.split_at(items.len() - items.len() % MARKER_ROW as usize);
    let rows = whole.len() as u32 / MARKER_ROW;
    if rows > 0 {
        texture.write(UVec2::ZERO, UVec2::new(MARKER_ROW, rows), whole);
    }
    if rows < texture.size().y {
        let mut last = rest.to_vec();
        last.resize(MARKER_ROW as usize, T::zeroed());
        texture.write(UVec2::Y * rows, UVec2::new(MARKER_ROW, 1), &last);
    }
}

/// Indices of markers, for `markerOf`.
struct List {
    texture: Texture,
    count: u32,
}

impl List {
    /// Uploads `count` indices, a row at a time.
    fn new(gl: &Gl, count: usize, indices: impl IntoIterator<Item = u32>) -> Result<Self, RenderError> {
        let texture = Texture::new(gl, Format::Words, rows_for(count.div_ceil(4)))?;
        let mut padded = indices.into_iter().chain(std::iter::repeat(0));
        for row in 0..texture.size().y {
            let texels: Vec<u32> = padded.by_ref().take(4 * MARKER_ROW as usize).collect();
            texture.write(UVec2::Y * row, UVec2::new(MARKER_ROW, 1), &texels);
        }
        Ok(Self { texture, count: count as u32 })
    }
}

fn rows_for(count: usize) -> UVec2 {
    UVec2::new(MARKER_ROW, (count as u32).div_ceil(MARKER_ROW).max(1))
}

impl Markers {
    /// Uploads a set, and up to 256 colours for its symbols.
    pub fn new(live: &LiveView, set: &MarkerSet, colours: &[[u8; 4]]) -> Result<Self, RenderError> {
        let (gl, records) = (&live.resources.programs.gl, set.records());
        let size = rows_for(records.len());
        let order = (records.len() > BATCH).then(|| {
            let order = Order::new(records);
            List::new(gl, records.len(), (0..set.count()).map(|rank| order.marker(rank))).map(|list| (order, list))
        });
        let mut markers = Self {
            records: Texture::new(gl, Format::Words, size)?,
            order: order.transpose()?,
            sieve: Sieve::default(),
            choosing: Choosing::default(),
            shown: None,
            palette: Texture::new(gl, Format::Colour, rows_for(0))?,
            states: Target::new(gl, Format::Colour, size)?,
            given: Texture::new(gl, Format::Byte, rows_for(0))?,
            selection: Texture::new(gl, Format::Byte, rows_for(0))?,
            selective: false,
            count: set.count(),
            shaped: false,
            largest: 0,
            judged: None,
            counted: None,
            patience: Patience::default(),
            tally: Target::new(gl, Format::Colour, size / UVec2::new(MARKER_RUN, 1))?,
            counting: None,
            picked: Target::new(gl, Format::Colour, UVec2::new(2, 1))?,
            picking: None,
        };
        markers.restyle(set, colours);
        write_rows::<u8>(&markers.given, &[]);
        write_rows::<u8>(&markers.selection, &[]);
        markers.states.clear();
        Ok(markers)
    }

    /// Takes over the symbols that the same set has now. Its order and its states stay.
    pub fn restyle(&mut self, set: &MarkerSet, colours: &[[u8; 4]]) {
        write_rows(&self.records, set.records());
        write_rows(&self.palette, colours);
        (self.shaped, self.largest) = (set.is_shaped(), set.sizes()[1]);
        self.sieve = Sieve::new(colours);
        self.choosing.forget();
    }

    /// Marks some markers out from the others.
    pub fn select(&mut self, live: &LiveView, indices: &[u32]) -> Result<(), RenderError> {
        self.selective = !indices.is_empty();
        let mut flags = vec![0u8; if self.selective { self.count as usize } else { 0 }];
        for &index in indices.iter().filter(|&&index| index < self.count) {
            flags[index as usize] = 1;
        }
        self.selection = Texture::new(&live.resources.programs.gl, Format::Byte, rows_for(flags.len()))?;
        write_rows(&self.selection, &flags);
        Ok(())
    }

    /// Shows these states, one a marker, instead of those that the view's terrain gives. None returns to the latter.
    pub fn overrule(&mut self, live: &LiveView, states: &[State]) -> Result<(), RenderError> {
        let bytes: Vec<_> = states.iter().map(|&state| state as u8 + 1).collect();
        self.given = Texture::new(&live.resources.programs.gl, Format::Byte, rows_for(bytes.len()))?;
        write_rows(&self.given, &bytes);
        (self.judged, self.counted) = (None, None);
        self.shown.iter_mut().for_each(|shown| shown.judged = None);
        Ok(())
    }

    /// How many CSS pixels the largest marker reaches from its centre.
    fn reach(&self, look: &Look) -> f64 {
        look.radius(self.largest) * if self.shaped { stamp::CORNER } else { 1.0 }
    }

    fn list(&self) -> Option<&List> {
        self.order.as_ref().map(|(_, list)| list)
    }

    /// Sets up `markerOf`. Its sampler needs an integer texture even when it is not read.
    fn bind_list(&self, pass: &mut Pass, list: Option<&List>) {
        pass.texture(u::LIST, list.map_or(&self.records, |list| &list.texture)).set(u::LISTED, list.is_some());
    }

    fn bind_records(&self, pass: &mut Pass, camera: &Camera) {
        let anchor = set::quantise(camera.origin);
        let offset = set::dequantise(anchor).0 - camera.origin.0;
        pass.texture(u::MARKERS, &self.records)
            .set(u::ANCHOR, anchor)
            .set(u::ANCHOR_OFFSET, offset - DVec2::X * offset.x.round());
    }

    /// Sets up `placeMarker` and `markerRadius`.
    fn bind(&self, pass: &mut Pass, camera: &Camera, look: &Look) {
        camera.bind(pass);
        self.bind_records(pass, camera);
        let [least, greatest] = look.sizes();
        pass.texture(u::STATES, &self.states)
            .set(u::SHOWN, (0..4).map(|byte| u32::from(look.shows(State::from_byte(byte))) << byte).sum::<u32>())
            .set(u::EXAGGERATION, camera.exaggeration)
            .set(u::RADIUS, DVec3::new(look.scale, least, greatest) * camera.pixel_ratio / 2.0);
    }
}
