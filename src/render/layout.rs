//! Which plates a view needs: one for a map seen from above, and up to four nested ones for a pitched map. Pure.

use glam::{DVec2, DVec3, UVec2};

use super::{Camera, paint::axes, plate::Framing};
use crate::{
    geo::{Area, Grid, Mercator, TILE_SIZE, texels_at, zoom_for},
    visibility::Patch,
};

const MAX_PLATES: f64 = 4.0;

/// Ground on which a pixel is this many times larger than at the nearest is haze on the horizon, and is not shaded.
const MAX_DEPTH_RATIO: f64 = 150.0;

/// How far below the middle of a 3D view its valleys may lie, in metres.
const MAX_DROP: f64 = 2500.0;

/// CSS pixels that a patch reaches beyond the view, for markers and walls that only poke into it.
const RIM: f64 = 16.0;

/// A pitched view is shaded over so many times its width, since a turning camera may keep a picture for some frames.
const SHOWN_WIDTH: f64 = 1.1;

/// Limits of one context and layer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// The finest zoom at which the terrain has detail.
    pub detail_zoom: u8,
    /// The most picture pixels in a CSS pixel.
    pub max_pixel_ratio: f64,
    pub max_texture_size: u32,
    /// Whether buildings are drawn, which may stand on ground that is nearer than any in view.
    pub walls: bool,
    pub markers: bool,
}

/// The plates for a view, finest first. There are none for a view without size.
pub fn layout(camera: &Camera, limits: Limits) -> Vec<Framing> {
    let caster = camera.caster();
    let steps = if camera.globe.is_some() { 12 } else { 1 };
    let clip = |index: i32| {
        DVec2::new((index % (steps + 1)).into(), (index / (steps + 1)).into()) * 2.0 / f64::from(steps) - 1.0
    };
    let rays: Vec<_> = (0..(steps + 1).pow(2)).map(|index| caster.ray(clip(index))).collect();

    // With 3D terrain the ground may be anywhere between the camera and the lowest valley.
    let raised = camera.exaggeration > 0.0;
    let floor =
        if raised { (camera.elevation - MAX_DROP * camera.exaggeration).max(camera.elevation.min(0.0)) } else { 0.0 };
    let nearest = rays.iter().map(|&ray| caster.hit(ray, camera.elevation)).fold(1.0, f64::min);
    let farthest = rays.iter().map(|&ray| caster.hit(ray, floor)).fold(0.0, f64::max);
    let finest = caster.pixel_size(nearest);
    let ratio = (caster.pixel_size(farthest) / finest).clamp(1.0, MAX_DEPTH_RATIO);
    if !(camera.size.min_element() >= 1.0 && finest > 0.0 && ratio.is_finite()) {
        return Vec::new();
    }

    let count = (ratio.log2() - 0.2).ceil().clamp(1.0, MAX_PLATES);
    let overhead = ratio < 1.001 && camera.globe.is_none();
    let plate = |index: f64| {
        let size_at = |index: f64| finest * ratio.powf(index / count);
        let (at_near, at_far) = (caster.pixel_size(0.0), caster.pixel_size(1.0));
        let depth = if overhead { 1.0 } else { (size_at(index + 1.0) - at_near) / (at_far - at_near) };
        let ends = rays.iter().map(|&ray| caster.ground(ray, caster.hit(ray, floor).min(depth)));
        let starts = rays.iter().filter(|_| raised || limits.walls).map(|&ray| caster.ground(ray, 0.0));
        let area = enclose(camera, &ends.chain(starts).collect::<Vec<_>>());
        frame(camera, area, size_at(index + 0.5), (!overhead).then_some(index), limits)
    };
    let mut framings: Vec<Framing> = (0..count as u32).map(|index| plate(index.into())).collect();
    let mut finer = None;
    for Framing { pixels: Grid { area, .. }, shown, .. } in &mut framings {
        shown.hidden = finer.replace(*area).and_then(|finer| area.corners_of(finer)).unwrap_or_default();
        if !overhead && !raised && camera.globe.is_none() {
            shown.sides = sides(camera, *area);
        }
    }
    framings
}

