//! How a map looks at the ground. Pure.

use std::f64::consts::{PI, TAU};

use glam::{DMat2, DMat4, DVec2, DVec3, DVec4, Vec4Swizzles};

use super::{gl::Pass, plate::northing, uniforms as u};
use crate::geo::{Area, EARTH_RADIUS, LonLat, Mercator};

/// A map's projection for one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// From Mercator units and metres above sea level to clip space, on the flat map.
    pub matrix: DMat4,
    pub globe: Option<Globe>,
    /// The middle of the view. Positions reach the GPU relative to it.
    pub origin: Mercator,
    /// The Mercator direction that points right on the screen.
    pub right: DVec2,
    /// The viewport in CSS pixels.
    pub size: DVec2,
    /// Device pixels in a CSS pixel.
    pub pixel_ratio: f64,
    /// The factor by which the map raises the ground to its height: 0 on a flat map.
    pub exaggeration: f64,
    /// How high the ground at the origin is drawn, in metres.
    pub elevation: f64,
}

/// The globe, as MapLibre describes it: y runs to the north pole and z to longitude 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Globe {
    /// From the unit sphere to clip space.
    pub matrix: DMat4,
    /// The near side of the globe is on this plane's positive side.
    pub horizon: DVec4,
    /// From 0, flat, to 1, round.
    pub globeness: f64,
}

/// The part of a pixel's line of sight between the near and the far plane: `start + t * span` for t from 0 to 1.
#[derive(Clone, Copy)]
pub(super) struct Ray {
    start: DVec3,
    span: DVec3,
}

impl Ray {
    /// From the near plane to the far one.
    pub fn direction(self) -> DVec3 {
        self.span
    }
}

/// Casts rays in the space that a camera mostly shows: relative Mercator units and metres, or the unit sphere.
pub(super) struct Caster<'a> {
    camera: &'a Camera,
    from_clip: DMat4,
    round: bool,
}

impl Camera {
    /// A camera that looks straight down on `area` and shows exactly that.
    pub fn overhead(area: Area, size: DVec2, pixel_ratio: f64) -> Self {
        let [x, y] = [area.right / area.half_size.x, -area.right.perp() / area.half_size.y];
        let row = |axis: DVec2| axis.extend(0.0).extend(-axis.dot(area.centre.0));
        let matrix = DMat4::from_cols(row(x), row(y), DVec4::Z * -1e-5, DVec4::W).transpose();
        Self {
            matrix,
            globe: None,
            origin: area.centre,
            right: area.right,
            size,
            pixel_ratio,
            exaggeration: 0.0,
            elevation: 0.0,
        }
    }

    /// The corners of the ground that it shows, if it is one that [`Camera::overhead`] makes.
    pub(super) fn corners(&self) -> Option<[Mercator; 4]> {
        let matrix = self.relative_matrix();
        let to_ground = DMat2::from_cols(matrix.x_axis.xy(), matrix.y_axis.xy()).inverse();
        let corner = |clip: DVec2| Mercator(self.origin.0 + to_ground * (clip - matrix.w_axis.xy()));
        let clips = [DVec2::NEG_ONE, DVec2::new(1.0, -1.0), DVec2::new(-1.0, 1.0), DVec2::ONE];
        (self.globe.is_none() && matrix.row(3) == DVec4::W).then(|| clips.map(corner))
    }

    /// As `matrix`, but from Mercator units from the origin.
    pub(super) fn relative_matrix(&self) -> DMat4 {
        self.matrix * DMat4::from_translation(self.origin.0.extend(0.0))
    }

    /// The turn from a sphere on which the origin has longitude 0 to the map's.
    fn globe_turn(&self) -> DMat4 {
        DMat4::from_rotation_y(self.origin.to_lon_lat().lon.to_radians())
    }

