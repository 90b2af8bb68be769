//! From a raster's own grid to the tiles of Web Mercator, or to those of a [`DataGrid`].

use glam::{DAffine2, DVec2, UVec2};

use super::pixels::Window;
use crate::{
    formats::crs::{self, Crs},
    geo::{Area, DataGrid, LonLat, Mercator, TILE_SIZE, TileId, snapped, texels_at},
};

/// Positions are projected at the corners of so many cells a side, and interpolated within them.
const CELLS: usize = 16;

/// Texels do not line up with pixels, and round off the edges of roofs unless they are so many zooms finer.
pub const EXTRA_ZOOMS: u8 = 2;

/// Where the pixels of a raster lie.
#[derive(Clone, Copy)]
pub struct Footprint<'a> {
    pub size: UVec2,
    /// From columns and rows, in which a pixel's centre is at a half, to the CRS.
    pub placement: DAffine2,
    pub crs: &'a Crs,
    /// As [`locate`] gives it.
    pub area: Area,
}

/// How texels are made of pixels.
#[derive(Clone, Copy)]
pub struct Sampling {
    /// Each pixel is level.
    pub is_stepped: bool,
    /// Pixels are as near to the size of texels as can be, rather than always smaller, since each has to be fetched.
    pub is_thrifty: bool,
}

/// The upright rectangle around a raster, the terrain zoom that holds its detail, and the metres across a cell.
pub fn locate(size: UVec2, placement: DAffine2, crs: &Crs) -> Result<(Area, u8, f64), String> {
    let size = size.as_dvec2();
    let misplaced = || {
        let DVec2 { x, y } = placement.translation;
        format!("its corner at {x}, {y} and its pixel size make no sense in its CRS; {}", crs::REMEDY)
    };
    let place = |pixel: DVec2| crs.to_lon_lat(placement.transform_point2(pixel)).map(|at| at.to_mercator().0);
    let middle = place(size / 2.0).filter(|_| placement.inverse().is_finite()).ok_or_else(misplaced)?;
    // Each point is taken in the copy of the world that is nearest to one a little closer to the middle.
    let near = |at: DVec2, to: DVec2| at.with_x(at.x + (to.x - at.x).round());
    let (mut min, mut max) = (middle, middle);
    for node in nodes() {
        let pixel = node.as_dvec2() / CELLS as f64 * size;
        if let Some((at, between)) = place(pixel).zip(place((pixel + size / 2.0) / 2.0)) {
            let at = near(at, near(between, middle));
            (min, max) = (min.min(at), max.max(at));
        }
    }
    let step = |step: DVec2| Some(near(place(size / 2.0 + step)?, middle).distance(middle));
    let sides = step(DVec2::X).zip(step(DVec2::Y)).map(|(across, down)| (across.min(down), across.max(down)));
    let (pixel, longer) = sides.filter(|&(pixel, _)| pixel > 0.0 && min.cmplt(max).all()).ok_or_else(misplaced)?;
    if max.x - min.x > 1.0 {
        (min.x, max.x) = (middle.x - 0.5, middle.x + 0.5);
    }
    let zoom = (f64::from(EXTRA_ZOOMS) - (pixel * texels_at(0)).log2() - 1e-3).ceil() as u8;
    Ok((Area::between(min, max), zoom, longer * Mercator(middle).to_lon_lat().metres_per_unit().x))
}

fn nodes() -> impl Iterator<Item = UVec2> {
    (0..=CELLS as u32).flat_map(|y| (0..=CELLS as u32).map(move |x| UVec2::new(x, y)))
}

/// What gives the column and the row of a place in a raster, or NaN.
pub fn locator(Footprint { size, placement, crs, area }: Footprint<'_>) -> impl Fn(LonLat) -> DVec2 {
    let (middle, middle_lon) = (placement.transform_point2(size.as_dvec2() / 2.0), area.centre.to_lon_lat().lon);
    let to_pixels = placement.inverse();
    move |place| to_pixels.transform_point2(crs.locate(place, middle + DVec2::X * (place.lon - middle_lon)))
}

