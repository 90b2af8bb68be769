//! Buildings and trees in 3D, in the light of the plates.
//!
//! Their triangles are drawn only when the view changes, into a picture of the **faces** that show: a position and a
//! normal for each pixel. A new sun then costs one look at the ceiling for each pixel, however many buildings there
//! are, and hours on walls add up in the same picture.

mod light;

use std::collections::BTreeMap;

use glam::{DMat4, DVec2, DVec3, UVec2};

use super::{
    Camera, LiveView, RenderError, Style,
    gl::{DeepTarget, Format, Gl, Mesh, Pass, Target, Texture},
    paint::Content,
    programs::{Kind, Programs},
    uniforms as u,
};
use crate::geo::Mercator;

/// The most pixels of faces, each of which takes 24 bytes, or 28 with hours.
const MAX_PIXELS: f64 = 4.2e6;

/// The colours that a face can name. The first stands for no face, and the last is the spot's.
const PAINTS: usize = 16;

/// In CSS pixels.
const SPOT_RADIUS: f64 = 10.0;

/// Triangles, in blocks that come and go as the view moves.
pub struct Town {
    blocks: BTreeMap<u32, Block>,
    paints: Texture,
    /// Stands in for heights that have been let go while the view waits for others.
    no_heights: Texture,
    /// The share of their height at which things are drawn.
    rise: f64,
    /// A place on a face that is marked, in Mercator units and metres above sea level.
    spot: Option<DVec3>,
    faces: Option<DeepTarget>,
    /// The view that `faces` holds.
    seen: Option<Camera>,
    /// Sunlight, or a sum of ticks.
    picture: Option<Target>,
    spare: Option<Target>,
    holds: Holds,
}

struct Block {
    origin: Mercator,
    mesh: Mesh,
}

/// What a town's picture holds.
#[derive(Clone, Copy, PartialEq)]
enum Holds {
    Nothing,
    /// That of this revision of the plates.
    Sunlight(u32),
    Hours,
}

impl Town {
    fn new(gl: &Gl) -> Result<Self, RenderError> {
        Ok(Self {
            blocks: BTreeMap::new(),
            paints: Texture::new(gl, Format::Colour, UVec2::new(PAINTS as u32, 1))?,
            no_heights: Texture::new(gl, Format::Heights, UVec2::ONE)?,
            rise: 1.0,
            spot: None,
            faces: None,
            seen: None,
            picture: None,
            spare: None,
            holds: Holds::Nothing,
        })
    }

    /// Draws the faces, unless they are those of this view already.
    fn look(&mut self, programs: &Programs, camera: &Camera) -> Result<(), RenderError> {
        if self.seen.replace(*camera) == Some(*camera) {
            return Ok(());
        }
        self.holds = Holds::Nothing;
        if self.blocks.is_empty() {
            (self.faces, self.picture, self.spare) = (None, None, None);
            return Ok(());
        }
        let ratio = camera.pixel_ratio.min((MAX_PIXELS / camera.size.element_product()).sqrt());
        let size = (camera.size * ratio).round().as_uvec2().max(UVec2::ONE);
        let kept = self.faces.take().filter(|faces| faces.target.size() == size);
        let faces = kept.map_or_else(|| DeepTarget::new(&programs.gl, size), Ok)?;
        let program = programs.get(Kind::Faces)?;
        let mut pass = faces.pass(&program);
        pass.set(u::RISE, DVec2::new(camera.exaggeration, self.rise));
        for Block { origin, mesh } in self.blocks.values() {
            let origin = origin.0 + DVec2::X * (camera.origin.0.x - origin.0.x).round();
            pass.set(u::MATRIX, camera.matrix * DMat4::from_translation(origin.extend(0.0)));
            mesh.draw(pass.set(u::BLOCK_ORIGIN, origin - camera.origin.0));
        }
        self.faces = Some(faces);
        Ok(())
    }

