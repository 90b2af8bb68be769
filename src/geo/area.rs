use glam::{DVec2, DVec4};

use super::{GeoError, LonLat, Mercator};

/// Ground between two meridians and two parallels. Across the antimeridian, `east` exceeds 180.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "web-crates", derive(serde::Serialize, serde::Deserialize))]
pub struct Bounds {
    /// The western edge in degrees.
    pub west: f64,
    /// The southern edge in degrees.
    pub south: f64,
    /// The eastern edge in degrees.
    pub east: f64,
    /// The northern edge in degrees.
    pub north: f64,
}

impl Bounds {
    /// Checked bounds. An eastern edge west of the western one means that they cross the antimeridian.
    pub fn new(west: f64, south: f64, east: f64, north: f64) -> Result<Self, GeoError> {
        LonLat::new(west, south)?;
        LonLat::new(east, north)?;
        let east = if east < west { east + 360.0 } else { east };
        if south < north && west < east { Ok(Self { west, south, east, north }) } else { Err(GeoError::EmptyBounds) }
    }

    /// The bounds of the upright rectangle around `area`.
    pub fn of(area: Area) -> Self {
        let [north_west, south_east] = <[DVec2; 2]>::from(area.extent()).map(|corner| Mercator(corner).to_lon_lat());
        Self { west: north_west.lon, south: south_east.lat, east: south_east.lon, north: north_west.lat }
    }

    /// The bounds around these and the nearest copy of `other`.
    pub fn union(self, other: Self) -> Self {
        let shift = 360.0 * ((self.west + self.east - other.west - other.east) / 720.0).round();
        let west = self.west.min(other.west + shift);
        let east = self.east.max(other.east + shift).min(west + 360.0);
        Self { west, south: self.south.min(other.south), east, north: self.north.max(other.north) }
    }

    /// The longitude, latitude and map zoom of a view that shows about this much.
    pub fn view(self) -> [f64; 3] {
        let Area { centre, half_size, .. } = self.area();
        let LonLat { lon, lat } = centre.to_lon_lat();
        [lon, lat, (-half_size.max_element().log2() - 0.5).floor().clamp(0.0, 20.0)]
    }

    /// West, south, east, north.
    pub fn to_array(self) -> [f64; 4] {
        [self.west, self.south, self.east, self.north]
    }

    /// The same ground as a Mercator rectangle.
    pub fn area(self) -> Area {
        let corner = |lon, lat| LonLat { lon, lat }.to_mercator().0;
        Area::between(corner(self.west, self.north), corner(self.east, self.south))
    }
}

/// A rectangle on the Mercator square, which may be turned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    /// Where the diagonals cross.
    pub centre: Mercator,
    /// Half the width and height in Mercator units.
    pub half_size: DVec2,
    /// The unit vector along the width: `DVec2::X` when north is up. The height runs along its `perp()`.
    pub right: DVec2,
}

impl Area {
    /// The upright rectangle from a north-western to a south-eastern Mercator corner.
    pub fn between(min: DVec2, max: DVec2) -> Self {
        Self { centre: Mercator((min + max) / 2.0), half_size: (max - min) / 2.0, right: DVec2::X }
    }

    /// The upright rectangle around some Mercator positions, each in the copy of the world that is nearest to the first.
    pub(crate) fn around(positions: impl IntoIterator<Item = DVec2>) -> Self {
        let mut positions = positions.into_iter();
        let first = positions.next().unwrap_or_default();
        let near = positions.map(|at| at.with_x(at.x - (at.x - first.x).round()));
        let (min, max) = near.fold((first, first), |(min, max), at| (min.min(at), max.max(at)));
        Self::between(min, max)
    }

    /// The rectangle with `margin` Mercator units added on every side.
    pub fn grown(self, margin: f64) -> Self {
        Self { half_size: self.half_size + margin, ..self }
    }

    /// The north-western and south-eastern corner of the smallest upright rectangle around this one.
    pub fn extent(self) -> (DVec2, DVec2) {
        let half = self.right.abs() * self.half_size.x + self.right.perp().abs() * self.half_size.y;
        (self.centre.0 - half, self.centre.0 + half)
    }

    /// The position at `local`, which runs from (-1, -1) at the top left to (1, 1) at the bottom right.
    pub fn position(self, local: DVec2) -> Mercator {
        Mercator(self.centre.0 + self.right.rotate(local * self.half_size))
    }

    /// The inverse of [`Area::position`].
    pub fn local(self, position: Mercator) -> DVec2 {
        let offset = position.0 - self.centre.0;
        DVec2::new(offset.dot(self.right), offset.dot(self.right.perp())) / self.half_size
    }

    /// The least and the greatest [`Area::local`] corner of another rectangle, if that is turned the same way.
    pub fn corners_of(self, other: Self) -> Option<DVec4> {
        let (centre, half) = (self.local(other.centre), other.half_size / self.half_size);
        (self.right == other.right).then(|| (centre - half, centre + half).into())
    }

    /// The copy of `position`, a whole number of worlds east or west, that lies nearest to this rectangle.
    pub fn nearest_copy(self, position: Mercator) -> Mercator {
        Mercator(position.0 + DVec2::X * (self.centre.0.x - position.0.x).round())
    }

    /// Whether `position` or a copy of it lies inside.
    pub fn contains(self, position: Mercator) -> bool {
        self.local(self.nearest_copy(position)).abs().max_element() <= 1.0
    }

    /// Whether it overlaps the nearest copy of another. Both are upright.
    pub(crate) fn touches(self, other: Self) -> bool {
        (self.nearest_copy(other.centre).0 - self.centre.0).abs().cmple(self.half_size + other.half_size).all()
    }

    /// The parts of a line of Mercator positions that lie within it, if it is upright.
    pub(crate) fn clipped(self, line: &[DVec2]) -> Vec<Vec<DVec2>> {
        let ((min, max), mut parts) = (self.extent(), Vec::<Vec<DVec2>>::new());
        for ends in line.windows(2) {
            let [from, to] = [ends[0], ends[1]].map(|end| self.nearest_copy(Mercator(end)).0);
            // The shares of the way at which it passes each edge. A side along an edge gives NaN, which is passed over.
            let (a, b) = ((min - from) / (to - from), (max - from) / (to - from));
            let enters = f64::max(a.x.min(b.x), a.y.min(b.y)).max(0.0);
            let leaves = f64::min(a.x.max(b.x), a.y.max(b.y)).min(1.0);
            if enters < leaves && (to.x - from.x).abs() < 0.5 {
                let [first, last] =
                    [enters, leaves].map(|share| if share == 1.0 { to } else { from + (to - from) * share });
                match parts.last_mut().filter(|part| part.last() == Some(&first)) {
                    Some(part) => part.push(last),
                    None => parts.push(vec![first, last]),
                }
            }
        }
        parts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounds_across_the_antimeridian_contain_both_sides() {
        let area = Bounds::new(179.0, -1.0, -179.0, 1.0).unwrap().area();
        let contains = |lon| area.contains(LonLat { lon, lat: 0.0 }.to_mercator());
        assert!(contains(179.5) && contains(-179.5) && contains(540.0) && !contains(0.0));
    }

    #[test]
    fn upside_down_bounds_are_refused() {
        assert_eq!(Bounds::new(0.0, 2.0, 1.0, 1.0), Err(GeoError::EmptyBounds));
    }
}
