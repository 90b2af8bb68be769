//! The passes that make the shadow ceiling for one sun.

use glam::{DMat2, DVec2, IVec2, UVec2};

use super::{
    RenderError,
    atlas::Atlas,
    constants::{CEILING_LEVELS, GROUP_SEGMENTS},
    gl::{Format, Pass, Program, Target},
    programs::{Kind, Programs},
    sweep::{SEGMENT_LENGTH, Sweep},
    uniforms as u,
};
use crate::{
    geo::Degrees,
    terrain::TileJson,
    visibility::{HeightRange, Patch, Ring},
};

/// A GPU waits for its longest line, so the finest leg is cut into pieces of about so many texels, drawn side by side.
const PIECE_LENGTH: f64 = 160.0;
const MAX_PIECES: u32 = 8;

/// A sweep with all that its passes read.
pub struct Plan<'a> {
    pub patch: &'a Patch,
    pub rings: &'a [Ring],
    pub range: &'a HeightRange,
    pub sweep: &'a Sweep,
    pub spread: Degrees,
}

/// Targets whose content is not needed once the ceiling is made.
#[derive(Default)]
pub struct Scratch {
    /// The longest so far. The plates of a pitched view differ in size, and would each make the targets anew.
    diagonal: u32,
    /// Whether the next ceiling is a frame's first work. The GPU then begins it while the rest is set up.
    pub opens_frame: bool,
    /// The groups' segments, and beyond them the legs. With one target for both, a GPU draws them all at once.
    segments: Option<Target>,
    carried: Option<Target>,
}

/// Sets the uniforms that describe the lines and the ceiling's heights.
pub fn bind_sweep(pass: &mut Pass, sweep: &Sweep, range: &HeightRange) {
    // Nothing under both the sea and the lowest ground can shade. Packing may raise an occluder by a sixtieth of its rise.
    let lowest = range.lowest.min(0.0) - 1.0;
    let span = 1.1 * (top(sweep, range).max(0.0) - lowest);
    pass.set(u::LEVELS, DVec2::new(lowest, span / f64::from(CEILING_LEVELS)))
        .set(u::BEND, sweep.bend)
        .set(u::METRES_PER_TEXEL, sweep.metres_per_texel)
        .set(u::ALTITUDE, sweep.altitude.radians())
        .set(u::AXIS, sweep.axis)
        .set(u::HALF_SIZE, sweep.half_size)
        .set(u::HALF_GRID, sweep.half_grid);
}

/// The highest ground that can cast a shadow.
fn top(sweep: &Sweep, range: &HeightRange) -> f64 {
    sweep.legs.iter().map(|leg| range.highest[leg.ring]).fold(range.lowest, f64::max)
}

