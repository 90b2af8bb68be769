//! A live view: it shades only when the sun, the terrain or the view has changed.

use std::{ops::Range, time::Duration};

use glam::{DVec2, UVec2};

use super::{
    Camera, Period, RenderError, Style, TileSupply,
    atlas::{Stitched, awaits, places},
    gl::{Format, Gl, Target, Texture},
    layout::{Limits, layout},
    overhead::{self, Overhead},
    paint::{Content, Ground, paint, paint_unknown},
    plate::{Framing, HARD, Plate, Resources, SOFT, TICKS_PER_HOUR},
    programs::Kind,
    town::Town,
};
use crate::{
    geo::{Grid, Mercator, TileId},
    sun::{HOURS_RAMP, Sun},
    terrain::Foliage,
    visibility::Ring,
};

/// Until the first picture there is no motion to keep smooth, so uploads may take this long in one frame.
const FIRST_BUDGET: Duration = Duration::from_millis(100);

/// What a live view is to show.
#[derive(Clone, Debug, PartialEq)]
pub struct Subject {
    /// Markers follow this sun even while hours are shown.
    pub sun: Sun,
    pub period: Option<Period>,
    pub style: Style,
}

/// What the plates hold.
#[derive(Clone, PartialEq)]
struct Shaded {
    heights: u64,
    sun: Sun,
    sum: Option<Sum>,
    /// Markers need only the ceilings, so a picture that cannot be seen is not drawn.
    visible: bool,
}

/// Whether the plates' ceilings, though perhaps of an earlier view, go with the heights that are uploaded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ceilings {
    Usable,
    /// Heights are being uploaded, and new ceilings follow within frames.
    BeingReplaced,
    Absent,
}

/// A sum of sunshine, perhaps unfinished.
#[derive(Clone, Copy, PartialEq)]
struct Sum {
    period: Period,
    steps: u32,
    hours: f64,
    /// The hours at the top of the colour ramp.
    top: f64,
}

pub struct LiveView {
    pub(super) resources: Resources,
    pub(super) plates: Vec<Plate>,
    /// The view that is wanted. The plates keep the last one until its terrain is there.
    view: Option<(Camera, Limits)>,
    framings: Vec<Framing>,
    shaded: Option<Shaded>,
    ramp: Texture,
    /// The whole view, while its terrain has not come. What the plates do not show of it is hatched, or it would look sunny.
    awaited: Option<Framing>,
    void: Texture,
    /// A copy of the map's depth buffer, while it has 3D terrain.
    depth: Option<Target>,
    /// Counts the changes to what [`LiveView::paint`] draws from.
    pub revision: u32,
    /// Whether the plates' ceilings are those of the wanted view and sun.
    pub lit: bool,
    pub(super) town: Option<Town>,
}

impl LiveView {
    pub fn new(gl: Gl) -> Result<Self, RenderError> {
        let ramp = Texture::new(&gl, Format::Colour, UVec2::new(HOURS_RAMP.len() as u32, 1))?;
        ramp.write(UVec2::ZERO, ramp.size(), &HOURS_RAMP);
        let void = Texture::new(&gl, Format::Colour, UVec2::ONE)?;
        void.write(UVec2::ZERO, UVec2::ONE, &[[0u8; 4]]);
        Ok(Self {
            resources: Resources::new(gl),
            plates: Vec::new(),
            view: None,
            framings: Vec::new(),
            shaded: None,
            ramp,
            awaited: None,
            void,
            depth: None,
            revision: 0,
            lit: false,
            town: None,
        })
    }

    /// Turns to a view, with room for any `markers` that stand just outside it. Returns whether that is a new one.
    pub fn look(&mut self, camera: Camera, detail_zoom: u8, max_pixel_ratio: f64, markers: bool) -> bool {
        let (max_texture_size, walls) = (self.resources.programs.gl.max_texture_size, self.town.is_some());
        let limits = Limits { detail_zoom, max_pixel_ratio, max_texture_size, walls, markers };
        let changed = self.view.replace((camera, limits)) != Some((camera, limits));
        if changed {
            self.framings = layout(&camera, limits);
            self.depth.take_if(|_| camera.exaggeration == 0.0);
        }
        changed
    }

    pub fn camera(&self) -> Option<&Camera> {
        self.view.as_ref().map(|(camera, _)| camera)
    }

