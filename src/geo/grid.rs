//! Web Mercator images, and what every raster is made of.

use glam::{DVec2, UVec2};

use super::{Area, Bounds, Mercator, zoom_for};

/// The side in cells of the squares in which a raster is made and stored.
pub const WINDOW_SIZE: u32 = 256;

/// The pixels of an upright Web Mercator image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// The image's outer edges.
    pub area: Area,
    /// Its width and height.
    pub size: UVec2,
}

impl Grid {
    /// The image with these outer edges and this size.
    pub fn new(bounds: Bounds, width: u32, height: u32) -> Self {
        Self { area: bounds.area(), size: UVec2::new(width, height) }
    }

    /// The size of a pixel in Mercator units.
    pub fn pixel_size(&self) -> DVec2 {
        2.0 * self.area.half_size / self.size.as_dvec2()
    }

    /// The centre of a pixel.
    pub fn centre(&self, pixel: UVec2) -> Mercator {
        Mercator(self.area.extent().0 + (pixel.as_dvec2() + 0.5) * self.pixel_size())
    }

    /// The terrain zoom whose texels match the pixels.
    pub fn zoom(&self) -> u8 {
        zoom_for(self.pixel_size().element_product().sqrt())
    }
}

/// One of the values that each cell of a raster has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Band {
    /// Such as `hours`, `direct` or `2026-01`.
    pub name: String,
    /// Such as `hours` or `kWh/m2`.
    pub unit: String,
}
