//! A picture of sunlight that is drawn square by square. Only squares in doubt are marched, and one that stays all in sun
//! or all in shade is not drawn again.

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

/// How a picture is cut up.
#[derive(Clone, Copy, PartialEq)]
pub struct Cut {
    pixels: UVec2,
    side: u32,
}

impl Cut {
    /// For pixels that are so many `texels` wide. There is none for a picture too near the largest that `gl` can hold.
    pub fn new(gl: &Gl, pixels: UVec2, texels: f64) -> Option<Self> {
        let cut = Self { pixels, side: ((SQUARE_TEXELS / texels) as u32).clamp(8, 32).next_power_of_two() };
        (cut.viewport().max_element() <= gl.max_texture_size).then_some(cut)
    }

    /// An even number each way.
    fn squares(self) -> UVec2 {
        (self.pixels + 2 * self.side - 1) / (2 * self.side) * 2
    }

    fn viewport(self) -> UVec2 {
        (self.squares() + 1) * self.side
    }
}

/// What each square of one picture holds. They must go when anything else draws into it.
pub struct Squares {
    cut: Cut,
    verdicts: Target,
    earlier: Target,
}

impl Squares {
    /// Those that were `kept`, or new ones that are all in doubt if those were cut otherwise.
    pub fn renew(kept: Option<Self>, gl: &Gl, cut: Cut) -> Result<Self, RenderError> {
        let in_doubt = || Target::new(gl, Format::Colour, cut.squares()).inspect(Target::clear);
        match kept.filter(|squares| squares.cut == cut) {
            Some(squares) => Ok(squares),
            None => Ok(Self { cut, verdicts: in_doubt()?, earlier: in_doubt()? }),
        }
    }

    /// Brings `picture` up to date. `bind` gives a pass the light, and the pixels' place in it.
    pub fn draw(&mut self, programs: &Programs, picture: &Target, bind: impl Fn(&mut Pass)) -> Result<(), RenderError> {
        let judge = programs.get(Kind::Verdict)?;
        let (cut, side) = (self.cut, f64::from(self.cut.side));
        std::mem::swap(&mut self.verdicts, &mut self.earlier);

        let mut pass = Pass::offscreen(&judge, &self.verdicts, cut.squares());
        bind(&mut pass);
        pass.texture(u::VERDICTS, &self.earlier)
            .set(u::SQUARE, side)
            .set(u::PICTURE_SIZE, cut.pixels.as_dvec2())
            .fill();

        for marched in [true, false] {
            let program = programs.get(Kind::Squares { marched })?;
            let mut pass = Pass::offscreen(&program, picture, cut.viewport());
            if marched {
                bind(&mut pass);
            }
            pass.texture(u::VERDICTS, &self.verdicts).set(u::MARCHED, marched).set(u::SQUARE, side);
            pass.points(cut.squares().element_product(), 1);
        }
        Ok(())
    }
}