    /// Sets the uniforms of `_project.glsl`.
    pub(super) fn bind(&self, pass: &mut Pass) {
        pass.set(u::MATRIX, self.relative_matrix())
            .set(u::ORIGIN_NORTHING, northing(self.origin))
            .set(u::GLOBENESS, self.globe.map_or(0.0, |globe| globe.globeness));
        if let Some(globe) = self.globe {
            pass.set(u::GLOBE_MATRIX, globe.matrix * self.globe_turn())
                .set(u::HORIZON_PLANE, self.globe_turn().transpose() * globe.horizon);
        }
    }

    /// Tells where a position, so many metres up, appears in CSS pixels from the top left. Mirrors `_project.glsl`.
    pub(super) fn projector(&self) -> impl Fn(Mercator, f64) -> Option<DVec2> {
        let matrix = self.relative_matrix();
        move |position, height| {
            let mut clip = matrix * (position.0 - self.origin.0).extend(height).extend(1.0);
            if let Some(globe) = self.globe {
                let LonLat { lon, lat } = position.to_lon_lat();
                let ((east, prime), (north, level)) = (lon.to_radians().sin_cos(), lat.to_radians().sin_cos());
                let on_sphere = DVec3::new(east * level, north, prime * level);
                if on_sphere.extend(1.0).dot(globe.horizon) < 0.0 {
                    return None;
                }
                let raised = on_sphere * (1.0 + height / EARTH_RADIUS);
                clip = clip.lerp(globe.matrix * raised.extend(1.0), globe.globeness);
            }
            (clip.w > 0.0).then(|| (clip.xy() / clip.w * DVec2::new(0.5, -0.5) + 0.5) * self.size)
        }
    }

    /// Where the camera is above the flat map, in Mercator units from the origin and metres.
    pub(super) fn eye(&self) -> Option<DVec3> {
        let eye = self.relative_matrix().inverse().z_axis;
        Some(eye.xyz() / eye.w).filter(|eye| eye.is_finite() && self.globe.is_none_or(|globe| globe.globeness < 0.5))
    }

    pub(super) fn caster(&self) -> Caster<'_> {
        let round = self.globe.filter(|globe| globe.globeness > 0.5);
        let to_clip = round.map_or_else(|| self.relative_matrix(), |globe| globe.matrix * self.globe_turn());
        Caster { camera: self, from_clip: to_clip.inverse(), round: round.is_some() }
    }
}

impl Caster<'_> {
    pub fn ray(&self, clip: DVec2) -> Ray {
        let [start, end] = [-1.0, 1.0].map(|z| self.from_clip.project_point3(clip.extend(z)));
        Ray { start, span: end - start }
    }

    /// Where a ray comes down to `height` metres. One that misses ends at the far plane, or abreast of the globe.
    pub fn hit(&self, ray: Ray, height: f64) -> f64 {
        let t = if self.round {
            let nearest = -ray.start.dot(ray.span) / ray.span.length_squared();
            let depth = (1.0 + height / EARTH_RADIUS).powi(2) - (ray.start + nearest * ray.span).length_squared();
            nearest - depth.max(0.0).sqrt() / ray.span.length()
        } else if ray.span.z < 0.0 {
            (height - ray.start.z) / ray.span.z
        } else {
            1.0
        };
        t.clamp(0.0, 1.0)
    }

    /// The ground under a point of a ray, in Mercator units from the camera's origin.
    pub fn ground(&self, ray: Ray, t: f64) -> DVec2 {
        let point = ray.start + t * ray.span;
        if !self.round {
            return point.truncate();
        }
        let north = point.normalize().y.atanh().clamp(-PI, PI);
        DVec2::new(point.x.atan2(point.z), northing(self.camera.origin) - north) / TAU
    }

    /// The width of a CSS pixel at the depth `t`, in Mercator units at the origin. It is linear in `t`.
    pub fn pixel_size(&self, t: f64) -> f64 {
        let [left, right] = [DVec2::NEG_X, DVec2::X].map(|clip| self.ray(clip)).map(|ray| ray.start + t * ray.span);
        let width = match self.round {
            true => left.distance(right) / (TAU * self.camera.origin.to_lon_lat().lat.to_radians().cos()),
            false => left.truncate().distance(right.truncate()),
        };
        width / self.camera.size.x
    }
}
