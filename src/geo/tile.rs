use std::fmt;

use glam::{DVec2, IVec2};

use super::{Area, Mercator};

/// Texels along one side of a height tile, whatever the size of the source's images.
pub const TILE_SIZE: usize = 256;

/// Texels across the whole world at a terrain zoom.
pub fn texels_at(zoom: u8) -> f64 {
    (TILE_SIZE as u64 * (1 << zoom)) as f64
}

/// The place of a column and a row on a Z curve, along which neighbours mostly follow each other.
pub(crate) fn z_order(at: glam::UVec2) -> u64 {
    const STEPS: [(u32, u64); 5] = [
        (16, 0x0000_ffff_0000_ffff),
        (8, 0x00ff_00ff_00ff_00ff),
        (4, 0x0f0f_0f0f_0f0f_0f0f),
        (2, 0x3333_3333_3333_3333),
        (1, 0x5555_5555_5555_5555),
    ];
    let spread =
        |bits: u32| STEPS.into_iter().fold(u64::from(bits), |bits, (shift, mask)| (bits | bits << shift) & mask);
    spread(at.x) | spread(at.y) << 1
}

/// The finest zoom of any tile.
pub(crate) const MAX_ZOOM: u8 = 22;

/// The zoom whose texels are nearest in size to pixels of `pixel_size` Mercator units.
pub(crate) fn zoom_for(pixel_size: f64) -> u8 {
    (1.0 / (pixel_size * texels_at(0))).log2().round().clamp(0.0, MAX_ZOOM.into()) as u8
}

/// A tile of the XYZ scheme.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "web-crates", derive(serde::Serialize, serde::Deserialize))]
pub struct TileId {
    /// The zoom: the world is `2^z` tiles wide.
    pub z: u8,
    /// The column, from the antimeridian eastward.
    pub x: u32,
    /// The row, from the north.
    pub y: u32,
}

impl TileId {
    /// The tile at a column and row of the endlessly repeated world, or `None` beyond the poles.
    pub fn wrapped(z: u8, at: IVec2) -> Option<Self> {
        let count = 1 << z;
        (0..count).contains(&at.y).then(|| Self { z, x: at.x.rem_euclid(count) as u32, y: at.y as u32 })
    }

    /// The tile under a position, or the nearest one for a position beyond the poles.
    pub fn containing(position: Mercator, z: u8) -> Self {
        let count = f64::from(1 << z);
        let at = (position.0 * count).floor();
        Self { z, x: at.x.rem_euclid(count) as u32, y: at.y.clamp(0.0, count - 1.0) as u32 }
    }

    /// The tile at the coarser zoom `z` that holds this one.
    pub fn ancestor(self, z: u8) -> Self {
        Self { z, x: self.x >> (self.z - z), y: self.y >> (self.z - z) }
    }

    /// The four tiles of the next zoom, row by row.
    pub fn children(self) -> [Self; 4] {
        [0, 1, 2, 3].map(|index| Self { z: self.z + 1, x: self.x * 2 + index % 2, y: self.y * 2 + index / 2 })
    }

    /// The ground that the tile covers.
    pub fn area(self) -> Area {
        let (corner, count) = (DVec2::new(self.x.into(), self.y.into()), f64::from(1 << self.z));
        Area::between(corner / count, (corner + 1.0) / count)
    }

    /// `template` with this tile in place of `{z}`, `{x}` and `{y}`, or of `{-y}` for rows counted from the south.
    pub fn fill(self, template: &str) -> String {
        [("{z}", self.z.into()), ("{x}", self.x), ("{y}", self.y), ("{-y}", (1 << self.z) - 1 - self.y)]
            .iter()
            .fold(template.to_owned(), |text, (name, value)| text.replace(name, &value.to_string()))
    }
}

impl fmt::Display for TileId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}/{}", self.z, self.x, self.y)
    }
}

/// A rectangle of tiles at one zoom. It may reach into copies of the world and beyond the poles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TileRange {
    /// The zoom of the tiles.
    pub zoom: u8,
    /// The first column and row.
    pub min: IVec2,
    /// One past the last column and row.
    pub end: IVec2,
}

impl TileRange {
    /// The tiles that `area` touches.
    pub fn covering(area: Area, zoom: u8) -> Self {
        let (count, (min, max)) = (f64::from(1 << zoom), area.extent());
        Self { zoom, min: (min * count).floor().as_ivec2(), end: (max * count).ceil().as_ivec2() }
    }

    /// Columns and rows.
    pub fn size(self) -> IVec2 {
        self.end - self.min
    }

    /// Every column and row, row by row.
    pub fn places(self) -> impl Iterator<Item = IVec2> + Clone {
        (self.min.y..self.end.y).flat_map(move |y| (self.min.x..self.end.x).map(move |x| IVec2::new(x, y)))
    }

    /// The tiles that exist. One comes more than once if the range is wider than the world.
    pub fn ids(self) -> impl Iterator<Item = TileId> + Clone {
        self.places().filter_map(move |at| TileId::wrapped(self.zoom, at))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geo::LonLat;

    #[test]
    fn innsbruck_lies_in_its_well_known_tile_in_every_copy_of_the_world() {
        for lon in [11.39, 371.39, -348.61] {
            let id = TileId::containing(LonLat { lon, lat: 47.27 }.to_mercator(), 12);
            assert_eq!(id.fill("{z}/{x}/{y} {-y}"), "12/2177/1436 2659");
        }
    }

    #[test]
    fn a_range_wraps_east_and_stops_at_the_pole() {
        let range = TileRange::covering(Area::between(DVec2::new(0.9, -0.1), DVec2::new(1.1, 0.1)), 2);
        assert_eq!(range.ids().map(|id| id.to_string()).collect::<Vec<_>>(), ["2/3/0", "2/0/0"]);
    }
}