    /// The copies of the world in view, counted eastward from the one around the camera's origin.
    pub(super) fn copies(&self) -> Range<i32> {
        let Some((camera, widest)) = self.camera().filter(|camera| camera.globe.is_none()).zip(self.framings.last())
        else {
            return 0..1;
        };
        let ends = <[DVec2; 2]>::from(widest.patch.area.extent());
        let [west, east] = ends.map(|end| (end.x - camera.origin.0.x).round().clamp(-8.0, 8.0) as i32);
        west.min(0)..east.max(0) + 1
    }

    fn rings(&self) -> Vec<Ring> {
        self.framings.iter().flat_map(|framing| framing.rings.iter().copied()).collect()
    }

    /// The tiles that the view needs under any sun, in the order to load them: coarse first, and from the middle out.
    pub fn wanted_tiles(&self) -> Vec<TileId> {
        Self::in_order(self.rings())
    }

    /// The same for what is overhead.
    pub fn wanted_overhead(&self) -> Vec<TileId> {
        Self::in_order(self.overhead_rings())
    }

    fn overhead_rings(&self) -> Vec<Ring> {
        self.framings.iter().filter_map(|framing| overhead::rings_of(&framing.patch)).flatten().collect()
    }

    fn in_order(rings: Vec<Ring>) -> Vec<TileId> {
        let mut tiles = Vec::new();
        for ring in rings {
            let (zoom, middle) = (ring.tiles.zoom, ring.area.centre.0 * f64::from(1 << ring.tiles.zoom) - 0.5);
            let distance = |at: glam::IVec2| (at.as_dvec2().distance(middle) * 16.0) as u32;
            tiles.extend(places(&ring).filter_map(|at| Some((zoom, distance(at), TileId::wrapped(zoom, at)?))));
        }
        tiles.sort_unstable();
        let mut seen = std::collections::HashSet::new();
        tiles.into_iter().map(|(.., id)| id).filter(|&id| seen.insert(id)).collect()
    }

    /// Forgets the uploaded tiles. The old picture stays until the new terrain is there.
    pub fn replace_terrain(&mut self) {
        self.resources.atlas.invalidate();
        (self.view, self.resources.overhead, self.resources.programs.overhead) = (None, None, false);
    }

    /// Lets light pass the crowns and the raised solids of a `supply`, which has a `foliage` if it has trees. It comes
    /// before [`LiveView::prepare`].
    pub fn hang(&mut self, supply: &impl TileSupply, foliage: Option<Foliage>) -> Result<(), RenderError> {
        let (rings, Resources { programs, atlas, overhead, .. }) = (self.overhead_rings(), &mut self.resources);
        let (before, is_needed) = (overhead.take(), Overhead::is_needed(&rings, supply));
        programs.overhead = false;
        if is_needed {
            let kept = overhead.insert(before.map_or_else(|| Overhead::new(&programs.gl, foliage), Ok)?);
            programs.overhead = true;
            atlas.revision += u64::from(kept.stitch(&programs.gl, &rings, supply)?);
        } else if before.is_some() {
            atlas.revision += 1;
        }
        Ok(())
    }

