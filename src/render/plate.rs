//! A picture of the light on one patch.

use std::f64::consts::{PI, TAU};

use glam::{DMat2, DMat3, DVec2, DVec3, UVec2};

use super::{
    RenderError,
    atlas::Atlas,
    ceiling::{Plan, Scratch, bind_sweep},
    gl::{Format, Pass, Target},
    overhead::Overhead,
    programs::{Kind, Method, Programs},
    squares::{Shown, Squares},
    sweep::Sweep,
    uniforms as u,
};
use crate::{
    geo::{Area, Degrees, EARTH_RADIUS, Grid, Mercator},
    sun::{DISC_RADIUS, Sun},
    visibility::{HeightRange, Patch, Ring},
};

/// Suns this far above and below the true one get a ceiling each. For a soft edge they are the disc's rim; for a
/// hard one they bracket the difference in refraction between valley and summit.
pub const SOFT: Degrees = DISC_RADIUS;
pub const HARD: Degrees = Degrees(0.05);

/// Sums of sunshine count in ticks of two seconds, so that a year of them fits three bytes.
pub const TICKS_PER_HOUR: f64 = 1800.0;

/// What all plates of a context share.
pub struct Resources {
    pub programs: Programs,
    pub atlas: Atlas,
    pub overhead: Option<Overhead>,
    pub scratch: Scratch,
}

impl Resources {
    pub fn new(gl: super::gl::Gl) -> Self {
        Self { programs: Programs::new(gl), atlas: Atlas::default(), overhead: None, scratch: Scratch::default() }
    }
}

/// The ground that a plate shades, and the pixels that it makes of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Framing {
    pub patch: Patch,
    pub rings: Vec<Ring>,
    /// These may be turned, and lie within the patch.
    pub pixels: Grid,
    pub shown: Shown,
}

impl Framing {
    pub fn new(patch: Patch, pixels: Grid) -> Self {
        Self { rings: patch.rings(), patch, pixels, shown: Shown::ALL }
    }
}

pub struct Plate {
    pub framing: Framing,
    /// Sunlight, or a sum of ticks.
    pub picture: Option<Target>,
    pub relief_picture: Option<Target>,
    /// The other half of a running sum.
    spare: Option<Target>,
    ceiling: Option<Target>,
    overhead_ceiling: Option<Target>,
    /// Room for the verdicts on the picture's squares.
    verdicts: Option<Target>,
    light: Option<Light>,
}

/// The sun that the ceiling was made for.
struct Light {
    sun: Sun,
    sweep: Option<Sweep>,
    range: HeightRange,
}

/// The earth-fixed direction of the sun, turned so that `origin` has longitude 0.
pub fn sun_from(origin: Mercator, sun: Sun) -> DVec3 {
    DMat3::from_rotation_z(-origin.to_lon_lat().lon.to_radians()) * sun.direction()
}

/// Mercator radians north of the equator.
pub fn northing(position: Mercator) -> f64 {
    PI - TAU * position.0.y
}

impl Plate {
    pub fn new(framing: Framing) -> Self {
        Self {
            framing,
            picture: None,
            relief_picture: None,
            spare: None,
            ceiling: None,
            overhead_ceiling: None,
            verdicts: None,
            light: None,
        }
    }

    /// Turns to other ground, keeping the targets.
    pub fn reframe(&mut self, framing: Framing) {
        (self.framing, self.light) = (framing, None);
    }

    /// Makes the ceiling for `sun`, which the passes that follow read.
    pub fn light(&mut self, resources: &mut Resources, sun: Sun, spread: Degrees) -> Result<(), RenderError> {
        let Framing { patch, rings, .. } = &self.framing;
        let range = resources.atlas.range(rings);
        let sweep = Sweep::new(patch, rings, &range, sun, spread);
        if let Some(sweep) = &sweep {
            let plan = Plan { patch, rings, range: &range, sweep, spread };
            plan.draw(&resources.programs, &resources.atlas, &mut resources.scratch, &mut self.ceiling)?;
            match &resources.overhead {
                Some(overhead) => {
                    overhead.draw_ceiling(&resources.programs, (patch, sweep, &range), &mut self.overhead_ceiling)?
                }
                None => self.overhead_ceiling = None,
            }
        }
        self.light = Some(Light { sun, sweep, range });
        Ok(())
    }

