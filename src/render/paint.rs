//! The last step: colouring the plates onto the map.

use glam::{DMat2, DMat4, DVec2, DVec3, DVec4};

use super::{
    Camera, Form, RenderError,
    gl::{Pass, Texture},
    plate::{Framing, Plate, sun_from},
    programs::{Finish, Kind, Programs},
    uniforms as u,
};
use crate::{geo::Area, sun::Sun};

/// How the light is shown. Changing it shades nothing anew.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    /// Of full shade, from 0 to 1.
    pub colour: DVec3,
    pub opacity: f64,
    /// Draws the ground itself too, for maps without a basemap.
    pub relief: Option<Palette>,
    /// Lights the ground by its shape. Without it, shade is one flat colour.
    pub form: Option<Form>,
}

impl Style {
    /// Whether painting reads the ground's shape.
    pub(super) fn needs_relief(&self) -> bool {
        self.relief.is_some() || self.form.is_some()
    }

    /// What paints sunlight or `hours`, on a plate that has its ground's `shape` or lacks it.
    pub(super) fn program(&self, hours: bool, shape: bool, raised: bool) -> Kind {
        let lit = |form: Form| if form.air().is_some() { Finish::FormAndHaze } else { Finish::Form };
        let finish = self.form.filter(|_| shape && !hours).map_or(Finish::Plain, lit);
        Kind::Paint { hours, relief: shape && self.relief.is_some(), finish, raised }
    }

