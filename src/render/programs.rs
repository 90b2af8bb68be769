//! Which shader files make which program. Each is compiled when it is first needed, or foreseen.

use std::{
    cell::RefCell,
    collections::{HashMap, hash_map::Entry},
    rc::Rc,
};

use super::{
    RenderError, constants,
    gl::{Gl, Linking, Program},
};

macro_rules! glsl {
    ($name:literal) => {
        include_str!(concat!(env!("OUT_DIR"), "/", $name, ".glsl"))
    };
}

const AIR: &str = glsl!("_air");
const BYTES: &str = glsl!("_bytes");
const CEILING: &str = glsl!("_ceiling");
const COVER: &str = glsl!("cover.vertex");
const FACE: &str = glsl!("_face");
const GROUP: &str = glsl!("_group");
const MARKER: &str = glsl!("_marker");
const OVERHEAD: &str = concat!(glsl!("_overhead_legs"), glsl!("_overhead"));
const PICTURE: &str = glsl!("_picture");
const PROJECT: &str = glsl!("_project");
const RING: &str = glsl!("_ring");
const SHAPE: &str = glsl!("_marker_shape");
const SPRITE: &str = glsl!("_marker_sprite");
const SUN: &str = glsl!("_sun");
const SWEEP: &str = concat!(glsl!("_verdict"), glsl!("_sweep"));

/// How a place finds out whether it is lit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Method {
    Swept,
    Marched,
}

/// The most that a set's markers need. Less is quicker to draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Detail {
    Dots,
    /// Circles without a halo, a selection or high contrast.
    Plain,
    Circles,
    Shapes,
}

/// How sunlight is coloured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Finish {
    Plain,
    Form,
    FormAndHaze,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Leg,
    Segments,
    Carry,
    Spread,
    OverheadCeiling,
    Sunlight(Method),
    Verdict,
    /// The squares that need a march, or else those that are filled.
    Squares {
        marched: bool,
    },
    Hours(Method),
    Relief,
    Faces,
    FaceLight {
        hours: bool,
    },
    FacePaint {
        hours: bool,
    },
    Paint {
        hours: bool,
        relief: bool,
        finish: Finish,
        /// On the 3D terrain that the map has drawn.
        raised: bool,
    },
    Sky,
    MarkerState {
        method: Method,
        raised: bool,
    },
    MarkerCount {
        flat: bool,
    },
    MarkerPick,
    Marker {
        detail: Detail,
        flat: bool,
    },
}

impl Kind {
    /// What shades a plate of a live view.
    pub const NEW_SUN: [Self; 7] = [
        Self::Leg,
        Self::Segments,
        Self::Carry,
        Self::Spread,
        Self::Verdict,
        Self::Squares { marched: false },
        Self::Squares { marched: true },
    ];

    /// Whether it reads what is overhead.
    fn looks_overhead(self) -> bool {
        matches!(
            self,
            Self::OverheadCeiling
                | Self::Verdict
                | Self::Squares { marched: true }
                | Self::FaceLight { .. }
                | Self::Sunlight(Method::Swept)
                | Self::Hours(Method::Swept)
                | Self::MarkerState { method: Method::Swept, .. }
        )
    }

    /// The parts of the vertex and of the fragment shader, in order.
    fn parts(self) -> (Vec<&'static str>, Vec<&'static str>) {
        let lit = |method, main: &[&'static str]| match method {
            Method::Swept => [&[RING, SUN, SWEEP, CEILING, glsl!("_swept_light"), OVERHEAD], main].concat(),
            Method::Marched => [&[RING, SUN, glsl!("_marched_light"), "#undef OVERHEAD", OVERHEAD], main].concat(),
        };
        let define = |on, line| if on { line } else { "" };
        let placed = |flat, main: &[&'static str]| {
            [&[define(flat, "#define FLAT"), SUN, PROJECT, MARKER, glsl!("_marker_place")], main].concat()
        };
        let fragment = match self {
            Self::Leg => vec![RING, SUN, SWEEP, glsl!("leg.fragment")],
            Self::Segments => vec![RING, SUN, SWEEP, GROUP, glsl!("segments.fragment")],
            Self::Carry => vec![SUN, SWEEP, GROUP, glsl!("carry.fragment")],
            Self::Spread => vec![SUN, SWEEP, GROUP, CEILING, glsl!("spread.fragment")],
            Self::OverheadCeiling => vec![SUN, SWEEP, glsl!("_overhead_legs"), glsl!("overhead_ceiling.fragment")],
            Self::Sunlight(method) => lit(method, &[PICTURE, glsl!("sunlight.fragment")]),
            Self::Verdict => vec![SUN, SWEEP, PICTURE, OVERHEAD, glsl!("verdict.fragment")],
            Self::Squares { marched } => {
                let fragment =
                    if marched { Self::Sunlight(Method::Swept).parts().1 } else { vec![glsl!("squares.fragment")] };
                return (vec![glsl!("_verdict"), glsl!("squares.vertex")], fragment);
            }
            Self::Hours(method) => lit(method, &[PICTURE, BYTES, glsl!("hours.fragment")]),
            Self::Relief => vec![RING, SUN, PICTURE, glsl!("relief.fragment")],
            Self::Faces => return (vec![glsl!("faces.vertex")], vec![FACE, glsl!("faces.fragment")]),
            Self::FaceLight { hours } => {
                lit(Method::Swept, &[define(hours, "#define HOURS"), BYTES, FACE, glsl!("face_light.fragment")])
            }
            Self::FacePaint { hours } => {
                let fragment = vec![define(hours, "#define HOURS"), BYTES, FACE, glsl!("face_paint.fragment")];
                return (vec![glsl!("face_paint.vertex")], fragment);
            }
            Self::Sky => return (vec![glsl!("sky.vertex")], vec![AIR, glsl!("sky.fragment")]),
            Self::Paint { hours, relief, finish, raised } => {
                let defines = ["", "#define FORM", "#define FORM\n#define HAZE"][finish as usize];
                let spot = |passed| vec![defines, passed, glsl!("_spot")];
                let finding = |passed| [spot(passed), vec![SUN, PROJECT, glsl!("_find_spot")]].concat();
                let colouring = vec![
                    define(hours, "#define HOURS"),
                    define(relief, "#define RELIEF"),
                    define(raised, "#define RAISED"),
                    BYTES,
                    AIR,
                    define(finish != Finish::Plain, glsl!("_form")),
                    glsl!("paint.fragment"),
                ];
                if !raised {
                    let vertex = [finding("#define PASSED out"), vec![glsl!("paint.vertex")]].concat();
                    return (vertex, [spot("#define PASSED in"), colouring].concat());
                }
                [finding("#define PASSED"), colouring].concat()
            }
            Self::MarkerState { method, raised } => {
                lit(method, &[define(raised, "#define RAISED"), MARKER, glsl!("marker_state.fragment")])
            }
            Self::MarkerCount { flat } => placed(flat, &[glsl!("marker_count.fragment")]),
            Self::MarkerPick => {
                let vertex = placed(false, &["#define SHAPES", SHAPE, BYTES, glsl!("marker_pick.vertex")]);
                return (vertex, vec![glsl!("marker_pick.fragment")]);
            }
            Self::Marker { detail, flat } => {
                let detail = ["#define DOTS", "#define PLAIN", "", "#define SHAPES"][detail as usize];
                let fragment = vec![detail, SHAPE, SPRITE, glsl!("marker.fragment")];
                return (placed(flat, &[detail, SHAPE, SPRITE, glsl!("marker.vertex")]), fragment);
            }
        };
        (vec![COVER], fragment)
    }
}