/// Fills those of a tile's `heights` that are NaN and lie on the raster.
pub fn draw(
    raster: Footprint,
    (grid, id): (Option<&DataGrid>, TileId),
    heights: &mut [f32],
    sampling: Sampling,
    window: impl Fn(u32, (UVec2, UVec2)) -> Result<Window, String>,
) -> Result<(), String> {
    let (corner, texels, locate) = (id.area().extent().0, texels_at(id.z), locator(raster));
    // The first texel whose centre lies on an area, and the one after the last.
    let texels_on = |area: Area, corner: DVec2| {
        let next_centre =
            |at: DVec2| ((at - corner) * texels - 0.5).ceil().as_uvec2().min([TILE_SIZE as u32; 2].into());
        <[DVec2; 2]>::from(area.extent()).map(next_centre)
    };
    if let Some(grid) = grid {
        // Rounding makes the pixels of a raster on this very grid meet the texels exactly.
        let pixel = |texel: DVec2| {
            let position = raster.area.nearest_copy(Mercator(grid.to_mercator(corner + texel / texels)));
            snapped(locate(position.to_lon_lat()) / 8.0) * 8.0
        };
        let [first, end] = texels_on(grid.around(raster.area), corner);
        let cell = (end.saturating_sub(first).as_dvec2() / CELLS as f64).ceil();
        return draw_part(raster.size, ([first, end], cell), pixel, heights, sampling, &window);
    }
    // A tile at the antimeridian, or the whole world's, may hold a part of two copies of the raster.
    let nearest = (raster.area.centre.0.x - id.area().centre.0.x).round();
    [0.0, -1.0, 1.0].into_iter().try_for_each(|copy| {
        let corner = corner + DVec2::X * (nearest + copy);
        let [first, end] = texels_on(raster.area, corner);
        let cell = end.saturating_sub(first + 1).max(UVec2::ONE).as_dvec2() / CELLS as f64;
        let pixel = |texel: DVec2| locate(Mercator(corner + texel / texels).to_lon_lat());
        draw_part(raster.size, ([first, end], cell), pixel, heights, sampling, &window)
    })
}

/// Draws the texels from `first` up to `end`. `pixel` places every `cell` of them in the raster.
fn draw_part(
    pixels: UVec2,
    ([first, end], cell): ([UVec2; 2], DVec2),
    pixel: impl Fn(DVec2) -> DVec2,
    heights: &mut [f32],
    sampling: Sampling,
    window: impl Fn(u32, (UVec2, UVec2)) -> Result<Window, String>,
) -> Result<(), String> {
    if first.cmpge(end).any() {
        return Ok(());
    }
    let size = pixels.as_dvec2();
    let mesh: Vec<_> = nodes().map(|node| pixel(first.as_dvec2() + 0.5 + node.as_dvec2() * cell)).collect();
    let known = mesh.iter().filter(|at| at.is_finite());
    let (min, max) = known.fold((DVec2::MAX, DVec2::MIN), |(min, max), &at| (min.min(at), max.max(at)));
    if min.cmpge(size).any() || max.cmplt(DVec2::ZERO).any() {
        return Ok(());
    }

    // The level at which a texel spans one to two pixels, and at which the window cannot grow large.
    let (min, max) = (min.max(DVec2::ZERO), max.min(size - 0.5));
    let centre = (CELLS + 2) * CELLS / 2;
    let across = mesh[centre].distance(mesh[centre + 1]) / cell.x;
    let down = mesh[centre].distance(mesh[centre + CELLS + 1]) / cell.y;
    let rounding = if sampling.is_thrifty { 0.5 } else { 0.0 };
    let level = ((across.min(down).max((max - min).max_element() / 1024.0).log2() + rounding) as u32).min(20);
    let last = (pixels - 1) >> level;
    let corners = ((min.as_uvec2() >> level).saturating_sub(UVec2::ONE), ((max.as_uvec2() >> level) + 1).min(last) + 1);
    let window = window(level, corners)?;

    let split = |texel: u32, axis: usize| {
        let at = f64::from(texel - first[axis]) / cell[axis];
        let index = (at as usize).min(CELLS - 1);
        (index, at - index as f64)
    };
    for y in first.y..end.y {
        let (row, share) = split(y, 1);
        let line: [_; CELLS + 1] =
            std::array::from_fn(|x| mesh[row * (CELLS + 1) + x].lerp(mesh[(row + 1) * (CELLS + 1) + x], share));
        for x in first.x..end.x {
            let ((column, share), height) = (split(x, 0), &mut heights[y as usize * TILE_SIZE + x as usize]);
            let at = line[column].lerp(line[column + 1], share);
            if height.is_nan() && at.cmpge(DVec2::ZERO).all() && at.cmple(size).all() {
                *height = window.sample(if sampling.is_stepped { at.floor() + 0.5 } else { at });
            }
        }
    }
    Ok(())
}