    /// How much of the form shows over a map: none where the layer is invisible, nor where its shade is a solid mask.
    fn form_strength(&self) -> f64 {
        (3.0 * self.opacity).min(10.0 * (1.0 - self.opacity)).min(1.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Palette {
    Light,
    Dark,
}

impl Palette {
    /// Sea, lowland, upland and summit, a column each.
    fn colours(self) -> DMat4 {
        let colours: [u32; 4] = match self {
            Self::Light => [0xbfd9e8, 0xdde6c8, 0xefe6d2, 0xfffdf9],
            Self::Dark => [0x26384c, 0x666e76, 0x858890, 0xb8bac2],
        };
        let [sea, low, up, top] = colours
            .map(|rgb| DVec4::from(rgb.to_be_bytes().map(f64::from)) / 255.0)
            .map(|c| DVec4::new(c.y, c.z, c.w, 1.0));
        DMat4::from_cols(sea, low, up, top)
    }
}

/// What the plates' pictures hold.
pub enum Content<'a> {
    Sunlight(Sun),
    /// Ticks, which `scale` brings to the ramp's 0 to 1.
    Hours {
        scale: f64,
        ramp: &'a Texture,
    },
}

/// The ground as a camera sees it.
#[derive(Clone, Copy)]
pub struct Ground<'a> {
    pub camera: &'a Camera,
    /// That of a map's 3D terrain. Without it the ground is flat, or the globe.
    pub depth: Option<&'a Texture>,
}

/// From a rectangle's own coordinates, -1 to 1, to Mercator offsets.
pub fn axes(area: Area) -> DMat2 {
    DMat2::from_cols(area.right * area.half_size.x, area.right.perp() * area.half_size.y)
}

/// Draws `plates`, finest first, into the framebuffer that is bound. Each leaves out what the one before it covers.
pub fn paint(
    programs: &Programs,
    plates: &[Plate],
    content: &Content,
    ground @ Ground { camera, depth }: Ground,
    style: Style,
) -> Result<(), RenderError> {
    let hours = matches!(content, Content::Hours { .. });
    let form = style.form.filter(|_| !hours);
    let air = form.and_then(|form| form.air());
    let (mut finer, corners) = (None, camera.corners());
    for plate in plates {
        let (Some(picture), area) = (&plate.picture, plate.framing.pixels.area) else { continue };
        // A map drapes dozens of tiles, and most lie in one plate alone.
        let [min, max] = corners.map_or([DVec2::MIN, DVec2::MAX], |corners| {
            let [a, b, c, d] = corners.map(|corner| area.local(corner));
            [a.min(b).min(c).min(d), a.max(b).max(c).max(d)]
        });
        if min.max_element() > 1.0 || max.min_element() < -1.0 {
            continue;
        }
        let shape = plate.relief_picture.as_ref();
        let (palette, form) = (shape.and(style.relief), shape.and(form));
        let program = programs.get(style.program(hours, shape.is_some(), depth.is_some()))?;
        let mut pass = Pass::onscreen(&program);
        match *content {
            Content::Sunlight(sun) => pass.set(u::SUN, sun_from(camera.origin, sun)),
            Content::Hours { scale, ramp } => pass.set(u::SCALE, scale).texture(u::RAMP, ramp),
        };
        if let Some(shape) = shape {
            pass.set(u::TINTS, palette.map_or(DMat4::ZERO, Palette::colours)).texture(u::RELIEF, shape);
        }
        if let Some(form) = form {
            pass.set(u::FORM, style.form_strength())
                .set(u::DAYLIGHT, sun_from(camera.origin, form.sun))
                .set(u::MOONLIGHT, form.moon.map_or(-1.0, |moon| moon.lit_share()));
        }
        if let Some(air) = &air {
            pass.set(u::AIR, air.colours)
                .set(u::HAZE, air.haze.1 * style.form_strength())
                .set(u::HAZE_EYE, air.eye.0 - camera.origin.0)
                .set(u::HAZE_SCALE, air.metres / air.haze.0);
        }
        cover(pass.texture(u::PICTURE, picture), &plate.framing, finer, ground, style);
        if min.min_element() > -1.0 && max.max_element() < 1.0 {
            break;
        }
        finer = Some(area);
    }
    Ok(())
}

/// Hatches the ground of `framing`, except in `painted`. `void` is a picture whose every pixel is unknown.
pub fn paint_unknown(
    programs: &Programs,
    void: &Texture,
    (framing, painted): (&Framing, Option<Area>),
    ground: Ground,
    style: Style,
) -> Result<(), RenderError> {
    let program = programs.get(style.program(false, false, ground.depth.is_some()))?;
    cover(Pass::onscreen(&program).texture(u::PICTURE, void), framing, painted, ground, style);
    Ok(())
}

/// Lays the pass's picture over the ground of `framing`, except where a finer one lies.
fn cover(pass: &mut Pass, framing: &Framing, finer: Option<Area>, Ground { camera, depth }: Ground, style: Style) {
    let area = framing.pixels.area;
    let centre = area.centre.0 - camera.origin.0;
    camera.bind(pass);
    pass.set(u::COLOUR, style.colour.extend(1.0) * style.opacity)
        .set(u::HATCH_SIZE, 10.0 * camera.pixel_ratio)
        .set(u::AREA_CENTRE, centre)
        .set(u::AREA_AXES, axes(area))
        .set(u::FINER_ORIGIN, finer.map_or(DVec2::splat(2.0), |finer| finer.local(area.centre)))
        .set(u::FINER_AXES, finer.map_or(DMat2::ZERO, |finer| axes(finer).inverse() * axes(area)));
    if let Some(depth) = depth {
        let [right, down] = [DVec2::X, DVec2::Y].map(|axis| (axes(area) * axis).extend(0.0).extend(0.0));
        let to_clip =
            camera.relative_matrix() * DMat4::from_cols(right, down, DVec4::Z, centre.extend(0.0).extend(1.0));
        // Most ground lies close to the far plane, so depths that count from there lose nothing as floats.
        let from_far = DMat4::from_cols(DVec4::X, DVec4::Y, -2.0 * DVec4::Z, DVec4::Z + DVec4::W);
        pass.texture(u::DEPTH, depth).set(u::FROM_SCREEN, to_clip.inverse() * from_far).over_everything().fill();
        return;
    }
    let curved = camera.globe.is_some() || framing.patch.is_wide();
    let hole = finer.and_then(|finer| area.corners_of(finer)).filter(|_| !curved);
    let divisions: u32 = if curved { 48 } else { hole.map_or(1, |_| 3) };
    pass.set(u::HIDDEN, hole.unwrap_or_default())
        .set(u::DIVISIONS, divisions as i32)
        .triangles(2 * divisions * divisions);
}
