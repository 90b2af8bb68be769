//! Whether a raster's numbers can be heights in metres, going by some of its pieces.

use glam::UVec2;

use super::header::Header;
use crate::terrain::Tile;

/// Numbers beyond all ground that stand for a void in files that do not say so. So does anything from [`HUGE`] on.
const USUAL_VOIDS: [f32; 7] = [9999.0, 32_767.0, 32_768.0, 65_535.0, 65_536.0, 99_999.0, 999_999.0];
const HUGE: f32 = 9_999_999.0;

/// No further piece is read once so many pixels have been seen.
const ENOUGH: usize = 1 << 20;

/// How many of the numbers that were seen can be ground, and how many lie beyond it without marking a void.
#[derive(Clone, Copy, Default)]
pub struct Census {
    ground: usize,
    beyond: usize,
    /// The number that lies farthest beyond.
    farthest: f32,
    /// Whether those beyond differ from one another, as heights do.
    varies: bool,
}

impl Census {
    /// Of the first piece. If `is_thorough`, also of some along the diagonal. Decoding shows whether the rest can be.
    pub fn of(header: &Header, is_thorough: bool) -> Result<Self, String> {
        let (mut census, mut input) = (Self::default(), header.file.content.open()?);
        let first = header.read(&mut *input, UVec2::ZERO)?;
        census.add(&first);
        let last = (header.size - 1) / header.chunk;
        let (mut seen, mut pixels) = (vec![UVec2::ZERO], first.len());
        for piece in [4, 2, 6, 8, 1, 3, 5, 7].map(|eighths| last * eighths / 8) {
            if is_thorough && !seen.contains(&piece) && (pixels < ENOUGH || seen.len() == 1) {
                // A damaged piece is reported when it is needed.
                let heights = header.read(&mut *input, piece * header.chunk).unwrap_or_default();
                census.add(&heights);
                seen.push(piece);
                pixels += heights.len();
            }
        }
        Ok(census)
    }

    pub fn add(&mut self, heights: &[f32]) {
        for &height in heights {
            if Tile::is_ground(height) {
                self.ground += 1;
            } else if height.abs() < HUGE && !USUAL_VOIDS.contains(&height.abs()) {
                self.varies |= self.beyond > 0 && height != self.farthest;
                self.beyond += 1;
                self.farthest = if height.abs() > self.farthest.abs() { height } else { self.farthest };
            }
        }
    }

    pub fn has_ground(&self) -> bool {
        self.ground > 0
    }

    /// Whether so many different numbers lie beyond all ground that they must be heights in another unit.
    pub fn is_in_another_unit(&self) -> bool {
        self.varies && 20 * self.beyond > self.ground
    }

    /// What lies beyond all ground, and the remedies.
    pub fn finding(&self) -> Option<String> {
        let limit = if self.farthest > 0.0 { "above 9,000 m" } else { "below -11,000 m" };
        let void = match self.varies {
            true => String::new(),
            false => format!("if that marks a void, declare it with `gdal_translate -a_nodata {}`; ", self.farthest),
        };
        (self.beyond > 0).then(|| {
            format!(
                "its heights reach {:.0} m, and no ground lies {limit}; {void}if they are not in metres, convert them \
                 (centimetres with `gdal_translate -a_scale 0.01 IN OUT.tif`) or give their unit",
                self.farthest
            )
        })
    }
}