    /// Brings the plates up to date, spending about `budget` on uploads and adding at most `steps` suns to a sum.
    /// Returns whether all that `supply` has is now shown; if not, call it again next frame.
    pub fn prepare(
        &mut self,
        supply: &impl TileSupply,
        subject: &Subject,
        budget: Duration,
        steps: u32,
    ) -> Result<bool, RenderError> {
        self.lit = false;
        self.resources.programs.set_covered(supply.is_covered());
        // The old picture is better than one with holes, unless it shows another time.
        let same_light = self.shaded.as_ref().is_none_or(|shaded| shaded.sun == subject.sun);
        if same_light && self.framings.iter().any(|framing| awaits(&framing.rings[0], supply)) {
            self.set_awaited(self.framings.last().cloned());
            return Ok(true);
        }
        self.foresee(subject)?;
        let rings = self.rings();
        let budget = if self.plates.is_empty() { budget.max(FIRST_BUDGET) } else { budget };
        let stitched = self.resources.atlas.stitch(&self.resources.programs.gl, &rings, supply, budget)?;
        if stitched == Stitched::Partly {
            return Ok(false);
        }

        self.set_awaited(None);
        let moved = !self.plates.iter().map(|plate| &plate.framing).eq(&self.framings);
        let before = self.shaded.take().filter(|shaded| !moved && shaded.heights == self.resources.atlas.revision);
        if moved {
            self.plates.truncate(self.framings.len());
            for (index, framing) in self.framings.iter().cloned().enumerate() {
                match self.plates.get_mut(index) {
                    Some(plate) => plate.reframe(framing),
                    None => self.plates.push(Plate::new(framing)),
                }
            }
        }
        for plate in &mut self.plates {
            if !subject.style.needs_relief() {
                plate.relief_picture = None;
            } else if before.is_none() || plate.relief_picture.is_none() {
                plate.draw_relief(&self.resources)?;
            }
        }

        let begun = before.as_ref().and_then(|shaded| shaded.sum);
        let begun = begun.filter(|_| !self.town.as_ref().is_some_and(Town::lacks_sum));
        let sum = subject.period.map(|period| self.add_hours(period, begun, steps)).transpose()?;
        let visible = subject.style.opacity > 0.0 || subject.style.relief.is_some();
        let shaded = Shaded { heights: self.resources.atlas.revision, sun: subject.sun, sum, visible };
        if before.as_ref() != Some(&shaded) {
            self.resources.scratch.opens_frame = true;
            for plate in &mut self.plates {
                plate.light(&mut self.resources, subject.sun, SOFT)?;
                if sum.is_none() && visible {
                    plate.draw_sunlight_sparingly(&self.resources)?;
                }
            }
            self.resources.programs.gl.flush();
            self.revision = self.revision.wrapping_add(1);
        }
        (self.shaded, self.lit) = (Some(shaded), true);
        Ok(stitched == Stitched::Fully && sum.is_none_or(|sum| sum.steps == sum.period.steps()))
    }

    /// Lets the driver compile what the first picture needs, while its tiles load. Whoever next waits for a program
    /// waits for these too, so this is for the end of a frame.
    pub fn foresee(&self, subject: &Subject) -> Result<(), RenderError> {
        let relief = subject.style.needs_relief().then_some(Kind::Relief);
        let paint = subject.style.program(subject.period.is_some(), true, false);
        let kinds = [paint].into_iter().chain(relief).chain(Kind::NEW_SUN);
        if self.plates.is_empty() { self.resources.programs.foresee(kinds) } else { Ok(()) }
    }

    pub(super) fn ceilings(&self) -> Ceilings {
        match &self.shaded {
            Some(shaded) if shaded.heights == self.resources.atlas.revision => Ceilings::Usable,
            Some(_) if self.awaited.is_none() => Ceilings::BeingReplaced,
            _ => Ceilings::Absent,
        }
    }

    fn set_awaited(&mut self, view: Option<Framing>) {
        if self.awaited != view {
            (self.awaited, self.revision) = (view, self.revision.wrapping_add(1));
        }
    }

    fn add_hours(&mut self, period: Period, begun: Option<Sum>, mut steps: u32) -> Result<Sum, RenderError> {
        let mut sum = begun.filter(|sum| sum.period == period).unwrap_or_else(|| {
            // The longest day in view is at its northern or its southern edge.
            let edges =
                self.plates.iter().take(1).flat_map(|plate| <[DVec2; 2]>::from(plate.framing.pixels.area.extent()));
            let daylight = edges.map(|edge| period.daylight(Mercator(edge).to_lon_lat())).fold(0.0, f64::max);
            let unit = 10f64.powf((daylight / 3.0).log10().floor().max(0.0));
            Sum { period, steps: 0, hours: 0.0, top: (daylight / unit).ceil().max(1.0) * unit }
        });
        while steps > 0 && sum.steps < period.steps() {
            let mut worked = false;
            if let Some((sun, hours)) = period.step(sum.steps) {
                for plate in &mut self.plates {
                    plate.light(&mut self.resources, sun, HARD)?;
                    if sum.steps == 0 || !plate.is_dark() {
                        plate.add_hours(&self.resources, hours, sum.steps == 0)?;
                        worked |= !plate.is_dark();
                    }
                }
                if let Some(town) = &mut self.town {
                    town.add_hours(&self.resources, &self.plates, hours, sum.steps == 0)?;
                }
                sum.hours += hours;
            }
            sum.steps += 1;
            steps -= u32::from(worked);
        }
        Ok(sum)
    }

    fn sum(&self) -> Option<Sum> {
        self.shaded.as_ref()?.sum
    }

