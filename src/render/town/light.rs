//! The light on a town's faces, each from the finest plate that it stands on.

use glam::{DMat2, DVec2};

use super::{Holds, Town};
use crate::{
    geo::Area,
    render::{
        RenderError,
        gl::{Format, Gl, Pass, Target},
        paint::axes,
        plate::{Plate, Resources, TICKS_PER_HOUR},
        programs::Kind,
        uniforms as u,
    },
};

impl Town {
    /// Leaves a picture without any light.
    pub(super) fn clear(&mut self, gl: &Gl) -> Result<(), RenderError> {
        if let Some(faces) = &self.faces {
            Target::exact(&mut self.picture, gl, Format::Colour, faces.target.size())?.clear();
        }
        Ok(())
    }

    pub(super) fn draw_sunlight(&mut self, resources: &Resources, plates: &[Plate]) -> Result<(), RenderError> {
        self.spare = None;
        self.clear(&resources.programs.gl)?;
        self.draw_light(resources, plates, None)
    }

    /// Whether the plates' sum has to begin again, since these faces have had no part in it.
    pub(in crate::render) fn lacks_sum(&self) -> bool {
        self.faces.is_some() && self.holds != Holds::Hours
    }

    /// Adds `hours` to every face that sees the centre of the plates' sun; with `first`, to a sum of nothing.
    pub(in crate::render) fn add_hours(
        &mut self,
        resources: &Resources,
        plates: &[Plate],
        hours: f64,
        first: bool,
    ) -> Result<(), RenderError> {
        if first {
            self.clear(&resources.programs.gl)?;
            self.holds = Holds::Hours;
        }
        // Each plate carries its own part of the sum over. While one is dark, the sun is below the others' horizon too.
        let Some(faces) = self.faces.as_ref().filter(|_| !plates.iter().any(Plate::is_dark)) else { return Ok(()) };
        Target::exact(&mut self.spare, &resources.programs.gl, Format::Colour, faces.target.size())?;
        std::mem::swap(&mut self.picture, &mut self.spare);
        self.draw_light(resources, plates, Some((hours * TICKS_PER_HOUR).round() as u32))
    }

    fn draw_light(&self, resources: &Resources, plates: &[Plate], ticks: Option<u32>) -> Result<(), RenderError> {
        let (Some(faces), Some(picture), Some(camera)) = (&self.faces, &self.picture, &self.seen) else {
            return Ok(());
        };
        let program = resources.programs.get(Kind::FaceLight { hours: ticks.is_some() })?;
        let mut finer: Option<Area> = None;
        for (index, plate) in plates.iter().enumerate() {
            let area = plate.framing.pixels.area;
            if !plate.is_dark() && !plate.framing.patch.is_wide() {
                let mut pass = Pass::offscreen(&program, picture, picture.size());
                pass.texture(u::HEIGHTS, &self.no_heights).texture(u::FACES, &faces.target);
                if let Some((ticks, sum)) = ticks.zip(self.spare.as_ref()) {
                    pass.set(u::TICKS, ticks).texture(u::SUM, sum);
                }
                let to_frame = plate.bind_light(&mut pass, resources);
                pass.set(u::PATCH_CENTRE, area.centre.0 - camera.origin.0)
                    .set(u::TO_FRAME, to_frame)
                    .set(u::TO_PATCH, axes(area).inverse())
                    .set(u::FINER_ORIGIN, finer.map_or(DVec2::splat(2.0), |finer| finer.local(area.centre)))
                    .set(u::FINER_AXES, finer.map_or(DMat2::ZERO, |finer| axes(finer).inverse() * axes(area)))
                    .set(u::WIDEST, index + 1 == plates.len())
                    .fill();
            }
            finer = Some(area);
        }
        Ok(())
    }
}