    fn sweep(&self) -> Option<&Sweep> {
        self.light.as_ref()?.sweep.as_ref()
    }

    pub fn method(&self) -> Method {
        if self.sweep().is_some() { Method::Swept } else { Method::Marched }
    }

    /// The highest ground in the finest ring.
    pub fn highest(&self) -> f64 {
        self.light.as_ref().map_or(0.0, |light| light.range.highest[0])
    }

    /// Whether the sun that was lit last reaches none of the patch.
    pub fn is_dark(&self) -> bool {
        self.sweep().is_none() && !self.framing.patch.is_wide()
    }

    /// Sets up `sunClearance` and the finest ring. Returns the matrix from Mercator offsets to their frame.
    pub fn bind_light(&self, pass: &mut Pass, resources: &Resources) -> DMat2 {
        let Framing { patch, rings, .. } = &self.framing;
        pass.set(u::LEAD, patch.lead());
        if let (Some(Light { sun, sweep: Some(sweep), range }), Some(ceiling)) = (&self.light, &self.ceiling) {
            bind_sweep(pass, sweep, range);
            pass.texture(u::CEILING, ceiling);
            if let Some(overhead) = &resources.overhead {
                overhead.bind(pass, (patch, sweep, range), self.overhead_ceiling.as_ref(), *sun);
            }
        } else if let Some(Light { sun, range, .. }) = &self.light {
            pass.set(u::SUN, sun_from(patch.area.centre, *sun))
                .set(u::PARALLAX, sun.parallax())
                .set(u::REACH, rings[0].reach)
                .set(u::HIGHEST, range.highest[0]);
        }
        self.bind_ground(pass, &resources.atlas, self.sweep().map_or(DVec2::X, |sweep| sweep.forward))
    }

    fn bind_ground(&self, pass: &mut Pass, atlas: &Atlas, forward: DVec2) -> DMat2 {
        let Framing { patch, rings, .. } = &self.framing;
        atlas.bind(pass, &rings[0], patch, forward);
        pass.set(u::NORTHING, northing(patch.area.centre)).set(u::RADIANS_PER_TEXEL, TAU / patch.texels());
        DMat2::from_cols(forward, forward.perp()).transpose() * patch.texels()
    }

    fn bind_pixels<'a, 'b>(&self, pass: &'a mut Pass<'b>, pixels: Grid, to_frame: DMat2) -> &'a mut Pass<'b> {
        let (patch, right, pixel) = (&self.framing.patch, pixels.area.right, pixels.pixel_size());
        pass.set(u::PICTURE_ORIGIN, to_frame * (pixels.area.position(DVec2::NEG_ONE).0 - patch.area.centre.0))
            .set(u::PICTURE_AXES, to_frame * DMat2::from_cols(right * pixel.x, right.perp() * pixel.y))
    }

    /// Draws the share of the sun's disc that each pixel sees.
    pub fn draw_sunlight(&mut self, resources: &Resources) -> Result<(), RenderError> {
        let (program, size) = (resources.programs.get(Kind::Sunlight(self.method()))?, self.framing.pixels.size);
        self.spare = None;
        let target = Target::exact(&mut self.picture, &resources.programs.gl, Format::Colour, size)?;
        let mut pass = Pass::offscreen(&program, target, size);
        let to_frame = self.bind_light(&mut pass, resources);
        self.bind_pixels(&mut pass, self.framing.pixels, to_frame).fill();
        Ok(())
    }

    /// As [`Plate::draw_sunlight`], but by [`Squares`]. What is not shown is left unknown.
    pub fn draw_sunlight_sparingly(&mut self, resources: &Resources) -> Result<(), RenderError> {
        let (gl, Framing { patch, pixels, shown, .. }) = (&resources.programs.gl, &self.framing);
        let squares = Squares::new(gl, pixels.size, pixels.pixel_size().max_element() * patch.texels());
        let Some(squares) = squares.filter(|_| self.sweep().is_some()) else { return self.draw_sunlight(resources) };
        self.spare = None;
        Target::exact(&mut self.picture, gl, Format::Colour, pixels.size)?;
        let Some(picture) = &self.picture else { return Ok(()) };
        let mut verdicts = self.verdicts.take();
        squares.draw(&resources.programs, &mut verdicts, picture, |pass| {
            let to_frame = self.bind_light(pass, resources);
            shown.bind(self.bind_pixels(pass, *pixels, to_frame));
        })?;
        self.verdicts = verdicts;
        Ok(())
    }

