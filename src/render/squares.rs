//! A picture of sunlight that is drawn square by square. Only squares in doubt are marched: those that lie all in sun or
//! all in shade are filled.

use glam::{DVec3, DVec4, UVec2};

use super::{
    RenderError,
    gl::{Format, Gl, Pass, Target},
    programs::{Kind, Programs},
    uniforms as u,
};

/// A square is about this wide.
const SQUARE_TEXELS: f64 = 3.5;

/// The part of a picture that can be seen, in the picture's own coordinates from -1 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shown {
    /// The dot product of each with `(x, y, 1)` is negative beyond one side of the view.
    pub sides: [DVec3; 2],
    /// The least and the greatest corner of what a finer picture covers. Without one they are the same.
    pub hidden: DVec4,
}

impl Shown {
    pub const ALL: Self = Self { sides: [DVec3::Z; 2], hidden: DVec4::ZERO };

    pub fn bind(self, pass: &mut Pass) {
        pass.set(u::LEFT_SIDE, self.sides[0]).set(u::RIGHT_SIDE, self.sides[1]).set(u::HIDDEN, self.hidden);
    }
}

/// How a picture is cut into squares.
#[derive(Clone, Copy)]
pub struct Squares {
    pixels: UVec2,
    side: u32,
}

impl Squares {
    /// For pixels that are so many `texels` wide. There is none for a picture too near the largest that `gl` can hold.
    pub fn new(gl: &Gl, pixels: UVec2, texels: f64) -> Option<Self> {
        let squares = Self { pixels, side: ((SQUARE_TEXELS / texels) as u32).clamp(8, 32).next_power_of_two() };
        (squares.viewport().max_element() <= gl.max_texture_size).then_some(squares)
    }

    /// The squares each way: an even number, since four may share a sprite.
    fn count(self) -> UVec2 {
        (self.pixels + 2 * self.side - 1) / (2 * self.side) * 2
    }

    fn viewport(self) -> UVec2 {
        (self.count() + 1) * self.side
    }

    /// Draws every square of `picture`. `verdicts` is room to work in, and `bind` gives a pass the light and the
    /// pixels' place in it.
    pub fn draw(
        self,
        programs: &Programs,
        verdicts: &mut Option<Target>,
        picture: &Target,
        bind: impl Fn(&mut Pass),
    ) -> Result<(), RenderError> {
        let judge = programs.get(Kind::Verdict)?;
        let verdicts = Target::exact(verdicts, &programs.gl, Format::Colour, self.count())?;
        let side = f64::from(self.side);

        let mut pass = Pass::offscreen(&judge, verdicts, self.count());
        bind(&mut pass);
        pass.set(u::SQUARE, side).set(u::PICTURE_SIZE, self.pixels.as_dvec2()).fill();

        // Only squares that something overhead may shade pay for the program that looks there.
        let open_squares = programs.overhead.then_some((true, true));
        for (marched, is_open) in [(true, false), (false, false)].into_iter().chain(open_squares) {
            let program = programs.variant(Kind::Squares { marched }, programs.overhead && !is_open)?;
            let mut pass = Pass::offscreen(&program, picture, self.viewport());
            if marched {
                bind(&mut pass);
            }
            pass.texture(u::VERDICTS, verdicts).set(u::MARCHED, marched).set(u::OPEN, is_open).set(u::SQUARE, side);
            pass.points(self.count().element_product(), 1);
        }
        Ok(())
    }
}