/// Where a flat map's view ends on the left and on the right, in the terms of `area`.
fn sides(camera: &Camera, area: Area) -> [DVec3; 2] {
    let clip = |offset: DVec2, w: f64| camera.matrix * offset.extend(0.0).extend(w);
    let axes = axes(area);
    let columns = [clip(axes.x_axis, 0.0), clip(axes.y_axis, 0.0), clip(area.centre.0, 1.0)];
    [1.0, -1.0].map(|side| columns.map(|column| SHOWN_WIDTH * column.w + side * column.x).into())
}

/// The rectangle, turned with the view, around ground given as offsets from the camera's origin.
fn enclose(camera: &Camera, offsets: &[DVec2]) -> Area {
    let around = |right: DVec2| {
        let turned = offsets.iter().map(|offset| DVec2::new(offset.dot(right), offset.dot(right.perp())));
        let (min, max) = turned.fold((DVec2::MAX, DVec2::MIN), |(min, max), at| (min.min(at), max.max(at)));
        Area {
            centre: Mercator(camera.origin.0 + right.rotate((min + max) / 2.0)),
            half_size: (max - min) / 2.0,
            right,
        }
    };
    let area = around(camera.right);
    let (min, max) = around(DVec2::X).extent();
    let (west, east) = (camera.origin.0.x - 0.5, camera.origin.0.x + 0.5);
    match camera.globe {
        // No ground lies beyond the map's northern and southern edge.
        None if min.y < -0.1 || max.y > 1.1 => {
            Area::between(min.max(DVec2::new(f64::MIN, 0.0)), max.min(DVec2::new(f64::MAX, 1.0)))
        }
        None => area,
        // Rays sample the globe's outline sparsely, and around a pole they miss most longitudes.
        Some(_) if max.x - min.x > 0.55 || min.y < 0.01 || max.y > 0.99 => {
            let [north, south] =
                [if min.y < 0.25 { 0.0 } else { min.y - 0.02 }, if max.y > 0.75 { 1.0 } else { max.y + 0.02 }];
            Area::between(DVec2::new(west, north), DVec2::new(east, south))
        }
        Some(_) => Area { half_size: area.half_size * 1.05, ..area },
    }
}

/// `rank` counts the nested plates from the nearest, and is absent for a view from above.
fn frame(camera: &Camera, area: Area, pixel: f64, rank: Option<f64>, limits: Limits) -> Framing {
    // The terrain zoom nearest to the pixels gives up to two texels for each. Several plates have to make do with less.
    let budget = camera.size.element_product().max(65_536.0) * rank.map_or(2.1, |rank| 1.5 / (1.0 + rank / 3.0));
    let longest = f64::from(limits.max_texture_size) - 4.5 * TILE_SIZE as f64;
    let fits = |&zoom: &u8| {
        let texels = 2.0 * area.half_size * texels_at(zoom);
        texels.element_product() <= budget && texels.length() <= longest
    };
    let zoom = (0..=zoom_for(pixel)).rev().find(fits).unwrap_or(0);
    let rim = if limits.markers || limits.walls { RIM } else { 0.0 };
    let patch = Patch::new(area.grown(rim * pixel), zoom, limits.detail_zoom);

    let mut size = 2.0 * area.half_size / pixel;
    if let Some(rank) = rank {
        // Distant ground fills few rows of the screen. Whole steps, so that a turning camera seldom needs a new texture.
        size = (size.min(camera.size * DVec2::new(1.5, 1.25 / (1.0 + rank))) / 32.0).ceil() * 32.0;
    }
    let size = (size * camera.pixel_ratio.min(limits.max_pixel_ratio)).round().as_uvec2();
    Framing::new(patch, Grid { area, size: size.clamp(UVec2::ONE, UVec2::splat(limits.max_texture_size)) })
}