    /// The share of the period that has been added up, and the hours at the top of the colour ramp.
    pub fn hours_progress(&self) -> Option<(f64, f64)> {
        self.sum().map(|sum| (f64::from(sum.steps) / f64::from(sum.period.steps()), sum.top))
    }

    /// Draws into the framebuffer that is bound. `camera` may show any part of the view, such as one terrain tile.
    pub fn paint(&self, camera: &Camera, style: Style) -> Result<(), RenderError> {
        self.paint_on(Ground { camera, depth: None }, style)
    }

    /// Draws over the 3D terrain that a map has just drawn to its screen of `size` pixels, by the depths that it has
    /// left there. Returns false if the driver cannot copy those.
    pub fn paint_on_terrain(&mut self, size: UVec2, style: Style) -> Result<bool, RenderError> {
        let is_new = self.depth.as_ref().is_none_or(|depth| depth.size() != size);
        let gl = &self.resources.programs.gl;
        Target::exact(&mut self.depth, gl, Format::Depth, size)?.copy_screen_depth();
        // Asking for errors waits for the GPU, so only the first copy is checked.
        if is_new && gl.finish().is_err() {
            self.depth = None;
            return Ok(false);
        }
        let Some(camera) = self.camera() else { return Ok(true) };
        self.paint_on(Ground { camera, depth: self.depth.as_deref() }, style).map(|()| true)
    }

    fn paint_on(&self, ground: Ground, style: Style) -> Result<(), RenderError> {
        if let Some(view) = self.awaited.as_ref().filter(|_| style.opacity > 0.0) {
            let painted = self.plates.last().map(|plate| plate.framing.pixels.area);
            paint_unknown(&self.resources.programs, &self.void, (view, painted), ground, style)?;
        }
        let visible = self.shaded.as_ref().is_some_and(|shaded| shaded.visible);
        let Some(content) = self.content().filter(|_| visible) else { return Ok(()) };
        paint(&self.resources.programs, &self.plates, &content, ground, style)
    }

    /// What the plates' pictures hold.
    pub(super) fn content(&self) -> Option<Content<'_>> {
        self.shaded.as_ref().map(|shaded| match shaded.sum {
            Some(sum) => Content::Hours { scale: sum.hours_per_tick() / sum.top, ramp: &self.ramp },
            None => Content::Sunlight(shaded.sun),
        })
    }

    /// The finest plate that shows a position, and the copy of the position that lies on it.
    fn plate_at(&self, position: Mercator) -> Option<(&Plate, Mercator)> {
        let plate = self.plates.iter().find(|plate| plate.framing.pixels.area.contains(position))?;
        Some((plate, plate.framing.pixels.area.nearest_copy(position)))
    }

    /// Whether the sun's centre shows at a place in view. This waits for the GPU.
    pub fn in_sun(&self, position: Mercator) -> Result<Option<bool>, RenderError> {
        self.plate_at(position).filter(|_| self.lit).map_or(Ok(None), |(plate, at)| plate.probe(&self.resources, at))
    }

    /// The hours shown at a place. This waits for the GPU.
    pub fn hours_at(&self, position: Mercator) -> Option<f32> {
        let (plate, at) = self.sum().and(self.plate_at(position))?;
        let Grid { area, size } = plate.framing.pixels;
        let pixel = ((area.local(at) + 1.0) / 2.0 * size.as_dvec2()).as_uvec2().min(size - 1);
        self.read(plate, pixel, UVec2::ONE).pop().filter(|hours| !hours.is_nan())
    }

    /// The hours, or else the share of the sun's disc, at every pixel of the finest plate. Unknown ground is NaN.
    pub fn values(&self) -> Option<(Grid, Vec<f32>)> {
        let plate = self.plates.first()?;
        Some((plate.framing.pixels, self.read(plate, UVec2::ZERO, plate.framing.pixels.size)))
    }

    fn read(&self, plate: &Plate, origin: UVec2, size: UVec2) -> Vec<f32> {
        let unit = self.sum().map_or(1.0 / 255.0, Sum::hours_per_tick);
        plate.read(origin, size, |count| (f64::from(count) * unit) as f32)
    }
}

impl Sum {
    /// An unfinished sum is scaled up to the whole period.
    fn hours_per_tick(self) -> f64 {
        self.period.hours() / self.hours / TICKS_PER_HOUR
    }
}