    /// Whether the sun's centre shows at one position, whatever the picture holds. This waits for the GPU.
    pub fn probe(&self, resources: &Resources, position: Mercator) -> Result<Option<bool>, RenderError> {
        // The program that drew the picture, so that a first question need not wait for the driver to compile another.
        let (gl, swept) = (&resources.programs.gl, self.method() == Method::Swept);
        let kind = if swept { Kind::Squares { marched: true } } else { Kind::Sunlight(Method::Marched) };
        let (program, size) = (resources.programs.get(kind)?, UVec2::splat(2));
        let (target, in_doubt) = (Target::new(gl, Format::Colour, size)?, Target::new(gl, Format::Colour, size)?);
        in_doubt.clear();
        let mut pass = Pass::offscreen(&program, &target, size + 1);
        pass.texture(u::VERDICTS, &in_doubt).set(u::MARCHED, true).set(u::OPEN, false).set(u::SQUARE, 1.0);
        let to_frame = self.bind_light(&mut pass, resources);
        self.bind_pixels(&mut pass, Grid { area: Area::between(position.0, position.0), size }, to_frame);
        if swept {
            pass.points(1, 1)
        } else {
            pass.fill()
        }
        Ok(target
            .read(UVec2::ZERO, UVec2::ONE)
            .pop()
            .and_then(|[share, .., known]| (known > 0).then_some(share >= 128)))
    }

    /// Adds `hours` to every pixel that sees the sun's centre; with `first`, to a sum of nothing.
    pub fn add_hours(&mut self, resources: &Resources, hours: f64, first: bool) -> Result<(), RenderError> {
        let (gl, size) = (&resources.programs.gl, self.framing.pixels.size);
        let program = resources.programs.get(Kind::Hours(self.method()))?;
        std::mem::swap(&mut self.picture, &mut self.spare);
        let sum = Target::exact(&mut self.spare, gl, Format::Colour, size)?;
        let mut pass = Pass::offscreen(&program, Target::exact(&mut self.picture, gl, Format::Colour, size)?, size);
        pass.texture(u::SUM, sum).set(u::STARTS_SUM, first).set(u::TICKS, (hours * TICKS_PER_HOUR).round() as u32);
        let to_frame = self.bind_light(&mut pass, resources);
        self.bind_pixels(&mut pass, self.framing.pixels, to_frame).fill();
        Ok(())
    }

    /// Draws the ground's shape, which does not depend on the sun.
    pub fn draw_relief(&mut self, resources: &Resources) -> Result<(), RenderError> {
        let (program, Framing { patch, pixels, .. }) = (resources.programs.get(Kind::Relief)?, &self.framing);
        let target = Target::exact(&mut self.relief_picture, &resources.programs.gl, Format::Colour, pixels.size)?;
        let mut pass = Pass::offscreen(&program, target, pixels.size);
        let span = 1.5 * patch.lead();
        pass.set(u::SPAN, span).set(u::SPAN_METRES, span * TAU * EARTH_RADIUS / patch.texels());
        let to_frame = self.bind_ground(&mut pass, &resources.atlas, DVec2::X);
        self.bind_pixels(&mut pass, self.framing.pixels, to_frame).fill();
        Ok(())
    }

    /// A rectangle of the picture as `value` makes each pixel's three bytes out, with NaN for unknown ground.
    pub fn read(&self, origin: UVec2, size: UVec2, value: impl Fn(u32) -> f32) -> Vec<f32> {
        let pixels = self.picture.iter().flat_map(|picture| picture.read(origin, size));
        pixels
            .map(|[r, g, b, known]| if known == 0 { f32::NAN } else { value(u32::from_le_bytes([r, g, b, 0])) })
            .collect()
    }
}