/// A whole shader: the version, the constants that Rust and GLSL share, and `parts`.
pub fn shader_source(gl: &Gl, parts: &[&str]) -> String {
    let mut source = String::from("#version 300 es\n");
    for kind in ["float", "int", "sampler2D", "usampler2D"] {
        source += &format!("precision highp {kind};\n");
    }
    source += &constants::declarations();
    if gl.float_filtering {
        source += "#define FLOAT_FILTERING\n";
    }
    source + &parts.join("\n")
}

/// A context with the programs that have been compiled in it.
pub struct Programs {
    pub gl: Gl,
    covered: bool,
    /// Whether light has anything overhead to pass. A view without pays nothing for that.
    pub overhead: bool,
    /// By their kind, and by whether they look overhead.
    compiled: RefCell<HashMap<(Kind, bool), Rc<Program>>>,
    foreseen: RefCell<HashMap<(Kind, bool), Linking>>,
}

impl Programs {
    pub fn new(gl: Gl) -> Self {
        Self { gl, covered: false, overhead: false, compiled: RefCell::default(), foreseen: RefCell::default() }
    }

    /// Whether heights carry a canopy's mark. Looking for it costs a fetch, so other terrain does without.
    pub fn set_covered(&mut self, covered: bool) {
        if std::mem::replace(&mut self.covered, covered) != covered {
            (self.compiled, self.foreseen) = Default::default();
        }
    }

    /// Lets the driver compile programs that will be needed, side by side and without waiting for it.
    pub fn foresee(&self, kinds: impl IntoIterator<Item = Kind>) -> Result<(), RenderError> {
        let keys = kinds.into_iter().map(|kind| (kind, self.overhead && kind.looks_overhead()));
        for key in keys.filter(|key| !self.compiled.borrow().contains_key(key)) {
            if let Entry::Vacant(entry) = self.foreseen.borrow_mut().entry(key) {
                entry.insert(self.begin(key)?);
            }
        }
        Ok(())
    }

    pub fn get(&self, kind: Kind) -> Result<Rc<Program>, RenderError> {
        self.variant(kind, self.overhead)
    }

    /// The program for light that has anything `overhead` to pass, or for light that has not.
    pub fn variant(&self, kind: Kind, overhead: bool) -> Result<Rc<Program>, RenderError> {
        let key = (kind, overhead && kind.looks_overhead());
        match self.compiled.borrow_mut().entry(key) {
            Entry::Occupied(entry) => Ok(entry.get().clone()),
            Entry::Vacant(entry) => {
                let linking = self.foreseen.borrow_mut().remove(&key).map_or_else(|| self.begin(key), Ok)?;
                Ok(entry.insert(Rc::new(linking.finish(&format!("{kind:?}"))?)).clone())
            }
        }
    }

    fn begin(&self, (kind, overhead): (Kind, bool)) -> Result<Linking, RenderError> {
        let (vertex, mut fragment) = kind.parts();
        fragment.splice(..0, self.covered.then_some("#define COVERED"));
        fragment.splice(..0, overhead.then_some("#define OVERHEAD"));
        let [vertex, fragment] = [vertex, fragment].map(|parts| shader_source(&self.gl, &parts));
        Linking::begin(&self.gl, &vertex, &fragment)
    }
}