impl Plan<'_> {
    /// Draws the ceiling into `ceiling`: one texel for each line (x) and segment (y).
    pub fn draw(
        &self,
        programs: &Programs,
        atlas: &Atlas,
        scratch: &mut Scratch,
        ceiling: &mut Option<Target>,
    ) -> Result<(), RenderError> {
        let (gl, sweep) = (&programs.gl, self.sweep);
        // Room for any azimuth, so that a new time allocates nothing.
        let diagonal = (2.0 * sweep.half_size.length()) as u32 + 2;
        let (segment, group) = (SEGMENT_LENGTH as u32, SEGMENT_LENGTH as u32 * GROUP_SEGMENTS);
        scratch.diagonal = scratch.diagonal.max(diagonal);
        let room =
            |diagonal: u32, length: u32, rows| UVec2::new(diagonal.div_ceil(rows), (diagonal / length + 2) * rows);
        let roomy = |slot, size| Target::roomy(slot, gl, Format::Words, size);

        let most_legs = UVec2::new(1, 2 * (u32::from(TileJson::MAX_ZOOM) + MAX_PIECES));
        let segments = roomy(&mut scratch.segments, room(scratch.diagonal, group, 2) + most_legs)?;
        self.draw_legs(&*programs.get(Kind::Leg)?, atlas, segments);
        self.draw_grid(&*programs.get(Kind::Segments)?, segments, (group, 2), |pass| {
            atlas.bind(pass, &self.rings[0], self.patch, sweep.forward)
        });
        if std::mem::take(&mut scratch.opens_frame) {
            gl.flush();
        }

        let carried = roomy(&mut scratch.carried, room(scratch.diagonal, group, 1))?;
        self.draw_grid(&*programs.get(Kind::Carry)?, carried, (group, 1), |pass| {
            pass.texture(u::SEGMENTS, segments);
            pass.set(u::FIRST_PIECE, self.first_piece() as i32).set(u::PIECES, self.pieces() as i32);
            pass.set(u::HIGHEST, self.range.highest[0]).set(u::LEGS_HIGHEST, top(sweep, self.range));
            pass.set(u::LEG_STEPS, sweep.legs.iter().map(|leg| leg.step as u32).sum());
        });
        let ceiling = Target::roomy(ceiling, gl, Format::WordPair, room(diagonal, segment, 1))?;
        self.draw_grid(&*programs.get(Kind::Spread)?, ceiling, (segment, 1), |pass| {
            pass.texture(u::SEGMENTS, segments).texture(u::CARRIED, carried);
        });
        Ok(())
    }

    /// Into how many parts of some length a line is cut.
    fn parts(&self, length: u32) -> u32 {
        (2.0 * self.sweep.half_grid.x) as u32 / length + 1
    }

    /// Where the legs begin among the groups. Carry reads one past the last of those.
    fn first_piece(&self) -> u32 {
        self.parts(SEGMENT_LENGTH as u32 * GROUP_SEGMENTS) + 1
    }

    /// The pieces of the finest leg. Any other is one.
    fn pieces(&self) -> u32 {
        ((self.sweep.longest_leg / PIECE_LENGTH).ceil() as u32).clamp(1, MAX_PIECES)
    }

    /// Each piece into its own two rows of `target`. A line reads up to one past a leg's last.
    fn draw_legs(&self, program: &Program, atlas: &Atlas, target: &Target) {
        let (mut pass, mut first) = (self.pass(program, target, target.size()), self.first_piece() as i32);
        for leg in &self.sweep.legs {
            let pieces = if leg.ring == 0 { self.pieces() } else { 1 };
            atlas.bind(&mut pass, &self.rings[leg.ring], self.patch, self.sweep.forward);
            pass.viewport(IVec2::Y * 2 * first, UVec2::new(leg.lines as u32 / 2 + 1, 2 * pieces))
                .set(u::FIRST_PIECE, first)
                .set(u::PIECES, pieces as i32)
                .set(u::STEP, leg.step)
                .set(u::MARGINS, DVec2::new(leg.from, leg.to))
                .set(u::HIGHEST, self.range.highest[leg.ring])
                .fill();
            first += pieces as i32;
        }
    }

    /// Fills those texels of a grid whose part of a line, `length` texels long, touches the padded patch. The lines
    /// take turns among so many `rows`.
    fn draw_grid(&self, program: &Program, target: &Target, (length, rows): (u32, u32), bind: impl FnOnce(&mut Pass)) {
        let Sweep { axis, half_size, half_grid, .. } = *self.sweep;
        let parts = self.parts(length);
        let size = UVec2::new((self.sweep.legs[0].lines as u32).div_ceil(rows), parts * rows);
        let mut pass = self.pass(program, target, size);
        bind(&mut pass);

        // A texel's centre lies up to this far from a place on its part.
        let stray = f64::from(length) * (1.0 - 0.5 / f64::from(rows));
        let half = half_size + f64::from(rows) + axis.abs() * stray;
        let extent = UVec2::new(size.x * rows, parts * length).as_dvec2();
        let to_clip = DMat2::from_cols(DVec2::Y * 2.0 / extent.y, DVec2::X * 2.0 / extent.x);
        let centre = to_clip * (half_grid + DVec2::Y / 2.0) - 1.0;
        pass.cover(centre, to_clip * DMat2::from_cols(axis * half.x, axis.perp() * half.y));
    }

    fn pass<'a>(&self, program: &'a Program, target: &Target, size: UVec2) -> Pass<'a> {
        let mut pass = Pass::offscreen(program, target, size);
        bind_sweep(&mut pass, self.sweep, self.range);
        let middle = (self.range.lowest + self.range.highest[0]) / 2.0;
        pass.set(u::SPREAD, self.spread.radians()).set(u::MIDDLE_HEIGHT, middle);
        pass
    }
}