    fn paint(&self, programs: &Programs, content: Option<Content>, style: Style) -> Result<(), RenderError> {
        let (Some(faces), Some(picture), Some(camera)) = (&self.faces, &self.picture, &self.seen) else {
            return Ok(());
        };
        let program = programs.get(Kind::FacePaint { hours: matches!(content, Some(Content::Hours { .. })) })?;
        let mut pass = Pass::solid(&program);
        let middle = camera.origin.to_lon_lat();
        match content {
            Some(Content::Hours { scale, ramp }) => pass.set(u::SCALE, scale).texture(u::RAMP, ramp),
            Some(Content::Sunlight(sun)) => {
                let position = sun.position(middle, camera.elevation);
                let (up, level) = position.altitude.radians().sin_cos();
                let (east, north) = position.azimuth.radians().sin_cos();
                pass.set(u::SUN, DVec3::new(east * level, north * level, up))
            }
            None => pass.set(u::SUN, DVec3::Z),
        };
        let matrix = camera.matrix * DMat4::from_translation(camera.origin.0.extend(0.0));
        let clip_per_metre = matrix.row(0).truncate().truncate().length() / middle.metres_per_unit().x;
        let opacity = if self.holds == Holds::Nothing { 0.0 } else { style.opacity };
        if let Some(spot) = self.spot {
            let offset = spot.truncate() - camera.origin.0;
            pass.set(u::SPOT, (offset - DVec2::X * offset.x.round()).extend(spot.z));
        }
        let radius = self.spot.map_or(0.0, |_| SPOT_RADIUS * f64::from(picture.size().x) / camera.size.x);
        pass.set(u::SPOT_RADIUS, radius).set(u::UNIT_METRES, middle.metres_per_unit().x);
        pass.texture(u::FACES, &faces.target)
            .texture(u::PICTURE, picture)
            .texture(u::PAINTS, &self.paints)
            .set(u::COLOUR, style.colour.extend(1.0) * opacity)
            .set(u::MATRIX, matrix)
            .set(u::RISE, DVec2::new(camera.exaggeration, self.rise))
            .set(u::PIXEL_METRES, 2.0 / (clip_per_metre * f64::from(picture.size().x)))
            .quad();
        Ok(())
    }
}

impl LiveView {
    fn town(&mut self) -> Result<&mut Town, RenderError> {
        let town = self.town.take().map_or_else(|| Town::new(&self.resources.programs.gl), Ok)?;
        let town = self.town.insert(town);
        town.seen = None;
        Ok(town)
    }

    /// Adds a block of triangles, or replaces that of the same `key`. `shaders/faces.vertex.glsl` says what the six
    /// words of a vertex are.
    pub fn put_block(
        &mut self,
        key: u32,
        origin: Mercator,
        vertices: &[u32],
        indices: &[u32],
    ) -> Result<(), RenderError> {
        let mesh = Mesh::new(&self.resources.programs.gl, vertices, indices)?;
        self.town()?.blocks.insert(key, Block { origin, mesh });
        Ok(())
    }

    pub fn remove_block(&mut self, key: u32) {
        if let Some(town) = &mut self.town {
            town.blocks.remove(&key);
            town.seen = None;
        }
    }

    /// Sets the colours that faces name, and the share of their height at which things are drawn.
    pub fn style_town(&mut self, paints: &[[u8; 4]], rise: f64) -> Result<(), RenderError> {
        let (town, paints) = (self.town()?, &paints[..paints.len().min(PAINTS)]);
        town.paints.write(UVec2::ZERO, UVec2::new(paints.len() as u32, 1), paints);
        town.rise = rise;
        Ok(())
    }

    /// Marks a place on a wall or a roof, given in Mercator units and metres above sea level.
    pub fn spot_town(&mut self, spot: Option<DVec3>) {
        self.town.iter_mut().for_each(|town| town.spot = spot);
    }

    pub fn remove_town(&mut self) {
        self.town = None;
    }

    /// Finds the faces in view. It comes before [`LiveView::prepare`], which adds up their hours.
    pub fn look_at_town(&mut self) -> Result<(), RenderError> {
        let camera = self.camera().copied();
        self.town.as_mut().zip(camera).map_or(Ok(()), |(town, camera)| town.look(&self.resources.programs, &camera))
    }

    /// Lights the faces. It comes after [`LiveView::prepare`], whose ceilings it reads.
    pub fn light_town(&mut self) -> Result<(), RenderError> {
        let of_one_sun = matches!(self.content(), Some(Content::Sunlight(_)));
        let Some(town) = &mut self.town else { return Ok(()) };
        if of_one_sun && town.holds != Holds::Sunlight(self.revision) {
            town.draw_sunlight(&self.resources, &self.plates)?;
            town.holds = Holds::Sunlight(self.revision);
        } else if town.holds == Holds::Nothing {
            town.clear(&self.resources.programs.gl)?;
        }
        Ok(())
    }

    /// Draws the town into the framebuffer that is bound, with the depth test that the host has set.
    pub fn paint_town(&self, style: Style) -> Result<(), RenderError> {
        self.town.as_ref().map_or(Ok(()), |town| town.paint(&self.resources.programs, self.content(), style))
    }
}
